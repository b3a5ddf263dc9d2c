//! Fights of awkward shapes, in which every unit or buff could meet every other. Ten times the size
//! may cost fifteen times the time and the memory.

use std::fmt::Write;

use retick_battle::data::{Scenario, SkillId, Spawn, Team, TeamId};
use retick_battle::map::Map;
use retick_battle::{Battle, Setup, TableFiles};

use super::growth::ask_new_process;
use super::stress::{THREADS, in_turns};
use crate::race::{Report, Row, Timing, timed};

const SIDE: usize = 256;
/// The ticks of one timed run, from the start of a fight. Every unit has two turns in them.
const TICKS: u32 = 32;

type Shape = fn(u32) -> Setup;

const SHAPES: [(&str, Shape, u32); 10] = [
    ("10,000 far-sighted units across a wall", far_sight, 10_000),
    ("a pile of 10,000 units", |units| pile(units, 0, &[HIT, JAB]), 10_000),
    ("a pile of 10,000 units in two teams", |units| pile(units, 1, &[HIT, JAB]), 10_000),
    ("a pile of 10,000 archers", archers, 10_000),
    ("10,000 healers of long range", healers, 10_000),
    ("10,000 units that summon", summoners, 10_000),
    ("10,000 units that strike the whole map", barrage, 10_000),
    ("10,000 units with 256 effects a strike", long_lists, 10_000),
    ("1,000 buffs on a unit", buffs, 1_000),
    ("10,000 buffs on a unit", buffs, 10_000),
];

pub(super) fn run(report: &mut Report) {
    for (title, shape, size) in SHAPES {
        let name = &format!("growth: {title}");
        if report.wants(name) {
            let [mut large, mut small] = [size, size / 10].map(|size| {
                move || {
                    let mut battle = start(shape(size));
                    timed(|| play(&mut battle))
                }
            });
            let [large, small] =
                in_turns((3, 3), [("retick", &mut large), ("a tenth", &mut small)]);
            report.rows.push(Row::new(name, large, small, 1.0 / 15.0));
        }

        let name = &format!("growth in bytes: {title}");
        if report.wants(name) {
            let [large, small] = [size, size / 10].map(|size| {
                let bytes = ask_new_process(&["--memory-of", &size.to_string(), "--shape", title]);
                Timing { name: "a tenth", median: bytes, p99: bytes }
            });
            report.rows.push(Row::new(name, large, small, 1.0 / 15.0));
        }
    }
}

/// The most resident bytes that a fight of the named shape adds to this process, which must be new.
/// `None` if there is no such shape, or the system does not tell a process's size.
pub fn memory_of_shape(title: &str, size: u32) -> Option<usize> {
    let (_, shape, _) = SHAPES.into_iter().find(|shape| shape.0 == title)?;
    let resident = || Some(memory_stats::memory_stats()?.physical_mem);
    // A tiny fight brings in the program's code, which would flatter the growth.
    let mut tiny = start(shape(4));
    play(&mut tiny);
    let (before, mut battle, mut most) = (resident()?, start(shape(size)), 0);
    for _ in 0..TICKS {
        step(&mut battle);
        most = most.max(resident()?);
    }
    Some(most.saturating_sub(before))
}

fn play(battle: &mut Battle) {
    (0..TICKS).for_each(|_| step(battle));
}

fn step(battle: &mut Battle) {
    battle.step(&[]).expect("no system fails");
}

fn start(setup: Setup) -> Battle {
    let mut battle = setup.start().expect("it is valid");
    battle.schedule_mut().set_threads(THREADS).expect("the threads start");
    battle
}

/// Units of one character, whose attack is the one skill. Each army is a team, an x and a count.
fn setup(sight: u32, tables: &[(&str, &str)], armies: [(u8, f32, u32); 2], map: Map) -> Setup {
    let characters = format!(
        "id,kind,health,sight,targets,attack\nunit,monster,1000000000,{sight},monster,strike\n"
    );
    let files = tables.iter().copied().chain([("characters.csv", characters.as_str())]);
    let files = TableFiles::from_bytes(files.map(|(name, text)| (name, text.as_bytes())));
    let mut scenario = Scenario::default();
    scenario.teams = vec![Team::default(); 2];
    scenario.spawns.extend(armies.map(|(team, x, count)| {
        let mut spawn = Spawn::default();
        (spawn.team, spawn.at, spawn.count) = (TeamId(team), [x, 128.5], count);
        spawn
    }));
    Setup::new(scenario, files.expect("the tables are valid").tables, map)
}

