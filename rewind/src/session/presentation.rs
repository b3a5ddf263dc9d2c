//! What a view reads from a session in each frame.

use retick::prelude::*;
use retick::{Changes, Filter};

use super::playing::PlayState;
use super::source::Source;
use super::state::Session;
use crate::events::{Delivery, Notice};
use crate::game::Game;
use crate::observer::Observer;

impl<G: Game + 'static> Session<G> {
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
        self.observer_mut().track::<C>();
        // A match gives it its first values at the next tick.
        self.observer.edited(self.source.game().world());
    }

    /// An entity's component in the tick shown before and in this one. Draw it
    /// [`fraction`](Self::fraction) of the way from the first to the second.
    ///
    /// Both are the present value if the entity is new, time has jumped, or the component is not
    /// [interpolated](Self::interpolate). After a rollback, both are the corrected values.
    pub fn between<C: Component>(&self, entity: Entity) -> Option<(&C, &C)> {
        let observer = match &self.source {
            Source::Match(client) => client.observer(),
            _ => &self.observer,
        };
        let now = self.world().get::<C>(entity)?;
        Some((observer.previous(self.world(), entity).unwrap_or(now), now))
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
    /// synced, whether by a tick, a seek, a rewind or a rollback.
    pub fn sync<F: Filter, T>(&self, table: &mut SideTable<T>) -> Changes<T> {
        table.sync::<F>(self.world())
    }

    fn observer_mut(&mut self) -> &mut Observer {
        match &mut self.source {
            Source::Match(client) => client.observer_mut(),
            _ => &mut self.observer,
        }
    }
}
