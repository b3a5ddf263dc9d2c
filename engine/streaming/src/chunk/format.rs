//! A chunk's bytes: a header, a compressed save of its small world, and a hash of both.

use retick::{SaveError, World, digest};

use super::{UnnamedRows, empty};
use crate::coord::Coord;
use crate::error::{Fault, StreamError};
use crate::settings::Streaming;

const MAGIC: [u8; 8] = *b"RTKCHUNK";
const FORMAT: u32 = 1;
const HEADER: usize = MAGIC.len() + 6 * 4;
/// LZ4 cannot expand its input by more.
const MAX_RATIO: usize = 255;

/// What a chunk's header says of it.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub(crate) chunk: Coord,
    pub(crate) version: u32,
    pub(crate) size: u32,
}

impl Label {
    pub(crate) fn new(settings: &Streaming, chunk: Coord) -> Self {
        Self { chunk, version: settings.version, size: settings.size }
    }
}

/// The bytes of a chunk, from the save of its small world.
pub(crate) fn encode(label: Label, save: &[u8]) -> Vec<u8> {
    let Label { chunk, version, size } = label;
    let words = [FORMAT, version, size, chunk.x as u32, chunk.y as u32, save.len() as u32];
    let (words, packed) = (words.map(u32::to_le_bytes), lz4_flex::block::compress(save));
    let mut bytes = [&MAGIC, words.as_flattened(), &packed].concat();
    bytes.extend(digest(&bytes).to_le_bytes());
    bytes
}

/// Reads `chunk` with the types and migrations of `world`, and brings it up to the present version.
pub(crate) fn decode(
    world: &World,
    settings: &Streaming,
    chunk: Coord,
    bytes: &[u8],
) -> Result<World, StreamError> {
    let fail = |fault, cause: &str| Err(StreamError::chunk(chunk, fault, cause));
    let Some((body, hash)) = bytes.split_last_chunk().filter(|it| it.0.len() >= HEADER) else {
        return fail(Fault::Corrupt, "its bytes are missing or cut short");
    };
    if digest(body) != u64::from_le_bytes(*hash) || !body.starts_with(&MAGIC) {
        return fail(Fault::Corrupt, "its bytes do not match their hash");
    }
    let (words, _) = body[MAGIC.len()..HEADER].as_chunks();
    let [format, version, size, x, y, len] = std::array::from_fn(|i| u32::from_le_bytes(words[i]));
    let found = Coord::new(x as i32, y as i32);
    if format > FORMAT {
        return fail(
            Fault::Newer,
            &format!("its format is {format}, and {FORMAT} is the latest known"),
        );
    }
    if version > settings.version {
        let known = settings.version;
        return fail(
            Fault::Newer,
            &format!("its data version is {version}, and the game's is {known}"),
        );
    }
    if found != chunk {
        return fail(Fault::Corrupt, &format!("chunk {found} is stored in its place"));
    }
    if size != settings.size {
        let known = settings.size;
        return fail(
            Fault::Incompatible,
            &format!("its size is {size}, and the game's is {known}"),
        );
    }
    let packed = Some(&body[HEADER..]).filter(|it| len as usize / MAX_RATIO <= it.len());
    let Some(Ok(save)) = packed.map(|it| lz4_flex::block::decompress(it, len as usize)) else {
        return fail(Fault::Corrupt, "it cannot be decompressed");
    };
    let mut contents = empty(world);
    if let Some(UnnamedRows(names)) = world.resource() {
        contents.assume_rows(names.clone());
    }
    contents.load(&save).map_err(|error| StreamError::chunk(chunk, fault(&error), error))?;
    settings.apply_upgrades(&mut contents, version);
    Ok(contents)
}

fn fault(error: &SaveError) -> Fault {
    match error {
        SaveError::NewerFormat { .. } | SaveError::NewerType { .. } => Fault::Newer,
        SaveError::NotASave | SaveError::Truncated { .. } | SaveError::Corrupt { .. } => {
            Fault::Corrupt
        }
        _ => Fault::Incompatible,
    }
}
