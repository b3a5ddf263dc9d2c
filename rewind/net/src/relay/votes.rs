//! Agreeing on the checksum of a tick. Only the referee or a majority can overrule a player.

use std::{collections::BTreeMap, time::Duration};

use super::Entrant;

/// How long after the first vote a tick is decided without those who have not voted.
const PATIENCE: Duration = Duration::from_secs(3);
/// How long after the first vote a tick is decided without a referee who is expected.
const REFEREE_PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug)]
pub(super) struct Vote {
    pub(super) player: u32,
    pub(super) checksum: u64,
    /// A spectator's checksum is checked, but decides nothing.
    pub(super) counts: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    /// A majority has this checksum, and the `wrong` players have another.
    Agreed { tick: u64, checksum: u64, wrong: Vec<u32> },
    /// No checksum has a majority. `sides` has one player for each checksum.
    Split { tick: u64, sides: Vec<u32> },
}

/// The votes on one tick.
#[derive(Debug, Default)]
struct Poll {
    opened_at: Option<Duration>,
    votes: Vec<Vote>,
}

impl Poll {
    fn voters(&self) -> impl Iterator<Item = &Vote> {
        self.votes.iter().filter(|vote| vote.counts)
    }

    /// The referee's checksum.
    fn ruling(&self) -> Option<u64> {
        self.voters().find(|vote| vote.player == Entrant::REFEREE.0).map(|vote| vote.checksum)
    }

    fn backers(&self, checksum: u64) -> usize {
        self.voters().filter(|vote| vote.checksum == checksum).count()
    }

    fn split(&self, tick: u64) -> Verdict {
        let sides: BTreeMap<_, _> = self.voters().map(|v| (v.checksum, v.player)).collect();
        let mut sides: Vec<_> = sides.into_values().collect();
        sides.sort_unstable();
        Verdict::Split { tick, sides }
    }
}

#[derive(Debug, Default)]
pub(super) struct Votes {
    open: BTreeMap<u64, Poll>,
    /// The agreed checksums. Their polls stay open to late votes.
    agreed: BTreeMap<u64, (u64, Poll)>,
    /// Ticks are decided in order, and this is the first that still can be.
    undecided: u64,
}

impl Votes {
    pub(super) fn agreed(&self, tick: u64) -> Option<u64> {
        self.agreed.get(&tick).map(|(checksum, _)| *checksum)
    }

    /// Returns a verdict if the vote is late, and is against the agreed checksum.
    pub(super) fn cast(&mut self, now: Duration, tick: u64, vote: Vote) -> Option<Verdict> {
        if tick >= self.undecided {
            let poll = self.open.entry(tick).or_default();
            poll.votes.push(vote);
            poll.opened_at = poll.opened_at.or(vote.counts.then_some(now));
            return None;
        }
        // A referee who is behind overrules the others at the first open tick that it reaches.
        if vote.player == Entrant::REFEREE.0 {
            return None;
        }
        // Those who agree on the latest tick stand behind all that led to it.
        let (_, (latest, poll)) = self.agreed.last_key_value()?;
        let latest_backers = poll.backers(*latest);
        let (checksum, poll) = self.agreed.get_mut(&tick)?;
        if vote.counts && poll.voters().all(|earlier| earlier.player != vote.player) {
            poll.votes.push(vote);
        }
        let (checksum, backers) = (*checksum, poll.backers(*checksum));
        let holds = poll.ruling().is_some()
            || backers.max(latest_backers) > poll.voters().count() - backers;
        (vote.checksum != checksum).then(|| match holds {
            true => Verdict::Agreed { tick, checksum, wrong: vec![vote.player] },
            false => poll.split(tick),
        })
    }

    /// Strikes out the open votes of someone who was found wrong, or is to vote again.
    pub(super) fn withdraw(&mut self, player: u32) {
        for poll in self.open.values_mut() {
            poll.votes.retain(|vote| vote.player != player);
        }
    }

    /// Decides the oldest tick that the referee has voted on.
    pub(super) fn decide_by_referee(&mut self) -> Option<Verdict> {
        let (tick, checksum) =
            self.open.iter().find_map(|(&tick, poll)| Some((tick, poll.ruling()?)))?;
        self.close(tick, checksum)
    }

    /// Whether the oldest open tick has waited long enough for the referee.
    pub(super) fn is_overdue(&self, now: Duration) -> bool {
        let oldest = self.open.values().find_map(|poll| poll.opened_at);
        oldest.is_some_and(|opened_at| now >= opened_at + REFEREE_PATIENCE)
    }

