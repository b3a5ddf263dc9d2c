//! Swapping the small rules of a battle.

use retick::{Lookup, World};
use retick_battle_model::{Candidate, CustomEffect, Death, Hit, Seams};

use super::fight::Battle;

/// Each of these sets one of the battle's [`Seams`], between two steps. Replays and peers know the
/// function only by `label`, so change that when its code changes.
impl Battle {
    /// Sets the damage formula, as [`Seams::set_damage`] does.
    pub fn set_damage(
        &mut self,
        label: &str,
        formula: impl Fn(&World, &Hit) -> i32 + Send + Sync + 'static,
    ) {
        Seams::edit(self.world_mut(), |seams| seams.set_damage(label, formula));
    }

    /// Sets who may target whom, as [`Seams::set_targeting`] does.
    pub fn set_targeting(
        &mut self,
        label: &str,
        rule: impl Fn(Lookup, &Candidate) -> bool + Send + Sync + 'static,
    ) {
        Seams::edit(self.world_mut(), |seams| seams.set_targeting(label, rule));
    }

    /// Sets what the `custom` effects of a name do, as [`Seams::set_effect`] does.
    pub fn set_effect(
        &mut self,
        name: &str,
        label: &str,
        effect: impl Fn(&mut World, &CustomEffect) + Send + Sync + 'static,
    ) {
        Seams::edit(self.world_mut(), |seams| seams.set_effect(name, label, effect));
    }

    /// Sets what a death pays, as [`Seams::set_rewards`] does.
    pub fn set_rewards(
        &mut self,
        label: &str,
        rewards: impl Fn(&mut World, &Death) + Send + Sync + 'static,
    ) {
        Seams::edit(self.world_mut(), |seams| seams.set_rewards(label, rewards));
    }
}
