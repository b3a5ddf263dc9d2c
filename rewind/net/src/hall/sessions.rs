//! What the hall knows of each user who has been here lately.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use super::{HallConfig, checks::refuse};
use crate::{
    RoomId, UserId,
    api::{HallEvent, Refusal, RefusalKind},
    token_bucket::TokenBucket,
};

const EVENTS_KEPT: usize = 64;
const MAX_SESSIONS: usize = 100_000;
/// How long someone who is in no room is remembered, with their events.
const MEMORY: Duration = Duration::from_secs(120);

#[derive(Debug)]
struct Session {
    room: Option<RoomId>,
    seen_at: Duration,
    requests: TokenBucket,
    events: VecDeque<(u64, HallEvent)>,
}

#[derive(Debug, Default)]
pub(super) struct Sessions {
    all: BTreeMap<UserId, Session>,
    cursor: u64,
}

impl Sessions {
    /// Counts a request.
    pub(super) fn see(
        &mut self,
        now: Duration,
        user: UserId,
        config: &HallConfig,
    ) -> Result<(), Refusal> {
        if self.all.len() >= MAX_SESSIONS && !self.all.contains_key(&user) {
            return refuse(RefusalKind::Unavailable, "the server is full: too many are logged in");
        }
        let rate = config.requests_per_second;
        let session = self.all.entry(user).or_insert_with(|| Session {
            room: None,
            seen_at: now,
            requests: TokenBucket::new(rate, rate.saturating_mul(2)),
            events: VecDeque::new(),
        });
        session.seen_at = now;
        if !session.requests.spend(now, 1) {
            return refuse(RefusalKind::TooFast, format!("over {rate} requests a second"));
        }
        Ok(())
    }

    pub(super) fn has(&self, user: UserId) -> bool {
        self.all.contains_key(&user)
    }

    pub(super) fn silent_for(&self, now: Duration, user: UserId) -> Duration {
        self.all.get(&user).map_or(Duration::MAX, |session| now.saturating_sub(session.seen_at))
    }

    pub(super) fn room(&self, user: UserId) -> Option<RoomId> {
        self.all.get(&user)?.room
    }

    pub(super) fn set_room(&mut self, user: UserId, room: Option<RoomId>) {
        self.all.entry(user).and_modify(|session| session.room = room);
    }

    pub(super) fn tell(&mut self, user: UserId, event: &HallEvent) {
        if let Some(session) = self.all.get_mut(&user) {
            self.cursor += 1;
            if session.events.len() == EVENTS_KEPT {
                session.events.pop_front();
            }
            session.events.push_back((self.cursor, event.clone()));
        }
    }

    /// The events after a cursor, and the next cursor.
    pub(super) fn events(&self, user: UserId, after: u64) -> (Vec<HallEvent>, u64) {
        // A cursor from the future is from before a restart.
        let after = if after > self.cursor { 0 } else { after };
        let events = self.all.get(&user).into_iter().flat_map(|session| &session.events);
        let events = events.filter(|(cursor, _)| *cursor > after).map(|(_, event)| event.clone());
        (events.collect(), self.cursor)
    }

    pub(super) fn forget_idle(&mut self, now: Duration) {
        self.all.retain(|_, session| session.room.is_some() || now < session.seen_at + MEMORY);
    }
}
