//! Keeping the searches, and carrying out what the matcher decides.

use std::{collections::BTreeMap, time::Duration};

use super::{
    Candidate, Group, Hall, Pool, Vacancy,
    checks::{self, refuse},
    tokens::Caller,
};
use crate::{
    UserId,
    api::{HallEvent, Refusal, RefusalKind, Search, Setup},
};

const DEFAULT_TIMEOUT_SECONDS: u32 = 60;
const MAX_TIMEOUT_SECONDS: u64 = 600;

#[derive(Clone, Debug)]
pub(super) struct Searcher {
    caller: Caller,
    search: Search,
    since: Duration,
    deadline: Duration,
}

impl Searcher {
    fn code(&self) -> Option<&str> {
        self.search.party.as_ref().map(|party| party.code.as_str())
    }

    fn party_size(&self) -> usize {
        self.search.party.as_ref().map_or(1, |party| party.size as usize)
    }

    fn goes_with(&self, other: &Self) -> bool {
        self.caller.user == other.caller.user
            || self.code().is_some() && self.code() == other.code()
    }
}

impl Hall {
    pub(super) fn is_searching(&self, user: UserId) -> bool {
        self.searchers.iter().any(|searcher| searcher.caller.user == user)
    }

    pub(crate) fn search(&mut self, caller: Caller, search: Search) -> Result<(), Refusal> {
        checks::setup(&search.setup)?;
        checks::data(&search.data)?;
        checks::properties("attributes", &search.attributes)?;
        let most = u64::from(search.setup.max_players);
        checks::range("min_players", search.min_players.map_or(most, u64::from), 1, most)?;
        let timeout = search.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into();
        checks::range("timeout_seconds", timeout, 1, MAX_TIMEOUT_SECONDS)?;
        self.check_newcomer(caller.user)?;
        if let Some(party) = &search.party {
            checks::word("code", &party.code)?;
            checks::range(
                "size",
                party.size.into(),
                1,
                most / u64::from(search.setup.teams.max(1)),
            )?;
            let mut friends = self.searchers.iter().filter(|s| s.code() == Some(&party.code));
            if friends.clone().count() >= party.size as usize {
                return refuse(RefusalKind::Full, "the party is complete");
            } else if friends
                .any(|s| s.search.setup != search.setup || s.search.party != search.party)
            {
                return refuse(
                    RefusalKind::Conflict,
                    "the party searches with another setup or size",
                );
            }
        }
        let deadline = self.now + Duration::from_secs(timeout);
        self.searchers.push(Searcher { caller, search, since: self.now, deadline });
        Ok(())
    }

    pub(crate) fn cancel(&mut self, user: UserId) -> Result<(), Refusal> {
        if !self.is_searching(user) {
            return refuse(RefusalKind::Conflict, "you are not searching; it may have just ended");
        }
        self.end_searches(|_, searcher| searcher.caller.user == user, &HallEvent::Cancelled);
        Ok(())
    }

    /// Ends the searches that `ends` picks, and those of their parties.
    fn end_searches(&mut self, ends: impl Fn(&Self, &Searcher) -> bool, event: &HallEvent) {
        let picked: Vec<_> = self.searchers.iter().filter(|s| ends(self, s)).cloned().collect();
        let is_over = |searcher: &mut Searcher| picked.iter().any(|p| p.goes_with(searcher));
        for searcher in self.searchers.extract_if(.., is_over) {
            self.visitors.tell(searcher.caller.user, event);
        }
    }

    pub(super) fn match_searchers(&mut self) {
        let is_silent = |hall: &Self, searcher: &Searcher| {
            hall.visitors.silent_for(hall.now, searcher.caller.user) > hall.config.silence
        };
        self.end_searches(is_silent, &HallEvent::Cancelled);
        for (setup, mut parties) in self.whole_parties() {
            let pool = self.pool(setup, &parties);
            for group in self.matcher.group(&pool) {
                if self.place(&pool, &mut parties, &group).is_none() {
                    tracing::debug!(?group, "a group that cannot be seated goes on searching");
                }
            }
        }
        self.end_searches(|hall, searcher| hall.now >= searcher.deadline, &HallEvent::TimedOut);
    }

