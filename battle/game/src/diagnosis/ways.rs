//! Where the map's walls let a unit go. Buildings can be broken, so they stop nobody.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use retick_battle::map::{Map, Regions};
use retick_battle::math::Vec2;
use retick_battle::nav::PathFinder;

/// The cells and squads that one scenario's check may look at. Past that, all is taken to be possible.
const BUDGET: u64 = 30_000_000;

/// Regions of the map.
pub(super) type Ground = BTreeSet<u32>;

pub(super) struct Ways<'a> {
    map: &'a Map,
    regions: Regions,
    /// By the cells across a body.
    finders: RefCell<BTreeMap<u32, PathFinder>>,
    spent: Cell<u64>,
}

impl<'a> Ways<'a> {
    pub(super) fn new(map: &'a Map) -> Self {
        let (finders, spent) = Default::default();
        Self { map, regions: Regions::of(map.walls()), finders, spent }
    }

    /// Whether so much more work can be afforded.
    pub(super) fn spend(&self, work: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(work as u64));
        self.spent.get() <= BUDGET
    }

    /// The region of a point, unless that is in a wall.
    pub(super) fn ground_at(&self, point: Vec2) -> Ground {
        self.regions.at(point.x as i32, point.y as i32).into_iter().collect()
    }

    /// Whether some cell of this ground is within `radius` of a point, and passes the test.
    pub(super) fn comes_within(
        &self,
        ground: &Ground,
        (point, radius): (Vec2, f32),
        test: impl Fn(Vec2) -> bool,
    ) -> bool {
        let span = |centre: f32, side: u32| {
            (centre - radius - 1.0).max(0.0) as i32..(centre + radius + 1.0).min(side as f32) as i32
        };
        let (columns, rows) = (span(point.x, self.map.width()), span(point.y, self.map.height()));
        if !ground.is_disjoint(&self.ground_at(point)) || !self.spend(columns.len() * rows.len()) {
            return true;
        }
        rows.flat_map(|y| columns.clone().map(move |x| (x, y))).any(|(x, y)| {
            let corner = Vec2::new(x as f32, y as f32);
            let nearest = [(point.x, corner.x), (point.y, corner.y)]
                .map(|(it, low)| it.clamp(low, low + 1.0));
            point.distance(nearest.into()) <= radius
                && self.regions.at(x, y).is_some_and(|region| ground.contains(&region))
                && test(corner + Vec2::splat(0.5))
        })
    }

    /// Whether a walker can get to a goal, or beside the wall that the goal is in.
    pub(super) fn leads_to(&self, ground: &Ground, goal: Vec2) -> bool {
        let Some(open) = self.nearest_fit(goal, 0.4) else { return true };
        self.comes_within(ground, (goal, open.distance(goal) + 1.0), |_| true)
    }

    /// Whether a body that is wider than a cell can go between two points that a narrow one can.
    pub(super) fn is_wide_enough(&self, radius: f32, from: Vec2, to: Vec2) -> bool {
        let (walls, across) = (self.map.walls(), (2.0 * radius - 0.01).ceil());
        if across < 2.0 || walls.sweep_is_clear(from, to, radius) || !self.spend(walls.open_cells())
        {
            return true;
        }
        let corner = |point: Vec2| {
            let centre = self.nearest_fit(point, radius)?;
            Some(centre.to_array().map(|along| (along - 0.5 * (across - 1.0)) as u32))
        };
        let Some((start, goal)) = corner(from).zip(corner(to)) else { return true };
        let mut finders = self.finders.borrow_mut();
        let finder = finders.entry(across as u32).or_insert_with(|| PathFinder::new(walls, radius));
        let is_node = |finder: &mut PathFinder, node| finder.search(node, node).is_some();
        !is_node(finder, start) || !is_node(finder, goal) || finder.search(start, goal).is_some()
    }

    fn nearest_fit(&self, point: Vec2, radius: f32) -> Option<Vec2> {
        let fit = self.spend(1).then(|| self.map.walls().nearest_fit(point, radius))?;
        let whole = (self.map.width() * self.map.height()) as f32;
        self.spend(fit.map_or(whole, |fit| 4.0 * fit.distance_squared(point)) as usize);
        fit
    }
}
