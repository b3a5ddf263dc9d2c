//! A hall alone and a relay alone. Those that have the same store and secret are one cluster.

use std::{
    fmt,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::PathBuf,
};

use axum::{Router, routing::get};

use super::{
    ServerError,
    agones::{Allocator, Sdk},
    hall_threads::HallThreads,
    http, metrics,
    relay_threads::RelayThreads,
    shared::{Access, Shared},
};
use crate::{
    hall::{
        FirstCome, Hall, HallConfig, Host, Matcher,
        agent::{Agent, Announcement},
        placement::Relays,
    },
    id::{self, ProcessId},
    relay::{Archive, Relay, RelayConfig},
    secret::Secret,
    store::{Store, StoreUrl},
    transport::UdpListener,
};

const METRICS_CONNECTIONS: usize = 16;

/// How to run one hall of a cluster. Give all of them the same limits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HallServerConfig {
    /// Where it listens for HTTP. Default `127.0.0.1:7700`.
    pub address: SocketAddr,
    /// Where the cluster keeps its rooms.
    pub store: StoreUrl,
    /// The cluster's secret.
    pub secret: Secret,
    /// Whether anyone may log in as a guest. Left open, only this machine may, over loopback.
    pub guests: Option<bool>,
    /// Agones's allocator. Without one, a match goes to the relay with the fewest players.
    pub allocator: Option<Allocator>,
    /// The limits. Those on rooms and people are for the whole cluster, and are 1,000,000 by default.
    pub hall: HallConfig,
}

impl HallServerConfig {
    /// A hall on loopback.
    pub fn new(store: StoreUrl, secret: Secret) -> Self {
        let hall =
            HallConfig { max_rooms: 1_000_000, max_players: 1_000_000, ..HallConfig::default() };
        let address = (Ipv4Addr::LOCALHOST, 7700).into();
        Self { address, store, secret, guests: None, allocator: None, hall }
    }

    /// Whether guests may log in, with the default worked out.
    pub fn admits_guests(&self) -> bool {
        self.guests.unwrap_or(self.address.ip().is_loopback())
    }
}

/// A running hall of a cluster. It keeps nothing, so dropping it costs its clients only a retry.
pub struct HallServer {
    hall: HallThreads,
    address: SocketAddr,
}

impl fmt::Debug for HallServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HallServer({})", self.address)
    }
}

impl HallServer {
    /// Starts a hall with the default matcher. While the store is down, it answers 503.
    ///
    /// # Errors
    /// The address cannot be bound, or the allocator's address or certificates cannot be used.
    pub fn start(config: HallServerConfig) -> Result<Self, ServerError> {
        Self::with_matcher(config, FirstCome::default())
    }

    /// Starts a hall with a game's own matcher. The halls take turns at matching, so give each the
    /// same one, and let it remember nothing.
    ///
    /// # Errors
    /// As [`HallServer::start`].
    pub fn with_matcher(
        config: HallServerConfig,
        matcher: impl Matcher + 'static,
    ) -> Result<Self, ServerError> {
        let error = |error| ServerError::Hall(config.address, error);
        let tcp = TcpListener::bind(config.address).map_err(error)?;
        let address = tcp.local_addr().map_err(error)?;
        let access = Access {
            guests: config.admits_guests(),
            remote_guests: config.guests == Some(true),
            is_on_loopback: address.ip().is_loopback(),
        };
        let allocate = config.allocator.map(Allocator::connect).transpose();
        let relays =
            allocate.map_err(ServerError::Agones)?.map_or(Relays::Announced, Relays::Allocated);
        let (store, max_connections) =
            (Store::valkey(&config.store, &config.secret), config.hall.max_connections);
        let hall = Hall::new(config.hall, config.secret, store, relays, Box::new(matcher));
        let hall = HallThreads::start(tcp, Shared::new(hall, access, None), max_connections);
        Ok(Self { hall: hall.map_err(error)?, address })
    }

    /// Where it listens, which tells the port if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// False if one of its threads has died, so that the process should be restarted.
    pub fn is_running(&self) -> bool {
        self.hall.threads.are_running()
    }
}

