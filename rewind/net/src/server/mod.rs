//! The hall and the relay: together in one process, or with the `cluster` feature on many machines.

#[cfg(feature = "cluster")]
mod agones;
mod call;
#[cfg(feature = "cluster")]
mod cluster;
mod config;
mod guesses;
mod hall_threads;
mod http;
mod metrics;
mod origin;
mod relay_threads;
mod routes;
mod shared;
pub(crate) mod threads;
mod throttle;

use std::{
    fmt, io,
    net::{SocketAddr, TcpListener},
};

#[cfg(feature = "cluster")]
pub use agones::Allocator;
#[cfg(feature = "cluster")]
pub use cluster::{HallServer, HallServerConfig, RelayServer, RelayServerConfig};
pub use config::ServerConfig;

use self::{
    hall_threads::HallThreads,
    relay_threads::RelayThreads,
    shared::{Access, Shared},
};
#[cfg(feature = "cluster")]
pub use crate::store::{BadStoreUrl, StoreUrl};
pub use crate::{
    hall::{Candidate, FirstCome, Group, HallConfig, Matcher, Pool, Vacancy},
    secret::{BadSecret, Secret},
};
use crate::{
    hall::{
        Hall, Host,
        agent::{Agent, Announcement},
        placement::Relays,
    },
    id::{self, ProcessId},
    relay::{Archive, ArchiveError, Relay},
    store::Store,
    transport::UdpListener,
};

/// Why a server did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The hall's address cannot be used.
    #[error("the hall cannot listen at {0}: {1}")]
    Hall(SocketAddr, io::Error),
    /// The relay's address cannot be used.
    #[error("the relay cannot listen at {0}: {1}")]
    Relay(SocketAddr, io::Error),
    /// The folder for replays or for desyncs cannot be written.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    /// The system refused a thread.
    #[error("the server cannot start a thread: {0}")]
    Thread(io::Error),
    /// Agones's SDK server or its allocator cannot be used.
    #[error("{0}")]
    Agones(String),
}

/// A running hall and relay. Dropping it ends the rooms cleanly, which takes up to 2 s.
pub struct Server {
    // The relay ends first. Until it has, the hall stays to say that it is closing.
    relay: RelayThreads,
    hall: HallThreads,
    hall_address: SocketAddr,
    relay_address: SocketAddr,
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Server(hall {}, relay {})", self.hall_address, self.relay_address)
    }
}

impl Server {
    /// Starts a server with the default matcher.
    ///
    /// # Errors
    /// An address cannot be bound, or a folder cannot be written.
    pub fn start(config: ServerConfig) -> Result<Self, ServerError> {
        Self::with_matcher(config, FirstCome::default())
    }

    /// Starts a server with a game's own matcher.
    ///
    /// # Errors
    /// An address cannot be bound, or a folder cannot be written.
    pub fn with_matcher(
        mut config: ServerConfig,
        matcher: impl Matcher + 'static,
    ) -> Result<Self, ServerError> {
        let hall_error = |error| ServerError::Hall(config.hall_address, error);
        let tcp = TcpListener::bind(config.hall_address).map_err(hall_error)?;
        let hall_address = tcp.local_addr().map_err(hall_error)?;
        let secret = config.secret.clone();
        let udp = UdpListener::bind(config.relay_address, config.public_relay_address, secret)
            .map_err(|error| ServerError::Relay(config.relay_address, error))?;
        let relay_address = udp.public_address();
        let archive = Archive::new(config.replays.clone(), config.desyncs.clone())?
            .with_budgets(config.replay_budget, config.desync_budget);
        config.relay.record = config.replays.is_some();
        // The hall keeps the limit. The relay also counts the rooms that are closing.
        config.relay.max_rooms =
            config.relay.max_rooms.max(config.hall.max_rooms.saturating_mul(2));

        let access = Access {
            guests: config.admits_guests(),
            remote_guests: config.guests == Some(true),
            is_on_loopback: hall_address.ip().is_loopback(),
        };
        let (store, host) =
            (Store::in_memory(), Host { id: ProcessId(id::random()), address: relay_address });
        let agent = Agent::new(
            store.clone(),
            Announcement::new(host, config.hall.max_rooms, config.hall.max_players),
        );
        let relay = RelayThreads::start(Relay::new(config.relay, udp), agent, archive, false)
            .map_err(ServerError::Thread)?;
        let max_connections = config.hall.max_connections;
        let hall =
            Hall::new(config.hall, config.secret, store, Relays::Own(host), Box::new(matcher));
        let shared = Shared::new(hall, access, Some(relay.state.clone()));
        let hall = HallThreads::start(tcp, shared, max_connections).map_err(hall_error)?;
        Ok(Self { relay, hall, hall_address, relay_address })
    }

    /// Where the hall listens, which tells the port if 0 was asked for.
    pub fn hall_address(&self) -> SocketAddr {
        self.hall_address
    }

    /// Where clients are sent to find the relay.
    pub fn relay_address(&self) -> SocketAddr {
        self.relay_address
    }

    /// False if one of the server's threads has died, so that the process should be restarted.
    pub fn is_running(&self) -> bool {
        self.relay.threads.are_running() && self.hall.threads.are_running()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.hall.shared.hall.close();
    }
}
