use std::fs;

use retick_battle::data::{Condition, GroupId, Outcome, TeamId, TimeScale};
use retick_battle::{Loader, Setup, built_in_files, built_in_scenarios};

fn parse(text: &str) -> Setup {
    Loader::new().parse("s.toml", text).unwrap_or_else(|problems| panic!("{problems}"))
}

fn mistakes(text: &str) -> Vec<String> {
    Loader::new().parse("s.toml", text).unwrap_err().iter().map(ToString::to_string).collect()
}

#[test]
fn the_example_in_the_reference_means_what_it_says() {
    let page = include_str!("../../../docs/scenarios.md");
    let Setup { scenario, tables, map, .. } =
        parse(page.split("```toml").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!((map.width(), map.height()), (40, 24));
    let goblins = &scenario.spawns[0];
    assert_eq!(tables.characters[goblins.character].id, "goblin");
    assert_eq!((goblins.team, goblins.at, goblins.count), (TeamId(1), [30.5, 12.5], 4));
    assert_eq!(scenario.players.seats[0].hero.legion[0].count, 2);
    let ends: Vec<_> = scenario.objectives.iter().map(|o| (o.when.clone(), o.outcome)).collect();
    assert_eq!(
        ends,
        [(Condition::GroupDead(GroupId(0)), Outcome::Win), (Condition::HeroesDead, Outcome::Lose)]
    );
}

#[test]
fn every_mistake_is_reported_in_one_pass_by_line_and_key() {
    let found = mistakes(
        r#"map = { width = 9, height = 9 }
        tick_rat = 30
        team = [{ name = "red" }, { name = "red" }]
        [[spawn]]
        character = "gobiln"
        team = "rad"
        at = [20, 2]
        count = 1.5
        group = "camp"
        legion = [{ character = "goblin" }]
        [[spawn]]
        character = "imp"
        [[objective]]
        when = { all = [{ group_dead = "cmap" }, { afer = 3 }, "hero_dead", { after = nan }] }
        "#,
    );
    let expected = [
        "line 2, key `tick_rat`: is not a known key here; did you mean `tick_rate`?",
        "line 3, key `team.name`: there is already a team `red`",
        "line 5, key `spawn.character`: there is no character `gobiln`; did you mean `goblin`?",
        "line 6, key `spawn.team`: there is no team `rad`; did you mean `red`?",
        "line 7, key `spawn.at`: [20, 2] is outside open, which is 9 by 9 cells",
        "line 8, key `spawn.count`: must be a whole number, not 1.5",
        "line 10, key `spawn.legion.character`: `goblin` is not of the kind legion",
        "line 11, key `spawn`: has no `team`",
        "line 11, key `spawn`: has no `at`",
        "line 14, key `objective.when.all.group_dead`: there is no spawn with the group `cmap`; did you mean `camp`?",
        "line 14, key `objective.when.all.afer`: is not a condition; did you mean `after`?",
        "line 14, key `objective.when.all`: `hero_dead` is not a condition; did you mean `heroes_dead`?",
        "line 14, key `objective.when.all.after`: must be a number, not a number that is not finite",
    ];
    assert_eq!(found, expected.map(|line| format!("s.toml, {line}")));
}

#[test]
fn each_syntax_error_is_reported_with_its_line() {
    let found = mistakes("name = dungeon\nseed = 1\nmap = \"a.map\n");
    assert!(
        found.len() == 2 && found[0].contains("line 1") && found[1].contains("line 3"),
        "{found:?}"
    );
}

#[test]
fn a_syntax_error_that_is_hard_to_see_is_explained() {
    assert!(mistakes("name\u{a0}= \"a\"")[0].contains("no-break"));
    assert!(mistakes("name = “a”")[0].contains("curly quotes"));
    assert!(mistakes(r#"map = "maps\cave.map""#)[0].contains("backslash"));
}

#[test]
fn deep_nesting_is_refused_and_does_not_overflow_the_stack() {
    let nested = |depth: usize| {
        let when = format!("{}\"always\"{}", "{ not = ".repeat(depth), " }".repeat(depth));
        format!("map = {{ width = 9, height = 9 }}\nteam.name = \"a\"\nobjective.when = {when}")
    };
    assert!(mistakes(&nested(40))[0].contains("limit of 32 levels"));
    assert!(mistakes(&nested(100_000))[0].contains("not valid TOML"));
    assert!(mistakes(&nested(300_000))[0].contains("limit of 2 MiB"));
}

#[test]
fn a_missing_map_and_broken_tables_do_not_hide_the_scenarios_own_mistakes() {
    let found = mistakes("map = \"gone.map\"\ntables = \"gone\"\nteam.name = \"a\"\nseed = -1");
    assert_eq!(found.len(), 3, "{found:?}");
    assert!(
        found[0].starts_with("gone: ")
            && found[1].starts_with("gone.map: ")
            && found[2].contains("`seed`")
    );
}

#[test]
fn a_written_out_scenario_is_the_built_in_one_in_any_encoding() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in built_in_files() {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let text =
            format!("\u{feff}{}", text.replace('\n', "\r\n").replace("../maps/", "..\\\\maps\\\\"));
        fs::write(path, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
            .unwrap();
    }
    for name in built_in_scenarios() {
        let digests = |s: Setup| (s.scenario.digest(), s.tables.digest(), s.map.digest());
        let written = Loader::new().load(folder.path().join(format!("scenarios/{name}.toml")));
        assert_eq!(digests(written.unwrap()), digests(Loader::new().load(name).unwrap()));
    }
}

#[test]
fn a_misspelt_built_in_name_gets_the_right_one() {
    let problems = Loader::new().load("dungoen").unwrap_err();
    assert_eq!(problems.iter().next().unwrap().suggestion(), Some("dungeon"));
}

#[test]
fn the_caller_can_choose_the_size_and_the_seed() {
    let setup = Loader::new().units(40_000).seed(9).load("stress").unwrap();
    assert_eq!((setup.scenario.armies.unwrap().units, setup.scenario.seed), (40_000, 9));
    assert_eq!(setup.map.width(), 2 * Loader::new().load("stress").unwrap().map.width());
    let setup = Loader::new().units(5).load("standstill").unwrap();
    assert!(setup.warnings.to_string().contains("no `[armies]`"));
    assert_eq!(setup.scenario.time_scale, TimeScale::Player { idle: 0.1, acting: 1.0 });
}

#[test]
fn a_tiled_maps_objects_become_spawns_portals_and_places() {
    let folder = tempfile::tempdir().unwrap();
    let map = r#"<map orientation="orthogonal" width="4" height="2" tilewidth="16" tileheight="16">
      <layer name="rock" width="4" height="2"><data encoding="csv">0,0,1,0,0,0,1,0</data></layer>
      <objectgroup name="things">
        <object type="spawn" x="8" y="24"><properties>
          <property name="character" value="imp"/><property name="team" value="horde"/>
          <property name="count" type="int" value="2"/><property name="group" value="den"/>
        </properties></object>
        <object name="gate" class="Portal" x="16" y="0" width="16" height="16"><properties>
          <property name="to" value="exit"/><property name="opens" value='{ group_dead = "den" }'/>
        </properties></object>
        <object name="exit" x="56" y="8"/>
      </objectgroup></map>"#;
    fs::write(folder.path().join("cave.tmx"), map).unwrap();
    let head = "map = \"cave.tmx\"\ncollision_layer = \"rock\"\nteam.name = \"horde\"\n";
    let load =
        |rest: &str| Loader::new().parse(folder.path().join("s.toml"), &format!("{head}{rest}"));

    let scenario = load("item = { item = \"gem\", at = \"exit\" }").unwrap().scenario;
    assert_eq!((scenario.spawns[0].at, scenario.spawns[0].count), ([0.5, 1.5], 2));
    let gate = &scenario.portals[0];
    assert_eq!((&*gate.name, gate.at, gate.radius, gate.to), ("gate", [1.5, 0.5], 0.5, [3.5, 0.5]));
    assert_eq!(gate.opens, Condition::GroupDead(GroupId(0)));
    assert_eq!(scenario.items[0].at, [3.5, 0.5]);

    let in_wall = load("item = { item = \"gem\", at = [2.2, 0.5] }").unwrap_err().to_string();
    assert!(
        in_wall.contains("is in a wall") && in_wall.ends_with("cell is [1.5, 0.5]"),
        "{in_wall}"
    );
}

#[test]
fn a_legion_past_the_limit_is_refused_in_a_file_and_in_code() {
    let with_squires = |count: u32| {
        format!(
            r#"map = {{ width = 99, height = 99 }}
            team = [{{ name = "red" }}]
            [[spawn]]
            character = "warden"
            team = "red"
            at = [5, 5]
            legion = [{{ character = "squire", count = {count} }}, {{ character = "ranger" }}]"#
        )
    };
    let found = mistakes(&with_squires(4096));
    let expected = "line 7, key `spawn.legion`: has 4097 units, and the limit is 4096";
    assert!(found.len() == 1 && found[0].ends_with(expected), "{found:?}");

    let mut setup = parse(&with_squires(4095));
    setup.scenario.spawns[0].legion[1].count = 2;
    let error = setup.start().unwrap_err().to_string();
    assert!(error.contains("the size of a legion is 4097"), "{error}");
}
