//! A network inside one process, as bad as asked for, and the same for the same seed.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use super::{ConnectionId, Listener, ListenerEvent, Pass, Transport, TransportEvent};

/// How a [`MemoryNetwork`] treats each datagram, in either direction. The default is perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// The chance that a datagram is lost, from 0 to 1.
    pub loss: f64,
    /// The chance that a datagram arrives twice.
    pub duplication: f64,
    /// The mean time there and back.
    pub round_trip: Duration,
    /// Each way takes up to this much more or less than the mean, which also reorders datagrams.
    pub jitter: Duration,
}

/// Joins clients to a relay with no sockets: for a game that hosts its own match, and for tests in
/// virtual time. All its ends must be given the same clock. Clones share the network.
#[derive(Clone, Debug)]
pub struct MemoryNetwork(Arc<Mutex<Wires>>);

/// Datagrams by time of arrival, and then by order of sending.
type InFlight<T> = BTreeMap<(Duration, u64), T>;

#[derive(Debug, Default)]
struct Wires {
    conditions: Conditions,
    random: u64,
    serial: u64,
    cut: Vec<Pass>,
    open: BTreeMap<ConnectionId, Wire>,
    notices: VecDeque<ListenerEvent>,
    to_relay: InFlight<(ConnectionId, Vec<u8>)>,
}

#[derive(Debug)]
struct Wire {
    pass: Pass,
    to_client: InFlight<Vec<u8>>,
}

impl MemoryNetwork {
    /// A network whose accidents follow from `seed`.
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        Self(Arc::new(Mutex::new(Wires { conditions, random: seed, ..Wires::default() })))
    }

    /// The relay's end.
    pub fn listener(&self) -> MemoryListener {
        MemoryListener { network: self.clone(), now: Duration::ZERO }
    }

    /// The end for the client who holds `pass`.
    pub fn transport(&self, pass: Pass) -> MemoryTransport {
        MemoryTransport { network: self.clone(), pass, connection: None, now: Duration::ZERO }
    }

    /// Changes the conditions for all that is sent from now on.
    pub fn set_conditions(&self, conditions: Conditions) {
        self.wires().conditions = conditions;
    }

    /// Pulls out one client's cable, or plugs it back in. Neither end is told.
    pub fn set_cut(&self, pass: Pass, cut: bool) {
        let mut wires = self.wires();
        wires.cut.retain(|other| *other != pass);
        wires.cut.extend(cut.then_some(pass));
    }

    fn wires(&self) -> MutexGuard<'_, Wires> {
        crate::lock(&self.0)
    }
}

impl Wires {
    /// SplitMix64, scaled to lie from 0 up to 1.
    fn roll(&mut self) -> f64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.random;
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// When the copies of a datagram sent now arrive: none, one or two of them.
    fn arrivals(&mut self, connection: ConnectionId, now: Duration) -> Vec<(Duration, u64)> {
        let Conditions { loss, duplication, round_trip, jitter } = self.conditions;
        let connected = self.open.get(&connection).is_some_and(|w| !self.cut.contains(&w.pass));
        if !connected || self.roll() < loss {
            return Vec::new();
        }
        let copies = 1 + usize::from(self.roll() < duplication);
        let mut arrival = || {
            let delay = (round_trip / 2 + jitter.mul_f64(2.0 * self.roll())).saturating_sub(jitter);
            self.serial += 1;
            (now + delay, self.serial)
        };
        (0..copies).map(|_| arrival()).collect()
    }
}

fn arrived<T>(in_flight: &mut InFlight<T>, now: Duration) -> Option<T> {
    in_flight.first_entry().filter(|entry| entry.key().0 <= now).map(|entry| entry.remove())
}

/// The relay's end of a [`MemoryNetwork`].
#[derive(Debug)]
pub struct MemoryListener {
    network: MemoryNetwork,
    now: Duration,
}

impl Listener for MemoryListener {
    fn poll(&mut self, now: Duration) -> Option<ListenerEvent> {
        self.now = now;
        let mut wires = self.network.wires();
        wires.notices.pop_front().or_else(|| {
            let (connection, datagram) = arrived(&mut wires.to_relay, now)?;
            Some(ListenerEvent::Datagram(connection, datagram))
        })
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        let mut wires = self.network.wires();
        let arrivals = wires.arrivals(connection, self.now);
        if let Some(wire) = wires.open.get_mut(&connection) {
            wire.to_client.extend(arrivals.into_iter().map(|at| (at, datagram.to_vec())));
        }
    }

    fn close(&mut self, connection: ConnectionId) {
        self.network.wires().open.remove(&connection);
    }
}

/// A client's end of a [`MemoryNetwork`]. Dropping it is like a crash: the relay is not told.
#[derive(Debug)]
pub struct MemoryTransport {
    network: MemoryNetwork,
    pass: Pass,
    connection: Option<ConnectionId>,
    now: Duration,
}

impl Transport for MemoryTransport {
    fn open(&mut self, now: Duration) {
        self.close();
        self.now = now;
        let mut wires = self.network.wires();
        if !wires.cut.contains(&self.pass) {
            wires.serial += 1;
            let connection = ConnectionId(wires.serial);
            wires.open.insert(connection, Wire { pass: self.pass, to_client: InFlight::new() });
            wires.notices.push_back(ListenerEvent::Connected(connection, self.pass));
            self.connection = Some(connection);
        }
    }

    fn poll(&mut self, now: Duration) -> Option<TransportEvent> {
        self.now = now;
        let mut wires = self.network.wires();
        match self.connection.and_then(|connection| wires.open.get_mut(&connection)) {
            Some(wire) => arrived(&mut wire.to_client, now).map(TransportEvent::Datagram),
            None => Some(TransportEvent::Lost("the connection is closed".to_owned())),
        }
    }

    fn send(&mut self, datagram: &[u8]) {
        let Some(connection) = self.connection else { return };
        let mut wires = self.network.wires();
        for at in wires.arrivals(connection, self.now) {
            wires.to_relay.insert(at, (connection, datagram.to_vec()));
        }
    }

    fn close(&mut self) {
        let mut wires = self.network.wires();
        if let Some(connection) = self.connection.take()
            && !wires.cut.contains(&self.pass)
            && wires.open.remove(&connection).is_some()
        {
            wires.notices.push_back(ListenerEvent::Disconnected(connection));
        }
    }
}
