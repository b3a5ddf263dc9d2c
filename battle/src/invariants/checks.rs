//! Runs every check.

use super::obstacles::Obstacles;
use super::snapshot::{Snapshot, Step};
use super::violation::{Findings, Violations};
use super::{gold, items, pause, places, references, vitals};
use crate::battle::Battle;

/// Checks what must hold in any state: the handles and row numbers, the buildings' footprints, that
/// nobody is in a wall of the map, and the ranges of health and mana.
///
/// # Errors
/// Every violation. If a handle or a row number is wrong, only those are reported, since the other
/// checks depend on them.
pub fn check(battle: &Battle) -> Result<(), Violations> {
    run(None, battle)
}

/// Checks the state as [`check`] does, and every change that one step has made since `before`.
///
/// # Errors
/// As for [`check`].
///
/// # Panics
/// If the battle is not exactly one step past `before`.
#[track_caller]
pub fn check_step(before: &Snapshot, battle: &Battle) -> Result<(), Violations> {
    let (from, to) = (before.tick.0, battle.world().tick().0);
    assert!(to == from + 1, "a snapshot of tick {from} cannot check the step to tick {to}");
    run(Some(before), battle)
}

fn run(before: Option<&Snapshot>, battle: &Battle) -> Result<(), Violations> {
    let mut findings = Findings::new(battle);
    references::check(battle, &mut findings);
    if !findings.is_empty() {
        return findings.finish();
    }
    let after = &Snapshot::of(battle);
    places::check_footprints(battle, after, &mut findings);
    vitals::check_ranges(after, &mut findings);
    match before {
        None => places::check_walls(after, &Obstacles::new(battle.map(), []), &mut findings),
        Some(before) => {
            let step = &Step { battle, before, after };
            places::check_moves(step, &mut findings);
            vitals::check_changes(step, &mut findings);
            gold::check(step, &mut findings);
            items::check(step, &mut findings);
            pause::check(step, &mut findings);
        }
    }
    findings.finish()
}
