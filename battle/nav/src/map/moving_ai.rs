//! The `.map` and `.scen` formats of the Moving AI benchmarks.

use std::path::Path;

use super::files::read_capped;
use super::layout::open_grid;
use super::rows::read_row;
use super::text::{MAX_FILE_MIB, decode, unreadable};
use super::{Bits, Map, MapError};

/// The lines that are not blank, trimmed, with their numbers. Any of the three line ends will do.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
        .map(|(number, line)| (number, line.trim_matches(|c: char| c <= ' ' || c.is_whitespace())))
        .filter(|(_, line)| !line.is_empty())
}

/// The start of `text`, short enough for a message.
fn excerpt(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

impl Map {
    /// Reads the contents of a Moving AI `.map` file. Errors call it `name`.
    ///
    /// # Errors
    /// If the header or a row is malformed, rows are missing or spare, or the size is out of range.
    pub fn from_moving_ai(name: &str, bytes: &[u8]) -> Result<Self, MapError> {
        let text = decode(bytes);
        let mut lines = lines(&text);
        let mut cells = read_header(name, &mut lines)?;
        let height = cells.height();
        for y in 0..height {
            let missing = || format!("the file ends after {y} rows, but its height is {height}");
            let (number, row) = lines.next().ok_or_else(|| MapError::new(name, missing()))?;
            read_row(&mut cells, y, row).map_err(|cause| MapError::at(name, number, cause))?;
        }
        if let Some((number, _)) = lines.next() {
            let cause = format!("there are more rows than the height of {height}");
            return Err(MapError::at(name, number, cause));
        }
        Ok(Self::new(name, cells, Vec::new()))
    }
}

fn read_header<'a>(
    name: &str,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<Bits, MapError> {
    let (mut width, mut height) = (None, None);
    for (number, line) in lines {
        let fail = |cause: String| MapError::at(name, number, cause);
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let side = || {
            let value = value.trim();
            value.parse().map_err(|_| fail(format!("{key} {} is no whole number", excerpt(value))))
        };
        match (key.to_ascii_lowercase().as_str(), width, height) {
            ("type", ..) => {}
            ("width", None, _) => width = Some(side()?),
            ("height", _, None) => height = Some(side()?),
            ("width" | "height", ..) => return Err(fail(format!("{key} is given twice"))),
            ("map", Some(width), Some(height)) => return open_grid(name, width, height),
            ("map", ..) => return Err(fail("`width` and `height` must come before `map`".into())),
            _ => {
                let found = excerpt(line);
                return Err(fail(format!(
                    "expected `type`, `height`, `width` or `map` of a Moving AI map, found {found}"
                )));
            }
        }
    }
    Err(MapError::new(name, "the file ends before the `map` line of a Moving AI map"))
}

/// A row of a Moving AI `.scen` file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathProblem {
    /// The column and row to start from.
    pub start: [u32; 2],
    /// The column and row to reach.
    pub goal: [u32; 2],
    /// The length of the shortest path, according to the file.
    pub optimal: f64,
}

impl PathProblem {
    /// Reads the problems that a `.scen` file poses on `map`. The map path in each row is ignored.
    ///
    /// # Errors
    /// If the file cannot be read, a row is malformed, or a cell is not on the map.
    pub fn load(path: impl AsRef<Path>, map: &Map) -> Result<Vec<Self>, MapError> {
        let name = path.as_ref().display().to_string();
        let bytes = read_capped(path.as_ref(), MAX_FILE_MIB).map_err(unreadable(path.as_ref()))?;
        let text = decode(&bytes);
        let mut lines = lines(&text).peekable();
        let Some(&(number, first)) = lines.peek() else {
            return Err(MapError::new(&name, "the file is empty"));
        };
        if let Some(version) = first.to_ascii_lowercase().strip_prefix("version") {
            if version.trim().parse() != Ok(1.0) {
                let cause = format!("only version 1 can be read, not {}", excerpt(version.trim()));
                return Err(MapError::at(&name, number, cause));
            }
            lines.next();
        }
        lines
            .map(|(number, row)| Self::parse(row, map).map_err(|e| MapError::at(&name, number, e)))
            .collect()
    }

    fn parse(row: &str, map: &Map) -> Result<Self, String> {
        // The map's path can hold spaces, so fields are counted from the end.
        let fields: Vec<&str> = row.split_whitespace().rev().take(9).collect();
        let [optimal, goal_y, goal_x, start_y, start_x, height, width, _, _] = fields[..] else {
            return Err(format!(
                "expected 9 fields (bucket, map, width, height, start x and y, goal x and y, \
                 length) split by tabs or spaces, found {}",
                fields.len()
            ));
        };
        let whole = |what: &str, text: &str| {
            text.parse::<u32>().map_err(|_| format!("{what} {} is no whole number", excerpt(text)))
        };
        let (name, size) = (map.name(), (map.width(), map.height()));
        if (whole("width", width)?, whole("height", height)?) != size {
            let (columns, rows) = size;
            return Err(format!(
                "the row is for a map of {width} by {height}, but {name} is {columns} by {rows}"
            ));
        }
        let cell = |what: &str, x: &str, y: &str| match [whole(what, x)?, whole(what, y)?] {
            [x, y] if x < size.0 && y < size.1 => Ok([x, y]),
            _ => Err(format!("the {what} ({x}, {y}) is outside {name}")),
        };
        let length = optimal.replace(',', ".").parse().ok().filter(|n: &f64| n.is_finite());
        Ok(Self {
            start: cell("start", start_x, start_y)?,
            goal: cell("goal", goal_x, goal_y)?,
            optimal: length.ok_or_else(|| format!("length {} is no number", excerpt(optimal)))?,
        })
    }
}
