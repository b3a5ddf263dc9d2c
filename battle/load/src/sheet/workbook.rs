//! Reads the sheets of an `.xlsx` workbook.

use std::fmt::Display;

use calamine::{DataRef, Reader, SheetType, Xlsx};

use super::archive::Archive;
use super::grid::{Cell, Grid, Merge};
use super::limits::{Budget, MAX_MERGES, MAX_SHEETS};
use super::number::as_displayed;
use crate::problem::Problem;

pub(super) fn read(file: &str, bytes: &[u8], budget: &mut Budget) -> Result<Vec<Grid>, Problem> {
    let damaged =
        |error: &dyn Display| Problem::new(file, format!("is not a sound .xlsx workbook: {error}"));
    let mut archive = Archive::new(bytes);
    if let Some(message) = archive.past_limits(budget).map_err(|error| damaged(&error))? {
        return Err(Problem::new(file, message));
    }
    let mut book = Xlsx::new(archive).map_err(|error| damaged(&error))?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    if names.is_empty() {
        return Err(damaged(&"it has no sheets"));
    }
    if names.len() > MAX_SHEETS {
        return Err(Problem::new(file, format!("has more than the limit of {MAX_SHEETS} sheets")));
    }

    let (mut grids, mut merges) = (Vec::new(), 0);
    for name in &names {
        let mut grid = Grid::new(file, Some(name), None);
        // Cell by cell, since a range would allocate all between A1 and one stray far cell.
        let mut cells = book.worksheet_cells_reader(name).map_err(|error| damaged(&error))?;
        while let Some(next) = cells.next_cell_with_formula_metadata().map_err(|e| damaged(&e))? {
            let place = (next.pos.0.saturating_add(1), next.pos.1 as usize);
            let shared = if let DataRef::SharedString(text) = next.value { text.len() } else { 0 };
            let cell = cell(next.value, next.formula.is_some());
            // Blanks that are trimmed off a shared text are gone through at every use of it.
            let trimmed = budget.spend(0, shared.saturating_sub(cell.size()));
            trimmed.map_err(|message| grid.source.problem(message).in_row(place.0))?;
            grid.put(place, cell, budget)?;
        }
        drop(cells);
        for area in book.merge_cells_by_sheet_name(name).map_err(|error| damaged(&error))? {
            let rows = area.start.0.saturating_add(1)..=area.end.0.saturating_add(1);
            grid.merges.push(Merge { rows, columns: area.start.1 as usize..=area.end.1 as usize });
        }
        merges += grid.merges.len();
        if merges > MAX_MERGES {
            let message = format!("has more than the limit of {MAX_MERGES} merged areas");
            return Err(Problem::new(file, message));
        }
        grids.push(grid);
    }
    Ok(grids)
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
        DataRef::Error(error) => Cell::error(error),
        DataRef::Empty if is_formula => unusable(
            "the formula has no saved result; open the workbook in a spreadsheet and save it",
        ),
        DataRef::Empty => Cell::Empty,
    }
}
