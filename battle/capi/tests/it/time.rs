//! Restoring, playing backwards, saving and replaying.

use std::ptr::{null, null_mut};

use retick_capi::*;

use crate::host::*;

/// A dungeon whose hero has a `Glow` that grows by 1 in each tick.
fn glowing() -> (Host, RetickType) {
    let host = Host::dungeon();
    let glow = host.define(retick_battle_define_component, c"Glow", RETICK_FIELD_F32);
    ok!(retick_world_insert(host.world, host.hero(), glow, std::ptr::from_ref(&0.0_f32).cast(), 4));
    let grow = system(c"grow", &[term(glow, RETICK_WRITE)], |_, batch| {
        column::<f32>(batch, 0)[0] += 1.0;
        RETICK_OK
    });
    host.add(RetickSystem { uses: RETICK_USES_EVENTS, ..grow });
    (host, glow)
}

/// Walks east and records for `ticks`, and gives the checksum of each tick.
fn play(host: &Host, ticks: u32) -> Vec<u64> {
    host.walk_east();
    let record = |tick| {
        host.step(u32::from(tick > 0));
        ok!(retick_history_record(host.battle));
        ok!(retick_rewind_record(host.battle));
        host.checksum()
    };
    (0..=ticks).map(record).collect()
}

#[test]
fn a_restore_brings_back_a_tick_and_its_future() {
    let (host, glow) = glowing();
    let checksums = play(&host, 150);
    let info = host.info();
    assert_eq!((info.history_oldest, info.history_newest, info.history_frames), (31, 150, 120));
    refused!(retick_history_restore(host.battle, 30), RETICK_ERROR_MISSING, "tick 30 is not held");
    for tick in [40, 149, 100] {
        ok!(retick_history_restore(host.battle, tick));
        assert_eq!(host.checksum(), checksums[tick as usize]);
        assert_eq!(get::<f32>(host.world, host.hero(), glow), tick as f32);
    }
    host.step(50);
    assert_eq!(host.checksum(), checksums[150]);
}

#[test]
fn a_write_by_the_host_is_recorded_and_undone() {
    let ((host, glow), mut address) = (glowing(), null_mut());
    ok!(retick_history_record(host.battle));
    ok!(retick_world_get_mut(host.world, host.hero(), glow, &mut address));
    c!(address.cast::<f32>().write(9.0));
    ok!(retick_history_restore(host.battle, 0));
    assert_eq!(get::<f32>(host.world, host.hero(), glow), 0.0);
}

#[test]
fn a_restore_does_not_bring_old_events_again() {
    let host = Host::dungeon();
    ok!(retick_battle_send(host.battle, &sized!(RetickInput, kind: RETICK_INPUT_ATTACK)));
    host.step(1);
    ok!(retick_history_record(host.battle));
    assert!(events(host.world).iter().any(|event| event.kind == RETICK_EVENT_CAST));
    host.step(1);
    ok!(retick_history_restore(host.battle, 1));
    assert_eq!(events(host.world), []);
}

#[test]
fn playing_backwards_blends_a_defined_type_and_ends_on_a_frame() {
    let ((host, glow), mut left) = (glowing(), 0.0);
    refused!(
        retick_rewind_start(host.battle, &sized!(RetickRewind)),
        RETICK_ERROR_MISSING,
        "nothing"
    );
    let checksums = play(&host, 120);
    ok!(retick_rewind_start(host.battle, &sized!(RetickRewind, seconds: 1.0)));
    ok!(retick_rewind_advance(host.battle, 0.125, &mut left));
    assert_eq!((get::<f32>(host.world, host.hero(), glow), left), (112.5, 0.875));
    assert_eq!(host.info().flags, RETICK_FLAG_REWINDING);

    refused!(retick_battle_step(host.battle), RETICK_ERROR_STATE, "a rewind is under way");
    refused!(retick_world_despawn(host.world, host.hero()), RETICK_ERROR_STATE, "a rewind");
    refused!(retick_battle_save(host.battle, &mut null(), &mut 0), RETICK_ERROR_STATE, "a rewind");

    ok!(retick_rewind_advance(host.battle, 5.0, &mut left));
    assert_eq!((host.checksum(), left, host.info().flags), (checksums[60], 0.0, 0));

    ok!(retick_rewind_start(host.battle, &sized!(RetickRewind, speed: 2.0)));
    ok!(retick_rewind_advance(host.battle, 0.11, null_mut()));
    ok!(retick_rewind_stop(host.battle));
    assert_eq!(host.checksum(), checksums[45]);
    host.step(75);
    assert_eq!(host.checksum(), checksums[120]);
}

