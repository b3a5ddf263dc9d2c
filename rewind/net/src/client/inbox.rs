//! Acting on what the relay says.

use std::time::Duration;

use retick::Tick;
use retick_rewind::{Game, PlayerId};

use super::{
    Client, ClientEvent, Seat, SyncState, connection::Arrival, outbox::Outbox, tail::Tail,
};
use crate::{
    Reason, limits,
    wire::{Assembly, Down, Entry, Up, Welcome},
};

const EVENTS_KEPT: usize = 256;

impl<G: Game> Client<G> {
    pub(super) fn receive(&mut self) {
        // Earlier packets of one update have lain in a queue, so they say little of the network.
        let mut latest = None;
        while let Some(arrival) = self.connection.receive(self.now) {
            match arrival {
                Arrival::Data(timing) => {
                    latest = timing.or(latest);
                    if let Err(reason) = self.read_link() {
                        self.connection.close(reason);
                    }
                }
                Arrival::Interrupted => {
                    (self.welcomed, self.flowing, self.save_at) = (false, false, None);
                    self.download = Assembly::default();
                    self.reconnects += 1;
                    if let SyncState::Loading { .. } = self.sync {
                        self.sync = SyncState::Stale;
                    }
                }
            }
        }
        latest.inspect(|timing| self.clock.observe(self.now, *timing));
    }

    fn read_link(&mut self) -> Result<(), Reason> {
        while let Some(link) = self.connection.link() {
            if let Some(piece) = link.next_piece()? {
                self.download.insert(piece)?;
            } else if let Some(record) = link.next_record()? {
                let (bytes, record) = (record, Down::decode(record)?);
                let rate = self.clock.tick_rate();
                if let Down::Sealed { checkpoint, .. } = &record {
                    self.tail.push(self.next_frame, bytes.to_vec(), checkpoint.is_some(), rate);
                } else if bytes.is_empty() {
                    self.tail.push(self.next_frame, Vec::new(), false, rate);
                }
                self.take_record(record)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    fn take_record(&mut self, record: Down) -> Result<(), Reason> {
        match record {
            Down::Frame(entries) | Down::Sealed { entries, .. } => self.take_frame(entries)?,
            Down::Welcome(welcome) => self.take_welcome(welcome)?,
            Down::Offer => {
                let link = self.connection.link().ok_or(Reason::NoSeat)?;
                self.tail.offer().iter().for_each(|part| link.push(&part.encode()));
            }
            Down::Isolated => self.connection.suspect_move(self.now),
            Down::Started { at_ms, tick } => self.clock.start(Duration::from_millis(at_ms), tick),
            Down::Resume => {
                match self.sync {
                    SyncState::Fresh => self.begin_first_checkpoint(),
                    SyncState::Synced => {}
                    _ => return Err(Reason::malformed("frames for a state that is not there")),
                }
                (self.sync, self.flowing) = (SyncState::Synced, true);
                self.next_frame = self.rollback.confirmed().0 - self.base;
            }
            Down::Seek { tick, checksum, inputs } => {
                self.seat.iter_mut().for_each(|seat| seat.outbox.confirm(self.now, inputs));
                (self.next_frame, self.tail) = (tick, Tail::default());
                self.sync = SyncState::Loading { tick, checksum, frames: Vec::new() };
                (self.flowing, self.save_at) = (true, None);
            }
            Down::Save { tick } => self.save_at = Some(tick),
            Down::Presence { player, connected } => {
                let event = if connected { ClientEvent::Connected } else { ClientEvent::Dropped };
                self.note(event(PlayerId(player)));
            }
            Down::Desync { tick, player } => {
                let tick = Tick(self.base.saturating_add(tick));
                if self.player() == Some(PlayerId(player)) {
                    self.with_recording(|recording, _| recording.diverge(tick));
                }
                self.note(ClientEvent::Desync { tick, player: PlayerId(player) });
            }
        }
        Ok(())
    }

    /// The epoch of the relay that last welcomed this client.
    #[cfg(feature = "server")]
    pub(crate) fn epoch(&self) -> Option<u32> {
        self.seat.as_ref().map(|seat| seat.epoch)
    }

    fn take_welcome(&mut self, welcome: Welcome) -> Result<(), Reason> {
        let Welcome { player, spectator, tick_rate, checksum_every, inputs, epoch, .. } = welcome;
        if !(1..=limits::TICK_RATE).contains(&tick_rate) || checksum_every == 0 {
            return Err(Reason::malformed("an impossible tick rate"));
        }
        self.clock.set_tick_rate(tick_rate);
        let seat = self.seat.get_or_insert_with(|| Seat {
            player: PlayerId(player),
            spectator,
            checksum_every: checksum_every.into(),
            epoch,
            outbox: Outbox::new(inputs),
        });
        if std::mem::replace(&mut seat.epoch, epoch) != epoch {
            // The match stood still while this client's clock ran on, so its guesses are too late.
            for tick in seat.outbox.guesses(self.rollback.confirmed().0 - self.base).into_keys() {
                let _ = self.rollback.predict(Tick(self.base.saturating_add(tick)), Vec::new());
            }
            seat.outbox.follow_move(inputs, welcome.tick);
            self.clock.reset();
            if let Some(tick) = welcome.forked_at {
                let tick = Tick(self.base.saturating_add(tick));
                self.with_recording(|recording, _| recording.fork(tick));
            }
        }
        if welcome.forked_at.is_some() {
            (self.sync, self.tail) = (SyncState::Stale, Tail::default());
        }
        self.resend(player, inputs)
    }

    /// Sends on a new connection what the relay never got on the old one.
    fn resend(&mut self, player: u32, received: u64) -> Result<(), Reason> {
        let seat =
            self.seat.as_ref().filter(|seat| seat.player.0 == player).ok_or(Reason::NoSeat)?;
        let link = self.connection.link().ok_or(Reason::NoSeat)?;
        seat.outbox.unreceived(received).ok_or(Reason::Replaced)?.for_each(|r| link.push(r));
        self.welcomed = true;
        if self.leave_by.is_some() {
            self.tell(&Up::Leave);
        }
        Ok(())
    }

    fn take_frame(&mut self, entries: Vec<Entry>) -> Result<(), Reason> {
        let seat = self.seat.as_mut().filter(|_| self.flowing);
        let seat = seat.ok_or_else(|| Reason::malformed("a frame out of turn"))?;
        for entry in &entries {
            if let Entry::Play { player, number, .. } = *entry
                && player == seat.player.0
            {
                seat.outbox.confirm(self.now, number.saturating_add(1));
            }
        }
        let tick = Tick(self.base.saturating_add(self.next_frame).min(u64::MAX / 2));
        self.next_frame = self.next_frame.saturating_add(1);
        self.with_recording(|recording, _| recording.frame(tick, &entries));
        match &mut self.sync {
            SyncState::Synced => self.confirm(entries),
            SyncState::Loading { frames, .. } => frames.push(entries),
            // These were on their way when the last snapshot failed its check.
            SyncState::Fresh | SyncState::Stale => {}
        }
        Ok(())
    }

    pub(super) fn note(&mut self, event: ClientEvent) {
        if self.events.len() == EVENTS_KEPT {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }
}
