//! Maps made in the Tiled editor.
//!
//! Only the collision layer is decoded, and only as far as its declared size, so a file's cost is
//! known before it is paid. Tilesets are never opened: any tile at all is a wall.

mod objects;
mod tiles;
mod xml;

use std::path::Path;

use roxmltree::Node;

use super::layout::open_grid;
use super::{Map, MapError, source};
use crate::math::Vec2;
use objects::Object;
use xml::Source;

const DEFAULT_LAYER: &str = "collision";

impl Map {
    /// Reads a Moving AI `.map` or a Tiled `.tmx` file, telling them apart by their contents.
    ///
    /// The tiles or shapes of a Tiled map's `collision_layer` are its walls. With `None`, that is
    /// the layer called `collision`. A Moving AI map has no layers.
    ///
    /// # Errors
    /// If the file cannot be read, is malformed or too large, or has no such layer.
    pub fn load(path: impl AsRef<Path>, collision_layer: Option<&str>) -> Result<Self, MapError> {
        let name = path.as_ref().display().to_string();
        let bytes = source::read(path.as_ref())?;
        let text = source::decode(&bytes);
        match text.trim_start().chars().next() {
            Some('<') => read(path.as_ref(), &text, collision_layer.unwrap_or(DEFAULT_LAYER)),
            Some('{') => Err(MapError::new(&name, "this is JSON; save a Tiled map as .tmx")),
            _ => Self::from_moving_ai(&name, &bytes),
        }
    }
}

/// The layers and groups of layers in `parent`, at any depth, with `parent` itself if it is one.
fn layers<'a, 'x>(parent: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.descendants().filter(|node| {
        matches!(node.tag_name().name(), "layer" | "objectgroup" | "group")
            && node.parent().is_some_and(|up| matches!(up.tag_name().name(), "map" | "group"))
    })
}

fn find_layer<'a, 'x>(file: &'a Source<'x>, wanted: &str) -> Result<Node<'a, 'x>, MapError> {
    let name = |layer: &Node<'a, 'x>| layer.attribute("name").unwrap_or_default();
    let all: Vec<_> = layers(file.root()).collect();
    let mut found: Vec<_> = all.iter().filter(|layer| name(layer) == wanted).collect();
    if found.is_empty() {
        let loosely = |text: &str| text.trim().to_lowercase();
        found = all.iter().filter(|layer| loosely(name(layer)) == loosely(wanted)).collect();
    }
    match found[..] {
        [layer] => Ok(*layer),
        [_, second, ..] => Err(file.error(*second, format!("two layers are called {wanted:?}"))),
        [] => {
            let names: Vec<_> = all.iter().map(name).collect();
            let cause =
                format!("no layer is called {wanted:?}; name one of {names:?} for the walls");
            Err(MapError::new(file.name(), cause))
        }
    }
}

/// The first column and row of the map, and those just past its end.
fn bounds(file: &Source) -> Result<[i64; 4], MapError> {
    let map = file.root();
    let mut chunks = map.descendants().filter(|node| node.has_tag_name("chunk")).peekable();
    if chunks.peek().is_none() {
        let side = |key| file.required::<u32>(map, key).map(i64::from);
        return Ok([0, 0, side("width")?, side("height")?]);
    }
    chunks.try_fold([i64::MAX, i64::MAX, i64::MIN, i64::MIN], |all, chunk| {
        let [x, y, width, height] = tiles::extent(file, chunk)?;
        Ok([all[0].min(x), all[1].min(y), all[2].max(x + width), all[3].max(y + height)])
    })
}

fn read(path: &Path, text: &str, collision_layer: &str) -> Result<Map, MapError> {
    let file = Source::parse(path, text, "map")?;
    let map = file.root();
    if let Some(other) = map.attribute("orientation").filter(|&kind| kind != "orthogonal") {
        return Err(
            file.error(map, format!("the map is {other}; only orthogonal maps can be read"))
        );
    }
    let [left, top, right, bottom] = bounds(&file)?;
    let mut cells = open_grid(file.name(), (right - left) as u64, (bottom - top) as u64)?;
    let pixels = |key| file.required::<std::num::NonZeroU32>(map, key).map(|n| n.get() as f32);
    let tile = Vec2::new(pixels("tilewidth")?, pixels("tileheight")?);
    let origin = Vec2::new(left as f32, top as f32);

    let collision = find_layer(&file, collision_layer)?;
    let mut places = Vec::new();
    for layer in layers(map) {
        let is_walls = layer.ancestors().any(|up| up == collision);
        if is_walls && layer.has_tag_name("layer") {
            tiles::block(&file, layer, [left, top], &mut cells)?;
        }
        for node in layer.children().filter(|node| node.has_tag_name("object")) {
            let object = Object::read(&file, node, tile, origin)?;
            if is_walls {
                object.block(&mut cells);
            } else {
                places.push(object.into_place());
            }
        }
    }
    Ok(Map::new(file.name(), cells, places))
}
