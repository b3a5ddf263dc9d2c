//! The built-in scenarios, played by scripted players, and a boss added with no Rust.

use std::fs;

use retick_battle::{
    Battle, BattleEvent, BattleState, Loader, Script, ScriptedPlayers, built_in_files,
};
use retick_rewind::PlayerId;

fn start(name: &str) -> Battle {
    Loader::new().load(name).unwrap().start().unwrap()
}

/// Plays until the fight is decided or the ticks run out, and gives all its events.
fn play(battle: &mut Battle, players: &ScriptedPlayers, ticks: u32) -> Vec<BattleEvent> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        battle.step(&players.inputs(battle)).unwrap();
        events.extend_from_slice(battle.events());
        if matches!(battle.state(), BattleState::Won | BattleState::Lost) {
            break;
        }
    }
    events
}

macro_rules! count {
    ($events:expr, $pattern:pat $(if $guard:expr)?) => {
        $events.iter().filter(|event| matches!(event, $pattern $(if $guard)?)).count()
    };
}

#[test]
fn a_scripted_player_wins_the_dungeon_by_way_of_its_quests_shop_portal_and_boss() {
    let mut battle = start("dungeon");
    let players = ScriptedPlayers::new(&battle);
    let events = play(&mut battle, &players, 20_000);
    assert_eq!(battle.state(), BattleState::Won);
    assert_eq!(count!(events, BattleEvent::QuestDone { .. }), 2);
    assert_eq!(count!(events, BattleEvent::Teleported { .. }), 1);
    assert_eq!(count!(events, BattleEvent::PhaseChanged { .. }), 2);
    assert!(count!(events, BattleEvent::Bought { .. }) > 0);
    assert!(count!(events, BattleEvent::PickedUp { .. }) > 1);
}

#[test]
fn a_player_who_never_strikes_loses_the_dungeon() {
    let mut battle = start("dungeon");
    let players = ScriptedPlayers::new(&battle).with_script(Script::Lose);
    play(&mut battle, &players, 10_000);
    assert_eq!(battle.state(), BattleState::Lost);
    assert!(!battle.hero(PlayerId(0)).is_some_and(|hero| hero.is_alive()));
}

#[test]
fn every_brawler_lands_hits_and_the_fallen_get_up() {
    let mut battle = start("brawl");
    let players = ScriptedPlayers::new(&battle);
    let events = play(&mut battle, &players, 1500);
    for player in (0..4).map(PlayerId) {
        let hero = battle.hero(player).unwrap().id();
        assert!(count!(events, BattleEvent::Hit { source, .. } if *source == hero) > 0);
    }
    assert!(battle.statistics().kills > 0 && battle.statistics().revivals > 0);
}

#[test]
fn time_nearly_stands_still_until_the_player_acts() {
    let seconds_in_a_second = |script| {
        let mut battle = start("standstill");
        let players = ScriptedPlayers::new(&battle).with_script(script);
        play(&mut battle, &players, 60);
        battle.world().time().now().seconds(60)
    };
    assert!((seconds_in_a_second(Script::Idle) - 0.1).abs() < 0.02);
    assert!(seconds_in_a_second(Script::Win) > 0.7);
}

#[test]
fn a_war_has_two_equal_armies_of_any_size() {
    let sizes = |loader: Loader| {
        let spawns = loader.load("war").unwrap().scenario.spawns;
        let of = |player| spawns.iter().filter(move |spawn| spawn.owner == Some(player));
        [0, 1].map(|player| of(player).map(|spawn| spawn.count).sum::<u32>())
    };
    assert_eq!(sizes(Loader::new()), [5000; 2]);
    for units in [2, 250, 20_000] {
        assert_eq!(sizes(Loader::new().units(units)), [units / 2; 2]);
    }
}

#[test]
fn a_packed_war_is_scaled_as_its_scenario_is() {
    let packed = Loader::new().load("war").unwrap().pack().unwrap();
    let files = retick_battle::map::Files::in_memory([("war.pack", packed)]);
    let scaled = Loader::new().files(files).units(300).load("war.pack").unwrap();
    assert_eq!(scaled.scenario, Loader::new().units(300).load("war").unwrap().scenario);
}

#[test]
fn a_whole_army_is_named_in_a_bit_a_unit_and_then_ordered_in_a_few_bytes() {
    use retick_battle::{Command, Order};
    use retick_rewind::{Action, Input};

    let mut battle = Loader::new().load("war").unwrap().start().unwrap();
    let (player, world, order) = (PlayerId(1), battle.world(), Order::Move([192.0, 30.0].into()));
    let army = battle.units().owned_by(player).map(|unit| unit.id());
    let commands = [Command::set_group(world, 9, army), Command::order_group(world, 9, order)];
    let [naming, ordering] = commands.each_ref().map(|it| postcard::to_stdvec(it).unwrap().len());
    assert!(naming < 650 && ordering <= 13, "{naming} and {ordering} bytes");
    battle.step(&commands.map(|it| Input { player, action: Action::Play(it) })).unwrap();
    assert_eq!(battle.units().filter(|unit| unit.order() == order).count(), 5000);
}

