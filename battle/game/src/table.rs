//! A table of figures, which the terminal, the HTML page and the window each draw in their own way.

use std::fmt;

use retick_battle::data::TeamId;
use unicode_width::UnicodeWidthStr;

pub(crate) struct Table {
    pub(crate) header: Vec<String>,
    /// How many of the first columns hold names. The rest hold numbers.
    pub(crate) names: usize,
    pub(crate) rows: Vec<Row>,
}

pub(crate) struct Row {
    /// The team whose colour it has.
    pub(crate) team: Option<TeamId>,
    /// The length of its bar, where bars are drawn.
    pub(crate) bar: f64,
    pub(crate) cells: Vec<String>,
}

impl Table {
    pub(crate) fn new<'a>(names: &[&'a str], numbers: impl IntoIterator<Item = &'a str>) -> Self {
        let header = names.iter().copied().chain(numbers).map(retick::printable).collect();
        Self { header, names: names.len(), rows: Vec::new() }
    }

    /// A cell stays on its line, whatever a name holds.
    pub(crate) fn push(
        &mut self,
        team: Option<TeamId>,
        bar: f64,
        cells: impl IntoIterator<Item = String>,
    ) {
        let cells = cells.into_iter().map(|cell| retick::printable(&cell)).collect();
        self.rows.push(Row { team, bar, cells });
    }
}

/// A number with one decimal, unless it is whole or too large for that to matter.
pub(crate) fn number(value: f64) -> String {
    let decimals = usize::from(value.fract() != 0.0 && value.abs() < 100.0);
    format!("{value:.decimals$}")
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = || [&self.header].into_iter().chain(self.rows.iter().map(|row| &row.cells));
        let widest = |column: usize| lines().map(|cells| cells[column].width()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.header.len()).map(widest).collect();
        for cells in lines() {
            let padded = cells.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
                let room = " ".repeat(width - cell.width());
                if column < self.names { format!("{cell}{room}") } else { format!("{room}{cell}") }
            });
            writeln!(f, "{}", Vec::from_iter(padded).join("  ").trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_under_wide_letters_and_a_name_keeps_to_its_line() {
        let mut table = Table::new(&["team"], ["kills"]);
        table.push(None, 0.0, ["蓝色军".into(), number(2.5)]);
        table.push(None, 0.0, ["a\nb".into(), number(1234.4)]);
        assert_eq!(table.to_string(), "team    kills\n蓝色军    2.5\na b      1234\n");
    }
}
