use super::stage::*;

fn objective(when: Condition, outcome: Outcome) -> Objective {
    let mut objective = Objective::default();
    (objective.when, objective.outcome) = (when, outcome);
    objective
}

fn portal(at: [f32; 2], to: [f32; 2], opens: Condition) -> Portal {
    let mut portal = Portal::default();
    (portal.at, portal.to, portal.opens) = (at, to, opens);
    portal
}

/// A player's post, and a dummy of the first group.
fn camp(objectives: Vec<Objective>) -> (Fight, Entity, Entity) {
    let mut stage = Stage::new("");
    stage.seat("post", 5.5, 5.5);
    stage.put("dummy", BLUE, 40.5, 40.5).group = Some(GroupId(0));
    stage.scenario.objectives = objectives;
    let fight = stage.start();
    let (post, dummy) = (fight.the("post"), fight.the("dummy"));
    (fight, post, dummy)
}

#[test]
fn a_fight_is_won_once_every_objective_has_been_met_and_stays_won() {
    let (mut fight, post, dummy) = camp(vec![
        objective(Condition::Reached { at: [9.5, 5.5], radius: 1.0 }, Outcome::Win),
        objective(Condition::GroupDead(GroupId(0)), Outcome::Win),
        objective(Condition::HeroesDead, Outcome::Lose),
    ]);
    assert_eq!(fight.state(), BattleState::Loading);
    fight.send(Command::Move(EAST));
    fight.run(199);
    assert_eq!(fight.objectives().map(|it| it.1).collect::<Vec<_>>(), [true, false, false]);
    assert_eq!(fight.state(), BattleState::Playing);
    fight.hurt(post, dummy, 1000);
    fight.run(1);
    fight.hurt(post, post, 1000);
    fight.run(9);
    assert_eq!(
        (fight.state(), fight.steps(|it| it == Happened::Won)),
        (BattleState::Won, vec![201])
    );
}

#[test]
fn losing_comes_before_winning_in_one_tick() {
    let (mut fight, post, dummy) = camp(vec![
        objective(Condition::TeamDead(BLUE), Outcome::Win),
        objective(Condition::HeroesDead, Outcome::Lose),
    ]);
    fight.hurt(post, dummy, 1000);
    fight.hurt(dummy, post, 1000);
    fight.run(1);
    assert_eq!(fight.state(), BattleState::Lost);
}

#[test]
fn conditions_combine_and_what_never_had_a_unit_is_not_dead() {
    use Condition::*;
    let killed = |count| Killed { character: CharacterId(1), count };
    let conditions = [
        After(0.5),
        killed(1),
        All(vec![killed(1), After(1.0)]),
        Any(vec![killed(2), After(1.5)]),
        Not(Box::new(After(9.0))),
        GroupDead(GroupId(1)),
        TeamDead(GREEN),
    ];
    let (mut fight, post, dummy) =
        camp(conditions.map(|when| objective(when, Outcome::Win)).into());
    fight.run(9);
    fight.hurt(post, dummy, 1000);
    fight.run(200);
    let met = (0..7).map(|objective| fight.steps(|it| it == Happened::ObjectiveMet { objective }));
    assert_eq!(met.collect::<Vec<_>>(), [&[30][..], &[10], &[60], &[90], &[1], &[], &[]]);
}

#[test]
fn a_wave_comes_on_its_condition_and_then_at_its_interval() {
    let mut stage = Stage::new("");
    let mut wave = Wave::default();
    (wave.when, wave.times, wave.every) = (Condition::After(1.0), 3, 0.5);
    wave.spawns.push(stage.spawn("dummy", BLUE, 30.5, 30.5));
    wave.spawns[0].count = 4;
    stage.scenario.waves.push(wave);
    stage.scenario.objectives.push(objective(Condition::WavesDone, Outcome::Win));
    let mut fight = stage.start();
    fight.run(300);
    assert_eq!(fight.steps(|it| it == Happened::WaveCame { wave: 0 }), [60, 90, 120]);
    assert_eq!((fight.all("dummy").len(), fight.steps(|it| it == Happened::Won)), (12, vec![120]));
}

#[test]
fn a_portal_opens_on_its_condition_and_moves_a_hero_with_its_legion_one_way_at_a_time() {
    let mut stage = Stage::new("characters squire: kind=legion, health=9, attack=jab");
    stage.wall(30, 0..64);
    let squires = Troop::new(stage.character("squire"), 3);
    stage.seat("post", 10.5, 10.5).hero.legion.push(squires);
    stage.put("dummy", RED, 10.5, 10.5);
    let (here, there) = ([10.5, 10.5], [50.5, 50.5]);
    stage.scenario.portals.push(portal(here, there, Condition::After(1.0)));
    stage.scenario.portals.push(portal(there, here, Condition::PortalUsed(0)));
    let mut fight = stage.start();
    let gone = |fight: &Fight| fight.units().within(there.into(), 3.0).count();
    fight.run(59);
    assert_eq!(gone(&fight), 0);
    fight.run(60);
    assert_eq!(gone(&fight), 4);
    assert_eq!(fight.steps(|it| matches!(it, Happened::PortalOpened { .. })), [60, 61]);
    assert_eq!(fight.steps(|it| matches!(it, Happened::Teleported { .. })), [60]);
    fight.send(Command::Move(EAST));
    fight.run(30);
    fight.send(Command::Move(WEST));
    fight.until(30, |fight| gone(fight) == 0);
}

#[test]
fn a_two_phase_boss_needs_only_csv_and_toml() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("effects.csv", "id,type,amount\nclaw,damage,1\nfrost,damage,100\nsmite,damage,50\n"),
        (
            "skills.csv",
            "id,aim,range,cooldown,total,shape,radius,effects\n\
            claw,unit,9,,1,,,claw\nblizzard,self,9,99,1,circle,9,frost\nsmite,unit,9,,,,,smite\n",
        ),
        (
            "characters.csv",
            "id,kind,rank,health,attack,phases\n\
            lich,monster,boss,150,claw,50%: blizzard\npaladin,hero,,500,smite,\n",
        ),
        (
            "lair.toml",
            r#"map = { width = 20, height = 20 }
            tables = "."
            team = [{ name = "good" }, { name = "evil" }]
            spawn = [{ character = "lich", team = "evil", at = [9.5, 5.5], group = "lair" }]
            objective = [{ when = { group_dead = "lair" } }]
            players = { present = 1, seat = [{ hero = { character = "paladin", team = "good", at = [5.5, 5.5] } }] }"#,
        ),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let Setup { scenario, tables, map, .. } =
        Loader::new().load(folder.path().join("lair.toml")).unwrap();
    let mut fight = Fight::new(Setup::new(scenario, tables, map).start().unwrap());
    let lich = fight.the("lich");
    for _ in 0..3 {
        fight.send(Command::Attack(Target::Ahead));
        fight.run(119);
    }
    assert_eq!(fight.casts(lich), ["claw", "claw", "blizzard", "claw"]);
    assert_eq!((fight.healths("paladin"), fight.state()), (vec![397], BattleState::Won));
}
