//! The clock, mirrors and streams.

use std::collections::BTreeMap;
use std::ptr::{null, null_mut};

use retick_capi::*;

use crate::host::*;

/// A host's nodes, kept by a mirror.
pub(crate) struct Nodes {
    mirror: *mut RetickMirror,
    pub(crate) shown: BTreeMap<u32, RetickPose>,
    pub(crate) made: u32,
}

impl Nodes {
    pub(crate) fn of(ty: RetickType) -> Self {
        let mut mirror = null_mut();
        ok!(retick_mirror_create(ty, &mut mirror));
        Self { mirror, shown: BTreeMap::new(), made: 0 }
    }

    pub(crate) fn sync(&mut self, host: &Host) {
        let mut scene = sized!(RetickScene);
        ok!(retick_mirror_sync(self.mirror, host.battle, &mut scene));
        for slot in c!(std::slice::from_raw_parts(scene.gone, scene.gone_count)) {
            self.shown.remove(slot).expect("only what was shown can go");
        }
        for &pose in c!(std::slice::from_raw_parts(scene.poses, scene.pose_count)) {
            assert_eq!(self.shown.insert(pose.slot, pose).is_none(), pose.is_new);
            assert!((pose.slot as usize) < scene.slot_count);
            self.made += u32::from(pose.is_new);
        }
        assert_eq!(self.shown.len(), scene.pose_count);
    }
}

impl Drop for Nodes {
    fn drop(&mut self) {
        ok!(retick_mirror_destroy(self.mirror));
    }
}

#[test]
fn advancing_plays_the_ticks_that_steps_do_and_gives_each_event_once() {
    let (by_clock, by_step) = (Host::automatic(c"dungeon"), Host::dungeon());
    by_clock.cast_fireball();
    by_step.cast_fireball();
    let (mut heard, mut expected, mut ticks) = (Vec::new(), Vec::new(), 0);
    for seconds in [0.004, 0.07, 0.0, 0.03].repeat(12) {
        ok!(retick_battle_advance(by_clock.battle, seconds, &mut ticks));
        heard.extend(events(by_clock.world));
        for _ in 0..ticks {
            by_step.step(1);
            expected.extend(events(by_step.world));
        }
    }
    assert!(heard.iter().any(|event| event.kind == RETICK_EVENT_EXPLODED && event.tick > 24));
    assert_eq!((heard, by_clock.checksum()), (expected, by_step.checksum()));
    assert_eq!(by_clock.info().tick, 74);

    ok!(retick_battle_set_paused(by_clock.battle, true));
    ok!(retick_battle_advance(by_clock.battle, 1.0, &mut ticks));
    assert_eq!(ticks, 0);
    refused!(
        retick_battle_advance(by_clock.battle, -1.0, null_mut()),
        RETICK_ERROR_ARGUMENT,
        "seconds"
    );
    refused!(retick_battle_set_speed(by_clock.battle, f32::NAN), RETICK_ERROR_ARGUMENT, "speed");
}

#[test]
fn a_mirror_draws_between_ticks_and_follows_a_rewind() {
    let host = Host::automatic(c"dungeon");
    let (mut bullets, mut units) = (Nodes::of(RETICK_TYPE_BULLET), Nodes::of(RETICK_TYPE_UNIT));
    host.cast_fireball();
    let mut play = |frames| {
        for _ in 0..frames {
            host.advance();
            bullets.sync(&host);
            units.sync(&host);
        }
        bullets.shown.values().next().copied()
    };
    let first = play(30).unwrap();
    ok!(retick_battle_advance(host.battle, 0.5 / 60.0, null_mut()));
    let second = play(1).unwrap();
    // The orb flies a fifth of a cell in a tick.
    assert!((second.position.x - first.position.x - 0.3).abs() < 0.01, "{first:?} {second:?}");
    ok!(retick_battle_set_speed(host.battle, -1.0));
    assert_eq!((play(60), host.info().tick), (None, 0));
    assert_eq!((bullets.made, units.made as usize), (1, units.shown.len()));
}

fn deposits(host: &Host) -> usize {
    let mut deposit = 0;
    ok!(retick_battle_find_type(host.battle, c"Deposit".as_ptr(), &mut deposit));
    batches(host.world, &[term(deposit, RETICK_WITH)]).iter().map(|batch| batch.count).sum()
}

#[test]
fn a_frontier_gets_its_land_and_continues_from_its_file() {
    let in_memory = Host::automatic(c"frontier");
    in_memory.step(40);
    assert!(deposits(&in_memory) > 0);
    refused!(retick_stream_open(in_memory.battle, null()), RETICK_ERROR_STATE, "already");
    refused!(
        retick_stream_open(Host::dungeon().battle, null()),
        RETICK_ERROR_STATE,
        "no `[frontier]`"
    );

    let folder = tempfile::tempdir().unwrap();
    let path = c_path(&folder.path().join("world"));
    let first = Host::automatic(c"frontier");
    ok!(retick_stream_open(first.battle, path.as_ptr()));
    first.step(40);
    let (left, mut problems) = ((first.checksum(), deposits(&first)), null());
    ok!(retick_stream_problems(first.battle, &mut problems));
    assert_eq!(lent(problems), "");
    drop(first);

    let other =
        Host::new(sized!(RetickConfig, scenario: c"frontier".as_ptr(), seed: &987, threads: 1));
    refused!(retick_stream_open(other.battle, path.as_ptr()), RETICK_ERROR_DATA, "has the seed");
    let second = Host::automatic(c"frontier");
    ok!(retick_stream_open(second.battle, path.as_ptr()));
    assert_eq!((second.checksum(), deposits(&second)), left);
    second.step(5);
    ok!(retick_stream_commit(second.battle));
    refused!(retick_history_restore(second.battle, 42), RETICK_ERROR_MISSING, "");
}
