//! Saves on disk.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::envelope;
use super::error::SaveError;
use crate::file::write_file;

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
/// [`SaveError::File`], as for [`write_file`].
pub fn write_save(path: impl AsRef<Path>, save: &[u8]) -> Result<(), SaveError> {
    let path = path.as_ref();
    write_file(path, save).map_err(|cause| SaveError::File { path: path.to_owned(), cause })
}
