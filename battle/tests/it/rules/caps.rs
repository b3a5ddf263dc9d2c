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
