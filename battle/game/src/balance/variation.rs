//! How the fights of a series differ: by their seeds, their starting places and their sides.

use std::f32::consts::PI;

use retick_battle::Setup;
use retick_battle::data::validation::scenario_faults;
use retick_battle::data::{Condition, Kind, Scenario, Spawn, SpawnOrder};
use retick_battle::map::Regions;
use retick_battle::math::Vec2;

use crate::outcome::{Sides, Teams};
use crate::scenario::{conditions, spawns, spawns_mut};

/// How often a squad draws a place before it keeps its own.
const DRAWS: u64 = 4;
/// By what share of the distance between two sides the map's own mirror may miss exchanging them.
const NEARLY: f32 = 0.25;

pub(crate) struct Variation {
    /// The most cells by which a squad is moved along each axis.
    jitter: f32,
    /// What exchanges the sides, or why they are not exchanged.
    swap: Result<Mirror, &'static str>,
    home: Teams,
}

/// A reflection in one axis, or in both, through a point.
#[derive(Clone, Copy)]
struct Mirror {
    centre: Vec2,
    flips: [bool; 2],
}

impl Variation {
    pub(crate) fn new(setup: &Setup, sides: &Sides, jitter: f32, swaps: bool) -> Self {
        let swap = if swaps { Mirror::find(setup, sides) } else { Err("--no-swap was given") };
        Self { jitter, swap, home: sides.home }
    }

    pub(super) fn why_not_swapped(&self) -> Option<&'static str> {
        self.swap.err()
    }

    /// Fights are counted from 0.
    pub(super) fn is_swapped(&self, fight: u32) -> bool {
        self.swap.is_ok() && fight % 2 == 1
    }

    /// The scenario of one fight. It depends on nothing but the setup and the fight's number.
    pub(crate) fn scenario(&self, setup: &Setup, fight: u32) -> Scenario {
        let mut scenario = setup.scenario.clone();
        let seed = scenario.seed.wrapping_add(fight.into());
        scenario.seed = seed;
        if let (Ok(mirror), true) = (self.swap, self.is_swapped(fight)) {
            mirror.exchange(&mut scenario);
        }
        for (number, spawn) in (0..).zip(spawns_mut(&mut scenario)) {
            self.shift(setup, spawn, [seed, number]);
        }
        // Units act in the order of their births, so each side is born first in half of the fights.
        if self.swap.is_ok() && fight % 4 >= 2 {
            let is_home = |spawn: &Spawn| self.home.contains(spawn.team);
            let first = scenario.spawns.first().map(is_home);
            scenario.spawns.sort_by_key(|spawn| Some(is_home(spawn)) == first);
        }
        scenario
    }

    /// What cannot walk, or is told to hold its ground, stands where the designer put it.
    fn shift(&self, setup: &Setup, spawn: &mut Spawn, [seed, number]: [u64; 2]) {
        let (characters, at) = (&setup.tables.characters, Vec2::from(spawn.at));
        let holds = spawn.march.is_none() && spawn.orders.first() == Some(&SpawnOrder::Hold);
        let row = &characters[spawn.character];
        if holds || row.speed == 0.0 || matches!(row.kind, Kind::Tower | Kind::Building | Kind::Npc)
        {
            return;
        }
        let walls = setup.map.walls_for(!setup.map.walls().is_open_at(at));
        let everyone = spawn.legion.iter().map(|troop| troop.character).chain([spawn.character]);
        let mut places = (0..DRAWS).map(|draw| {
            let dice = retick::digest([seed, number, draw].map(u64::to_le_bytes).as_flattened());
            let offset = Vec2::new((dice as i16).into(), ((dice >> 16) as i16).into());
            at + offset * (self.jitter / 32768.0)
        });
        let has_room = |to: &Vec2| {
            walls.is_open_at(*to)
                && everyone.clone().all(|id| walls.fits(*to, characters[id].radius))
                && walls.line_of_sight(at, *to)
        };
        spawn.at = places.find(has_room).unwrap_or(at).to_array();
    }
}

