//! Turning a parsed save into values of a world's own types, without touching that world.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::error::SaveError;
use super::migration::{Find, Migrations, Route, Target};
use super::parse::{Archetype, Parsed, Single};
use super::regroup::Column;
use super::rows::Renumbering;
use super::types::SavedType;
use super::walk::{Budget, split};
use crate::describe::{Description, Link, Shape, TrackingKind, encode_slice};
use crate::entity::Entity;
use crate::nearest::nearest;
use crate::store::{
    ArchetypeRows, Batch, ComponentId, Home, Moment, Replacement, Store, TableId, TableKind,
};

/// The canonical bytes of what one saved table adds to a resource, a queue or a local.
struct Share {
    ty: Arc<Description>,
    moments: Vec<u64>,
    values: Vec<u8>,
}

/// The routes from each name and version of a component that has been met.
type Routes = BTreeMap<(String, u32), Vec<Route<ComponentId>>>;

pub(crate) struct Loader<'a> {
    store: &'a Store,
    migrations: &'a Migrations,
    budget: Budget,
    /// The unknown names that were passed over, or `None` if an unknown name is an error.
    pub(crate) left_out: Option<BTreeSet<String>>,
    /// What becomes of the numbers of rows, unless they all stay.
    pub(crate) renumbering: Option<&'a Renumbering>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(store: &'a Store, migrations: &'a Migrations, save_len: usize) -> Self {
        let budget = Budget::for_bytes(save_len);
        Self { store, migrations, budget, left_out: None, renumbering: None }
    }

    pub(crate) fn prepare(&mut self, save: &Parsed<'_>) -> Result<Replacement, SaveError> {
        let mut routes = Routes::new();
        let archetypes = (save.archetypes.iter())
            .map(|table| self.archetype(save, table, &mut routes))
            .collect::<Result<_, _>>()?;

        let mut shares: BTreeMap<Home, Vec<Share>> = BTreeMap::new();
        for single in &save.singles {
            for (home, share) in self.single(single)? {
                shares.entry(home).or_default().push(share);
            }
        }
        let singles = (shares.into_iter())
            .map(|(home, shares)| Ok((home, self.merge(shares)?)))
            .collect::<Result<_, SaveError>>()?;
        Ok(Replacement { slots: save.slot_count(), free: save.free.clone(), archetypes, singles })
    }

    /// Notes that `name` is left out, if that is allowed.
    fn leave_out(&mut self, name: &str, error: SaveError) -> Result<(), SaveError> {
        self.left_out.as_mut().ok_or(error)?.insert(name.to_owned());
        Ok(())
    }

    fn unknown(&self, kind: TableKind, name: String) -> SaveError {
        let singles = self.store.singles_of(kind).map(|(_, name)| name);
        let (role, known): (_, Vec<_>) = match kind {
            _ if self.left_out.is_some() => ("type", Vec::new()),
            TableKind::Archetype => ("component", self.store.registry.names().collect()),
            TableKind::Resource => ("resource", singles.collect()),
            _ => ("event", singles.filter(|name| !name.contains('#')).collect()),
        };
        // Only a near name is worth offering: the usual cause is a type that was not registered.
        let nearest = nearest(&name, known.into_iter())
            .filter(|known| strsim::osa_distance(known, &name) <= known.len() / 3);
        SaveError::UnknownType { role, name, nearest }
    }

    fn routes<T>(
        &mut self,
        ty: &SavedType,
        kind: TableKind,
        find: Find<'_, T>,
    ) -> Result<Vec<Route<T>>, SaveError> {
        match self.migrations.routes(ty, find) {
            Err(SaveError::UnknownType { name, .. }) => {
                self.leave_out(&ty.name, self.unknown(kind, name)).map(|()| Vec::new())
            }
            routes => routes,
        }
    }

    fn archetype(
        &mut self,
        save: &Parsed<'_>,
        table: &Archetype<'_>,
        routes: &mut Routes,
    ) -> Result<ArchetypeRows, SaveError> {
        let (rows, mut columns) = (table.entities.len(), BTreeMap::new());
        let (registry, migrations) = (&self.store.registry, self.migrations);
        let saved = table.columns.iter().map(|column| Column {
            ty: &save.components[column.component],
            values: Cow::Borrowed(column.values),
            changes: column.changes,
        });
        let mut saved: Vec<_> = saved.collect();
        let is_current = |ty: &SavedType| {
            let known = registry.find_saved(&ty.name);
            known.is_some_and(|(_, known)| known.name == ty.name && known.version == ty.version)
        };
        for regrouping in &migrations.regroupings {
            regrouping.apply((&mut saved, rows), &is_current, &mut self.budget)?;
        }
        for column in &saved {
            let key = (column.ty.name.clone(), column.ty.version);
            if !routes.contains_key(&key) {
                let find = |name: &str| registry.find_saved(name);
                routes.insert(key.clone(), self.routes(column.ty, TableKind::Archetype, &find)?);
            }
            for route in &routes[&key] {
                let bytes = route.convert(column.ty, rows, &column.values, &mut self.budget)?;
                if columns.insert(route.place, self.decode(&route.ty, rows, &bytes)?).is_some() {
                    return Err(SaveError::Clash { name: route.ty.name.clone() });
                }
                if route.ty.tracking == TrackingKind::ByRow {
                    // What was not tracked when it was saved counts as added just now.
                    let now =
                        || Moment::before(save.preamble.tick.0).0.to_le_bytes().repeat(2 * rows);
                    let changes = column.changes.map_or_else(now, <[u8]>::to_vec);
                    let id = route.place.changes();
                    columns.insert(id, decode(self.store.registry.describe(id), rows, &changes)?);
                }
            }
        }
        Ok(ArchetypeRows {
            entities: table.entities.clone(),
            births: table.births.clone(),
            columns,
        })
    }

    fn single(&mut self, single: &Single<'_>) -> Result<Vec<(Home, Share)>, SaveError> {
        let (store, kind) = (self.store, single.kind);
        let routes = match (kind, single.name.strip_suffix("#removed")) {
            (TableKind::Local, _) => self.local_routes(single)?,
            (TableKind::Events, Some(component)) => return self.removals(component, single),
            _ if single.name != single.ty.name => {
                return Err(SaveError::corrupt(format!("`{}` has another's type", single.name)));
            }
            _ => self
                .routes(&single.ty, kind, &|name| find_single(store, kind, name, str::to_owned))?,
        };
        let share = |route: Route<TableId>| {
            let values =
                route.convert(&single.ty, single.rows(), single.values, &mut self.budget)?;
            let (moments, values) = (single.moments.clone(), values.into_owned());
            Ok((Home::Table(route.place), Share { ty: route.ty, moments, values }))
        };
        routes.into_iter().map(share).collect()
    }

    /// A local is named `system#label#number`, and its label is most often its type's name.
    fn local_routes(&mut self, local: &Single<'_>) -> Result<Vec<Route<TableId>>, SaveError> {
        let parts: Vec<_> = local.name.rsplitn(3, '#').collect();
        let [number, label, owner] = parts[..] else {
            return Err(SaveError::corrupt(format!("`{}` is no name for a local", local.name)));
        };
        let table_name = |ty: &str| {
            format!("{owner}#{}#{number}", if label == local.ty.name { ty } else { label })
        };
        let find = |name: &str| find_single(self.store, TableKind::Local, name, table_name);
        let system = owner.split('#').next().unwrap_or(owner);
        match self.migrations.routes(&local.ty, &find) {
            Err(SaveError::UnknownType { .. } | SaveError::NoMigration { .. })
                if self.migrations.discards(system) =>
            {
                Ok(Vec::new())
            }
            Err(SaveError::UnknownType { .. }) => {
                let (system, label) = (system.to_owned(), label.to_owned());
                let error = SaveError::UnknownLocal { system, local: label };
                self.leave_out(local.name, error).map(|()| Vec::new())
            }
            routes => routes,
        }
    }

    /// The notices that entities lost a component go to what it has become, if that is tracked.
    fn removals(
        &mut self,
        name: &str,
        queue: &Single<'_>,
    ) -> Result<Vec<(Home, Share)>, SaveError> {
        if queue.ty.shape != Shape::Entity {
            return Err(SaveError::corrupt(format!("`{}` does not hold entities", queue.name)));
        }
        let registry = &self.store.registry;
        let names = match registry.find_saved(name) {
            Some(_) => vec![name],
            None => self.migrations.successors(name),
        };
        let targets: BTreeMap<_, _> =
            names.iter().filter_map(|name| registry.find_saved(name)).collect();
        if targets.is_empty() && !names.iter().any(|name| self.migrations.discards(name)) {
            self.leave_out(name, self.unknown(TableKind::Archetype, name.to_owned()))?;
        }
        let share = || Share {
            ty: Arc::new(Description::of::<Entity>()),
            moments: queue.moments.clone(),
            values: queue.values.to_vec(),
        };
        let tracked = targets.into_iter().filter(|(_, ty)| ty.tracking == TrackingKind::ByRow);
        Ok(tracked.map(|(id, _)| (Home::Removals(id), share())).collect())
    }

    /// The columns of one table. Only a queue can take more than one share.
    fn merge(&mut self, shares: Vec<Share>) -> Result<Vec<Batch>, SaveError> {
        let ty = &shares[0].ty;
        match &shares[..] {
            [only] if only.moments.is_empty() => {
                return Ok(vec![self.decode(ty, 1, &only.values)?]);
            }
            [only] => return self.queue(ty, &only.moments, &only.values),
            [first, ..] if !first.moments.is_empty() => {}
            _ => return Err(SaveError::Clash { name: ty.name.clone() }),
        }
        let mut events = Vec::new();
        for share in &shares {
            let values = split(&ty.shape, share.moments.len(), &share.values, &mut self.budget)?;
            events.extend(share.moments.iter().copied().zip(values.map(|value| value.bytes)));
        }
        events.sort_by_key(|&(moment, _)| moment);
        let (moments, values): (Vec<_>, Vec<_>) = events.into_iter().unzip();
        self.queue(ty, &moments, &values.concat())
    }

    fn queue(
        &self,
        ty: &Arc<Description>,
        moments: &[u64],
        values: &[u8],
    ) -> Result<Vec<Batch>, SaveError> {
        let (rows, mut stamps) = (moments.len(), Vec::new());
        encode_slice(moments, &mut stamps);
        let stamps = decode(&Arc::new(Description::of::<u64>()), rows, &stamps)?;
        Ok(vec![stamps, self.decode(ty, rows, values)?])
    }

    /// The values in `bytes`, with the numbers that their rows have now.
    fn decode(&self, ty: &Arc<Description>, rows: usize, bytes: &[u8]) -> Result<Batch, SaveError> {
        let batch = decode(ty, rows, bytes)?;
        let Some(renumbering) = self.renumbering.filter(|_| ty.shape.holds_rows()) else {
            return Ok(batch);
        };
        let mut missing = None;
        let renumbered = batch.relinked(&mut |link| {
            let Link::Row { table, number, most } = link else { return link };
            let number = renumbering.row(table, number, most).unwrap_or_else(|id| {
                missing.get_or_insert((table, id));
                number
            });
            Link::Row { table, number, most }
        });
        match (missing, renumbered) {
            (Some((table, id)), _) => {
                Err(SaveError::MissingRow { table, id, holder: ty.name.clone() })
            }
            (None, Some(bytes)) => decode(ty, rows, &bytes),
            (None, None) => Ok(batch),
        }
    }
}

