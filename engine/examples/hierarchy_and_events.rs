//! A ship with turrets as its children. An event sinks it, and the turrets go down with it.
//!
//! `cargo run -p retick --example hierarchy_and_events`

use retick::prelude::*;

#[derive(Component)]
struct Name(String);

#[derive(Component)]
struct Hull(u32);

#[derive(Event)]
struct Hit {
    part: Entity,
    damage: u32,
}

#[derive(Event)]
struct Sunk {
    name: String,
    turrets: u32,
}

fn launch(mut commands: Commands) {
    let ship = commands.spawn((Name("Petrel".into()), Hull(100)));
    for name in ["fore turret", "aft turret"] {
        let turret = commands.spawn(Name(name.into()));
        commands.set_parent(turret, ship);
    }
}

fn shell_turrets(turrets: Query<Entity, With<Parent>>, mut hits: EventWriter<Hit>) {
    hits.extend(turrets.iter().map(|part| Hit { part, damage: 20 }));
}

/// A hit on a turret damages the ship that carries it.
fn take_hits(hits: EventReader<Hit>, parents: Query<&Parent>, mut hulls: Query<&mut Hull>) {
    for hit in &hits {
        if let Some(hull) = parents.get(hit.part).and_then(|ship| hulls.get_mut(ship.get())) {
            hull.0 = hull.0.saturating_sub(hit.damage);
        }
    }
}

fn sink(
    ships: Query<(Entity, &Name, &Hull, &Children)>,
    mut commands: Commands,
    mut sunk: EventWriter<Sunk>,
) {
    for (ship, name, _, turrets) in ships.iter().filter(|(_, _, hull, _)| hull.0 == 0) {
        sunk.send(Sunk { name: name.0.clone(), turrets: turrets.len() as u32 });
        commands.despawn(ship);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add("launch", launch.run_if(|tick: Tick| tick == Tick(0)))?;
    schedule.add("shell turrets", shell_turrets)?;
    // Events are delivered at the end of a stage, so a later stage reads them in the same tick.
    schedule.add_stage("damage")?;
    schedule.add("take hits", take_hits)?;
    schedule.add("sink", sink)?;

    for _ in 0..4 {
        schedule.step(&mut world)?;
        println!(
            "tick {}: {} hits, {} entities",
            world.tick(),
            world.events::<Hit>().len(),
            world.len()
        );
        for Sunk { name, turrets } in world.events() {
            println!("The {name} went down with {turrets} turrets.");
        }
    }
    assert!(world.is_empty());
    Ok(())
}
