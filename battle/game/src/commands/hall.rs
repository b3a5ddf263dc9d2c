//! `retick hall`

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;

use clap::value_parser;
use retick_net::server::{Allocator, HallServer, HallServerConfig};
use serde::Serialize;

use crate::console::Console;
use crate::failure::Failure;
use crate::service::{ClusterArgs, GuestArgs, Signals, address};

/// Run one hall of a cluster, until Ctrl-C or SIGTERM
///
/// It keeps nothing itself, so any hall can answer any request. All the halls and relays of a cluster
/// have the same store and the same secret.
#[derive(clap::Args)]
#[command(after_help = "Example:
  retick hall --listen 127.0.0.1:7700 --store redis://127.0.0.1:6379 --secret-file secret.txt")]
pub(crate) struct Args {
    /// Where to listen for HTTP. Port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7700", value_parser = address)]
    listen: SocketAddr,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    guests: GuestArgs,
    /// The most rooms in the whole cluster
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = value_parser!(u32).range(1..))]
    max_rooms: u32,
    /// The most people in rooms and searches, in the whole cluster
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = value_parser!(u32).range(1..))]
    max_players: u32,
    /// Get relays from Agones's allocator at this address [default: the relay with the fewest players]
    #[arg(long, value_name = "URL")]
    allocator: Option<String>,
    /// A folder with tls.crt, tls.key and ca.crt, for the allocator's mutual TLS
    #[arg(long, value_name = "DIR", requires = "allocator")]
    allocator_certs: Option<PathBuf>,
    /// The name of the relays' Fleet
    #[arg(long, value_name = "NAME", requires = "allocator", default_value = "retick-relay")]
    fleet: String,
    /// The namespace of that Fleet
    #[arg(long, value_name = "NAME", requires = "allocator", default_value = "default")]
    namespace: String,
}

#[derive(Serialize)]
struct Serving {
    hall: String,
    guests: bool,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let (store, secret) = args.cluster.read()?;
    let mut config = HallServerConfig::new(store, secret);
    config.address = args.listen;
    args.guests.apply(&mut config.guests, &mut config.hall);
    (config.hall.max_rooms, config.hall.max_players) =
        (args.max_rooms as usize, args.max_players as usize);
    config.allocator = args.allocator.map(Allocator::new);
    if let Some(allocator) = &mut config.allocator {
        (allocator.fleet, allocator.namespace) = (args.fleet, args.namespace);
        allocator.certificates = args.allocator_certs;
    }
    let (guests, signals) = (config.admits_guests(), Signals::catch()?);
    let hall = HallServer::start(config)?;
    console.report(&Serving { hall: format!("http://{}", hall.address()), guests })?;
    signals.wait(|| hall.is_running())
}

impl fmt::Display for Serving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guests = if self.guests { "Guests may log in" } else { "Guests may not log in" };
        write!(f, "The hall is at {}. {guests}.", self.hall)
    }
}
