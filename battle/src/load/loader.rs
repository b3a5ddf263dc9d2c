//! Gathers a scenario with its tables and its map.

use std::path::{Path, PathBuf};

use super::scenario::{Document, MapChoice};
use super::{TableFiles, built_in, built_in_scenarios};
use crate::data::{Scenario, Tables};
use crate::map::{Map, MapError};
use crate::problem::{Problem, Problems, nearest};
use crate::{Battle, BattleError, sheet};

/// All that a battle is built from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// Who stands where, and how the fight ends.
    pub scenario: Scenario,
    /// The tables that the scenario refers to.
    pub tables: Tables,
    /// The ground.
    pub map: Map,
    /// What in the files deserves a second look.
    pub warnings: Problems,
    /// The files and folders that it was read from, to watch for changes. Built-in ones have none.
    pub files: Vec<PathBuf>,
}

impl Setup {
    /// A setup from parts that were made in code. [`Loader`] reads one from files.
    pub fn new(scenario: Scenario, tables: Tables, map: Map) -> Self {
        Self { scenario, tables, map, warnings: Problems::default(), files: Vec::new() }
    }

    /// Builds the battle, ready for its first step.
    ///
    /// # Errors
    ///
    /// If a value of the tables or the scenario is out of range or refers to nothing, a spawn
    /// stands in a wall, or the map has no room for the units.
    pub fn start(self) -> Result<Battle, BattleError> {
        Battle::new(self.scenario, self.tables, self.map)
    }
}

/// Reads a scenario with its tables and its map, and lets the caller replace parts of it.
///
/// ```
/// let setup = retick_battle::Loader::new().units(500).seed(7).load("stress")?;
/// assert!(setup.tables.characters.find("archer").is_some());
/// # Ok::<(), retick_battle::Problems>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    pub(super) tables: Option<PathBuf>,
    pub(super) map: Option<PathBuf>,
    pub(super) collision_layer: Option<String>,
    pub(super) units: Option<u32>,
    pub(super) seed: Option<u64>,
}

/// Where the files that a scenario names are looked for.
#[derive(Clone, Copy)]
enum Base<'a> {
    BuiltIn,
    Folder(&'a Path),
}

impl Loader {
    /// A loader that replaces nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses the tables in this folder or workbook, whichever the scenario names.
    pub fn tables(self, path: impl Into<PathBuf>) -> Self {
        Self { tables: Some(path.into()), ..self }
    }

    /// Uses this Moving AI or Tiled map, whichever the scenario names.
    pub fn map(self, path: impl Into<PathBuf>) -> Self {
        Self { map: Some(path.into()), ..self }
    }

    /// Takes the walls of a Tiled map from the layer with this name.
    pub fn collision_layer(self, name: impl Into<String>) -> Self {
        Self { collision_layer: Some(name.into()), ..self }
    }

    /// Sets the size of the scenario's generated armies. One with none gives a warning.
    pub fn units(self, units: u32) -> Self {
        Self { units: Some(units), ..self }
    }

    /// Sets the seed of every random roll.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Reads the built-in scenario with this name, or else the TOML file at this path.
    ///
    /// # Errors
    ///
    /// Every mistake in the scenario, its tables and its map.
    pub fn load(&self, scenario: impl AsRef<Path>) -> Result<Setup, Problems> {
        let path = scenario.as_ref();
        let file = path.display().to_string();
        if built_in_scenarios().any(|name| name == file) {
            let file = format!("{file}.toml");
            let text = built_in::text(&file).unwrap_or_default();
            return self.gather(&file, text, Base::BuiltIn, Problems::default());
        }
        if path.extension().is_none() && !path.exists() {
            let names = built_in_scenarios().collect::<Vec<_>>().join(", ");
            let message = format!("is neither a file nor a built-in scenario ({names})");
            let near = nearest(&file, built_in_scenarios());
            return Err(Problem::new(&file, message).suggesting(near).into());
        }
        let mut problems = Problems::default();
        let text = sheet::decode(&file, &sheet::read_file(path)?, &mut problems)?;
        let base = Base::Folder(path.parent().unwrap_or(path));
        let mut setup = self.gather(&file, &text, base, problems)?;
        setup.files.insert(0, path.to_owned());
        Ok(setup)
    }

