//! Bullets in flight.

use retick::prelude::*;
use smallvec::SmallVec;

use super::{Allowance, Application, CROWDED, Cause, Effects, Source};
use crate::crowd::{Found, Position, SpatialIndex, Velocity};
use crate::data::{BulletSpec, Effect, EffectId, Kind, TeamId, limits};
use crate::events::BattleEvent;
use crate::map::{Terrain, Walls};
use crate::math::{Vec2, max, min, segment_hits_circle};
use crate::rulebook::{Rulebook, Sides, gap, is_building, nearest_point};
use crate::unit::{Facing, Statuses, Unit};

const PIERCE: usize = limits::PIERCE as usize;
/// How far short of a wall a bullet stops, so that what follows from it starts on open ground.
const SKIN: f32 = 1.0 / 64.0;

/// A bullet. It also has a [`Position`] and a [`Facing`].
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Bullet")]
pub struct Bullet {
    source: Source,
    homes_on: Option<Entity>,
    /// The units that it has passed through, so that it hits none twice.
    pierced: [Option<Entity>; PIERCE],
    range_left: f32,
    effect: EffectId,
    triggered: bool,
}

impl Bullet {
    pub(super) fn new(effect: EffectId, spec: &BulletSpec, cause: &Cause, aimed: Entity) -> Self {
        let Cause { source, triggered, .. } = *cause;
        let homes_on = (spec.homing && aimed != source.entity()).then_some(aimed);
        Self {
            source,
            homes_on,
            pierced: [None; PIERCE],
            range_left: spec.range,
            effect,
            triggered,
        }
    }

    /// Its row in the effects table.
    pub fn effect(&self) -> EffectId {
        self.effect
    }

    /// Who fired it.
    pub fn source(&self) -> Entity {
        self.source.entity()
    }

    /// The team of whoever fired it.
    pub fn team(&self) -> TeamId {
        self.source.side.team
    }
}

/// Moves each bullet, and queues what it does to all that it meets for the next tick.
#[expect(clippy::too_many_arguments, reason = "a system's parameters declare its access")]
pub(crate) fn fly(
    mut bullets: Query<(Entity, &mut Bullet, &mut Position, &mut Facing)>,
    mut effects: ResMut<Effects>,
    mut commands: Commands,
    mut events: EventWriter<BattleEvent>,
    (units, statuses): (Query<&'static Unit>, Query<&'static Statuses>),
    velocities: Query<&'static Velocity>,
    (index, terrain): (Cache<SpatialIndex>, Cache<Terrain>),
    book: Const<Rulebook>,
    time: Res<Time>,
) {
    let (walls, ticks) = (terrain.walls(), time.delta().as_f32());
    if bullets.is_empty() {
        return;
    }
    let (units, statuses, velocities) = (&units, &statuses, &velocities);
    let stride = top_speed(velocities) * ticks;
    let air = Air { book: &book, index: &index, walls, units, statuses, velocities, ticks, stride };
    let mut crowded = Vec::new();
    let sinks = ((&mut effects.queue, &mut crowded), &mut commands, &mut events);
    bullets.par_for_each_with(
        sinks,
        |(entity, bullet, at, facing), ((queue, crowded), commands, events)| {
            let Effect::Bullet(spec) = &book.tables.effects[bullet.effect].effect else { return };
            if let Some(prey) = bullet.homes_on.and_then(|prey| index.get(prey)) {
                facing.0 = (prey.position - at.0).normalize_or(facing.0);
            }
            let length = min(book.per_tick(spec.speed) * ticks, bullet.range_left);
            let is_new = length > 0.0 && bullet.range_left == spec.range;
            bullet.range_left -= length;
            let mut queue = |application| queue.push(application);
            let stopped = !is_new && air.meet_runners(bullet, spec, at.0, facing.0, &mut queue)
                || air.sweep(bullet, spec, &mut at.0, facing.0, length, &mut queue);
            if stopped || bullet.range_left <= 0.0 {
                if spec.blast > 0.0 {
                    match index.bodies_around(at.0, spec.blast + book.widest) {
                        0..=CROWDED => air.explode(bullet, spec, at.0, facing.0, &mut queue),
                        bodies => crowded.push((bodies, *bullet, spec, at.0, facing.0)),
                    }
                    events.send(BattleEvent::Exploded { at: at.0, radius: spec.blast });
                }
                air.cause(bullet, at.0, facing.0).finish(&book.tables, &spec.effects, None, queue);
                commands.despawn(entity);
            }
        },
    );
    let mut allowance = Allowance::new(index.len());
    for (bodies, bullet, spec, at, facing) in crowded {
        allowance.spend(bodies, &mut effects.queue, |queue| {
            air.explode(&bullet, spec, at, facing, &mut |it| queue.push(it));
        });
    }
    allowance.report(&mut events);
}

