// A game with a component, a resource and a system of its own: the player drops embers, which
// drift, scorch the enemies around them and burn out. ../embers.rs is the same game in Rust, and
// prints the same lines.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <retick.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// In a callback: passes an error on, which fails the step with its message.
#define TRY(call) \
    do { \
        RetickStatus status = (call); \
        if (status != RETICK_OK) return status; \
    } while (0)

typedef struct {
    RetickEntity owner;
    RetickVec2 drift;
    float heat;
    uint8_t team;
} Ember;

typedef struct {
    uint32_t scorched;
} Score;

// Callbacks may keep here only what never changes. All else belongs in the world.
typedef struct {
    RetickType ember, score;
} Types;

enum { DROP_EMBER = 1, MOST_VICTIMS = 8 };

static void check(RetickStatus status) {
    if (status != RETICK_OK) {
        fprintf(stderr, "embers: %s\n", retick_last_error());
        exit(EXIT_FAILURE);
    }
}

// Called once a tick, since its terms are only look-ups. The input's data is the hero's id.
static RetickStatus drop_embers(RetickWorld *world, const RetickBatch *batch, void *user) {
    const Types *types = user;
    (void)batch;
    RetickInput input = {.size = sizeof input};
    for (;;) {
        TRY(retick_world_next_custom_input(world, &input));
        if (input.kind == RETICK_INPUT_NONE) return RETICK_OK;
        RetickEntity hero;
        if (input.number != DROP_EMBER || input.data_size != sizeof hero) continue;
        memcpy(&hero, input.data, sizeof hero);

        const void *at, *facing, *unit;
        if (retick_world_get(world, hero, RETICK_TYPE_UNIT, &unit) != RETICK_OK) continue;
        TRY(retick_world_get(world, hero, RETICK_TYPE_POSITION, &at));
        TRY(retick_world_get(world, hero, RETICK_TYPE_FACING, &facing));
        Ember ember = {hero, *(const RetickVec2 *)facing, 1.0f, ((const RetickUnit *)unit)->team};
        RetickValue values[] = {
            {types->ember, &ember, sizeof ember},
            {RETICK_TYPE_POSITION, at, sizeof(RetickVec2)},
        };
        TRY(retick_world_spawn(world, values, COUNT(values), NULL));
    }
}

// Called with whole columns, in the order of the system's terms.
static RetickStatus burn(RetickWorld *world, const RetickBatch *batch, void *user) {
    (void)user;
    Ember *embers = batch->columns[0];
    RetickVec2 *at = batch->columns[1];
    Score *score = batch->columns[2];
    RetickTime time = {.size = sizeof time};
    TRY(retick_world_time(world, &time));

    for (size_t i = 0; i < batch->count; i++) {
        at[i].x += embers[i].drift.x * 9.0f * time.delta_seconds;
        at[i].y += embers[i].drift.y * 9.0f * time.delta_seconds;
        embers[i].heat *= 0.99f;
        uint32_t birth;
        if (embers[i].heat < 0.2f || retick_world_birth(world, embers[i].owner, &birth) != RETICK_OK) {
            TRY(retick_world_despawn(world, batch->entities[i]));
            continue;
        }
        RetickArea area = {
            .size = sizeof area,
            .centre = at[i],
            .radius = 4.0f * embers[i].heat,
            .skip_teams = 1u << embers[i].team,
        };
        RetickEntity victims[MOST_VICTIMS];
        size_t found;
        TRY(retick_world_find_in_area(world, &area, victims, MOST_VICTIMS, &found));
        for (size_t v = 0; v < found && v < MOST_VICTIMS; v++) {
            TRY(retick_world_affect(world, embers[i].owner, victims[v], RETICK_AFFECT_DAMAGE, 2));
            score->scorched++;
        }
    }
    return RETICK_OK;
}

