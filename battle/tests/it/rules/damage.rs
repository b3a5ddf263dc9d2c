use super::stage::*;

/// The first player's `knight` and one blue `victim`, far apart.
fn duel(rows: &str) -> (Fight, Entity, Entity) {
    let mut stage = Stage::new(rows);
    stage.seat("knight", 5.5, 5.5);
    stage.put("victim", BLUE, 20.5, 5.5);
    let fight = stage.start();
    let (knight, victim) = (fight.the("knight"), fight.the("victim"));
    (fight, knight, victim)
}

#[test]
fn damage_goes_through_power_then_criticals_then_armour_then_shields() {
    let (mut fight, knight, victim) = duel(
        "effects blow: type=damage, amount=20, scale=1.5
        buffs shell: duration=9, shield=30
        characters knight: kind=hero, health=9, power=40, crit_chance=1, crit_multiplier=2.5
        characters victim: kind=monster, health=500, armour=60, buffs=shell",
    );
    fight.run(1);
    fight.apply(knight, victim, "blow");
    fight.run(1);
    // (20 + 1.5 × 40) × 2.5 = 200, of which 100 / 160 is 125, and the shield takes 30.
    let at = Vec2::new(20.5, 5.5);
    let hit = Happened::Hit {
        source: knight,
        target: victim,
        amount: 95,
        absorbed: 30,
        critical: true,
        at,
    };
    assert!(fight.events().contains(&hit), "{:?}", fight.events());
    assert_eq!((fight.health(victim), fight.buffs(victim)), (405, vec![]));
}

#[test]
fn armour_leaves_one_point_and_pure_damage_ignores_it() {
    let (mut fight, knight, victim) = duel(
        "effects pierce: type=damage, amount=7, pure=yes
        characters knight: kind=hero, health=9
        characters victim: kind=monster, health=500, armour=100000",
    );
    fight.apply(knight, victim, "hit");
    fight.apply(knight, victim, "pierce");
    fight.run(1);
    assert_eq!(fight.hits(victim), [(1, 1), (1, 7)]);
}

#[test]
fn criticals_and_chances_come_at_their_rates() {
    let (mut fight, knight, victim) = duel(
        "effects maybe: type=damage, amount=1, chance=0.5
        characters knight: kind=hero, health=9, crit_chance=0.25
        characters victim: kind=monster, health=100000",
    );
    (0..4000).for_each(|_| fight.apply(knight, victim, "maybe"));
    fight.run(1);
    let criticals = fight.hits(victim).iter().filter(|hit| hit.1 == 2).count();
    // Each bound is four standard deviations.
    assert!(fight.hits(victim).len().abs_diff(2000) < 127);
    assert!(criticals.abs_diff(500) < 84, "{criticals}");
}

#[test]
fn two_lethal_hits_in_one_tick_are_one_death_and_one_reward() {
    let (mut fight, knight, victim) = duel(
        "items coin: price=1
        loot purse: item=coin, weight=1
        characters knight: kind=hero, health=9
        characters victim: kind=monster, health=10, bounty=25, loot=purse",
    );
    fight.hurt(knight, victim, 50);
    fight.hurt(knight, victim, 50);
    fight.run(60);
    assert_eq!(fight.steps(|it| matches!(it, Happened::Died { .. })), [1]);
    assert_eq!(fight.view(knight).inventory().unwrap().gold(), 25);
    assert_eq!(fight.world().query::<&Loot>().count(), 1);
    assert_eq!((fight.statistics().hits, fight.statistics().kills), (1, 1));
    assert!(!fight.world().contains(victim), "the corpse is cleared away");
}

#[test]
fn healing_stops_at_full_health_and_raises_nobody() {
    let (mut fight, knight, victim) = duel(
        "effects cure: type=heal, amount=10, scale=2
        characters knight: kind=hero, health=9
        characters victim: kind=monster, health=100",
    );
    fight.hurt(knight, victim, 50);
    fight.apply(knight, victim, "cure");
    fight.run(1);
    assert_eq!(fight.health(victim), 80);
    fight.apply(knight, victim, "cure");
    fight.run(1);
    assert!(fight.events().contains(&Happened::Healed {
        source: knight,
        target: victim,
        amount: 20
    }));
    fight.hurt(knight, victim, 100);
    fight.apply(knight, victim, "cure");
    fight.run(1);
    assert_eq!((fight.health(victim), fight.view(victim).is_alive()), (0, false));
}

#[test]
fn the_largest_numbers_do_not_overflow() {
    let (mut fight, knight, victim) = duel(
        "effects doom: type=damage, amount=1000000000, scale=100
        characters knight: kind=hero, health=9, power=1000000000, crit_chance=1, crit_multiplier=100
        characters victim: kind=monster, health=1000000000, armour=1000000000",
    );
    fight.apply(knight, victim, "doom");
    fight.run(1);
    assert_eq!(fight.hits(victim), [(1, 214)], "i32::MAX × 100 / 1,000,000,100");
}

#[test]
fn a_health_bar_shows_the_hurt_and_its_trail_falls_a_bar_a_second() {
    let (mut fight, knight, victim) = duel(
        "characters knight: kind=hero, health=9, rank=boss
        characters victim: kind=monster, health=255",
    );
    fight.run(60);
    assert!(fight.view(knight).health_bar().visible && !fight.view(victim).health_bar().visible);
    fight.hurt(knight, victim, 200);
    fight.run(12);
    let bar = fight.view(victim).health_bar();
    assert_eq!((bar.visible, bar.fill, bar.trail), (true, 55, 255 - 51));
    fight.run(48);
    assert_eq!(fight.view(victim).health_bar().trail, 55);
}

#[test]
fn a_bar_shows_a_scratch_too_small_to_shorten_it_and_a_boss_at_full_health() {
    let mut stage = Stage::new("characters king: kind=monster, rank=boss, health=9");
    stage.put("king", BLUE, 5.5, 5.5);
    stage.put("dummy", RED, 9.5, 5.5);
    let mut fight = stage.start();
    let (king, dummy) = (fight.the("king"), fight.the("dummy"));
    let bars = |fight: &Fight| {
        [king, dummy].map(|unit| fight.view(unit).health_bar()).map(|bar| (bar.fill, bar.visible))
    };
    fight.run(1);
    assert_eq!(bars(&fight), [(255, true), (255, false)]);
    // 999 of 1,000 is 254.7 of 255, and 996 is 253.98.
    for (damage, fill) in [(1, 255), (3, 254)] {
        fight.hurt(king, dummy, damage);
        fight.run(1);
        assert_eq!(bars(&fight), [(255, true), (fill, true)]);
    }
}
