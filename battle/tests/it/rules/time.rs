use super::stage::*;

/// The steps in which a walk ends, a skill strikes, its bullet lands, the poison pulses, the
/// knockback ends, the cooldown ends, a wave comes and a legion revives.
fn timeline(scale: f32) -> Vec<u64> {
    let mut stage = Stage::new(
        "buffs poison: duration=0.5, period=0.5, pulse=hit
        effects envenom: type=buff, buff=poison
        effects shove: type=knockback, distance=2, speed=6
        effects dart: type=bullet, speed=6, effects=envenom|shove
        skills throw: aim=direction, wind_up=0.2, cooldown=2, effects=dart
        characters knight: kind=hero, health=9, speed=6, skills=throw
        characters squire: kind=legion, health=1, revive=1",
    );
    stage.seat("knight", 5.5, 5.5);
    stage.seat("knight", 5.5, 15.5);
    stage.put("dummy", BLUE, 9.0, 5.5);
    stage.put("squire", RED, 40.5, 40.5);
    stage.scenario.waves.push(Wave::default());
    stage.scenario.waves[0].when = Condition::After(1.5);
    stage.scenario.time_scale = TimeScale::Fixed(scale);
    let mut fight = stage.start();
    let (knights, dummy) = (fight.all("knight"), fight.the("dummy"));
    fight.hurt(dummy, fight.the("squire"), 1);
    let cast = Command::Cast { slot: 0, target: Target::Ahead };
    fight.act(&[(ONE, Action::Play(cast)), (TWO, Action::Play(Command::Move(EAST)))]);
    let mut firsts = [0; 3];
    while firsts.contains(&0) {
        fight.run(1);
        let cooled = fight.view(knights[0]).cooldown(0) == 0.0;
        let done = [fight.at(knights[1]).x >= 8.495, fight.at(dummy).x >= 10.995, cooled];
        for (first, _) in firsts.iter_mut().zip(done).filter(|(first, done)| **first == 0 && *done)
        {
            *first = fight.now();
        }
        assert!(fight.now() < 2000);
    }
    use Happened::*;
    let events = fight.steps(|it| {
        matches!(it, Struck { .. } | BuffGained { .. } | Revived { .. } | WaveCame { .. })
    });
    [&firsts[..], &events, &[fight.hits(dummy)[0].0]].concat()
}

#[test]
fn at_a_tenth_of_the_time_scale_everything_takes_ten_times_the_ticks() {
    let (normal, slow) = (timeline(1.0), timeline(0.1));
    assert_eq!((normal.len(), &normal[..1], &normal[2..4]), (8, &[30][..], &[120, 12][..]));
    for (normal, slow) in normal.iter().zip(&slow) {
        // Each link of a chain of causes is rounded to a step.
        assert!((normal * 10).abs_diff(*slow) <= 20, "{normal} and {slow}");
    }
}

fn standstill(scale: TimeScale) -> (Fight, Entity) {
    let mut stage = Stage::new("characters knight: kind=hero, health=999, speed=6, attack=jab");
    stage.seat("knight", 5.5, 5.5);
    stage.put("orc", BLUE, 50.5, 50.5).march = Some([10.5, 50.5]);
    stage.scenario.time_scale = scale;
    let fight = stage.start();
    let orc = fight.the("orc");
    (fight, orc)
}

#[test]
fn time_can_follow_the_player() {
    let (mut fight, orc) = standstill(TimeScale::Player { idle: 0.1, acting: 1.0 });
    fight.run(99);
    fight.send(Command::Move(EAST));
    assert_near(fight.at(orc), 49.5, 50.5);
    fight.run(49);
    fight.send(Command::Stop);
    assert_near(fight.at(orc), 44.5, 50.5);
    fight.run(100);
    assert_near(fight.at(orc), 43.5, 50.5);
}

#[test]
fn a_pause_stops_game_time_and_loses_none_of_it() {
    let (mut fight, orc) = standstill(TimeScale::Fixed(0.5));
    fight.run(19);
    fight.send(Command::Pause);
    fight.send(Command::Move(EAST));
    fight.run(100);
    assert_eq!(fight.state(), BattleState::Paused);
    fight.send(Command::Resume);
    assert_near(fight.at(orc), 49.5, 50.5);
    fight.run(20);
    assert_eq!(
        (fight.state(), fight.world().time().now()),
        (BattleState::Playing, Ticks::whole(20))
    );
    assert_near(fight.at(orc), 48.5, 50.5);
    assert_near(fight.hero(ONE).unwrap().position(), 6.5, 5.5);
}

#[test]
fn a_second_player_ends_a_pause() {
    let (mut fight, _) = standstill(TimeScale::Fixed(1.0));
    fight.send(Command::Pause);
    fight.act(&[(TWO, Action::Join { name: "Bo".into(), data: Vec::new() })]);
    assert_eq!(fight.state(), BattleState::Playing);
}

#[test]
fn the_last_strike_and_the_last_pulse_come_at_every_tick_rate() {
    for rate in [24, 30, 60, 64, 144] {
        let mut stage = Stage::new(
            "skills beam: aim=unit, range=5, channel=1, period=0.2, effects=hit
            buffs poison: duration=0.8, period=0.16, pulse=hit
            characters mage: kind=hero, health=9, attack=beam",
        );
        stage.scenario.tick_rate = rate;
        stage.seat("mage", 10.5, 10.5);
        stage.put("dummy", BLUE, 12.5, 10.5);
        stage.put("post", BLUE, 40.5, 10.5);
        let mut fight = stage.start();
        let (mage, dummy, post) = (fight.the("mage"), fight.the("dummy"), fight.the("post"));
        fight.buff(mage, post, "poison");
        fight.send(Command::Attack(Target::Unit(dummy)));
        fight.run(2 * u64::from(rate));
        assert_eq!((fight.hits(dummy).len(), fight.hits(post).len()), (6, 5), "at {rate}");
    }
}
