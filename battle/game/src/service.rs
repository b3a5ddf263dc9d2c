//! What the commands that run until they are stopped have in common.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use clap::value_parser;
use retick_net::server::{HallConfig, Secret, StoreUrl};

use crate::failure::Failure;

pub(crate) const SECRET_VARIABLE: &str = "RETICK_SECRET";
const STORE_PASSWORD_VARIABLE: &str = "RETICK_STORE_PASSWORD";
const SECRET_FILE_BYTES: u64 = 4096;

/// Who may log in at a hall, and how much one address may have.
#[derive(clap::Args)]
pub(crate) struct GuestArgs {
    /// Let anyone log in [default: only while all addresses are loopback ones]
    #[arg(long)]
    guests: bool,
    /// Let nobody log in but through the backend
    #[arg(long, conflicts_with = "guests")]
    no_guests: bool,
    /// The most rooms for the guests of one address
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u16).range(1..=1000))]
    rooms_per_address: u16,
    /// The most guests of one address in rooms and searches
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u16).range(1..=1000))]
    guests_per_address: u16,
    /// Believe X-Forwarded-For from any address, since only a proxy can reach the hall
    #[arg(long)]
    behind_proxy: bool,
}

impl GuestArgs {
    pub(crate) fn apply(&self, guests: &mut Option<bool>, hall: &mut HallConfig) {
        *guests = (self.guests || self.no_guests).then_some(self.guests);
        hall.rooms_per_address = self.rooms_per_address.into();
        hall.guests_per_address = self.guests_per_address.into();
        hall.behind_proxy = self.behind_proxy;
    }
}

/// What makes a process part of a cluster.
#[derive(clap::Args)]
pub(crate) struct ClusterArgs {
    /// The Valkey or Redis server, such as redis://10.0.0.5:6379. Its password may be in RETICK_STORE_PASSWORD
    // Not parsed by clap, whose message would quote the password.
    #[arg(long, value_name = "URL")]
    store: String,
    /// A file that holds the cluster's secret [default: RETICK_SECRET]
    #[arg(long, value_name = "FILE")]
    secret_file: Option<PathBuf>,
}

impl ClusterArgs {
    pub(crate) fn read(&self) -> Result<(StoreUrl, Secret), Failure> {
        let store =
            self.store.parse::<StoreUrl>().map_err(|e| Failure::WrongCall(e.to_string()))?;
        let store = match std::env::var(STORE_PASSWORD_VARIABLE) {
            Ok(password) => store.with_password(password.trim()),
            Err(_) => store,
        };
        Ok((store, require_secret(self.secret_file.as_deref())?))
    }
}

pub(crate) fn require_secret(file: Option<&Path>) -> Result<Secret, Failure> {
    let cause = format!("give the server's secret with --secret-file or {SECRET_VARIABLE}");
    read_secret(file)?.ok_or(Failure::WrongCall(cause))
}

pub(crate) fn address(text: &str) -> Result<SocketAddr, String> {
    let first = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    first.ok_or_else(|| "expected a host and a port, such as 127.0.0.1:7700".to_owned())
}

/// Refuses an address for clients that is a wildcard.
pub(crate) fn check_public(relay: SocketAddr) -> Result<(), Failure> {
    if relay.ip().is_unspecified() {
        let cause = "clients cannot be sent to a wildcard address; give theirs with --public-relay";
        return Err(Failure::WrongCall(cause.to_owned()));
    }
    Ok(())
}

pub(crate) fn read_secret(file: Option<&Path>) -> Result<Option<Secret>, Failure> {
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
    use std::io::{stderr, stdout};

    use nix::sys::signal::{SigSet, Signal};

    if stdout().is_terminal() || stderr().is_terminal() {
        return Ok(());
    }
    SigSet::from(Signal::SIGHUP).thread_block()
}

/// Ctrl-C and SIGTERM.
pub(crate) struct Signals(Receiver<()>);

impl Signals {
    /// Also starts the log. Call it before any thread begins.
    pub(crate) fn catch() -> Result<Self, Failure> {
        #[cfg(unix)]
        outlive_the_terminal()?;
        let (signal, signals) = mpsc::channel();
        ctrlc::set_handler(move || _ = signal.send(()))?;
        let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
        let log = if std::io::stderr().is_terminal() { log } else { log.with_ansi(false) };
        // It would report a closed standard error to standard error, with a panic.
        log.log_internal_errors(false).init();
        Ok(Self(signals))
    }

    /// Waits for a signal, for as long as the server is running.
    pub(crate) fn wait(&self, is_running: impl Fn() -> bool) -> Result<(), Failure> {
        while self.0.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
            if !is_running() {
                return Err(Failure::Failed(
                    "the server has stopped by a fault of its own".to_owned(),
                ));
            }
        }
        Ok(())
    }
}
