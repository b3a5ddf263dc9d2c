//! The guard on scenarios.

use super::book::body_radius;
use super::check::{Checked, at, index, length, rows, seconds, within};
use crate::BattleError;
use crate::data::{
    Armies, CharacterId, Condition, Frontier, Scenario, Spawn, Tables, TimeScale, Troop, limits,
};
use crate::map::Map;
use crate::math::Vec2;

struct Guard<'a> {
    scenario: &'a Scenario,
    tables: &'a Tables,
    map: &'a Map,
}

/// The tables must have passed their own check.
pub(crate) fn check_scenario(
    scenario: &Scenario,
    tables: &Tables,
    map: &Map,
) -> Result<(), BattleError> {
    let guard = Guard { scenario, tables, map };
    let part = |part: &str, number: usize, checked| {
        at(format_args!("scenario `{}`, {part} {}", scenario.name, number + 1), checked)
    };
    at(format_args!("scenario `{}`", scenario.name), guard.settings())?;
    for (number, spawn) in scenario.spawns.iter().enumerate() {
        part("spawn", number, guard.spawn(spawn))?;
    }
    for (number, item) in scenario.items.iter().enumerate() {
        part("item", number, rows("item", &tables.items, [&item.item]).and(guard.open(item.at)))?;
    }
    for (number, wave) in scenario.waves.iter().enumerate() {
        part("wave", number, guard.condition(&wave.when, 0).and(seconds("every", wave.every)))?;
        part("wave", number, wave.spawns.iter().try_for_each(|spawn| guard.spawn(spawn)))?;
    }
    for (number, portal) in scenario.portals.iter().enumerate() {
        part("portal", number, guard.on_map(portal.at).and(guard.open(portal.to)))?;
        part("portal", number, length("radius", portal.radius))?;
        part("portal", number, guard.condition(&portal.opens, 0))?;
    }
    for (number, objective) in scenario.objectives.iter().enumerate() {
        part("objective", number, guard.condition(&objective.when, 0))?;
    }
    for (number, seat) in scenario.players.seats.iter().enumerate() {
        part("seat", number, guard.spawn(&seat.hero))?;
        part("seat", number, seat.army.iter().try_for_each(|spawn| guard.spawn(spawn)))?;
        part("seat", number, rows("items", &tables.items, &seat.items))?;
    }
    Ok(())
}

pub(crate) fn check_spawn(
    spawn: &Spawn,
    scenario: &Scenario,
    tables: &Tables,
    map: &Map,
) -> Result<(), BattleError> {
    at("spawn", Guard { scenario, tables, map }.spawn(spawn))
}

