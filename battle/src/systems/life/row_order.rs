//! Keeping rows in the order of the map.

use retick::prelude::*;
use retick_battle_model::crowd::{Body, Position};
use retick_battle_model::{Bullet, Legion};

/// The ticks between two sorts of the bullets, which are few and soon gone.
const BULLET_PERIOD: u64 = 8;
/// The same for bodies.
const BODY_PERIOD: u64 = 64;
/// The height of a strip of the spatial index, in cells.
const STRIP: f32 = 2.0;

/// Sorts rows by strip and along it, as the spatial index has them. Neighbours then share cache
/// lines, and each thread has one part of the map.
///
/// Legions, other bodies and bullets are each sorted in ticks of their own. Those are odd ticks,
/// because rounds and the searches for detours fall on even ones, so no tick pays for two of them.
pub fn row_order(world: &mut World) {
    let tick = world.tick().0;
    if tick % BULLET_PERIOD == 5 {
        world.sort_rows::<(&Position, &Bullet)>(|(at, _)| place(at));
    }
    if tick % BODY_PERIOD == 1 {
        // Rows with equal keys stay where they are.
        world.sort_rows::<(&Position, &Body, Has<Legion>)>(
            |(at, _, is_legion)| if is_legion { 0 } else { place(at) },
        );
    }
    if tick % BODY_PERIOD == BODY_PERIOD / 2 + 1 {
        world.sort_rows::<(&Position, &Legion)>(|(at, _)| place(at));
    }
}

fn place(Position(at): &Position) -> u32 {
    u32::from((at.y / STRIP) as u16) << 16 | u32::from(at.x as u16)
}
