//! Which relays there are, and which of them have stopped.
//!
//! A relay writes a heartbeat to the store, and each hall times by its own clock how long that has
//! stood still. So clocks need not agree, and an outage of the store is not held against a relay.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use super::{Hall, Host, lobby::Lobby, names, records};
use crate::{
    api::{HallEvent, Refusal},
    id::ProcessId,
    lock,
    store::{Derived, Record, StoreError},
};

const RELAYS: &str = "relays";
/// A relay that is silent for this long gets no new rooms, and for `LEASE` loses those that it has.
const SUSPECT: Duration = Duration::from_millis(1500);
const LEASE: Duration = Duration::from_secs(3);
/// After an outage, relays have this long to reach the store again.
const RECOVERY: Duration = Duration::from_secs(6);
/// A longer pause between two looks is this hall's own, or the store's.
const LONGEST_STEP: Duration = Duration::from_millis(500);

/// What a relay says of itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Announcement {
    pub(crate) host: Host,
    /// The name of its game server, under Agones.
    pub(crate) name: Option<String>,
    pub(crate) max_rooms: usize,
    pub(crate) max_players: usize,
    pub(crate) players: usize,
    pub(crate) is_draining: bool,
    /// The time by its own clock.
    pub(crate) heartbeat: Duration,
}

impl Announcement {
    pub(crate) fn new(host: Host, max_rooms: usize, max_players: usize) -> Self {
        let (name, players, is_draining, heartbeat) = (None, 0, false, Duration::ZERO);
        Self { host, name, max_rooms, max_players, players, is_draining, heartbeat }
    }
}

impl Record for Announcement {
    const KIND: &str = "relay";

    fn derive(&self, into: &mut Derived) {
        into.list(RELAYS, self.host.id);
    }
}

#[derive(Default)]
pub(super) struct Directory {
    /// Each relay's last announcement, and for how long it has made no other.
    relays: BTreeMap<ProcessId, (Announcement, Duration)>,
    watched_at: Duration,
    first_watched_at: Option<Duration>,
    failed_at: Option<Duration>,
}

impl Directory {
    /// For how long the store has answered every look.
    pub(super) fn steady_for(&self, now: Duration) -> Duration {
        self.failed_at.map_or(Duration::MAX, |at| now.saturating_sub(at))
    }

    pub(super) fn watched_for(&self, now: Duration) -> Duration {
        now.saturating_sub(self.first_watched_at.unwrap_or(now))
    }

    /// `None` for a relay that this hall has not seen.
    pub(super) fn is_lost(&self, now: Duration, relay: ProcessId) -> Option<bool> {
        let (_, silence) = self.relays.get(&relay)?;
        Some(*silence >= LEASE && self.steady_for(now) >= RECOVERY)
    }

    /// The relays that take rooms, with the fewest players first.
    pub(super) fn candidates(&self) -> Vec<Announcement> {
        let live =
            self.relays.values().filter(|(it, silence)| *silence < SUSPECT && !it.is_draining);
        let mut live: Vec<_> = live.map(|(announcement, _)| announcement.clone()).collect();
        live.sort_by_key(|relay| relay.players);
        live
    }

    /// Counts a room against its relay before the relay does, so that a rush is spread.
    pub(super) fn note_placement(&mut self, relay: ProcessId, players: usize) {
        self.relays.entry(relay).and_modify(|(relay, _)| relay.players += players);
    }
}

impl Hall {
    /// Looks at the relays' heartbeats. Call it four times a second.
    pub(crate) fn watch(&self, now: Duration) -> Result<(), StoreError> {
        let ids = self.store.range(RELAYS, "", usize::MAX);
        let announcements = ids.and_then(|ids| self.store.peek::<Announcement>(ids));
        let directory = &mut *lock(&self.directory);
        let step = now.saturating_sub(directory.watched_at).min(LONGEST_STEP);
        directory.first_watched_at.get_or_insert(now);
        directory.watched_at = directory.watched_at.max(now);
        let announcements = announcements.inspect_err(|_| directory.failed_at = Some(now))?;
        let time = |new: Announcement| {
            let silence = match directory.relays.get(&new.host.id) {
                Some((old, silence)) if old.heartbeat == new.heartbeat => *silence + step,
                Some(_) => Duration::ZERO,
                // Its own clock is believed enough to withhold rooms, and not to take any away.
                None => now.saturating_sub(new.heartbeat).min(SUSPECT),
            };
            (new.host.id, (new, silence))
        };
        directory.relays = announcements.into_iter().flatten().map(time).collect();
        Ok(())
    }

    /// How many relays take rooms.
    pub(crate) fn live_relays(&self) -> usize {
        lock(&self.directory).candidates().len()
    }

    /// Ends the rooms of long-lost relays. Any whose clients had asked would have moved by now.
    pub(super) fn bury_relays(&self, now: Duration) -> Result<(), Refusal> {
        let directory = lock(&self.directory);
        let lost = directory.relays.iter().filter(|(_, it)| it.1 > records::UNHOSTED_TIME);
        let lost: Vec<_> = lost.map(|(&relay, _)| relay).collect();
        drop(directory);
        for relay in lost {
            for id in records::rooms_in(&self.store, &names::hosted_by(relay), usize::MAX)? {
                self.store.transact(|tx| match tx.get::<Lobby>(id)? {
                    Some(lobby) if lobby.host.is_some_and(|host| host.id == relay) => {
                        lobby.end(tx, now, &HallEvent::Ended)
                    }
                    _ => Ok(()),
                })?;
            }
            self.store.transact(|tx| tx.delete::<Announcement>(relay))?;
        }
        Ok(())
    }
}
