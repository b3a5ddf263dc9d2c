//! Puts a scene on the screen. A layer's sprites are quads of one mesh, and so one draw call.

use eframe::egui::epaint::Vertex;
use eframe::egui::{
    Color32, ColorImage, Context, Mesh, Painter, Pos2, Rect, Shape, TextureFilter, TextureHandle,
    TextureOptions, pos2, vec2,
};
use retick_battle::map::Map;
use tiny_skia::{Pixmap, Transform};

use super::camera::Camera;
use super::theme::tint;
use crate::scene::palette::{Colour, NIGHT};
use crate::scene::{Area, Glyph, Scene, Sight, Sprite, ground};

/// In the order of their declaration, which gives each its place in the atlas.
const GLYPHS: [Glyph; 10] = [
    Glyph::Block,
    Glyph::Disc,
    Glyph::Ring,
    Glyph::Glow,
    Glyph::Arrowhead,
    Glyph::Shield,
    Glyph::Diamond,
    Glyph::Hexagon,
    Glyph::Star,
    Glyph::Burr,
];
/// The side of a glyph's square in the atlas, in pixels.
const CELL: u32 = 128;
/// How much larger that square is than its glyph, so that no mipmap mixes two glyphs.
const PADDING: f32 = 1.34;

pub(super) struct Canvas {
    atlas: TextureHandle,
    /// With the digest of its map.
    ground: Option<(u64, TextureHandle)>,
    /// With the digest of the vision that it shows.
    fog: Option<(u64, TextureHandle)>,
}

fn upload(context: &Context, name: &str, image: &Pixmap, close_up: TextureFilter) -> TextureHandle {
    let size = [image.width() as usize, image.height() as usize];
    let options = TextureOptions {
        magnification: close_up,
        mipmap_mode: Some(TextureFilter::Linear),
        ..TextureOptions::LINEAR
    };
    context.load_texture(name, ColorImage::from_rgba_premultiplied(size, image.data()), options)
}

impl Canvas {
    pub(super) fn new(context: &Context) -> Self {
        let mut atlas = Pixmap::new(CELL * GLYPHS.len() as u32, CELL).expect("it is not empty");
        for glyph in GLYPHS {
            let (half, left) = (0.5 * CELL as f32, (glyph as u32 * CELL) as f32);
            let placing = Transform::from_scale(half / PADDING, half / PADDING);
            glyph.paint(
                &mut atlas,
                placing.post_translate(left + half, half),
                Colour::hex(0xffffff),
            );
        }
        Self {
            atlas: upload(context, "glyphs", &atlas, TextureFilter::Linear),
            ground: None,
            fog: None,
        }
    }

    pub(super) fn draw(&mut self, painter: &Painter, camera: &Camera, map: &Map, scene: &Scene) {
        self.ground.take_if(|(digest, _)| *digest != map.digest());
        self.ground.get_or_insert_with(|| {
            let (image, _) = ground::image(map, ground::extent(map));
            (map.digest(), upload(painter.ctx(), "ground", &image, TextureFilter::Nearest))
        });
        self.draw_ground(painter, camera.map_rect());

        painter.add(self.batch(camera, &scene.floor));
        for Area { corners, fill, edge } in &scene.areas {
            let corners: Vec<Pos2> =
                corners.iter().map(|&corner| camera.on_screen(corner)).collect();
            painter.add(filled(&corners, tint(*fill)));
            painter.add(Shape::closed_line(corners, (1.2, tint(*edge))));
        }

        painter.add(self.batch(camera, &scene.sprites));
    }

    /// Makes the fog that of a viewer.
    pub(super) fn set_fog(&mut self, context: &Context, sight: Sight) {
        self.fog.take_if(|(digest, _)| Some(*digest) != sight.fog_digest());
        if self.fog.is_none()
            && let Some((digest, (size, cells))) = sight.fog_digest().zip(sight.fog())
        {
            let Colour([red, green, blue, _]) = NIGHT;
            let pixels = cells.iter().map(|&opacity| tint(Colour([red, green, blue, opacity])));
            let image = ColorImage::new(size, pixels.collect());
            self.fog = Some((digest, context.load_texture("fog", image, TextureOptions::LINEAR)));
        }
    }

    /// The map that was last drawn, under its fog.
    pub(super) fn draw_ground(&self, painter: &Painter, rect: Rect) {
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        let (ground, fog) = (self.ground.iter().map(|it| &it.1), self.fog.iter().map(|it| &it.1));
        for texture in ground.chain(fog) {
            painter.image(texture.id(), rect, whole, Color32::WHITE);
        }
    }

    fn batch(&self, camera: &Camera, sprites: &[Sprite]) -> Mesh {
        let mut mesh = Mesh::with_texture(self.atlas.id());
        mesh.reserve_vertices(4 * sprites.len());
        mesh.reserve_triangles(2 * sprites.len());
        sprites.iter().for_each(|sprite| add_quad(&mut mesh, camera, sprite));
        mesh
    }
}

fn add_quad(mesh: &mut Mesh, camera: &Camera, sprite: &Sprite) {
    // A block is often long and thin, and would blur. It takes one texel, so its edges stay sharp.
    let (size, spread) = if sprite.glyph == Glyph::Block { (1.0, 0.0) } else { (PADDING, 0.5) };
    let along = vec2(sprite.facing.x, sprite.facing.y) * (size * camera.zoom());
    let (along, across) = (along * sprite.reach.x, vec2(-along.y, along.x) * sprite.reach.y);
    let (centre, color) = (camera.on_screen(sprite.centre), tint(sprite.colour));
    let (first, place) = (mesh.vertices.len() as u32, f32::from(sprite.glyph as u8) + 0.5);
    for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
        let uv = pos2((place + x * spread) / GLYPHS.len() as f32, 0.5 + y * spread);
        mesh.vertices.push(Vertex { pos: centre + along * x + across * y, uv, color });
    }
    mesh.indices.extend([first, first + 1, first + 2, first, first + 2, first + 3]);
}

/// Fills a polygon in level strips, one between each two heights of its corners. egui fills only
/// convex ones.
fn filled(corners: &[Pos2], colour: Color32) -> Mesh {
    let mut heights: Vec<f32> = corners.iter().map(|corner| corner.y).collect();
    heights.sort_by(f32::total_cmp);
    heights.dedup();
    let (mut mesh, mut sides) = (Mesh::default(), Vec::new());
    for strip in heights.windows(2) {
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let crossing = edges.filter(|(a, b)| a.y.min(b.y) <= strip[0] && a.y.max(b.y) >= strip[1]);
        sides.clear();
        sides.extend(crossing.map(|(a, b)| {
            [strip[0], strip[1]].map(|y| pos2(a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), y))
        }));
        sides.sort_by(|a, b| (a[0].x + a[1].x).total_cmp(&(b[0].x + b[1].x)));
        for pair in sides.chunks_exact(2) {
            let first = mesh.vertices.len() as u32;
            pair.as_flattened().iter().for_each(|&corner| mesh.colored_vertex(corner, colour));
            mesh.indices.extend([first, first + 1, first + 2, first + 1, first + 2, first + 3]);
        }
    }
    mesh
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concave_polygon_is_filled_without_its_notch() {
        let corners = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
        let mesh = filled(&corners.map(|[x, y]| pos2(x as f32, y as f32)), Color32::RED);
        let area = mesh.triangles().map(|corners| {
            let [a, b, c] = corners.map(|corner| mesh.vertices[corner as usize].pos);
            0.5 * (b - a).rot90().dot(c - a).abs()
        });
        assert_eq!(area.sum::<f32>(), 7.0);
    }
}
