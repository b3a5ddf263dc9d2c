//! The loop that rolls back, simulates again and compares.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use retick::__private::{Checksummer, Instant, find_unstable};
use retick::prelude::*;
use retick::{Checksum, Rules};

use super::report::{Mismatch, VerifyError};
use crate::game::Game;
use crate::history::History;
use crate::input::Input;

/// With cache drops on, one step in this many starts with none.
const DROP_ONE_IN: u64 = 8;
/// How often a tick that differed is run system by system, in search of the fault.
const RETRACES: u32 = 4;
/// How many differences a mismatch lists.
const DIFFERENCES: usize = 8;

/// What one call of [`Verifier::step`] took, without its checks.
#[derive(Clone, Copy, Debug)]
pub struct FrameTime {
    frame: Duration,
    step: Duration,
    full: bool,
}

impl FrameTime {
    /// One restore, N + 1 steps and their records: what a rollback of N ticks costs in a match.
    pub fn frame(&self) -> Duration {
        self.frame
    }

    /// The step of the new tick alone.
    pub fn step(&self) -> Duration {
        self.step
    }

    /// Whether all N ticks were rolled back. The first N calls have fewer behind them.
    pub fn is_full(&self) -> bool {
        self.full
    }
}

/// The first run of one tick.
struct Run<I> {
    inputs: Vec<Input<I>>,
    /// The checksum after each system.
    trace: Vec<Checksum>,
    outcome: Checksum,
    /// The state that it left, which simulating again overwrites in the ring.
    witness: World,
}

/// Steps a game, and before each step rolls it back and simulates the last few ticks again.
///
/// A system that keeps state outside the world, or a cache that is no pure function of it, then
/// gives two results for one tick, and is named. Each tick first runs system by system, with a
/// checksum after each, so that even a fault which shows only once can be traced.
pub struct Verifier<I> {
    rollback: usize,
    /// The ring that a match would use.
    history: History,
    runs: VecDeque<Run<I>>,
    checksummer: Checksummer,
    /// The state that the last call left, and the rules that it ran under.
    left: Option<(Checksum, Rules)>,
    /// The seed of the cache drops, and how many draws were made.
    drops: Option<[u64; 2]>,
}

impl<I> fmt::Debug for Verifier<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier")
            .field("rollback", &self.rollback)
            .field("history", &self.history)
            .finish_non_exhaustive()
    }
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let value = work();
    *total += started.elapsed();
    value
}

impl<I: Clone> Verifier<I> {
    /// A verifier that rolls back `rollback` ticks before every step.
    pub fn new(rollback: u32) -> Self {
        let rollback = rollback as usize;
        Self {
            rollback,
            // Every frame is needed, whatever it takes.
            history: History::new(rollback.saturating_add(1)).with_budget(usize::MAX),
            runs: VecDeque::new(),
            checksummer: Checksummer::default(),
            left: None,
            drops: None,
        }
    }

    /// Also drops the world's caches before steps chosen at random.
    #[must_use]
    pub fn with_cache_drops(mut self, seed: u64) -> Self {
        self.drops = Some([seed, 0]);
        self
    }

