use super::stage::*;

fn times_capped(fight: &Fight, cap: Cap) -> usize {
    fight.steps(|it| it == Happened::Capped { cap }).len()
}

#[test]
fn summons_stop_when_the_map_is_full() {
    let mut stage = Stage::new(
        "effects more: type=summon, character=slime, count=8
        skills split: aim=self, range=20, total=0.1, effects=more
        characters slime: kind=monster, health=9, sight=20, attack=split",
    );
    (4..64).for_each(|x| stage.wall(x, 0..64));
    stage.put("slime", BLUE, 1.5, 5.5);
    stage.put("post", RED, 2.5, 5.5);
    let mut fight = stage.start();
    fight.until(200, |it| times_capped(it, Cap::Units) > 1);
    assert_eq!(fight.units().count(), 4 * 64 * limits::UNITS_PER_CELL as usize);
}

#[test]
fn bullets_that_split_for_ever_stop_at_their_cap() {
    let split = |n| {
        format!(
            "effects e{n}: type=bullet, distance=0.01, effects={}\n",
            vec![format!("e{}", n + 1); 50].join("|")
        )
    };
    let rows: String = (0..3).map(split).collect();
    let mut stage = Stage::new(&format!("{rows}effects e3: type=bullet, distance=9, effects=hit"));
    stage.put("dummy", RED, 5.5, 5.5);
    let mut fight = stage.start();
    fight.apply(fight.the("dummy"), fight.the("dummy"), "e0");
    fight.until(6, |it| times_capped(it, Cap::Bullets) > 0);
    assert_eq!(fight.world().query::<&Bullet>().count(), limits::BULLETS as usize + 1);
}

/// Two armies of 600, of which `casters` on each side strike the whole map at once.
fn barrage(casters: u32, threads: usize) -> Fight {
    let mut stage = Stage::new(
        "skills boom: aim=self, range=99, total=9, shape=circle, radius=99, effects=hit
        characters mage: kind=tower, health=1000000, sight=99, targets=tower, attack=boom
        characters pole: kind=tower, health=1000000",
    );
    for (team, x) in [(RED, 16.0), (BLUE, 48.0)] {
        stage.put("mage", team, x, 16.0).count = casters;
        stage.put("pole", team, x, 48.0).count = 600 - casters;
    }
    let mut fight = stage.start();
    fight.schedule_mut().set_threads(threads).unwrap();
    // At this scale every unit has its turn in the first tick.
    fight.world_mut().resource_mut::<Time>().unwrap().set_scale(16.0).unwrap();
    fight.run(1);
    fight
}

#[test]
fn strikes_on_a_crowd_all_land_below_the_cap_and_the_same_ones_land_above_it() {
    let few = barrage(3, 1);
    assert_eq!((few.statistics().hits, times_capped(&few, Cap::Effects)), (6 * 600, 0));
    let (one, three) = (barrage(500, 1), barrage(500, 3));
    let cap = u64::from(limits::EFFECTS + 1200 * limits::PER_UNIT);
    assert!((cap / 2..cap + 600).contains(&one.statistics().hits));
    assert_eq!(times_capped(&one, Cap::Effects), 1);
    assert_eq!(one.world().checksum(), three.world().checksum());
}

#[test]
fn a_unit_takes_buffs_up_to_its_cap_and_can_still_stack_them() {
    let rows: String = (0..130)
        .map(|n| format!("buffs b{n}: duration=9, stacking=source, max_stacks=9\n"))
        .collect();
    let mut stage = Stage::new(&rows);
    stage.put("dummy", RED, 32.0, 32.0).count = 130;
    let mut fight = stage.start();
    let dummies = fight.all("dummy");
    for round in 1..=2 {
        for &source in &dummies {
            (0..130).for_each(|n| fight.buff(source, dummies[0], &format!("b{n}")));
        }
        fight.run(1);
        let buffs = fight.buffs(dummies[0]);
        assert_eq!(buffs.len(), limits::BUFFS_ON_UNIT as usize);
        assert!(buffs.iter().all(|&(_, stacks)| stacks == round));
        assert_eq!(times_capped(&fight, Cap::Buffs), usize::from(round));
    }
}

