//! `retick serve`

use std::fmt;
use std::fs::File;
use std::io::IsTerminal;
use std::io::Read;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::value_parser;
use retick_net::relay::Archive;
use retick_net::server::{Secret, Server, ServerConfig};
use serde::Serialize;

use crate::console::Console;
use crate::failure::Failure;

const SECRET_VARIABLE: &str = "RETICK_SECRET";
const SECRET_FILE_BYTES: u64 = 4096;

/// Run the hall and the relay, until Ctrl-C or SIGTERM
///
/// They serve any game built on Retick. A game's backend logs its users in with the server's secret,
/// which comes from --secret-file or from RETICK_SECRET. Without one, only guests can play.
#[derive(clap::Args)]
#[command(after_help = "Example:
  retick serve
  retick serve --hall 127.0.0.1:7700 --relay 0.0.0.0:7701 --public-relay 203.0.113.5:7701 \\
    --secret-file secret.txt --record replays")]
pub(crate) struct Args {
    /// Where the hall listens for HTTP. Port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7700", value_parser = address)]
    hall: SocketAddr,
    /// Where the relay listens for UDP
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7701", value_parser = address)]
    relay: SocketAddr,
    /// Where clients reach the relay, if that differs from --relay
    #[arg(long, value_name = "ADDR", value_parser = address)]
    public_relay: Option<SocketAddr>,
    /// A file that holds the secret: 16 or more characters
    #[arg(long, value_name = "FILE")]
    secret_file: Option<PathBuf>,
    /// Let anyone log in [default: only while both addresses are loopback ones]
    #[arg(long)]
    guests: bool,
    /// Let nobody log in but through the backend
    #[arg(long, conflicts_with = "guests")]
    no_guests: bool,
    /// Write a replay of each match into this folder
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Stop recording when the files in that folder take this much. Nothing is deleted
    #[arg(long, value_name = "MIB", requires = "record", default_value_t = (Archive::REPLAY_BUDGET >> 20) as u32)]
    record_budget: u32,
    /// Where to keep both sides' saves after a desync. It is made when one happens
    #[arg(long, value_name = "DIR", default_value = "desyncs")]
    desyncs: PathBuf,
    /// The most rooms
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u16).range(1..=1000))]
    max_rooms: u16,
    /// The most people in rooms and searches
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u16).range(1..=1000))]
    max_players: u16,
    /// The most rooms for the guests of one address
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u16).range(1..=1000))]
    rooms_per_address: u16,
    /// The most guests of one address in rooms and searches
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u16).range(1..=1000))]
    guests_per_address: u16,
}

#[derive(Serialize)]
struct Serving {
    hall: String,
    relay: SocketAddr,
    guests: bool,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let first = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    first.ok_or_else(|| "expected a host and a port, such as 127.0.0.1:7700".to_owned())
}

fn read_secret(file: Option<&Path>) -> Result<Option<Secret>, Failure> {
    let Some(path) = file else {
        let secret =
            std::env::var_os(SECRET_VARIABLE).map(|text| Secret::new(&text.to_string_lossy()));
        return secret
            .transpose()
            .map_err(|e| Failure::WrongCall(format!("{SECRET_VARIABLE}: {e}")));
    };
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SECRET_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::file(path, error))?;
    if bytes.len() as u64 > SECRET_FILE_BYTES {
        return Err(Failure::file(path, format_args!("is over {SECRET_FILE_BYTES} bytes long")));
    }
    Secret::decode(&bytes).map(Some).map_err(|e| Failure::file(path, e))
}

/// A server that writes to no terminal, as under `nohup`, has no reason to end with one. The handler
/// of Ctrl-C would take a hang-up too, so that is blocked here, before any thread begins.
#[cfg(unix)]
fn outlive_the_terminal() -> nix::Result<()> {
    use std::io::{IsTerminal, stderr, stdout};

    use nix::sys::signal::{SigSet, Signal};

    if stdout().is_terminal() || stderr().is_terminal() {
        return Ok(());
    }
    SigSet::from(Signal::SIGHUP).thread_block()
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let mut config = ServerConfig::default();
    (config.hall_address, config.relay_address) = (args.hall, args.relay);
    config.public_relay_address = args.public_relay;
    config.guests = (args.guests || args.no_guests).then_some(args.guests);
    (config.replays, config.desyncs) = (args.record, Some(args.desyncs));
    (config.hall.max_rooms, config.hall.max_players) =
        (args.max_rooms.into(), args.max_players.into());
    (config.hall.rooms_per_address, config.hall.guests_per_address) =
        (args.rooms_per_address.into(), args.guests_per_address.into());
    config.replay_budget = u64::from(args.record_budget) << 20;
    let guests = config.admits_guests();
    if args.public_relay.unwrap_or(args.relay).ip().is_unspecified() {
        let cause = "clients cannot be sent to a wildcard address; give theirs with --public-relay";
        return Err(Failure::WrongCall(cause.to_owned()));
    }
    match read_secret(args.secret_file.as_deref())? {
        Some(secret) => config.secret = secret,
        None if guests => {}
        None => {
            return Err(Failure::WrongCall(format!(
                "nobody could log in: give a secret with --secret-file or {SECRET_VARIABLE}, or add --guests"
            )));
        }
    }

    #[cfg(unix)]
    outlive_the_terminal()?;
    let (signal, signals) = mpsc::channel();
    ctrlc::set_handler(move || _ = signal.send(()))?;
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
    let log = if std::io::stderr().is_terminal() { log } else { log.with_ansi(false) };
    // It would report a closed standard error to standard error, with a panic.
    log.log_internal_errors(false).init();
    let server = Server::start(config)?;
    let hall = format!("http://{}", server.hall_address());
    console.report(&Serving { hall, relay: server.relay_address(), guests })?;
    while signals.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
        if !server.is_running() {
            return Err(Failure::Failed("the server has stopped by a fault of its own".to_owned()));
        }
    }
    console.note("Ending the rooms");
    drop(server);
    Ok(())
}

impl fmt::Display for Serving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guests = if self.guests { "Guests may log in" } else { "Guests may not log in" };
        write!(f, "The hall is at {}, and the relay at {}. {guests}.", self.hall, self.relay)
    }
}
