//! The threads around a relay. The one that makes the frames never waits for the store or the disk.

use std::{
    io,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::Duration,
};

use super::threads::{Clock, Threads};
use crate::{
    RoomId,
    hall::agent::Agent,
    lock,
    relay::{Archive, Footage, Order, Relay, RelayStats, Report, Station},
    transport::UdpListener,
};

/// How long the relay sleeps between updates while it has rooms, and while it has none.
const NAP: Duration = Duration::from_millis(2);
const IDLE_NAP: Duration = Duration::from_millis(10);
const STATS_INTERVAL: Duration = Duration::from_millis(100);
/// A relay that has not reported for this long is stuck.
const PULSE: Duration = Duration::from_secs(5);
/// How often the store is asked for changes, when it is in memory and when it is shared.
const OWN_POLL: Duration = Duration::from_millis(10);
const SHARED_POLL: Duration = Duration::from_millis(100);

/// What other threads can know of a relay.
pub(super) struct RelayState {
    pub(super) clock: Clock,
    /// Whether there are other relays that its matches can move to.
    is_shared: bool,
    /// When the relay last reported, and what.
    stats: Mutex<(Duration, RelayStats)>,
    pub(super) lost_footage: AtomicU64,
    /// When the store last had the relay's rooms as its own.
    pub(super) confirmed_at: Mutex<Option<Duration>>,
    stopping: AtomicBool,
    /// Set when the rooms are to be closed, which in a cluster is after they are given up.
    closing: AtomicBool,
    closed: AtomicBool,
}

impl RelayState {
    pub(super) fn stats(&self) -> RelayStats {
        lock(&self.stats).1.clone()
    }

    pub(super) fn is_stuck(&self) -> bool {
        self.clock.now() > lock(&self.stats).0 + PULSE
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Acquire)
    }

    #[cfg(feature = "cluster")]
    pub(super) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }
}

/// Dropping it hands the rooms on, or ends them if there is no cluster.
pub(super) struct RelayThreads {
    pub(super) state: Arc<RelayState>,
    pub(super) threads: Threads,
}

impl RelayThreads {
    pub(super) fn start(
        relay: Relay<UdpListener>,
        agent: Agent,
        archive: Archive,
        is_shared: bool,
    ) -> io::Result<Self> {
        let clock = Clock::start();
        let state = Arc::new(RelayState {
            clock,
            is_shared,
            stats: Mutex::new((clock.now(), RelayStats::default())),
            lost_footage: AtomicU64::new(0),
            confirmed_at: Mutex::new(None),
            stopping: AtomicBool::new(false),
            closing: AtomicBool::new(false),
            closed: AtomicBool::new(false),
        });
        let (orders, order_queue) = mpsc::channel();
        let (reports, report_queue) = mpsc::channel();
        let (footage, footage_queue) = mpsc::channel();
        let [a, b, c] = [(); 3].map(|()| state.clone());
        let mut this = Self { state, threads: Threads::default() };
        this.threads.spawn("agent", move || run_agent(agent, &a, &orders, &report_queue))?;
        this.threads
            .spawn("relay", move || run_relay(relay, &b, &order_queue, &reports, &footage))?;
        this.threads.spawn("archive", move || run_archive(archive, &c, footage_queue))?;
        Ok(this)
    }
}

impl Drop for RelayThreads {
    fn drop(&mut self) {
        self.state.stopping.store(true, Ordering::Release);
    }
}

fn run_relay(
    relay: Relay<UdpListener>,
    state: &RelayState,
    orders: &Receiver<Order>,
    reports: &Sender<(u32, Report)>,
    footage: &Sender<(RoomId, Footage)>,
) {
    let (mut station, mut published_at, mut confirmed_at) =
        (Station::new(relay), Duration::ZERO, None);
    let mut stopping_since = None;
    loop {
        let now = state.clock.now();
        stopping_since = stopping_since.or(state.is_stopping().then_some(now));
        // The agent is not waited for beyond a few failed calls to the store.
        let closing = state.closing.load(Ordering::Acquire)
            || stopping_since.is_some_and(|since| !state.is_shared || now > since + PULSE);
        station.update(now, orders.try_iter(), |epoch, report| match report {
            Report::Footage(room, part) => _ = footage.send((room, part)),
            report => _ = reports.send((epoch, report)),
        });
        let relay = &mut station.relay;
        match (closing, state.is_shared) {
            (true, true) => relay.hand_on(now),
            (true, false) => relay.shut_down(now),
            (false, _) => {}
        }
        if now >= published_at + STATS_INTERVAL || closing {
            published_at = now;
            *lock(&state.stats) = (now, relay.stats());
            let latest = *lock(&state.confirmed_at);
            if state.is_shared && std::mem::replace(&mut confirmed_at, latest) != latest {
                relay.reassure(latest.unwrap_or(now));
            }
        }
        match relay.is_idle() {
            true if closing => return,
            true => thread::sleep(IDLE_NAP),
            false => thread::sleep(NAP.saturating_sub(state.clock.now() - now)),
        }
    }
}

fn run_agent(
    mut agent: Agent,
    state: &RelayState,
    orders: &Sender<Order>,
    reports: &Receiver<(u32, Report)>,
) {
    let poll = if state.is_shared { SHARED_POLL } else { OWN_POLL };
    loop {
        let (now, is_draining) = (state.clock.now(), state.is_shared && state.is_stopping());
        if is_draining {
            agent.drain();
        }
        // The store logs its own failures.
        if agent.update(now).is_ok() {
            *lock(&state.confirmed_at) = Some(now);
            state.closing.store(is_draining, Ordering::Release);
        }
        agent.take_orders().into_iter().for_each(|order| _ = orders.send(order));
        match reports.recv_timeout(poll) {
            Ok(first) => {
                let all = std::iter::once(first).chain(reports.try_iter());
                all.for_each(|(epoch, report)| agent.hear(epoch, report));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let _ = agent.withdraw();
    state.closed.store(true, Ordering::Release);
}

fn run_archive(mut archive: Archive, state: &RelayState, footage: Receiver<(RoomId, Footage)>) {
    for (room, footage) in footage {
        if let Err(error) = archive.keep(room, footage) {
            state.lost_footage.fetch_add(1, Ordering::Relaxed);
            tracing::error!(%room, %error, "a replay or a save was not kept");
        }
    }
}
