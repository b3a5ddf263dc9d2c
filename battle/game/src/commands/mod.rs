//! The commands, each in a file with its arguments, its help and its report.

mod check;
mod init;

use crate::console::Console;
use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Init(init::Args),
    Check(check::Args),
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result<(), Failure> {
        match self {
            Self::Init(args) => init::run(args, console),
            Self::Check(args) => check::run(args, console),
        }
    }
}
