//! Where a replay's bytes go until it is finished.
//!
//! A recording must play after a crash, and must not cost the file that it replaces. So over an old
//! file it grows under a name of its own, and takes the old one's only at its end.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use retick::__private::{AtomicWriteFile, destination, draft, open_stream};
use retick::is_stream;

use super::error::ReplayError;

/// What becomes of a replay that is never finished.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unfinished {
    /// It is kept, since a game cannot be played again.
    Kept,
    /// It vanishes, since it can be made again.
    Discarded,
}

pub(super) struct Output {
    pub(super) file: File,
    place: Place,
}

enum Place {
    /// A pipe or a device.
    Stream,
    /// Where it is to stay.
    Final,
    /// Beside the file that it is to replace.
    Beside { part: PathBuf, target: PathBuf },
    /// Out of sight.
    Draft(AtomicWriteFile),
}

impl Output {
    /// `open` writes as much as it takes for the file to play. If that fails, nothing is left.
    pub(super) fn create(
        path: &Path,
        unfinished: Unfinished,
        open: impl FnOnce(&mut File) -> Result<(), ReplayError>,
    ) -> Result<Self, ReplayError> {
        if is_stream(path) {
            let mut file = open_stream(path)?;
            return open(&mut file).map(|()| Self { file, place: Place::Stream });
        }
        let (draft, target) = (draft(path)?, destination(path)?);
        let old = target.metadata().ok().filter(|old| old.len() > 0);
        if let (Some(old), Unfinished::Kept) = (old, unfinished) {
            drop(draft);
            let (part, mut file) = create_part(&target)?;
            let permitted = file.set_permissions(old.permissions()).map_err(ReplayError::from);
            permitted.and_then(|()| open(&mut file)).inspect_err(|_| _ = fs::remove_file(&part))?;
            return Ok(Self { file, place: Place::Beside { part, target } });
        }
        let mut file = draft.try_clone()?;
        open(&mut file)?;
        let place = match unfinished {
            Unfinished::Kept => draft.commit().map(|()| Place::Final)?,
            Unfinished::Discarded => Place::Draft(draft),
        };
        Ok(Self { file, place })
    }

    /// Waits until the file is on disk, and gives it its name.
    pub(super) fn finish(self) -> io::Result<()> {
        match self.place {
            Place::Stream => Ok(()),
            Place::Final => self.file.sync_all(),
            Place::Beside { part, target } => (self.file.sync_all())
                .and_then(|()| fs::rename(&part, target))
                .map_err(|error| naming(&part, &error)),
            Place::Draft(draft) => draft.commit(),
        }
    }

    /// Adds to the error of a write where the recording is, if that is not where it was asked for.
    pub(super) fn explain(&self, error: ReplayError) -> ReplayError {
        match (&self.place, error) {
            (Place::Beside { part, .. }, ReplayError::Io(error)) => naming(part, &error).into(),
            (_, error) => error,
        }
    }
}

fn naming(part: &Path, error: &io::Error) -> io::Error {
    let part = part.display();
    let text = format!("{error}; the old file is unchanged, and what was recorded is in {part}");
    io::Error::new(error.kind(), text)
}

/// `NAME.part`, or `NAME.2.part` and so on, so as to spare what an earlier crash has left.
fn create_part(target: &Path) -> io::Result<(PathBuf, File)> {
    let (mut part, mut number) = (target.with_added_extension("part"), 1_u32);
    loop {
        match File::create_new(&part) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            created => return Ok((part, created?)),
        }
        part = target.with_added_extension(format!("{number}.part"));
    }
}
