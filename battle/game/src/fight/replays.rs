//! Opening a replay, and building the battle that plays it.

use std::path::{Path, PathBuf};

use retick_battle::Battle;
use retick_rewind::{Player, Replay};

use super::{SetupArgs, metadata};
use crate::console::Console;
use crate::failure::Failure;

/// Where to find the files that a replay names, if they are no longer where they were.
#[derive(clap::Args, Default)]
pub(crate) struct Overrides {
    /// The scenario to use instead of the one that the replay names
    #[arg(long, value_name = "SCENARIO")]
    scenario: Option<PathBuf>,
    /// The map to use instead of the one that the replay names
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// The tables to use instead of those that the replay names
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
}

/// For a command that takes either a scenario or a replay.
impl TryFrom<SetupArgs> for Overrides {
    type Error = Failure;

    fn try_from(setup: SetupArgs) -> Result<Self, Failure> {
        if setup.units.is_some() || setup.seed.is_some() || setup.collision_layer.is_some() {
            let cause = "a replay has its own --units, --seed and --collision-layer";
            return Err(Failure::WrongCall(cause.to_owned()));
        }
        Ok(Self { scenario: None, map: setup.map, tables: setup.tables })
    }
}

/// Opens the file, and tells the user if its recording ended early.
pub(crate) fn read(path: &Path, console: &Console) -> Result<Replay, Failure> {
    let replay = Replay::open(path).map_err(|error| Failure::file(path, error))?;
    for warning in replay.warnings() {
        console.note(format_args!("warning: {}: {warning}", path.display()));
    }
    Ok(replay)
}

/// Sets up the fight of a replay that was read from `path`.
pub(crate) fn open(
    path: &Path,
    replay: Replay,
    overrides: Overrides,
    console: &Console,
) -> Result<Player<Battle>, Failure> {
    let mut setup = metadata::read(replay.header().metadata(), path, overrides.scenario)
        .map_err(|cause| Failure::file(path, cause))?;
    setup.map = overrides.map.or(setup.map);
    setup.tables = overrides.tables.or(setup.tables);
    let battle = setup.battle(console).inspect_err(|_| {
        console.note(format_args!(
            "{} needs the files that it was recorded with, and looks for them from its own folder; \
             if they are elsewhere, give --scenario, --map or --tables",
            path.display()
        ));
    })?;
    Player::new(replay, battle).map_err(|error| Failure::file(path, error))
}
