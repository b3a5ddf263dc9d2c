//! What fog, terrain, flyers and orders cost: a tick of `war` against one of `stress`.

use retick_battle::{Loader, ScriptedPlayers};

use super::stress::{Fight, Stress, THREADS, UNITS};
use crate::race::{Report, Row, Timing};

/// The armies have met long before this tick.
const LAST_START: u64 = 3_600;
/// The ticks that are timed, unless the fight reaches `LAST_TICK` first.
const SAMPLES: usize = 192;
const LAST_TICK: u64 = 10_000;
/// The ticks of one side's turn.
const TURN: usize = 32;
/// With fewer alive it is a smaller fight, whose ticks would flatter the row.
const LEAST_ALIVE: u32 = UNITS / 4 * 3;

pub(super) fn run(report: &mut Report) {
    let name = "war: a tick of 10,000 units, a quarter of them engaged";
    if !report.wants(name) {
        return;
    }
    let (mut war, mut stress) = (engaged(), Stress::new(UNITS, THREADS));
    let players = ScriptedPlayers::new(&war.battle);
    let (mut ours, mut plain) = (Vec::new(), Vec::new());
    // The armies fight in waves, and only the ticks in which enough of them are engaged count.
    while ours.len() < SAMPLES && war.battle.world().tick().0 < LAST_TICK {
        let before = ours.len();
        // As in the other rows, the first tick of a side's turn only warms its caches.
        for tick in 0..=TURN {
            war.inputs = players.inputs(&war.battle);
            let took = war.timed_step();
            let counts = tick > 0 && is_engaged(&war) && war.battle.census().alive >= LEAST_ALIVE;
            ours.extend(counts.then_some(took));
        }
        if ours.len() > before {
            stress.timed_step();
            plain.extend((before..ours.len()).map(|_| stress.timed_step()));
        }
    }
    let (counted, census) = (ours.len(), war.battle.census());
    assert!(counted >= TURN, "only {counted} ticks were engaged; at the end, {census:?}");
    stress.assert_busy(UNITS);
    report.rows.push(Row::new(
        name,
        Timing::of("retick", ours),
        Timing::of("stress", plain),
        1.0 / 1.3,
    ));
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
