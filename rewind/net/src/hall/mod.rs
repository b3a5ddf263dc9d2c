//! The hall: logins, rooms and matching. Like the relay, it is a state machine that is handed the
//! time. All that it knows of a relay is the orders that it gives and the reports that it takes.

pub(crate) mod checks;
mod config;
mod lobby;
mod matcher;
mod rooms;
mod searches;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;
mod visitors;

use std::{collections::BTreeMap, time::Duration};

pub use config::HallConfig;
pub use matcher::{Candidate, FirstCome, Group, Matcher, Pool, Vacancy};

use self::{checks::refuse, lobby::Lobby, searches::Searcher, visitors::Visitors};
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
    visitors: Visitors,
    lobbies: BTreeMap<RoomId, Lobby>,
    /// Oldest first.
    searchers: Vec<Searcher>,
    orders: Vec<Order>,
}

/// How many there are now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Census {
    pub(crate) rooms: usize,
    pub(crate) members: usize,
    pub(crate) searchers: usize,
}

impl Hall {
    pub(crate) fn new(config: HallConfig, secret: Secret, matcher: Box<dyn Matcher>) -> Self {
        Self {
            config,
            secret,
            matcher,
            now: Duration::ZERO,
            closed: false,
            visitors: Visitors::default(),
            lobbies: BTreeMap::new(),
            searchers: Vec::new(),
            orders: Vec::new(),
        }
    }

    /// Comes before each request of a user.
    pub(crate) fn receive(&mut self, now: Duration, user: UserId) -> Result<(), Refusal> {
        if self.closed {
            return refuse(RefusalKind::Unavailable, "the server is shutting down");
        }
        self.now = self.now.max(now);
        self.visitors.see(self.now, user, &self.config)?;
        // Once the match runs, it is the relay that knows who is there.
        if let Some(lobby) = self.visitors.room(user).and_then(|id| self.lobbies.get_mut(&id))
            && !lobby.room.running
            && let Some(member) = lobby.member(user)
        {
            lobby.set_present(&mut self.visitors, member.player, true);
        }
        Ok(())
    }

    pub(crate) fn status(&self, user: UserId, after: u64) -> Status {
        let lobby = self.visitors.room(user).and_then(|id| self.lobbies.get(&id));
        let room = lobby.map(|lobby| lobby.room.clone());
        let (events, cursor) = self.visitors.events(user, after);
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
                let silence = self.visitors.silent_for(self.now, user);
                if silence > self.config.silence.saturating_add(limits::SEAT_HOLD) {
                    lobby.unseat(&mut self.visitors, player);
                } else if silence > self.config.silence {
                    lobby.set_present(&mut self.visitors, player, false);
                }
            }
        }
        self.lobbies.retain(|_, lobby| {
            lobby.room.running
                || !lobby.room.members.is_empty()
                || self.now < lobby.occupied_at.saturating_add(self.config.empty_room)
        });
        self.visitors.forget_idle(self.now);
    }

    pub(crate) fn hear(&mut self, report: &Report) {
        let (id, player, present) = match *report {
            Report::Connected(id, player) => (id, player, Some(true)),
            Report::Dropped(id, player, _) => (id, player, Some(false)),
            Report::Left(id, player, _) => (id, player, None),
            Report::Ended(id) => return self.end_room(id, &HallEvent::Ended),
            Report::Footage(..) => return,
        };
        match (self.lobbies.get_mut(&id), present) {
            (Some(lobby), Some(present)) => lobby.set_present(&mut self.visitors, player, present),
            (Some(lobby), None) => lobby.unseat(&mut self.visitors, player),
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

    pub(crate) fn census(&self) -> Census {
        let members = self.lobbies.values().map(|lobby| lobby.room.members.len()).sum();
        Census { rooms: self.lobbies.len(), members, searchers: self.searchers.len() }
    }

    fn end_room(&mut self, id: RoomId, event: &HallEvent) {
        if let Some(lobby) = self.lobbies.remove(&id) {
            lobby.tell(&mut self.visitors, event);
            lobby.room.members.iter().for_each(|member| self.visitors.set_room(member.user, None));
        }
    }

    /// Whether a user may take a seat or start a search.
    fn check_newcomer(&self, user: UserId) -> Result<(), Refusal> {
        let Census { members, searchers, .. } = self.census();
        if let Some(id) = self.visitors.room(user) {
            refuse(RefusalKind::Conflict, format!("you are in room {id}; leave it first"))
        } else if self.is_searching(user) {
            refuse(RefusalKind::Conflict, "you are searching; cancel that first")
        } else if members + searchers >= self.config.max_players {
            let limit = self.config.max_players;
            refuse(
                RefusalKind::Unavailable,
                format!("the server is at its limit of {limit} players"),
            )
        } else {
            Ok(())
        }
    }
}
