//! All that stands behind the handle of a battle.

use std::ffi::CString;
use std::sync::{Arc, RwLock};

use retick_battle::{Battle, Provenance};
use retick_rewind::Session;

use crate::catalog::Catalog;
use crate::index::HostIndex;
use crate::status::{Failure, Outcome, RETICK_ERROR_STATE};
use crate::threads::Threads;

pub(crate) struct Instance {
    pub(crate) session: Session<Battle>,
    /// What the battle was made from, for `retick replay`.
    pub(crate) provenance: Provenance,
    /// Systems share it. It is written only between steps.
    pub(crate) catalog: Arc<RwLock<Catalog>>,
    /// How many of the last step's events the host has taken.
    pub(crate) events_taken: usize,
    pub(crate) index: HostIndex,
    /// The last save that was handed out.
    pub(crate) save: Vec<u8>,
    pub(crate) warnings: CString,
    /// The last warnings of a load that were handed out.
    pub(crate) load_warnings: CString,
    /// Last, so that all that keeps the threads alive is dropped before they are waited for.
    pub(crate) threads: Threads,
}

impl Instance {
    /// The battle, to be changed.
    pub(crate) fn edit(&mut self) -> Outcome<&mut Battle> {
        let battle = self.session.game_mut()?;
        self.index.outdate();
        Ok(battle)
    }

    /// Notes that the world has jumped to another tick, whose events are not news.
    pub(crate) fn jumped(&mut self) {
        self.events_taken = usize::MAX;
        self.index.reset();
    }

    pub(crate) fn step(&mut self) -> Outcome {
        match self.session.replay() {
            Some(player) if player.tick() >= player.replay().end() => {
                return Err(Failure::new(RETICK_ERROR_STATE, "the replay is at its end"));
            }
            Some(_) => {}
            None => self.session.check_editable()?,
        }
        self.jumped();
        self.session.step()?;
        self.events_taken = 0;
        Ok(())
    }
}
