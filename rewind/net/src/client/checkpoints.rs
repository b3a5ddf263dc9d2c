//! Hashing and saving settled states. A large one is copied, and the rest is done off the frame.

use std::{sync::Arc, time::Duration};

use retick::{Checksum, Rules, SaveError, Tick, World};
use retick_rewind::{HistoryError, Settled};

use super::background::Task;
use crate::{limits, snapshot::Snapshot};

/// A world of fewer entities is hashed and saved in less time than a thread would save.
const LARGE: usize = 2048;
/// How long a checkpoint may take before the client waits for it.
const PATIENCE: Duration = Duration::from_millis(500);

/// A packed snapshot, or why there is none.
pub(super) type Packed = Result<Arc<[u8]>, String>;

pub(super) fn is_large(world: &World) -> bool {
    world.len() >= LARGE
}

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
    pub(super) snapshot: Option<Packed>,
}

impl Checkpoint {
    fn of(world: &World, wanted: Wanted) -> Self {
        let tick = world.tick();
        let save = (wanted.keyframe || wanted.snapshot.is_some()).then(|| world.save());
        let snapshot =
            wanted.snapshot.zip(save.as_ref()).map(|(rules, save)| pack(tick, rules, save));
        let keyframe = save.filter(|_| wanted.keyframe);
        Self { tick, checksum: world.checksum(), keyframe, snapshot }
    }
}

fn pack(tick: Tick, rules: Rules, save: &Result<Vec<u8>, SaveError>) -> Packed {
    let save = save.as_ref().map_err(ToString::to_string)?.clone();
    Snapshot { tick, rules, save }.pack().map(Arc::from).ok_or_else(|| {
        let limit = limits::SNAPSHOT_BYTES >> 20;
        format!("the world is too large for a snapshot, which takes at most {limit} MiB")
    })
}

/// Begins a snapshot of the match's first tick. The relay asks for that as the match starts, when
/// the tick's checkpoint may be over or still under way.
pub(super) fn begin_first_snapshot(world: &World, rules: Rules, now: Duration) -> Task<Packed> {
    let work = move |world: &World| pack(world.tick(), rules, &world.save());
    match is_large(world).then(|| world.clone()) {
        Some(copy) => Task::start(now + PATIENCE, move || work(&copy)),
        None => Task::done(work(world)),
    }
}

/// The checkpoint under way. There is one at a time, so they cost one spare world and stay in order.
#[derive(Default)]
pub(super) struct Checkpoints {
    task: Option<Task<(Checkpoint, Option<World>)>>,
    spare: Option<World>,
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
        match self.spare.take().filter(|_| is_large) {
            Some(copy) => self.begin_on_thread(copy, wanted, now),
            None => self.begin_here(settled.world()?, wanted),
        }
        Ok(())
    }

    /// Begins that of the match's first tick, to which no step leads.
    pub(super) fn begin_first(&mut self, world: &World, wanted: Wanted, now: Duration) {
        match is_large(world) {
            true => self.begin_on_thread(world.clone(), wanted, now),
            false => self.begin_here(world, wanted),
        }
    }

    fn begin_on_thread(&mut self, copy: World, wanted: Wanted, now: Duration) {
        let work = move || (Checkpoint::of(&copy, wanted), Some(copy));
        self.task = Some(Task::start(now + PATIENCE, work));
    }

    fn begin_here(&mut self, world: &World, wanted: Wanted) {
        self.task = Some(Task::done((Checkpoint::of(world, wanted), None)));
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
