//! `balance`, and its figures in `run`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::duel::duel;
use crate::program::Program;

fn each<'a>(list: &'a Value, key: &'a str) -> impl Iterator<Item = &'a Value> {
    list.as_array().unwrap().iter().map(move |item| &item[key])
}

fn sum(list: &Value, key: &str) -> f64 {
    each(list, key).map(|number| number.as_f64().unwrap()).sum()
}

fn wins(summary: &Value) -> Vec<u64> {
    each(&summary["teams"], "wins").map(|wins| wins.as_u64().unwrap()).collect()
}

#[test]
fn a_mirror_match_with_no_chance_in_it_is_won_by_both_sides_on_any_number_of_threads() {
    let program = duel(&[]);
    let report = program.json("balance duel.toml --seeds 60 --threads 1");
    assert_eq!(program.json("balance duel.toml --seeds 60 --threads 3"), report);
    assert_eq!(wins(&report).iter().sum::<u64>() + report["draws"].as_u64().unwrap(), 60);
    assert!(wins(&report).iter().all(|&wins| wins >= 12), "{:?}", wins(&report));
    let [low, rate, high] =
        ["low", "win_rate", "high"].map(|it| report["teams"][0][it].as_f64().unwrap());
    assert!(low < rate && rate < high && rate == wins(&report)[0] as f64 / 60.0);
    assert_eq!(each(&report["results"], "swapped").filter(|it| **it == true).count(), 30);
}

#[test]
fn a_side_wins_wherever_it_stands_and_whatever_ends_the_fight() {
    let objectives = r#"objective = [{ when = { team_dead = "red" } }, { when = { team_dead = "blue" }, outcome = "lose" }]"#;
    let endings = [
        objectives,
        "",
        r#"objective = [{ when = { team_dead = "red" } }]"#,
        r#"objective = [{ when = { team_dead = "blue" } }]"#,
        r#"objective = [{ when = { any = [{ team_dead = "red" }, { team_dead = "blue" }] } }]"#,
    ];
    for ending in endings {
        let program = duel(&[("duel", objectives, ending)]);
        for (strong, expected) in [("knight", [4, 0]), ("orc", [0, 4])] {
            let call = format!("balance duel.toml --seeds 4 --vary characters.{strong}.health=900");
            assert_eq!(wins(&program.json(&call)), expected, "{strong} with {ending}");
        }
    }
}

#[test]
fn every_second_fight_has_its_sides_swapped() {
    let program = duel(&[]);
    let replay_of = |fight| {
        program.json(&format!(
            "balance duel.toml --seeds 2 --jitter 0 --fight {fight} --record it.replay"
        ));
        let spawns =
            retick_battle::Loader::new().load(program.path("it.replay")).unwrap().scenario.spawns;
        spawns.iter().map(|it| (it.team.0, it.at, it.march.unwrap())).collect::<Vec<_>>()
    };
    let (west, east) = ([6.0, 6.0], [18.0, 6.0]);
    assert_eq!(replay_of(1), [(0, west, east), (1, east, west)]);
    assert_eq!(replay_of(2), [(0, east, west), (1, west, east)]);
    assert_eq!(program.json("balance duel.toml --seeds 2 --no-swap")["swapped"], false);
}

#[test]
fn two_who_fall_in_one_tick_draw_and_so_do_two_who_never_meet() {
    let lone = [("duel", "count = 4", "count = 1"), ("duel", "count = 4", "count = 1")];
    let report = duel(&lone).json("balance duel.toml --seeds 4 --jitter 0");
    assert!(each(&report["results"], "ending").all(|ending| ending == "tied"), "{report}");
    let apart = duel(&[("duel", ", march = [18, 6]", ""), ("duel", ", march = [6, 6]", "")]);
    let report = apart.json("balance duel.toml --seeds 2 --jitter 0");
    assert_eq!((&report["draws"], &report["results"][0]["ending"]), (&json!(2), &json!("stalled")));
}

#[test]
fn the_figures_add_up_and_are_those_of_run() {
    let program = duel(&[(
        "characters",
        "knight,monster,100,20,6,8,0.4,,sword,",
        "knight,monster,400,20,6,8,0.4,,bow,mend",
    )]);
    let ran = program.json("run duel.toml");
    let blue = &ran["teams"][0];
    assert_eq!(
        [&blue["units"], &blue["survivors"], &blue["kills"], &blue["damage"]],
        [4, 4, 4, 400]
    );
    let [health, taken, healing] =
        ["health", "taken", "healing"].map(|it| blue[it].as_i64().unwrap());
    assert!(healing > 0 && health == 1600 - taken + healing, "{blue}");
    assert_eq!((&blue["skills"][0]["id"], &blue["skills"][0]["kills"]), (&json!("bow"), &json!(4)));
    for figure in ["damage", "healing", "kills"] {
        let sums = ["teams", "characters", "skills"].map(|level| sum(&ran[level], figure));
        assert!(sums[0] > 0.0 && sums == [sums[0]; 3], "{figure}: {sums:?}");
    }
    assert!(program.run("run duel.toml").out.contains("blue  knight"));

    let balanced = program.json("balance duel.toml --seeds 1 --jitter 0");
    assert_eq!(balanced["results"][0]["checksum"], ran["checksum"]);
    assert_eq!(
        [&balanced["characters"], &balanced["skills"]],
        [&ran["characters"], &ran["skills"]]
    );
}

