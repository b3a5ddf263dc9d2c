//! Gathers a scenario with its tables and its map, as rows.

use std::path::{Path, PathBuf};

use super::scenario::{MapChoice, ScenarioFile};
use crate::built_in::{self, built_in_scenarios};
use crate::origins::{Origins, ScenarioText};
use crate::problem::{Problem, Problems, nearest, quoted};
use crate::resize::resize;
use crate::sheet;
use crate::tables::{CellEdit, TableFiles};
use retick_battle_model::data::{Scenario, Tables, limits};
use retick_battle_model::map::{Files, Legend, Map, MapError, MapFile, TerrainKind};

/// The largest scenario file. Its text has a lower limit, whatever its encoding.
const MAX_FILE_MIB: u64 = 16;

/// Where the files are, and what replaces parts of the scenario.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The disk, or files in memory.
    pub files: Files,
    /// A folder or a workbook to take the tables from.
    pub tables: Option<PathBuf>,
    /// Cells of the tables that are read otherwise than their files have them.
    pub cells: Vec<CellEdit>,
    /// A file to take the map from.
    pub map: Option<PathBuf>,
    /// The layer of a Tiled map that holds its walls.
    pub collision_layer: Option<String>,
    /// The size of the scenario's generated armies, or else of the squads that players own.
    pub units: Option<u32>,
    /// The seed of every random roll.
    pub seed: Option<u64>,
}

/// What was read, and found sound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Content {
    /// Who stands where, and how the fight ends.
    pub scenario: Scenario,
    /// The tables that the scenario refers to.
    pub tables: Tables,
    /// The ground.
    pub map: Map,
    /// What in the files deserves a second look.
    pub warnings: Problems,
    /// The files and folders on the disk that it came from.
    pub files: Vec<PathBuf>,
    /// Where in those files each part was written.
    pub origins: Origins,
}

impl Options {
    /// Reads the built-in scenario with this name, or else the TOML file at this path.
    ///
    /// # Errors
    /// Every mistake in the scenario, its tables and its map.
    pub fn load(&self, path: &Path) -> Result<Content, Problems> {
        let (files, file) = (&self.files, path.display().to_string());
        if built_in_scenarios().any(|name| name == file) {
            let file = format!("{file}.toml");
            let text = built_in::text(&file).unwrap_or_default();
            return Gatherer { is_built_in: true, ..Gatherer::new(self, file.as_ref()) }.read(text);
        }
        if path.extension().is_none() && !files.is_file(path) && !files.is_dir(path) {
            let names = built_in_scenarios().collect::<Vec<_>>().join(", ");
            let message = format!("is neither a file nor a built-in scenario ({names})");
            let near = nearest(&file, built_in_scenarios());
            return Err(Problem::new(&file, message).suggesting(near).into());
        }
        let bytes =
            files.read(path, MAX_FILE_MIB).map_err(|error| Problem::in_file(path, error))?;
        let mut gatherer = Gatherer::new(self, path);
        gatherer.used.push(path.to_owned());
        let guessed = sheet::guess_encoding([&*bytes]);
        let text = sheet::decode(&file, &bytes, guessed, &mut gatherer.problems)?;
        gatherer.read(&text)
    }

    /// Reads a scenario from text, as if it were the file at `path`.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn parse(&self, path: &Path, text: &str) -> Result<Content, Problems> {
        Gatherer::new(self, path).read(text)
    }

    /// Gives a scenario the chosen seed and number of units. If it has no units to scale, this gives a
    /// warning about the file at `path`.
    pub fn adjust(&self, scenario: &mut Scenario, path: &Path) -> Option<Problem> {
        scenario.seed = self.seed.unwrap_or(scenario.seed);
        let message = "has no `[armies]` and no squads with an `owner`, so the number of units \
                       cannot be chosen";
        (!resize(scenario, self.units?)).then(|| Problem::in_file(path, message).into_warning())
    }
}

struct Gatherer<'a> {
    options: &'a Options,
    /// The scenario's file.
    path: &'a Path,
    is_built_in: bool,
    used: Vec<PathBuf>,
    origins: Origins,
    problems: Problems,
}

impl<'a> Gatherer<'a> {
    fn new(options: &'a Options, path: &'a Path) -> Self {
        let (used, origins, problems) = Default::default();
        Self { options, path, is_built_in: false, used, origins, problems }
    }

    fn read(mut self, text: &str) -> Result<Content, Problems> {
        let (options, name) = (self.options, self.path.display().to_string());
        let mut file = match ScenarioFile::parse(&name, text) {
            Ok(file) => file,
            Err(problems) => {
                self.problems.append(problems);
                return Err(self.problems);
            }
        };
        file.has_other_map = options.map.is_some();
        let (tables, mut map) = (self.tables(&mut file), self.map(&file));
        if let Some((tables, map)) = tables.as_ref().zip(map.as_mut()) {
            self.define_terrain(&file, tables, map);
        }
        let (mut scenario, problems) = file.bind(tables.as_ref(), map.as_ref());
        self.problems.append(problems);
        if let Some(warning) = options.adjust(&mut scenario, self.path) {
            self.problems.push(warning);
        }
        if scenario.name.is_empty() {
            scenario.name = self.path.file_stem().unwrap_or_default().display().to_string();
        }
        let (text, has_other_map) = (text.to_owned(), options.map.is_some());
        let written = Some(ScenarioText { file: name, text, has_other_map }.into());
        let origins = Origins { scenario: written, ..self.origins };
        let files = if options.files.is_disk() { self.used } else { Vec::new() };
        match self.problems.finish((tables, map))? {
            ((Some(tables), Some(map)), warnings) => {
                Ok(Content { scenario, tables, map, warnings, files, origins })
            }
            (_, problems) => Err(problems),
        }
    }

