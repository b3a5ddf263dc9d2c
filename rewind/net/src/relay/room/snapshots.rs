//! Getting a state for those who come late, come back, or went wrong.
//!
//! The relay cannot run the game, so it asks a player for a snapshot of a checksum tick, and accepts
//! it if that player's checksum for the tick is the agreed one. The receiver loads it and checks it
//! against the agreed checksum again, which catches a player who votes right and sends wrong.

use std::{sync::Arc, time::Duration};

use super::{Context, Room, checksums::is_one_too_many};
use crate::{
    Reason,
    relay::{
        Report,
        archive::{Footage, Part},
        peer::{Peer, Phase},
        seat::Seat,
    },
    wire::Down,
};

/// Simulating up to this much of the match costs less than a new snapshot would.
const SHORT_GAP: Duration = Duration::from_secs(3);
/// A donor has this long, and this much more for each piece that it has sent: a third of the pace.
pub(super) const GRACE: Duration = Duration::from_secs(5);
pub(super) const PIECE_TIME: Duration = Duration::from_millis(6);
/// The most bytes of missed frames that a returning client is sent along with a snapshot.
const MISSED_BYTES: usize = 512 << 10;
/// How many pairs of differing saves a room reports.
const EVIDENCE_PER_ROOM: u32 = 4;

/// A request for the state at `tick`: from the donor, and as evidence from those found wrong.
#[derive(Debug)]
pub(super) struct Capture {
    tick: u64,
    donor: u32,
    asked_at: Duration,
}

#[derive(Debug)]
pub(super) struct Snapshot {
    pub(super) tick: u64,
    pub(super) checksum: u64,
    pub(super) bytes: Arc<[u8]>,
    donor: u32,
    accepted_at: Duration,
}

impl Room {
    pub(super) fn tend_snapshots(&mut self, cx: &mut Context) {
        self.follow_capture(cx);
        let is_waiting = |peer: &Peer| matches!(peer.phase(), Phase::Waiting { .. });
        let waiting = self.seats.iter().filter(|(_, s)| s.peer.as_ref().is_some_and(is_waiting));
        let mut unserved = false;
        for player in waiting.map(|(&player, _)| player).collect::<Vec<_>>() {
            unserved |= self.serve(cx, player).is_none();
        }
        if unserved {
            self.begin_capture(cx);
        } else if self.started.is_some() {
            self.capture_for_recording(cx);
        }
    }

    /// Whom to ask: one who keeps up and has failed least, the referee before any player, and then
    /// the one who has been connected longest.
    fn donor(&self) -> Option<u32> {
        let lately = self.tick().saturating_sub(self.ticks_in(SHORT_GAP));
        let candidates = self.seats.iter().filter_map(|(&player, seat)| {
            let peer = seat.voter()?;
            let (lags, is_player) = (peer.next_vote < lately, !seat.entrant.spectator);
            Some((lags, seat.failed_snapshots, is_player, peer.seniority, player))
        });
        candidates.min().map(|(.., player)| player)
    }

    /// Takes the next tick that a snapshot can be asked of.
    pub(super) fn next_capture_tick(&mut self) -> u64 {
        // Once the match has started, a client may already have passed the present tick.
        let tick = (self.tick() + u64::from(self.started.is_some())).max(self.next_capture);
        let tick = tick.next_multiple_of(self.terms.checksum_every.into());
        self.next_capture = tick + 1;
        tick
    }

    pub(super) fn begin_capture(&mut self, cx: &Context) {
        let Some(donor) = self.donor().filter(|_| self.capture.is_none()) else { return };
        let tick = self.next_capture_tick();
        self.capture = Some(Capture { tick, donor, asked_at: cx.now });
        let mut evidence_wanted = EVIDENCE_PER_ROOM - self.evidence_kept;
        for (&player, seat) in &mut self.seats {
            match &mut seat.peer {
                Some(peer) if player == donor => peer.ask_for_snapshot(tick),
                Some(peer) if peer.diverged && evidence_wanted > 0 => {
                    evidence_wanted -= 1;
                    peer.ask_for_snapshot(tick);
                }
                _ => {}
            }
        }
    }

