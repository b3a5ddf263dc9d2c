//! Replays of both kinds, through the reader and the player.

use std::path::Path;
use std::time::Duration;

use retick::{Rng, Tick, digest};
use retick_battle::{Battle, Health, Loader, ScriptedPlayers};
use retick_rewind::{History, Player, Recorder, Recording, Replay, ReplayError};

use super::{Bench, Case};
use crate::mutate::{self, index, pick};

#[derive(Clone)]
struct Block {
    /// The kind, the tick and the count.
    start: Vec<u8>,
    body: Vec<u8>,
}

fn brawl() -> Battle {
    let mut battle = Loader::new().load("brawl").unwrap().start().unwrap();
    battle.schedule_mut().set_threads(1).unwrap();
    battle
}

/// The signature and the blocks of a short fight with a rewind in it.
fn record(path: &Path, recording: Recording) -> (Vec<u8>, Vec<Block>) {
    let (mut battle, mut history) = (brawl(), History::new(10));
    let players = ScriptedPlayers::new(&battle);
    let mut recorder = Recorder::create(path, &battle, recording).unwrap();
    for step in 1..=40 {
        let inputs = players.inputs(&battle);
        assert!(recorder.step(&mut battle, &inputs).unwrap().is_none());
        history.record(battle.world()).unwrap();
        if step == 25 {
            history.restore(battle.world_mut(), Tick(20)).unwrap();
        }
    }
    recorder.finish(&battle).unwrap();

    let (file, mut blocks) = (std::fs::read(path).unwrap(), Vec::new());
    let mut rest = &file[12..];
    while let Some(head) = rest.split_off(..33) {
        let [stored, raw] =
            [13, 17].map(|at| u32::from_le_bytes(*head[at..].first_chunk().unwrap()) as usize);
        let mut body = rest.split_off(..stored).unwrap().to_vec();
        if stored < raw {
            body = lz4_flex::block::decompress(&body, raw).unwrap();
        }
        blocks.push(Block { start: head[..13].to_vec(), body });
    }
    (file[..12].to_vec(), blocks)
}

fn damage(dice: &mut Rng, (signature, blocks): &(Vec<u8>, Vec<Block>)) -> Vec<u8> {
    let (mut file, mut blocks) = (signature.clone(), blocks.clone());
    let (victim, other, mut claimed) = (index(dice, blocks.len()), index(dice, blocks.len()), None);
    match dice.below(10) {
        0 => blocks.swap(victim, other),
        1 => blocks.insert(victim, blocks[other].clone()),
        2 => _ = blocks.remove(victim),
        3 => claimed = Some(dice.next_u32() >> dice.below(32)),
        4 | 5 => blocks[victim].start = mutate::binary(dice, &blocks[victim].start),
        _ => blocks[victim].body = mutate::binary(dice, &blocks[victim].body),
    }
    for (number, Block { start: mut head, body }) in blocks.into_iter().enumerate() {
        head.resize(13, 0);
        let raw = claimed.filter(|_| number == victim).unwrap_or(body.len() as u32);
        head.extend([body.len() as u32, raw].map(u32::to_le_bytes).as_flattened());
        head.extend(digest(&body).to_le_bytes());
        let check = digest(&[&head[..], &(file.len() as u64).to_le_bytes()].concat()) as u32;
        file.extend([head, check.to_le_bytes().to_vec(), body].concat());
    }
    if dice.chance(0.1) { mutate::binary(dice, &file) } else { file }
}

fn play(dice: &mut Rng, path: &Path) -> Result<(), ReplayError> {
    let mut replay = Replay::open(path)?;
    let checked = replay.check();
    let (start, end) = (replay.start().0, replay.end().0);
    let mut player = Player::new(replay, brawl())?;
    player.seek(Tick(start + u64::from(dice.below((end - start).min(60) as u32 + 1))))?;
    player.step_back()?;
    player.seek(Tick(end.min(start + 60)))?;
    checked
}

pub(super) fn replays(bench: Bench) -> Case {
    let (path, inputs) = (bench.folder.join("forged.replay"), Recording::inputs);
    let keyframed = inputs().keyframes(Some(Duration::from_millis(250)));
    let recordings = [inputs(), keyframed, Recording::state().component::<Health>()];
    let seeds = recordings.map(|recording| record(&path, recording));
    Box::new(move |dice| {
        let seed = pick(dice, &seeds);
        std::fs::write(&path, damage(dice, seed)).unwrap();
        play(dice, &path).map_err(|error| error.to_string()).is_ok()
    })
}
