//! Going on with a match that another relay had, from the frames that its clients hold.

use std::{collections::BTreeSet, time::Duration};

use super::{Context, Room};
use crate::{
    PlayerId, Reason,
    relay::{Entrant, frames::Frames, order::Handover, peer::Phase, seals::Log, seat::Seat},
};

/// How long after the first offer the others are waited for.
const WINDOW: Duration = Duration::from_secs(5);
/// A client keeps less, unless the frames since the last checkpoint hold every player's burst.
const TAIL_BYTES: usize = 5 << 20;

#[derive(Debug)]
pub(super) struct Takeover {
    began: bool,
    /// Those who may hold the latest frames, and have not offered yet.
    awaited: BTreeSet<u32>,
    /// At most one for each seat.
    logs: Vec<(u32, Log)>,
    deadline: Option<Duration>,
}

impl Takeover {
    pub(super) fn new(handover: Handover) -> Self {
        let awaited = handover.awaited.iter().map(|player| player.0).collect();
        Self { began: handover.began, awaited, logs: Vec::new(), deadline: None }
    }
}

impl Room {
    pub(super) fn take_tail(
        &mut self,
        cx: &Context,
        player: u32,
        part: &[u8],
        is_last: bool,
    ) -> Result<(), Reason> {
        let offer = self.peer(player).and_then(|peer| peer.offer.as_mut());
        let offer = offer.ok_or_else(|| Reason::malformed("frames that were not asked for"))?;
        if offer.len() + part.len() > TAIL_BYTES {
            return Err(Reason::Limit(format!("over {TAIL_BYTES} bytes of frames")));
        }
        offer.extend_from_slice(part);
        let Some(bytes) = self.peer(player).and_then(|peer| peer.offer.take_if(|_| is_last)) else {
            return Ok(());
        };
        // An offer that ends after the window is of no use, and no fault.
        let (Some(takeover), Some(sealer)) = (&mut self.takeover, &self.sealer) else {
            return Ok(());
        };
        let forged = || Reason::malformed("frames that no relay of this match made");
        // Counting first keeps a list of empty frames from taking 24 times its bytes.
        let most = 60 * self.terms.tick_rate;
        postcard::from_bytes::<u32>(&bytes)
            .ok()
            .filter(|&count| count <= most)
            .ok_or_else(forged)?;
        let records: Vec<Vec<u8>> = postcard::from_bytes(&bytes).map_err(|_| forged())?;
        if !records.is_empty() {
            let log = sealer.verify(records, self.terms.checksum_every).ok_or_else(forged)?;
            takeover.logs.retain(|(seat, _)| *seat != player);
            takeover.logs.push((player, log));
        }
        takeover.awaited.remove(&player);
        if !takeover.began || !takeover.logs.is_empty() {
            takeover.deadline.get_or_insert(cx.now + WINDOW);
        }
        Ok(())
    }

    pub(super) fn follow_takeover(&mut self, cx: &mut Context) {
        let Some(takeover) = &self.takeover else { return };
        let is_awaited = |player: &u32| {
            self.seats.get(player).is_some_and(|seat| !seat.leaving)
                && takeover.logs.iter().all(|(_, log)| log.seats.get(player) != Some(&None))
        };
        match takeover.deadline {
            Some(deadline) if cx.now >= deadline || !takeover.awaited.iter().any(is_awaited) => {}
            None if cx.now >= self.opened_at.saturating_add(cx.config.seat_hold) => {
                return self.close(cx.now, Reason::NoSnapshot);
            }
            _ => return,
        }
        let mut logs = self.takeover.take().map_or_else(Vec::new, |takeover| takeover.logs);
        logs.sort_by_key(|(_, log)| log.rank());
        if let Some((_, mut log)) = logs.pop() {
            logs.into_iter().rev().for_each(|(_, older)| log.extend_back(older));
            self.adopt(cx, log);
        }
        self.resumed_at = Some(self.tick());
        cx.out.stats.takeovers += 1;
        tracing::info!(room = %self.id, tick = self.tick(), epoch = self.terms.epoch, "took a match over");
        let offering =
            self.seats.iter().filter_map(|(&player, seat)| match seat.peer.as_ref()?.phase() {
                Phase::Offering(hello) => Some((player, hello)),
                _ => None,
            });
        for (player, hello) in offering.collect::<Vec<_>>() {
            self.welcome(cx, player, hello);
        }
    }

    fn adopt(&mut self, cx: &mut Context, log: Log) {
        for (player, framed) in log.seats {
            match (framed, self.seats.get_mut(&player)) {
                (Some(framed), Some(seat)) => seat.restore(framed),
                // The hall has taken this seat away, and the game has yet to be told.
                (Some(framed), None) => {
                    let mut seat = Seat::new(Entrant::player(PlayerId(player), "", []), cx.now);
                    seat.restore(framed);
                    seat.leaving = true;
                    self.seats.insert(player, seat);
                }
                (None, Some(seat)) if !seat.leaving => self.vacate(cx, player, Reason::Left),
                (None, _) => {}
            }
        }
        self.frames = Frames::starting_at(log.first);
        log.records.into_iter().for_each(|record| self.frames.push(record));
        self.sealer.iter_mut().for_each(|sealer| sealer.previous = log.tag);
        self.started = Some((cx.now, self.tick()));
    }
}