    /// Reads a scenario from TOML text. The files that it names are looked for beside `path`,
    /// which also stands for the text in messages.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn parse(&self, path: impl AsRef<Path>, text: &str) -> Result<Setup, Problems> {
        let path = path.as_ref();
        let base = Base::Folder(path.parent().unwrap_or(path));
        self.gather(&path.display().to_string(), text, base, Problems::default())
    }

    fn gather(
        &self,
        file: &str,
        text: &str,
        base: Base<'_>,
        so_far: Problems,
    ) -> Result<Setup, Problems> {
        let mut document = Document::parse(file, text, so_far)?;
        match (self.units, &mut document.units) {
            (Some(wanted), Some(units)) => *units = wanted,
            (Some(_), None) => {
                let message = "has no `[armies]`, so the number of units cannot be chosen";
                document.report(Problem::new(file, message).into_warning());
            }
            (None, _) => {}
        }
        let mut files = Vec::new();
        let tables = self.read_tables(&document, base, &mut files);
        let map = self.read_map(file, &document, base, &mut files);
        let (mut scenario, problems) = document.bind(tables.as_ref(), map.as_ref());
        scenario.seed = self.seed.unwrap_or(scenario.seed);
        if scenario.name.is_empty() {
            scenario.name = Path::new(file).file_stem().unwrap_or_default().display().to_string();
        }
        match problems.finish((tables, map))? {
            ((Some(tables), Some(map)), warnings) => {
                Ok(Setup { scenario, tables, map, warnings, files })
            }
            (_, problems) => Err(problems),
        }
    }

    fn read_tables(
        &self,
        document: &Document,
        base: Base<'_>,
        files: &mut Vec<PathBuf>,
    ) -> Option<Tables> {
        let path = match (&self.tables, &document.tables, base) {
            (Some(path), ..) => path.clone(),
            (None, Some(name), Base::Folder(folder)) => beside(folder, name),
            _ => return Some(Tables::built_in()),
        };
        files.push(path.clone());
        let (tables, problems) = match TableFiles::load(path) {
            Ok(files) => (Some(files.tables), files.warnings),
            Err(problems) => (None, problems),
        };
        document.report_all(problems);
        tables
    }

    fn read_map(
        &self,
        file: &str,
        document: &Document,
        base: Base<'_>,
        files: &mut Vec<PathBuf>,
    ) -> Option<Map> {
        let layer = self.collision_layer.as_deref().or(document.collision_layer.as_deref());
        let mut load = |path: PathBuf| {
            let map = Map::load(&path, layer);
            files.push(path);
            map
        };
        let map = match (&self.map, &document.map, base) {
            (Some(path), ..) => load(path.clone()),
            (None, MapChoice::File(name), Base::Folder(folder)) => load(beside(folder, name)),
            (None, MapChoice::File(name), Base::BuiltIn) => {
                let text = built_in::text(name).unwrap_or_default();
                Map::from_moving_ai(name.trim_start_matches("../maps/"), text.as_bytes())
            }
            (None, &MapChoice::Open { width, height }, _) => Map::empty(width, height),
            (None, MapChoice::Unreadable, _) => return None,
            (None, MapChoice::Unnamed, _) => match document.units {
                Some(units) => Map::stress(units as usize),
                None => {
                    document.report(Problem::new(file, "has no `map`"));
                    return None;
                }
            },
        };
        map.map_err(|error| document.report(map_problem(&error))).ok()
    }
}

/// A path written in a scenario, on Windows or elsewhere.
fn beside(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/"))
}

fn map_problem(error: &MapError) -> Problem {
    Problem {
        row: error.line().map(|line| line as u32),
        ..Problem::new(error.file(), error.cause())
    }
}
