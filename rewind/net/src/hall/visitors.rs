//! What the hall knows of each user who has been here lately.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use super::{HallConfig, checks::refuse};
use crate::{
    RoomId, UserId,
    allowance::Allowance,
    api::{HallEvent, Refusal, RefusalKind},
};

const EVENTS_KEPT: usize = 64;
const MAX_VISITORS: usize = 100_000;
/// How long someone who is in no room is remembered, with their events.
const MEMORY: Duration = Duration::from_secs(120);

#[derive(Debug)]
struct Visitor {
    room: Option<RoomId>,
    seen_at: Duration,
    requests: Allowance,
    events: VecDeque<(u64, HallEvent)>,
}

#[derive(Debug, Default)]
pub(super) struct Visitors {
    all: BTreeMap<UserId, Visitor>,
    cursor: u64,
}

impl Visitors {
    /// Counts a request.
    pub(super) fn see(
        &mut self,
        now: Duration,
        user: UserId,
        config: &HallConfig,
    ) -> Result<(), Refusal> {
        if self.all.len() >= MAX_VISITORS && !self.all.contains_key(&user) {
            return refuse(RefusalKind::Unavailable, "the hall has too many visitors");
        }
        let rate = config.requests_per_second;
        let visitor = self.all.entry(user).or_insert_with(|| Visitor {
            room: None,
            seen_at: now,
            requests: Allowance::new(rate, rate.saturating_mul(2)),
            events: VecDeque::new(),
        });
        visitor.seen_at = now;
        if !visitor.requests.spend(now, 1) {
            return refuse(RefusalKind::TooFast, format!("over {rate} requests a second"));
        }
        Ok(())
    }

    pub(super) fn silent_for(&self, now: Duration, user: UserId) -> Duration {
        self.all.get(&user).map_or(Duration::MAX, |visitor| now.saturating_sub(visitor.seen_at))
    }

    pub(super) fn room(&self, user: UserId) -> Option<RoomId> {
        self.all.get(&user)?.room
    }

    pub(super) fn set_room(&mut self, user: UserId, room: Option<RoomId>) {
        self.all.entry(user).and_modify(|visitor| visitor.room = room);
    }

    pub(super) fn tell(&mut self, user: UserId, event: &HallEvent) {
        if let Some(visitor) = self.all.get_mut(&user) {
            self.cursor += 1;
            if visitor.events.len() == EVENTS_KEPT {
                visitor.events.pop_front();
            }
            visitor.events.push_back((self.cursor, event.clone()));
        }
    }

    /// The events after a cursor, and the next cursor.
    pub(super) fn events(&self, user: UserId, after: u64) -> (Vec<HallEvent>, u64) {
        // A cursor from the future is from before a restart.
        let after = if after > self.cursor { 0 } else { after };
        let events = self.all.get(&user).into_iter().flat_map(|visitor| &visitor.events);
        let events = events.filter(|(cursor, _)| *cursor > after).map(|(_, event)| event.clone());
        (events.collect(), self.cursor)
    }

    pub(super) fn forget_idle(&mut self, now: Duration) {
        self.all.retain(|_, visitor| visitor.room.is_some() || now < visitor.seen_at + MEMORY);
    }
}
