// Shapes and text on an SDL renderer.

#pragma once

#include <SDL.h>
#include <SDL_test_font.h>

#include <algorithm>
#include <cmath>
#include <string>

// The window's logical size, which SDL scales up.
constexpr float WIDTH = 640, HEIGHT = 360, LETTER = 8;

constexpr SDL_Color WHITE{235, 235, 240, 255}, GREY{140, 144, 156, 255}, GOLD{240, 196, 80, 255},
    GREEN{70, 170, 90, 255}, BLUE{60, 110, 230, 255}, RED{220, 80, 70, 255}, ORANGE{255, 140, 40, 255},
    VIOLET{170, 110, 240, 255}, WELL{30, 32, 42, 255}, PANEL{12, 13, 18, 225};

struct Canvas {
    SDL_Renderer *renderer;

    void ink(SDL_Color colour) const { SDL_SetRenderDrawColor(renderer, colour.r, colour.g, colour.b, colour.a); }

    void box(SDL_FRect rect, SDL_Color colour) const {
        ink(colour);
        SDL_RenderFillRectF(renderer, &rect);
    }

    void line(SDL_FPoint from, SDL_FPoint to, SDL_Color colour) const {
        ink(colour);
        SDL_RenderDrawLineF(renderer, from.x, from.y, to.x, to.y);
    }

    void disc(SDL_FPoint centre, float radius, SDL_Color colour) const {
        constexpr int SIDES = 16;
        auto corner = [&](int side) {
            float angle = 6.2831853f * float(side) / SIDES;
            return SDL_Vertex{{centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)}, colour, {}};
        };
        for (int side = 0; side < SIDES; side++) {
            SDL_Vertex slice[] = {{centre, colour, {}}, corner(side), corner(side + 1)};
            SDL_RenderGeometry(renderer, nullptr, slice, 3, nullptr, 0);
        }
    }

    void text(float x, float y, const std::string &words, SDL_Color colour = WHITE) const {
        ink(colour);
        SDLTest_DrawString(renderer, int(x), int(y), words.c_str());
    }

    void bar(SDL_FRect rect, float share, SDL_Color colour) const {
        box(rect, WELL);
        box({rect.x, rect.y, rect.w * std::clamp(share, 0.0f, 1.0f), rect.h}, colour);
    }
};