/// The speed of the fastest body.
fn top_speed(velocities: &Query<&'static Velocity>) -> f32 {
    // The bits of a square sort as the square does, and a maximum of integers is vectorised.
    let squares = |all: &[Velocity]| {
        all.iter().fold(0, |most, it| (it.0.length_squared().to_bits() as i32).max(most))
    };
    f32::from_bits(velocities.slices().map(squares).fold(0, i32::max) as u32).sqrt()
}

struct Air<'a, 'u, 's, 'v> {
    book: &'a Rulebook,
    index: &'a SpatialIndex,
    walls: &'a Walls,
    units: &'a Query<'u, &'static Unit>,
    statuses: &'a Query<'s, &'static Statuses>,
    velocities: &'a Query<'v, &'static Velocity>,
    /// The game time that a tick covers.
    ticks: f32,
    /// The length of the longest step that a body last took.
    stride: f32,
}

impl Air<'_, '_, '_, '_> {
    fn cause(&self, bullet: &Bullet, at: Vec2, facing: Vec2) -> Cause {
        Cause { triggered: bullet.triggered, ..Cause::new(bullet.source, at, facing) }
    }

    fn can_hit(&self, bullet: &Bullet, spec: &BulletSpec, found: &Found) -> bool {
        self.book.sides.admits(bullet.source.side, spec.filter, found, self.units)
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
        queue: &mut impl FnMut(Application),
    ) -> bool {
        let (from, tables) = (*at, &self.book.tables);
        let wall = self.walls.cast(from, from + facing * length);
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
        {
            self.cause(bullet, *at, facing).touch(tables, &spec.effects, building, queue);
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
        queue: &mut impl FnMut(Application),
    ) -> bool {
        // A shorter step cannot clear a bullet that it does more than graze.
        if self.stride <= self.book.narrowest + spec.radius {
            return false;
        }
        let mask = self.book.sides.mask(bullet.source.side, spec.filter, Sides::FIGHTERS);
        let mut runners = SmallVec::<[Entity; 4]>::new();
        self.index.for_each_touching(at, self.stride + spec.radius, mask, |found| {
            let step = self.velocities.get(found.entity).map_or(Vec2::ZERO, |it| it.0 * self.ticks);
            let (to, touch) = (found.position, found.radius + spec.radius);
            if step.length() > touch
                && segment_hits_circle(to - step, to, at, touch).is_some()
                && self.is_in_the_way(bullet, spec, &found)
                && self.walls.line_of_sight(at, to)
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
        queue: &mut impl FnMut(Application),
    ) -> bool {
        let free = bullet.pierced[..spec.pierce as usize].iter().position(Option::is_none);
        if free.is_some() || spec.blast == 0.0 {
            self.cause(bullet, impact, facing).touch(&self.book.tables, &spec.effects, unit, queue);
        }
        let Some(free) = free else { return true };
        bullet.pierced[free] = Some(unit);
        bullet.homes_on = bullet.homes_on.filter(|&prey| prey != unit);
        false
    }

    fn is_in_the_way(&self, bullet: &Bullet, spec: &BulletSpec, found: &Found) -> bool {
        found.entity != bullet.source()
            && !is_building(found)
            && !bullet.pierced.contains(&Some(found.entity))
            && self.can_hit(bullet, spec, found)
    }

    fn first_unit(
        &self,
        bullet: &Bullet,
        spec: &BulletSpec,
        from: Vec2,
        to: Vec2,
    ) -> Option<(Entity, f32)> {
        let mask = self.book.sides.mask(bullet.source.side, spec.filter, Sides::FIGHTERS);
        let mut first: Option<(Entity, f32)> = None;
        self.index.for_each_along(from, to, spec.radius, mask, |found, fraction| {
            if first.is_none_or(|(_, least)| fraction < least)
                && self.is_in_the_way(bullet, spec, &found)
            {
                first = Some((found.entity, fraction));
            }
        });
        first
    }

    /// The building whose wall the bullet has just met.
    fn building_at(&self, bullet: &Bullet, spec: &BulletSpec, at: Vec2) -> Option<Entity> {
        let kinds = 1 << Kind::Building as u32;
        let mask = self.book.sides.mask(bullet.source.side, spec.filter, kinds);
        let met = |found: &Found| gap(at, found) <= 2.0 * SKIN && self.can_hit(bullet, spec, found);
        self.index.nearest(at, 1.5 * self.book.widest + 1.0, mask, met).map(|found| found.entity)
    }

    fn explode(
        &self,
        bullet: &Bullet,
        spec: &BulletSpec,
        at: Vec2,
        facing: Vec2,
        queue: &mut impl FnMut(Application),
    ) {
        let mask = self.book.sides.mask(bullet.source.side, spec.filter, Sides::FIGHTERS);
        // A building's corner is further from its centre than its radius.
        self.index.for_each_touching(at, spec.blast + 0.5 * self.book.widest, mask, |found| {
            if gap(at, &found) <= spec.blast && self.can_hit(bullet, spec, &found) {
                let away = (nearest_point(at, &found) - at).normalize_or(facing);
                let cause = self.cause(bullet, at, away);
                cause.touch(&self.book.tables, &spec.effects, found.entity, &mut *queue);
            }
        });
    }
}
