//! Letting a frame's time pass in the session.

use std::error::Error;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_ecs::system::SystemParam;
use bevy_time::{Real, Time, Virtual};
use retick_rewind::{Game, Hooks, Session, SessionError};

/// The schedule for the systems that send the player's inputs, or that pause or rewind. It runs just
/// before the session advances, so an input waits for no further frame, and only while there is one.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SendInputs;

/// The session could not advance, because a step failed or a replay went out of sync, for example. A
/// local game or a replay is then paused. The error is also logged.
#[derive(Message, Debug)]
pub struct AdvanceFailed(pub Box<dyn Error + Send + Sync>);

pub(crate) fn send_inputs<G: Game + 'static>(world: &mut World) {
    if world.contains_non_send::<Session<G>>() {
        world.run_schedule(SendInputs);
    }
}

#[derive(SystemParam)]
pub(crate) struct Clocks<'w> {
    real: Res<'w, Time<Real>>,
    scaled: Res<'w, Time<Virtual>>,
}

impl Clocks<'_> {
    /// A match goes on at the other players' machines, however this app pauses or scales its time.
    fn elapsed<G: Game + 'static>(&self, session: &Session<G>) -> Duration {
        match session.check_editable() {
            Err(SessionError::InMatch) => self.real.delta(),
            _ => self.scaled.delta(),
        }
    }
}

pub(crate) fn advance<G, H>(
    session: Option<NonSendMut<Session<G>>>,
    hooks: Option<NonSendMut<H>>,
    clocks: Clocks,
    mut failures: MessageWriter<AdvanceFailed>,
) where
    G: Game + 'static,
    H: Hooks<G, Error: Into<Box<dyn Error + Send + Sync>>> + 'static,
{
    let Some(mut session) = session else { return };
    let elapsed = clocks.elapsed(&session);
    let advanced = match hooks {
        Some(mut hooks) => session.advance_with(elapsed, &mut *hooks).map_err(Into::into),
        None => session.advance(elapsed).map_err(Into::into),
    };
    if let Err(error) = advanced {
        log::error!("the game could not advance from tick {}: {error}", session.tick());
        failures.write(AdvanceFailed(error));
    }
}
