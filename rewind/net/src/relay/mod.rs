//! The relay: it orders the players' inputs into frames, and never runs the game.
//!
//! It is a state machine with no clock, socket, thread or file of its own. Whoever runs it hands in
//! a [`Listener`] and the time, gives it [`Order`]s, and takes its [`Report`]s.

mod archive;
mod budget;
mod config;
mod frames;
mod order;
mod outbox;
mod peer;
mod room;
mod seals;
mod seat;
mod station;
mod stats;
#[cfg(test)]
mod tests;
mod votes;

use std::{
    collections::{BTreeMap, HashMap, btree_map::Entry},
    time::Duration,
};

pub use archive::{Archive, ArchiveError, Footage};
pub(crate) use budget::Folder;
pub use config::RelayConfig;
pub(crate) use order::Handover;
pub use order::{Entrant, Match, Order, OrderError, Report};
pub(crate) use station::Station;
pub use stats::{Lateness, RelayStats};

use self::{
    outbox::Outbox,
    room::{Context, Room},
};
use crate::{
    Reason, RoomId,
    secret::Secret,
    transport::{ConnectionId, Listener, ListenerEvent, Pass},
    wire::Down,
};

/// The most events that one update takes from the listener, so that a flood cannot stop the ticks.
const EVENTS_PER_UPDATE: usize = 8192;
/// How long a hall's ticket may come before the order for its seat.
const ORDER_DELAY: Duration = Duration::from_secs(2);
/// A relay that has not heard for this long that its rooms are its own tells its clients so.
const DOUBT_AFTER: Duration = Duration::from_secs(2);
const DOUBT_INTERVAL: Duration = Duration::from_secs(1);

/// Runs any number of rooms over one listener.
#[derive(Debug)]
pub struct Relay<L> {
    config: RelayConfig,
    listener: L,
    rooms: BTreeMap<RoomId, Room>,
    passes: HashMap<ConnectionId, Pass>,
    /// Connections that wait for the order for their seat, and until when.
    early: BTreeMap<ConnectionId, Duration>,
    /// What frames are sealed with, if matches can move.
    secret: Option<Secret>,
    doubt_at: Duration,
    out: Outbox,
    now: Duration,
}

impl<L: Listener> Relay<L> {
    /// A relay with no rooms.
    pub fn new(config: RelayConfig, listener: L) -> Self {
        Self {
            config,
            listener,
            rooms: BTreeMap::new(),
            passes: HashMap::new(),
            early: BTreeMap::new(),
            secret: None,
            doubt_at: Duration::MAX,
            out: Outbox::default(),
            now: Duration::ZERO,
        }
    }

    /// Seals all frames, so that a match can move between the relays that have this secret.
    #[cfg(feature = "cluster")]
    pub(crate) fn seal_with(&mut self, secret: Secret) {
        self.secret = Some(secret);
    }

    /// Notes that at this time the store still had the rooms as this relay's.
    pub(crate) fn reassure(&mut self, at: Duration) {
        self.doubt_at = at + DOUBT_AFTER;
    }

    /// Sends every room's clients to another relay, once they have the frames so far.
    pub(crate) fn hand_on(&mut self, now: Duration) {
        self.rooms.values_mut().for_each(|room| room.close(now, Reason::Moved));
    }

    /// Carries out an order.
    ///
    /// # Errors
    /// The order names a room or a seat wrongly, or exceeds a limit.
    pub fn order(&mut self, now: Duration, order: Order) -> Result<(), OrderError> {
        self.now = self.now.max(now);
        let mut cx = Context { now: self.now, config: &self.config, out: &mut self.out };
        let (Order::Open(id, ..)
        | Order::Admit(id, _)
        | Order::Remove(id, _)
        | Order::Close(id, _)) = order;
        if let (Order::Open(_, terms, _), Entry::Occupied(room)) = (&order, self.rooms.entry(id))
            && room.get().epoch() < terms.epoch
        {
            room.remove().hang_up(&mut cx, &Reason::Moved);
        }
        let is_full = self.rooms.len() >= self.config.max_rooms;
        match (order, self.rooms.get_mut(&id)) {
            (Order::Open(..), Some(_)) => return Err(OrderError::RoomExists(id)),
            (Order::Open(..), None) if is_full => return Err(OrderError::TooManyRooms),
            (Order::Open(_, terms, entrants), None) => {
                terms.check()?;
                let mut room = Room::new(id, terms, &cx, self.secret.as_ref());
                entrants.into_iter().try_for_each(|entrant| room.admit(cx.now, entrant))?;
                self.rooms.insert(id, room);
            }
            (_, None) => return Err(OrderError::NoRoom(id)),
            (Order::Admit(_, entrant), Some(room)) => room.admit(cx.now, entrant)?,
            (Order::Remove(_, player), Some(room)) => room.remove(&mut cx, player)?,
            (Order::Close(_, reason), Some(room)) => room.close(cx.now, reason),
        }
        Ok(())
    }

