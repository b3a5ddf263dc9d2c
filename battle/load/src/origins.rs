//! Where in the files each row and each value of a scenario was written.

use std::sync::Arc;

use retick_battle_model::data::validation::{Fault, TableKind};
use retick_battle_model::map::Map;

use crate::problem::Problem;
use crate::scenario::ScenarioFile;
use crate::sheet::Source;

/// For each table, its sheet and the number there of each of its rows.
pub(crate) type RowNumbers = [Option<(Source, Vec<u32>)>; 8];

/// Where content was written, so that a check of a game's own can name the file and the row as the
/// loader does. Content that was packed or made in code has no origins.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    pub(crate) rows: Arc<RowNumbers>,
    pub(crate) scenario: Option<Arc<ScenarioText>>,
}

#[derive(Debug)]
pub(crate) struct ScenarioText {
    pub(crate) file: String,
    pub(crate) text: String,
    pub(crate) has_other_map: bool,
}

impl Origins {
    /// An error at a cell of a table. `row` is the row's place in its table, counted from 0.
    pub fn in_table(
        &self,
        table: TableKind,
        row: usize,
        column: &str,
        message: &str,
    ) -> Option<Problem> {
        let (source, numbers) = self.rows[table as usize].as_ref()?;
        Some(source.problem(message).in_row(*numbers.get(row)?).in_column(column))
    }

    /// An error for each fault, at its line of the scenario or at its object of the scenario's `map`.
    pub fn in_scenario(&self, map: &Map, faults: &[Fault]) -> Option<Vec<Problem>> {
        let ScenarioText { file, text, has_other_map } = self.scenario.as_deref()?;
        let mut file = ScenarioFile::parse(file, text).ok()?;
        file.has_other_map = *has_other_map;
        Some(file.locate(map, faults))
    }
}
