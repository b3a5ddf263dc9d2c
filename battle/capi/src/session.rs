//! All that stands behind the handle of a battle.

use std::ffi::CString;
use std::sync::{Arc, RwLock};

use retick_battle::{Battle, Command};
use retick_rewind::{History, Input, Rewinder};

use crate::catalog::Catalog;
use crate::index::HostIndex;
use crate::stage::Stage;
use crate::status::{Failure, Outcome, RETICK_ERROR_STATE};
use crate::tape::Tape;
use crate::threads::Threads;

pub(crate) struct Session {
    pub(crate) stage: Stage,
    /// Systems share it. It is written only between steps.
    pub(crate) catalog: Arc<RwLock<Catalog>>,
    pub(crate) history: History,
    pub(crate) rewinder: Rewinder,
    pub(crate) tape: Tape,
    /// For the next step.
    pub(crate) inputs: Vec<Input<Command>>,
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

impl Session {
    /// Refuses while the world is a blend of two frames, or a replay's.
    pub(crate) fn check_live(&self) -> Outcome {
        let cause = match (self.rewinder.is_rewinding(), self.stage.is_replaying()) {
            (true, _) => "a rewind is under way; let it end, or call `retick_rewind_stop`",
            (_, true) => "a replay is open; call `retick_replay_close` to play on",
            _ => return Ok(()),
        };
        Err(Failure::new(RETICK_ERROR_STATE, cause))
    }

    /// The battle, to be changed.
    pub(crate) fn edit(&mut self) -> Outcome<&mut Battle> {
        self.check_live()?;
        self.index.outdate();
        Ok(self.stage.battle_mut())
    }

    /// Notes that the world has jumped to another tick, whose events are not news.
    pub(crate) fn jumped(&mut self) {
        self.events_taken = usize::MAX;
        self.index.reset();
    }

    /// Notes that the world has taken a state from outside, to which no recorded frame leads.
    pub(crate) fn replaced(&mut self) {
        self.history.clear();
        self.rewinder.clear();
        self.inputs.clear();
        self.jumped();
    }

    pub(crate) fn step(&mut self) -> Outcome {
        if self.stage.is_replaying() {
            if self.stage.battle().world().tick().0 >= self.stage.replay_span().1 {
                return Err(Failure::new(RETICK_ERROR_STATE, "the replay is at its end"));
            }
            self.jumped();
            self.stage.play_next_tick()?;
        } else {
            self.check_live()?;
            self.jumped();
            let is_refused = self.stage.battle().world().is_broken();
            let stepped = self.tape.step(self.stage.battle_mut(), &self.inputs);
            if !is_refused {
                self.inputs.clear();
            }
            stepped?;
        }
        self.events_taken = 0;
        Ok(())
    }
}
