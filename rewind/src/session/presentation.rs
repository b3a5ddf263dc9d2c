//! What a view reads from a session in each frame.

use retick::prelude::*;
use retick::{Changes, Filter, ReadOnlyData};

use super::playing::PlayState;
use super::source::Source;
use super::state::Session;
use crate::corrections::Correction;
use crate::events::{Delivery, Notice};
use crate::game::Game;
use crate::near::View;
use crate::observer::Observer;
use crate::worlds::Worlds;

impl<G: Game + 'static> Session<G> {
    /// In a match, predicts only what is near this view, or with `None` everything. Call it in each
    /// frame, before [`advance`](Self::advance). A local game and a replay predict nothing, and
    /// ignore it. See [`Rollback::set_view`](crate::Rollback::set_view).
    pub fn set_view(&mut self, view: Option<View>) {
        if let Source::Match(client) = &mut self.source {
            client.set_view(view);
        }
    }

    /// What to draw, as one value to hand around.
    pub fn worlds(&self) -> Worlds<'_, G> {
        match &self.source {
            Source::Match(client) => client.worlds(),
            source => Worlds::new(source.game()),
        }
    }

    /// Whether only what is near the view is predicted.
    pub fn is_near(&self) -> bool {
        self.worlds().is_near()
    }

    /// The game at the tick that is shown. Under near prediction it has only what is near.
    pub fn predicted_game(&self) -> &G {
        self.worlds().predicted()
    }

    /// The game to draw an entity from: see [`Worlds::game_of`].
    pub fn game_of(&self, entity: Entity) -> &G {
        self.worlds().game_of(entity)
    }

    /// The world of [`game_of`](Self::game_of).
    pub fn world_of(&self, entity: Entity) -> &World {
        self.worlds().world_of(entity)
    }

    /// Every entity that has `D`, once, as it is to be drawn.
    pub fn shown<D: ReadOnlyData>(&self) -> impl Iterator<Item = (Entity, D::Item<'_>)> {
        self.worlds().shown::<D>()
    }

    /// Collects the events of type `E` from now on, for [`drain_events`](Self::drain_events). Outside
    /// a match every tick is final at once, so the two deliveries are the same.
    pub fn watch<E: Event + Clone>(&mut self, delivery: Delivery) {
        self.observer_mut().watches.add::<E>(delivery);
    }

    /// Takes the watched events of all the ticks that were played forwards since the last call.
    ///
    /// A seek, a rewind or a load brings none, and a rollback only what it changed. A tick that is
    /// played anew after going back has its events anew.
    pub fn drain_events<E: Event + Clone>(&mut self) -> impl Iterator<Item = Notice<E>> + '_ {
        self.observer_mut().watches.drain::<E>()
    }

    /// Keeps the values that component `C` had a tick ago, for [`between`](Self::between).
    pub fn interpolate<C: Component + Clone>(&mut self) {
        if self.observer_mut().track::<C>() {
            // A match gives it its first values at the next tick.
            self.observer.edited(self.source.game().world());
        }
    }

    /// An entity's component in the tick shown before and in this one. Draw it
    /// [`fraction`](Self::fraction) of the way from the first to the second.
    ///
    /// Both are the present value if the entity is new or far from the view, time has jumped, or the
    /// component is not [interpolated](Self::interpolate). After a rollback, both are the corrected values.
    pub fn between<C: Component>(&self, entity: Entity) -> Option<(&C, &C)> {
        let world = self.world_of(entity);
        let now = world.get::<C>(entity)?;
        Some((self.observer().previous(world, entity).unwrap_or(now), now))
    }

    /// Compares component `C` before and after each rollback, for [`corrections`](Self::corrections).
    pub fn track<C: Component + Clone + PartialEq>(&mut self) {
        self.observer_mut().corrections.add::<C>();
    }

    /// How the last [`advance`](Self::advance) changed the past of a tracked component. Only a match
    /// has any.
    pub fn corrections<C: Component + Clone + PartialEq>(&self) -> &[Correction<C>] {
        self.observer().corrections.get::<C>()
    }

    /// How far the clock has come from the tick before to this one, from 0 to 1. It is 1 while paused.
    pub fn fraction(&self) -> f32 {
        match (&self.source, self.play_state()) {
            (Source::Match(client), _) => client.fraction(),
            (Source::Replay(player), PlayState::Playing | PlayState::Rewinding) => {
                player.fraction()
            }
            (_, PlayState::Playing) => self.clock.fraction(),
            _ => 1.0,
        }
    }

    /// Says which of the entities that pass `F` have appeared and gone since the table was last
    /// synced, whether by a tick, a seek, a rewind or a rollback. Insert their data with
    /// [`world_of`](Self::world_of).
    pub fn sync<F: Filter, T>(&self, table: &mut SideTable<T>) -> Changes<T> {
        self.worlds().sync::<F, T>(table)
    }

    fn observer(&self) -> &Observer {
        match &self.source {
            Source::Match(client) => client.observer(),
            _ => &self.observer,
        }
    }

    fn observer_mut(&mut self) -> &mut Observer {
        match &mut self.source {
            Source::Match(client) => client.observer_mut(),
            _ => &mut self.observer,
        }
    }
}
