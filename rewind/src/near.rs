//! What a client looks at, and the game's answer to what lies near that.

use std::fmt;

use retick::Entity;

use crate::input::{Input, PlayerId};

/// What a client looks at. Once it gives one, it predicts only what is near: see
/// [`Rollback::set_view`](crate::Rollback::set_view).
///
/// The box is in the game's own units, and only [`Game::near`](crate::Game::near) reads it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The corner with the least coordinates.
    pub min: [f32; 3],
    /// The opposite corner.
    pub max: [f32; 3],
    /// Who looks, so that the game can add a hero. A match's client fills in its own seat.
    pub player: Option<PlayerId>,
    /// A few more entities to predict, wherever they are.
    pub entities: Vec<Entity>,
}

impl View {
    /// A rectangle of a flat game, between two opposite corners. It has no bounds along the third axis.
    pub fn rect([x, y]: [f32; 2], [other_x, other_y]: [f32; 2]) -> Self {
        Self::cuboid([x, y, f32::MIN], [other_x, other_y, f32::MAX])
    }

    /// A box between two opposite corners.
    pub fn cuboid(corner: [f32; 3], other: [f32; 3]) -> Self {
        let (mut min, mut max) = (corner, other);
        for (min, max) in min.iter_mut().zip(&mut max).filter(|(min, max)| min > max) {
            std::mem::swap(min, max);
        }
        Self { min, max, player: None, entities: Vec::new() }
    }
}

/// The question that [`Game::near`](crate::Game::near) answers: which entities does a prediction of
/// this view need?
pub struct Near<'a, I> {
    pub(crate) view: &'a View,
    pub(crate) ticks: u32,
    pub(crate) inputs: Vec<&'a Input<I>>,
    pub(crate) shown: &'a mut Vec<Entity>,
    pub(crate) brought: &'a mut Vec<Entity>,
}

impl<I> fmt::Debug for Near<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Near").field("view", self.view).finish_non_exhaustive()
    }
}

impl<'a, I> Near<'a, I> {
    /// What the client looks at.
    pub fn view(&self) -> &'a View {
        self.view
    }

    /// How many ticks will be predicted. The margin must hold all that can reach the view in as many.
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// The inputs of those ticks, so that what they name can come along.
    pub fn inputs(&self) -> &[&'a Input<I>] {
        &self.inputs
    }

    /// Adds an entity that the player sees. Its events are told as soon as they are predicted.
    #[inline]
    pub fn show(&mut self, entity: Entity) {
        self.shown.push(entity);
    }

    /// Adds an entity that the others need, such as one in the margin. It lacks neighbours of its
    /// own, so an event that names only such entities waits until its tick is confirmed.
    #[inline]
    pub fn bring(&mut self, entity: Entity) {
        self.brought.push(entity);
    }

    /// The entities that have been [shown](Self::show) so far.
    pub fn shown(&self) -> &[Entity] {
        self.shown
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Standing {
    #[default]
    LeftOut,
    Brought,
    Shown,
}

/// How each entity of the confirmed world stands to the prediction, by its index.
#[derive(Debug, Default)]
pub(crate) struct Members {
    standings: Vec<Standing>,
    /// The indices that are not left out.
    taken: Vec<u32>,
    /// How often the view has changed.
    pub(crate) views: u64,
}

impl Members {
    pub(crate) fn clear(&mut self) {
        self.taken.drain(..).for_each(|index| self.standings[index as usize] = Standing::LeftOut);
    }

    pub(crate) fn set(&mut self, entity: Entity, standing: Standing) {
        let index = entity.index() as usize;
        self.standings.resize(self.standings.len().max(index + 1), Standing::LeftOut);
        self.standings[index] = standing;
        self.taken.push(entity.index());
    }

    /// It means something only for an entity that the confirmed world has.
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Standing {
        self.standings.get(entity.index() as usize).copied().unwrap_or_default()
    }
}
