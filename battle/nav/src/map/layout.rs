//! A map as its author made it.

use std::hash::Hasher;

use retick::Constant;
use twox_hash::XxHash3_64;

use super::{Bits, MapError, Walls};
use crate::math::Vec2;

/// The most cells along either side of a map.
pub const MAX_SIDE: u32 = 4096;

/// A named place on a map, such as a spawn point or a portal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapObject {
    /// The name that its author gave it.
    pub name: String,
    /// Its class, which older versions of Tiled call its type.
    pub class: String,
    /// The centre of its bounding box, in cells.
    pub position: Vec2,
    /// The width and height of its bounding box, in cells. A point has none.
    pub size: Vec2,
    /// Its custom properties as text, sorted by name.
    pub properties: Vec<(String, String)>,
}

/// The walls and named places of a fight. It does not change while the fight runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    name: String,
    walls: Walls,
    objects: Vec<MapObject>,
    digest: u64,
    pub(super) former_digest: Option<u64>,
}

/// An open grid, if the size is within the limit.
pub(super) fn open_grid(name: &str, width: u64, height: u64) -> Result<Bits, MapError> {
    let allowed = 1..=u64::from(MAX_SIDE);
    if allowed.contains(&width) && allowed.contains(&height) {
        return Ok(Bits::open(width as i32, height as i32));
    }
    let cause = format!("the map is {width} by {height} cells; a side must be 1 to {MAX_SIDE}");
    Err(MapError::new(name, cause))
}

impl Map {
    pub(super) fn new(name: &str, cells: Bits, objects: Vec<MapObject>) -> Self {
        let mut hasher = XxHash3_64::new();
        let mut write = |bytes: &[u8]| {
            hasher.write(&(bytes.len() as u32).to_le_bytes());
            hasher.write(bytes);
        };
        write(&cells.width().to_le_bytes());
        write(&cells.words().iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        for MapObject { name, class, position, size, properties } in &objects {
            write([position.x, position.y, size.x, size.y].map(f32::to_le_bytes).as_flattened());
            write(&(properties.len() as u32).to_le_bytes());
            for (key, value) in properties.iter().map(|(k, v)| (k, v)).chain([(name, class)]) {
                write(key.as_bytes());
                write(value.as_bytes());
            }
        }
        let (name, walls) = (name.to_owned(), Walls::new(cells));
        Self { name, walls, objects, digest: hasher.finish(), former_digest: None }
    }

    /// A map with no walls.
    ///
    /// # Errors
    /// If a side is 0 or over [`MAX_SIDE`].
    pub fn empty(width: u32, height: u32) -> Result<Self, MapError> {
        Ok(Self::new("open", open_grid("open", width.into(), height.into())?, Vec::new()))
    }

    /// The file that the map came from, or the name of a built-in one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.walls.width()
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.walls.height()
    }

    /// The walls, without any building.
    pub fn walls(&self) -> &Walls {
        &self.walls
    }

    /// The named places, in the order of the file.
    pub fn objects(&self) -> &[MapObject] {
        &self.objects
    }

    /// A hash of the walls and objects, the same on every platform. The name is no part of it.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The digest by which saves of the first release know this map's file, if that is another.
    pub fn former_digest(&self) -> Option<u64> {
        self.former_digest
    }
}

impl Constant for Map {
    fn name() -> String {
        "battle::Map".to_owned()
    }

    fn digest(&self) -> u64 {
        self.digest
    }
}
