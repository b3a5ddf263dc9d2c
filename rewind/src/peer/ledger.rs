//! Every player's frames, and what each peer is known to have of them.
//!
//! When a player is dropped, the others may hold different numbers of its frames. Each stops
//! listening to it and passes on what it has. Once all who remain report the same drops and the
//! same number, no more can turn up, and the next frame is the player's `Leave` on every peer.

use std::collections::VecDeque;

use super::error::PeerError;
use super::packet::{Frame, Report, Run};
use crate::input::{Action, Input, PlayerId};

/// No peer can get further past another's frames than its window and its input delay.
const FURTHEST_AHEAD: u64 = 1024;

struct Seat<I> {
    /// The frames from tick `first` on. Earlier ones are confirmed, and every peer has them.
    frames: VecDeque<Frame<I>>,
    first: u64,
    /// Whether its last frame is its `Leave`.
    has_left: bool,
    /// The greatest `counts` and `dropped` that its peer has reported.
    counts: Vec<u64>,
    dropped: u32,
}

impl<I> Seat<I> {
    fn count(&self) -> u64 {
        self.first + self.frames.len() as u64
    }

    fn push(&mut self, frame: Frame<I>) {
        if !self.has_left {
            self.has_left = matches!(frame.last(), Some(Action::Leave));
            self.frames.push_back(frame);
        }
    }
}

pub(super) struct Ledger<I> {
    me: usize,
    seats: Vec<Seat<I>>,
    dropped: u32,
}

impl<I: Clone> Ledger<I> {
    pub(super) fn new(me: u32, players: u32) -> Self {
        let seat = |_| Seat {
            frames: VecDeque::new(),
            first: 0,
            has_left: false,
            counts: vec![0; players as usize],
            dropped: 0,
        };
        Self { me: me as usize, seats: (0..players).map(seat).collect(), dropped: 0 }
    }

    pub(super) fn is_dropped(&self, player: usize) -> bool {
        self.dropped >> player & 1 != 0
    }

    /// Whether this peer has left or been dropped.
    pub(super) fn is_out(&self) -> bool {
        self.is_dropped(self.me)
    }

    /// The peers that are still listened to, by their numbers.
    fn others(&self) -> impl Iterator<Item = (usize, &Seat<I>)> {
        let seats = self.seats.iter().enumerate();
        seats.filter(|&(player, _)| player != self.me && !self.is_dropped(player))
    }

    pub(super) fn own_count(&self) -> u64 {
        self.seats[self.me].count()
    }

    pub(super) fn push_own(&mut self, frame: Frame<I>) {
        self.seats[self.me].push(frame);
    }

    /// For how many ticks every player's frame is here.
    pub(super) fn complete(&self) -> u64 {
        self.seats.iter().filter(|seat| !seat.has_left).map(Seat::count).min().unwrap_or(0)
    }

    /// The inputs of a tick that are known, by player.
    pub(super) fn inputs(&self, tick: u64) -> Vec<Input<I>> {
        let of = |(player, seat): (u32, &Seat<I>)| {
            let frame = seat.frames.get(tick.checked_sub(seat.first)? as usize)?.clone();
            Some(frame.into_iter().map(move |action| Input { player: PlayerId(player), action }))
        };
        (0..).zip(&self.seats).filter_map(of).flatten().collect()
    }

    /// By how many ticks this peer runs ahead of the slowest, with the time on the way taken out.
    pub(super) fn lead(&self) -> i64 {
        let lead = |(player, seat): (usize, &Seat<I>)| {
            let ours = self.own_count() as i64 - seat.count() as i64;
            (ours - (seat.counts[player] as i64 - seat.counts[self.me] as i64)) / 2
        };
        self.others().map(lead).max().unwrap_or(0)
    }

    /// The first of a player's frames that some peer may lack.
    fn wanted_from(&self, player: usize) -> u64 {
        let least = self.others().map(|(_, seat)| seat.counts[player]).min().unwrap_or(u64::MAX);
        least.clamp(self.seats[player].first, self.seats[player].count())
    }

    /// Forgets the frames before `confirmed` that every peer has.
    pub(super) fn forget(&mut self, confirmed: u64) {
        for player in 0..self.seats.len() {
            let (keep, seat) = (self.wanted_from(player).min(confirmed), &mut self.seats[player]);
            while seat.first < keep && seat.frames.pop_front().is_some() {
                seat.first += 1;
            }
        }
    }

    pub(super) fn report(&self, checksum: Option<(u64, u64)>) -> Report<I> {
        let told = (0..self.seats.len()).filter(|&it| it == self.me || self.is_dropped(it));
        let run = |player: usize| {
            let (seat, first) = (&self.seats[player], self.wanted_from(player));
            let frames = seat.frames.range((first - seat.first) as usize..).cloned().collect();
            Run { player: player as u32, first, frames }
        };
        let runs = told.map(run).filter(|run| !run.frames.is_empty()).collect();
        let counts = self.seats.iter().map(Seat::count).collect();
        Report { counts, dropped: self.dropped, checksum, runs }
    }

    /// Takes a report, and says whether its sender is still listened to.
    pub(super) fn take(&mut self, sender: u32, report: Report<I>) -> Result<bool, PeerError> {
        let (sender, players) = (sender as usize, self.seats.len());
        if sender >= players || report.counts.len() != players {
            return Err(PeerError::Damaged);
        }
        // A broadcast may bring a peer its own packets.
        if sender == self.me || self.is_dropped(sender) || self.is_out() {
            return Ok(false);
        }
        if u64::from(report.dropped) >> players != 0 {
            return Err(PeerError::Damaged);
        }
        if report.dropped >> self.me & 1 != 0 {
            self.dropped |= 1 << self.me;
            return Ok(false);
        }
        let furthest = self.own_count() + FURTHEST_AHEAD;
        let fits = |run: &Run<I>| {
            let player = run.player as usize;
            self.seats.get(player).is_some_and(|seat| run.first <= seat.count())
                && (player == sender || report.dropped >> player & 1 != 0)
                && run.first + run.frames.len() as u64 <= report.counts[player]
        };
        let is_possible = report.counts[self.me] <= self.own_count()
            && report.counts.iter().all(|&count| count <= furthest);
        if !is_possible || !report.runs.iter().all(fits) {
            return Err(PeerError::Damaged);
        }

        for run in report.runs {
            let seat = &mut self.seats[run.player as usize];
            let known = (seat.count() - run.first) as usize;
            run.frames.into_iter().skip(known).for_each(|frame| seat.push(frame));
        }
        let seat = &mut self.seats[sender];
        seat.counts.iter_mut().zip(report.counts).for_each(|(old, new)| *old = new.max(*old));
        seat.dropped |= report.dropped;
        self.dropped |= report.dropped;
        self.end_dropped();
        Ok(true)
    }

    pub(super) fn drop_player(&mut self, player: PlayerId) -> Result<(), PeerError> {
        self.seats.get(player.0 as usize).ok_or(PeerError::NoSuchPlayer(player))?;
        self.dropped |= 1 << player.0;
        self.end_dropped();
        Ok(())
    }

    /// Gives a `Leave` to each dropped player on whose last frame all the others agree.
    fn end_dropped(&mut self) {
        for player in 0..self.seats.len() {
            let count = self.seats[player].count();
            let agrees =
                |seat: &Seat<I>| seat.dropped == self.dropped && seat.counts[player] == count;
            if self.is_dropped(player) && !self.is_out() && self.others().all(|it| agrees(it.1)) {
                self.seats[player].push(vec![Action::Leave]);
            }
        }
    }
}
