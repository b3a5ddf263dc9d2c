use std::fs;

use retick_battle::data::{Condition, GroupId, Outcome, TeamId, TimeScale};
use retick_battle::map::Files;
use retick_battle::{Loader, Problems, Setup, built_in_files, built_in_scenarios};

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
        "line 14, key `objective.when.all.after`: must be a number, not nan",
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
    assert!(error.contains("spawn 1, legion: has 4097 units, and the limit is 4096"), "{error}");
}

const YARD: &str = "map = { width = 9, height = 9 }\nteam = [{ name = 'a' }, { name = 'b' }]\n";

#[test]
fn keys_names_numbers_and_lists_may_be_written_loosely() {
    let strict = "tick_rate = 30\nspawn = [{ character = 'imp', team = 'a', at = [1, 2], \
                  count = 2, group = '7', sex = 'female' }]\nobjective = [{ when = 'waves_done' }]";
    let loose = "'Tick Rate' = 30.0\nSpawn = { Character = 'imp', TEAM = 'a', at = [1.0, 2], \
                 count = 2.0, group = 7, sex = 'Female' }\nobjective.when = 'Waves-Done'";
    assert_eq!(
        parse(&format!("{YARD}{loose}")).scenario,
        parse(&format!("{YARD}{strict}")).scenario
    );
}

#[test]
fn a_value_that_cannot_be_read_is_reported_once_and_hides_no_other() {
    let found = mistakes(&format!(
        "{YARD}time_scale = {{ idle = 'slow', acting = 99 }}
        players = {{ max = 'all', present = 70, seat = 3 }}
        armies = {{ teams = ['x', 'y'], squads = [[], [{{ count = -1 }}]] }}
        [[wave]]
        every = 0
        [[wave.spawn]]
        charcter = 'imp'
        team = 'a'
        at = [1, true]
        count = 0"
    ));
    let expected = [
        "line 3, key `time_scale.idle`: must be a number, not the text `slow`",
        "line 3, key `time_scale.acting`: 99 is out of range; it must be from 0 to 16",
        "line 4, key `players.seat`: must be a table, not 3",
        "line 4, key `players.max`: must be a whole number, not the text `all`",
        "line 5, key `armies.teams`: there is no team `x`; did you mean `a`?",
        "line 5, key `armies.teams`: there is no team `y`; did you mean `a`?",
        "line 5, key `armies.squads`: has no `character`",
        "line 5, key `armies.squads`: is empty",
        "line 5, key `armies.squads.count`: -1 is out of range; it must be from 1 to 2000000",
        "line 7, key `wave.every`: 0 is out of range; it must be from 0.01 to 1000000",
        "line 9, key `wave.spawn.charcter`: is not a known key here; did you mean `character`?",
        "line 11, key `wave.spawn.at`: must be a number, not true",
        "line 12, key `wave.spawn.count`: 0 is out of range; it must be from 1 to 2000000",
    ];
    assert_eq!(found, expected.map(|line| format!("s.toml, {line}")));
}

#[test]
fn a_negative_number_is_reported_where_no_rule_gives_a_range() {
    let found = mistakes(&format!("{YARD}seed = -1"));
    assert_eq!(found, ["s.toml, line 3, key `seed`: must not be negative"]);
}

#[test]
fn teams_and_groups_keep_their_former_names() {
    let with = |was: &str, renamed: &str| {
        format!(
            "map = {{ width = 9, height = 9 }}
            team = [{{ name = 'a' }}, {{ name = 'b', was = {was} }}]
            spawn = {{ character = 'imp', team = 'a', at = [1, 1], group = 'den' }}
            [renamed_groups]
            {renamed}"
        )
    };
    let scenario = parse(&with("['red', 'foes']", "group = 'den'")).scenario;
    assert_eq!(scenario.teams[1].was, ["red", "foes"]);
    assert_eq!(scenario.groups, ["den"]);
    assert_eq!(scenario.former_groups, [("group".to_owned(), GroupId(0))]);

    let expected = [
        "line 2, key `team.was`: `a` is already a name of a team",
        "line 2, key `team.was`: `red` is already a name of a team",
        "line 5, key `renamed_groups.den`: `den` is already a name of a group",
        "line 6, key `renamed_groups.old`: there is no spawn with the group `dne`; did you mean `den`?",
    ];
    let found = mistakes(&with("['a', 'red', 'red']", "den = 'den'\nold = 'dne'"));
    assert_eq!(found, expected.map(|line| format!("s.toml, {line}")));
}

#[test]
fn tables_that_a_scenario_does_not_name_are_named_as_the_cause() {
    let load = |character: &str| {
        let text =
            format!("{YARD}spawn = {{ character = '{character}', team = 'a', at = [1, 1] }}");
        let files = [("scenarios/duel.toml", &*text), ("tables/characters.csv", "id\nknight")];
        Loader::new().files(Files::in_memory(files)).load("scenarios/duel.toml")
    };
    let problems = load("knight").unwrap_err();
    let error = problems.iter().find(|problem| !problem.is_warning()).unwrap();
    assert_eq!((error.row(), error.suggestion()), (Some(3), None));
    assert!(error.message().contains("has no `tables` key"), "{error}");
    assert!(load("imp").unwrap().warnings.to_string().contains("`tables = \"../tables\"`"));
}