    fn define_terrain(&mut self, file: &ScenarioFile, tables: &Tables, map: &mut Map) {
        // An id that is no row is reported at its line of the scenario.
        tables.define_terrain(map).ok();
        for (mark, id) in file.terrain.iter().take(TerrainKind::MOST) {
            if !map.terrain_kinds().iter().any(|kind| kind.name == *id) {
                let (mark, id) = (quoted(mark), quoted(id));
                self.warn(&format!(
                    "names {mark} as {id}, but no cell of the map has that terrain"
                ));
            }
        }
    }

    fn warn(&mut self, message: &str) {
        self.problems.push(Problem::in_file(self.path, message).into_warning());
    }

    fn tables(&mut self, file: &mut ScenarioFile) -> Option<Tables> {
        let path = match (&self.options.tables, &file.tables) {
            (Some(path), _) => path.clone(),
            _ if self.is_built_in => return self.accept(built_in::tables(&self.options.cells)),
            (None, Some(name)) => Files::beside(self.path, name),
            (None, None) => {
                file.unread_tables = self.tables_nearby().map(|name| {
                    format!(
                        "the scenario has no `tables` key, so it uses the built-in tables; to use \
                         those beside it, start it with `tables = \"{name}\"`"
                    )
                });
                file.unread_tables.iter().for_each(|cause| self.warn(cause));
                return self.accept(built_in::tables(&self.options.cells));
            }
        };
        let read = TableFiles::load_edited(&self.options.files, &path, &self.options.cells);
        self.used.push(path);
        self.accept(read)
    }

    /// The tables, or else `None` with their problems noted.
    fn accept(&mut self, read: Result<TableFiles, Problems>) -> Option<Tables> {
        let files = read.map_err(|problems| self.problems.append(problems)).ok()?;
        self.used.extend(files.files);
        self.problems.append(files.warnings);
        self.origins = files.origins;
        Some(files.tables)
    }

    /// The way from the scenario to tables that its author probably means it to use.
    fn tables_nearby(&self) -> Option<&'static str> {
        let (files, beside) = (&self.options.files, |name: &str| Files::beside(self.path, name));
        let holds_tables = |folder: &str, file: &Path| {
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            // Beside the scenario itself, a workbook could be anything.
            ["csv", "tsv", "txt", "xlsx", "xlsm"]
                .iter()
                .any(|end| name == format!("characters.{end}"))
                || name == "tables.xlsx"
                || folder != "." && name.ends_with(".xlsx")
        };
        ["tables", "../tables", "."].into_iter().find(|folder| {
            let inside = files.list(&beside(folder)).unwrap_or_default();
            inside.iter().any(|file| holds_tables(folder, file))
        })
    }

    fn map(&mut self, file: &ScenarioFile) -> Option<Map> {
        let Options { files, collision_layer, units, .. } = self.options;
        let layer = collision_layer.as_deref().or(file.collision_layer.as_deref());
        let legend = &Legend::new(file.terrain.iter().map(|(mark, id)| (&**mark, &**id)));
        let mut load = |path: PathBuf| {
            let read = MapFile::load_with(files, &path, layer, legend);
            self.used.push(path);
            read
        };
        let read = match (&self.options.map, &file.map, file.units) {
            (Some(path), ..) => load(path.clone()),
            (None, MapChoice::File(name), _) if self.is_built_in => {
                let (text, name) = (built_in::text(name)?, name.trim_start_matches("../maps/"));
                MapFile::load_with(&Files::in_memory([(name, text)]), name, None, legend)
            }
            (None, MapChoice::File(name), _) => load(Files::beside(self.path, name)),
            (None, MapChoice::Open(map), _) => return map.as_deref().cloned(),
            // The check of the scenario reports that number, at its line.
            (None, MapChoice::Unnamed, Some(own)) if own > limits::UNITS => return None,
            (None, MapChoice::Unnamed, Some(own)) => {
                Map::obstacle_field("stress", units.unwrap_or(own) as usize).map(MapFile::from)
            }
            (None, MapChoice::Unnamed, None) => {
                self.problems.push(Problem::in_file(self.path, "has no `map`"));
                return None;
            }
        };
        let read = read.map_err(|error| self.problems.push(map_problem(&error))).ok()?;
        read.warnings.iter().for_each(|it| self.problems.push(map_problem(it).into_warning()));
        self.used.extend(read.linked);
        Some(read.map)
    }
}

fn map_problem(error: &MapError) -> Problem {
    let row = error.line().map(|line| line as u32);
    Problem { row, ..Problem::new(error.file(), error.cause()) }
}
