//! How many rooms and people the hall takes, in all and from one address.

use std::time::Duration;

use super::{
    Request,
    checks::refuse,
    names,
    sessions::{Place, Session},
    tokens::{Caller, Origin},
};
use crate::{
    api::{Refusal, RefusalKind},
    lock,
};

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

impl Request<'_, '_> {
    /// Whether a user may take a seat or start a search.
    pub(super) fn check_newcomer(&mut self, caller: &Caller) -> Result<(), Refusal> {
        let (hall, place) = (self.hall, Session::of(self.tx, caller.user)?.place);
        let (players, guests) = (hall.config.max_players, hall.config.guests_per_address);
        if let Place::Room(id) = place {
            refuse(RefusalKind::Conflict, format!("you are in room {id}; leave it first"))
        } else if place == Place::Searching {
            refuse(RefusalKind::Conflict, "you are searching; cancel that first")
        } else if !self.tx.has_room(names::PEOPLE, 1, players)? {
            let message = format!("the server is full, at its limit of {players} players");
            lock(&hall.full).refuse(self.now, message)
        } else if let Some(origin) = caller.origin
            && !self.tx.has_room(&names::guests_of(origin), 1, guests)?
        {
            let message = format!("one address may bring at most {guests} guests");
            lock(&hall.over_quota).refuse(self.now, message)
        } else {
            Ok(())
        }
    }

    /// Whether one more room may be made, for the guests of `origin` alone if there is one.
    pub(super) fn check_room_quota(&mut self, origin: Option<Origin>) -> Result<(), Refusal> {
        let hall = self.hall;
        let (rooms, share) = (hall.config.max_rooms, hall.config.rooms_per_address);
        if !self.tx.has_room(names::ROOMS, 1, rooms)? {
            let message = format!("the server is full, at its limit of {rooms} rooms");
            lock(&hall.full).refuse(self.now, message)
        } else if let Some(origin) = origin
            && !self.tx.has_room(&names::rooms_of(origin), 1, share)?
        {
            let message = format!("the guests of one address may have at most {share} rooms");
            lock(&hall.over_quota).refuse(self.now, message)
        } else {
            Ok(())
        }
    }
}
