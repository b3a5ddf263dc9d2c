//! What a host can set on a hall.

use std::time::Duration;

/// A hall's limits and patience.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HallConfig {
    /// The most rooms, started or not. Default 256.
    pub max_rooms: usize,
    /// The most people in rooms and searches. Default 1,000, since a UDP relay has 1,024 connections.
    pub max_players: usize,
    /// The most requests a second from one user, who may burst to twice as many. Default 20.
    pub requests_per_second: u64,
    /// The same for guest logins and failed authentications from one address. Default 50.
    pub strangers_per_second: u64,
    /// How long someone who searches, or waits in a room, may make no request. Default 10 s.
    pub silence: Duration,
    /// How long a room with nobody in it is kept. Default 30 s.
    pub empty_room: Duration,
}

impl Default for HallConfig {
    fn default() -> Self {
        Self {
            max_rooms: 256,
            max_players: 1000,
            requests_per_second: 20,
            strangers_per_second: 50,
            silence: Duration::from_secs(10),
            empty_room: Duration::from_secs(30),
        }
    }
}
