//! The game's events as Bevy's messages.

use bevy_ecs::prelude::*;
use retick::Tick;
use retick_rewind::{Game, Session};

/// An event of the game. It is written once, however often a rollback simulates its tick.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Happened<E: retick::Event> {
    /// The world's tick after the step that sent it.
    pub tick: Tick,
    /// The event.
    pub event: E,
}

/// Takes back the [`Happened`] with the same tick and event, which was predicted wrongly.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Withdrawn<E: retick::Event> {
    /// The tick for which it was predicted.
    pub tick: Tick,
    /// The event, as it was written then.
    pub event: E,
}

pub(crate) fn forward<G: Game + 'static, E: retick::Event + Clone>(
    session: Option<NonSendMut<Session<G>>>,
    mut happened: MessageWriter<Happened<E>>,
    mut withdrawn: MessageWriter<Withdrawn<E>>,
) {
    let Some(mut session) = session else { return };
    for notice in session.drain_events::<E>() {
        if notice.withdrawn {
            withdrawn.write(Withdrawn { tick: notice.tick, event: notice.event });
        } else {
            happened.write(Happened { tick: notice.tick, event: notice.event });
        }
    }
}
