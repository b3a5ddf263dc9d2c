//! What a unit can tell of the others.

use retick::prelude::*;

use crate::crowd::{Found, SpatialIndex, Velocity, Watch};
use crate::data::{Filter, Status};
use crate::effects::Buffs;
use crate::map::{Terrain, Walls};
use crate::math::Vec2;
use crate::nav::Route;
use crate::rulebook::{Clock, Profile, Rulebook, Side, gap, sees};
use crate::unit::Unit;

/// Within this many cells, trying every enemy is quicker than a search that skips the hidden ones.
const NEAR_SIGHT: f32 = 16.0;

#[derive(SystemParam)]
pub(crate) struct Surroundings<'w> {
    book: Const<'w, Rulebook>,
    time: Res<'w, Time>,
    buffs: Res<'w, Buffs>,
    index: Cache<'w, SpatialIndex>,
    terrain: Cache<'w, Terrain>,
    units: Query<'w, &'static Unit>,
    routes: Query<'w, &'static Route>,
    velocities: Query<'w, &'static Velocity>,
}

impl<'w> Surroundings<'w> {
    pub(super) fn senses(&self) -> Senses<'_, 'w> {
        let Self { book, time, buffs, index, terrain, units, routes, velocities } = self;
        Senses {
            book,
            clock: book.clock(time),
            buffs,
            index,
            walls: terrain.walls(),
            units,
            routes,
            velocities,
        }
    }
}

pub(super) struct Senses<'a, 'w> {
    pub(super) book: &'a Rulebook,
    pub(super) clock: Clock,
    pub(super) index: &'a SpatialIndex,
    pub(super) walls: &'a Walls,
    pub(super) routes: &'a Query<'w, &'static Route>,
    pub(super) velocities: &'a Query<'w, &'static Velocity>,
    buffs: &'a Buffs,
    units: &'a Query<'w, &'static Unit>,
}

impl Senses<'_, '_> {
    /// The unit, if it is alive and an enemy.
    #[inline]
    pub(super) fn enemy(&self, side: Side, unit: Option<Entity>) -> Option<Found> {
        let found = self.index.get(unit?)?;
        self.book.sides.admits(side, Filter::Enemies, &found, self.units).then_some(found)
    }

    /// The living source of the latest taunt.
    pub(super) fn taunter(&self, side: Side) -> Option<Found> {
        let rows = &self.book.tables.buffs;
        let on_it = self.buffs.on(side.entity);
        let taunts = on_it.filter(|active| rows[active.buff()].statuses.contains(&Status::Taunt));
        taunts.filter_map(|taunt| self.enemy(side, Some(taunt.source()))).last()
    }

    /// The enemy to go for: the one that it is already fighting, else the nearest within reach,
    /// else the nearest in sight.
    #[inline(never)]
    pub(super) fn look(
        &self,
        side: Side,
        at: Vec2,
        profile: &Profile,
        current: Option<Found>,
    ) -> Option<Found> {
        let in_reach = |found: &Found| gap(at, found) <= profile.reach;
        if let Some(current) = current.filter(|it| in_reach(it) && sees(self.walls, at, it)) {
            return Some(current);
        }
        let sides = &self.book.sides;
        let mask = sides.mask(side, Filter::Enemies, profile.targets);
        let is_enemy = |found: &Found| sides.admits(side, Filter::Enemies, found, self.units);
        let is_seen = |found: &Found| sees(self.walls, at, found);
        let visible = |found: &Found| is_enemy(found) && is_seen(found);
        let is_piled = self.index.is_pile_at(at);
        // The nearest is seldom further than the one that it has, and a short search is quicker.
        let within = |range| {
            if range <= NEAR_SIGHT && !is_piled {
                return self.index.nearest(at, range, mask, visible);
            }
            let (walls, wants, sees) = (self.walls, &is_enemy, &is_seen);
            let watch = Watch { eye: at, range, filter: mask, walls, wants, sees };
            let kept = || current.filter(|it| at.distance(it.position) <= range && visible(it));
            self.index.nearest_seen(watch, || at + self.glance(side.entity) * range).or_else(kept)
        };
        let known =
            current.map(|it| at.distance(it.position) * 1.001).filter(|&it| it < profile.sight);
        let nearest = known.and_then(within).or_else(|| within(profile.sight))?;
        // A wider unit can be within reach though its centre is further off.
        let further = crate::math::min(profile.reach + self.index.largest_radius(), profile.sight);
        if in_reach(&nearest) || at.distance_squared(nearest.position) > further * further {
            return Some(nearest);
        }
        let wider = self.index.nearest(at, further, mask, |it| in_reach(it) && visible(it));
        wider.or(Some(nearest))
    }

    /// A point of the square from -1 to 1, which differs from unit to unit and from turn to turn.
    fn glance(&self, unit: Entity) -> Vec2 {
        let bits = (u64::from(self.clock.stamp()) << 32 | u64::from(unit.index())).to_le_bytes();
        let hash = twox_hash::XxHash3_64::oneshot(&bits);
        Vec2::new((hash as i16).into(), ((hash >> 16) as i16).into()) / 32768.0
    }
}
