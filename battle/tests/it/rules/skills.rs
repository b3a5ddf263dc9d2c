use super::stage::*;

/// A mage at (20.5, 20.5) with the skill `spell`, and a blue `pin` at each offset from it.
fn circle(rows: &str, pins: &[(f32, f32)]) -> Stage {
    let mut stage = Stage::new(&format!(
        "{rows}
        characters mage: kind=hero, health=100, mana=50, mana_regen=4, speed=6, skills=spell
        characters pin: kind=monster, health=100, radius=0.1"
    ));
    stage.seat("mage", 20.5, 20.5);
    pins.iter().for_each(|&(x, y)| _ = stage.put("pin", BLUE, 20.5 + x, 20.5 + y));
    stage
}

/// Which of the pins a spell with these columns touches.
fn touched(columns: &str, target: impl Fn(&Fight) -> Target, pins: &[(f32, f32)]) -> Vec<bool> {
    let mut fight = circle(&format!("skills spell: effects=hit, {columns}"), pins).start();
    assert_eq!(fight.cast(0, target(&fight)), None);
    fight.healths("pin").into_iter().map(|health| health < 100).collect()
}

fn point(x: f32, y: f32) -> Target {
    Target::Point(Vec2::new(20.5 + x, 20.5 + y))
}

#[test]
fn each_shape_touches_the_centres_that_it_holds() {
    let south = |_: &Fight| Target::Direction(SOUTH);
    let disc = touched("aim=self, shape=circle, radius=3", south, &[(2.9, 0.), (0., -3.05)]);
    assert_eq!(disc, [true, false]);
    let pins = [(1.9, 2.), (-2.1, 2.), (0., 4.05), (0., -1.)];
    let cone = touched("aim=direction, shape=cone, radius=4, angle=90", south, &pins);
    assert_eq!(cone, [true, false, false, false]);
    let pins = [(0.95, 4.95), (-1.05, 3.), (0., 5.05), (0.5, -0.1)];
    let rectangle = touched("aim=direction, shape=rectangle, width=2, length=5", south, &pins);
    assert_eq!(rectangle, [true, false, false, false]);
    // Facing south, the right is west. The corner at "2 0" is a notch.
    let pins = [(-2., 3.5), (2., 3.5), (0., 3.), (0., 1.)];
    let polygon =
        touched("aim=direction, shape=polygon, points=0 0 | 6 4 | 2 0 | 3 -1", south, &pins);
    assert_eq!(polygon, [true, false, false, true]);
}

#[test]
fn a_circle_lies_on_the_unit_or_the_point_aimed_at_and_a_far_point_is_drawn_in() {
    let (pins, disc) =
        ([(5., 0.), (5., 1.5), (1., 0.), (9., 0.)], "range=6, shape=circle, radius=2");
    let on_unit = touched(&format!("aim=unit, {disc}"), |it| Target::Unit(it.the("pin")), &pins);
    assert_eq!(on_unit, [true, true, false, false]);
    let on_point = touched(&format!("aim=point, {disc}"), |_| point(9., 0.), &pins);
    assert_eq!(on_point, [true, true, false, false]);
}

#[test]
fn a_cap_keeps_the_nearest() {
    let pins = [(4., 0.), (0., 1.), (-3., 0.), (0., -2.)];
    let hit = touched("aim=self, shape=circle, radius=5, cap=2", |_| Target::Ahead, &pins);
    assert_eq!(hit, [false, true, false, true]);
}

#[test]
fn a_filter_tells_enemies_from_the_caster_its_team_and_its_allies() {
    for (filter, expected) in [
        ("enemies", [false, false, false, true]),
        ("allies", [true, true, true, false]),
        ("others", [false, true, true, true]),
        ("all", [true; 4]),
    ] {
        let spell =
            format!("skills spell: aim=self, shape=circle, radius=5, effects=hit, filter={filter}");
        let mut stage = circle(&format!("{spell}\n characters elder: kind=npc, health=9"), &[]);
        stage.scenario.teams[2].allies.push(RED);
        for (team, x) in [(RED, 21.5), (GREEN, 22.5), (BLUE, 23.5)] {
            stage.put("pin", team, x, 20.5);
        }
        stage.put("elder", BLUE, 19.5, 20.5);
        let mut fight = stage.start();
        fight.cast(0, Target::Ahead);
        let healths = [fight.healths("mage"), fight.healths("pin")].concat();
        assert_eq!(healths.iter().map(|&it| it < 100).collect::<Vec<_>>(), expected, "{filter}");
        assert_eq!(fight.healths("elder"), [9]);
    }
}

