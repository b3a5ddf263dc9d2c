//! `--dump`: the living units, one JSON object a line.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use retick_battle::Battle;
use serde::Serialize;

use crate::failure::Failure;

#[derive(Serialize)]
struct Line<'a> {
    id: u64,
    team: u8,
    x: f32,
    y: f32,
    health: i32,
    character: &'a str,
}

fn unwritable(path: &Path, error: io::Error) -> Failure {
    Failure::file(path, format_args!("cannot be written: {error}"))
}

/// Finds out before a long fight that its result could not be kept. It changes no file.
pub(super) fn check_writable(path: &Path) -> Result<(), Failure> {
    let outcome = match path.metadata() {
        // Opening and closing a named pipe would end its reader.
        Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
        Ok(_) => File::options().append(true).open(path).map(drop),
        Err(_) => File::create_new(path).map(drop).and_then(|()| std::fs::remove_file(path)),
    };
    outcome.map_err(|error| unwritable(path, error))
}

/// Refuses two outputs to one file, where the later would replace the earlier.
pub(super) fn check_apart(outputs: [&Option<PathBuf>; 4]) -> Result<(), Failure> {
    // Several may share a pipe or a device.
    let is_file = |path: &&PathBuf| path.metadata().map_or(true, |found| found.is_file());
    let mut seen = Vec::new();
    for path in outputs.into_iter().flatten().filter(is_file) {
        let whole = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if seen.contains(&whole) {
            return Err(Failure::WrongCall(format!("{} is named for two outputs", path.display())));
        }
        seen.push(whole);
    }
    Ok(())
}

pub(super) fn write(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let write = || -> io::Result<()> {
        let mut out = BufWriter::new(File::create(path)?);
        for unit in battle.units() {
            let [x, y] = unit.position().to_array();
            let (id, team, health) = (unit.id().to_bits(), unit.team().0, unit.health().current);
            serde_json::to_writer(
                &mut out,
                &Line { id, team, x, y, health, character: &unit.row().id },
            )?;
            writeln!(out)?;
        }
        out.flush()
    };
    match write() {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(unwritable(path, error)),
        _ => Ok(()),
    }
}
