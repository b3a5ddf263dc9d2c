//! Saving and loading.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::World;
use super::loading::Load;
use super::ticking::Status;
use crate::describe::State;
use crate::error::WorldError;
use crate::save::{
    self, Loader, NewComponents, OldComponents, Parsed, Preamble, Regrouping, Renumbering,
    SaveError, SaveInfo, Selection,
};

impl World {
    /// All the state, as bytes from which any process can [`load`](Self::load) the same future.
    /// [`write_save`](crate::write_save) puts them in a file.
    ///
    /// # Errors
    /// [`SaveError::World`] if the world is broken, partial or in the middle of a step, or
    /// [`SaveError::TooLarge`].
    pub fn save(&self) -> Result<Vec<u8>, SaveError> {
        self.write(None)
    }

    /// A save with every entity, but only the chosen types. It is for showing, as a state replay
    /// does: a world that loads it lacks the rest, and so has another future.
    ///
    /// # Errors
    /// As for [`save`](Self::save).
    pub fn save_only(&self, chosen: &Selection) -> Result<Vec<u8>, SaveError> {
        self.write(Some(chosen))
    }

    fn write(&self, chosen: Option<&Selection>) -> Result<Vec<u8>, SaveError> {
        self.check_whole()?;
        let (is_whole, constants) = (chosen.is_none(), self.constant_digests());
        // Chunks and frames are many and small, so they name only the rows that they use.
        let rows = self.loading.names.as_ref().map(|names| match chosen {
            None if !self.loading.is_chunk => Arc::clone(names),
            _ => {
                let wants = |kind, name: &str| chosen.is_none_or(|chosen| chosen.has(kind, name));
                Arc::new(names.only(&self.store.rows_in_use(&wants)))
            }
        });
        let preamble = Preamble { is_whole, tick: self.tick, seed: self.seed, constants, rows };
        save::write(&preamble, &self.store, chosen)
    }

    /// Replaces all the state with a save's. Rules stay, and a broken world is mended. Of the hooks,
    /// only those of [`on_load`](Self::on_load) are called.
    ///
    /// Each saved type must be known here: [`Schedule::prepare`](crate::Schedule::prepare)
    /// registers those that the systems take, and [`register`](Self::register),
    /// [`register_resource`](Self::register_resource) and [`register_event`](Self::register_event)
    /// the rest. Types and fields are matched by name; see [`State`] for `was` and `default`.
    /// Rows of the game's tables are matched by the ids of [`name_rows`](Self::name_rows).
    ///
    /// # Errors
    /// See [`SaveError`]. The world is then unchanged.
    pub fn load(&mut self, save: &[u8]) -> Result<(), SaveError> {
        self.read(save, None).map(drop)
    }

    /// As [`load`](Self::load), but leaves out the types and the systems' locals that this world
    /// does not know, and returns their names. It is for a viewer.
    ///
    /// If a partial save uses a row that the world lacks, all its rows keep their numbers, with a
    /// [warning](Self::load_warnings).
    ///
    /// # Errors
    /// See [`SaveError`]. The world is then unchanged.
    pub fn load_known(&mut self, save: &[u8]) -> Result<Vec<String>, SaveError> {
        self.read(save, Some(BTreeSet::new()))
    }

    fn read(
        &mut self,
        save: &[u8],
        left_out: Option<BTreeSet<String>>,
    ) -> Result<Vec<String>, SaveError> {
        if self.status == Status::Stepping {
            return Err(WorldError::MidStep.into());
        }
        let parsed = Parsed::read(save)?;
        self.check_reachable(parsed.preamble.tick)?;
        let info = SaveInfo::of(&parsed);
        let saved_rows = info.row_names().or(self.loading.assumed.as_deref());
        let names = saved_rows.zip(self.loading.names.as_deref());
        let mut renumbering = names.map(|(saved, ours)| Renumbering::new(saved, ours));

        let prepare = |renumbering: Option<&Renumbering>| {
            let mut loader = Loader::new(&self.store, &self.migrations, save.len());
            loader.left_out.clone_from(&left_out);
            loader.renumbering = renumbering.filter(|it| !it.is_idle());
            loader.prepare(&parsed).map(|contents| (contents, loader.left_out))
        };
        let mut warnings = Vec::new();
        let (contents, left_out) = match prepare(renumbering.as_ref()) {
            Err(error @ SaveError::MissingRow { .. }) if left_out.is_some() && !info.is_whole() => {
                warnings.push(error.to_string());
                renumbering = None;
                prepare(None)
            }
            outcome => outcome,
        }?;
        let (changed, is_chunk) = (self.changed_constants(&info), self.loading.is_chunk);
        self.take_in(contents, Load { save: info, changed, renumbering, is_chunk, warnings })?;
        Ok(left_out.into_iter().flatten().collect())
    }

