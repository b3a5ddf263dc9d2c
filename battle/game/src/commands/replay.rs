//! `retick replay`

use std::fmt;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use retick::Tick;
use retick_battle::{Battle, Loader};
use retick_rewind::{Player, ReplayError, ReplayKind};
use serde::Serialize;

use crate::console::{Console, Warning, count};
use crate::failure::Failure;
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
    warnings: Vec<Warning>,
}

pub(crate) fn run(Args { file, to, overrides }: Args, console: &Console) -> Result<(), Failure> {
    let in_file = |error: ReplayError| Failure::file(&file, error);
    let mut replay = replays::read(&file, console)?;
    replay.check().map_err(in_file)?;
    let is_state = replay.kind() == ReplayKind::State;
    let mut warnings = replay.warnings().to_vec();
    let mut player = match is_state {
        // With nothing to draw or simulate, it needs only the types, and a frontier has them all.
        true => Player::new(replay, Loader::new().load("frontier")?.start()?).map_err(in_file)?,
        false => replays::open(&file, replay, overrides, console)?,
    };
    match to {
        Some(tick) => player.seek(Tick(tick)),
        None => play_every_tick(&mut player),
    }
    .map_err(in_file)?;

    let other_rules =
        player.check_rules().err().map(|why| format!("this is only a keyframe: {why}"));
    let left_out = player.left_out().map(|name| format!("the unknown type {name:?} was left out"));
    for warning in other_rules.into_iter().chain(left_out) {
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
        warnings: Warning::all(warnings),
    })
}

fn play_every_tick(player: &mut Player<Battle>) -> Result<(), ReplayError> {
    player.check_rules()?;
    let layout =
        ProgressStyle::with_template("{wide_bar} tick {human_pos} of {human_len}, {eta} left");
    let bar = ProgressBar::new(player.replay().end().0)
        .with_style(layout.expect("the layout is valid"))
        .with_finish(ProgressFinish::AndClear);
    while player.step_forward()? {
        bar.set_position(player.tick().0);
    }
    Ok(())
}

impl fmt::Display for Played {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, ticks, first_tick, last_tick, entities, checksum, .. } = self;
        let keyframes = count(self.keyframes, "keyframe");
        writeln!(f, "{kind} replay of ticks {first_tick} to {last_tick}, with {keyframes}\n")?;
        writeln!(f, "tick        {ticks}\nentities    {entities}")?;
        write!(f, "checksum    {checksum}")
    }
}
