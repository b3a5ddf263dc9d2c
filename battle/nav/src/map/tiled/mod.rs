//! Maps made in the Tiled editor.
//!
//! Of the tile layers only those that are walls or terrain are decoded, and only as far as their declared
//! size. A template or a tileset is opened once, and only if an object uses it.

mod budget;
mod links;
mod objects;
mod properties;
mod shapes;
mod tiles;
mod tileset;
mod xml;

use std::num::NonZeroU32;
use std::path::Path;

use roxmltree::{Node, NodeId};

use super::layout::{MAX_SIDE, open_grid};
use super::surface::Drawing;
use super::{Bits, Files, Legend, Map, MapError};
use crate::math::Vec2;
use links::{Links, Notes, Tilesets};
use objects::{Placed, Reading};
use shapes::Outline;
use xml::Source;

const DEFAULT_LAYER: &str = "collision";

/// The layers and groups of layers in `parent`, at any depth, with `parent` itself if it is one.
fn layers<'a, 'x>(parent: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.descendants().filter(|node| {
        matches!(node.tag_name().name(), "layer" | "objectgroup" | "group")
            && node.parent().is_some_and(|up| matches!(up.tag_name().name(), "map" | "group"))
    })
}

/// The layer with this name, which holds `what`. With no `what`, it may be missing.
fn find_layer<'a, 'x>(
    file: &'a Source<'x>,
    wanted: &str,
    what: Option<&str>,
) -> Result<Option<Node<'a, 'x>>, MapError> {
    let name = |layer: &Node<'a, 'x>| layer.attribute("name").unwrap_or_default();
    let all: Vec<_> = layers(file.root()).collect();
    let mut found: Vec<_> = all.iter().filter(|layer| name(layer) == wanted).collect();
    if found.is_empty() {
        let loosely = |text: &str| text.trim().to_lowercase();
        found = all.iter().filter(|layer| loosely(name(layer)) == loosely(wanted)).collect();
    }
    match found[..] {
        [layer] => Ok(Some(*layer)),
        [_, second, ..] => Err(file.error(*second, format!("two layers are called {wanted:?}"))),
        [] => {
            let Some(what) = what else { return Ok(None) };
            let names: Vec<_> = all.iter().map(name).collect();
            let cause =
                format!("no layer is called {wanted:?}; name one of {names:?} for the {what}");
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

pub(super) fn read(
    files: &Files,
    path: &Path,
    text: &str,
    collision_layer: Option<&str>,
    legend: &Legend,
) -> Result<(Map, Notes), MapError> {
    let file = &Source::parse(path, text, "map")?;
    let marks = legend.marks().map_err(|cause| MapError::new(file.name(), cause))?;
    let read = |reading| read_map(file, collision_layer, marks, Links::new(files, reading));
    let (mut map, mut notes) = read(Reading::Whole)?;
    let former = marks.is_empty().then(|| read(Reading::FirstRelease).ok()).flatten();
    map.former_digest = former.map(|it| it.0.digest()).filter(|&it| it != map.digest());
    if text.contains(char::REPLACEMENT_CHARACTER) {
        let cause = "some of its text is not UTF-8, so names may be wrong; save it as UTF-8";
        notes.warnings.push(MapError::new(file.name(), cause));
    }
    Ok((map, notes))
}

fn read_map(
    file: &Source,
    collision_layer: Option<&str>,
    marks: &[(String, String)],
    links: Links,
) -> Result<(Map, Notes), MapError> {
    let map = file.root();
    if let Some(other) = map.attribute("orientation").filter(|&kind| kind != "orthogonal") {
        return Err(
            file.error(map, format!("the map is {other}; only orthogonal maps can be read"))
        );
    }
    let [left, top, right, bottom] = bounds(file)?;
    let pixels = |key| file.required::<NonZeroU32>(map, key).map(|n| n.get() as f32);
    let mut drawing =
        Drawing::from(open_grid(file.name(), (right - left) as u64, (bottom - top) as u64)?);
    let tile = Vec2::new(pixels("tilewidth")?, pixels("tileheight")?);
    // A map with terrain may have no plain walls at all.
    let needed = (collision_layer.is_some() || marks.is_empty()).then_some("walls");
    let collision = find_layer(file, collision_layer.unwrap_or(DEFAULT_LAYER), needed)?;
    let mut inks = Vec::new();
    for (mark, kind) in marks {
        let layer = find_layer(file, mark, Some("terrain"))?;
        inks.extend(layer.map(|layer| (layer.id(), Ink::Terrain(drawing.number(kind)))));
    }
    inks.extend(collision.map(|layer| (layer.id(), Ink::Wall)));
    let mut reader = Reader {
        file,
        drawing,
        tile,
        origin: [left, top],
        inks,
        tilesets: Tilesets::of(file),
        links,
        objects: Vec::new(),
        is_off_grid: false,
    };
    reader.group(map, Vec2::ZERO, None)?;
    let Reader { drawing, objects, mut links, .. } = reader;
    let places = objects::places(&objects, &mut links.budget)
        .map_err(|cause| MapError::new(file.name(), cause))?;
    Ok((Map::new(file.name(), drawing, places), links.notes))
}

/// What a layer draws.
#[derive(Clone, Copy, PartialEq)]
enum Ink {
    Wall,
    /// The kind with this number.
    Terrain(u8),
}

impl Ink {
    fn draw(self, drawing: &mut Drawing, x: i32, y: i32) {
        match self {
            Self::Wall => drawing.walls.fill(x, y, 1, 1, true),
            Self::Terrain(number) => drawing.paint(x, y, number),
        }
    }
}

struct Reader<'a, 'x> {
    file: &'a Source<'x>,
    drawing: Drawing,
    /// A cell's size in pixels.
    tile: Vec2,
    /// The map's first column and row.
    origin: [i64; 2],
    /// The layers and groups that draw. For one that is listed twice, the first counts.
    inks: Vec<(NodeId, Ink)>,
    tilesets: Tilesets<'a, 'x>,
    links: Links<'a>,
    objects: Vec<Placed>,
    /// Whether a layer of walls has been found to lie between cells.
    is_off_grid: bool,
}

impl Reader<'_, '_> {
    /// Reads the layers in a group, which moves them all by `offset` pixels.
    fn group(&mut self, group: Node, offset: Vec2, ink: Option<Ink>) -> Result<(), MapError> {
        for layer in group.children() {
            let ink = self.inks.iter().find(|it| it.0 == layer.id()).map(|it| it.1).or(ink);
            let offset = || self.file.pair(layer, "offsetx", "offsety").map(|own| own + offset);
            match (layer.tag_name().name(), ink) {
                ("group", _) => self.group(layer, offset()?, ink)?,
                ("objectgroup", _) => self.object_layer(layer, offset()?, ink)?,
                ("layer", Some(ink)) => self.tile_layer(layer, offset()?, ink)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn tile_layer(&mut self, layer: Node, offset: Vec2, ink: Ink) -> Result<(), MapError> {
        let offset = if self.links.reading == Reading::Whole { offset } else { Vec2::ZERO };
        let exact = [offset.x / self.tile.x, offset.y / self.tile.y];
        // A tile that lies evenly on two cells stays on its own. Past a map's side, none is left.
        let whole = |cells: f32| ((cells.abs() - 0.5).ceil() as i64).min(MAX_SIDE.into());
        let shift = exact.map(|cells| whole(cells) * cells.signum() as i64);
        if !self.is_off_grid && exact.iter().any(|cells| cells.fract() != 0.0) {
            self.is_off_grid = true;
            let cause = "the layer's offset is not a whole number of tiles, so each of its walls \
                         is on the nearest cell";
            self.links.notes.warnings.push(self.file.error(layer, cause));
        }
        let budget = &mut self.links.budget;
        let size = [self.drawing.walls.width(), self.drawing.walls.height()];
        let draw = |x, y| ink.draw(&mut self.drawing, x, y);
        tiles::each(self.file, layer, (self.origin, shift, size), budget, draw)
    }

    fn object_layer(
        &mut self,
        layer: Node,
        offset: Vec2,
        ink: Option<Ink>,
    ) -> Result<(), MapError> {
        let (file, origin) = (self.file, Vec2::from(self.origin.map(|cell| cell as f32)));
        let (width, height) = (self.drawing.walls.width(), self.drawing.walls.height());
        let mut covered = None;
        for node in xml::children(layer, "object") {
            let object = self.links.object(file, node, &mut self.tilesets)?;
            let (budget, past_limit) = (&mut self.links.budget, |cause| file.error(node, cause));
            let (position, facing) = (file.pair(node, "x", "y")? + offset, object.facing());
            let corners = object.corners().into_iter().map(|corner| {
                let pixel = position + corner.rotate(facing);
                Vec2::new(pixel.x / self.tile.x, pixel.y / self.tile.y) - origin
            });
            let outline = Outline::new(corners.collect(), object.is_closed(), budget);
            let outline = outline.map_err(past_limit)?;
            if let Some(ink) = ink {
                if ink != Ink::Wall && covered.is_none() {
                    budget.work((width * height) as usize).map_err(past_limit)?;
                    covered = Some(Bits::open(width, height));
                }
                let cells = covered.as_mut().unwrap_or(&mut self.drawing.walls);
                outline.block(cells, budget).map_err(past_limit)?;
            }
            budget.keep(size_of::<Placed>()).map_err(past_limit)?;
            let id = node.attribute("id").and_then(|id| id.parse().ok()).unwrap_or(0);
            let (centre, size) = (outline.centre(), outline.size());
            self.objects.push(Placed { object, id, centre, size, is_wall: ink.is_some() });
        }
        if let Some((covered, ink)) = covered.zip(ink) {
            let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
            for (x, y) in cells.filter(|&(x, y)| !covered.is_open(x, y)) {
                ink.draw(&mut self.drawing, x, y);
            }
        }
        Ok(())
    }
}
