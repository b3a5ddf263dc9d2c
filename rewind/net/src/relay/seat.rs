//! A player's place in a match, which outlasts any one connection.

use std::{collections::VecDeque, time::Duration};

use super::{Entrant, RelayStats, peer::Peer};
use crate::{Reason, limits, token_bucket::TokenBucket, wire::Entry};

#[derive(Debug)]
pub(super) struct Seat {
    pub(super) entrant: Entrant,
    pub(super) peer: Option<Peer>,
    pub(super) vacant_since: Duration,
    /// Set when the seat is given up. It stays until the game has been told.
    pub(super) leaving: bool,
    /// How often a snapshot asked of this seat came to nothing.
    pub(super) failed_snapshots: u32,
    entered: bool,
    waiting: VecDeque<(u64, Vec<u8>)>,
    waiting_bytes: usize,
    /// How many of its inputs are in frames.
    framed: u64,
    /// The tick that the last input was sent for, and how many in a row were.
    run: (u64, usize),
    pace: TokenBucket,
}

impl Seat {
    pub(super) fn new(entrant: Entrant, now: Duration) -> Self {
        Self {
            entrant,
            peer: None,
            vacant_since: now,
            leaving: false,
            failed_snapshots: 0,
            entered: false,
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            framed: 0,
            run: (0, 0),
            pace: TokenBucket::new(limits::INPUT_BYTES_PER_SECOND, limits::INPUT_BURST_BYTES),
        }
    }

    pub(super) fn framed(&self) -> u64 {
        self.framed
    }

    pub(super) fn received(&self) -> u64 {
        self.framed + self.waiting.len() as u64
    }

    /// How many of its inputs are in frames, if the game knows this player.
    pub(super) fn progress(&self) -> Option<u64> {
        self.entered.then_some(self.framed)
    }

    /// Takes up a player who entered the game at another relay.
    pub(super) fn restore(&mut self, framed: u64) {
        (self.entered, self.framed) = (true, framed);
    }

    /// Whether it is a player's or the referee's.
    pub(super) fn has_vote(&self) -> bool {
        !self.entrant.spectator || self.entrant.is_referee()
    }

    /// The connection of someone with a vote, whose state is taken to be right.
    pub(super) fn voter(&self) -> Option<&Peer> {
        self.peer.as_ref().filter(|peer| self.has_vote() && peer.is_playing())
    }

    pub(super) fn is_gone(&self) -> bool {
        self.leaving && !self.entered
    }

    /// Queues an input for `tick`, but for no later than `horizon`.
    pub(super) fn accept(&mut self, tick: u64, horizon: u64, bytes: Vec<u8>) -> Result<(), Reason> {
        let over = |limit: usize, what: &str| Err(Reason::Limit(format!("over {limit} {what}")));
        self.run = (tick, if self.run.0 == tick { self.run.1 + 1 } else { 1 });
        if self.entrant.spectator {
            return Err(Reason::malformed("an input from a spectator"));
        } else if bytes.len() > limits::INPUT_BYTES {
            return over(limits::INPUT_BYTES, "bytes in an input");
        } else if self.run.1 > limits::INPUTS_PER_TICK {
            return over(limits::INPUTS_PER_TICK, "inputs for one tick");
        } else if self.waiting.len() == limits::WAITING_INPUTS {
            return over(limits::WAITING_INPUTS, "inputs waiting for a frame");
        } else if self.waiting_bytes + bytes.len() > limits::WAITING_INPUT_BYTES {
            return over(limits::WAITING_INPUT_BYTES, "bytes of inputs waiting for a frame");
        }
        self.waiting_bytes += bytes.len();
        self.waiting.push_back((tick.min(horizon), bytes));
        Ok(())
    }

    pub(super) fn discard_inputs(&mut self) {
        self.waiting.clear();
        self.waiting_bytes = 0;
    }

    /// Adds this seat's part of the frame for `tick`.
    pub(super) fn fill(
        &mut self,
        now: Duration,
        tick: u64,
        frame: &mut Vec<Entry>,
        stats: &mut RelayStats,
    ) {
        let player = self.entrant.player.0;
        if !self.entered && !self.entrant.spectator && self.voter().is_some() {
            self.entered = true;
            let (name, data) = (self.entrant.name.clone(), self.entrant.data.clone());
            frame.push(match tick {
                0 => Entry::Enter { player, name, data },
                _ => Entry::Join { player, name, data },
            });
        }
        if !self.entered {
            return;
        }
        for _ in 0..limits::INPUTS_PER_TICK {
            let is_due = |(wanted, bytes): &mut (u64, Vec<u8>)| {
                *wanted <= tick && self.pace.spend(now, bytes.len() + limits::INPUT_OVERHEAD_BYTES)
            };
            let Some((wanted, bytes)) = self.waiting.pop_front_if(is_due) else { break };
            self.waiting_bytes -= bytes.len();
            frame.push(Entry::Play { player, number: self.framed, bytes });
            self.framed += 1;
            stats.inputs += 1;
            stats.late_inputs += u64::from(wanted < tick);
        }
        if self.leaving && self.waiting.is_empty() {
            self.entered = false;
            frame.push(Entry::Leave { player });
        }
    }
}
