//! A first world: a component, a resource, two systems, and a copy to look ahead in.
//!
//! `cargo run -p retick --example first_world`

use retick::prelude::*;

#[derive(Component)]
struct Ball {
    height: f32,
    speed: f32,
}

#[derive(Resource, Default)]
struct Bounces(u32);

fn fall(mut balls: Query<&mut Ball>, time: Res<Time>) {
    let seconds = time.delta_seconds();
    balls.par_for_each(|ball| {
        ball.speed -= 9.8 * seconds;
        ball.height += ball.speed * seconds;
    });
}

fn bounce(mut balls: Query<&mut Ball>, mut bounces: ResMut<Bounces>) {
    for ball in balls.iter_mut().filter(|ball| ball.height < 0.0) {
        *ball = Ball { height: 0.0, speed: -0.8 * ball.speed };
        bounces.0 += 1;
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.insert_resource(Bounces::default());
    world.spawn_batch((1..=1000).map(|i| Ball { height: i as f32 / 100.0, speed: 0.0 }));

    let mut schedule = Schedule::new();
    schedule.add("fall", fall)?;
    schedule.add("bounce", bounce)?;

    let mut ahead = world.clone();
    for _ in 0..120 {
        schedule.step(&mut ahead)?;
    }
    let bounces = ahead.resource::<Bounces>().map_or(0, |bounces| bounces.0);
    println!(
        "In two seconds there will be {bounces} bounces, and the checksum {}.",
        ahead.checksum()
    );

    for _ in 0..120 {
        schedule.step(&mut world)?;
    }
    println!("Two seconds later, the checksum is {}.", world.checksum());
    assert_eq!(world.checksum(), ahead.checksum());
    Ok(())
}
