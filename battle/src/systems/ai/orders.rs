//! Taking up the orders that systems have written.

use retick::QueryVersion;
use retick::prelude::*;
use retick_battle_model::{ActiveOrder, Order, order};

/// The cache of [`orders`]: the version of the columns in which it last found no changed order.
#[derive(Debug, Default)]
pub struct SettledOrders(Option<QueryVersion>);

/// Has every unit whose [`Order`] has changed take it up. Units that got the same order go as one
/// group. A unit that cannot carry its order out keeps the one that it had.
pub fn orders(
    mut units: Query<(Entity, &Order, &ActiveOrder)>,
    mut settled: CacheMut<SettledOrders>,
    mut commands: Commands,
) {
    let version = units.version();
    if version.is_some() && version == settled.0 {
        return;
    }
    let mut changed = Vec::new();
    units.par_for_each_with(&mut changed, |(unit, &order, active), changed| {
        if order != active.order() {
            changed.push((order, unit));
        }
    });
    if changed.is_empty() {
        settled.0 = version;
    } else {
        commands.run(move |world| take_up(world, changed));
    }
}

fn take_up(world: &mut World, mut changed: Vec<(Order, Entity)>) {
    changed.sort_by_key(|&(order, _)| order.sort_key());
    for group in changed.chunk_by(|a, b| a.0 == b.0) {
        let units: Vec<_> = group.iter().map(|&(_, unit)| unit).collect();
        _ = order(world, &units, group[0].0);
    }
    let mut units = world.query_mut::<(&mut Order, &ActiveOrder)>();
    for (_, unit) in changed {
        units.get_mut(unit).into_iter().for_each(|(order, active)| *order = active.order());
    }
}
