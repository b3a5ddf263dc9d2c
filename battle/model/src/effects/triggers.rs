//! What buffs do when their bearer hits, is hurt or dies.

use retick::prelude::*;

use super::allowance::QueueLimit;
use super::buffs::Buffs;
use super::queue::{Cause, Effects, Source};
use crate::crowd::Position;
use crate::data::{BuffRow, EffectId};
use crate::rulebook::Rulebook;
use crate::unit::{Facing, Statuses};

/// Queues what the buffs on `bearer` do to `other`.
pub(crate) fn trigger(
    world: &mut World,
    book: &Rulebook,
    (bearer, other): (Entity, Entity),
    effects: fn(&BuffRow) -> &Vec<EffectId>,
) -> Option<()> {
    world
        .get::<Statuses>(bearer)
        .filter(|it| it.flags & Statuses::TRIGGERS != 0 && it.is_alive())?;
    let (at, facing) = (world.get::<Position>(bearer)?.0, world.get::<Facing>(bearer)?.0);
    let toward = world.get::<Position>(other).map_or(facing, |other| other.0 - at);
    let cause = Cause::new(Source::of(world, bearer)?, at, toward.normalize_or(facing));
    let (cause, tables) = (Cause { triggered: true, ..cause }, &book.tables);
    let mut queue = std::mem::take(&mut world.resource_mut::<Effects>()?.queue);
    let limit = world.cache::<QueueLimit>().and_then(|it| it.0).unwrap_or(usize::MAX);
    for active in world.resource::<Buffs>().into_iter().flat_map(|buffs| buffs.on(bearer)) {
        if queue.len() > limit {
            break;
        }
        cause.apply(tables, effects(&tables.buffs[active.buff]), other, |it| queue.push(it));
    }
    world.resource_mut::<Effects>()?.queue = queue;
    Some(())
}
