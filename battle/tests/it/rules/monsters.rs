use super::stage::*;

const ROWS: &str = "
    buffs stun: duration=1, statuses=stun
    buffs taunt: duration=2, statuses=taunt
    skills flurry: aim=unit, range=1, wind_up=0.2, total=0.5, effects=hit, combo=jab
    skills snipe: aim=unit, range=5, wind_up=0.2, total=0.5, effects=hit
    characters guard: kind=monster, health=100, attack=flurry, speed=6, home_radius=5
    characters turret: kind=tower, health=100, attack=snipe, sight=9
    characters giant: kind=hero, health=1000, radius=2
    characters hut: kind=building, health=30, radius=1.5
    characters sapper: kind=monster, health=9, attack=jab, targets=building";

/// A blue monster at (20.5, 20.5), and a red post at each offset from it.
fn lair(monster: &str, posts: &[(f32, f32)]) -> Stage {
    let mut stage = Stage::new(ROWS);
    stage.put(monster, BLUE, 20.5, 20.5);
    posts.iter().for_each(|&(x, y)| _ = stage.put("post", RED, 20.5 + x, 20.5 + y));
    stage
}

fn doing(fight: &Fight, unit: Entity) -> (Task, Option<Entity>) {
    (fight.view(unit).task(), fight.view(unit).target())
}

fn grudge(fight: &Fight, unit: Entity) -> Option<Entity> {
    fight.world().get::<Mind>(unit).unwrap().grudge()
}

#[test]
fn a_monster_sees_an_enemy_within_a_turn_walks_up_and_strikes_at_its_attacks_pace() {
    let mut fight = lair("orc", &[(5.4, 0.)]).start();
    let (orc, post) = (fight.the("orc"), fight.the("post"));
    fight.until(16, |fight| doing(fight, orc) == (Task::Enemy, Some(post)));
    assert_eq!(fight.view(orc).animation().clip, Clip::Walk);
    fight.run(200);
    let hits = fight.hits(post);
    assert!(hits.len() >= 5 && hits.windows(2).all(|pair| pair[1].0 - pair[0].0 == 30), "{hits:?}");
    assert_eq!(fight.view(orc).facing().x.round(), 1.0);
}

#[test]
fn by_default_a_monster_goes_only_for_heroes_and_legions_that_it_can_see() {
    let mut stage = lair("orc", &[(6.1, 0.), (-3., 0.)]);
    stage.wall(19, 0..64);
    stage.put("dummy", RED, 22.5, 22.5);
    stage.put("post", BLUE, 22.5, 18.5);
    let mut fight = stage.start();
    fight.run(60);
    assert_eq!(doing(&fight, fight.the("orc")), (Task::Idle, None));
    assert_near(fight.at(fight.the("orc")), 20.5, 20.5);
}

#[test]
fn an_enemy_is_remembered_between_looks() {
    let mut fight = lair("orc", &[(5.9, 0.), (0., 30.)]).start();
    let (orc, posts) = (fight.the("orc"), fight.all("post"));
    fight.until(16, |fight| fight.view(orc).target() == Some(posts[0]));
    fight.teleport(posts[1], 20.5, 22.5);
    fight.run(15);
    assert_eq!(fight.view(orc).target(), Some(posts[0]));
    fight.run(1);
    assert_eq!(fight.view(orc).target(), Some(posts[1]));
}

#[test]
fn an_enemy_within_reach_comes_before_one_whose_centre_is_nearer() {
    let mut stage = lair("orc", &[(2., 0.)]);
    stage.put("giant", RED, 17.6, 20.5);
    let mut fight = stage.start();
    fight.run(16);
    assert_eq!(fight.view(fight.the("orc")).target(), Some(fight.the("giant")));
}

#[test]
fn the_stunned_and_those_with_no_attack_do_nothing() {
    let mut stage = lair("orc", &[(3., 0.)]);
    stage.put("dummy", BLUE, 23.5, 23.5);
    let mut fight = stage.start();
    let (orc, dummy, post) = (fight.the("orc"), fight.the("dummy"), fight.the("post"));
    fight.buff(post, orc, "stun");
    fight.hurt(post, dummy, 1);
    fight.run(60);
    assert_eq!((fight.view(orc).task(), fight.view(dummy).task()), (Task::Stunned, Task::Harmless));
    assert_eq!((fight.at(orc), fight.at(dummy)), (Vec2::splat(20.5), Vec2::splat(23.5)));
    assert_eq!(fight.view(orc).animation().clip, Clip::Stunned);
    fight.run(2);
    assert_eq!(doing(&fight, orc), (Task::Enemy, Some(post)));
}

