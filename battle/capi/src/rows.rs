//! Rows of tables by name, and their names by row.

use std::ffi::c_char;

use crate::arguments::{Out, text};
use crate::handles::{RetickWorld, in_world};
use crate::status::*;

/// Finds the row with this name in a `RETICK_TABLE_`. It scans the table, so keep the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_find_row(
    world: *mut RetickWorld,
    table: u32,
    name: *const c_char,
    row: *mut u32,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `name` ends in a NUL,
    // and `row` is writable.
    let (world, name, row) = unsafe { (world.as_ref(), text(name, "name"), Out::new(row, "row")) };
    in_world(world, |_, catalog| {
        let ((what, names), name, row) = (catalog.table(table)?, name?, row?);
        let found = names.iter().position(|known| known.to_bytes() == name.as_bytes());
        found.map(|index| row.set(index as u32)).ok_or_else(|| {
            Failure::new(RETICK_ERROR_NAME, format!("no {what} is named `{}`", name.escape_debug()))
        })
    })
}

/// Gives the name of a row of a `RETICK_TABLE_`. It is valid until the battle is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_row_name(
    world: *mut RetickWorld,
    table: u32,
    row: u32,
    name: *mut *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `name` is writable.
    let (world, name) = unsafe { (world.as_ref(), Out::new(name, "name")) };
    in_world(world, |_, catalog| {
        name?.set(catalog.name(table, row)?.as_ptr());
        Ok(())
    })
}

/// Gives how many rows a `RETICK_TABLE_` has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_row_count(
    world: *mut RetickWorld,
    table: u32,
    count: *mut u32,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `count` is
    // writable.
    let (world, count) = unsafe { (world.as_ref(), Out::new(count, "count")) };
    in_world(world, |_, catalog| {
        count?.set(catalog.table(table)?.1.len() as u32);
        Ok(())
    })
}
