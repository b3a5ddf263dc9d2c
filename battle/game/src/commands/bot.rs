//! `retick bot`

use std::fmt;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use clap::value_parser;
use indicatif::{ProgressBar, ProgressFinish};
use retick::Tick;
use retick_battle::{Provenance, ScriptedPlayers};
use retick_net::{ClientState, MatchRecorder, RoomId};
use serde::Serialize;

use crate::console::{Console, count};
use crate::failure::Failure;
use crate::fight::SetupArgs;
use crate::online::{self, MatchArgs, Online};

const FRAME: Duration = Duration::from_millis(4);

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
    /// The hall's address
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:7700")]
    hall: String,
    /// The tick of the match to play up to
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u32).range(1..))]
    ticks: u32,
    /// Write a replay of the match, from the tick at which this bot came into it
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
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
    let battle = args.setup.battle(console)?;
    let last = Tick(args.ticks.into());
    let recorder = args.record.as_deref().map(|path| recorder(path, &args.setup)).transpose()?;
    let mut online = online::join(&args.hall, &args.matching, battle, Some(last), console)?;
    recorder.into_iter().for_each(|recorder| online.client.record(recorder));
    let played = play(&mut online, last, console);
    online.leave();
    let recorded = online.client.finish_recording();
    let played = played?;
    recorded.map_err(|error| Failure::file(&args.record.unwrap_or_default(), error))?;
    console.report(&played)
}

fn recorder(path: &Path, setup: &SetupArgs) -> Result<MatchRecorder, Failure> {
    let recorder = MatchRecorder::new(path)
        .map_err(|error| Failure::file(path, format_args!("cannot be written: {error}")))?;
    let provenance = Provenance::new(&setup.loader(), &setup.scenario);
    Ok(recorder.metadata(serde_json::Value::from_iter(provenance.notes(path)).to_string()))
}

fn play(online: &mut Online, last: Tick, console: &Console) -> Result<Played, Failure> {
    let script = ScriptedPlayers::new(online.client.game());
    let progress = ProgressBar::new(last.0).with_finish(ProgressFinish::AndClear);
    let (mut decided_at, mut inputs) = (None, 0);
    while online.client.settled() < last {
        let settled = online.client.settled();
        online.update()?;
        let client = &mut online.client;
        client.drain_client_events().filter_map(|e| online::news(&e)).for_each(|n| console.note(n));
        // The frames that had arrived are simulated first, which may yet reach the last tick.
        if let ClientState::Closed(reason) = client.state()
            && client.settled() == settled
        {
            return Err(Failure::Failed(format!(
                "the match ended at tick {}: {reason}",
                settled.0
            )));
        }
        let tick = client.game().world().tick();
        if decided_at.replace(tick) != Some(tick)
            && let Some(command) = client.player().and_then(|me| script.command(client.game(), me))
        {
            inputs += u64::from(client.send(&command).is_ok());
        }
        progress.set_position(tick.0);
        sleep(FRAME);
    }
    let (client, stats) = (&online.client, online.client.stats());
    if client.settled() > last {
        let (tick, last) = (client.settled().0, last.0);
        return Err(Failure::Failed(format!("the match is at tick {tick}, past --ticks {last}")));
    }
    Ok(Played {
        room: online.room,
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
