use retick_battle::vision::TeamVision;
use retick_rewind::History;

use super::stage::*;

const ROWS: &str = "
    buffs cloak: duration=2, statuses=stealth
    buffs jeer: duration=9, statuses=taunt
    buffs true_sight: duration=permanent, modifiers=detection +4
    buffs eagle_eye: duration=1, modifiers=sight +100%
    effects bang: type=damage, amount=1
    skills snipe: aim=unit, range=30, total=0.5, effects=hit
    skills bomb: aim=point, range=30, shape=circle, radius=2, effects=bang
    characters sniper: kind=hero, health=100, speed=6, attack=snipe, skills=bomb
    characters rogue: kind=hero, health=1000, stealth=yes
    characters fort: kind=building, health=100, radius=1
    characters scout: kind=monster, health=100, speed=3, sight=4, attack=jab, targets=building
    characters ward: kind=monster, health=9, detection=4
";

/// Two rounds of vision, after which any change shows.
const LAG: u64 = 16;

fn stage() -> Stage {
    let mut stage = Stage::new(ROWS);
    stage.scenario.fog = true;
    stage
}

fn vision(fight: &Fight, team: TeamId) -> &TeamVision {
    fight.vision().unwrap().team(team.0).unwrap()
}

#[test]
fn a_team_sees_around_its_living_units_up_to_walls_and_remembers_where_it_has_been() {
    let mut stage = stage();
    stage.wall(13, 0..64);
    stage.put("post", RED, 10.5, 10.5);
    let mut fight = stage.start();
    let row =
        |cells: &vision::CellSet| (0..64).filter(|&x| cells.contains(x, 10)).collect::<Vec<_>>();
    let lit: Vec<_> = (4..=13).collect();
    assert_eq!(lit, row(vision(&fight, RED).visible()));
    assert_eq!(vision(&fight, BLUE).explored().count(), 0);

    let post = fight.the("post");
    fight.teleport(post, 40.5, 40.5);
    fight.run(LAG);
    assert_eq!(row(vision(&fight, RED).visible()), [0; 0]);
    assert_eq!(row(vision(&fight, RED).explored()), lit);
    assert!(vision(&fight, RED).visible().contains(46, 40));
    fight.hurt(post, post, 1000);
    fight.run(LAG);
    assert_eq!(vision(&fight, RED).visible().count(), 0);
}

#[test]
fn without_fog_there_is_no_vision_and_no_stealth() {
    let mut stage = Stage::new(ROWS);
    stage.put("rogue", RED, 10.5, 10.5);
    stage.put("orc", BLUE, 12.5, 10.5);
    let mut fight = stage.start();
    fight.run(60);
    assert!(fight.vision().is_none() && fight.view(fight.the("rogue")).is_seen_by(GREEN));
    assert!(fight.healths("rogue")[0] < 1000);
}

#[test]
fn a_player_aims_only_at_what_the_team_or_an_ally_sees_and_an_area_hits_blind() {
    for is_allied in [false, true] {
        let mut stage = stage();
        stage.scenario.teams[2].allies.extend(is_allied.then_some(RED));
        stage.seat("sniper", 10.5, 10.5);
        stage.put("dummy", BLUE, 30.5, 10.5);
        stage.put("post", GREEN, 35.5, 10.5);
        let mut fight = stage.start();
        let dummy = fight.the("dummy");
        assert_eq!(fight.view(dummy).is_seen_by(RED), is_allied);
        let refusal = (!is_allied).then_some(Refusal::BadTarget);
        assert_eq!(fight.send(Command::Attack(Target::Unit(dummy))), refusal);
        fight.run(40);
        assert_eq!(fight.send(Command::Attack(Target::Ahead)).is_none(), is_allied);
        fight.run(40);
        assert_eq!(fight.cast(0, Target::Unit(dummy)), refusal);
        fight.run(40);
        assert_eq!(fight.cast(0, Target::Point(fight.at(dummy))), None);
        fight.run(5);
        assert_eq!(fight.health(dummy), if is_allied { 978 } else { 999 });
    }
}

