//! Recording a battle's inputs to a file, and playing such a file in it.

use std::ffi::c_char;

use retick::Tick;
use retick_rewind::ReplayError;

use crate::arguments::text;
use crate::handles::{RetickBattle, in_battle};
use crate::status::{Failure, RETICK_ERROR_DATA, RetickStatus};

/// Starts to record every step in a file. Restores and rewinds are followed. Any edit by the host,
/// to the world or to the systems, ends the recording there. An old file is replaced only when the
/// recording ends; until then the new one is beside it, with `.part` added to its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_record(
    battle: *mut RetickBattle,
    path: *const c_char,
) -> RetickStatus {
    // SAFETY: the caller's promise.
    let (battle, path) = unsafe { (battle.as_ref(), text(path, "path")) };
    in_battle(battle, |session| {
        let path = path?;
        session.check_live()?;
        session.tape.start(path, session.stage.battle())
    })
}

/// Ends the recording, and waits until it is on disk. If it had ended early, the status is
/// `RETICK_ERROR_DATA` and the message says why; the file still plays up to there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_finish(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the caller's promise.
    in_battle(unsafe { battle.as_ref() }, |session| session.tape.finish(session.stage.battle()))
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

/// Gives `RETICK_OK` while all that the open replay has played is exactly what was recorded. Once a
/// replay from other rules has strayed, the status is `RETICK_ERROR_DATA`, and the message says
/// where, and whether keyframes correct it. It still plays to its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_check(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: `battle` is null or a live handle, as the header requires of every call.
    in_battle(unsafe { battle.as_ref() }, |session| {
        let divergence = session.stage.player()?.divergence();
        divergence.map_or(Ok(()), |it| Err(Failure::new(RETICK_ERROR_DATA, it)))
    })
}

/// Closes the open replay. The battle can be played on from the tick that it shows, with its own
/// scenario, tables and map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_replay_close(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the caller's promise.
    in_battle(unsafe { battle.as_ref() }, |session| {
        session.index.outdate();
        session.stage.close()
    })
}
