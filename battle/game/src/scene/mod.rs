//! What a fight looks like, as shapes in map cells. The window and `--png` both draw these.

#![allow(clippy::disallowed_methods, reason = "nothing that is drawn goes back into the world")]

mod glyph;
pub(crate) mod ground;
mod land;
pub(crate) mod outline;
pub(crate) mod palette;
pub(crate) mod picture;
mod sight;
mod things;
mod units;

use retick::Entity;
use retick_battle::Battle;
use retick_battle::math::Vec2;

pub(crate) use glyph::Glyph;
use palette::{Colour, Teams};
pub(crate) use sight::Sight;

/// A glyph, tinted, stretched and turned.
#[derive(Clone, Copy)]
pub(crate) struct Sprite {
    pub(crate) glyph: Glyph,
    pub(crate) centre: Vec2,
    /// Half its length and half its width.
    pub(crate) reach: Vec2,
    pub(crate) facing: Vec2,
    pub(crate) colour: Colour,
}

/// A polygon on the ground, which may be concave.
pub(crate) struct Area {
    pub(crate) corners: Vec<Vec2>,
    pub(crate) fill: Colour,
    pub(crate) edge: Colour,
}

/// Where something is drawn, and which way it looks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub(crate) at: Vec2,
    pub(crate) facing: Vec2,
}

/// The part of the map that is seen.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub(crate) min: Vec2,
    pub(crate) max: Vec2,
    /// Pixels to a cell. What would be too small to make out is left out.
    pub(crate) zoom: f32,
}

impl View {
    pub(crate) fn shows(&self, point: Vec2, reach: f32) -> bool {
        (self.min.x - reach..=self.max.x + reach).contains(&point.x)
            && (self.min.y - reach..=self.max.y + reach).contains(&point.y)
    }
}

/// All that lies over the map's image: the floor, the areas, then the sprites, each from back to front.
#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) floor: Vec<Sprite>,
    pub(crate) areas: Vec<Area>,
    pub(crate) sprites: Vec<Sprite>,
}

/// What the parts of a scene are made from.
struct Context<'a> {
    battle: &'a Battle,
    view: View,
    sight: Sight<'a>,
    teams: Teams,
    pose: &'a dyn Fn(Entity, Pose) -> Pose,
}

impl Scene {
    /// The battle as it is now. `pose` may move each entity, to draw it between two ticks.
    pub(crate) fn of(
        battle: &Battle,
        view: View,
        sight: Sight,
        pose: &dyn Fn(Entity, Pose) -> Pose,
    ) -> Self {
        let context = Context { battle, view, sight, teams: Teams::of(battle.scenario()), pose };
        let mut scene = Self::default();
        land::add(&context, &mut scene);
        things::portals(&context, &mut scene);
        things::loot(&context, &mut scene);
        units::add(&context, &mut scene);
        things::bullets(&context, &mut scene);
        scene
    }

    /// Adds a glyph that is as long as it is wide.
    pub(crate) fn put(&mut self, glyph: Glyph, pose: Pose, radius: f32, colour: Colour) {
        let Pose { at: centre, facing } = pose;
        self.sprites.push(Sprite { glyph, centre, reach: Vec2::splat(radius), facing, colour });
    }

    /// Adds a glyph that is not turned.
    pub(crate) fn dot(&mut self, glyph: Glyph, at: Vec2, radius: f32, colour: Colour) {
        self.put(glyph, Pose { at, facing: Vec2::X }, radius, colour);
    }
}
