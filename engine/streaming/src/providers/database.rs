//! Chunks in a redb file.

use std::fs::{self, File};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};
use std::{fmt, io};

use redb::backends::FileBackend;
use redb::{
    DatabaseError, ReadableDatabase, ReadableTable, StorageError, TableDefinition, TableError,
};
use retick::__private::{destination, draft};
use retick::{SaveInfo, digest};

use super::untouched::{Untouched, busy};
use super::{Key, Provider};
use crate::journal::lock;

const CHUNKS: TableDefinition<(i32, i32), &[u8]> = TableDefinition::new("retick.chunks");
const RESIDENT: TableDefinition<(), &[u8]> = TableDefinition::new("retick.resident");
/// Every key once more. redb checks no page as it reads, so one wrong bit can hide a record, which
/// would then be generated anew and overwritten.
const KEYS: TableDefinition<Option<(i32, i32)>, ()> = TableDefinition::new("retick.keys");
/// A chunk is read once a visit, so the cache is only for the tree's branches.
const CACHE_BYTES: usize = 4 << 20;

/// Keeps chunks in one file, a redb database. A commit is one durable transaction.
///
/// A world that was stored without the ids of its rows is copied to a `.bak` file beside it before
/// the first commit that has them, since that commit settles what its numbers mean.
pub struct Database {
    path: PathBuf,
    is_writable: bool,
    /// `None` after an error, from which redb recovers only by being opened again.
    handle: RwLock<Option<redb::Database>>,
    /// The hash of each resident world that the file may hold, unless someone else has written it.
    expected: Mutex<Vec<Option<u64>>>,
    /// Set by the first commit: where the world was copied to, if it needed that.
    backup: OnceLock<Option<PathBuf>>,
}

impl Database {
    /// Opens the file, or creates it if it is missing or empty. It is locked until this is dropped.
    ///
    /// # Errors
    /// If it cannot be opened, is in use, or is not a chunk database.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        create(path).map_err(|error| naming(path, error))?;
        // Opening to write changes a file, so first make sure that it is ours.
        drop(Self::open_read_only(path)?);
        Self::connected(path, true)
    }

    /// Opens a file and never changes a byte of it, even if it was left by a crash.
    ///
    /// # Errors
    /// If it cannot be opened, is open for writing, or is not a chunk database.
    pub fn open_read_only(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::connected(path.as_ref(), false)
    }

    /// The file that the world was copied to before the first commit, if it was.
    pub fn backup(&self) -> Option<&Path> {
        self.backup.get()?.as_deref()
    }

    /// Copies the world if it names no rows and `resident`, which is to replace it, does.
    fn back_up(&self, resident: &[u8]) -> io::Result<Option<PathBuf>> {
        let names_rows = |save: &[u8]| SaveInfo::read(save).ok().map(|it| it.row_names().is_some());
        let Some(old) = self.read(Key::Resident)? else { return Ok(None) };
        if names_rows(&old) != Some(false) || names_rows(resident) != Some(true) {
            return Ok(None);
        }
        let mut path = self.path.with_added_extension("bak");
        while path.exists() {
            path.add_extension("bak");
        }
        // Record by record, since on Windows nothing else can read a file that is locked.
        let fill = |to: &redb::Database| self.with(|from| copy_records(from, to));
        write_database(&path, fill).map_err(|error| naming(&path, error))?;
        Ok(Some(path))
    }

    fn connected(path: &Path, is_writable: bool) -> io::Result<Self> {
        let database = Self {
            path: path.to_owned(),
            is_writable,
            handle: RwLock::new(None),
            expected: Mutex::default(),
            backup: OnceLock::new(),
        };
        database.with(|handle| Ok(handle.begin_read()?.open_table(CHUNKS).map(drop)?))?;
        Ok(database)
    }

    fn connect(&self) -> Result<redb::Database, redb::Error> {
        let mut builder = redb::Builder::new();
        builder.set_cache_size(CACHE_BYTES);
        let opened = match self.is_writable {
            true => builder.open(&self.path),
            false => builder.create_with_backend(Untouched::open(&self.path)?),
        };
        let handle = opened.map_err(|error| match error {
            DatabaseError::Storage(StorageError::Io(cause))
                if cause.kind() == io::ErrorKind::InvalidData =>
            {
                StorageError::Io(io::Error::new(cause.kind(), NOT_OURS)).into()
            }
            other => other,
        })?;
        // The file was not locked while it was closed.
        let found = fetch(&handle, Key::Resident)?.map(|resident| digest(&resident));
        let mut expected = lock(&self.expected);
        if !expected.is_empty() && !expected.contains(&found) {
            return Err(io::Error::other("it was changed by another program").into());
        }
        *expected = vec![found];
        Ok(handle)
    }

    fn with<T>(&self, work: impl Fn(&redb::Database) -> Result<T, redb::Error>) -> io::Result<T> {
        let exclusive = || self.handle.write().unwrap_or_else(PoisonError::into_inner);
        // redb trusts its pages, and may panic on a damaged one.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            if let Some(handle) = &*self.handle.read().unwrap_or_else(PoisonError::into_inner) {
                return work(handle);
            }
            let mut slot = exclusive();
            let handle = slot.take().map_or_else(|| self.connect(), Ok)?;
            work(slot.insert(handle))
        }));
        let error = match outcome {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => explain(error),
            Err(_) => io::Error::new(io::ErrorKind::InvalidData, DAMAGED),
        };
        _ = catch_unwind(AssertUnwindSafe(|| drop(exclusive().take())));
        Err(naming(&self.path, error))
    }
}

