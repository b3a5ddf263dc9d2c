//! Comparing the clients' checksums, and finding who is wrong.

use std::time::Duration;

use super::{Room, Turn};
use crate::{
    Reason,
    relay::{
        ballots::Vote,
        peer::{Peer, Phase},
        seat::Seat,
    },
    wire::Down,
};

/// A client that needs more snapshots than this in the period will not be mended by another.
const SETBACKS: usize = 3;
const SETBACK_PERIOD: Duration = Duration::from_secs(60);

impl Room {
    pub(super) fn take_vote(
        &mut self,
        turn: &mut Turn,
        player: u32,
        tick: u64,
        checksum: u64,
    ) -> Result<(), Reason> {
        let is_due = tick <= self.tick() && tick.is_multiple_of(self.terms.checksum_every.into());
        let seat = self.seats.get_mut(&player).ok_or(Reason::NoSeat)?;
        // These were sent before the client heard that its state is to be replaced.
        let Some(peer) = seat.peer.as_mut().filter(|peer| peer.is_playing()) else { return Ok(()) };
        if !is_due || tick < peer.next_vote {
            return Err(Reason::malformed("a checksum for the wrong tick"));
        }
        peer.next_vote = tick + 1;
        let vote = Vote { seniority: peer.seniority, checksum, counts: !seat.entrant.spectator };
        if !self.ballots.cast(turn.now, tick, vote) {
            self.convict(turn, player, tick);
        }
        Ok(())
    }

    pub(super) fn count_ballots(&mut self, turn: &mut Turn) {
        // Before the start, the first to connect would decide tick 0 alone.
        while self.started_at.is_some()
            && let Some(verdict) = self.ballots.decide(turn.now, |tick| {
                self.seats.values().filter_map(Seat::voter).filter(|p| p.next_vote <= tick).count()
            })
        {
            self.record_frames(turn, verdict.tick, Some(verdict.checksum));
            let is_wrong =
                |peer: &Peer| peer.is_playing() && verdict.wrong.contains(&peer.seniority);
            let wrong = self.seats.iter().filter(|(_, s)| s.peer.as_ref().is_some_and(is_wrong));
            for player in wrong.map(|(&player, _)| player).collect::<Vec<_>>() {
                self.convict(turn, player, verdict.tick);
            }
        }
    }

    fn convict(&mut self, turn: &mut Turn, player: u32, tick: u64) {
        tracing::warn!(room = %self.id, player, tick, "a checksum differs from the agreed one");
        turn.out.stats.desyncs += 1;
        self.tell_all(&Down::Desync { tick, player });
        // Only a snapshot that is yet to be asked for can be paired with one from this client.
        let from = self.next_capture.max(tick);
        let Some(peer) = self.peer(player) else { return };
        peer.diverged = true;
        peer.enter(turn.now, Phase::Waiting { from, own: None });
        let (seniority, hopeless) = (peer.seniority, is_one_too_many(peer, turn.now));
        self.ballots.withdraw(seniority);
        if hopeless {
            self.end_connection(turn, player, Reason::Diverged);
        }
    }
}

/// Counts a setback.
pub(super) fn is_one_too_many(peer: &mut Peer, now: Duration) -> bool {
    peer.setbacks.retain(|&at| now < at + SETBACK_PERIOD);
    peer.setbacks.push_back(now);
    peer.setbacks.len() > SETBACKS
}