#[test]
fn a_monster_hit_on_its_way_home_gets_home_and_resets() {
    let mut fight = lair("guard", &[(20., 0.)]).start();
    let (guard, post) = (fight.the("guard"), fight.the("post"));
    fight.hurt(post, guard, 30);
    fight.until(60, |fight| fight.view(guard).task() == Task::GoHome);
    // It turned in the first step that found it past 25.5, and has walked 0.1 back.
    assert!((25.39..25.51).contains(&fight.at(guard).x), "{:?}", fight.at(guard));
    fight.teleport(post, 26.5, 21.5);
    fight.buff(post, guard, "taunt");
    for _ in 0..30 {
        fight.hurt(post, guard, 1);
        fight.run(1);
        assert_eq!((doing(&fight, guard), grudge(&fight, guard)), ((Task::GoHome, None), None));
    }
    assert_eq!(fight.health(guard), 40);
    fight.teleport(post, 40.5, 20.5);
    fight.until(20, |fight| fight.health(guard) == 100);
    assert!(fight.at(guard).distance(Vec2::splat(20.5)) <= 1.0 && fight.buffs(guard).is_empty());
}

#[test]
fn straying_too_far_breaks_off_an_attack_and_forgets_its_combo() {
    let mut fight = lair("guard", &[(1., 0.)]).start();
    let (guard, post) = (fight.the("guard"), fight.the("post"));
    fight.until(20, |fight| fight.view(guard).task() == Task::Attack);
    fight.teleport(guard, 30.5, 20.5);
    fight.teleport(post, 31.5, 20.5);
    fight.run(60);
    assert_eq!((fight.casts(guard), fight.health(post)), (vec!["flurry"], 1000));
}

#[test]
fn an_attack_and_its_combo_are_finished_before_a_taunt_which_comes_before_an_enemy_in_sight() {
    let mut fight = lair("guard", &[(1., 0.), (-4., 0.)]).start();
    let (guard, posts) = (fight.the("guard"), fight.all("post"));
    fight.until(20, |fight| fight.view(guard).task() == Task::Attack);
    fight.buff(posts[1], guard, "taunt");
    let mut tasks = Vec::new();
    for _ in 0..70 {
        fight.run(1);
        tasks.push(doing(&fight, guard));
    }
    tasks.dedup();
    let [near, far] = [Some(posts[0]), Some(posts[1])];
    assert_eq!(tasks, [(Task::Attack, near), (Task::Combo, near), (Task::Taunt, far)]);
}

#[test]
fn a_grudge_is_followed_out_of_sight_until_the_attacker_dies() {
    let mut fight = lair("orc", &[(30., 0.)]).start();
    let (orc, post) = (fight.the("orc"), fight.the("post"));
    fight.hurt(post, orc, 1);
    fight.run(60);
    assert_eq!(doing(&fight, orc), (Task::Grudge, Some(post)));
    assert_near(fight.at(orc), 26.5, 20.5);
    fight.hurt(orc, post, 1000);
    fight.run(1);
    assert_eq!((doing(&fight, orc), grudge(&fight, orc)), ((Task::Idle, None), None));
    fight.run(90);
    assert!(fight.at(orc).distance(Vec2::splat(20.5)) <= 1.0, "it goes back to its post");
}

#[test]
fn an_enemy_in_sight_an_attack_and_a_combo_each_clear_the_grudge() {
    let mut fight = lair("guard", &[(4., 0.), (-15., 0.)]).start();
    let (guard, sniper) = (fight.the("guard"), fight.all("post")[1]);
    for task in [Task::Enemy, Task::Attack, Task::Combo] {
        fight.until(60, |fight| fight.view(guard).task() == task);
        fight.hurt(sniper, guard, 1);
        fight.run(1);
        assert_eq!((fight.view(guard).task(), grudge(&fight, guard)), (task, None));
    }
}

#[test]
fn only_mates_of_its_group_help_and_only_if_they_have_no_fight_of_their_own() {
    let mut stage = Stage::new(ROWS);
    for (place, group) in [Some(0), Some(0), Some(0), Some(1), None, None].into_iter().enumerate() {
        stage.put("orc", BLUE, 10.5, 10.5 + 2.0 * place as f32).group = group.map(GroupId);
    }
    for y in [40.5, 50.5] {
        stage.put("post", RED, 50.5, y);
    }
    let mut fight = stage.start();
    let (orcs, posts) = (fight.all("orc"), fight.all("post"));
    fight.hurt(posts[0], orcs[1], 1);
    fight.hurt(posts[1], orcs[2], 1);
    fight.hurt(posts[1], orcs[4], 1);
    fight.run(1);
    let tasks: Vec<_> = orcs.iter().map(|&orc| fight.view(orc).task()).collect();
    use Task::{Grudge, Help, Idle};
    assert_eq!(tasks, [Help, Grudge, Grudge, Idle, Grudge, Idle]);
    assert_eq!(fight.view(orcs[0]).target(), Some(posts[0]));
}

#[test]
fn a_tower_strikes_what_is_in_range_and_never_moves() {
    let mut fight = lair("turret", &[(8., 0.)]).start();
    let (turret, post) = (fight.the("turret"), fight.the("post"));
    fight.run(60);
    assert_eq!((fight.health(post), fight.at(turret)), (1000, Vec2::splat(20.5)));
    fight.teleport(post, 25.5, 20.5);
    fight.run(12);
    assert_eq!(fight.hits(post), [(72, 10)]);
}

