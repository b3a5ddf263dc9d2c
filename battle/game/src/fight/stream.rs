//! Serving a frontier its chunks, and keeping it in the file of `--world`.

use std::path::PathBuf;
use std::sync::Arc;

use retick::{SaveInfo, Tick};
use retick_battle::{Battle, Command};
use retick_rewind::{Action, History, Input, PlayerId};
use retick_streaming::{Chunks, Database, Key, Layered, Memory, Provider, Streamer};
use serde::Serialize;

use super::setup::SetupArgs;
use crate::console::{Warning, count};
use crate::failure::Failure;

/// Seconds between the moments that are committed.
const COMMIT_EVERY: u64 = 10;

#[derive(clap::Args, Clone, Default)]
pub(crate) struct WorldArgs {
    /// Keep a frontier in this file, and continue from it if it exists; `verify` only reads it
    #[arg(long, value_name = "FILE")]
    pub(super) world: Option<PathBuf>,
}

/// What a headless fight does with the file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keeping {
    /// It commits, this many ticks behind the present.
    Behind(u32),
    /// It only reads.
    Untouched,
}

impl Keeping {
    pub(super) fn horizon(self, present: Tick) -> Tick {
        match self {
            Self::Behind(ticks) => Tick(present.0.saturating_sub(ticks.into())),
            Self::Untouched => Tick(0),
        }
    }
}

/// Where a frontier's chunks are kept.
#[derive(Clone, Default)]
pub(crate) struct Store {
    file: Option<(PathBuf, Arc<Database>)>,
    is_writable: bool,
}

impl WorldArgs {
    /// Opens the file, if there is one, and gives `setup` the seed of the world in it.
    pub(crate) fn open(&self, setup: &mut SetupArgs, is_writable: bool) -> Result<Store, Failure> {
        let Some(path) = &self.world else { return Ok(Store::default()) };
        if setup.loader().load(&setup.scenario)?.scenario.frontier.is_none() {
            let advice = "--world needs a scenario with a `[frontier]`, such as frontier";
            return Err(Failure::WrongCall(advice.to_owned()));
        }
        let file = if is_writable { Database::open(path) } else { Database::open_read_only(path) }?;
        if let Some(save) = file.read(Key::Resident)? {
            let seed = SaveInfo::read(&save).map_err(|error| Failure::file(path, error))?.seed();
            if setup.seed.replace(seed).is_some_and(|given| given != seed) {
                let path = path.display();
                return Err(Failure::WrongCall(format!("the world in {path} has the seed {seed}")));
            }
        }
        Ok(Store { file: Some((path.clone(), Arc::new(file))), is_writable })
    }
}

impl Store {
    pub(crate) fn is_kept(&self) -> bool {
        self.is_writable
    }

    /// The stream that `battle` needs, if it has a frontier. It continues what is stored.
    pub(crate) fn serve(&self, battle: &mut Battle) -> Result<Option<Stream>, Failure> {
        let Some(generator) = battle.generator() else { return Ok(None) };
        let mut problems = Vec::new();
        let streamer = match &self.file {
            None => Streamer::open(battle.world_mut(), Layered::new(Memory::new(), generator))?,
            Some((path, file)) => {
                if let Some(save) = file.read(Key::Resident)? {
                    let save = SaveInfo::read(&save)?;
                    battle.check_save(&save).map_err(|error| Failure::file(path, error))?;
                    let changed = battle.world().changed_constants(&save);
                    let warn = |it| format!("{it} has changed since the world was stored");
                    problems.extend(changed.iter().map(warn));
                }
                Streamer::open(battle.world_mut(), Layered::new(file.clone(), generator))
                    .map_err(|error| Failure::file(path, error))?
            }
        };
        let (start, is_kept, pending) = (battle.world().tick(), self.is_kept(), History::new(1));
        Ok(Some(Stream { streamer, is_kept, pending, start, problems }))
    }
}

pub(crate) struct Stream {
    streamer: Streamer,
    is_kept: bool,
    /// The moment to commit next, once the host can no longer go back before it.
    pending: History,
    start: Tick,
    problems: Vec<String>,
}

impl Stream {
    /// The chunks that enter in the battle's next step. The host promises never to go back before
    /// `horizon`.
    pub(crate) fn inputs(
        &mut self,
        battle: &mut Battle,
        horizon: Tick,
    ) -> Result<impl Iterator<Item = Input<Command>> + use<>, Failure> {
        let interval = COMMIT_EVERY * u64::from(battle.scenario().tick_rate);
        let world = battle.world_mut();
        match self.pending.newest() {
            Some(tick) if tick >= world.tick() => self.pending.clear(),
            Some(tick) if tick <= horizon => {
                self.streamer.commit_through(world, &mut self.pending, tick)?;
                self.pending.clear();
            }
            None if self.is_kept && world.tick().0.is_multiple_of(interval) => {
                self.pending.record(world)?;
            }
            _ => {}
        }
        let arrivals = self.streamer.arrivals(world)?.into_iter().map(Command::Chunk);
        Ok(arrivals.map(|it| Input { player: PlayerId(0), action: Action::Play(it) }))
    }

    /// What has gone wrong since the last call. None of it stops the fight.
    pub(crate) fn problems(&mut self) -> Vec<String> {
        let new = self.streamer.take_problems().into_iter().map(|problem| problem.to_string());
        std::mem::take(&mut self.problems).into_iter().chain(new).collect()
    }

    /// Stores the world as it stands, if it is kept.
    pub(crate) fn commit(&mut self, battle: &mut Battle) -> Result<(), Failure> {
        if self.is_kept {
            self.pending.clear();
            self.streamer.commit(battle.world_mut())?;
            self.streamer.flush()?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self, battle: &mut Battle) -> Result<Streamed, Failure> {
        self.commit(battle)?;
        let chunks = battle.world().resource::<Chunks>();
        let states = chunks.into_iter().flat_map(Chunks::iter);
        Ok(Streamed {
            first_tick: self.start.0,
            loaded: states.filter(|(_, state)| state.is_resident()).count(),
            unloads: chunks.map_or(0, |chunks| chunks.revision().count()),
            stored: self.is_kept,
            warnings: Warning::all(self.problems()),
        })
    }
}

/// What became of a frontier's chunks.
#[derive(Serialize)]
pub(super) struct Streamed {
    first_tick: u64,
    loaded: usize,
    unloads: u64,
    stored: bool,
    warnings: Vec<Warning>,
}

impl Streamed {
    pub(super) fn rows(&self) -> impl Iterator<Item = (&'static str, String)> {
        let (loaded, unloads) = (self.loaded, count(self.unloads as usize, "unload"));
        let fate = if self.stored { "stored" } else { "not stored" };
        let chunks = format!("{loaded} loaded, {unloads}; from tick {}, {fate}", self.first_tick);
        let warnings = self.warnings.iter().map(|warning| ("warning", warning.message.clone()));
        std::iter::once(("chunks", chunks)).chain(warnings)
    }
}
