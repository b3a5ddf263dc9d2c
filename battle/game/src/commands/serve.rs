//! `retick serve`

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;

use clap::value_parser;
use retick_net::relay::Archive;
use retick_net::server::{Server, ServerConfig};
use serde::Serialize;

use crate::console::Console;
use crate::failure::Failure;
use crate::service::{GuestArgs, SECRET_VARIABLE, Signals, address, check_public, read_secret};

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
    #[command(flatten)]
    guests: GuestArgs,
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
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u16).range(1..=10_000))]
    max_rooms: u16,
    /// The most people in rooms and searches
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u16).range(1..=10_000))]
    max_players: u16,
}

#[derive(Serialize)]
struct Serving {
    hall: String,
    relay: SocketAddr,
    guests: bool,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let mut config = ServerConfig::default();
    (config.hall_address, config.relay_address) = (args.hall, args.relay);
    config.public_relay_address = args.public_relay;
    args.guests.apply(&mut config.guests, &mut config.hall);
    (config.replays, config.desyncs) = (args.record, Some(args.desyncs));
    (config.hall.max_rooms, config.hall.max_players) =
        (args.max_rooms.into(), args.max_players.into());
    config.replay_budget = u64::from(args.record_budget) << 20;
    let guests = config.admits_guests();
    check_public(args.public_relay.unwrap_or(args.relay))?;
    match read_secret(args.secret_file.as_deref())? {
        Some(secret) => config.secret = secret,
        None if guests => {}
        None => {
            return Err(Failure::WrongCall(format!(
                "nobody could log in: give a secret with --secret-file or {SECRET_VARIABLE}, or add --guests"
            )));
        }
    }

    let signals = Signals::catch()?;
    let server = Server::start(config)?;
    let hall = format!("http://{}", server.hall_address());
    console.report(&Serving { hall, relay: server.relay_address(), guests })?;
    signals.wait(|| server.is_running())?;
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
