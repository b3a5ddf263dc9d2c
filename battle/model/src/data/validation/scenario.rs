//! The rules that a scenario must keep, whether it comes from a file or from code.

use std::collections::HashSet;
use std::fmt::{Display, Write};
use std::ops::RangeInclusive;

use super::finding::quoted;
use crate::BattleError;
use crate::data::bounds::{AMOUNT, COUNT, EXTENT, LENGTH, SECONDS, SPAN};
use crate::data::{
    Armies, CharacterId, CharacterRow, Condition, Frontier, Kind, Players, Row, RowId, Scenario,
    Spawn, SpawnOrder, Table, Tables, TeamId, TimeScale, Troop, limits,
};
use crate::map::Map;
use crate::math::Vec2;

const UNITS: RangeInclusive<u32> = 1..=limits::UNITS;
/// The cells that are searched for room in a scenario that is refused whatever they show.
const MAX_SEARCHED: f32 = 2e7;

/// One step of the way to a value of a scenario, in the words of its reference.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// A key of a table.
    Key(&'a str),
    /// A place in a list, from 0.
    Index(usize),
}

/// A value that breaks a rule.
#[derive(Debug)]
pub struct Fault<'a> {
    /// The way to it.
    pub place: Vec<Step<'a>>,
    /// What is wrong with it.
    pub problem: String,
}

/// Every fault of a scenario. The tables must have passed their own check. Without them or the
/// map, all that does not depend on them is checked.
pub fn scenario_faults<'a>(
    scenario: &'a Scenario,
    tables: Option<&'a Tables>,
    map: Option<&'a Map>,
) -> Vec<Fault<'a>> {
    let mut check = Check::new(scenario, tables, map);
    check.scenario();
    check.faults
}

/// Checks a scenario.
///
/// # Errors
/// Its first fault.
pub fn check_scenario(scenario: &Scenario, tables: &Tables, map: &Map) -> Result<(), BattleError> {
    let faults = scenario_faults(scenario, Some(tables), Some(map));
    refuse(format_args!("scenario `{}`", scenario.name), faults)
}

/// Checks a spawn that a system asks for. A computed count may be 0. Without a map, its place is not checked.
///
/// # Errors
/// Its first fault.
pub fn check_spawn(
    spawn: &Spawn,
    scenario: &Scenario,
    tables: &Tables,
    map: Option<&Map>,
) -> Result<(), BattleError> {
    let mut check = Check::new(scenario, Some(tables), map);
    check.placed(spawn, spawn.count.max(1));
    refuse("spawn", check.faults)
}

fn refuse(whole: impl Display, faults: Vec<Fault>) -> Result<(), BattleError> {
    let Some(fault) = faults.into_iter().next() else { return Ok(()) };
    let mut place = whole.to_string();
    for step in fault.place {
        _ = match step {
            Step::Key(key) => write!(place, ", {key}"),
            Step::Index(index) => write!(place, " {}", index + 1),
        };
    }
    Err(BattleError::Invalid { place, problem: fault.problem })
}

/// Each check gives whether its value is sound, so that one fault is not reported again by those
/// that build on it. An empty key stands for the place that the check has reached.
struct Check<'a> {
    scenario: &'a Scenario,
    tables: Option<&'a Tables>,
    map: Option<&'a Map>,
    place: Vec<Step<'a>>,
    faults: Vec<Fault<'a>>,
    searched: f32,
}

impl<'a> Check<'a> {
    fn new(scenario: &'a Scenario, tables: Option<&'a Tables>, map: Option<&'a Map>) -> Self {
        Self { scenario, tables, map, place: Vec::new(), faults: Vec::new(), searched: 0.0 }
    }

