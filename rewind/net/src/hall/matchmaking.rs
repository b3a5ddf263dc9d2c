//! Showing the searches to the matcher, and carrying out what it decides.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use super::{
    Candidate, Group, Hall, Matcher, Pool, Request, Vacancy,
    lobby::Lobby,
    names,
    records::rooms_in,
    searches::{SEARCHES, Searcher},
    sessions::{self, Notice},
};
use crate::{
    RoomId,
    api::{HallEvent, Refusal},
    id, lock,
    store::{Store, StoreError},
};

/// The most searches that one round looks at, oldest first, and the most vacancies of a pool.
const SEARCHES_PER_ROUND: usize = 10_000;
const VACANCIES_PER_POOL: usize = 256;

/// The members of a party that searches.
type Members = Vec<Arc<Searcher>>;

pub(super) struct Matchmaking {
    matcher: Box<dyn Matcher>,
    /// The searches of the last round, by their entries, so that each is read only once.
    searchers: BTreeMap<String, Arc<Searcher>>,
}

impl Matchmaking {
    pub(super) fn new(matcher: Box<dyn Matcher>) -> Self {
        Self { matcher, searchers: BTreeMap::new() }
    }

    /// The searches, oldest first.
    fn refresh(&mut self, store: &Store) -> Result<Members, StoreError> {
        let entries = store.range(SEARCHES, "", SEARCHES_PER_ROUND)?;
        self.searchers.retain(|entry, _| entries.binary_search(entry).is_ok());
        let new = entries.iter().filter(|entry| !self.searchers.contains_key(*entry));
        let new = store.peek::<Searcher>(new.filter_map(|entry| entry.split(':').nth(1)))?;
        self.searchers.extend(new.into_iter().flatten().map(|it| (it.entry(), Arc::new(it))));
        Ok(entries.iter().filter_map(|entry| self.searchers.get(entry).cloned()).collect())
    }
}

impl Hall {
    /// `minds_silence` is off just after an outage, in which nobody could be heard.
    pub(super) fn match_searchers(
        &self,
        now: Duration,
        minds_silence: bool,
    ) -> Result<(), Refusal> {
        let mut matchmaking = lock(&self.matchmaking);
        let all = matchmaking.refresh(&self.store)?;
        let silences = sessions::silences(&self.store, now, all.iter().map(|it| it.caller.user))?;
        let mut searchers = Vec::new();
        for (searcher, silence) in all.into_iter().zip(silences) {
            match minds_silence && silence > self.config.silence {
                true => self.give_up(now, &searcher, &HallEvent::Cancelled)?,
                false => searchers.push(searcher),
            }
        }
        for parties in whole_parties(&searchers) {
            let pool = self.pool(now, &parties)?;
            for group in matchmaking.matcher.group(&pool) {
                if !self.transact(now, |request| request.place(&pool, &parties, &group))? {
                    tracing::debug!(?group, "a group cannot be seated");
                }
            }
        }
        let mut overdue = searchers.iter().filter(|searcher| now >= searcher.deadline);
        overdue.try_for_each(|searcher| self.give_up(now, searcher, &HallEvent::TimedOut))
    }

    fn give_up(
        &self,
        now: Duration,
        searcher: &Searcher,
        event: &HallEvent,
    ) -> Result<(), Refusal> {
        self.transact(now, |request| match request.still_search(&[searcher])? {
            true => Ok(request.end_search(searcher, Some(event))?),
            false => Ok(()),
        })
    }

    fn pool(&self, now: Duration, parties: &[Members]) -> Result<Pool, StoreError> {
        let first = &parties[0][0];
        let setup = first.search.setup.clone();
        let candidate = |party: &Members| {
            let minimum = |s: &Arc<Searcher>| s.search.min_players.unwrap_or(setup.max_players);
            Candidate {
                size: party.len() as u32,
                min_players: party.iter().map(minimum).fold(1, u32::max),
                fill: party.iter().all(|searcher| searcher.search.fill),
                waited: party.iter().map(|s| now.saturating_sub(s.since)).min().unwrap_or_default(),
                last_chance: party.iter().any(|searcher| now >= searcher.deadline),
                attributes: party.iter().map(|s| s.search.attributes.clone()).collect(),
            }
        };
        let candidates: Vec<_> = parties.iter().map(candidate).collect();
        let rooms = match candidates.iter().any(|candidate| candidate.fill) {
            true => rooms_in(&self.store, &names::vacancies(&first.pool), VACANCIES_PER_POOL)?,
            false => Vec::new(),
        };
        let lobbies = self.store.peek::<Lobby>(rooms)?.into_iter().flatten();
        let vacancies = lobbies.map(|it| Vacancy::new(it.room.id, it.free_seats())).collect();
        Ok(Pool { setup, candidates, vacancies })
    }
}

