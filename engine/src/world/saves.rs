//! Saving and loading.

use std::collections::BTreeSet;

use super::World;
use super::ticking::Status;
use crate::describe::State;
use crate::error::WorldError;
use crate::save::{self, Loader, Parsed, Preamble, SaveError, SaveInfo, Selection};

impl World {
    /// All the state, as bytes from which any process can [`load`](Self::load) the same future.
    /// [`write_save`](crate::write_save) puts them in a file.
    ///
    /// # Errors
    /// [`SaveError::World`] if the world is broken or in the middle of a step, or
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
        self.check_ready()?;
        let (is_whole, constants) = (chosen.is_none(), self.constant_digests());
        let preamble = Preamble { is_whole, tick: self.tick, seed: self.seed, constants };
        save::write(&preamble, &self.store, chosen)
    }

    /// Replaces all the state with a save's. Rules stay, no hook is called, and a broken world is
    /// mended.
    ///
    /// Each saved type must be known here: [`Schedule::prepare`](crate::Schedule::prepare)
    /// registers those that the systems take, and [`register`](Self::register),
    /// [`register_resource`](Self::register_resource) and [`register_event`](Self::register_event)
    /// the rest. Types and fields are matched by name; see [`State`] for `was` and `default`.
    ///
    /// # Errors
    /// See [`SaveError`]. The world is then unchanged.
    pub fn load(&mut self, save: &[u8]) -> Result<(), SaveError> {
        self.read(save, None).map(drop)
    }

    /// As [`load`](Self::load), but leaves out the types and the systems' locals that this world
    /// does not know, and returns their names. It is for a viewer.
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
        let mut loader = Loader::new(&self.store, &self.migrations, save.len());
        loader.left_out = left_out;
        let contents = loader.prepare(&parsed)?;
        let left_out = loader.left_out.into_iter().flatten().collect();

        // The mark stays if an old value panics as it is dropped.
        self.mark_broken("a value panicked during a load".to_owned());
        self.store.replace_contents(contents);
        self.seed = parsed.preamble.seed;
        self.timeline.note_restore();
        self.stand_at(parsed.preamble.tick);
        Ok(left_out)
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
