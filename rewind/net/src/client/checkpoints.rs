//! Hashing and saving settled states. A large one is copied, and the rest is done off the frame.

use std::{sync::Arc, time::Duration};

use retick::{Checksum, Rules, SaveError, Tick, World};
use retick_rewind::{HistoryError, Settled};

use super::background::Task;
use crate::{limits, snapshot::Snapshot};

/// A world of fewer entities is hashed and saved in less time than a thread would save.
pub(super) const LARGE: usize = 2048;
/// How long a checkpoint may take before the client waits for it.
const PATIENCE: Duration = Duration::from_millis(500);

/// What is wanted of a state beside its checksum.
pub(super) struct Wanted {
    pub(super) keyframe: bool,
    /// The rules to pack with it, if the relay has asked for a snapshot.
    pub(super) snapshot: Option<Rules>,
}

/// What has been made of a settled state.
pub(super) struct Checkpoint {
    pub(super) tick: Tick,
    pub(super) checksum: Checksum,
    pub(super) keyframe: Option<Result<Vec<u8>, SaveError>>,
    pub(super) snapshot: Option<Result<Arc<[u8]>, String>>,
}

impl Checkpoint {
    pub(super) fn of(world: &World, wanted: Wanted) -> Self {
        let tick = world.tick();
        let save = (wanted.keyframe || wanted.snapshot.is_some()).then(|| world.save());
        let snapshot = wanted.snapshot.zip(save.as_ref()).map(|(rules, save)| match save {
            Ok(save) => pack(&Snapshot { tick, rules, save: save.clone() }),
            Err(error) => Err(error.to_string()),
        });
        let keyframe = save.filter(|_| wanted.keyframe);
        Self { tick, checksum: world.checksum(), keyframe, snapshot }
    }
}

fn pack(snapshot: &Snapshot) -> Result<Arc<[u8]>, String> {
    snapshot.pack().map(Arc::from).ok_or_else(|| {
        let limit = limits::SNAPSHOT_BYTES >> 20;
        format!("the world is too large for a snapshot, which takes at most {limit} MiB")
    })
}

/// The checkpoint under way. There is one at a time, so they cost one spare world and stay in order.
#[derive(Default)]
pub(super) struct Checkpoints {
    task: Option<Task<(Checkpoint, Option<World>)>>,
    pub(super) spare: Option<World>,
}

impl Checkpoints {
    /// Begins one. The one before must have been [finished](Self::finish).
    pub(super) fn begin<I>(
        &mut self,
        settled: &mut Settled<'_, I>,
        is_large: bool,
        wanted: Wanted,
        now: Duration,
    ) -> Result<(), HistoryError> {
        if is_large {
            settled.copy_to(&mut self.spare)?;
        }
        self.task = Some(match self.spare.take().filter(|_| is_large) {
            Some(world) => {
                Task::start(now + PATIENCE, move || (Checkpoint::of(&world, wanted), Some(world)))
            }
            None => Task::done((Checkpoint::of(settled.world()?, wanted), None)),
        });
        Ok(())
    }

    /// The one under way, if it is done or overdue.
    pub(super) fn poll(&mut self, now: Duration) -> Option<Checkpoint> {
        self.task.as_ref()?.is_due(now).then(|| self.finish())?
    }

    /// Waits for the one under way.
    pub(super) fn finish(&mut self) -> Option<Checkpoint> {
        let checkpoint;
        (checkpoint, self.spare) = self.task.take()?.finish();
        Some(checkpoint)
    }
}
