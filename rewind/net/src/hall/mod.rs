//! The hall: logins, rooms and matching. It is handed the time, and keeps all that matters in the
//! store, so any hall can answer any request. It meets its relays only there.

pub(crate) mod agent;
pub(crate) mod checks;
mod config;
mod directory;
mod due;
mod lobby;
mod matcher;
mod matchmaking;
mod names;
pub(crate) mod placement;
mod quotas;
mod records;
mod referees;
mod rooms;
mod searches;
mod sessions;
#[cfg(all(test, feature = "cluster"))]
mod tests;
pub(crate) mod tokens;
mod upkeep;

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

pub use config::HallConfig;
pub(crate) use lobby::Host;
pub use matcher::{Candidate, FirstCome, Group, Matcher, Pool, Vacancy};

use self::{
    checks::put_off,
    directory::Directory,
    lobby::Lobby,
    matchmaking::Matchmaking,
    placement::Relays,
    quotas::Refusals,
    sessions::{Place, Session, Visit},
};
use crate::{
    UserId,
    api::{Refusal, Status},
    lock,
    secret::Secret,
    store::{Store, StoreError, Transaction},
};

pub(crate) struct Hall {
    pub(crate) config: HallConfig,
    pub(crate) secret: Secret,
    store: Store,
    relays: Relays,
    directory: Mutex<Directory>,
    matchmaking: Mutex<Matchmaking>,
    closed: AtomicBool,
    full: Mutex<Refusals>,
    over_quota: Mutex<Refusals>,
}

/// One attempt at a change to the store. A refusal must come before any write that it would undo.
pub(crate) struct Request<'a, 'b> {
    hall: &'a Hall,
    tx: &'a mut Transaction<'b>,
    now: Duration,
}

/// How many there are now, at all the halls together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counts {
    pub(crate) rooms: usize,
    pub(crate) members: usize,
    pub(crate) searchers: usize,
    /// Whether no more rooms or no more people are taken.
    pub(crate) is_full: bool,
}

impl Hall {
    pub(crate) fn new(
        config: HallConfig,
        secret: Secret,
        store: Store,
        relays: Relays,
        matcher: Box<dyn Matcher>,
    ) -> Self {
        Self {
            config,
            secret,
            store,
            relays,
            directory: Mutex::default(),
            matchmaking: Mutex::new(Matchmaking::new(matcher)),
            closed: AtomicBool::new(false),
            full: Mutex::default(),
            over_quota: Mutex::default(),
        }
    }

    /// Carries out a user's request. `work` runs again if another hall came between.
    pub(crate) fn serve<T>(
        &self,
        now: Duration,
        user: UserId,
        work: impl Fn(&mut Request) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        self.transact(now, |request| match request.receive(user).and_then(|()| work(request)) {
            Err(refusal) if refusal.retry => Err(refusal),
            // Any other refused request counts too.
            answer => Ok(answer),
        })?
    }

    fn transact<T>(
        &self,
        now: Duration,
        mut work: impl FnMut(&mut Request) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        if self.is_closed() {
            return put_off("the server is shutting down");
        }
        self.store.transact(|tx| work(&mut Request { hall: self, tx, now }))
    }

    /// Whether this user has made a request lately, or has a seat.
    pub(crate) fn knows(&self, user: UserId) -> Result<bool, StoreError> {
        Ok(self.store.peek_one::<Visit>(user)?.is_some()
            || self.store.peek_one::<Session>(user)?.is_some())
    }

    /// Refuses all from now on.
    pub(crate) fn close(&self) {
        self.closed.store(true, Ordering::Release);
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }

    pub(crate) fn counts(&self) -> Result<Counts, StoreError> {
        let (rooms, people) = (self.store.count(names::ROOMS)?, self.store.count(names::PEOPLE)?);
        let searchers = self.store.count(names::SEARCHERS)?;
        let is_full = rooms >= self.config.max_rooms || people >= self.config.max_players;
        Ok(Counts { rooms, members: people.saturating_sub(searchers), searchers, is_full })
    }

    /// This hall's refusals because the server was full, and because one address had its share.
    pub(crate) fn refusals(&self) -> [u64; 2] {
        [&self.full, &self.over_quota].map(|refusals| lock(refusals).total)
    }
}

impl Request<'_, '_> {
    fn receive(&mut self, user: UserId) -> Result<(), Refusal> {
        sessions::see(self.tx, self.now, user, &self.hall.config)?;
        // Once the match runs, it is the relay that knows who is there.
        if let Some(mut lobby) = self.lobby_of(user)?.filter(|lobby| !lobby.room.running)
            && let Some(member) = lobby.member(user).filter(|member| !member.present)
        {
            lobby.set_present(member.player, true);
            self.save(&mut lobby)?;
        }
        Ok(())
    }

    fn lobby_of(&mut self, user: UserId) -> Result<Option<Lobby>, StoreError> {
        match Session::of(self.tx, user)?.place {
            Place::Room(id) => self.tx.get(id),
            _ => Ok(None),
        }
    }

    fn save(&mut self, lobby: &mut Lobby) -> Result<(), StoreError> {
        if !lobby.room.running {
            let config = &self.hall.config;
            let soonest = self.now.saturating_add(config.silence.min(config.empty_room));
            lobby.check_at = Some(lobby.check_at.map_or(soonest, |at| at.min(soonest)));
        }
        lobby.save(self.tx, self.now)
    }

    pub(crate) fn status(&mut self, user: UserId, after: u64) -> Result<Status, Refusal> {
        let (session, lobby) = (Session::of(self.tx, user)?, self.lobby_of(user)?);
        let ((events, cursor), searching) =
            (session.events(after), session.place == Place::Searching);
        Ok(Status { user, room: lobby.map(|lobby| lobby.view(user)), searching, events, cursor })
    }
}
