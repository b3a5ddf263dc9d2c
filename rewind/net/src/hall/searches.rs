//! Beginning and ending searches.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Request,
    checks::{self, refuse},
    names,
    sessions::{self, Notice, Place},
    tokens::Caller,
};
use crate::{
    UserId,
    api::{HallEvent, Refusal, RefusalKind, Search},
    store::{Derived, Record, StoreError},
};

const DEFAULT_TIMEOUT_SECONDS: u32 = 60;
const MAX_TIMEOUT_SECONDS: u64 = 600;
/// The index of all searches, oldest first.
pub(super) const SEARCHES: &str = "searches";

/// It never changes, so a hall may keep a copy for as long as its entry is listed.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Searcher {
    pub(super) caller: Caller,
    pub(super) search: Search,
    pub(super) since: Duration,
    pub(super) deadline: Duration,
    /// The same for equal setups.
    pub(super) pool: String,
    /// The same for equal codes, which it does not tell.
    pub(super) party: Option<String>,
}

impl Searcher {
    pub(super) fn entry(&self) -> String {
        format!("{:016x}:{}", self.since.as_micros(), self.caller.user)
    }

    pub(super) fn party_size(&self) -> usize {
        self.search.party.as_ref().map_or(1, |party| party.size as usize)
    }
}

impl Record for Searcher {
    const KIND: &str = "search";

    fn derive(&self, into: &mut Derived) {
        into.list(SEARCHES, self.entry());
        into.count(names::PEOPLE, 1);
        into.count(names::SEARCHERS, 1);
        self.caller.origin.inspect(|&origin| into.count(names::guests_of(origin), 1));
    }
}

/// The friends who have begun to search.
#[derive(Serialize, Deserialize)]
struct Gathering {
    pool: String,
    size: usize,
    members: Vec<UserId>,
}

impl Record for Gathering {
    const KIND: &str = "party";
}

impl Request<'_, '_> {
    pub(crate) fn search(&mut self, caller: Caller, search: Search) -> Result<(), Refusal> {
        checks::setup(&search.setup)?;
        checks::data(&search.data)?;
        checks::properties("attributes", &search.attributes)?;
        let most = u64::from(search.setup.max_players);
        checks::range("min_players", search.min_players.map_or(most, u64::from), 1, most)?;
        let timeout = search.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into();
        checks::range("timeout_seconds", timeout, 1, MAX_TIMEOUT_SECONDS)?;
        if let Some(party) = &search.party {
            checks::word("code", &party.code)?;
            let team = most / u64::from(search.setup.teams.max(1));
            checks::range("size", party.size.into(), 1, team)?;
        }
        self.check_newcomer(&caller)?;
        let (secret, user) = (&self.hall.secret, caller.user);
        let setup = serde_json::to_vec(&search.setup).expect("a setup has only string keys");
        let pool = secret.pseudonym("pool", &setup);
        if !search.fill || self.tx.store.range(&names::vacancies(&pool), "", 1)?.is_empty() {
            self.check_room_quota(None)?;
        }
        let party = search.party.as_ref().map(|it| secret.pseudonym("party", it.code.as_bytes()));
        let (since, deadline) = (self.now, self.now + Duration::from_secs(timeout));
        let searcher = Searcher { caller, search, since, deadline, pool, party };
        self.gather(&searcher)?;
        self.tx.put(user, &searcher)?;
        Ok(sessions::deliver(self.tx, self.now, vec![(user, Notice::Place(Place::Searching))])?)
    }

    fn gather(&mut self, searcher: &Searcher) -> Result<(), Refusal> {
        let Some(party) = &searcher.party else { return Ok(()) };
        let (pool, size) = (searcher.pool.clone(), searcher.party_size());
        let mut friends =
            self.tx.get(party)?.unwrap_or(Gathering { pool, size, members: Vec::new() });
        if friends.members.len() >= size {
            return refuse(RefusalKind::Full, "the party is complete");
        } else if friends.pool != searcher.pool || friends.size != size {
            return refuse(RefusalKind::Conflict, "the party searches with another setup or size");
        }
        friends.members.push(searcher.caller.user);
        Ok(self.tx.put(party, &friends)?)
    }

    pub(crate) fn cancel(&mut self, user: UserId) -> Result<(), Refusal> {
        match self.tx.get(user)? {
            Some(searcher) => Ok(self.end_search(&searcher, Some(&HallEvent::Cancelled))?),
            None => refuse(RefusalKind::Conflict, "you are not searching; it may have just ended"),
        }
    }

    /// Whether none of these searches has ended since it was read.
    pub(super) fn still_search(&mut self, searchers: &[&Searcher]) -> Result<bool, StoreError> {
        let now = self.tx.get_all::<Searcher>(searchers.iter().map(|it| it.caller.user))?;
        Ok(now
            .iter()
            .zip(searchers)
            .all(|(now, old)| now.as_ref().is_some_and(|it| it.since == old.since)))
    }

    /// Ends a search and those of its party. With no event, they are about to be seated.
    pub(super) fn end_search(
        &mut self,
        searcher: &Searcher,
        event: Option<&HallEvent>,
    ) -> Result<(), StoreError> {
        let mut users = vec![searcher.caller.user];
        if let Some(party) = &searcher.party {
            users = self.tx.get(party)?.map_or(users, |friends: Gathering| friends.members);
            self.tx.delete::<Gathering>(party)?;
        }
        users.iter().try_for_each(|user| self.tx.delete::<Searcher>(user))?;
        let Some(event) = event else { return Ok(()) };
        let notices = [Notice::Event(event.clone()), Notice::Place(Place::Nowhere)];
        let notices = users.iter().flat_map(|&user| notices.clone().map(|notice| (user, notice)));
        sessions::deliver(self.tx, self.now, notices.collect())
    }
}
