//! Finds which file, or which sheet of a workbook, holds each table.

use std::path::{Path, PathBuf};

use super::schema::{CHARACTERS, SCHEMAS, Schema, TERRAIN, WAS};
use crate::problem::{Problem, Problems, misspelling_of, nearest, quoted};
use crate::sheet::{self, Budget, Grid, MAX_FOLDER_MIB, Sheet, canonical_name};
use retick_battle_model::map::Files;

const MAX_FILES: usize = 256;
const TEXT_FILES: [&str; 3] = ["csv", "tsv", "txt"];
const WORKBOOKS: [&str; 2] = ["xlsx", "xlsm"];
const OTHER_WORKBOOKS: [&str; 4] = ["xls", "xlsb", "ods", "numbers"];
/// Columns with these names hold remarks, like those whose names start with `#`.
const REMARKS: [&str; 7] = ["note", "notes", "comment", "comments", "remark", "remarks", "备注"];

#[derive(Default)]
pub(super) enum Found {
    #[default]
    Absent,
    /// There is a file for it, and what is wrong with the file has been reported.
    Unreadable,
    Sheet(Sheet),
}

impl Found {
    pub(super) fn sheet(&self) -> Option<&Sheet> {
        if let Self::Sheet(sheet) = self { Some(sheet) } else { None }
    }
}

/// The tables of the files that have been added so far.
#[derive(Default)]
pub(super) struct Folder {
    /// The sheet for each of [`SCHEMAS`].
    pub(super) found: [Found; 8],
    /// The cells of those sheets.
    kept: Budget,
    /// The files that were read from a folder.
    pub(super) files: Vec<PathBuf>,
}

pub(super) fn table_named(name: &str) -> Option<usize> {
    let name = canonical_name(name);
    SCHEMAS.iter().position(|schema| schema.name == name)
}

/// A file's name without its folder and ending, and the ending in lower case.
fn parts(path: &Path) -> (String, String) {
    let text =
        |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    (text(path.file_stem()), text(path.extension()).to_lowercase())
}

impl Folder {
    /// Reads the tables in a folder, or in its subfolder `tables`, or in one workbook.
    pub(super) fn read(
        files: &Files,
        path: &Path,
        problems: &mut Problems,
    ) -> Result<Self, Problem> {
        let (mut folder, mut contents, mut size) = (Self::default(), Vec::new(), 0);
        for path in files_at(files, path)? {
            let file = path.display().to_string();
            let (stem, ending) = parts(&path);
            let table = table_named(&stem);
            let bytes = if WORKBOOKS.contains(&&*ending) || table.is_some() {
                if OTHER_WORKBOOKS.contains(&&*ending) {
                    Err(Problem::new(
                        &file,
                        "is in a format that is not read; save it as .xlsx or CSV",
                    ))
                } else {
                    sheet::read(files, &path)
                }
            } else {
                if ending != "txt" {
                    problems.push(not_a_table(&file, &stem));
                }
                continue;
            };
            match bytes {
                Ok(bytes) => {
                    size += bytes.len() as u64;
                    check_size(&file, size)?;
                    contents.push((file, bytes));
                    folder.files.push(path);
                }
                Err(problem) => {
                    problems.push(problem);
                    folder.give_up_on(table);
                }
            }
        }
        let contents: Vec<_> = contents.iter().map(|(file, bytes)| (&**file, &**bytes)).collect();
        folder.add(&contents, problems)?;
        if matches!(folder.found[CHARACTERS], Found::Absent) {
            let message = "has no characters table: no characters.csv, no characters.xlsx and no \
                           sheet of that name";
            problems.push(Problem::in_file(path, message));
            folder.found[CHARACTERS] = Found::Unreadable;
        }
        Ok(folder)
    }

    /// After a file fails, a table that it may have held must not count as empty.
    fn give_up_on(&mut self, table: Option<usize>) {
        for (at, found) in self.found.iter_mut().enumerate() {
            if matches!(found, Found::Absent) && table.is_none_or(|table| table == at) {
                *found = Found::Unreadable;
            }
        }
    }

    /// Fails only if the folder is too large to go on with. Other mistakes go to `problems`.
    pub(super) fn add(
        &mut self,
        files: &[(&str, &[u8])],
        problems: &mut Problems,
    ) -> Result<(), Problem> {
        let (guessed, mut size) = (sheet::guess_encoding(files.iter().map(|file| file.1)), 0);
        for &(file, bytes) in files {
            let mut budget = Budget::default();
            let grids = sheet::grids(file, bytes, guessed, &mut budget, problems);
            size += budget.work().max(bytes.len() as u64);
            check_size(file, size)?;
            match grids {
                Some(grids) => self.sort_out(file, grids, problems),
                None => self.give_up_on(table_named(&parts(Path::new(file)).0)),
            }
        }
        Ok(())
    }

    /// Finds the tables among the sheets of one file.
    fn sort_out(&mut self, file: &str, grids: Vec<Grid>, problems: &mut Problems) {
        let stem = parts(Path::new(file)).0;
        let by_file = table_named(&stem);
        let by_sheet = |grid: &Grid| grid.source.sheet.as_deref().and_then(table_named);
        let (named, mut unnamed): (Vec<Grid>, Vec<Grid>) =
            grids.into_iter().partition(|grid| by_sheet(grid).is_some());
        if named.is_empty() && by_file.is_none() {
            problems.push(not_a_table(file, &stem));
        }
        let by_file = by_file.filter(|&at| !named.iter().any(|grid| by_sheet(grid) == Some(at)));
        for grid in named {
            if let Some(at) = by_sheet(&grid) {
                self.place(at, grid, problems);
            }
        }
        if let Some(at) = by_file {
            // Beside the table a workbook often has sheets of notes, in any order.
            let columns = SCHEMAS[at].columns();
            let is_table = |grid: &Grid| grid.has_header(&columns);
            if unnamed.iter().any(is_table) {
                unnamed.retain(is_table);
            } else {
                unnamed.truncate(1);
            }
            unnamed.into_iter().for_each(|grid| self.place(at, grid, problems));
        } else {
            for grid in unnamed.iter().filter(|grid| !grid.rows.is_empty()) {
                let name = grid.source.sheet.as_deref().unwrap_or_default();
                if let Some(near) = misspelling_of(name, SCHEMAS.map(|schema| schema.name)) {
                    let problem =
                        grid.source.problem("is not the name of a table, and was not read");
                    problems.push(problem.suggesting(Some(near)).into_warning());
                }
            }
        }
    }

