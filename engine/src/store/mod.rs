//! The store: every piece of state, as columns in tables.
//!
//! An archetype is a table with a row for each entity. A resource or a system's local is a table
//! with one row, and a queue of events is a table with a row for each event. So snapshots, the
//! checksum and saves each need to handle only tables, and the slots that locate entities.

#![allow(unsafe_code)]

mod allocation;
mod archetypes;
mod birth;
mod blend;
mod bulk;
mod bundle;
mod caches;
mod canonical;
mod capture;
mod column;
mod copy;
mod dynamic;
mod entities;
mod load;
mod moment;
mod queue;
mod registry;
mod restore;
mod rows;
mod singles;
mod sort;
mod table;
mod transplant;
mod type_map;

use std::sync::{Arc, Mutex};

pub(crate) use self::bundle::BundleId;
pub use self::bundle::{Bundle, Supplier, Visitor};
pub(crate) use self::caches::Caches;
pub use self::capture::{ColumnCopy, ColumnKey, ColumnVersion, ColumnView};
pub(crate) use self::copy::Place;
pub(crate) use self::entities::Entities;
pub(crate) use self::load::{ArchetypeRows, Batch, Home, Replacement};
pub(crate) use self::moment::Moment;
pub(crate) use self::queue::Queue;
pub(crate) use self::registry::{ComponentId, Registry};
pub use self::restore::{Contents, SavedColumn};
pub(crate) use self::table::{Table, TableId};
pub(crate) use self::table::{TableKey, TableKind};
use self::type_map::TypeMap;

/// Marks an entity as switched off. Queries skip it unless they mention `Disabled`, for instance
/// through `With<Disabled>` or `Has<Disabled>`. Look-ups on the [`World`](crate::World) still find it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, retick_derive::Component)]
#[retick(name = "retick::Disabled")]
pub struct Disabled;

/// A hash map for look-up. None is ever iterated, so its order cannot reach a result.
type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

/// The keys of a store's tables, by [`TableId`]. A snapshot keeps it, so that any world can read it.
pub(crate) type Catalog = Arc<Vec<Arc<TableKey>>>;

/// All of a world's entities, components, resources, events and locals.
///
/// Invariant: a living entity's slot names an archetype and a row of it, and that row's first column
/// holds the entity. Tables are only ever added, so a [`TableId`] stays valid.
pub(crate) struct Store {
    pub(crate) entities: Entities,
    pub(crate) registry: Registry,
    tables: Vec<Table>,
    catalog: Catalog,
    /// The archetypes, and then the other tables, each in the order of their names.
    archetype_order: Vec<TableId>,
    single_order: Vec<TableId>,
    archetypes: Map<Box<[ComponentId]>, TableId>,
    singles: Map<(TableKind, String), TableId>,
    resources: TypeMap<TableId>,
    event_queues: TypeMap<TableId>,
    removals: Map<ComponentId, TableId>,
    bundles: bundle::Bundles,
    /// The moment with which changes made from outside a system are marked.
    pub(crate) now: Moment,
    /// In a partial copy, how many rows of each table were left out.
    pub(crate) left_out: Option<Vec<usize>>,
    /// Held while versions are handed out, which is done through a shared reference.
    versioning: Mutex<()>,
}

impl Store {
    pub(crate) fn new() -> Self {
        Self {
            entities: Entities::default(),
            registry: Registry::new(),
            tables: Vec::new(),
            catalog: Catalog::default(),
            archetype_order: Vec::new(),
            single_order: Vec::new(),
            archetypes: Map::default(),
            singles: Map::default(),
            resources: TypeMap::default(),
            event_queues: TypeMap::default(),
            removals: Map::default(),
            bundles: bundle::Bundles::default(),
            now: Moment::before(0),
            left_out: None,
            versioning: Mutex::new(()),
        }
    }

    #[inline]
    pub(crate) fn table(&self, id: TableId) -> &Table {
        &self.tables[id.index()]
    }

    /// # Safety
    /// The id is of this store.
    #[inline]
    pub(crate) unsafe fn table_unchecked(&self, id: TableId) -> &Table {
        // SAFETY: the id is of this store, whose tables are only ever added.
        unsafe { self.tables.get_unchecked(id.index()) }
    }

    #[inline]
    pub(crate) fn archetype_order(&self) -> &[TableId] {
        &self.archetype_order
    }

    /// The tables that have rows, in canonical order.
    pub(crate) fn occupied(&self) -> impl Iterator<Item = &Table> {
        let ids = self.archetype_order.iter().chain(&self.single_order);
        ids.map(|&id| self.table(id)).filter(|table| table.len() > 0)
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Adds an empty table, at its place in the canonical order.
    fn add_table(&mut self, table: Table) -> TableId {
        let id = TableId::new(self.tables.len());
        let order = match table.key.kind {
            TableKind::Archetype => &mut self.archetype_order,
            _ => &mut self.single_order,
        };
        let place = order.partition_point(|id| self.tables[id.index()].key.precedes(&table.key));
        order.insert(place, id);
        Arc::make_mut(&mut self.catalog).push(Arc::clone(&table.key));
        self.tables.push(table);
        id
    }
}

/// A copy has the same ids for everything, and the same versions.
impl Clone for Store {
    fn clone(&self) -> Self {
        self.assign_versions();
        let left_out = self.left_out.clone();
        Self { left_out, ..self.with_contents(self.entities.clone(), self.tables.clone()) }
    }
}

impl Store {
    /// An empty store with the same ids for everything.
    pub(crate) fn without_contents(&self) -> Self {
        self.with_contents(
            Entities::default(),
            self.tables.iter().map(Table::without_rows).collect(),
        )
    }

    fn with_contents(&self, entities: Entities, tables: Vec<Table>) -> Self {
        Self {
            entities,
            registry: self.registry.clone(),
            tables,
            catalog: Arc::clone(&self.catalog),
            archetype_order: self.archetype_order.clone(),
            single_order: self.single_order.clone(),
            archetypes: self.archetypes.clone(),
            singles: self.singles.clone(),
            resources: self.resources.clone(),
            event_queues: self.event_queues.clone(),
            removals: self.removals.clone(),
            bundles: self.bundles.clone(),
            now: self.now,
            left_out: None,
            versioning: Mutex::new(()),
        }
    }
}
