//! Replaces a system by name between two ticks, and prints the schedule's graph.
//!
//! `cargo run -p retick --example swap_a_system`

use retick::prelude::*;

#[derive(Component)]
struct Position(i32);

#[derive(Component)]
struct Heading(i32);

fn march(mut headings: Query<&mut Heading>) {
    headings.iter_mut().for_each(|heading| heading.0 = 1);
}

/// A replacement may take other parameters than its forerunner.
fn go_home(mut walkers: Query<(&mut Heading, &Position)>) {
    for (heading, position) in &mut walkers {
        heading.0 = -position.0.signum();
    }
}

fn walk(mut walkers: Query<(&mut Position, &Heading)>) {
    for (position, heading) in &mut walkers {
        position.0 += heading.0;
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.spawn((Position(0), Heading(0)));
    let mut schedule = Schedule::new();
    schedule.add("steer", march)?;
    schedule.add("walk", walk)?;

    for tick in 0..6 {
        if tick == 3 {
            schedule.replace("steer", go_home)?;
        }
        schedule.step(&mut world)?;
        println!("tick {tick}: at {}", world.query::<&Position>().single()?.0);
    }
    if let Err(error) = schedule.disable("stear") {
        println!("{error}");
    }
    println!("{}", schedule.graph().mermaid());
    Ok(())
}
