//! Opening a replay, and building the battle that plays it.

use std::path::{Path, PathBuf};

use retick::SaveError;
use retick_battle::{Battle, LoadError, Loader, Setup};
use retick_rewind::{Player, Replay, ReplayError, ReplayKind};

use super::{SetupArgs, metadata};
use crate::console::Console;
use crate::failure::Failure;

/// Other files to play a replay with. Given any of them, the content that it carries is not used.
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

/// An error of the replay at `path`, with the flag that mends it if there is one.
pub(crate) fn failure(path: &Path, error: ReplayError) -> Failure {
    match &error {
        ReplayError::Save(SaveError::Refused { cause })
            if matches!(cause.downcast_ref(), Some(LoadError::RowsMoved { .. })) =>
        {
            Failure::file(path, format_args!("{error}, with --tables"))
        }
        _ => Failure::file(path, error),
    }
}

/// Sets up the fight of a replay that was read from `path`, for a command that writes `outputs`.
pub(crate) fn open(
    path: &Path,
    replay: Replay,
    overrides: Overrides,
    outputs: &[&Path],
    console: &Console,
) -> Result<Player<Battle>, Failure> {
    let Overrides { scenario, map, tables } = &overrides;
    let is_overridden = scenario.is_some() || map.is_some() || tables.is_some();
    let replay = if is_overridden { replay.without_content() } else { replay };
    let battle = match replay.header().content() {
        Some(content) => (Setup::unpack(content).map_err(|error| Failure::file(path, error))?)
            .start()
            .map_err(|error| Failure::file(path, error))?,
        None => from_files(path, &replay, overrides, outputs, console)?,
    };
    let player = Player::new(replay, battle).map_err(|error| failure(path, error))?;
    for warning in player.world().load_warnings() {
        console.note(format_args!("warning: {}: {warning}", path.display()));
    }
    Ok(player)
}

/// As [`open`], for a caller that draws nothing, and so needs no files for a state replay.
pub(crate) fn open_unseen(
    path: &Path,
    replay: Replay,
    overrides: Overrides,
    outputs: &[&Path],
    console: &Console,
) -> Result<Player<Battle>, Failure> {
    match (replay.kind(), replay.header().content()) {
        (ReplayKind::Inputs, _) => open(path, replay, overrides, outputs, console),
        (_, Some(_)) => open(path, replay, Overrides::default(), outputs, console),
        (_, None) => {
            // It needs only the types, and a frontier has them all. No row is looked up, so the
            // hook that holds the states to the frontier's tables is replaced.
            let mut battle = Loader::new().load("frontier")?.start()?;
            battle.world_mut().on_load("battle", |_, _| Ok(()));
            Player::new(replay, battle).map_err(|error| Failure::file(path, error))
        }
    }
}

fn from_files(
    path: &Path,
    replay: &Replay,
    overrides: Overrides,
    outputs: &[&Path],
    console: &Console,
) -> Result<Battle, Failure> {
    let mut setup = metadata::read(replay.header().metadata(), path, overrides.scenario)
        .map_err(|cause| Failure::file(path, cause))?;
    setup.map = overrides.map.or(setup.map);
    setup.tables = overrides.tables.or(setup.tables);
    setup.battle_apart_from(outputs, console).inspect_err(|failure| {
        if matches!(failure, Failure::WrongCall(_)) {
            return;
        }
        console.note(format_args!(
            "{} needs the files that it was recorded with, and looks for them from its own folder; \
             if they are elsewhere, give --scenario, --map or --tables",
            path.display()
        ));
    })
}
