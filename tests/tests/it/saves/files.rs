//! Saves on disk.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use retick::{SaveError, SaveInfo, read_save, write_save};

use super::orchard::Orchard;

#[test]
fn a_reader_never_sees_half_a_save_and_no_draft_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let (path, done) = (folder.path().join("slot 1.save"), AtomicBool::new(false));
    let saves = [Orchard::after(0).save(), Orchard::after(20).save()];
    write_save(&path, &saves[0]).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let written = (1..=20).try_for_each(|turn| write_save(&path, &saves[turn % 2]));
            done.store(true, Ordering::Relaxed);
            written.unwrap();
        });
        while !done.load(Ordering::Relaxed) {
            assert!(saves.contains(&read_save(&path).unwrap()));
        }
    });
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_write_that_cannot_be_done_names_the_file_and_destroys_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("kept.save");
    fs::write(&kept, "precious").unwrap();
    let mut permissions = fs::metadata(&kept).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&kept, permissions).unwrap();
    for path in [folder.path().join("absent/a.save"), folder.path().to_owned(), kept.clone()] {
        let error = write_save(&path, b"new").unwrap_err();
        assert!(error.to_string().starts_with(path.to_str().unwrap()), "{error}");
    }
    assert_eq!(fs::read_to_string(kept).unwrap(), "precious");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    write_save(&link, b"new").unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap() == b"new");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_file_of_the_wrong_size_or_kind_is_refused_from_its_first_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let (path, save) = (folder.path().join("a.save"), Orchard::after(1).save());
    let read_with_size = |start: &[u8], size: u64| {
        fs::write(&path, start).unwrap();
        fs::File::options().write(true).open(&path).unwrap().set_len(size).unwrap();
        read_save(&path).unwrap_err()
    };
    assert!(matches!(read_with_size(&save, 100), SaveError::Truncated { found: 100, .. }));
    assert!(matches!(read_with_size(&save, 1 << 30), SaveError::Corrupt { .. }));
    assert!(matches!(read_with_size(&save, SaveInfo::MAX_BYTES + 1), SaveError::TooLarge { .. }));
    assert!(matches!(read_with_size(b"id,name\n", 1 << 32), SaveError::NotASave));
    assert!(matches!(read_save(folder.path()), Err(SaveError::File { .. })));
}
