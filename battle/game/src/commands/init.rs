//! `retick init`

use std::fmt;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use retick_battle::built_in_files;
use serde::Serialize;

use crate::console::{Console, count};
use crate::failure::Failure;

/// Write the built-in tables, maps and scenarios into a folder, to edit
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  retick init my-game\n  retick run my-game/scenarios/dungeon.toml"
)]
pub(crate) struct Args {
    /// The folder. It is made if need be
    dir: PathBuf,
    /// Overwrite files that have been edited
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct Written {
    dir: String,
    files: Vec<&'static str>,
}

pub(crate) fn run(Args { dir, force }: Args, console: &Console) -> Result<(), Failure> {
    // Look at every file before writing any, so that a refusal changes nothing.
    let edited = built_in_files().filter(|(name, text)| match fs::read(dir.join(name)) {
        Ok(bytes) => bytes != text.as_bytes(),
        Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
    });
    let edited: Vec<&str> = edited.map(|(name, _)| name).collect();
    if !force && !edited.is_empty() {
        let names = edited.join(", ");
        let cause = format!("already has its own {names}; choose another folder, or add --force");
        return Err(Failure::file(&dir, cause));
    }
    for (name, text) in built_in_files() {
        let path = dir.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&dir))
            .and_then(|()| retick::write_file(&path, text.as_bytes()))
            .map_err(|error| Failure::file(&path, format_args!("cannot be written: {error}")))?;
    }
    let files = built_in_files().map(|(name, _)| name).collect();
    console.report(&Written { dir: dir.display().to_string(), files })
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dir, files } = self;
        writeln!(f, "Wrote {} to {dir}. After editing them:", count(files.len(), "file"))?;
        write!(f, "  retick check {dir}\n  retick run {dir}/scenarios/dungeon.toml")
    }
}