/// The table of `kind` whose type is or was called `name`. A present name comes first.
fn find_single(
    store: &Store,
    kind: TableKind,
    name: &str,
    table_name: impl Fn(&str) -> String,
) -> Option<Target<TableId>> {
    let target = |id| Some((id, Arc::clone(store.table(id).key.columns.last()?)));
    let present = store.find_single(kind, &table_name(name)).and_then(target);
    present.filter(|(_, ty)| ty.name == name).or_else(|| {
        store.singles_of(kind).find_map(|(id, table)| {
            target(id)
                .filter(|(_, ty)| ty.former_names.contains(&name) && table == table_name(&ty.name))
        })
    })
}

fn decode(ty: &Arc<Description>, rows: usize, bytes: &[u8]) -> Result<Batch, SaveError> {
    let batch = Batch::decode(ty, rows, bytes)
        .map_err(|error| SaveError::corrupt(format!("in `{}`, {error}", ty.name)))?;
    // A list that has become a set would otherwise lose its repeats without a word.
    if !ty.plain && batch.canonical_len() < bytes.len() {
        let (found, expected) =
            ("a collection with repeats".to_owned(), "a set or a map".to_owned());
        return Err(SaveError::Mismatch { field: ty.name.clone(), found, expected });
    }
    Ok(batch)
}
