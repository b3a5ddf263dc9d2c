//! All that passes between a relay and whoever runs it. Both directions can be serialized, so the
//! two need not share a process.

use serde::{Deserialize, Serialize};

use super::archive::Footage;
use crate::{Digest, PlayerId, Reason, RoomId, api::Properties, limits};

/// What a relay is told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// Opens a room. Its match starts once these players are connected.
    Open(RoomId, Match, Vec<Entrant>),
    /// Gives a seat to someone who comes later.
    Admit(RoomId, Entrant),
    /// Takes a seat away.
    Remove(RoomId, PlayerId),
    /// Ends a room, after the frames so far have been delivered.
    Close(RoomId, Reason),
}

/// What a relay tells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Report {
    /// Someone connected, for the first time or again.
    Connected(RoomId, PlayerId),
    /// A connection ended. The seat is held.
    Dropped(RoomId, PlayerId, Reason),
    /// A seat is gone.
    Left(RoomId, PlayerId, Reason),
    /// A room is gone.
    Ended(RoomId),
    /// Something to keep, for an [`Archive`](crate::relay::Archive).
    Footage(RoomId, Footage),
    /// The players' states differed by this tick, and none had a majority. The room ends shortly.
    Void(RoomId, u64),
    /// A match that can move has run for a second, so it must never start anew.
    Began(RoomId),
    /// A room is gone from this relay, and its match goes on at another.
    Moved(RoomId),
}

impl Report {
    pub(crate) fn room(&self) -> RoomId {
        let (Self::Connected(room, _)
        | Self::Dropped(room, ..)
        | Self::Left(room, ..)
        | Self::Ended(room)
        | Self::Footage(room, _)
        | Self::Void(room, _)
        | Self::Began(room)
        | Self::Moved(room)) = *self;
        room
    }
}

/// What the store knows of a match that another relay had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Handover {
    pub(crate) began: bool,
    /// Those who may hold the latest frames.
    pub(crate) awaited: Vec<PlayerId>,
}

/// The terms of a match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Match {
    /// The rules that every client must have.
    pub rules: Digest,
    /// Ticks a second.
    pub tick_rate: u32,
    /// Checksums are compared at the multiples of this tick.
    pub checksum_every: u32,
    /// The room's properties. The relay only copies them into its replay.
    pub properties: Properties,
    /// Counts the relays that a hall has given the match to.
    #[serde(default)]
    pub(crate) epoch: u32,
    #[serde(default)]
    pub(crate) handover: Option<Handover>,
}

impl Match {
    /// A match that compares checksums four times a second.
    pub fn new(rules: Digest, tick_rate: u32) -> Self {
        let checksum_every = tick_rate.div_ceil(4);
        Self {
            rules,
            tick_rate,
            checksum_every,
            properties: Properties::new(),
            epoch: 0,
            handover: None,
        }
    }

    pub(super) fn check(&self) -> Result<(), OrderError> {
        let sound = (1..=limits::TICK_RATE).contains(&self.tick_rate)
            && (1..=self.tick_rate).contains(&self.checksum_every);
        sound.then_some(()).ok_or(OrderError::BadRate)
    }
}

/// Someone with a seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entrant {
    /// The seat.
    pub player: PlayerId,
    /// The name that the game is given.
    pub name: String,
    /// The game's own data, which it is given with the name.
    pub data: Vec<u8>,
    /// A spectator gets the frames, and is in none of them.
    pub spectator: bool,
}

impl Entrant {
    /// The seat of the referee.
    pub const REFEREE: PlayerId = PlayerId(u32::MAX);

    /// The operator's own client. It only watches, but its checksum is the right one.
    pub fn referee() -> Self {
        Self::spectator(Self::REFEREE)
    }

    pub(super) fn is_referee(&self) -> bool {
        self.spectator && self.player == Self::REFEREE
    }

    /// Someone who plays.
    pub fn player(player: PlayerId, name: impl Into<String>, data: impl Into<Vec<u8>>) -> Self {
        Self { player, name: name.into(), data: data.into(), spectator: false }
    }

    /// Someone who watches.
    pub fn spectator(player: PlayerId) -> Self {
        Self { player, name: String::new(), data: Vec::new(), spectator: true }
    }
}

/// Why a relay refused an order. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OrderError {
    /// The relay has as many rooms as it may.
    #[error("the relay has as many rooms as it may")]
    TooManyRooms,
    /// The room has as many players or spectators as it may.
    #[error("the room has no seat left")]
    RoomFull,
    /// A room with that id is open.
    #[error("room {0} is already open")]
    RoomExists(RoomId),
    /// No room with that id is open.
    #[error("room {0} is not open")]
    NoRoom(RoomId),
    /// The seat belongs to someone.
    #[error("seat {} is taken", .0.0)]
    SeatTaken(PlayerId),
    /// The seat belongs to nobody.
    #[error("seat {} is empty", .0.0)]
    NoSeat(PlayerId),
    /// The tick rate or the checksum interval is out of range.
    #[error("a match has 1 to {} ticks a second, and a checksum in each second", limits::TICK_RATE)]
    BadRate,
    /// A name or a player's data is too long.
    #[error(
        "a name has at most {} bytes, and a player's data {}",
        limits::NAME_BYTES,
        limits::PLAYER_DATA_BYTES
    )]
    TooLong,
}
