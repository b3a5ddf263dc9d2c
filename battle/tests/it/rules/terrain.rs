use super::stage::*;

/// Water, forest, a hedge that stops only shots, and those who meet on them.
fn land() -> Stage {
    Stage::new(
        "terrain w: stops=walkers
        terrain f: stops=sight, speed=0.5
        terrain h: stops=shots
        effects arrow: type=bullet, effects=hit, speed=20, distance=12
        skills shoot: aim=unit, range=8, total=0.5, effects=arrow
        skills hack: aim=unit, range=1, total=0.5, effects=hit, reaches=ground
        skills flak: aim=direction, range=8, effects=arrow, reaches=air
        characters archer: kind=tower, health=100, attack=shoot, sight=10
        characters axeman: kind=monster, health=100, attack=hack
        characters gunner: kind=hero, health=100, attack=flak
        characters kite: kind=hero, health=1000, flies=yes, revive=0.1
        characters moth: kind=monster, health=100, flies=yes
        characters hawk: kind=monster, health=100, attack=shoot, sight=10, flies=yes, targets=hero|building
        characters hut: kind=building, health=1000, radius=1.5",
    )
}

/// Whether a shooter hurts a target 7 cells off, with a band of terrain over these columns.
fn is_hurt(shooter: &str, target: &str, terrain: u8, columns: std::ops::Range<usize>) -> bool {
    let mut stage = land();
    stage.band(terrain, columns);
    stage.put(shooter, RED, 10.5, 5.5);
    stage.put(target, BLUE, 17.5, 6.5);
    let mut fight = stage.start();
    fight.run(90);
    fight.health(fight.the(target)) < 1000
}

#[test]
fn water_stops_no_shot_and_cover_protects_all_but_its_edge() {
    assert!(is_hurt("archer", "post", b'w', 12..16));
    for cover in [b'f', b'h'] {
        assert!(!is_hurt("archer", "post", cover, 13..15));
        assert!(!is_hurt("archer", "post", cover, 14..20));
        assert!(is_hurt("archer", "post", cover, 17..20));
        assert!(is_hurt("archer", "post", cover, 5..11));
    }
}

#[test]
fn nothing_on_the_ground_stops_a_shot_from_a_flyer_or_at_one() {
    for terrain in [b'f', b'h', b'#'] {
        assert!(is_hurt("archer", "kite", terrain, 13..20));
        assert!(is_hurt("hawk", "post", terrain, 9..15));
        assert!(is_hurt("hawk", "hut", terrain, 9..15));
    }
}

#[test]
fn a_skill_touches_and_chases_only_what_it_reaches() {
    let mut stage = land();
    stage.put("axeman", RED, 10.5, 20.5);
    stage.put("kite", BLUE, 11.0, 20.5);
    stage.put("post", BLUE, 14.5, 20.5);
    stage.seat("gunner", 30.5, 5.5);
    stage.put("dummy", BLUE, 33.5, 5.5);
    stage.put("moth", BLUE, 35.5, 5.5);
    let mut fight = stage.start();
    assert_eq!(fight.send(Command::Attack(Target::Ahead)), None);
    fight.run(120);
    assert!(fight.healths("post")[0] < 1000);
    assert_eq!(["kite", "dummy", "moth"].map(|it| fight.healths(it)[0]), [1000, 1000, 90]);
}

#[test]
fn a_flyer_crosses_water_walls_and_forest_at_full_speed_while_a_walker_stays_ashore() {
    let mut stage = land();
    [(b'f', 12..15), (b'w', 15..18), (b'#', 18..19)]
        .into_iter()
        .for_each(|it| stage.band(it.0, it.1));
    stage.put("moth", RED, 10.5, 5.5).march = Some([22.5, 5.5]);
    stage.put("axeman", RED, 10.5, 25.5).march = Some([22.5, 25.5]);
    let mut fight = stage.start();
    for _ in 0..200 {
        let before = invariants::Snapshot::of(&fight);
        fight.run(1);
        invariants::check_step(&before, &fight).unwrap();
    }
    let [moth, axeman] = ["moth", "axeman"].map(|it| fight.at(fight.the(it)).x);
    assert!((20.0..20.6).contains(&moth) && (14.0..15.0).contains(&axeman), "{moth}, {axeman}");
}

