//! Reads the sheets of an `.xlsx` workbook.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, Xlsx};
use zip::ZipArchive;

use super::grid::{Cell, Grid, Merge};
use super::limits::{Budget, MAX_PARTS, MAX_UNPACKED_BYTES, MIB};
use super::number::as_displayed;
use crate::problem::Problem;

const MAX_SHEETS: usize = 64;

pub(super) fn read(file: &str, bytes: &[u8]) -> Result<Vec<Grid>, Problem> {
    let damaged =
        |error: &dyn Display| Problem::new(file, format!("is not a sound .xlsx workbook: {error}"));
    if let Some(message) = past_limits(bytes).map_err(|error| damaged(&error))? {
        return Err(Problem::new(file, message));
    }
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    if names.is_empty() {
        return Err(damaged(&"it has no sheets"));
    }
    if names.len() > MAX_SHEETS {
        return Err(Problem::new(file, format!("has more than the limit of {MAX_SHEETS} sheets")));
    }

    let mut budget = Budget::default();
    let mut grids = Vec::new();
    for name in &names {
        let mut grid = Grid::new(file, Some(name), None);
        // Cell by cell, since a range would allocate all between A1 and one stray far cell.
        let mut cells = book.worksheet_cells_reader(name).map_err(|error| damaged(&error))?;
        while let Some(next) = cells.next_cell_with_formula_metadata().map_err(|e| damaged(&e))? {
            let place = (next.pos.0.saturating_add(1), next.pos.1 as usize);
            grid.put(place, cell(next.value, next.formula.is_some()), &mut budget)?;
        }
        drop(cells);
        for area in book.merge_cells_by_sheet_name(name).map_err(|error| damaged(&error))? {
            let rows = area.start.0.saturating_add(1)..=area.end.0.saturating_add(1);
            grid.merges.push(Merge { rows, columns: area.start.1 as usize..=area.end.1 as usize });
        }
        grids.push(grid);
    }
    Ok(grids)
}

/// Why the archive is too large to open, if it is.
fn past_limits(bytes: &[u8]) -> io::Result<Option<String>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    if archive.len() > MAX_PARTS {
        return Ok(Some(format!("has more than the limit of {MAX_PARTS} parts")));
    }
    let mut left = MAX_UNPACKED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        // The declared size may be a lie, so a part that claims to fit is unpacked and counted.
        let size = match part.size() {
            declared if declared > left => declared,
            _ => io::copy(&mut part.take(left + 1), &mut io::sink())?,
        };
        let Some(rest) = left.checked_sub(size) else {
            let limit = MAX_UNPACKED_BYTES / MIB;
            return Ok(Some(format!("unpacks to more than the limit of {limit} MiB")));
        };
        left = rest;
    }
    Ok(None)
}

fn cell(value: DataRef<'_>, is_formula: bool) -> Cell {
    let unusable = |why: &str| Cell::Unusable(why.into());
    match value {
        DataRef::Int(number) => Cell::Number(number.to_string().into()),
        DataRef::Float(number) => Cell::Number(as_displayed(number).to_string().into()),
        DataRef::String(text) => Cell::typed(&text),
        DataRef::SharedString(text) => Cell::typed(text),
        DataRef::Bool(yes) => Cell::typed(if yes { "true" } else { "false" }),
        DataRef::DateTime(_) | DataRef::DateTimeIso(_) | DataRef::DurationIso(_) => unusable(
            "the spreadsheet has made this cell a date or a time; format it as text or as a \
             number, and type it again",
        ),
        DataRef::Error(error) => unusable(&format!("the cell holds the error {error}")),
        DataRef::Empty if is_formula => unusable(
            "the formula has no saved result; open the workbook in a spreadsheet and save it",
        ),
        DataRef::Empty => Cell::Empty,
    }
}
