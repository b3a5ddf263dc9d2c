//! Reading a map's file, whatever its format and encoding.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::MapError;

/// The largest file read. The largest map as a Tiled CSV layer takes about a fifth of it.
const MAX_FILE_BYTES: u64 = 256 << 20;

pub(super) fn read(path: &Path) -> Result<Vec<u8>, MapError> {
    let fail = |cause: String| MapError::new(&path.display().to_string(), cause);
    let unreadable = |error| fail(format!("cannot be read: {error}"));
    let too_large = || fail(format!("the file is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    match bytes.len() as u64 {
        0 => Err(fail("the file is empty".to_owned())),
        1..=MAX_FILE_BYTES => Ok(bytes),
        _ => Err(too_large()),
    }
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines that are not blank, trimmed, with their numbers. Any of the three line ends will do.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
        .map(|(number, line)| (number, line.trim_matches(|c: char| c <= ' ' || c.is_whitespace())))
        .filter(|(_, line)| !line.is_empty())
}