const DAMAGED: &str = "it is damaged";
const NOT_OURS: &str = "it is not a chunk database";

fn explain(error: redb::Error) -> io::Error {
    match error {
        redb::Error::Io(error) => error,
        redb::Error::DatabaseAlreadyOpen => busy(),
        redb::Error::TableDoesNotExist(_) => io::Error::new(io::ErrorKind::InvalidData, NOT_OURS),
        redb::Error::Corrupted(cause) => {
            io::Error::new(io::ErrorKind::InvalidData, format!("{DAMAGED}: {cause}"))
        }
        other => io::Error::other(other.to_string()),
    }
}

fn naming(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// Makes an empty database, unless there is one. A crash never leaves half of one.
fn create(path: &Path) -> io::Result<()> {
    let exists = || fs::metadata(path).is_ok_and(|file| file.len() > 0);
    if exists() {
        return Ok(());
    }
    // Two programs must not both make it. The lock is on a file of its own, since Windows cannot
    // replace an open file, and through a handle that may write, since it locks no other.
    let claim_path = destination(path)?.with_added_extension("retick-lock");
    let claim = File::options().write(true).create(true).truncate(false).open(&claim_path)?;
    claim.try_lock().map_err(|_| busy())?;
    let created = if exists() { Ok(()) } else { write_database(path, |_| Ok(())) };
    _ = fs::remove_file(claim_path);
    created
}

/// Builds an empty database, has `fill` add to it, and only then puts it at `path`.
fn write_database(path: &Path, fill: impl Fn(&redb::Database) -> io::Result<()>) -> io::Result<()> {
    let draft = draft(path)?;
    let backend = FileBackend::new(draft.try_clone()?);
    let build = || -> Result<redb::Database, redb::Error> {
        let database = redb::Builder::new().create_with_backend(backend)?;
        let transaction = database.begin_write()?;
        transaction.open_table(CHUNKS)?;
        transaction.open_table(RESIDENT)?;
        transaction.commit()?;
        Ok(database)
    };
    fill(&build().map_err(explain)?)?;
    draft.commit()
}

fn fetch(handle: &redb::Database, key: Key) -> Result<Option<Vec<u8>>, redb::Error> {
    let transaction = handle.begin_read()?;
    let found = match key {
        Key::Resident => transaction.open_table(RESIDENT)?.get_owned(())?,
        Key::Chunk(it) => transaction.open_table(CHUNKS)?.get_owned((it.x, it.y))?,
    };
    if let Some(bytes) = found {
        return Ok(Some(bytes.value().to_vec()));
    }
    let was_written = match transaction.open_table(KEYS) {
        Err(TableError::TableDoesNotExist(_)) => false,
        keys => keys?.get_owned(listed(key))?.is_some(),
    };
    match key {
        _ if !was_written => Ok(None),
        Key::Resident => Err(redb::Error::Corrupted("its resident world is missing".to_owned())),
        // No chunk is that short, so it fails as corrupt and the others can still be read.
        Key::Chunk(_) => Ok(Some(Vec::new())),
    }
}

fn copy_records(from: &redb::Database, to: &redb::Database) -> Result<(), redb::Error> {
    fn copy<K: redb::Key, V: redb::Value>(
        table: TableDefinition<K, V>,
        from: &redb::ReadTransaction,
        to: &redb::WriteTransaction,
    ) -> Result<(), redb::Error> {
        let mut copy = to.open_table(table)?;
        for record in from.open_table(table)?.iter()? {
            let (key, value) = record?;
            copy.insert(key.value(), value.value())?;
        }
        Ok(())
    }
    let (from, to) = (from.begin_read()?, to.begin_write()?);
    copy(CHUNKS, &from, &to)?;
    copy(RESIDENT, &from, &to)?;
    match copy(KEYS, &from, &to) {
        Ok(()) | Err(redb::Error::TableDoesNotExist(_)) => Ok(to.commit()?),
        Err(error) => Err(error),
    }
}

fn listed(key: Key) -> Option<(i32, i32)> {
    match key {
        Key::Resident => None,
        Key::Chunk(it) => Some((it.x, it.y)),
    }
}

impl Provider for Database {
    fn read(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        self.with(|handle| fetch(handle, key))
    }

    fn write(&self, records: &[(Key, &[u8])]) -> io::Result<()> {
        if !self.is_writable {
            let error = io::Error::new(io::ErrorKind::PermissionDenied, "it is open only to read");
            return Err(naming(&self.path, error));
        }
        let world = records.iter().rfind(|record| record.0 == Key::Resident);
        if let Some((_, resident)) = world.filter(|_| self.backup.get().is_none()) {
            _ = self.backup.set(self.back_up(resident)?);
        }
        self.with(|handle| {
            let mut transaction = handle.begin_write()?;
            // Opening after a crash then takes no walk over the whole file.
            transaction.set_quick_repair(true);
            let mut chunks = transaction.open_table(CHUNKS)?;
            let mut resident = transaction.open_table(RESIDENT)?;
            let mut keys = transaction.open_table(KEYS)?;
            for &(key, bytes) in records {
                keys.insert(listed(key), ())?;
                match key {
                    Key::Resident => resident.insert((), bytes)?,
                    Key::Chunk(it) => chunks.insert((it.x, it.y), bytes)?,
                };
            }
            drop((chunks, resident, keys));
            let hash = world.map(|(_, bytes)| digest(bytes));
            // A commit that fails may have been written all the same.
            lock(&self.expected).extend(hash.map(Some));
            transaction.commit()?;
            if hash.is_some() {
                *lock(&self.expected) = vec![hash];
            }
            Ok(())
        })
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database").field("path", &self.path).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_an_error_the_file_is_opened_again_unless_another_has_written_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let ours = Database::open(file.path()).unwrap();
        let fail = || ours.with::<()>(|_| Err(redb::Error::PreviousIo)).unwrap_err();
        ours.write(&[(Key::Resident, b"first")]).unwrap();
        fail();
        ours.write(&[(Key::Resident, b"second")]).unwrap();

        fail();
        Database::open(file.path()).unwrap().write(&[(Key::Resident, b"theirs")]).unwrap();
        let refusal = ours.write(&[(Key::Resident, b"third")]).unwrap_err();
        assert!(refusal.to_string().ends_with("it was changed by another program"));
    }
}
