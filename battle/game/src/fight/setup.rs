//! The arguments that choose a fight.

use std::path::{Path, PathBuf};

use clap::value_parser;
use retick_battle::data::limits;
use retick_battle::{Battle, Loader};

use super::outputs;
use crate::console::Console;
use crate::failure::Failure;

const MAX_THREADS: i64 = 256;

#[derive(clap::Args, Clone)]
pub(crate) struct SetupArgs {
    /// A built-in scenario (stress, brawl, dungeon, standstill, frontier, war), a TOML file or a packed file
    #[arg(default_value = "stress")]
    pub(crate) scenario: PathBuf,
    /// Units in the scenario's armies [default for stress: 10000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..=i64::from(limits::UNITS)))]
    pub(super) units: Option<u32>,
    /// The seed of every random roll [default: the scenario's]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// Threads to run on; the result is the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    pub(super) threads: Option<u16>,
    /// A Moving AI .map or Tiled .tmx file to use instead of the scenario's map
    #[arg(long, value_name = "FILE")]
    pub(super) map: Option<PathBuf>,
    /// The layer of a Tiled map that holds its walls [default: collision]
    #[arg(long, value_name = "NAME")]
    pub(super) collision_layer: Option<String>,
    /// A folder of tables, or a workbook, to use instead of the scenario's
    #[arg(long, value_name = "DIR")]
    pub(super) tables: Option<PathBuf>,
}

/// Applies `set` if there is a value for it.
pub(super) fn given<B, T>(builder: B, value: Option<T>, set: fn(B, T) -> B) -> B {
    value.into_iter().fold(builder, set)
}

impl SetupArgs {
    pub(crate) fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(|| cores().min(MAX_THREADS as usize), usize::from)
    }

    pub(crate) fn loader(&self) -> Loader {
        let loader = given(Loader::new(), self.units, Loader::units);
        let loader = given(loader, self.seed, Loader::seed);
        let loader = given(loader, self.map.clone(), Loader::map);
        let loader = given(loader, self.collision_layer.clone(), Loader::collision_layer);
        given(loader, self.tables.clone(), Loader::tables)
    }

    pub(crate) fn battle(&self, console: &Console) -> Result<Battle, Failure> {
        self.battle_apart_from(&[], console)
    }

    /// As [`battle`](Self::battle), for a command that is going to write these files.
    pub(super) fn battle_apart_from(
        &self,
        outputs: &[&Path],
        console: &Console,
    ) -> Result<Battle, Failure> {
        let setup = self.loader().load(&self.scenario)?;
        outputs::check_unread(outputs, &setup.files)?;
        console.warn(&setup.warnings);
        let mut battle = setup.start()?;
        battle.schedule_mut().set_threads(self.threads())?;
        Ok(battle)
    }
}
