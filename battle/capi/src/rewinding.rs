//! Going back: exactly, to a recorded tick, or smoothly, over the host's time.

use std::time::Duration;

use retick::Tick;
use retick_rewind::{Easing, Phase, Rewind};

use crate::arguments::{Growing, Out, duration, given, unused};
use crate::handles::{RetickBattle, in_battle};
use crate::instance::Instance;
use crate::status::*;

/// Playback keeps an even pace from frame to frame.
pub const RETICK_EASING_LINEAR: u32 = 0;
/// It is slow at both ends.
pub const RETICK_EASING_IN_OUT: u32 = 1;

/// How to play backwards.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickRewind {
    /// `sizeof` this struct.
    pub size: usize,
    /// How much game time to go back by; 0 is as far as the frames reach.
    pub seconds: f32,
    /// How much game time goes back in a second of the host's, from 0.1; 0 is 1.
    pub speed: f32,
    /// A `RETICK_EASING_`.
    pub easing: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: it is numbers after its `size`, and ends in no padding.
unsafe impl Growing for RetickRewind {}

impl RetickRewind {
    fn request(&self) -> Outcome<Rewind> {
        unused(self.reserved, "reserved")?;
        let easing = match self.easing {
            RETICK_EASING_LINEAR => Easing::Linear,
            RETICK_EASING_IN_OUT => Easing::InOut,
            easing => return Err(Failure::unknown(easing, "RETICK_EASING_")),
        };
        let back =
            if self.seconds == 0.0 { Duration::MAX } else { duration(self.seconds, "seconds")? };
        let speed = if self.speed == 0.0 { 1.0 } else { self.speed };
        Ok(Rewind::world().easing(easing).back(back).speed(speed))
    }
}

/// Keeps the present tick in the history, dropping the oldest if that is full. After a restore it
/// also drops the abandoned future.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_history_record(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| Ok(instance.session.snapshot()?))
}

/// Makes the world exactly what it was at a recorded tick, and mends it if it was broken. No frame
/// is dropped, so a timeline can be scrubbed both ways.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_history_restore(
    battle: *mut RetickBattle,
    tick: u64,
) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        instance.session.check_editable()?;
        instance.session.seek(Tick(tick))?;
        instance.jumped();
        Ok(())
    })
}

/// Keeps a frame for backwards playback if one is due, which is every 50 ms of game time. Call it
/// before the first step and after every step. The rewinder's frames are apart from the history's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_rewind_record(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| Ok(instance.session.snapshot_for_rewind()?))
}

/// Starts to play the world backwards. Until that ends, the world can be read but not changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_rewind_start(
    battle: *mut RetickBattle,
    rewind: *const RetickRewind,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `rewind` is as
    // large as its `size` says.
    let (battle, rewind) = unsafe { (battle.as_ref(), given(rewind, "rewind")) };
    in_battle(battle, |instance| Ok(instance.session.start_rewind(rewind?.request()?)?))
}

fn advance(instance: &mut Instance, elapsed: Duration) -> Outcome<f32> {
    if !instance.session.is_rewinding() {
        return Ok(0.0);
    }
    instance.jumped();
    instance.session.advance(elapsed)?;
    let left = instance.session.rewind_events().iter().find_map(|event| match event.phase {
        Phase::Progress(left) if left > 0.0 => Some(left),
        _ => None,
    });
    // An eased curve can round to 0 just before the end.
    Ok(if instance.session.is_rewinding() { left.unwrap_or(f32::MIN_POSITIVE) } else { 0.0 })
}

/// Plays backwards for `seconds` of the host's time, blending floats between frames. `left` gets
/// how much of the rewind is left, from 1, and is 0 just when none is under way; it may be null. A
/// rewind ends exactly on a recorded frame, from which the battle steps on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_rewind_advance(
    battle: *mut RetickBattle,
    seconds: f32,
    left: *mut f32,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `left` is
    // writable.
    let (battle, give) = unsafe { (battle.as_ref(), Out::optional(left)) };
    in_battle(battle, |instance| advance(instance, duration(seconds, "seconds")?).map(give))
}

/// Ends the rewind under way, if there is one, on the frame that it was moving toward.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_rewind_stop(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        if instance.session.is_rewinding() {
            instance.jumped();
            instance.session.stop_rewind()?;
        }
        Ok(())
    })
}
