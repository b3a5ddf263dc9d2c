//! Running the game: frames, predictions, checksums and snapshots.

use retick::Tick;
use retick_rewind::{Action, Advance, Game, Input, RollbackError, View, rules_of};

use super::{
    Client, ClientEvent, SyncState,
    checkpoints::{Checkpoint, Packed, Wanted, begin_first_snapshot, is_large},
};
use crate::wire::{Entry, Up};

impl<G: Game> Client<G> {
    /// Any bytes can come from another player. All clients skip alike those that mean nothing.
    pub(super) fn confirm(&mut self, entries: Vec<Entry>) {
        let decode = |entry: Entry| entry.into_input(|bytes| postcard::from_bytes(&bytes).ok());
        self.rollback.confirm(entries.into_iter().filter_map(decode).collect());
    }

    pub(super) fn target(&self) -> Tick {
        let target = match self.connection.reason() {
            Some(_) => self.rollback.confirmed(),
            None => Tick(self.base.saturating_add(self.clock.target(self.now))),
        };
        self.config.last_tick.map_or(target, |last| target.min(last))
    }

    pub(super) fn simulate(&mut self) -> Result<Advance, RollbackError> {
        if !matches!(self.sync, SyncState::Synced) {
            // Its checksum must not come after the receipt for a later state.
            self.finish_checkpoint();
        }
        self.load_snapshot();
        let target = self.target();
        let (SyncState::Synced, Some(seat)) = (&self.sync, &self.seat) else {
            return Ok(Advance::default());
        };
        let seen = |view: &View| {
            let mut view = view.clone();
            view.player.get_or_insert(seat.player);
            view
        };
        self.rollback.set_view(self.view.as_ref().map(seen));
        let (base, every) = (self.base, seat.checksum_every);
        for (tick, inputs) in seat.outbox.guesses(self.rollback.confirmed().0 - base) {
            let play = |input: &G::Input| Input {
                player: seat.player,
                action: Action::Play(input.clone()),
            };
            self.rollback.predict(Tick(base + tick), inputs.into_iter().map(play).collect())?;
        }
        self.tend_first_snapshot();

        let is_large = is_large(self.rollback.world());
        let mut rules = self.save_at.map(|_| rules_of(self.game()));
        let (mut finished, mut failure) = (Vec::new(), None);
        let advance = self.rollback.advance_with(target, self.config.max_steps.max(1), |settled| {
            let tick = settled.tick();
            if (tick.0 - base).is_multiple_of(every) {
                finished.extend(self.checkpoints.finish());
                let recording = self.recording.iter_mut().flatten();
                let wanted = Wanted {
                    keyframe: recording.last().is_some_and(|it| it.claim_keyframe(tick)),
                    snapshot: rules.take_if(|_| self.save_at == Some(tick.0 - base)),
                };
                let begun = self.checkpoints.begin(settled, is_large, wanted, self.now);
                failure = failure.take().or(begun.err());
            }
        });
        finished.extend(self.checkpoints.poll(self.now));
        finished.into_iter().for_each(|checkpoint| self.report(checkpoint));
        failure.map_or(advance, |error| Err(error.into()))
    }

    /// Hashes the state that the match begins with, and saves it for any recording.
    pub(super) fn begin_first_checkpoint(&mut self) {
        self.with_recording(|recording, world| recording.claim_start(world.tick()));
        let wanted = Wanted { keyframe: matches!(self.recording, Ok(Some(_))), snapshot: None };
        self.checkpoints.begin_first(self.rollback.world(), wanted, self.now);
        self.checkpoints.poll(self.now).into_iter().for_each(|checkpoint| self.report(checkpoint));
    }

    /// No step leads to the match's first tick, so it never settles as the others do.
    fn tend_first_snapshot(&mut self) {
        let world = self.rollback.world();
        if self.save_at == Some(0) && world.tick().0 == self.base && self.first_snapshot.is_none() {
            self.first_snapshot =
                Some(begin_first_snapshot(world, rules_of(self.game()), self.now));
        }
        if let Some(task) = self.first_snapshot.take_if(|task| task.is_due(self.now)) {
            self.upload(0, task.finish());
        }
    }

    /// Waits for the checkpoint under way, if there is one.
    pub(super) fn finish_checkpoint(&mut self) {
        self.checkpoints.finish().into_iter().for_each(|checkpoint| self.report(checkpoint));
    }

    fn report(&mut self, Checkpoint { tick, checksum, keyframe, snapshot }: Checkpoint) {
        self.tell(&Up::Checksum { tick: tick.0 - self.base, checksum: checksum.to_bits() });
        self.with_recording(|recording, _| recording.settle(tick, checksum, keyframe.transpose()?));
        snapshot.into_iter().for_each(|snapshot| self.upload(tick.0 - self.base, snapshot));
    }

    /// The relay asks another player when no snapshot comes, so a failure here is only told.
    fn upload(&mut self, tick: u64, snapshot: Packed) {
        // The request ends with its connection.
        let is_wanted = self.save_at.take_if(|asked| *asked == tick).is_some();
        match (snapshot, self.connection.link().filter(|_| is_wanted)) {
            (Ok(bytes), Some(link)) => link.send_snapshot(tick, bytes),
            (Ok(_), None) => {}
            (Err(cause), _) => self.note(ClientEvent::SaveFailed(cause)),
        }
    }
}
