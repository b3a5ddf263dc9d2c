//! Writing a store as a save.

use std::collections::BTreeMap;

use super::envelope;
use super::error::SaveError;
use super::limits;
use super::parse::Preamble;
use super::selection::Selection;
use super::types::{TypeCodec, put_count, put_name};
use crate::describe::{Sink, State, TrackingKind, encode_slice};
use crate::store::{ComponentId, Store, Table, TableKind};

struct Writer<'a> {
    store: &'a Store,
    out: Vec<u8>,
    types: TypeCodec,
    /// For columns whose memory is not their canonical bytes.
    buffer: Vec<u8>,
}

/// The save of `store`, or of the `chosen` types in it. It follows from the state alone, so equal
/// worlds give equal bytes.
pub(crate) fn write(
    preamble: &Preamble,
    store: &Store,
    chosen: Option<&Selection>,
) -> Result<Vec<u8>, SaveError> {
    let wants = |kind, name: &str| chosen.is_none_or(|chosen| chosen.has(kind, name));
    let (archetypes, mut singles): (Vec<&Table>, Vec<&Table>) =
        store.occupied().partition(|table| table.key.kind == TableKind::Archetype);
    singles.retain(|table| wants(table.key.kind, &table.key.name));
    let columns = archetypes.iter().flat_map(|table| &table.columns);
    let mut components: BTreeMap<&str, ComponentId> = BTreeMap::new();
    components.extend(columns.map(|column| (column.ty.name(), column.component)));
    components
        .retain(|name, id| store.registry.is_visible(*id) && wants(TableKind::Archetype, name));
    let components: Vec<_> = components.into_iter().collect();

    let (out, types) = (envelope::begin(preamble.rows.is_some()), TypeCodec::default());
    let mut writer = Writer { store, out, types, buffer: Vec::new() };
    writer.preamble(preamble)?;
    put_count(&mut writer.out, components.len(), limits::COMPONENTS)?;
    for &(_, id) in &components {
        writer.types.put(&mut writer.out, store.registry.describe(id))?;
    }
    writer.list(store.entities.free_list())?;
    writer.list(&store.entities.retired(archetypes.iter().map(|table| table.len()).sum()))?;
    put_count(&mut writer.out, archetypes.len(), limits::ARCHETYPES)?;
    archetypes.iter().try_for_each(|table| writer.archetype(table, &components))?;
    put_count(&mut writer.out, singles.len(), limits::SINGLES)?;
    singles.iter().try_for_each(|table| writer.single(table))?;
    envelope::seal(writer.out)
}

impl Writer<'_> {
    fn preamble(&mut self, preamble: &Preamble) -> Result<(), SaveError> {
        State::encode(&(preamble.is_whole, preamble.tick, preamble.seed), &mut self.out);
        put_count(&mut self.out, preamble.constants.len(), limits::CONSTANTS)?;
        for (name, digest) in &preamble.constants {
            put_name(&mut self.out, name)?;
            u64::encode(digest, &mut self.out);
        }
        preamble.rows.iter().for_each(|rows| rows.write(&mut self.out));
        Ok(())
    }

    fn list<T: State>(&mut self, items: &[T]) -> Result<(), SaveError> {
        put_count(&mut self.out, items.len(), limits::BYTES)?;
        encode_slice(items, &mut self.out);
        Ok(())
    }

    /// A column's canonical bytes, after their length.
    fn values(&mut self, table: &Table, column: usize) -> Result<(), SaveError> {
        let bytes = table.canonical(column, &mut self.buffer);
        limits::BYTES.check(self.out.len() as u64 + bytes.len() as u64)?;
        put_count(&mut self.out, bytes.len(), limits::BYTES)?;
        self.out.put(bytes);
        Ok(())
    }

    fn archetype(
        &mut self,
        table: &Table,
        components: &[(&str, ComponentId)],
    ) -> Result<(), SaveError> {
        self.list(table.entities())?;
        for &entity in table.entities() {
            u32::encode(&self.store.locate(entity)?.birth, &mut self.out);
        }
        let saved = table.columns.iter().enumerate().filter_map(|(index, column)| {
            let found = components.binary_search_by_key(&column.ty.name(), |&(name, _)| name);
            Some((index, column, found.ok()? as u32))
        });
        put_count(&mut self.out, saved.clone().count(), limits::COMPONENTS)?;
        for (index, column, component) in saved {
            u32::encode(&component, &mut self.out);
            self.values(table, index)?;
            let is_tracked = column.ty.tracking == TrackingKind::ByRow;
            bool::encode(&is_tracked, &mut self.out);
            if is_tracked {
                let id = column.component.changes();
                let changes = table.columns.iter().position(|column| column.component == id);
                let changes = changes.expect("a tracked component has its changes");
                self.out.put(table.canonical(changes, &mut self.buffer));
            }
        }
        Ok(())
    }

    fn single(&mut self, table: &Table) -> Result<(), SaveError> {
        let last = table.columns.len() - 1;
        self.out.push(table.key.kind as u8);
        put_name(&mut self.out, &table.key.name)?;
        self.types.put(&mut self.out, &table.columns[last].ty)?;
        if table.key.kind == TableKind::Events {
            self.list::<u64>(table.values(0))?;
        }
        self.values(table, last)
    }
}
