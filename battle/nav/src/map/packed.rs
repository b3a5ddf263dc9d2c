//! A map as the packed content has it: cells and objects, whatever file they came from.

use serde::{Deserialize, Serialize};

use super::layout::open_grid;
use super::surface::Drawing;
use super::{Map, MapObject, TerrainKind};

/// A [`Map`] in a form that serde can store.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PackedMap {
    name: String,
    width: u32,
    height: u32,
    /// Row by row, 64 cells to a number, the leftmost in the lowest bit. A set bit is a wall.
    walls: Vec<u64>,
    objects: Vec<PackedObject>,
    /// The names of the kinds of terrain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    terrain: Vec<String>,
    /// Runs of cells, row by row: 0 or else the place of their kind plus 1, and how many they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    terrain_runs: Vec<(u8, u32)>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PackedObject {
    name: String,
    class: String,
    position: [f32; 2],
    size: [f32; 2],
    properties: Vec<(String, String)>,
}

/// The first cell of each number of [`PackedMap::walls`].
fn runs(width: u32, height: u32) -> impl Iterator<Item = (i32, i32)> {
    (0..height as i32).flat_map(move |y| (0..width as i32).step_by(64).map(move |x| (x, y)))
}

impl PackedMap {
    /// The cells and objects of a map.
    pub fn of(map: &Map) -> Self {
        let (width, height) = (map.width(), map.height());
        let object = |it: &MapObject| PackedObject {
            name: it.name.clone(),
            class: it.class.clone(),
            position: it.position.to_array(),
            size: it.size.to_array(),
            properties: it.properties.clone(),
        };
        let drawing = map.surface.as_ref().map(|it| &it.drawing);
        let (walls, cells) =
            drawing.map_or((map.walls().bits(), &[][..]), |it| (&it.walls, &it.cells));
        Self {
            // Packed content is shipped and shared, so it does not tell the author's folders.
            name: map.name().rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
            width,
            height,
            walls: runs(width, height).map(|(x, y)| walls.read(x, y)).collect(),
            objects: map.objects().iter().map(object).collect(),
            terrain: map.terrain_kinds().iter().map(|kind| kind.name.clone()).collect(),
            terrain_runs: cells.chunk_by(u8::eq).map(|run| (run[0], run.len() as u32)).collect(),
        }
    }

    /// The map. What its kinds of terrain do is [not yet defined](Map::define_terrain).
    ///
    /// # Errors
    /// What is wrong with its size or its cells.
    pub fn into_map(self) -> Result<Map, String> {
        let Self { name, width, height, walls, objects, terrain, terrain_runs } = self;
        let mut cells =
            open_grid(&name, width.into(), height.into()).map_err(|it| it.cause().to_owned())?;
        if walls.len() != runs(width, height).count() {
            return Err(format!("the map's walls are not those of {width} by {height} cells"));
        }
        for ((x, y), mut run) in runs(width, height).zip(walls) {
            while run != 0 {
                cells.fill(x + run.trailing_zeros() as i32, y, 1, 1, true);
                run &= run - 1;
            }
        }
        let mut drawing = Drawing::from(cells);
        if !terrain.is_empty() || !terrain_runs.is_empty() {
            let count: u64 = terrain_runs.iter().map(|run| u64::from(run.1)).sum();
            if count != u64::from(width * height)
                || terrain.len() > TerrainKind::MOST
                || terrain_runs.iter().any(|run| usize::from(run.0) > terrain.len())
            {
                return Err(format!("the map's terrain is not that of {width} by {height} cells"));
            }
            drawing.kinds = terrain.iter().map(|name| TerrainKind::new(name)).collect();
            let cells = |(kind, count)| std::iter::repeat_n(kind, count as usize);
            drawing.cells = terrain_runs.into_iter().flat_map(cells).collect();
        }
        let object = |PackedObject { name, class, position, size, properties }| MapObject {
            name,
            class,
            position: position.into(),
            size: size.into(),
            properties,
        };
        Ok(Map::new(&name, drawing, objects.into_iter().map(object).collect()))
    }
}