    /// The parties whose members have all arrived, oldest first, by what they want to play.
    fn whole_parties(&self) -> BTreeMap<Setup, Vec<Vec<Searcher>>> {
        let mut pools = BTreeMap::<Setup, Vec<_>>::new();
        let mut gathering = BTreeMap::<Option<&str>, Vec<Searcher>>::new();
        for searcher in &self.searchers {
            let party = gathering.entry(searcher.code()).or_default();
            party.push(searcher.clone());
            if party.len() == searcher.party_size() {
                pools.entry(searcher.search.setup.clone()).or_default().push(std::mem::take(party));
            }
        }
        pools
    }

    fn pool(&self, setup: Setup, parties: &[Vec<Searcher>]) -> Pool {
        let candidate = |party: &Vec<Searcher>| {
            let minimum = |s: &Searcher| s.search.min_players.unwrap_or(setup.max_players);
            Candidate {
                size: party.len() as u32,
                min_players: party.iter().map(minimum).fold(1, u32::max),
                fill: party.iter().all(|searcher| searcher.search.fill),
                waited: party.iter().map(|s| self.now - s.since).min().unwrap_or_default(),
                last_chance: party.iter().any(|searcher| self.now >= searcher.deadline),
                attributes: party.iter().map(|s| s.search.attributes.clone()).collect(),
            }
        };
        let lobbies = self.lobbies.values().filter(|l| l.creator.is_none() && l.open);
        // A room whose players have all dropped has nobody to get a snapshot from.
        let vacancies = lobbies
            .filter(|lobby| lobby.room.setup == setup && lobby.players().any(|p| p.present))
            .map(|lobby| Vacancy { room: lobby.room.id, free: lobby.free_seats() })
            .filter(|vacancy| vacancy.free.iter().any(|&seats| seats > 0))
            .collect();
        Pool { candidates: parties.iter().map(candidate).collect(), vacancies, setup }
    }

    /// Seats a group, or changes nothing if it breaks any promise made to those who search.
    fn place(&mut self, pool: &Pool, parties: &mut [Vec<Searcher>], group: &Group) -> Option<()> {
        let mut new = None;
        let lobby = match group.room {
            Some(id) => self.lobbies.get(&pool.vacancies.iter().find(|v| v.room == id)?.room)?,
            None => new.insert(self.new_lobby(pool.setup.clone()).ok()?),
        };
        let (id, mut free) = (lobby.room.id, lobby.free_seats());
        let (mut minimum, mut fill) = (1, true);
        for (position, &(index, team)) in group.places.iter().enumerate() {
            let candidate = pool.candidates.get(index)?;
            if parties[index].is_empty() || group.places[..position].iter().any(|p| p.0 == index) {
                return None;
            }
            let seats = free.get_mut(team as usize)?;
            *seats = seats.checked_sub(candidate.size)?;
            (minimum, fill) = (minimum.max(candidate.min_players), fill && candidate.fill);
        }
        if pool.setup.max_players - free.iter().sum::<u32>() < minimum || new.is_none() && !fill {
            return None;
        }
        if let Some(mut lobby) = new {
            lobby.open = fill;
            self.lobbies.insert(id, lobby);
        }
        for &(index, team) in &group.places {
            for Searcher { caller, search, .. } in std::mem::take(&mut parties[index]) {
                let user = caller.user;
                self.searchers.retain(|searcher| searcher.caller.user != user);
                self.seat(id, caller, Some(team), search.data);
                if group.room.is_some() {
                    self.visitors.tell(user, &HallEvent::Started);
                }
            }
        }
        if group.room.is_none() {
            self.start_match(id);
        }
        Some(())
    }
}
