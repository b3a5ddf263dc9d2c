//! Serving a frontier its chunks, and keeping it in the file of `--world`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use retick::{SaveInfo, Tick};
use retick_battle::data::{Scenario, Tables};
use retick_battle::{Battle, Command, LandServer, TableFiles};
use retick_rewind::Input;
use retick_streaming::{Chunks, Database, Key, Layered, Memory, Provider, StreamError, Streamer};
use serde::Serialize;

use super::setup::SetupArgs;
use crate::console::{Console, Warning, count};
use crate::failure::Failure;

const NAME_TABLES: &str = "If rows have moved, give the old tables with --saved-with";

#[derive(clap::Args, Clone, Default)]
pub(crate) struct WorldArgs {
    /// Keep a frontier in this file, and continue from it if it exists; `verify` only reads it
    #[arg(long, value_name = "FILE")]
    pub(super) world: Option<PathBuf>,
    /// The tables that the world was made with, if it is from Retick 0.1 and rows have moved since
    #[arg(long, value_name = "DIR", requires = "world")]
    saved_with: Option<PathBuf>,
}

/// What a command may do with the file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    ReadWrite,
    ReadOnly,
}

/// Where a frontier's chunks are kept.
#[derive(Clone, Default)]
pub(crate) struct Store {
    file: Option<(PathBuf, Arc<Database>)>,
    is_writable: bool,
    saved_with: Option<Tables>,
}

impl WorldArgs {
    /// The files of `--saved-with`. A mistake in them is for [`open`](Self::open) to report.
    pub(super) fn old_tables(&self) -> Vec<PathBuf> {
        self.saved_with.iter().flat_map(TableFiles::load).flat_map(|read| read.files).collect()
    }

    /// Opens the file, if there is one, and gives `setup` the seed of the world in it.
    pub(crate) fn open(&self, setup: &mut SetupArgs, access: Access) -> Result<Store, Failure> {
        let Some(path) = &self.world else { return Ok(Store::default()) };
        if setup.loader().load(&setup.scenario)?.scenario.frontier.is_none() {
            let advice = "--world needs a scenario with a `[frontier]`, such as frontier";
            return Err(Failure::WrongCall(advice.to_owned()));
        }
        let saved_with = self.saved_with.as_ref().map(TableFiles::load).transpose()?;
        let saved_with = saved_with.map(|files| files.tables);
        let is_writable = access == Access::ReadWrite;
        let file = if is_writable { Database::open(path) } else { Database::open_read_only(path) }?;
        if let Some(save) = file.read(Key::Resident)? {
            let save = SaveInfo::read(&save).map_err(|error| Failure::file(path, error))?;
            if saved_with.is_some() && save.row_names().is_some() {
                return Err(Failure::WrongCall(format!(
                    "the world in {0} already holds ids, so --saved-with cannot change it; if its \
                     rows were taken wrongly, put its backup, {0}.bak, in its place first",
                    path.display()
                )));
            }
            let seed = save.seed();
            if setup.seed.replace(seed).is_some_and(|given| given != seed) {
                let path = path.display();
                return Err(Failure::WrongCall(format!("the world in {path} has the seed {seed}")));
            }
        }
        Ok(Store { file: Some((path.clone(), Arc::new(file))), is_writable, saved_with })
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
                let save = file.read(Key::Resident)?.map(|it| SaveInfo::read(&it)).transpose()?;
                let (mut has_changed, mut is_by_position) = (false, false);
                if let Some(save) = save {
                    battle.check_save(&save).map_err(|error| Failure::file(path, error))?;
                    let new_tables = save.digest_of::<Tables>() != Some(battle.tables().digest());
                    has_changed = new_tables
                        || save.digest_of::<Scenario>() != Some(battle.scenario().digest());
                    is_by_position =
                        new_tables && save.row_names().is_none() && self.saved_with.is_none();
                }
                self.saved_with.iter().for_each(|tables| battle.assume_saved_with(tables));
                let provider = Layered::new(file.clone(), generator);
                let streamer = Streamer::open(battle.world_mut(), provider).map_err(|error| {
                    let advice =
                        if is_by_position { format!(". {NAME_TABLES}") } else { String::new() };
                    Failure::file(path, format_args!("{error}{advice}"))
                })?;
                problems.extend_from_slice(battle.world().load_warnings());
                if is_by_position {
                    problems.push(format!(
                        "{NAME_TABLES}. Once the world has been stored again, first put its backup, \
                         {}.bak, in its place",
                        path.display()
                    ));
                } else if has_changed {
                    problems.push(
                        "the tables or the scenario have changed since the world was stored".into(),
                    );
                }
                streamer
            }
        };
        let (start, server) = (battle.world().tick(), LandServer::new(streamer, self.is_kept()));
        let file = self.file.as_ref().map(|(_, file)| file.clone());
        Ok(Some(Stream { server, start, problems, file, failing_after: None }))
    }
}

