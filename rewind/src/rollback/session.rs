//! The session that owns a game and runs it ahead of its confirmed inputs.

use std::collections::BTreeMap;
use std::fmt;

use retick::StepError;
use retick::prelude::*;

use super::near::Prediction;
use crate::corrections::Correction;
use crate::events::{Delivery, Notice};
use crate::game::Game;
use crate::history::{History, HistoryError};
use crate::input::Input;
use crate::near::View;
use crate::observer::Observer;

/// How many ticks a session usually runs ahead of its confirmed inputs.
pub const DEFAULT_WINDOW: u32 = 8;

/// Why a [`Rollback`] refused a call or could not advance.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RollbackError {
    /// A guess was offered for a tick whose inputs are final.
    #[error("the inputs of tick {} are already confirmed", .0.0)]
    AlreadyConfirmed(Tick),
    /// A step of the game failed.
    #[error(transparent)]
    Step(#[from] StepError),
    /// A frame could not be recorded or restored.
    #[error(transparent)]
    History(#[from] HistoryError),
}

/// What one call of [`Rollback::advance`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advance {
    /// Ticks simulated for the first time.
    pub stepped: u32,
    /// Ticks simulated again, after a wrong guess.
    pub resimulated: u32,
    /// Whether the window kept the game from its target.
    pub stalled: bool,
}

/// Totals over the life of a [`Rollback`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RollbackStats {
    /// How often the world was restored, or under near prediction, predicted anew.
    pub rollbacks: u64,
    /// Ticks simulated again, in all.
    pub resimulated: u64,
    /// Calls of `advance` that stalled.
    pub stalls: u64,
    /// The most ticks that one rollback undid.
    pub deepest: u32,
}

impl RollbackStats {
    pub(super) fn count_rollback(&mut self, depth: u32) {
        self.rollbacks += u64::from(depth > 0);
        self.resimulated += u64::from(depth);
        self.deepest = self.deepest.max(depth);
    }
}

/// A tick whose state has become final. See [`Rollback::advance_with`].
pub struct Settled<'a, I> {
    tick: Tick,
    inputs: &'a [Input<I>],
    /// The game's world, if it is in this very state.
    present: Option<&'a World>,
    /// What a spare world is copied from.
    model: &'a World,
    history: &'a mut History,
    scratch: &'a mut Option<World>,
}

impl<I> fmt::Debug for Settled<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settled").field("tick", &self.tick.0).finish_non_exhaustive()
    }
}

impl<I> Settled<'_, I> {
    /// The tick of the final state.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The inputs of the step that led to it.
    pub fn inputs(&self) -> &[Input<I>] {
        self.inputs
    }

    /// The world at that tick. If the game has run past it, this restores it into a spare world.
    ///
    /// # Errors
    /// If the frame cannot be restored.
    pub fn world(&mut self) -> Result<&World, HistoryError> {
        if let Some(present) = self.present {
            return Ok(present);
        }
        let scratch = self.scratch.get_or_insert_with(|| self.model.clone());
        self.history.restore(scratch, self.tick)?;
        Ok(scratch)
    }

    /// Gives another world the state of that tick, as for a thread that hashes or saves it. If
    /// there is no such world yet, it makes one.
    ///
    /// # Errors
    /// If the frame cannot be restored.
    pub fn copy_to(&mut self, spare: &mut Option<World>) -> Result<(), HistoryError> {
        let spare = spare.get_or_insert_with(|| self.model.clone());
        match self.present {
            Some(present) => Ok(spare.copy_from(present)?),
            None => self.history.restore(spare, self.tick),
        }
    }
}

/// Runs a game ahead of inputs that come late: it guesses them, and when a guess proves wrong it
/// restores the world and simulates again.
///
/// The inputs of tick T are those of the step from T to T + 1. The guess for a tick is no input
/// at all unless [`predict`](Self::predict) says otherwise. The session knows nothing of the
/// network: it is told each tick's final inputs in order, by [`confirm`](Self::confirm).
pub struct Rollback<G: Game> {
    /// Predicted, or while there is a `prediction`, at the tick `settled`.
    pub(super) game: G,
    pub(super) view: Option<View>,
    pub(super) prediction: Option<Prediction<G>>,
    window: u32,
    /// The world before each step that ran on a guess. A step on final inputs records nothing.
    pub(super) history: History,
    pub(super) scratch: Option<World>,
    /// The inputs from `settled` on: final before `confirmed`, guessed from there.
    pub(super) inputs: BTreeMap<Tick, Vec<Input<G::Input>>>,
    pub(super) settled: Tick,
    confirmed: Tick,
    /// The furthest tick reached, which a repair returns to.
    pub(super) present: Tick,
    /// The first tick that was simulated with other inputs than it has now.
    pub(super) wrong_from: Option<Tick>,
    pub(super) observer: Observer,
    pub(super) stats: RollbackStats,
}