#[test]
fn a_save_loads_into_another_battle_with_the_same_future() {
    let ((host, _), folder) = (glowing(), tempfile::tempdir().unwrap());
    let (path, mut data, mut size) = (c_path(&folder.path().join("a.save")), null(), 0);
    play(&host, 30);
    ok!(retick_battle_save(host.battle, &mut data, &mut size));
    ok!(retick_battle_save_file(host.battle, path.as_ptr()));
    host.step(30);

    let (from_memory, from_file, plain) = (glowing().0, glowing().0, Host::dungeon());
    ok!(retick_history_record(from_memory.battle));
    ok!(retick_battle_load(from_memory.battle, data, size));
    ok!(retick_battle_load_file(from_file.battle, path.as_ptr()));
    for copy in [from_memory, from_file] {
        copy.step(30);
        assert_eq!((copy.checksum(), copy.info().history_frames), (host.checksum(), 0));
    }

    let before = plain.checksum();
    refused!(retick_battle_load(plain.battle, data, size), RETICK_ERROR_DATA, "`Glow`");
    refused!(retick_battle_load(plain.battle, data, size - 1), RETICK_ERROR_DATA, "cut short");
    let absent = c_path(&folder.path().join("absent.save"));
    refused!(
        retick_battle_load_file(plain.battle, absent.as_ptr()),
        RETICK_ERROR_DATA,
        "absent.save"
    );
    assert_eq!(plain.checksum(), before);
}

#[test]
fn a_save_from_another_map_is_refused_and_one_from_another_seed_is_not() {
    let (host, mut data, mut size) = (Host::dungeon(), null(), 0);
    ok!(retick_battle_save(host.battle, &mut data, &mut size));
    let brawl = Host::new(sized!(RetickConfig, scenario: c"brawl".as_ptr(), threads: 1));
    let before = brawl.checksum();
    refused!(retick_battle_load(brawl.battle, data, size), RETICK_ERROR_DATA, "another map");
    assert_eq!(brawl.checksum(), before);
    refused!(retick_battle_hero(brawl.battle, 0, &mut 0), RETICK_ERROR_MISSING, "INPUT_ENTER");

    let other = Host::new(sized!(RetickConfig, scenario: c"dungeon".as_ptr(), seed: &99));
    ok!(retick_battle_load(other.battle, data, size));
    assert_eq!(other.checksum(), host.checksum());
}

#[test]
fn a_step_that_is_refused_keeps_the_inputs_that_wait() {
    let (host, twin) = (Host::dungeon(), Host::dungeon());
    for each in [&host, &twin] {
        each.add(crate::host::system(c"faulty", &[], |_, _| RETICK_ERROR_STATE));
    }
    ok!(retick_history_record(host.battle));
    refused!(retick_battle_step(host.battle), RETICK_ERROR_SYSTEM, "`faulty`");
    [&host, &twin].into_iter().for_each(Host::walk_east);
    refused!(retick_battle_step(host.battle), RETICK_ERROR_BROKEN, "`faulty`");
    ok!(retick_history_restore(host.battle, 0));
    for each in [&host, &twin] {
        ok!(retick_battle_enable_system(each.battle, c"faulty".as_ptr(), false));
        each.step(5);
    }
    assert_eq!(host.checksum(), twin.checksum());
}

