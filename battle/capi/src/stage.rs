//! The battle behind a handle, live or playing a replay.

use std::io;
use std::ptr::NonNull;

use retick::{Rules, StepError, World};
use retick_battle::{Battle, Command};
use retick_rewind::{Game, Input, Player, Replay, ReplayKind};

use crate::status::*;

/// A battle, and the replay that is open in it.
///
/// A player wants to own its game, and drops it if the file is bad. So it is only lent this one.
pub(crate) struct Stage {
    battle: NonNull<Battle>,
    player: Option<Player<Lent>>,
}

/// Only the methods of [`Stage`] reach it, so the borrow of the stage covers the battle.
pub(crate) struct Lent(NonNull<Battle>);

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

    fn content(&self) -> io::Result<Vec<u8>> {
        // SAFETY: the stage owns the battle, and is borrowed.
        unsafe { self.0.as_ref() }.content()
    }

    fn set_content(&mut self, content: &[u8]) -> bool {
        // SAFETY: the stage owns the battle, and is borrowed exclusively.
        unsafe { self.0.as_mut() }.set_content(content)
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

    pub(crate) fn player(&mut self) -> Outcome<&mut Player<Lent>> {
        self.player.as_mut().ok_or_else(|| Failure::new(RETICK_ERROR_STATE, "no replay is open"))
    }

    pub(crate) fn play_next_tick(&mut self) -> Outcome {
        Ok(self.player()?.step_forward().map(drop)?)
    }

    pub(crate) fn close(&mut self) -> Outcome {
        self.player()?;
        Ok(self.player.take().map(Player::close).transpose().map(drop)?)
    }

    pub(crate) fn open(&mut self, path: &str) -> Outcome {
        let replay = Replay::open(path)?;
        if replay.kind() != ReplayKind::Inputs {
            return Err(Failure::new(RETICK_ERROR_DATA, "it is not a replay of inputs"));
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
