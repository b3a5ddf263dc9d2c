//! The messages that players send.

use retick::prelude::*;
use retick_streaming::Arrival;
use serde::{Deserialize, Serialize};

use crate::data::ItemId;
use crate::math::Vec2;
use crate::unit::{Direction, Target};

/// One input of a player. It is a message, not a held state: `Move` holds until the next.
///
/// One that makes no sense is ignored with a [`BattleEvent::Ignored`](crate::BattleEvent::Ignored).
// Replays store a variant by its place here, so new ones go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// The hero starts walking this way.
    Move(Direction),
    /// The hero stops walking.
    Stop,
    /// The hero walks to a point, or as near as it can get.
    MoveTo(Vec2),
    /// The hero uses its plain attack, once.
    Attack(Target),
    /// The hero uses one of its skills.
    Cast {
        /// The skill's place in the character's list, from 0.
        slot: u8,
        /// What it is aimed at.
        target: Target,
    },
    /// The hero uses up an item in its bag, or puts it on.
    Use(ItemId),
    /// The hero buys an item from an NPC within [`TALK_RANGE`](crate::TALK_RANGE).
    Buy {
        /// The seller.
        npc: Entity,
        /// The item.
        item: ItemId,
    },
    /// The hero talks to an NPC within [`TALK_RANGE`](crate::TALK_RANGE): it hands in that NPC's
    /// finished quests, and takes those that are open to it.
    Talk(Entity),
    /// Orders units that the player owns. Any that have died since they were chosen are passed
    /// over, and if one belongs to someone else, none is ordered.
    Order {
        /// The units.
        units: Vec<Entity>,
        /// What they are to do.
        order: Order,
    },
    /// Stops game time at the end of this tick. Ticks and inputs go on. Only a player who is alone
    /// may pause, and the pause ends if anyone enters or leaves.
    Pause,
    /// Starts game time again.
    Resume,
    /// An input of the user's own, which systems read from [`Inputs`](crate::Inputs).
    Custom {
        /// A number of the user's choice, to tell such inputs apart.
        kind: u16,
        /// Its content.
        data: Vec<u8>,
    },
    /// A chunk of a frontier enters. It comes from the host's streamer, under any player's id.
    Chunk(Arrival),
}

impl Command {
    /// A [`Command::Custom`] that holds `value`, for [`Inputs::custom`](crate::Inputs::custom).
    ///
    /// # Panics
    /// If `value`'s own `Serialize` fails, or it holds a sequence that does not know its length.
    pub fn custom(kind: u16, value: &impl Serialize) -> Self {
        let data = postcard::to_stdvec(value).expect("a custom input must be serialisable");
        Self::Custom { kind, data }
    }
}

/// What a player can tell any number of its units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// Go to a point, fighting nobody, and guard it.
    Move(Vec2),
    /// Go to a point, fighting all that is seen on the way, and guard it.
    AttackMove(Vec2),
    /// Do not move, and fight what comes within reach.
    Hold,
    /// Drop the order, and guard this place.
    Stop,
    /// A legion goes back to following its hero. Other units stop.
    Follow,
}
