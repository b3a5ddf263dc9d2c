//! What a unit can tell of the others.

use std::fmt;

use retick::prelude::*;
use retick_battle_model::crowd::{Found, Watch};
use retick_battle_model::data::{Filter, Status};
use retick_battle_model::math::{Vec2, min};
use retick_battle_model::nav::Route;
use retick_battle_model::reach::gap;
use retick_battle_model::{ActiveOrder, Battlefield, Buffs, Field, Profile, Side, Statuses, Unit};

/// Within this many cells, trying every enemy is quicker than a search that skips the hidden ones.
const NEAR_SIGHT: f32 = 16.0;

/// All that a decision reads of other units.
#[derive(SystemParam)]
pub struct Perception<'w> {
    battlefield: Battlefield<'w>,
    buffs: Res<'w, Buffs>,
    routes: Query<'w, &'static Route>,
    orders: Query<'w, &'static ActiveOrder>,
    pub(super) workers: Workers<'w>,
}

impl<'w> Perception<'w> {
    pub(super) fn senses(&self) -> Senses<'_, 'w> {
        let Self { battlefield, buffs, routes, orders, .. } = self;
        Senses { field: battlefield.view(), buffs, routes, orders }
    }
}

impl fmt::Debug for Perception<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Perception").finish_non_exhaustive()
    }
}

pub(super) struct Senses<'a, 'w> {
    pub(super) field: Field<'a>,
    routes: &'a Query<'w, &'static Route>,
    pub(super) orders: &'a Query<'w, &'static ActiveOrder>,
    buffs: &'a Buffs,
}

impl<'a> Senses<'a, '_> {
    #[inline]
    pub(super) fn profile(&self, unit: &Unit) -> &'a Profile {
        self.field.book.profile(unit.character())
    }

    /// The profile of a unit's character, with the sight and reach that its modifiers give it.
    /// `spare` holds it if the unit has any.
    #[inline(always)]
    pub(super) fn modified<'p>(
        &self,
        entity: Entity,
        profile: &'p Profile,
        statuses: Statuses,
        spare: &'p mut Option<Profile>,
    ) -> &'p Profile {
        let Some(stats) = self.field.secondary_stats(entity, statuses) else { return profile };
        let (skills, profile) = (&self.field.book.tables().skills, spare.insert(*profile));
        profile.sight = stats.sight;
        profile.reach = profile.attack.map_or(0.0, |attack| stats.range(&skills[attack]));
        profile
    }

    /// The unit that it remembers, if that is alive and its team still sees it.
    #[inline(always)]
    pub(super) fn recall(&self, side: Side, unit: Entity) -> Option<&'a Found> {
        self.field.index.find(unit).filter(|found| self.field.is_revealed(side, found))
    }

    /// The unit, if it is a living enemy that may be attacked.
    #[inline]
    pub(super) fn enemy(&self, side: Side, profile: &Profile, unit: Entity) -> Option<Found> {
        let found = self.field.index.get(unit)?;
        self.field.may_aim(side, Filter::Enemies, profile.attack, &found).then_some(found)
    }

    /// Whether a unit is going nowhere.
    pub(super) fn is_at_rest(&self, unit: Entity) -> bool {
        !self.routes.get(unit).is_some_and(Route::is_under_way)
    }

    /// The living source of the latest taunt.
    pub(super) fn taunter(&self, side: Side, profile: &Profile) -> Option<Found> {
        let (rows, on_it) = (&self.field.book.tables().buffs, self.buffs.on(side.entity()));
        let taunts = on_it.filter(|active| rows[active.buff()].statuses.contains(&Status::Taunt));
        taunts.filter_map(|taunt| self.enemy(side, profile, taunt.source())).last()
    }

    /// The enemy to go for: the one that it is already fighting, else the nearest within reach,
    /// else the nearest in sight.
    #[inline(never)]
    pub(super) fn look(
        &self,
        side: Side,
        at: Vec2,
        profile: &Profile,
        current: Option<&Found>,
    ) -> Option<Found> {
        let Field { book, index, terrain, .. } = self.field;
        let current = current
            .copied()
            .filter(|it| self.field.allows_aim(side.entity(), profile.attack, it.entity));
        let in_reach = |found: &Found| gap(at, found) <= profile.reach;
        let is_seen = |found: &Found| self.field.sees(side.entity(), at, found);
        if let Some(current) = current.filter(|it| in_reach(it) && is_seen(it)) {
            return Some(current);
        }
        let mask = book.alliances().mask(side, Filter::Enemies, profile.targets);
        let is_enemy =
            |found: &Found| self.field.may_aim(side, Filter::Enemies, profile.attack, found);
        let visible = |found: &Found| is_enemy(found) && is_seen(found);
        let is_piled = index.is_pile_at(at);
        // The nearest is seldom further than the one that it has, and a short search is quicker.
        let within = |range| {
            if range <= NEAR_SIGHT && !is_piled {
                return index.nearest(at, range, mask, visible);
            }
            let (wants, sees) = (&is_enemy, &is_seen);
            let walls = if profile.flies { terrain.air() } else { terrain.sight().solid() };
            let watch = Watch { eye: at, range, filter: mask, walls, wants, sees };
            let kept = || current.filter(|it| at.distance(it.position) <= range && visible(it));
            index.nearest_seen(watch, || at + self.glance(side.entity()) * range).or_else(kept)
        };
        let known =
            current.map(|it| at.distance(it.position) * 1.001).filter(|&it| it < profile.sight);
        let nearest = known.and_then(within).or_else(|| within(profile.sight))?;
        // A wider unit can be within reach though its centre is further off.
        let further = min(profile.reach + index.largest_radius(), profile.sight);
        if in_reach(&nearest) || at.distance_squared(nearest.position) > further * further {
            return Some(nearest);
        }
        index.nearest(at, further, mask, |it| in_reach(it) && visible(it)).or(Some(nearest))
    }

    /// A point of the square from -1 to 1, which differs from unit to unit and from turn to turn.
    fn glance(&self, unit: Entity) -> Vec2 {
        let bits = u64::from(self.field.clock.stamp()) << 32 | u64::from(unit.index());
        let hash = retick::digest(&bits.to_le_bytes());
        Vec2::new((hash as i16).into(), ((hash >> 16) as i16).into()) / 32768.0
    }
}
