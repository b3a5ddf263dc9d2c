//! What a tileset says of the objects that show its tiles.

use std::collections::HashMap;
use std::rc::Rc;

use roxmltree::Node;

use super::properties::{self, Properties};
use super::xml::{Source, child, children, class};
use crate::map::MapError;
use crate::math::Vec2;

pub(super) struct Tile {
    pub(super) class: Rc<str>,
    pub(super) properties: Properties,
    /// In pixels. It is zero if the tileset could not be read.
    pub(super) size: Vec2,
    /// The point of the picture that lies on the object's position, as a share of its size.
    pub(super) anchor: Vec2,
    /// How many pixels from there it is drawn, at its own size.
    pub(super) offset: Vec2,
}

impl Default for Tile {
    fn default() -> Self {
        let (class, properties) = Default::default();
        Self { class, properties, size: Vec2::ZERO, anchor: Vec2::Y, offset: Vec2::ZERO }
    }
}

#[derive(Default)]
pub(super) struct Tileset {
    described: HashMap<u32, Rc<Tile>>,
    /// Any other tile.
    plain: Rc<Tile>,
}

impl Tileset {
    pub(super) fn read(file: &Source, node: Node) -> Result<Self, MapError> {
        let anchor = Vec2::from(match node.attribute("objectalignment").unwrap_or_default() {
            "topleft" => [0.0, 0.0],
            "top" => [0.5, 0.0],
            "topright" => [1.0, 0.0],
            "left" => [0.0, 0.5],
            "center" => [0.5, 0.5],
            "right" => [1.0, 0.5],
            "bottom" => [0.5, 1.0],
            "bottomright" => [1.0, 1.0],
            _ => [0.0, 1.0],
        });
        let offset =
            child(node, "tileoffset").map_or(Ok(Vec2::ZERO), |it| file.pair(it, "x", "y"))?;
        let size = file.pair(node, "tilewidth", "tileheight")?;
        let mut described = HashMap::new();
        for tile in children(node, "tile") {
            // In a collection of images, a tile is a whole image or a part of one.
            let mut sized = [tile].into_iter().chain(child(tile, "image"));
            let sized = sized.find(|it| it.has_attribute("width"));
            let size = sized.map_or(Ok(size), |it| file.pair(it, "width", "height"))?;
            let (class, properties) = (class(tile).into(), properties::read(file, tile, true)?);
            let read = Tile { class, properties, size, anchor, offset };
            described.insert(file.required(tile, "id")?, Rc::new(read));
        }
        Ok(Self { described, plain: Rc::new(Tile { size, anchor, offset, ..Tile::default() }) })
    }

    pub(super) fn tile(&self, id: u32) -> Rc<Tile> {
        self.described.get(&id).unwrap_or(&self.plain).clone()
    }
}
