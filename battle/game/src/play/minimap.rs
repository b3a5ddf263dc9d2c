//! The whole map, small, in a corner of the view.

use eframe::egui::{Align2, Mesh, Painter, Pos2, Rect, StrokeKind, vec2};
use retick_battle::Battle;
use retick_battle::data::Kind;
use retick_battle::map::Map;
use retick_battle::math::Vec2;

use super::canvas::Canvas;
use super::theme::tint;
use crate::scene::palette::{GREY, Teams, WHITE};
use crate::scene::{Sight, View, ground};

/// The length of its longer side, and its distance from the view's edges, in points.
const SIDE: f32 = 240.0;
const MARGIN: f32 = 12.0;

#[derive(Clone, Copy)]
pub(super) struct Minimap {
    rect: Rect,
    /// Points to a cell.
    zoom: f32,
}

impl Minimap {
    pub(super) fn new(over: Rect, map: &Map) -> Self {
        let size = ground::extent(map).1;
        let zoom = SIDE / size.x.max(size.y);
        let size = vec2(size.x, size.y) * zoom;
        Self { rect: Align2::LEFT_BOTTOM.align_size_within_rect(size, over.shrink(MARGIN)), zoom }
    }

    pub(super) fn contains(self, point: Pos2) -> bool {
        self.rect.contains(point)
    }

    pub(super) fn on_map(self, point: Pos2) -> Vec2 {
        let offset = (self.rect.clamp(point) - self.rect.min) / self.zoom;
        Vec2::new(offset.x, offset.y)
    }

    fn on_screen(self, point: Vec2) -> Pos2 {
        self.rect.min + vec2(point.x, point.y) * self.zoom
    }

    /// Draws the ground and the fog as the canvas last had them, the units in sight, and the view's frame.
    pub(super) fn draw(
        self,
        painter: &Painter,
        canvas: &Canvas,
        battle: &Battle,
        sight: Sight,
        view: View,
    ) {
        let inside = painter.with_clip_rect(self.rect);
        canvas.draw_ground(&inside, self.rect);
        let (teams, mut dots) = (Teams::of(battle.scenario()), Mesh::default());
        for unit in battle.units().filter(|unit| sight.shows(unit.id())) {
            let side = if unit.kind() == Kind::Building { 6.0 } else { 2.0 };
            let dot = Rect::from_center_size(self.on_screen(unit.position()), vec2(side, side));
            dots.add_colored_rect(dot, tint(teams.colour(unit.team(), unit.owner())));
        }
        inside.add(dots);
        let seen = Rect::from_two_pos(self.on_screen(view.min), self.on_screen(view.max));
        inside.rect_stroke(seen.intersect(self.rect), 0.0, (1.0, tint(WHITE)), StrokeKind::Inside);
        painter.rect_stroke(self.rect, 0.0, (1.5, tint(GREY)), StrokeKind::Outside);
    }
}
