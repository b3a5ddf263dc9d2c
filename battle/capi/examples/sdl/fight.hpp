// A few lines of C++ over the C header: exceptions, owners and vectors.

#pragma once

#include <retick.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

inline void check(RetickStatus status) {
    if (status != RETICK_OK) throw std::runtime_error(retick_last_error());
}

template <class Struct> Struct sized() {
    Struct blank{};
    blank.size = sizeof blank;
    return blank;
}

// The result of a call that fills a struct.
template <class Struct, class Call, class... Arguments> Struct filled(Call call, Arguments... arguments) {
    auto result = sized<Struct>();
    check(call(arguments..., &result));
    return result;
}

// All the items of a call that lists.
template <class Item, class Call, class... Arguments> std::vector<Item> listed(Call call, Arguments... arguments) {
    size_t count = 0;
    check(call(arguments..., nullptr, 0, &count));
    std::vector<Item> items(count);
    check(call(arguments..., items.data(), count, &count));
    return items;
}

template <class Handle> using Owner = std::unique_ptr<Handle, RetickStatus (*)(Handle *)>;

// The handle that a call makes.
template <class Handle, class Argument>
Owner<Handle> own(RetickStatus (*create)(Argument, Handle **), RetickStatus (*destroy)(Handle *), Argument argument) {
    Handle *handle = nullptr;
    check(create(argument, &handle));
    return {handle, destroy};
}

struct Fight {
    Owner<RetickBattle> battle;
    RetickWorld *world = nullptr;

    explicit Fight(const RetickConfig &config) : battle(own(retick_battle_create, retick_battle_destroy, &config)) {
        check(retick_battle_world(battle.get(), &world));
    }

    RetickBattleInfo info() const { return filled<RetickBattleInfo>(retick_battle_info, battle.get()); }
    RetickUnitInfo unit(RetickEntity id) const { return filled<RetickUnitInfo>(retick_world_unit, world, id); }

    // The local player's hero, or 0.
    RetickEntity hero() const {
        RetickEntity id = 0;
        uint32_t birth = 0;
        bool is_there = retick_battle_hero(battle.get(), info().player, &id) == RETICK_OK &&
                        retick_world_birth(world, id, &birth) == RETICK_OK;
        return is_there ? id : 0;
    }

    RetickDatum read(RetickEntity id, const char *type, const std::string &path) const {
        return filled<RetickDatum>(retick_world_read, world, id, type, path.c_str());
    }

    RetickDatum cell(uint32_t table, uint32_t row, const std::string &path) const {
        return filled<RetickDatum>(retick_world_read_row, world, table, row, path.c_str());
    }

    RetickDatum scenario(const std::string &path) const {
        return filled<RetickDatum>(retick_world_read_scenario, world, path.c_str());
    }

    // An NPC that the hero can talk to, or 0.
    RetickEntity npc_in_reach() const {
        if (!hero()) return 0;
        auto area = sized<RetickArea>();
        area.centre = unit(hero()).position;
        area.radius = 3;
        area.skip_kinds = ~(1u << RETICK_KIND_NPC);
        auto found = listed<RetickEntity>(retick_world_find_in_area, world, &area);
        return found.empty() ? 0 : found[0];
    }
};
