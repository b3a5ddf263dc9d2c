//! One number for the whole state, and the search for what would make it differ by platform.

use std::cell::Cell;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::World;
use crate::describe::encode_slice;
use crate::entity::Entity;
use crate::hash::{digest, fold};
use crate::store::{ColumnVersion, Table, TableKind};

/// A hash of a world's whole state. It is shown as 16 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Checksum(u64);

impl Checksum {
    /// The version of the method. Checksums of different versions cannot be compared.
    pub const VERSION: u32 = 1;

    /// The checksum as a number.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The checksum that [`to_bits`](Self::to_bits) made `bits` from.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Takes checksums again and again, and hashes only the columns that were written in between.
/// It is for `retick-rewind`, and is not promised.
#[derive(Default)]
pub struct Checksummer {
    /// The version and hash of each column at the last call, in the order that they are hashed.
    known: Vec<Option<(ColumnVersion, u64)>>,
}

impl Checksummer {
    /// The same as [`World::checksum`].
    pub fn checksum(&mut self, world: &World) -> Checksum {
        world.store.assign_versions();
        let mut position = 0;
        world.checksum_from(|table, column, buffer| {
            if position == self.known.len() {
                self.known.push(None);
            }
            let (known, version) = (&mut self.known[position], table.columns[column].version());
            position += 1;
            known.take_if(|(hashed, _)| *hashed != version);
            known.get_or_insert_with(|| (version, digest(table.canonical(column, buffer)))).1
        })
    }
}

/// Where a world holds a NaN.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NanField {
    /// The entity, if it is in a component.
    pub entity: Option<Entity>,
    /// The stable name of the component, resource, event or local.
    pub name: String,
    /// The path of the field within that.
    pub path: String,
}

impl fmt::Display for NanField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.path.is_empty() { "" } else { "." };
        write!(f, "`{}{dot}{}`", self.name, self.path)?;
        self.entity.map_or(Ok(()), |entity| write!(f, " of entity {entity}"))
    }
}

impl World {
    /// A hash of all the state: the tick, the seed, the free list, and the XXH3 of each column's
    /// canonical bytes, in the order of the tables' names. Rules, caches and birth keys are left out.
    ///
    /// It is the same in any process, on any platform and whatever order types were registered in.
    pub fn checksum(&self) -> Checksum {
        self.checksum_from(|table, column, buffer| digest(table.canonical(column, buffer)))
    }

    fn checksum_from(
        &self,
        mut column_hash: impl FnMut(&Table, usize, &mut Vec<u8>) -> u64,
    ) -> Checksum {
        thread_local!(static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });
        let mut buffer = BUFFER.try_with(Cell::take).unwrap_or_default();

        let entities = &self.store.entities;
        buffer.clear();
        encode_slice(entities.free_list(), &mut buffer);
        let header = [self.tick.0, self.seed, entities.slot_count() as u64, digest(&buffer)];
        let mut hash = header.into_iter().fold(Checksum::VERSION.into(), fold);
        for table in self.store.occupied() {
            hash = fold(fold(hash, table.key.hash), table.len() as u64);
            for column in 0..table.columns.len() {
                table.columns.get(column + 1).inspect(|next| next.prefetch());
                hash = fold(hash, column_hash(table, column, &mut buffer));
            }
        }
        _ = BUFFER.try_with(|kept| kept.set(buffer));
        Checksum(hash)
    }

    /// The first NaN in the state, outside foreign types. Its sign differs between platforms, so
    /// a NaN is a bug that shows as a desync.
    pub fn find_nan(&self) -> Option<NanField> {
        self.store.occupied().find_map(|table| {
            (0..table.columns.len()).find_map(|column| {
                let row = table.first_nan(column)?;
                let is_archetype = table.key.kind == TableKind::Archetype;
                Some(NanField {
                    entity: is_archetype.then(|| table.entities()[row]),
                    name: if is_archetype {
                        &table.columns[column].ty.name
                    } else {
                        &table.key.name
                    }
                    .clone(),
                    path: table.value(column, row).nan_path().unwrap_or_default(),
                })
            })
        })
    }
}
