//! Rows of the terrain table.

use super::cells::Cells;
use super::keys::Keys;
use crate::names::choices;
use retick_battle_model::data::TerrainRow;

#[derive(Clone, Copy, PartialEq)]
enum Stopped {
    Walkers,
    Shots,
    Sight,
}

choices! {
    Stopped { "walkers" => Walkers, "shots" => Shots, "sight" => Sight }
}

pub(super) fn terrain(id: String, cells: &mut Cells<'_>, _: &Keys) -> TerrainRow {
    let stops: Vec<Stopped> = cells.choices("stops");
    filled!(TerrainRow {
        name: cells.text("name").unwrap_or_else(|| id.clone()),
        id,
        speed: cells.real("speed").unwrap_or(1.0),
        stops_walkers: stops.contains(&Stopped::Walkers),
        stops_shots: stops.contains(&Stopped::Shots),
        stops_sight: stops.contains(&Stopped::Sight),
        extra: cells.extra(),
    })
}
