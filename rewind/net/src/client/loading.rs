//! Taking in a snapshot. A large one is unpacked and checked off the frame.

use std::time::Duration;

use retick::{SaveError, Tick, World};
use retick_rewind::Game;

use super::{Client, ClientEvent, SyncState, background::Task};
use crate::{snapshot::Snapshot, wire::Up};

/// A snapshot of fewer bytes is loaded in less time than a thread would save.
const LARGE_BYTES: usize = 128 << 10;
/// How long a load may take before the client waits for it.
const PATIENCE: Duration = Duration::from_secs(1);

/// The load under way, with the tick and the checksum that the relay named for it.
pub(super) struct Load((u64, u64), Task<Result<(World, Vec<u8>), SnapshotFault>>);

impl<G: Game> Client<G> {
    pub(super) fn load_snapshot(&mut self) {
        let SyncState::Loading { tick, checksum, ref mut frames } = self.sync else {
            return self.load = None;
        };
        self.load.take_if(|load| load.0 != (tick, checksum));
        let world_tick = Tick(self.base.saturating_add(tick));
        if let Some(bytes) = self.download.take(tick) {
            let world = self.rollback.world();
            let trial = world.partial_copy(&[]).unwrap_or_else(|_| world.clone());
            let is_large = bytes.len() >= LARGE_BYTES;
            let work = move || load(trial, &bytes, world_tick, checksum);
            let task =
                if is_large { Task::start(self.now + PATIENCE, work) } else { Task::done(work()) };
            self.load = Some(Load((tick, checksum), task));
        }
        let Some(Load(_, task)) = self.load.take_if(|load| load.1.is_due(self.now)) else { return };
        let frames = std::mem::take(frames);
        let loaded = task.finish().and_then(|(world, save)| {
            let copied = self.rollback.reset(|game| game.world_mut().copy_from(&world));
            copied.map(|()| save).map_err(|error| SnapshotFault::Load(error.into()))
        });
        self.tell(&Up::Loaded { matches: loaded.is_ok() });
        self.load_error = None;
        match loaded {
            Ok(save) => {
                self.sync = SyncState::Synced;
                self.snapshots += 1;
                let checksum = retick::Checksum::from_bits(checksum);
                self.with_recording(|it, _| it.restart(world_tick, checksum, save));
                self.note(ClientEvent::Loaded(world_tick));
                frames.into_iter().for_each(|entries| self.confirm(entries));
            }
            Err(fault) => {
                self.note(ClientEvent::LoadFailed(fault.to_string()));
                if let SnapshotFault::Load(error) = fault {
                    self.load_error = Some(error.to_string());
                }
                self.sync = SyncState::Stale;
            }
        }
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

/// Tries the snapshot on a world of its own, so that a false one is never seen.
fn load(
    mut trial: World,
    bytes: &[u8],
    tick: Tick,
    checksum: u64,
) -> Result<(World, Vec<u8>), SnapshotFault> {
    let save = Snapshot::unpack(bytes).ok_or(SnapshotFault::Unreadable)?.save;
    trial.load(&save)?;
    if trial.tick() != tick || trial.checksum().to_bits() != checksum {
        return Err(SnapshotFault::Checksum);
    }
    Ok((trial, save))
}
