//! Attack speed, cooldown, range and sight.

use super::stage::*;

const ROWS: &str = "
    effects arrow: type=bullet, speed=30, distance=5, effects=hit
    skills shoot: aim=unit, range=4, total=0.5, effects=arrow
    skills zap: aim=unit, range=4, cooldown=2, wind_up=0.2, total=0.2, effects=hit
    skills sweep: aim=direction, range=2, shape=cone, radius=3, angle=90, total=0.5, effects=hit
    skills bomb: aim=point, range=4, shape=circle, radius=0.5, effects=hit
    characters archer: kind=monster, health=9, attack=shoot, sight=12
    characters reaper: kind=monster, health=9, attack=sweep
    characters mage: kind=hero, health=9, attack=jab, skills=zap|bomb
";

/// One unit with these modifiers for three seconds, and a post that is `gap` cells east of it.
fn duel(character: &str, modifiers: &str, gap: f32) -> (Fight, Entity, Entity) {
    let mut stage = Stage::new(&format!("{ROWS}buffs boon: duration=3, modifiers={modifiers}"));
    if character == "mage" {
        stage.seat(character, 10.5, 10.5);
    } else {
        stage.put(character, RED, 10.5, 10.5);
    }
    stage.put("post", BLUE, 10.5 + gap, 10.5);
    let mut fight = stage.start();
    let (unit, post) = (fight.the(character), fight.the("post"));
    fight.buff(unit, unit, "boon");
    fight.run(1);
    (fight, unit, post)
}

#[test]
fn attack_speed_scales_the_whole_plain_attack_while_it_lasts() {
    for (modifiers, period) in [
        ("attack_speed +100%", 15),
        ("attack_speed -50%", 60),
        ("attack_speed = 1000", 3),
        ("cooldown +5", 30),
    ] {
        let (mut fight, _, post) = duel("orc", modifiers, 1.0);
        fight.run(360);
        let hits: Vec<_> = fight.hits(post).windows(2).map(|it| it[1].0 - it[0].0).collect();
        assert_eq!((hits[0], hits[hits.len() - 1]), (period, 30), "{modifiers}");
    }
}

#[test]
fn a_cooldown_modifier_changes_when_a_skill_is_ready_and_attack_speed_does_not() {
    for (modifiers, ticks) in [
        ("cooldown -25%", 90),
        ("base cooldown -1 | cooldown -50%", 30),
        ("cooldown = 1", 60),
        ("attack_speed +100%", 120),
    ] {
        let (mut fight, _, post) = duel("mage", modifiers, 3.0);
        (0..150).for_each(|_| _ = fight.cast(0, Target::Unit(post)));
        assert_eq!(fight.hits(post)[..2], [(13, 10), (13 + ticks, 10)], "{modifiers}");
    }
}

#[test]
fn an_archer_with_more_range_shoots_from_where_it_stands_and_its_arrows_get_there() {
    let (mut fight, archer, post) = duel("archer", "range +100%", 8.0);
    fight.run(150);
    assert_near(fight.at(archer), 10.5, 10.5);
    assert!(fight.hits(post).len() >= 4);
    fight.run(150);
    assert!(fight.at(archer).x > 14.0);
}

#[test]
fn an_archer_with_less_range_walks_closer() {
    let (mut fight, archer, post) = duel("archer", "range -2", 4.0);
    fight.run(150);
    assert!((12.0..12.5).contains(&fight.at(archer).x) && !fight.hits(post).is_empty());
}

#[test]
fn range_extends_a_players_skills() {
    for (modifiers, refusal, hits) in
        [("range +3", None, 2), ("range +1", Some(Refusal::OutOfRange), 0)]
    {
        let (mut fight, _, post) = duel("mage", modifiers, 7.0);
        assert_eq!(fight.cast(0, Target::Unit(post)), refusal);
        fight.run(20);
        fight.cast(1, Target::Point(fight.at(post)));
        fight.run(20);
        assert_eq!(fight.hits(post).len(), hits);
    }
}

#[test]
fn more_range_does_not_make_a_unit_swing_at_what_its_cone_cannot_touch() {
    let (mut fight, reaper, post) = duel("reaper", "range +3", 5.0);
    fight.run(170);
    assert!(fight.at(reaper).x > 13.0 && !fight.hits(post).is_empty());
}

#[test]
fn sight_decides_whom_a_unit_notices() {
    for (modifiers, gap, notices) in [("sight +4", 9.0, true), ("sight -50%", 4.0, false)] {
        let (mut fight, _, post) = duel("orc", modifiers, gap);
        fight.run(150);
        assert_eq!(!fight.hits(post).is_empty(), notices, "{modifiers}");
    }
}

#[test]
fn a_worn_item_modifies_them_too() {
    let mut stage =
        Stage::new(&format!("{ROWS}items lens: price=1, slot=gem, modifiers=range +3|sight +2"));
    stage.seat("mage", 10.5, 10.5).items = vec![ItemId(0)];
    stage.put("post", BLUE, 17.5, 10.5);
    let mut fight = stage.start();
    fight.send(Command::Use(ItemId(0)));
    fight.run(1);
    assert_eq!(fight.cast(0, Target::Unit(fight.the("post"))), None);
    assert_eq!(fight.view(fight.the("mage")).secondary_stats().unwrap().sight, 8.0);
}
