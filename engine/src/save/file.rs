//! Saves on disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::envelope;
use super::error::SaveError;

/// Reads a save from a file and checks its hash. A file that is no save, has the wrong size or is
/// past [the limit](crate::SaveInfo::MAX_BYTES) is refused from its first bytes.
///
/// # Errors
/// [`SaveError::File`], or what is wrong with the file.
pub fn read_save(path: impl AsRef<Path>) -> Result<Vec<u8>, SaveError> {
    let path = path.as_ref();
    let failed = |cause| SaveError::File { path: path.to_owned(), cause };
    let (file, mut save) = (File::open(path).map_err(failed)?, Vec::new());
    (&file).take(envelope::HEAD as u64).read_to_end(&mut save).map_err(failed)?;
    let length = envelope::claimed_length(&save)?;
    let metadata = file.metadata().map_err(failed)?;
    // A pipe has no size.
    if metadata.is_file() {
        envelope::check_length(metadata.len(), length)?;
        save.try_reserve_exact(length as usize).map_err(|error| failed(error.into()))?;
    }
    file.take(length).read_to_end(&mut save).map_err(failed)?;
    envelope::open(&save)?;
    Ok(save)
}

/// Writes a save to a file, atomically: after a crash or an error the file holds either all that it
/// held before or all of `save`. It keeps its permissions, and a symbolic link to it is followed.
///
/// # Errors
/// [`SaveError::File`].
pub fn write_save(path: impl AsRef<Path>, save: &[u8]) -> Result<(), SaveError> {
    let path = path.as_ref();
    replace(path, save).map_err(|cause| SaveError::File { path: path.to_owned(), cause })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&target).ok();
    let (Some(folder), true) = (target.parent(), old.as_ref().is_none_or(fs::Metadata::is_file))
    else {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
    };
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let (draft, mut file) = create_draft(folder)?;
    let written = (old.map_or(Ok(()), |old| file.set_permissions(old.permissions())))
        .and_then(|()| file.write_all(bytes))
        .and_then(|()| file.sync_all());
    drop(file);
    written
        .and_then(|()| fs::rename(&draft, &target))
        .inspect_err(|_| _ = fs::remove_file(&draft))?;
    // This makes the rename last. Not every system can do it, and the file is whole either way.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// A new file in `folder`, from where a rename cannot cross file systems.
fn create_draft(folder: &Path) -> io::Result<(PathBuf, File)> {
    let mut attempt = 0_u32;
    loop {
        let path = folder.join(format!(".retick-{}-{attempt}.tmp", std::process::id()));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            created => return Ok((path, created?)),
        }
    }
}
