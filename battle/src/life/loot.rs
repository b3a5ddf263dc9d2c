//! Items on the ground.

use retick::Rng;
use retick::prelude::*;

use crate::crowd::{Filter, Found, Position, SpatialIndex};
use crate::data::{ItemId, Kind, LootRow};
use crate::effects::{Effects, Work};
use crate::events::BattleEvent;
use crate::map::Terrain;
use crate::rulebook::{Rulebook, gap};
use crate::unit::{Inventory, Statuses};

/// How far from its edge a hero reaches for an item.
const REACH: f32 = 0.6;

/// An item on the ground. It also has a [`Position`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Loot")]
#[repr(C)]
pub struct Loot {
    /// Which.
    pub item: ItemId,
}

pub(super) fn roll<'a>(table: &'a LootRow, dice: &'a mut Rng) -> impl Iterator<Item = ItemId> + 'a {
    let total: u32 = table.entries.iter().map(|entry| entry.weight).sum();
    (0..table.rolls).filter(move |_| total > 0).filter_map(move |_| {
        let (drawn, mut sum) = (dice.below(total), 0);
        let entry = table.entries.iter().find(|entry| {
            sum += entry.weight;
            drawn < sum
        });
        entry?.item
    })
}

/// Gives each item to the nearest hero within reach that has room for it.
#[expect(clippy::too_many_arguments, reason = "a system's parameters declare its access")]
pub(crate) fn pick_up(
    items: Query<(Entity, &Loot, &Position)>,
    mut heroes: Query<(&mut Inventory, &Statuses)>,
    mut effects: ResMut<Effects>,
    mut commands: Commands,
    mut events: EventWriter<BattleEvent>,
    (index, terrain): (Cache<SpatialIndex>, Cache<Terrain>),
    book: Const<Rulebook>,
    time: Res<Time>,
) {
    let (clock, mask) = (book.clock(&time), Filter::new(u32::MAX, 1 << Kind::Hero as u32));
    for (entity, &Loot { item }, at) in items.iter().filter(|it| clock.is_quick_turn_of(it.0)) {
        let with_item = |found: &Found| {
            let (inventory, _) = heroes.get(found.entity).filter(|it| it.1.is_alive())?;
            let mut inventory = *inventory;
            inventory.gain(item, &book.tables).map(|()| inventory)
        };
        let takes = |found: &Found| {
            gap(at.0, found) <= REACH
                && terrain.walls().line_of_sight(found.position, at.0)
                && with_item(found).is_some()
        };
        let Some(found) = index.nearest(at.0, REACH + book.widest, mask, takes) else { continue };
        let (hero, after) = (found.entity, with_item(&found));
        if let Some(((inventory, _), after)) = heroes.get_mut(hero).zip(after) {
            *inventory = after;
            effects.upkeep(Work::Refresh, hero);
            events.send(BattleEvent::PickedUp { hero, item });
            commands.despawn(entity);
        }
    }
}
