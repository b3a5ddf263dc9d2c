//! Why an input or an operation does not happen.

use retick::prelude::*;

/// Why an input was ignored, or an operation refused.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[retick(name = "battle::Refusal")]
#[repr(u8)]
#[non_exhaustive]
pub enum Refusal {
    /// The player is not in the fight.
    #[error("the player is not in the fight")]
    NotEntered,
    /// The fight holds as many players or units as it may.
    #[error("the fight has no room for it")]
    Full,
    /// A number is infinite or NaN.
    #[error("a number is infinite or NaN")]
    NotFinite,
    /// It names a unit or an item that the player does not own.
    #[error("it is not theirs")]
    NotOwned,
    /// The player has no living hero.
    #[error("the player has no living hero")]
    NoHero,
    /// The hero is attacking, casting, knocked back or stunned.
    #[error("the unit is busy")]
    Busy,
    /// The hero has no such skill.
    #[error("the unit has no such skill")]
    NoSuchSkill,
    /// The hero is silenced.
    #[error("the unit is silenced")]
    Silenced,
    /// The skill's cooldown has not ended.
    #[error("the skill is cooling down")]
    CoolingDown,
    /// The hero lacks the mana.
    #[error("there is too little mana")]
    NoMana,
    /// What it names is gone, or is not something that this can be done to or with.
    #[error("what it names is gone, or does not suit")]
    BadTarget,
    /// The target is too far, or behind a wall.
    #[error("the target is out of range")]
    OutOfRange,
    /// The hero lacks the gold.
    #[error("there is too little gold")]
    NoGold,
    /// The hero's bag has no room.
    #[error("the bag is full")]
    BagFull,
    /// Only a player who is alone in the fight may pause it.
    #[error("only a player who is alone may pause")]
    NotAlone,
    /// The fight is paused.
    #[error("the fight is paused")]
    Paused,
}
