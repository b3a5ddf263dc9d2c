//! Where gold comes from, and where it goes.

use std::collections::BTreeMap;

use retick::Entity;
use retick_battle_model::BattleEvent;

use super::snapshot::Step;
use super::violation::{Findings, Invariant};

/// What a hero should have.
struct Purse {
    gold: i32,
    has_struck: bool,
}

pub(super) fn check(step: &Step, findings: &mut Findings) {
    let (battle, tables) = (step.battle, step.battle.tables());
    let purses = step.inventories();
    let mut purses: BTreeMap<_, _> = purses
        .map(|(id, before, _)| (id, Purse { gold: before.gold(), has_struck: false }))
        .collect();
    // The bounties of those whose killer is gone, so that it cannot be told whose it was.
    let mut unclaimed = 0_i64;
    for event in battle.events() {
        let (hero, amount) = match *event {
            BattleEvent::Bought { hero, item } => {
                (Some(hero), tables.items.get(item).map_or(0, |row| -row.price))
            }
            BattleEvent::Paid { unit, gold } => (Some(unit), gold),
            BattleEvent::QuestDone { player, quest } => {
                (step.after.hero(player), tables.quests.get(quest).map_or(0, |row| row.gold))
            }
            BattleEvent::Died { unit, killer, character, .. } => {
                let bounty = tables.characters.get(character).map_or(0, |row| row.bounty);
                match paid_for(step, unit, killer) {
                    Some(hero) => (hero, bounty),
                    None => {
                        unclaimed += i64::from(bounty);
                        continue;
                    }
                }
            }
            BattleEvent::Struck { caster, .. } => {
                purses.entry(caster).and_modify(|purse| purse.has_struck = true);
                continue;
            }
            _ => continue,
        };
        if let Some(purse) = hero.and_then(|hero| purses.get_mut(&hero)) {
            purse.gold = purse.gold.saturating_add(amount);
        }
    }

    let mut harvest = harvest(step);
    for (id, before, after) in step.inventories() {
        let (purse, gold) = (&purses[&id], after.gold());
        let extra = i64::from(gold) - i64::from(purse.gold);
        let harvested = if purse.has_struck { extra.clamp(0, harvest) } else { 0 };
        if gold >= 0 && (0..=unclaimed).contains(&(extra - harvested)) {
            (harvest, unclaimed) = (harvest - harvested, unclaimed - (extra - harvested));
            continue;
        }
        let (from, due) = (before.gold(), purse.gold);
        let problem = format!("went from {from} gold to {gold}, and the events leave it {due}");
        findings.report(Invariant::Gold, id, problem);
    }
}

/// The hero, if any, that gets the bounty for a kill. `None` if either unit is gone.
fn paid_for(step: &Step, unit: Entity, killer: Entity) -> Option<Option<Entity>> {
    step.after.units.get(&unit)?;
    let owner = step.after.units.get(&killer)?.owner;
    let owner = owner.filter(|_| step.battle.are_enemies(killer, unit));
    Some(owner.and_then(|owner| step.after.hero(owner)))
}

/// The most gold that the trees and veins of ore can have given.
fn harvest(step: &Step) -> i64 {
    let (before, after) = (&step.before.deposits, &step.after.deposits);
    let old = before.iter().map(|(id, it)| (it, it.left, after.get(id).map_or(0, |it| it.left)));
    let new = after.iter().filter(|(id, _)| !before.contains_key(id));
    let new = new.map(|(_, it)| (it, it.material.blows(), it.left));
    (old.chain(new))
        .map(|(it, was, is)| i64::from(was.saturating_sub(is)) * i64::from(it.material.worth()))
        .sum()
}