#[test]
fn a_sweep_plays_what_editing_the_cell_would_and_so_does_a_comparison() {
    let program = duel(&[]);
    let swept = program.json("balance duel.toml --seeds 8 --vary characters.orc.armour=0..200:100");
    let points = &swept["sweep"]["points"];
    assert_eq!(Vec::from_iter(each(points, "value")), [0.0, 100.0, 200.0]);
    assert_eq!((&points[0]["teams"], wins(&points[2])), (&swept["teams"], vec![0, 8]));

    // The other tables have their rows in another order.
    fs::create_dir(program.path("other")).unwrap();
    for name in ["skills.csv", "effects.csv"] {
        fs::copy(program.path("tables").join(name), program.path("other").join(name)).unwrap();
    }
    let rows = "id,kind,health,power,armour,speed,sight,attack,targets\n\
                orc,monster,100,20,200,6,8,axe,monster\nknight,monster,100,20,,6,8,sword,monster\n";
    fs::write(program.path("other/characters.csv"), rows).unwrap();
    let compared = &program.json("balance duel.toml --seeds 8 --compare other")["comparison"];
    assert_eq!(compared["teams"], points[2]["teams"]);
    assert_eq!(compared["changes"][0]["change"], -(wins(&swept)[0] as f64) / 8.0);
    let same = &program.json("balance duel.toml --seeds 8 --compare tables")["comparison"];
    assert_eq!(sum(&same["changes"], "change").abs(), 0.0);
}

#[test]
fn the_even_value_of_a_mirror_match_is_that_of_the_other_side() {
    let program = duel(&[]);
    let even = |range: &str| {
        program.json(&format!("balance duel.toml --seeds 32 --even --vary {range}"))["even"].clone()
    };
    let found = even("spawn.orc.count=1..9");
    assert_eq!([&found["value"], &found["is_even"]], [&json!(4.0), &json!(true)]);
    let missed = even("characters.orc.health=300..400");
    assert_eq!([&missed["is_in_range"], &missed["is_even"]], [false, false]);
}

#[test]
fn a_kept_fight_replays_to_its_checksum_after_its_files_are_gone() {
    let program = duel(&[]);
    let call =
        "balance duel.toml --seeds 4 --vary characters.orc.power=25 --fight 4 --record kept.replay";
    let fight = &program.json(call)["results"][3];
    fs::remove_dir_all(program.path("tables")).unwrap();
    let replayed = program.json("replay kept.replay");
    assert_eq!([&replayed["checksum"], &replayed["ticks"]], [&fight["checksum"], &fight["ticks"]]);
}

#[test]
fn names_stay_text_in_every_output() {
    let (team, id) = ("=1+1,\"</title><script>\u{1b}[2J\n&", "@<b>");
    let toml = r#""=1+1,\"</title><script>\u001b[2J\n&""#;
    let named = format!("name = {toml}\ntick_rate");
    let mut edits = vec![("duel", "\"red\"", toml); 3];
    edits.extend([("duel", "tick_rate", &*named), ("duel", "orc", id), ("characters", "orc", id)]);
    let program = duel(&edits);
    let call = format!(
        "balance duel.toml --seeds 2 --vary characters.{id}.name=-x,<i> --csv it.csv --html it.html"
    );
    let report = program.json(&call);
    assert_eq!(
        [&report["teams"][1]["name"], &report["teams"][1]["characters"][0]["id"]],
        [team, id]
    );
    let text = program.run(&call).out;
    assert!(!text.contains('\u{1b}') && text.contains("[2J &  @<b>"), "{text}");

    let rows =
        csv::Reader::from_path(program.path("it.csv")).unwrap().into_records().map(Result::unwrap);
    let cells =
        BTreeSet::from_iter(rows.flat_map(|row| Vec::from_iter(row.iter().map(str::to_owned))));
    assert!(
        cells.contains("'@<b>")
            && cells.contains("'-x")
            && cells.iter().any(|it| it.starts_with("'=1+1,\""))
    );
    assert!(!cells.iter().any(|cell| cell.starts_with(['=', '+', '-', '@'])), "{cells:?}");

    let page = fs::read_to_string(program.path("it.html")).unwrap();
    assert!(
        ["<script", "<b>", "<i>", "src=", "href="].iter().all(|it| !page.contains(it)),
        "{page}"
    );
    assert!(page.contains("@&lt;b&gt;") && page.matches("</title>").count() == 1);
    assert_eq!(page.matches("<svg").count(), 3);
}

