//! Replays that were cut short, damaged or forged.

use std::fs;
use std::path::Path;
use std::time::Duration;

use retick::prelude::*;
use retick_rewind::{
    Game, Player, Recorder, Recording, Replay, ReplayError, ReplayHeader, ReplayWriter,
};

use crate::duel::*;
use crate::replay::{open, record, scratch_file, state};

const SIGNATURE: usize = 12;
const HEAD: usize = 33;

fn small_files(path: &Path) -> [Vec<u8>; 2] {
    let inputs = Recording::inputs().keyframes(Some(Duration::from_secs(2)));
    [(inputs, 130), (state(), 62)].map(|(recording, ticks)| {
        record(path, Duel::new(), recording, ticks, script);
        fs::read(path).unwrap()
    })
}

/// Where each block ends, by the format's specification.
fn block_ends(file: &[u8]) -> Vec<usize> {
    let next = |at: &usize| {
        let stored = file.get(at + 13..at + 17)?;
        Some(at + HEAD + u32::from_le_bytes(stored.try_into().unwrap()) as usize)
    };
    std::iter::successors(next(&SIGNATURE), next).collect()
}

/// Appends a block with valid hashes, by the format's specification.
fn forge(file: &mut Vec<u8>, (kind, tick, count): (u8, u64, u32), raw_len: u32, body: &[u8]) {
    let mut head = vec![kind];
    head.extend(tick.to_le_bytes());
    head.extend([count, body.len() as u32, raw_len].iter().flat_map(|n| n.to_le_bytes()));
    head.extend(retick::digest(body).to_le_bytes());
    let check = retick::digest(&[&head[..], &(file.len() as u64).to_le_bytes()].concat());
    file.extend([&head[..], &(check as u32).to_le_bytes(), body].concat());
}

fn play_all(path: &Path) -> Result<Player<Duel>, ReplayError> {
    let mut player = Player::new(Replay::open(path)?, Duel::new())?;
    while player.step_forward()? {}
    Ok(player)
}

#[test]
fn a_file_cut_at_any_byte_plays_its_whole_blocks_with_a_warning_or_is_refused() {
    let (_dir, path) = scratch_file();
    for file in small_files(&path) {
        let ends = block_ends(&file);
        let mut reached = vec![];
        for len in 0..file.len() {
            fs::write(&path, &file[..len]).unwrap();
            match Replay::open(&path) {
                Err(ReplayError::NotAReplay) => assert!(len < 8),
                Err(ReplayError::Truncated) => assert!((8..ends[1]).contains(&len)),
                Err(error) => panic!("at {len} bytes: {error}"),
                Ok(replay) => {
                    assert!(replay.warnings()[0].contains("not finished"));
                    if reached.last() != Some(&replay.end()) {
                        assert!(ends.contains(&len));
                        assert_eq!(play_all(&path).unwrap().tick(), replay.end());
                        reached.push(replay.end());
                    }
                }
            }
        }
        assert!(reached.is_sorted() && reached.starts_with(&[Tick(0), Tick(60)]), "{reached:?}");
    }
}

#[test]
fn a_flipped_bit_at_any_byte_is_an_error() {
    let (_dir, path) = scratch_file();
    for mut file in small_files(&path) {
        for at in 0..file.len() {
            file[at] ^= 1 << (at % 8);
            fs::write(&path, &file).unwrap();
            file[at] ^= 1 << (at % 8);
            match Replay::open(&path).and_then(|mut replay| replay.check()) {
                Err(ReplayError::NotAReplay) => assert!(at < 8),
                Err(ReplayError::Version { .. }) => assert!((8..SIGNATURE).contains(&at)),
                Err(ReplayError::Corrupt { offset, .. }) => assert!(offset <= at as u64),
                other => panic!("at byte {at}: {other:?}"),
            }
        }
    }
}

