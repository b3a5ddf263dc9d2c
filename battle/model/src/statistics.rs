//! Counts for reports.

use retick::prelude::*;

use crate::nav::NavLedger;
use crate::unit::{Mind, Statuses};

/// What has happened since the fight began. The counts are state, so they rewind with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Times that a unit took damage.
    pub hits: u64,
    /// Deaths.
    pub kills: u64,
    /// Skills and attacks started.
    pub casts: u64,
    /// Buffs that took hold, stacked or were renewed.
    pub buffs: u64,
    /// Bullets fired.
    pub bullets: u64,
    /// Paths found for single units.
    pub paths: u64,
    /// Revivals.
    pub revivals: u64,
}

impl Statistics {
    /// Those of a battle's world.
    pub fn of(world: &World) -> Self {
        let Tally { hits, kills, casts, buffs, bullets, revivals } =
            world.resource().copied().unwrap_or_default();
        let paths = world.resource::<NavLedger>().map_or(0, NavLedger::paths_found);
        Self { hits, kills, casts, buffs, bullets, paths, revivals }
    }
}

/// The counts that the `statistics` system keeps. [`Statistics`] shows them.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::Tally")]
#[non_exhaustive]
pub struct Tally {
    /// `Hit` events.
    pub hits: u64,
    /// `Died` events.
    pub kills: u64,
    /// `Cast` events.
    pub casts: u64,
    /// `BuffGained` events.
    pub buffs: u64,
    /// `Shot` events.
    pub bullets: u64,
    /// `Revived` events.
    pub revivals: u64,
}

/// How many units there are now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The living.
    pub alive: u32,
    /// Those of them that dealt or took damage in the last second of game time.
    pub engaged: u32,
}

impl Census {
    /// Counts them, by a pass over the units of a battle's world.
    pub fn of(world: &World) -> Self {
        let (now, second) = (world.time().now().raw() / Ticks::ONE.raw(), world.time().rate());
        let mut census = Self::default();
        for (mind, _) in world.query::<(&Mind, &Statuses)>().iter().filter(|it| it.1.is_alive()) {
            let ago = (now as u32 + 1).wrapping_sub(mind.fought);
            census.alive += 1;
            census.engaged += u32::from(mind.fought > 0 && ago <= second);
        }
        census
    }
}
