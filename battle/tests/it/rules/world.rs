use super::stage::*;

#[test]
fn the_living_can_be_listed_by_character_kind_group_radius_and_polygon() {
    let mut stage = Stage::new("");
    stage.put("post", RED, 5.5, 5.5);
    for x in [10.5, 12.5, 14.5] {
        stage.put("dummy", BLUE, x, 30.5).group = Some(GroupId(1));
    }
    stage.put("orc", BLUE, 12.5, 33.5);
    let mut fight = stage.start();
    fight.hurt(fight.the("post"), fight.all("dummy")[2], 1000);
    fight.run(1);
    let places = |units: Units| units.map(|unit| unit.position().to_array()).collect::<Vec<_>>();
    let (first, second, orc) = ([10.5, 30.5], [12.5, 30.5], [12.5, 33.5]);
    assert_eq!(places(fight.units().of_character(stage.character("orc"))), [orc]);
    assert_eq!(places(fight.units().of_kind(Kind::Hero)), [[5.5, 5.5]]);
    assert_eq!(places(fight.units().in_group(GroupId(1))), [first, second]);
    assert_eq!(places(fight.units().within(Vec2::new(13.5, 31.5), 2.5)), [second, orc]);
    let triangle = [[9., 30.], [11., 30.], [14., 36.]].map(Vec2::from);
    assert_eq!(places(fight.units().inside(&triangle)), [first, orc]);
}

#[test]
fn a_unit_has_its_characters_name_job_and_sex_unless_its_spawn_gives_others() {
    let mut stage =
        Stage::new("characters smith: kind=npc, health=1, name=Smith, job=forger, sex=male");
    stage.put("smith", RED, 5.5, 5.5);
    let named = stage.put("smith", RED, 9.5, 5.5);
    (named.nickname, named.job, named.sex) =
        (Some("铁匠".into()), Some("cook".into()), Some(Sex::Female));
    let fight = stage.start();
    let smiths = fight.all("smith").into_iter().map(|smith| fight.view(smith));
    let found: Vec<_> = smiths.map(|it| (it.nickname(), it.job(), it.sex())).collect();
    assert_eq!(found, [("Smith", "forger", Sex::Male), ("铁匠", "cook", Sex::Female)]);
}

#[test]
fn allies_do_not_fight_whichever_of_them_lists_the_other() {
    let mut stage = Stage::new("");
    stage.scenario.teams[0].allies.push(GREEN);
    stage.put("post", RED, 5.5, 5.5);
    stage.put("orc", GREEN, 6.5, 5.5);
    stage.put("dummy", BLUE, 40.5, 5.5);
    let mut fight = stage.start();
    fight.run(60);
    let (post, orc, dummy) = (fight.the("post"), fight.the("orc"), fight.the("dummy"));
    assert_eq!(fight.health(post), 1000);
    assert!(!fight.are_enemies(orc, post) && fight.are_enemies(orc, dummy));
}

#[test]
fn a_squad_does_not_spill_through_a_wall() {
    let mut stage = Stage::new("");
    stage.wall(4, 0..64);
    stage.put("dummy", RED, 3.5, 30.5).count = 60;
    let fight = stage.start();
    assert_eq!(fight.units().filter(|unit| unit.position().x < 4.0).count(), 60);
}

#[test]
fn the_pipeline_runs_in_the_documented_order() {
    let fight = Stage::new("").start();
    let page = include_str!("../../../../docs/battle.md");
    let table = page.split("## The pipeline").nth(1).unwrap().split("\n## ").next().unwrap();
    let rows = table.lines().filter(|line| line.starts_with('|')).skip(2);
    let documented: Vec<_> = rows.map(|row| row.split('`').nth_back(1).unwrap()).collect();
    let systems: Vec<_> = fight.schedule().systems().map(|it| it.name().to_owned()).collect();
    assert_eq!(systems, documented);
}

#[test]
fn values_made_in_code_are_checked_and_the_cause_is_named() {
    type Spoil = fn(&mut Stage);
    let cases: [(Spoil, &str); 7] = [
        (
            |it| it.tables.characters[CharacterId(2)].speed = f32::NAN,
            "characters, row `orc`, column `speed`: NaN is out of range; it must be from 0 to 16384",
        ),
        (
            |it| it.tables.skills[SkillId(0)].combo = Some(SkillId(7)),
            "skills, row `jab`, column `combo`: refers to number 7 of 1",
        ),
        (
            |it| {
                let mut bullet = BulletSpec::default();
                bullet.effects.push(EffectId(0));
                it.tables.effects[EffectId(0)].effect = Effect::Bullet(bullet);
            },
            "effects, row `hit`, column `effects`: is a cycle: hit → hit",
        ),
        (|it| it.scenario.tick_rate = 0, "tick_rate: 0 is out of range; it must be from 1 to 240"),
        (|it| _ = it.put("orc", TeamId(3), 1.5, 1.5), "spawn 1, team: refers to number 3 of 3"),
        (|it| _ = it.put("orc", RED, 9.5, 1.5), "spawn 1, at: [9.5, 1.5] is in a wall"),
        (|it| it.put("orc", RED, 1.5, 1.5).count = 5000, "has room for 4032 units"),
    ];
    for (spoil, message) in cases {
        let mut stage = Stage::new("");
        stage.wall(9, 0..64);
        spoil(&mut stage);
        let error = stage.build().err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_refused_spawn_changes_nothing() {
    let stage = Stage::new("");
    let mut fight = stage.start();
    let before = fight.world().checksum();
    assert!(spawn(fight.world_mut(), &stage.spawn("orc", RED, 64.5, 1.5)).is_err());
    assert_eq!(fight.world().checksum(), before);
    assert!(matches!(spawn(&mut World::new(), &Spawn::default()), Err(BattleError::NotABattle)));
    assert_eq!(
        spawn(fight.world_mut(), &stage.spawn("orc", RED, 1.5, 1.5)).unwrap(),
        fight.all("orc")
    );
}

#[test]
fn other_tables_are_other_rules() {
    let mut stage = Stage::new("");
    let before = stage.start().rules();
    assert_eq!(stage.start().rules(), before);
    stage.tables.characters[CharacterId(0)].extra.insert("x_luck", "1");
    assert!(before.differences(&stage.start().rules()).join(" ").contains("Tables"));
}

#[test]
fn a_unit_too_wide_for_its_room_is_refused_and_not_put_in_the_next() {
    let mut stage = Stage::new("characters giant: kind=monster, health=9, radius=3");
    stage.wall(4, 0..64);
    stage.put("giant", BLUE, 5.5, 20.5);
    assert!(stage.build().is_ok());
    stage.put("giant", BLUE, 2.5, 20.5);
    let error = stage.build().err().unwrap().to_string();
    assert!(
        error.contains("spawn 2, at: `giant`, of radius 3, has no room at [2.5, 20.5]"),
        "{error}"
    );
}
