//! `--png`: the whole map and all on it, drawn with no display.

use std::path::Path;

use retick_battle::Battle;
use retick_battle::math::Vec2;
use tiny_skia::{FillRule, Paint, Shader, Stroke, Transform};

use super::glyph::polygon;
use super::palette::Colour;
use super::{Scene, Sprite, View, ground};
use crate::failure::Failure;

/// Pixels to a cell, on a small map.
const FINEST: u32 = 24;

pub(crate) fn write(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let map = battle.map();
    let (mut image, scale) = ground::image(map, FINEST);
    let (zoom, max) = (scale as f32, Vec2::new(map.width() as f32, map.height() as f32));
    let scene = Scene::of(battle, View { min: Vec2::ZERO, max, zoom }, &|_, pose| pose);
    let to_pixels = Transform::from_scale(zoom, zoom);
    let paint =
        |colour: Colour| Paint { shader: Shader::SolidColor(colour.into()), ..Paint::default() };
    for area in scene.areas {
        let Some(path) = polygon(area.corners.into_iter()) else { continue };
        let stroke = Stroke { width: 1.0 / zoom, ..Stroke::default() };
        image.fill_path(&path, &paint(area.fill), FillRule::EvenOdd, to_pixels, None);
        image.stroke_path(&path, &paint(area.edge), &stroke, to_pixels, None);
    }
    for Sprite { glyph, centre, reach, facing, colour } in scene.sprites {
        let (along, across) = (facing * reach.x, facing.perp() * reach.y);
        let placing = Transform::from_row(along.x, along.y, across.x, across.y, centre.x, centre.y);
        glyph.paint(&mut image, placing.post_concat(to_pixels), colour);
    }
    image
        .save_png(path)
        .map_err(|cause| Failure::file(path, format_args!("cannot be written: {cause}")))
}
