//! `retick check`

use std::fmt;
use std::path::{Path, PathBuf};

use retick_battle::data::Tables;
use retick_battle::{Loader, Problem, SheetText, TableFiles};
use serde::Serialize;

use crate::console::{Console, count};
use crate::failure::Failure;

/// Read a folder of tables, and list every mistake in them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  retick check my-game/tables")]
pub(crate) struct Args {
    /// A folder of tables, a folder from `init`, or a workbook that holds them all. A scenario's
    /// TOML file is checked with its tables and its map
    #[arg(value_name = "DIR")]
    path: PathBuf,
    /// Show the cells of one CSV file or workbook as they are read, whatever it holds
    #[arg(long)]
    cells: bool,
}

pub(crate) fn run(Args { path, cells }: Args, console: &Console) -> Result<(), Failure> {
    if cells {
        let (sheets, warnings) = SheetText::load(&path)?;
        console.warn(&warnings);
        console.report(&Cells { sheets })
    } else if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) {
        check_scenario(&path, console)
    } else {
        let files = TableFiles::load(&path)?;
        console.warn(&files.warnings);
        console.report(&SoundTables {
            digest: format!("{:016x}", files.tables.digest()),
            tables: files.as_read(),
            warnings: files.warnings.iter().collect(),
            bound: &files.tables,
        })
    }
}

fn check_scenario(path: &Path, console: &Console) -> Result<(), Failure> {
    let setup = Loader::new().load(path)?;
    console.warn(&setup.warnings);
    // Only placing the units shows whether the map has room for them.
    setup.clone().start()?;
    console.report(&SoundScenario {
        digest: format!("{:016x}", setup.tables.digest()),
        scenario_digest: format!("{:016x}", setup.scenario.digest()),
        map_digest: format!("{:016x}", setup.map.digest()),
        warnings: setup.warnings.iter().collect(),
    })
}

#[derive(Serialize)]
struct SoundTables<'a, T> {
    digest: String,
    tables: T,
    warnings: Vec<&'a Problem>,
    #[serde(skip)]
    bound: &'a Tables,
}

impl<T> fmt::Display for SoundTables<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tables { characters, skills, effects, buffs, items, loot, quests, .. } = self.bound;
        let sizes = [
            count(characters.len(), "character"),
            count(skills.len(), "skill"),
            count(effects.len(), "effect"),
            count(buffs.len(), "buff"),
            count(items.len(), "item"),
            count(loot.len(), "loot table"),
            count(quests.len(), "quest"),
        ];
        write!(f, "No mistakes in {}.\ndigest {}", sizes.join(", "), self.digest)
    }
}

#[derive(Serialize)]
struct SoundScenario<'a> {
    digest: String,
    scenario_digest: String,
    map_digest: String,
    warnings: Vec<&'a Problem>,
}

impl fmt::Display for SoundScenario<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { digest, scenario_digest, map_digest, .. } = self;
        writeln!(f, "No mistakes in the scenario, its tables or its map.")?;
        write!(f, "digests: scenario {scenario_digest}, tables {digest}, map {map_digest}")
    }
}

#[derive(Serialize)]
struct Cells {
    sheets: Vec<SheetText>,
}

impl fmt::Display for Cells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for SheetText { name, columns, rows, .. } in &self.sheets {
            if let Some(name) = name {
                writeln!(f, "sheet {name:?}")?;
            }
            [columns].into_iter().chain(rows).try_for_each(|cells| writeln!(f, "{cells:?}"))?;
        }
        write!(f, "{}", count(self.sheets.iter().map(|sheet| sheet.rows.len()).sum(), "row"))
    }
}
