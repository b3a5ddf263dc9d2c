//! Keeps tables that fail their validation out of a battle.

use super::finding::Finding;
use crate::data::Tables;
use crate::error::BattleError;

/// Checks the tables.
///
/// # Errors
/// Their first mistake.
pub fn check_tables(tables: &Tables) -> Result<(), BattleError> {
    let mut first = None;
    super::mistakes(tables, &mut |finding| _ = first.get_or_insert(finding));
    first.map_or(Ok(()), |Finding { table, row, column, message, .. }| {
        let id = table.id(tables, row).escape_debug();
        let place = format!("{}, row `{id}`, column `{column}`", table.name());
        Err(BattleError::Invalid { place, problem: message })
    })
}
