//! Rows of text in which each symbol is a cell.

use std::collections::BTreeMap;

use super::layout::open_grid;
use super::surface::Drawing;
use super::{Bits, Legend, Map, MapError};

/// Draws a map, one row of symbols after another.
pub(super) struct Symbols {
    pub(super) drawing: Drawing,
    /// The number of the kind of terrain that each symbol of the legend stands for.
    terrain: BTreeMap<char, u8>,
}

impl Symbols {
    pub(super) fn new(name: &str, cells: Bits, legend: &Legend) -> Result<Self, MapError> {
        let (mut drawing, mut terrain) = (Drawing::from(cells), BTreeMap::new());
        for (mark, kind) in legend.marks().map_err(|cause| MapError::new(name, cause))? {
            let Some(symbol) = mark.parse().ok().filter(|it: &char| !it.is_whitespace()) else {
                let cause = format!(
                    "terrain is named for {mark:?}, but this map is text and has no layers; name \
                     one symbol, which is not a space"
                );
                return Err(MapError::new(name, cause));
            };
            terrain.insert(symbol, drawing.number(kind));
        }
        Ok(Self { drawing, terrain })
    }

    pub(super) fn read_row(&mut self, y: i32, row: &str) -> Result<(), String> {
        let mut width = 0;
        for symbol in row.chars() {
            match (self.terrain.get(&symbol), symbol) {
                (Some(&number), _) => self.drawing.paint(width, y, number),
                (_, '.' | 'G' | 'S') => {}
                (_, '@' | 'O' | 'T' | 'W' | '#') => self.drawing.walls.fill(width, y, 1, 1, true),
                _ => {
                    let column = width + 1;
                    return Err(format!(
                        "{symbol:?} in column {column} is no kind of cell; `.`, `G` and `S` are \
                         open, `@`, `O`, `T`, `W` and `#` are walls, and any other symbol needs an \
                         entry in the scenario's `[terrain]`"
                    ));
                }
            }
            width += 1;
        }
        match self.drawing.walls.width() {
            wanted if wanted == width => Ok(()),
            wanted => Err(format!("the row has {width} cells, but the map is {wanted} wide")),
        }
    }
}

/// Reads a grid that has no header. Each row comes with the number of its line.
pub(super) fn read_grid<'a>(
    name: &str,
    rows: impl Iterator<Item = (usize, &'a str)> + Clone,
    legend: &Legend,
) -> Result<Map, MapError> {
    let width = rows.clone().next().map_or(0, |(_, row)| row.chars().count());
    let cells = open_grid(name, width as u64, rows.clone().count() as u64)?;
    let mut symbols = Symbols::new(name, cells, legend)?;
    for (y, (number, row)) in (0..).zip(rows) {
        symbols.read_row(y, row).map_err(|cause| MapError::at(name, number, cause))?;
    }
    Ok(Map::new(name, symbols.drawing, Vec::new()))
}

impl Map {
    /// A map drawn as rows of text, with `.` for an open cell and `#` for a wall.
    ///
    /// # Errors
    /// If the rows differ in length or hold an unknown symbol, or the size is out of range.
    pub fn from_rows(rows: &[impl AsRef<str>]) -> Result<Self, MapError> {
        Self::from_rows_with(rows, &Legend::default())
    }

    /// As [`from_rows`](Self::from_rows), with symbols that stand for terrain.
    ///
    /// # Errors
    /// As for [`from_rows`](Self::from_rows), or if a mark of the legend is not one symbol.
    pub fn from_rows_with(rows: &[impl AsRef<str>], legend: &Legend) -> Result<Self, MapError> {
        read_grid("rows", (1..).zip(rows.iter().map(AsRef::as_ref)), legend)
    }
}
