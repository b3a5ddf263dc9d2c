#include "field.hpp"

namespace {

// The side of a cell in the window, and the strip at its bottom that the HUD covers.
constexpr float CELL = 14, HUD = 48;
constexpr float POPUP_SECONDS = 0.7f;
constexpr SDL_Color TEAMS[] = {{90, 170, 255, 255}, {150, 210, 130, 255}, RED, VIOLET};

bool has(const Fight &fight, RetickEntity entity, RetickType type) {
    bool found = false;
    check(retick_world_has(fight.world, entity, type, &found));
    return found;
}

// Where a view of this length starts, centred on a point but kept on the map.
float framed(float centre, float view, uint32_t side) {
    float spare = float(side) - view;
    return spare < 0 ? spare / 2 : std::clamp(centre - view / 2, 0.0f, spare);
}

} // namespace

Field::Field(const Fight &fight_)
    : fight(fight_), mirror(own(retick_mirror_create, retick_mirror_destroy, RetickType{RETICK_TYPE_POSITION})) {}

Field::Sprite Field::sprite_for(RetickEntity entity) const {
    if (has(fight, entity, RETICK_TYPE_UNIT)) {
        RetickUnitInfo unit = fight.unit(entity);
        return {Sprite::UNIT, TEAMS[unit.team % std::size(TEAMS)], unit.radius};
    }
    if (has(fight, entity, RETICK_TYPE_BULLET)) {
        uint32_t effect = filled<RetickBulletInfo>(retick_world_bullet, fight.world, entity).effect;
        bool explodes = fight.cell(RETICK_TABLE_EFFECTS, effect, "effect.blast").number > 0;
        return {Sprite::BULLET, explodes ? ORANGE : WHITE, explodes ? 0.35f : 0.1f};
    }
    if (has(fight, entity, RETICK_TYPE_GATE)) {
        std::string portal = "portals." + std::to_string(fight.read(entity, "Gate", "portal").integer);
        return {Sprite::GATE, VIOLET, float(fight.scenario(portal + ".radius").number)};
    }
    return {Sprite::LOOT, GOLD, has(fight, entity, RETICK_TYPE_LOOT) ? 0.25f : 0};
}

void Field::update(float seconds) {
    for (Popup &popup : popups) popup.age += seconds;
    auto is_over = [](const Popup &popup) { return popup.age > POPUP_SECONDS; };
    popups.erase(std::remove_if(popups.begin(), popups.end(), is_over), popups.end());
    for (RetickEvent event; (event = filled<RetickEvent>(retick_world_next_event, fight.world)).kind;) {
        if (event.kind == RETICK_EVENT_HIT) popups.push_back({event.at, std::to_string(event.amount), 0});
    }

    check(retick_mirror_sync(mirror.get(), fight.battle.get(), &scene));
    sprites.resize(scene.slot_count);
    RetickBattleInfo info = fight.info();
    RetickEntity hero = fight.hero();
    for (const RetickPose *pose = scene.poses; pose != scene.poses + scene.pose_count; pose++) {
        if (pose->is_new) sprites[pose->slot] = sprite_for(pose->entity);
        if (pose->entity != hero) continue;
        team = fight.unit(hero).team;
        corner = {framed(pose->position.x, WIDTH / CELL, info.map_width),
                  framed(pose->position.y, (HEIGHT - HUD) / CELL, info.map_height)};
    }
}

RetickVec2 Field::on_map(SDL_FPoint point) const { return {corner.x + point.x / CELL, corner.y + point.y / CELL}; }

SDL_FPoint Field::on_screen(RetickVec2 point) const { return {(point.x - corner.x) * CELL, (point.y - corner.y) * CELL}; }

void Field::draw_cells(const Canvas &canvas, uint32_t layer) const {
    auto cells = sized<RetickCells>();
    cells.layer = layer;
    cells.team = team;
    cells.x = int32_t(std::floor(corner.x));
    cells.y = int32_t(std::floor(corner.y));
    cells.width = uint32_t(WIDTH / CELL) + 2;
    cells.height = uint32_t(HEIGHT / CELL) + 2;
    auto values = listed<uint16_t>(retick_world_cells, fight.world, &cells);
    for (uint32_t index = 0; index < values.size(); index++) {
        SDL_FPoint at = on_screen({float(cells.x) + float(index % cells.width), float(cells.y) + float(index / cells.width)});
        SDL_FRect cell{std::floor(at.x), std::floor(at.y), CELL, CELL};
        uint16_t value = values[index];
        if (layer == RETICK_LAYER_WALLS && value) canvas.box(cell, {22, 23, 30, 255});
        if (layer == RETICK_LAYER_TERRAIN && value) canvas.box(cell, {40, Uint8(50 + value % 4 * 20), 80, 255});
        if (layer == RETICK_LAYER_VISION && value < 2) canvas.box(cell, {0, 0, 0, Uint8(value ? 120 : 255)});
    }
}

void Field::draw_unit(const Canvas &canvas, const RetickPose &pose) const {
    RetickUnitInfo unit = fight.unit(pose.entity);
    if (!(unit.seen_by >> team & 1)) return;
    SDL_FPoint at = on_screen(pose.position);
    float radius = unit.radius * CELL;
    if (!(unit.flags & RETICK_UNIT_ALIVE)) return canvas.disc(at, radius * 0.7f, {90, 90, 96, 255});
    if (unit.kind == RETICK_KIND_BUILDING) {
        canvas.box({at.x - radius, at.y - radius, 2 * radius, 2 * radius}, sprites[pose.slot].colour);
    } else {
        if (unit.kind == RETICK_KIND_HERO) canvas.disc(at, radius + 1.5f, WHITE);
        canvas.disc(at, radius, sprites[pose.slot].colour);
        canvas.line(at, {at.x + pose.facing.x * radius, at.y + pose.facing.y * radius}, WELL);
    }
    if (unit.health < unit.max_health) {
        canvas.bar({at.x - 8, at.y - radius - 5, 16, 2}, float(unit.health) / float(unit.max_health), GREEN);
    }
}

void Field::draw(const Canvas &canvas) const {
    canvas.box({0, 0, WIDTH, HEIGHT}, {58, 60, 70, 255});
    draw_cells(canvas, RETICK_LAYER_WALLS);
    draw_cells(canvas, RETICK_LAYER_TERRAIN);
    for (Sprite::Kind kind : {Sprite::GATE, Sprite::LOOT, Sprite::UNIT, Sprite::BULLET}) {
        for (const RetickPose *pose = scene.poses; pose != scene.poses + scene.pose_count; pose++) {
            const Sprite &sprite = sprites[pose->slot];
            if (sprite.kind != kind) continue;
            bool is_shut = kind == Sprite::GATE && !fight.read(pose->entity, "Gate", "open").integer;
            if (kind == Sprite::UNIT) draw_unit(canvas, *pose);
            else canvas.disc(on_screen(pose->position), sprite.radius * CELL, is_shut ? WELL : sprite.colour);
        }
    }
    for (const Popup &popup : popups) {
        SDL_FPoint at = on_screen(popup.at);
        canvas.text(at.x - LETTER, at.y - 16 - 20 * popup.age, popup.text, GOLD);
    }
    draw_cells(canvas, RETICK_LAYER_VISION);
}
