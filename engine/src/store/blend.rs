//! Moving every value of a store toward its counterpart in another.

use std::ops::Range;

use super::Store;
use super::table::{Table, TableKind};

/// Blends `rows` of `table` toward as many of `toward`, from `first` on, in each column that both have.
fn blend_rows(table: &mut Table, rows: Range<usize>, toward: &Table, first: usize, share: f32) {
    assert!(rows.end <= table.len() && first + rows.len() <= toward.len());
    for (index, column) in table.columns.iter().enumerate() {
        // Most entities stay in their archetype, where the column has the same index.
        let mut candidates = toward.columns.get(index).into_iter().chain(&toward.columns);
        if let Some(other) = candidates.find(|other| other.ty.same_type(&column.ty)) {
            column.touch();
            // SAFETY: the types are the same, both runs of rows are initialised, and `table` is
            // borrowed exclusively, so they do not overlap.
            unsafe {
                column.ty.ops.blend(column.at(rows.start), other.at(first), rows.len(), share)
            }
        }
    }
}

impl Store {
    /// Blends the components and resources that `toward` has too. An entity counts as the same
    /// only if its id and its birth key both are.
    pub(crate) fn blend(&mut self, toward: &Self, share: f32) {
        for table in self.tables.iter_mut().filter(|table| table.len() > 0) {
            if table.key.kind == TableKind::Resource {
                let other = toward.find_single(TableKind::Resource, &table.key.name);
                if let Some(other) = other.map(|id| toward.table(id)).filter(|t| t.len() > 0) {
                    blend_rows(table, 0..1, other, 0, share);
                }
            }
            let mut row = 0;
            while table.key.kind == TableKind::Archetype && row < table.len() {
                let counterpart = |row: usize| {
                    let entity = *table.entities().get(row)?;
                    let (ours, theirs) = (self.entities.get(entity)?, toward.entities.get(entity)?);
                    (ours.birth == theirs.birth).then_some((theirs.table, theirs.row as usize))
                };
                let mut count = 1;
                if let Some((other, first)) = counterpart(row) {
                    while counterpart(row + count) == Some((other, first + count)) {
                        count += 1;
                    }
                    blend_rows(table, row..row + count, toward.table(other), first, share);
                }
                row += count;
            }
        }
    }
}
