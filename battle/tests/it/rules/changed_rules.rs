//! Loading a save after the designer has changed the tables, the scenario or the map.

use super::stage::*;

/// A fight of `rows` with one unit of each of `characters`, the first of them a player's hero.
fn stage(rows: &str, characters: &[&str]) -> Stage {
    let mut stage = Stage::new(rows);
    stage.seat(characters[0], 10.5, 10.5);
    for (place, character) in (2..).zip(&characters[1..]) {
        stage.put(character, BLUE, 10.0 * place as f32 + 0.5, 40.5);
    }
    stage
}

fn continued(old: &Fight, stage: &Stage) -> Fight {
    let mut fight = stage.start();
    fight.load(&old.world().save().unwrap()).unwrap();
    fight
}

#[test]
fn an_unused_row_may_go_and_one_in_use_is_refused_by_name_unless_it_was_renamed() {
    let mut old = stage(
        "characters elf: kind=monster, health=5\ncharacters imp: kind=monster, health=7",
        &["post", "imp"],
    )
    .start();
    old.run(2);
    let mut fight = continued(&old, &stage("characters imp: kind=monster, health=7", &["post"]));
    fight.run(2);
    assert_eq!(fight.healths("imp"), [7]);

    let mut renamed = stage("characters fiend: kind=monster, health=7", &["post"]);
    let mut fight = renamed.start();
    let (before, save) = (fight.world().checksum(), old.world().save().unwrap());
    let refusal = fight.load(&save).unwrap_err().to_string();
    assert!(refusal.contains("`imp`") && refusal.contains("characters"), "{refusal}");
    assert_eq!(fight.world().checksum(), before);

    let fiend = renamed.character("fiend");
    renamed.tables.characters[fiend].was = vec!["imp".into()];
    assert_eq!(continued(&old, &renamed).healths("fiend"), [7]);
}

#[test]
fn a_unit_whose_kind_has_changed_is_refused_by_name() {
    let old = stage("characters imp: kind=monster, health=7", &["post", "imp"]).start();
    let mut fight = stage("characters imp: kind=building, health=7", &["post"]).start();
    let refusal = fight.load(&old.world().save().unwrap()).unwrap_err().to_string();
    assert!(refusal.ends_with("the kind monster as `imp`, whose kind is building"), "{refusal}");
}

#[test]
fn a_loaded_unit_has_the_new_numbers_and_its_share_of_health() {
    let rows = |numbers| {
        format!(
            "buffs might: duration=9, modifiers=power +10\ncharacters elf: kind=hero, {numbers}"
        )
    };
    let mut old = stage(&rows("health=100, speed=3, power=5, radius=0.4"), &["elf"]).start();
    let elf = old.the("elf");
    old.hurt(elf, elf, 25);
    old.buff(elf, elf, "might");
    old.run(2);

    let mut fight =
        continued(&old, &stage(&rows("health=400, speed=6, power=8, radius=1"), &["elf"]));
    let unit = fight.view(elf);
    assert_eq!((unit.health().current, unit.health().max), (300, 400));
    assert_eq!((unit.stats().power, unit.radius()), (18, 1.0));
    fight.send(Command::Move(EAST));
    fight.run(59);
    assert_near(fight.at(elf), 16.5, 10.5);
}

#[test]
fn a_cooldown_stays_with_its_skill_and_a_monster_that_gains_one_uses_it() {
    let rows = |elf, imp| {
        format!(
            "skills shout: aim=self, cooldown=10
            skills wave: aim=self, cooldown=20
            skills spit: aim=unit, range=60, effects=hit
            characters elf: kind=hero, health=9, skills={elf}
            characters imp: kind=monster, health=9, sight=60, attack=jab, skills={imp}"
        )
    };
    let mut old = stage(&rows("shout|wave", ""), &["elf", "imp"]).start();
    assert_eq!(old.cast(0, Target::Ahead), None);
    old.run(5);
    let elf = old.the("elf");
    let left = old.view(elf).cooldown(0);

    let mut fight = continued(&old, &stage(&rows("wave|shout", "spit"), &["elf"]));
    assert!(left > 9.0);
    assert_eq!([0, 1].map(|slot| fight.view(elf).cooldown(slot)), [0.0, left]);
    fight.run(40);
    assert!(fight.casts(fight.the("imp")).contains(&"spit"));
}

#[test]
fn a_buff_that_has_lost_its_period_stops_and_an_item_moves_to_its_new_slot() {
    let start = |buff, slot| {
        let rows = format!(
            "buffs rot: duration=9{buff}\nitems charm: price=1, slot={slot}, modifiers=power +1"
        );
        let mut stage = stage(&rows, &["post"]);
        stage.scenario.players.seats[0].items = vec![stage.tables.items.find("charm").unwrap()];
        stage
    };
    let mut old = start(", period=1, pulse=hit", "ring").start();
    let post = old.the("post");
    old.buff(post, post, "rot");
    old.run(2);

    let mut fight = continued(&old, &start("", "gem"));
    fight.run(90);
    let inventory = fight.view(post).inventory().unwrap();
    assert_eq!([Slot::Ring, Slot::Gem].map(|slot| inventory.worn(slot).is_some()), [false, true]);
    assert_eq!((fight.health(post), fight.buffs(post)), (1000, vec![("rot", 1)]));
}

