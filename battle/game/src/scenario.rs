//! What can be read off a scenario without fighting it.

use retick_battle::data::validation::Step::{self, Index, Key};
use retick_battle::data::{Condition, Objective, Scenario, Spawn, TeamId};

/// Where a spawn is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Start(usize),
    /// A wave, and one of its spawns.
    Wave(usize, usize),
    /// The hero of a seat.
    Hero(usize),
    /// A seat, and a spawn of its army.
    Army(usize, usize),
}

impl Entry {
    pub(crate) fn place(self) -> Vec<Step<'static>> {
        let seat = |seat| vec![Key("players"), Key("seat"), Index(seat)];
        match self {
            Self::Start(spawn) => vec![Key("spawn"), Index(spawn)],
            Self::Wave(wave, spawn) => vec![Key("wave"), Index(wave), Key("spawn"), Index(spawn)],
            Self::Hero(at) => [seat(at), vec![Key("hero")]].concat(),
            Self::Army(at, spawn) => [seat(at), vec![Key("army"), Index(spawn)]].concat(),
        }
    }
}

/// Every spawn: those of the start, of the seats and of the waves.
pub(crate) fn spawns(scenario: &Scenario) -> impl Iterator<Item = (Entry, &Spawn)> {
    let start = scenario.spawns.iter().enumerate().map(|(at, spawn)| (Entry::Start(at), spawn));
    let seats = scenario.players.seats.iter().enumerate().flat_map(|(number, seat)| {
        let army = seat.army.iter().enumerate().map(move |(at, it)| (Entry::Army(number, at), it));
        [(Entry::Hero(number), &seat.hero)].into_iter().chain(army)
    });
    let waves = scenario.waves.iter().enumerate().flat_map(|(number, wave)| {
        wave.spawns.iter().enumerate().map(move |(at, spawn)| (Entry::Wave(number, at), spawn))
    });
    start.chain(seats).chain(waves)
}

/// As [`spawns`], to change them.
pub(crate) fn spawns_mut(scenario: &mut Scenario) -> impl Iterator<Item = &mut Spawn> {
    let seats = scenario.players.seats.iter_mut();
    let seats = seats.flat_map(|seat| [&mut seat.hero].into_iter().chain(&mut seat.army));
    let waves = scenario.waves.iter_mut().flat_map(|wave| &mut wave.spawns);
    scenario.spawns.iter_mut().chain(seats).chain(waves)
}

/// The conditions of the objectives, the waves and the portals, and all their parts.
pub(crate) fn conditions(scenario: &Scenario) -> Vec<&Condition> {
    conditions_with(scenario, |_| true)
}

/// As [`conditions`], of only the objectives that pass a test.
pub(crate) fn conditions_with(
    scenario: &Scenario,
    test: fn(&&Objective) -> bool,
) -> Vec<&Condition> {
    let mut all: Vec<_> =
        (scenario.objectives.iter().filter(test).map(|objective| &objective.when))
            .chain(scenario.waves.iter().map(|wave| &wave.when))
            .chain(scenario.portals.iter().map(|portal| &portal.opens))
            .collect();
    let mut next = 0;
    while let Some(&condition) = all.get(next) {
        match condition {
            Condition::All(parts) | Condition::Any(parts) => all.extend(parts),
            Condition::Not(part) => all.push(part),
            _ => {}
        }
        next += 1;
    }
    all
}

/// A team is its own ally.
pub(crate) fn are_allied(scenario: &Scenario, a: TeamId, b: TeamId) -> bool {
    let lists = |a: TeamId, b| scenario.teams[usize::from(a.0)].allies.contains(&b);
    a == b || lists(a, b) || lists(b, a)
}

/// Whether any unit does what a player says.
pub(crate) fn has_players(scenario: &Scenario) -> bool {
    !scenario.players.seats.is_empty() || spawns(scenario).any(|(_, spawn)| spawn.owner.is_some())
}
