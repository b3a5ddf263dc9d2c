//! What the hall knows of each user who has been here lately.

use std::{collections::VecDeque, time::Duration};

use serde::{Deserialize, Serialize};

use super::{HallConfig, checks::refuse, due};
use crate::{
    RoomId, UserId,
    api::{HallEvent, Refusal, RefusalKind},
    limits,
    store::{Derived, Record, Store, StoreError, Transaction},
    token_bucket::TokenBucket,
};

const EVENTS_KEPT: usize = 64;
/// This many may be logged in, or twice the limit on players if that is more.
const MIN_VISITORS: usize = 100_000;
const VISITORS: &str = "visitors";
/// How long someone who is in no room is remembered, with their events.
const MEMORY: Duration = Duration::from_secs(120);

/// A user's latest request. Every request writes it, so it is apart from all that others change.
#[derive(Serialize, Deserialize)]
pub(super) struct Visit {
    user: UserId,
    at: Duration,
    requests: TokenBucket,
    forget_at: Duration,
}

impl Record for Visit {
    const KIND: &str = "visit";

    fn derive(&self, into: &mut Derived) {
        into.count(VISITORS, 1);
        due::schedule::<Self>(into, self.user, self.forget_at);
    }
}

/// Counts a request.
pub(super) fn see(
    tx: &mut Transaction,
    now: Duration,
    user: UserId,
    config: &HallConfig,
) -> Result<(), Refusal> {
    let (rate, most) = (config.requests_per_second, config.max_players.saturating_mul(2));
    let mut visit = match tx.get(user)? {
        Some(visit) => visit,
        None if tx.has_room(VISITORS, 1, most.max(MIN_VISITORS))? => {
            let requests = TokenBucket::new(rate, rate.saturating_mul(2));
            Visit { user, at: now, requests, forget_at: now }
        }
        None => {
            return refuse(RefusalKind::Unavailable, "the server is full: too many are logged in");
        }
    };
    visit.at = visit.at.max(now);
    let needed = now.saturating_add(config.silence).saturating_add(limits::SEAT_HOLD);
    if visit.forget_at <= needed {
        visit.forget_at = needed.saturating_add(MEMORY / 2);
    }
    let is_allowed = visit.requests.spend(visit.at, 1);
    tx.put(user, &visit)?;
    match is_allowed {
        true => Ok(()),
        false => refuse(RefusalKind::TooFast, format!("over {rate} requests a second")),
    }
}

/// For how long each of these users has made no request.
pub(super) fn silences(
    store: &Store,
    now: Duration,
    users: impl Iterator<Item = UserId>,
) -> Result<Vec<Duration>, StoreError> {
    let silence = |visit: Option<Visit>| visit.map_or(Duration::MAX, |v| now.saturating_sub(v.at));
    Ok(store.peek(users)?.into_iter().map(silence).collect())
}

/// Where a user is. A user is in one place at most, because this one record says which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Place {
    #[default]
    Nowhere,
    Searching,
    Room(RoomId),
}

/// A user's place and events.
#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    user: UserId,
    pub(super) place: Place,
    events: VecDeque<(u64, HallEvent)>,
    forget_at: Option<Duration>,
}

impl Record for Session {
    const KIND: &str = "session";

    fn derive(&self, into: &mut Derived) {
        self.forget_at.inspect(|&at| due::schedule::<Self>(into, self.user, at));
    }
}

impl Session {
    pub(super) fn of(tx: &mut Transaction, user: UserId) -> Result<Self, StoreError> {
        let new = || Self { user, place: Place::Nowhere, events: VecDeque::new(), forget_at: None };
        Ok(tx.get(user)?.unwrap_or_else(new))
    }

    fn cursor(&self) -> u64 {
        self.events.back().map_or(0, |(cursor, _)| *cursor)
    }

    /// The events after a cursor, and the next cursor.
    pub(super) fn events(&self, after: u64) -> (Vec<HallEvent>, u64) {
        // A cursor from the future is another user's, or from before a restart.
        let after = if after > self.cursor() { 0 } else { after };
        let events = self.events.iter().filter(|(cursor, _)| *cursor > after);
        (events.map(|(_, event)| event.clone()).collect(), self.cursor())
    }
}

/// A change to a user's session.
#[derive(Clone, Debug)]
pub(super) enum Notice {
    Event(HallEvent),
    Place(Place),
}

pub(super) fn deliver(
    tx: &mut Transaction,
    now: Duration,
    mut notices: Vec<(UserId, Notice)>,
) -> Result<(), StoreError> {
    notices.sort_by_key(|(user, _)| *user);
    let by_user = || notices.chunk_by(|a, b| a.0 == b.0);
    tx.get_all::<Session>(by_user().map(|notices| notices[0].0))?;
    for notices in by_user() {
        let mut session = Session::of(tx, notices[0].0)?;
        for (_, notice) in notices {
            match notice.clone() {
                Notice::Place(place) => session.place = place,
                // Counting from the time keeps cursors rising even if the session is forgotten.
                Notice::Event(event) => {
                    let cursor = (session.cursor() + 1).max(now.as_micros() as u64);
                    session.events.push_back((cursor, event));
                }
            }
        }
        session.events.drain(..session.events.len().saturating_sub(EVENTS_KEPT));
        session.forget_at = (session.place == Place::Nowhere).then_some(now + MEMORY);
        tx.put(session.user, &session)?;
    }
    Ok(())
}

pub(super) fn forget_idle(store: &Store, now: Duration) -> Result<(), StoreError> {
    due::expire(store, now, |visit: &Visit| Some(visit.forget_at))?;
    due::expire(store, now, |session: &Session| session.forget_at)
}
