//! The files that a command writes, and the checks that are made before it writes any.

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::failure::Failure;

pub(crate) fn unwritable(path: &Path, cause: impl Display) -> Failure {
    Failure::file(path, format_args!("cannot be written: {cause}"))
}

/// Replaces a file once the new one is whole. The reader of a pipe may stop early.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    match retick::write_file(path, bytes) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(unwritable(path, error)),
        _ => Ok(()),
    }
}

/// Finds out before a long fight that its result could not be kept.
pub(crate) fn check_writable(path: &Path) -> Result<(), Failure> {
    retick::check_writable(path).map_err(|error| unwritable(path, error))
}

/// Refuses an output that would replace another, or a file that is `in_use` for the reason given.
pub(crate) fn check_apart<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    in_use: impl IntoIterator<Item = (&'a Path, &'static str)>,
) -> Result<(), Failure> {
    // Several may share a pipe or a device.
    let is_file = |path: &&Path| !retick::is_stream(path) && !path.is_dir();
    let mut taken: Vec<_> = in_use.into_iter().map(|(path, why)| (place_of(path), why)).collect();
    for path in outputs.into_iter().filter(is_file) {
        let place = place_of(path);
        if let Some((_, cause)) = taken.iter().find(|(other, _)| *other == place) {
            return Err(Failure::WrongCall(format!("{} {cause}", path.display())));
        }
        taken.push((place, "is named for two outputs"));
    }
    Ok(())
}

/// Refuses an output that would replace a file that the fight is read from.
pub(crate) fn check_unread(outputs: &[&Path], sources: &[PathBuf]) -> Result<(), Failure> {
    let sources = sources.iter().map(|file| (file.as_path(), "is read for this fight"));
    check_apart(outputs.iter().copied(), sources)
}

/// Where a write to this path lands, whether or not a file is there yet.
fn place_of(path: &Path) -> PathBuf {
    let yet_to_be = || {
        let whole = std::path::absolute(path).ok()?;
        let target = whole.read_link().map_or(whole.clone(), |to| whole.with_file_name(to));
        Some(target.parent()?.canonicalize().ok()?.join(target.file_name()?))
    };
    let place = path.canonicalize().ok().or_else(yet_to_be).unwrap_or_else(|| path.to_owned());
    // There, as a rule, names that differ only in case are one file.
    match cfg!(any(windows, target_os = "macos")) {
        true => place.to_string_lossy().to_lowercase().into(),
        false => place,
    }
}
