//! Serving one world from one provider.

use std::fmt;
use std::sync::{Arc, Mutex};

use retick::{SaveInfo, Tick, World, WorldError};
use retick_rewind::History;

use super::commits::Commits;
use super::reads::Reads;
use super::worker::guarded;
use crate::chunk::UnnamedRows;
use crate::error::StreamError;
use crate::install::Installed;
use crate::journal::{Journal, lock};
use crate::ledger::{ChunkState, Chunks, forget_unfit};
use crate::providers::{Key, Provider};
use crate::revision::Revision;
use crate::settings::Streaming;
use crate::step::{Arrival, Delivery};

/// Does a streamed world's I/O, on two threads of its own.
///
/// It writes only when told to [`commit`](Self::commit). Until then, unloaded chunks wait in its
/// journal, and the world can be rewound freely. Dropping it finishes the last commit, and discards
/// all that came after.
pub struct Streamer {
    pub(super) installed: Arc<Installed>,
    #[cfg_attr(not(feature = "json"), expect(dead_code))]
    pub(super) provider: Arc<dyn Provider>,
    pub(super) journal: Arc<Mutex<Journal>>,
    reads: Reads,
    commits: Commits,
    /// The last commit, written or not. The world can never go back before it.
    committed: (Tick, Revision),
    /// A revision that is known to go on from the last commit.
    checked: Revision,
}

fn chunks(world: &World) -> Result<&Chunks, StreamError> {
    world.resource().ok_or(StreamError::NotInstalled)
}

/// Refuses a world whose chunks would be stored under a size or a version that is not theirs.
fn check_settings(chunks: &Chunks, settings: &Streaming) -> Result<(), StreamError> {
    let pairs = [
        ("chunk size", chunks.size, settings.size),
        ("data version", chunks.version, settings.version),
    ];
    match pairs.into_iter().find(|(_, world, game)| world != game) {
        Some((name, world, game)) => Err(StreamError::OtherSettings { name, world, game }),
        None => Ok(()),
    }
}

/// Loads a save into a copy of `world`, to see whether it is fit for it.
fn try_out(world: &World, settings: &Streaming, save: &[u8]) -> Result<World, StreamError> {
    let mut trial = world.clone();
    trial.load(save).map_err(StreamError::open)?;
    let Some(saved) = trial.resource_mut::<Chunks>() else {
        return Err(StreamError::open("it is not of a streamed world"));
    };
    let (size, version) = (saved.size, std::mem::replace(&mut saved.version, settings.version));
    let cause = if version > settings.version {
        format!("its data version is {version}, and the game's is {}", settings.version)
    } else if size != settings.size {
        format!("its chunk size is {size}, and the game's is {}", settings.size)
    } else {
        return Ok(trial);
    };
    Err(StreamError::open(cause))
}

/// Loads a save that has been tried out.
fn adopt(world: &mut World, settings: &Streaming, save: &[u8]) -> Result<(), StreamError> {
    world.load(save).map_err(StreamError::open)?;
    let saved = world.resource_mut::<Chunks>().ok_or(StreamError::NotInstalled)?;
    let version = std::mem::replace(&mut saved.version, settings.version);
    if saved.revision != Revision::default()
        && let Some(names) = world.assumed_rows()
        && SaveInfo::read(save).is_ok_and(|save| save.row_names().is_none())
    {
        world.insert_resource(UnnamedRows(names));
    }
    settings.apply_upgrades(world, version);
    Ok(())
}

impl Streamer {
    /// Serves `world` from `provider`. If that holds a commit, the world becomes what it was then.
    /// Otherwise the world is the start of a new one. Chunks that had failed are tried again.
    ///
    /// # Errors
    /// If the world is not streamed or is served already; if the stored world cannot be read, is
    /// newer or has another chunk size; or if the provider is empty and the world has unloaded chunks,
    /// or was begun with another chunk size or data version.
    pub fn open(world: &mut World, provider: impl Provider) -> Result<Self, StreamError> {
        let installed = Installed::of(world)?;
        if installed.journal().is_some() {
            return Err(StreamError::OtherStreamer);
        }
        let (provider, journal): (Arc<dyn Provider>, _) = (Arc::new(provider), Arc::default());
        let reads = Reads::new(provider.clone())?;
        let mut commits = Commits::new(provider.clone(), Arc::clone(&journal))?;

        let start = Revision::default();
        match guarded(|| provider.read(Key::Resident)).map_err(StreamError::open)? {
            Some(save) => {
                let tick = try_out(world, &installed.settings, &save)?.tick();
                world.commit_through(tick);
                adopt(world, &installed.settings, &save)?;
                forget_unfit(world);
                commits.durable = Some(tick);
            }
            None if chunks(world)?.revision == start => {
                check_settings(chunks(world)?, &installed.settings)?;
                world.commit_through(Tick(0));
            }
            None => {
                return Err(StreamError::Revision { world: chunks(world)?.revision, store: start });
            }
        }
        installed.attach(&journal);
        let checked = chunks(world)?.revision;
        let committed = (commits.durable.unwrap_or_default(), checked);
        Ok(Self { installed, provider, journal, reads, commits, committed, checked })
    }

