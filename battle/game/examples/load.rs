//! Fills a running `retick serve` with rooms of real clients, and reports what its metrics say.
//!
//! ```text
//! export RETICK_SECRET=$(openssl rand -hex 32)
//! retick serve &
//! cargo run --release --example load -- --rooms 100 --players 8 --seconds 20
//! ```
//!
//! The clients play a game that does next to nothing, so that one machine can be all of them. It
//! fails unless every client plays to the end, in agreement with its room.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread::sleep;
use std::time::{Duration, Instant};

use clap::Parser;
use retick::prelude::*;
use retick::{Rules, StepError};
use retick_net::api::{Join, NewRoom, Setup};
use retick_net::transport::UdpTransport;
use retick_net::{Client, ClientConfig, ClientState, Digest, HallClient};
use retick_rewind::{Action, Game, Input};

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Args {
    /// The address of a hall of your own, whose secret is in RETICK_SECRET
    #[arg(long, default_value = "127.0.0.1:7700")]
    hall: SocketAddr,
    #[arg(long, default_value_t = 100)]
    rooms: u32,
    #[arg(long, default_value_t = 8)]
    players: u32,
    /// How long to measure for
    #[arg(long, default_value_t = 20)]
    seconds: u64,
    #[arg(long, default_value_t = 60)]
    tick_rate: u32,
    /// Entities in each client's world
    #[arg(long, default_value_t = 100)]
    units: u32,
}

/// About as many as a busy person makes.
const INPUTS_PER_SECOND: u32 = 5;

#[derive(Component)]
struct Unit(u32);

#[derive(Resource)]
struct Total(u64);

struct Sum {
    world: World,
    schedule: Schedule,
}

impl Sum {
    fn new(units: u32) -> Self {
        let mut world = World::new();
        world.insert_resource(Total(0));
        world.spawn_batch((0..units).map(|index| (Unit(index),)));
        Self { world, schedule: Schedule::new() }
    }
}

impl Game for Sum {
    type Input = (u16, u16);

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<Self::Input>]) -> Result<(), StepError> {
        for input in inputs {
            if let (Action::Play((x, y)), Some(total)) =
                (&input.action, self.world.resource_mut::<Total>())
            {
                total.0 = total.0.rotate_left(7) ^ u64::from(x ^ y) ^ u64::from(input.player.0);
            }
        }
        self.schedule.step(&mut self.world)
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }
}

/// Logs in the players of one room and seats them. The first is its owner.
fn gather(args: &Args, room: u32) -> Outcome<(retick_net::RoomId, Vec<HallClient>)> {
    let secret = std::env::var("RETICK_SECRET").map_err(|_| "RETICK_SECRET is not set")?;
    let setup = Setup::new("load", Digest::of(&Sum::new(0)), args.tick_rate, args.players);
    let (mut id, mut halls) = (None, Vec::new());
    for seat in 0..args.players {
        let hall = HallClient::new(&args.hall.to_string())?;
        let user = format!("load {} {room} {seat}", std::process::id());
        hall.use_token(hall.login(&secret, &user, "Load", Duration::from_secs(3600)).wait()?.token);
        let joined = match id {
            None => hall.create(&NewRoom::new(setup.clone())),
            Some(id) => hall.join(id, &Join::new(setup.rules)),
        };
        id = Some(joined.wait()?.id);
        halls.push(hall);
    }
    Ok((id.ok_or("a room needs a player")?, halls))
}

struct Crowd {
    clients: Vec<Client<Sum>>,
    began: Instant,
    tick_rate: u32,
    frames: u32,
}

impl Crowd {
    /// One frame of every client, spread over a tick as the frames of real players are.
    fn frame(&mut self) -> Outcome<()> {
        let (start, count) = (Instant::now(), self.clients.len() as u32);
        let tick = Duration::from_secs(1) / self.tick_rate;
        self.frames += 1;
        for (index, client) in (0..).zip(&mut self.clients) {
            if (self.frames + index).is_multiple_of(self.tick_rate.div_ceil(INPUTS_PER_SECOND)) {
                let _ = client.send(&(self.frames as u16 | 0x4000, index as u16 | 0x4000));
            }
            client.update(self.began.elapsed())?;
            if index % 50 == 0 {
                sleep((tick * index / count).saturating_sub(start.elapsed()));
            }
        }
        sleep(tick.saturating_sub(start.elapsed()));
        Ok(())
    }

