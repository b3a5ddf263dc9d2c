//! Two halls on one store, which take turns at the requests.

use std::{sync::Arc, time::Duration};

use crate::{
    Digest, PlayerId, RoomId, UserId,
    api::{HallEvent, Join, NewRoom, Party, Refusal, RefusalKind, Room, Search, Setup, Status},
    hall::{
        FirstCome, Hall, HallConfig, Host, Matcher, Request,
        agent::{Agent, Announcement},
        placement::Relays,
        tokens::{Caller, Origin},
    },
    id::ProcessId,
    secret::Secret,
    store::{
        Store,
        testing::{self, Cable},
    },
};

pub(super) struct Desk {
    pub(super) halls: [Hall; 2],
    pub(super) agent: Agent,
    pub(super) cable: Arc<Cable>,
    pub(super) now: Duration,
    turn: usize,
    /// Those who keep asking for their status.
    pub(super) present: Vec<u64>,
    /// Where the callers are guests from, if they are guests.
    pub(super) origin: Option<Origin>,
}

pub(super) fn setup(max_players: u32, teams: u32) -> Setup {
    Setup { teams, ..Setup::new("duel", Digest(1), 60, max_players) }
}

pub(super) fn party(code: &str, size: u32, setup: Setup) -> Search {
    Search { party: Some(Party::new(code, size)), ..Search::new(setup) }
}

pub(super) fn kind<T>(result: Result<T, Refusal>) -> Option<RefusalKind> {
    result.err().map(|refusal| refusal.error)
}

pub(super) fn caller(user: u64, origin: Option<Origin>) -> Caller {
    Caller { user: UserId(user), name: format!("p{user}"), origin }
}

impl Desk {
    pub(super) fn new() -> Self {
        Self::with(HallConfig::default(), FirstCome::default())
    }

    pub(super) fn with(config: HallConfig, matcher: impl Matcher + Clone + 'static) -> Self {
        Self::on(&testing::store(&Secret::random()), config, matcher)
    }

    pub(super) fn on(
        store: &Store,
        config: HallConfig,
        matcher: impl Matcher + Clone + 'static,
    ) -> Self {
        let (secret, (cable, store)) = (Secret::random(), Cable::to(store));
        let host = Host { id: ProcessId(1), address: ([127, 0, 0, 1], 1).into() };
        let halls = [(); 2].map(|()| {
            let matcher = Box::new(matcher.clone());
            Hall::new(config.clone(), secret.clone(), store.clone(), Relays::Own(host), matcher)
        });
        let agent = Agent::new(store, Announcement::new(host, 1, 1));
        Self {
            halls,
            agent,
            cable,
            now: Duration::ZERO,
            turn: 0,
            present: Vec::new(),
            origin: None,
        }
    }

    fn next_hall(&mut self) -> &Hall {
        self.turn += 1;
        &self.halls[self.turn % 2]
    }

    pub(super) fn ask<T>(
        &mut self,
        user: u64,
        work: impl Fn(&mut Request, Caller) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        self.present.retain(|&other| other != user);
        self.present.push(user);
        self.now += Duration::from_micros(1);
        let (now, origin) = (self.now, self.origin);
        self.next_hall().serve(now, UserId(user), |request| work(request, caller(user, origin)))
    }

    pub(super) fn search(&mut self, user: u64, search: Search) -> Result<(), Refusal> {
        self.ask(user, |hall, me| hall.search(me, search.clone()))
    }

    pub(super) fn create(&mut self, user: u64, setup: Setup) -> Result<RoomId, Refusal> {
        self.ask(user, |hall, me| hall.create(me, NewRoom::new(setup.clone()))).map(|room| room.id)
    }

    pub(super) fn join(
        &mut self,
        user: u64,
        id: RoomId,
        team: Option<u32>,
    ) -> Result<PlayerId, Refusal> {
        let room =
            self.ask(user, |hall, me| hall.join(me, id, Join { team, ..Join::new(Digest(1)) }))?;
        Ok(room.members.last().unwrap().player)
    }

    pub(super) fn wait(&mut self, seconds: f64) {
        for step in (0..(seconds * 10.0) as u32).rev() {
            self.now += Duration::from_millis(100);
            for user in self.present.clone().into_iter().filter(|_| step % 10 == 0) {
                let _ = self.ask(user, |_, _| Ok(()));
            }
            for hall in &self.halls {
                let _ = hall.watch(self.now);
            }
            let now = self.now;
            let _ = self.next_hall().update(now);
        }
    }

    /// Looks without making a request.
    fn status(&self, user: u64) -> Status {
        self.halls[0].transact(self.now, |request| request.status(UserId(user), 0)).unwrap()
    }

    pub(super) fn refusals(&self) -> [u64; 2] {
        [0, 1].map(|kind| self.halls.iter().map(|hall| hall.refusals()[kind]).sum())
    }

    pub(super) fn room(&self, user: u64) -> Option<Room> {
        self.status(user).room
    }

    /// The users in this user's room, by team.
    pub(super) fn teams(&self, user: u64) -> Vec<Vec<u64>> {
        let Some(room) = self.room(user) else { return Vec::new() };
        let on = |team| room.members.iter().filter(move |m| m.team.unwrap_or(0) == team);
        (0..room.setup.teams.max(1)).map(|team| on(team).map(|m| m.user.0).collect()).collect()
    }

    pub(super) fn story(&self, user: u64) -> Vec<String> {
        let word = |event: HallEvent| match event {
            HallEvent::Joined(member) => format!("{} joined", member.name),
            HallEvent::Left(member) => format!("{} left", member.name),
            HallEvent::Dropped(member) => format!("{} dropped", member.name),
            HallEvent::Returned(member) => format!("{} returned", member.name),
            HallEvent::Refused(refusal) => refusal.message,
            other => format!("{other:?}"),
        };
        self.status(user).events.into_iter().map(word).collect()
    }
}
