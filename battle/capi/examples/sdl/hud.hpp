// The hero's bars, skills, buffs and bag, and the player's quests.

#pragma once

#include "canvas.hpp"
#include "fight.hpp"

// `status` says what time or the match is doing.
void draw_hud(const Canvas &canvas, const Fight &fight, const std::string &status);
