//! How many rooms and people the hall takes, in all and from one address.

use std::time::Duration;

use super::{
    Hall,
    checks::refuse,
    tokens::{Caller, Origin},
};
use crate::api::{Refusal, RefusalKind};

/// Refusals of one kind are logged no more often than this, since anyone can cause them.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Counts the refusals of one kind.
#[derive(Debug, Default)]
pub(super) struct Refusals {
    pub(super) total: u64,
    next_log: Duration,
}

impl Refusals {
    fn refuse(&mut self, now: Duration, message: String) -> Result<(), Refusal> {
        self.total += 1;
        if now >= self.next_log {
            self.next_log = now + LOG_INTERVAL;
            tracing::warn!(refusals = self.total, "{message}");
        }
        refuse(RefusalKind::Unavailable, message)
    }
}

impl Hall {
    /// Whether no more rooms or no more people are taken.
    pub(crate) fn is_full(&self) -> bool {
        let counts = self.counts();
        counts.rooms >= self.config.max_rooms
            || counts.members + counts.searchers >= self.config.max_players
    }

    /// Whether a user may take a seat or start a search.
    pub(super) fn check_newcomer(&mut self, caller: &Caller) -> Result<(), Refusal> {
        let (counts, config) = (self.counts(), &self.config);
        let guests_from = |origin| {
            let searchers = self.searchers.iter().filter(|s| s.caller.origin == Some(origin));
            searchers.count() + self.lobbies.values().map(|l| l.members_from(origin)).sum::<usize>()
        };
        if let Some(id) = self.sessions.room(caller.user) {
            refuse(RefusalKind::Conflict, format!("you are in room {id}; leave it first"))
        } else if self.is_searching(caller.user) {
            refuse(RefusalKind::Conflict, "you are searching; cancel that first")
        } else if counts.members + counts.searchers >= config.max_players {
            let limit = config.max_players;
            self.full
                .refuse(self.now, format!("the server is full, at its limit of {limit} players"))
        } else if caller.origin.map(guests_from) >= Some(config.guests_per_address) {
            let limit = config.guests_per_address;
            self.over_quota
                .refuse(self.now, format!("one address may bring at most {limit} guests"))
        } else {
            Ok(())
        }
    }

    /// Whether one more room may be made, for the guests of `origin` alone if there is one.
    pub(super) fn check_room_quota(&mut self, origin: Option<Origin>) -> Result<(), Refusal> {
        let rooms_of = |origin| self.lobbies.values().filter(|l| l.origin == Some(origin)).count();
        if self.lobbies.len() >= self.config.max_rooms {
            let limit = self.config.max_rooms;
            self.full.refuse(self.now, format!("the server is full, at its limit of {limit} rooms"))
        } else if origin.map(rooms_of) >= Some(self.config.rooms_per_address) {
            let limit = self.config.rooms_per_address;
            let message = format!("the guests of one address may have at most {limit} rooms");
            self.over_quota.refuse(self.now, message)
        } else {
            Ok(())
        }
    }
}
