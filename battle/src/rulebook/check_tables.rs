//! Keeps tables that fail their validation out of a battle.

use crate::BattleError;
use crate::data::Tables;
use crate::data::validation::{Finding, mistakes};

/// Gives the first mistake.
pub(crate) fn check_tables(tables: &Tables) -> Result<(), BattleError> {
    let mut first = None;
    mistakes(tables, &mut |finding| _ = first.get_or_insert(finding));
    first.map_or(Ok(()), |Finding { table, row, column, message, .. }| {
        let id = table.id(tables, row).escape_debug();
        let place = format!("{}, row `{id}`, column `{column}`", table.name());
        Err(BattleError::Invalid { place, problem: message })
    })
}