    fn place(&mut self, at: usize, grid: Grid, problems: &mut Problems) {
        let schema = &SCHEMAS[at];
        if let Found::Sheet(Sheet { source, .. }) = &self.found[at] {
            let sheet = source.sheet.as_deref().map(|name| format!(", sheet {}", quoted(name)));
            let (table, file, sheet) = (schema.name, &source.file, sheet.unwrap_or_default());
            let message = format!("holds the {table} table, and so does {file}{sheet}; keep one");
            return problems.push(grid.source.problem(message));
        }
        let stray = "has no column `stops`, so it is not the terrain table, and was not read";
        let (stray, mut noted) = (grid.source.problem(stray), Problems::default());
        let sheet = Sheet::new(grid, &schema.columns(), &mut self.kept, &mut noted);
        // A game may keep a sheet of its own under this name.
        if at == TERRAIN && !sheet.iter().flat_map(|it| &it.columns).any(|it| it == "stops") {
            return problems.push(stray.into_warning());
        }
        problems.append(noted);
        self.found[at] = match sheet {
            Some(mut sheet) => {
                sheet.drop_columns(&REMARKS);
                let is_usable = check_columns(&sheet, schema, problems);
                if is_usable { Found::Sheet(sheet) } else { Found::Unreadable }
            }
            None => Found::Unreadable,
        };
    }
}

/// `size` is that of the folder up to and with this file.
fn check_size(file: &str, size: u64) -> Result<(), Problem> {
    if size <= MAX_FOLDER_MIB << 20 {
        return Ok(());
    }
    let limit = format!("the limit of {MAX_FOLDER_MIB} MiB, with workbooks unpacked");
    Err(Problem::new(file, format!("takes its folder past {limit}")))
}

fn not_a_table(file: &str, stem: &str) -> Problem {
    let near = nearest(stem, SCHEMAS.map(|schema| schema.name));
    Problem::new(file, "is not named after a table, and was not read")
        .suggesting(near)
        .into_warning()
}

/// The files that may hold tables, in the order of their names.
fn files_at(source: &Files, path: &Path) -> Result<Vec<PathBuf>, Problem> {
    let problem = |message: String| Problem::in_file(path, message);
    if source.is_file(path) && WORKBOOKS.contains(&&*parts(path).1) {
        return Ok(vec![path.to_owned()]);
    }
    if source.is_file(path) {
        return Err(problem("is not a workbook; name the folder that holds the tables".into()));
    }
    let unreadable = |error| problem(format!("cannot be read as a folder of tables: {error}"));
    let mut files = Vec::new();
    for file in source.list(path).map_err(unreadable)? {
        let (stem, ending) = parts(&file);
        let is_sheet = [&TEXT_FILES[..], &WORKBOOKS, &OTHER_WORKBOOKS].concat().contains(&&*ending);
        // Spreadsheets leave lock files beside an open file, and macOS leaves `._` twins.
        if is_sheet && !stem.starts_with(['.', '~', '#']) {
            files.push(file);
        }
        if files.len() > MAX_FILES {
            return Err(problem(format!("has more than the limit of {MAX_FILES} table files")));
        }
    }
    let inner = path.join("tables");
    if source.is_dir(&inner) && !files.iter().any(|file| table_named(&parts(file).0).is_some()) {
        return files_at(source, &inner);
    }
    Ok(files)
}

/// Reports unknown and missing columns. False if the rows cannot be told apart.
fn check_columns(sheet: &Sheet, schema: &Schema, problems: &mut Problems) -> bool {
    let known = schema.columns();
    let has = |name: &str| sheet.position(name).is_some();
    let at = |column: &str, message: String| {
        sheet.source.problem(message).in_row(sheet.header_row).in_column(column)
    };
    let mut misspelt = Vec::new();
    let shared = schema.shared_columns();
    let is_expected = |name: &str| {
        known.contains(&name) || shared.contains(&name) || name == WAS || name.starts_with("x_")
    };
    for column in sheet.columns.iter().filter(|name| !is_expected(name)) {
        let unused = || known.iter().copied().filter(|name| !has(name));
        let unknown = format!("the {} table has no such column", schema.name);
        if let Some(meant) = misspelling_of(column, unused()) {
            misspelt.push(meant);
            let message = format!("{unknown} (a game's own columns start with `x_`)");
            problems.push(at(column, message).suggesting(Some(meant)));
        } else {
            let message = format!(
                "{unknown}, so no built-in rule reads it (start its name with `x_` if it is the \
                 game's own, or with `#` if it holds notes)"
            );
            let near =
                nearest(column, unused().chain(shared.iter().copied().filter(|it| !has(it))));
            problems.push(at(column, message).suggesting(near).into_warning());
        }
    }
    for column in schema.required().filter(|name| !has(name) && !misspelt.contains(name)) {
        problems.push(at(column, "is missing from the header, and every row needs it".into()));
    }
    has("id")
}