impl<G: Game> fmt::Debug for Rollback<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rollback")
            .field("tick", &self.tick().0)
            .field("confirmed", &self.confirmed.0)
            .field("settled", &self.settled.0)
            .field("window", &self.window)
            .finish_non_exhaustive()
    }
}

impl<G: Game> Rollback<G> {
    /// Starts from the game's present state, which counts as final. The game runs at most
    /// `window` ticks past its confirmed inputs; a window of 0 is plain lockstep.
    pub fn new(game: G, window: u32) -> Self {
        let start = game.world().tick();
        Self {
            game,
            view: None,
            prediction: None,
            window,
            history: Self::new_history(window),
            scratch: None,
            inputs: BTreeMap::new(),
            settled: start,
            confirmed: start,
            present: start,
            wrong_from: None,
            observer: Observer::default(),
            stats: RollbackStats::default(),
        }
    }

    /// Gives the final inputs of tick [`confirmed`](Self::confirmed), which then goes up by one.
    /// They are those of all players, in the same order on every peer. It may run ahead of the
    /// simulation.
    pub fn confirm(&mut self, inputs: Vec<Input<G::Input>>) {
        self.set_inputs(self.confirmed, inputs);
        self.confirmed.0 += 1;
    }

    /// Replaces the guess for a tick, whether or not it has been simulated.
    ///
    /// # Errors
    /// If the tick's inputs are already confirmed.
    pub fn predict(
        &mut self,
        tick: Tick,
        inputs: Vec<Input<G::Input>>,
    ) -> Result<(), RollbackError> {
        if tick < self.confirmed {
            return Err(RollbackError::AlreadyConfirmed(tick));
        }
        self.set_inputs(tick, inputs);
        Ok(())
    }

    /// The inputs that a tick from [`settled`](Self::settled) on has now.
    pub fn predicted(&self, tick: Tick) -> &[Input<G::Input>] {
        self.inputs.get(&tick).map_or(&[], Vec::as_slice)
    }

    /// Repairs any wrong guess in full, then simulates at most `max_steps` new ticks toward
    /// `target`, stalling at the end of the window. With a [view](Self::set_view), at most one tick
    /// more than the new ones is settled in a call.
    ///
    /// # Errors
    /// If a step, a record or a restore fails. A step that failed on a guess is tried again by the
    /// next call; after one that failed on final inputs, only [`reset`](Self::reset) helps.
    pub fn advance(&mut self, target: Tick, max_steps: u32) -> Result<Advance, RollbackError> {
        self.advance_with(target, max_steps, |_| {})
    }

    /// As [`advance`](Self::advance), and calls `on_settled` once, in order, for each tick whose
    /// state becomes final. Only those states may be compared with a peer's, or saved for one.
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn advance_with(
        &mut self,
        target: Tick,
        max_steps: u32,
        mut on_settled: impl FnMut(&mut Settled<'_, G::Input>),
    ) -> Result<Advance, RollbackError> {
        let mut done = Advance::default();
        self.observer.corrections.clear();
        self.follow_view()?;
        if self.prediction.is_some() {
            return self.advance_near(target, max_steps, &mut on_settled);
        }
        self.settle(&mut on_settled);
        if let Some(from) = self.wrong_from {
            done.resimulated = self.repair(from, &mut on_settled)?;
        }
        // Near prediction has left the game behind the present.
        while self.tick() < self.present {
            self.step(true, &mut on_settled)?;
            done.resimulated += 1;
        }
        while self.tick() < target && done.stepped < max_steps {
            if self.tick().0 >= self.confirmed.0.saturating_add(self.window.into()) {
                done.stalled = true;
                self.stats.stalls += 1;
                break;
            }
            self.step(true, &mut on_settled)?;
            done.stepped += 1;
        }
        Ok(done)
    }

    /// Lets `edit` replace the game's state, say by loading a save, and starts afresh from it:
    /// inputs and frames are forgotten, and events that were only predicted are withdrawn.
    ///
    /// # Errors
    /// Passes on the error of `edit`, which must then have left the game as it was.
    pub fn reset<T, E>(&mut self, edit: impl FnOnce(&mut G) -> Result<T, E>) -> Result<T, E> {
        let value = edit(&mut self.game)?;
        // The edit may have changed the rules too, so the game is forked anew.
        self.prediction = None;
        let start = self.tick();
        (self.settled, self.confirmed, self.present) = (start, start, start);
        self.wrong_from = None;
        self.scratch = None;
        self.history.clear();
        self.inputs.clear();
        self.observer.watches.abandon();
        self.observer.jumped(self.game.world());
        self.observer.corrections.clear();
        Ok(value)
    }

    /// Collects the events of type `E` from now on, for [`drain_events`](Self::drain_events).
    /// A type keeps the delivery that it was first watched with.
    pub fn watch<E: Event + Clone>(&mut self, delivery: Delivery) {
        self.observer.watches.add::<E>(delivery);
    }

    /// Takes what has been collected for a watched type. Each event shows once, however often its
    /// tick was simulated.
    pub fn drain_events<E: Event + Clone>(&mut self) -> impl Iterator<Item = Notice<E>> + '_ {
        self.observer.watches.drain::<E>()
    }

