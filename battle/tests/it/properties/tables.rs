//! Generates small tables. The ids are always the same, and all that the rows say is random.

use std::collections::BTreeMap;

use super::dice::Dice;

/// Those that happen to each unit touched. Every type of effect is here or in the next two.
const TOUCHES: &str = "hit crush heal shove dispel custom give0 give1 give2 give3 give4";
const ONCE: &str = "dash recall call build";
const BULLETS: &str = "arrow bomb";
const BUFFS: &str = "buff0 buff1 buff2 buff3 buff4";
const ATTACKS: &str = "strike shoot";
const SKILLS: &str = "skill0 skill1 skill2 skill3 skill4 skill5 skill6 skill7";
const TAGS: &str = "tag0 tag1";
const FILTERS: &str = "enemies enemies allies others all";
const FIGHTERS: &str = "hero legion monster tower building";
pub(super) const ITEMS: &str = "potion scroll token sword axe ring";
/// Each id is also its symbol on the map.
pub(super) const TERRAIN: &str = "a b c";
/// Each id, with its kind.
const CHARACTERS: [(&str, &str); 9] = [
    ("knight", "hero"),
    ("witch", "hero"),
    ("squire", "legion"),
    ("orc", "monster"),
    ("troll", "monster"),
    ("turret", "tower"),
    ("fence", "building"),
    ("keep", "building"),
    ("elder", "npc"),
];

/// The largest radius of any character.
pub(super) const WIDEST: f32 = 1.4;

type Row = BTreeMap<&'static str, String>;

macro_rules! cells {
    ($row:ident: $($column:literal => $value:expr),* $(,)?) => {{
        $($row.insert($column, $value.to_string());)*
    }};
}

/// Each file's name and text.
pub(super) fn generate(dice: &mut Dice) -> Vec<(String, String)> {
    let mut table = |name: &str, ids: &[&str], fill: fn(&mut Dice, &str, &mut Row)| {
        let rows = ids.iter().flat_map(|ids| ids.split(' ')).map(|id| {
            let mut row = Row::from([("id", id.to_owned())]);
            fill(dice, id, &mut row);
            row
        });
        (format!("tables/{name}.csv"), csv(&rows.collect::<Vec<_>>()))
    };
    vec![
        table("effects", &[TOUCHES, ONCE, BULLETS], effect),
        table("buffs", &[BUFFS], buff),
        table("skills", &[ATTACKS, SKILLS], skill),
        table("characters", &CHARACTERS.map(|(id, _)| id), character),
        table("items", &[ITEMS], item),
        table("loot", &["drops drops drops"], loot),
        table("quests", &["hunt fetch"], quest),
        table("terrain", &[TERRAIN], terrain),
    ]
}

fn csv(rows: &[Row]) -> String {
    let mut header: Vec<_> = rows.iter().flat_map(|row| row.keys().copied()).collect();
    header.sort_by_key(|&column| (column != "id", column));
    header.dedup();
    let mut text = header.join(",") + "\n";
    for row in rows {
        let cells = header.iter().map(|column| row.get(column).map_or("", String::as_str));
        text += &(cells.collect::<Vec<_>>().join(",") + "\n");
    }
    text
}

fn any_effects(dice: &mut Dice, most: u32) -> String {
    dice.words(&[TOUCHES, ONCE, BULLETS].join(" "), 1..=most)
}

