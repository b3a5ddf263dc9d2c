//! `check` on fights that cannot work, and on sound ones that look like them.

use serde_json::json;

use crate::duel::{divide, duel};
use crate::program::Program;

type Edit = (&'static str, &'static str, &'static str);

const KNIGHT: &str = "knight,monster,100,20,6,8,0.4,,sword,,,,monster";
const ORC: &str = "orc,monster,100,20,6,8,0.4,,axe,,,,monster";
const SWORD: &str = "sword,unit,0.5,0.8,0.2,0.3,,,,,,hit";
const WIN: &str = r#"{ team_dead = "red" }"#;
const RED_STANDS: Edit = ("duel", ", march = [6, 6]", "");
const BLUE_STANDS: Edit = ("duel", ", march = [18, 6]", "");
const ROOTED_ORC: Edit = ("characters", ORC, "orc,monster,100,20,0,8,0.4,,axe,,,,monster");

const fn knight(row: &'static str) -> Edit {
    ("characters", KNIGHT, row)
}

const fn orc(row: &'static str) -> Edit {
    ("characters", ORC, row)
}

const fn sword(row: &'static str) -> Edit {
    ("skills", SWORD, row)
}

const fn win(condition: &'static str) -> Edit {
    ("duel", WIN, condition)
}

/// The first warning must start with `place`, and hold `words`.
#[track_caller]
fn assert_finds(program: &Program, place: &str, words: &str) {
    let finished = program.run("check duel.toml");
    let first = finished.errors.lines().next().unwrap_or_default().replace('\\', "/");
    assert!(
        first.starts_with(&format!("warning: {place}")) && first.contains(words),
        "{words}: {first}"
    );
    assert!(finished.status == 0 && finished.out.contains("cannot work"), "{}", finished.out);
}

#[test]
fn a_row_that_cannot_work_is_named_with_its_remedy() {
    let (characters, skills) =
        ("tables/characters.csv, row 2, column", "tables/skills.csv, row 2, column");
    let cases: [(&[Edit], &str, &str, &str); 13] = [
        (
            &[knight("knight,monster,100,20,6,8,0.4,,sword,,,,")],
            characters,
            "targets",
            "add `monster`",
        ),
        (
            &[knight("knight,monster,100,20,6,8,0.4,,sword,,,,hero")],
            characters,
            "targets",
            "add `monster`",
        ),
        (
            &[knight("knight,monster,100,20,6,8,1.2,,sword,,,,monster")],
            characters,
            "radius",
            "raise that `range`",
        ),
        (
            &[knight("knight,monster,100,0,6,8,0.4,,sword,,,,monster")],
            characters,
            "power",
            "raise its `power`",
        ),
        (
            &[
                knight("knight,monster,100,20,6,8,0.4,,sword,bow|axe,,,monster"),
                ("skills", "bow,unit,0.5", "bow,unit,0"),
            ],
            characters,
            "skills",
            "never uses `axe`",
        ),
        (
            &[sword("sword,unit,0.5,14,0.2,0.3,,,,,,arrow")],
            skills,
            "range",
            "raise the bullet's `distance` to 14",
        ),
        (
            &[sword("sword,direction,0.5,3,0.2,0.3,cone,2,90,,,hit")],
            skills,
            "range",
            "lower the `range`",
        ),
        (&[sword("sword,unit,0.5,0.8,0.2,0.3,,,,,,heal")], skills, "filter", "heals enemies"),
        (
            &[sword("sword,self,0.5,0.8,0.2,0.3,circle,3,,,,hit|heal")],
            skills,
            "filter",
            "heals enemies",
        ),
        (
            &[sword("sword,self,0.5,0.8,0.2,0.3,circle,3,,allies,,hit")],
            skills,
            "filter",
            "only its own side",
        ),
        (&[sword("sword,self,0.5,0.8,0.2,0.3,,,,,,hit")], skills, "aim", "only its caster"),
        (&[sword("sword,unit,0.5,0.8,0.2,0.3,,,,,,")], skills, "effects", "has no effects"),
        (
            &[sword("sword,unit,0.5,0.8,0.2,0.3,,,,,air,hit")],
            skills,
            "reaches",
            "set `reaches` to `both`",
        ),
    ];
    for (edits, row, column, words) in cases {
        assert_finds(&duel(edits), &format!("{row} `{column}`"), words);
    }
}

#[test]
fn the_tables_alone_show_what_no_scenario_can_mend_and_a_folder_says_it_once() {
    let program = duel(&[sword("sword,unit,0.5,14,0.2,0.3,,,,,,arrow")]);
    std::fs::create_dir(program.path("scenarios")).unwrap();
    program.edit("duel.toml", "\"tables\"", "\"../tables\"");
    std::fs::rename(program.path("duel.toml"), program.path("scenarios/duel.toml")).unwrap();
    program.json("pack scenarios/duel.toml --out duel.pack");
    for call in ["check tables", "check .", "check duel.pack"] {
        let report = program.json(call);
        assert_eq!(
            (&report["cannot_work"], report["warnings"].as_array().unwrap().len()),
            (&json!(1), 1)
        );
    }
    assert!(program.run("balance scenarios/duel.toml --seeds 1").errors.contains("falls short"));
}

#[test]
fn an_objective_that_cannot_be_met_is_named_with_its_cause() {
    let cases: [(&[Edit], &str); 10] = [
        (&[win(r#"{ killed = "orc", count = 5 }"#)], "there can be only 4"),
        (&[win(r#"{ killed = "post" }"#)], "`post` has no unit in the fight"),
        (&[win("{ reached = [3, 3] }")], "no player has a hero"),
        (&[win(r#"{ team_dead = "blue" }"#)], "on the same condition"),
        (
            &[win("{ after = 60 }"), ("duel", r#"{ team_dead = "blue" }"#, "{ after = 30 }")],
            "allow more time",
        ),
        (&[win("\"always\"")], "in its first tick"),
        (&[("duel", r#"name = "blue""#, r#"name = "blue", allies = ["red"]"#)], "has no enemy"),
        (&[orc("orc,monster,100,20,6,8,0.4,,axe,,ward,,monster")], "invulnerable for good"),
        (&[knight("knight,monster,100,20,6,8,0.4,,,,,,monster")], "no enemy of `orc` deals damage"),
        (&[orc("orc,monster,900,20,6,8,0.4,,,,regrowth,,"), RED_STANDS], "undo all the damage"),
    ];
    for (edits, words) in cases {
        assert_finds(&duel(edits), "duel.toml, line 9, key `objective.when`", words);
    }
    let endless = r#"wave = [{ times = 0, spawn = [{ character = "orc", team = "red", at = [20, 6] }] }]
objective"#;
    assert_finds(
        &duel(&[win("\"waves_done\""), ("duel", "objective", endless)]),
        "duel.toml, line 10",
        "without end",
    );
}

#[test]
fn a_goal_behind_a_wall_or_too_narrow_a_gap_is_found_on_the_map() {
    let walled = duel(&[]);
    divide(&walled, '@', 0);
    assert_finds(&walled, "duel.toml, line 6, key `spawn.march`", "can never reach [18, 6]");
    let wide = duel(&[knight("knight,monster,100,20,6,8,0.7,,sword,,,,monster")]);
    divide(&wide, '@', 1);
    assert_finds(&wide, "duel.toml, line 6, key `spawn.march`", "2 cells wide");
}

#[test]
fn a_broken_adventure_is_traced_through_its_quests_portals_and_waves() {
    let cases = [
        (
            "tables/loot.csv",
            "shaman_loot,heirloom",
            "shaman_loot,potion",
            "it needs 1 of `heirloom`",
        ),
        (
            "tables/quests.csv",
            "goblin,,4",
            "goblin,,40",
            "it comes after `cull`: it needs 40 deaths of `goblin`",
        ),
        ("tables/characters.csv", "cull|heirloom", "cull", "no NPC in the fight gives it"),
        (
            "scenarios/dungeon.toml",
            r#"group_dead = "hall""#,
            r#"group_dead = "throne""#,
            "keep every enemy from `ogre_king`",
        ),
        (
            "scenarios/dungeon.toml",
            "to = [60.5, 32.5]",
            "to = [6.5, 9.5]",
            "keep every enemy from `ogre_king`",
        ),
    ];
    for (file, old, new, words) in cases {
        let program = Program::new();
        program.json("init .");
        program.edit(file, old, new);
        let said = program.run("check scenarios/dungeon.toml").errors;
        assert!(said.contains(words) && said.contains("can never be met"), "{said}");
    }
}

#[test]
fn a_trial_fight_finds_what_the_rows_leave_open() {
    let keep = r#"spawn = [{ character = "post", team = "red", at = [20, 2] },"#;
    let cases: [(&[Edit], &str, &str); 5] = [
        (&[BLUE_STANDS, RED_STANDS], "duel.toml, line 6", "give it a `march`"),
        (
            &[knight("knight,monster,100,20,0,8,0.4,,sword,,,,monster"), ROOTED_ORC],
            "tables/characters.csv",
            "raise its `speed`",
        ),
        (
            &[
                knight("knight,monster,900,20,6,8,0.4,,sword,,,,monster"),
                ("duel", "spawn = [", keep),
            ],
            "tables/characters.csv, row 2",
            "add `building`",
        ),
        (
            &[knight("knight,monster,900,20,6,20,0.4,2,sword,,,,monster"), BLUE_STANDS, ROOTED_ORC],
            "tables/characters.csv, row 2",
            "raise its `home_radius`",
        ),
        (
            &[
                sword("sword,direction,0.5,0.6,0.2,0.3,cone,0.6,90,,,hit"),
                knight("knight,monster,900,20,6,8,0.4,,sword,,,,monster"),
            ],
            "tables/skills.csv, row 2",
            "make the shape larger",
        ),
    ];
    for (edits, place, words) in cases {
        assert_finds(&duel(edits), place, words);
    }
}

#[test]
fn a_sound_game_gets_no_message() {
    let cases: [&[Edit]; 8] = [
        &[],
        &[knight("knight,monster,100,20,6,8,0.4,,sword,mend,,,monster")],
        // Archers who are never reached, and dummies that only stand.
        &[
            sword("sword,unit,0.5,14,0.2,0.3,,,,,,arrow"),
            ("effects", "hit,\n", "hit,14\n"),
            ROOTED_ORC,
        ],
        &[orc("orc,monster,100,20,6,8,0.4,,,,,,"), RED_STANDS],
        // Beasts that only strike back.
        &[orc("orc,monster,100,20,6,8,0.4,,axe,,,,hero"), RED_STANDS],
        // Units of two kinds are not kept apart.
        &[
            knight("knight,legion,100,20,6,8,1.2,,sword,,,,"),
            orc("orc,monster,100,20,6,8,0.4,,axe,,,,"),
        ],
        &[
            knight("knight,monster,100,20,6,8,1.2,,sword,,,,monster"),
            sword("sword,unit,0.5,1.5,0.2,0.3,,,,,,hit"),
        ],
        &[win(r#"{ any = [{ killed = "post" }, { team_dead = "red" }] }"#)],
    ];
    for edits in cases {
        assert_eq!(duel(edits).json("check duel.toml")["warnings"], json!([]), "{edits:?}");
    }
    let flyers = duel(&[knight("knight,monster,900,20,6,8,0.4,,bow,,,yes,monster"), RED_STANDS]);
    divide(&flyers, '@', 0);
    let ford = duel(&[]);
    divide(&ford, '@', 3);
    for program in [flyers, ford] {
        assert_eq!(program.json("check duel.toml")["warnings"], json!([]));
    }
}

#[test]
fn tables_that_a_scenario_does_not_name_are_pointed_out() {
    let said = duel(&[("duel", "tables = \"tables\"", "")]).refusal(1, "check duel.toml");
    assert!(
        said.contains("no character `knight`") && said.contains("`tables = \"tables\"`"),
        "{said}"
    );
}

#[test]
fn a_hero_must_fit_the_way_to_its_goal_and_afford_what_it_must_carry() {
    let seat = r#"players.seat = [{ hero = { character = "giant", team = "blue", at = [3, 9] } }]
objective"#;
    let rows = ("characters", "post,", "giant,hero,100,20,6,8,0.7,,sword,,,,\npost,");
    let narrow = duel(&[rows, ("duel", "objective", seat), win("{ reached = [20, 9] }")]);
    divide(&narrow, '@', 1);
    assert_finds(&narrow, "duel.toml, line 10", "too narrow for `giant`");

    let shop = Program::new();
    shop.json("init .");
    shop.edit("scenarios/dungeon.toml", r#"{ group_dead = "throne" }"#, r#"{ carries = "sword" }"#);
    assert_eq!(shop.json("check scenarios/dungeon.toml")["warnings"], json!([]));
    shop.edit("tables/items.csv", "Keen sword,", "Keen sword,900");
    assert!(shop.run("check scenarios/dungeon.toml").errors.contains("a hero can earn only"));
}

#[test]
fn a_side_that_dies_before_it_can_show_its_fault_is_found_out_too() {
    let stun = ("buffs", "invulnerable", "stun");
    let cases: [(&[Edit], &str); 3] = [
        (&[sword("sword,direction,0.5,0.7,0.2,0.3,cone,0.7,90,,,hit")], "never hit"),
        (&[knight("knight,monster,100,20,6,0,0.4,,sword,,,,monster")], "raise its `sight`"),
        (
            &[knight("knight,monster,100,20,6,8,0.4,,sword,,ward,,monster"), stun],
            "stuns it for good",
        ),
    ];
    for (edits, words) in cases {
        assert_finds(&duel(edits), "tables/", words);
    }
}