    /// Compares component `C` before and after each rollback from now on, for
    /// [`corrections`](Self::corrections).
    pub fn track<C: Component + Clone + PartialEq>(&mut self) {
        self.observer.corrections.add::<C>();
    }

    /// How the last call of `advance` changed the past of a tracked component.
    pub fn corrections<C: Component + Clone + PartialEq>(&self) -> &[Correction<C>] {
        self.observer.corrections.get::<C>()
    }

    /// What a [`MatchClient`](crate::MatchClient) that is built on this lends to its session.
    pub fn observer(&self) -> &Observer {
        &self.observer
    }

    /// As [`observer`](Self::observer).
    pub fn observer_mut(&mut self) -> &mut Observer {
        &mut self.observer
    }

    /// The predicted tick.
    pub fn tick(&self) -> Tick {
        if self.prediction.is_some() { self.present } else { self.game.world().tick() }
    }

    /// The first tick whose inputs are not final.
    pub fn confirmed(&self) -> Tick {
        self.confirmed
    }

    /// The latest tick whose state is final.
    pub fn settled(&self) -> Tick {
        self.settled
    }

    /// How many ticks the game may run past its confirmed inputs.
    pub fn window(&self) -> u32 {
        self.window
    }

    /// Totals since the session began.
    pub fn stats(&self) -> RollbackStats {
        self.stats
    }

    /// The game, in its predicted state, or with a [view](Self::set_view) in its confirmed one.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The world of [`game`](Self::game).
    pub fn world(&self) -> &World {
        self.game.world()
    }

    /// Ends the session and hands the [game](Self::game) back.
    pub fn into_game(self) -> G {
        self.game
    }

    fn set_inputs(&mut self, tick: Tick, inputs: Vec<Input<G::Input>>) {
        if tick < self.tick() && self.predicted(tick) != inputs {
            match &mut self.prediction {
                Some(prediction) => prediction.is_stale = true,
                None => self.mark_wrong(tick),
            }
        }
        if inputs.is_empty() {
            self.inputs.remove(&tick);
        } else {
            self.inputs.insert(tick, inputs);
        }
    }

    fn mark_wrong(&mut self, tick: Tick) {
        self.wrong_from = Some(self.wrong_from.map_or(tick, |earlier| earlier.min(tick)));
    }

    fn repair(
        &mut self,
        from: Tick,
        on_settled: &mut impl FnMut(&mut Settled<'_, G::Input>),
    ) -> Result<u32, RollbackError> {
        // After a repair that failed on the way, the world shows an earlier tick.
        if self.tick() == self.present {
            self.observer.corrections.note_before(self.game.world());
        }
        self.history.restore(self.game.world_mut(), from)?;
        self.observer.jumped(self.game.world());
        self.wrong_from = None;
        let depth = (self.present.0 - from.0) as u32;
        self.stats.count_rollback(depth);
        while self.tick() < self.present {
            self.step(self.tick() != from, on_settled)?;
        }
        self.observer.corrections.note_after(self.game.world());
        Ok(depth)
    }

    fn step(
        &mut self,
        unrecorded: bool,
        on_settled: &mut impl FnMut(&mut Settled<'_, G::Input>),
    ) -> Result<(), RollbackError> {
        let tick = self.tick();
        let guessed = tick >= self.confirmed;
        if guessed && unrecorded {
            self.history.record(self.game.world())?;
        }
        let inputs = self.inputs.get(&tick).map_or(&[][..], Vec::as_slice);
        if let Err(error) = self.game.step(inputs) {
            if guessed {
                self.mark_wrong(tick);
            }
            return Err(error.into());
        }
        self.present = self.present.max(self.tick());
        self.observer.watches.stepped(self.game.world());
        // Only the last two ticks of a repair are drawn.
        if self.present.0 - self.tick().0 <= 1 {
            self.observer.moved(self.game.world());
        }
        self.settle(on_settled);
        Ok(())
    }

    pub(super) fn settle(&mut self, on_settled: &mut impl FnMut(&mut Settled<'_, G::Input>)) {
        let tick = self.game.world().tick();
        let sound_until = self.wrong_from.unwrap_or(tick).min(self.confirmed);
        while self.settled < sound_until {
            let inputs = self.inputs.remove(&self.settled).unwrap_or_default();
            self.settled.0 += 1;
            self.observer.watches.settled(self.settled);
            // A step that failed leaves the world half changed, with its tick as it was.
            let is_present = tick == self.settled && self.wrong_from.is_none();
            on_settled(&mut Settled {
                tick: self.settled,
                inputs: &inputs,
                present: is_present.then(|| self.game.world()),
                model: self.game.world(),
                history: &mut self.history,
                scratch: &mut self.scratch,
            });
        }
    }
}
