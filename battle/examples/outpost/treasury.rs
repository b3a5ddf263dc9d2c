//! The players' ore, and what things cost.

use std::collections::BTreeMap;

use retick::prelude::*;
use retick_battle::data::{CharacterId, Tables};
use retick_battle::{Refusal, UnitView};
use retick_rewind::PlayerId;

/// The ore that each player has in store.
#[derive(Resource, Default)]
pub(crate) struct Treasury(BTreeMap<PlayerId, u32>);

pub(crate) fn balance(world: &World, player: PlayerId) -> u32 {
    world.resource::<Treasury>().and_then(|it| it.0.get(&player)).copied().unwrap_or(0)
}

pub(crate) fn set_balance(world: &mut World, player: PlayerId, ore: u32) {
    world.resource_mut::<Treasury>().expect("it is installed").0.insert(player, ore);
}

/// What it takes to make a character, from the game's own columns.
pub(crate) struct Recipe {
    pub(crate) cost: u32,
    pub(crate) seconds: f32,
}

impl Recipe {
    /// The recipe for a product, if this unit can make it.
    pub(crate) fn of(world: &World, product: CharacterId, maker: &UnitView) -> Option<Self> {
        let columns = &world.constant::<Tables>()?.characters.get(product)?.extra;
        let (cost, seconds) = (columns.number("x_cost")? as u32, columns.number("x_seconds")?);
        (columns.text("x_made_by")? == maker.row().id).then_some(Self { cost, seconds })
    }

    /// The ore that a player would have left after paying for it.
    pub(crate) fn change(&self, world: &World, player: PlayerId) -> Result<u32, Refusal> {
        balance(world, player).checked_sub(self.cost).ok_or(Refusal::NoGold)
    }
}