impl Mirror {
    fn find(setup: &Setup, sides: &Sides) -> Result<Self, &'static str> {
        let Setup { scenario, tables, map, .. } = setup;
        let seated: Teams = scenario.players.seats.iter().map(|seat| seat.hero.team).collect();
        let is_a_place = |it: &&Condition| matches!(it, Condition::Reached { .. });
        if !sides.are_two() {
            return Err("there are not exactly two");
        } else if seated.meets(sides.home) != seated.meets(sides.away) {
            return Err("only one of them has a player's hero");
        } else if !scenario.portals.is_empty() || conditions(scenario).iter().any(is_a_place) {
            return Err("the scenario has a portal or a place to reach");
        }
        let middle = Vec2::new(map.width() as f32, map.height() as f32) * 0.5;
        let all_flips = [[true, true], [true, false], [false, true]];
        let (Some(home), Some(away)) = (centre(scenario, sides.home), centre(scenario, sides.away))
        else {
            let of_armies = Self { centre: middle, flips: [false; 2] };
            return scenario.armies.as_ref().map(|_| of_armies).ok_or("one of them has no place");
        };
        // A whole number of half cells takes the middle of a cell to the middle of another.
        let between = Vec2::from((home + away).to_array().map(f32::round)) * 0.5;
        let mirrors = [middle, between].map(|centre| all_flips.map(|flips| Self { centre, flips }));
        let regions = Regions::of(map.walls());
        let region = |(_, it): (_, &Spawn)| regions.at(it.at[0] as i32, it.at[1] as i32);
        let used = std::collections::BTreeSet::from_iter(spawns(scenario).map(region));
        let works = |mirror: &Self| {
            let mut exchanged = scenario.clone();
            mirror.exchange(&mut exchanged);
            mirror.point(home.to_array()).distance(away) <= NEARLY * home.distance(away) + 1.0
                && scenario_faults(&exchanged, Some(tables), Some(map)).is_empty()
                && spawns(&exchanged).all(|spawn| used.contains(&region(spawn)))
        };
        let no_room = "one of them would start in a wall or off the map";
        mirrors.into_iter().flatten().find(works).ok_or(no_room)
    }

    fn point(self, [x, y]: [f32; 2]) -> Vec2 {
        let flip = |axis: usize, value: f32, centre: f32| {
            if self.flips[axis] { 2.0 * centre - value } else { value }
        };
        Vec2::new(flip(0, x, self.centre.x), flip(1, y, self.centre.y))
    }

    fn exchange(self, scenario: &mut Scenario) {
        let flip = |point: &mut [f32; 2]| *point = self.point(*point).to_array();
        for spawn in spawns_mut(scenario) {
            flip(&mut spawn.at);
            spawn.march.iter_mut().for_each(flip);
            for order in &mut spawn.orders {
                if let SpawnOrder::Move(to) | SpawnOrder::AttackMove(to) | SpawnOrder::Patrol(to) =
                    order
                {
                    flip(to);
                }
            }
            spawn.facing = if self.flips[0] { PI - spawn.facing } else { spawn.facing };
            spawn.facing = if self.flips[1] { -spawn.facing } else { spawn.facing };
        }
        scenario.armies.iter_mut().for_each(|armies| armies.teams.reverse());
    }
}

/// The middle of the box round the places at which some teams start. It does not move with the
/// numbers of their units, so that a sweep of those swaps the sides in one way throughout.
fn centre(scenario: &Scenario, teams: Teams) -> Option<Vec2> {
    let along = |axis: usize| {
        let all =
            || spawns(scenario).filter(|it| teams.contains(it.1.team)).map(|it| it.1.at[axis]);
        Some(0.5 * (all().min_by(f32::total_cmp)? + all().max_by(f32::total_cmp)?))
    };
    Some(Vec2::new(along(0)?, along(1)?))
}
