//! A server's threads, and the clock that they share.

use std::{
    io,
    thread::{self, JoinHandle},
    time::{Duration, Instant, SystemTime},
};

/// The time since the Unix epoch, by a clock that never jumps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock(Instant, Duration);

impl Clock {
    pub(crate) fn start() -> Self {
        Self(Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    pub(crate) fn now(self) -> Duration {
        self.1 + self.0.elapsed()
    }
}

/// Dropping it waits for them all, in the order in which they began.
#[derive(Debug, Default)]
pub(crate) struct Threads(Vec<JoinHandle<()>>);

impl Threads {
    pub(crate) fn spawn(
        &mut self,
        name: &str,
        work: impl FnOnce() + Send + 'static,
    ) -> io::Result<()> {
        self.0.push(thread::Builder::new().name(name.to_owned()).spawn(work)?);
        Ok(())
    }

    pub(crate) fn are_running(&self) -> bool {
        !self.0.iter().any(JoinHandle::is_finished)
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            thread.thread().unpark();
            if thread.join().is_err() {
                tracing::error!("a thread of the server had panicked");
            }
        }
    }
}
