//! Serving a frontier its land, and keeping that in a file.

use std::ffi::c_char;

use retick::SaveInfo;
use retick_battle::LandServer;
use retick_streaming::{Database, Key, Memory, Provider};

use crate::arguments::{Out, optional_text};
use crate::handles::{RetickBattle, in_battle};
use crate::instance::{Instance, no_frontier};
use crate::status::*;

fn open_file(instance: &mut Instance, path: &str) -> Outcome {
    let unusable = |error| Failure::new(RETICK_ERROR_DATA, error);
    let (file, battle) = (Database::open(path).map_err(unusable)?, instance.session.game());
    if let Some(save) = file.read(Key::Resident).map_err(unusable)? {
        let save = SaveInfo::read(&save)?;
        battle.check_save(&save)?;
        // New land would not fit the old.
        if save.seed() != battle.scenario().seed {
            let message =
                format!("its world has the seed {}; make the battle with that", save.seed());
            return Err(Failure::new(RETICK_ERROR_DATA, message));
        }
    }
    instance.serve(file, true)
}

fn land(instance: &mut Instance) -> Outcome<&mut LandServer> {
    let closed =
        || Failure::new(RETICK_ERROR_STATE, "no stream is open; call `retick_stream_open`");
    instance.land.as_mut().ok_or_else(closed)
}

/// Serves a frontier its chunks from now on, and keeps them in a file, or with null in memory. If
/// the file holds a world, the battle becomes that world, and `retick_battle_load_warnings` applies.
/// A moment is committed every ten seconds, once no restore or rewind can go back before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_stream_open(
    battle: *mut RetickBattle,
    path: *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `path` ends in a
    // NUL.
    let (battle, path) = unsafe { (battle.as_ref(), optional_text(path, "path")) };
    in_battle(battle, |instance| {
        instance.session.check_editable()?;
        instance.session.game().scenario().frontier.as_ref().ok_or_else(no_frontier)?;
        if instance.land.is_some() {
            let message = "the battle is already served; open its stream before the first step";
            return Err(Failure::new(RETICK_ERROR_STATE, message));
        }
        match path? {
            Some(path) => open_file(instance, path).map_err(|failure| failure.in_file(path)),
            None => instance.serve(Memory::new(), false),
        }
    })
}

/// Stores the world as it stands in the stream's file, if it has one, and waits until that is
/// written. The recorded frames and the inputs that wait are then forgotten.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_stream_commit(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        land(instance)?;
        instance.commit()
    })
}

/// Lends what has gone wrong with the stream since the last call, a problem to a line, or an empty
/// text. None of it stops the fight, but while commits fail the world is not being stored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_stream_problems(
    battle: *mut RetickBattle,
    problems: *mut *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `problems` is
    // writable.
    let (battle, out) = unsafe { (battle.as_ref(), Out::new(problems, "problems")) };
    in_battle(battle, |instance| {
        let (out, problems) = (out?, land(instance)?.streamer_mut().take_problems());
        out.set(lend_text(
            &problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
        ));
        Ok(())
    })
}