const HIT: (&str, &str) = ("effects.csv", "id,type,amount\nhit,damage,1\n");
const JAB: (&str, &str) = ("skills.csv", "id,aim,range,total,effects\nstrike,unit,1,1,hit\n");

fn open() -> Map {
    Map::empty(SIDE as u32, SIDE as u32).expect("it is within the limits")
}

fn far_sight(units: u32) -> Setup {
    let row = format!("{}#{}", ".".repeat(SIDE / 2), ".".repeat(SIDE / 2 - 1));
    let map = Map::from_rows(&vec![row; SIDE]).expect("its rows are even");
    setup(80, &[HIT, JAB], [(0, 85.5, units / 2), (1, 171.5, units / 2)], map)
}

fn pile(units: u32, second_team: u8, tables: &[(&str, &str)]) -> Setup {
    let armies = [(0, 128.5, units / 2), (second_team, 128.5, units / 2)];
    let mut setup = setup(8, tables, armies, open());
    setup.scenario.spawns.iter_mut().for_each(|spawn| spawn.spacing = 0.001);
    setup
}

fn archers(units: u32) -> Setup {
    let effects = "id,type,amount,effects,speed\nhit,damage,1,,\narrow,bullet,,hit,60\n";
    let skills = "id,aim,range,total,effects\nstrike,unit,8,0.2,arrow\n";
    pile(units, 1, &[("effects.csv", effects), ("skills.csv", skills)])
}

/// Two armies that stand apart, and see each other.
fn apart(units: u32, tables: &[(&str, &str)]) -> Setup {
    setup(999, tables, [(0, 70.5, units / 2), (1, 190.5, units / 2)], open())
}

/// Each looks for a hurt ally in every turn, and finds none.
fn healers(units: u32) -> Setup {
    let skills = "id,aim,range,total,filter,effects\nstrike,unit,80,0.2,allies,mend\n";
    apart(units, &[("effects.csv", "id,type,amount\nmend,heal,1\n"), ("skills.csv", skills)])
}

/// Each summons one more of its kind a second, and so do those.
fn summoners(units: u32) -> Setup {
    let effects = "id,type,character,count\nmore,summon,unit,1\n";
    let skills = "id,aim,range,total,effects\nstrike,self,999,1,more\n";
    apart(units, &[("effects.csv", effects), ("skills.csv", skills)])
}

fn long_lists(units: u32) -> Setup {
    let skills = format!(
        "id,aim,range,total,shape,radius,filter,effects\nstrike,self,999,1,circle,6,all,{}\n",
        ["hit"; 256].join("|")
    );
    apart(units, &[HIT, ("skills.csv", &skills)])
}

fn barrage(units: u32) -> Setup {
    let skills = "id,aim,range,total,shape,radius,effects\nstrike,self,999,1,circle,999,hit\n";
    apart(units, &[HIT, ("skills.csv", skills)])
}

/// Two units, which renew all of each other's buffs in every tick.
fn buffs(count: u32) -> Setup {
    let (mut buffs, mut effects) =
        ("id,duration,modifiers\n".to_owned(), "id,type,buff\n".to_owned());
    for number in 0..count {
        writeln!(buffs, "b{number},9,armour +1").expect("a string takes any text");
        writeln!(effects, "e{number},buff,b{number}").expect("a string takes any text");
    }
    let skills = "id,aim,range,total,effects\nstrike,unit,3,0.01,e0\n";
    let tables = [("buffs.csv", &*buffs), ("effects.csv", &*effects), ("skills.csv", skills)];
    let mut setup = setup(8, &tables, [(0, 128.5, 1), (1, 130.5, 1)], open());
    // So long a list does not fit in a cell.
    setup.tables.skills[SkillId(0)].effects =
        setup.tables.effects.iter().map(|(id, _)| id).collect();
    setup
}
