//! Writing a file so that the old one stays until the new one is whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf, Prefix};

use crate::platform::{AtomicWriteFile, open_draft};

/// The first bytes of a redb file, in which `retick-streaming` keeps a world.
const WORLD_MAGIC: &[u8] = b"redb\x1a\x0a\xa9\x0d\x0a";
/// As many symbolic links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes a file atomically: after a crash or an error it holds either all that it held before or
/// all of `bytes`. It keeps its permissions, and a symbolic link to it is followed. A pipe or a
/// device is simply written to.
///
/// # Errors
/// If it cannot be written, is read-only, or is the chunk database of a world.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    let path = path.as_ref();
    if is_stream(path) {
        return open_stream(path)?.write_all(bytes);
    }
    let mut draft = draft(path)?;
    draft.write_all(bytes)?;
    draft.commit()
}

/// Finds out whether [`write_file`] could write there, before the work of making the bytes. It
/// changes no file.
///
/// # Errors
/// As for [`write_file`].
pub fn check_writable(path: impl AsRef<Path>) -> io::Result<()> {
    // Opening and closing a named pipe would end its reader.
    if is_stream(path.as_ref()) { Ok(()) } else { draft(path.as_ref())?.discard() }
}

/// Whether `path` is a pipe or a device, which has no old contents and cannot be replaced.
/// [`write_file`] simply writes to one.
pub fn is_stream(path: &Path) -> bool {
    (cfg!(windows) && names_a_device(path))
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Opens a pipe or a device for writing. On Windows neither can be created or truncated.
///
/// # Errors
/// If it cannot be opened.
pub fn open_stream(path: &Path) -> io::Result<File> {
    File::options().write(true).open(path)
}

/// Windows has no metadata for `NUL` or `CON`, and to ask for that of a pipe would connect to it.
fn names_a_device(path: &Path) -> bool {
    let Ok(whole) = std::path::absolute(path) else { return false };
    let Some(Component::Prefix(prefix)) = whole.components().next() else { return false };
    let Prefix::DeviceNS(device) = prefix.kind() else { return false };
    whole.file_name().is_none() || device.eq_ignore_ascii_case("pipe")
}

/// A file that takes the place of `path` when it is committed, and vanishes if it is dropped.
///
/// # Errors
/// As for [`write_file`].
pub fn draft(path: &Path) -> io::Result<AtomicWriteFile> {
    let target = destination(path)?;
    match fs::metadata(&target) {
        Ok(old) => check_replaceable(&target, &old)?,
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error),
    }
    open_draft(&target)
}

/// The absolute path at which a write to `path` lands, whether or not a file is there yet.
///
/// # Errors
/// If `path` is empty, or there is no working folder.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut target = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(next) = target.read_link() else { break };
        target = target.with_file_name(next);
    }
    Ok(target)
}

/// A rename asks only the folder for permission, so the old file is asked here.
fn check_replaceable(path: &Path, old: &fs::Metadata) -> io::Result<()> {
    if !old.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
    }
    if old.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let (file, mut start) = (File::options().read(true).write(true).open(path)?, Vec::new());
    file.take(WORLD_MAGIC.len() as u64).read_to_end(&mut start)?;
    if start == WORLD_MAGIC {
        let cause = "it holds a world, which is never overwritten";
        return Err(io::Error::new(ErrorKind::AlreadyExists, cause));
    }
    Ok(())
}
