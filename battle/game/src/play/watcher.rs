//! Notices when a designer saves a file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const INTERVAL: Duration = Duration::from_millis(200);
const TABLE_ENDINGS: [&str; 8] = ["csv", "tsv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods"];

/// Each file that exists, with its length and the time of its last change.
type FileStates = Vec<(PathBuf, u64, Option<SystemTime>)>;

/// Polls a few files and folders. That needs no thread, and sees an editor that saves by renaming.
pub(super) struct FileWatcher {
    paths: Vec<PathBuf>,
    /// As they were when last read, and when last polled.
    read: FileStates,
    polled: FileStates,
    polled_at: Instant,
}

impl FileWatcher {
    pub(super) fn new(paths: Vec<PathBuf>) -> Self {
        let read = file_states(&paths);
        Self { paths, polled: read.clone(), read, polled_at: Instant::now() }
    }

    /// Watches these too, from how they are now.
    pub(super) fn add(&mut self, paths: impl Iterator<Item = PathBuf>) {
        self.paths.extend(paths);
        self.paths.sort();
        self.paths.dedup();
        *self = Self::new(std::mem::take(&mut self.paths));
    }

    /// Call it every frame. It is true once for each save.
    pub(super) fn was_saved(&mut self) -> bool {
        self.polled_at.elapsed() >= INTERVAL && self.poll()
    }

    /// A change counts when it has held still for one poll, so that no half-written file is read.
    fn poll(&mut self) -> bool {
        let before = std::mem::replace(&mut self.polled, file_states(&self.paths));
        self.polled_at = Instant::now();
        let saved = self.polled == before && self.polled != self.read;
        if saved {
            self.read = before;
        }
        saved
    }
}

fn file_states(paths: &[PathBuf]) -> FileStates {
    let files = paths.iter().flat_map(|path| match fs::read_dir(path) {
        Ok(folder) => {
            folder.flatten().map(|entry| entry.path()).filter(|it| is_table(it)).collect()
        }
        Err(_) => vec![path.clone()],
    });
    let file_state =
        |file: PathBuf| file.metadata().ok().map(|it| (file, it.len(), it.modified().ok()));
    let mut file_states: FileStates = files.filter_map(file_state).collect();
    file_states.sort();
    file_states
}

/// Editors keep locks and swap files beside a table, and write to them when nothing is saved.
fn is_table(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let ending = name.rsplit('.').next().unwrap_or_default();
    !name.starts_with(['.', '~']) && TABLE_ENDINGS.contains(&ending)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_counts_once_it_holds_still_and_an_editors_own_files_never_do() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        write("skills.csv", "id");
        let mut watch = FileWatcher::new(vec![folder.path().to_owned()]);
        for name in ["~$skills.xlsx", ".skills.csv.swp", ".~lock.skills.csv#", "skills.csv~"] {
            write(name, "lock");
        }
        assert_eq!([watch.poll(), watch.poll()], [false, false]);
        write("skills.csv", "id,na");
        assert!(!watch.poll());
        write("skills.csv", "id,name");
        assert_eq!([watch.poll(), watch.poll(), watch.poll()], [false, true, false]);
    }
}