#[test]
fn flyers_keep_apart_only_from_each_other() {
    let mut stage = land();
    for character in ["dummy", "moth", "hawk"] {
        stage.put(character, RED, 10.5, 5.5);
    }
    let mut fight = stage.start();
    fight.run(60);
    assert_near(fight.at(fight.the("dummy")), 10.5, 5.5);
    assert!(fight.at(fight.the("moth")).distance(fight.at(fight.the("hawk"))) > 0.75);
}

#[test]
fn a_flyer_is_born_teleported_and_revived_over_water_and_lands_if_its_row_grounds_it() {
    let mut stage = land();
    stage.band(b'w', 10..30);
    stage.put("kite", RED, 15.5, 5.5);
    let mut fight = stage.start();
    let kite = fight.the("kite");
    assert_eq!(teleport(fight.world_mut(), kite, Vec2::new(25.5, 5.5)), Ok(Vec2::new(25.5, 5.5)));
    fight.hurt(kite, kite, 5000);
    fight.run(20);
    assert_near(fight.at(kite), 15.5, 5.5);

    let (save, row) = (fight.world().save().unwrap(), stage.character("kite"));
    (stage.tables.characters[row].flies, stage.scenario.spawns[0].at) = (false, [1.5, 1.5]);
    let mut grounded = stage.start();
    grounded.load(&save).unwrap();
    assert!(grounded.at(kite).x < 10.0);
}

#[test]
fn a_terrain_row_from_code_is_checked() {
    let mut stage = land();
    stage.tables.terrain[TerrainId(1)].speed = f32::NAN;
    let problem = stage.build().err().unwrap().to_string();
    assert!(problem.contains("terrain, row `f`, column `speed`"), "{problem}");
}

#[test]
fn a_games_own_sheet_called_terrain_is_left_alone() {
    let files =
        [("characters.csv", "id,kind,health\na,hero,1"), ("terrain.csv", "id,speed\nmud,70")];
    let read = TableFiles::from_bytes(files.map(|(name, text)| (name, text.as_bytes()))).unwrap();
    assert!(read.tables.terrain.is_empty());
    assert!(read.warnings.to_string().contains("has no column `stops`"));
}

#[test]
fn rows_that_differ_only_in_which_fields_they_have_get_different_digests() {
    let digest = |flies, attack| {
        let mut stage = land();
        let moth = stage.character("moth");
        (stage.tables.characters[moth].flies, stage.tables.characters[moth].attack) =
            (flies, attack);
        stage.tables.digest()
    };
    assert_ne!(digest(true, None), digest(false, Some(SkillId(0))));
}

#[test]
fn a_bullet_with_more_range_gets_no_deeper_into_cover() {
    let mut stage = Stage::new(
        "terrain h: stops=shots
        buffs far: duration=permanent, modifiers=range +6
        effects arrow: type=bullet, effects=hit, speed=20, distance=12
        skills loose: aim=direction, range=8, effects=arrow
        characters bowman: kind=hero, health=100, attack=loose, buffs=far",
    );
    stage.band(b'h', 13..16);
    stage.seat("bowman", 10.5, 5.5);
    stage.put("dummy", BLUE, 18.5, 5.5);
    let mut fight = stage.start();
    fight.run(2);
    assert_eq!(fight.send(Command::Attack(Target::Ahead)), None);
    fight.run(60);
    assert_eq!((fight.statistics().bullets, fight.healths("dummy")[0]), (1, 1000));
}

#[test]
fn a_scripted_hero_shoots_across_water_with_all_its_range_and_leaves_the_hidden_alone() {
    let mut stage = Stage::new(
        "terrain w: stops=walkers
        buffs far: duration=permanent, modifiers=range +5|sight +5
        skills zap: aim=unit, range=4, total=0.5, effects=hit
        characters mage: kind=hero, health=100, speed=4, attack=zap, buffs=far
        characters lurker: kind=monster, health=100, stealth=yes",
    );
    stage.scenario.fog = true;
    stage.band(b'w', 11..18);
    stage.seat("mage", 10.5, 5.5);
    stage.put("lurker", BLUE, 8.5, 5.5);
    stage.put("dummy", BLUE, 18.5, 5.5);
    let mut battle = stage.build().unwrap();
    let players = ScriptedPlayers::new(&battle);
    for _ in 0..90 {
        battle.step(&players.inputs(&battle)).unwrap();
    }
    let fight = Fight::new(battle);
    assert!(fight.healths("dummy")[0] < 1000);
    assert_eq!(fight.healths("lurker"), [100]);
}
