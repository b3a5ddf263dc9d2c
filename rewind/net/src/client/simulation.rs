//! Running the game: frames, predictions, checksums and snapshots.

use retick::{SaveError, Tick, World};
use retick_rewind::{Action, Advance, Game, Input, RollbackError};

use super::{Client, ClientEvent, SyncState};
use crate::{
    snapshot::Snapshot,
    wire::{Entry, Up},
};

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
        self.load_snapshot();
        let target = self.target();
        let (SyncState::Synced, Some(seat)) = (&self.sync, &self.seat) else {
            return Ok(Advance::default());
        };
        let (base, every) = (self.base, seat.checksum_every);
        for (tick, inputs) in seat.outbox.guesses(self.rollback.confirmed().0 - base) {
            let play = |input: &G::Input| Input {
                player: seat.player,
                action: Action::Play(input.clone()),
            };
            self.rollback.predict(Tick(base + tick), inputs.into_iter().map(play).collect())?;
        }

        let (mut checksums, mut save) = (Vec::new(), None);
        // No step leads to the match's first tick, so it never settles.
        if self.save_at == Some(0) && self.rollback.tick().0 == base {
            save = Some(self.rollback.world().save());
        }
        let (mut failure, mut recorded) = (None, Ok(()));
        let advance = self.rollback.advance_with(target, self.config.max_steps.max(1), |settled| {
            let tick = settled.tick().0 - base;
            match tick.is_multiple_of(every).then(|| settled.world()) {
                Some(Ok(world)) => {
                    checksums.push(Up::Checksum { tick, checksum: world.checksum().to_bits() });
                    if self.save_at == Some(tick) {
                        save = Some(world.save());
                    }
                    if let (Ok(Some(recording)), Ok(())) = (&mut self.recording, &recorded) {
                        recorded = recording.settle(world);
                    }
                }
                Some(Err(error)) => failure = Some(error),
                None => {}
            }
        });
        self.with_recording(|_, _| recorded);
        checksums.iter().for_each(|checksum| self.tell(checksum));
        save.into_iter().for_each(|save| self.upload(save));
        failure.map_or(advance, |error| Err(error.into()))
    }

    /// The relay asks another player when no snapshot comes, so a failure here is only told.
    fn upload(&mut self, save: Result<Vec<u8>, SaveError>) {
        let Some(tick) = self.save_at.take() else { return };
        let save = match save {
            Ok(save) => save,
            Err(error) => return self.note(ClientEvent::SaveFailed(error.to_string())),
        };
        let snapshot = Snapshot {
            tick: Tick(self.base + tick),
            rules: retick_rewind::rules_of(self.game()),
            save,
        };
        match (snapshot.pack(), self.connection.link()) {
            (Some(bytes), Some(link)) => link.send_snapshot(tick, bytes.into()),
            (None, _) => self
                .note(ClientEvent::SaveFailed("the world is too large for a snapshot".to_owned())),
            (_, None) => {}
        }
    }

    fn load_snapshot(&mut self) {
        let SyncState::Loading { tick, checksum, ref mut frames } = self.sync else { return };
        let Some(bytes) = self.download.take(tick) else { return };
        let (frames, world_tick) = (std::mem::take(frames), Tick(self.base.saturating_add(tick)));
        let loaded =
            self.rollback.reset(|game| load(game.world_mut(), &bytes, world_tick, checksum));
        self.tell(&Up::Loaded { matches: loaded.is_ok() });
        self.load_error = None;
        if let Err(fault) = loaded {
            self.note(ClientEvent::LoadFailed(fault.to_string()));
            if let SnapshotFault::Load(error) = fault {
                self.load_error = Some(error.to_string());
            }
            self.sync = SyncState::Stale;
            return;
        }
        self.sync = SyncState::Synced;
        self.snapshots += 1;
        self.with_recording(|recording, world| recording.restart(world));
        self.note(ClientEvent::Loaded(world_tick));
        frames.into_iter().for_each(|entries| self.confirm(entries));
    }
}

#[derive(Debug, thiserror::Error)]
enum SnapshotFault {
    #[error("the snapshot is unreadable")]
    Unreadable,
    #[error("the snapshot does not have the agreed checksum")]
    Checksum,
    #[error(transparent)]
    Load(SaveError),
}

impl From<SaveError> for SnapshotFault {
    /// Damage is the sender's fault. Anything else is something that this game lacks.
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::NotASave | SaveError::Truncated { .. } | SaveError::Corrupt { .. } => {
                Self::Unreadable
            }
            error => Self::Load(error),
        }
    }
}

/// Tries the snapshot on a copy first, so that a false one is never seen.
fn load(world: &mut World, bytes: &[u8], tick: Tick, checksum: u64) -> Result<(), SnapshotFault> {
    let save = Snapshot::unpack(bytes).ok_or(SnapshotFault::Unreadable)?.save;
    let mut trial = world.clone();
    trial.load(&save)?;
    if trial.tick() != tick || trial.checksum().to_bits() != checksum {
        return Err(SnapshotFault::Checksum);
    }
    Ok(world.load(&save)?)
}
