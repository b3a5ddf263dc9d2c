//! Running the game: frames, predictions, checksums and snapshots.

use retick::{SaveError, Tick, World};
use retick_rewind::{Action, Advance, Game, Input, RollbackError};

use super::{Client, ClientEvent, Footing};
use crate::{
    snapshot::Snapshot,
    wire::{Entry, Up},
};

impl<G: Game> Client<G> {
    /// Any bytes can come from another player. All clients skip alike those that mean nothing.
    pub(super) fn confirm(&mut self, entries: Vec<Entry>) {
        let decode = |entry: Entry| entry.into_input(|bytes| postcard::from_bytes(&bytes).ok());
        self.session.confirm(entries.into_iter().filter_map(decode).collect());
    }

    pub(super) fn target(&self) -> Tick {
        let target = match self.connection.reason() {
            Some(_) => self.session.confirmed(),
            None => Tick(self.base.saturating_add(self.clock.target(self.now))),
        };
        self.config.last_tick.map_or(target, |last| target.min(last))
    }

    pub(super) fn simulate(&mut self) -> Result<Advance, RollbackError> {
        self.load_snapshot();
        let target = self.target();
        let (Footing::Sound, Some(seat)) = (&self.footing, &self.seat) else {
            return Ok(Advance::default());
        };
        let (base, every) = (self.base, seat.checksum_every);
        for (tick, inputs) in seat.outbox.guesses(self.session.confirmed().0 - base) {
            let play = |input: &G::Input| Input {
                player: seat.player,
                action: Action::Play(input.clone()),
            };
            self.session.predict(Tick(base + tick), inputs.into_iter().map(play).collect())?;
        }

        let (mut checksums, mut save) = (Vec::new(), None);
        // No step leads to the match's first tick, so it never settles.
        if self.save_at == Some(0) && self.session.tick().0 == base {
            save = Some(self.session.world().save());
        }
        let mut failure = None;
        let advance = self.session.advance_with(target, self.config.max_steps.max(1), |settled| {
            let tick = settled.tick().0 - base;
            match tick.is_multiple_of(every).then(|| settled.world()) {
                Some(Ok(world)) => {
                    checksums.push(Up::Checksum { tick, checksum: world.checksum().to_bits() });
                    if self.save_at == Some(tick) {
                        save = Some(world.save());
                    }
                }
                Some(Err(error)) => failure = Some(error),
                None => {}
            }
        });
        checksums.iter().for_each(|checksum| self.tell(checksum));
        save.into_iter().for_each(|save| self.upload(save));
        failure.map_or(advance, |error| Err(error.into()))
    }

    /// The relay asks another player when no snapshot comes, so a failure here is only logged.
    fn upload(&mut self, save: Result<Vec<u8>, SaveError>) {
        let Some(tick) = self.save_at.take() else { return };
        let save = match save {
            Ok(save) => save,
            Err(error) => return tracing::warn!(tick, %error, "the world cannot be saved"),
        };
        let snapshot = Snapshot { tick: Tick(self.base + tick), rules: self.game().rules(), save };
        match (snapshot.pack(), self.connection.link()) {
            (Some(bytes), Some(link)) => link.send_snapshot(tick, bytes.into()),
            (None, _) => tracing::warn!(tick, "the world is too large for a snapshot"),
            (_, None) => {}
        }
    }

    fn load_snapshot(&mut self) {
        let Footing::Loading { tick, checksum, ref mut frames } = self.footing else { return };
        let Some(bytes) = self.download.take(tick) else { return };
        let (frames, world_tick) = (std::mem::take(frames), Tick(self.base.saturating_add(tick)));
        let loaded =
            self.session.reset(|game| load(game.world_mut(), &bytes, world_tick, checksum));
        self.tell(&Up::Loaded { matches: loaded.is_ok() });
        if let Err(cause) = loaded {
            tracing::warn!(tick, cause, "a snapshot was refused");
            self.footing = Footing::Void;
            return;
        }
        self.footing = Footing::Sound;
        self.snapshots += 1;
        self.note(ClientEvent::Loaded(world_tick));
        frames.into_iter().for_each(|entries| self.confirm(entries));
    }
}

/// Tries the snapshot on a copy first, so that a false one is never seen.
fn load(world: &mut World, bytes: &[u8], tick: Tick, checksum: u64) -> Result<(), String> {
    let save = Snapshot::unpack(bytes).ok_or("it is unreadable")?.save;
    let mut trial = world.clone();
    trial.load(&save).map_err(|error| error.to_string())?;
    if trial.tick() != tick || trial.checksum().to_bits() != checksum {
        return Err("it does not have the agreed checksum".to_owned());
    }
    world.load(&save).map_err(|error| error.to_string())
}
