//! The twin in Rust of `c/embers.c`: the player drops embers, which drift, scorch the enemies around
//! them and burn out. Both print the same lines.

use std::error::Error;

use retick::prelude::*;
use retick_battle::crowd::{Filter, Position, SpatialIndex};
use retick_battle::data::Kind;
use retick_battle::math::Vec2;
use retick_battle::{
    Battle, BattleEvent, Command, Direction, Effects, Facing, Health, Inputs, Loader, Source,
    Stats, Unit,
};
use retick_rewind::{Action, History, Input, PlayerId};

const DROP_EMBER: u16 = 1;
const MOST_VICTIMS: usize = 8;

#[derive(Component)]
struct Ember {
    owner: Option<Entity>,
    drift: Vec2,
    heat: f32,
    team: u8,
}

#[derive(Resource)]
struct Score {
    scorched: u32,
}

fn drop_embers(
    inputs: Cache<Inputs>,
    heroes: Query<(&Unit, &Position, &Facing)>,
    mut commands: Commands,
) {
    for (_, id) in inputs.custom::<[u8; 8]>(DROP_EMBER) {
        let owner = Entity::from_bits(u64::from_le_bytes(id));
        if let Some((unit, &at, facing)) = owner.and_then(|hero| heroes.get(hero)) {
            commands.spawn((Ember { owner, drift: facing.0, heat: 1.0, team: unit.team().0 }, at));
        }
    }
}

fn burn(
    mut embers: Query<(Entity, &mut Ember, &mut Position)>,
    owners: Query<(&Unit, &Stats)>,
    (index, time): (Cache<SpatialIndex>, Res<Time>),
    (mut score, mut effects): (ResMut<Score>, ResMut<Effects>),
    mut commands: Commands,
) {
    for (id, ember, at) in &mut embers {
        at.0 += ember.drift * 9.0 * time.delta_seconds();
        ember.heat *= 0.99;
        let source = ember.owner.and_then(|owner| {
            owners.get(owner).map(|(unit, stats)| Source::new(owner, unit, stats))
        });
        let Some(source) = source.filter(|_| ember.heat >= 0.2) else {
            commands.despawn(id);
            continue;
        };
        let (enemies, mut found) = (Filter::new(!(1 << ember.team), u32::MAX), 0);
        index.for_each_within(at.0, 4.0 * ember.heat, enemies, |victim| {
            found += 1;
            if found <= MOST_VICTIMS {
                effects.damage(source, victim.entity, 2);
                score.scorched += 1;
            }
        });
    }
}

fn create() -> Result<Battle, Box<dyn Error>> {
    let mut battle = Loader::new().load("dungeon")?.start()?;
    battle.world_mut().register::<Ember>()?;
    battle.world_mut().insert_resource(Score { scorched: 0 });
    battle.schedule_mut().add_after("inputs", "drop_embers", drop_embers)?;
    battle.schedule_mut().add_after("survey", "burn", burn)?;
    Ok(battle)
}

/// Plays up to a tick, and returns how many hits there were on the way.
fn play(battle: &mut Battle, history: &mut History, until: u64) -> Result<usize, Box<dyn Error>> {
    let (player, mut hits) = (PlayerId(0), 0);
    let hero = battle.hero(player).ok_or("no hero")?.id().to_bits().to_le_bytes();
    for tick in battle.world().tick().0..until {
        let walk = (tick == 0).then(|| Command::Move(Direction::from_vector(Vec2::X)));
        let drop = (tick % 20 == 0).then(|| Command::custom(DROP_EMBER, &hero));
        let inputs =
            walk.into_iter().chain(drop).map(|it| Input { player, action: Action::Play(it) });
        history.record(battle.world())?;
        battle.step(&inputs.collect::<Vec<_>>())?;
        hits += battle.events().iter().filter(|it| matches!(it, BattleEvent::Hit { .. })).count();
    }
    Ok(hits)
}

fn report(world: &World, label: &str) {
    let units = world.query::<(&Unit, &Health)>();
    let monsters = units.iter().filter(|(unit, _)| unit.kind() == Kind::Monster);
    let health: i32 = monsters.map(|(_, health)| health.current).sum();
    let scorched = world.resource::<Score>().map_or(0, |score| score.scorched);
    println!(
        "{label}: {scorched} scorched, monsters' health {health}, checksum {}",
        world.checksum()
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut battle, mut history) = (create()?, History::new(120));
    println!("{} hits", play(&mut battle, &mut history, 300)?);
    report(battle.world(), "played");

    history.restore(battle.world_mut(), Tick(200))?;
    report(battle.world(), "restored");

    let mut copy = create()?;
    copy.world_mut().load(&battle.world().save()?)?;
    play(&mut copy, &mut History::new(120), 300)?;
    report(copy.world(), "loaded and played on");
    Ok(())
}
