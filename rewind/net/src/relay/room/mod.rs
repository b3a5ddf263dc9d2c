//! One match: its seats, its clock and its frames.

mod checksums;
mod connections;
mod dispute;
mod recording;
mod snapshots;
mod takeover;

use std::{collections::BTreeMap, time::Duration};

use self::{
    dispute::Dispute,
    recording::Recording,
    snapshots::{Capture, Snapshot},
    takeover::Takeover,
};
use super::{
    Entrant, Match, OrderError, RelayConfig, Report, frames::Frames, outbox::Outbox, peer::Peer,
    peer::Phase, seals::Sealer, seat::Seat, votes::Votes,
};
use crate::{
    PlayerId, Reason, RoomId, limits,
    secret::Secret,
    transport::Listener,
    wire::{Checkpoint, Down},
};

/// A room sends at every tick, and at least this often.
const SEND_INTERVAL: Duration = Duration::from_millis(34);
/// How long a closing room goes on delivering its last frames.
const CLOSING_TIME: Duration = Duration::from_secs(1);

/// What every step of a room's work needs.
pub(super) struct Context<'a> {
    pub(super) now: Duration,
    pub(super) config: &'a RelayConfig,
    pub(super) out: &'a mut Outbox,
}

#[derive(Debug)]
pub(super) struct Room {
    id: RoomId,
    terms: Match,
    opened_at: Duration,
    /// When this relay began to make frames, and from which tick.
    started: Option<(Duration, u64)>,
    closing: Option<(Reason, Duration)>,
    due: Duration,
    /// In the order in which a frame lists their inputs.
    seats: BTreeMap<u32, Seat>,
    connections_ever: u64,
    frames: Frames,
    /// Only a match that can move has one.
    sealer: Option<Sealer>,
    /// Set until the clients have offered the frames of the last relay.
    takeover: Option<Takeover>,
    /// The tick at which the match was taken over.
    resumed_at: Option<u64>,
    votes: Votes,
    dispute: Option<Dispute>,
    capture: Option<Capture>,
    /// No snapshot is asked for before this tick, so a tick identifies one.
    next_capture: u64,
    snapshot: Option<Snapshot>,
    evidence_kept: u32,
    recording: Recording,
}

impl Room {
    pub(super) fn new(id: RoomId, mut terms: Match, cx: &Context, secret: Option<&Secret>) -> Self {
        let Context { now, config, .. } = *cx;
        Self {
            id,
            sealer: secret.map(|secret| Sealer::new(secret.clone(), id)),
            takeover: terms.handover.take().filter(|_| secret.is_some()).map(Takeover::new),
            resumed_at: None,
            terms,
            opened_at: now,
            started: None,
            closing: None,
            due: now,
            seats: BTreeMap::new(),
            connections_ever: 0,
            frames: Frames::default(),
            votes: Votes::default(),
            dispute: None,
            capture: None,
            next_capture: 0,
            snapshot: None,
            evidence_kept: 0,
            recording: if config.record {
                Recording::Wanted { attempts: 0 }
            } else {
                Recording::Off
            },
        }
    }

    /// When [`Room::update`] next has work.
    pub(super) fn due(&self) -> Duration {
        self.due
    }

    pub(super) fn tick(&self) -> u64 {
        self.frames.next()
    }

    pub(super) fn epoch(&self) -> u32 {
        self.terms.epoch
    }

    /// Whether a connection to this seat would be taken.
    pub(super) fn expects(&self, player: PlayerId) -> bool {
        self.closing.is_none() && self.seats.get(&player.0).is_some_and(|seat| !seat.leaving)
    }

    pub(super) fn history_bytes(&self) -> usize {
        self.frames.bytes()
    }

    pub(super) fn admit(&mut self, now: Duration, entrant: Entrant) -> Result<(), OrderError> {
        let limit = if entrant.spectator { limits::ROOM_SPECTATORS } else { limits::ROOM_PLAYERS };
        let kind = |entrant: &Entrant| (entrant.spectator, entrant.is_referee());
        let is_alike = |seat: &&Seat| !seat.leaving && kind(&seat.entrant) == kind(&entrant);
        if self.seats.contains_key(&entrant.player.0) {
            return Err(OrderError::SeatTaken(entrant.player));
        } else if self.seats.values().filter(is_alike).count() >= limit as usize {
            return Err(OrderError::RoomFull);
        } else if entrant.name.len() > limits::NAME_BYTES
            || entrant.data.len() > limits::PLAYER_DATA_BYTES
        {
            return Err(OrderError::TooLong);
        }
        self.seats.insert(entrant.player.0, Seat::new(entrant, now));
        Ok(())
    }

    pub(super) fn remove(&mut self, cx: &mut Context, player: PlayerId) -> Result<(), OrderError> {
        if self.seats.get(&player.0).is_none_or(|seat| seat.leaving) {
            return Err(OrderError::NoSeat(player));
        }
        self.vacate(cx, player.0, Reason::Left);
        Ok(())
    }

    pub(super) fn close(&mut self, now: Duration, reason: Reason) {
        // Else a room's owner could hide a void match by dismissing it.
        let reason = self.dispute.map_or(reason, |dispute| Reason::Void { tick: dispute.tick });
        self.closing.get_or_insert((reason, now + CLOSING_TIME));
    }

