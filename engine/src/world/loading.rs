//! Fitting a save to the world that loads it: the ids of rows, and the hooks that a load runs.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::sync::Arc;

use super::World;
use crate::describe::Constant;
use crate::save::{Renumbering, RowNames, SaveError, SaveInfo};
use crate::store::Replacement;

type Cause = Box<dyn Error + Send + Sync>;
type Hook = dyn Fn(&mut World, &mut Load) -> Result<(), Cause> + Send + Sync;

/// What a world has been told to do with saves, beside its migrations.
#[derive(Clone, Default)]
pub(super) struct Loading {
    pub(super) names: Option<Arc<RowNames>>,
    /// What the numbers stand for in a save that names no rows.
    pub(super) assumed: Option<Arc<RowNames>>,
    pub(super) hooks: Vec<(String, Arc<Hook>)>,
    /// Whether the world holds one chunk of another.
    pub(super) is_chunk: bool,
    pub(super) warnings: Vec<String>,
}

/// What a hook of [`World::on_load`] can ask about the load that is under way.
#[derive(Debug)]
pub struct Load {
    pub(super) save: SaveInfo,
    pub(super) changed: Vec<String>,
    /// `None` if no row was matched by id.
    pub(super) renumbering: Option<Renumbering>,
    pub(super) is_chunk: bool,
    pub(super) warnings: Vec<String>,
}

impl Load {
    /// What the save says of itself.
    pub fn save(&self) -> &SaveInfo {
        &self.save
    }

    /// Whether it is one chunk of a streamed world. The hook's world then has the constants, but
    /// no resources, and its positions are local to the chunk.
    pub fn is_chunk(&self) -> bool {
        self.is_chunk
    }

    /// Whether a constant is not what it was in the saved world, or the save does not tell.
    pub fn has_changed<C: Constant>(&self) -> bool {
        self.changed.contains(&C::name())
    }

    /// Whether the numbers of rows were taken as they are, for want of ids to match.
    pub fn is_by_position(&self) -> bool {
        self.renumbering.is_none()
    }

    /// The present number of the row that had this one, or `None` if that row is gone. Fields that
    /// are marked `refers_to` have been rewritten already. This is for a number that is only
    /// implied, as by a place in a list or a bit in a set.
    pub fn row(&self, table: &str, saved: u32) -> Option<u32> {
        self.renumbering.as_ref().map_or(Some(saved), |it| it.row(table, saved, u32::MAX).ok())
    }

    /// The [note](crate::RowName::note) that was saved for the row that has this number now.
    pub fn note(&self, table: &str, present: u32) -> Option<&str> {
        self.renumbering.as_ref()?.note(table, present)
    }

    /// Adds to the [`load_warnings`](World::load_warnings).
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }
}

impl World {
    /// Names the rows of the tables that fields refer to with `#[retick(refers_to = "...")]`. A save
    /// then holds those ids, and a load gives each such field the number that its row has now.
    ///
    /// Tables that were named before stay, unless `names` has them too.
    ///
    /// ```
    /// # use retick::prelude::*;
    /// use retick::{RowName, RowNames};
    ///
    /// #[derive(Component)]
    /// struct Species(#[retick(refers_to = "species")] u16);
    ///
    /// let species = |ids: &[&str]| RowNames::new().table("species", ids.iter().copied().map(RowName::new));
    /// let mut old = World::new();
    /// old.name_rows(species(&["wolf", "bear"]));
    /// let wolf = old.spawn(Species(0));
    ///
    /// let mut world = World::new();
    /// world.register::<Species>()?;
    /// world.name_rows(species(&["ant", "bear", "wolf"]));
    /// world.load(&old.save()?)?;
    /// assert_eq!(world.get::<Species>(wolf).unwrap().0, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn name_rows(&mut self, names: RowNames) {
        Arc::make_mut(self.loading.names.get_or_insert_default()).merge(names);
    }

    /// Says which rows the numbers stand for in saves that name none, because their world had not
    /// called [`name_rows`](Self::name_rows). Otherwise such a save is loaded by position.
    pub fn assume_rows(&mut self, names: RowNames) {
        Arc::make_mut(self.loading.assumed.get_or_insert_default()).merge(names);
    }

    /// The rows that a save which names none is taken to mean, if the world names any: those of
    /// [`assume_rows`](Self::assume_rows), and else its own.
    pub fn assumed_rows(&self) -> Option<RowNames> {
        let mut names = RowNames::clone(self.loading.names.as_ref()?);
        names.merge(self.loading.assumed.as_deref().cloned().unwrap_or_default());
        Some(names)
    }

    /// The numbers in all the fields that are marked `refers_to`, by table.
    pub fn rows_in_use(&self) -> BTreeMap<&'static str, BTreeSet<u32>> {
        self.store.rows_in_use(&|_, _| true)
    }

    /// Calls `hook` in every load, those of keyframes and chunks included, after the migrations have
    /// run and the rows have been matched. Hooks run in the order in which they were added, and one
    /// takes the place of an earlier one of the same name.
    ///
    /// It gets a world with the saved state and this one's constants, to check and to mend: it can
    /// supply what an old save lacks, or work out again what follows from a constant that has
    /// changed. An error refuses the load, and so does replacing the world. It must leave a save of the present rules as it is, or
    /// replays and rejoining players will not get the checksums that they expect.
    pub fn on_load(
        &mut self,
        name: &str,
        hook: impl Fn(&mut Self, &mut Load) -> Result<(), Box<dyn Error + Send + Sync>>
        + Send
        + Sync
        + 'static,
    ) {
        let hooks = &mut self.loading.hooks;
        match hooks.iter_mut().find(|(known, _)| known == name) {
            Some((_, earlier)) => *earlier = Arc::new(hook),
            None => hooks.push((name.to_owned(), Arc::new(hook))),
        }
    }

    /// What the last load that succeeded has to tell the user.
    pub fn load_warnings(&self) -> &[String] {
        &self.loading.warnings
    }

    /// Takes in `contents`, unless a hook refuses them.
    pub(super) fn take_in(
        &mut self,
        contents: Replacement,
        mut load: Load,
    ) -> Result<(), SaveError> {
        // The mark stays if an old value panics as it is dropped.
        let broken = "a value panicked during a load".to_owned();
        let (tick, seed) = (load.save.tick(), load.save.seed());
        if self.loading.hooks.is_empty() {
            self.mark_broken(broken);
            self.store.replace_contents(contents);
        } else {
            // The trial's store has the same ids, so what is bound to this world stays valid.
            let mut trial = Self::around(self.store.without_contents());
            (trial.constants, trial.seed) = (self.constants.clone(), seed);
            trial.store.replace_contents(contents);
            trial.stand_at(tick);
            let instance = trial.instance;
            for (name, hook) in &self.loading.hooks {
                hook(&mut trial, &mut load).map_err(|cause| SaveError::Refused { cause })?;
                // Another world's store has other ids, which prepared schedules would follow unchecked.
                let fault = if trial.instance == instance {
                    trial.check_ready().err().map(|error| format!("left the world unfit: {error}"))
                } else {
                    Some("put another world in place of the one that it was given".to_owned())
                };
                if let Some(fault) = fault {
                    let cause = format!("the load hook `{name}` {fault}").into();
                    return Err(SaveError::Refused { cause });
                }
            }
            self.mark_broken(broken);
            drop(std::mem::replace(&mut self.store, trial.store));
        }
        (self.seed, self.loading.warnings) = (seed, load.warnings);
        self.store.left_out = None;
        self.timeline.note_restore();
        self.stand_at(tick);
        Ok(())
    }
}
