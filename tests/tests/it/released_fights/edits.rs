//! The first release's tables, as a designer might change them.

use std::fs;
use std::path::Path;

use retick::digest;
use retick_battle::data::Tables;
use retick_battle::{Battle, Loader, TableFiles};
use tempfile::TempDir;

use super::file;

const TABLES: [&str; 7] = ["characters", "skills", "effects", "buffs", "items", "loot", "quests"];

/// A copy of the tables.
pub(super) struct Edits(TempDir);

fn id(line: &str) -> &str {
    line.split(',').next().unwrap()
}

impl Edits {
    pub(super) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for name in TABLES.map(|table| format!("{table}.csv")) {
            fs::copy(file("game/tables").join(&name), folder.path().join(&name)).unwrap();
        }
        Self(folder)
    }

    /// Changes the lines of a table, with its header first.
    pub(super) fn lines(self, table: &str, edit: impl FnOnce(&mut Vec<String>)) -> Self {
        let path = self.0.path().join(format!("{table}.csv"));
        let mut lines = fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
        edit(&mut lines);
        fs::write(path, lines.join("\n") + "\n").unwrap();
        self
    }

    /// Puts the rows of every table in an order that follows from `seed`, among new ones.
    pub(super) fn shuffled(self, seed: u64) -> Self {
        let rank = |line: &String| digest(format!("{seed} {}", id(line)).as_bytes());
        TABLES.into_iter().fold(self, |edits, table| {
            edits.lines(table, |lines| {
                let copied = lines[1..].iter().filter(|line| rank(line) % 3 == 0);
                let padding: Vec<_> = copied.map(|line| format!("spare_{line}")).collect();
                lines.extend(padding);
                lines[1..].sort_by_key(rank);
            })
        })
    }

    pub(super) fn tables(&self) -> Tables {
        TableFiles::load(self.0.path()).unwrap_or_else(|problems| panic!("{problems}")).tables
    }

    pub(super) fn loader(&self) -> Loader {
        Loader::new().tables(self.0.path()).seed(3)
    }

    pub(super) fn battle(&self, scenario: impl AsRef<Path>) -> Battle {
        let loader = if scenario.as_ref().ends_with("stress.toml") {
            self.loader().units(200)
        } else {
            self.loader()
        };
        let setup = loader.load(file("").join(scenario));
        let mut battle = setup.unwrap_or_else(|problems| panic!("{problems}")).start().unwrap();
        battle.schedule_mut().set_threads(1).unwrap();
        battle
    }
}
