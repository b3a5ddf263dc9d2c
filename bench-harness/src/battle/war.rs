//! What fog, terrain, flyers and orders cost: a tick of `war` against one of `stress`.

use retick_battle::{Loader, ScriptedPlayers};

use super::stress::{Fight, Stress, THREADS, UNITS, in_turns};
use crate::race::{Report, Row};

/// The armies have met long before this tick.
const LAST_START: u64 = 3_600;

pub(super) fn run(report: &mut Report) {
    let name = "war: a tick of 10,000 units, a quarter of them engaged";
    if !report.wants(name) {
        return;
    }
    let (mut war, mut stress) = (engaged(), Stress::new(UNITS, THREADS));
    let players = ScriptedPlayers::new(&war.battle);
    let mut war_step = || {
        war.inputs = players.inputs(&war.battle);
        war.timed_step()
    };
    let [ours, plain] =
        in_turns((4, 32), [("retick", &mut war_step), ("stress", &mut || stress.timed_step())]);
    let census = war.battle.census();
    assert!(is_engaged(&war) && census.alive >= UNITS / 10 * 8, "{census:?}");
    stress.assert_busy(UNITS);
    report.rows.push(Row::new(name, ours, plain, 1.0 / 1.3));
}

fn is_engaged(war: &Stress) -> bool {
    let census = war.battle.census();
    4 * census.engaged >= census.alive
}

/// The fight at the first tick in which a quarter of its units are engaged.
pub(super) fn engaged() -> Stress {
    let setup = Loader::new().units(UNITS).load("war").expect("the scenario is built in");
    let mut war = Stress::at_start(setup, THREADS);
    let players = ScriptedPlayers::new(&war.battle);
    while !is_engaged(&war) {
        assert!(war.battle.world().tick().0 < LAST_START, "{:?}", war.battle.census());
        war.inputs = players.inputs(&war.battle);
        war.step();
    }
    war
}
