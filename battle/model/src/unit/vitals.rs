//! A unit's numbers and states.

use retick::prelude::*;

use crate::data::{CharacterRow, Status};

/// A unit's health. Hurt and heal through [`Effects`](crate::Effects), which sees to armour, triggers
/// and events. A unit whose health is written to 0 dies at the next `effects`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Health")]
#[repr(C)]
#[non_exhaustive]
pub struct Health {
    /// What is left. It is 0 for the dead.
    pub current: i32,
    /// Full health, after buffs and items.
    pub max: i32,
}

impl Health {
    /// What is left, from 0 to 1.
    #[inline]
    pub fn share(self) -> f32 {
        self.current as f32 / self.max as f32
    }
}

/// The shares of health and mana that rounding hid when the full amounts last changed. Only a unit
/// that has had such a remainder has this.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Remainders")]
pub struct Remainders {
    pub(crate) health: f64,
    pub(crate) mana: f64,
}

/// A unit's numbers after buffs and items. They are worked out anew whenever those change.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Stats")]
#[repr(C)]
#[non_exhaustive]
pub struct Stats {
    /// Attack power.
    pub power: i32,
    /// Armour.
    pub armour: i32,
    /// Cells a second.
    pub speed: f32,
    /// The chance of a critical.
    pub crit_chance: f32,
    /// The chance to shrug off a knockback.
    pub resistance: f32,
}

impl Stats {
    pub(crate) fn of(row: &CharacterRow) -> Self {
        let &CharacterRow { power, armour, speed, crit_chance, resistance, .. } = row;
        Self { power, armour, speed, crit_chance, resistance }
    }
}

/// The states that a unit is in.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::Statuses")]
#[repr(C)]
pub struct Statuses {
    pub(crate) shield: i32,
    pub(crate) flags: u32,
}

impl Statuses {
    /// It has a buff with an `on_hit`, `on_hurt` or `on_death`, so its buffs are worth looking up.
    pub(crate) const TRIGGERS: u32 = 1 << 8;
    /// A buff or an item modifies its `SecondaryStats`, so those are worth looking up.
    pub(crate) const SECONDARY: u32 = 1 << 9;
    pub(crate) const DEAD: u32 = 1 << 16;
    /// The last shove that it got was its own dash.
    pub(crate) const DASHING: u32 = 1 << 17;
    /// The flags that follow from its buffs.
    pub(crate) const FROM_BUFFS: u32 = 0xffff;

    pub(crate) const fn flag(status: Status) -> u32 {
        1 << status as u32
    }

    /// Whether a buff holds it in this state.
    #[inline]
    pub fn has(self, status: Status) -> bool {
        self.flags & Self::flag(status) != 0
    }

    /// Whether it is alive.
    #[inline]
    pub fn is_alive(self) -> bool {
        self.flags & Self::DEAD == 0
    }

    /// The damage that its shields can still absorb.
    #[inline]
    pub fn shield(self) -> i32 {
        self.shield
    }

    /// Whether the last shove that it got was its own dash.
    pub fn is_dashing(self) -> bool {
        self.flags & Self::DASHING != 0
    }

    /// Whether it is dead or stunned.
    #[inline]
    pub fn is_down(self) -> bool {
        self.flags & (Self::DEAD | Self::flag(Status::Stun)) != 0
    }

    /// Whether it is stunned or rooted.
    #[inline]
    pub fn is_pinned(self) -> bool {
        self.has(Status::Stun) | self.has(Status::Root)
    }
}