/// The parties whose members have all arrived, oldest first, by what they want to play.
fn whole_parties(searchers: &[Arc<Searcher>]) -> Vec<Vec<Members>> {
    let mut pools = BTreeMap::<&str, Vec<_>>::new();
    let mut gathering = BTreeMap::<Option<&str>, Members>::new();
    for searcher in searchers {
        let party = gathering.entry(searcher.party.as_deref()).or_default();
        party.push(searcher.clone());
        if party.len() == searcher.party_size() {
            pools.entry(&searcher.pool).or_default().push(std::mem::take(party));
        }
    }
    pools.into_values().collect()
}

/// Whether a group keeps every promise made to those who search. If so, whether all of it fills.
fn check_promises(pool: &Pool, group: &Group, mut free: Vec<u32>) -> Option<bool> {
    let (mut minimum, mut fill) = (1, true);
    for (position, &(index, team)) in group.places.iter().enumerate() {
        let candidate = pool.candidates.get(index)?;
        group.places[..position].iter().all(|place| place.0 != index).then_some(())?;
        let seats = free.get_mut(team as usize)?;
        *seats = seats.checked_sub(candidate.size)?;
        (minimum, fill) = (minimum.max(candidate.min_players), fill && candidate.fill);
    }
    let is_enough = pool.setup.max_players - free.iter().sum::<u32>() >= minimum;
    (is_enough && (group.room.is_none() || fill)).then_some(fill)
}

impl Request<'_, '_> {
    /// Seats a group, or changes nothing if it breaks a promise or is out of date. If no room can
    /// be made for it, its searches end with the cause.
    fn place(&mut self, pool: &Pool, parties: &[Members], group: &Group) -> Result<bool, Refusal> {
        let lobby = match group.room {
            Some(id) if pool.vacancies.iter().all(|vacancy| vacancy.room != id) => None,
            Some(id) => self.tx.get(id)?.filter(Lobby::is_vacancy),
            None => Some(Lobby::new(RoomId(id::random()), pool.setup.clone(), self.now)),
        };
        let Some(mut lobby) = lobby else { return Ok(false) };
        let Some(fill) = check_promises(pool, group, lobby.free_seats()) else { return Ok(false) };
        let placed = || group.places.iter().map(|&(index, team)| (&parties[index], team));
        let searchers: Vec<_> = placed().flat_map(|(party, _)| party).map(Arc::as_ref).collect();
        if !self.still_search(&searchers)? {
            return Ok(false);
        }
        let mut refused = None;
        if let (None, Some(first)) = (group.room, searchers.first()) {
            let is_shared = |&origin: &_| searchers.iter().all(|s| s.caller.origin == Some(origin));
            lobby.origin = first.caller.origin.filter(is_shared);
            match self.check_room_quota(lobby.origin) {
                Err(outage) if outage.retry => return Err(outage),
                checked => refused = checked.err().map(HallEvent::Refused),
            }
            let invitation = format!("{:016x}{:016x}", id::random(), id::random());
            lobby.password = Some(self.hall.secret.sign("password", invitation.as_bytes()));
            (lobby.invitation, lobby.room.private) = (Some(invitation), true);
            (lobby.open, lobby.rule_parts) = (fill, first.search.rule_parts.clone());
            lobby.pool = Some(first.pool.clone());
        }
        for (party, team) in placed() {
            self.end_search(&party[0], refused.as_ref())?;
            for Searcher { caller, search, .. } in party.iter().map(Arc::as_ref) {
                lobby.seat(caller.clone(), Some(team), search.data.clone());
                let started = group.room.map(|_| (caller.user, Notice::Event(HallEvent::Started)));
                lobby.notices.extend(started);
            }
        }
        match (refused, group.room) {
            (Some(_), _) => return Ok(false),
            (None, Some(_)) => self.save(&mut lobby)?,
            (None, None) => self.start_match(&mut lobby)?,
        }
        Ok(true)
    }
}
