//! Bullets in flight.

use retick::prelude::*;
use retick_battle_model::crowd::{Filter, Found, Position, Velocity};
use retick_battle_model::data::{BulletSpec, Effect, Kind};
use retick_battle_model::math::{Vec2, max, segment_hits_circle};
use retick_battle_model::reach::{gap, is_building, nearest_point};
use retick_battle_model::{
    Allowance, BattleEvent, Battlefield, Bullet, Effects, Facing, Field, QueuedEffect, Statuses,
};
use smallvec::SmallVec;

/// How far short of a wall a bullet stops, so that what follows from it starts on open ground.
const SKIN: f32 = 1.0 / 64.0;

/// Moves each bullet, and queues what it does to all that it meets for the next tick.
pub fn bullets(
    mut bullets: Query<(Entity, &mut Bullet, &mut Position, &mut Facing)>,
    mut effects: ResMut<Effects>,
    mut commands: Commands,
    mut events: EventWriter<BattleEvent>,
    (statuses, velocities): (Query<&'static Statuses>, Query<&'static Velocity>),
    battlefield: Battlefield,
) {
    if bullets.is_empty() {
        return;
    }
    let field @ Field { book, clock, .. } = battlefield.view();
    let ticks = (clock.end - clock.now).as_f32();
    let stride = top_speed(&velocities) * ticks;
    let air = Air { field, statuses: &statuses, velocities: &velocities, ticks, stride };
    let spec_of = |bullet: &Bullet| match &book.tables().effects[bullet.effect()].effect {
        Effect::Bullet(spec) => Some(spec),
        _ => None,
    };
    // Bullets with long lists of effects fly on one thread, which counts what they queue.
    let (mut crowded, mut laden) = (Vec::new(), Vec::new());
    let sinks = ((effects.queue_mut(), &mut crowded, &mut laden), &mut commands, &mut events);
    bullets.par_for_each_with(sinks, |(entity, bullet, at, facing), sinks| {
        let ((queue, crowded, laden), commands, events) = sinks;
        let Some(spec) = spec_of(bullet) else { return };
        if Allowance::is_long(spec.effects.len()) {
            laden.push((entity, spec));
        } else if air.fly(bullet, spec, (&mut at.0, &mut facing.0), queue, crowded) {
            explosion(spec, at.0).into_iter().for_each(|event| events.send(event));
            commands.despawn(entity);
        }
    });
    let (mut allowance, mut hits) = (battlefield.allowance(), Vec::new());
    for &(entity, spec) in Allowance::in_turn(&laden, clock) {
        let Some((_, bullet, at, facing)) = bullets.get_mut(entity) else { continue };
        if air.fly(bullet, spec, (&mut at.0, &mut facing.0), &mut hits, &mut crowded) {
            explosion(spec, at.0).into_iter().for_each(|event| events.send(event));
            commands.despawn(entity);
        }
        if !hits.is_empty() {
            allowance.spend(0, effects.queue_mut(), |queue| hits.iter().copied().for_each(queue));
            hits.clear();
        }
    }
    for Blast { bodies, bullet, spec, at, facing } in Allowance::in_turn(&crowded, clock) {
        allowance.spend(*bodies, effects.queue_mut(), |mut queue| {
            air.explode(bullet, spec, *at, *facing, &mut queue);
        });
    }
    allowance.report(&mut events);
}

/// A blast with a crowd around it, which waits for its share of the tick's effects.
struct Blast<'a> {
    bodies: usize,
    bullet: Bullet,
    spec: &'a BulletSpec,
    at: Vec2,
    facing: Vec2,
}

fn explosion(spec: &BulletSpec, at: Vec2) -> Option<BattleEvent> {
    (spec.blast > 0.0).then_some(BattleEvent::Exploded { at, radius: spec.blast })
}

/// The speed of the fastest body.
fn top_speed(velocities: &Query<&'static Velocity>) -> f32 {
    // The bits of a square sort as the square does, and a maximum of integers is vectorised.
    let squares = |all: &[Velocity]| {
        all.iter().fold(0, |most, it| (it.0.length_squared().to_bits() as i32).max(most))
    };
    f32::from_bits(velocities.slices().map(squares).fold(0, i32::max) as u32).sqrt()
}

