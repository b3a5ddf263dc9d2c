//! The selected units, and the control groups through which they are ordered.

use std::collections::BTreeMap;

use retick::Entity;
use retick_battle::{Battle, Command, ControlGroups, Order};
use retick_rewind::PlayerId;

use super::Post;

/// The control group that holds a selection which is in none of the player's ten.
const SPARE_GROUP: u8 = 10;

#[derive(Default)]
pub(super) struct Selection {
    /// In order.
    units: Vec<Entity>,
    /// What each group was last set to. The fight may not have heard yet, or may have been rewound.
    sent: BTreeMap<u8, Vec<Entity>>,
}

fn is_commanded(battle: &Battle, player: PlayerId, unit: Entity) -> bool {
    battle.unit(unit).is_some_and(|unit| unit.is_alive() && unit.owner() == Some(player))
}

impl Selection {
    pub(super) fn units(&self) -> &[Entity] {
        &self.units
    }

    pub(super) fn contains(&self, unit: Entity) -> bool {
        self.units.binary_search(&unit).is_ok()
    }

    pub(super) fn prune(&mut self, battle: &Battle, player: PlayerId) {
        self.units.retain(|&unit| is_commanded(battle, player, unit));
    }

    pub(super) fn select(&mut self, units: impl IntoIterator<Item = Entity>, adds: bool) {
        if !adds {
            self.units.clear();
        }
        self.units.extend(units);
        self.units.sort_unstable();
        self.units.dedup();
    }

    pub(super) fn store(&mut self, post: &Post, group: u8) -> Command {
        self.sent.insert(group, self.units.clone());
        Command::set_group(post.battle.world(), group, self.units.iter().copied())
    }

    pub(super) fn recall(&mut self, post: &Post, group: u8, adds: bool) {
        let held = || ControlGroups::units(post.battle.world(), post.player, group);
        if let Some(units) = self.sent.get(&group).cloned().or_else(held) {
            self.select(units, adds);
            self.prune(post.battle, post.player);
        }
    }

    /// The commands that give the selection an order. Its units are named only if no group has them.
    pub(super) fn order(&mut self, post: &Post, order: Order, is_queued: bool) -> Vec<Command> {
        if self.units.is_empty() {
            return Vec::new();
        }
        let (battle, player) = (post.battle, post.player);
        let is_same = |units: &Vec<Entity>| {
            units.iter().filter(|&&unit| is_commanded(battle, player, unit)).eq(&self.units)
        };
        let held = (0..=SPARE_GROUP).find(|&group| {
            self.sent.get(&group).is_none_or(is_same)
                && ControlGroups::units(battle.world(), player, group)
                    .is_some_and(|it| is_same(&it))
        });
        let naming = held.is_none().then(|| self.store(post, SPARE_GROUP));
        let order = Command::order_group(battle.world(), held.unwrap_or(SPARE_GROUP), order);
        naming.into_iter().chain([if is_queued { order.queued() } else { order }]).collect()
    }
}
