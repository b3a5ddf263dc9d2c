use std::fs;

use retick_battle::data::{
    CharacterId, CharacterRow, Effect, Kind, Layer, Operation, Row, Shape, Stat, Table, Tables,
};
use retick_battle::map::Files;
use retick_battle::{Loader, Problems, TableFiles, built_in_files};

pub(crate) fn read(files: &[(&str, &str)]) -> Result<TableFiles, Problems> {
    TableFiles::from_bytes(files.iter().map(|(name, text)| (*name, text.as_bytes())))
}

/// Each problem as `file row column → suggestion`.
pub(crate) fn places(problems: &Problems) -> Vec<String> {
    let place = |p: &retick_battle::Problem| {
        let near = p.suggestion().map(|name| format!(" → {name}")).unwrap_or_default();
        format!("{} {} {}{near}", p.file(), p.row().unwrap_or(0), p.column().unwrap_or("-"))
    };
    problems.iter().map(place).collect()
}

fn built_in_tables() -> impl Iterator<Item = (&'static str, &'static str)> {
    built_in_files().filter_map(|(path, text)| Some((path.strip_prefix("tables/")?, text)))
}

#[test]
fn cells_become_the_values_that_they_state() {
    let tables = read(&[
        ("characters.csv", "id,kind,health,crit_chance,phases\nlich,Monster,\"2,000\",7.5%,25%: b | 0.5: a b"),
        ("skills.csv", "id,aim,shape,radius,angle,points\na,self,cone,3,180,\nb,point,polygon,,,\"(0, 0)|4 -2|4 2\""),
        ("effects.csv", "id,type,buff,amount\n1001,damage,,5\nrage,buff,rage,0"),
        ("buffs.csv", "id,duration,modifiers,on_hit\nrage,permanent,Base Power +25%|armour = 0|crit_chance +5%,1001.0"),
    ])
    .unwrap_or_else(|problems| panic!("{problems}"))
    .tables;
    let (a, b) = (tables.skills.find("a").unwrap(), tables.skills.find("b").unwrap());
    let (_, lich) = tables.characters.iter().next().unwrap();
    assert_eq!((lich.kind, lich.health, lich.crit_chance), (Kind::Monster, 2000, 0.075));
    let phases: Vec<_> =
        lich.phases.iter().map(|phase| (phase.below, phase.skills.clone())).collect();
    assert_eq!(phases, [(0.5, vec![a, b]), (0.25, vec![b])]);
    assert_eq!(tables.skills[a].shape, Shape::Cone { radius: 3.0, angle: std::f32::consts::PI });
    assert_eq!(tables.skills[b].shape, Shape::Polygon(vec![[0.0, 0.0], [4.0, -2.0], [4.0, 2.0]]));

    let (_, rage) = tables.buffs.iter().next().unwrap();
    assert_eq!(rage.duration, None);
    assert_eq!(tables.effects[rage.on_hit[0]].effect, Effect::damage(5, 0.0, false));
    let modifiers: Vec<_> =
        rage.modifiers.iter().map(|m| (m.layer, m.stat, m.operation, m.value)).collect();
    let expected = [
        (Layer::Base, Stat::Power, Operation::Percent, 0.25),
        (Layer::Current, Stat::Armour, Operation::Override, 0.0),
        (Layer::Current, Stat::CritChance, Operation::Flat, 0.05),
    ];
    assert_eq!(modifiers, expected);
}

#[test]
fn the_digest_does_not_depend_on_how_the_files_were_saved() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in built_in_tables() {
        let mut saved = "Balance, draft 3\r\n\r\n".to_owned();
        for (index, line) in text.lines().enumerate() {
            let cells = line.rsplit(',').map(|cell| match (index, cell.parse::<f32>()) {
                (0, _) => cell.to_uppercase().replace('_', " "),
                (_, Ok(_)) => cell.replace('.', ","),
                _ => cell.to_owned(),
            });
            let note = if index == 0 { "Notes" } else { "check this" };
            saved += &format!("{};{note}\r\n## a remark\r\n", cells.collect::<Vec<_>>().join(";"));
        }
        let utf16: Vec<u8> =
            format!("\u{feff}{saved}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::write(folder.path().join(name.to_uppercase()), utf16).unwrap();
    }
    fs::write(folder.path().join("~$characters.xlsx"), "a spreadsheet's lock file").unwrap();
    let files = TableFiles::load(folder.path()).unwrap_or_else(|problems| panic!("{problems}"));
    assert_eq!(files.warnings.to_string(), "");
    assert_eq!(files.tables, retick_battle::built_in_tables());
    assert_eq!(files.tables.digest(), retick_battle::built_in_tables().digest());
}

