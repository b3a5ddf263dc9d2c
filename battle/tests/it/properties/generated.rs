//! The checker on fights that are generated from a seed.

use std::collections::BTreeSet;
use std::mem::discriminant;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{env, fs};

use retick_battle::invariants::{self, Violations};
use retick_battle::{Battle, Loader};

use super::dice::Dice;
use super::host::{Host, REWIND};
use super::{inputs, scenario, tables};

const STEPS: u32 = 240;
/// Summons that summon can multiply up to the battle's own caps. The fight ends well before that.
const MOST_ENTITIES: usize = 600;
/// How many fights are generated from one seed, in search of one that the battle accepts.
const DRAWS: u32 = 30;

/// The generated fights must between them send each of these, or they prove too little.
const EVENTS: &str = "Hit Healed Cast Struck Interrupted Shot Exploded BuffGained BuffEnded Died \
    Revived PhaseChanged Recalled Dropped PickedUp Used Bought Talked QuestTaken QuestDone \
    PortalOpened Teleported WaveCame ObjectiveMet Entered Left Ignored Custom NoRoom Paused";

fn start(seed: u64, folder: &Path) -> Battle {
    let (dice, mut refusal) = (&mut Dice::new(seed, "content"), String::new());
    fs::create_dir(folder.join("tables")).unwrap();
    for _ in 0..DRAWS {
        for (name, text) in [tables::generate(dice), scenario::generate(dice)].concat() {
            fs::write(folder.join(name), text).unwrap();
        }
        refusal = match Loader::new().load(folder.join("fight.toml")).map(|setup| setup.start()) {
            Ok(Ok(battle)) => return battle,
            Ok(Err(error)) => error.to_string(),
            Err(problems) => problems.to_string(),
        };
    }
    panic!("every fight was refused, and the last because: {refusal}");
}

/// Notes the names of the fight's events and states in `seen`.
fn fight(seed: u64, battle: Battle, seen: &mut BTreeSet<String>) -> Result<(), Violations> {
    invariants::check(&battle)?;
    let (mut host, dice) = (Host::new(battle), &mut Dice::new(seed, "inputs"));
    let mut kinds = Vec::new();
    for step in 1..=STEPS {
        host.step(inputs::generate(dice, &host.battle))?;
        for event in host.battle.events() {
            if !kinds.contains(&discriminant(event)) {
                kinds.push(discriminant(event));
                seen.extend(format!("{event:?}").split(' ').next().map(String::from));
            }
        }
        seen.insert(format!("{:?}", host.battle.state()));
        if step % (3 * REWIND) == 0 && dice.chance(0.5) {
            host.rewind(dice.whole(1..=REWIND))?;
        }
        if host.battle.world().len() > MOST_ENTITIES {
            break;
        }
    }
    assert_eq!(host.battle.world().find_nan(), None);
    Ok(())
}

/// Fails with every seed whose fight broke an invariant or panicked, and keeps that fight's files.
fn fight_all(seeds: Range<u64>) -> BTreeSet<String> {
    let (mut seen, mut failed) = (BTreeSet::new(), Vec::new());
    for seed in seeds {
        let folder = tempfile::tempdir().unwrap();
        let run = AssertUnwindSafe(|| fight(seed, start(seed, folder.path()), &mut seen));
        let problem = match catch_unwind(run) {
            Ok(Ok(())) => continue,
            Ok(Err(violations)) => violations.to_string(),
            Err(_) => "it panicked".into(),
        };
        println!("seed {seed}, whose files are in {}: {problem}", folder.keep().display());
        failed.push(seed);
    }
    assert!(failed.is_empty(), "the fights of these seeds went wrong: {failed:?}");
    seen
}

#[test]
fn generated_fights_keep_their_invariants() {
    let seen = fight_all(0..40);
    let missing: Vec<_> = EVENTS.split(' ').filter(|&name| !seen.contains(name)).collect();
    assert!(missing.is_empty(), "no generated fight had {missing:?}");
}

#[test]
#[ignore = "it takes minutes"]
fn many_more_generated_fights_keep_their_invariants() {
    let seeds = env::var("RETICK_SEEDS").unwrap_or("0..5000".into());
    let ends = seeds.split_once("..").and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
    let (first, end) = ends.expect("RETICK_SEEDS must be a range, such as 100..200");
    assert!(first < end, "RETICK_SEEDS holds no seed");
    fight_all(first..end);
}
