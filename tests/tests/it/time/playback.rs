//! Backwards playback of the whole fight, and of chosen units.

use std::collections::BTreeMap;

use retick_rewind::{Easing, Phase, Rewind, Rewindable, Rewinder};

use super::bout::*;

#[test]
fn rewinding_a_whole_fight_raises_the_dead_unmakes_the_newborn_and_keeps_its_future() {
    let (mut battle, mut rewinder) = (stress(200), Rewinder::new());
    let mut checksums = BTreeMap::new();
    let mut keep = |battle: &Battle| {
        rewinder.record(battle.world()).unwrap();
        checksums.insert(battle.world().tick(), battle.world().checksum());
    };
    let dead = step_until(&mut battle, &mut keep, monster_death);
    let elders: Vec<_> = battle.units().map(|unit| unit.id()).collect();
    let newborn = step_until(&mut battle, &mut keep, |battle, _| {
        battle.units().map(|unit| unit.id()).find(|unit| !elders.contains(unit))
    });
    let (present, future) = (battle.world().tick(), battle.world().checksum());

    rewinder.start(battle.world(), Rewind::world().speed(4.0)).unwrap();
    while !battle.unit(dead).is_some_and(|unit| unit.is_alive()) {
        assert!(rewinder.is_rewinding());
        rewinder.advance(battle.world_mut(), FRAME).unwrap();
    }
    rewinder.stop(battle.world_mut()).unwrap();
    assert!(!battle.world().contains(newborn));
    assert_eq!(battle.world().checksum(), checksums[&battle.world().tick()]);

    while battle.world().tick() < present {
        battle.step(&[]).unwrap();
    }
    assert_eq!(battle.world().checksum(), future);
}

#[test]
fn between_recorded_frames_a_walking_hero_is_shown_where_it_was() {
    let (mut battle, mut rewinder) = (fight("dungeon"), Rewinder::new());
    let (hero, mut path) = (hero(&battle), Vec::new());
    for _ in 0..30 {
        rewinder.record(battle.world()).unwrap();
        path.push(position(battle.world(), hero));
        battle.step(&play(Command::Move(EAST))).unwrap();
    }
    assert!(path[29].distance(path[0]) > 1.0);
    rewinder.start(battle.world(), Rewind::world().easing(Easing::Linear)).unwrap();
    for was in path.iter().rev() {
        rewinder.advance(battle.world_mut(), FRAME).unwrap();
        // A tick's walk is four times this, and the legion jostles the hero a little.
        assert!(position(battle.world(), hero).distance(*was) < 0.02);
    }
    assert!(!rewinder.is_rewinding());
}

#[test]
fn a_marked_hero_goes_back_in_place_and_health_while_the_fight_goes_on() {
    let (mut battle, mut rewinder) = (fight("dungeon"), Rewinder::new());
    let hero = hero(&battle);
    let marker = Rewindable::new(["battle::Position", "battle::Health.current"]);
    battle.world_mut().insert(hero, marker).unwrap();
    let (home, whole) = (position(battle.world(), hero), battle.unit(hero).unwrap().health());
    for tick in 0..90 {
        rewinder.record(battle.world()).unwrap();
        battle.step(&play(if tick < 89 { Command::Move(EAST) } else { Command::Stop })).unwrap();
    }
    battle.world_mut().get_mut::<Health>(hero).unwrap().current = 5;
    let squire = battle.units().owned_by(ONE).map(|unit| unit.id()).find(|unit| *unit != hero);
    assert!(position(battle.world(), hero).distance(home) > 5.0);

    rewinder.start(battle.world(), Rewind::marked().speed(3.0)).unwrap();
    let mut phases = Vec::new();
    while rewinder.is_rewinding() {
        battle.step(&[]).unwrap();
        let squire_at = position(battle.world(), squire.unwrap());
        let news = rewinder.advance(battle.world_mut(), FRAME).unwrap();
        phases.extend(news.iter().filter(|it| it.subject == Some(hero)).map(|it| it.phase));
        assert_eq!(position(battle.world(), squire.unwrap()), squire_at);
    }
    assert_eq!(battle.world().tick(), Tick(90 + 30));
    assert_eq!(position(battle.world(), hero), home);
    assert_eq!(battle.unit(hero).unwrap().health(), whole);
    assert_eq!((phases[0], phases.len(), phases[31]), (Phase::Started, 32, Phase::Ended));
}