#[test]
fn every_mistake_is_reported_in_one_pass_with_its_place_and_the_nearest_name() {
    let problems = read(&[
        (
            "characters.csv",
            "id,kind,health,attack,crit_chance,sigth\n\
             orc,monstr,10,slsh,0,1\n\n\
             orc,monster,0,slash,30,1\n\
             imp,monster,,slash,often,1",
        ),
        ("skills.csv", "id,aim,combo,shape\nslash,unit,stab,\nstab,unit,slash,circle"),
        ("effects.csv", "id,type,effects,tags\narrow,bullet,arrow,\ncure,dispel,,poisn"),
        ("buffs.csv", "id,duration,tags,aura,aura_radius,modifiers\nglow,1,poison,glow,2,sped +1"),
        ("loot.csv", "id,item,weight,rolls\nchest,,0,1\nchest,,0,2"),
        ("quests.csv", "id,kill,after\na,orc,b\nb,ork,a"),
    ]);
    let expected = [
        "buffs.csv 2 modifiers → speed",
        "buffs.csv 2 aura",
        "characters.csv 1 sigth → sight",
        "characters.csv 2 kind → monster",
        "characters.csv 2 attack → slash",
        "characters.csv 4 id",
        "characters.csv 4 health",
        "characters.csv 4 crit_chance",
        "characters.csv 5 health",
        "characters.csv 5 crit_chance",
        "effects.csv 2 effects",
        "effects.csv 3 tags → poison",
        "loot.csv 3 item",
        "loot.csv 3 rolls",
        "loot.csv 3 weight",
        "quests.csv 2 after",
        "quests.csv 3 kill → orc",
        "skills.csv 2 combo",
        "skills.csv 3 radius",
    ];
    let problems = problems.unwrap_err();
    assert_eq!(places(&problems), expected, "{problems}");
    assert!(problems.to_string().contains("is a cycle: slash → stab → slash"));
}

#[test]
fn a_broken_file_does_not_make_references_to_it_look_wrong() {
    let characters = ("characters.csv", "id,kind,health,attack\norc,monster,10,slash");
    let problems = read(&[characters, ("skills.csv", "id,aim\nslash,\"unit\n")]).unwrap_err();
    assert_eq!(places(&problems), ["skills.csv 2 -"]);
}

#[test]
fn a_games_own_columns_are_kept_and_reach_the_digest() {
    let with = |text| read(&[("characters.csv", text)]).unwrap();
    let files = with("id,kind,health,X Rage\norc,monster,10,0.50");
    assert!(files.warnings.is_empty());
    assert_eq!(files.tables.characters.iter().next().unwrap().1.extra.number("x_rage"), Some(0.5));
    assert_eq!(
        files.tables.digest(),
        with("id;kind;health;x_rage\norc;monster;10;0,5").tables.digest()
    );
    assert_ne!(
        files.tables.digest(),
        with("id,kind,health,x_rage\norc,monster,10,0.6").tables.digest()
    );
}

#[test]
fn what_no_rule_will_read_gets_a_warning() {
    let files = read(&[
        ("characters.csv", "id,kind,health,velocity\norc,monster,10,4"),
        ("effects.csv", "id,type,amount,distance\nhit,damage,5,3"),
        ("skils.csv", "id,aim\n"),
    ]);
    let found = places(&files.unwrap().warnings);
    assert!(found[0].starts_with("characters.csv 1 velocity"));
    assert_eq!(found[1..], ["effects.csv 2 distance", "skils.csv 0 - → skills"]);
}

#[test]
fn a_folder_must_hold_the_characters_once() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = || TableFiles::load(folder.path()).unwrap_err().to_string();
    assert!(refusal().contains("has no characters table"));
    fs::write(folder.path().join("characters.csv"), "id,kind,health\n").unwrap();
    fs::write(folder.path().join("characters.tsv"), "id\tkind\thealth\n").unwrap();
    assert!(refusal().contains("keep one"));
    fs::File::create(folder.path().join("characters.tsv")).unwrap().set_len(1 << 32).unwrap();
    assert!(refusal().contains("the limit is 16 MiB"));
}

