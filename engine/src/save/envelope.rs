//! What surrounds a save's body in every format: the magic, the format, the length and the hash.

use super::error::SaveError;
use super::limits;
use crate::hash::digest;

const MAGIC: &[u8; 8] = b"RETICKSV";
/// Format 2 is format 1 with the ids of rows. A world that names no rows writes format 1.
const FORMAT: u32 = 2;
/// The magic, the format and the length.
pub(super) const HEAD: usize = 20;
const HASH: usize = 8;

/// The start of a save, to which the body is appended.
pub(super) fn begin(names_rows: bool) -> Vec<u8> {
    let format = if names_rows { FORMAT } else { 1 };
    [&MAGIC[..], &format.to_le_bytes(), &[0; 8]].concat()
}

/// Fills in the length, and appends the hash.
pub(super) fn seal(mut save: Vec<u8>) -> Result<Vec<u8>, SaveError> {
    let length = (save.len() + HASH) as u64;
    limits::BYTES.check(length)?;
    save[HEAD - 8..HEAD].copy_from_slice(&length.to_le_bytes());
    save.extend(digest(&save).to_le_bytes());
    Ok(save)
}

/// The length that a save claims, from as much of its head as there is.
pub(super) fn claimed_length(start: &[u8]) -> Result<u64, SaveError> {
    if start.is_empty() || !MAGIC.starts_with(&start[..start.len().min(MAGIC.len())]) {
        return Err(SaveError::NotASave);
    }
    let Some(&[.., f0, f1, f2, f3, l0, l1, l2, l3, l4, l5, l6, l7]) = start.first_chunk::<HEAD>()
    else {
        let expected = (HEAD + HASH) as u64;
        return Err(SaveError::Truncated { found: start.len() as u64, expected });
    };
    let length = u64::from_le_bytes([l0, l1, l2, l3, l4, l5, l6, l7]);
    match u32::from_le_bytes([f0, f1, f2, f3]) {
        0 => Err(SaveError::corrupt("there is no format 0")),
        found if found > FORMAT => Err(SaveError::NewerFormat { found, known: FORMAT }),
        _ if length < (HEAD + HASH) as u64 => Err(SaveError::corrupt("its length is too small")),
        _ => limits::BYTES.check(length).map(|()| length),
    }
}

pub(super) fn check_length(found: u64, expected: u64) -> Result<(), SaveError> {
    limits::BYTES.check(found)?;
    match found.checked_sub(expected) {
        None => Err(SaveError::Truncated { found, expected }),
        Some(0) => Ok(()),
        Some(_) => Err(SaveError::corrupt("there are bytes after its end")),
    }
}

/// Whether a save that [`open`] accepts has the ids of rows.
pub(super) fn names_rows(save: &[u8]) -> bool {
    save[MAGIC.len()] >= 2
}

/// The body of a save that is whole and undamaged.
pub(super) fn open(save: &[u8]) -> Result<&[u8], SaveError> {
    check_length(save.len() as u64, claimed_length(save)?)?;
    let (hashed, hash) = save.split_at(save.len() - HASH);
    if hash != digest(hashed).to_le_bytes() {
        return Err(SaveError::corrupt("its hash does not match its bytes"));
    }
    Ok(&hashed[HEAD..])
}
