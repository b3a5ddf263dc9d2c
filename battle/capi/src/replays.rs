//! Recording a battle's inputs to a file, and playing such a file in it.

use std::ffi::c_char;

use retick::Tick;
use retick_battle::Battle;
use retick_rewind::{Player, Recording, Replay, ReplayError, SessionError};

use crate::arguments::text;
use crate::handles::{RetickBattle, in_battle};
use crate::instance::Instance;
use crate::status::{Failure, Outcome, RETICK_ERROR_DATA, RETICK_ERROR_STATE, RetickStatus};

fn player(instance: &Instance) -> Outcome<&Player<Battle>> {
    Ok(instance.session.replay().ok_or(SessionError::NotReplaying)?)
}

/// Names the file in a failure that is about it.
fn about(path: &str, error: SessionError) -> Failure {
    match error {
        SessionError::Replay(_) | SessionError::StateReplay => Failure::from(error).in_file(path),
        refusal => refusal.into(),
    }
}

/// Starts to record every step in a file. Restores and rewinds are followed. Any edit by the host,
/// to the world or to the systems, ends the recording there. An old file is replaced only when the
/// recording ends; until then the new one is beside it, with `.part` added to its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_record(
    battle: *mut RetickBattle,
    path: *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `path` ends in a
    // NUL.
    let (battle, path) = unsafe { (battle.as_ref(), text(path, "path")) };
    in_battle(battle, |instance| {
        let path = path?;
        let notes = serde_json::Value::from_iter(instance.provenance.notes(path.as_ref()));
        let recording = Recording::inputs().metadata(notes.to_string());
        instance.session.start_recording(path, recording).map_err(|error| about(path, error))
    })
}

/// Ends the recording, and waits until it is on disk. If it had ended early, the status is
/// `RETICK_ERROR_DATA` and the message says why; the file still plays up to there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_finish(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| Ok(instance.session.finish_recording()?))
}

/// Puts the battle at the start of a replay, which `retick_battle_step` then plays and checks. Until
/// the replay is closed, the world can be read and saved, but not changed.
///
/// While it is open, the battle has the replay's own scenario, tables and map, if those differ from
/// its own only in their values. If rows were added, removed or sorted since, make the battle with
/// the replay's path as its `scenario`. A replay from other rules plays too: see
/// `retick_replay_check`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_open(
    battle: *mut RetickBattle,
    path: *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `path` ends in a
    // NUL.
    let (battle, path) = unsafe { (battle.as_ref(), text(path, "path")) };
    in_battle(battle, |instance| {
        let path = path?;
        instance.session.check_editable()?;
        if instance.land.is_some() {
            let message = "a battle that is served its land cannot open a replay; make another";
            return Err(Failure::new(RETICK_ERROR_STATE, message));
        }
        if instance.session.is_recording() || instance.session.recording_stopped().is_some() {
            return Err(SessionError::AlreadyRecording.into());
        }
        let replay = Replay::open(path).map_err(SessionError::Replay);
        replay
            .and_then(|it| instance.session.open_replay(it))
            .map_err(|error| about(path, error))?;
        instance.jumped();
        Ok(())
    })
}

/// Goes to a tick of the open replay, forwards or backwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_seek(battle: *mut RetickBattle, tick: u64) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        player(instance)?;
        let sought = instance.session.seek(Tick(tick));
        if !matches!(sought, Err(SessionError::Replay(ReplayError::OutOfRange { .. }))) {
            instance.jumped();
        }
        Ok(sought?)
    })
}

/// Gives `RETICK_OK` while all that the open replay has played is exactly what was recorded. Once a
/// replay from other rules has strayed, the status is `RETICK_ERROR_DATA`, and the message says
/// where, and whether keyframes correct it. It still plays to its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_check(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: `battle` is null or a live handle, as the header requires of every call.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        let divergence = player(instance)?.divergence();
        divergence.map_or(Ok(()), |it| Err(Failure::new(RETICK_ERROR_DATA, it)))
    })
}

/// Closes the open replay. The battle can be played on from the tick that it shows, with its own
/// scenario, tables and map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_close(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        instance.index.outdate();
        Ok(instance.session.close_replay()?)
    })
}
