//! The packed form of a fight's content: its scenario, tables and map as one run of bytes.
//!
//! `docs/packed-format.md` specifies it. The body is CBOR with every field under its name, so a
//! field that a later release adds takes its default in an older file.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::data::{Scenario, Tables};
use crate::map::{Map, PackedMap};

/// The bytes that packed content begins with.
pub const MAGIC: [u8; 8] = *b"RETICKPK";
const VERSION: u32 = 1;
/// The magic, the version and the body's hash.
const HEAD_LEN: usize = 20;
/// The size of the largest packed content, in MiB.
pub const MAX_MIB: u64 = 64;

/// Why content cannot be packed or unpacked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// The bytes do not begin as packed content does.
    #[error("not Retick's packed content")]
    NotPacked,
    /// It is of a format that this build does not know.
    #[error("the packed content has format version {0}, and this build reads version {VERSION}")]
    Version(u32),
    /// It has this many bytes, which is past the limit.
    #[error("the packed content has {0} bytes; the limit is {MAX_MIB} MiB")]
    TooLarge(usize),
    /// It does not match its hash.
    #[error("the packed content is damaged or cut short")]
    Damaged,
    /// It is whole, but holds something that this build does not know or allow.
    #[error("the packed content cannot be used by this build: {}", retick::printable(.0))]
    Unusable(String),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Body<'a> {
    scenario: Cow<'a, Scenario>,
    tables: Cow<'a, Tables>,
    map: PackedMap,
}

fn check_size(bytes: &[u8]) -> Result<(), PackError> {
    if bytes.len() as u64 > MAX_MIB << 20 { Err(PackError::TooLarge(bytes.len())) } else { Ok(()) }
}

/// Packs content. The same content always gives the same bytes.
///
/// # Errors
/// If it is too large.
pub fn pack(scenario: &Scenario, tables: &Tables, map: &Map) -> Result<Vec<u8>, PackError> {
    let (scenario, tables) = (Cow::Borrowed(scenario), Cow::Borrowed(tables));
    let body = Body { scenario, tables, map: PackedMap::of(map) };
    let head = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 8]].concat();
    let mut bytes = cbor4ii::serde::to_vec(head, &body)
        .map_err(|error| PackError::Unusable(error.to_string()))?;
    let hash = retick::digest(&bytes[HEAD_LEN..]).to_le_bytes();
    bytes[HEAD_LEN - hash.len()..HEAD_LEN].copy_from_slice(&hash);
    check_size(&bytes).map(|()| bytes)
}

/// Unpacks content. Its values are checked when a battle is built from them, as are those made in code.
///
/// # Errors
/// If the bytes are not packed content, or are damaged, too large or from a newer release.
pub fn unpack(bytes: &[u8]) -> Result<(Scenario, Tables, Map), PackError> {
    let rest = bytes.strip_prefix(&MAGIC).ok_or(PackError::NotPacked)?;
    let (version, rest) = rest.split_first_chunk().ok_or(PackError::Damaged)?;
    match u32::from_le_bytes(*version) {
        VERSION => check_size(bytes)?,
        other => return Err(PackError::Version(other)),
    }
    let (hash, body) = rest.split_first_chunk().ok_or(PackError::Damaged)?;
    if u64::from_le_bytes(*hash) != retick::digest(body) {
        return Err(PackError::Damaged);
    }
    let Body { scenario, tables, map } = crate::cbor::decode(body).map_err(PackError::Unusable)?;
    Ok((scenario.into_owned(), tables.into_owned(), map.into_map().map_err(PackError::Unusable)?))
}