#[test]
fn no_grudge_taunt_or_order_sends_a_unit_after_an_enemy_that_its_team_cannot_see() {
    let provocations: [fn(&mut Fight, Entity, Entity); 3] = [
        |fight, post, orc| fight.hurt(post, orc, 1),
        |fight, post, orc| fight.buff(post, orc, "jeer"),
        |fight, post, orc| _ = order(fight.world_mut(), &[orc], Order::Attack(post)),
    ];
    for (provoke, is_spotted) in provocations.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut stage = stage();
        stage.put("post", RED, 30.5, 10.5);
        stage.put("orc", BLUE, 10.5, 10.5);
        stage.put("dummy", BLUE, 30.5, if is_spotted { 14.5 } else { 50.5 });
        let mut fight = stage.start();
        let (post, orc) = (fight.the("post"), fight.the("orc"));
        provoke(&mut fight, post, orc);
        fight.run(240);
        assert_eq!(fight.at(orc).x > 10.5, is_spotted);
        assert_eq!(fight.health(post) < 1000, is_spotted);
    }
}

#[test]
fn a_stealthy_unit_is_left_alone_unless_it_is_detected() {
    for (ward, is_detected) in [(15.5, false), (14.5, true)] {
        let mut stage = stage();
        stage.put("rogue", RED, 10.5, 10.5);
        stage.put("orc", BLUE, 8.5, 10.5);
        stage.put("ward", BLUE, ward, 10.5);
        let mut fight = stage.start();
        let (rogue, orc) = (fight.the("rogue"), fight.the("orc"));
        fight.run(60);
        assert!(fight.view(rogue).is_seen_by(RED));
        assert_eq!(fight.view(rogue).is_seen_by(BLUE), is_detected);
        assert_eq!(fight.health(rogue) < 1000, is_detected);
        fight.buff(orc, orc, "true_sight");
        fight.run(60);
        assert!(fight.health(rogue) < 1000);
    }
}

#[test]
fn a_unit_that_cloaks_loses_its_pursuer_and_the_pursuers_mates_at_once() {
    let mut stage = stage();
    stage.put("post", RED, 10.5, 10.5);
    stage.put("orc", BLUE, 16.0, 10.5).group = Some(GroupId(0));
    stage.put("orc", BLUE, 40.5, 10.5).group = Some(GroupId(0));
    let mut fight = stage.start();
    let post = fight.the("post");
    let hunters = |fight: &Fight| {
        let target = |&orc: &Entity| fight.world().get::<Mind>(orc).unwrap().target();
        fight.all("orc").iter().filter_map(target).count()
    };
    fight.until(17, |it| hunters(it) == 2);
    fight.buff(post, post, "cloak");
    for _ in 0..115 {
        fight.run(1);
        assert_eq!(hunters(&fight), 0);
    }
    fight.until(60, |it| hunters(it) == 2);
}

#[test]
fn a_modifier_widens_what_a_unit_sees_for_as_long_as_it_lasts() {
    let mut stage = stage();
    stage.put("post", RED, 20.5, 20.5);
    let mut fight = stage.start();
    let furthest = |fight: &Fight| (0..64).rfind(|&x| vision(fight, RED).visible().contains(x, 20));
    fight.buff(fight.the("post"), fight.the("post"), "eagle_eye");
    fight.run(LAG);
    assert_eq!(furthest(&fight), Some(32));
    fight.run(70);
    assert_eq!(furthest(&fight), Some(26));
}

fn march() -> Stage {
    let mut stage = stage();
    (stage.scenario.teams[0].name, stage.scenario.teams[1].name) = ("red".into(), "blue".into());
    stage.wall(20, 6..14);
    let orcs = stage.put("orc", BLUE, 5.5, 10.5);
    (orcs.count, orcs.march) = (12, Some([50.5, 10.5]));
    stage.put("post", RED, 24.5, 10.5);
    stage
}

#[test]
fn a_fight_under_fog_has_the_same_future_after_a_rewind_a_load_or_a_loss_of_caches() {
    let (mut whole, mut fight, mut history) = (march().start(), march().start(), History::new(40));
    for tick in 1..=240 {
        whole.run(1);
        fight.run_to(tick);
        history.record(fight.world()).unwrap();
        assert_eq!(fight.world().checksum(), whole.world().checksum(), "{tick}");
        match tick % 37 {
            0 => history.restore(fight.world_mut(), Tick(tick - 11)).unwrap(),
            13 => *fight.world_mut().cache_mut() = vision::VisionCaster::default(),
            20 => {
                fight = march().start();
                fight.load(&whole.world().save().unwrap()).unwrap();
            }
            _ => {}
        }
    }
    assert!(whole.healths("post")[0] < 1000);
}

