//! Showing what is selected, and what it has been told.

use std::collections::BTreeMap;

use eframe::egui::{Painter, Rect, Shape, StrokeKind};
use retick_battle::data::Kind;
use retick_battle::math::Vec2;
use retick_battle::{Order, OrderQueues, UnitView};

use super::{Army, Drag, Post, centre};
use crate::play::theme::tint;
use crate::scene::palette::{BLUE, Colour, GOLD, GREEN, RED, WHITE};
use crate::scene::{Glyph, Scene, Sprite};

/// More lines than this would hide the fight.
const MOST_ROUTES: usize = 32;

impl Army {
    /// A disc under each selected unit, which shows round it as a rim.
    pub(in crate::play) fn add_rims(
        &self,
        post: &Post,
        place: &dyn Fn(&UnitView) -> Vec2,
        scene: &mut Scene,
    ) {
        let view = post.camera.view();
        let units = self.selection.units().iter().filter_map(|&unit| post.drawn(unit));
        scene.floor.extend(units.filter(|unit| view.shows(unit.position(), 2.0)).map(|unit| {
            let glyph = if unit.row().kind == Kind::Building { Glyph::Block } else { Glyph::Disc };
            let reach = Vec2::splat(unit.radius() + 0.1 + 1.0 / view.zoom);
            Sprite {
                glyph,
                centre: place(&unit),
                reach,
                facing: Vec2::X,
                colour: WHITE.faded(0.45),
            }
        }));
    }

    /// The box that is being dragged, and a line through the orders of each selected group.
    pub(in crate::play) fn draw(&self, painter: &Painter, post: &Post) {
        let mut groups = BTreeMap::new();
        for unit in self.selection.units().iter().filter_map(|&unit| post.drawn(unit)) {
            let queues = post.worlds.world_of(unit.id()).resource::<OrderQueues>();
            let (order, queue) = (unit.order(), queues.and_then(|all| all.of(unit.id())));
            if queue.is_some() || !unit.has_finished_order() {
                let key = (queue.map(|queue| queue.id()), order.sort_key());
                let next = queue.map_or(&[][..], |queue| queue.next());
                groups.entry(key).or_insert((order, next, Vec::new())).2.push(unit.position());
            }
        }
        for (order, next, places) in groups.into_values().take(MOST_ROUTES) {
            let Some(mut from) = centre(places.into_iter()) else { continue };
            for (to, colour) in [order].iter().chain(next).filter_map(|&it| waypoint(post, it)) {
                let ends = [from, to].map(|point| post.camera.on_screen(point));
                painter.extend(Shape::dashed_line(&ends, (1.5, tint(colour.faded(0.8))), 7.0, 5.0));
                painter.circle(ends[1], 5.0, tint(colour.faded(0.35)), (1.5, tint(colour)));
                from = to;
            }
        }
        if let (Some(Drag::Box(from)), Some(to)) = (self.drag, self.pointer) {
            let area = Rect::from_two_pos(post.camera.on_screen(from), to);
            let (fill, edge) = (tint(WHITE.faded(0.08)), (1.0, tint(WHITE)));
            painter.rect(area, 0.0, fill, edge, StrokeKind::Inside);
        }
    }
}

fn waypoint(post: &Post, order: Order) -> Option<(Vec2, Colour)> {
    let target = order.target().filter(|&unit| post.sight.shows(unit));
    let at = order.destination().or_else(|| Some(post.battle.unit(target?)?.position()))?;
    let colour = match order {
        Order::Move(_) => GREEN,
        Order::Patrol(_) => GOLD,
        Order::Guard(_) => BLUE,
        _ => RED,
    };
    Some((at, colour))
}