#[test]
fn a_cycle_as_long_as_its_table_is_one_short_report() {
    let rows = (0..20_000).map(|n| format!("s{n},unit,s{}\n", (n + 1) % 20_000));
    let text = format!("id,aim,combo\n{}", rows.collect::<String>());
    let report = read(&[("skills.csv", &text)]).unwrap_err().to_string();
    assert!(report.ends_with("s6 → s7 → … → s0") && report.len() < 200, "{report}");
}

#[test]
fn a_flood_of_mistakes_is_cut_short_and_counted() {
    let text = format!("id,aim\n{}", "a,unit\n".repeat(1501));
    let problems = read(&[("skills.csv", &text)]).unwrap_err();
    assert_eq!((problems.error_count(), problems.iter().count()), (1500, 1000));
    assert!(problems.to_string().ends_with("and 500 more"));
}

#[test]
fn no_cell_can_make_the_reader_panic_or_drive_the_terminal() {
    let nasty =
        ["", "-1", "1e308", "none", "\u{1b}[2J", "a|a", ":", "=", "%", "x +", "é -é%", "glow"];
    let originals: Vec<_> = built_in_tables().collect();
    for (table, (_, text)) in originals.iter().enumerate() {
        for turn in 0..nasty.len() {
            let mut lines: Vec<Vec<&str>> =
                text.lines().map(|line| line.split(',').collect()).collect();
            for (row, line) in lines.iter_mut().enumerate().skip(1) {
                for (column, cell) in
                    line.iter_mut().enumerate().filter(|(c, _)| (row + c) % 3 == 0)
                {
                    *cell = nasty[(row + column / 3 + turn) % nasty.len()];
                }
            }
            let text: String = lines.iter().map(|line| line.join(",") + "\n").collect();
            let mut files = originals.clone();
            files[table].1 = &text;
            let report = read(&files).map_or_else(|problems| problems, |files| files.warnings);
            assert!(!report.to_string().contains('\u{1b}'));
        }
    }
}

#[test]
fn a_skill_that_cannot_work_gets_a_warning() {
    let characters = "id,kind,health,mana,attack,skills,phases\nmage,monster,9,20,jab,hex,\n\
        lich,monster,9,,jab,,50%: hex\nmute,monster,9,20,,hex,\nhut,building,9,,jab,,";
    let files = read(&[
        ("characters.csv", characters),
        ("skills.csv", "id,aim,cost,effects\njab,unit,,hit\nhex,unit,20,hit\ndud,point,,hit"),
        ("effects.csv", "id,type,amount\nhit,damage,5"),
    ]);
    let characters = ["3 phases", "4 skills", "5 attack"].map(|it| format!("characters.csv {it}"));
    assert_eq!(
        places(&files.unwrap().warnings),
        [&characters[..], &["skills.csv 4 shape".into()]].concat()
    );
}

#[test]
fn none_is_not_a_tag() {
    let characters = ("characters.csv", "id,kind,health,immune\norc,monster,9,none");
    let tables =
        read(&[characters, ("buffs.csv", "id,duration,tags\nstun,1,none")]).unwrap().tables;
    let (orc, stun) =
        (tables.characters.iter().next().unwrap(), tables.buffs.iter().next().unwrap());
    assert!(!orc.1.immune.meets(stun.1.tags));
}

#[test]
fn one_table_in_place_of_its_folder_is_explained() {
    let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    assert!(TableFiles::load(file.path()).unwrap_err().to_string().contains("name the folder"));
}

/// The first row of a characters table.
fn character(text: &str) -> Result<CharacterRow, String> {
    let skills = ("skills.csv", "id,aim\n1001,self\n1002,self");
    let files = read(&[("characters.csv", text), skills]).map_err(|it| it.to_string())?;
    Ok(files.tables.characters.iter().next().unwrap().1.clone())
}

#[test]
fn only_columns_of_numbers_set_the_decimal_mark() {
    for column in ["skills", "name", "job", "x_drops", "notes", "was"] {
        let text = format!("id,kind,health,{column}\nboss,monster,\"2,000\",\"1001,1002\"");
        assert_eq!(character(&text).unwrap().health, 2000, "{column}");
    }
    assert_eq!(character("id;kind;health;speed\nboss;monster;2.000;1,5").unwrap().health, 2000);
    let versioned = character("id;kind;health;x_version\nboss;monster;2.000;1.10");
    assert!(versioned.unwrap_err().contains("can be read in two ways"));
}