#[test]
fn a_corrupt_state_is_refused_when_it_is_reached_and_the_world_is_unchanged() {
    let (_dir, path) = scratch_file();
    for (mut file, tick) in small_files(&path).into_iter().zip([130, 62]) {
        // The last block that holds state: the keyframe of tick 130, or the frames after tick 60.
        let mut starts = block_ends(&file).into_iter();
        let at = starts.rfind(|at| matches!(file.get(*at), Some(2 | 4))).unwrap();
        file[at + HEAD] ^= 1;
        fs::write(&path, &file).unwrap();
        let mut player = open(&path);
        player.seek(Tick(30)).unwrap();
        let before = player.world().checksum();
        assert!(matches!(player.seek(Tick(tick)), Err(ReplayError::Corrupt { .. })));
        assert_eq!(player.world().checksum(), before);
        assert!(player.step_forward().unwrap());
    }
}

#[test]
fn forged_blocks_with_valid_hashes_are_refused_by_cause() {
    let (_dir, path) = scratch_file();
    let [inputs, states] = small_files(&path);
    let cases: [(&[u8], _, u32, &[u8], &str); 13] = [
        (&inputs, (2, 0, 0), u32::MAX, &[0; 64], "too large"),
        (&inputs, (2, 0, 0), 1 << 29, &[0; 64], "lengths do not fit"),
        (&inputs, (3, 0, 1), 17 << 20, &[0; 64], "too large"),
        (&inputs, (3, 0, u32::MAX), 1, &[0], "too large"),
        (&inputs, (3, 0, 1), 900, &[0xff; 64], "does not decompress"),
        (&inputs, (3, 0, 1), 5, &[0xff, 0xff, 0xff, 0xff, 0x0f], "too large"),
        (&inputs, (3, 0, 1), 4, &[0, 1, 1, 0], "out of order"),
        (&inputs, (3, 0, 1), 5, &[0, 0, 2, 0, 9], "malformed"),
        (&inputs, (3, 5, 1), 1, &[0], "out of place"),
        (&inputs, (5, u64::MAX, 0), 0, &[], "out of range"),
        (&inputs, (9, 0, 0), 0, &[], "unknown kind"),
        (&states, (4, 0, 1), 6, &[0, 0xff, 0xff, 0xff, 0xff, 0], "malformed"),
        (&states, (3, 0, 1), 1, &[0], "out of place"),
    ];
    for (file, head, raw_len, body, cause) in cases {
        let mut file = file[..block_ends(file)[1]].to_vec();
        forge(&mut file, head, raw_len, body);
        fs::write(&path, &file).unwrap();
        let error = play_all(&path).err().unwrap().to_string();
        assert!(error.contains(cause), "{head:?}: {error}");
    }
}

#[test]
fn a_keyframe_of_another_tick_is_refused() {
    let (_dir, path) = scratch_file();
    let later = record(&path, Duel::new(), Recording::inputs(), 5, script);
    let header = Replay::open(&path).unwrap().header().clone();
    let mut writer = ReplayWriter::create(&path, &header, Tick(0), Vec::new()).unwrap();
    writer.inputs(Tick(0), &[]).unwrap();
    writer.keyframe(Tick(1), later.world.save().unwrap()).unwrap();
    writer.finish().unwrap();
    let mut player = open(&path);
    assert!(matches!(player.seek(Tick(1)), Err(ReplayError::Misfiled { .. })));
    assert_eq!(player.tick(), Tick(0));
}

