//! What is not a unit: portals, items on the ground and bullets.

use retick::Entity;
use retick_battle::crowd::Position;
use retick_battle::data::Effect;
use retick_battle::math::Vec2;
use retick_battle::{Bullet, Facing, Gate, Loot};

use super::palette::{GOLD, GREY, ORANGE, VIOLET, WHITE};
use super::{Context, Glyph, Pose, Scene, Sprite};

pub(super) fn portals(Context { battle, draws, .. }: &Context, scene: &mut Scene) {
    let time = battle.world().time();
    let facing = Vec2::from_angle(time.now().seconds(time.rate()));
    for (entity, gate, &Position(at)) in battle.world().query::<(Entity, &Gate, &Position)>() {
        let portal = battle.scenario().portals.get(usize::from(gate.portal));
        let (Some(portal), true) = (portal, draws(entity)) else { continue };
        if gate.open {
            scene.dot(Glyph::Glow, at, 1.9 * portal.radius, VIOLET.faded(0.8));
            scene.put(Glyph::Star, Pose { at, facing }, 0.7 * portal.radius, WHITE.faded(0.8));
        }
        let colour = if gate.open { VIOLET } else { GREY.faded(0.6) };
        scene.dot(Glyph::Ring, at, portal.radius, colour);
        scene.dot(Glyph::Ring, at, 0.6 * portal.radius, colour.faded(0.5));
    }
}

pub(super) fn loot(Context { battle, view, sight, draws, .. }: &Context, scene: &mut Scene) {
    for (entity, _, &Position(at)) in battle.world().query::<(Entity, &Loot, &Position)>() {
        if view.shows(at, 1.0) && draws(entity) && sight.shows_point(at) {
            scene.dot(Glyph::Glow, at, 0.7, GOLD.faded(0.4));
            scene.dot(Glyph::Star, at, 0.3, GOLD);
        }
    }
}

pub(super) fn bullets(context: &Context, scene: &mut Scene) {
    let Context { battle, view, sight, teams, pose, draws } = context;
    let bullets = battle.world().query::<(Entity, &Bullet, &Position, &Facing)>();
    for (entity, bullet, &Position(at), &Facing(facing)) in bullets {
        let Some(row) = battle.tables().effects.get(bullet.effect()) else { continue };
        let (Effect::Bullet(spec), true) =
            (&row.effect, view.shows(at, 2.0) && draws(entity) && sight.shows_point(at))
        else {
            continue;
        };
        let Pose { at, facing } = pose(entity, Pose { at, facing });
        let colour = if spec.blast > 0.0 { ORANGE } else { teams.colour(bullet.team(), None) };
        let radius = spec.radius.max(0.1);
        let (centre, reach) = (at - facing * 0.35, Vec2::new(0.6 + 2.0 * radius, 2.4 * radius));
        scene.sprites.push(Sprite { glyph: Glyph::Glow, centre, reach, facing, colour });
        scene.dot(Glyph::Disc, at, radius, colour.toward(WHITE, 0.7));
    }
}
