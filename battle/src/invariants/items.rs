//! Where items come from, and where they go.

use std::collections::BTreeMap;

use retick::Entity;
use retick_battle_model::BattleEvent;
use retick_battle_model::data::{ItemId, QuestGoal};

use super::snapshot::{Step, carried};
use super::violation::{Findings, Invariant};

/// The count of one item in one place, before a step and after it.
#[derive(Default)]
struct Account {
    before: i64,
    after: i64,
    /// What the events add to it.
    change: i64,
    /// How many can have gone with no event, by growing old or with their chunk.
    may_go: i64,
    /// How many can have come with their chunk.
    may_come: i64,
}

/// By hero, or `None` for the ground.
#[derive(Default)]
struct Ledger(BTreeMap<(Option<Entity>, ItemId), Account>);

impl Ledger {
    fn account(&mut self, holder: Option<Entity>, item: ItemId) -> &mut Account {
        self.0.entry((holder, item)).or_default()
    }

    fn count(&mut self, step: &Step) {
        for (hero, before, after) in step.inventories() {
            for (item, count) in carried(before) {
                self.account(Some(hero), item).before += i64::from(count);
            }
            for (item, count) in carried(after) {
                self.account(Some(hero), item).after += i64::from(count);
            }
        }
        for loot in step.before.loot.values() {
            let is_due = loot.vanishes.is_some_and(|time| time <= step.after.now);
            let account = self.account(None, loot.item);
            account.before += 1;
            account.may_go += i64::from(is_due || step.may_stream(loot.position));
        }
        for loot in step.after.loot.values() {
            let account = self.account(None, loot.item);
            account.after += 1;
            account.may_come += i64::from(step.may_stream(loot.position));
        }
    }

    fn enter_events(&mut self, step: &Step) {
        let (events, tables) = (step.battle.events(), step.battle.tables());
        for (index, event) in events.iter().enumerate() {
            match *event {
                BattleEvent::Dropped { item, .. } => self.account(None, item).change += 1,
                BattleEvent::PickedUp { hero, item } => {
                    self.account(None, item).change -= 1;
                    self.account(Some(hero), item).change += 1;
                }
                BattleEvent::Given { unit, item, count } => {
                    self.account(Some(unit), item).change += i64::from(count);
                }
                BattleEvent::Taken { unit, item, count } => {
                    self.account(Some(unit), item).change -= i64::from(count);
                }
                BattleEvent::Bought { hero, item } => self.account(Some(hero), item).change += 1,
                BattleEvent::Used { hero, item } => {
                    let is_used_up = tables.items.get(item).is_some_and(|row| row.slot.is_none());
                    self.account(Some(hero), item).change -= i64::from(is_used_up);
                }
                BattleEvent::QuestDone { player, quest } => {
                    let (hero @ Some(_), Some(row)) =
                        (step.before.hero(player), tables.quests.get(quest))
                    else {
                        continue;
                    };
                    if let QuestGoal::Collect { item, count } = row.goal {
                        self.account(hero, item).change -= i64::from(count);
                    }
                    row.items.iter().for_each(|&item| self.account(hero, item).change += 1);
                    // The rewards that the bag had no room for were dropped just before.
                    for event in events[..index].iter().rev() {
                        let &BattleEvent::Dropped { item, .. } = event else { break };
                        self.account(hero, item).change -= 1;
                    }
                }
                _ => {}
            }
        }
    }
}

pub(super) fn check(step: &Step, findings: &mut Findings) {
    let mut ledger = Ledger::default();
    ledger.count(step);
    ledger.enter_events(step);
    let stayed =
        |hero| step.before.units.contains_key(&hero) && step.after.units.contains_key(&hero);
    for (&(holder, item), account) in ledger.0.iter().filter(|((it, _), _)| it.is_none_or(stayed)) {
        let Account { before, after, change, may_go, may_come } = *account;
        let due = before + change;
        if (due - may_go..=due + may_come).contains(&after) {
            continue;
        }
        let item = step.battle.tables().items.get(item).map_or("?", |row| &row.id);
        let ground = if holder.is_none() { "the ground " } else { "" };
        let problem = format!(
            "{ground}went from {before} of `{item}` to {after}, and the events leave it {due}"
        );
        findings.report(Invariant::Items, holder, problem);
    }
}
