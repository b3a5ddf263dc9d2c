// A game on SDL2 and Retick's C header: delve [SCENARIO] [--hall URL] [--ticks N]
//
// Alone it plays `dungeon`, and rewinds while R is held. With --hall it searches for a match of two,
// such as one with `retick bot dungeon`. With --ticks it leaves the match at that tick and prints the
// checksum. F12 writes delve.bmp.

#include <cinttypes>
#include <cstdio>

#include "field.hpp"
#include "hud.hpp"

namespace {

struct Options {
    std::string scenario = "dungeon", hall;
    uint64_t last_tick = 0;
};

Options parse(int count, char **arguments) {
    Options options;
    for (int index = 1; index < count; index++) {
        std::string word = arguments[index];
        bool has_value = index + 1 < count;
        if (word == "--hall" && has_value) options.hall = arguments[++index];
        else if (word == "--ticks" && has_value) options.last_tick = std::stoull(arguments[++index]);
        else if (word[0] != '-') options.scenario = word;
        else throw std::runtime_error("usage: delve [SCENARIO] [--hall URL] [--ticks N]");
    }
    return options;
}

RetickConfig config_for(const Options &options) {
    auto config = sized<RetickConfig>();
    config.scenario = options.scenario.c_str();
    config.flags = RETICK_CONFIG_AUTOMATIC;
    config.rewind_seconds = 120;
    return config;
}

class Game {
  public:
    explicit Game(const Options &options_) : options(options_), fight(config_for(options)), field(fight) {
        if (options.hall.empty()) {
            auto enter = sized<RetickInput>();
            enter.kind = RETICK_INPUT_ENTER;
            enter.name = "You";
            if (!fight.hero()) check(retick_battle_send(battle(), &enter));
            return;
        }
        hall = own(retick_hall_create, retick_hall_destroy, options.hall.c_str());
        auto request = sized<RetickRoomRequest>();
        request.flags = RETICK_ROOM_FILL;
        check(retick_hall_log_in_as_guest(hall.get(), "Delver", nullptr));
        check(retick_hall_search(hall.get(), battle(), &request));
    }

    void press(SDL_Keycode key, RetickVec2 pointer) {
        auto input = sized<RetickInput>();
        input.aim = RETICK_AIM_POINT;
        input.vector = pointer;
        if (key == SDLK_SPACE) {
            input.kind = RETICK_INPUT_ATTACK;
        } else if (key >= SDLK_1 && key <= SDLK_6) {
            input.kind = RETICK_INPUT_CAST;
            input.number = uint32_t(key - SDLK_1);
        } else if (key == SDLK_q && retick_world_find_row(fight.world, RETICK_TABLE_ITEMS, "potion", &input.number) == RETICK_OK) {
            input.kind = RETICK_INPUT_USE;
        } else if (key == SDLK_e && (input.entity = fight.npc_in_reach())) {
            input.kind = RETICK_INPUT_TALK;
        } else if (key >= SDLK_F1 && key <= SDLK_F9 && (input.entity = fight.npc_in_reach())) {
            uint32_t seller = fight.unit(input.entity).character, index = uint32_t(key - SDLK_F1);
            if (index >= fight.cell(RETICK_TABLE_CHARACTERS, seller, "shop").count) return;
            input.kind = RETICK_INPUT_BUY;
            input.number = uint32_t(fight.cell(RETICK_TABLE_CHARACTERS, seller, "shop." + std::to_string(index)).integer);
        } else if (key == SDLK_p && is_alone()) {
            check(retick_battle_set_paused(battle(), !has(RETICK_FLAG_PAUSED)));
        } else if (key == SDLK_PERIOD && is_alone() && !has(RETICK_FLAG_REWINDING)) {
            check(retick_battle_step(battle()));
        }
        if (input.kind) send(input);
    }

    void update(const Uint8 *held, float seconds) {
        bool goes_back = is_alone() && held[SDL_SCANCODE_R];
        check(retick_battle_set_speed(battle(), goes_back ? -2 : 1));
        walk({float(held[SDL_SCANCODE_D] - held[SDL_SCANCODE_A]), float(held[SDL_SCANCODE_S] - held[SDL_SCANCODE_W])}, goes_back);
        if (hall && !has(RETICK_FLAG_IN_MATCH)) await_match();
        if (is_alone() || has(RETICK_FLAG_IN_MATCH)) {
            check(retick_battle_set_view(battle(), field.on_map({0, 0}), field.on_map({WIDTH, HEIGHT})));
            check(retick_battle_advance(battle(), seconds, nullptr));
        }
        field.update(seconds);
        if (has(RETICK_FLAG_IN_MATCH)) watch_match();
    }

    // A match is left in good order, which takes a round trip.
    void quit() {
        is_quitting = true;
        if (has(RETICK_FLAG_IN_MATCH)) check(retick_match_leave(battle()));
    }

    bool is_over() const { return is_quitting && (!has(RETICK_FLAG_IN_MATCH) || match().link == RETICK_LINK_CLOSED); }

