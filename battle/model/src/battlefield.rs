//! What a system needs in order to find units and to tell whom they may target.

use std::fmt;

use retick::Lookup;
use retick::prelude::*;

use crate::crowd::{Body, Filter as Mask, Found, SpatialIndex};
use crate::data::{Filter, SkillId};
use crate::effects::{Allowance, Source};
use crate::fog;
use crate::map::{Screen, Terrain, Walls};
use crate::math::Vec2;
use crate::reach::{is_building, nearest_point};
use crate::rulebook::{Clock, Rulebook, Side};
use crate::seams::{Candidate, Seams, Targeting};
use crate::unit::{SecondaryStats, Statuses, Unit};
use crate::vision::Vision;

/// A system's parameter for searching the fight. [`view`](Self::view) opens it.
#[derive(SystemParam)]
pub struct Battlefield<'w> {
    book: Const<'w, Rulebook>,
    seams: Option<Const<'w, Seams>>,
    time: Res<'w, Time>,
    index: Cache<'w, SpatialIndex>,
    terrain: Cache<'w, Terrain>,
    lookup: Lookup<'w>,
    bodies: Query<'w, (), With<Body>>,
}

impl Battlefield<'_> {
    /// The effects that one system may queue for crowds in this tick. A partial world has as many as
    /// the whole.
    pub fn allowance(&self) -> Allowance {
        Allowance::new(self.index.len() + self.bodies.left_out())
    }

    /// The field in this tick, to share among the threads of a loop.
    pub fn view(&self) -> Field<'_> {
        Field {
            book: &self.book,
            clock: self.book.clock(&self.time),
            index: &self.index,
            walls: self.terrain.walls(),
            terrain: &self.terrain,
            targeting: self.seams.as_ref().and_then(|seams| seams.targeting.as_deref()),
            lookup: self.lookup,
            vision: self.book.scenario.fog.then(|| self.lookup.resource()).flatten(),
        }
    }
}

impl fmt::Debug for Battlefield<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Battlefield").finish_non_exhaustive()
    }
}

/// The fight as a deciding or striking unit sees it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// The tables and the scenario.
    pub book: &'a Rulebook,
    /// The game time that this tick covers.
    pub clock: Clock,
    /// The living units, by place.
    pub index: &'a SpatialIndex,
    /// What stops walkers: walls, buildings and some terrain.
    pub walls: &'a Walls,
    /// The ground, with what stops shots and sight.
    pub terrain: &'a Terrain,
    targeting: Option<&'a Targeting>,
    lookup: Lookup<'a>,
    vision: Option<&'a Vision>,
}

impl<'a> Field<'a> {
    /// Narrows a search of the index to the teams that `filter` could let through.
    #[inline]
    pub fn mask(&self, side: Side, filter: Filter) -> Mask {
        self.book.alliances().mask(side, filter, u32::MAX)
    }

    /// Whether a unit may choose `found` as the target of a skill that has this filter.
    #[inline]
    pub fn may_aim(
        &self,
        side: Side,
        filter: Filter,
        skill: Option<SkillId>,
        found: &Found,
    ) -> bool {
        self.passes(side, filter, found)
            && self.gets_to(skill, found)
            && self.is_revealed(side, found)
            && self.allows_aim(side.entity(), skill, found.entity)
    }

    /// Whether an area, a bullet or an aura that has this filter touches `found` when it meets it.
    #[inline]
    pub fn may_touch(&self, source: &Source, filter: Filter, found: &Found) -> bool {
        let (side, skill, target) = (source.side(), source.skill(), found.entity);
        self.passes(side, filter, found)
            && self.gets_to(skill, found)
            && self.allows(Candidate { source: side.entity(), target, skill, is_aimed: false })
    }

    /// Whether a skill gets to a unit where that is, on the ground or in the air.
    #[inline]
    pub fn gets_to(&self, skill: Option<SkillId>, found: &Found) -> bool {
        skill.is_none_or(|skill| self.book.tables.skills[skill].reaches.gets_to(found.flies()))
    }

    /// Whether nothing on the ground hides `found` from a unit that is at `from`.
    #[inline]
    pub fn sees(&self, unit: Entity, from: Vec2, found: &Found) -> bool {
        self.is_clear(self.terrain.sight(), unit, from, found)
    }

    /// Whether nothing on the ground stops a shot or a blow at `found` from a unit that is at `from`.
    #[inline]
    pub fn has_shot(&self, unit: Entity, from: Vec2, found: &Found) -> bool {
        self.is_clear(self.terrain.shots(), unit, from, found)
    }

    /// A building's own cells do not count, and a line to or from a flyer passes over everything.
    #[inline]
    fn is_clear(&self, screen: Screen, unit: Entity, from: Vec2, found: &Found) -> bool {
        let stop = screen.cast(from, nearest_point(from, found));
        stop.is_none_or(|stop| is_building(found) && stop > 0.99)
            || found.flies()
            || self.index.get(unit).is_some_and(|it| it.flies())
    }

    /// Whether a unit's team sees `found`. Without fog it always does.
    #[inline]
    pub fn is_revealed(&self, side: Side, found: &Found) -> bool {
        self.vision.is_none_or(|vision| fog::reveals(vision, self.lookup, side.team, found))
    }

    /// A unit's secondary stats, if a buff or an item modifies them. `statuses` are its own.
    #[inline]
    pub fn secondary_stats(&self, unit: Entity, statuses: Statuses) -> Option<&'a SecondaryStats> {
        (statuses.flags & Statuses::SECONDARY != 0).then(|| self.lookup.get(unit)).flatten()
    }

    /// Whether the game's own targeting lets one unit choose another, whatever their teams.
    #[inline]
    pub fn allows_aim(&self, source: Entity, skill: Option<SkillId>, target: Entity) -> bool {
        self.allows(Candidate { source, target, skill, is_aimed: true })
    }

    #[inline]
    fn passes(&self, side: Side, filter: Filter, found: &Found) -> bool {
        let owner = || self.lookup.get::<Unit>(found.entity).map(|unit| unit.owner);
        self.book.alliances().admits(side, filter, found, owner)
    }

    #[inline]
    fn allows(&self, candidate: Candidate) -> bool {
        self.targeting.is_none_or(|rule| rule(self.lookup, &candidate))
    }
}

impl fmt::Debug for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Field").field("clock", &self.clock).finish_non_exhaustive()
    }
}
