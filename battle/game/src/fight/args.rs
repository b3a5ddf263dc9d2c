//! The arguments that say how a headless fight is played.

use std::path::PathBuf;

use clap::{ValueEnum, value_parser};
use retick_battle::data::limits;
use retick_battle::{Battle, Script, ScriptedPlayers};

use super::record::RecordArgs;
use super::setup::{SetupArgs, given};
use super::stream::WorldArgs;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct FightArgs {
    #[command(flatten)]
    pub(super) setup: SetupArgs,
    #[command(flatten)]
    pub(super) world: WorldArgs,
    /// Ticks to run [default: 600; 3600 on a frontier; until it is won or lost if the scenario has objectives]
    #[arg(long, value_name = "N")]
    pub(super) ticks: Option<u32>,
    /// Scripted players [default: 4 in a brawl, else those present, or 1 if the scenario has a seat]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(limits::PLAYERS)))]
    players: Option<u32>,
    /// How the scripted players play [default: brawl in a brawl, wander on a frontier, else win]
    #[arg(long)]
    script: Option<ScriptName>,
    #[command(flatten)]
    pub(super) record: RecordArgs,
    /// Save the world as it is at the end
    #[arg(long, value_name = "FILE")]
    pub(super) save: Option<PathBuf>,
    /// Write a JSON line for each unit that is alive at the end
    #[arg(long, value_name = "FILE")]
    pub(super) dump: Option<PathBuf>,
    /// Draw the map and all on it at the end; it needs no display
    #[arg(long, value_name = "FILE")]
    pub(super) png: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ScriptName {
    Win,
    Lose,
    Brawl,
    Idle,
    Wander,
}

impl FightArgs {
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
            ScriptName::Wander => Script::Wander,
        });
        let players = given(ScriptedPlayers::new(battle), script, ScriptedPlayers::with_script);
        Ok(given(players, self.players, ScriptedPlayers::with_count))
    }
}
