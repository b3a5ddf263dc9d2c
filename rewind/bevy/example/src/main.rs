//! Arrow keys steer the ship, which eats the drifting motes. Holding R turns time back.

mod game {
    //! The rules, which know nothing of Bevy.

    use retick::prelude::*;
    use retick::{Rules, ScheduleError, StepError};
    use retick_rewind::{Action, Game, Input};

    const HALF_SIZE: [f32; 2] = [380.0, 280.0];

    #[derive(Component, Clone, PartialEq)]
    pub struct Position(pub [f32; 2]);

    #[derive(Component)]
    struct Velocity([f32; 2]);

    #[derive(Component)]
    pub struct Ship;

    #[derive(Event, Clone)]
    pub struct Eaten(pub [f32; 2]);

    fn drift(mut bodies: Query<(&mut Position, &mut Velocity)>, time: Res<Time>) {
        for (Position(at), Velocity(velocity)) in &mut bodies {
            for axis in 0..2 {
                if at[axis].abs() > HALF_SIZE[axis] && at[axis] * velocity[axis] > 0.0 {
                    velocity[axis] = -velocity[axis];
                }
                at[axis] += velocity[axis] * time.delta_seconds();
            }
        }
    }

    fn eat(
        ships: Query<&Position, With<Ship>>,
        motes: Query<(Entity, &Position), Without<Ship>>,
        mut eaten: EventWriter<Eaten>,
        mut commands: Commands,
    ) {
        for (mote, &Position([x, y])) in &motes {
            let is_near = |ship: &Position| (ship.0[0] - x).abs() + (ship.0[1] - y).abs() < 36.0;
            if ships.iter().any(is_near) {
                commands.despawn(mote);
                eaten.send(Eaten([x, y]));
            }
        }
    }

    pub struct Pond(World, Schedule);

    impl Pond {
        pub fn new() -> Result<Self, ScheduleError> {
            let (mut world, mut schedule) = (World::new(), Schedule::new());
            world.spawn((Ship, Position([0.0; 2]), Velocity([0.0; 2])));
            world.spawn_batch((0..200).map(|i| {
                let [x, y] = [i % 20 * 36 - 342, i / 20 * 54 - 243].map(|it| it as f32);
                (Position([x, y]), Velocity([y / 8.0, -x / 8.0]))
            }));
            schedule.add("drift", drift)?;
            schedule.add("eat", eat)?;
            Ok(Self(world, schedule))
        }
    }

    impl Game for Pond {
        /// The direction in which to steer from now on.
        type Input = [i8; 2];

        fn world(&self) -> &World {
            &self.0
        }

        fn world_mut(&mut self) -> &mut World {
            &mut self.0
        }

        fn step(&mut self, inputs: &[Input<[i8; 2]>]) -> Result<(), StepError> {
            for input in inputs {
                let Action::Play(direction) = input.action else { continue };
                for velocity in self.0.query_filtered_mut::<&mut Velocity, With<Ship>>() {
                    velocity.0 = direction.map(|it| f32::from(it.signum()) * 240.0);
                }
            }
            self.1.step(&mut self.0)
        }

        fn rules(&self) -> Rules {
            self.1.rules(&self.0)
        }
    }
}

use bevy::prelude::*;
use game::{Eaten, Pond, Position, Ship};
use retick_bevy::{Happened, Mirror, RetickPlugin, SendInputs};
use retick_rewind::{Delivery, PlayState, Rewinder, Session, SessionBuilder};

fn main() -> Result<AppExit> {
    let session = SessionBuilder::new().rewinder(Rewinder::new()).start(Pond::new()?)?;
    let retick = RetickPlugin::<Pond>::new()
        .translation(|position: &Position| Vec2::from(position.0).extend(0.0))
        .forward::<Eaten>(Delivery::Predicted);
    let window = Window { title: "Pond".into(), resolution: (800, 600).into(), ..default() };
    let windows = WindowPlugin { primary_window: Some(window), ..default() };
    Ok(App::new()
        .add_plugins((DefaultPlugins.set(windows), retick))
        .insert_non_send(session)
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Camera2d))
        .add_systems(SendInputs, steer)
        .add_systems(Update, (dress, flash, fade))
        .run())
}

/// An input is a message, so one is sent only when the keys change, or after a rewind.
fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    mut session: NonSendMut<Session<Pond>>,
    mut sent: Local<Option<[i8; 2]>>,
) -> Result {
    session.set_speed(if keys.pressed(KeyCode::KeyR) { -1.0 } else { 1.0 })?;
    let axis = |less, more| i8::from(keys.pressed(more)) - i8::from(keys.pressed(less));
    let direction =
        [axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowDown, KeyCode::ArrowUp)];
    if session.play_state() == PlayState::Rewinding {
        *sent = None;
    } else if sent.replace(direction) != Some(direction) {
        session.send(direction)?;
    }
    Ok(())
}

/// Gives each new mirror its sprite. A mote that a rewind brings back has a new mirror too.
fn dress(
    mirrors: Query<(Entity, &Mirror), Added<Mirror>>,
    session: NonSend<Session<Pond>>,
    mut commands: Commands,
) {
    for (id, mirror) in &mirrors {
        let sprite = match session.world_of(mirror.entity()).get::<Ship>(mirror.entity()) {
            Some(_) => Sprite::from_color(Color::srgb(1.0, 0.6, 0.1), Vec2::splat(36.0)),
            None => Sprite::from_color(Color::srgb(0.3, 0.8, 1.0), Vec2::splat(10.0)),
        };
        commands.entity(id).insert(sprite);
    }
}

/// An effect that lives in Bevy's world alone.
#[derive(Component)]
struct Flash;

fn flash(mut eaten: MessageReader<Happened<Eaten>>, mut commands: Commands) {
    for Happened { event: Eaten([x, y]), .. } in eaten.read() {
        let sprite = Sprite::from_color(Color::WHITE, Vec2::splat(24.0));
        commands.spawn((Flash, sprite, Transform::from_xyz(*x, *y, -1.0)));
    }
}

fn fade(
    mut flashes: Query<(Entity, &mut Transform), With<Flash>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (flash, mut transform) in &mut flashes {
        transform.scale -= time.delta_secs();
        if transform.scale.x <= 0.0 {
            commands.entity(flash).despawn();
        }
    }
}
