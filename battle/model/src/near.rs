//! What a prediction of a client's view needs of a fight.

use retick::prelude::*;
use retick_rewind::{Action, Input, Near};

use crate::command::Command;
use crate::control_groups::ControlGroups;
use crate::crowd::{Body, Position};
use crate::data::{Effect, TimeScale};
use crate::effects::{Buffs, Bullet, Effects};
use crate::map::{Footprint, Terrain};
use crate::math::{Vec2, max, min};
use crate::roster::Roster;
use crate::rulebook::Rulebook;
use crate::unit::{ActiveOrder, Legion, Mind};

/// The cells beyond the view within which a body sways those in it, even if it stands still.
/// With half of it, places come out as well, but several times as many events are withdrawn.
const MARGIN: f32 = 6.0;
/// The radius of a body that [`MARGIN`] allows for.
const USUAL_RADIUS: f32 = 0.75;
/// An order's units come along if they are no more than those in view, and this many.
const ORDERED: usize = 1024;

/// Names what is in a view, a margin around it, and those whom they and the pending inputs depend on:
/// targets, leaders, heroes, and a group that is being given an order.
pub fn choose_near(world: &World, near: &mut Near<'_, Command>) {
    let Some(book) = world.constant::<Rulebook>() else { return };
    let view = near.view();
    let (low, high) = (Vec2::new(view.min[0], view.min[1]), Vec2::new(view.max[0], view.max[1]));
    let outside =
        |at: Vec2| max(max(low.x - at.x, at.x - high.x), max(low.y - at.y, at.y - high.y));
    let [stride, flight] = furthest_moves(book, near.ticks() as f32 * world.time().scale());

    let bullets = world.query::<(Entity, &Position, &Bullet)>();
    for (entity, _, bullet) in bullets.iter().filter(|it| outside(it.1.0) <= flight + stride + 1.0)
    {
        near.bring(entity);
        bullet.homes_on().into_iter().for_each(|prey| near.bring(prey));
    }
    let furthest = MARGIN + stride + max(book.widest() - USUAL_RADIUS, 0.0);
    for (entities, positions) in
        world.query_filtered::<(Entity, &Position), Without<Bullet>>().slices()
    {
        for (&entity, at) in entities.iter().zip(positions).filter(|it| outside(it.1.0) <= furthest)
        {
            let radius = world.get::<Body>(entity).map_or(0.0, |body| body.radius);
            match outside(at.0) - max(radius - USUAL_RADIUS, 0.0) {
                gap if gap <= stride => near.show(entity),
                gap if gap <= stride + MARGIN => near.bring(entity),
                _ => {}
            }
        }
    }

    let units = world.query::<(&Mind, &ActiveOrder, Option<&Legion>)>();
    for place in 0..near.shown().len() {
        let Some((mind, active, legion)) = units.get(near.shown()[place]) else { continue };
        let leader = legion.and_then(Legion::leader);
        let others = [mind.target(), mind.grudge(), active.order().target(), leader];
        others.into_iter().flatten().for_each(|other| near.bring(other));
    }
    let sets_time = matches!(book.scenario.time_scale, TimeScale::Player { .. });
    for player in world.resource::<Roster>().into_iter().flat_map(Roster::players) {
        let acts = near.inputs().iter().any(|input| input.player == player.id());
        let hero = player.hero().filter(|_| sets_time || acts || view.player == Some(player.id()));
        hero.into_iter().for_each(|hero| near.bring(hero));
    }
    let mut room = ORDERED + near.shown().len();
    for place in 0..near.inputs().len() {
        let Input { player, action: Action::Play(command) } = near.inputs()[place] else {
            continue;
        };
        command.target().into_iter().for_each(|target| near.bring(target));
        // A unit's place in a formation follows from the whole group.
        let mut group = match command {
            Command::Order { units, .. } => units.clone(),
            Command::OrderSelection { units, .. } | Command::SetControlGroup { units, .. } => {
                units.units(world, *player)
            }
            Command::OrderControlGroup { group, .. } => {
                ControlGroups::units(world, *player, *group).unwrap_or_default()
            }
            _ => continue,
        };
        // One of a group that is too large is enough to keep the order from being refused.
        group.truncate(if group.len() <= room { room } else { 1 });
        room = room.saturating_sub(group.len());
        group.into_iter().for_each(|unit| near.bring(unit));
    }
}

/// The most cells that a body and a bullet cover in so many ticks of game time, by the tables.
fn furthest_moves(book: &Rulebook, ticks: f32) -> [f32; 2] {
    let covered = |speed: f32| book.per_tick(speed) * ticks;
    let mut stride = book.tables.characters.iter().map(|it| covered(it.1.speed)).fold(0.0, max);
    let mut flight = 0.0;
    for (_, row) in book.tables.effects.iter() {
        match &row.effect {
            Effect::Knockback { distance, speed } | Effect::Dash { distance, speed } => {
                stride = max(stride, min(*distance, covered(*speed)));
            }
            Effect::Bullet(spec) => {
                flight = max(flight, min(spec.range, covered(spec.speed)) + spec.blast);
            }
            _ => {}
        }
    }
    [stride, flight]
}

/// Fits a [partial copy](World::partial_copy) of a fight to what it holds. The units that were left
/// out lose their buffs and queued effects, and the buildings among them remain as walls.
pub fn trim_to_near(part: &mut World, whole: &World) {
    if let Some(mut buffs) = part.remove_resource::<Buffs>() {
        buffs.retain_bearers(|bearer| part.contains(bearer));
        part.insert_resource(buffs);
    }
    let is_left_out = |part: &World, entity| !part.contains(entity) && whole.contains(entity);
    if let Some(mut effects) = part.remove_resource::<Effects>() {
        effects.queue.retain(|effect| !is_left_out(part, effect.target));
        part.insert_resource(effects);
    }
    let buildings = whole.query::<(Entity, &Footprint)>();
    let far = buildings.iter().filter(|it| is_left_out(part, it.0)).map(|it| *it.1).collect();
    part.cache_mut::<Terrain>().set_left_out(far);
}
