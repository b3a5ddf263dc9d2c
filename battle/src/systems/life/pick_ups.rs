//! Items on the ground.

use retick::prelude::*;
use retick_battle_model::crowd::{Filter, Found, Position};
use retick_battle_model::data::Kind;
use retick_battle_model::reach::gap;
use retick_battle_model::{
    BattleEvent, Battlefield, Field, Inventory, Loot, Statuses, edit_inventory,
};

/// How far from its edge a hero reaches for an item.
const REACH: f32 = 0.6;

/// Gives each item to the nearest hero within reach that has room for it.
pub fn pick_ups(
    items: Query<(Entity, &Loot, &Position)>,
    heroes: Query<(&Inventory, &Statuses)>,
    mut commands: Commands,
    battlefield: Battlefield,
) {
    let Field { book, clock, index, walls, .. } = battlefield.view();
    let mask = Filter::new(u32::MAX, 1 << Kind::Hero as u32);
    for (entity, &Loot { item }, at) in items.iter().filter(|it| clock.is_quick_turn_of(it.0)) {
        let has_room = |(bag, statuses): (&Inventory, &Statuses)| {
            statuses.is_alive() && bag.has_room_for(item, book.tables())
        };
        let takes = |found: &Found| {
            gap(at.0, found) <= REACH
                && walls.line_of_sight(found.position, at.0)
                && heroes.get(found.entity).is_some_and(has_room)
        };
        let Some(found) = index.nearest(at.0, REACH + book.widest(), mask, takes) else { continue };
        let hero = found.entity;
        // An earlier item may have taken the last pocket.
        commands.edit(entity, move |world, loot| {
            if edit_inventory(world, hero, |bag| bag.add(item)).is_ok() {
                world.send(BattleEvent::PickedUp { hero, item });
                _ = world.despawn(loot);
            }
        });
    }
}
