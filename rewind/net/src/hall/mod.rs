//! The hall: logins, rooms and matching. Like the relay, it is a state machine that is handed the
//! time. All that it knows of a relay is the orders that it gives and the reports that it takes.

pub(crate) mod checks;
mod config;
mod lobby;
mod matcher;
mod quotas;
mod rooms;
mod searches;
mod sessions;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

pub use config::HallConfig;
pub use matcher::{Candidate, FirstCome, Group, Matcher, Pool, Vacancy};

use self::{
    checks::refuse, lobby::Lobby, quotas::Refusals, searches::Searcher, sessions::Sessions,
};
use crate::{
    RoomId, UserId,
    api::{HallEvent, Refusal, RefusalKind, Status},
    limits,
    relay::{Order, Report},
    secret::Secret,
};

pub(crate) struct Hall {
    config: HallConfig,
    secret: Secret,
    matcher: Box<dyn Matcher>,
    now: Duration,
    closed: bool,
    sessions: Sessions,
    lobbies: BTreeMap<RoomId, Lobby>,
    /// Oldest first.
    searchers: Vec<Arc<Searcher>>,
    orders: Vec<Order>,
    full: Refusals,
    over_quota: Refusals,
}

/// How many there are now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counts {
    pub(crate) rooms: usize,
    pub(crate) members: usize,
    pub(crate) searchers: usize,
    /// Refusals so far because the server was full, and because one address had its share.
    pub(crate) full_refusals: u64,
    pub(crate) quota_refusals: u64,
}

impl Hall {
    pub(crate) fn new(config: HallConfig, secret: Secret, matcher: Box<dyn Matcher>) -> Self {
        Self {
            config,
            secret,
            matcher,
            now: Duration::ZERO,
            closed: false,
            sessions: Sessions::default(),
            lobbies: BTreeMap::new(),
            searchers: Vec::new(),
            orders: Vec::new(),
            full: Refusals::default(),
            over_quota: Refusals::default(),
        }
    }

    /// Comes before each request of a user.
    pub(crate) fn receive(&mut self, now: Duration, user: UserId) -> Result<(), Refusal> {
        if self.closed {
            return refuse(RefusalKind::Unavailable, "the server is shutting down");
        }
        self.now = self.now.max(now);
        self.sessions.see(self.now, user, &self.config)?;
        // Once the match runs, it is the relay that knows who is there.
        if let Some(lobby) = self.sessions.room(user).and_then(|id| self.lobbies.get_mut(&id))
            && !lobby.room.running
            && let Some(member) = lobby.member(user)
        {
            lobby.set_present(&mut self.sessions, member.player, true);
        }
        Ok(())
    }

    /// Whether this user has made a request lately, or has a seat.
    pub(crate) fn knows(&self, user: UserId) -> bool {
        self.sessions.has(user)
    }

    pub(crate) fn status(&self, user: UserId, after: u64) -> Status {
        let lobby = self.sessions.room(user).and_then(|id| self.lobbies.get(&id));
        let room = lobby.map(|lobby| lobby.view(user));
        let (events, cursor) = self.sessions.events(user, after);
        Status { user, room, searching: self.is_searching(user), events, cursor }
    }

    /// Matches those who search, and expires what has waited too long.
    pub(crate) fn update(&mut self, now: Duration) {
        self.now = self.now.max(now);
        if self.closed {
            return;
        }
        self.match_searchers();
        for lobby in self.lobbies.values_mut().filter(|lobby| !lobby.room.running) {
            let members = lobby.room.members.iter().map(|member| (member.player, member.user));
            for (player, user) in members.collect::<Vec<_>>() {
                lobby.occupied_at = self.now;
                let silence = self.sessions.silent_for(self.now, user);
                if silence > self.config.silence.saturating_add(limits::SEAT_HOLD) {
                    lobby.unseat(&mut self.sessions, player);
                } else if silence > self.config.silence {
                    lobby.set_present(&mut self.sessions, player, false);
                }
            }
        }
        self.lobbies.retain(|_, lobby| {
            lobby.room.running
                || !lobby.room.members.is_empty()
                || self.now < lobby.occupied_at.saturating_add(self.config.empty_room)
        });
        self.sessions.forget_idle(self.now);
    }

    pub(crate) fn hear(&mut self, report: &Report) {
        let (id, player, present) = match *report {
            Report::Connected(id, player) => (id, player, Some(true)),
            Report::Dropped(id, player, _) => (id, player, Some(false)),
            Report::Left(id, player, _) => (id, player, None),
            Report::Ended(id) => return self.end_room(id, &HallEvent::Ended),
            Report::Void(id, _) => {
                let lobby = self.lobbies.get(&id);
                return lobby
                    .into_iter()
                    .for_each(|l| l.tell(&mut self.sessions, &HallEvent::Void));
            }
            Report::Footage(..) => return,
        };
        match (self.lobbies.get_mut(&id), present) {
            (Some(lobby), Some(present)) => lobby.set_present(&mut self.sessions, player, present),
            (Some(lobby), None) => lobby.unseat(&mut self.sessions, player),
            (None, _) => {}
        }
    }

    pub(crate) fn take_orders(&mut self) -> Vec<Order> {
        std::mem::take(&mut self.orders)
    }

    /// Refuses all from now on.
    pub(crate) fn close(&mut self) {
        self.closed = true;
    }

    pub(crate) fn counts(&self) -> Counts {
        let members = self.lobbies.values().map(|lobby| lobby.room.members.len()).sum();
        Counts {
            rooms: self.lobbies.len(),
            members,
            searchers: self.searchers.len(),
            full_refusals: self.full.total,
            quota_refusals: self.over_quota.total,
        }
    }

    fn end_room(&mut self, id: RoomId, event: &HallEvent) {
        if let Some(lobby) = self.lobbies.remove(&id) {
            lobby.tell(&mut self.sessions, event);
            lobby.room.members.iter().for_each(|member| self.sessions.set_room(member.user, None));
        }
    }
}
