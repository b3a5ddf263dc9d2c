//! Splits text into cells at commas, semicolons or tabs.

use csv::{ReaderBuilder, StringRecord};

use super::grid::{Cell, Grid, is_comment};
use super::limits::Budget;
use crate::problem::Problem;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many lines are searched for the header when choosing the separator.
const SAMPLE_LINES: usize = 200;

pub(super) fn read(file: &str, text: &str, budget: &mut Budget) -> Result<Grid, Problem> {
    let (declared, text, mut line) = match declared_separator(text) {
        Some((separator, rest)) => (Some(separator), rest, 2),
        None => (None, text, 1),
    };
    let separator = declared.unwrap_or_else(|| guess_separator(text));
    let text = tighten_quotes(text, char::from(separator)).map_err(|lines_above| {
        let message = "has a quote that is never closed, and swallows the cells after it";
        Problem::new(file, message).in_row(line + lines_above)
    })?;
    let mut grid = Grid::new(file, None, Some(separator));
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let unreadable = |error: csv::Error| Problem::new(file, error.to_string());
    let mut record = StringRecord::new();
    let mut start = 0;
    while reader.read_record(&mut record).map_err(unreadable)? {
        let end = reader.position().byte() as usize;
        let raw = text[start..end].trim_start_matches('\n');
        let number = line + (end - start - raw.len()) as u32;
        line = number + raw.matches('\n').count() as u32;
        start = end;

        for (column, field) in record.iter().enumerate() {
            grid.put((number, column), Cell::typed(field), budget)?;
        }
    }
    Ok(grid)
}

/// Excel's `sep=;` on the first line, and the text after it.
fn declared_separator(text: &str) -> Option<(u8, &str)> {
    let (first, rest) = text.split_once('\n')?;
    match first.trim_matches('"').to_ascii_lowercase().strip_prefix("sep=")?.as_bytes() {
        [separator, ..] if SEPARATORS.contains(separator) => Some((*separator, rest)),
        _ => None,
    }
}

/// The separator that makes the best header: a line with an `id`, and the most one-word names.
/// Counting separators would be misled by decimal commas, and by prose in titles and comments.
fn guess_separator(text: &str) -> u8 {
    let lines = || text.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_LINES);
    let is_name = |field: &&str| {
        field.starts_with(char::is_alphabetic)
            && field.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | ' '))
    };
    let merit = |separator: u8| {
        let of_line = |line: &str| {
            let fields = line.split(char::from(separator)).map(|f| f.trim_matches([' ', '"']));
            let names = fields.filter(is_name);
            (names.clone().any(|name| name.eq_ignore_ascii_case("id")), names.count())
        };
        lines().map(of_line).max()
    };
    // `max_by_key` takes the last of equals, and a comma should win a tie.
    SEPARATORS.into_iter().rev().max_by_key(|&separator| merit(separator)).unwrap_or(b',')
}

/// A place in a cell.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Start,
    Plain,
    InQuotes,
    AtQuote,
    AfterQuotes,
}

/// Turns `a, "b, c"` into `a,"b, c"`, since the csv crate would split that cell. It also accepts a
/// quote that is never closed, so the error is the number of lines above such a quote.
fn tighten_quotes(text: &str, separator: char) -> Result<String, u32> {
    use Place::{AfterQuotes, AtQuote, InQuotes, Plain, Start};
    let mut tight = String::with_capacity(text.len());
    let (mut place, mut cell_start, mut opened) = (Start, 0, 0);
    for (number, line) in (0..).zip(text.split_inclusive('\n')) {
        let is_prose = place == Start && is_comment(line) && line.matches('"').count() % 2 == 1;
        for c in line.chars() {
            place = match (place, c) {
                (Start, '"') => {
                    tight.truncate(cell_start);
                    opened = number;
                    InQuotes
                }
                (InQuotes, '"') => AtQuote,
                (InQuotes, _) | (AtQuote, '"') => InQuotes,
                _ if c == separator || c == '\n' => {
                    cell_start = tight.len() + 1;
                    Start
                }
                (Start, _) if c.is_whitespace() && !is_prose => Start,
                (AtQuote | AfterQuotes, _) if c.is_whitespace() => AfterQuotes,
                // What seemed to close the cell opens a later one.
                (AtQuote | AfterQuotes, _) if opened < number => return Err(opened),
                (AtQuote, _)
                    if tight[..tight.len() - 1].trim_end_matches(' ').ends_with(separator) =>
                {
                    return Err(opened);
                }
                _ => Plain,
            };
            tight.push(c);
        }
    }
    if place == InQuotes { Err(opened) } else { Ok(tight) }
}
