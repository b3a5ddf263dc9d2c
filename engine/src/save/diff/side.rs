//! One of the two saves, checked and indexed so that any entity's values can be found.

use crate::describe::Shape;
use crate::entity::Entity;
use crate::save::error::SaveError;
use crate::save::parse::Parsed;
use crate::save::walk::{Budget, Checked, Items, split};

/// A component of one entity.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub(super) value: Checked<'a>,
    /// The moments at which it was added and changed, if it is tracked.
    pub(super) stamps: Option<[u64; 2]>,
}

pub(super) struct Side<'a> {
    pub(super) save: &'a Parsed<'a>,
    /// The archetype and the row of each slot's entity.
    places: Vec<Option<(u32, u32)>>,
    /// By archetype and column, where each row starts, and then where the last ends. It is empty
    /// if the values take no bytes.
    starts: Vec<Vec<Vec<u32>>>,
    /// The values of each resource, queue and local.
    pub(super) singles: Vec<Items<'a>>,
}

impl<'a> Side<'a> {
    pub(super) fn new(save: &'a Parsed<'a>, len: usize) -> Result<Self, SaveError> {
        let (mut budget, mut starts) = (Budget::for_bytes(len), Vec::new());
        let mut places = vec![None; save.slot_count()];
        for (table, index) in save.archetypes.iter().zip(0..) {
            for (entity, row) in table.entities.iter().zip(0..) {
                places[entity.index as usize] = Some((index, row));
            }
            let columns = table.columns.iter().map(|column| {
                let shape = &save.components[column.component].shape;
                let values = split(shape, table.entities.len(), column.values, &mut budget)?;
                let ends = values.scan(0, |end, value| {
                    *end += value.bytes.len() as u32;
                    Some(*end)
                });
                let starts = std::iter::once(0).chain(ends);
                Ok(if column.values.is_empty() { Vec::new() } else { starts.collect() })
            });
            starts.push(columns.collect::<Result<_, SaveError>>()?);
        }
        let singles = (save.singles.iter())
            .map(|single| split(&single.ty.shape, single.rows(), single.values, &mut budget))
            .collect::<Result<_, _>>()?;
        Ok(Self { save, places, starts, singles })
    }

    pub(super) fn slot_count(&self) -> usize {
        self.places.len()
    }

    /// The entity in a slot, and its archetype.
    pub(super) fn occupant(&self, slot: usize) -> Option<(Entity, usize)> {
        let (table, row) = (*self.places.get(slot)?)?;
        Some((self.save.archetypes[table as usize].entities[row as usize], table as usize))
    }

    /// The names of an archetype's components, as text of a bounded length.
    pub(super) fn signature(&self, table: usize) -> String {
        const SHOWN: usize = 32;
        let columns = &self.save.archetypes[table].columns;
        let names = columns.iter().map(|column| &*self.save.components[column.component].name);
        let names: Vec<_> =
            names.take(SHOWN).chain((columns.len() > SHOWN).then_some("...")).collect();
        format!("({})", names.join(", "))
    }

    /// The components of the entity in a slot, by name.
    pub(super) fn cells(&self, slot: usize) -> impl Iterator<Item = (&'a str, Cell<'a>)> {
        let (table, row) = self.places[slot].expect("the slot is occupied");
        let (save, table, row) = (self.save, table as usize, row as usize);
        save.archetypes[table].columns.iter().zip(&self.starts[table]).map(
            move |(column, starts)| {
                let ty = &save.components[column.component];
                let shape: &'a Shape = &ty.shape;
                let range =
                    starts.get(row..row + 2).map_or(0..0, |at| at[0] as usize..at[1] as usize);
                let stamps = column.changes.map(|changes| {
                    [0, 1].map(|which| u64::from_le_bytes(changes.as_chunks().0[2 * row + which]))
                });
                (&*ty.name, Cell { value: Checked { shape, bytes: &column.values[range] }, stamps })
            },
        )
    }
}