impl Guard<'_> {
    fn settings(&self) -> Checked {
        let Scenario { teams, groups, waves, portals, objectives, players, .. } = self.scenario;
        within("tick_rate", self.scenario.tick_rate, 1..=limits::TICK_RATE)?;
        let scales = match self.scenario.time_scale {
            TimeScale::Fixed(scale) => [scale; 2],
            TimeScale::Player { idle, acting } => [idle, acting],
        };
        for scale in scales {
            within("the time scale", scale, 0.0..=limits::TIME_SCALE)?;
        }
        within("the number of teams", teams.len(), 0..=limits::TEAMS)?;
        let mut allies = teams.iter().flat_map(|team| &team.allies);
        allies.try_for_each(|ally| index("an ally", ally.0, teams.len()))?;
        within("the number of groups", groups.len(), 0..=limits::ROWS)?;
        within("the number of waves", waves.len(), 0..=limits::ROWS)?;
        within("the number of portals", portals.len(), 0..=limits::ROWS)?;
        within("the number of objectives", objectives.len(), 0..=limits::ROWS)?;
        within("the most players", players.max, 0..=limits::PLAYERS)?;
        within("the players present", players.present, 0..=players.max)?;
        self.scenario.frontier.iter().try_for_each(|frontier| self.frontier(frontier))?;
        self.scenario.armies.iter().try_for_each(|armies| self.armies(armies))
    }

    fn frontier(&self, frontier: &Frontier) -> Checked {
        index("the frontier's team", frontier.team.0, self.scenario.teams.len())?;
        within("the trees in a chunk", frontier.trees, 0..=limits::PER_CHUNK)?;
        within("the ore in a chunk", frontier.ore, 0..=limits::PER_CHUNK)?;
        within("the number of sorts of camp", frontier.camps.len(), 0..=limits::ROWS)?;
        frontier.camps.iter().try_for_each(|camp| {
            within("the size of a camp", self.troops(camp)?, 0..=limits::PER_CHUNK.into())
        })
    }

    fn armies(&self, armies: &Armies) -> Checked {
        within("the armies' units", armies.units, 0..=limits::UNITS)?;
        for team in armies.teams {
            index("an army's team", team.0, self.scenario.teams.len())?;
        }
        within("the number of sorts of squad", armies.squads.len(), 1..=limits::ROWS)?;
        armies.squads.iter().try_for_each(|squad| {
            within("the size of a squad", self.troops(squad)?, 1..=u64::from(limits::UNITS))
        })
    }

    fn troops(&self, troops: &[Troop]) -> Result<u64, String> {
        rows("character", &self.tables.characters, troops.iter().map(|troop| &troop.character))?;
        Ok(troops.iter().map(|troop| u64::from(troop.count)).sum())
    }

    fn spawn(&self, spawn: &Spawn) -> Checked {
        rows("character", &self.tables.characters, [&spawn.character])?;
        index("team", spawn.team.0, self.scenario.teams.len())?;
        let groups = self.scenario.groups.len();
        spawn.group.map_or(Ok(()), |group| index("group", group.0, groups))?;
        let legion = self.troops(&spawn.legion)?;
        within("the size of a legion", legion, 0..=u64::from(limits::LEGION))?;
        let units = u64::from(spawn.count) * (legion + 1);
        within("the number of units", units, 0..=u64::from(limits::UNITS))?;
        length("spacing", spawn.spacing)?;
        within("facing", spawn.facing, -1e4..=1e4)?;
        spawn.march.map_or(Ok(()), |to| self.on_map(to))?;
        self.open(spawn.at)?;
        self.room(spawn.character, spawn.at)?;
        spawn.legion.iter().try_for_each(|troop| self.room(troop.character, spawn.at))
    }

    /// A unit is born at the nearest place where it fits, which must not be in another room.
    fn room(&self, character: CharacterId, [x, y]: [f32; 2]) -> Checked {
        let (row, walls) = (&self.tables.characters[character], self.map.walls());
        let (at, radius) = (Vec2::new(x, y), body_radius(row));
        if walls.nearest_fit(at, radius).is_some_and(|place| walls.line_of_sight(at, place)) {
            return Ok(());
        }
        let (id, map) = (&row.id, self.map.name());
        Err(format!("`{id}`, of radius {radius}, has no room at ({x}, {y}) of the map {map}"))
    }

    fn on_map(&self, [x, y]: [f32; 2]) -> Checked {
        let (name, width, height) = (self.map.name(), self.map.width(), self.map.height());
        if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
            return Ok(());
        }
        Err(format!("({x}, {y}) is outside the map {name}, which is {width} by {height}"))
    }

    fn open(&self, point: [f32; 2]) -> Checked {
        self.on_map(point)?;
        if self.map.walls().is_open_at(Vec2::from(point)) {
            return Ok(());
        }
        Err(format!("({}, {}) is in a wall of the map {}", point[0], point[1], self.map.name()))
    }

    fn condition(&self, condition: &Condition, depth: usize) -> Checked {
        within("the depth of conditions", depth, 0..=limits::CONDITION_DEPTH)?;
        let (scenario, tables) = (self.scenario, self.tables);
        match condition {
            Condition::Always | Condition::HeroesDead | Condition::WavesDone => Ok(()),
            Condition::After(time) => seconds("a time", *time),
            Condition::GroupDead(group) => index("group", group.0, scenario.groups.len()),
            Condition::TeamDead(team) => index("team", team.0, scenario.teams.len()),
            Condition::Killed { character, .. } => {
                rows("character", &tables.characters, [character])
            }
            Condition::QuestDone(quest) => rows("quest", &tables.quests, [quest]),
            Condition::Carries(item) => rows("item", &tables.items, [item]),
            Condition::Reached { at, radius } => self.on_map(*at).and(length("radius", *radius)),
            Condition::PortalUsed(portal) => index("portal", *portal, scenario.portals.len()),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().try_for_each(|part| self.condition(part, depth + 1))
            }
            Condition::Not(part) => self.condition(part, depth + 1),
        }
    }
}