#[test]
fn two_thousand_is_never_read_as_two() {
    let with =
        |health, speed| character(&format!("id;kind;health;speed\na;monster;{health};{speed}"));
    assert!(with("2,000", "1,5").unwrap_err().contains("can be read in two ways"));
    assert!(with("2.000", "1.5").unwrap_err().contains("can be read in two ways"));
    assert!(with("2,000", "0,500").unwrap_err().ends_with("two ways; write 2000 or 2"));
    assert!(character("id,kind,health,speed\na,monster,2.000,0.050").is_err());
    assert_eq!(with("2,000E+03", "0,500").unwrap().health, 2000);
}

#[test]
fn a_modifier_of_a_whole_number_is_refused_if_it_may_be_thousands() {
    let value = |text: String| {
        let tables = read(&[("buffs.csv", &text)]).map_err(|it| it.to_string())?.tables;
        Ok::<_, String>(tables.buffs.iter().next().unwrap().1.modifiers[0].value)
    };
    let commas = |cell| value(format!("id;duration;modifiers\nb;3,5;{cell}"));
    for cell in ["health +2,000", "mana -2,500", "base power = 1,250", "armour +2.000"] {
        assert!(commas(cell).unwrap_err().contains("two ways"), "{cell}");
    }
    assert!(value("id,duration,modifiers\nb,3,health +2.000".into()).is_err());
    let sound = ["health +2000", "power +2,5", "speed +1,250", "health +12,500%"];
    assert_eq!(sound.map(|cell| commas(cell).unwrap()), [2000.0, 2.5, 1.25, 0.125]);
}

#[test]
fn a_small_table_is_read_in_the_encoding_of_its_folder() {
    // 洞穴里的蜘蛛, 我们的弓箭手队长, 是 and 哥布林, in GBK.
    let characters = b"id,kind,health,name\n\
        a,monster,9,\xb6\xb4\xd1\xa8\xc0\xef\xb5\xc4\xd6\xa9\xd6\xeb\n\
        b,monster,9,\xce\xd2\xc3\xc7\xb5\xc4\xb9\xad\xbc\xfd\xca\xd6\xb6\xd3\xb3\xa4";
    let files: [(&str, &[u8]); 4] = [
        ("buffs.csv", "id,duration\n狂暴,1".as_bytes()),
        ("characters.csv", characters),
        ("effects.csv", b"id,type,amount,pure\nhit,damage,3,\xca\xc7"),
        ("items.csv", b"id,price\n\xb8\xe7\xb2\xbc\xc1\xd6,1"),
    ];
    let in_folder = Files::in_memory(files.map(|(name, bytes)| (format!("t/{name}"), bytes)));
    for read in [TableFiles::from_bytes(files), TableFiles::load_from(&in_folder, "t")] {
        let TableFiles { tables, warnings, .. } = read.unwrap();
        assert!(tables.items.find("哥布林").is_some() && tables.buffs.find("狂暴").is_some());
        assert_eq!(warnings.to_string().matches("was read as GBK").count(), 3, "{warnings}");
    }
}

#[test]
fn own_cells_whose_texts_differ_make_other_rules() {
    let rules = |drops: &str| {
        let text = format!("id,kind,health,x_drops\norc,monster,9,\"{drops}\"");
        let mut setup = Loader::new().load("brawl").unwrap();
        setup.tables.characters[CharacterId(0)].extra = character(&text).unwrap().extra;
        retick_rewind::rules_of(&setup.start().unwrap())
    };
    let [twenty, two, point] = ["10,20", "10,2", "10.2"].map(rules);
    assert!(twenty != two && two != point && point != twenty);
    assert!(twenty == rules("10,20"));
}

#[test]
fn a_games_own_cell_is_text_as_typed_and_a_number_when_asked() {
    let text = "id,kind,health,x_drops,x_version,x_luck,x_flies,x_gold\n\
                goblin,monster,90,\"1001,1002\",1.10,7.5%,TRUE,\"2,000\"";
    let extra = character(text).unwrap().extra;
    let texts: Vec<_> = extra.iter().map(|(_, text)| text).collect();
    assert_eq!(texts, ["1001,1002", "TRUE", "2,000", "7.5%", "1.10"]);
    assert_eq!(extra.text("x_version"), Some("1.10"));
    assert_eq!((extra.number("x_version"), extra.number("x_luck")), (Some(1.1), Some(0.075)));
    assert_eq!((extra.number("x_drops"), extra.number("x_gold")), (Some(1001.1002), None));
    assert_eq!(extra.flag("x_flies"), Some(true));
}

