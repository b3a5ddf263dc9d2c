//! Finding and making archetypes, and the cached edges between them.

use std::sync::Arc;

use super::Store;
use super::bundle::BundleId;
use super::registry::ComponentId;
use super::table::{Table, TableId, TableKey, TableKind};

/// Which way an edge goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edit {
    Insert = 0,
    Remove = 1,
}

impl Store {
    /// The archetype whose visible components are exactly these, in any order.
    pub(super) fn archetype(
        &mut self,
        components: impl IntoIterator<Item = ComponentId>,
    ) -> TableId {
        let registry = &self.registry;
        let mut ids: Vec<_> =
            components.into_iter().flat_map(|id| registry.columns_of(id)).collect();
        ids.sort_by_key(|&id| registry.describe(id).name());
        ids.dedup();
        ids.insert(0, ComponentId::ENTITY);
        if let Some(&found) = self.archetypes.get(&*ids) {
            return found;
        }
        let columns = ids.iter().map(|&id| Arc::clone(registry.describe(id))).collect();
        let key = TableKey::new(TableKind::Archetype, String::new(), columns);
        let mut table = Table::new(Arc::new(key), &ids);
        table.watched = ids.iter().any(|&id| registry.is_watched(id));
        let id = self.add_table(table);
        self.archetypes.insert(ids.into(), id);
        id
    }

    /// The components of an archetype that users can see, in the order of their names.
    pub(crate) fn components_in(&self, table: TableId) -> impl Iterator<Item = ComponentId> {
        let ids = self.table(table).columns.iter().map(|column| column.component);
        ids.filter(|&id| self.registry.is_visible(id))
    }

    /// The archetype that `from` becomes when `components` are inserted or removed.
    pub(super) fn edited(
        &mut self,
        from: TableId,
        edit: Edit,
        components: &[ComponentId],
    ) -> TableId {
        let mut ids: Vec<_> =
            self.components_in(from).filter(|id| !components.contains(id)).collect();
        if edit == Edit::Insert {
            ids.extend(components);
        }
        self.archetype(ids)
    }

    /// As [`edited`](Self::edited), through the cache.
    #[inline]
    pub(super) fn follow<B>(&mut self, from: TableId, edit: Edit, bundle: BundleId<B>) -> TableId {
        match self.table(from).edges.get(bundle.index as usize).map(|edge| edge[edit as usize]) {
            None | Some(TableId::NONE) => self.add_edge(from, edit, bundle.index),
            Some(to) => to,
        }
    }

    #[cold]
    fn add_edge(&mut self, from: TableId, edit: Edit, bundle: u32) -> TableId {
        let components = self.bundles.components(bundle).to_vec();
        let to = self.edited(from, edit, &components);
        let edges = &mut self.tables[from.index()].edges;
        edges.resize(edges.len().max(bundle as usize + 1), [TableId::NONE; 2]);
        edges[bundle as usize][edit as usize] = to;
        to
    }

    /// The archetype in which a bundle is spawned.
    #[inline]
    pub(super) fn home<B>(&mut self, bundle: BundleId<B>) -> TableId {
        match self.bundles.info(bundle).table {
            TableId::NONE => self.add_home(bundle.index),
            table => table,
        }
    }

    #[cold]
    fn add_home(&mut self, bundle: u32) -> TableId {
        let components = self.bundles.components(bundle).to_vec();
        let table = self.archetype(components);
        self.bundles.set_table(bundle, table);
        table
    }
}
