//! `retick replay`

use std::fmt;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use retick::Tick;
use retick_battle::Battle;
use retick_rewind::{Player, ReplayError, ReplayKind, Session, SessionError};
use serde::Serialize;

use crate::console::{Console, Warning, count};
use crate::failure::Failure;
use crate::fight::outputs;
use crate::fight::replays::{self, Overrides};

/// Play a replay with no window, and check it against its checksums
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  retick run dungeon --record dungeon.replay\n  retick replay dungeon.replay --to 900"
)]
pub(crate) struct Args {
    /// A replay from `--record`, or from a relay
    file: PathBuf,
    /// Go to this tick from the keyframe before it, instead of playing every tick
    #[arg(long, value_name = "TICK")]
    to: Option<u64>,
    /// Write it as a state replay, which no later rule can change
    #[arg(long, value_name = "OUT", conflicts_with = "to")]
    bake: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Serialize)]
struct Played {
    kind: &'static str,
    /// The tick that was reached.
    ticks: u64,
    first_tick: u64,
    last_tick: u64,
    keyframes: usize,
    entities: usize,
    checksum: String,
    exact: bool,
    warnings: Vec<Warning>,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let Args { file, to, bake, overrides } = args;
    let in_file = |error| replays::failure(&file, error);
    let mut replay = replays::read(&file, console)?;
    replay.check().map_err(in_file)?;
    let is_state = replay.kind() == ReplayKind::State;
    if let Some(out) = &bake {
        if is_state {
            return Err(Failure::WrongCall(format!(
                "{} is already a state replay",
                file.display()
            )));
        }
        outputs::check_apart([out.as_path()], [(file.as_path(), "is the replay that is baked")])?;
        outputs::check_writable(out)?;
    }
    let mut warnings = replay.warnings().to_vec();
    let mut player =
        replays::open_unseen(&file, replay, overrides, bake.as_deref().as_slice(), console)?;
    if let Some(out) = &bake {
        bake_into(out, &mut player).map_err(|error| match error {
            ReplayError::Io(cause) => outputs::unwritable(out, cause),
            other => in_file(other),
        })?;
    }
    let (end, mut session) = (player.replay().end(), Session::from_replay(player));
    match to {
        Some(tick) => session.seek(Tick(tick)),
        None => play_until(end, &mut session),
    }
    .map_err(|error| match error {
        SessionError::Replay(error) => in_file(error),
        other => Failure::file(&file, other),
    })?;
    let player = session.replay().ok_or(SessionError::NotReplaying)?;

    let divergence = player.divergence().map(|divergence| divergence.to_string());
    let left_out = player.left_out().map(|name| format!("the unknown type {name:?} was left out"));
    for warning in divergence.into_iter().chain(left_out) {
        console.note(format_args!("warning: {}: {warning}", file.display()));
        warnings.push(warning);
    }
    console.report(&Played {
        kind: if is_state { "state" } else { "input" },
        ticks: player.tick().0,
        first_tick: player.replay().start().0,
        last_tick: player.replay().end().0,
        keyframes: player.replay().keyframes().count(),
        entities: player.world().len(),
        checksum: player.world().checksum().to_string(),
        exact: player.is_exact(),
        warnings: Warning::all(warnings),
    })
}

fn progress_bar(end: Tick) -> ProgressBar {
    let layout =
        ProgressStyle::with_template("{wide_bar} tick {human_pos} of {human_len}, {eta} left");
    ProgressBar::new(end.0)
        .with_style(layout.expect("the layout is valid"))
        .with_finish(ProgressFinish::AndClear)
}

fn play_until(end: Tick, session: &mut Session<Battle>) -> Result<(), SessionError> {
    let bar = progress_bar(end);
    while session.step()? {
        bar.set_position(session.tick().0);
    }
    Ok(())
}

fn bake_into(out: &Path, player: &mut Player<Battle>) -> Result<(), ReplayError> {
    let bar = progress_bar(player.replay().end());
    player.bake(out, &Battle::state_recording(), |player| bar.set_position(player.tick().0))
}

impl fmt::Display for Played {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, ticks, first_tick, last_tick, entities, checksum, .. } = self;
        let keyframes = count(self.keyframes, "keyframe");
        writeln!(f, "{kind} replay of ticks {first_tick} to {last_tick}, with {keyframes}\n")?;
        writeln!(f, "tick        {ticks}\nentities    {entities}")?;
        writeln!(f, "checksum    {checksum}")?;
        write!(f, "exact       {}", if self.exact { "yes" } else { "no" })
    }
}
