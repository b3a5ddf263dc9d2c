//! What the inspected unit is up to, drawn on the map: its range, its sight, its target and its way.

use eframe::egui::{Painter, Shape};
use retick_battle::crowd::{Goal, Motion};
use retick_battle::data::SkillRow;
use retick_battle::map::{Footprint, Terrain};
use retick_battle::math::Vec2;
use retick_battle::nav::PathFinder;
use retick_battle::{Battle, UnitView};

use super::camera::Camera;
use super::theme::tint;
use crate::scene::Sight;
use crate::scene::outline::circle;
use crate::scene::palette::{GREEN, ORANGE, RED, WHITE};

/// How far a skill reaches for this unit, with its buffs and items.
pub(super) fn range_of(unit: &UnitView, skill: &SkillRow) -> f32 {
    unit.secondary_stats().map_or(skill.range, |stats| stats.range(skill))
}

pub(super) fn sight_of(unit: &UnitView) -> f32 {
    unit.secondary_stats().map_or(unit.row().sight, |stats| stats.sight)
}

/// The point that it is walking to.
pub(super) fn goal_of(battle: &Battle, unit: &UnitView) -> Option<Vec2> {
    match battle.world().get::<Motion>(unit.id())?.goal {
        Goal::Point { to, .. } | Goal::Crowd { to, .. } => Some(to),
        _ => None,
    }
}

/// It keeps its last search, since that serves for many frames.
#[derive(Default)]
pub(super) struct Intent {
    terrain: Terrain,
    /// With the terrain's stamp and the body's radius that it was made for.
    finder: Option<((u64, f32), PathFinder)>,
    /// The cells between which `corners` lead.
    ends: Option<[[f32; 2]; 2]>,
    corners: Vec<Vec2>,
}

impl Intent {
    /// `place` is where each unit is drawn.
    pub(super) fn draw(
        &mut self,
        painter: &Painter,
        camera: &Camera,
        (battle, sight): (&Battle, Sight),
        unit: &UnitView,
        place: &dyn Fn(&UnitView) -> Vec2,
    ) {
        let (at, on_screen) = (place(unit), |point| camera.on_screen(point));
        if let Some(attack) = unit.row().attack {
            let radius = range_of(unit, &battle.tables().skills[attack]) * camera.zoom();
            painter.circle(
                on_screen(at),
                radius,
                tint(ORANGE.faded(0.07)),
                (1.5, tint(ORANGE.faded(0.8))),
            );
            // Dashes are drawn one by one, so a circle that is far larger than the screen gets none.
            if sight_of(unit) * camera.zoom() < 4000.0 {
                let mut rim = Vec::from_iter(circle(at, sight_of(unit)).into_iter().map(on_screen));
                rim.extend(rim.first().copied());
                painter.extend(Shape::dashed_line(&rim, (1.0, tint(WHITE.faded(0.45))), 5.0, 5.0));
            }
        }
        if let Some(goal) =
            goal_of(battle, unit).filter(|_| !unit.is_busy() && sight.is_open(unit.team()))
        {
            let way = self.way(battle, unit, goal);
            let way = Vec::from_iter([at].into_iter().chain(way).map(on_screen));
            painter.add(Shape::line(way, (2.0, tint(GREEN.faded(0.8)))));
            painter.circle_stroke(on_screen(goal), 4.0, (1.5, tint(GREEN)));
        }
        if let Some(target) =
            unit.target().filter(|&it| sight.shows(it)).and_then(|it| battle.unit(it))
        {
            let (to, stroke) = (on_screen(place(&target)), (1.5, tint(RED)));
            painter.line_segment([on_screen(at), to], stroke);
            painter.circle_stroke(to, 1.3 * target.radius() * camera.zoom() + 4.0, stroke);
        }
    }

    /// The corners of the quickest way to a goal, and then that goal. With no way there are none.
    fn way(&mut self, battle: &Battle, unit: &UnitView, goal: Vec2) -> Vec<Vec2> {
        let (map, from, radius) = (battle.map(), unit.position(), unit.radius());
        let footprints = battle.world().query::<&Footprint>();
        self.terrain.refresh(map, || footprints.iter().copied());
        let walls = self.terrain.walls();
        let is_even =
            map.terrain_kinds().iter().all(|kind| kind.speed == 1.0 || kind.stops_walkers);
        if unit.row().is_flyer() || is_even && walls.sweep_is_clear(from, goal, radius) {
            return vec![goal];
        }
        let made_for = (self.terrain.stamp(), radius);
        if self.finder.take_if(|(it, _)| *it != made_for).is_some() {
            self.ends = None;
        }
        let prepare = || (made_for, PathFinder::among_buildings(&self.terrain, radius));
        let (_, finder) = self.finder.get_or_insert_with(prepare);
        let ends = [from, goal].map(|point| walls.nearest_fit(point, radius).unwrap_or(point));
        let cells = ends.map(|point| point.to_array().map(f32::floor));
        if self.ends.replace(cells) != Some(cells) {
            finder.search_between(walls, ends[0], ends[1]);
            self.corners = finder.points().collect();
        }
        // A unit cuts each corner that it can see past, where no ground is slower than other.
        let (mut way, mut last) = (Vec::new(), from);
        for pair in self.corners.windows(2).skip(1) {
            if !is_even || !walls.sweep_is_clear(last, pair[1], radius) {
                last = pair[0];
                way.push(last);
            }
        }
        way.extend((!self.corners.is_empty()).then_some(goal));
        way
    }
}

#[cfg(test)]
mod tests {
    use retick_battle::Loader;
    use retick_battle::map::Files;

    use super::*;

    #[test]
    fn the_way_that_is_drawn_goes_round_a_building_on_any_terrain() {
        let scenario = r#"map = "yard.map"
            terrain = { f = "forest" }
            team = [{ name = "red" }]
            spawn = [
                { character = "soldier", team = "red", at = [1.5, 4.5] },
                { character = "palisade", team = "red", at = [6, 4] },
            ]"#;
        for last_row in ["............", "ffffffffffff"] {
            let map = "............\n".repeat(8) + last_row;
            let files = Files::in_memory([("yard.toml", scenario), ("yard.map", &map)]);
            let battle = Loader::new().files(files).load("yard.toml").unwrap().start().unwrap();
            let soldier = battle.units().find(|unit| unit.row().id == "soldier").unwrap();
            let wall = *battle.world().query::<&Footprint>().single().unwrap();
            let (from, goal) = (soldier.position(), Vec2::new(10.5, 4.5));
            let way = [vec![from], Intent::default().way(&battle, &soldier, goal)].concat();
            assert!(wall.blocks(from, goal) && way.last() == Some(&goal), "{way:?}");
            assert!(way.windows(2).all(|leg| !wall.blocks(leg[0], leg[1])), "{way:?}");
        }
    }
}
