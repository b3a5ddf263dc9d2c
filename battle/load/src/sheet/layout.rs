//! Tells a grid's header and data from its titles, markers and comments.

use super::grid::{Cell, Grid, Merge, Row, Source, is_comment, letters};
use super::limits::{Budget, MAX_COLUMNS, MAX_NAME_CHARS};
use super::number::{Notation, to_ascii};
use crate::problem::{Problems, quoted};

/// How many rows that are not blank are searched for the header.
const HEADER_SEARCH_ROWS: usize = 200;

/// Named columns and rows of data. Every row has one cell for each column.
pub(crate) struct Sheet {
    pub(crate) source: Source,
    pub(crate) header_row: u32,
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<Row>,
    /// What splits the cells of a text file.
    pub(crate) separator: Option<u8>,
}

/// A name as it is compared: `Attack Range`, `attack-range` and `ATTACK_RANGE` are one name.
pub(crate) fn canonical_name(text: &str) -> String {
    let ascii: String = text.chars().map(to_ascii).flat_map(char::to_lowercase).collect();
    let words = ascii.split([' ', '-', '_']).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

fn is_marker(text: &str) -> bool {
    text == "##" || text.eq_ignore_ascii_case("##var")
}

/// What the header says of one column of the grid.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Holds the cells of this named column. A merged header gives one name several columns.
    Data(usize),
    /// Holds the marks that make a row a comment.
    Marker,
    Comment,
    Unnamed,
}

impl Sheet {
    /// Finds the header by the names in `known`, of which the first is the key, or by its looks
    /// if none are known. All the sheets that are kept together share one budget.
    pub(crate) fn new(
        mut grid: Grid,
        known: &[&str],
        budget: &mut Budget,
        problems: &mut Problems,
    ) -> Option<Self> {
        let Some(at) = find_header(&grid.rows, known) else {
            let message = match known.first() {
                _ if grid.rows.is_empty() => "is empty; a table needs at least its header".into(),
                Some(key) => format!("has no header: no row names a column such as `{key}`"),
                None => "has no header".into(),
            };
            problems.push(grid.source.problem(message));
            return None;
        };
        let mut rows = grid.rows.split_off(at);
        let header = rows.remove(0);
        warn_of_data_above(&grid, problems);
        let (columns, mut roles) = read_header(&header, &grid, known, problems);

        let key = known.first().copied().unwrap_or("id");
        let key = columns.iter().position(|name| name == key);
        let key = roles.iter().position(|&role| key.is_some_and(|key| role == Role::Data(key)));
        // A column that only a marker row describes is a note for designers.
        for row in rows.iter().take_while(|row| row.label(0).starts_with("##")) {
            roles.resize(roles.len().max(row.cells.len()), Role::Unnamed);
            for (role, cell) in roles.iter_mut().zip(&row.cells) {
                if *role == Role::Unnamed && !cell.is_empty() {
                    *role = Role::Comment;
                }
            }
        }
        let (mut rows, left_out): (Vec<Row>, Vec<Row>) = (rows.into_iter())
            .partition(|row| is_data(row, &header, &roles, key, &grid.source, problems));
        let spread = (budget.spend(rows.len() * columns.len(), 0))
            .and_then(|()| spread_merged(&mut rows, &left_out, &grid.merges, &roles, budget));
        if let Err(message) = spread {
            problems.push(grid.source.problem(message));
            return None;
        }
        // A mark in a merged cell leaves out every row that it spans.
        rows.retain(|row| !is_marked(row, &roles, key));
        report_unnamed(&rows, &roles, &grid, problems);

        let named = rows.into_iter().map(|row| gather(row, &roles, columns.len()));
        let rows: Vec<Row> = named.filter(|row| row.filled() > 0).collect();
        let Grid { source, separator, .. } = grid;
        Some(Self { source, header_row: header.number, columns, rows, separator })
    }

    pub(crate) fn position(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|name| name == column)
    }

    pub(crate) fn drop_columns(&mut self, names: &[&str]) {
        while let Some(at) = self.columns.iter().position(|name| names.contains(&name.as_str())) {
            self.columns.remove(at);
            self.rows.iter_mut().for_each(|row| drop(row.cells.remove(at)));
        }
        self.rows.retain(|row| row.filled() > 0);
    }
}

impl Grid {
    /// Whether some row could be the header of a table with these columns.
    pub(crate) fn has_header(&self, known: &[&str]) -> bool {
        find_header(&self.rows, known).is_some_and(|at| known_names(&self.rows[at], known) > 1)
    }
}

