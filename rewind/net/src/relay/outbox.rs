//! Where rooms put what concerns the relay as a whole.

use std::{collections::BTreeMap, time::Duration};

use super::{RelayStats, Report};
use crate::{
    Reason,
    transport::{ConnectionId, Listener},
    wire::Datagram,
};

/// A farewell is not acknowledged, so it is said several times.
const FAREWELLS: u32 = 8;
const FAREWELL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Debug, Default)]
pub(super) struct Outbox {
    pub(super) reports: Vec<Report>,
    pub(super) stats: RelayStats,
    farewells: BTreeMap<ConnectionId, Farewell>,
}

#[derive(Debug)]
struct Farewell {
    datagram: Vec<u8>,
    left: u32,
    due: Duration,
}

impl Outbox {
    /// Tells a connection why it ends, and then ends it.
    pub(super) fn hang_up(&mut self, connection: ConnectionId, reason: &Reason) {
        let datagram = Datagram::close(reason);
        let farewell = Farewell { datagram, left: FAREWELLS, due: Duration::ZERO };
        self.farewells.insert(connection, farewell);
    }

    pub(super) fn forget(&mut self, connection: ConnectionId) {
        self.farewells.remove(&connection);
    }

    pub(super) fn is_silent(&self) -> bool {
        self.farewells.is_empty()
    }

    pub(super) fn say_farewells(
        &mut self,
        now: Duration,
        listener: &mut impl Listener,
        mut closed: impl FnMut(ConnectionId),
    ) {
        self.farewells.retain(|&connection, farewell| {
            if now < farewell.due {
                return true;
            }
            if farewell.left == 0 {
                listener.close(connection);
                closed(connection);
                return false;
            }
            listener.send(connection, &farewell.datagram);
            farewell.left -= 1;
            farewell.due = now + FAREWELL_INTERVAL;
            true
        });
    }
}
