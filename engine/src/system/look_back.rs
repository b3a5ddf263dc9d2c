//! What a system remembers so that it sees each change once.
//!
//! It keeps the moment of its last run, and sees what happened after that. Its queries skip
//! disabled entities, so for each of those it also keeps the moment of the last run that could have
//! seen it. Both are locals, and so are restored and saved with the world.

use super::param::{Binder, Run};
use super::values::value_mut;
use crate::entity::Entity;
use crate::error::WorldError;
use crate::executor::Workers;
use crate::query::{Skipped, Window, skipped_since};
use crate::store::{ComponentId, Moment, Store, Table, TableId};
use crate::world::World;

#[derive(Default)]
pub(crate) struct LookBack {
    /// The local that holds when the system last ran, if a parameter looks back.
    last_run: Option<TableId>,
    /// The local that holds the skipped entities. It has no row while there are none.
    skipped: Option<TableId>,
    /// The components whose changes it looks for on enabled entities only.
    watched: Vec<ComponentId>,
    /// How far back the run that has just been made looked, until [`finish`](Self::finish).
    unfinished: Option<Moment>,
}

impl LookBack {
    /// For a function whose parameters have all been bound by `binder`.
    pub(crate) fn new(mut binder: Binder<'_>) -> Result<Self, WorldError> {
        let last_run = binder.looks_back.then(|| binder.local::<u64>("last run")).transpose()?;
        let skipped = (!binder.watched.is_empty())
            .then(|| binder.optional_local::<Vec<Skipped>>("skipped entities"))
            .transpose()?;
        Ok(Self { last_run, skipped, watched: binder.watched, unfinished: None })
    }

    /// Starts a run that looks back to the last one.
    ///
    /// # Safety
    /// It was made for this world, and nothing else is using its locals.
    #[inline]
    pub(crate) unsafe fn begin<'w>(
        &mut self,
        world: &'w World,
        now: Moment,
        workers: Workers<'w>,
    ) -> Run<'w> {
        let mut run = Run { world, window: Window::new(Moment(0), now), workers };
        // SAFETY: `new` made the table for a `u64`, and only this system reaches it.
        if let Some(last_run) = self.last_run.and_then(|id| unsafe { value_mut::<u64>(run, id) }) {
            run.window.since = Moment(std::mem::replace(last_run, now.0));
            if let Some(id) = self.skipped {
                run.window.skipped = skipped_in(&world.store, id);
                self.unfinished = Some(run.window.since);
            }
        }
        run
    }

    /// Notes the entities that the run skipped, or forgets the run if there is no store. No entity
    /// may have been enabled or disabled since it began.
    #[inline]
    pub(crate) fn finish(&mut self, store: Option<&mut Store>) {
        if let (Some(since), Some(id), Some(store)) = (self.unfinished.take(), self.skipped, store)
        {
            self.note_skipped(store, id, since);
        }
    }

    fn note_skipped(&self, store: &mut Store, id: TableId, since: Moment) {
        let is_skipped =
            |table: &Table| table.disabled && self.watched.iter().any(|&it| table.has(it));
        let tables = store.archetype_order().iter().map(|&id| store.table(id));
        let tables = tables.filter(|table| is_skipped(table));
        let known = skipped_in(store, id);
        let is_still_skipped = |&[bits, _]: &Skipped| {
            let row = Entity::from_bits(bits).and_then(|entity| store.row_of(entity));
            row.is_some_and(|(table, _)| is_skipped(table))
        };
        let count: usize = tables.clone().map(Table::len).sum();
        if count == known.len() && known.iter().all(is_still_skipped) {
            return;
        }
        let entry =
            |&entity: &Entity| [entity.to_bits(), skipped_since(known, entity).unwrap_or(since.0)];
        let mut skipped: Vec<Skipped> = tables.flat_map(Table::entities).map(entry).collect();
        skipped.sort_unstable();
        if skipped.is_empty() {
            store.clear_value(id);
        } else {
            store.set_value(id, skipped);
        }
    }
}

fn skipped_in(store: &Store, local: TableId) -> &[Skipped] {
    store.value::<Vec<Skipped>>(local).map_or(&[], Vec::as_slice)
}
