//! The search for foreign values that encode differently from run to run. It is for
//! `retick-rewind`, and is not promised.

use super::World;
use crate::describe::{Reader, Value};
use crate::store::{Table, TableKind};

/// A hash map of two entries keeps its order through half of its round trips.
const ROUND_TRIPS: usize = 16;

/// Where the first `#[retick(serde)]` value is that does not come back the same from its own
/// encoding, as a hash map does not.
pub fn find_unstable(world: &World) -> Option<String> {
    world.store.occupied().find_map(|table| {
        let columns =
            (0..table.columns.len()).filter(|&it| table.columns[it].ty.shape.holds_foreign());
        let mut places = columns.flat_map(|column| (0..table.len()).map(move |row| (column, row)));
        places.find_map(|(column, row)| {
            let path = unstable_path(table, column, row)?;
            Some(match table.key.kind {
                TableKind::Archetype => {
                    let (name, entity) = (&table.columns[column].ty.name, table.entities()[row]);
                    format!("`{name}{path}` of entity {entity}")
                }
                _ => format!("`{}{path}`", table.key.name),
            })
        })
    })
}

fn unstable_path(table: &Table, column: usize, row: usize) -> Option<String> {
    let bytes = table.value_bytes(column, row);
    let mut trips = (0..ROUND_TRIPS).map(|_| table.reencode(column, &bytes).ok());
    let other = trips.find(|again| again.as_ref() != Some(&bytes))?;
    let shape = &table.columns[column].ty.shape;
    let other = other.and_then(|other| Value::decode(shape, &mut Reader::trusted(&other)).ok());
    Some(other.map_or_else(String::new, |other| differing_field(&table.value(column, row), &other)))
}

/// The path to the innermost field in which two values differ, with a dot before each name.
fn differing_field(first: &Value, second: &Value) -> String {
    let (Value::Struct(first), Value::Struct(second)) = (first, second) else {
        return String::new();
    };
    let differing = first.iter().zip(second).find(|(first, second)| first != second);
    differing.map_or_else(String::new, |((name, first), (_, second))| {
        format!(".{name}{}", differing_field(first, second))
    })
}