    fn follow_capture(&mut self, cx: &mut Context) {
        let Some(Capture { tick, donor, asked_at }) = self.capture else { return };
        let peer = self.seats.get(&donor).and_then(|seat| seat.voter());
        let upload = peer.and_then(|peer| Some((peer.upload.as_ref()?, peer.next_vote > tick)));
        // A donor that is still a voter after its vote was counted has voted with the room.
        let bytes = upload.and_then(|(upload, voted)| upload.whole.clone().filter(|_| voted));
        let accepted = bytes.zip(self.votes.agreed(tick));
        let all_in = self.peers().filter_map(|p| p.upload.as_ref()).all(|u| u.whole.is_some());
        let deadline = upload.map(|(upload, _)| asked_at + GRACE + PIECE_TIME * upload.pieces);
        if deadline.is_some_and(|deadline| cx.now < deadline) && !(accepted.is_some() && all_in) {
            return;
        }
        self.capture = None;
        let uploads = self.seats.iter_mut().filter_map(|(&player, seat)| {
            Some((player, seat.peer.as_mut()?.upload.take()?.whole?))
        });
        let evidence: Vec<_> = uploads.filter(|(player, _)| *player != donor).collect();
        let Some((bytes, checksum)) = accepted else { return self.count_failure(donor) };
        for (player, wrong) in evidence {
            self.evidence_kept += 1;
            let part = Part::Desync { tick, player, agreed: bytes.to_vec(), wrong: wrong.to_vec() };
            cx.out.reports.push(Report::Footage(self.id, Footage(part)));
        }
        cx.out.stats.snapshots += 1;
        let snapshot = Snapshot { tick, checksum, bytes, donor, accepted_at: cx.now };
        self.begin_recording(cx, &snapshot);
        self.snapshot = Some(snapshot);
    }

    fn count_failure(&mut self, donor: u32) {
        self.seats.entry(donor).and_modify(|seat| seat.failed_snapshots += 1);
    }

    /// Sets a waiting client going, if there is something to start it from.
    fn serve(&mut self, cx: &Context, player: u32) -> Option<()> {
        let voters = self.seats.values().filter_map(Seat::voter).count();
        let lately = self.tick().saturating_sub(self.ticks_in(SHORT_GAP));
        let seat = self.seats.get_mut(&player)?;
        let (inputs, is_player) = (seat.framed(), !seat.entrant.spectator);
        let is_referee = seat.entrant.is_referee();
        let peer = seat.peer.as_mut().filter(|peer| peer.upload.is_none())?;
        let Phase::Waiting { from, own } = peer.phase() else { return None };

        // With nobody to ask, or no answer for long, an old state will do.
        let waited = peer.phase_age(cx.now);
        let last_resort = voters == 0 || waited > cx.config.snapshot_timeout / 2;
        let own = own.filter(|&tick| self.frames.reaches(tick));
        let missed_from = own.filter(|&tick| tick > 0);
        // A rival's word alone must not replace a player's state, however long the catching up.
        // Nor may the word of all the players replace the referee's.
        let must_check = (is_referee || is_player && voters == 1) && own.is_some();
        let own = own.filter(|&tick| tick >= lately || last_resort || must_check);
        let snapshot = self.snapshot.as_ref().filter(|snapshot| {
            let is_fresh = cx.now <= snapshot.accepted_at + SHORT_GAP;
            (snapshot.tick >= from && is_fresh || last_resort) && own < Some(snapshot.tick)
        });
        match (own, snapshot) {
            (Some(tick), snapshot) if tick >= lately || must_check || snapshot.is_none() => {
                peer.tell(&Down::Resume);
                peer.next_frame = Some(tick);
                peer.enter(cx.now, Phase::Playing);
            }
            (_, snapshot) => {
                let Snapshot { tick, checksum, donor, ref bytes, .. } = *snapshot?;
                // The frames up to the snapshot keep a client's own recording in one piece.
                let missed = peer.next_frame.or(missed_from).unwrap_or(tick)..tick;
                let missed: Option<Vec<_>> = missed.map(|tick| self.frames.get(tick)).collect();
                let fits = |frames: &Vec<&[u8]>| {
                    (1..=MISSED_BYTES).contains(&frames.iter().map(|f| f.len() + 1).sum())
                };
                if let Some(missed) = missed.filter(fits) {
                    if peer.next_frame.is_none() {
                        peer.tell(&Down::Resume);
                    }
                    missed.into_iter().for_each(|frame| peer.link.push(frame));
                }
                peer.tell(&Down::Seek { tick, checksum, inputs });
                peer.link.send_snapshot(tick, bytes.clone());
                (peer.next_frame, peer.next_vote, peer.diverged) = (Some(tick), tick + 1, false);
                peer.enter(cx.now, Phase::Loading { tick, donor });
            }
        }
        Some(())
    }

    pub(super) fn take_receipt(
        &mut self,
        cx: &Context,
        player: u32,
        matches: bool,
    ) -> Result<(), Reason> {
        let peer = self.peer(player).ok_or(Reason::NoSeat)?;
        let Phase::Loading { tick, donor } = peer.phase() else {
            return Err(Reason::malformed("a receipt for a snapshot that was not sent"));
        };
        if matches {
            peer.enter(cx.now, Phase::Playing);
            return Ok(());
        }
        peer.enter(cx.now, Phase::Waiting { from: tick + 1, own: None });
        let hopeless = is_one_too_many(peer, cx.now);
        tracing::warn!(room = %self.id, player, donor, tick, "a snapshot failed its check");
        self.snapshot.take_if(|snapshot| snapshot.tick == tick);
        self.count_failure(donor);
        if hopeless { Err(Reason::NoSnapshot) } else { Ok(()) }
    }
}
