//! Comparing the clients' checksums, and finding who is wrong.

use std::time::Duration;

use super::{Context, Room};
use crate::{
    Reason,
    relay::{
        Entrant,
        peer::{Peer, Phase},
        seat::Seat,
        votes::{Verdict, Vote},
    },
    wire::Down,
};

/// A client that needs more snapshots than this in the period will not be mended by another.
const RESYNCS: usize = 3;
const RESYNC_PERIOD: Duration = Duration::from_secs(60);
/// How long verdicts wait for a referee who is not connected.
const REFEREE_ABSENCE: Duration = Duration::from_secs(10);

impl Room {
    pub(super) fn take_vote(
        &mut self,
        cx: &mut Context,
        player: u32,
        tick: u64,
        checksum: u64,
    ) -> Result<(), Reason> {
        let present = self.tick();
        let is_due = tick <= present && tick.is_multiple_of(self.terms.checksum_every.into());
        let seat = self.seats.get_mut(&player).ok_or(Reason::NoSeat)?;
        // These were sent before the client heard that its state is to be replaced.
        let Some(peer) = seat.peer.as_mut().filter(|peer| peer.is_playing()) else { return Ok(()) };
        if !is_due || tick < peer.next_vote {
            return Err(Reason::malformed("a checksum for the wrong tick"));
        }
        peer.next_vote = tick + 1;
        peer.note_lag(cx.now, present - tick);
        let vote = Vote { player, checksum, counts: seat.has_vote() };
        if self.dispute.is_none()
            && let Some(verdict) = self.votes.cast(cx.now, tick, vote)
        {
            self.enforce(cx, verdict);
        }
        Ok(())
    }

    pub(super) fn count_votes(&mut self, cx: &mut Context) {
        // Before the start, the first to connect would decide tick 0 alone.
        while self.started.is_some()
            && self.dispute.is_none()
            && let Some(verdict) = self.next_verdict(cx.now)
        {
            if let Verdict::Agreed { tick, checksum, .. } = verdict {
                self.record_frames(cx, tick, Some(checksum));
            }
            self.enforce(cx, verdict);
        }
    }

    fn next_verdict(&mut self, now: Duration) -> Option<Verdict> {
        if let Some(referee) = self.seats.get(&Entrant::REFEREE.0).filter(|seat| seat.has_vote()) {
            // One who waits for a snapshot needs the players to agree on it first.
            let is_expected = match referee.peer.as_ref().map(Peer::phase) {
                Some(Phase::Waiting { .. }) => false,
                Some(_) => true,
                None => now < referee.vacant_since + REFEREE_ABSENCE,
            };
            let ruling = self.votes.decide_by_referee();
            if ruling.is_some() || is_expected && !self.votes.is_overdue(now) {
                return ruling;
            }
        }
        let players = self.seats.values().filter(|seat| !seat.entrant.spectator);
        let voters = players.filter_map(Seat::voter);
        self.votes.decide(now, |tick| voters.clone().filter(|peer| peer.next_vote <= tick).count())
    }

    fn enforce(&mut self, cx: &mut Context, verdict: Verdict) {
        match verdict {
            Verdict::Agreed { tick, wrong, .. } => {
                for player in wrong {
                    if self.peer(player).is_some_and(|peer| peer.is_playing()) {
                        self.mark_desynced(cx, player, tick);
                    }
                }
            }
            Verdict::Split { tick, sides } => self.begin_dispute(cx, tick, &sides),
        }
    }

    fn mark_desynced(&mut self, cx: &mut Context, player: u32, tick: u64) {
        tracing::warn!(room = %self.id, player, tick, "a checksum differs from the agreed one");
        cx.out.stats.desyncs += 1;
        self.tell_all(&Down::Desync { tick, player });
        // Only a snapshot that is yet to be asked for can be paired with one from this client.
        let from = self.next_capture.max(tick);
        let Some(peer) = self.peer(player) else { return };
        peer.diverged = true;
        peer.enter(cx.now, Phase::Waiting { from, own: None });
        let hopeless = is_one_too_many(peer, cx.now);
        self.votes.withdraw(player);
        if hopeless {
            self.end_connection(cx, player, Reason::Diverged);
        }
    }
}

/// Counts a resync.
pub(super) fn is_one_too_many(peer: &mut Peer, now: Duration) -> bool {
    peer.resyncs.retain(|&at| now < at + RESYNC_PERIOD);
    peer.resyncs.push_back(now);
    peer.resyncs.len() > RESYNCS
}