#[test]
fn a_file_that_is_made_in_the_background_has_the_same_bytes_and_tells_of_a_failure_later() {
    let (dir, path) = scratch_file();
    let header = ReplayHeader::new(Duel::new().rules(), 60);
    let save = || Duel::new().world.save().unwrap();
    let fill = |mut writer: ReplayWriter| -> Result<(), ReplayError> {
        for tick in 0..200 {
            writer.inputs(Tick(tick), &[])?;
        }
        writer.finish()
    };
    let later =
        |path: &Path| ReplayWriter::create_in_background(path, &header, Tick(0), save()).unwrap();
    let other = dir.path().join("other.replay");
    fill(ReplayWriter::create(&path, &header, Tick(0), save()).unwrap()).unwrap();
    fill(later(&other)).unwrap();
    assert_eq!(fs::read(&other).unwrap(), fs::read(&path).unwrap());

    let failure = fill(later(&dir.path().join("missing").join("duel.replay")));
    assert!(matches!(failure, Err(ReplayError::Io(_))), "{failure:?}");
}

#[test]
fn control_characters_in_a_file_do_not_reach_a_message() {
    let (_dir, path) = scratch_file();
    let header = ReplayHeader::new(Duel::new().rules().with("a\x1b[2Jb", 1), 60);
    ReplayWriter::create(&path, &header, Tick(0), Vec::new()).unwrap().finish().unwrap();
    let mut file = fs::read(&path).unwrap();
    file.truncate(block_ends(&file)[1]);
    forge(&mut file, (6, 0, 0), 3, b"c\x07d");
    fs::write(&path, file).unwrap();
    let player = open(&path);
    assert!(player.check_rules().unwrap_err().to_string().ends_with("a [2Jb is missing"));
    assert_eq!(player.replay().warnings(), ["c d"]);
}

#[test]
fn a_newer_format_is_refused_by_its_version() {
    let (_dir, path) = scratch_file();
    let [mut file, _] = small_files(&path);
    file[8] = 2;
    fs::write(&path, file).unwrap();
    let error = Replay::open(&path).err().unwrap().to_string();
    assert!(error.contains("version 2") && error.contains("version 1"), "{error}");
}

#[test]
fn zeros_after_a_power_cut_are_taken_for_the_end_but_not_after_a_finished_file() {
    let (_dir, path) = scratch_file();
    let [file, _] = small_files(&path);
    fs::write(&path, [&file[..block_ends(&file)[2]], &[0; 5000]].concat()).unwrap();
    let player = play_all(&path).unwrap();
    assert_eq!((player.tick(), player.replay().warnings().len()), (Tick(60), 1));
    fs::write(&path, [&file[..], &[0; 5000]].concat()).unwrap();
    assert!(matches!(Replay::open(&path), Err(ReplayError::Corrupt { .. })));
}

#[test]
fn a_recorder_that_is_dropped_finishes_its_file_and_one_with_no_folder_is_refused() {
    let (dir, path) = scratch_file();
    let mut duel = Duel::new();
    let mut recorder = Recorder::create(&path, &duel, Recording::inputs()).unwrap();
    recorder.step(&mut duel, &[]).unwrap();
    drop(recorder);
    let player = play_all(&path).unwrap();
    assert_eq!((player.tick(), player.replay().warnings().len()), (Tick(1), 0));
    let refused = Recorder::create(dir.path().join("no/such.replay"), &duel, Recording::inputs());
    assert!(matches!(refused, Err(ReplayError::Io(_))));
}

#[test]
fn a_recording_over_an_old_file_plays_beside_it_and_replaces_it_only_at_its_end() {
    let (dir, path) = scratch_file();
    let [crashed, part] = ["part", "2.part"].map(|ending| path.with_added_extension(ending));
    fs::write(&path, "old").unwrap();
    fs::write(&crashed, "left by a crash").unwrap();
    let mut duel = Duel::new();
    let mut recorder = Recorder::create(&path, &duel, Recording::inputs()).unwrap();
    recorder.step(&mut duel, &[]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert!(play_all(&part).unwrap().replay().warnings()[0].contains("not finished"));

    recorder.finish(&duel).unwrap();
    assert_eq!(play_all(&path).unwrap().tick(), Tick(1));
    assert_eq!(fs::read(crashed).unwrap(), b"left by a crash");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
}
