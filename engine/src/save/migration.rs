//! The ways from a saved type to the types that a world has now.

use std::borrow::Cow;
use std::sync::Arc;

use super::convert::convert;
use super::error::SaveError;
use super::regroup::Regrouping;
use super::types::SavedType;
use super::walk::Budget;
use crate::describe::{DecodeError, Description, Reader, State};

type Rewrite = dyn Fn(&mut Reader<'_>, &mut Vec<u8>) -> Result<(), DecodeError> + Send + Sync;

/// A user's function, over canonical bytes.
struct Migration {
    from: SavedType,
    former_names: &'static [&'static str],
    to: SavedType,
    rewrite: Box<Rewrite>,
}

impl Migration {
    fn starts_at(&self, name: &str) -> bool {
        self.from.name == name || self.former_names.contains(&name)
    }
}

/// What a world has been told of types that it no longer has.
#[derive(Clone, Default)]
pub(crate) struct Migrations {
    migrations: Vec<Arc<Migration>>,
    pub(crate) regroupings: Vec<Arc<Regrouping>>,
    discarded: Vec<String>,
}

/// A place in the world, and the type that it holds.
pub(crate) type Target<T> = (T, Arc<Description>);

/// Looks up a type by its name or by a former name.
pub(crate) type Find<'a, T> = &'a dyn Fn(&str) -> Option<Target<T>>;

/// The migrations that take a saved type to one that the world has, if it needs any.
pub(crate) struct Route<T> {
    steps: Vec<Arc<Migration>>,
    pub(crate) place: T,
    pub(crate) ty: Arc<Description>,
}

impl Migrations {
    pub(crate) fn add<Old: State, New: State>(
        &mut self,
        migrate: impl Fn(Old) -> New + Send + Sync + 'static,
    ) {
        let (from, to) = (SavedType::of::<Old>(), SavedType::of::<New>());
        let same = |a: &SavedType, b: &SavedType| a.name == b.name && a.version == b.version;
        self.migrations.retain(|known| !(same(&known.from, &from) && same(&known.to, &to)));
        let rewrite: Box<Rewrite> = Box::new(move |reader, out| {
            Old::decode(reader).map(|old| New::encode(&migrate(old), out))
        });
        let former_names = Old::FORMER_NAMES;
        self.migrations.push(Arc::new(Migration { from, former_names, to, rewrite }));
    }

    pub(crate) fn discard(&mut self, name: &str) {
        if !self.discards(name) {
            self.discarded.push(name.to_owned());
        }
    }

    pub(crate) fn discards(&self, name: &str) -> bool {
        self.discarded.iter().any(|discarded| discarded == name)
    }

    /// A route to each type that `saved` becomes: none if it is discarded, and several if it is
    /// split. If a way ends at a type that `find` does not know, the result is
    /// [`SaveError::UnknownType`], whose role the caller fills in.
    pub(crate) fn routes<T>(
        &self,
        saved: &SavedType,
        find: Find<'_, T>,
    ) -> Result<Vec<Route<T>>, SaveError> {
        let mut routes = Vec::new();
        self.follow(saved, find, &mut Vec::new(), &mut routes).map(|()| routes)
    }

    fn follow<T>(
        &self,
        saved: &SavedType,
        find: Find<'_, T>,
        steps: &mut Vec<Arc<Migration>>,
        routes: &mut Vec<Route<T>>,
    ) -> Result<(), SaveError> {
        let (name, found) = (|| saved.name.clone(), saved.version);
        let starts_here =
            |next: &&Arc<Migration>| next.starts_at(&saved.name) && next.from.version == found;
        let mut onward = self.migrations.iter().filter(starts_here).peekable();
        let has_onward = onward.peek().is_some();
        match find(&saved.name) {
            // A type that is current is never migrated, so a save always loads as it was written.
            Some((place, ty)) if ty.version == found && (ty.name == saved.name || !has_onward) => {
                routes.push(Route { steps: steps.clone(), place, ty });
                Ok(())
            }
            _ if has_onward => onward.try_for_each(|next| {
                if steps.iter().any(|step| Arc::ptr_eq(step, next)) {
                    return Err(SaveError::MigrationCycle { name: name() });
                }
                steps.push(Arc::clone(next));
                self.follow(&next.to, find, steps, routes)?;
                steps.pop();
                Ok(())
            }),
            Some((_, ty)) if ty.version < found => {
                Err(SaveError::NewerType { name: name(), found, known: ty.version })
            }
            _ if self.discards(&saved.name) => Ok(()),
            Some((_, ty)) => Err(SaveError::NoMigration { name: name(), found, known: ty.version }),
            None => Err(SaveError::UnknownType { role: "type", name: name(), nearest: None }),
        }
    }

    /// `name`, and the name of every type that some version of it is migrated to.
    pub(crate) fn successors<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let (mut names, mut next) = (vec![name], 0);
        while let Some(&name) = names.get(next) {
            for migration in self.migrations.iter().filter(|migration| migration.starts_at(name)) {
                if !names.contains(&&*migration.to.name) {
                    names.push(&migration.to.name);
                }
            }
            next += 1;
        }
        names
    }
}

impl<T> Route<T> {
    /// The canonical bytes, in the type that the route ends at, of `rows` values of `saved`.
    pub(crate) fn convert<'a>(
        &self,
        saved: &SavedType,
        rows: usize,
        bytes: &'a [u8],
        budget: &mut Budget,
    ) -> Result<Cow<'a, [u8]>, SaveError> {
        let (mut ty, mut bytes) = (saved, Cow::Borrowed(bytes));
        for step in &self.steps {
            let old = convert(ty, &step.from.shape, rows, bytes, budget)?;
            let (mut reader, mut new) = (Reader::new(&old), Vec::new());
            (0..rows).try_for_each(|_| (step.rewrite)(&mut reader, &mut new))?;
            if !reader.rest().is_empty() {
                return Err(SaveError::corrupt("a column is longer than its values"));
            }
            (ty, bytes) = (&step.to, Cow::Owned(new));
        }
        convert(ty, &self.ty.shape, rows, bytes, budget)
    }
}