    fn run_until(&mut self, what: &str, done: impl Fn(ClientState) -> bool) -> Outcome<()> {
        let start = Instant::now();
        while let Some(client) = self.clients.iter().find(|client| !done(client.state())) {
            if start.elapsed() > Duration::from_secs(20) {
                return Err(format!("a client is not {what}: {client:?}").into());
            }
            self.frame()?;
        }
        Ok(())
    }
}

fn metrics(hall: SocketAddr) -> Outcome<BTreeMap<String, f64>> {
    let (mut stream, mut text) = (TcpStream::connect(hall)?, String::new());
    stream.set_read_timeout(Some(Duration::from_secs(10)))?;
    stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n")?;
    stream.read_to_string(&mut text)?;
    let lines = text.lines().filter_map(|line| line.strip_prefix("retick_")?.split_once(' '));
    lines.map(|(name, value)| Ok((name.to_owned(), value.parse()?))).collect()
}

fn main() -> Outcome<()> {
    let args = Args::parse();
    let rooms = (0..args.rooms).map(|room| gather(&args, room)).collect::<Outcome<Vec<_>>>()?;
    let (began, tick_rate) = (Instant::now(), args.tick_rate);
    let mut crowd = Crowd { clients: Vec::new(), began, tick_rate, frames: 0 };
    for (id, halls) in rooms {
        halls[0].start(id).wait()?;
        for hall in halls {
            let transport = UdpTransport::new(hall, id);
            let client = Client::new(Sum::new(args.units), transport, ClientConfig::default())?;
            crowd.clients.push(client);
        }
        crowd.frame()?;
    }
    crowd.run_until("playing", |state| state == ClientState::Playing)?;

    let (before, start, first_frame) = (metrics(args.hall)?, Instant::now(), crowd.frames);
    while start.elapsed().as_secs() < args.seconds {
        crowd.frame()?;
    }
    let (after, seconds) = (metrics(args.hall)?, start.elapsed().as_secs_f64());
    let gained = |name: &str| after[name] - before[name];
    let per_player = |name: &str| (gained(name) / seconds / crowd.clients.len() as f64).round();
    let late_within = |share: f64| {
        let bucket = "relay_tick_lateness_seconds_bucket{le=\"";
        let names = after.keys().filter(|name| gained(name) >= share * gained("relay_ticks_total"));
        let bounds = names.filter_map(|name| name.strip_prefix(bucket)?.strip_suffix("\"}"));
        bounds.filter_map(|bound| bound.parse().ok()).min_by(f64::total_cmp).map(|s| s * 1e3)
    };
    let stats: Vec<_> = crowd.clients.iter().map(Client::stats).collect();
    let is_sound = |client: &&Client<Sum>| {
        let stats = client.stats();
        client.state() == ClientState::Playing
            && stats.reconnects + stats.snapshots == 0
            && stats.ticks_behind < tick_rate.into()
    };
    let sound = crowd.clients.iter().filter(is_sound).count();
    let report = serde_json::json!({
        "rooms": after["relay_rooms"],
        "players": sound,
        "units": args.units,
        "ticks_per_room_per_second": gained("relay_ticks_total") / seconds / f64::from(args.rooms),
        "client_frames_per_second": f64::from(crowd.frames - first_frame) / seconds,
        "tick_lateness_ms_at_most": { "p50": late_within(0.5), "p99": late_within(0.99), "max": late_within(1.0) },
        "server_resident_bytes": after.get("resident_bytes"),
        "bytes_per_player_per_second": {
            "down": per_player("relay_sent_bytes_total"),
            "up": per_player("relay_received_bytes_total"),
        },
        "datagrams_per_player_per_second": {
            "down": per_player("relay_sent_datagrams_total"),
            "up": per_player("relay_received_datagrams_total"),
        },
        "inputs": gained("relay_inputs_total"),
        "late_inputs": gained("relay_late_inputs_total"),
        "rollbacks": stats.iter().map(|stats| stats.rollback.rollbacks).sum::<u64>(),
    });
    println!("{report}");

    crowd.clients.iter_mut().for_each(Client::leave);
    crowd.run_until("gone", |state| matches!(state, ClientState::Closed(_)))?;
    if sound < crowd.clients.len() || gained("relay_desyncs_total") > 0.0 {
        return Err(format!("only {sound} of {} clients held on", crowd.clients.len()).into());
    }
    Ok(())
}
