//! One connection to a seat.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use super::{RelayConfig, frames::Frames};
use crate::{
    Reason, limits,
    token_bucket::TokenBucket,
    transport::ConnectionId,
    wire::{Assembly, Down, Hello, Link},
};

/// Room for an input's record around the input.
const RECORD_BYTES: usize = limits::INPUT_BYTES + 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// It has not said hello yet.
    Greeting,
    /// It has said this hello to a relay that is still collecting the match's frames.
    Offering(Hello),
    /// It needs a state of tick `from` or later. `own` is how far its own state goes, if sound.
    Waiting {
        from: u64,
        own: Option<u64>,
    },
    /// It was sent the snapshot of `tick`, which came from the seat `donor`.
    Loading {
        tick: u64,
        donor: u32,
    },
    Playing,
}

/// A snapshot that a client was asked for.
#[derive(Debug)]
pub(super) struct Upload {
    pub(super) tick: u64,
    assembly: Assembly,
    pub(super) pieces: u32,
    pub(super) whole: Option<Arc<[u8]>>,
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) connection: ConnectionId,
    pub(super) seniority: u64,
    pub(super) link: Link,
    pub(super) heard_at: Duration,
    pub(super) datagrams: TokenBucket,
    phase: Phase,
    phase_since: Duration,
    /// The next frame to put in its stream, once it has a state to apply frames to.
    pub(super) next_frame: Option<u64>,
    /// The first tick whose checksum it has yet to report.
    pub(super) next_vote: u64,
    /// The fewest ticks by which a checksum of this phase has trailed the match.
    least_lag: u64,
    /// When it came that close, or else when the phase began.
    gained_at: Duration,
    pub(super) upload: Option<Upload>,
    /// What has come of the tail of frames that it was asked for.
    pub(super) offer: Option<Vec<u8>>,
    /// How many more pieces of snapshots it may send, counting those of abandoned requests.
    piece_credit: usize,
    /// Set from when it is found wrong until it is sent a snapshot.
    pub(super) diverged: bool,
    /// When it was lately found wrong, or refused a snapshot.
    pub(super) resyncs: VecDeque<Duration>,
}

impl Peer {
    pub(super) fn new(
        connection: ConnectionId,
        seniority: u64,
        origin: Duration,
        now: Duration,
        config: &RelayConfig,
    ) -> Self {
        Self {
            connection,
            seniority,
            link: Link::new(origin, now, RECORD_BYTES),
            heard_at: now,
            datagrams: TokenBucket::new(config.datagrams_per_second, config.datagrams_per_second),
            phase: Phase::Greeting,
            phase_since: now,
            next_frame: None,
            next_vote: 0,
            least_lag: u64::MAX,
            gained_at: now,
            upload: None,
            offer: None,
            piece_credit: 0,
            diverged: false,
            resyncs: VecDeque::new(),
        }
    }

    pub(super) fn phase(&self) -> Phase {
        self.phase
    }

    pub(super) fn phase_age(&self, now: Duration) -> Duration {
        now.saturating_sub(self.phase_since)
    }

    pub(super) fn enter(&mut self, now: Duration, phase: Phase) {
        (self.phase, self.phase_since) = (phase, now);
        (self.least_lag, self.gained_at) = (u64::MAX, now);
    }

    /// Notes that it has reported a checksum this many ticks behind the match. Only a new low counts
    /// as catching up, so a client cannot stay by losing ground and winning a part of it back.
    pub(super) fn note_lag(&mut self, now: Duration, lag: u64) {
        if lag < self.least_lag {
            (self.least_lag, self.gained_at) = (lag, now);
        }
    }

    pub(super) fn is_playing(&self) -> bool {
        self.phase == Phase::Playing
    }

    pub(super) fn tell(&mut self, record: &Down) {
        self.link.push(&record.encode());
    }

    pub(super) fn ask_for_snapshot(&mut self, tick: u64) {
        self.upload = Some(Upload { tick, assembly: Assembly::default(), pieces: 0, whole: None });
        self.tell(&Down::Save { tick });
        self.piece_credit = 2 * Assembly::MAX_PIECES;
    }

    pub(super) fn take_pieces(&mut self) -> Result<(), Reason> {
        while let Some(piece) = self.link.next_piece()? {
            self.piece_credit = (self.piece_credit.checked_sub(1))
                .ok_or_else(|| Reason::malformed("a snapshot that was not asked for"))?;
            if let Some(upload) = &mut self.upload
                && upload.tick == piece.tick()
                && upload.whole.is_none()
            {
                upload.assembly.insert(piece)?;
                upload.pieces += 1;
                upload.whole = upload.assembly.take(upload.tick).map(Arc::from);
            }
        }
        Ok(())
    }

    /// Puts frames in the stream, as far as it has room.
    pub(super) fn feed(&mut self, frames: &Frames) {
        while let Some(tick) = self.next_frame
            && let Some(record) = frames.get(tick)
            && self.link.has_room()
        {
            self.link.push(record);
            self.next_frame = Some(tick + 1);
        }
    }

    /// Why this connection must end, if it must. `overdue` is the oldest tick that may lack a vote.
    pub(super) fn disconnect_reason(
        &self,
        now: Duration,
        config: &RelayConfig,
        frames: &Frames,
        overdue: u64,
    ) -> Option<Reason> {
        let age = self.phase_age(now);
        if now.saturating_sub(self.heard_at) > config.silence {
            return Some(Reason::Silent);
        } else if self.link.unread_for() > config.silence {
            return Some(Reason::NotReading);
        } else if self.next_frame.is_some_and(|tick| tick < frames.first()) {
            return Some(Reason::Behind);
        }
        match self.phase {
            Phase::Greeting => (age > config.silence).then_some(Reason::Silent),
            Phase::Offering(_) => None,
            Phase::Waiting { .. } => (age > config.snapshot_timeout).then_some(Reason::NoSnapshot),
            Phase::Loading { .. } => (age > config.snapshot_timeout).then_some(Reason::Behind),
            Phase::Playing => {
                // One who is catching up costs no memory: no frame or vote is kept longer for it.
                let is_gaining = now.saturating_sub(self.gained_at) <= config.max_lag;
                (!is_gaining && self.next_vote < overdue).then_some(Reason::Behind)
            }
        }
    }
}
