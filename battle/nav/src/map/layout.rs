//! A map as its author made it.

use std::hash::Hasher;
use std::sync::Arc;

use retick::Constant;
use twox_hash::XxHash3_64;

use super::surface::{Drawing, Surface};
use super::{Bits, MapError, Screen, TerrainKind, Walls};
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

/// The walls, terrain and named places of a fight. It does not change while the fight runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    name: String,
    walls: Walls,
    pub(super) air: Arc<Walls>,
    pub(super) surface: Option<Arc<Surface>>,
    objects: Vec<MapObject>,
    digest: u64,
    /// The digest, with what each kind of terrain does. Caches know the map by it.
    pub(crate) stamp: u64,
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
    pub(super) fn new(name: &str, drawing: impl Into<Drawing>, objects: Vec<MapObject>) -> Self {
        let mut drawing = drawing.into();
        drawing.tidy();
        let cells = &drawing.walls;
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
        if !drawing.kinds.is_empty() {
            write(&drawing.cells);
            drawing.kinds.iter().for_each(|kind| write(kind.name.as_bytes()));
        }
        let (name, digest) = (name.to_owned(), hasher.finish());
        let air = Arc::new(Walls::new(Bits::open(cells.width(), cells.height())));
        let (walls, surface, former_digest) = Default::default();
        let mut map =
            Self { name, walls, air, surface, objects, digest, stamp: digest, former_digest };
        match drawing.kinds.is_empty() {
            true => map.walls = Walls::new(drawing.walls),
            false => map.lay(drawing),
        }
        map
    }

    fn lay(&mut self, drawing: Drawing) {
        let mut hasher = XxHash3_64::with_seed(self.digest);
        for kind in &drawing.kinds {
            hasher.write(&kind.speed.to_le_bytes());
            hasher.write(&[kind.stops_walkers, kind.stops_shots, kind.stops_sight].map(u8::from));
        }
        (self.stamp, self.walls) = (hasher.finish(), drawing.walls_with(|it| it.stops_walkers));
        self.surface = Some(Arc::new(Surface::new(drawing)));
    }

    /// Sets what each kind of terrain on the map does. Until then it is as plain ground. A kind keeps
    /// its name. A battle does this from its terrain table.
    pub fn define_terrain(&mut self, mut define: impl FnMut(&mut TerrainKind)) {
        let mut kinds = self.terrain_kinds().to_vec();
        for kind in &mut kinds {
            let name = kind.name.clone();
            define(kind);
            kind.name = name;
        }
        if let Some(surface) = self.surface.as_ref().filter(|it| it.drawing.kinds != kinds) {
            self.lay(Drawing { kinds, ..surface.drawing.clone() });
        }
    }

    /// The kinds of terrain that its cells have, in the order of their names.
    #[inline]
    pub fn terrain_kinds(&self) -> &[TerrainKind] {
        self.surface.as_ref().map_or(&[], |surface| &surface.drawing.kinds)
    }

    /// The terrain of a cell. Plain ground, a plain wall and a cell outside the map have none.
    #[inline]
    pub fn terrain_at(&self, x: i32, y: i32) -> Option<&TerrainKind> {
        self.surface.as_ref()?.drawing.kind_at(x, y)
    }

    /// What stops a walker, or else a flyer, which only the map's edge does.
    #[inline]
    pub fn walls_for(&self, flies: bool) -> &Walls {
        if flies { &self.air } else { &self.walls }
    }

    /// What stops shots, without any building.
    pub fn shots(&self) -> Screen<'_> {
        Screen::new(self.surface.as_ref().map(|it| &it.screens[0]), &self.walls)
    }

    /// What stops sight, without any building.
    pub fn sight(&self) -> Screen<'_> {
        Screen::new(self.surface.as_ref().map(|it| &it.screens[1]), &self.walls)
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

    /// The walls and the terrain that stops walkers, without any building.
    pub fn walls(&self) -> &Walls {
        &self.walls
    }

    /// The named places, in the order of the file.
    pub fn objects(&self) -> &[MapObject] {
        &self.objects
    }

    /// A hash of the walls, the objects and where each kind of terrain lies, the same on every
    /// platform. The map's name and what the kinds do are no part of it.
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