/// The known name that a header cell stands for. `AttackRange` is `attack_range` too.
fn known_name<'a>(text: &str, known: &[&'a str]) -> Option<&'a str> {
    let letters = canonical_name(text).replace('_', "");
    known.iter().copied().find(|known| known.bytes().filter(|&b| b != b'_').eq(letters.bytes()))
}

fn known_names(row: &Row, known: &[&str]) -> usize {
    let short = row.cells.iter().map(Cell::label).filter(|text| (1..100).contains(&text.len()));
    let mut names: Vec<&str> = short.filter_map(|text| known_name(text, known)).collect();
    names.sort_unstable();
    names.dedup();
    names.len()
}

fn find_header(rows: &[Row], known: &[&str]) -> Option<usize> {
    let rows = &rows[..rows.len().min(HEADER_SEARCH_ROWS)];
    let declared = |row: &Row| row.label(0).eq_ignore_ascii_case("##var");
    if known.is_empty() {
        let plain = |row: &Row| !is_comment(row.label(0));
        let widest = rows.iter().filter(|row| plain(row)).map(Row::filled).max().unwrap_or(0);
        let first = |test: &dyn Fn(&Row) -> bool| rows.iter().position(test);
        return first(&declared)
            .or_else(|| first(&|row| is_marker(row.label(0)) && row.filled() > 2))
            .or_else(|| first(&|row| plain(row) && known_names(row, &["id"]) > 0))
            .or_else(|| first(&|row| plain(row) && row.filled() * 2 > widest));
    }
    let merit = |row: &Row| {
        let names = known_names(row, known);
        // An old header that was commented out loses to a live one, however many names it has.
        let live = !is_comment(row.label(0)) || is_marker(row.label(0));
        let has_key = known_names(row, &known[..1]) > 0;
        (names > 0).then_some((declared(row), live && has_key && names > 1, names))
    };
    let best = rows.iter().enumerate().rev().filter_map(|(at, row)| Some((merit(row)?, at)));
    best.max_by_key(|&(merit, _)| merit).map(|(_, at)| at)
}

/// Sorting a sheet can carry its header into the middle of the data.
fn warn_of_data_above(grid: &Grid, problems: &mut Problems) {
    for row in &grid.rows {
        let has_number = row.cells.iter().any(|cell| Notation::Point.real(cell.label()).is_ok());
        if row.filled() > 2 && has_number && !is_comment(row.label(0)) {
            let message = "looks like data, but is above the header and was not read; \
                           move it down, or start it with `#`";
            problems.push(grid.source.problem(message).in_row(row.number).into_warning());
        }
    }
}

fn read_header(
    header: &Row,
    grid: &Grid,
    known: &[&str],
    problems: &mut Problems,
) -> (Vec<String>, Vec<Role>) {
    let mut columns: Vec<String> = Vec::new();
    let mut roles = Vec::new();
    for (at, cell) in header.cells.iter().enumerate() {
        let text = cell.label();
        if !is_comment(text) && text.chars().count() > MAX_NAME_CHARS {
            let message = format!("has a name past the limit of {MAX_NAME_CHARS} characters");
            problems
                .push(grid.source.problem(message).in_row(header.number).in_column(&letters(at)));
            roles.push(Role::Comment);
            continue;
        }
        let name = known_name(text, known).map_or_else(|| canonical_name(text), str::to_owned);
        roles.push(if is_marker(text) {
            Role::Marker
        } else if is_comment(text) {
            Role::Comment
        } else if name.is_empty() {
            Role::Unnamed
        } else if columns.contains(&name) {
            let message = format!("the header names this column again, at {}", letters(at));
            problems.push(grid.source.problem(message).in_row(header.number).in_column(&name));
            Role::Comment
        } else {
            columns.push(name);
            Role::Data(columns.len() - 1)
        });
    }
    for merge in grid.merges.iter().filter(|merge| *merge.rows.start() == header.number) {
        let (first, last) = (*merge.columns.start(), (*merge.columns.end()).min(MAX_COLUMNS - 1));
        if let Some(&role) = roles.get(first).filter(|_| first < last) {
            roles.resize(roles.len().max(last + 1), Role::Unnamed);
            roles[first..=last].fill(role);
        }
    }
    (columns, roles)
}

/// Whether a row has a comment's mark in the marker column, or before its id.
fn is_marked(row: &Row, roles: &[Role], key: Option<usize>) -> bool {
    let counts = |at: &usize| roles[*at] == Role::Marker || Some(*at) == key;
    (0..roles.len()).filter(counts).any(|at| is_comment(row.label(at)))
}

