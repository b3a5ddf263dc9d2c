//! What a client keeps off the thread that draws its frames.

use std::{any::type_name, cell::Cell, time::Duration};

use retick::{Resource, Tick};
use retick_net::{
    ClientEvent, Digest, MatchRecorder,
    relay::{Archive, Entrant, Match, Order, RelayConfig},
    transport::Conditions,
};
use retick_rewind::{Game, PlayerId, Replay};
use serde::{Deserialize, Serialize, Serializer};

use crate::{
    game::Ledger,
    table::{ROOM, Table, pass},
};

thread_local! {
    /// How often this thread has hashed or saved a world. A load is followed by a hash.
    static ENCODINGS: Cell<u32> = const { Cell::new(0) };
}

#[derive(Clone, Deserialize)]
struct Counted(u8);

impl Serialize for Counted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // The ring asks for the size of a value that it copies, and encodes nothing.
        let only_measures = type_name::<S>().contains("Size");
        ENCODINGS.set(ENCODINGS.get() + u32::from(!only_measures));
        serializer.serialize_newtype_struct("Counted", &self.0)
    }
}

#[derive(Resource)]
struct Probe(#[retick(serde)] Counted);

fn game(units: u64) -> Ledger {
    let mut game = Ledger::new(units);
    game.world_mut().insert_resource(Probe(Counted(0)));
    game
}

/// Plays a match that the relay and a player record, with a late joiner, and gives how often the
/// frames' own thread hashed or saved a world.
fn encodings_on_the_frame(units: u64) -> u32 {
    let folder = tempfile::tempdir().unwrap();
    let (own, relayed) = (folder.path().join("own.replay"), folder.path().join("relayed"));
    let mut relay = RelayConfig::default();
    relay.record = true;
    let terms = Match::new(Digest::of(&game(1)), 60);
    let mut table = Table::on_terms(terms, 2, Conditions::default(), 660, relay);
    ENCODINGS.set(0);

    (0..2).for_each(|seat| {
        table.connect_with(seat, game(units), table.network.transport(pass(seat)))
    });
    let recorder = MatchRecorder::new(&own).unwrap().keyframes(Some(Duration::from_secs(2)));
    table.client(1).record(recorder);
    table.run(5.0);
    table.order(Order::Admit(ROOM, Entrant::player(PlayerId(2), "bob", [])));
    table.connect_with(2, game(units), table.network.transport(pass(2)));
    table.run(5.0);
    let encodings = ENCODINGS.get();

    table.finish(&[0, 1, 2]);
    assert_eq!(table.clients[&2].stats().snapshots, 1);
    table.client(1).finish_recording().unwrap();
    let keyframes: Vec<_> = Replay::open(own).unwrap().keyframes().map(|tick| tick.0).collect();
    assert_eq!(keyframes[..4], [0, 120, 240, 360]);
    assert!(table.archive(Archive::new(Some(relayed.clone()), None).unwrap()).is_empty());
    let file = std::fs::read_dir(relayed).unwrap().next().unwrap().unwrap();
    assert_eq!(Replay::open(file.path()).unwrap().start(), Tick(0));
    encodings
}

#[test]
fn a_large_world_is_never_hashed_saved_or_loaded_on_the_frame_not_even_at_tick_0() {
    assert!(encodings_on_the_frame(4) > 0, "a small one is, and the probe must see that");
    assert_eq!(encodings_on_the_frame(20_000), 0);
}

/// Records into a folder that has gone, and gives whether `update` met that before the file's first
/// block of inputs was due, which it can only if it made the file itself.
fn makes_its_file_on_the_frame(units: u64) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let recorder = MatchRecorder::new(folder.path().join("own.replay")).unwrap();
    folder.close().unwrap();
    let mut table = Table::new(2, Conditions::default(), 300);
    table.units = units;
    table.connect(0..2);
    table.client(1).record(recorder);
    table.run(0.9);
    let has_failed = table.events.iter().any(|it| matches!(it.1, ClientEvent::RecordingFailed(_)));
    table.finish(&[0, 1]);
    assert!(table.client(1).finish_recording().is_err());
    has_failed
}

#[test]
fn the_first_keyframe_of_a_large_world_is_written_off_the_frame_and_a_failure_is_still_told() {
    assert!(makes_its_file_on_the_frame(4), "a small one is not, and the probe must see that");
    assert!(!makes_its_file_on_the_frame(20_000));
}