#[test]
fn a_save_keeps_what_was_explored_when_teams_are_sorted_and_loads_with_fog_turned_on_or_off() {
    let mut old = march().start();
    old.run(200);
    let continued = |old: &Fight, change: fn(&mut Scenario)| {
        let mut stage = march();
        change(&mut stage.scenario);
        let mut fight = stage.start();
        fight.load(&old.world().save().unwrap()).unwrap();
        fight
    };
    let sorted = continued(&old, |scenario| scenario.teams.swap(0, 1));
    assert!(vision(&sorted, RED).explored().contains(1, 10));
    assert!(!vision(&sorted, RED).visible().contains(1, 10));
    assert!(!vision(&sorted, BLUE).explored().contains(1, 10));

    let clear = continued(&old, |scenario| scenario.fog = false);
    assert!(clear.vision().is_none());
    assert!(vision(&continued(&clear, |_| {}), RED).visible().contains(24, 10));
}

#[test]
fn a_games_own_column_named_stealth_or_detection_still_loads() {
    let text = "id,kind,health,stealth,detection\nthief,hero,5,expert,-2\n";
    let files = TableFiles::from_bytes([("characters.csv", text.as_bytes())]).unwrap();
    let thief = &files.tables.characters[CharacterId(0)];
    assert_eq!((thief.stealth, thief.detection), (false, 0.0));
    assert_eq!(thief.extra.text("stealth"), Some("expert"));
    let warnings = files.warnings.to_string();
    assert!(warnings.contains("neither `yes` nor `no`") && warnings.contains("from 0 to 16384"));
}

#[test]
fn too_much_fog_and_a_senseless_detection_are_refused() {
    let mut stage = stage();
    stage.scenario.teams = vec![Team::default(); 5];
    let vast = map::Map::empty(4096, 4096).unwrap();
    let refusal = Setup::new(stage.scenario.clone(), stage.tables.clone(), vast).start();
    assert!(refusal.unwrap_err().to_string().contains("fog: 5 teams times 16777216 cells"));
    stage.tables.characters[CharacterId(0)].detection = f32::NAN;
    assert!(stage.build().unwrap_err().to_string().contains("column `detection`"));
}

#[test]
fn fog_over_a_free_for_all_is_refused_and_with_a_team_for_each_player_it_hides_them() {
    let mut stage = stage();
    stage.seat("sniper", 10.5, 10.5);
    stage.seat("post", 30.5, 10.5);
    stage.scenario.teams[0].free_for_all = true;
    let refusal = stage.build().unwrap_err().to_string();
    assert!(
        refusal.contains("fog: would hide nothing within the `free_for_all` team"),
        "{refusal}"
    );

    stage.scenario.teams[0].free_for_all = false;
    stage.scenario.players.seats[1].hero.team = BLUE;
    let fight = stage.start();
    assert!(!fight.view(fight.the("post")).is_seen_by(RED));
}

#[test]
fn a_flyer_sees_and_is_seen_over_a_wall() {
    let mut stage = stage();
    stage.wall(12, 0..64);
    stage.put("post", RED, 10.5, 10.5);
    stage.put("dummy", BLUE, 14.5, 10.5);
    let mut fight = stage.start();
    let (post, dummy) = (fight.the("post"), fight.the("dummy"));
    let seen = |it: &Fight| [it.view(post).is_seen_by(BLUE), it.view(dummy).is_seen_by(RED)];
    assert_eq!(seen(&fight), [false; 2]);
    fight.world_mut().get_mut::<crowd::Body>(dummy).unwrap().crowd = crowd::Body::AIR;
    refresh_vision(fight.world_mut());
    assert_eq!(seen(&fight), [true; 2]);
    assert!(!vision(&fight, RED).visible().contains(14, 10));
}

#[test]
fn a_marcher_does_not_turn_aside_for_an_unseen_building_that_hits_it() {
    let mut stage = stage();
    stage.put("fort", BLUE, 10.0, 40.0);
    stage.put("scout", RED, 10.5, 10.5).march = Some([50.5, 10.5]);
    let mut fight = stage.start();
    let (fort, scout) = (fight.the("fort"), fight.the("scout"));
    fight.hurt(fort, scout, 1);
    fight.run(180);
    assert!(fight.at(scout).distance(Vec2::new(19.5, 10.5)) < 0.5, "{:?}", fight.at(scout));
}
