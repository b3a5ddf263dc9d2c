//! The terrain table.

use serde::{Deserialize, Serialize};

use super::{Extra, Row, Tables, TerrainId};
use crate::map::Map;

/// A row of the terrain table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TerrainRow {
    /// The text by which scenarios and maps refer to it.
    pub id: String,
    /// The name shown.
    pub name: String,
    /// What the speed of a walker on it is multiplied by.
    pub speed: f32,
    /// Whether only flyers can cross it.
    pub stops_walkers: bool,
    /// Whether bullets end in it, and skills cannot be aimed through it.
    pub stops_shots: bool,
    /// Whether it hides what is behind it.
    pub stops_sight: bool,
    /// Users' own columns.
    pub extra: Extra,
}

impl Default for TerrainRow {
    fn default() -> Self {
        let (id, name, stops_walkers, stops_shots, stops_sight, extra) = Default::default();
        Self { id, name, speed: 1.0, stops_walkers, stops_shots, stops_sight, extra }
    }
}

impl Row for TerrainRow {
    type Id = TerrainId;

    fn key(&self) -> &str {
        &self.id
    }
}

impl Tables {
    /// The row of a cell's terrain, if it has any. This scans the table.
    pub fn terrain_at(&self, map: &Map, x: i32, y: i32) -> Option<&TerrainRow> {
        self.terrain.get(self.terrain.find(&map.terrain_at(x, y)?.name)?)
    }

    /// Has each kind of terrain on a map do what its row says. A battle does this as it starts.
    ///
    /// # Errors
    /// The name of a kind that has no row. The others are defined all the same.
    pub fn define_terrain(&self, map: &mut Map) -> Result<(), String> {
        let mut missing = None;
        map.define_terrain(|kind| match self.terrain.find(&kind.name) {
            Some(id) => {
                let row = &self.terrain[id];
                (kind.speed, kind.stops_walkers) = (row.speed, row.stops_walkers);
                (kind.stops_shots, kind.stops_sight) = (row.stops_shots, row.stops_sight);
            }
            None => missing = Some(kind.name.clone()),
        });
        missing.map_or(Ok(()), Err)
    }
}