fn effect(dice: &mut Dice, id: &str, row: &mut Row) {
    match id {
        "hit" => return cells!(row: "type" => "damage", "scale" => dice.real(0.5, 2.0)),
        "crush" => cells!(row:
            "type" => "damage", "amount" => dice.whole(1..=80), "pure" => dice.word("yes no")),
        "heal" => cells!(row:
            "type" => "heal", "amount" => dice.whole(1..=40), "scale" => dice.real(0.0, 1.0)),
        "shove" | "dash" => cells!(row:
            "type" => if id == "dash" { "dash" } else { "knockback" },
            "distance" => dice.real(0.2, 9.0),
            "speed" => dice.word("3 12 40 600")),
        "dispel" => cells!(row:
            "type" => "dispel", "tags" => dice.words(TAGS, 1..=2), "count" => dice.whole(0..=2)),
        "custom" => cells!(row: "type" => "custom", "custom" => "cheer"),
        "recall" => cells!(row: "type" => "recall", "seconds" => dice.real(0.1, 5.0)),
        "call" | "build" => cells!(row:
            "type" => "summon",
            "character" => dice.word(match id {
                "call" => "squire orc troll turret witch",
                _ => "fence fence keep",
            }),
            "count" => dice.word("1 1 2 3"),
            "seconds" => dice.word("0.05 1 3 -")),
        "arrow" | "bomb" => cells!(row:
            "type" => "bullet",
            "effects" => match id {
                "arrow" => format!("hit|{}", dice.word("shove give0 give1 custom")),
                _ => dice.words(&[TOUCHES, ONCE, "arrow"].join(" "), 1..=3),
            },
            "distance" => dice.real(7.0, 15.0),
            "speed" => dice.word("4 12 90"),
            "radius" => dice.real(0.05, 0.6),
            "homing" => dice.word("yes no"),
            "pierce" => dice.word("0 0 1 7"),
            "blast" => dice.word("0 0 1 3"),
            "filter" => dice.word("enemies others all")),
        _ => cells!(row: "type" => "buff", "buff" => id.replace("give", "buff")),
    }
    if id != "arrow" {
        cells!(row: "on" => dice.word("target target target self"), "chance" => dice.word("1 1 0.5"));
    }
}

fn modifiers(dice: &mut Dice) -> String {
    let modifiers = (0..dice.whole(0..=3)).map(|_| {
        let stat = dice.word(
            "health health mana mana power armour speed crit_chance resistance attack_speed \
             cooldown range sight detection",
        );
        let change = match stat {
            "crit_chance" | "resistance" => dice.pick(&["+30%", "-20%", "= 1"]),
            _ => dice.pick(&["+7", "+40", "-3", "-25", "+50%", "-30%", "-90%", "= 1", "= 13"]),
        };
        format!("{}{stat} {change}", dice.pick(&["", "", "base "]))
    });
    modifiers.collect::<Vec<_>>().join(" | ")
}

fn buff(dice: &mut Dice, id: &str, row: &mut Row) {
    cells!(row:
        "duration" => dice.word("0.01 0.3 1 3 permanent"),
        "modifiers" => modifiers(dice),
        "slow" => dice.word("0 0 0.5 1"),
        "shield" => dice.word("0 0 5 60"),
        "stacking" => dice.word("target source"),
        "max_stacks" => dice.word("1 2 5"),
        "refresh_duration" => dice.word("yes no"),
        "tags" => if id == "buff0" { TAGS.replace(' ', "|") } else { dice.words(TAGS, 0..=2) },
        "immune" => dice.word("- - - - tag0 tag1"));
    // A hero that is stunned for good would test little.
    if row["duration"] != "permanent" && id != "buff4" {
        cells!(row: "statuses" => dice.words("stun root silence taunt invulnerable stealth", 0..=2));
    }
    if dice.chance(0.4) {
        cells!(row:
            "period" => dice.real(0.1, 1.0),
            "pulse" => any_effects(dice, 2),
            "refresh_period" => dice.word("yes no"));
    }
    if id != "buff0" && dice.chance(0.25) {
        cells!(row:
            "aura" => "buff0", "aura_radius" => dice.real(1.0, 5.0), "aura_filter" => dice.word(FILTERS));
    }
    for trigger in ["on_hit", "on_hurt", "on_death"] {
        if dice.chance(0.2) {
            row.insert(trigger, any_effects(dice, 2));
        }
    }
}

fn skill(dice: &mut Dice, id: &str, row: &mut Row) {
    cells!(row:
        "wind_up" => dice.word("0 0.1 0.3"),
        "total" => dice.word("0.3 0.4 0.8"),
        "interruptible" => dice.word("yes yes no"),
        "reaches" => dice.word("both both both ground ground air"));
    match id {
        "strike" => return cells!(row: "aim" => "unit", "range" => 1.6, "effects" => "hit"),
        "shoot" => return cells!(row: "aim" => "unit", "range" => 6, "effects" => "arrow"),
        _ => {}
    }
    cells!(row:
        "aim" => dice.word("self unit point direction"),
        "range" => dice.real(1.5, 7.0),
        "cost" => dice.word("0 3 10 25"),
        "cooldown" => dice.word("0 0.5 2"),
        "filter" => dice.word(FILTERS),
        "cap" => dice.word("0 0 1 3"),
        "effects" => any_effects(dice, 3));
    if dice.chance(0.25) {
        cells!(row: "channel" => dice.real(0.1, 0.8), "period" => dice.real(0.1, 0.4), "total" => 0);
    }
    if let ("skill0" | "skill1", true) = (id, dice.chance(0.6)) {
        cells!(row: "combo" => dice.word("skill2 skill3 strike"));
    }
    match dice.whole(0..=4) {
        0 if ["self", "unit"].contains(&&*row["aim"]) => {}
        0 | 1 => cells!(row: "shape" => "circle", "radius" => dice.real(0.5, 5.0)),
        2 => cells!(row:
            "shape" => "cone", "radius" => dice.real(2.0, 6.0), "angle" => dice.whole(20..=360)),
        3 => cells!(row:
            "shape" => "rectangle", "width" => dice.real(1.0, 4.0), "length" => dice.real(2.0, 7.0)),
        _ => cells!(row: "shape" => "polygon", "points" => "0 -1 | 6 -3 | 4 0 | 6 3 | 0 1"),
    }
}

