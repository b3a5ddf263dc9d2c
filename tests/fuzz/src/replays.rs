//! Replays of both kinds, through the reader and the player.
//!
//! The input is a run of blocks with no hashes and no compression. Each has its kind, tick and count
//! as in the file, then the length of its body and how much longer it claims to be when
//! decompressed, as `u32`s, and then the body. The body of a keyframe is that of its save.

use std::fs;
use std::time::Duration;

use retick::{Tick, digest};
use retick_battle::{Health, ScriptedPlayers};
use retick_rewind::{History, Player, Recorder, Recording, Replay};
use tempfile::tempdir;

use crate::fight::brawl;
use crate::{Outcome, saves};

/// The signature and the version.
const START: &[u8] = b"RETICKRP\x01\0\0\0";
/// The bytes of a block's kind, tick and count.
const LABEL: usize = 13;
/// The bytes of a block's whole head in a file.
const HEAD: usize = 33;
const KEYFRAME: u8 = 2;
/// The most ticks that are played.
const TICKS: u64 = 60;

/// The two lengths that follow a block's label.
fn lengths(head: &[u8]) -> [u32; 2] {
    [LABEL, LABEL + 4].map(|at| u32::from_le_bytes(*head[at..].first_chunk().unwrap()))
}

fn seal(mut input: &[u8]) -> Vec<u8> {
    let mut file = START.to_vec();
    while let Some(head) = input.split_off(..LABEL + 8) {
        let [len, excess] = lengths(head);
        let body = input.split_off(..input.len().min(len as usize)).unwrap();
        let is_save = head[0] == KEYFRAME && !body.is_empty();
        let body = if is_save { saves::seal(body) } else { body.to_vec() };
        let lengths = [0, excess].map(|more| (body.len() as u32).wrapping_add(more).to_le_bytes());
        let head = [&head[..LABEL], lengths.as_flattened(), &digest(&body).to_le_bytes()].concat();
        let check = digest(&[&head[..], &(file.len() as u64).to_le_bytes()].concat()) as u32;
        file.extend([head, check.to_le_bytes().to_vec(), body].concat());
    }
    file
}

/// The input that [`seal`] turns into this replay, though not compressed.
fn unseal(file: &[u8]) -> Vec<u8> {
    let (mut rest, mut input) = (&file[START.len()..], Vec::new());
    while let Some(head) = rest.split_off(..HEAD) {
        let [stored, raw] = lengths(head).map(|len| len as usize);
        let mut body = rest.split_off(..stored).unwrap().to_vec();
        if stored < raw {
            body = lz4_flex::block::decompress(&body, raw).unwrap();
        }
        let body = if head[0] == KEYFRAME { saves::body(&body) } else { body };
        input.extend([&head[..LABEL], &(body.len() as u32).to_le_bytes(), &[0; 4], &body].concat());
    }
    input
}

pub fn run(data: &[u8]) -> Outcome {
    let folder = tempdir().unwrap();
    let path = folder.path().join("fuzzed.replay");
    fs::write(&path, seal(data)).unwrap();
    let mut replay = Replay::open(&path)?;
    let checked = replay.check();
    let (start, end) = (replay.start().0, replay.end().0.min(replay.start().0 + TICKS));
    let mut player = Player::new(replay, brawl())?;
    player.seek(Tick(start.midpoint(end)))?;
    player.step_back()?;
    player.seek(Tick(end))?;
    Ok(checked?)
}

/// A short fight with a rewind in it.
fn record(recording: Recording) -> Vec<u8> {
    let (folder, mut battle, mut history) = (tempdir().unwrap(), brawl(), History::new(10));
    let (path, players) = (folder.path().join("seed.replay"), ScriptedPlayers::new(&battle));
    let mut recorder = Recorder::create(&path, &battle, recording).unwrap();
    for step in 1..=40 {
        let inputs = players.inputs(&battle);
        assert!(recorder.step(&mut battle, &inputs).unwrap().is_none());
        history.record(battle.world()).unwrap();
        if step == 25 {
            history.restore(battle.world_mut(), Tick(20)).unwrap();
        }
    }
    recorder.finish(&battle).unwrap();
    unseal(&fs::read(path).unwrap())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let keyframed = Recording::inputs().keyframes(Some(Duration::from_millis(250)));
    [Recording::inputs(), keyframed, Recording::state().component::<Health>()].map(record).into()
}
