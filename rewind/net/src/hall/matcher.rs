//! Deciding who plays with whom.

use std::{cmp::Reverse, time::Duration};

use crate::{
    RoomId,
    api::{Properties, Setup},
};

/// Decides who plays with whom. The hall asks it ten times a second, once for each pool.
///
/// The hall keeps the promises itself: it ignores a group that overfills a team, falls short of
/// someone's minimum, names a party twice, or puts in a running room a party that did not ask to fill.
pub trait Matcher: Send {
    /// Returns the groups to seat now. Whoever is in none goes on searching.
    fn group(&mut self, pool: &Pool) -> Vec<Group>;
}

/// All who search for one setup.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pool {
    /// What they want to play.
    pub setup: Setup,
    /// The parties, oldest first. A player alone is a party of one.
    pub candidates: Vec<Candidate>,
    /// The running rooms that may be filled.
    pub vacancies: Vec<Vacancy>,
}

impl Pool {
    /// A pool with nobody in it, for testing a [`Matcher`].
    pub fn new(setup: Setup) -> Self {
        Self { setup, candidates: Vec::new(), vacancies: Vec::new() }
    }
}

/// A party that searches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// How many they are.
    pub size: u32,
    /// The fewest players that they accept in their room.
    pub min_players: u32,
    /// Whether a running room will do.
    pub fill: bool,
    /// How long the whole party has been searching.
    pub waited: Duration,
    /// Whether the search times out unless it is matched now.
    pub last_chance: bool,
    /// Each member's attributes, as that member gave them.
    pub attributes: Vec<Properties>,
}

impl Candidate {
    /// A party of `size` with empty attributes, which has just begun to search for a new room of at
    /// least `min_players`.
    pub fn new(size: u32, min_players: u32) -> Self {
        let attributes = vec![Properties::new(); size as usize];
        Self {
            size,
            min_players,
            fill: false,
            waited: Duration::ZERO,
            last_chance: false,
            attributes,
        }
    }
}

/// A running room with seats left.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Vacancy {
    /// The room.
    pub room: RoomId,
    /// The free seats on each team. A free-for-all counts as one team.
    pub free: Vec<u32>,
}

impl Vacancy {
    /// A room with so many free seats on each team.
    pub fn new(room: RoomId, free: impl Into<Vec<u32>>) -> Self {
        Self { room, free: free.into() }
    }
}

/// Parties to seat in one room.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub(super) room: Option<RoomId>,
    pub(super) places: Vec<(usize, u32)>,
}

impl Group {
    /// Starts a room. A place is an index into the pool's candidates, and a team (0 in a free-for-all).
    pub fn new_room(places: impl IntoIterator<Item = (usize, u32)>) -> Self {
        Self { room: None, places: places.into_iter().collect() }
    }

    /// Fills one of the pool's vacancies.
    pub fn fill(room: RoomId, places: impl IntoIterator<Item = (usize, u32)>) -> Self {
        Self { room: Some(room), places: places.into_iter().collect() }
    }

    /// The running room that it fills, or `None` if it starts one.
    pub fn room(&self) -> Option<RoomId> {
        self.room
    }

    /// Each party's index among the pool's candidates, and its team.
    pub fn places(&self) -> &[(usize, u32)] {
        &self.places
    }
}

/// The default matcher. It fills running rooms first, starts a full room at once, and starts a
/// smaller one when someone in it has waited long enough for more.
#[derive(Clone, Debug)]
pub struct FirstCome {
    patience: Duration,
}

/// How many of the oldest parties are each tried as the first of a room.
const FOUNDERS: usize = 16;

impl Default for FirstCome {
    /// Waits 3 s for a fuller room.
    fn default() -> Self {
        Self::new(Duration::from_secs(3))
    }
}

impl FirstCome {
    /// A matcher that waits this long for a fuller room.
    pub fn new(patience: Duration) -> Self {
        Self { patience }
    }

    /// The room that `waiting[0]` would start with those after it, if it should start now.
    fn found(&self, pool: &Pool, waiting: &[usize]) -> Option<Group> {
        let candidate = |index: &usize| &pool.candidates[*index];
        let mut most = pool.setup.max_players;
        loop {
            let (mut chosen, mut places, mut players) = (Vec::new(), Vec::new(), 0);
            for index in waiting.iter().filter(|index| candidate(index).min_players <= most) {
                if players + candidate(index).size > pool.setup.max_players {
                    continue;
                }
                chosen.push(*index);
                match form_teams(pool, &chosen) {
                    Some(teams) => (places, players) = (teams, players + candidate(index).size),
                    None => _ = chosen.pop(),
                }
            }
            if chosen.iter().any(|index| candidate(index).min_players > players) {
                // Try again without those for whom so few are not enough.
                most = players;
                continue;
            }
            let is_impatient = |c: &Candidate| c.waited >= self.patience || c.last_chance;
            let every_team_plays = (0..pool.setup.teams).all(|t| places.iter().any(|p| p.1 == t));
            let starts = players == pool.setup.max_players
                || every_team_plays && chosen.iter().map(candidate).any(is_impatient);
            return (starts && !places.is_empty()).then(|| Group::new_room(places));
        }
    }
}

impl Matcher for FirstCome {
    fn group(&mut self, pool: &Pool) -> Vec<Group> {
        let mut vacancies = pool.vacancies.clone();
        let (mut groups, mut waiting) = (Vec::new(), Vec::new());
        for (index, candidate) in pool.candidates.iter().enumerate() {
            let filling = vacancies.iter_mut().filter(|_| candidate.fill).find_map(|vacancy| {
                let players = pool.setup.max_players.saturating_sub(vacancy.free.iter().sum());
                (players + candidate.size >= candidate.min_players).then_some(())?;
                let team = take_seats(&mut vacancy.free, candidate.size, true)?;
                Some(Group::fill(vacancy.room, [(index, team)]))
            });
            match filling {
                Some(group) => groups.push(group),
                None => waiting.push(index),
            }
        }
        let founders = |waiting: &[usize]| 0..waiting.len().min(FOUNDERS);
        while let Some(group) = founders(&waiting).find_map(|i| self.found(pool, &waiting[i..])) {
            waiting.retain(|index| group.places.iter().all(|place| place.0 != *index));
            groups.push(group);
        }
        groups
    }
}

/// Puts the largest parties first: evenly if that works, and else tightly.
fn form_teams(pool: &Pool, chosen: &[usize]) -> Option<Vec<(usize, u32)>> {
    let teams = pool.setup.teams.max(1);
    let mut by_size = chosen.to_vec();
    by_size.sort_by_key(|&index| Reverse(pool.candidates[index].size));
    [true, false].into_iter().find_map(|evenly| {
        let mut free = vec![pool.setup.max_players / teams; teams as usize];
        let place = |&i: &usize| Some((i, take_seats(&mut free, pool.candidates[i].size, evenly)?));
        by_size.iter().map(place).collect()
    })
}

/// Takes seats on the emptiest team, or on the fullest that has enough.
fn take_seats(free: &mut [u32], size: u32, emptiest: bool) -> Option<u32> {
    let fitting = (0..).zip(free).filter(|(_, seats)| **seats >= size);
    let (team, seats) =
        fitting.min_by_key(|(_, seats)| if emptiest { !**seats } else { **seats })?;
    *seats -= size;
    Some(team)
}