    fn scenario(&mut self) {
        let scenario = self.scenario;
        self.within("tick_rate", scenario.tick_rate, 1..=limits::TICK_RATE);
        let scale = |it: &mut Self, key, scale| it.within(key, scale, 0.0..=limits::TIME_SCALE);
        self.under("time_scale", |it| match scenario.time_scale {
            TimeScale::Fixed(fixed) => scale(it, "", fixed),
            TimeScale::Player { idle, acting } => {
                scale(it, "idle", idle) & scale(it, "acting", acting)
            }
        });
        self.most("team", scenario.teams.len(), limits::TEAMS);
        self.most("group", scenario.groups.len(), limits::ROWS);
        self.most("wave", scenario.waves.len(), limits::ROWS);
        self.most("portal", scenario.portals.len(), limits::ROWS);
        self.most("objective", scenario.objectives.len(), limits::ROWS);
        self.each("team", &scenario.teams, |it, team| {
            it.each("allies", &team.allies, |it, &ally| _ = it.team("", ally));
        });
        self.former_names();
        self.fog();
        self.each("spawn", &scenario.spawns, Self::spawn);
        self.each("item", &scenario.items, |it, item| {
            it.row("item", |tables| &tables.items, item.item);
            it.open("at", item.at);
        });
        self.each("wave", &scenario.waves, |it, wave| {
            it.condition("when", &wave.when, 1);
            it.admit("every", SPAN.admit_f32(wave.every));
            it.each("spawn", &wave.spawns, Self::spawn);
        });
        self.each("portal", &scenario.portals, |it, portal| {
            it.open("at", portal.at);
            it.open("to", portal.to);
            it.admit("radius", EXTENT.admit_f32(portal.radius));
            it.condition("opens", &portal.opens, 1);
        });
        self.each("objective", &scenario.objectives, |it, objective| {
            it.condition("when", &objective.when, 1);
        });
        self.under("players", |it| it.players(&scenario.players));
        self.under("armies", |it| scenario.armies.iter().for_each(|armies| it.armies(armies)));
        self.under("frontier", |it| scenario.frontier.iter().for_each(|land| it.frontier(land)));
    }

    fn fog(&mut self) {
        let scenario = self.scenario;
        if let Some(team) = scenario.teams.iter().find(|team| scenario.fog && team.free_for_all) {
            self.require("fog", false, || {
                format!(
                    "would hide nothing within the `free_for_all` team {}, since a team shares one \
                     vision; give each player a seat on a team of its own",
                    quoted(&team.name)
                )
            });
        }
        let Some(map) = self.map.filter(|_| self.scenario.fog) else { return };
        let (teams, cells) = (self.scenario.teams.len(), map.width() * map.height());
        self.require("fog", teams as u64 * u64::from(cells) <= limits::FOG_CELLS, || {
            let limit = limits::FOG_CELLS;
            format!("{teams} teams times {cells} cells is more than the limit of {limit}")
        });
    }

    /// A save must be able to tell what each name that it holds means today.
    fn former_names(&mut self) {
        let Scenario { teams, groups, former_groups, .. } = self.scenario;
        let taken = |name: &str, noun| format!("{} is already a name of a {noun}", quoted(name));
        let mut names: HashSet<&String> = teams.iter().map(|team| &team.name).collect();
        self.each("team", teams, |it, team| {
            it.each("was", &team.was, |it, name| {
                it.require("", names.insert(name), || taken(name, "team"));
            });
        });
        let mut names: HashSet<&String> = groups.iter().collect();
        self.under("renamed_groups", |it| {
            for (name, group) in former_groups {
                it.require(name, names.insert(name), || taken(name, "group"));
                it.index(name, group.index(), groups.len());
            }
        });
    }

    fn players(&mut self, players: &'a Players) {
        if self.within("max", players.max, 0..=limits::PLAYERS) {
            self.within("present", players.present, 0..=players.max);
        }
        self.each("seat", &players.seats, |it, seat| {
            it.under("hero", |it| {
                it.placed(&seat.hero, 1);
                it.kind(seat.hero.character, Kind::Hero, "hero");
            });
            it.admit("gold", AMOUNT.admit(seat.gold.into()));
            it.each("items", &seat.items, |it, &item| _ = it.row("", |all| &all.items, item));
            it.each("army", &seat.army, Self::spawn);
        });
    }

    fn armies(&mut self, armies: &'a Armies) {
        self.within("units", armies.units, 0..=limits::UNITS);
        self.each("teams", &armies.teams, |it, &team| _ = it.team("", team));
        let [first, second] = armies.teams;
        let differ = first != second || usize::from(first.0) >= self.scenario.teams.len();
        self.require("teams", differ, || "names one team twice".to_owned());
        self.filled("squads", &armies.squads);
        self.most("squads", armies.squads.len(), limits::ROWS);
        self.each("squads", &armies.squads, |it, squad| {
            it.filled("", squad);
            it.troops("", squad, limits::UNITS);
        });
    }

    fn frontier(&mut self, frontier: &'a Frontier) {
        self.team("team", frontier.team);
        self.within("trees", frontier.trees, 0..=limits::PER_CHUNK);
        self.within("ore", frontier.ore, 0..=limits::PER_CHUNK);
        self.most("camps", frontier.camps.len(), limits::ROWS);
        self.each("camps", &frontier.camps, |it, camp| _ = it.troops("", camp, limits::PER_CHUNK));
    }