    /// Returns whether the room goes on.
    pub(super) fn update(&mut self, cx: &mut Context, listener: &mut impl Listener) -> bool {
        self.end_bad_connections(cx);
        self.due = cx.now + SEND_INTERVAL;
        if self.closing.is_none() {
            self.follow_takeover(cx);
        }
        if self.closing.is_none() && self.takeover.is_none() {
            self.start_when_ready(cx);
            self.make_frames(cx);
        }
        self.seats.retain(|_, seat| !seat.is_gone());
        self.count_votes(cx);
        match self.dispute {
            Some(dispute) => self.follow_dispute(cx, dispute),
            None => self.tend_snapshots(cx),
        }
        self.forget_old_frames(cx);
        self.send(cx, listener);
        if self.seats.values().all(|seat| seat.entrant.spectator) {
            self.close(cx.now, Reason::Deserted);
        }
        !self.end_when_delivered(cx)
    }

    fn start_when_ready(&mut self, cx: &Context) {
        let awaited = || self.seats.values().filter(|seat| seat.has_vote() && !seat.leaving);
        let impatient = cx.now >= self.opened_at.saturating_add(cx.config.start_timeout);
        if self.started.is_none()
            && awaited().any(|seat| seat.voter().is_some() && !seat.entrant.spectator)
            && (impatient || awaited().all(|seat| seat.voter().is_some()))
        {
            self.capture_for_recording(cx);
            self.started = Some((cx.now, 0));
            self.start_notice().inspect(|notice| self.tell_all(notice));
        }
    }

    fn start_notice(&self) -> Option<Down> {
        let (at, tick) = self.started?;
        Some(Down::Started { at_ms: (at - self.opened_at).as_millis() as u64, tick })
    }

    /// Closes every frame whose time has come, with whatever inputs are here.
    fn make_frames(&mut self, cx: &mut Context) {
        let Some((started_at, first)) = self.started else { return };
        while self.dispute.is_none_or(|dispute| self.tick() < dispute.last_tick) {
            let tick = self.tick();
            let due = started_at + Duration::from_secs(tick - first + 1) / self.terms.tick_rate;
            let Some(lateness) = cx.now.checked_sub(due) else {
                self.due = self.due.min(due);
                return;
            };
            let is_checkpoint =
                tick == first || tick.is_multiple_of(self.terms.checksum_every.into());
            let checkpoint = self.sealer.as_ref().filter(|_| is_checkpoint).map(|sealer| {
                let seats = self.seats.iter().filter_map(|(&p, seat)| Some((p, seat.progress()?)));
                Checkpoint {
                    epoch: self.terms.epoch,
                    tick,
                    previous: sealer.previous,
                    seats: seats.collect(),
                }
            });
            let mut frame = Vec::new();
            for seat in self.seats.values_mut() {
                seat.fill(cx.now, tick, &mut frame, &mut cx.out.stats);
            }
            self.frames.push(match &mut self.sealer {
                Some(sealer) => sealer.seal(tick, checkpoint, frame),
                None => Down::Frame(frame).encode(),
            });
            if self.sealer.is_some() && tick == first + u64::from(self.terms.tick_rate) {
                cx.out.reports.push(Report::Began(self.id));
            }
            cx.out.stats.ticks += 1;
            cx.out.stats.lateness.add(lateness);
        }
    }

    fn forget_old_frames(&mut self, cx: &mut Context) {
        let oldest = self.tick().saturating_sub(self.ticks_in(cx.config.history));
        while self.frames.first() < oldest || self.frames.bytes() > cx.config.history_bytes {
            self.record_frames(cx, self.frames.first() + 1, None);
            self.frames.forget_oldest();
        }
        self.votes.forget_before(self.frames.first());
        self.snapshot.take_if(|snapshot| !self.frames.reaches(snapshot.tick));
    }

    fn send(&mut self, cx: &mut Context, listener: &mut impl Listener) {
        let stats = &mut cx.out.stats;
        for peer in greeted(&mut self.seats) {
            peer.feed(&self.frames);
            peer.link.flush(cx.now, |datagram| {
                stats.datagrams_out += 1;
                stats.bytes_out += datagram.len() as u64;
                listener.send(peer.connection, datagram);
            });
        }
    }

    fn end_when_delivered(&mut self, cx: &mut Context) -> bool {
        let Some((reason, deadline)) = self.closing.clone() else { return false };
        if cx.now < deadline && !self.peers().all(|peer| peer.link.is_acknowledged()) {
            return false;
        }
        self.hang_up(cx, &reason);
        let report = if reason == Reason::Moved { Report::Moved } else { Report::Ended };
        cx.out.reports.push(report(self.id));
        true
    }

    pub(super) fn hang_up(&mut self, cx: &mut Context, reason: &Reason) {
        self.peers().for_each(|peer| cx.out.hang_up(peer.connection, reason));
        self.finish_recording(cx);
    }

    fn peers(&self) -> impl Iterator<Item = &Peer> {
        self.seats.values().filter_map(|seat| seat.peer.as_ref())
    }

    pub(super) fn tell_all(&mut self, record: &Down) {
        greeted(&mut self.seats).for_each(|peer| peer.tell(record));
    }

    fn ticks_in(&self, time: Duration) -> u64 {
        u64::try_from(time.as_millis() * u128::from(self.terms.tick_rate) / 1000)
            .unwrap_or(u64::MAX)
    }
}

fn greeted(seats: &mut BTreeMap<u32, Seat>) -> impl Iterator<Item = &mut Peer> {
    let peers = seats.values_mut().filter_map(|seat| seat.peer.as_mut());
    peers.filter(|peer| peer.phase() != Phase::Greeting)
}
