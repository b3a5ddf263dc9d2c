//! `retick bot`

use std::fmt;
use std::thread::sleep;
use std::time::Duration;

use clap::value_parser;
use indicatif::{ProgressBar, ProgressFinish};
use retick::Tick;
use retick_battle::{Battle, ScriptedPlayers};
use retick_net::{ClientState, RoomId};
use retick_rewind::Session;
use serde::Serialize;

use crate::console::{Console, count};
use crate::failure::Failure;
use crate::fight::SetupArgs;
use crate::online::{self, MatchArgs};
use crate::timer::FrameTimer;

/// Join a match and play it with a scripted player
///
/// All bots of one match print the same checksum. A bot that was killed takes its seat back when it
/// is started again within a minute. Where guests are not admitted, put a token in RETICK_TOKEN.
#[derive(clap::Args)]
#[command(after_help = "Example, with `retick serve` running:
  retick bot --hall http://127.0.0.1:7700 --players 2 --ticks 600 &
  retick bot --hall http://127.0.0.1:7700 --players 2 --ticks 600")]
#[command(mut_arg("scenario", |scenario| scenario.default_value("brawl")))]
pub(crate) struct Args {
    #[command(flatten)]
    setup: SetupArgs,
    /// The hall's address, or several of one cluster with commas between
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:7700")]
    hall: String,
    /// The tick of the match to play up to
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u32).range(1..))]
    ticks: u32,
    #[command(flatten)]
    matching: MatchArgs,
}

#[derive(Serialize)]
struct Played {
    room: RoomId,
    player: Option<u32>,
    ticks: u64,
    checksum: String,
    inputs: u64,
    rollbacks: u64,
    resimulated: u64,
    snapshots: u64,
    reconnects: u64,
    ping_ms: f64,
    input_delay: u32,
    bytes_sent: u64,
    bytes_received: u64,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let last = Tick(args.ticks.into());
    let (mut session, mut seat) =
        online::join(&args.hall, &args.matching, &args.setup, Some(last), console)?;
    let played = play(&mut session, seat.room, last, console);
    let left = seat.leave(&mut session);
    console.report(&played.and_then(|played| left.map(|()| played))?)
}

fn play(
    session: &mut Session<Battle>,
    room: RoomId,
    last: Tick,
    console: &Console,
) -> Result<Played, Failure> {
    let script = ScriptedPlayers::new(session.game());
    let frame = Duration::from_secs(1) / (2 * session.game().scenario().tick_rate);
    let progress = ProgressBar::new(last.0).with_finish(ProgressFinish::AndClear);
    let (mut timer, mut decided_at, mut inputs) = (FrameTimer::start(), None, 0);
    while online::client(session).settled() < last {
        let settled = online::client(session).settled();
        session.advance(timer.lap())?;
        online::messages(session).for_each(|message| console.note(message));
        // The frames that had arrived are simulated first, which may yet reach the last tick.
        if let ClientState::Closed(reason) = online::client(session).state()
            && online::client(session).settled() == settled
        {
            return Err(Failure::Failed(format!(
                "the match ended at tick {}: {reason}",
                settled.0
            )));
        }
        let (tick, me) = (session.tick(), session.local_player());
        if decided_at.replace(tick) != Some(tick)
            && let Some(command) = me.and_then(|me| script.command(session.game(), me))
        {
            inputs += u64::from(session.send(command).is_ok());
        }
        progress.set_position(tick.0);
        sleep(frame);
    }
    let client = online::client(session);
    let stats = client.stats();
    if client.settled() > last {
        let (tick, last) = (client.settled().0, last.0);
        return Err(Failure::Failed(format!("the match is at tick {tick}, past --ticks {last}")));
    }
    Ok(Played {
        room,
        player: client.player().map(|player| player.0),
        ticks: last.0,
        checksum: client.game().world().checksum().to_string(),
        inputs,
        rollbacks: stats.rollback.rollbacks,
        resimulated: stats.rollback.resimulated,
        snapshots: stats.snapshots,
        reconnects: stats.reconnects,
        ping_ms: stats.ping.as_secs_f64() * 1e3,
        input_delay: stats.input_delay,
        bytes_sent: stats.bytes_sent,
        bytes_received: stats.bytes_received,
    })
}

impl fmt::Display for Played {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { room, ticks, checksum, ping_ms, input_delay, .. } = self;
        let [inputs, rollbacks, snapshots] =
            [(self.inputs, "input"), (self.rollbacks, "rollback"), (self.snapshots, "snapshot")]
                .map(|(number, noun)| count(number as usize, noun));
        writeln!(f, "Played room {room} to tick {ticks}: {inputs}, {rollbacks}, {snapshots}")?;
        writeln!(f, "Ping {ping_ms:.1} ms, input delay {}", count(*input_delay as usize, "tick"))?;
        write!(f, "Checksum {checksum}")
    }
}
