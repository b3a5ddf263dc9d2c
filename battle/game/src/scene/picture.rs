//! `--png`: the whole map and all on it, drawn with no display.

use retick_battle::Battle;
use tiny_skia::{FillRule, Paint, Pixmap, Shader, Stroke, Transform};

use super::glyph::polygon;
use super::palette::Colour;
use super::{Scene, Sight, Sprite, View, ground, land};
use crate::failure::Failure;

/// Of a frontier, it draws only the land that is loaded.
pub(crate) fn png(battle: &Battle) -> Result<Vec<u8>, Failure> {
    let (min, max) = land::extent(battle).unwrap_or(ground::extent(battle.map()));
    let (mut image, scale) = ground::image(battle.map(), (min, max));
    let zoom = scale as f32;
    let scene =
        Scene::of(battle, View { min, max, zoom }, Sight::new(battle, None), &|_, pose| pose);
    let to_pixels = Transform::from_translate(-min.x, -min.y).post_scale(zoom, zoom);
    let paint =
        |colour: Colour| Paint { shader: Shader::SolidColor(colour.into()), ..Paint::default() };
    draw(&mut image, &scene.floor, to_pixels);
    for area in scene.areas {
        let Some(path) = polygon(area.corners.into_iter()) else { continue };
        let stroke = Stroke { width: 1.0 / zoom, ..Stroke::default() };
        image.fill_path(&path, &paint(area.fill), FillRule::EvenOdd, to_pixels, None);
        image.stroke_path(&path, &paint(area.edge), &stroke, to_pixels, None);
    }
    draw(&mut image, &scene.sprites, to_pixels);
    Ok(image.encode_png()?)
}

fn draw(image: &mut Pixmap, sprites: &[Sprite], to_pixels: Transform) {
    for &Sprite { glyph, centre, reach, facing, colour } in sprites {
        let (along, across) = (facing * reach.x, facing.perp() * reach.y);
        let placing = Transform::from_row(along.x, along.y, across.x, across.y, centre.x, centre.y);
        glyph.paint(image, placing.post_concat(to_pixels), colour);
    }
}
