//! Splits text into cells at commas, semicolons or tabs.

use std::io::{Cursor, Read, SeekFrom};

use csv::{Position, ReaderBuilder, StringRecord};

use super::grid::{Cell, Grid};
use super::limits::Budget;
use crate::problem::Problem;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many lines are searched for the header when choosing the separator.
const SAMPLE_LINES: usize = 200;

pub(super) fn read(file: &str, text: &str) -> Result<Grid, Problem> {
    let (declared, text, mut line) = match declared_separator(text) {
        Some((separator, rest)) => (Some(separator), rest, 2),
        None => (None, text, 1),
    };
    let separator = declared.unwrap_or_else(|| guess_separator(text));
    // With a last newline, a quote that is never closed always swallows one.
    let text = format!("{text}\n");
    let mut grid = Grid::new(file, None, Some(separator));
    let mut budget = Budget::default();
    let mut rereader = reader(Cursor::new(String::new()), separator);
    let mut reader = reader(text.as_bytes(), separator);
    let unreadable = |error: csv::Error| Problem::new(file, error.to_string());
    let mut record = StringRecord::new();
    let mut start = 0;
    while reader.read_record(&mut record).map_err(unreadable)? {
        let end = reader.position().byte() as usize;
        let raw = text[start..end].trim_start_matches('\n');
        let number = line + (end - start - raw.len()) as u32;
        line = number + raw.matches('\n').count() as u32;
        start = end;

        if record.iter().any(|field| has_run_on(field, raw, separator)) {
            let message = "has a quote that is never closed, and swallows the rows after it";
            return Err(Problem::new(file, message).in_row(number));
        }
        if record.iter().any(|field| field.starts_with(' ') && field.trim().starts_with('"')) {
            // Building a reader costs far more than a row does, so one serves for them all.
            *rereader.get_mut() = Cursor::new(without_spaces_before_quotes(raw, separator));
            rereader.seek_raw(SeekFrom::Start(0), Position::new()).map_err(unreadable)?;
            rereader.read_record(&mut record).map_err(unreadable)?;
        }
        for (column, field) in record.iter().enumerate() {
            grid.put((number, column), Cell::typed(field), &mut budget)?;
        }
    }
    Ok(grid)
}

fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(1024);
    builder.from_reader(text)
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

/// Whether a field holds line breaks without being properly quoted. The csv crate reads on to
/// the next quote or the end of the file without complaint, which would lose rows.
fn has_run_on(field: &str, raw: &str, separator: u8) -> bool {
    if !field.contains('\n') {
        return false;
    }
    let written = format!("\"{}\"", field.trim_end_matches(' ').replace('"', "\"\""));
    let exact = format!("\"{}\"", field.replace('"', "\"\""));
    let ends_field = |rest: &str| {
        rest.trim_start_matches(' ').bytes().next().is_none_or(|b| b == separator || b == b'\n')
    };
    ![written, exact].iter().any(|form| raw.split(form.as_str()).skip(1).any(ends_field))
}

/// Turns `a, "b, c"` into `a,"b, c"`, so that the quotes count.
fn without_spaces_before_quotes(raw: &str, separator: u8) -> String {
    let mut tight = String::with_capacity(raw.len());
    for (index, part) in raw.split('"').enumerate() {
        if index > 0 {
            tight.push('"');
        }
        let trimmed = part.trim_end_matches(' ');
        let opens_field = index % 2 == 0 && trimmed.ends_with(char::from(separator));
        tight.push_str(if opens_field || trimmed.is_empty() && index == 0 {
            trimmed
        } else {
            part
        });
    }
    tight
}
