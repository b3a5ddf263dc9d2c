//! The folders that a relay's replays and saves go into.

use std::fs;

use retick_net::{
    relay::{Archive, ArchiveError, RelayConfig},
    transport::Conditions,
};
use retick_rewind::Replay;

use crate::table::{ROOM, Table};

#[test]
fn a_folder_that_cannot_be_written_is_refused_at_once_and_a_good_one_is_left_clean() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| Some(folder.path().join(name));
    fs::write(path("file").unwrap(), "").unwrap();
    for bad in ["file", "file/below"] {
        assert!(matches!(Archive::new(path(bad), None), Err(ArchiveError::Io(..))));
        assert!(matches!(Archive::new(None, path(bad)), Err(ArchiveError::Io(..))));
    }
    Archive::new(path(""), path("not/yet")).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_folder_is_filled_only_to_its_budget_and_nothing_in_it_is_deleted() {
    let mut config = RelayConfig::default();
    config.record = true;
    let mut table = Table::with(1, Conditions::default(), 10_000, config);
    table.connect([0]);
    for _ in 0..40 {
        table.send(0, 1000);
        table.run(1.0);
    }
    let folder = tempfile::tempdir().unwrap();
    let (old, new) = (folder.path().join("old"), folder.path().join(format!("{ROOM}.replay")));
    fs::write(&old, [0; 10_000]).unwrap();
    let archive = |budget| {
        let archive = Archive::new(Some(folder.path().to_owned()), None).unwrap();
        let errors = table.archive(archive.with_budgets(budget, 0));
        assert!(matches!(errors[..], [ArchiveError::Full(..)]), "{errors:?}");
    };
    archive(10_000);
    assert!(!new.exists());
    archive(20_000);
    let replay = Replay::open(&new).unwrap();
    assert!(replay.warnings().is_empty() && (60..2000).contains(&replay.end().0), "{replay:?}");
    assert!(new.metadata().unwrap().len() <= 10_000);
    assert_eq!(old.metadata().unwrap().len(), 10_000);
}
