//! A small game with no chance in it: four knights against four orcs.

use crate::program::Program;

const CHARACTERS: &str = "\
id,kind,health,power,speed,sight,radius,home_radius,attack,skills,buffs,flies,targets
knight,monster,100,20,6,8,0.4,,sword,,,,monster
orc,monster,100,20,6,8,0.4,,axe,,,,monster
post,building,50,,,,1,,,,,,
";
const SKILLS: &str = "\
id,aim,cooldown,range,wind_up,total,shape,radius,angle,filter,reaches,effects
sword,unit,0.5,0.8,0.2,0.3,,,,,,hit
axe,unit,0.5,0.8,0.2,0.3,,,,,,hit
bow,unit,0.5,6,0.2,0.3,,,,,,arrow
mend,unit,3,5,0.2,0.3,,,,allies,,heal
";
const EFFECTS: &str = "\
id,type,scale,effects,distance
hit,damage,1,,
arrow,bullet,,hit,
heal,heal,1,,
";
const BUFFS: &str = "id,duration,statuses,period,pulse\nward,permanent,invulnerable,,\nregrowth,permanent,,0.1,heal\n";
const SCENARIO: &str = r#"tables = "tables"
map = { width = 24, height = 12 }
tick_rate = 20
team = [{ name = "blue" }, { name = "red" }]
spawn = [
    { character = "knight", team = "blue", count = 4, at = [6, 6], march = [18, 6] },
    { character = "orc", team = "red", count = 4, at = [18, 6], march = [6, 6], facing = 180 },
]
objective = [{ when = { team_dead = "red" } }, { when = { team_dead = "blue" }, outcome = "lose" }]
"#;

/// The game, as `duel.toml` and `tables`, with these edits to `duel.toml` or to a table by its name.
pub(crate) fn duel(edits: &[(&str, &str, &str)]) -> Program {
    let program = Program::new();
    let file =
        |name| if name == "duel" { "duel.toml".into() } else { format!("tables/{name}.csv") };
    std::fs::create_dir(program.path("tables")).unwrap();
    let files = [
        ("characters", CHARACTERS),
        ("skills", SKILLS),
        ("effects", EFFECTS),
        ("buffs", BUFFS),
        ("duel", SCENARIO),
    ];
    files
        .into_iter()
        .for_each(|(name, text)| std::fs::write(program.path(&file(name)), text).unwrap());
    edits.iter().for_each(|&(name, old, new)| program.edit(&file(name), old, new));
    program
}

/// Puts the duel on a map whose two middle columns hold this symbol, but for a gap of so many rows.
pub(crate) fn divide(program: &Program, symbol: char, gap: usize) {
    let row = |y| {
        if y < gap { ".".repeat(24) } else { format!("{0}{symbol}{symbol}{0}", ".".repeat(11)) }
    };
    std::fs::write(program.path("field.map"), Vec::from_iter((0..12).map(row)).join("\n")).unwrap();
    program.edit("duel.toml", "{ width = 24, height = 12 }", "\"field.map\"");
}
