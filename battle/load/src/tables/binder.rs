//! Reads one table after another, and remembers where each row came from, so that what validation
//! finds in a row can be told by file, row and column.

use std::collections::HashSet;

use super::cells::{Cells, Value};
use super::columns::Columns;
use super::folder::Found;
use super::keys::Keys;
use super::loot::Loot;
use super::schema::SCHEMAS;
use crate::names::Names;
use crate::origins::RowNumbers;
use crate::problem::{Problem, Problems, quoted};
use retick_battle_model::data::validation::{self, Finding, TableKind};
use retick_battle_model::data::{LootRow, Table, Tables};

/// After this many mistakes, the rest of the rows are not read.
const MAX_MISTAKES: usize = 10_000;

type RowAsRead = Vec<(String, Value)>;

pub(super) struct Binder<'a> {
    found: &'a [Found; 8],
    keys: &'a Keys,
    pub(super) problems: Problems,
    pub(super) as_read: Vec<(&'static str, Vec<RowAsRead>)>,
    /// For each table, the number of each of its rows on its sheet.
    numbers: [Vec<u32>; 8],
    /// For each loot table, the rows of its outcomes, and that of its rolls.
    outcomes: Vec<(Vec<u32>, Option<u32>)>,
    /// The cells that could not be read, by table, row and column.
    rejected: HashSet<(TableKind, u32, String)>,
    entries: usize,
}

impl<'a> Binder<'a> {
    pub(super) fn new(found: &'a [Found; 8], keys: &'a Keys, problems: Problems) -> Self {
        let (as_read, numbers, outcomes, rejected, entries) = Default::default();
        Self { found, keys, problems, as_read, numbers, outcomes, rejected, entries }
    }

    fn each_row(&mut self, table: TableKind, mut read: impl FnMut(String, &mut Cells<'_>)) {
        let (schema, mut as_read) = (SCHEMAS[table as usize], Vec::new());
        if let Some(sheet) = self.found[table as usize].sheet() {
            let columns = Columns::new(sheet, schema);
            let is_there = |name: &&str| sheet.position(name).is_some();
            let required: Vec<&str> = schema.required().filter(is_there).collect();
            for row in &sheet.rows {
                if self.problems.error_count() >= MAX_MISTAKES {
                    break;
                }
                let mut cells =
                    Cells::new(sheet, row, &columns, &mut self.problems, &mut self.entries);
                required.iter().for_each(|column| cells.require(column, "in every row"));
                read(cells.id(), &mut cells);
                self.rejected.extend(cells.rejected.into_iter().map(|it| (table, row.number, it)));
                as_read.push(cells.values);
            }
        }
        // A game without terrain is shown with the seven tables that it has.
        if table != TableKind::Terrain || !as_read.is_empty() {
            self.as_read.push((schema.name, as_read));
        }
    }

    /// A table with one row for each id.
    pub(super) fn table<R>(
        &mut self,
        table: TableKind,
        ids: &Names,
        read: fn(String, &mut Cells<'_>, &Keys) -> R,
    ) -> Table<R> {
        let (keys, mut rows, mut strays) = (self.keys, Vec::<(R, u32)>::new(), Vec::new());
        self.each_row(table, |id, cells| {
            let index = ids.get(&id);
            if let Some((_, first)) = index.and_then(|index| rows.get(index)) {
                cells.reject("id", format!("{} is already the id of row {first}", quoted(&id)));
            }
            let list = if index == Some(rows.len()) { &mut rows } else { &mut strays };
            list.push((read(id, cells, keys), cells.number()));
        });
        // A row with no id of its own is a mistake, and comes last so that its others are found.
        let (rows, numbers): (Vec<R>, _) = rows.into_iter().chain(strays).unzip();
        self.numbers[table as usize] = numbers;
        rows.into()
    }

    pub(super) fn loot(&mut self) -> Table<LootRow> {
        let keys = self.keys;
        let mut all: Vec<Loot> = keys.loot.all().iter().map(|id| Loot::new(id)).collect();
        self.each_row(TableKind::Loot, |id, cells| match keys.loot.get(&id) {
            Some(index) => all[index].add(cells, keys),
            None => Loot::new("").add(cells, keys),
        });
        for loot in &all {
            let rows: Vec<u32> = loot.rows.iter().map(|&(row, _)| row).collect();
            self.numbers[TableKind::Loot as usize].push(rows.first().copied().unwrap_or(0));
            self.outcomes.push((rows, loot.rolls_row));
        }
        all.into_iter().map(|loot| loot.table).collect::<Vec<_>>().into()
    }

    pub(super) fn row_numbers(&mut self) -> RowNumbers {
        std::array::from_fn(|at| {
            Some((self.found[at].sheet()?.source.clone(), std::mem::take(&mut self.numbers[at])))
        })
    }

    pub(super) fn validate(&mut self, tables: &mut Tables) {
        if self.problems.error_count() >= MAX_MISTAKES {
            return;
        }
        // `was` may be a game's own column, so a former id that cannot be one stops nothing.
        for mut finding in validation::drop_false_former_ids(tables) {
            finding.message += ", so no save is matched by it";
            self.report(finding, Problem::into_warning);
        }
        validation::mistakes(tables, &mut |finding| self.report(finding, |problem| problem));
        // After a mistake, some values are only stand-ins.
        if self.problems.error_count() == 0 {
            validation::warnings(tables, &mut |found| self.report(found, Problem::into_warning));
        }
    }

    fn report(&mut self, finding: Finding, grade: fn(Problem) -> Problem) {
        let Finding { table, row, entry, column, message, .. } = finding;
        let Some(sheet) = self.found[table as usize].sheet() else { return };
        let of_loot = match (table, entry) {
            (TableKind::Loot, Some(entry)) => Some(self.outcomes[row].0[entry]),
            (TableKind::Loot, None) if column == "rolls" => self.outcomes[row].1,
            _ => None,
        };
        let number = of_loot.unwrap_or(self.numbers[table as usize][row]);
        if !self.rejected.contains(&(table, number, column.to_owned())) {
            let problem = sheet.source.problem(message).in_row(number).in_column(column);
            self.problems.push(grade(problem));
        }
    }
}