#[test]
fn teams_groups_objectives_and_deaths_are_matched_by_name() {
    let start = |teams: [&str; 3], groups: &[&str], rows: &str, is_reversed: bool| {
        let mut stage = Stage::new(rows);
        stage.scenario.teams.iter_mut().zip(teams).for_each(|(team, name)| team.name = name.into());
        stage.scenario.groups = groups.iter().map(|&name| name.into()).collect();
        let horde = TeamId(teams.iter().position(|&it| it == "horde").unwrap() as u8);
        let camp = GroupId(groups.iter().position(|&it| it == "camp").unwrap() as u16);
        stage.put("imp", horde, 20.5, 20.5).group = Some(camp);
        stage.put("imp", horde, 24.5, 20.5).group = Some(camp);
        let character = stage.character("imp");
        let goals = [
            ("one imp", Condition::Killed { character, count: 1 }),
            ("both imps", Condition::Killed { character, count: 2 }),
            ("the camp", Condition::GroupDead(camp)),
            ("the horde", Condition::TeamDead(horde)),
        ];
        for (name, when) in goals {
            let mut objective = Objective::default();
            (objective.name, objective.when) = (name.into(), when);
            stage.scenario.objectives.push(objective);
        }
        if is_reversed {
            stage.scenario.objectives.reverse();
        }
        stage
    };
    let mut old = start(
        ["party", "horde", "folk"],
        &["camp"],
        "characters imp: kind=monster, health=7",
        false,
    )
    .start();
    let imps = old.all("imp");
    old.hurt(imps[0], imps[0], 99);
    old.run(2);

    let rows = "characters elf: kind=monster, health=5\ncharacters imp: kind=monster, health=7";
    let mut fight =
        continued(&old, &start(["folk", "party", "horde"], &["den", "camp"], rows, true));
    let met = |fight: &Fight| fight.objectives().map(|it| it.1).collect::<Vec<_>>();
    fight.run(2);
    let survivor = fight.view(imps[1]);
    assert_eq!((survivor.team(), survivor.group()), (TeamId(2), Some(GroupId(1))));
    assert_eq!(fight.world().get::<crowd::Body>(imps[1]).unwrap().team, 2);
    assert_eq!(met(&fight), [false, false, false, true]);
    fight.hurt(imps[1], imps[1], 99);
    fight.run(2);
    assert_eq!(met(&fight), [true; 4]);
}

#[test]
fn a_games_own_components_follow_their_rows() {
    #[derive(Component, Debug, PartialEq)]
    struct Bounty(Vec<CharacterId>, #[retick(serde)] Option<CharacterId>);
    let bounty = |stage: &Stage| Bounty(vec![stage.character("imp")], Some(stage.character("elf")));

    let first = stage(
        "characters elf: kind=monster, health=5\ncharacters imp: kind=monster, health=7",
        &["post"],
    );
    let second = stage(
        "characters imp: kind=monster, health=7\ncharacters elf: kind=monster, health=5",
        &["post"],
    );
    let (mut old, mut fight) = (first.start(), second.start());
    let notice = old.world_mut().spawn(bounty(&first));
    fight.world_mut().register::<Bounty>().unwrap();
    fight.world_mut().load(&old.world().save().unwrap()).unwrap();
    assert_eq!(fight.world().get(notice), Some(&bounty(&second)));
}

#[test]
fn a_system_that_reads_events_needs_no_preparing_for_a_load() {
    let start = || {
        let mut fight = stage("", &["post", "orc"]).start();
        let count =
            |events: EventReader<Happened>, mut seen: Local<u32>| *seen += events.len() as u32;
        fight.schedule_mut().add("count", count).unwrap();
        fight
    };
    let mut old = start();
    old.run(3);
    let (save, mut direct, mut as_game) = (old.world().save().unwrap(), start(), start());
    direct.load(&save).unwrap();
    retick_rewind::Game::world_mut(&mut *as_game).load(&save).unwrap();
    assert_eq!([direct, as_game].map(|it| it.world().checksum()), [old.world().checksum(); 2]);
}

#[test]
fn a_unit_in_a_new_wall_is_moved_out_with_a_warning() {
    let mut new = stage("", &["post"]);
    let old = new.start();
    new.scenario.players.seats[0].hero.at = [30.5, 30.5];
    new.wall(10, 0..20);
    let mut fight = new.start();
    fight.world_mut().load(&old.world().save().unwrap()).unwrap();
    let at = fight.at(fight.the("post"));
    assert!(
        fight.map().walls().fits(at, 0.4) && at.distance(Vec2::new(10.5, 10.5)) < 1.1,
        "{at:?}"
    );
    assert!(fight.world().load_warnings()[0].ends_with("out of walls: 1"));
}
