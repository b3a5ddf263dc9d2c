//! The clock and atomic files, and what stands in for them on `wasm32-unknown-unknown`.
//!
//! That target has no operating system. The engine asks nothing of the page in its place, so a
//! module that is built on it has no imports and runs in any host.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub use hosted::*;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use bare::*;

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod hosted {
    use std::io;
    use std::path::Path;
    pub use std::time::Instant;

    pub use atomic_write_file::AtomicWriteFile;

    pub(crate) fn open_draft(target: &Path) -> io::Result<AtomicWriteFile> {
        AtomicWriteFile::options().read(true).open(target)
    }
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
#[allow(clippy::missing_errors_doc, reason = "these mirror the items that they stand in for")]
mod bare {
    use std::fs::File;
    use std::io;
    use std::ops::{Deref, DerefMut};
    use std::path::Path;
    use std::time::Duration;

    /// A clock that stands still, where the standard one would panic. Timing only chooses where work
    /// runs and fills in statistics, so no result depends on it.
    #[derive(Clone, Copy, Debug)]
    pub struct Instant;

    impl Instant {
        /// The only instant that there is.
        pub fn now() -> Self {
            Self
        }

        /// Always zero.
        pub fn elapsed(&self) -> Duration {
            Duration::ZERO
        }

        /// Always zero.
        pub fn duration_since(&self, _: Self) -> Duration {
            Duration::ZERO
        }
    }

    /// A file that cannot exist.
    #[derive(Debug)]
    pub enum AtomicWriteFile {}

    impl AtomicWriteFile {
        /// Cannot be called.
        pub fn commit(self) -> io::Result<()> {
            match self {}
        }

        /// Cannot be called.
        pub fn discard(self) -> io::Result<()> {
            match self {}
        }
    }

    impl Deref for AtomicWriteFile {
        type Target = File;

        fn deref(&self) -> &File {
            match *self {}
        }
    }

    impl DerefMut for AtomicWriteFile {
        fn deref_mut(&mut self) -> &mut File {
            match *self {}
        }
    }

    pub(crate) fn open_draft(_: &Path) -> io::Result<AtomicWriteFile> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
