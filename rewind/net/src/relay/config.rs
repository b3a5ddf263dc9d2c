//! What a host can set on a relay.

use std::time::Duration;

use crate::limits;

/// A relay's limits and patience.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RelayConfig {
    /// The most rooms at once. Default 256.
    pub max_rooms: usize,
    /// How long a match waits for its first players before it starts without some. Default 10 s.
    pub start_timeout: Duration,
    /// How long a seat is held for a player who is not connected. Default 60 s, which is also how
    /// long a client tries to reconnect by itself.
    pub seat_hold: Duration,
    /// How long a client may send nothing, or acknowledge nothing. Default 5 s.
    pub silence: Duration,
    /// How far a client's simulation may fall behind. One that is further behind, as after a large
    /// snapshot, stays until it has gone this long without coming closer than before. Default 30 s.
    pub max_lag: Duration,
    /// How long a client waits for a snapshot, and may then take to load it. Default 60 s.
    pub snapshot_timeout: Duration,
    /// How long a room keeps its frames. Default 90 s.
    pub history: Duration,
    /// The most bytes of frames that a room keeps. Default 8 MiB.
    pub history_bytes: usize,
    /// The most datagrams a second from one client. Default 2,000.
    pub datagrams_per_second: u64,
    /// Whether to report what a replay of each match needs. Default off.
    pub record: bool,
}

impl Default for RelayConfig {
    fn default() -> Self {
        Self {
            max_rooms: 256,
            start_timeout: Duration::from_secs(10),
            seat_hold: limits::SEAT_HOLD,
            silence: Duration::from_secs(5),
            max_lag: Duration::from_secs(30),
            snapshot_timeout: Duration::from_secs(60),
            history: Duration::from_secs(90),
            history_bytes: 8 << 20,
            datagrams_per_second: 2000,
            record: false,
        }
    }
}
