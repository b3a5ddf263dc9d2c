//! Maps that are drawn as rows of text.

use super::layout::open_grid;
use super::{Bits, Map, MapError};

pub(super) fn read_row(cells: &mut Bits, y: i32, row: &str) -> Result<(), String> {
    let mut width = 0;
    for symbol in row.chars() {
        match symbol {
            '.' | 'G' | 'S' => {}
            '@' | 'O' | 'T' | 'W' | '#' => cells.fill(width, y, 1, 1, true),
            _ => {
                let column = width + 1;
                return Err(format!(
                    "{symbol:?} in column {column} is no kind of cell; \
                     `.`, `G` and `S` are open, and `@`, `O`, `T`, `W` and `#` are walls"
                ));
            }
        }
        width += 1;
    }
    if width != cells.width() {
        return Err(format!("the row has {width} cells, but the map is {} wide", cells.width()));
    }
    Ok(())
}

impl Map {
    /// A map drawn as rows of text, with `.` for an open cell and `#` for a wall.
    ///
    /// # Errors
    /// If the rows differ in length or hold an unknown symbol, or the size is out of range.
    pub fn from_rows(rows: &[impl AsRef<str>]) -> Result<Self, MapError> {
        let width = rows.first().map_or(0, |row| row.as_ref().chars().count());
        let mut cells = open_grid("rows", width as u64, rows.len() as u64)?;
        for (y, row) in rows.iter().enumerate() {
            read_row(&mut cells, y as i32, row.as_ref())
                .map_err(|cause| MapError::at("rows", y + 1, cause))?;
        }
        Ok(Self::new("rows", cells, Vec::new()))
    }
}
