//! The commands, each in a file with its arguments, its help and its report.

mod balance;
mod bot;
mod check;
mod diff;
mod hall;
mod init;
mod pack;
mod path;
#[cfg(feature = "window")]
mod play;
mod referee;
mod relay;
mod replay;
mod run;
mod serve;
mod verify;

use crate::console::Console;
use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    #[cfg(feature = "window")]
    Play(play::Args),
    Run(run::Args),
    Verify(verify::Args),
    Init(init::Args),
    Check(check::Args),
    Balance(balance::Args),
    Pack(pack::Args),
    Replay(replay::Args),
    Serve(serve::Args),
    Hall(hall::Args),
    Relay(relay::Args),
    Referee(referee::Args),
    Bot(bot::Args),
    Diff(diff::Args),
    Path(path::Args),
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result<(), Failure> {
        match self {
            #[cfg(feature = "window")]
            Self::Play(args) => play::run(args, console),
            Self::Run(args) => run::run(args, console),
            Self::Verify(args) => verify::run(args, console),
            Self::Init(args) => init::run(args, console),
            Self::Check(args) => check::run(args, console),
            Self::Balance(args) => balance::run(args, console),
            Self::Pack(args) => pack::run(args, console),
            Self::Replay(args) => replay::run(args, console),
            Self::Serve(args) => serve::run(args, console),
            Self::Hall(args) => hall::run(args, console),
            Self::Relay(args) => relay::run(args, console),
            Self::Referee(args) => referee::run(args, console),
            Self::Bot(args) => bot::run(args, console),
            Self::Diff(args) => diff::run(args, console),
            Self::Path(args) => path::run(args, console),
        }
    }
}
