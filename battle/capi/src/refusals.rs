//! Why the fight's rules say no.

#![allow(missing_docs, reason = "constants that come in a family are named for what they are")]

use retick_battle::Refusal;

/// Why an input was ignored, or an operation refused.
pub const RETICK_REFUSAL_NOT_ENTERED: u32 = 1;
pub const RETICK_REFUSAL_FULL: u32 = 2;
pub const RETICK_REFUSAL_NOT_FINITE: u32 = 3;
pub const RETICK_REFUSAL_NOT_OWNED: u32 = 4;
pub const RETICK_REFUSAL_NO_HERO: u32 = 5;
pub const RETICK_REFUSAL_BUSY: u32 = 6;
pub const RETICK_REFUSAL_NO_SUCH_SKILL: u32 = 7;
pub const RETICK_REFUSAL_SILENCED: u32 = 8;
pub const RETICK_REFUSAL_COOLING_DOWN: u32 = 9;
pub const RETICK_REFUSAL_NO_MANA: u32 = 10;
pub const RETICK_REFUSAL_BAD_TARGET: u32 = 11;
pub const RETICK_REFUSAL_OUT_OF_RANGE: u32 = 12;
pub const RETICK_REFUSAL_NO_GOLD: u32 = 13;
pub const RETICK_REFUSAL_BAG_FULL: u32 = 14;
pub const RETICK_REFUSAL_NOT_ALONE: u32 = 15;
pub const RETICK_REFUSAL_PAUSED: u32 = 16;

pub(crate) fn number(reason: Refusal) -> u32 {
    match reason {
        Refusal::NotEntered => RETICK_REFUSAL_NOT_ENTERED,
        Refusal::Full => RETICK_REFUSAL_FULL,
        Refusal::NotFinite => RETICK_REFUSAL_NOT_FINITE,
        Refusal::NotOwned => RETICK_REFUSAL_NOT_OWNED,
        Refusal::NoHero => RETICK_REFUSAL_NO_HERO,
        Refusal::Busy => RETICK_REFUSAL_BUSY,
        Refusal::NoSuchSkill => RETICK_REFUSAL_NO_SUCH_SKILL,
        Refusal::Silenced => RETICK_REFUSAL_SILENCED,
        Refusal::CoolingDown => RETICK_REFUSAL_COOLING_DOWN,
        Refusal::NoMana => RETICK_REFUSAL_NO_MANA,
        Refusal::BadTarget => RETICK_REFUSAL_BAD_TARGET,
        Refusal::OutOfRange => RETICK_REFUSAL_OUT_OF_RANGE,
        Refusal::NoGold => RETICK_REFUSAL_NO_GOLD,
        Refusal::BagFull => RETICK_REFUSAL_BAG_FULL,
        Refusal::NotAlone => RETICK_REFUSAL_NOT_ALONE,
        Refusal::Paused => RETICK_REFUSAL_PAUSED,
        _ => 0,
    }
}