static RetickBattle *create(Types *types) {
    RetickBattle *battle;
    RetickConfig config = {.size = sizeof config, .scenario = "dungeon", .threads = 2};
    check(retick_battle_create(&config, &battle));

    RetickField ember_fields[] = {
        {"owner", offsetof(Ember, owner), RETICK_FIELD_ENTITY, 0},
        {"drift", offsetof(Ember, drift), RETICK_FIELD_VEC2, 0},
        {"heat", offsetof(Ember, heat), RETICK_FIELD_F32, 0},
        {"team", offsetof(Ember, team), RETICK_FIELD_U8, 0},
    };
    RetickDefinition ember = {
        .size = sizeof ember,
        .name = "Ember",
        .fields = ember_fields,
        .field_count = COUNT(ember_fields),
        .value_size = sizeof(Ember),
    };
    check(retick_battle_define_component(battle, &ember, &types->ember));

    RetickField scorched = {"scorched", offsetof(Score, scorched), RETICK_FIELD_U32, 0};
    RetickDefinition score = {
        .size = sizeof score,
        .name = "Score",
        .fields = &scorched,
        .field_count = 1,
        .value_size = sizeof(Score),
    };
    check(retick_battle_define_resource(battle, &score, &types->score));

    RetickTerm drop_terms[] = {
        {RETICK_TYPE_UNIT, RETICK_LOOK_UP_READ},
        {RETICK_TYPE_POSITION, RETICK_LOOK_UP_READ},
        {RETICK_TYPE_FACING, RETICK_LOOK_UP_READ},
    };
    RetickSystem drop = {
        .size = sizeof drop,
        .name = "drop_embers",
        .after = "inputs",
        .terms = drop_terms,
        .term_count = COUNT(drop_terms),
        .run = drop_embers,
        .user = types,
    };
    check(retick_battle_add_system(battle, &drop));

    RetickTerm burn_terms[] = {
        {types->ember, RETICK_WRITE},
        {RETICK_TYPE_POSITION, RETICK_WRITE},
        {types->score, RETICK_WRITE},
    };
    RetickSystem burning = {
        .size = sizeof burning,
        .name = "burn",
        .after = "survey",
        .terms = burn_terms,
        .term_count = COUNT(burn_terms),
        .run = burn,
        .uses = RETICK_USES_AREA | RETICK_USES_EFFECTS,
    };
    check(retick_battle_add_system(battle, &burning));
    return battle;
}

// Plays up to a tick, and returns how many hits there were on the way.
static unsigned play(RetickBattle *battle, uint64_t until) {
    RetickWorld *world;
    RetickEntity hero;
    RetickBattleInfo info = {.size = sizeof info};
    check(retick_battle_world(battle, &world));
    check(retick_battle_hero(battle, 0, &hero));
    check(retick_battle_info(battle, &info));

    unsigned hits = 0;
    for (uint64_t tick = info.tick; tick < until; tick++) {
        RetickInput walk = {.size = sizeof walk, .kind = RETICK_INPUT_MOVE, .vector = {1, 0}};
        RetickInput drop = {
            .size = sizeof drop,
            .kind = RETICK_INPUT_CUSTOM,
            .number = DROP_EMBER,
            .data = &hero,
            .data_size = sizeof hero,
        };
        if (tick == 0) check(retick_battle_send(battle, &walk));
        if (tick % 20 == 0) check(retick_battle_send(battle, &drop));
        check(retick_history_record(battle));
        check(retick_battle_step(battle));

        RetickEvent event = {.size = sizeof event};
        do {
            check(retick_world_next_event(world, &event));
            hits += event.kind == RETICK_EVENT_HIT;
        } while (event.kind != RETICK_EVENT_NONE);
    }
    return hits;
}

// Reads the store's own columns, as a renderer would.
static void report(RetickBattle *battle, const Types *types, const char *label) {
    RetickWorld *world;
    check(retick_battle_world(battle, &world));
    RetickTerm terms[] = {{RETICK_TYPE_UNIT, RETICK_READ}, {RETICK_TYPE_HEALTH, RETICK_READ}};
    RetickBatch batch = {.size = sizeof batch};
    int health_of_monsters = 0;
    do {
        check(retick_world_query(world, terms, COUNT(terms), &batch));
        const RetickUnit *units = batch.columns[0];
        const RetickHealth *health = batch.columns[1];
        for (size_t i = 0; i < batch.count; i++) {
            if (units[i].kind == RETICK_KIND_MONSTER) health_of_monsters += health[i].current;
        }
    } while (batch.count > 0);

    const void *score;
    uint64_t checksum;
    check(retick_world_get(world, 0, types->score, &score));
    check(retick_battle_checksum(battle, &checksum));
    printf("%s: %" PRIu32 " scorched, monsters' health %d, checksum %016" PRIx64 "\n", label,
           ((const Score *)score)->scorched, health_of_monsters, checksum);
}

int main(void) {
    Types types, copy_types;
    RetickBattle *battle = create(&types);
    printf("%u hits\n", play(battle, 300));
    report(battle, &types, "played");

    check(retick_history_restore(battle, 200));
    report(battle, &types, "restored");

    const void *save;
    size_t size;
    RetickBattle *copy = create(&copy_types);
    check(retick_battle_save(battle, &save, &size));
    check(retick_battle_load(copy, save, size));
    play(copy, 300);
    report(copy, &copy_types, "loaded and played on");

    check(retick_battle_destroy(copy));
    check(retick_battle_destroy(battle));
    return EXIT_SUCCESS;
}