#[test]
fn a_wrong_call_names_its_cause_and_writes_nothing() {
    let program = duel(&[]);
    let calls = [
        (
            1,
            "--vary characters.ork.health=1..9",
            "there is no character `ork`; did you mean `orc`?",
        ),
        (1, "--vary characters.orc.helth=1..9", "did you mean `health`?"),
        (1, "--vary character.orc.health=5", "did you mean `characters`?"),
        (1, "--vary characters.orc.health=0..9", "row 3, column `health`: 0 is out of range"),
        (1, "--vary spawn.orc.count=1..9000", "has room for"),
        (1, "--compare absent", "absent"),
        (2, "--vary orc.health=1", "TABLE.ID.COLUMN"),
        (2, "--vary spawn.ogre.count=3", "no spawn has `ogre`"),
        (2, "--vary spawn.1.count=1..2 --vary spawn.2.count=1..2", "only one"),
        (2, "--vary spawn.1.count=3 --even", "searches a range"),
        (2, "--vary spawn.1.count=3 --vary spawn.1.count=4", "one cell twice"),
        (2, "--seeds 0", "--seeds"),
        (2, "--seeds 3 --fight 4 --record it.replay", "no fight 4"),
        (2, "--csv tables/skills.csv", "is read for this fight"),
    ];
    for (status, flags, cause) in calls {
        let said = program.refusal(status, &format!("balance duel.toml --html it.html {flags}"));
        assert!(said.contains(cause) && !program.path("it.html").exists(), "{flags}: {said}");
    }
}

#[test]
fn an_adventure_is_played_by_script_and_keeps_its_sides() {
    let report = Program::new().json("balance standstill --seeds 2");
    assert_eq!((&report["swapped"], &report["home"]["team"]), (&json!(false), &json!("player")));
    assert!(report["teams"][0]["kills"].as_f64() > Some(0.0) && report["draws"] == 0, "{report}");
}

#[test]
fn the_manuals_duel_has_the_one_fault_that_the_manual_mends() {
    let page = include_str!("../../../../docs/balancing.md");
    let block = |language: &str| {
        page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    let (program, rows) = (Program::new(), block("csv"));
    program.json("init .");
    fs::write(program.path("scenarios/duel.toml"), block("toml")).unwrap();
    let built_in = fs::read_to_string(program.path("tables/characters.csv")).unwrap();
    fs::write(program.path("tables/characters.csv"), built_in + rows).unwrap();
    assert_eq!(program.json("check scenarios/duel.toml")["cannot_work"], 2);
    program.edit("tables/characters.csv", rows, &rows.replace(",,strike", ",monster,strike"));
    assert_eq!(program.json("check scenarios/duel.toml")["warnings"], json!([]));
    assert_eq!(wins(&program.json("balance scenarios/duel.toml --seeds 2")), [2, 0]);
}

#[test]
fn of_three_sides_at_most_one_wins_a_fight() {
    let green = r#"spawn = [{ character = "orc", team = "green", count = 1, at = [1, 1], orders = ["hold"] },"#;
    let program = duel(&[
        ("duel", "team = [", r#"team = [{ name = "green" }, "#),
        ("duel", "spawn = [", green),
    ]);
    let call = "balance duel.toml --seeds 2 --vary characters.orc.health=900";
    assert!(each(&program.json(call)["results"], "ending").all(|ending| ending == "contested"));
    let call = "balance duel.toml --seeds 2 --vary characters.knight.health=900";
    assert!(program.run(call).out.contains("No side won more often than blue"));
    assert!(program.refusal(2, &format!("{call}..999 --even")).contains("exactly two sides"));
}

#[test]
fn a_beaten_side_does_not_wait_for_its_time_limit_and_two_fights_show_nothing_to_be_even() {
    let program = duel(&[("duel", r#"{ team_dead = "blue" }"#, "{ after = 300 }")]);
    let report = program.json("balance duel.toml --seeds 2 --vary characters.orc.health=900");
    assert!(wins(&report) == [0, 2] && report["seconds"]["max"].as_f64() < Some(30.0), "{report}");
    let report = program.json("balance duel.toml --seeds 2 --vary spawn.orc.count=3..5 --even");
    assert_eq!(report["even"]["is_even"], false);
}
