//! Keeping the searches, and carrying out what the matcher decides.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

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

/// The members of a party that searches.
type Members = Vec<Arc<Searcher>>;

#[derive(Debug)]
pub(super) struct Searcher {
    pub(super) caller: Caller,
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
        self.check_newcomer(&caller)?;
        if self.lobbies.len() >= self.config.max_rooms
            && (!search.fill || self.vacancies(&search.setup).is_empty())
        {
            self.check_room_quota(None)?;
        }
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
        self.searchers.push(Arc::new(Searcher { caller, search, since: self.now, deadline }));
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
        let is_over = |searcher: &mut Arc<Searcher>| picked.iter().any(|p| p.goes_with(searcher));
        for searcher in self.searchers.extract_if(.., is_over) {
            self.sessions.tell(searcher.caller.user, event);
        }
    }

    pub(super) fn match_searchers(&mut self) {
        let is_silent = |hall: &Self, searcher: &Searcher| {
            hall.sessions.silent_for(hall.now, searcher.caller.user) > hall.config.silence
        };
        self.end_searches(is_silent, &HallEvent::Cancelled);
        for mut parties in self.whole_parties() {
            let pool = self.pool(parties[0][0].search.setup.clone(), &parties);
            for group in self.matcher.group(&pool) {
                if self.place(&pool, &mut parties, &group).is_none() {
                    tracing::debug!(?group, "a group cannot be seated");
                }
            }
        }
        self.end_searches(|hall, searcher| hall.now >= searcher.deadline, &HallEvent::TimedOut);
    }

    /// The parties whose members have all arrived, oldest first, by what they want to play.
    fn whole_parties(&self) -> Vec<Vec<Members>> {
        let mut pools = BTreeMap::<&Setup, Vec<_>>::new();
        let mut gathering = BTreeMap::<Option<&str>, Members>::new();
        for searcher in &self.searchers {
            let party = gathering.entry(searcher.code()).or_default();
            party.push(searcher.clone());
            if party.len() == searcher.party_size() {
                pools.entry(&searcher.search.setup).or_default().push(std::mem::take(party));
            }
        }
        pools.into_values().collect()
    }

    fn pool(&self, setup: Setup, parties: &[Members]) -> Pool {
        let candidate = |party: &Members| {
            let minimum = |s: &Arc<Searcher>| s.search.min_players.unwrap_or(setup.max_players);
            Candidate {
                size: party.len() as u32,
                min_players: party.iter().map(minimum).fold(1, u32::max),
                fill: party.iter().all(|searcher| searcher.search.fill),
                waited: party.iter().map(|s| self.now - s.since).min().unwrap_or_default(),
                last_chance: party.iter().any(|searcher| self.now >= searcher.deadline),
                attributes: party.iter().map(|s| s.search.attributes.clone()).collect(),
            }
        };
        let vacancies = self.vacancies(&setup);
        Pool { candidates: parties.iter().map(candidate).collect(), vacancies, setup }
    }

    fn vacancies(&self, setup: &Setup) -> Vec<Vacancy> {
        let lobbies = self.lobbies.values().filter(|l| l.creator.is_none() && l.open);
        // A room whose players have all dropped has nobody to get a snapshot from.
        lobbies
            .filter(|lobby| lobby.room.setup == *setup && lobby.players().any(|p| p.present))
            .map(|lobby| Vacancy { room: lobby.room.id, free: lobby.free_seats() })
            .filter(|vacancy| vacancy.free.iter().any(|&seats| seats > 0))
            .collect()
    }

    /// Seats a group, or changes nothing if it breaks any promise made to those who search. If
    /// no room can be made for it, its searches end with the cause.
    fn place(&mut self, pool: &Pool, parties: &mut [Members], group: &Group) -> Option<()> {
        let mut new = None;
        let lobby = match group.room {
            Some(id) => self.lobbies.get(&pool.vacancies.iter().find(|v| v.room == id)?.room)?,
            None => new.insert(self.new_lobby(pool.setup.clone(), None)),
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
        let placed = group.places.iter().flat_map(|&(index, team)| {
            std::mem::take(&mut parties[index]).into_iter().map(move |searcher| (searcher, team))
        });
        let placed: Vec<_> = placed.collect();
        self.searchers.retain(|searcher| !placed.iter().any(|(p, _)| Arc::ptr_eq(p, searcher)));
        if let Some(mut lobby) = new {
            let first = &placed.first()?.0;
            let is_shared = |&origin: &_| placed.iter().all(|p| p.0.caller.origin == Some(origin));
            lobby.origin = first.caller.origin.filter(is_shared);
            if let Err(refusal) = self.check_room_quota(lobby.origin) {
                let event = HallEvent::Refused(refusal);
                placed.iter().for_each(|(p, _)| self.sessions.tell(p.caller.user, &event));
                return None;
            }
            let invitation = u128::from_le_bytes(renetcode::generate_random_bytes());
            let invitation = format!("{invitation:032x}");
            lobby.password = Some(self.secret.sign("password", invitation.as_bytes()));
            (lobby.invitation, lobby.room.private) = (Some(invitation), true);
            (lobby.open, lobby.rule_parts) = (fill, first.search.rule_parts.clone());
            self.lobbies.insert(id, lobby);
        }
        for (searcher, team) in placed {
            self.seat(id, searcher.caller.clone(), Some(team), searcher.search.data.clone());
            if group.room.is_some() {
                self.sessions.tell(searcher.caller.user, &HallEvent::Started);
            }
        }
        if group.room.is_none() {
            self.start_match(id);
        }
        Some(())
    }
}
