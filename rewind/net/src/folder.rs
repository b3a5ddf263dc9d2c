//! Finding out early that a file could not be kept.

use std::{io, path::Path};

use atomic_write_file::AtomicWriteFile;

/// Checks that a file can be made in `folder`, and leaves nothing there.
pub(crate) fn check_writable(folder: &Path) -> io::Result<()> {
    AtomicWriteFile::open(folder.join("retick-probe"))?.discard()
}