#[test]
fn a_monster_walks_up_to_a_building_and_breaks_it() {
    let mut stage = lair("sapper", &[]);
    stage.put("hut", RED, 24.5, 24.5);
    let mut fight = stage.start();
    fight.until(240, |fight| fight.all("hut").is_empty());
}

#[test]
fn a_marching_squad_goes_round_a_wall_fights_what_it_meets_and_settles_at_its_goal() {
    let mut stage = Stage::new("characters scout: kind=hero, health=30");
    stage.wall(25, 0..40);
    let squad = stage.put("orc", BLUE, 10.5, 20.5);
    (squad.count, squad.march) = (12, Some([40.5, 20.5]));
    stage.put("scout", RED, 28.5, 43.5);
    let mut fight = stage.start();
    fight.run(900);
    assert!(fight.all("scout").is_empty());
    assert_eq!(fight.units().within(Vec2::new(40.5, 20.5), 4.0).count(), 12);
}

#[test]
fn a_boss_changes_skills_at_its_thresholds_and_starts_over_at_home() {
    let mut stage = Stage::new(
        "skills first: aim=unit, range=5, cooldown=99
        skills second: aim=unit, range=5, cooldown=99
        skills third: aim=unit, range=5, cooldown=99
        skills glare: aim=unit, range=5, cooldown=99
        characters boss: kind=monster, health=100, home_radius=9, attack=glare, skills=first, phases=50%: second | 20%: third",
    );
    stage.put("boss", BLUE, 20.5, 20.5);
    stage.put("post", RED, 23.5, 20.5);
    let mut fight = stage.start();
    let (boss, post) = (fight.the("boss"), fight.the("post"));
    for damage in [49, 1, 29, 1] {
        fight.hurt(post, boss, damage);
        fight.run(20);
    }
    assert_eq!(fight.casts(boss), ["first", "glare", "second", "third"]);
    assert_eq!(fight.steps(|it| matches!(it, Happened::PhaseChanged { .. })), [21, 61]);
    fight.teleport(boss, 10.5, 20.5);
    fight.run(240);
    assert_eq!(fight.casts(boss)[4..], ["first"]);
}

#[test]
fn a_healer_picks_the_ally_that_is_worst_off_and_nobody_who_is_whole() {
    let mut stage = Stage::new(
        "effects cure: type=heal, amount=1000
        skills mend: aim=unit, range=5, filter=allies, effects=cure
        skills glare: aim=unit, range=5, cooldown=99
        characters priest: kind=monster, health=9, attack=glare, skills=mend",
    );
    stage.put("priest", BLUE, 20.5, 20.5);
    stage.put("post", RED, 23.5, 20.5);
    for x in [19.0, 18.0, 17.0] {
        stage.put("dummy", BLUE, x, 20.5);
    }
    let mut fight = stage.start();
    let (dummies, post) = (fight.all("dummy"), fight.the("post"));
    fight.hurt(post, dummies[0], 100);
    fight.hurt(post, dummies[1], 200);
    fight.until(30, |fight| fight.health(dummies[1]) == 1000);
    assert_eq!(fight.health(dummies[0]), 900);
    fight.run(60);
    assert_eq!(fight.steps(|it| matches!(it, Happened::Healed { .. })).len(), 2);
    assert_eq!(fight.casts(fight.the("priest")).len(), 3);
}

#[test]
fn a_monster_on_a_short_leash_walks_home_before_it_resets() {
    let mut stage =
        Stage::new("characters dog: kind=monster, health=100, attack=jab, home_radius=1");
    stage.put("dog", BLUE, 20.5, 20.5);
    stage.put("post", RED, 25.5, 20.5);
    let mut fight = stage.start();
    let (dog, post) = (fight.the("dog"), fight.the("post"));
    fight.hurt(post, dog, 30);
    fight.until(60, |fight| fight.view(dog).task() == Task::GoHome);
    fight.until(60, |fight| fight.health(dog) == 100);
    assert!(fight.at(dog).x < 21.1, "{:?}", fight.at(dog));
}

#[test]
fn monsters_whose_homes_are_too_close_together_all_get_home() {
    for (radius, spacing, count) in [(0.4, 0.0, 50), (1.0, 1.0, 16), (2.0, 1.0, 4)] {
        let row = format!("kind=monster, health=9, attack=jab, home_radius=12, radius={radius}");
        let mut stage = Stage::new(&format!("characters wolf: {row}"));
        let pack = stage.put("wolf", BLUE, 20.5, 20.5);
        (pack.count, pack.spacing) = (count, spacing);
        let mut fight = stage.start();
        fight.run(120);
        let wolves = fight.all("wolf");
        for &wolf in &wolves {
            let at = fight.at(wolf);
            fight.teleport(wolf, at.x + 25.0, at.y);
        }
        fight.run(900);
        let away = wolves.iter().filter(|&&wolf| fight.view(wolf).task() == Task::GoHome);
        assert_eq!(away.count(), 0, "of {count} with radius {radius}");
    }
}
