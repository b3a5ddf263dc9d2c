//! Near prediction: the game steps only on final inputs, and a copy of a part of it runs ahead.

use retick::prelude::*;

use super::session::{Advance, Rollback, RollbackError, Settled};
use crate::events::Part;
use crate::game::Game;
use crate::history::{History, HistoryError};
use crate::near::{Members, Near, Standing, View};
use crate::worlds::Worlds;

/// The game that runs ahead, with a partial world.
pub(super) struct Prediction<G> {
    game: G,
    members: Members,
    /// Whether the view, the inputs or either tick has changed since it was made.
    pub(super) is_stale: bool,
    /// Working memory for [`Near`].
    shown: Vec<Entity>,
    brought: Vec<Entity>,
}

impl<G: Game> Rollback<G> {
    /// Predicts only what is near this view, from the next [`advance`](Self::advance) on, or with
    /// `None` everything. Call it in each frame, before advancing.
    ///
    /// With a view, [`game`](Self::game) is the confirmed game, which steps once for each confirmed
    /// tick. A partial copy of it is taken to the present, so a frame costs one whole tick and a few
    /// small ones. Draw from [`worlds`](Self::worlds). Nothing in the copy reaches the confirmed
    /// game, so peers need not agree on their views. A game that does not [`fork`](Game::fork) is
    /// always predicted whole.
    pub fn set_view(&mut self, view: Option<View>) {
        if self.view != view {
            self.view = view;
            if let Some(prediction) = &mut self.prediction {
                prediction.is_stale = true;
                prediction.members.views += 1;
            }
        }
    }

    /// What to draw.
    pub fn worlds(&self) -> Worlds<'_, G> {
        match &self.prediction {
            Some(it) => Worlds::with_near(&self.game, &it.game, &it.members),
            None => Worlds::new(&self.game),
        }
    }

    /// The form in which an input of the local player is sent: see [`Game::prepare_input`].
    pub fn prepare_input(&self, input: G::Input) -> G::Input {
        match &self.prediction {
            Some(prediction) => self.game.prepare_near_input(&prediction.game, input),
            None => self.game.prepare_input(input),
        }
    }

    /// Begins or ends near prediction, if the view has come or gone.
    pub(super) fn follow_view(&mut self) -> Result<(), RollbackError> {
        if self.view.is_none() && self.prediction.take().is_some() {
            self.observer.jumped(self.game.world());
        }
        let is_wanted = self.view.is_some() && self.prediction.is_none();
        let Some(mut game) = is_wanted.then(|| self.game.fork()).flatten() else { return Ok(()) };
        if self.wrong_from.is_some() || self.tick() != self.settled {
            self.history.restore(self.game.world_mut(), self.settled)?;
        }
        *game.world_mut() = self.game.world().partial_copy(&[]).map_err(HistoryError::from)?;
        (self.history, self.scratch) = (Self::new_history(self.window()), None);
        self.wrong_from = None;
        let (members, shown, brought) = Default::default();
        self.prediction = Some(Prediction { game, members, is_stale: true, shown, brought });
        Ok(())
    }

    pub(super) fn new_history(window: u32) -> History {
        // Every frame of the window is needed, whatever it takes.
        History::new(window.max(1) as usize).with_budget(usize::MAX)
    }

    pub(super) fn advance_near(
        &mut self,
        target: Tick,
        max_steps: u32,
        on_settled: &mut impl FnMut(&mut Settled<'_, G::Input>),
    ) -> Result<Advance, RollbackError> {
        let was = self.present;
        let wanted = target.0.min(was.0.saturating_add(max_steps.into())).max(was.0);
        let furthest = self.confirmed().0.saturating_add(self.window().into());
        self.present = Tick(wanted.min(furthest.max(was.0)));
        let stepped = (self.present.0 - was.0) as u32;
        let stalled = self.present.0 < wanted;
        self.stats.stalls += u64::from(stalled);

        // Frames come in bursts after a loss. Gaining one tick at a time spreads their cost, and the
        // prediction, which has their inputs, never has to reach further than the window.
        let gained = self.settled.0 + u64::from(stepped) + 1;
        let until = Tick(gained).min(self.confirmed()).min(self.present);
        let has_moved = stepped > 0 || self.settled < until;
        self.prediction.iter_mut().for_each(|it| it.is_stale |= has_moved);
        while self.settled < until {
            if self.settled.0 + 1 == self.present.0 {
                self.observer.jumped(self.game.world());
            }
            self.game.step(self.inputs.get(&self.settled).map_or(&[], Vec::as_slice))?;
            self.observer.watches.stepped(self.game.world());
            self.settle(on_settled);
            if self.settled == self.present {
                self.observer.shift();
            }
        }
        let resimulated = self.predict_near(was)?;
        Ok(Advance { stepped, resimulated, stalled })
    }

    /// Makes the prediction anew if it is stale, and returns how many of its ticks had been shown.
    fn predict_near(&mut self, was: Tick) -> Result<u32, RollbackError> {
        let (Some(view), Some(prediction @ Prediction { is_stale: true, .. })) =
            (&self.view, &mut self.prediction)
        else {
            return Ok(0);
        };
        let Prediction { game, members, shown, brought, is_stale } = prediction;
        if game.world().tick() == was && !game.world().is_broken() {
            self.observer.corrections.note_before(game.world());
        }
        let (whole, ticks) = (self.game.world(), self.settled..self.present);
        shown.clone_from(&view.entities);
        brought.clear();
        let inputs = self.inputs.range(ticks.clone()).flat_map(|(_, inputs)| inputs).collect();
        let depth = (ticks.end.0 - ticks.start.0) as u32;
        self.game.near(&mut Near { view, ticks: depth, inputs, shown, brought });
        brought.extend_from_slice(shown);
        game.world_mut().copy_part_from(whole, brought).map_err(HistoryError::from)?;
        members.clear();
        for (entity, _) in game.world().query::<(Entity, Has<Disabled>)>() {
            members.set(entity, Standing::Brought);
        }
        shown.retain(|&entity| whole.contains(entity));
        shown.iter().for_each(|&entity| members.set(entity, Standing::Shown));
        game.trim(&self.game);

        loop {
            let tick = game.world().tick();
            if tick == was {
                self.observer.corrections.note_after(game.world());
            }
            match self.present.0 - tick.0 {
                0 => break self.observer.edited(game.world()),
                1 => {
                    self.observer.edited(game.world());
                    self.observer.shift();
                }
                _ => {}
            }
            game.step(self.inputs.get(&tick).map_or(&[], Vec::as_slice))?;
            self.observer.watches.predicted(game.world(), Part { whole, members });
        }
        *is_stale = false;
        let again = was.0.saturating_sub(self.settled.0) as u32;
        self.stats.count_rollback(again);
        Ok(again)
    }
}