#[test]
fn a_replay_follows_a_restore_and_plays_in_another_battle() {
    let ((host, _), folder) = (glowing(), tempfile::tempdir().unwrap());
    let path = c_path(&folder.path().join("a.replay"));
    ok!(retick_replay_record(host.battle, path.as_ptr()));
    let checksums = play(&host, 60);
    ok!(retick_history_restore(host.battle, 40));
    ok!(retick_battle_send(host.battle, &sized!(RetickInput, kind: RETICK_INPUT_STOP)));
    host.step(30);
    assert_eq!(host.info().flags, RETICK_FLAG_RECORDING);
    ok!(retick_replay_finish(host.battle));

    let plain = Host::dungeon();
    ok!(retick_replay_open(plain.battle, path.as_ptr()));
    plain.step(70);
    refused!(retick_replay_check(plain.battle), RETICK_ERROR_DATA, "`grow`");

    let (viewer, _) = glowing();
    ok!(retick_replay_open(viewer.battle, path.as_ptr()));
    assert_eq!((viewer.info().replay_end, viewer.info().flags), (70, RETICK_FLAG_REPLAYING));
    viewer.step(70);
    assert_eq!(viewer.checksum(), host.checksum());
    ok!(retick_replay_check(viewer.battle));
    refused!(retick_battle_step(viewer.battle), RETICK_ERROR_STATE, "at its end");
    refused!(
        retick_world_despawn(viewer.world, viewer.hero()),
        RETICK_ERROR_STATE,
        "a replay is open"
    );
    refused!(retick_replay_seek(viewer.battle, 71), RETICK_ERROR_MISSING, "out of range");

    ok!(retick_replay_seek(viewer.battle, 25));
    assert_eq!(viewer.checksum(), checksums[25]);
    ok!(retick_replay_close(viewer.battle));
    viewer.step(35);
    assert_eq!(viewer.checksum(), checksums[60]);
    refused!(retick_replay_close(viewer.battle), RETICK_ERROR_STATE, "no replay is open");
}

#[test]
fn a_replay_plays_exactly_after_a_cell_is_edited_and_in_a_battle_that_is_made_from_it() {
    let (host, folder) = (Host::dungeon(), tempfile::tempdir().unwrap());
    let path = c_path(&folder.path().join("a.replay"));
    ok!(retick_replay_record(host.battle, path.as_ptr()));
    let checksums = play(&host, 70);
    ok!(retick_replay_finish(host.battle));

    let mut setup = retick_battle::Loader::new().load("dungeon").unwrap();
    let hero = setup.scenario.players.seats[0].hero.character;
    setup.tables.characters[hero].speed += 1.0;
    let edited = folder.path().join("edited.pack");
    std::fs::write(&edited, setup.pack().unwrap()).unwrap();
    for scenario in [c_path(&edited), path.clone()] {
        let viewer = Host::new(sized!(RetickConfig, scenario: scenario.as_ptr(), threads: 1));
        ok!(retick_replay_open(viewer.battle, path.as_ptr()));
        viewer.step(50);
        assert_eq!(viewer.checksum(), checksums[50]);
        ok!(retick_replay_check(viewer.battle));
        ok!(retick_replay_close(viewer.battle));
        viewer.step(1);
    }
}

#[test]
fn an_edit_ends_a_recording_and_the_host_is_told() {
    let (host, folder) = (Host::dungeon(), tempfile::tempdir().unwrap());
    let path = c_path(&folder.path().join("a.replay"));
    ok!(retick_replay_record(host.battle, path.as_ptr()));
    host.step(5);
    host.spawn(&[]);
    host.step(5);
    assert_eq!(host.info().flags, 0);
    refused!(retick_replay_finish(host.battle), RETICK_ERROR_DATA, "ended at tick 5");
    ok!(retick_replay_open(host.battle, path.as_ptr()));
    assert_eq!(host.info().replay_end, 5);
}

#[test]
fn a_released_save_under_sorted_tables_loads_once_its_own_are_named() {
    let released =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats/fight-1");
    let (own, sorted) = (released.join("game/tables"), tempfile::tempdir().unwrap());
    for entry in std::fs::read_dir(&own).unwrap().map(Result::unwrap) {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let mut lines: Vec<_> = text.lines().collect();
        lines[1..].sort_by_key(|line| line.split(',').next());
        std::fs::write(sorted.path().join(entry.file_name()), lines.join("\n")).unwrap();
    }
    let (tables, save) = (c_path(sorted.path()), c_path(&released.join("dungeon-camp.save")));
    let host =
        Host::new(sized!(RetickConfig, scenario: c"dungeon".as_ptr(), tables: tables.as_ptr()));
    refused!(
        retick_battle_load_file(host.battle, save.as_ptr()),
        RETICK_ERROR_DATA,
        "holds no ids"
    );

    let (own, mut warnings) = (c_path(&own), null());
    ok!(retick_battle_assume_saved_with(host.battle, own.as_ptr()));
    ok!(retick_battle_load_file(host.battle, save.as_ptr()));
    ok!(retick_battle_load_warnings(host.battle, &mut warnings));
    // SAFETY: the call has succeeded, so it has set the pointer to a text that ends in a NUL.
    assert!(unsafe { std::ffi::CStr::from_ptr(warnings) }.is_empty());
    host.step(30);
}
