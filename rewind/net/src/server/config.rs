//! What a host can set on a server.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
};

use crate::{
    hall::HallConfig,
    relay::{Archive, RelayConfig},
    secret::Secret,
};

/// How to run a hall and a relay. The default is for one machine: loopback, guests, and no files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerConfig {
    /// Where the hall listens for HTTP. Default `127.0.0.1:7700`.
    pub hall_address: SocketAddr,
    /// Where the relay listens for UDP. Default `127.0.0.1:7701`.
    pub relay_address: SocketAddr,
    /// Where clients reach the relay, if that differs, as with a wildcard address or a NAT.
    pub public_relay_address: Option<SocketAddr>,
    /// Signs tokens and tickets, and lets a backend log its users in. The default is a random one.
    pub secret: Secret,
    /// Whether anyone may log in as a guest. Left open, they may only while both addresses are
    /// loopback ones, and only from this machine: not through a proxy, nor from another site's page.
    pub guests: Option<bool>,
    /// The folder for a replay of each match.
    pub replays: Option<PathBuf>,
    /// The folder for both sides' saves after a desync.
    pub desyncs: Option<PathBuf>,
    /// The most bytes that the folder for replays is filled to. Default 10 GiB.
    pub replay_budget: u64,
    /// The same for the folder for desyncs. Default 1 GiB.
    pub desync_budget: u64,
    /// The hall's limits.
    pub hall: HallConfig,
    /// The relay's limits.
    pub relay: RelayConfig,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            hall_address: (Ipv4Addr::LOCALHOST, 7700).into(),
            relay_address: (Ipv4Addr::LOCALHOST, 7701).into(),
            public_relay_address: None,
            secret: Secret::random(),
            guests: None,
            replays: None,
            desyncs: None,
            replay_budget: Archive::REPLAY_BUDGET,
            desync_budget: Archive::DESYNC_BUDGET,
            hall: HallConfig::default(),
            relay: RelayConfig::default(),
        }
    }
}

impl ServerConfig {
    /// Whether guests may log in, with the default worked out.
    pub fn admits_guests(&self) -> bool {
        let addresses =
            [self.hall_address, self.public_relay_address.unwrap_or(self.relay_address)];
        self.guests.unwrap_or(addresses.iter().all(|address| address.ip().is_loopback()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guests_are_admitted_by_default_only_on_loopback() {
        let open = SocketAddr::from((Ipv4Addr::UNSPECIFIED, 7700));
        let local = ServerConfig::default();
        assert!(local.admits_guests());
        assert!(!ServerConfig { hall_address: open, ..local.clone() }.admits_guests());
        assert!(!ServerConfig { relay_address: open, ..local.clone() }.admits_guests());
        assert!(ServerConfig { hall_address: open, guests: Some(true), ..local }.admits_guests());
    }
}
