//! What the readers of all map formats share.

use std::io;
use std::path::Path;

use super::MapError;

/// The largest file read. The largest map as a Tiled CSV layer takes about a fifth of it.
pub(super) const MAX_FILE_MIB: u64 = 256;

pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> MapError {
    move |error| MapError::new(&path.display().to_string(), error)
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
#[cfg(any(feature = "moving-ai", feature = "tiled"))]
pub(super) fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