fn is_data(
    row: &Row,
    header: &Row,
    roles: &[Role],
    key: Option<usize>,
    source: &Source,
    problems: &mut Problems,
) -> bool {
    let first = row.label(0);
    let is_rule =
        |cell: &Cell| cell.text().is_ok_and(|t| t.chars().all(|c| matches!(c, '-' | '=')));
    if first.starts_with("##")
        || is_marked(row, roles, key)
        || row.cells == header.cells
        || row.cells.iter().all(is_rule)
    {
        return false;
    }
    if !is_comment(first) {
        return true;
    }
    // The first column may hold names or colours, and a row must not vanish for being `#1`.
    let id = key.map_or("", |key| row.label(key));
    let is_prose = id.is_empty() || id.contains(' ') || first.starts_with("# ") && row.filled() < 3;
    if !is_prose && matches!(roles.first(), Some(Role::Data(_))) {
        let message = format!(
            "starts with {} and was read as data; to leave a row out, put `#` before its id",
            quoted(first)
        );
        problems.push(source.problem(message).in_row(row.number).into_warning());
    }
    !is_prose
}

/// Gives each cell of a merged area the value that the area shows. A workbook keeps that in the
/// area's first cell, which may be in a row that is left out.
fn spread_merged(
    rows: &mut [Row],
    left_out: &[Row],
    merges: &[Merge],
    roles: &[Role],
    budget: &mut Budget,
) -> Result<(), String> {
    for merge in merges {
        let from_top = |rows: &[Row]| rows.partition_point(|row| row.number < *merge.rows.start());
        let top = from_top(rows);
        let (first, last) = (*merge.columns.start(), (*merge.columns.end()).min(roles.len() - 1));
        let first_row = ([rows.get(top), left_out.get(from_top(left_out))].into_iter().flatten())
            .find(|row| row.number == *merge.rows.start() && first <= last);
        let Some(value) = first_row.and_then(|row| row.cells.get(first)).cloned() else {
            continue;
        };
        budget.spend(0, value.size())?;
        for row in rows[top..].iter_mut().take_while(|row| merge.rows.contains(&row.number)) {
            budget.spend(last + 1 - first, value.size() * (last + 1 - first))?;
            row.cells.resize(row.cells.len().max(last + 1), Cell::Empty);
            for at in (first..=last).filter(|&at| at == first || roles[at] != roles[at - 1]) {
                row.cells[at] = value.clone();
            }
        }
    }
    Ok(())
}

fn report_unnamed(rows: &[Row], roles: &[Role], grid: &Grid, problems: &mut Problems) {
    let mut warned = [false; MAX_COLUMNS];
    for row in rows {
        let stray = row.cells.iter().enumerate().filter(|&(at, cell)| {
            !cell.is_empty() && roles.get(at).is_none_or(|&role| role == Role::Unnamed)
        });
        for (at, cell) in stray.take_while(|(_, cell)| !is_comment(cell.label())) {
            let problem =
                |message| grid.source.problem(message).in_row(row.number).in_column(&letters(at));
            let text = quoted(cell.label());
            // In a text file this is what an unquoted separator does, and it shifts other cells.
            if let Some(separator) = grid.separator.filter(|_| at >= roles.len()) {
                let separator = char::from(separator).escape_default();
                problems.push(problem(format!(
                    "{text} lies past the header's last column; put quotes round a cell that \
                     holds `{separator}`, or start a note with `#`"
                )));
                break;
            } else if !std::mem::replace(&mut warned[at], true) {
                let message = format!(
                    "{text} is in a column with no name, which was not read; name it `#` if it \
                     holds notes"
                );
                problems.push(problem(message).into_warning());
            }
        }
    }
}

/// Keeps the named columns of a row. The cells under one merged name become a list.
fn gather(row: Row, roles: &[Role], width: usize) -> Row {
    let mut cells = vec![Cell::Empty; width];
    for (cell, role) in row.cells.into_iter().zip(roles) {
        let Role::Data(column) = *role else { continue };
        cells[column] = match (std::mem::take(&mut cells[column]), cell) {
            (kept, Cell::Empty) | (Cell::Empty, kept) => kept,
            (bad @ Cell::Unusable(_), _) | (_, bad @ Cell::Unusable(_)) => bad,
            (Cell::Text(left) | Cell::Number(left), right) => {
                Cell::Text((String::from(left) + "|" + right.label()).into())
            }
        };
    }
    Row { number: row.number, cells }
}
