// Uses the header from C++, and pins the layouts that built games rely on.

#include <retick.h>

#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <memory>

#define NEVER_CHANGES(Struct, size) static_assert(sizeof(Struct) == size, #Struct " changed")
NEVER_CHANGES(RetickVec2, 8);
NEVER_CHANGES(RetickUnit, 12);
NEVER_CHANGES(RetickHealth, 8);
NEVER_CHANGES(RetickAnimation, 8);
NEVER_CHANGES(RetickHealthBar, 4);
NEVER_CHANGES(RetickStats, 20);
NEVER_CHANGES(RetickTerm, 8);
NEVER_CHANGES(RetickField, 24);
NEVER_CHANGES(RetickValue, 24);
NEVER_CHANGES(RetickFile, 24);
NEVER_CHANGES(RetickProperty, 16);
NEVER_CHANGES(RetickOrder, 24);
NEVER_CHANGES(RetickPose, 32);
NEVER_CHANGES(RetickSkill, 8);
NEVER_CHANGES(RetickBuff, 24);
NEVER_CHANGES(RetickItem, 12);
NEVER_CHANGES(RetickQuest, 12);

// Where each struct's last field ended at level 1. None left padding for a later field to land in.
#define ENDED_AT(Struct, last, end) \
    static_assert(offsetof(Struct, last) + sizeof(Struct::last) == end && end % 8 == 0, #Struct " moved")
ENDED_AT(RetickArea, reserved, 32);
ENDED_AT(RetickBatch, columns, 288);
ENDED_AT(RetickBattleInfo, map_height, 80);
ENDED_AT(RetickConfig, rewind_seconds, 72);
ENDED_AT(RetickDefinition, reserved, 56);
ENDED_AT(RetickEvent, reason, 72);
ENDED_AT(RetickInput, data_size, 80);
ENDED_AT(RetickRewind, reserved, 24);
ENDED_AT(RetickSystem, reserved, 80);
ENDED_AT(RetickTime, delta_seconds, 32);
ENDED_AT(RetickUnitSpawn, reserved, 64);

// The same at level 2.
ENDED_AT(RetickBattleInfo, reserved, 96);
ENDED_AT(RetickBulletInfo, range_left, 40);
ENDED_AT(RetickCells, height, 32);
ENDED_AT(RetickConfig, reserved, 96);
ENDED_AT(RetickDatum, reserved, 64);
ENDED_AT(RetickEvent, reserved, 96);
ENDED_AT(RetickInput, reserved, 88);
ENDED_AT(RetickMatchConfig, reserved, 64);
ENDED_AT(RetickMatchInfo, packet_loss, 64);
ENDED_AT(RetickNews, text, 32);
ENDED_AT(RetickRoomRequest, reserved, 96);
ENDED_AT(RetickScene, slot_count, 48);
ENDED_AT(RetickSeam, reserved, 48);
ENDED_AT(RetickSeamCall, result, 56);
ENDED_AT(RetickUnitInfo, reserved, 96);

namespace {

template <class Struct> Struct sized() {
    Struct blank{};
    blank.size = sizeof blank;
    return blank;
}

void expect(bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "%s: %s\n", what, retick_last_error());
        std::exit(EXIT_FAILURE);
    }
}

#define EXPECT(condition) expect(condition, #condition)

uint64_t fight() {
    auto config = sized<RetickConfig>();
    config.scenario = "stress";
    config.units = 100;
    config.threads = 2;
    RetickBattle *created;
    EXPECT(retick_battle_create(&config, &created) == RETICK_OK);
    std::unique_ptr<RetickBattle, decltype(&retick_battle_destroy)> battle(created, retick_battle_destroy);

    auto system = sized<RetickSystem>();
    system.name = "meddle";
    system.user = created;
    system.run = [](RetickWorld *, const RetickBatch *, void *user) -> RetickStatus {
        EXPECT(std::fegetround() == FE_TONEAREST);
        EXPECT(retick_battle_step(static_cast<RetickBattle *>(user)) == RETICK_ERROR_BUSY);
        return RETICK_OK;
    };
    EXPECT(retick_battle_add_system(battle.get(), &system) == RETICK_OK);
    for (int tick = 0; tick < 60; tick++) {
        EXPECT(retick_battle_step(battle.get()) == RETICK_OK);
    }
    uint64_t checksum;
    EXPECT(retick_battle_checksum(battle.get(), &checksum) == RETICK_OK);
    return checksum;
}

}  // namespace

int main() {
    EXPECT(retick_api_level() >= RETICK_API_LEVEL);
    const uint64_t exact = fight();
    EXPECT(std::fesetround(FE_UPWARD) == 0);
    EXPECT(fight() == exact);
    EXPECT(std::fegetround() == FE_UPWARD);
}
