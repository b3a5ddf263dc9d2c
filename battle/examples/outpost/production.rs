//! Buildings that train units, one after another, and send them to a rally point.

use retick::prelude::*;
use retick_battle::data::CharacterId;
use retick_battle::math::Vec2;
use retick_battle::{Order, UnitView, order, spawn_beside};

/// What a finished building is training.
#[derive(Component, Clone, Default)]
pub(crate) struct Production {
    /// Each unit that has been paid for, with the seconds that it still needs.
    pub(crate) queue: Vec<(CharacterId, f32)>,
    pub(crate) rally: Option<Vec2>,
}

pub(crate) fn production(world: &mut World) {
    let buildings: Vec<_> = world.query::<(Entity, &Production)>().iter().map(|it| it.0).collect();
    for building in buildings {
        train(world, building);
    }
}

fn train(world: &mut World, building: Entity) -> Option<()> {
    let (at, passed) = (UnitView::new(world, building)?.position(), world.time().delta_seconds());
    let Production { queue, rally } = world.get_mut::<Production>(building)?;
    let (character, seconds) = queue.first_mut()?;
    *seconds -= passed;
    if *seconds > 0.0 {
        return None;
    }
    let (character, rally) = (*character, *rally);
    // A unit that has no room stays at the head of the queue.
    let unit = spawn_beside(world, building, character, rally.unwrap_or(at)).ok()?;
    world.get_mut::<Production>(building)?.queue.remove(0);
    order(world, &[unit], Order::AttackMove(rally?)).ok().map(drop)
}
