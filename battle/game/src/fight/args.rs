//! The arguments that choose a fight.

use std::path::PathBuf;

use clap::{ValueEnum, value_parser};
use retick_battle::data::limits;
use retick_battle::{Battle, Loader, Script, ScriptedPlayers};

use crate::console::Console;
use crate::failure::Failure;

const MAX_THREADS: i64 = 256;

#[derive(clap::Args)]
pub(crate) struct FightArgs {
    /// A built-in scenario (stress, brawl, dungeon, standstill) or a TOML file
    #[arg(default_value = "stress")]
    scenario: PathBuf,
    /// Units in the scenario's armies [default for stress: 10000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..=i64::from(limits::UNITS)))]
    units: Option<u32>,
    /// Ticks to run [default: 600, or until it is won or lost if the scenario has objectives]
    #[arg(long, value_name = "N")]
    pub(super) ticks: Option<u32>,
    /// The seed of every random roll [default: the scenario's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads to run on; the result is the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
    /// A Moving AI .map or Tiled .tmx file to use instead of the scenario's map
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// The layer of a Tiled map that holds its walls [default: collision]
    #[arg(long, value_name = "NAME")]
    collision_layer: Option<String>,
    /// A folder of tables, or a workbook, to use instead of the scenario's
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Scripted players [default: 4 in a brawl, else 1 if the scenario has a seat]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(limits::PLAYERS)))]
    players: Option<u32>,
    /// How the scripted players play [default: brawl in a brawl, else win]
    #[arg(long)]
    script: Option<ScriptName>,
    /// Write a JSON line for each unit that is alive at the end
    #[arg(long, value_name = "FILE")]
    pub(super) dump: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ScriptName {
    Win,
    Lose,
    Brawl,
    Idle,
}

/// Applies `set` if there is a value for it.
fn given<B, T>(builder: B, value: Option<T>, set: fn(B, T) -> B) -> B {
    value.into_iter().fold(builder, set)
}

impl FightArgs {
    pub(super) fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(|| cores().min(MAX_THREADS as usize), usize::from)
    }

    pub(super) fn battle(&self, console: &Console) -> Result<Battle, Failure> {
        let loader = given(Loader::new(), self.units, Loader::units);
        let loader = given(loader, self.seed, Loader::seed);
        let loader = given(loader, self.map.clone(), Loader::map);
        let loader = given(loader, self.collision_layer.clone(), Loader::collision_layer);
        let loader = given(loader, self.tables.clone(), Loader::tables);
        let setup = loader.load(&self.scenario)?;
        console.warn(&setup.warnings);
        let mut battle = setup.start()?;
        battle.schedule_mut().set_threads(self.threads())?;
        Ok(battle)
    }

    pub(super) fn players(&self, battle: &Battle) -> Result<ScriptedPlayers, Failure> {
        let (name, most) = (&battle.scenario().name, battle.scenario().players.max);
        if self.players.is_some_and(|count| count > most) {
            return Err(Failure::WrongCall(format!("--players is at most {most} for {name}")));
        }
        let script = self.script.map(|name| match name {
            ScriptName::Win => Script::Win,
            ScriptName::Lose => Script::Lose,
            ScriptName::Brawl => Script::Brawl,
            ScriptName::Idle => Script::Idle,
        });
        let players = given(ScriptedPlayers::new(battle), script, ScriptedPlayers::with_script);
        Ok(given(players, self.players, ScriptedPlayers::with_count))
    }
}