#[test]
fn every_table_reads_former_ids() {
    let files = read(&[
        ("characters.csv", "id,was,kind,health\norc,\"grunt | peon, 7.0\",monster,9"),
        ("skills.csv", "id,aim,Was\njab,unit,poke"),
        ("effects.csv", "id,type,amount,was\nhit,damage,1,harm"),
        ("buffs.csv", "id,duration,was\nrage,1,fury"),
        ("items.csv", "id,price,was\ngem,1,jewel"),
        ("loot.csv", "id,weight,item,was\nchest,1,,box\nchest,1,gem,box|crate"),
        ("quests.csv", "id,kill,was\ncull,orc,hunt"),
    ])
    .unwrap();
    fn former<R: Row>(table: &Table<R>) -> String {
        table.iter().next().unwrap().1.former_keys().join(" ")
    }
    let Tables { characters, skills, effects, buffs, items, loot, quests, .. } = &files.tables;
    assert_eq!(
        [former(characters), former(skills), former(effects)],
        ["grunt peon 7", "poke", "harm"]
    );
    assert_eq!(
        [former(buffs), former(items), former(loot), former(quests)],
        ["fury", "jewel", "box crate", "hunt"]
    );
    assert_eq!(files.warnings.to_string(), "");
}

#[test]
fn a_false_former_id_is_reported_and_matches_no_save_and_the_table_still_opens() {
    let text = "id,kind,health,was\norc,monster,9,imp|grunt\nimp,monster,9,90\nelf,monster,9,90";
    let files = read(&[("characters.csv", text)]).unwrap();
    assert_eq!(places(&files.warnings), ["characters.csv 2 was", "characters.csv 4 was"]);
    let rows: Vec<_> = files.tables.characters.iter().map(|(_, row)| row).collect();
    assert_eq!(rows.iter().map(|row| row.was.join(" ")).collect::<Vec<_>>(), ["grunt", "", ""]);
    assert_eq!(rows[2].extra.number("was"), Some(90.0));
}

#[test]
fn a_row_is_held_to_the_same_rules_in_a_file_and_in_code() {
    type Spoil = fn(&mut CharacterRow);
    let cases: [(&str, &str, Spoil); 3] = [
        ("radius", "0", |row| row.radius = 0.0),
        ("power", "1000000001", |row| row.power = 1_000_000_001),
        ("crit_multiplier", "0.5", |row| row.crit_multiplier = 0.5),
    ];
    for (column, cell, spoil) in cases {
        let in_file = character(&format!("id,kind,health,{column}\nwarden,hero,9,{cell}"));
        let in_file = in_file.unwrap_err().replace("characters.csv, row 2", "");
        let mut setup = Loader::new().load("brawl").unwrap();
        spoil(&mut setup.tables.characters[CharacterId(0)]);
        let in_code = setup.start().err().unwrap().to_string();
        assert_eq!(in_code, format!("characters, row `warden`{in_file}"));
    }
}

#[test]
fn a_mistake_in_a_loot_table_is_told_at_its_own_row() {
    let loot = "id,weight,item,rolls\nchest,1,,\nsack,-1,,\nchest,2000000,gem,\nchest,1,ore,999";
    let problems = read(&[("loot.csv", loot), ("items.csv", "id,price\ngem,1\nore,1")]);
    let expected = ["loot.csv 3 weight", "loot.csv 4 weight", "loot.csv 5 rolls"];
    assert_eq!(places(&problems.unwrap_err()), expected);
}

#[test]
fn a_folder_in_memory_reads_as_one_on_the_disk() {
    let lock_file = ("game/tables/~$skills.xlsx".to_owned(), "locked");
    let all = built_in_files().map(|(path, text)| (format!("game/{path}"), text));
    let files = TableFiles::load_from(&Files::in_memory(all.chain([lock_file])), "game").unwrap();
    assert_eq!(files.tables, retick_battle::built_in_tables());
    assert_eq!(files.warnings.to_string(), "");
}
