//! A layer of tiles, in each encoding that Tiled writes.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use roxmltree::Node;

use super::budget::Budget;
use super::xml::{Source, child, children};
use crate::map::MapError;
use crate::map::layout::open_grid;

/// The bits of a tile's id that are not its flips and rotation.
pub(super) const ID: u32 = 0x0fff_ffff;
/// What it costs to start on a layer or a chunk, however few tiles it has.
const STEPS_TO_UNPACK: usize = 256;

/// The x, y, width and height of a layer or a chunk.
pub(super) fn extent(file: &Source, node: Node) -> Result<[i64; 4], MapError> {
    let corner = |key| Ok(file.optional::<i32>(node, key)?.map_or(0, i64::from));
    let side = |key| file.required::<u32>(node, key).map(i64::from);
    Ok([corner("x")?, corner("y")?, side("width")?, side("height")?])
}

/// Tells `visit` the cell of each tile of `layer`. `origin` is the map's first column and row, `shift`
/// is the layer's offset in cells, and `size` is the map's.
pub(super) fn each(
    file: &Source,
    layer: Node,
    (origin, shift, size): ([i64; 2], [i64; 2], [i32; 2]),
    budget: &mut Budget,
    mut visit: impl FnMut(i32, i32),
) -> Result<(), MapError> {
    let data = child(layer, "data").ok_or_else(|| file.error(layer, "<layer> has no <data>"))?;
    let is_infinite = file.root().attribute("infinite") == Some("1");
    let chunks = children(data, "chunk");
    let whole = (!is_infinite && child(data, "chunk").is_none()).then_some((layer, data));
    for (sized, content) in chunks.map(|chunk| (chunk, chunk)).chain(whole) {
        let [x, y, width, height] = extent(file, sized)?;
        open_grid(file.name(), width as u64, height as u64)?;
        let (left, top) = (x - origin[0], y - origin[1]);
        let (right, bottom) = (left + width, top + height);
        if left < 0 || top < 0 || right > size[0].into() || bottom > size[1].into() {
            return Err(file.error(sized, "the layer reaches outside the map"));
        }
        let count = (width * height) as usize;
        budget.work(count + STEPS_TO_UNPACK).map_err(|cause| file.error(sized, cause))?;
        let ids = decode(data, content, count).map_err(|cause| file.error(content, cause))?;
        if ids.len() != count {
            let found = if ids.len() > count { "more".to_owned() } else { ids.len().to_string() };
            let cause = format!("{width} by {height} takes {count} tiles, but there are {found}");
            return Err(file.error(content, cause));
        }
        for (at, _) in (0..).zip(ids).filter(|(_, id)| id & ID != 0) {
            let (x, y) = (left + shift[0] + at % width, top + shift[1] + at / width);
            visit(x as i32, y as i32);
        }
    }
    Ok(())
}

/// The ids of `content`, encoded as `data` says. It stops one past `count`.
fn decode(data: Node, content: Node, count: usize) -> Result<Vec<u32>, String> {
    let id = |text: &str| text.parse().map_err(|_| format!("{text:?} is no tile id"));
    let text = content.text().unwrap_or_default();
    match data.attribute("encoding") {
        None => children(content, "tile")
            .take(count + 1)
            .map(|tile| id(tile.attribute("gid").unwrap_or("0")))
            .collect(),
        Some("csv") => {
            text.trim().split_terminator(',').take(count + 1).map(str::trim).map(id).collect()
        }
        Some("base64") => {
            let packed = (STANDARD.decode(text.split_whitespace().collect::<String>()))
                .map_err(|error| format!("the base64 is malformed: {error}"))?;
            let bytes = unpack(&packed, data.attribute("compression"), 4 * (count as u64 + 1))?;
            Ok(bytes.as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)).collect())
        }
        Some(other) => Err(format!("the encoding {other:?} is neither `csv` nor `base64`")),
    }
}

fn unpack(packed: &[u8], compression: Option<&str>, limit: u64) -> Result<Vec<u8>, String> {
    let damaged = |error: &dyn std::error::Error| format!("the packed tiles are damaged: {error}");
    let reader: Box<dyn Read> = match compression {
        None | Some("") => Box::new(packed),
        Some("zlib") => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        Some("gzip") => Box::new(flate2::bufread::GzDecoder::new(packed)),
        Some("zstd") => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(|e| damaged(&e))?)
        }
        Some(other) => return Err(format!("the compression {other:?} is not zlib, gzip or zstd")),
    };
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    Ok(bytes)
}
