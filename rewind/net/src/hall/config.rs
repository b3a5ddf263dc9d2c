//! What a host can set on a hall.

use std::time::Duration;

/// A hall's limits and patience.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HallConfig {
    /// The most rooms, started or not. Default 256.
    pub max_rooms: usize,
    /// The most people in rooms and searches. Default 1,000, which one relay can hold.
    pub max_players: usize,
    /// The most rooms that the guests of one address may have to themselves. Default 32.
    pub rooms_per_address: usize,
    /// The most guests of one address in rooms and searches. Default 128.
    pub guests_per_address: usize,
    /// The most HTTP connections. A new one past that closes the longest idle. Default 4,096.
    pub max_connections: usize,
    /// The most requests a second from one user, who may burst to twice as many. Default 20.
    pub requests_per_second: u64,
    /// The same for guest logins and other requests with no valid token, from one address.
    /// Default 50.
    pub strangers_per_second: u64,
    /// The most wrong secrets, tokens and passwords in a minute from one address. Default 30.
    pub guesses_per_minute: u64,
    /// Whether every request comes through a proxy that names its client in `X-Forwarded-For`.
    /// Default off, and then only a proxy on the hall's own machine is believed.
    pub behind_proxy: bool,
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
            rooms_per_address: 32,
            guests_per_address: 128,
            max_connections: 4096,
            guesses_per_minute: 30,
            requests_per_second: 20,
            strangers_per_second: 50,
            behind_proxy: false,
            silence: Duration::from_secs(10),
            empty_room: Duration::from_secs(30),
        }
    }
}
