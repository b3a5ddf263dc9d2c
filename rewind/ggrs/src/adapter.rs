//! Carrying out GGRS's requests on a game.

use std::fmt;

use ggrs::{Config, Frame, GgrsRequest, InputStatus};
use retick::{Event, StepError, Tick, World};
use retick_rewind::__private::Watches;
use retick_rewind::{
    Action, Delivery, Game, History, HistoryError, Input, Notice, PlayerId, rules_of,
};

use crate::config::SavedFrame;

/// Why a request could not be carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdapterError {
    /// The game is not at the frame that GGRS takes it to be at.
    #[error(
        "GGRS is at frame {frame}, but the game is {stepped} ticks from its start; give the \
         adapter every request of one session, in order"
    )]
    OutOfStep {
        /// The frame that GGRS asked to save.
        frame: Frame,
        /// How far the game has come.
        stepped: u64,
    },
    /// GGRS asked to load a frame whose request to save was never handled.
    #[error("GGRS asked to load frame {0}, which was never saved")]
    NeverSaved(Frame),
    /// A step of the game failed.
    #[error(transparent)]
    Step(#[from] StepError),
    /// A frame could not be recorded or restored, as when the adapter's window is too short.
    #[error(transparent)]
    History(#[from] HistoryError),
}

/// Owns a game, and saves, loads and steps it as a GGRS session asks.
pub struct Adapter<G: Game> {
    game: G,
    history: History,
    /// The tick of GGRS's frame 0.
    start: Tick,
    furthest: Tick,
    /// The latest tick that GGRS will not simulate with other inputs.
    settled: Tick,
    window: u64,
    /// The digest of the rules, which is the upper half of each checksum.
    rules: u64,
    watches: Watches,
    inputs: Vec<Input<G::Input>>,
}

impl<G: Game> fmt::Debug for Adapter<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Adapter")
            .field("world", &self.game.world())
            .field("history", &self.history)
            .finish_non_exhaustive()
    }
}

impl<G: Game> Adapter<G> {
    /// The game's present state becomes frame 0. `max_prediction` is the session's.
    pub fn new(game: G, max_prediction: usize) -> Self {
        let start = game.world().tick();
        // GGRS may load any frame of its window, so none may give way to a budget.
        let history = History::new(max_prediction.saturating_add(2)).with_budget(usize::MAX);
        Self {
            rules: rules_of(&game).digest(),
            game,
            history,
            start,
            furthest: start,
            settled: start,
            window: max_prediction as u64,
            watches: Watches::default(),
            inputs: Vec::new(),
        }
    }

    /// Collects the events of type `E` from now on, for [`drain_events`](Self::drain_events).
    /// A type keeps the delivery that it was first watched with.
    pub fn watch<E: Event + Clone>(&mut self, delivery: Delivery) {
        self.watches.add::<E>(delivery);
    }

    /// Takes what has been collected for a watched type. Each event shows once, however often its
    /// tick was simulated, and is withdrawn as in a [`Rollback`](retick_rewind::Rollback).
    pub fn drain_events<E: Event + Clone>(&mut self) -> impl Iterator<Item = Notice<E>> + '_ {
        self.watches.drain::<E>()
    }

    /// Carries out the requests of one `advance_frame`.
    ///
    /// `translate` turns what a player holds in a frame into the game's actions; a player's handle
    /// is its [`PlayerId`]. It must give the same actions on every peer, so it is told only
    /// whether the player is connected, and not whether the input is a guess.
    ///
    /// `on_new_tick` sees the world after each tick that is simulated for the first time, perhaps on
    /// a wrong guess. For events, use [`watch`](Self::watch).
    ///
    /// # Errors
    /// If a step fails, a frame is no longer in the ring, or requests were skipped.
    pub fn handle<C, A>(
        &mut self,
        requests: Vec<GgrsRequest<C>>,
        translate: impl Fn(&World, PlayerId, Option<C::Input>) -> A,
        mut on_new_tick: impl FnMut(&World),
    ) -> Result<(), AdapterError>
    where
        C: Config<State = SavedFrame>,
        A: IntoIterator<Item = Action<G::Input>>,
    {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let world = self.game.world();
                    let stepped = world.tick().0 - self.start.0;
                    if u64::try_from(frame) != Ok(stepped) {
                        return Err(AdapterError::OutOfStep { frame, stepped });
                    }
                    self.history.record(world)?;
                    let checksum =
                        u128::from(self.rules) << 64 | u128::from(world.checksum().to_bits());
                    cell.save(
                        frame,
                        Some(SavedFrame { tick: world.tick(), checksum }),
                        Some(checksum),
                    );
                }
                GgrsRequest::LoadGameState { cell, frame } => {
                    let SavedFrame { tick, .. } =
                        cell.load().ok_or(AdapterError::NeverSaved(frame))?;
                    self.history.restore(self.game.world_mut(), tick)?;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let is_guess =
                        inputs.iter().any(|(_, status)| *status == InputStatus::Predicted);
                    self.inputs.clear();
                    for (player, (held, status)) in (0..).map(PlayerId).zip(inputs) {
                        let held = (status != InputStatus::Disconnected).then_some(held);
                        let actions = translate(self.game.world(), player, held).into_iter();
                        self.inputs.extend(actions.map(|action| Input { player, action }));
                    }
                    self.game.step(&self.inputs)?;
                    let tick = self.game.world().tick();
                    if tick > self.settled {
                        self.watches.stepped(self.game.world());
                    }
                    if tick > self.furthest {
                        self.furthest = tick;
                        on_new_tick(self.game.world());
                    }
                    // GGRS does not tell of a guess that was right, but never goes back past its window.
                    self.settle(Tick(tick.0.saturating_sub(if is_guess {
                        self.window
                    } else {
                        0
                    })));
                }
            }
        }
        Ok(())
    }

    fn settle(&mut self, until: Tick) {
        while self.settled < until {
            self.settled.0 += 1;
            self.watches.settled(self.settled);
        }
    }

    /// The game, in its predicted state.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The game's world, in its predicted state.
    pub fn world(&self) -> &World {
        self.game.world()
    }

    /// The ring, for its statistics.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Hands the game back.
    pub fn into_game(self) -> G {
        self.game
    }
}
