//! Packed content.

use retick_battle::data::{CharacterId, Condition, Objective, limits};
use retick_battle::map::{Files, Map};
use retick_battle::{Loader, PackError, Setup, built_in_scenarios};

const HEAD: usize = 20;

fn dungeon() -> Setup {
    Loader::new().load("dungeon").unwrap()
}

fn assert_survives(setup: &Setup) {
    let back = Setup::unpack(&setup.pack().unwrap()).unwrap();
    assert!(back.scenario == setup.scenario && back.tables == setup.tables);
    assert!(back.map.walls() == setup.map.walls() && back.map.objects() == setup.map.objects());
    assert_eq!(back.map.digest(), setup.map.digest());
}

/// The dungeon with `old` in its body replaced, and a hash that fits, by the format's specification.
fn edited(old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut bytes = dungeon().pack().unwrap();
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    bytes.splice(at..at + old.len(), new.iter().copied());
    let hash = retick::digest(&bytes[HEAD..]);
    bytes[12..HEAD].copy_from_slice(&hash.to_le_bytes());
    bytes
}

#[test]
fn every_built_in_scenario_comes_back_as_it_was_packed() {
    for name in built_in_scenarios() {
        assert_survives(&Loader::new().units(200).load(name).unwrap());
    }
}

#[test]
fn former_ids_own_columns_deep_conditions_and_map_objects_come_back() {
    let mut setup = dungeon();
    let row = &mut setup.tables.characters[CharacterId(0)];
    row.was.push("squire".into());
    row.extra.insert("x_motto", "Zoë, 1.10");
    row.speed = 7.038_531e-26;
    let nest = |inner, _| Condition::All(vec![inner]);
    let mut objective = Objective::default();
    objective.when = (0..limits::CONDITION_DEPTH).fold(Condition::After(1.0), nest);
    setup.scenario.objectives.push(objective);

    let folder = tempfile::tempdir().unwrap();
    let cells = ["0,1,1"; 43].join(",");
    let tiled = format!(
        r#"<map orientation="orthogonal" width="129" height="1" tilewidth="8" tileheight="8">
        <layer name="collision" width="129" height="1"><data encoding="csv">{cells}</data></layer>
        <objectgroup><object id="1" name="well" type="spot" x="2" y="1" width="4" height="6">
        <properties><property name="depth" value="3"/></properties></object></objectgroup></map>"#
    );
    std::fs::write(folder.path().join("strip.tmx"), tiled).unwrap();
    setup.map = Map::load(folder.path().join("strip.tmx"), None).unwrap();
    assert_eq!(setup.map.objects().len(), 1);
    assert_survives(&setup);
    assert_eq!(Setup::unpack(&setup.pack().unwrap()).unwrap().map.name(), "strip.tmx");
}

#[test]
fn bytes_that_are_cut_damaged_too_many_or_too_new_are_refused_by_cause() {
    let sound = dungeon().pack().unwrap();
    let flipped = |at: usize| {
        let mut bytes = sound.clone();
        bytes[at] ^= 2;
        bytes
    };
    for (bytes, cause) in [
        (Vec::new(), "not Retick's packed content"),
        (sound[..10].to_vec(), "cut short"),
        (sound[..sound.len() - 1].to_vec(), "cut short"),
        (flipped(sound.len() / 2), "damaged"),
        (flipped(8), "format version 3"),
        ([&sound[..], &vec![0; 64 << 20]].concat(), "the limit is 64 MiB"),
        (edited(b"bounty", b"reward"), "unknown field `reward`"),
        (edited(b"\x66height\x18", b"\x66height\x19\x01"), "walls are not those of"),
        (edited(b"\x66height\x18", b"\x66height\x19\x7f"), "a side must be"),
    ] {
        let error = Setup::unpack(&bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

/// The dungeon with this many more copies of a seat, which is given in CBOR.
fn with_seats(seat: &[u8], count: u16) -> Vec<u8> {
    let seats = dungeon().scenario.players.seats.len() as u8;
    let len = (count + u16::from(seats)).to_be_bytes();
    let old = [&b"\x65seats"[..], &[0x80 + seats]].concat();
    edited(&old, &[&b"\x65seats\x99"[..], &len, &seat.repeat(count.into())].concat())
}

#[test]
fn a_list_entry_with_no_fields_is_refused_however_it_is_written() {
    for empty in [&b"\xa0"[..], b"\xb8\0", b"\xbf\xff", b"\xa1\x64army\x81\xa0"] {
        let error = Setup::unpack(&with_seats(empty, 60_000)).unwrap_err().to_string();
        assert!(error.contains("has no fields"), "{error}");
    }
}

#[test]
fn the_shortest_entries_unpack_to_less_than_64_times_their_size() {
    for seat in [&b"\xa1\x64gold\0"[..], b"\xa1\x64army\x9f\xa1\x63job\xf6\xff"] {
        let forged = with_seats(seat, 60_000);
        let peak = allocation_counter::measure(|| drop(Setup::unpack(&forged).unwrap())).bytes_max;
        assert!(peak < 64 * forged.len() as u64, "{} bytes took {peak}", forged.len());
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let deep = [&b"\x64when"[..], &b"\xa1\x63Not".repeat(300)].concat();
    let error = Setup::unpack(&edited(b"\x64when", &deep)).unwrap_err().to_string();
    assert!(error.contains("256 levels"), "{error}");
}

#[test]
fn a_loader_finds_packed_content_among_files_in_memory() {
    let files = Files::in_memory([("fight.pack", dungeon().pack().unwrap())]);
    let setup = Loader::new().files(files).seed(5).load("fight.pack").unwrap();
    assert!(setup.tables == dungeon().tables && setup.scenario.seed == 5);
}

#[test]
fn content_past_the_limit_is_not_packed() {
    let mut setup = dungeon();
    setup.scenario.name = "a".repeat(64 << 20);
    assert!(matches!(setup.pack(), Err(PackError::TooLarge(_))));
}

#[test]
fn an_unpacked_reference_to_no_row_is_refused_at_the_start() {
    let mut setup = dungeon();
    setup.scenario.spawns[0].character = CharacterId(999);
    let unpacked = Setup::unpack(&setup.pack().unwrap()).unwrap();
    assert!(unpacked.start().unwrap_err().to_string().contains("999"));
}
