//! Where designers' files come from: the disk, or memory.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// The files that maps, tables and scenarios are read from. The default is the disk.
#[derive(Clone, Default)]
pub struct Files {
    memory: Option<Arc<BTreeMap<PathBuf, Vec<u8>>>>,
}

impl Files {
    /// These files and no others, each with its path, such as `maps/cave.tmx`. They refer to each
    /// other as they would on a disk, and the disk is never touched.
    pub fn in_memory(
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl Into<Vec<u8>>)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (key(path.as_ref()), bytes.into()));
        Self { memory: Some(Arc::new(files.collect())) }
    }

    /// Whether these are the files of the disk.
    pub fn is_disk(&self) -> bool {
        self.memory.is_none()
    }

    /// The whole of a plain file.
    ///
    /// # Errors
    /// If it cannot be read, or has more than `max_mib` MiB. The message reads on from its name.
    pub fn read(&self, path: &Path, max_mib: u64) -> io::Result<Cow<'_, [u8]>> {
        let Some(memory) = &self.memory else {
            // Opening a pipe would wait for ever, so look before opening.
            if !path.metadata().map_err(unreadable)?.is_file() {
                return Err(io::Error::other("is not a file"));
            }
            return read_capped(path, max_mib).map(Cow::Owned);
        };
        let bytes = memory.get(&key(path)).ok_or_else(|| unreadable(not_in_memory()))?;
        check_size(bytes.len() as u64, max_mib).map(|()| Cow::Borrowed(&bytes[..]))
    }

    /// Whether there is a plain file at this path.
    pub fn is_file(&self, path: &Path) -> bool {
        self.memory.as_ref().map_or_else(|| path.is_file(), |all| all.contains_key(&key(path)))
    }

    /// Whether there is a folder at this path.
    pub fn is_dir(&self, path: &Path) -> bool {
        if self.is_disk() { or_here(path).is_dir() } else { self.list(path).is_ok() }
    }

    /// The paths of the files and folders in a folder, in the order of their names.
    ///
    /// # Errors
    /// If there is no such folder, or it cannot be read.
    pub fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths = BTreeSet::new();
        if let Some(memory) = &self.memory {
            let prefix = key(folder);
            let names = memory.keys().filter_map(|it| it.strip_prefix(&prefix).ok()?.iter().next());
            paths.extend(names.map(|name| folder.join(name)));
            if paths.is_empty() {
                return Err(not_in_memory());
            }
        } else {
            for entry in or_here(folder).read_dir()? {
                paths.insert(folder.join(entry?.file_name()));
            }
        }
        Ok(paths.into_iter().collect())
    }

    /// The path that `file` means by `written`, whether it was written on Windows or elsewhere.
    pub fn beside(file: &Path, written: &str) -> PathBuf {
        file.parent().unwrap_or(file).join(written.replace('\\', "/"))
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.memory {
            Some(memory) => f.debug_set().entries(memory.keys()).finish(),
            None => f.write_str("the disk"),
        }
    }
}

/// Reads a file or a stream on the disk to its end, which must come within `max_mib` MiB.
pub(super) fn read_capped(path: &Path, max_mib: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path).map_err(unreadable)?;
    check_size(file.metadata().map_err(unreadable)?.len(), max_mib)?;
    let mut bytes = Vec::new();
    file.take(max_mib.saturating_mul(1 << 20) | 1).read_to_end(&mut bytes).map_err(unreadable)?;
    check_size(bytes.len() as u64, max_mib).map(|()| bytes)
}

fn check_size(bytes: u64, max_mib: u64) -> io::Result<()> {
    if bytes <= max_mib.saturating_mul(1 << 20) {
        return Ok(());
    }
    let message = format!("has {bytes} bytes; the limit is {max_mib} MiB");
    Err(io::Error::new(ErrorKind::FileTooLarge, message))
}

fn unreadable(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot be read: {error}"))
}

fn not_in_memory() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "it is not among the files in memory")
}

/// The folder of a bare file name is the empty path, which the system does not know.
fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// One spelling for all the ways to write a path in memory, where there are no links.
fn key(path: &Path) -> PathBuf {
    let mut key = PathBuf::new();
    for part in Path::new(&path.to_string_lossy().replace('\\', "/")).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if key.file_name().is_some() => _ = key.pop(),
            _ => key.push(part),
        }
    }
    key
}
