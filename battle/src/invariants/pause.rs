//! What stands still while the fight is paused.

use std::collections::BTreeSet;

use retick_battle_model::{BattleEvent, BattleState};

use super::snapshot::{Step, UnitState};
use super::violation::{Findings, Invariant};

pub(super) fn check(step: &Step, findings: &mut Findings) {
    let Step { battle, before, after } = *step;
    // A pause begins and ends between two steps.
    if before.state != BattleState::Paused {
        return;
    }
    let mut seated = BTreeSet::new();
    for event in battle.events() {
        match *event {
            BattleEvent::Entered { player } | BattleEvent::Left { player } => {
                seated.insert(player);
            }
            // Whoever has entered brings its units. Any other newcomer is found below.
            BattleEvent::Ignored { .. } | BattleEvent::Spawned { .. } => {}
            // Orders are taken in a pause, and wait for its end.
            BattleEvent::Ordered { .. } => {}
            _ => {
                findings.report(Invariant::Pause, None, format!("{event:?} happened while paused"))
            }
        }
    }
    let mut report = |entity, what: &str| {
        findings.report(Invariant::Pause, entity, format!("{what} while paused"));
    };
    if before.now != after.now {
        report(None, "game time passed");
    }
    if before.bullets != after.bullets {
        report(None, "bullets flew");
    }
    for (id, player) in after.players.iter().filter(|(id, _)| !seated.contains(id)) {
        if before.players.get(id).is_none_or(|was| was.quests() != player.quests()) {
            report(None, &format!("the quests of player {id} changed"));
        }
    }
    for (id, before, after) in step.units() {
        if let Some(what) = difference(before, after) {
            report(Some(id), &format!("changed its {what}"));
        }
    }
    for (one, other, what) in [(before, after, "vanished"), (after, before, "appeared")] {
        for (&id, unit) in one.units.iter().filter(|(id, _)| !other.units.contains_key(id)) {
            if !unit.owner.is_some_and(|it| seated.contains(&it)) && !step.may_stream(unit.position)
            {
                report(Some(id), what);
            }
        }
    }
}

fn difference(before: &UnitState, after: &UnitState) -> Option<&'static str> {
    let parts = [
        ("position", before.position == after.position),
        ("facing", before.facing == after.facing),
        ("health", before.health == after.health),
        ("mana", (before.mana, before.max_mana) == (after.mana, after.max_mana)),
        ("stats", before.stats == after.stats),
        ("statuses", before.statuses == after.statuses),
        ("buffs", before.buffs == after.buffs),
        ("inventory", before.inventory == after.inventory),
    ];
    parts.into_iter().find(|(_, is_same)| !is_same).map(|(part, _)| part)
}
