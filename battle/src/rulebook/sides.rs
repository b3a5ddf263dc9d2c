//! Who is whose enemy.

use retick::prelude::*;

use crate::crowd::{Filter as Mask, Found};
use crate::data::{Filter, Kind, Team, TeamId, limits};
use crate::unit::Unit;

/// All that hostility depends on.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Side")]
pub(crate) struct Side {
    pub(crate) entity: Entity,
    pub(crate) owner: u32,
    pub(crate) team: TeamId,
}

impl Side {
    #[inline]
    pub(crate) fn of(entity: Entity, unit: &Unit) -> Self {
        Self { entity, owner: unit.owner, team: unit.team }
    }
}

/// The alliances, as a bit for each team.
pub(crate) struct Sides {
    /// Each team with its allies.
    friends: [u32; limits::TEAMS],
    free_for_all: u32,
}

impl Sides {
    /// A bit for each kind that can be hit.
    pub(crate) const FIGHTERS: u32 = !(1 << Kind::Npc as u32);

    pub(super) fn new(teams: &[Team]) -> Self {
        let mut sides = Self { friends: std::array::from_fn(|team| 1 << team), free_for_all: 0 };
        for (index, team) in teams.iter().enumerate() {
            sides.free_for_all |= u32::from(team.free_for_all) << index;
            for ally in &team.allies {
                sides.friends[index] |= 1 << ally.0;
                sides.friends[usize::from(ally.0)] |= 1 << index;
            }
        }
        sides
    }

    /// `owner` is asked only within a free-for-all team.
    #[inline]
    fn is_hostile(&self, side: Side, team: u8, owner: impl FnOnce() -> Option<u32>) -> bool {
        if team == side.team.0 {
            self.free_for_all >> team & 1 != 0 && owner() != Some(side.owner)
        } else {
            self.friends[usize::from(side.team.0)] >> team & 1 == 0
        }
    }

    pub(crate) fn is_enemy(&self, side: Side, other: &Unit) -> bool {
        other.kind != Kind::Npc && self.is_hostile(side, other.team.0, || Some(other.owner))
    }

    /// The bodies of these kinds that `filter` could let through; [`Self::admits`] has the last word.
    #[inline]
    pub(crate) fn mask(&self, side: Side, filter: Filter, kinds: u32) -> Mask {
        let friends = self.friends[usize::from(side.team.0)];
        let teams = match filter {
            Filter::Enemies => !friends | self.free_for_all & 1 << side.team.0,
            Filter::Allies => friends,
            _ => u32::MAX,
        };
        Mask::new(teams, kinds & Self::FIGHTERS)
    }

    #[inline]
    pub(crate) fn admits(
        &self,
        side: Side,
        filter: Filter,
        found: &Found,
        units: &Query<&Unit>,
    ) -> bool {
        let owner = || units.get(found.entity).map(|unit| unit.owner);
        found.kind != Kind::Npc as u8
            && match filter {
                Filter::Enemies => self.is_hostile(side, found.team, owner),
                Filter::Allies => !self.is_hostile(side, found.team, owner),
                Filter::Others => found.entity != side.entity,
                _ => true,
            }
    }
}
