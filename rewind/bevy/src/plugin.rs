//! The plugin, and the order of its systems.

use std::error::Error;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use bevy_app::{App, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_ecs::system::ScheduleSystem;
use bevy_math::{Quat, Vec3};
use retick::Filter;
use retick_rewind::{Delivery, Game, Hooks, Session};

use crate::advance::{AdvanceFailed, SendInputs, advance, send_inputs};
use crate::events::{Happened, Withdrawn, forward};
use crate::mirrors::{Mirrors, sync};
use crate::transforms::{Blend, Part, ROTATION, SCALE, Smoothing, TRANSLATION, place};

/// Runs the app's [`Session<G>`], and shows its world to Bevy's. It needs Bevy's `TimePlugin`, which
/// `DefaultPlugins` and `MinimalPlugins` both have.
///
/// The session is non-send data: give it to `insert_non_send`, and reach it as
/// `NonSendMut<Session<G>>`. It can come, go or be replaced at any time. All the plugin's work is done
/// after `FixedUpdate` and before `Update`.
#[must_use]
pub struct RetickPlugin<G> {
    advance: fn() -> ScheduleSystem,
    sync: fn() -> ScheduleSystem,
    additions: Vec<Addition>,
    smoothing: Smoothing,
    game: PhantomData<fn() -> G>,
}

/// Adds the systems for one part of the transforms, or for one type of event.
type Addition = Box<dyn Fn(&mut App) + Send + Sync>;

/// The stages of the plugin's frame, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Stage {
    Inputs,
    /// Tells the session what to keep. That is done in each frame, since it may be a new session.
    Prepare,
    Advance,
    Sync,
    Present,
}

impl<G> fmt::Debug for RetickPlugin<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RetickPlugin").field("smoothing", &self.smoothing).finish_non_exhaustive()
    }
}

impl<G: Game + 'static> Default for RetickPlugin<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game + 'static> RetickPlugin<G> {
    /// A plugin that mirrors every entity, places none, and forwards no event.
    pub fn new() -> Self {
        Self {
            advance: || boxed(advance::<G, ()>),
            sync: || boxed(sync::<G, ()>),
            additions: Vec::new(),
            smoothing: Smoothing {
                half_life: Duration::from_millis(50),
                snap_distance: f32::INFINITY,
            },
            game: PhantomData,
        }
    }

    /// Mirrors only the entities that pass Retick's filter `F`, such as `retick::With<Position>`.
    pub fn only<F: Filter + 'static>(self) -> Self {
        Self { sync: || boxed(sync::<G, F>), ..self }
    }

    /// Sets the translation of each mirror whose entity has a `C`.
    pub fn translation<C: retick::Component + Clone + PartialEq>(
        self,
        read: impl Fn(&C) -> Vec3 + Send + Sync + 'static,
    ) -> Self {
        self.part(|| TRANSLATION, read)
    }

    /// Sets the rotation of each mirror whose entity has a `C`. It turns the shorter way.
    pub fn rotation<C: retick::Component + Clone + PartialEq>(
        self,
        read: impl Fn(&C) -> Quat + Send + Sync + 'static,
    ) -> Self {
        self.part(|| ROTATION, read)
    }

    /// Sets the scale of each mirror whose entity has a `C`.
    pub fn scale<C: retick::Component + Clone + PartialEq>(
        self,
        read: impl Fn(&C) -> Vec3 + Send + Sync + 'static,
    ) -> Self {
        self.part(|| SCALE, read)
    }

    /// Sets the time in which half of a rollback's correction is made up. It is 50 ms by default, and
    /// with zero a correction shows at once.
    pub fn half_life(mut self, half_life: Duration) -> Self {
        self.smoothing.half_life = half_life;
        self
    }

    /// Shows a longer move in one tick, or a longer correction, as a jump. By default all glide.
    pub fn snap_distance(mut self, distance: f32) -> Self {
        self.smoothing.snap_distance = distance;
        self
    }

    /// Writes each of the game's events of type `E` as a [`Happened<E>`]. If it is delivered as
    /// predicted and a rollback undoes it, a [`Withdrawn<E>`] follows.
    pub fn forward<E: retick::Event + Clone>(mut self, delivery: Delivery) -> Self {
        self.additions.push(Box::new(move |app| {
            prepare::<G>(app, move |session| session.watch::<E>(delivery));
            app.add_message::<Happened<E>>().add_message::<Withdrawn<E>>();
            app.add_systems(RunFixedMainLoop, forward::<G, E>.in_set(Stage::Present));
        }));
        self
    }

    /// Advances the session with the app's non-send `H` as its [`Hooks`], whenever there is one. That
    /// is how scripted players and a streamed world's chunks enter each tick.
    pub fn hooks<H>(self) -> Self
    where
        H: Hooks<G, Error: Into<Box<dyn Error + Send + Sync>>> + 'static,
    {
        Self { advance: || boxed(advance::<G, H>), ..self }
    }

    fn part<C: retick::Component + Clone + PartialEq, V: Blend>(
        mut self,
        part: fn() -> Part<V>,
        read: impl Fn(&C) -> V + Send + Sync + 'static,
    ) -> Self {
        let read = Arc::new(read);
        self.additions.push(Box::new(move |app| {
            prepare::<G>(app, |session| {
                session.interpolate::<C>();
                session.track::<C>();
            });
            let read = Arc::clone(&read);
            let system = place::<G, C, V>(part(), move |component| read(component));
            app.add_systems(RunFixedMainLoop, system.in_set(Stage::Present));
        }));
        self
    }
}

fn boxed<M>(system: impl IntoSystem<(), (), M>) -> ScheduleSystem {
    Box::new(IntoSystem::into_system(system))
}

fn prepare<G: Game + 'static>(
    app: &mut App,
    tell: impl Fn(&mut Session<G>) + Send + Sync + 'static,
) {
    let system = move |session: Option<NonSendMut<Session<G>>>| {
        if let Some(mut session) = session {
            tell(&mut session);
        }
    };
    app.add_systems(RunFixedMainLoop, system.in_set(Stage::Prepare));
}

impl<G: Game + 'static> Plugin for RetickPlugin<G> {
    fn build(&self, app: &mut App) {
        let stages = (Stage::Inputs, Stage::Prepare, Stage::Advance, Stage::Sync, Stage::Present)
            .chain()
            .after(RunFixedMainLoopSystems::FixedMainLoop)
            .before(RunFixedMainLoopSystems::AfterFixedMainLoop);
        app.init_schedule(SendInputs)
            .init_resource::<Mirrors>()
            .insert_resource(self.smoothing)
            .add_message::<AdvanceFailed>()
            .configure_sets(RunFixedMainLoop, stages)
            .add_systems(RunFixedMainLoop, send_inputs::<G>.in_set(Stage::Inputs))
            .add_systems(RunFixedMainLoop, (self.advance)().in_set(Stage::Advance))
            .add_systems(RunFixedMainLoop, (self.sync)().in_set(Stage::Sync));
        self.additions.iter().for_each(|add| add(app));
    }

    /// The same for every game, so that Bevy refuses a second one, which would share the mirrors.
    fn name(&self) -> &str {
        "retick_bevy::RetickPlugin"
    }
}
