//! Ending a match whose players disagree with no majority. The relay cannot tell who is right, so
//! it overrules nobody: it keeps a save from each side, and declares the match void.

use std::time::Duration;

use super::{
    Context, Room,
    snapshots::{GRACE, PIECE_TIME},
};
use crate::{
    Reason,
    relay::{
        Report,
        archive::{Footage, Part},
    },
};

/// The most sides whose saves are kept.
const SIDES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dispute {
    /// The first compared tick that differed.
    pub(super) tick: u64,
    /// The tick of the saves, which the match runs up to.
    pub(super) last_tick: u64,
    /// When even the slowest side should have reached that tick.
    due: Duration,
}

impl Room {
    pub(super) fn begin_dispute(&mut self, cx: &mut Context, tick: u64, sides: &[u32]) {
        tracing::warn!(room = %self.id, tick, "the match is void: no checksum has a majority");
        cx.out.stats.void_matches += 1;
        cx.out.reports.push(Report::Void(self.id, tick));
        let (last_tick, mut slowest) = (self.next_capture_tick(), self.tick());
        let sides = &sides[..sides.len().min(SIDES)];
        self.capture = None;
        for (player, seat) in &mut self.seats {
            let Some(peer) = &mut seat.peer else { continue };
            peer.upload = None;
            if sides.contains(player) && peer.is_playing() {
                peer.ask_for_snapshot(last_tick);
                slowest = slowest.min(peer.next_vote);
            }
        }
        let lag = Duration::from_secs(last_tick - slowest) / self.terms.tick_rate;
        self.dispute = Some(Dispute { tick, last_tick, due: cx.now + lag.min(cx.config.max_lag) });
    }

    pub(super) fn follow_dispute(&mut self, cx: &mut Context, dispute: Dispute) {
        let mut is_awaited = false;
        for (&player, seat) in &mut self.seats {
            let Some(peer) = &mut seat.peer else { continue };
            if let Some(snapshot) = peer.upload.take_if(|u| u.whole.is_some()).and_then(|u| u.whole)
            {
                let snapshot = snapshot.to_vec();
                let part = Part::Dispute { tick: dispute.last_tick, player, snapshot };
                cx.out.reports.push(Report::Footage(self.id, Footage(part)));
            }
            is_awaited |= (peer.upload.as_ref())
                .is_some_and(|upload| cx.now < dispute.due + GRACE + PIECE_TIME * upload.pieces);
        }
        if !is_awaited {
            self.close(cx.now, Reason::Void { tick: dispute.tick });
        }
    }
}
