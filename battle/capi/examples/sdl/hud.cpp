#include "hud.hpp"

namespace {

using Lines = std::vector<std::pair<std::string, SDL_Color>>;
using std::to_string;

std::string name_of(const Fight &fight, uint32_t table, uint32_t row) { return fight.cell(table, row, "name").text; }

// Lines on a panel in a top corner.
void card(const Canvas &canvas, const Lines &lines, bool is_right) {
    float width = 0, y = 8;
    for (const auto &line : lines) width = std::max(width, float(line.first.size()) * LETTER);
    float x = is_right ? WIDTH - width - 8 : 8;
    canvas.box({x - 4, 4, width + 8, float(lines.size()) * 11 + 5}, PANEL);
    for (const auto &[words, colour] : lines) {
        canvas.text(x, y, words, colour);
        y += 11;
    }
}

void gauge(const Canvas &canvas, float y, int32_t now, int32_t most, SDL_Color colour) {
    canvas.bar({6, y, 118, 11}, most > 0 ? float(now) / float(most) : 0, colour);
    canvas.text(10, y + 2, to_string(now) + "/" + to_string(most));
}

void skills(const Canvas &canvas, const Fight &fight, RetickEntity hero, int32_t mana) {
    float x = 130, top = HEIGHT - 44;
    int key = 1;
    for (RetickSkill skill : listed<RetickSkill>(retick_world_skills, fight.world, hero)) {
        int64_t cost = fight.cell(RETICK_TABLE_SKILLS, skill.row, "cost").integer;
        bool is_ready = skill.cooldown == 0 && mana >= cost;
        float whole = float(fight.cell(RETICK_TABLE_SKILLS, skill.row, "cooldown").number);
        canvas.bar({x, top, 81, 25}, skill.cooldown > 0 ? 1 - skill.cooldown / whole : 1, {58, 62, 80, 255});
        canvas.text(x + 3, top + 3, to_string(key++), GOLD);
        std::string note = skill.cooldown > 0 ? to_string(int(std::ceil(skill.cooldown))) + " s" : to_string(cost) + " mana";
        canvas.text(x + 78 - float(note.size()) * LETTER, top + 3, note, GREY);
        canvas.text(x + 3, top + 14, name_of(fight, RETICK_TABLE_SKILLS, skill.row).substr(0, 9), is_ready ? WHITE : GREY);
        x += 85;
    }
}

Lines belongings(const Fight &fight, RetickEntity hero) {
    Lines lines{{to_string(fight.unit(hero).gold) + " gold", GOLD}};
    for (RetickItem item : listed<RetickItem>(retick_world_items, fight.world, hero)) {
        std::string name = name_of(fight, RETICK_TABLE_ITEMS, item.row);
        lines.emplace_back(item.is_worn ? name + ", worn" : name + " x" + to_string(item.count), item.is_worn ? GREY : WHITE);
    }
    for (RetickBuff buff : listed<RetickBuff>(retick_world_buffs, fight.world, hero)) {
        std::string left = std::isinf(buff.seconds_left) ? "" : " " + to_string(int(std::ceil(buff.seconds_left))) + " s";
        lines.emplace_back(name_of(fight, RETICK_TABLE_BUFFS, buff.row) + left, VIOLET);
    }
    if (RetickEntity npc = fight.npc_in_reach()) {
        const char *name = nullptr;
        check(retick_world_nickname(fight.world, npc, &name));
        lines.emplace_back(std::string("E talk to ") + name, GREEN);
        uint32_t character = fight.unit(npc).character;
        for (size_t index = 0; index < fight.cell(RETICK_TABLE_CHARACTERS, character, "shop").count; index++) {
            auto item = uint32_t(fight.cell(RETICK_TABLE_CHARACTERS, character, "shop." + to_string(index)).integer);
            std::string price = to_string(fight.cell(RETICK_TABLE_ITEMS, item, "price").integer);
            lines.emplace_back("F" + to_string(index + 1) + " " + name_of(fight, RETICK_TABLE_ITEMS, item) + " " + price, GREEN);
        }
    }
    return lines;
}

Lines goals(const Fight &fight, const std::string &status) {
    Lines lines{{status, GOLD}};
    for (size_t index = 0; index < fight.scenario("objectives").count; index++) {
        bool is_met = fight.read(0, "Progress", "objectives_met." + to_string(index)).integer;
        lines.emplace_back(fight.scenario("objectives." + to_string(index) + ".name").text, is_met ? GREEN : GREY);
    }
    if (!fight.hero()) return lines;
    for (RetickQuest quest : listed<RetickQuest>(retick_world_quests, fight.world, fight.info().player)) {
        std::string count = to_string(quest.kills) + "/" + to_string(fight.cell(RETICK_TABLE_QUESTS, quest.row, "goal.count").integer);
        lines.emplace_back(name_of(fight, RETICK_TABLE_QUESTS, quest.row) + " " + (quest.is_done ? "done" : count), WHITE);
    }
    return lines;
}

} // namespace

void draw_hud(const Canvas &canvas, const Fight &fight, const std::string &status) {
    canvas.box({0, HEIGHT - 48, WIDTH, 48}, PANEL);
    canvas.text(6, HEIGHT - 13, "WASD walk  Space attack  1-6 skills  Q potion  R rewind  P pause  . step", GREY);
    card(canvas, goals(fight, status), false);
    if (RetickEntity hero = fight.hero()) {
        RetickUnitInfo unit = fight.unit(hero);
        gauge(canvas, HEIGHT - 44, unit.health, unit.max_health, GREEN);
        gauge(canvas, HEIGHT - 30, unit.mana, unit.max_mana, BLUE);
        skills(canvas, fight, hero, unit.mana);
        card(canvas, belongings(fight, hero), true);
    }
}