#[test]
fn scripted_generals_cross_the_river_and_end_a_war_by_destroying_a_keep() {
    let mut battle = Loader::new().units(120).load("war").unwrap().start().unwrap();
    // Equal armies may wipe each other out, which leaves nobody to storm a keep.
    let red: Vec<_> = battle.units().owned_by(PlayerId(1)).map(|unit| unit.id()).collect();
    for &unit in red.iter().step_by(4) {
        retick_battle::remove(battle.world_mut(), unit).unwrap();
    }
    let players = ScriptedPlayers::new(&battle);
    let events = play(&mut battle, &players, 30_000);
    assert_eq!(battle.state(), BattleState::Won);
    let keep = battle.tables().characters.find("keep").unwrap();
    assert_eq!(count!(events, BattleEvent::Died { character, .. } if *character == keep), 1);
    assert!(battle.statistics().kills > 40);
    assert_eq!(count!(events, BattleEvent::Ignored { .. }), 0);
}

#[test]
fn a_general_acts_the_same_wherever_the_enemies_that_it_cannot_see_are() {
    let orders = |is_moved: bool| {
        let mut battle = Loader::new().units(40).load("war").unwrap().start().unwrap();
        let players = ScriptedPlayers::new(&battle).with_count(1);
        let enemies: Vec<_> = battle.units().owned_by(PlayerId(1)).map(|unit| unit.id()).collect();
        for (column, enemy) in (0..).zip(enemies) {
            let x = if is_moved { 355.5 } else { 5.5 } + column as f32;
            retick_battle::teleport(battle.world_mut(), enemy, [x, 2.5].into()).unwrap();
        }
        let mut sent = Vec::new();
        for _ in 0..1800 {
            let inputs = players.inputs(&battle);
            battle.step(&inputs).unwrap();
            sent.extend(inputs.into_iter().map(|input| input.action));
        }
        sent
    };
    let sent = orders(false);
    assert!(sent.len() > 24, "it has formed its divisions, sent them, and sent one on");
    assert_eq!(sent, orders(true));
}

#[test]
fn a_designer_adds_a_boss_with_two_phases_in_csv_and_toml_alone() {
    // The rows are those of the manual, each added under the columns of the built-in table.
    let manual = include_str!("../../../docs/tables.md").replace("\r\n", "\n");
    let samples: Vec<&str> = manual.split("```csv\n").skip(1).collect();
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in built_in_files().filter(|(path, _)| path.starts_with("tables/")) {
        let (name, mut text) = (&path["tables/".len()..], text.to_owned());
        let place = ["effects.csv", "skills.csv", "characters.csv"].iter().position(|n| *n == name);
        if let Some(mut sample) = place.map(|place| samples[place].lines()) {
            let (header, row) = (sample.next().unwrap(), sample.next().unwrap());
            let cell =
                |column| header.split(',').zip(row.split(',')).find(|(name, _)| *name == column);
            let columns = text.lines().next().unwrap().split(',');
            let cells: Vec<&str> = columns.map(|column| cell(column).map_or("", |c| c.1)).collect();
            text = format!("{text}{}\n", cells.join(","));
        }
        fs::write(folder.path().join(name), text).unwrap();
    }
    let scenario = r#"
        tables = "."
        map = { width = 24, height = 16 }
        team = [{ name = "party" }, { name = "crypt" }]
        players.seat = [{ hero = { character = "warden", team = "party", at = [4.5, 8.5] } }]
        spawn = [{ character = "lich", team = "crypt", at = [18.5, 8.5], group = "boss" }]
        objective = [{ when = { group_dead = "boss" } }]
    "#;
    fs::write(folder.path().join("crypt.toml"), scenario).unwrap();

    let mut battle = Loader::new().load(folder.path().join("crypt.toml")).unwrap().start().unwrap();
    let players = ScriptedPlayers::new(&battle);
    let lich = battle.units().next().unwrap().id();
    let blizzard = battle.tables().skills.find("blizzard").unwrap();
    let mut first_blizzard = None;
    while battle.state() != BattleState::Won {
        let events = play(&mut battle, &players, 1);
        if count!(events, BattleEvent::Cast { skill, .. } if *skill == blizzard) > 0 {
            first_blizzard.get_or_insert(battle.unit(lich).unwrap().health().current);
        }
        assert!(battle.world().tick().0 < 10_000, "the lich still stands");
    }
    assert!(matches!(first_blizzard, Some(1..=1000)), "first cast at {first_blizzard:?} of 2000");
}

#[test]
fn the_properties_of_a_room_set_up_the_same_fight_again() {
    let start = |name, units: Option<u32>| {
        units.into_iter().fold(Loader::new(), Loader::units).load(name).unwrap().start().unwrap()
    };
    // With so few, some squads shrink to one unit and others to none.
    for (name, units, named) in
        [("war", 90, Some(90)), ("stress", 90, Some(90)), ("brawl", 9, None)]
    {
        let played = start(name, Some(units));
        let properties = played.room_properties();
        let units = properties.get("units").map(|units| units.parse().unwrap());
        assert_eq!((properties["scenario"].as_str(), units), (name, named));
        assert_eq!(start(name, units).world().checksum(), played.world().checksum());
    }
}
