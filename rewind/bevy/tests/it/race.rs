//! A small game, and an app around it.

use std::time::Duration;

use bevy_app::{App, Update};
use bevy_ecs::prelude::{Entity as BevyEntity, MessageReader, ResMut, Resource};
use bevy_math::{Quat, Vec3};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use retick::prelude::{Component, Entity, Event, Query, Schedule, World};
use retick::{Rules, StepError};
use retick_bevy::{AdvanceFailed, Happened, Mirror, Mirrors, RetickPlugin, Withdrawn};
use retick_rewind::{Action, Delivery, Game, Input, Near, Session};
use serde::{Deserialize, Serialize};

/// A tick at 60 a second, rounded up.
pub(crate) const TICK: Duration = Duration::from_nanos(16_666_668);

#[derive(Component, Clone, PartialEq)]
pub(crate) struct Place(pub(crate) f32);

#[derive(Component, Clone, PartialEq)]
pub(crate) struct Heading(pub(crate) f32);

#[derive(Component)]
pub(crate) struct Speed(pub(crate) f32);

#[derive(Event, Clone, Debug, PartialEq)]
pub(crate) struct Horn(pub(crate) u32);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Move {
    Speed(f32),
    Leap(f32),
    Turn(f32),
    Honk(u32),
    Cone(f32),
    Retire,
}

/// A car that starts at 0, and drives 1 in each tick.
pub(crate) struct Race {
    world: World,
    pub(crate) schedule: Schedule,
    car: Entity,
}

impl Race {
    pub(crate) fn new() -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        let car = world.spawn((Place(0.0), Heading(0.0), Speed(1.0)));
        let drive = |mut cars: Query<(&mut Place, &Speed)>| {
            (&mut cars).into_iter().for_each(|(place, speed)| place.0 += speed.0);
        };
        schedule.add("drive", drive).unwrap();
        Self { world, schedule, car }
    }
}

impl Game for Race {
    type Input = Move;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<Move>]) -> Result<(), StepError> {
        let (world, car) = (&mut self.world, self.car);
        for input in inputs {
            match input.action {
                Action::Play(Move::Speed(speed)) => world.insert(car, Speed(speed)).unwrap(),
                Action::Play(Move::Leap(to)) => world.insert(car, Place(to)).unwrap(),
                Action::Play(Move::Turn(to)) => world.insert(car, Heading(to)).unwrap(),
                Action::Play(Move::Honk(pitch)) => world.send(Horn(pitch)),
                Action::Play(Move::Cone(at)) => _ = world.spawn(Place(at)),
                Action::Play(Move::Retire) => world.despawn(car).unwrap(),
                _ => {}
            }
        }
        self.schedule.step(world)
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }

    fn fork(&self) -> Option<Self> {
        Some(Self::new())
    }

    fn near(&self, near: &mut Near<'_, Move>) {
        let seen = near.view().min[0]..near.view().max[0];
        let places = self.world.query::<(Entity, &Place)>();
        places.iter().filter(|it| seen.contains(&it.1.0)).for_each(|it| near.show(it.0));
    }
}

pub(crate) fn plugin(delivery: Delivery) -> RetickPlugin<Race> {
    RetickPlugin::new()
        .translation(|place: &Place| Vec3::X * place.0)
        .rotation(|heading: &Heading| Quat::from_rotation_z(heading.0))
        .forward::<Horn>(delivery)
}

/// The messages that a system in `Update` has read.
#[derive(Resource, Default)]
pub(crate) struct Heard {
    pub(crate) horns: Vec<u32>,
    pub(crate) withdrawn: Vec<u32>,
    pub(crate) failures: Vec<String>,
}

fn listen(
    mut heard: ResMut<Heard>,
    mut horns: MessageReader<Happened<Horn>>,
    mut withdrawn: MessageReader<Withdrawn<Horn>>,
    mut failures: MessageReader<AdvanceFailed>,
) {
    heard.horns.extend(horns.read().map(|it| it.event.0));
    heard.withdrawn.extend(withdrawn.read().map(|it| it.event.0));
    heard.failures.extend(failures.read().map(|it| it.0.to_string()));
}

pub(crate) struct Host(pub(crate) App);

impl Host {
    /// An app after its first frame, in which no time passes.
    pub(crate) fn new(plugin: RetickPlugin<Race>, session: Session<Race>) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, plugin)).insert_non_send(session);
        app.init_resource::<Heard>().add_systems(Update, listen);
        let mut host = Self(app);
        host.frame(Duration::ZERO);
        host
    }

    pub(crate) fn frame(&mut self, length: Duration) {
        self.0.insert_resource(TimeUpdateStrategy::ManualDuration(length)).update();
    }

    pub(crate) fn session(&mut self) -> &mut Session<Race> {
        self.0.world_mut().non_send_mut::<Session<Race>>().into_inner()
    }

    pub(crate) fn send(&mut self, input: Move) {
        self.session().send(input).unwrap();
    }

    pub(crate) fn heard(&self) -> &Heard {
        self.0.world().resource()
    }

    pub(crate) fn car(&mut self) -> Option<BevyEntity> {
        let car = self.session().game().car;
        self.0.world().resource::<Mirrors>().get(car)
    }

    pub(crate) fn transform(&mut self) -> Transform {
        let mirror = self.car().unwrap();
        *self.0.world().get(mirror).unwrap()
    }

    /// Every mirror, from left to right.
    pub(crate) fn mirrors(&mut self) -> Vec<(BevyEntity, f32)> {
        let mut query = self.0.world_mut().query::<(BevyEntity, &Mirror, &Transform)>();
        let mut found: Vec<_> =
            query.iter(self.0.world()).map(|(id, _, it)| (id, it.translation.x)).collect();
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        found
    }

    #[track_caller]
    pub(crate) fn assert_car_at(&mut self, expected: f32) {
        let found = self.transform().translation.x;
        assert!((found - expected).abs() < 1e-3, "it is drawn at {found}, and not at {expected}");
    }

    #[track_caller]
    pub(crate) fn assert_car_faces(&mut self, angle: f32) {
        let (found, expected) =
            (self.transform().rotation * Vec3::X, Quat::from_rotation_z(angle) * Vec3::X);
        assert!(found.distance(expected) < 1e-3, "it faces {found}, and not {expected}");
    }
}
