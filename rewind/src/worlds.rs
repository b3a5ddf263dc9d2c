//! Reading one picture from a confirmed world and the prediction of a part of it.

use std::fmt;

use retick::prelude::*;
use retick::{Changes, Filter, ReadOnlyData};

use crate::game::Game;
use crate::near::{Members, Standing};

/// What a host draws: the predicted world, and under near prediction the confirmed one beyond it.
///
/// Without a view both are the one game, so the same code draws either way.
pub struct Worlds<'a, G> {
    whole: &'a G,
    near: Option<(&'a G, &'a Members)>,
}

impl<G> Clone for Worlds<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Worlds<'_, G> {}

impl<G> fmt::Debug for Worlds<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worlds").field("is_near", &self.near.is_some()).finish_non_exhaustive()
    }
}

impl<'a, G: Game> Worlds<'a, G> {
    /// One game, with no near prediction.
    pub fn new(game: &'a G) -> Self {
        Self { whole: game, near: None }
    }

    pub(crate) fn with_near(whole: &'a G, near: &'a G, members: &'a Members) -> Self {
        Self { whole, near: Some((near, members)) }
    }

    /// Whether only what is near the view is predicted.
    pub fn is_near(self) -> bool {
        self.near.is_some()
    }

    /// The game that has every entity. Under near prediction it is the confirmed one.
    pub fn whole(self) -> &'a G {
        self.whole
    }

    /// The game at the predicted tick. Under near prediction it has only what is near.
    pub fn predicted(self) -> &'a G {
        self.near.map_or(self.whole, |(near, _)| near)
    }

    /// The game to draw an entity from. One that the prediction has despawned is absent from it.
    #[inline]
    pub fn game_of(self, entity: Entity) -> &'a G {
        if self.is_left_out(entity) { self.whole } else { self.predicted() }
    }

    /// The world of [`game_of`](Self::game_of).
    #[inline]
    pub fn world_of(self, entity: Entity) -> &'a World {
        self.game_of(entity).world()
    }

    /// Every entity that has `D`, once, as it is to be drawn. The predicted ones come first.
    pub fn shown<D: ReadOnlyData>(self) -> impl Iterator<Item = (Entity, D::Item<'a>)> {
        let whole = self.near.into_iter().flat_map(move |(_, members)| {
            let all = self.whole.world().query::<(Entity, D)>().into_iter();
            all.filter(|it| members.get(it.0) == Standing::LeftOut)
        });
        self.predicted().world().query::<(Entity, D)>().into_iter().chain(whole)
    }

    /// As [`SideTable::sync`], over both worlds. An entity that crosses the edge of the prediction
    /// is no change, and one that the prediction has given another id is
    /// [`renamed`](Changes::renamed).
    pub fn sync<F: Filter, T>(self, table: &mut SideTable<T>) -> Changes<T> {
        let (whole, predicted) = (self.whole.world(), self.predicted().world());
        let Some((_, members)) = self.near else { return table.sync::<F>(whole) };
        let birth = |world: &World, entity| world.birth(entity).expect("a query met it");
        let near = predicted.query_filtered::<Entity, F>().into_iter();
        let far = whole.query_filtered::<Entity, F>().into_iter();
        let far = far.filter(|&it| members.get(it) == Standing::LeftOut);
        let near = near.map(|it| (it, birth(predicted, it), !whole.contains(it)));
        table.sync_with(near.chain(far.map(|it| (it, birth(whole, it), false))))
    }

    /// Whether an entity lies beyond a near prediction, and so is drawn from the confirmed world.
    #[inline]
    pub fn is_left_out(self, entity: Entity) -> bool {
        self.near.is_some_and(|(_, members)| {
            members.get(entity) == Standing::LeftOut && self.whole.world().contains(entity)
        })
    }
}
