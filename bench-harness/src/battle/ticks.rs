//! A tick and a rollback frame of 10,000 units.

use std::time::Duration;

#[cfg(feature = "peers")]
use super::stack::Stack;
use super::stress::{Fight, Stress, THREADS, UNITS, in_turns};
use crate::race::{Report, Row, Timing};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// A workload's name, one run of it, the number and length of the turns, and the target.
#[cfg(feature = "peers")]
type Race = (&'static str, fn(&mut dyn Fight) -> Duration, (usize, usize), f64);

#[cfg(feature = "peers")]
const RACES: [Race; 3] = [
    ("tick: 10,000 units", |fight| fight.timed_step(), (20, 32), 3.0),
    ("tick: 10,000 units, with its record", |fight| fight.timed_tick(), (20, 32), 3.0),
    ("rollback frame: 10,000 units", |fight| fight.timed_rollback(), (20, 8), 4.0),
];

pub(super) fn run(report: &mut Report) {
    #[cfg(feature = "peers")]
    for (name, run, turns, target) in RACES {
        if report.wants(name) {
            let (mut stress, mut stack) = (Stress::new(UNITS, THREADS), Stack::new(UNITS));
            let [ours, peer] = in_turns(
                turns,
                [("retick", &mut || run(&mut stress)), ("peer stack", &mut || run(&mut stack))],
            );
            stress.assert_busy(UNITS);
            stack.assert_busy(UNITS);
            report.rows.push(Row::new(name, ours, peer, target));
        }
    }

    let name = "rollback frame: 10,000 units, within a frame";
    if report.wants(name) {
        let mut stress = Stress::new(UNITS, THREADS);
        let [ours] = in_turns((1, 300), [("retick", &mut || stress.timed_rollback())]);
        stress.assert_busy(UNITS);
        report.rows.push(Row::new(name, ours, Timing::of("60 Hz", vec![FRAME]), 1.0));
    }
}
