//! `--dump`: the living units, one JSON object a line.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use retick_battle::Battle;
use serde::Serialize;

use super::outputs::unwritable;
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
    let write = || -> io::Result<()> {
        let mut out = BufWriter::new(File::create(path)?);
        for unit in battle.units() {
            let [x, y] = unit.position().to_array();
            let (id, team, health) = (unit.id().to_bits(), unit.team().0, unit.health().current);
            serde_json::to_writer(
                &mut out,
                &Line { id, team, x, y, health, character: &unit.row().id },
            )?;
            writeln!(out)?;
        }
        out.flush()
    };
    match write() {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(unwritable(path, error)),
        _ => Ok(()),
    }
}
