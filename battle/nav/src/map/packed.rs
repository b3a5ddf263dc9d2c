//! A map as the packed content has it: cells and objects, whatever file they came from.

use serde::{Deserialize, Serialize};

use super::layout::open_grid;
use super::{Map, MapObject};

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
        Self {
            // Packed content is shipped and shared, so it does not tell the author's folders.
            name: map.name().rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
            width,
            height,
            walls: runs(width, height).map(|(x, y)| map.walls().bits().read(x, y)).collect(),
            objects: map.objects().iter().map(object).collect(),
        }
    }

    /// The map.
    ///
    /// # Errors
    /// What is wrong with its size or its cells.
    pub fn into_map(self) -> Result<Map, String> {
        let Self { name, width, height, walls, objects } = self;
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
        let object = |PackedObject { name, class, position, size, properties }| MapObject {
            name,
            class,
            position: position.into(),
            size: size.into(),
            properties,
        };
        Ok(Map::new(&name, cells, objects.into_iter().map(object).collect()))
    }
}
