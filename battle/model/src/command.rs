//! The messages that players send.

use retick::prelude::*;
use retick_streaming::Arrival;
use serde::{Deserialize, Serialize};

use crate::data::ItemId;
use crate::keys::{Selection, UnitKey};
use crate::math::Vec2;
use crate::unit::{Direction, Order, Target};

/// The most cells between the centres of a hero and an NPC that it talks to or buys from.
pub const TALK_RANGE: f32 = 3.0;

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
    /// The hero buys an item from an NPC within [`TALK_RANGE`].
    Buy {
        /// The seller.
        npc: Entity,
        /// The item.
        item: ItemId,
    },
    /// The hero talks to an NPC within [`TALK_RANGE`]: it hands in that NPC's
    /// finished quests, and takes those that are open to it.
    Talk(Entity),
    /// Orders units that the player owns. Any that have died since they were chosen, or belong to
    /// someone else, are passed over.
    Order {
        /// The units.
        units: Vec<Entity>,
        /// What they are to do.
        order: Order,
    },
    /// Stops game time at the end of this tick. Ticks and inputs go on. Only a player who is alone
    /// may pause, and the pause ends if anyone enters or leaves. In a pause, moves and orders wait
    /// for its end, and attacks, skills, items, shops and talk are refused.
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
    /// An [`Order`](Self::Order) that is small and safe to predict. [`Command::order`] makes one.
    OrderSelection {
        /// The units.
        units: Selection,
        /// What they are to do.
        order: Order,
        /// The key of the unit that the order names, if it names one.
        target: Option<UnitKey>,
        /// Whether it comes after the orders that they have, and not in their place.
        queued: bool,
    },
    /// The hero does something to a unit that is named by its key. [`Command::keyed`] makes one.
    Keyed {
        /// To whom.
        unit: UnitKey,
        /// What.
        deed: Deed,
    },
    /// Replaces one of the player's [control groups](crate::ControlGroups).
    SetControlGroup {
        /// Its number, from 0 to 15.
        group: u8,
        /// The units. Any that are not the player's are left out.
        units: Selection,
    },
    /// An order to a control group, in a few bytes. [`Command::order_group`] makes one.
    OrderControlGroup {
        /// Its number.
        group: u8,
        /// What its units are to do.
        order: Order,
        /// The key of the unit that the order names, if it names one.
        target: Option<UnitKey>,
        /// Whether it comes after the orders that they have, and not in their place.
        queued: bool,
    },
}

/// What a hero can do to one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Deed {
    /// As [`Command::Attack`].
    Attack,
    /// As [`Command::Cast`], with the skill's slot.
    Cast(u8),
    /// As [`Command::Buy`].
    Buy(ItemId),
    /// As [`Command::Talk`].
    Talk,
}

impl Deed {
    /// The command that does it to a unit.
    pub fn to(self, unit: Entity) -> Command {
        match self {
            Self::Attack => Command::Attack(Target::Unit(unit)),
            Self::Cast(slot) => Command::Cast { slot, target: Target::Unit(unit) },
            Self::Buy(item) => Command::Buy { npc: unit, item },
            Self::Talk => Command::Talk(unit),
        }
    }
}

impl Command {
    /// An order to units of the world that the player sees.
    pub fn order(world: &World, units: impl IntoIterator<Item = Entity>, order: Order) -> Self {
        let target = order.target().map(|unit| UnitKey::or_nobody(world, unit));
        Self::OrderSelection { units: Selection::of(world, units), order, target, queued: false }
    }

    /// Makes units of the world that the player sees a control group.
    pub fn set_group(world: &World, group: u8, units: impl IntoIterator<Item = Entity>) -> Self {
        Self::SetControlGroup { group, units: Selection::of(world, units) }
    }

    /// An order to a control group.
    pub fn order_group(world: &World, group: u8, order: Order) -> Self {
        let target = order.target().map(|unit| UnitKey::or_nobody(world, unit));
        Self::OrderControlGroup { group, order, target, queued: false }
    }

    /// Has what [`order`](Self::order) or [`order_group`](Self::order_group) made come after the orders
    /// that the units have.
    #[must_use]
    pub fn queued(mut self) -> Self {
        if let Self::OrderSelection { queued, .. } | Self::OrderControlGroup { queued, .. } =
            &mut self
        {
            *queued = true;
        }
        self
    }

    /// The same command, with each unit that it names told by its birth key in the world that the
    /// player sees. An id that was predicted may go to another unit, so a `Client` and a `Session`
    /// do this to all that they send.
    #[must_use]
    pub fn keyed(self, world: &World) -> Self {
        let (unit, deed) = match self {
            Self::Order { units, order } => return Self::order(world, units, order),
            Self::Attack(Target::Unit(unit)) => (unit, Deed::Attack),
            Self::Cast { slot, target: Target::Unit(unit) } => (unit, Deed::Cast(slot)),
            Self::Buy { npc, item } => (npc, Deed::Buy(item)),
            Self::Talk(npc) => (npc, Deed::Talk),
            _ => return self,
        };
        Self::Keyed { unit: UnitKey::or_nobody(world, unit), deed }
    }

    /// The unit that it is aimed at, if there is one.
    pub fn target(&self) -> Option<Entity> {
        match *self {
            Self::Attack(Target::Unit(unit))
            | Self::Cast { target: Target::Unit(unit), .. }
            | Self::Buy { npc: unit, .. }
            | Self::Talk(unit) => Some(unit),
            Self::Keyed { unit, .. } => Some(unit.id()),
            Self::Order { order, .. }
            | Self::OrderSelection { order, .. }
            | Self::OrderControlGroup { order, .. } => order.target(),
            _ => None,
        }
    }

    /// A [`Command::Custom`] that holds `value`, for [`Inputs::custom`](crate::Inputs::custom).
    ///
    /// # Panics
    /// If `value`'s own `Serialize` fails, or it holds a sequence that does not know its length.
    pub fn custom(kind: u16, value: &impl Serialize) -> Self {
        let data = postcard::to_stdvec(value).expect("a custom input must be serialisable");
        Self::Custom { kind, data }
    }
}
