//! Which part of the map is on the screen.

use eframe::egui::{Pos2, Rect, vec2};
use retick_battle::map::Map;
use retick_battle::math::Vec2;

use crate::scene::{View, ground};

/// Points to a cell, when there is a hero to follow.
const HERO_ZOOM: f32 = 32.0;
/// And when there is an army to command.
const ARMY_ZOOM: f32 = 9.0;
/// By how many points a click may miss a unit.
const CLICK_SLACK: f32 = 6.0;
const MOST_ZOOM: f32 = 120.0;
/// How quickly the view closes in on the hero, in a second.
const PULL: f32 = 8.0;
/// How far past the map's edge a view that follows may go, in cells.
const OVERHANG: f32 = 2.0;

pub(super) struct Camera {
    screen: Rect,
    /// The size of the map.
    size: Vec2,
    centre: Vec2,
    zoom: f32,
    follows: bool,
}

impl Camera {
    /// Close on the hero, or else far enough out to show the whole map.
    pub(super) fn new(screen: Rect, map: &Map, hero: Option<Vec2>) -> Self {
        let size = ground::extent(map).1;
        let mut camera = Self { screen, size, centre: size * 0.5, zoom: HERO_ZOOM, follows: true };
        match hero {
            Some(hero) => camera.centre = camera.framing(hero),
            None => camera.zoom = camera.whole_map(),
        }
        camera
    }

    /// Far enough out to command an army that stands round this point.
    pub(super) fn over_army(screen: Rect, map: &Map, army: Vec2) -> Self {
        let mut camera = Self::new(screen, map, None);
        camera.zoom = camera.zoom.max(ARMY_ZOOM);
        camera.centre = camera.framing(army);
        camera
    }

    fn whole_map(&self) -> f32 {
        let fit = (self.screen.width() / self.size.x).min(self.screen.height() / self.size.y);
        fit.clamp(0.01, MOST_ZOOM)
    }

    /// The centre nearest to `target` that wastes little of the screen outside the map.
    fn framing(&self, target: Vec2) -> Vec2 {
        let inside = |target: f32, size: f32, screen: f32| {
            let slack = (0.5 * (size - screen / self.zoom) + OVERHANG).max(0.0);
            target.clamp(0.5 * size - slack, 0.5 * size + slack)
        };
        let x = inside(target.x, self.size.x, self.screen.width());
        Vec2::new(x, inside(target.y, self.size.y, self.screen.height()))
    }

    pub(super) fn update(&mut self, screen: Rect, hero: Option<Vec2>, seconds: f32) {
        self.screen = screen;
        if let (Some(hero), true) = (hero, self.follows) {
            self.centre = self.centre.lerp(self.framing(hero), 1.0 - (-PULL * seconds).exp());
        }
    }

    pub(super) fn follow(&mut self) {
        self.follows = true;
    }

    /// Drags the map by so many points, and lets go of the hero.
    pub(super) fn pan(&mut self, by: eframe::egui::Vec2) {
        if by != vec2(0.0, 0.0) {
            self.follows = false;
            self.look_at(self.centre - Vec2::new(by.x, by.y) * self.zoom.recip());
        }
    }

    /// Zooms so that what is under `anchor` stays there.
    pub(super) fn zoom_by(&mut self, factor: f32, anchor: Pos2) {
        let before = self.on_map(anchor);
        self.zoom = (self.zoom * factor).clamp((0.5 * self.whole_map()).min(HERO_ZOOM), MOST_ZOOM);
        self.look_at(self.centre + before - self.on_map(anchor));
    }

    pub(super) fn look_at(&mut self, point: Vec2) {
        self.centre = Vec2::new(point.x.clamp(0.0, self.size.x), point.y.clamp(0.0, self.size.y));
    }

    pub(super) fn zoom(&self) -> f32 {
        self.zoom
    }

    /// By how many cells a click may miss a unit.
    pub(super) fn click_slack(&self) -> f32 {
        CLICK_SLACK / self.zoom
    }

    pub(super) fn on_screen(&self, point: Vec2) -> Pos2 {
        let offset = (point - self.centre) * self.zoom;
        self.screen.center() + vec2(offset.x, offset.y)
    }

    pub(super) fn on_map(&self, point: Pos2) -> Vec2 {
        let offset = (point - self.screen.center()) / self.zoom;
        self.centre + Vec2::new(offset.x, offset.y)
    }

    pub(super) fn map_rect(&self) -> Rect {
        Rect::from_min_max(self.on_screen(Vec2::ZERO), self.on_screen(self.size))
    }

    pub(super) fn view(&self) -> View {
        View {
            min: self.on_map(self.screen.min),
            max: self.on_map(self.screen.max),
            zoom: self.zoom,
        }
    }
}
