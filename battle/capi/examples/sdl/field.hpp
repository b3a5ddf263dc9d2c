// The map and all that is on it.

#pragma once

#include "canvas.hpp"
#include "fight.hpp"

class Field {
  public:
    explicit Field(const Fight &fight);

    // Takes this frame's events and poses, and follows the hero.
    void update(float seconds);
    void draw(const Canvas &canvas) const;

    // The point of the map under a point of the window.
    RetickVec2 on_map(SDL_FPoint point) const;

  private:
    struct Sprite {
        enum Kind { UNIT, BULLET, LOOT, GATE } kind;
        SDL_Color colour;
        float radius;
    };
    struct Popup {
        RetickVec2 at;
        std::string text;
        float age;
    };

    Sprite sprite_for(RetickEntity entity) const;
    SDL_FPoint on_screen(RetickVec2 point) const;
    void draw_cells(const Canvas &canvas, uint32_t layer) const;
    void draw_unit(const Canvas &canvas, const RetickPose &pose) const;

    const Fight &fight;
    Owner<RetickMirror> mirror;
    RetickScene scene = sized<RetickScene>();
    // By slot, so a sprite stays with its entity through rewinds and rollbacks.
    std::vector<Sprite> sprites;
    std::vector<Popup> popups;
    RetickVec2 corner{};
    uint32_t team = 0;
};
