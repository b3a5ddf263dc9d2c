//! What is wrong or doubtful in tables and scenarios, whether they come from files or from code.
//!
//! Tables with no [`mistakes`] cannot panic a system or put a NaN in the state. [`warnings`] are
//! about such tables. Columns, and the units of numbers, are those that designers see.

mod causes;
mod chains;
mod finding;
mod former_ids;
mod graph;
mod growth;

mod rows;
mod scenario;
mod tables;
mod useless;

pub use finding::{Finding, Sink, TableKind, quoted};
pub use former_ids::drop_false_former_ids;
pub use scenario::{Fault, Step, check_scenario, check_spawn, scenario_faults};
pub use tables::check_tables;

use super::Tables;

/// Finds all that makes the tables unusable.
pub fn mistakes(tables: &Tables, found: Sink<'_>) {
    rows::check(tables, found);
    chains::check(tables, found);
    former_ids::check(tables, found);
}

/// Finds the rows that cannot do what their designer must have meant. The tables must have no
/// mistakes.
pub fn warnings(tables: &Tables, found: Sink<'_>) {
    useless::check(tables, found);
    growth::check(tables, found);
}