    std::string status() const {
        RetickBattleInfo info = fight.info();
        std::string tick = "tick " + std::to_string(info.tick);
        if (hall && !has(RETICK_FLAG_IN_MATCH)) return "searching";
        if (hall) return tick + ", online, ping " + std::to_string(int(match().ping_seconds * 1000)) + " ms";
        if (info.speed < 0) return tick + ", rewinding";
        if (has(RETICK_FLAG_PAUSED)) return tick + ", paused";
        return tick + (info.state == RETICK_STATE_WON ? ", won" : info.state == RETICK_STATE_LOST ? ", lost" : "");
    }

    const Options options;
    Fight fight;
    Field field;

  private:
    RetickBattle *battle() const { return fight.battle.get(); }
    bool is_alone() const { return !hall; }
    bool has(uint32_t flag) const { return fight.info().flags & flag; }
    RetickMatchInfo match() const { return filled<RetickMatchInfo>(retick_match_info, battle()); }

    // An input that cannot be taken now, as in a rewind or before a seat, is let go.
    bool send(const RetickInput &input) {
        return (is_alone() || has(RETICK_FLAG_IN_MATCH)) && retick_battle_send(battle(), &input) == RETICK_OK;
    }

    // A move holds until the next, so only changes are sent. A rewind brings an old move back.
    void walk(RetickVec2 way, bool goes_back) {
        is_way_sent = is_way_sent && !goes_back && way.x == last_way.x && way.y == last_way.y;
        last_way = way;
        if (is_way_sent || goes_back) return;
        auto input = sized<RetickInput>();
        input.kind = way.x == 0 && way.y == 0 ? RETICK_INPUT_STOP : RETICK_INPUT_MOVE;
        input.vector = way;
        is_way_sent = send(input);
    }

    void await_match() {
        uint32_t state = 0;
        check(retick_hall_poll(hall.get(), &state));
        auto config = sized<RetickMatchConfig>();
        config.last_tick = options.last_tick;
        if (state == RETICK_HALL_RUNNING) check(retick_match_join(battle(), hall.get(), &config));
    }

    void watch_match() {
        RetickMatchInfo info = match();
        if (is_quitting) return;
        if (info.link == RETICK_LINK_CLOSED) throw std::runtime_error(std::string("the match ended: ") + info.reason);
        if (options.last_tick == 0 || info.settled < options.last_tick) return;
        uint64_t checksum = 0;
        check(retick_battle_checksum(battle(), &checksum));
        std::printf("Checksum %016" PRIx64 "\n", checksum);
        quit();
    }

    Owner<RetickHall> hall{nullptr, retick_hall_destroy};
    RetickVec2 last_way{};
    bool is_way_sent = true, is_quitting = false;
};

void check_sdl(bool has_worked) {
    if (!has_worked) throw std::runtime_error(SDL_GetError());
}

void save_picture(SDL_Renderer *renderer) {
    int width = 0, height = 0;
    SDL_GetRendererOutputSize(renderer, &width, &height);
    std::unique_ptr<SDL_Surface, void (*)(SDL_Surface *)> picture(
        SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_ARGB8888), SDL_FreeSurface);
    check_sdl(picture && SDL_RenderReadPixels(renderer, nullptr, SDL_PIXELFORMAT_ARGB8888, picture->pixels, picture->pitch) == 0);
    check_sdl(SDL_SaveBMP(picture.get(), "delve.bmp") == 0);
    std::puts("Wrote delve.bmp");
    std::fflush(stdout);
}

void run(Game &game) {
    SDL_Window *window = nullptr;
    Canvas canvas{};
    check_sdl(SDL_Init(SDL_INIT_VIDEO) == 0);
    check_sdl(SDL_CreateWindowAndRenderer(2 * int(WIDTH), 2 * int(HEIGHT), 0, &window, &canvas.renderer) == 0);
    SDL_RenderSetLogicalSize(canvas.renderer, int(WIDTH), int(HEIGHT));
    SDL_SetRenderDrawBlendMode(canvas.renderer, SDL_BLENDMODE_BLEND);

    SDL_FPoint pointer{WIDTH, HEIGHT / 2};
    for (Uint64 before = SDL_GetPerformanceCounter(); !game.is_over();) {
        bool wants_picture = false;
        for (SDL_Event event; SDL_PollEvent(&event);) {
            SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
            if (event.type == SDL_MOUSEMOTION) pointer = {float(event.motion.x), float(event.motion.y)};
            if (event.type == SDL_QUIT || key == SDLK_ESCAPE) game.quit();
            else if (key == SDLK_F12) wants_picture = true;
            else if (key != SDLK_UNKNOWN) game.press(key, game.field.on_map(pointer));
        }
        Uint64 now = SDL_GetPerformanceCounter();
        game.update(SDL_GetKeyboardState(nullptr), float(now - before) / float(SDL_GetPerformanceFrequency()));
        before = now;

        game.field.draw(canvas);
        draw_hud(canvas, game.fight, game.status());
        if (wants_picture) save_picture(canvas.renderer);
        SDL_RenderPresent(canvas.renderer);
        SDL_SetWindowTitle(window, (game.status() + " - Delve").c_str());
        SDL_Delay(8);
    }
}

} // namespace

int main(int count, char **arguments) {
    int status = EXIT_SUCCESS;
    try {
        Game game(parse(count, arguments));
        run(game);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "delve: %s\n", error.what());
        status = EXIT_FAILURE;
    }
    SDL_Quit();
    return status;
}
