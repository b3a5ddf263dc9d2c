//! One thing that cannot work, and its place in the files.

use std::path::Path;

use retick_battle::data::validation::{Fault, Step, TableKind, quoted};
use retick_battle::data::{CharacterId, RowId, SkillId, Tables};
use retick_battle::map::Map;
use retick_battle::{Origins, Problem, Problems};

/// More than this would not be read.
pub(super) const MOST_FINDINGS: usize = 200;

#[derive(Clone)]
pub(super) enum Place {
    /// A table, a row counted from 0, and a column.
    Cell(TableKind, usize, &'static str),
    Scenario(Vec<Step<'static>>),
}

#[derive(Clone)]
pub(super) struct Finding {
    pub(super) place: Place,
    /// The cause, and then the remedy.
    pub(super) message: String,
}

impl Finding {
    pub(super) fn in_cell(
        table: TableKind,
        row: impl RowId,
        column: &'static str,
        message: String,
    ) -> Self {
        Self { place: Place::Cell(table, row.index(), column), message }
    }

    pub(super) fn of_character(id: CharacterId, column: &'static str, message: String) -> Self {
        Self::in_cell(TableKind::Characters, id, column, message)
    }

    pub(super) fn of_skill(id: SkillId, column: &'static str, message: String) -> Self {
        Self::in_cell(TableKind::Skills, id, column, message)
    }

    pub(super) fn in_scenario(place: Vec<Step<'static>>, message: String) -> Self {
        Self { place: Place::Scenario(place), message }
    }
}

/// A length as a designer would type it.
pub(super) fn cells(length: f32) -> f64 {
    (f64::from(length) * 100.0).round() / 100.0
}

/// The findings as warnings. Packed content has no rows and lines, so they are then told of `path`.
pub(super) fn locate(
    findings: Vec<Finding>,
    tables: &Tables,
    origins: &Origins,
    map: Option<&Map>,
    path: &Path,
) -> Problems {
    let (mut found, mut faults) = (Vec::new(), Vec::new());
    for Finding { place, message } in findings.into_iter().take(MOST_FINDINGS) {
        match place {
            Place::Scenario(place) => faults.push(Fault { place, problem: message }),
            Place::Cell(table, row, column) => {
                found.push(origins.in_table(table, row, column, &message).unwrap_or_else(|| {
                    let (name, id) = (table.name(), quoted(table.id(tables, row)));
                    Problem::in_file(
                        path,
                        format_args!("{name}, {id}, column `{column}`: {message}"),
                    )
                }));
            }
        }
    }
    let unplaced = |Fault { place, problem }: &Fault| {
        let steps = place.iter().map(|step| match step {
            Step::Key(key) => (*key).to_owned(),
            Step::Index(index) => (index + 1).to_string(),
        });
        Problem::in_file(path, format_args!("{}: {problem}", Vec::from_iter(steps).join(" ")))
    };
    let placed =
        map.filter(|_| !faults.is_empty()).and_then(|map| origins.in_scenario(map, &faults));
    found.extend(placed.unwrap_or_else(|| faults.iter().map(unplaced).collect()));
    let mut problems = Problems::default();
    found.into_iter().for_each(|problem| problems.merge(problem.into_warning().into()));
    problems
}
