//! The redb file.

use std::fs;
use std::io::ErrorKind;

use retick_streaming::{ChunkState, Coord, Database, Fault, Key, Layered, Memory, Provider};

use crate::meadow::{Host, Move};

const HOME: Key = Key::Chunk(Coord::new(0, 0));

#[test]
fn a_world_continues_from_its_file_as_if_it_had_never_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("meadow.redb");
    let play = |host: &mut Host, ticks: u32| {
        for _ in 0..ticks {
            let x = (host.world().tick().0 * 3 % 90) as f32 - 45.0;
            host.step([Move::Walk(0, [x, 8.0]), Move::Stir(0)]);
        }
    };
    let mut straight = Host::over(Memory::new());
    for _ in 0..5 {
        let mut host = Host::over(Database::open(&path).unwrap());
        play(&mut host, 23);
        play(&mut straight, 23);
        assert_eq!(host.world().checksum(), straight.world().checksum());
        host.streamer.commit(&mut host.game.world).unwrap();
    }
    Host::over(Database::open(&path).unwrap()).check_census();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_file_in_use_is_refused_and_one_opened_to_read_takes_no_write() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (path, key) = (file.path(), Key::Chunk(Coord::new(i32::MIN, -1)));
    let writer = Database::open(path).unwrap();
    writer.write(&[(key, b"wool")]).unwrap();
    assert_eq!(Database::open(path).unwrap_err().kind(), ErrorKind::ResourceBusy);
    assert_eq!(Database::open_read_only(path).unwrap_err().kind(), ErrorKind::ResourceBusy);
    drop(writer);

    let readers = [(); 2].map(|()| Database::open_read_only(path).unwrap());
    assert_eq!(Database::open(path).unwrap_err().kind(), ErrorKind::ResourceBusy);
    assert_eq!(readers[0].write(&[(key, b"")]).unwrap_err().kind(), ErrorKind::PermissionDenied);
    assert_eq!(readers[1].read(key).unwrap().unwrap(), b"wool");
    assert_eq!(readers[1].read(Key::Resident).unwrap(), None);
}

#[test]
fn a_file_that_is_no_chunk_database_is_refused_by_name_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.txt");
    drop(Database::open(&path).unwrap());
    let cut_short = fs::read(&path).unwrap()[..5000].to_vec();
    fs::remove_file(&path).unwrap();
    drop(redb::Database::create(&path).unwrap());
    let foreign = fs::read(&path).unwrap();
    for bytes in [b"milk".to_vec(), b"milk, eggs\n".repeat(1000), cut_short, foreign] {
        fs::write(&path, &bytes).unwrap();
        let refusal = Database::open(&path).unwrap_err().to_string();
        assert!(refusal.contains("notes.txt: it is "), "{refusal}");
        assert!(fs::read(&path).unwrap() == bytes);
    }
    assert!(Database::open(folder.path()).is_err());
    assert!(Database::open(folder.path().join("no/such/folder")).is_err());
    assert_eq!(
        Database::open_read_only(folder.path().join("none")).unwrap_err().kind(),
        ErrorKind::NotFound
    );
}

/// A database with two records, in which `damage` has had the page of the one with this text.
fn damaged(text: &[u8], damage: impl Fn(&mut [u8], usize)) -> tempfile::NamedTempFile {
    const PAGE: usize = 4096;
    let file = tempfile::NamedTempFile::new().unwrap();
    let records = [(Key::Resident, &b"the shepherd"[..]), (HOME, b"the flock")];
    Database::open(file.path()).unwrap().write(&records).unwrap();
    let mut bytes = fs::read(file.path()).unwrap();
    let at = bytes.windows(text.len()).position(|it| it == text).unwrap();
    damage(&mut bytes[at / PAGE * PAGE..], at % PAGE);
    fs::write(file.path(), bytes).unwrap();
    file
}

#[test]
fn a_resident_world_that_damage_hides_is_not_taken_for_a_new_one() {
    // A leaf's third byte counts its records.
    let file = damaged(b"the shepherd", |page, _| page[2] ^= 1);
    let before = fs::read(file.path()).unwrap();
    let refusal = Database::open(file.path()).unwrap_err().to_string();
    assert!(refusal.ends_with("it is damaged: its resident world is missing"), "{refusal}");
    assert!(fs::read(file.path()).unwrap() == before);
}

#[test]
fn a_chunk_that_damage_hides_is_corrupt_and_not_generated_anew() {
    // The only record of a leaf comes right after its key.
    let file = damaged(b"the flock", |page, at| page[at - 2] ^= 1);
    let database = Database::open(file.path()).unwrap();
    assert_eq!(database.read(Key::Chunk(Coord::new(1, 0))).unwrap(), None);

    let fresh = Memory::new();
    Host::over(fresh.clone()).commit();
    let mut host = Host::over(Layered::new(fresh, database));
    host.visit(0, 0);
    assert_eq!((host.state(0, 0), host.world().len()), (ChunkState::Failed(Fault::Corrupt), 1));
}
