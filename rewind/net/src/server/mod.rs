//! The hall and the relay, together in one process.

mod call;
mod config;
mod guesses;
mod http;
mod metrics;
mod origin;
mod routes;
mod shared;
mod throttle;

use std::{
    fmt, io,
    net::{SocketAddr, TcpListener},
    sync::{Arc, atomic::Ordering, mpsc},
    thread::{self, JoinHandle},
    time::Duration,
};

pub use config::ServerConfig;

use self::shared::Shared;
use crate::{
    RoomId,
    relay::{Archive, ArchiveError, Footage, Order, Relay, Report},
    transport::UdpListener,
};
pub use crate::{
    hall::{Candidate, FirstCome, Group, HallConfig, Matcher, Pool, Vacancy},
    secret::{BadSecret, Secret},
};

/// How long the relay sleeps between updates while it has rooms, and while it has none.
const NAP: Duration = Duration::from_millis(1);
const IDLE_NAP: Duration = Duration::from_millis(10);
const STATS_INTERVAL: Duration = Duration::from_millis(100);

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
}

/// A running hall and relay. Dropping it ends the rooms cleanly, which takes up to 2 s.
pub struct Server {
    shared: Arc<Shared>,
    hall_address: SocketAddr,
    relay_address: SocketAddr,
    threads: Vec<JoinHandle<()>>,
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

        let (orders, order_queue) = mpsc::channel();
        let (reports, report_queue) = mpsc::channel();
        let (footage, footage_queue) = mpsc::channel();
        let office = udp.ticket_office();
        let shared =
            Arc::new(Shared::new(&config, Box::new(matcher), office, orders, report_queue));
        let serve_http =
            http::prepare(tcp, shared.clone(), config.hall.max_connections).map_err(hall_error)?;
        let relay = Relay::new(config.relay, udp);

        let mut server =
            Self { shared: shared.clone(), hall_address, relay_address, threads: vec![] };
        server.spawn("relay", move || run_relay(relay, &shared, order_queue, reports, footage))?;
        let shared = server.shared.clone();
        server.spawn("archive", move || run_archive(archive, &shared, footage_queue))?;
        server.spawn("hall", serve_http)?;
        Ok(server)
    }

    fn spawn(
        &mut self,
        name: &str,
        work: impl FnOnce() + Send + 'static,
    ) -> Result<(), ServerError> {
        let thread = thread::Builder::new().name(name.to_owned()).spawn(work);
        self.threads.push(thread.map_err(ServerError::Thread)?);
        Ok(())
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
        !self.threads.iter().any(JoinHandle::is_finished)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.begin_shutdown();
        for thread in self.threads.drain(..) {
            if thread.join().is_err() {
                tracing::error!("a thread of the server had panicked");
            }
            // The relay is first. Until it has ended, the hall stays to say that it is closing.
            self.shared.end_shutdown();
        }
    }
}

fn run_relay(
    mut relay: Relay<UdpListener>,
    shared: &Shared,
    orders: mpsc::Receiver<Order>,
    reports: mpsc::Sender<Report>,
    footage: mpsc::Sender<(RoomId, Footage)>,
) {
    let mut published_at = Duration::ZERO;
    loop {
        let (now, closing) = (shared.now(), shared.is_shutting_down());
        for order in orders.try_iter() {
            let undone = match &order {
                Order::Open(room, ..) => Some(Report::Ended(*room)),
                _ => None,
            };
            // Any other refused order has only crossed with a report that is on its way.
            if let (Err(error), Some(report)) = (relay.order(now, order), undone) {
                tracing::warn!(%error, "the relay refused a room");
                let _ = reports.send(report);
            }
        }
        if closing {
            relay.shut_down(now);
        }
        relay.update(now);
        for report in relay.take_reports() {
            match report {
                Report::Footage(room, part) => _ = footage.send((room, part)),
                report => _ = reports.send(report),
            }
        }
        if now >= published_at + STATS_INTERVAL {
            published_at = now;
            shared.publish(now, relay.stats());
        }
        match relay.is_idle() {
            true if closing => return,
            true => thread::sleep(IDLE_NAP),
            false => thread::sleep(NAP.saturating_sub(shared.now() - now)),
        }
    }
}

fn run_archive(mut archive: Archive, shared: &Shared, footage: mpsc::Receiver<(RoomId, Footage)>) {
    for (room, footage) in footage {
        if let Err(error) = archive.keep(room, footage) {
            shared.lost_footage.fetch_add(1, Ordering::Relaxed);
            tracing::error!(%room, %error, "a replay or a save was not kept");
        }
    }
}
