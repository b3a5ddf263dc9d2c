//! The limits that are part of the protocol. Those that a host can set are in its configuration.

use std::time::Duration;

/// The most bytes in one datagram handed to a transport.
pub const DATAGRAM_BYTES: usize = 1250;
/// The most bytes in one encoded input.
pub const INPUT_BYTES: usize = 32 << 10;
/// The most inputs that one player may send for one tick.
pub const INPUTS_PER_TICK: usize = 16;
/// The most inputs that one player may have sent and not yet seen in a frame.
pub const WAITING_INPUTS: usize = 1024;
/// The most bytes in those inputs.
pub const WAITING_INPUT_BYTES: usize = 128 << 10;
/// The most bytes in a compressed snapshot.
pub const SNAPSHOT_BYTES: usize = 8 << 20;
/// The most players in a room.
pub const ROOM_PLAYERS: u32 = 64;
/// The most spectators in a room.
pub const ROOM_SPECTATORS: u32 = 16;
/// The most ticks in a second.
pub const TICK_RATE: u32 = 240;
/// The most bytes in a name, a game type, a password or a code.
pub const NAME_BYTES: usize = 64;
/// The most bytes of the game's own data that come with a player.
pub const PLAYER_DATA_BYTES: usize = 1024;
/// The most bytes in a room's properties, keys and values together.
pub const PROPERTY_BYTES: usize = 2048;
/// The most bytes in the body of a request to the hall.
pub const REQUEST_BYTES: usize = 16 << 10;
/// How long a seat is held for a player who is not connected.
pub const SEAT_HOLD: Duration = Duration::from_secs(60);
