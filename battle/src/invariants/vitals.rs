//! Health and mana.

use std::collections::BTreeMap;

use retick::{Entity, Ticks};
use retick_battle_model::BattleEvent;
use retick_battle_model::data::{Stat, Tables};

use super::snapshot::{Snapshot, Step, UnitState};
use super::violation::{Findings, Invariant};

pub(super) fn check_ranges(state: &Snapshot, findings: &mut Findings) {
    for (&id, unit) in &state.units {
        let (health, full) = (unit.health.current, unit.health.max);
        if full < 1 || !(0..=full).contains(&health) {
            findings.report(Invariant::Health, id, format!("has {health} health out of {full}"));
        } else if unit.is_alive() != (health > 0) {
            let state = if unit.is_alive() { "alive" } else { "dead" };
            findings.report(Invariant::Health, id, format!("is {state} with {health} health"));
        }
        let UnitState { mana, max_mana, .. } = *unit;
        if !(0..=max_mana).contains(&mana) {
            findings.report(Invariant::Mana, id, format!("has {mana} mana out of {max_mana}"));
        }
    }
}

pub(super) fn check_changes(step: &Step, findings: &mut Findings) {
    let mut stories = BTreeMap::<Entity, Vec<BattleEvent>>::new();
    for &event in step.battle.events() {
        stories
            .entry(match event {
                BattleEvent::Hit { target, .. } | BattleEvent::Healed { target, .. } => target,
                BattleEvent::Cast { caster, .. } => caster,
                BattleEvent::BuffGained { unit, .. }
                | BattleEvent::BuffEnded { unit, .. }
                | BattleEvent::Died { unit, .. }
                | BattleEvent::Revived { unit }
                | BattleEvent::Recalled { unit, .. } => unit,
                _ => continue,
            })
            .or_default()
            .push(event);
    }
    let second = Ticks::ONE.raw() * u64::from(step.battle.scenario().tick_rate);
    let seconds = (step.after.now.raw() / second).saturating_sub(step.before.now.raw() / second);

    for (id, before, after) in step.units() {
        let events = stories.get(&id).map_or(&[][..], Vec::as_slice);
        let change = Change { tables: step.battle.tables(), before, after, events };
        if change.is_alive_by_the_events() != after.is_alive() {
            let what = if after.is_alive() { "is alive" } else { "is dead" };
            findings.report(Invariant::Health, id, format!("{what}, against what the events say"));
        }
        // A monster that strayed is made whole when it gets home.
        let came_home = before.is_going_home && !after.is_going_home && before.owner.is_none();
        if came_home || step.before.refills.contains(&id) {
            continue;
        }
        if !change.health_has_a_cause() {
            let [from, to] = [before, after].map(|it| share(it.health.current, it.health.max));
            let problem = format!("went from {from} health to {to}, which no event explains");
            findings.report(Invariant::Health, id, problem);
        }
        if !change.mana_has_a_cause(seconds as i64) {
            let [from, to] = [before, after].map(|it| share(it.mana, it.max_mana));
            let problem = format!("went from {from} mana to {to}, which no event explains");
            findings.report(Invariant::Mana, id, problem);
        }
    }
}

fn share(value: i32, full: i32) -> String {
    format!("{value}/{full}")
}

/// One unit over one step, with the events that are about it.
struct Change<'a> {
    tables: &'a Tables,
    before: &'a UnitState,
    after: &'a UnitState,
    events: &'a [BattleEvent],
}

impl Change<'_> {
    fn is_alive_by_the_events(&self) -> bool {
        self.events.iter().fold(self.before.is_alive(), |is_alive, event| match event {
            BattleEvent::Died { .. } => false,
            BattleEvent::Revived { .. } => true,
            _ => is_alive,
        })
    }

    /// Whether a buff that modifies this number came or went. The full amount can then have changed
    /// and changed back.
    fn is_modified(&self, stat: Stat) -> bool {
        self.events.iter().any(|event| match *event {
            BattleEvent::BuffGained { buff, .. } | BattleEvent::BuffEnded { buff, .. } => {
                let row = self.tables.buffs.get(buff);
                row.is_some_and(|row| row.modifiers.iter().any(|it| it.stat == stat))
            }
            _ => false,
        })
    }

    fn health_has_a_cause(&self) -> bool {
        let (before, after) = (self.before.health, self.after.health);
        let (mut health, mut is_touched) = (i64::from(before.current), false);
        for event in self.events {
            health = match *event {
                BattleEvent::Hit { amount, .. } => (health - i64::from(amount)).max(0),
                BattleEvent::Died { .. } => 0,
                BattleEvent::Healed { amount, .. } => health + i64::from(amount),
                BattleEvent::Revived { .. } => return after.current == after.max,
                // The event does not say how much health the unit had back then.
                BattleEvent::Recalled { .. } => return true,
                _ => continue,
            };
            is_touched = true;
        }
        if before.max == after.max && !self.is_modified(Stat::Health) {
            return health == i64::from(after.current);
        }
        is_touched || is_same_share([before.current, before.max], [after.current, after.max])
    }

    fn mana_has_a_cause(&self, seconds: i64) -> bool {
        let (before, after) = (self.before, self.after);
        let cast = self.events.iter().find_map(|event| match *event {
            BattleEvent::Cast { skill, .. } => Some(skill),
            _ => None,
        });
        let cost = cast.and_then(|it| self.tables.skills.get(it)).map_or(0, |row| row.cost);
        let regained = i64::from(self.tables.characters[after.character].mana_regen) * seconds;
        if before.max_mana != after.max_mana || self.is_modified(Stat::Mana) {
            return cost > 0
                || regained > 0
                || is_same_share([before.mana, before.max_mana], [after.mana, after.max_mana]);
        }
        // A skill that follows in a combo is free, and the dead regain nothing.
        let may_be_free = cost > 0 && self.tables.skills.iter().any(|(_, row)| row.combo == cast);
        let has_died = self.events.iter().any(|it| matches!(it, BattleEvent::Died { .. }));
        let costs = [cost, if may_be_free { 0 } else { cost }];
        let gains = [before.is_alive(), before.is_alive() && !has_died];
        costs.into_iter().any(|cost| {
            let left = i64::from(before.mana) - i64::from(cost);
            let mut ends = gains.into_iter().map(|it| left + i64::from(it) * regained);
            ends.any(|mana| mana.min(after.max_mana.into()) == i64::from(after.mana))
        })
    }
}

/// Whether two amounts are the same share of their full amounts, give or take one point of each.
fn is_same_share(before: [i32; 2], after: [i32; 2]) -> bool {
    let [[old, old_full], [new, new_full]] = [before, after].map(|it| it.map(i64::from));
    (old * new_full - new * old_full).abs() <= old_full + new_full
}
