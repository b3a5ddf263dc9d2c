//! Staying connected: greeting the relay, noticing silence, and trying again.

use std::time::Duration;

use crate::{
    Reason, limits,
    transport::{Transport, TransportEvent},
    wire::{Datagram, Hello, Link, Timing},
};

const HELLO_INTERVAL: Duration = Duration::from_millis(100);
/// How long an attempt may take to be answered, and an answered connection may be silent.
const ATTEMPT: Duration = Duration::from_secs(8);
const SILENCE: Duration = Duration::from_secs(3);
/// After this much silence, and as often again, the transport is asked whether the match has moved.
const SUSPICION: Duration = Duration::from_millis(500);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// How long to go on trying before the first answer. After it, as long as the seat is held.
const FIRST_PATIENCE: Duration = Duration::from_secs(15);
/// A frame can hold a burst of inputs from every player.
const RECORD_BYTES: usize = 3 * limits::INPUT_BYTES * limits::ROOM_PLAYERS as usize;
const EVENTS_PER_UPDATE: usize = 4096;

#[derive(Debug)]
enum Stage {
    Resting { until: Duration },
    Greeting { since: Duration, next_hello: Duration },
    Linked(Box<Link>),
    Closed(Reason),
}

/// What one call of [`Connection::receive`] found.
pub(super) enum Arrival {
    /// The link may have new records and pieces.
    Data(Option<Timing>),
    /// The link is gone, and another will be tried.
    Interrupted,
}

pub(super) struct Connection {
    transport: Box<dyn Transport>,
    stage: Stage,
    /// When the relay was last heard, or else when the first attempt began.
    heard_at: Option<Duration>,
    ever_linked: bool,
    suspected_at: Duration,
    budget: usize,
    pub(super) bytes_sent: u64,
    pub(super) bytes_received: u64,
}

impl Connection {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self {
            transport,
            stage: Stage::Resting { until: Duration::ZERO },
            heard_at: None,
            ever_linked: false,
            suspected_at: Duration::ZERO,
            budget: EVENTS_PER_UPDATE,
            bytes_sent: 0,
            bytes_received: 0,
        }
    }

    pub(super) fn link(&mut self) -> Option<&mut Link> {
        match &mut self.stage {
            Stage::Linked(link) => Some(link),
            _ => None,
        }
    }

    pub(super) fn packet_loss(&self) -> f64 {
        match &self.stage {
            Stage::Linked(link) => link.packet_loss(),
            _ => 0.0,
        }
    }

    pub(super) fn reason(&self) -> Option<&Reason> {
        match &self.stage {
            Stage::Closed(reason) => Some(reason),
            _ => None,
        }
    }

    pub(super) fn close(&mut self, reason: Reason) {
        if self.reason().is_none() {
            self.transport.close();
            self.stage = Stage::Closed(reason);
        }
    }

    /// Takes in the next thing from the transport. Call it until it returns `None`.
    pub(super) fn receive(&mut self, now: Duration) -> Option<Arrival> {
        let heard_at = *self.heard_at.get_or_insert(now);
        if matches!(self.stage, Stage::Resting { until } if now >= until) {
            self.transport.open(now);
            self.stage = Stage::Greeting { since: now, next_hello: now };
            self.suspected_at = now;
        }
        let deadline = match self.stage {
            Stage::Resting { .. } | Stage::Closed(_) => return None,
            Stage::Greeting { since, .. } => since + ATTEMPT,
            Stage::Linked(_) => heard_at + SILENCE,
        };
        self.budget = self.budget.checked_sub(1)?;
        let reason = match self.transport.poll(now) {
            Some(TransportEvent::Datagram(datagram)) => match self.read(now, &datagram) {
                Ok(timing) => return Some(Arrival::Data(timing)),
                Err(reason) if reason.is_transient() => return self.retry(now, reason),
                Err(reason) => reason,
            },
            Some(TransportEvent::Refused(cause)) => Reason::Unreachable(cause),
            Some(TransportEvent::Lost(cause)) => {
                return self.retry(now, Reason::Unreachable(cause));
            }
            None if now < deadline => {
                if now >= heard_at.max(self.suspected_at) + SUSPICION {
                    self.suspect_move(now);
                }
                return None;
            }
            None => return self.retry(now, Reason::Unreachable("it does not answer".to_owned())),
        };
        self.close(reason);
        None
    }

    pub(super) fn suspect_move(&mut self, now: Duration) {
        self.suspected_at = now;
        self.transport.suspect_move();
    }

    fn read(&mut self, now: Duration, datagram: &[u8]) -> Result<Option<Timing>, Reason> {
        self.bytes_received += datagram.len() as u64;
        let body = match Datagram::parse(datagram)? {
            Datagram::Data(body) => body,
            Datagram::Close(reason) => return Err(reason),
            Datagram::Hello(_) => return Err(Reason::malformed("a greeting from the relay")),
        };
        if self.link().is_none() {
            self.stage = Stage::Linked(Box::new(Link::new(now, now, RECORD_BYTES)));
        }
        (self.heard_at, self.ever_linked) = (Some(now), true);
        self.link().map_or(Ok(None), |link| link.receive(now, body))
    }

    fn retry(&mut self, now: Duration, reason: Reason) -> Option<Arrival> {
        let patience = if self.ever_linked { limits::SEAT_HOLD } else { FIRST_PATIENCE };
        if self.heard_at.is_some_and(|heard_at| now > heard_at + patience) {
            self.close(reason);
            return None;
        }
        tracing::debug!(%reason, "connecting again");
        self.transport.close();
        let was_linked = self.link().is_some();
        self.stage = Stage::Resting { until: if was_linked { now } else { now + RETRY_PAUSE } };
        was_linked.then_some(Arrival::Interrupted)
    }

    /// Ends an update: repeats the greeting when that is due, or flushes the link if asked to.
    pub(super) fn send(&mut self, now: Duration, hello: Hello, flush: bool) {
        self.budget = EVENTS_PER_UPDATE;
        let mut send = |datagram: &[u8]| {
            self.bytes_sent += datagram.len() as u64;
            self.transport.send(datagram);
        };
        match &mut self.stage {
            Stage::Greeting { next_hello, .. } if now >= *next_hello => {
                *next_hello = now + HELLO_INTERVAL;
                send(&Datagram::hello(hello));
            }
            Stage::Linked(link) if flush => link.flush(now, send),
            _ => {}
        }
    }
}