struct Air<'a, 's, 'v> {
    field: Field<'a>,
    statuses: &'a Query<'s, &'static Statuses>,
    velocities: &'a Query<'v, &'static Velocity>,
    /// The game time that a tick covers.
    ticks: f32,
    /// The length of the longest step that a body last took.
    stride: f32,
}

impl Air<'_, '_, '_> {
    /// Takes a bullet through one tick, and tells whether that is the end of it.
    #[inline]
    fn fly<'a>(
        &self,
        bullet: &mut Bullet,
        spec: &'a BulletSpec,
        (at, facing): (&mut Vec2, &mut Vec2),
        queue: &mut Vec<QueuedEffect>,
        crowded: &mut Vec<Blast<'a>>,
    ) -> bool {
        let Field { book, index, .. } = self.field;
        if let Some(prey) = bullet.homes_on().and_then(|prey| index.get(prey)) {
            *facing = (prey.position - *at).normalize_or(*facing);
        }
        let (facing, is_unflown) = (*facing, bullet.flown(spec) == 0.0);
        let length = bullet.spend_range(book.per_tick(spec.speed) * self.ticks);
        let (is_new, mut queue) = (is_unflown && length > 0.0, |effect| queue.push(effect));
        let stopped = !is_new && self.meet_runners(bullet, spec, *at, facing, &mut queue)
            || self.sweep(bullet, spec, at, facing, length, &mut queue);
        if !stopped && bullet.range_left() > 0.0 {
            return false;
        }
        if spec.blast > 0.0 {
            let bodies = index.bodies_around(*at, spec.blast + book.widest());
            if Allowance::is_crowded(bodies, spec.effects.len()) {
                crowded.push(Blast { bodies, bullet: *bullet, spec, at: *at, facing });
            } else {
                self.explode(bullet, spec, *at, facing, &mut queue);
            }
        }
        bullet.cause(*at, facing).finish(book.tables(), &spec.effects, None, queue);
        true
    }

    fn mask(&self, bullet: &Bullet, spec: &BulletSpec) -> Filter {
        self.field.mask(bullet.origin().side(), spec.filter)
    }

    fn can_hit(&self, bullet: &Bullet, spec: &BulletSpec, found: &Found) -> bool {
        self.field.may_touch(bullet.origin(), spec.filter, found)
            && self.statuses.get(found.entity).is_some_and(|statuses| statuses.is_alive())
    }

    /// Moves the bullet over the whole of its step, meeting things in the order in which they lie,
    /// so that no speed lets it tunnel. Tells whether something stopped it.
    fn sweep(
        &self,
        bullet: &mut Bullet,
        spec: &BulletSpec,
        at: &mut Vec2,
        facing: Vec2,
        length: f32,
        queue: &mut impl FnMut(QueuedEffect),
    ) -> bool {
        let from = *at;
        let (to, terrain) = (from + facing * length, self.field.terrain);
        let wall = match bullet.is_high() {
            true => terrain.air().cast(from, to),
            false => terrain.shots().cast_on(from, to, bullet.flown(spec) - length),
        };
        *at = from + facing * wall.map_or(length, |wall| max(wall * length - SKIN, 0.0));
        while let Some((unit, fraction)) = self.first_unit(bullet, spec, from, *at) {
            let impact = from.lerp(*at, fraction);
            if self.hit(bullet, spec, unit, (impact, facing), queue) {
                *at = impact;
                return true;
            }
        }
        if wall.is_some()
            && spec.blast == 0.0
            && let Some(building) = self.building_at(bullet, spec, *at)
            && !bullet.passes_by(building)
        {
            bullet.cause(*at, facing).touch(
                self.field.book.tables(),
                &spec.effects,
                building,
                queue,
            );
        }
        wall.is_some()
    }

    /// Meets the units whose last step took them right through the bullet, which stood still for
    /// it. Tells whether one stopped it.
    fn meet_runners(
        &self,
        bullet: &mut Bullet,
        spec: &BulletSpec,
        at: Vec2,
        facing: Vec2,
        queue: &mut impl FnMut(QueuedEffect),
    ) -> bool {
        // A shorter step cannot clear a bullet that it does more than graze.
        if self.stride <= self.field.book.narrowest() + spec.radius {
            return false;
        }
        let (mask, mut runners) = (self.mask(bullet, spec), SmallVec::<[Entity; 4]>::new());
        let pick = |choices| self.field.clock.pick(bullet.source().index(), choices);
        self.field.index.for_some_touching(at, self.stride + spec.radius, mask, pick, |found| {
            let step = self.velocities.get(found.entity).map_or(Vec2::ZERO, |it| it.0 * self.ticks);
            let (to, touch) = (found.position, found.radius + spec.radius);
            if step.length() > touch
                && segment_hits_circle(to - step, to, at, touch).is_some()
                && self.is_in_the_way(bullet, spec, &found)
                && (bullet.is_high() || self.field.terrain.shots().is_clear(at, to))
            {
                runners.push(found.entity);
            }
        });
        runners.into_iter().any(|unit| self.hit(bullet, spec, unit, (at, facing), queue))
    }

    /// Queues what the bullet does to a unit that it meets, and tells whether that stops it.
    fn hit(
        &self,
        bullet: &mut Bullet,
        spec: &BulletSpec,
        unit: Entity,
        (impact, facing): (Vec2, Vec2),
        queue: &mut impl FnMut(QueuedEffect),
    ) -> bool {
        let flies_on = bullet.pierce(spec, unit);
        if flies_on || spec.blast == 0.0 {
            bullet.cause(impact, facing).touch(
                self.field.book.tables(),
                &spec.effects,
                unit,
                queue,
            );
        }
        !flies_on
    }

    fn is_in_the_way(&self, bullet: &Bullet, spec: &BulletSpec, found: &Found) -> bool {
        found.entity != bullet.source()
            && (bullet.is_high() || !is_building(found))
            && !bullet.passes_by(found.entity)
            && !bullet.has_pierced(found.entity)
            && self.can_hit(bullet, spec, found)
    }

    fn first_unit(
        &self,
        bullet: &Bullet,
        spec: &BulletSpec,
        from: Vec2,
        to: Vec2,
    ) -> Option<(Entity, f32)> {
        let is_met = |found: &Found| self.is_in_the_way(bullet, spec, found);
        let first =
            self.field.index.first_along(from, to, spec.radius, self.mask(bullet, spec), is_met);
        first.map(|(found, fraction)| (found.entity, fraction))
    }

    /// The building whose wall the bullet has just met.
    fn building_at(&self, bullet: &Bullet, spec: &BulletSpec, at: Vec2) -> Option<Entity> {
        let Field { book, index, .. } = self.field;
        let kinds = 1 << Kind::Building as u32;
        let mask = book.alliances().mask(bullet.origin().side(), spec.filter, kinds);
        let met = |found: &Found| gap(at, found) <= 2.0 * SKIN && self.can_hit(bullet, spec, found);
        index.nearest(at, 1.5 * book.widest() + 1.0, mask, met).map(|found| found.entity)
    }

    fn explode(
        &self,
        bullet: &Bullet,
        spec: &BulletSpec,
        at: Vec2,
        facing: Vec2,
        queue: &mut impl FnMut(QueuedEffect),
    ) {
        let Field { book, index, .. } = self.field;
        // A building's corner is further from its centre than its radius.
        index.for_each_touching(
            at,
            spec.blast + 0.5 * book.widest(),
            self.mask(bullet, spec),
            |found| {
                if gap(at, &found) <= spec.blast && self.can_hit(bullet, spec, &found) {
                    let away = (nearest_point(at, &found) - at).normalize_or(facing);
                    bullet.cause(at, away).touch(
                        book.tables(),
                        &spec.effects,
                        found.entity,
                        &mut *queue,
                    );
                }
            },
        );
    }
}