#[test]
fn a_skill_needs_its_mana_and_its_cooldown() {
    let mut fight = circle("skills spell: aim=self, cost=28, cooldown=0.5", &[]).start();
    let mage = fight.the("mage");
    assert_eq!((fight.cast(0, Target::Ahead), fight.view(mage).mana()), (None, 22));
    fight.run_to(29);
    assert_eq!(fight.cast(0, Target::Ahead), Some(Refusal::CoolingDown));
    assert_eq!(fight.cast(0, Target::Ahead), Some(Refusal::NoMana));
    assert_eq!(fight.cast(1, Target::Ahead), Some(Refusal::NoSuchSkill));
    fight.run_to(120);
    assert_eq!((fight.cast(0, Target::Ahead), fight.view(mage).mana()), (None, 22 + 8 - 28));
}

#[test]
fn range_runs_to_the_edge_of_a_unit_and_not_through_walls() {
    let mut stage = circle(
        "skills spell: aim=unit, range=4, effects=hit",
        &[(4.15, 0.), (-3., 0.), (0., 4.05)],
    );
    stage.wall(19, 0..64);
    let mut fight = stage.start();
    let targets = [fight.all("pin"), fight.all("mage")].concat();
    let refusals: Vec<_> = targets.iter().map(|&unit| fight.cast(0, Target::Unit(unit))).collect();
    let far = Some(Refusal::OutOfRange);
    assert_eq!(refusals, [far, far, None, Some(Refusal::BadTarget)]);
    fight.cast(0, Target::Ahead);
    assert_eq!(fight.healths("pin"), [100, 100, 80]);
}

#[test]
fn a_unit_that_gets_away_during_the_wind_up_is_missed() {
    let mut fight =
        circle("skills spell: aim=unit, range=2, wind_up=0.5, effects=hit", &[(2., 0.)]).start();
    let pin = fight.the("pin");
    fight.cast(0, Target::Unit(pin));
    fight.teleport(pin, 24.5, 20.5);
    fight.run(60);
    assert_eq!(fight.steps(|it| matches!(it, Happened::Struck { .. })), [30]);
    assert_eq!(fight.health(pin), 100);
}

const BEAM: &str =
    "skills spell: aim=unit, range=5, wind_up=0.1, channel=1, period=0.5, effects=hit";

#[test]
fn a_channel_strikes_every_period_and_shows_each_stage() {
    let mut fight = circle(&format!("{BEAM}, total=1.5"), &[(2., 0.)]).start();
    let mage = fight.the("mage");
    fight.cast(0, Target::Ahead);
    let clips = [5, 6, 65, 66, 89, 90].map(|step| {
        fight.run_to(step);
        fight.view(mage).animation().clip
    });
    use Clip::*;
    assert_eq!(clips, [WindUp, Channel, Channel, Recover, Recover, Idle]);
    assert_eq!(fight.hits(fight.the("pin")), [(6, 10), (36, 10), (66, 10)]);
}

#[test]
fn a_stun_or_silence_always_interrupts_and_a_knockback_if_the_row_allows() {
    for (effect, interruptible, strikes) in
        [("stun", "no", 1), ("hush", "no", 1), ("shove", "yes", 1), ("shove", "no", 3)]
    {
        let rows = format!(
            "{BEAM}, interruptible={interruptible}
            buffs stunned: duration=0.1, statuses=stun
            buffs hushed: duration=0.1, statuses=silence
            effects stun: type=buff, buff=stunned
            effects hush: type=buff, buff=hushed
            effects shove: type=knockback, distance=1, speed=9"
        );
        let mut fight = circle(&rows, &[(2., 0.)]).start();
        let (mage, pin) = (fight.the("mage"), fight.the("pin"));
        fight.cast(0, Target::Ahead);
        fight.run(9);
        fight.apply(pin, mage, effect);
        fight.run(90);
        let interruptions = fight.steps(|it| matches!(it, Happened::Interrupted { .. }));
        assert_eq!(
            (fight.hits(pin).len(), interruptions.len()),
            (strikes, usize::from(strikes == 1))
        );
    }
}