    /// Has a load turn each saved `Old` into a `New`.
    ///
    /// `Old` is a copy of the type as it was, under the name and version that it had. `New` is a
    /// later version, or another type. Migrations chain, and several from one `Old` split it.
    /// A type that the world still has under that name and version is not migrated.
    ///
    /// ```
    /// # use retick::prelude::*;
    /// #[derive(Component)]
    /// #[retick(name = "Health", version = 1)]
    /// struct Hearts(u8);
    ///
    /// #[derive(Component)]
    /// #[retick(version = 2)]
    /// struct Health { points: u32 }
    ///
    /// let mut old = World::new();
    /// let hero = old.spawn(Hearts(3));
    ///
    /// let mut world = World::new();
    /// world.register::<Health>()?;
    /// world.register_migration(|old: Hearts| Health { points: 20 * u32::from(old.0) });
    /// world.load(&old.save()?)?;
    /// assert_eq!(world.get::<Health>(hero).unwrap().points, 60);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn register_migration<Old: State, New: State>(
        &mut self,
        migrate: impl Fn(Old) -> New + Send + Sync + 'static,
    ) {
        self.migrations.add(migrate);
    }

    /// Has a load turn several components of an entity into others: to join them, to move fields
    /// between them, or to supply one that older saves lack. Both sides are tuples.
    ///
    /// It applies to each saved entity that has all of `Old`, under those names and versions, if the
    /// world no longer has one of them. An `Option` in `Old` is a component that the entity may lack.
    /// All of `Old` is taken, so give back what is to stay. The entities keep their order.
    ///
    /// Regroupings run in the order in which they were registered, each on what the earlier ones
    /// gave, and before those of [`register_migration`](Self::register_migration).
    ///
    /// ```
    /// # use retick::prelude::*;
    /// #[derive(Component)]
    /// struct Hearts(u8);
    /// #[derive(Component)]
    /// struct Shield(u8);
    ///
    /// #[derive(Component)]
    /// struct Health { hearts: u8, shield: u8 }
    ///
    /// let mut old = World::new();
    /// let hero = old.spawn((Hearts(3), Shield(2)));
    ///
    /// let mut world = World::new();
    /// world.register::<Health>()?;
    /// world.register_regrouping(|(hearts, shield): (Hearts, Option<Shield>)| {
    ///     (Health { hearts: hearts.0, shield: shield.map_or(0, |shield| shield.0) },)
    /// });
    /// world.load(&old.save()?)?;
    /// assert_eq!(world.get::<Health>(hero).unwrap().shield, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn register_regrouping<Old: OldComponents, New: NewComponents>(
        &mut self,
        migrate: impl Fn(Old) -> New + Send + Sync + 'static,
    ) {
        self.migrations.regroupings.push(Arc::new(Regrouping::new(migrate)));
    }

    /// Lets a load drop the type of this stable name, or the locals of the system of this name,
    /// where the world has no place for them.
    pub fn discard_on_load(&mut self, name: &str) {
        self.migrations.discard(name);
    }

    /// The names of the constants that are not what they were in the saved world. A load does not
    /// mind them, so that saves outlive a change of balance, but the future is then another.
    pub fn changed_constants(&self, save: &SaveInfo) -> Vec<String> {
        let (ours, saved) = (self.constant_digests(), &save.preamble.constants);
        let names: BTreeSet<_> = ours.keys().chain(saved.keys()).collect();
        names.into_iter().filter(|&name| ours.get(name) != saved.get(name)).cloned().collect()
    }
}
