//! Checks on the files that a fight is to write, made before it writes any.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::failure::Failure;

pub(super) fn unwritable(path: &Path, error: io::Error) -> Failure {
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

/// Refuses an output that would replace another, or the stored world.
pub(super) fn check_apart<'a>(
    outputs: impl Iterator<Item = &'a Path>,
    world: Option<&Path>,
) -> Result<(), Failure> {
    // Several may share a pipe or a device.
    let is_file = |path: &&Path| path.metadata().map_or(true, |found| found.is_file());
    let mut taken = Vec::from_iter(world.map(|world| (place_of(world), "holds the world")));
    for path in outputs.filter(is_file) {
        let place = place_of(path);
        if let Some((_, cause)) = taken.iter().find(|(other, _)| *other == place) {
            return Err(Failure::WrongCall(format!("{} {cause}", path.display())));
        }
        taken.push((place, "is named for two outputs"));
    }
    Ok(())
}

/// Where a write to this path lands, whether or not a file is there yet.
fn place_of(path: &Path) -> PathBuf {
    let yet_to_be = || {
        let whole = std::path::absolute(path).ok()?;
        let target = whole.read_link().map_or(whole.clone(), |to| whole.with_file_name(to));
        Some(target.parent()?.canonicalize().ok()?.join(target.file_name()?))
    };
    path.canonicalize().ok().or_else(yet_to_be).unwrap_or_else(|| path.to_owned())
}
