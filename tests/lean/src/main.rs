//! Fights a packed file on two threads and prints the checksum: `retick-lean FILE TICKS`.
//! First it checks that whatever this build leaves out is refused by the name of its feature.

use std::error::Error;
use std::fmt::Display;

use retick_battle::data::{Frontier, Scenario, Spawn, Tables, Team, TeamId};
use retick_battle::map::{Files, Map, MapFile};
use retick_battle::{ScriptedPlayers, Setup};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, ticks] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("expected a packed file and a number of ticks".into());
    };
    let setup = Setup::unpack(&std::fs::read(file)?)?;

    a_scenario_made_in_code_runs_unless_it_has_a_frontier(&setup.tables)?;
    a_map_file_is_refused();
    #[cfg(feature = "loader")]
    the_loader_takes_only_packed_files(&setup)?;

    let mut battle = setup.start()?;
    battle.schedule_mut().set_threads(2)?;
    let players = ScriptedPlayers::new(&battle);
    for _ in 0..ticks.parse()? {
        battle.step(&players.inputs(&battle))?;
    }
    assert!(battle.statistics().hits > 0, "nobody fought");
    println!("{}", battle.world().checksum());
    Ok(())
}

#[track_caller]
fn assert_needs<T>(feature: &str, outcome: Result<T, impl Display>) {
    let message = outcome.err().expect("it must be refused").to_string();
    let is_named = message.contains("cargo feature") && message.contains(&format!("`{feature}`"));
    assert!(is_named, "`{feature}` is not named in: {message}");
}

fn a_scenario_made_in_code_runs_unless_it_has_a_frontier(
    tables: &Tables,
) -> Result<(), Box<dyn Error>> {
    let archer = tables.characters.find("archer").ok_or("the tables have no archer")?;
    let mut scenario = Scenario::default();
    for (team, name, at) in [(0, "red", [0.5, 0.5]), (1, "blue", [3.5, 0.5])] {
        let mut side = Team::default();
        side.name = name.into();
        scenario.teams.push(side);
        scenario.spawns.push(Spawn::new(archer, TeamId(team), at));
    }
    let map = Map::from_rows(&["....", ".##."])?;
    let mut battle = Setup::new(scenario.clone(), tables.clone(), map.clone()).start()?;
    (0..180).try_for_each(|_| battle.step(&[]))?;
    assert!(battle.statistics().hits > 0, "the archers did not fight");

    scenario.frontier = Some(Frontier::default());
    assert_needs("frontier", Setup::new(scenario, tables.clone(), map).start());
    Ok(())
}

fn a_map_file_is_refused() {
    let files = Files::in_memory([("a.map", "height 1\nwidth 1\nmap\n."), ("a.tmx", "<map/>")]);
    assert_needs("moving-ai", MapFile::load_from(&files, "a.map", None));
    assert_needs("tiled", MapFile::load_from(&files, "a.tmx", None));
}

#[cfg(feature = "loader")]
fn the_loader_takes_only_packed_files(setup: &Setup) -> Result<(), Box<dyn Error>> {
    let files = [("a.pack", setup.pack()?), ("a.xlsx", b"PK\x03\x04".to_vec())];
    let loader = retick_battle::Loader::new().files(Files::in_memory(files));
    assert!(loader.load("a.pack")?.tables == setup.tables);
    assert_needs("csv", loader.load("dungeon"));
    assert_needs("moving-ai", loader.load("dungeon"));
    assert_needs("workbooks", loader.tables("a.xlsx").load("dungeon"));
    Ok(())
}
