//! Recording a battle's inputs to a file, and playing such a file in it.

use std::ffi::c_char;
use std::ptr::NonNull;

use retick::{Rules, StepError, Tick, World};
use retick_battle::{Battle, Command};
use retick_rewind::{
    Game, Input, Player, Recorder, Recording, Replay, ReplayError, ReplayKind, Stopped,
};

use crate::arguments::text;
use crate::battle::{RetickBattle, in_battle};
use crate::status::*;

/// A battle, and the replay that is open in it.
///
/// A player wants to own its game, and drops it if the file is bad. So it is only lent this one.
pub(crate) struct Stage {
    battle: NonNull<Battle>,
    player: Option<Player<Lent>>,
}

/// Only the methods of [`Stage`] reach it, so the borrow of the stage covers the battle.
struct Lent(NonNull<Battle>);

impl Game for Lent {
    type Input = Command;

    fn world(&self) -> &World {
        // SAFETY: the stage owns the battle, and is borrowed.
        unsafe { self.0.as_ref() }.world()
    }

    fn world_mut(&mut self) -> &mut World {
        // SAFETY: the stage owns the battle, and is borrowed exclusively.
        unsafe { self.0.as_mut() }.world_mut()
    }

    fn step(&mut self, inputs: &[Input<Command>]) -> Result<(), StepError> {
        // SAFETY: as for `world_mut`.
        unsafe { self.0.as_mut() }.step(inputs)
    }

    fn rules(&self) -> Rules {
        // SAFETY: as for `world`.
        unsafe { self.0.as_ref() }.rules()
    }
}

impl Stage {
    pub(crate) fn new(battle: Battle) -> Self {
        Self { battle: NonNull::from(Box::leak(Box::new(battle))), player: None }
    }

    pub(crate) fn battle(&self) -> &Battle {
        // SAFETY: it owns the battle, and the player is idle while it is borrowed.
        unsafe { self.battle.as_ref() }
    }

    pub(crate) fn battle_mut(&mut self) -> &mut Battle {
        // SAFETY: as above.
        unsafe { self.battle.as_mut() }
    }

    pub(crate) fn is_replaying(&self) -> bool {
        self.player.is_some()
    }

    pub(crate) fn replay_span(&self) -> (u64, u64) {
        let replay = self.player.as_ref().map(Player::replay);
        replay.map_or((0, 0), |replay| (replay.start().0, replay.end().0))
    }

    fn player(&mut self) -> Outcome<&mut Player<Lent>> {
        self.player.as_mut().ok_or_else(|| Failure::new(RETICK_ERROR_STATE, "no replay is open"))
    }

    pub(crate) fn play_next_tick(&mut self) -> Outcome {
        Ok(self.player()?.step_forward().map(drop)?)
    }

    fn open(&mut self, path: &str) -> Outcome {
        let replay = Replay::open(path)?;
        if replay.kind() != ReplayKind::Inputs {
            return Err(Failure::new(RETICK_ERROR_DATA, "it is not a replay of inputs"));
        }
        let differences = replay.header().rules().differences(&self.battle().rules());
        if !differences.is_empty() {
            return Err(ReplayError::RulesDiffer(differences).into());
        }
        // The player checks its first state only once it has loaded it.
        let before = self.battle().world().clone();
        let player = Player::new(replay, Lent(self.battle));
        self.player = Some(player.inspect_err(|_| *self.battle_mut().world_mut() = before)?);
        Ok(())
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.player = None;
        // SAFETY: `new` leaked this box, and nothing else leads to it now.
        drop(unsafe { Box::from_raw(self.battle.as_ptr()) });
    }
}

/// The recording of a battle, if there is one.
pub(crate) struct Tape {
    /// What the battle was made from, in the form that `retick replay` reads.
    metadata: String,
    recorder: Option<Recorder>,
    stopped: Option<Stopped>,
}

impl Tape {
    pub(crate) fn new(metadata: String) -> Self {
        Self { metadata, recorder: None, stopped: None }
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.recorder.as_ref().is_some_and(Recorder::is_recording)
    }

    pub(crate) fn step(&mut self, battle: &mut Battle, inputs: &[Input<Command>]) -> Outcome {
        // A broken battle refuses the step, and must not pass for an edited one.
        let Some(recorder) = self.recorder.as_mut().filter(|_| !battle.world().is_broken()) else {
            return Ok(battle.step(inputs)?);
        };
        self.stopped = self.stopped.take().or(recorder.before_step(battle));
        battle.step(inputs)?;
        self.stopped = self.stopped.take().or(recorder.after_step(battle, inputs));
        Ok(())
    }

    fn check_idle(&self) -> Outcome {
        let busy = "a recording has been started; call `retick_replay_finish`";
        self.recorder.as_ref().map_or(Ok(()), |_| Err(Failure::new(RETICK_ERROR_STATE, busy)))
    }
}

/// Starts to record every step in a file, replacing any other. Restores and rewinds are followed.
/// Any edit by the host, to the world or to the systems, ends the recording there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_record(
    battle: *mut RetickBattle,
    path: *const c_char,
) -> RetickStatus {
    // SAFETY: the caller's promise.
    let (battle, path) = unsafe { (battle.as_ref(), text(path, "path")) };
    in_battle(battle, |session| {
        let (path, recording) = (path?, Recording::inputs().metadata(&*session.tape.metadata));
        session.check_live().and(session.tape.check_idle())?;
        let recorder = Recorder::create(path, session.stage.battle(), recording);
        session.tape.recorder = Some(recorder.map_err(|error| Failure::from(error).in_file(path))?);
        Ok(())
    })
}

/// Ends the recording, and waits until it is on disk. If it had ended early, the status is
/// `RETICK_ERROR_DATA` and the message says why; the file still plays up to there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_finish(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the caller's promise.
    in_battle(unsafe { battle.as_ref() }, |session| {
        let (recorder, stopped) = (session.tape.recorder.take(), session.tape.stopped.take());
        recorder
            .ok_or_else(|| Failure::new(RETICK_ERROR_STATE, "nothing is being recorded"))?
            .finish(session.stage.battle())?;
        stopped.map_or(Ok(()), |cause| Err(Failure::new(RETICK_ERROR_DATA, cause)))
    })
}

/// Puts the battle at the start of a replay, which `retick_battle_step` then plays and checks. The
/// battle must have the recording's scenario, tables, map, types and systems. Until the replay is
/// closed, the world can be read and saved, but not changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_open(
    battle: *mut RetickBattle,
    path: *const c_char,
) -> RetickStatus {
    // SAFETY: the caller's promise.
    let (battle, path) = unsafe { (battle.as_ref(), text(path, "path")) };
    in_battle(battle, |session| {
        let path = path?;
        session.check_live().and(session.tape.check_idle())?;
        session.stage.open(path).map_err(|failure| failure.in_file(path))?;
        session.replaced();
        Ok(())
    })
}

/// Goes to a tick of the open replay, forwards or backwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_seek(battle: *mut RetickBattle, tick: u64) -> RetickStatus {
    // SAFETY: the caller's promise.
    in_battle(unsafe { battle.as_ref() }, |session| {
        let sought = session.stage.player()?.seek(Tick(tick));
        if !matches!(sought, Err(ReplayError::OutOfRange { .. })) {
            session.jumped();
        }
        Ok(sought?)
    })
}

/// Closes the open replay. The battle can be played on from the tick that it shows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_close(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the caller's promise.
    in_battle(unsafe { battle.as_ref() }, |session| {
        session.stage.player()?;
        session.stage.player = None;
        Ok(())
    })
}