#[test]
fn a_pile_on_one_spot_spreads_out() {
    let mut stage = Stage::new("");
    let pile = stage.put("orc", RED, 32.0, 32.0);
    (pile.count, pile.spacing) = (300, 0.001);
    let mut fight = stage.start();
    fight.run(120);
    assert!(fight.units().within(Vec2::splat(32.0), 1.0).count() < 60);
}

#[test]
fn what_is_over_the_cap_falls_on_both_sides_alike() {
    let fight = barrage(500, 1);
    let poles = fight.healths("pole");
    let [red, blue] = [0, 100].map(|first| 1_000_000 - poles[first]);
    assert!(red > 0 && (red - blue).abs() < red / 10, "{red} and {blue}");
}

/// A row that lists `effect` as often as a row may.
fn longest(effect: &str) -> String {
    [effect; 256].join("|")
}

/// Two armies of `count` towers with these further cells, after the first tick in which the cap on
/// effects is reached. At its scale, every unit has a turn in every tick.
fn capped(rows: &str, cells: &str, count: u32) -> Fight {
    let mut stage = Stage::new(&format!(
        "{rows}
        characters mage: kind=tower, health=100000000, sight=99, targets=tower, {cells}"
    ));
    for (team, x) in [(RED, 24.0), (BLUE, 40.0)] {
        let army = stage.put("mage", team, x, 32.0);
        (army.count, army.spacing) = (count, 0.5);
    }
    let mut fight = stage.start();
    fight.world_mut().resource_mut::<Time>().unwrap().set_scale(16.0).unwrap();
    fight.until(4, |it| times_capped(it, Cap::Effects) > 0);
    fight
}

/// A system stops at the first area past the cap.
fn assert_at_cap(effects: usize, units: u32) {
    let cap = (limits::EFFECTS + units * limits::PER_UNIT) as usize;
    assert!((cap / 2..=cap + 256 * units as usize).contains(&effects), "{effects}");
}

#[test]
fn long_lists_of_effects_count_against_the_cap_on_one_unit_or_in_a_small_area() {
    for (shape, count) in [("aim=unit", 1000), ("aim=self, shape=circle, radius=30", 40)] {
        let rows = format!("skills boom: {shape}, range=99, total=9, effects={}", longest("hit"));
        assert_at_cap(capped(&rows, "attack=boom", count).statistics().hits as usize, 2 * count);
    }
}

#[test]
fn one_area_that_exceeds_the_whole_cap_is_cut_short() {
    let rows = format!(
        "skills boom: aim=self, shape=circle, radius=99, range=99, total=9, effects={}",
        longest("hit")
    );
    let hits = capped(&rows, "attack=boom", 1500).statistics().hits;
    assert_eq!(hits, u64::from(limits::EFFECTS + 3000 * limits::PER_UNIT));
}

#[test]
fn blasts_and_bullets_with_long_lists_stop_at_the_cap() {
    let long = format!("effects={}", longest("hit"));
    for (cells, count) in [("blast=60, effects=hit", 600), (&*long, 1000)] {
        let rows = format!(
            "effects shot: type=bullet, speed=600, distance=60, {cells}
            skills shoot: aim=unit, range=60, total=9, effects=shot"
        );
        let fight = capped(&rows, "attack=shoot", count);
        assert_at_cap(fight.world().resource::<Effects>().unwrap().queue().len(), 2 * count);
    }
}

#[test]
fn pulses_stop_at_the_cap() {
    let rows = format!("buffs rot: duration=permanent, period=0.25, pulse={}", longest("hit"));
    assert_at_cap(capped(&rows, "buffs=rot", 1000).statistics().hits as usize, 2000);
}

#[test]
fn auras_stop_at_the_cap_and_still_reach_everyone() {
    let rows = "buffs glow: duration=1, modifiers=armour +1
        buffs shine: duration=permanent, aura=glow, aura_radius=60";
    let fight = capped(rows, "buffs=shine", 600);
    assert!(fight.all("mage").iter().all(|&mage| fight.buffs(mage).contains(&("glow", 1))));
}

