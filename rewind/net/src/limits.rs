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
/// How many bytes of one player's inputs enter frames in a second, since each goes to every client.
pub const INPUT_BYTES_PER_SECOND: u64 = 8 << 10;
/// How many may enter at once, after a quiet time.
pub const INPUT_BURST_BYTES: u64 = 2 * INPUT_BYTES as u64;
/// What an input counts for against that pace, beyond its own bytes.
pub const INPUT_OVERHEAD_BYTES: usize = 4;
/// The most bytes in a compressed snapshot. Each of its two legs then takes 48 s, of the 60 s allowed.
pub const SNAPSHOT_BYTES: usize = 24 << 20;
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
/// The most properties of a room, or attributes of a search.
pub const PROPERTIES: usize = 64;
/// The most rooms in one page of the list.
pub const ROOMS_PER_PAGE: usize = 50;
/// The most bytes in the body of a request to the hall.
pub const REQUEST_BYTES: usize = 16 << 10;
/// How long a seat is held for a player who is not connected.
pub const SEAT_HOLD: Duration = Duration::from_secs(60);
/// The most matches that one referee follows at once.
pub const REFEREE_MATCHES: u32 = 512;
