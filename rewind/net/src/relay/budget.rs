//! A folder that is filled only up to a budget. Nothing in it is ever deleted.

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use crate::RoomId;

/// How often a full folder is measured again, in case somebody has cleared it.
const MEASURE_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    pub(crate) budget: u64,
    /// What the files took when last measured, and what was set aside since.
    used: Option<u64>,
    /// What was set aside for files that are still being written, and may not be on disk yet.
    unfinished: BTreeMap<RoomId, u64>,
    found_full_at: Option<Instant>,
}

impl Folder {
    pub(crate) fn new(path: PathBuf, budget: u64) -> Self {
        Self { path, budget, used: None, unfinished: BTreeMap::new(), found_full_at: None }
    }

    /// Sets `bytes` aside for a file of this room, if they fit.
    pub(crate) fn reserve(&mut self, room: RoomId, bytes: usize) -> bool {
        let with =
            |used: u64| Some(used.saturating_add(bytes as u64)).filter(|&u| u <= self.budget);
        if self.used.and_then(with).is_none()
            && self.found_full_at.is_none_or(|at| at.elapsed() >= MEASURE_INTERVAL)
        {
            let files = fs::read_dir(&self.path).into_iter().flatten().flatten();
            let sizes = files.filter_map(|file| file.metadata().ok()).filter(fs::Metadata::is_file);
            self.used =
                Some(sizes.map(|file| file.len()).chain(self.unfinished.values().copied()).sum());
            self.found_full_at = self.used.and_then(with).is_none().then(Instant::now);
        }
        let Some(used) = self.used.and_then(with) else { return false };
        self.used = Some(used);
        *self.unfinished.entry(room).or_default() += bytes as u64;
        true
    }

    /// Notes that all of a room's files are on disk.
    pub(crate) fn finish(&mut self, room: RoomId) {
        self.unfinished.remove(&room);
    }
}
