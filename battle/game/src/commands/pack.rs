//! `retick pack`

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::console::{Console, count};
use crate::failure::Failure;
use crate::fight::{SetupArgs, outputs};

/// Write a scenario with its tables and its map as one file, which runs wherever a scenario does
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  retick pack my-game/scenarios/dungeon.toml --out dungeon.pack\n  \
                        retick run dungeon.pack"
)]
#[command(mut_arg("threads", |threads| threads.hide(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    setup: SetupArgs,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Serialize)]
struct Packed {
    scenario: String,
    file: String,
    bytes: usize,
}

pub(crate) fn run(Args { setup, out }: Args, console: &Console) -> Result<(), Failure> {
    let setup = setup.loader().load(&setup.scenario)?;
    console.warn(&setup.warnings);
    let sources = setup.files.iter().map(|file| (file.as_path(), "is being packed"));
    outputs::check_apart([out.as_path()], sources)?;
    let (bytes, scenario) = (setup.pack()?, setup.scenario.name.clone());
    // Only placing the units shows whether the map has room for them.
    setup.start()?;
    outputs::write(&out, &bytes)?;
    console.report(&Packed { scenario, file: out.display().to_string(), bytes: bytes.len() })
}

impl fmt::Display for Packed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scenario, size) = (self.scenario.escape_debug(), count(self.bytes, "byte"));
        write!(f, "Packed {scenario} into {}, which has {size}.", self.file)
    }
}
