//! A file that redb can write to without changing it.
//!
//! redb's own read-only mode refuses a file that a crash has left, since recovery writes. Here those
//! few writes stay in memory.

use std::fs::File;
use std::io;
use std::ops::Bound;
use std::path::Path;
use std::sync::Mutex;

use redb::backends::FileBackend;
use redb::{BackendError, StorageBackend};

use crate::journal::lock;

#[derive(Debug)]
pub(super) struct Untouched {
    file: FileBackend,
    changes: Mutex<Changes>,
}

#[derive(Debug)]
struct Changes {
    len: u64,
    /// How much of the file has never been cut off.
    intact: u64,
    /// Each write and its offset, oldest first.
    writes: Vec<(u64, Vec<u8>)>,
}

impl Untouched {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        let file = FileBackend::new(file);
        // It keeps writers out, on the systems that have locks.
        if let Ok(false) = file.try_lock_shared_range(Bound::Unbounded, Bound::Unbounded) {
            return Err(busy());
        }
        Ok(Self { file, changes: Mutex::new(Changes { len, intact: len, writes: Vec::new() }) })
    }
}

impl StorageBackend for Untouched {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(lock(&self.changes).len)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let changes = lock(&self.changes);
        let end = offset.saturating_add(out.len() as u64);
        if end > changes.len {
            return Err(BackendError::Io(io::ErrorKind::UnexpectedEof.into()));
        }
        let (stored, grown) =
            out.split_at_mut((changes.intact.clamp(offset, end) - offset) as usize);
        self.file.read(offset, stored)?;
        grown.fill(0);
        for (at, bytes) in &changes.writes {
            let (from, to) = (offset.max(*at), end.min(at + bytes.len() as u64));
            if from < to {
                let overlap = &bytes[(from - at) as usize..(to - at) as usize];
                out[(from - offset) as usize..][..overlap.len()].copy_from_slice(overlap);
            }
        }
        Ok(())
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        let changes = &mut *lock(&self.changes);
        (changes.len, changes.intact) = (len, changes.intact.min(len));
        for (at, bytes) in &mut changes.writes {
            bytes.truncate(usize::try_from(len.saturating_sub(*at)).unwrap_or(usize::MAX));
        }
        Ok(())
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        let mut changes = lock(&self.changes);
        changes.len = changes.len.max(offset + data.len() as u64);
        changes.writes.push((offset, data.to_vec()));
        Ok(())
    }

    fn close(&self) -> Result<(), BackendError> {
        self.file.close()
    }
}

/// The error for a file that another program has locked.
pub(super) fn busy() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, "it is in use by another program")
}
