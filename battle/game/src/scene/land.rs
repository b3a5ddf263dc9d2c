//! A frontier's ground, trees and ore.

use retick_battle::crowd::Position;
use retick_battle::math::Vec2;
use retick_battle::{Battle, CHUNK_CELLS, Deposit, Ground, Material, Soil};
use retick_streaming::{ChunkState, Chunks};

use super::palette::{Colour, GOLD, GREY, NIGHT, RED};
use super::{Context, Glyph, Scene, Sprite, View};

const GRID_ZOOM: f32 = 12.0;
const LEAVES: Colour = Colour::hex(0x3f9459);

/// The corners of the land that is loaded, if the battle has any.
pub(super) fn extent(battle: &Battle) -> Option<(Vec2, Vec2)> {
    let grounds = battle.world().query::<(&Ground, &Position)>();
    let chunks = grounds.iter().map(|(_, at)| (at.0, at.0 + Vec2::splat(CHUNK_CELLS.into())));
    chunks.reduce(|(min, max), (low, high)| {
        (
            Vec2::new(min.x.min(low.x), min.y.min(low.y)),
            Vec2::new(max.x.max(high.x), max.y.max(high.y)),
        )
    })
}

/// The borders of the cells, without which a walk over open ground would not show.
fn grid(view: &View, scene: &mut Scene) {
    if view.zoom < GRID_ZOOM {
        return;
    }
    let (middle, half, thin) =
        (view.min.lerp(view.max, 0.5), (view.max - view.min) / 2.0, 0.5 / view.zoom);
    let borders = |from: f32, to: f32| (from as u32..=to as u32).map(|border| border as f32);
    let upright =
        borders(view.min.x, view.max.x).map(|x| (Vec2::new(x, middle.y), Vec2::new(thin, half.y)));
    let level =
        borders(view.min.y, view.max.y).map(|y| (Vec2::new(middle.x, y), Vec2::new(half.x, thin)));
    let (glyph, facing, colour) = (Glyph::Block, Vec2::X, NIGHT.faded(0.14));
    scene.floor.extend(upright.chain(level).map(|(centre, reach)| Sprite {
        glyph,
        centre,
        reach,
        facing,
        colour,
    }));
}

fn colour(soil: Soil) -> Colour {
    Colour::hex(match soil {
        Soil::Moss => 0x1f3529,
        Soil::Scree => 0x3a3d44,
        Soil::Water => 0x1c3f63,
        _ => 0x2b4230,
    })
}

pub(super) fn add(Context { battle, view, .. }: &Context, scene: &mut Scene) {
    let Some(chunks) = battle.world().resource::<Chunks>() else { return };
    let side = f32::from(CHUNK_CELLS);
    // Blocks overlap by about a pixel, so that no seam shows between them.
    let overlap = Vec2::splat(0.75 / view.zoom);
    let mut block = |corner: Vec2, size: Vec2, colour| {
        let (centre, reach) = (corner + size / 2.0, size / 2.0 + overlap);
        if view.shows(centre, side) {
            scene.floor.push(Sprite {
                glyph: Glyph::Block,
                centre,
                reach,
                facing: Vec2::X,
                colour,
            });
        }
    };
    for (ground, &Position(origin)) in battle.world().query::<(&Ground, &Position)>() {
        ground.strips().for_each(|(soil, corner, size)| block(origin + corner, size, colour(soil)));
    }
    for (chunk, _) in chunks.iter().filter(|(_, state)| matches!(state, ChunkState::Failed(_))) {
        block(Vec2::new(chunk.x as f32, chunk.y as f32) * side, Vec2::splat(side), RED.faded(0.2));
    }
    grid(view, scene);
    for (deposit, &Position(at)) in battle.world().query::<(&Deposit, &Position)>() {
        let share = f32::from(deposit.left) / f32::from(deposit.material.blows());
        if !view.shows(at, 1.0) {
            continue;
        }
        if deposit.material == Material::Ore {
            scene.dot(Glyph::Hexagon, at, 0.65, GREY);
            scene.dot(Glyph::Diamond, at, 0.15 + 0.3 * share, GOLD);
        } else {
            scene.dot(Glyph::Glow, at + Vec2::splat(0.2), 1.1, NIGHT);
            scene.dot(Glyph::Burr, at, 0.45 + 0.35 * share, LEAVES);
        }
    }
}
