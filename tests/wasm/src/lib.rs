//! Fights in `wasm32-unknown-unknown`, which has no clock, threads or files. `run.mjs` loads it.

#[path = "../../../battle/tests/golden/fights.rs"]
mod fights;

use std::time::Duration;

use retick_battle::crowd::VectorWidth;
use retick_battle::{Battle, Loader, ScriptedPlayers};
use retick_rewind::{History, Rewinder, SessionBuilder, Verifier};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn print(text: *const u8, length: usize);
}

fn say(text: &str) {
    // SAFETY: the host only reads that many bytes, during the call.
    unsafe { print(text.as_ptr(), text.len()) }
}

/// Panics, and so traps, at the first check that fails.
#[unsafe(no_mangle)]
pub extern "C" fn check() {
    std::panic::set_hook(Box::new(|panic| say(&panic.to_string())));
    let checks: [(&str, fn()); 4] = [
        ("the golden checksums hold", golden),
        ("a rollback before every tick changes nothing", rollbacks),
        ("a session seeks, rewinds and saves", session),
        ("a save from a 64-bit machine loads and plays on", released_save),
    ];
    for (name, check) in checks {
        check();
        say(name);
    }
}

fn golden() {
    let found = fights::checksums(1, VectorWidth::Bits128);
    let expected = include_str!("../../../battle/tests/golden/checksums.txt");
    assert!(found.lines().eq(expected.lines()), "the checksums are:\n{found}");
}

fn brawl() -> Battle {
    Loader::new().load("brawl").unwrap().start().unwrap()
}

fn rollbacks() {
    let (mut straight, mut rolled, mut verifier) = (brawl(), brawl(), Verifier::new(4));
    let players = ScriptedPlayers::new(&straight);
    for _ in 0..60 {
        let inputs = players.inputs(&straight);
        straight.step(&inputs).unwrap();
        verifier.step(&mut rolled, &inputs).unwrap();
    }
    assert_eq!(rolled.world().checksum(), straight.world().checksum());
}

fn session() {
    let builder = SessionBuilder::new().history(History::new(100)).rewinder(Rewinder::new());
    let mut session = builder.frame_budget(Duration::from_millis(5)).start(brawl()).unwrap();
    let (start, frame) = (session.tick(), Duration::from_millis(100));
    let first = session.world().checksum();
    assert_eq!((0..10).map(|_| session.advance(frame).unwrap()).sum::<u32>(), 60);

    let mut loaded = brawl();
    loaded.load(&session.world().save().unwrap()).unwrap();
    assert_eq!(loaded.world().checksum(), session.world().checksum());

    let end = session.tick();
    session.seek(start).unwrap();
    assert_eq!(session.world().checksum(), first);
    session.seek(end).unwrap();
    assert_eq!(session.world().checksum(), loaded.world().checksum());

    session.set_speed(-1.0).unwrap();
    (0..20).for_each(|_| _ = session.advance(frame).unwrap());
    assert_eq!(session.world().checksum(), first);
}

fn released_save() {
    let mut battle = Loader::new().load("dungeon").unwrap().start().unwrap();
    battle.load(include_bytes!("../../formats/fight-1/dungeon-boss.save")).unwrap();
    let hits = battle.statistics().hits;
    (0..120).for_each(|_| battle.step(&[]).unwrap());
    assert!(battle.statistics().hits > hits, "the fight has stalled");
}