    /// The chunks that are to enter in the world's next step. Call it before every new step, and
    /// pass them to [`advance`](crate::advance) as inputs. A tick that is simulated again takes the
    /// inputs that it had.
    ///
    /// In deterministic mode it waits for a chunk that is due and has not been read yet.
    ///
    /// # Errors
    /// If the world is not the one that it serves, or was loaded from a save of another revision
    /// or data version.
    pub fn arrivals(&mut self, world: &World) -> Result<Vec<Arrival>, StreamError> {
        let chunks = self.check(world)?;
        let (settings, revision) = (&self.installed.settings, chunks.revision);
        self.reads.retain(|chunk| chunks.state(chunk) == ChunkState::Loading);
        self.commits.pump();

        let loading = chunks.slots.iter().filter(|slot| slot.state == ChunkState::Loading);
        let mut loading: Vec<_> = loading.map(|slot| (slot.due, slot.chunk)).collect();
        loading.sort_unstable();
        let mut arrivals = Vec::new();
        for (due, chunk) in loading {
            let is_due = due <= world.tick().0 && arrivals.len() < settings.loads as usize;
            let unwritten = lock(&self.journal).read(revision, chunk);
            let delivery = match unwritten {
                Some(bytes) => is_due.then(|| Delivery::Bytes(bytes.to_vec())),
                None if is_due => self.reads.take(chunk, settings.latency.is_some()),
                None => {
                    self.reads.start(chunk);
                    None
                }
            };
            arrivals.extend(delivery.map(|delivery| Arrival { chunk, revision, delivery }));
        }
        Ok(arrivals)
    }

    /// Refuses a world that does not go with the stored chunks and the journal.
    pub(super) fn check<'w>(&mut self, world: &'w World) -> Result<&'w Chunks, StreamError> {
        if !Arc::ptr_eq(&Installed::of(world)?, &self.installed) {
            return Err(StreamError::OtherStreamer);
        }
        let (chunks, (committed, store)) = (chunks(world)?, self.committed);
        check_settings(chunks, &self.installed.settings)?;
        let journal = lock(&self.journal);
        if !journal.leads(self.checked, chunks.revision) && !journal.leads(store, chunks.revision) {
            return Err(StreamError::Revision { world: chunks.revision, store });
        }
        if world.tick() < committed {
            return Err(WorldError::Committed { tick: world.tick(), committed }.into());
        }
        self.checked = chunks.revision;
        Ok(chunks)
    }

    /// Writes the world as it stands and the chunks that it has unloaded, in one transaction, in the
    /// background. From now on the world refuses to be restored to an earlier tick.
    ///
    /// A write that fails is among the [problems](Self::take_problems), and is tried again.
    ///
    /// # Errors
    /// As for [`arrivals`](Self::arrivals), or if the world is broken or in the middle of a step.
    pub fn commit(&mut self, world: &mut World) -> Result<(), StreamError> {
        self.check(world)?;
        // A copy of a world in mid-step would pass for a whole one.
        _ = world.capture()?;
        self.submit(world.clone(), world)
    }

    /// As [`commit`](Self::commit), but of the world as it was at `tick`. It can still be rewound
    /// as far as that.
    ///
    /// # Errors
    /// As for [`commit`](Self::commit); or if `history` lacks the tick, or the tick is later than
    /// the world's or earlier than the last commit's.
    pub fn commit_through(
        &mut self,
        world: &mut World,
        history: &mut History,
        tick: Tick,
    ) -> Result<(), StreamError> {
        let present = self.check(world)?.revision;
        if tick > world.tick() {
            return Err(StreamError::Future { tick, present: world.tick() });
        }
        let mut past = world.clone();
        history.restore(&mut past, tick)?;
        let store = self.check(&past)?.revision;
        if !lock(&self.journal).leads(store, present) {
            return Err(StreamError::Revision { world: present, store });
        }
        self.submit(past, world)
    }

    fn submit(&mut self, moment: World, world: &mut World) -> Result<(), StreamError> {
        self.committed = (moment.tick(), chunks(&moment)?.revision);
        self.checked = self.committed.1;
        world.commit_through(moment.tick());
        // The reads under way may have been started in a past that this commit overwrites.
        let changes = lock(&self.journal).changes(self.checked);
        self.reads.retain(|chunk| !changes.contains_key(&chunk));
        self.commits.add(moment, self.checked);
        Ok(())
    }

    /// Waits until the last commit has been written.
    ///
    /// # Errors
    /// [`StreamError::Commit`]. Nothing is lost, and it can be called again.
    pub fn flush(&mut self) -> Result<(), StreamError> {
        self.commits.flush()
    }

    /// Loads a [save](World::save) of this world, such as a quick save.
    ///
    /// # Errors
    /// If it cannot be loaded, is from before the last commit, or names a revision of the chunks
    /// that is neither the store's nor in the journal. The world is then as it was.
    pub fn load(&mut self, world: &mut World, save: &[u8]) -> Result<(), StreamError> {
        self.check(&try_out(world, &self.installed.settings, save)?)?;
        adopt(world, &self.installed.settings, save)
    }

    /// The tick of the last commit that is known to have been written.
    pub fn durable_tick(&self) -> Option<Tick> {
        self.commits.durable
    }

    /// The size of the unloaded chunks that wait for a commit.
    pub fn journal_bytes(&self) -> usize {
        lock(&self.journal).bytes()
    }

    /// What has gone wrong since the last call: the latest failure of a commit, and of each chunk.
    pub fn take_problems(&mut self) -> Vec<StreamError> {
        self.commits.failure.take().into_iter().chain(lock(&self.journal).take_failures()).collect()
    }
}

impl fmt::Debug for Streamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Streamer").field("committed", &self.committed).finish_non_exhaustive()
    }
}
