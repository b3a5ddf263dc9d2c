//! The tables, maps and scenarios that are compiled in.

use std::sync::Arc;

use super::{CellEdit, TableFiles};
use crate::problem::Problems;

macro_rules! embed {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../content/", $path)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "tables/characters.csv",
    "tables/skills.csv",
    "tables/effects.csv",
    "tables/buffs.csv",
    "tables/items.csv",
    "tables/loot.csv",
    "tables/quests.csv",
    "tables/terrain.csv",
    "maps/arena.map",
    "maps/dungeon.map",
    "maps/gallery.map",
    "maps/river.map",
    "scenarios/stress.toml",
    "scenarios/brawl.toml",
    "scenarios/dungeon.toml",
    "scenarios/standstill.toml",
    "scenarios/frontier.toml",
    "scenarios/war.toml",
];

/// Each built-in table, map and scenario: its path within a content folder, and its text.
pub fn built_in_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().copied()
}

/// The names of the built-in scenarios.
pub fn built_in_scenarios() -> impl Iterator<Item = &'static str> {
    built_in_files().filter_map(|(path, _)| path.strip_prefix("scenarios/")?.strip_suffix(".toml"))
}

/// The text of a file, by its path from the folder of the scenarios.
pub(super) fn text(path: &str) -> Option<&'static str> {
    let path = path.strip_prefix("../").map_or_else(|| format!("scenarios/{path}"), str::to_owned);
    built_in_files().find(|(name, _)| *name == path).map(|(_, text)| text)
}

/// The default tables, which the built-in scenarios use.
#[cfg(feature = "csv")]
pub fn built_in_tables() -> retick_battle_model::data::Tables {
    tables(&[]).expect("a test reads the built-in tables").tables
}

/// Fails only in a build that reads no CSV.
pub(super) fn tables(edits: &[CellEdit]) -> Result<TableFiles, Problems> {
    let tables = built_in_files().filter(|(path, _)| path.starts_with("tables/"));
    let tables: Vec<_> = tables.map(|(path, text)| (path, text.as_bytes())).collect();
    let mut files = TableFiles::from_bytes_edited(&tables, edits)?;
    for (source, _) in Arc::make_mut(&mut files.origins.rows).iter_mut().flatten() {
        source.file.insert_str(0, "built-in ");
    }
    Ok(files)
}