/// Reads a scenario of one team, `a`, on a map of 8 by 8 tiles of 16 pixels.
fn with_objects(loader: Loader, objects: &str) -> Result<Setup, Problems> {
    let map = format!(
        r#"<map width="8" height="8" tilewidth="16" tileheight="16">
        <tileset firstgid="1" tilewidth="16" tileheight="16"><tile id="0" type="spawn"><properties>
          <property name="character" value="goblin"/><property name="team" value="a"/>
          <property name="material" value="flesh"/></properties></tile></tileset>
        <objectgroup name="collision"><object width="16" height="16"/></objectgroup>
        <objectgroup name="things">{objects}</objectgroup></map>"#
    );
    let files = [("m.tmx", &*map), ("s.toml", "map = 'm.tmx'\nteam.name = 'a'")];
    loader.files(Files::in_memory(files)).load("s.toml")
}

#[test]
fn a_tile_of_the_class_spawn_spawns_and_its_text_stays_text() {
    let tile = r#"<object gid="1" x="32" y="48" width="16" height="16"><properties>
        <property name="nickname" value="0x10"/><property name="job" value="1.50"/>
        <property name="march" type="object" value="0"/></properties></object>"#;
    let Setup { scenario, tables, warnings, .. } = with_objects(Loader::new(), tile).unwrap();
    let [goblin] = &scenario.spawns[..] else { panic!("{:?}", scenario.spawns) };
    assert_eq!((&*tables.characters[goblin.character].id, goblin.at), ("goblin", [2.5, 2.5]));
    assert_eq!((goblin.nickname.as_deref(), goblin.job.as_deref()), (Some("0x10"), Some("1.50")));
    assert_eq!(goblin.march, None);
    assert!(warnings.to_string().contains("no rule reads the property `material`"), "{warnings}");
}

#[test]
fn references_classes_and_lists_are_read_as_the_values_that_they_stand_for() {
    let objects = r#"<object id="1" type="portal" name="p" x="24" y="24"><properties>
          <property name="to" type="object" value="2"/>
          <property name="opens" type="class"><properties><property name="any" type="list">
            <item type="class"><properties><property name="portal_used" type="object" value="1"/></properties></item>
            <item type="class"><properties><property name="reached" type="object" value="3"/></properties></item>
            <item value="waves_done"/>
          </property></properties></property></properties></object>
        <object id="2" name="exit" x="88" y="88"><point/></object><object id="3" x="40" y="8"/>"#;
    let portal = &with_objects(Loader::new(), objects).unwrap().scenario.portals[0];
    let reached = Condition::Reached { at: [2.5, 0.5], radius: 1.0 };
    assert_eq!(portal.to, [5.5, 5.5]);
    assert_eq!(
        portal.opens,
        Condition::Any(vec![Condition::PortalUsed(0), reached, Condition::WavesDone])
    );
    let dangling = with_objects(Loader::new(), &objects.replace(r#"id="2""#, r#"id="9""#));
    assert!(dangling.unwrap_err().to_string().contains("`deleted object 2`"));
}

#[test]
fn another_games_objects_are_passed_over_with_a_warning_and_a_slip_in_ours_is_not() {
    let read = |loader: Loader, class: &str, properties: &[(&str, &str)]| {
        let each =
            properties.iter().map(|(key, it)| format!("<property name='{key}' value='{it}'/>"));
        let all: String = each.collect();
        let object =
            format!("<object type='{class}' x='40' y='40'><properties>{all}</properties></object>");
        with_objects(loader, &object)
    };
    let borrowing = || Loader::new().map("m.tmx");
    for read in [
        read(Loader::new(), "spawn", &[("species", "7"), ("team", "2")]),
        read(Loader::new(), "portal", &[("dest_map", "cave")]),
        read(borrowing(), "spawn", &[("character", "mario")]),
        read(borrowing(), "portal", &[("to", "level2.tmx")]),
    ] {
        let Setup { scenario, map, warnings, .. } = read.unwrap();
        assert!(scenario.spawns.is_empty() && scenario.portals.is_empty());
        assert_eq!(map.walls().open_cells(), 63);
        assert!(warnings.to_string().contains("so it is only a named place"), "{warnings}");
    }
    for (properties, expected) in [
        (&[("charcter", "imp"), ("team", "a")][..], "did you mean `character`?"),
        (&[("character", "imp"), ("team", "a"), ("cuont", "2")], "did you mean `count`?"),
        (&[("character", "imp"), ("team", "a"), ("count", "0")], "0 is out of range"),
    ] {
        let error = read(borrowing(), "spawn", properties).unwrap_err().to_string();
        assert!(error.starts_with("m.tmx, key `spawn") && error.contains(expected), "{error}");
    }
}
#[test]
fn a_scenario_its_tables_and_its_map_are_read_from_memory() {
    let packed = built_in_files().map(|(path, text)| (format!("assets/{path}"), text));
    let loader = Loader::new().files(Files::in_memory(packed));
    let setup = loader.load("assets/scenarios/dungeon.toml").unwrap();
    assert!(setup.files.is_empty() && setup.warnings.is_empty(), "{}", setup.warnings);
    let digests = |s: Setup| (s.scenario.digest(), s.tables.digest(), s.map.digest());
    assert_eq!(digests(setup), digests(Loader::new().load("dungeon").unwrap()));
    let on_disk = loader.load("content/scenarios/dungeon.toml").unwrap_err().to_string();
    assert!(on_disk.contains("not among the files in memory"), "{on_disk}");
}
