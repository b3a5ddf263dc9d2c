//! A tick and a rollback frame of 10,000 units.

#[cfg(feature = "peers")]
use std::time::Duration;

#[cfg(feature = "peers")]
use super::stack::Stack;
use super::stress::{FRAME, Fight, Stress, THREADS, UNITS, in_turns};
use crate::race::{Report, Row, Timing};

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

    let name = "p99 tick: 10,000 units";
    if report.wants(name) {
        let mut stress = Stress::new(UNITS, THREADS);
        let [all] = in_turns((1, 1280), [("its median", &mut || stress.timed_step())]);
        stress.assert_busy(UNITS);
        report.rows.push(Row::new(name, Timing { median: all.p99, ..all }, all, 1.0 / 1.4));
    }

    // Some columns are written only now and then, so it is the mean over two whole cycles of sorts.
    let name = "record: what is copied for each unit (bytes for ns)";
    if report.wants(name) {
        let (mut stress, ticks) = (Stress::new(UNITS, THREADS), 128);
        let copied = (0..ticks).map(|_| {
            stress.tick();
            stress.history.stats().copied_bytes as f64
        });
        let ours = Timing::amount("retick", copied.sum::<f64>() / f64::from(ticks * UNITS));
        report.rows.push(Row::new(name, ours, Timing::amount("allowed", 160.0), 1.0));
    }
}
