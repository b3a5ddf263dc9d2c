//! The fight's own components, as C sees them. These structs never change.

#![allow(missing_docs, reason = "constants that come in a family are named for what they are")]

use retick_battle::math::Vec2;

/// A slot's index in the low 32 bits, and its generation above. 0 is no entity.
pub type RetickEntity = u64;

/// A component or a resource: a `RETICK_TYPE_`, or one that the game has defined in this battle.
pub type RetickType = u32;

/// `RetickVec2`, writable: the centre of a unit, bullet, item or portal.
pub const RETICK_TYPE_POSITION: RetickType = 1;
/// `RetickVec2`, writable: the unit vector along which a unit looks or a bullet flies.
pub const RETICK_TYPE_FACING: RetickType = 2;
/// `RetickVec2`, writable: how a unit last moved, in cells a tick.
pub const RETICK_TYPE_VELOCITY: RetickType = 3;
/// `RetickVec2`, writable: the velocity that a unit would take with nobody in its way.
pub const RETICK_TYPE_HEADING: RetickType = 4;
/// `RetickUnit`.
pub const RETICK_TYPE_UNIT: RetickType = 5;
/// `RetickHealth`. `retick_world_affect` changes it.
pub const RETICK_TYPE_HEALTH: RetickType = 6;
/// `RetickAnimation`.
pub const RETICK_TYPE_ANIMATION: RetickType = 7;
/// `RetickHealthBar`.
pub const RETICK_TYPE_HEALTH_BAR: RetickType = 8;
/// `RetickStats`.
pub const RETICK_TYPE_STATS: RetickType = 9;
/// `uint16_t`: an item on the ground, as its row in the items table.
pub const RETICK_TYPE_LOOT: RetickType = 10;
/// Opaque: a bullet.
pub const RETICK_TYPE_BULLET: RetickType = 11;
/// Opaque: a portal.
pub const RETICK_TYPE_GATE: RetickType = 12;
/// Opaque: a unit that the `monsters` system decides for.
pub const RETICK_TYPE_MONSTER: RetickType = 13;
/// Opaque: a unit that the `legions` system decides for.
pub const RETICK_TYPE_LEGION: RetickType = 14;
/// Opaque: what `retick_world_set_goal` writes.
pub const RETICK_TYPE_MOTION: RetickType = 15;
/// Opaque: what `retick_world_set_target` writes.
pub const RETICK_TYPE_MIND: RetickType = 16;

/// What a unit is.
pub const RETICK_KIND_HERO: u8 = 0;
pub const RETICK_KIND_LEGION: u8 = 1;
pub const RETICK_KIND_MONSTER: u8 = 2;
pub const RETICK_KIND_TOWER: u8 = 3;
pub const RETICK_KIND_BUILDING: u8 = 4;
pub const RETICK_KIND_NPC: u8 = 5;

/// A unit's sex.
pub const RETICK_SEX_NONE: u8 = 0;
pub const RETICK_SEX_FEMALE: u8 = 1;
pub const RETICK_SEX_MALE: u8 = 2;

/// What a unit is seen to do.
pub const RETICK_CLIP_IDLE: u8 = 0;
pub const RETICK_CLIP_WALK: u8 = 1;
pub const RETICK_CLIP_WIND_UP: u8 = 2;
pub const RETICK_CLIP_CHANNEL: u8 = 3;
pub const RETICK_CLIP_RECOVER: u8 = 4;
pub const RETICK_CLIP_KNOCKED_BACK: u8 = 5;
pub const RETICK_CLIP_DASH: u8 = 6;
pub const RETICK_CLIP_STUNNED: u8 = 7;
pub const RETICK_CLIP_DEAD: u8 = 8;

/// The `owner` of a unit that no player owns.
pub const RETICK_NO_OWNER: u32 = 0xFFFF_FFFF;
/// The `group` of a unit that is in none.
pub const RETICK_NO_GROUP: u16 = 0xFFFF;

/// A point or a direction in map cells. x grows to the right, and y down.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetickVec2 {
    pub x: f32,
    pub y: f32,
}

impl From<Vec2> for RetickVec2 {
    fn from(Vec2 { x, y }: Vec2) -> Self {
        Self { x, y }
    }
}

/// What every unit has, and what never changes about it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickUnit {
    /// The player who may order it, or `RETICK_NO_OWNER`.
    pub owner: u32,
    /// Its row in the characters table.
    pub character: u16,
    /// Its group, or `RETICK_NO_GROUP`.
    pub group: u16,
    /// Its team's place in the scenario.
    pub team: u8,
    /// A `RETICK_KIND_`.
    pub kind: u8,
    /// A `RETICK_SEX_`.
    pub sex: u8,
    /// The library's own.
    pub reserved: u8,
}

/// A unit's health.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickHealth {
    /// What is left. It is 0 for the dead.
    pub current: i32,
    /// Full health, after buffs and items.
    pub max: i32,
}

/// The clip that a unit is in, and for how long.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickAnimation {
    /// Seconds of game time since the clip started.
    pub elapsed: f32,
    /// The row of the skill or attack under way, if `uses_skill`.
    pub skill: u16,
    /// A `RETICK_CLIP_`.
    pub clip: u8,
    pub uses_skill: bool,
}

/// A unit's health bar, in 255ths of full health.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickHealthBar {
    pub fill: u8,
    /// Where the fill lately was.
    pub trail: u8,
    pub shield: u8,
    /// Whether to draw it.
    pub visible: bool,
}

/// A unit's numbers after buffs and items.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickStats {
    pub power: i32,
    pub armour: i32,
    /// Cells a second.
    pub speed: f32,
    pub crit_chance: f32,
    /// The chance to shrug off a knockback.
    pub resistance: f32,
}

// C steps through a column by the size of its own struct. The tests compare the fields.
const _: () = {
    use retick_battle::{Animation, Health, HealthBar, Loot, Stats, Unit};
    assert!(size_of::<RetickVec2>() == size_of::<Vec2>());
    assert!(size_of::<RetickUnit>() == size_of::<Unit>());
    assert!(size_of::<RetickHealth>() == size_of::<Health>());
    assert!(size_of::<RetickAnimation>() == size_of::<Animation>());
    assert!(size_of::<RetickHealthBar>() == size_of::<HealthBar>());
    assert!(size_of::<RetickStats>() == size_of::<Stats>());
    assert!(size_of::<u16>() == size_of::<Loot>());
};
