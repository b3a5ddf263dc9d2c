//! `retick check`

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use retick_battle::data::Tables;
use retick_battle::{Loader, Problem, Problems, Setup, SheetText, TableFiles};
use serde::Serialize;

use crate::console::{Console, count};
use crate::diagnosis;
use crate::failure::Failure;

/// List every mistake in a folder of tables or a scenario, and the fights in it that cannot work
#[derive(clap::Args)]
#[command(after_help = "Example:\n  retick check my-game/tables")]
pub(crate) struct Args {
    /// A folder of tables, a workbook that holds them all, or a folder from `init`, whose scenarios
    /// are checked too. A scenario's TOML file is checked with its tables and its map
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
    } else if is_scenario(&path) || Setup::is_packed_file(&path) {
        let mut findings = Findings::default();
        let digests = check_scenario(&path, &mut findings);
        console.report(&SoundScenario { digests, warnings: findings.without_errors(console)? })
    } else {
        check_folder(&path, console)
    }
}

fn is_scenario(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
}

fn check_folder(path: &Path, console: &Console) -> Result<(), Failure> {
    let files = TableFiles::load(path)?;
    let (of_files, of_fights) = (files.warnings.clone(), diagnosis::of_tables(&files, path));
    let (mut findings, mut scenarios) = (Findings { of_files, of_fights }, Vec::new());
    for file in scenarios_in(&path.join("scenarios"))? {
        let digests = check_scenario(&file, &mut findings);
        scenarios.push(Listed { file: file.display().to_string(), digests });
    }
    console.report(&SoundTables {
        digest: format!("{:016x}", files.tables.digest()),
        tables: files.as_read(),
        scenarios,
        warnings: findings.without_errors(console)?,
        bound: &files.tables,
    })
}

/// The scenarios of a folder in the order of their names, without editors' hidden copies.
fn scenarios_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut files: Vec<_> = (folder.read_dir())
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(|error| Failure::file(folder, format_args!("cannot be read: {error}")))?;
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    files.retain(|file: &PathBuf| is_scenario(file) && !file.file_name().is_some_and(is_hidden));
    files.sort();
    Ok(files)
}

/// Adds a scenario's errors and warnings to `findings`. After an error the digests are blank.
fn check_scenario(path: &Path, findings: &mut Findings) -> Digests {
    let checked = Loader::new().load(path).and_then(|setup| {
        findings.of_files.merge(setup.warnings.clone());
        let [digest, scenario_digest, map_digest] =
            [setup.tables.digest(), setup.scenario.digest(), setup.map.digest()]
                .map(|digest| format!("{digest:016x}"));
        // Only placing the units shows whether the map has room for them.
        setup.clone().start().map_err(|error| Problem::in_file(path, error))?;
        let of_fights = diagnosis::with_trial(&setup, path);
        findings.of_fights.merge(of_fights.map_err(|error| Problem::in_file(path, error))?);
        Ok(Digests { digest, scenario_digest, map_digest })
    });
    checked.map_err(|problems| findings.of_files.merge(problems)).unwrap_or_default()
}

#[derive(Default)]
struct Findings {
    of_files: Problems,
    /// What cannot work, though it can be read.
    of_fights: Problems,
}

impl Findings {
    /// Fails if there is an error, and otherwise tells the warnings and gives them back.
    fn without_errors(self, console: &Console) -> Result<Warnings, Failure> {
        let (mut all, cannot_work) = (self.of_files, self.of_fights.iter().count());
        all.merge(self.of_fights);
        if all.error_count() > 0 {
            return Err(all.into());
        }
        console.warn(&all);
        Ok(Warnings { warnings: all.iter().cloned().collect(), cannot_work })
    }
}

#[derive(Serialize)]
struct Warnings {
    warnings: Vec<Problem>,
    /// How many of them are about fights that cannot work.
    cannot_work: usize,
}

impl Warnings {
    /// `whole` is what was checked.
    fn verdict(&self, whole: &str) -> String {
        match self.cannot_work {
            0 => format!("No mistakes in {whole}."),
            things => format!("{} cannot work in {whole}.", count(things, "thing")),
        }
    }
}

#[derive(Default, Serialize)]
struct Digests {
    /// Of the tables.
    digest: String,
    scenario_digest: String,
    map_digest: String,
}

#[derive(Serialize)]
struct Listed {
    file: String,
    #[serde(flatten)]
    digests: Digests,
}

#[derive(Serialize)]
struct SoundTables<'a, T> {
    digest: String,
    tables: T,
    scenarios: Vec<Listed>,
    #[serde(flatten)]
    warnings: Warnings,
    #[serde(skip)]
    bound: &'a Tables,
}

impl<T> fmt::Display for SoundTables<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tables { characters, skills, effects, buffs, items, loot, quests, .. } = self.bound;
        let mut sizes = vec![
            count(characters.len(), "character"),
            count(skills.len(), "skill"),
            count(effects.len(), "effect"),
            count(buffs.len(), "buff"),
            count(items.len(), "item"),
            count(loot.len(), "loot table"),
            count(quests.len(), "quest"),
        ];
        if !self.bound.terrain.is_empty() {
            sizes.push(count(self.bound.terrain.len(), "terrain type"));
        }
        if !self.scenarios.is_empty() {
            sizes.push(count(self.scenarios.len(), "scenario"));
        }
        write!(f, "{}\ndigest {}", self.warnings.verdict(&sizes.join(", ")), self.digest)
    }
}

#[derive(Serialize)]
struct SoundScenario {
    #[serde(flatten)]
    digests: Digests,
    #[serde(flatten)]
    warnings: Warnings,
}

impl fmt::Display for SoundScenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Digests { digest, scenario_digest, map_digest } = &self.digests;
        writeln!(f, "{}", self.warnings.verdict("the scenario, its tables or its map"))?;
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
