//! Serving a frontier its chunks in each tick, and committing it now and then.

use retick::Tick;
use retick_battle_model::Command;
use retick_rewind::{Action, History, Input, PlayerId};
use retick_streaming::{StreamError, Streamer};

use crate::battle::Battle;

/// Seconds between the moments that are committed.
const COMMIT_EVERY: u64 = 10;

/// A host's [`Streamer`] for a battle that can go back in time. If the world is kept, a moment is
/// committed every ten seconds, each once the host can no longer go back before it.
#[derive(Debug)]
pub struct LandServer {
    streamer: Streamer,
    is_kept: bool,
    /// The moment to commit next.
    pending: History,
}

impl LandServer {
    /// Takes a streamer that was opened on the battle's world. Unless the world `is_kept`, nothing
    /// is ever committed.
    pub fn new(streamer: Streamer, is_kept: bool) -> Self {
        Self { streamer, is_kept, pending: History::new(1) }
    }

    /// Whether the world is committed to its store.
    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    /// The streamer, to take its problems.
    pub fn streamer_mut(&mut self) -> &mut Streamer {
        &mut self.streamer
    }

    /// The chunks that enter in the battle's next step. The host promises never to go back before
    /// `horizon`.
    ///
    /// # Errors
    /// Those of [`Streamer::arrivals`] and [`Streamer::commit_through`].
    pub fn inputs(
        &mut self,
        battle: &mut Battle,
        horizon: Tick,
    ) -> Result<impl Iterator<Item = Input<Command>> + use<>, StreamError> {
        let interval = COMMIT_EVERY * u64::from(battle.scenario().tick_rate);
        let world = battle.world_mut();
        match self.pending.newest() {
            Some(tick) if tick >= world.tick() => self.pending.clear(),
            Some(tick) if tick <= horizon => {
                self.streamer.commit_through(world, &mut self.pending, tick)?;
                self.pending.clear();
            }
            None if self.is_kept && world.tick().0.is_multiple_of(interval) => {
                self.pending.record(world)?;
            }
            _ => {}
        }
        let arrivals = self.streamer.arrivals(world)?.into_iter().map(Command::Chunk);
        Ok(arrivals.map(|it| Input { player: PlayerId(0), action: Action::Play(it) }))
    }

    /// Loads a save of this world.
    ///
    /// # Errors
    /// Those of [`Streamer::load`].
    pub fn load(&mut self, battle: &mut Battle, save: &[u8]) -> Result<(), StreamError> {
        self.streamer.load(battle.world_mut(), save)?;
        self.pending.clear();
        Ok(())
    }

    /// Stores the world as it stands, if it is kept, and waits until that is written.
    ///
    /// # Errors
    /// Those of [`Streamer::commit`] and [`Streamer::flush`].
    pub fn commit(&mut self, battle: &mut Battle) -> Result<(), StreamError> {
        if self.is_kept {
            self.pending.clear();
            self.streamer.commit(battle.world_mut())?;
            self.streamer.flush()?;
        }
        Ok(())
    }
}
