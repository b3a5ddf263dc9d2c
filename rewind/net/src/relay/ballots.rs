//! Agreeing on the checksum of a tick.

use std::{cmp::Reverse, collections::BTreeMap, time::Duration};

/// How long after the first vote a tick is decided without those who have not voted.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug)]
pub(super) struct Vote {
    /// The voter's place in the order of connection, so the lowest is the longest connected.
    pub(super) seniority: u64,
    pub(super) checksum: u64,
    /// A spectator's checksum is checked, but decides nothing.
    pub(super) counts: bool,
}

#[derive(Debug, Default)]
struct Ballot {
    opened_at: Option<Duration>,
    votes: Vec<Vote>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Verdict {
    pub(super) tick: u64,
    pub(super) checksum: u64,
    /// The seniorities of those who had another checksum.
    pub(super) wrong: Vec<u64>,
}

#[derive(Debug, Default)]
pub(super) struct Ballots {
    open: BTreeMap<u64, Ballot>,
    agreed: BTreeMap<u64, u64>,
    /// Ticks are decided in order, and this is the first that still can be.
    undecided: u64,
}

impl Ballots {
    pub(super) fn agreed(&self, tick: u64) -> Option<u64> {
        self.agreed.get(&tick).copied()
    }

    /// Returns false if the tick is already decided, against this vote.
    pub(super) fn cast(&mut self, now: Duration, tick: u64, vote: Vote) -> bool {
        if tick < self.undecided {
            return self.agreed(tick).is_none_or(|agreed| agreed == vote.checksum);
        }
        let ballot = self.open.entry(tick).or_default();
        ballot.votes.push(vote);
        ballot.opened_at = ballot.opened_at.or(vote.counts.then_some(now));
        true
    }

    /// Strikes out the open votes of someone who was found wrong.
    pub(super) fn withdraw(&mut self, seniority: u64) {
        for ballot in self.open.values_mut() {
            ballot.votes.retain(|vote| vote.seniority != seniority);
        }
    }

    /// Decides the oldest tick, if it can be. `awaited` counts the players yet to vote on a tick.
    pub(super) fn decide(
        &mut self,
        now: Duration,
        awaited: impl Fn(u64) -> usize,
    ) -> Option<Verdict> {
        let (&tick, ballot) = self.open.iter().find(|(_, ballot)| ballot.voters().count() > 0)?;
        let backers = |vote: &Vote| ballot.voters().filter(|v| v.checksum == vote.checksum).count();
        let best = *ballot.voters().max_by_key(|vote| (backers(vote), Reverse(vote.seniority)))?;
        let awaited = awaited(tick);
        let majority = 2 * backers(&best) > ballot.voters().count() + awaited;
        if !majority && awaited > 0 && now < ballot.opened_at? + PATIENCE {
            return None;
        }
        let wrong = ballot.votes.iter().filter(|vote| vote.checksum != best.checksum);
        let wrong = wrong.map(|vote| vote.seniority).collect();
        self.undecided = tick + 1;
        self.open = self.open.split_off(&self.undecided);
        self.agreed.insert(tick, best.checksum);
        Some(Verdict { tick, checksum: best.checksum, wrong })
    }

    pub(super) fn forget_before(&mut self, tick: u64) {
        self.undecided = self.undecided.max(tick);
        while self.open.first_entry().filter(|e| *e.key() < tick).map(|e| e.remove()).is_some() {}
        while self.agreed.first_entry().filter(|e| *e.key() < tick).map(|e| e.remove()).is_some() {}
    }
}

impl Ballot {
    fn voters(&self) -> impl Iterator<Item = &Vote> {
        self.votes.iter().filter(|vote| vote.counts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ballots(votes: &[(u64, u64, bool)]) -> Ballots {
        let mut ballots = Ballots::default();
        for &(seniority, checksum, counts) in votes {
            ballots.cast(Duration::ZERO, 15, Vote { seniority, checksum, counts });
        }
        ballots
    }

    #[test]
    fn the_majority_outvotes_the_longest_connected_player() {
        let verdict = ballots(&[(0, 7, true), (1, 8, true), (2, 8, true)]).decide(PATIENCE, |_| 0);
        assert_eq!(verdict, Some(Verdict { tick: 15, checksum: 8, wrong: vec![0] }));
    }

    #[test]
    fn a_tie_goes_to_the_longest_connected_player_whatever_spectators_say() {
        let verdict = ballots(&[(2, 8, true), (1, 7, true), (0, 8, false)]).decide(PATIENCE, |_| 0);
        assert_eq!(verdict, Some(Verdict { tick: 15, checksum: 7, wrong: vec![2, 0] }));
    }

    #[test]
    fn the_first_voter_decides_alone_only_when_the_others_stay_silent() {
        let mut ballots = ballots(&[(2, 8, true)]);
        assert_eq!(ballots.decide(PATIENCE / 2, |_| 1), None);
        assert!(ballots.decide(PATIENCE, |_| 1).is_some());
        assert!(!ballots.cast(PATIENCE, 15, Vote { seniority: 0, checksum: 7, counts: true }));
    }
}