fn character(dice: &mut Dice, id: &str, row: &mut Row) {
    let (_, kind) = CHARACTERS.into_iter().find(|it| it.0 == id).unwrap();
    cells!(row:
    "kind" => kind,
    "health" => dice.word(if kind == "hero" { "100 250 900" } else { "1 30 100 250" }),
    "radius" => match id {
        "troll" | "keep" => dice.real(0.6, WIDEST),
        "fence" => dice.pick(&[0.5, 1.0]),
        _ => dice.pick(&[0.1, 0.3, 0.4, 0.5, 0.7]),
    });
    if kind == "npc" {
        return cells!(row: "shop" => dice.words(ITEMS, 3..=6), "quests" => "hunt|fetch");
    }
    cells!(row:
        "armour" => dice.word("0 0 50"),
        "resistance" => dice.word("0 0 0.5 1"),
        "buffs" => dice.word("- - - buff4"),
        "immune" => dice.word("- - - tag1"),
        "revive" => dice.word(if kind == "hero" { "0 0.5 1 -" } else { "0 1 - - -" }),
        "bounty" => dice.word("0 3 20"),
        "loot" => dice.word("drops -"));
    if kind == "building" {
        return;
    }
    cells!(row:
        "mana" => dice.word("25 40 100"),
        "mana_regen" => dice.word("0 3 30"),
        "power" => dice.whole(1..=30),
        "crit_chance" => dice.word("0 0.3"),
        "speed" => dice.word("2 4 7 30"),
        "sight" => dice.real(4.0, 14.0),
        "flies" => dice.word("no no no no yes"),
        "stealth" => dice.word("no no no no yes"),
        "detection" => dice.word("0 3 8"),
        "home_radius" => dice.word("0 0 4 10"),
        "targets" => FIGHTERS.replace(' ', "|"),
        "attack" => dice.word(ATTACKS),
        "skills" => dice.words(SKILLS, if kind == "hero" { 4..=6 } else { 0..=2 }));
    if dice.chance(0.3) {
        cells!(row: "phases" => format!("60%: {} | 20%: {}", dice.word(SKILLS), dice.word(SKILLS)));
    }
}

fn item(dice: &mut Dice, id: &str, row: &mut Row) {
    cells!(row: "price" => dice.word("0 5 40"));
    match id {
        "potion" | "scroll" => cells!(row: "effects" => any_effects(dice, 2)),
        "sword" | "axe" => cells!(row: "slot" => "weapon", "modifiers" => modifiers(dice)),
        "ring" => cells!(row:
            "slot" => dice.word("armour ring gem boots"), "modifiers" => modifiers(dice)),
        _ => {}
    }
}

fn loot(dice: &mut Dice, _: &str, row: &mut Row) {
    cells!(row: "weight" => dice.whole(1..=5));
    if dice.chance(0.8) {
        cells!(row: "item" => dice.word(ITEMS));
    }
}

fn quest(dice: &mut Dice, id: &str, row: &mut Row) {
    cells!(row:
        "count" => dice.whole(1..=2), "gold" => dice.whole(0..=50), "items" => dice.words(ITEMS, 0..=2));
    match id {
        "hunt" => cells!(row: "kill" => dice.word("orc troll")),
        _ => cells!(row: "collect" => dice.word(ITEMS), "after" => dice.word("- - - hunt")),
    }
}

fn terrain(dice: &mut Dice, _: &str, row: &mut Row) {
    cells!(row:
        "speed" => dice.word("0.05 0.5 1 1.5 4"), "stops" => dice.words("walkers shots sight", 0..=3));
}
