//! The session's clock, which serves a local fight, a replay and a match alike.

use retick_rewind::View;

use crate::arguments::{Out, duration};
use crate::components::RetickVec2;
use crate::handles::{RetickBattle, in_battle};
use crate::status::RetickStatus;

/// Lets `seconds` of the host's time pass. Call it once a frame: it plays the ticks that are due, or
/// the rewind, the replay or the match. `ticks` gets how many new ticks were played, and may be null.
/// A failure pauses a local fight or a replay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_advance(
    battle: *mut RetickBattle,
    seconds: f32,
    ticks: *mut u32,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `ticks` is
    // writable.
    let (battle, give) = unsafe { (battle.as_ref(), Out::optional(ticks)) };
    in_battle(battle, |instance| instance.advance(duration(seconds, "seconds")?).map(give))
}

/// Stops or restarts the clock of `retick_battle_advance`. A match cannot be paused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_set_paused(
    battle: *mut RetickBattle,
    is_paused: bool,
) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| Ok(instance.session.set_paused(is_paused)?))
}

/// Sets how fast ticks pass. At -0.1 or less the world plays backwards through the rewinder's frames,
/// and waits at the oldest. So a rewind key sets -1 while it is held, and otherwise 1. A match
/// allows only 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_set_speed(
    battle: *mut RetickBattle,
    speed: f32,
) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        instance.index.outdate();
        Ok(instance.session.set_speed(speed)?)
    })
}

/// In a match, predicts only what is in or near a rectangle of cells, from the next advance on.
/// Elsewhere it does nothing, so call it in each frame.
///
/// Mirrors, and calls about one entity, then give what is to be drawn: predicted if it is near, and
/// otherwise confirmed. Queries, searches, resources and the checksum give the confirmed world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_set_view(
    battle: *mut RetickBattle,
    corner: RetickVec2,
    opposite: RetickVec2,
) -> RetickStatus {
    // SAFETY: `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        let (corner, opposite) = (corner.checked("corner")?, opposite.checked("opposite")?);
        instance.session.set_view(Some(View::rect(corner.into(), opposite.into())));
        Ok(())
    })
}

/// Predicts the whole world again, from the next advance on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_clear_view(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        instance.session.set_view(None);
        Ok(())
    })
}