/// How to run one relay of a cluster.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RelayServerConfig {
    /// Where it listens for UDP. Default `127.0.0.1:7701`.
    pub address: SocketAddr,
    /// Where clients reach it, if that differs. For a wildcard address, Agones can tell.
    pub public_address: Option<SocketAddr>,
    /// Where the cluster keeps its rooms.
    pub store: StoreUrl,
    /// The cluster's secret.
    pub secret: Secret,
    /// The HTTP port of Agones's SDK server on this machine, if the relay is a game server.
    pub agones_port: Option<u16>,
    /// Where to serve `/metrics`, to anyone who can reach it.
    pub metrics_address: Option<SocketAddr>,
    /// The folder for both sides' saves after a desync.
    pub desyncs: Option<PathBuf>,
    /// It is given no room that would take it past this many people. Default 1,000.
    pub max_players: usize,
    /// The relay's limits. It records no replays, since a match can move; a referee does.
    pub relay: RelayConfig,
}

impl RelayServerConfig {
    /// A relay on loopback.
    pub fn new(store: StoreUrl, secret: Secret) -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 7701).into(),
            public_address: None,
            store,
            secret,
            agones_port: None,
            metrics_address: None,
            desyncs: None,
            max_players: 1000,
            relay: RelayConfig::default(),
        }
    }
}

/// A running relay of a cluster. Dropping it hands its matches on to the others.
pub struct RelayServer {
    relay: RelayThreads,
    address: SocketAddr,
    metrics_address: Option<SocketAddr>,
}

impl fmt::Debug for RelayServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RelayServer({})", self.address)
    }
}

impl RelayServer {
    /// Starts a relay. It announces itself as soon as the store answers.
    ///
    /// # Errors
    /// An address cannot be bound, the folder cannot be written, or the SDK server does not answer.
    pub fn start(config: RelayServerConfig) -> Result<Self, ServerError> {
        let RelayServerConfig { address, mut public_address, secret, max_players, .. } = config;
        let sdk = config.agones_port.map(Sdk::connect).transpose().map_err(ServerError::Agones)?;
        if let Some(sdk) = &sdk
            && public_address.is_none()
            && address.ip().is_unspecified()
        {
            public_address = Some(sdk.address().map_err(ServerError::Agones)?);
        }
        let udp = UdpListener::bind(address, public_address, secret.clone())
            .map_err(|error| ServerError::Relay(address, error))?;
        let (address, max_rooms) = (udp.public_address(), config.relay.max_rooms);
        let host = Host { id: ProcessId(id::random()), address };
        let name = sdk.as_ref().map(Sdk::name);
        let announcement = Announcement { name, ..Announcement::new(host, max_rooms, max_players) };
        let agent = Agent::new(Store::valkey(&config.store, &secret), announcement);
        // The halls keep the limit. The relay also counts the rooms that are closing.
        let limits =
            RelayConfig { max_rooms: max_rooms.saturating_mul(2), record: false, ..config.relay };
        let mut relay = Relay::new(limits, udp);
        relay.seal_with(secret);
        let relay = RelayThreads::start(relay, agent, Archive::new(None, config.desyncs)?, true);
        let mut this =
            Self { relay: relay.map_err(ServerError::Thread)?, address, metrics_address: None };
        if let Some(address) = config.metrics_address {
            this.serve_metrics(address).map_err(|error| ServerError::Relay(address, error))?;
        }
        if let Some(sdk) = sdk {
            let state = this.relay.state.clone();
            let report = move || sdk.report(&state, max_rooms, max_players);
            this.relay.threads.spawn("agones", report).map_err(ServerError::Thread)?;
        }
        Ok(this)
    }

    fn serve_metrics(&mut self, address: SocketAddr) -> std::io::Result<()> {
        let tcp = TcpListener::bind(address)?;
        self.metrics_address = Some(tcp.local_addr()?);
        let [state, watched] = [(); 2].map(|()| self.relay.state.clone());
        let render = move || std::future::ready(metrics::render(None, Some(&state)));
        let router = Router::new().route("/metrics", get(render));
        let serve = http::prepare(tcp, router, METRICS_CONNECTIONS, move || watched.is_stopping())?;
        self.relay.threads.spawn("metrics", serve)
    }

    /// Where clients are sent to find it.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where it serves its metrics, which tells the port if 0 was asked for.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// False if one of its threads has died, so that the process should be restarted.
    pub fn is_running(&self) -> bool {
        self.relay.threads.are_running()
    }
}
