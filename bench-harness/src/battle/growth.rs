//! How the fight scales with its units and its threads.

use std::process::Command;

use super::stress::{Fight, Stress, THREADS, UNITS, in_turns};
use crate::race::{Report, Row, Timing};

const MANY: u32 = 100_000;
const MILLION: u32 = 1_000_000;

pub(super) fn run(report: &mut Report) {
    let name = "growth: a tick of 100,000 units, with its record";
    if report.wants(name) {
        let [mut many, mut few] = [MANY, UNITS].map(|units| Stress::new(units, THREADS));
        let [many, few] = in_turns(
            (8, 32),
            [("retick", &mut || many.timed_tick()), ("10,000 units", &mut || few.timed_tick())],
        );
        report.rows.push(Row::new(name, many, few, 1.0 / 12.0));
    }

    let name = "growth: memory of 100,000 units (bytes for ns)";
    if report.wants(name) {
        let [many, few] =
            [MANY, UNITS].map(|units| ask_new_process(&["--memory-of", &units.to_string()]));
        let size = |bytes| Timing::amount("10,000 units", bytes);
        report.rows.push(Row::new(name, size(many), size(few), 1.0 / 11.0));
    }

    let name = "threads: a tick of 100,000 units on 2";
    if report.wants(name) {
        let [mut two, mut one] = [2, 1].map(|threads| Stress::new(MANY, threads));
        let [on_two, on_one] = in_turns(
            (8, 32),
            [("retick", &mut || two.timed_step()), ("1 thread", &mut || one.timed_step())],
        );
        assert_eq!(two.battle.world().checksum(), one.battle.world().checksum());
        report.rows.push(Row::new(name, on_two, on_one, 1.6));
    }

    // Only that it runs is asked for.
    let name = "a million: a tick of 1,000,000 units";
    if report.wants(name) {
        let [mut million, mut few] = [MILLION, UNITS].map(|units| Stress::new(units, THREADS));
        let [million, few] = in_turns(
            (2, 16),
            [("retick", &mut || million.timed_step()), ("10,000 units", &mut || few.timed_step())],
        );
        report.rows.push(Row::new(name, million, few, 0.0));
    }
}

/// The resident bytes that a fight and its history add to this process, which must be new: one that
/// has freed memory would reuse it.
///
/// # Panics
/// If the system does not tell a process's size.
pub fn memory_of(units: u32) -> usize {
    // A tiny fight brings in the program's code, which would flatter the growth.
    let (_code, before) = (Stress::new(400, THREADS), resident());
    let _fight = Stress::new(units, THREADS);
    resident() - before
}

pub(super) fn resident() -> usize {
    memory_stats::memory_stats().expect("the system tells").physical_mem
}

/// The number that the harness prints when it is started with these arguments.
pub(super) fn ask_new_process(arguments: &[&str]) -> f64 {
    let program = std::env::current_exe().expect("the harness can find itself");
    let output = Command::new(program).args(arguments).output();
    let printed = String::from_utf8(output.expect("the harness starts").stdout);
    printed.ok().and_then(|bytes| bytes.trim().parse().ok()).expect("it prints a number")
}