#[test]
fn triggers_stop_at_the_cap_and_the_queue_stops_growing() {
    let rows = format!(
        "buffs thorns: duration=permanent, on_hurt={}
        skills zap: aim=unit, range=99, total=9, effects={}",
        longest("hit"),
        ["hit"; 16].join("|"),
    );
    let mut fight = capped(&rows, "buffs=thorns, attack=zap", 200);
    let most = 400 * 16 + limits::EFFECTS + 400 * limits::PER_UNIT;
    assert_eq!(fight.statistics().hits, u64::from(most));
    let queue = fight.world_mut().resource_mut::<Effects>().unwrap().queue_mut();
    assert!(queue.capacity() < 3 * most as usize, "{}", queue.capacity());
}

#[test]
fn summoned_units_stop_at_their_cap_on_a_map_with_room_for_more() {
    let mut stage = Stage::new(
        "effects more: type=summon, character=pole, count=250
        characters pole: kind=tower, health=9",
    );
    stage.put("post", RED, 128.0, 128.0);
    let map = map::Map::empty(256, 256).unwrap();
    let mut fight = Fight::new(Setup::new(stage.scenario, stage.tables, map).start().unwrap());
    let post = fight.the("post");
    (0..280).for_each(|_| fight.apply(post, post, "more"));
    fight.until(2, |it| times_capped(it, Cap::Units) > 0);
    assert_eq!(fight.world().query::<&Summoned>().count(), limits::SUMMONED as usize + 1);
}

#[test]
fn a_healer_in_a_crowd_comes_to_the_one_who_is_hurt() {
    let mut stage = Stage::new(
        "effects mend: type=heal, amount=500
        skills mend: aim=unit, range=80, total=0.1, filter=allies, effects=mend
        skills glare: aim=unit, range=5, cooldown=99
        characters nurse: kind=tower, health=9, attack=glare, skills=mend
        characters pole: kind=tower, health=1000",
    );
    stage.put("nurse", RED, 5.5, 5.5);
    stage.put("post", BLUE, 5.5, 9.5);
    stage.put("pole", RED, 40.0, 40.0).count = 700;
    let mut fight = stage.start();
    let hurt = [0, 1, 2, 699].map(|place| fight.all("pole")[place]);
    hurt.iter().for_each(|&it| fight.world_mut().get_mut::<Health>(it).unwrap().current = 500);
    fight.until(300, |it| hurt.iter().all(|&pole| it.health(pole) == 1000));
}

#[test]
fn a_bullet_finds_an_enemy_in_a_pile_of_either_side_or_beside_it() {
    for (team, y) in [(RED, 5.0), (BLUE, 5.0), (BLUE, 5.9)] {
        let mut stage = Stage::new(
            "effects shot: type=bullet, speed=60, distance=20, radius=0.05, effects=hit
            characters pole: kind=tower, health=1000, radius=0.2",
        );
        stage.put("post", RED, 5.5, 5.0);
        let pile = stage.put("pole", team, 15.5, y);
        (pile.count, pile.spacing) = (600, 0.001);
        stage.put("pole", BLUE, 15.5, 5.0);
        let mut fight = stage.start();
        fight.apply(fight.the("post"), fight.all("pole")[600], "shot");
        fight.run(20);
        assert_eq!(fight.statistics().hits, 1, "{team:?} at {y}");
    }
}

#[test]
fn a_search_for_enemies_asks_only_for_the_other_teams_that_exist() {
    let mut stage = Stage::new("");
    stage.put("post", RED, 5.5, 5.5);
    let fight = stage.start();
    let (post, book) = (fight.the("post"), Rulebook::of(fight.world()).unwrap());
    let side = Side::of(post, fight.world().get(post).unwrap());
    assert_eq!(book.alliances().mask(side, Filter::Enemies, 1), crowd::Filter::new(0b110, 1));
}
