//! Who is whose enemy.

use retick::prelude::*;

use crate::crowd::{Filter as Mask, Found};
use crate::data::{Filter, Kind, Team, TeamId, limits};
use crate::unit::Unit;

/// A unit, with all that its hostility depends on.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Side")]
pub struct Side {
    pub(crate) entity: Entity,
    pub(crate) owner: u32,
    pub(crate) team: TeamId,
}

impl Side {
    /// The side of the unit `entity`.
    #[inline]
    pub fn of(entity: Entity, unit: &Unit) -> Self {
        Self { entity, owner: unit.owner, team: unit.team }
    }

    /// The unit.
    #[inline]
    pub fn entity(self) -> Entity {
        self.entity
    }

    /// Its team.
    pub fn team(self) -> TeamId {
        self.team
    }
}

/// Who is allied with whom. A system reads it from the [`Rulebook`](crate::Rulebook).
#[derive(Clone, Debug)]
pub struct Alliances {
    /// Each team with its allies.
    friends: [u32; limits::TEAMS],
    free_for_all: u32,
    /// A bit for each team of the scenario. The index shares its labels between teams, so a search
    /// that asked for teams that do not exist could not skip its own side.
    existing: u32,
}

impl Alliances {
    /// A bit for each kind that can be hit.
    pub(crate) const FIGHTERS: u32 = !(1 << Kind::Npc as u32);

    pub(super) fn new(teams: &[Team]) -> Self {
        let mut alliances =
            Self { friends: std::array::from_fn(|team| 1 << team), free_for_all: 0, existing: 0 };
        for (index, team) in teams.iter().enumerate() {
            alliances.existing |= 1 << index;
            alliances.free_for_all |= u32::from(team.free_for_all) << index;
            for ally in &team.allies {
                alliances.friends[index] |= 1 << ally.0;
                alliances.friends[usize::from(ally.0)] |= 1 << index;
            }
        }
        alliances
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

    /// Whether two teams are allies. A team is its own ally.
    pub fn are_allied(&self, a: TeamId, b: TeamId) -> bool {
        let friends = self.friends.get(usize::from(a.0)).and_then(|it| it.checked_shr(b.0.into()));
        friends.is_some_and(|friends| friends & 1 != 0)
    }

    /// A number below 64 that allies share, so that they make way for each other. A team whose
    /// allies are at war among themselves may have another number than some of them.
    #[inline]
    pub fn party(&self, unit: &Unit) -> u8 {
        if self.free_for_all >> unit.team.0 & 1 != 0 {
            return 32 + (unit.owner % 32) as u8;
        }
        let friends = self.friends[usize::from(unit.team.0)];
        let first = friends.trailing_zeros() as u8;
        if self.friends[usize::from(first)] & !friends == 0 { first } else { unit.team.0 }
    }

    /// Whether two units would fight each other. An NPC is nobody's enemy, and in a free-for-all
    /// team the units of different players are enemies.
    pub fn are_enemies(&self, a: &Unit, b: &Unit) -> bool {
        let is_hostile = if a.team == b.team {
            self.free_for_all >> a.team.0 & 1 != 0 && a.owner != b.owner
        } else {
            !self.are_allied(a.team, b.team)
        };
        is_hostile && a.kind != Kind::Npc && b.kind != Kind::Npc
    }

    pub(crate) fn is_enemy(&self, side: Side, other: &Unit) -> bool {
        other.kind != Kind::Npc && self.is_hostile(side, other.team.0, || Some(other.owner))
    }

    /// Narrows a search to the bodies that `filter` could let through, of the kinds whose bits are set.
    /// A [`Field`](crate::Field) has the last word on each.
    #[inline]
    pub fn mask(&self, side: Side, filter: Filter, kinds: u32) -> Mask {
        let friends = self.friends[usize::from(side.team.0)];
        let teams = match filter {
            Filter::Enemies => !friends & self.existing | self.free_for_all & 1 << side.team.0,
            Filter::Allies => friends,
            Filter::Others | Filter::All => u32::MAX,
        };
        Mask::new(teams, kinds & Self::FIGHTERS)
    }

    #[inline]
    pub(crate) fn admits(
        &self,
        side: Side,
        filter: Filter,
        found: &Found,
        owner: impl FnOnce() -> Option<u32>,
    ) -> bool {
        found.kind != Kind::Npc as u8
            && match filter {
                Filter::Enemies => self.is_hostile(side, found.team, owner),
                Filter::Allies => !self.is_hostile(side, found.team, owner),
                Filter::Others => found.entity != side.entity,
                Filter::All => true,
            }
    }
}