    /// Decides the oldest tick by a majority, if it can be. `awaited` counts the players yet to vote on a tick.
    pub(super) fn decide(
        &mut self,
        now: Duration,
        awaited: impl Fn(u64) -> usize,
    ) -> Option<Verdict> {
        let (&tick, poll) = self.open.iter().find(|(_, poll)| poll.voters().count() > 0)?;
        let checksum = poll.voters().map(|vote| vote.checksum).max_by_key(|&c| poll.backers(c))?;
        let awaited = awaited(tick);
        let counted_against = if now < poll.opened_at? + PATIENCE { awaited } else { 0 };
        if 2 * poll.backers(checksum) <= poll.voters().count() + counted_against {
            return (awaited == 0).then(|| poll.split(tick));
        }
        self.close(tick, checksum)
    }

    fn close(&mut self, tick: u64, checksum: u64) -> Option<Verdict> {
        let poll = self.open.remove(&tick)?;
        let wrong = poll.votes.iter().filter(|vote| vote.checksum != checksum);
        let wrong = wrong.map(|vote| vote.player).collect();
        self.undecided = tick + 1;
        self.agreed.insert(tick, (checksum, poll));
        self.open = self.open.split_off(&self.undecided);
        Some(Verdict::Agreed { tick, checksum, wrong })
    }

    pub(super) fn forget_before(&mut self, tick: u64) {
        self.undecided = self.undecided.max(tick);
        while self.open.first_entry().filter(|e| *e.key() < tick).map(|e| e.remove()).is_some() {}
        while self.agreed.first_entry().filter(|e| *e.key() < tick).map(|e| e.remove()).is_some() {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vote(player: u32, checksum: u64) -> Vote {
        Vote { player, checksum, counts: true }
    }

    /// The players vote on tick 15, in the order of their seats.
    fn votes(checksums: &[u64]) -> Votes {
        let mut votes = Votes::default();
        for (player, &checksum) in (0..).zip(checksums) {
            votes.cast(Duration::ZERO, 15, vote(player, checksum));
        }
        votes
    }

    fn agreed(checksum: u64, wrong: &[u32]) -> Option<Verdict> {
        Some(Verdict::Agreed { tick: 15, checksum, wrong: wrong.to_vec() })
    }

    fn split(sides: &[u32]) -> Option<Verdict> {
        Some(Verdict::Split { tick: 15, sides: sides.to_vec() })
    }

    #[test]
    fn only_more_than_half_overrule_the_others() {
        let verdict = |checksums| votes(checksums).decide(PATIENCE, |_| 0);
        assert_eq!(verdict(&[7, 8, 8]), agreed(8, &[0]));
        assert_eq!(verdict(&[7, 7, 8, 8]), split(&[1, 3]));
        assert_eq!(verdict(&[7, 7, 8, 9]), split(&[1, 2, 3]));
    }

    #[test]
    fn a_spectator_breaks_no_tie() {
        let mut votes = votes(&[7, 8]);
        votes.cast(Duration::ZERO, 15, Vote { counts: false, ..vote(9, 8) });
        assert_eq!(votes.decide(PATIENCE, |_| 0), split(&[0, 1]));
    }

    #[test]
    fn a_tie_waits_for_a_player_who_can_break_it() {
        assert_eq!(votes(&[7, 8]).decide(PATIENCE * 5, |_| 1), None);
    }

    #[test]
    fn one_who_was_the_only_voter_does_not_overrule_a_late_one() {
        let mut votes = votes(&[8]);
        assert_eq!(votes.decide(PATIENCE / 2, |_| 1), None);
        assert_eq!(votes.decide(PATIENCE, |_| 1), agreed(8, &[]));
        assert_eq!(votes.cast(PATIENCE, 15, vote(1, 7)), split(&[0, 1]));
    }

    #[test]
    fn a_late_vote_cannot_void_a_match_that_two_have_since_agreed_on() {
        let mut votes = votes(&[8]);
        votes.decide(PATIENCE, |_| 0);
        (0..2).for_each(|player| _ = votes.cast(PATIENCE, 30, vote(player, 5)));
        votes.decide(PATIENCE, |_| 0);
        (0..3).for_each(|_| assert_eq!(votes.cast(PATIENCE, 15, vote(2, 7)), agreed(8, &[2])));
    }
}
