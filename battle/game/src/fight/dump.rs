//! `--dump`: the living units, one JSON object a line.

use std::path::Path;

use retick_battle::Battle;
use serde::Serialize;

use super::outputs;
use crate::failure::Failure;

#[derive(Serialize)]
struct Line<'a> {
    id: u64,
    team: u8,
    x: f32,
    y: f32,
    health: i32,
    character: &'a str,
}

pub(super) fn write(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let mut lines = Vec::new();
    for unit in battle.units() {
        let [x, y] = unit.position().to_array();
        let (id, team, health) = (unit.id().to_bits(), unit.team().0, unit.health().current);
        serde_json::to_writer(
            &mut lines,
            &Line { id, team, x, y, health, character: &unit.row().id },
        )?;
        lines.push(b'\n');
    }
    outputs::write(path, &lines)
}
