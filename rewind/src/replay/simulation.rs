//! Reaching a tick of an input replay, from the nearest state that is at hand.

use std::collections::BTreeSet;

use retick::{Checksum, SaveInfo, Tick, World};

use super::error::ReplayError;
use super::reader::Replay;
use crate::game::Game;
use crate::history::{History, HistoryError};

/// Ticks between the frames of the far ring, and the frames that each ring holds.
const STRIDE: u64 = 32;
const RING_BUDGET: usize = 256 << 20;

/// How the world is held to the recording.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// The rules are the recording's, so a checksum that differs is an error.
    Strict,
    /// They are not, so it is noted, and the next keyframe corrects it.
    Corrected,
    /// States are only shown.
    Shown,
}

/// Playing backwards from keyframes alone would simulate half an interval for every tick shown.
/// With a frame in every stride, and every frame of the last stride, it takes about two steps.
pub(super) struct Simulation {
    /// What an empty keyframe stands for.
    newly_built: Vec<u8>,
    far: History,
    near: History,
    /// Whether the world is in the state that playing gives its tick, and can be stepped on from.
    sound: bool,
    mode: Mode,
    /// The types in the states that the game does not know.
    left_out: BTreeSet<String>,
    /// The earliest tick that did not come out as it was recorded.
    diverged: Option<Tick>,
}

impl Simulation {
    pub(super) fn new(newly_built: Vec<u8>, mode: Mode) -> Self {
        let ring = || History::new(STRIDE as usize).with_budget(RING_BUDGET);
        let (left_out, diverged) = (BTreeSet::new(), None);
        Self { newly_built, far: ring(), near: ring(), sound: false, mode, left_out, diverged }
    }

    pub(super) fn left_out(&self) -> impl Iterator<Item = &str> {
        self.left_out.iter().map(String::as_str)
    }

    pub(super) fn mode(&self) -> Mode {
        self.mode
    }

    pub(super) fn diverged(&self) -> Option<Tick> {
        self.diverged
    }

    pub(super) fn diverge(&mut self, tick: Tick) {
        self.diverged = Some(self.diverged.map_or(tick, |known| known.min(tick)));
    }

    /// Loads a save that the replay has filed under `tick`.
    pub(super) fn load(
        &mut self,
        game: &mut impl Game,
        save: &[u8],
        tick: Tick,
    ) -> Result<(), ReplayError> {
        let save = if save.is_empty() { &self.newly_built } else { save };
        // The player finds its place by the world's tick, so a save of another must not get in.
        let found = SaveInfo::read(save)?.tick();
        if found != tick {
            return Err(ReplayError::Misfiled { filed: tick, found });
        }
        match self.mode {
            Mode::Strict => game.world_mut().load(save)?,
            _ => self.left_out.extend(game.world_mut().load_known(save)?),
        }
        Ok(())
    }

    /// Loads the keyframe of exactly this tick.
    pub(super) fn show_keyframe(
        &mut self,
        replay: &mut Replay,
        game: &mut impl Game,
        tick: Tick,
    ) -> Result<(), ReplayError> {
        self.load(game, &replay.keyframe(tick)?, tick)?;
        self.far.clear();
        self.near.clear();
        self.sound = false;
        self.check(replay, game)?;
        self.sound = true;
        Ok(())
    }

    /// Simulates the next tick, even where a keyframe has it. Under other rules that keyframe then
    /// takes its place, unless its checksum came out.
    pub(super) fn step(
        &mut self,
        replay: &mut Replay,
        game: &mut impl Game,
    ) -> Result<(), ReplayError> {
        let tick = game.world().tick();
        if !self.sound {
            return self.seek(replay, game, Tick(tick.0 + 1));
        }
        let inputs = replay.inputs(tick)?;
        if tick.0.is_multiple_of(STRIDE) && self.far.newest().is_none_or(|newest| newest < tick) {
            keep(&mut self.far, game.world())?;
        }
        self.sound = false;
        let next = Tick(tick.0 + 1);
        if let Err(error) = game.step(&inputs) {
            if self.mode == Mode::Corrected {
                self.diverge(next);
            }
            return Err(error.into());
        }
        let is_confirmed = self.check(replay, game)?;
        if self.mode == Mode::Corrected && !is_confirmed && replay.keyframe_before(next) == next {
            let simulated = game.world().checksum();
            self.show_keyframe(replay, game, next)?;
            if game.world().checksum() != simulated {
                self.diverge(next);
            }
        }
        self.sound = true;
        Ok(())
    }

    /// Whether the replay has a checksum for the world's tick, and it is the world's.
    fn check(&mut self, replay: &Replay, game: &impl Game) -> Result<bool, ReplayError> {
        let tick = game.world().tick();
        let recorded = replay.checksum(tick).filter(|_| self.mode != Mode::Shown);
        let Some(recorded) = recorded.map(Checksum::from_bits) else { return Ok(false) };
        let found = game.world().checksum();
        if found != recorded {
            if self.mode == Mode::Strict {
                return Err(ReplayError::Desync { tick, recorded, found });
            }
            self.diverge(tick);
        }
        Ok(found == recorded)
    }

    pub(super) fn seek(
        &mut self,
        replay: &mut Replay,
        game: &mut impl Game,
        target: Tick,
    ) -> Result<(), ReplayError> {
        let here = game.world().tick();
        let keyframe = replay.keyframe_before(target);
        let held = |ring: &History| ring.ticks().rev().find(|tick| *tick <= target);
        let (near, far) = (held(&self.near), held(&self.far));
        let onward = (self.sound && here <= target).then_some(here);
        let base = onward.max(near).max(far).filter(|base| *base >= keyframe);
        match base {
            None => self.show_keyframe(replay, game, keyframe)?,
            Some(_) if base == onward => {}
            Some(tick) => {
                let ring = if base == near { &mut self.near } else { &mut self.far };
                ring.restore(game.world_mut(), tick)?;
                self.sound = true;
            }
        }
        let backwards = target < here;
        if backwards && game.world().tick() < target {
            self.near.clear();
        }
        while game.world().tick() < target {
            if backwards && target.0 - game.world().tick().0 <= STRIDE {
                keep(&mut self.near, game.world())?;
            }
            self.step(replay, game)?;
        }
        Ok(())
    }
}

/// The rings only save time, so a world that is too large for one plays without it.
fn keep(ring: &mut History, world: &World) -> Result<(), HistoryError> {
    match ring.record(world) {
        Err(HistoryError::OverBudget { .. }) => Ok(()),
        recorded => recorded,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_world_that_is_too_large_for_a_ring_is_no_error() {
        let mut ring = History::new(4).with_budget(1);
        assert_eq!(keep(&mut ring, &World::new()), Ok(()));
        assert!(ring.is_empty());
    }
}