    /// Ends every room cleanly. Go on updating until [`Relay::is_idle`], which takes under 2 s.
    pub fn shut_down(&mut self, now: Duration) {
        self.rooms.values_mut().for_each(|room| room.close(now, Reason::Shutdown));
    }

    /// Whether there is no room, and nobody left to say goodbye to.
    pub fn is_idle(&self) -> bool {
        self.rooms.is_empty() && self.out.is_silent()
    }

    /// Reads what has arrived, makes the frames that are due, and sends them. Call it at least at
    /// the tick rate; every millisecond or two keeps frames punctual.
    pub fn update(&mut self, now: Duration) {
        self.now = self.now.max(now);
        for _ in 0..EVENTS_PER_UPDATE {
            let Some(event) = self.listener.poll(self.now) else { break };
            self.handle(event);
        }
        let mut cx = Context { now: self.now, config: &self.config, out: &mut self.out };
        self.early.retain(|&connection, &mut until| {
            let Some(pass) = self.passes.get(&connection) else { return false };
            let is_ready =
                |room: &&mut Room| room.epoch() == pass.epoch && room.expects(pass.player);
            match self.rooms.get_mut(&pass.room).filter(is_ready) {
                Some(room) => room.connect(&mut cx, pass.player.0, connection),
                None if cx.now < until => return true,
                // The hall knows whether the seat is elsewhere or gone.
                None => cx.out.hang_up(connection, &Reason::Moved),
            }
            false
        });
        if self.now >= self.doubt_at {
            self.doubt_at = self.now + DOUBT_INTERVAL;
            self.rooms.values_mut().for_each(|room| room.tell_all(&Down::Isolated));
        }
        let listener = &mut self.listener;
        self.rooms.retain(|_, room| cx.now < room.due() || room.update(&mut cx, listener));
        self.out.say_farewells(self.now, listener, |closed| _ = self.passes.remove(&closed));
        listener.flush();
    }

    fn handle(&mut self, event: ListenerEvent) {
        let cx = &mut Context { now: self.now, config: &self.config, out: &mut self.out };
        match event {
            ListenerEvent::Connected(connection, pass) => {
                self.passes.insert(connection, pass);
                match self.rooms.get_mut(&pass.room) {
                    _ if pass.epoch > 0 => _ = self.early.insert(connection, cx.now + ORDER_DELAY),
                    Some(room) => room.connect(cx, pass.player.0, connection),
                    None => cx.out.hang_up(connection, &Reason::NoSeat),
                }
            }
            ListenerEvent::Datagram(connection, datagram) => {
                cx.out.stats.datagrams_in += 1;
                cx.out.stats.bytes_in += datagram.len() as u64;
                if let Some(pass) = self.passes.get(&connection)
                    && let Some(room) = self.rooms.get_mut(&pass.room)
                {
                    room.receive(cx, pass.player.0, connection, &datagram);
                }
            }
            ListenerEvent::Disconnected(connection) => {
                if let Some(pass) = self.passes.remove(&connection)
                    && let Some(room) = self.rooms.get_mut(&pass.room)
                {
                    room.disconnect(cx, pass.player.0, connection);
                }
                cx.out.forget(connection);
            }
        }
    }

    /// Takes what has happened since the last call. Reports pile up until they are taken.
    pub fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.out.reports)
    }

    /// The counters.
    pub fn stats(&self) -> RelayStats {
        RelayStats {
            rooms: self.rooms.len(),
            connections: self.passes.len(),
            history_bytes: self.rooms.values().map(Room::history_bytes).sum(),
            ..self.out.stats.clone()
        }
    }

    /// How many frames a room has made, if it is open.
    pub fn tick(&self, room: RoomId) -> Option<u64> {
        self.rooms.get(&room).map(Room::tick)
    }
}
