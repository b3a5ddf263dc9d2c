//! Warnings of rows that multiply.

use crate::reading_tables::{places, read};

const CHARACTERS: &str = "id,kind,health,attack,buffs,mana,revive,rank\n";
const SKILLS: &str = "id,aim,effects,cooldown,cost,shape,radius,cap\n";
const EFFECTS: &str = "id,type,character,count,chance,seconds,buff,effects,blast,amount\n";
const BUFFS: &str = "id,duration,on_death,on_hurt,period,pulse,aura,aura_radius\n";

/// The warnings for these rows of characters, skills, effects and buffs: their places and their text.
fn warnings(rows: [&str; 4]) -> (Vec<String>, String) {
    let files = read(&[
        ("characters.csv", &format!("{CHARACTERS}{}", rows[0])),
        ("skills.csv", &format!("{SKILLS}{}", rows[1])),
        ("effects.csv", &format!("{EFFECTS}{}\nhit,damage,,,,,,,,1", rows[2])),
        ("buffs.csv", &format!("{BUFFS}{}", rows[3])),
    ]);
    let warnings = files.unwrap_or_else(|problems| panic!("{problems}")).warnings;
    (places(&warnings), warnings.to_string())
}

#[test]
fn a_unit_that_summons_its_own_kind_is_named_with_the_rows_between() {
    let (places, text) =
        warnings(["slime,monster,9,split", "split,self,more", "more,summon,slime,2", ""]);
    assert_eq!(places, ["effects.csv 2 character"]);
    let cycle = "effect `more` → character `slime` → skill `split` → effect `more`";
    assert!(text.ends_with(&format!("multiplies without bound: {cycle}")), "{text}");
}

#[test]
fn cycles_through_buffs_and_triggers_are_found() {
    let (slime, one) = ("slime,monster,9,,goo", "more,summon,slime,1");
    for rows in [
        [slime, "", "more,summon,slime,2", "goo,permanent,more"],
        [slime, "", one, "goo,permanent,more|more"],
        [slime, "", one, "goo,permanent,,more"],
        [slime, "", one, "goo,permanent,,,5,more"],
        [slime, "", one, "goo,permanent,,,,,drip,3\ndrip,1,,,1,more"],
        ["slime,monster,9,,goo,,3", "", one, "goo,permanent,more"],
        [
            "slime,monster,9,bite",
            "bite,self,rot",
            "more,summon,slime,2\nrot,buff,,,,,goo",
            "goo,9,more",
        ],
        ["", "", "spit,bullet,,,,,,rot,3\nrot,buff,,,,,goo", "goo,4,,,1,spit"],
    ] {
        let (places, text) = warnings(rows);
        assert!(places.len() == 1 && text.contains("without bound"), "{rows:?}: {text}");
        assert!(text.contains("buff `goo`"), "{text}");
    }
}

#[test]
fn cycles_that_do_not_grow_get_no_warning() {
    let slime = "slime,monster,9,,goo";
    for rows in [
        [slime, "", "more,summon,slime,1", "goo,permanent,more"],
        [slime, "", "more,summon,slime,2,0.4", "goo,permanent,more"],
        ["slime,monster,9,split,,5", "split,self,more,,5", "more,summon,slime,1", ""],
        ["slime,monster,9,split", "split,self,more,30", "more,summon,slime,1,,10", ""],
        [
            "slime,monster,9,bite",
            "bite,unit,rot",
            "more,summon,slime,1\nrot,buff,,,,,goo",
            "goo,9,more",
        ],
        [slime, "", "again,buff,,,,,goo", "goo,4,,again,1,again"],
        ["lich,monster,9,raise\nbones,monster,9", "raise,self,more", "more,summon,bones,5", ""],
    ] {
        assert_eq!(warnings(rows).1, "", "{rows:?}");
    }
}

#[test]
fn bullets_that_keep_splitting_get_one_warning_at_the_first() {
    let chain = |depth: u32| {
        let rows = (0..depth).map(|n| format!("e{n},bullet,,,,,,e{0}|e{0}\n", n + 1));
        warnings(["", "", &format!("{}e{depth},bullet,,,,,,hit", rows.collect::<String>()), ""])
    };
    let (places, text) = chain(30);
    assert_eq!(places, ["effects.csv 2 effects"]);
    assert!(
        text.contains("2147483647 or more bullets and units: effect `e0` → effect `e1`"),
        "{text}"
    );
    assert_eq!(chain(5).1, "");
}

#[test]
fn units_that_split_into_thousands_get_a_warning() {
    let split = |count: u32| {
        let effects = format!("a,summon,mid,{count}\nb,summon,small,{count}");
        warnings(["mid,monster,9,,goo\nsmall,monster,9", "", &effects, "goo,permanent,b"]).0
    };
    assert_eq!(split(100), ["effects.csv 2 character"]);
    assert_eq!(split(3), [""; 0]);
}

#[test]
fn an_area_that_holds_an_army_gets_a_warning_unless_it_is_rare_or_capped() {
    let (orc, boss) = ("orc,monster,9,boom", "orc,monster,9,boom,,,,boss");
    let skill = |owner, skill| warnings([owner, skill, "", ""]).0;
    assert_eq!(skill(orc, "boom,self,hit,60,,circle,16384"), ["skills.csv 2 shape"]);
    assert_eq!(skill(boss, "boom,self,hit,,,circle,100"), ["skills.csv 2 shape"]);
    assert_eq!(skill(boss, "boom,self,hit,60,,circle,16384"), [""; 0]);
    assert_eq!(skill(orc, "boom,self,hit,,,circle,16384,5"), [""; 0]);
    assert_eq!(skill(orc, "boom,self,hit,,,circle,15"), [""; 0]);

    let rows = [
        "orc,monster,9,boom,glow",
        "boom,unit,bomb",
        "bomb,bullet,,,,,,hit,500",
        "glow,9,,,,,lit,500\nlit,1",
    ];
    assert_eq!(warnings(rows).0, ["buffs.csv 2 aura_radius", "effects.csv 2 blast"]);
}

#[test]
fn a_small_area_with_a_long_list_of_effects_is_named() {
    let boom = |count| format!("boom,self,{},,,circle,6", vec!["hit"; count].join("|"));
    let (places, text) = warnings(["imp,monster,9,boom", &boom(256), "", ""]);
    assert_eq!(places, ["skills.csv 2 effects"]);
    assert!(text.contains("has 256 effects on each unit"), "{text}");
    assert_eq!(warnings(["imp,monster,9,boom", &boom(4), "", ""]).0, [""; 0]);
}
