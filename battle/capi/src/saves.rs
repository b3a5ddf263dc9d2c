//! Saving and loading, in memory and in files.

use std::ffi::{c_char, c_void};

use retick::SaveInfo;
use retick_battle::TableFiles;

use crate::arguments::{Out, bytes, text};
use crate::handles::{RetickBattle, in_battle};
use crate::instance::Instance;
use crate::status::{Failure, Outcome, RetickStatus, c_string};

fn save(instance: &Instance) -> Outcome<Vec<u8>> {
    if instance.session.is_rewinding() {
        instance.session.check_editable()?;
    }
    Ok(instance.session.world().save()?)
}

fn load(instance: &mut Instance, save: &[u8]) -> Outcome {
    instance.session.reset(|battle| match &mut instance.land {
        Some(land) => {
            battle.check_save(&SaveInfo::read(save)?)?;
            land.load(battle, save).map_err(Failure::from)
        }
        None => battle.load(save).map_err(Failure::from),
    })?;
    instance.jumped();
    Ok(())
}

/// Gives the whole state as bytes. They are the library's, and last until the next call of this
/// function on the battle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_save(
    battle: *mut RetickBattle,
    data: *mut *const c_void,
    data_size: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle, `data` is writable,
    // and `data_size` is writable.
    let (battle, data, size) =
        unsafe { (battle.as_ref(), Out::new(data, "data"), Out::new(data_size, "data_size")) };
    in_battle(battle, |instance| {
        let (data, size) = (data?, size?);
        instance.save = save(instance)?;
        data.set(instance.save.as_ptr().cast());
        size.set(instance.save.len());
        Ok(())
    })
}

/// Replaces the state with a save's, and forgets the recorded frames and the inputs that wait. The
/// battle must already have the game's types and systems. A save from another map or another
/// scenario is refused, and so is one that uses a row that the tables no longer have. Rows are
/// matched by id, and every unit gets the numbers of the present tables.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_load(
    battle: *mut RetickBattle,
    data: *const c_void,
    data_size: usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `data` holds
    // `data_size` bytes.
    let (battle, save) = unsafe { (battle.as_ref(), bytes(data, data_size, "data")) };
    in_battle(battle, |instance| load(instance, save?))
}

/// Saves to a file. After a crash or an error it holds either the old save or the new one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_save_file(
    battle: *mut RetickBattle,
    path: *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `path` ends in a
    // NUL.
    let (battle, path) = unsafe { (battle.as_ref(), text(path, "path")) };
    in_battle(battle, |instance| Ok(retick::write_save(path?, &save(instance)?)?))
}

/// As `retick_battle_load`, from a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_load_file(
    battle: *mut RetickBattle,
    path: *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `path` ends in a
    // NUL.
    let (battle, path) = unsafe { (battle.as_ref(), text(path, "path")) };
    in_battle(battle, |instance| load(instance, &retick::read_save(path?)?))
}

/// Names the folder or workbook of tables that saves of Retick 0.1 were made with. Those hold no
/// ids, so otherwise their rows are taken by position. It holds for every later load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_assume_saved_with(
    battle: *mut RetickBattle,
    tables: *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `tables` ends in a
    // NUL.
    let (battle, path) = unsafe { (battle.as_ref(), text(tables, "tables")) };
    in_battle(battle, |instance| {
        let tables = TableFiles::load(path?)?.tables;
        instance.edit()?.assume_saved_with(&tables);
        Ok(())
    })
}

/// Gives what the last load has to tell the user, a warning to a line, or an empty text. It is the
/// library's, and lasts until the next call of this function on the battle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_load_warnings(
    battle: *mut RetickBattle,
    warnings: *mut *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `warnings` is
    // writable.
    let (battle, out) = unsafe { (battle.as_ref(), Out::new(warnings, "warnings")) };
    in_battle(battle, |instance| {
        let (out, lines) = (out?, instance.session.world().load_warnings().join("\n"));
        instance.load_warnings = c_string(&lines);
        out.set(instance.load_warnings.as_ptr());
        Ok(())
    })
}
