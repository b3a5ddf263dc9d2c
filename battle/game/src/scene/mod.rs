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
#[cfg(feature = "window")]
use retick_rewind::Worlds;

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
    /// Whether an entity is drawn from this battle.
    draws: &'a dyn Fn(Entity) -> bool,
}

impl Scene {
    /// The battle as it is now. `pose` may move each entity, to draw it between two ticks.
    pub(crate) fn of(
        battle: &Battle,
        view: View,
        sight: Sight,
        pose: &dyn Fn(Entity, Pose) -> Pose,
    ) -> Self {
        let teams = Teams::of(battle.scenario());
        let context = Context { battle, view, sight, teams, pose, draws: &|_| true };
        let mut scene = Self::default();
        land::add(&context, &mut scene);
        scene.add_entities(&context);
        scene
    }

    /// Adds what a near prediction has left out, as it stands in the confirmed fight.
    #[cfg(feature = "window")]
    pub(crate) fn add_left_out(&mut self, worlds: Worlds<'_, Battle>, view: View, sight: Sight) {
        let battle = worlds.whole();
        self.add_entities(&Context {
            battle,
            view,
            sight: sight.of(battle),
            teams: Teams::of(battle.scenario()),
            pose: &|_, pose| pose,
            draws: &|entity| worlds.is_left_out(entity),
        });
    }

    fn add_entities(&mut self, context: &Context) {
        things::portals(context, self);
        things::loot(context, self);
        units::add(context, self);
        things::bullets(context, self);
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

#[cfg(all(test, feature = "window"))]
mod tests {
    use retick::Tick;
    use retick_battle::Loader;
    use retick_battle::math::Vec2;
    use retick_rewind::Rollback;

    use super::{Scene, Sight, View};

    fn places(scene: &Scene) -> Vec<[u32; 2]> {
        let places = scene.sprites.iter().map(|it| it.centre.to_array().map(f32::to_bits));
        let mut places: Vec<_> = places.collect();
        places.sort_unstable();
        places
    }

    #[test]
    fn what_a_prediction_leaves_out_is_drawn_once_and_can_be_clicked() {
        let battle = Loader::new().units(2000).load("stress").unwrap().start().unwrap();
        let mut client = Rollback::new(battle, 8);
        client.set_view(Some(retick_rewind::View::rect([0.0, 0.0], [32.0, 18.0])));
        client.advance(Tick(0), 8).unwrap();
        let worlds = client.worlds();
        let (whole, near) = (worlds.whole(), worlds.predicted());
        let view = View { min: Vec2::ZERO, max: Vec2::splat(10_000.0), zoom: 2.0 };
        let sight = Sight::new(near, None);

        let mut scene = Scene::of(near, view, sight, &|_, pose| pose);
        assert!((1..1000).contains(&scene.sprites.len()));
        scene.add_left_out(worlds, view, sight);
        let all = Scene::of(whole, view, sight.of(whole), &|_, pose| pose);
        assert_eq!(places(&scene), places(&all));

        let far = whole.units().find(|unit| worlds.is_left_out(unit.id())).unwrap();
        assert_eq!(sight.unit_at(worlds, far.position(), 0.0), Some(far.id()));
    }
}
