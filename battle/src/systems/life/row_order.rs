//! Keeping rows in the order of the map.

use retick::prelude::*;
use retick_battle_model::Bullet;
use retick_battle_model::crowd::{Body, Position};

/// The ticks between two sorts of the bullets, which are few and soon gone.
const BULLET_PERIOD: u64 = 8;
/// The same for bodies. It is a multiple of a round, at whose start their rows move anyway.
const BODY_PERIOD: u64 = 64;
/// The height of a strip of the spatial index, in cells.
const STRIP: f32 = 2.0;

/// Sorts rows by strip and along it, as the spatial index has them. Neighbours then share cache
/// lines, and each thread has one part of the map.
pub fn row_order(world: &mut World) {
    if world.tick().0.is_multiple_of(BULLET_PERIOD) {
        world.sort_rows::<(&Position, &Bullet)>(|(at, _)| place(at));
    }
    if world.tick().0.is_multiple_of(BODY_PERIOD) {
        world.sort_rows::<(&Position, &Body)>(|(at, _)| place(at));
    }
}

fn place(Position(at): &Position) -> u32 {
    u32::from((at.y / STRIP) as u16) << 16 | u32::from(at.x as u16)
}
