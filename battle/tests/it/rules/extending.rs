use retick_rewind::History;

use super::stage::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Rage(i32);

#[derive(serde::Serialize, serde::Deserialize)]
struct Roar {
    times: i32,
}

const ROAR: u16 = 7;

fn roar(
    mut heroes: Query<(&Unit, &mut Rage)>,
    inputs: Cache<Inputs>,
    roster: Res<Roster>,
    tables: Const<Tables>,
) {
    for (player, Roar { times }) in inputs.custom(ROAR) {
        let (unit, rage) = heroes.get_mut(roster.get(player).unwrap().hero().unwrap()).unwrap();
        let fury = tables.characters[unit.character()].extra.number("x_fury").unwrap();
        rage.0 += times * fury as i32;
    }
}

#[test]
fn a_users_component_system_column_and_input_fit_in_and_rewind() {
    let mut stage = Stage::new("characters berserker: kind=hero, health=9, x_fury=5");
    stage.seat("berserker", 5.5, 5.5);
    let mut fight = stage.start();
    let hero = fight.the("berserker");
    fight.world_mut().insert(hero, (Rage(0),)).unwrap();
    fight.schedule_mut().add_after("inputs", "roar", roar).unwrap();
    let mut history = History::new(4);
    fight.send(Command::custom(ROAR, &Roar { times: 2 }));
    history.record(fight.world()).unwrap();
    fight.send(Command::custom(ROAR, &Roar { times: 3 }));
    fight.send(Command::Custom { kind: ROAR, data: vec![0xff] });
    fight.send(Command::custom(ROAR + 1, &Roar { times: 9 }));
    assert_eq!(fight.world().get(hero), Some(&Rage(25)));
    history.restore(fight.world_mut(), Tick(1)).unwrap();
    fight.run(1);
    assert_eq!(fight.world().get(hero), Some(&Rage(10)));
}

#[test]
fn a_replaced_ai_only_has_to_name_a_target() {
    let mut stage = Stage::new("");
    stage.put("orc", BLUE, 5.5, 5.5);
    stage.put("dummy", RED, 6.5, 5.5);
    stage.put("post", RED, 4.5, 5.5);
    let mut fight = stage.start();
    let dummy = fight.the("dummy");
    let bully = move |mut minds: Query<&mut Mind, With<Monster>>| {
        minds.iter_mut().for_each(|mind| mind.set_target(Some(dummy)));
    };
    fight.schedule_mut().replace("monsters", bully).unwrap();
    fight.run(60);
    assert_eq!((fight.hits(dummy), fight.healths("post")), (vec![(12, 10), (42, 10)], vec![1000]));
}

#[test]
fn a_custom_effect_reaches_a_users_system() {
    let mut stage = Stage::new(
        "effects halve: type=custom, custom=halve
        skills curse: aim=unit, range=5, effects=halve
        characters witch: kind=hero, health=9, attack=curse",
    );
    stage.seat("witch", 5.5, 5.5);
    stage.put("dummy", BLUE, 8.5, 5.5);
    let mut fight = stage.start();
    let halve = |events: EventReader<Happened>,
                 units: Query<(&Unit, &Stats, &Health)>,
                 mut effects: ResMut<Effects>| {
        for event in &events {
            if let Happened::Custom { source, target, .. } = *event {
                let (unit, stats, _) = units.get(source).unwrap();
                let half = units.get(target).unwrap().2.current / 2;
                effects.damage(Source::new(source, unit, stats), target, half);
            }
        }
    };
    fight.schedule_mut().add_before("bullets", "halve", halve).unwrap();
    fight.send(Command::Attack(Target::Ahead));
    fight.run(9);
    assert_eq!(fight.hits(fight.the("dummy")), [(2, 500)]);
}

#[test]
fn a_wrapper_that_only_calls_the_built_in_system_gives_the_same_checksum() {
    use retick_battle::systems::{self, AgentColumns, HelpCalls, Perception};

    fn monsters(
        units: Query<AgentColumns, With<Monster>>,
        calls: CacheMut<HelpCalls>,
        effects: ResMut<Effects>,
        progress: Res<Progress>,
        perception: Perception,
    ) {
        systems::monsters(units, calls, effects, progress, perception);
    }

    let start = || retick_battle::Loader::new().units(60).load("stress").unwrap().start().unwrap();
    let (mut plain, mut wrapped) = (start(), start());
    wrapped.schedule_mut().replace("monsters", monsters).unwrap();
    wrapped.schedule_mut().replace("effects", |it: &mut World| systems::effects(it)).unwrap();
    for _ in 0..240 {
        plain.step(&[]).unwrap();
        wrapped.step(&[]).unwrap();
    }
    assert!(plain.units().any(|unit| unit.health().current < unit.health().max));
    assert_eq!(wrapped.world().checksum(), plain.world().checksum());
}