    /// The ring that it rolls back with.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Takes the place of [`Game::step`], and leaves the game as that would. If the world or the
    /// rules were edited since the last call, verification starts afresh from the edit.
    ///
    /// # Errors
    /// If a tick comes out differently, and the world is then as before the call; if the new state
    /// holds a NaN or a hash map; or if a step, a record or a restore fails.
    pub fn step<G: Game<Input = I>>(
        &mut self,
        game: &mut G,
        inputs: &[Input<I>],
    ) -> Result<FrameTime, VerifyError> {
        let (state, rules) = (self.checksummer.checksum(game.world()), game.rules());
        if self.left.take().is_none_or(|left| left.0 != state || left.1 != rules) {
            self.start_afresh(game.world())?;
        }
        let full = self.runs.len() == self.rollback;
        let mut frame = self.simulate_again(game)?;
        self.maybe_drop_caches(game.world_mut());

        let (mut step, mut tracing) = (Duration::ZERO, Duration::ZERO);
        let mut trace = Vec::new();
        let mut observe = |_: &str, world: &World| {
            timed(&mut tracing, || trace.push(self.checksummer.checksum(world)));
        };
        timed(&mut step, || game.step_traced(inputs, &mut observe))?;
        step = step.saturating_sub(tracing);
        frame += step;
        timed(&mut frame, || self.history.record(game.world()))?;

        refuse_inexact(game.world())?;
        let outcome = self.checksummer.checksum(game.world());
        if self.rollback > 0 {
            let spare = if full { self.runs.pop_front() } else { None };
            let mut witness = spare.map_or_else(|| game.world().clone(), |run| run.witness);
            self.history.restore(&mut witness, game.world().tick())?;
            self.runs.push_back(Run { inputs: inputs.to_vec(), trace, outcome, witness });
        }
        self.left = Some((outcome, rules));
        Ok(FrameTime { frame, step, full })
    }

    fn start_afresh(&mut self, world: &World) -> Result<(), VerifyError> {
        refuse_inexact(world)?;
        self.runs.clear();
        self.history.clear();
        Ok(self.history.record(world)?)
    }

    fn simulate_again<G: Game<Input = I>>(
        &mut self,
        game: &mut G,
    ) -> Result<Duration, VerifyError> {
        let mut spent = Duration::ZERO;
        let present = game.world().tick();
        let from = Tick(present.0 - self.runs.len() as u64);
        timed(&mut spent, || self.history.restore(game.world_mut(), from))?;
        for index in 0..self.runs.len() {
            self.maybe_drop_caches(game.world_mut());
            timed(&mut spent, || game.step(&self.runs[index].inputs))?;
            timed(&mut spent, || self.history.record(game.world()))?;
            if game.world().checksum() != self.runs[index].outcome {
                let mismatch = self.explain(game, index)?;
                self.history.clear();
                self.history.record(&self.runs[self.runs.len() - 1].witness)?;
                self.history.restore(game.world_mut(), present)?;
                return Err(VerifyError::Mismatch(Box::new(mismatch)));
            }
        }
        Ok(spent)
    }

    fn maybe_drop_caches(&mut self, world: &mut World) {
        let Some([seed, draws]) = &mut self.drops else { return };
        *draws += 1;
        let key = [seed.to_le_bytes(), draws.to_le_bytes()];
        if retick::digest(key.as_flattened()).is_multiple_of(DROP_ONE_IN) {
            world.drop_caches();
        }
    }

    /// The game has just simulated `runs[index]` again, to another result.
    fn explain<G: Game<Input = I>>(
        &mut self,
        game: &mut G,
        index: usize,
    ) -> Result<Mismatch, VerifyError> {
        let tick = game.world().tick();
        let run = &self.runs[index];
        let differences = retick::diff(&run.witness.save()?, &game.world().save()?, DIFFERENCES)?;

        let mut system = None;
        for attempt in 0..RETRACES {
            self.history.restore(game.world_mut(), Tick(tick.0 - 1))?;
            if attempt % 2 == 1 {
                game.world_mut().drop_caches();
            }
            let mut expected = run.trace.iter();
            game.step_traced(&run.inputs, &mut |name, world| {
                if system.is_none() && expected.next() != Some(&world.checksum()) {
                    system = Some(name.to_owned());
                }
            })?;
            if system.is_some() {
                break;
            }
        }
        Ok(Mismatch { tick, system, differences })
    }
}

/// Refuses a state that would differ on another machine, though no rollback here can show it.
fn refuse_inexact(world: &World) -> Result<(), VerifyError> {
    let tick = world.tick();
    if let Some(field) = world.find_nan() {
        return Err(VerifyError::Nan { tick, field });
    }
    find_unstable(world).map_or(Ok(()), |field| Err(VerifyError::Unstable { tick, field }))
}
