//! The few shapes of which every sprite is one.

use std::f32::consts::TAU;

use retick_battle::math::Vec2;
use tiny_skia::{
    Color, FillRule, GradientStop, Paint, Path, PathBuilder, Pixmap, Point, RadialGradient, Shader,
    SpreadMode, Transform,
};

use super::palette::Colour;

/// A shape about the origin, with a radius of 1, that looks along +x.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Glyph {
    Block,
    Disc,
    Ring,
    Glow,
    Arrowhead,
    Shield,
    Diamond,
    Hexagon,
    Star,
    Burr,
}

impl Glyph {
    pub(crate) fn paint(self, pixmap: &mut Pixmap, placing: Transform, colour: Colour) {
        let Some(path) = self.path() else { return };
        let shader = if self == Self::Glow { glow(colour) } else { None };
        let shader = shader.unwrap_or(Shader::SolidColor(colour.into()));
        let paint = Paint { shader, ..Paint::default() };
        pixmap.fill_path(&path, &paint, FillRule::EvenOdd, placing, None);
    }

    fn path(self) -> Option<Path> {
        let corners = |list: &[[f32; 2]]| polygon(list.iter().map(|&corner| corner.into()));
        match self {
            Self::Block => corners(&[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]),
            Self::Disc | Self::Glow => PathBuilder::from_circle(0.0, 0.0, 1.0),
            Self::Ring => {
                let mut path = PathBuilder::new();
                path.push_circle(0.0, 0.0, 1.0);
                path.push_circle(0.0, 0.0, 0.88);
                path.finish()
            }
            Self::Arrowhead => corners(&[[1.0, 0.0], [-0.75, 0.85], [-0.4, 0.0], [-0.75, -0.85]]),
            Self::Shield => {
                corners(&[[1.0, 0.0], [0.3, 0.8], [-0.8, 0.8], [-0.8, -0.8], [0.3, -0.8]])
            }
            Self::Diamond => spiked(4, 1.0),
            Self::Hexagon => spiked(6, 1.0),
            Self::Star => spiked(8, 0.4),
            Self::Burr => spiked(20, 0.8),
        }
    }
}

/// A regular polygon with every second corner drawn in to `inner`.
fn spiked(corners: u8, inner: f32) -> Option<Path> {
    polygon((0..corners).map(|corner| {
        let radius = if corner % 2 == 0 { 1.0 } else { inner };
        Vec2::from_angle(TAU * f32::from(corner) / f32::from(corners)) * radius
    }))
}

pub(super) fn polygon(mut corners: impl Iterator<Item = Vec2>) -> Option<Path> {
    let (mut path, first) = (PathBuilder::new(), corners.next()?);
    path.move_to(first.x, first.y);
    corners.for_each(|corner| path.line_to(corner.x, corner.y));
    path.close();
    path.finish()
}

fn glow(colour: Colour) -> Option<Shader<'static>> {
    let stops = [(0.0, 1.0), (0.35, 0.6), (0.7, 0.16), (1.0, 0.0)];
    let stops = stops.map(|(at, share)| GradientStop::new(at, colour.faded(share).into())).to_vec();
    let centre = Point::zero();
    RadialGradient::new(centre, 0.0, centre, 1.0, stops, SpreadMode::Pad, Transform::identity())
}

impl From<Colour> for Color {
    fn from(Colour([red, green, blue, opacity]): Colour) -> Self {
        Self::from_rgba8(red, green, blue, opacity)
    }
}