    /// The number of units in some troops, if it is no more than `most`.
    fn troops(&mut self, key: &'a str, troops: &'a [Troop], most: u32) -> Option<u64> {
        let mut size = 0;
        self.each(key, troops, |it, troop| {
            it.row("character", |tables| &tables.characters, troop.character);
            size += if it.within("count", troop.count, UNITS) { troop.count.into() } else { 0 };
        });
        let too_many = || format!("has {size} units, and the limit is {most}");
        self.require(key, size <= u64::from(most), too_many).then_some(size)
    }

    fn spawn(&mut self, spawn: &'a Spawn) {
        self.placed(spawn, spawn.count);
    }

    fn placed(&mut self, spawn: &'a Spawn, count: u32) {
        self.row("character", |tables| &tables.characters, spawn.character);
        self.team("team", spawn.team);
        if let Some(group) = spawn.group {
            self.index("group", group.index(), self.scenario.groups.len());
        }
        let legion = self.troops("legion", &spawn.legion, limits::LEGION).unwrap_or(0);
        self.each("legion", &spawn.legion, |it, troop| {
            it.kind(troop.character, Kind::Legion, "legion");
        });
        if self.within("count", count, UNITS) {
            let (units, most) = (u64::from(count) * (legion + 1), limits::UNITS);
            let too_many = || format!("makes {units} units with legions, and the limit is {most}");
            self.require("count", units <= most.into(), too_many);
        }
        self.admit("spacing", LENGTH.admit_f32(spawn.spacing));
        self.require("facing", spawn.facing.abs() <= 1e4, || "is no sensible angle".to_owned());
        if let Some(to) = spawn.march {
            self.on_map("march", to);
        }
        self.most("orders", spawn.orders.len(), limits::QUEUED_ORDERS);
        self.each("orders", &spawn.orders, |it, order| _ = it.order(*order));
        let all = spawn.legion.iter().map(|troop| troop.character).chain([spawn.character]);
        if all.clone().all(|id| self.character(id).is_some_and(CharacterRow::is_flyer)) {
            self.on_map("at", spawn.at);
        } else if self.open("at", spawn.at) {
            let rows = all.filter_map(|id| self.character(id));
            if let Some(widest) = rows.max_by(|a, b| a.body_radius().total_cmp(&b.body_radius())) {
                self.room(widest, spawn.at);
            }
        }
    }

    fn order(&mut self, order: SpawnOrder) -> bool {
        let groups = self.scenario.groups.len();
        match order {
            SpawnOrder::Hold => true,
            SpawnOrder::Move(to) => self.on_map("move", to),
            SpawnOrder::AttackMove(to) => self.on_map("attack_move", to),
            SpawnOrder::Patrol(to) => self.on_map("patrol", to),
            SpawnOrder::Guard(group) => self.index("guard", group.index(), groups),
            SpawnOrder::Attack(group) => self.index("attack", group.index(), groups),
        }
    }

