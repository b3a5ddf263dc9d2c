//! Copying entities to another store, and finding or rewriting the links that values hold.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::MaybeUninit;
use std::ops::Range;

use super::Store;
use super::birth::{birth_key, birth_seed};
use super::column::Column;
use super::registry::ComponentId;
use super::table::{Table, TableId, TableKind};
use crate::describe::{Description, Link, Reader, Relinker, RowChanges, TrackingKind, walk};
use crate::entity::Entity;
use crate::error::WorldError;

/// Where the entities of one archetype go, and each column that goes with them.
struct Route {
    from: TableId,
    to: TableId,
    columns: Vec<(usize, ComponentId)>,
}

impl Store {
    fn route(
        &mut self,
        (source, from): (&Self, TableId),
        keep: &dyn Fn(&Description) -> bool,
    ) -> Result<Route, WorldError> {
        let mut columns = Vec::new();
        for (index, column) in source.table(from).columns.iter().enumerate() {
            if source.registry.is_visible(column.component) && keep(&column.ty) {
                columns.push((index, self.registry.register(column.ty.clone())?));
            }
        }
        Ok(Route { from, to: self.archetype(columns.iter().map(|&(_, id)| id)), columns })
    }

    /// Spawns a copy of each of `entities`, with the components that `keep` accepts. On an error
    /// it spawns none.
    pub(crate) fn copy_entities(
        &mut self,
        source: &Self,
        entities: &[Entity],
        keep: &dyn Fn(&Description) -> bool,
    ) -> Result<Vec<Entity>, WorldError> {
        let (mut routes, mut rows) = (Vec::<Route>::new(), Vec::with_capacity(entities.len()));
        for &entity in entities {
            let slot = source.locate(entity)?;
            let known = routes.iter().position(|route| route.from == slot.table);
            if known.is_none() {
                routes.push(self.route((source, slot.table), keep)?);
            }
            rows.push((known.unwrap_or(routes.len() - 1), slot.row as usize));
        }
        let copy = |(route, row): (usize, usize)| self.copy_row(source, &routes[route], row);
        Ok(rows.into_iter().map(copy).collect())
    }

    fn copy_row(&mut self, source: &Self, route: &Route, from_row: usize) -> Entity {
        let (from, to) = (source.table(route.from), &mut self.tables[route.to.index()]);
        to.reserve(1);
        for &(index, id) in &route.columns {
            // SAFETY: `register` found the two types to be the same, and `to` has the id and room.
            unsafe { to.copy_to_next_row(id, from.columns[index].at(from_row), self.now) };
        }
        let original = from.entities()[from_row];
        let birth = birth_key(birth_seed(to, self.now) ^ original.to_bits());
        // SAFETY: `to` is the archetype of just the route's columns, each of which has been copied.
        unsafe { self.adopt_next_row(route.to, birth) }
    }

    /// Replaces each handle in a component, resource, event or local by what `map` makes of it.
    /// Handles are met in canonical order, some of them twice.
    pub(crate) fn remap_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        let (mut buffer, mut changed) = (Vec::new(), Vec::new());
        for &id in self.archetype_order.iter().chain(&self.single_order) {
            let table = &mut self.tables[id.index()];
            // A queue of removals names entities as they were.
            let is_removals = table.key.kind == TableKind::Events && table.key.name.contains('#');
            if table.len() == 0 || is_removals {
                continue;
            }
            let first = usize::from(table.key.kind == TableKind::Archetype);
            for column in first..table.columns.len() {
                if table.columns[column].ty.shape.holds_foreign() {
                    for row in 0..table.len() {
                        let relink = &mut |link: Link| link.map_entity(&mut *map);
                        if let Some(bytes) = table.relinked(column, row..row + 1, relink) {
                            overwrite(table, (column, row), &bytes, self.now.0);
                        }
                    }
                    continue;
                }
                let shape = &table.columns[column].ty.shape;
                if !shape.holds_entities() {
                    continue;
                }
                let mut reader = Reader::trusted(table.canonical(column, &mut buffer));
                changed.extend((0..table.len()).filter(|_| {
                    let mut differs = false;
                    walk(shape, &mut reader, &mut |entity| differs |= map(entity) != entity)
                        .expect("a value has its type's shape");
                    differs
                }));
                for row in changed.drain(..) {
                    let mut value = table.value(column, row);
                    value.for_each_entity(&mut |entity| *entity = map(*entity));
                    let (shape, mut bytes) = (&table.columns[column].ty.shape, Vec::new());
                    value.encode(shape, &mut bytes).expect("the value has its own shape");
                    overwrite(table, (column, row), &bytes, self.now.0);
                }
            }
        }
    }

    /// The canonical bytes of an entity's component with what `map` makes of its links, if it
    /// changes any.
    pub(crate) fn relinked(
        &self,
        (entity, id): (Entity, ComponentId),
        map: &mut dyn FnMut(Link) -> Link,
    ) -> Option<Vec<u8>> {
        let slot = self.entities.get(entity)?;
        let (table, row) = (self.table(slot.table), slot.row as usize);
        let column = table.columns.iter().position(|column| column.component == id)?;
        table.relinked(column, row..row + 1, map)
    }

    /// The row numbers in the components, resources, events and locals that `wants` accepts.
    pub(crate) fn rows_in_use(
        &self,
        wants: &dyn Fn(TableKind, &str) -> bool,
    ) -> BTreeMap<&'static str, BTreeSet<u32>> {
        let mut used = BTreeMap::<_, BTreeSet<_>>::new();
        let mut note = |link| {
            if let Link::Row { table, number, .. } = link {
                used.entry(table).or_default().insert(number);
            }
            link
        };
        for table in self.occupied() {
            for (index, Column { ty, .. }) in table.columns.iter().enumerate() {
                if ty.shape.holds_rows() && wants(table.key.kind, &ty.name) {
                    table.relinked(index, 0..table.len(), &mut note);
                }
            }
        }
        used
    }
}

impl Table {
    fn relinked(
        &self,
        column: usize,
        rows: Range<usize>,
        map: &mut dyn FnMut(Link) -> Link,
    ) -> Option<Vec<u8>> {
        assert!(rows.start <= rows.end && rows.end <= self.len());
        let column = &self.columns[column];
        // SAFETY: every row below the table's length is initialised in each column.
        Relinker::run(map, |sink| unsafe {
            column.ty.ops.relink(column.at(rows.start), rows.len(), sink);
        })
    }
}

/// `bytes` are those of the value in this place, and only its handles have changed.
fn overwrite(table: &mut Table, (column, row): (usize, usize), bytes: &[u8], now: u64) {
    assert!(row < table.len());
    let column = &table.columns[column];
    let mut spare = Column::new(column.ty.clone(), column.component);
    spare.grow(1, 0);
    column.touch();
    // SAFETY: `spare` has room for one value, which the swap exchanges for the row's own. The table
    // is borrowed exclusively, and a tracked component's archetype has its column of changes.
    unsafe {
        let decoded = column.ty.ops.decode(&mut Reader::trusted(bytes), spare.data());
        decoded.expect("any handle is as valid as another");
        let place = column.at(row).cast::<MaybeUninit<u8>>();
        std::ptr::swap_nonoverlapping(place, spare.data().cast(), column.size);
        if table.key.kind == TableKind::Archetype && column.ty.tracking == TrackingKind::ByRow {
            let changes = column.component.changes();
            table.touch(changes);
            (*table.data_unchecked(changes).cast::<RowChanges>().add(row)).changed = now;
        }
        column.ty.ops.destroy(spare.data(), 1);
    }
}
