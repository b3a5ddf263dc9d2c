//! Spawning and editing many entities in one call.
//!
//! Whole archetypes move by memcpy. Entities are taken one by one where the filter looks at rows,
//! or a component is watched. Either way, an edit reaches the entities that matched at its start.

use smallvec::SmallVec;

use super::{World, or_panic};
use crate::entity::Entity;
use crate::error::WorldError;
use crate::query::{Filter, Plan};
use crate::store::{Bundle, TableId};

impl World {
    /// Spawns an entity for each bundle, and returns them in order.
    ///
    /// # Panics
    /// As [`spawn`](Self::spawn) does. If the iterator panics, what it had yielded exists.
    #[track_caller]
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        let id = or_panic(self.store.bundle::<B>());
        let entities = self.store.spawn_batch(id, bundles.into_iter()).to_vec();
        if id.watched {
            self.announce_spawns(&entities);
        }
        entities
    }

    fn tables_where<F: Filter>(&self) -> SmallVec<[TableId; 16]> {
        Plan::<(), F>::new(&self.store, self.window()).tables().map(|(id, _)| id).collect()
    }

    /// Calls `edit` on each entity that matches now and is still alive at its turn.
    fn each_where<F: Filter>(
        &mut self,
        mut edit: impl FnMut(&mut Self, Entity) -> Result<(), WorldError>,
    ) -> Result<(), WorldError> {
        let entities: Vec<_> = self.query_filtered::<Entity, F>().into_iter().collect();
        entities.into_iter().try_for_each(|e| if self.contains(e) { edit(self, e) } else { Ok(()) })
    }

    /// Inserts a copy of `bundle` on every entity that passes `F`.
    ///
    /// # Errors
    /// The bundle's faults, as for [`insert`](Self::insert).
    pub fn insert_where<F: Filter, B: Bundle>(&mut self, bundle: B) -> Result<(), WorldError> {
        let id = self.store.bundle::<B>()?;
        if F::BY_ROW || id.watched || !self.store.is_plain(id) {
            return self
                .each_where::<F>(|world, entity| world.insert(entity, B::duplicate(&bundle)));
        }
        self.tables_where::<F>()
            .into_iter()
            .for_each(|table| self.store.insert_table(table, id, &bundle));
        Ok(())
    }

    /// Drops whichever components of `B` they have from the entities that pass `F`.
    ///
    /// # Errors
    /// The bundle's faults, as for [`insert`](Self::insert).
    pub fn remove_where<F: Filter, B: Bundle>(&mut self) -> Result<(), WorldError> {
        let id = self.store.bundle::<B>()?;
        if F::BY_ROW || id.watched {
            return self.each_where::<F>(Self::discard::<B>);
        }
        self.tables_where::<F>().into_iter().for_each(|table| self.store.remove_table(table, id));
        Ok(())
    }

    /// Despawns every entity that passes `F`, with its descendants. Like the other `_where` calls,
    /// it skips [`Disabled`](crate::Disabled) entities unless `F` mentions that component.
    pub fn despawn_where<F: Filter>(&mut self) {
        let tables = self.tables_where::<F>();
        if F::BY_ROW || tables.iter().any(|&table| self.store.table(table).watched) {
            return or_panic(self.each_where::<F>(Self::despawn));
        }
        tables.into_iter().for_each(|table| self.store.despawn_table(table));
    }
}
