//! `retick relay`

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;

use clap::value_parser;
use retick_net::server::{RelayServer, RelayServerConfig};
use serde::Serialize;

use crate::console::Console;
use crate::failure::Failure;
use crate::service::{ClusterArgs, Signals, address, check_public};

/// Agones sets this in each game server's container.
const SDK_PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
const SDK_PORT: u16 = 9358;

/// Run one relay of a cluster, until Ctrl-C or SIGTERM
///
/// It announces itself in the store, and halls give it matches. When it stops, or is killed, they go
/// on at other relays.
#[derive(clap::Args)]
#[command(after_help = "Example:
  retick relay --listen 0.0.0.0:7701 --public-relay 203.0.113.5:7701 \\
    --store redis://10.0.0.5:6379 --secret-file secret.txt")]
pub(crate) struct Args {
    /// Where to listen for UDP. Port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7701", value_parser = address)]
    listen: SocketAddr,
    /// Where clients reach the relay, if that differs from --listen
    #[arg(long, value_name = "ADDR", value_parser = address)]
    public_relay: Option<SocketAddr>,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Be a game server of Agones, which then gives the public address of a wildcard --listen
    #[arg(long)]
    agones: bool,
    /// Serve /metrics here, to anyone who can reach it
    #[arg(long, value_name = "ADDR", value_parser = address)]
    metrics: Option<SocketAddr>,
    /// Where to keep both sides' saves after a desync. It is made when one happens
    #[arg(long, value_name = "DIR", default_value = "desyncs")]
    desyncs: PathBuf,
    /// The most rooms
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u16).range(1..=10_000))]
    max_rooms: u16,
    /// Take no room that would make more people than this
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u16).range(1..=10_000))]
    max_players: u16,
}

#[derive(Serialize)]
struct Serving {
    relay: SocketAddr,
    metrics: Option<String>,
}

fn sdk_port() -> Result<u16, Failure> {
    let Ok(text) = std::env::var(SDK_PORT_VARIABLE) else { return Ok(SDK_PORT) };
    text.trim()
        .parse()
        .map_err(|_| Failure::WrongCall(format!("{SDK_PORT_VARIABLE} is not a port")))
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    if !args.agones {
        check_public(args.public_relay.unwrap_or(args.listen))?;
    }
    let (store, secret) = args.cluster.read()?;
    let mut config = RelayServerConfig::new(store, secret);
    (config.address, config.public_address) = (args.listen, args.public_relay);
    (config.metrics_address, config.desyncs) = (args.metrics, Some(args.desyncs));
    (config.relay.max_rooms, config.max_players) = (args.max_rooms.into(), args.max_players.into());
    config.agones_port = args.agones.then(sdk_port).transpose()?;
    let signals = Signals::catch()?;
    let relay = RelayServer::start(config)?;
    let metrics = relay.metrics_address().map(|address| format!("http://{address}/metrics"));
    console.report(&Serving { relay: relay.address(), metrics })?;
    signals.wait(|| relay.is_running())?;
    console.note("Handing the rooms on");
    Ok(())
}

impl fmt::Display for Serving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The relay is at {}.", self.relay)?;
        self.metrics.iter().try_for_each(|url| write!(f, " Its metrics are at {url}."))
    }
}
