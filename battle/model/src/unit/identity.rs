//! Who a unit is.

use retick::prelude::*;
use retick_rewind::PlayerId;

use super::order::March;
use crate::data::{CharacterId, GroupId, Kind, Sex, SpawnOrder, TeamId};
use crate::math::Vec2;

/// What every unit has, and what seldom or never changes about it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Unit")]
#[repr(C)]
pub struct Unit {
    pub(crate) owner: u32,
    pub(crate) character: CharacterId,
    #[retick(refers_to = "battle::groups")]
    pub(crate) group: u16,
    pub(crate) team: TeamId,
    pub(crate) kind: Kind,
    pub(crate) sex: Sex,
    pub(crate) replaced: bool,
}

impl Unit {
    pub(crate) const NO_OWNER: u32 = u32::MAX;
    pub(crate) const NO_GROUP: u16 = u16::MAX;

    /// Its row in the characters table.
    #[inline]
    pub fn character(&self) -> CharacterId {
        self.character
    }

    /// Its kind.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its team.
    #[inline]
    pub fn team(&self) -> TeamId {
        self.team
    }

    /// Its group. The squads of generated armies are numbered after the scenario's groups.
    #[inline]
    pub fn group(&self) -> Option<GroupId> {
        (self.group != Self::NO_GROUP).then_some(GroupId(self.group))
    }

    /// The player who may order it.
    #[inline]
    pub fn owner(&self) -> Option<PlayerId> {
        (self.owner != Self::NO_OWNER).then_some(PlayerId(self.owner))
    }

    /// Its sex.
    #[inline]
    pub fn sex(&self) -> Sex {
        self.sex
    }

    /// Whether a newcomer takes its place when it dies for good.
    pub fn is_replaced(&self) -> bool {
        self.replaced
    }

    /// Whether it is a building.
    #[inline]
    pub fn is_building(&self) -> bool {
        self.kind == Kind::Building
    }

    /// Whether it can walk.
    #[inline]
    pub fn is_mobile(&self) -> bool {
        matches!(self.kind, Kind::Hero | Kind::Legion | Kind::Monster)
    }
}

/// The unit vector along which a unit looks or a bullet flies.
#[derive(Component, Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[retick(name = "battle::Facing")]
#[repr(C)]
pub struct Facing(pub Vec2);

/// Marks the units that the `monsters` system decides for: monsters, towers, and heroes that are
/// no player's own.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Monster")]
pub struct Monster;

/// A unit that the `legions` system decides for.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Legion")]
pub struct Legion {
    pub(crate) leader: Option<Entity>,
    /// Its place in the formation, ahead and to the right of the leader.
    pub(crate) offset: Vec2,
}

impl Legion {
    /// The follower numbered `slot` in a wedge behind the leader: three abreast, then five...
    pub(crate) fn new(leader: Option<Entity>, slot: u32, radius: f32) -> Self {
        let rank = (slot + 1).isqrt();
        let place = slot + 1 - rank * rank;
        let aside = place.div_ceil(2) as f32 * if place.is_multiple_of(2) { 1.0 } else { -1.0 };
        Self { leader, offset: Vec2::new(-0.5 - rank as f32, aside) * (2.0 * radius + 0.4) }
    }

    /// The hero that it follows.
    #[inline]
    pub fn leader(&self) -> Option<Entity> {
        self.leader
    }

    /// Its place when the leader stands at `at` and looks along `facing`.
    #[inline]
    pub fn place(&self, at: Vec2, facing: Vec2) -> Vec2 {
        at + self.offset.rotate(facing)
    }
}

/// What only heroes have.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Hero")]
pub struct Hero {
    /// Whether it has yet to step off the portal on which another portal put it.
    pub in_portal: bool,
}

/// Where a unit entered the fight, and so where it revives or is replaced.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Origin")]
pub struct Origin {
    /// The place.
    pub at: Vec2,
    pub(crate) march: Option<March>,
}

/// The `orders` of the spawn that a unit came from, which it takes up again when it revives.
#[derive(Component, Clone)]
#[retick(name = "battle::SpawnOrders")]
pub(crate) struct SpawnOrders(pub(crate) Vec<SpawnOrder>);

/// The tick in which a player's unit entered the fight, unless it was there from the start.
#[derive(Component, Clone, Copy)]
#[retick(name = "battle::Born")]
pub(crate) struct Born(pub(crate) u64);

/// Marks a unit that an effect summoned.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Summoned")]
pub struct Summoned;

/// The game time at which a summoned unit or a dropped item vanishes.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Lifetime")]
pub struct Lifetime(pub Ticks);

/// Only the few units whose nickname or job is not their character's have this.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[retick(name = "battle::Names")]
pub struct Names {
    /// Its own nickname.
    pub nickname: Option<String>,
    /// Its own job.
    pub job: Option<String>,
}