#[test]
fn a_combo_follows_at_once_and_free_of_cost() {
    let rows = "skills spell: aim=unit, range=5, wind_up=0.1, total=0.5, effects=hit, combo=second
        skills second: aim=unit, range=5, cost=999, wind_up=0.2, effects=hit|hit";
    let mut fight = circle(rows, &[(2., 0.)]).start();
    fight.cast(0, Target::Ahead);
    fight.run(99);
    assert_eq!(fight.hits(fight.the("pin")), [(6, 10), (42, 10), (42, 10)]);
    assert_eq!(fight.view(fight.the("mage")).mana(), 50);
}

#[test]
fn a_dash_goes_its_distance_but_not_past_its_point_or_through_a_wall() {
    for (target, x) in [(point(9., 0.), 25.5), (point(3., 0.), 23.5), (point(-9., 0.), 18.385)] {
        let rows = "effects dash: type=dash, distance=5, speed=30
            skills spell: aim=point, range=9, effects=dash";
        let mut stage = circle(rows, &[]);
        stage.wall(17, 0..64);
        let mut fight = stage.start();
        fight.cast(0, target);
        assert_eq!(fight.view(fight.the("mage")).animation().clip, Clip::Dash);
        fight.run(20);
        assert_near(fight.at(fight.the("mage")), x, 20.5);
    }
}

#[test]
fn summons_belong_to_the_caster_and_vanish_when_their_time_is_up() {
    let rows = "effects call: type=summon, character=orc, count=3, seconds=1
        skills spell: aim=point, range=9, effects=call";
    let mut fight = circle(rows, &[]).start();
    fight.cast(0, point(6., 0.));
    let near = fight.units().within(Vec2::new(26.5, 20.5), 1.0);
    assert_eq!(near.of_team(RED).owned_by(ONE).count(), 3);
    fight.run_to(60);
    assert_eq!(fight.all("orc").len(), 3);
    fight.run(1);
    assert_eq!((fight.all("orc").len(), fight.statistics().kills), (0, 0));
}

#[test]
fn a_building_placed_in_mid_fight_blocks_the_way_until_it_is_destroyed() {
    let rows = "characters gate: kind=building, health=20, radius=1.5
        effects build: type=summon, character=gate
        skills spell: aim=point, range=9, effects=build";
    let mut fight = circle(rows, &[]).start();
    let (mage, from, beyond) = (fight.the("mage"), Vec2::new(20.5, 20.5), Vec2::new(30.5, 20.5));
    fight.cast(0, point(5., 0.));
    fight.send(Command::Move(EAST));
    fight.run(90);
    assert_near(fight.at(mage), 23.615, 20.5);
    assert!(!fight.line_of_sight(from, beyond));
    fight.hurt(mage, fight.the("gate"), 20);
    fight.run(90);
    assert!(fight.at(mage).x > 30.0 && fight.line_of_sight(from, beyond));
}

#[test]
fn a_recall_takes_a_heros_position_and_health_back_three_seconds() {
    let rows = "effects back: type=recall, seconds=3\n skills spell: aim=self, effects=back";
    let mut fight = circle(rows, &[]).start();
    let mage = fight.the("mage");
    fight.send(Command::Move(EAST));
    fight.hurt(mage, mage, 10);
    fight.run_to(100);
    fight.hurt(mage, mage, 70);
    fight.run_to(240);
    assert_eq!(fight.health(mage), 20);
    fight.cast(0, Target::Ahead);
    // After the first of its four seconds it had walked 6 cells.
    assert_near(fight.at(mage), 26.5, 20.5);
    assert_eq!(fight.health(mage), 90);
}

#[test]
fn a_combo_does_not_go_on_at_a_unit_that_its_filter_leaves_out() {
    let mut stage = Stage::new(
        "effects cure: type=heal, amount=50
        skills tend: aim=unit, range=5, filter=allies, effects=cure
        skills drain: aim=unit, range=5, effects=hit, combo=tend
        characters leech: kind=hero, health=9, attack=drain",
    );
    stage.seat("leech", 10.5, 10.5);
    stage.put("dummy", BLUE, 12.5, 10.5);
    let mut fight = stage.start();
    let dummy = fight.the("dummy");
    fight.send(Command::Attack(Target::Unit(dummy)));
    fight.run(10);
    assert_eq!(fight.health(dummy), 990);
}