    fn character(&self, id: CharacterId) -> Option<&'a CharacterRow> {
        self.tables?.characters.get(id)
    }

    fn kind(&mut self, id: CharacterId, kind: Kind, word: &str) {
        let Some(row) = self.character(id) else { return };
        let other = || format!("{} is not of the kind {word}", quoted(&row.id));
        self.require("character", row.kind == kind, other);
    }

    /// A unit is born at the nearest place where it fits, which must not be in another room.
    fn room(&mut self, row: &CharacterRow, [x, y]: [f32; 2]) -> bool {
        let Some(map) = self.map.filter(|_| self.searched < MAX_SEARCHED) else { return true };
        let (at, radius) = (Vec2::new(x, y), row.body_radius());
        let place = map.walls().nearest_fit(at, radius);
        if place.is_some_and(|place| map.walls().line_of_sight(at, place)) {
            return true;
        }
        self.count_search(map, at, place);
        let (id, map) = (quoted(&row.id), map.name());
        self.require("at", false, || {
            format!("{id}, of radius {radius}, has no room at [{x}, {y}] of {map}")
        })
    }

    fn count_search(&mut self, map: &Map, from: Vec2, found: Option<Vec2>) {
        let whole = (map.width() * map.height()) as f32;
        self.searched += found.map_or(whole, |found| 4.0 * found.distance_squared(from));
    }

    fn on_map(&mut self, key: &'a str, [x, y]: [f32; 2]) -> bool {
        let Some(map) = self.map else { return false };
        let (name, width, height) = (map.name(), map.width(), map.height());
        let is_inside = (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y);
        self.require(key, is_inside, || {
            format!("[{x}, {y}] is outside {name}, which is {width} by {height} cells")
        })
    }

    fn open(&mut self, key: &'a str, [x, y]: [f32; 2]) -> bool {
        let (Some(map), at) = (self.map, Vec2::new(x, y)) else { return false };
        if !self.on_map(key, [x, y]) {
            return false;
        }
        if map.walls().is_open_at(at) {
            return true;
        }
        let terrain = map.terrain_at(x as i32, y as i32);
        let what = terrain.map_or("a wall".to_owned(), |it| format!("the {}", quoted(&it.name)));
        let mut problem = format!("[{x}, {y}] is in {what} of {}", map.name());
        if self.searched < MAX_SEARCHED {
            let near = map.walls().nearest_fit(at, 0.4);
            self.count_search(map, at, near);
            if let Some([x, y]) = near.map(|near| near.to_array().map(|n| n.floor() + 0.5)) {
                _ = write!(problem, "; the nearest open cell is [{x}, {y}]");
            }
        }
        self.require(key, false, || problem)
    }

    fn condition(&mut self, key: &'a str, condition: &'a Condition, depth: usize) -> bool {
        let (scenario, most) = (self.scenario, limits::CONDITION_DEPTH);
        let parts = |it: &mut Self, key, parts: &'a [Condition]| {
            it.each(key, parts, |it, part| _ = it.condition("", part, depth + 1));
            it.filled(key, parts)
        };
        let too_deep = || format!("is nested past the limit of {most} levels");
        self.require(key, depth <= most, too_deep)
            && self.under(key, |it| match condition {
                Condition::Always | Condition::HeroesDead | Condition::WavesDone => true,
                Condition::After(time) => it.admit("after", SECONDS.admit_f32(*time)),
                Condition::GroupDead(id) => {
                    it.index("group_dead", id.index(), scenario.groups.len())
                }
                Condition::TeamDead(team) => it.team("team_dead", *team),
                Condition::Killed { character, count } => {
                    it.row("killed", |tables| &tables.characters, *character)
                        & it.admit("count", COUNT.admit((*count).into()))
                }
                Condition::QuestDone(quest) => it.row("quest_done", |all| &all.quests, *quest),
                Condition::Carries(item) => it.row("carries", |all| &all.items, *item),
                Condition::Reached { at, radius } => {
                    it.on_map("reached", *at) & it.admit("radius", EXTENT.admit_f32(*radius))
                }
                Condition::PortalUsed(portal) => {
                    it.index("portal_used", usize::from(*portal), scenario.portals.len())
                }
                Condition::All(all) => parts(it, "all", all),
                Condition::Any(any) => parts(it, "any", any),
                Condition::Not(part) => it.condition("not", part, depth + 1),
            })
    }

    fn team(&mut self, key: &'a str, team: TeamId) -> bool {
        self.index(key, team.0.into(), self.scenario.teams.len())
    }

    fn row<R: Row>(&mut self, key: &'a str, table: fn(&Tables) -> &Table<R>, id: R::Id) -> bool {
        self.tables.is_some_and(|tables| self.index(key, id.index(), table(tables).len()))
    }

    fn index(&mut self, key: &'a str, index: usize, len: usize) -> bool {
        self.require(key, index < len, || format!("refers to number {index} of {len}"))
    }

    fn within<T>(&mut self, key: &'a str, value: T, range: RangeInclusive<T>) -> bool
    where
        T: PartialOrd + Display,
    {
        self.require(key, range.contains(&value), || {
            format!("{value} is out of range; it must be from {} to {}", range.start(), range.end())
        })
    }

    fn admit(&mut self, key: &'a str, verdict: Result<(), String>) -> bool {
        verdict.err().is_none_or(|problem| self.require(key, false, || problem))
    }

    fn most(&mut self, key: &'a str, len: usize, most: usize) -> bool {
        self.require(key, len <= most, || format!("there are {len}, and the limit is {most}"))
    }

    fn filled<T>(&mut self, key: &'a str, list: &[T]) -> bool {
        self.require(key, !list.is_empty(), || "is empty".to_owned())
    }

    fn require(&mut self, key: &'a str, holds: bool, problem: impl FnOnce() -> String) -> bool {
        if !holds {
            let place = self.under(key, |it| it.place.clone());
            self.faults.push(Fault { place, problem: problem() });
        }
        holds
    }

    fn under<T>(&mut self, key: &'a str, check: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.place.len();
        self.place.extend((!key.is_empty()).then_some(Step::Key(key)));
        let result = check(self);
        self.place.truncate(depth);
        result
    }

    fn each<T>(&mut self, key: &'a str, list: &'a [T], mut check: impl FnMut(&mut Self, &'a T)) {
        self.under(key, |it| {
            for (index, item) in list.iter().enumerate() {
                it.place.push(Step::Index(index));
                check(it, item);
                it.place.pop();
            }
        });
    }
}