pub(crate) struct Stream {
    server: LandServer,
    start: Tick,
    problems: Vec<String>,
    /// The file, until the user has been told of its backup.
    file: Option<Arc<Database>>,
    /// The last commit that was written before the latest failure to write one.
    failing_after: Option<Option<Tick>>,
}

impl Stream {
    /// The chunks that enter in the battle's next step. The host promises never to go back before
    /// `horizon`.
    pub(crate) fn inputs(
        &mut self,
        battle: &mut Battle,
        horizon: Tick,
    ) -> Result<impl Iterator<Item = Input<Command>> + use<>, Failure> {
        Ok(self.server.inputs(battle, horizon)?)
    }

    /// What has gone wrong since the last call. None of it stops the fight.
    pub(crate) fn problems(&mut self) -> Vec<String> {
        self.gather_problems();
        std::mem::take(&mut self.problems)
    }

    /// Says what opening the world has found, while the user can still stop it from being stored.
    pub(super) fn warn_of_opening(&self, console: &Console) {
        self.problems.iter().for_each(|problem| console.note(format_args!("warning: {problem}")));
    }

    /// Says at once that commits have begun to fail, since all that follows may be lost.
    pub(super) fn warn_of_failure(&mut self, console: &Console) {
        if let Some(failure) = self.gather_problems() {
            console.note(format_args!("warning: {failure}"));
        }
    }

    /// Notes each new problem once, and returns the first of a run of failed commits.
    fn gather_problems(&mut self) -> Option<String> {
        let streamer = self.server.streamer_mut();
        let (durable, mut failure) = (streamer.durable_tick(), None);
        for problem in streamer.take_problems() {
            let mut text = problem.to_string();
            if matches!(problem, StreamError::Commit { .. }) {
                if self.failing_after.replace(durable) == Some(durable) {
                    continue;
                }
                text.push_str(
                    "; the world is not being stored, and the commit will be tried again",
                );
                failure = Some(text.clone());
            }
            if !self.problems.contains(&text) {
                self.problems.push(text);
            }
        }
        if let Some(file) = self.file.take_if(|file| file.backup().is_some()) {
            let tell =
                |it: &Path| format!("the world as it was before is kept in {}", it.display());
            self.problems.extend(file.backup().map(tell));
        }
        failure
    }

    /// Stores the world as it stands, if it is kept.
    pub(crate) fn commit(&mut self, battle: &mut Battle) -> Result<(), Failure> {
        Ok(self.server.commit(battle)?)
    }

    pub(super) fn finish(mut self, battle: &mut Battle) -> Result<Streamed, Failure> {
        self.commit(battle)?;
        let chunks = battle.world().resource::<Chunks>();
        let states = chunks.into_iter().flat_map(Chunks::iter);
        Ok(Streamed {
            first_tick: self.start.0,
            loaded: states.filter(|(_, state)| state.is_resident()).count(),
            unloads: chunks.map_or(0, |chunks| chunks.revision().count()),
            stored: self.server.is_kept(),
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
