//! Work that would make one frame long, on a thread of its own.

use std::{
    sync::mpsc::sync_channel,
    thread::{self, JoinHandle},
    time::Duration,
};

/// A result that may not be there yet. One that is dropped is finished, and thrown away.
pub(super) struct Task<T> {
    stage: Stage<T>,
    /// When to wait for it, by the client's clock. In virtual time that clock outruns any thread.
    due: Duration,
}

enum Stage<T> {
    Done(T),
    Running(JoinHandle<T>),
}

impl<T: Send + 'static> Task<T> {
    /// A result that needed no thread.
    pub(super) fn done(value: T) -> Self {
        Self { stage: Stage::Done(value), due: Duration::ZERO }
    }

    /// Starts the work, or does it now if no thread can be started.
    pub(super) fn start<F: FnOnce() -> T + Send + 'static>(due: Duration, work: F) -> Self {
        let (give, take) = sync_channel::<F>(1);
        let run = move || take.recv().expect("the work is sent next")();
        match thread::Builder::new().name("retick-client".into()).spawn(run) {
            Ok(thread) => {
                give.send(work).expect("the thread waits for it");
                Self { stage: Stage::Running(thread), due }
            }
            Err(_) => Self::done(work()),
        }
    }

    /// Whether it is time to [`finish`](Self::finish).
    pub(super) fn is_due(&self, now: Duration) -> bool {
        now >= self.due || matches!(&self.stage, Stage::Running(thread) if thread.is_finished())
    }

    /// Waits for the result.
    pub(super) fn finish(self) -> T {
        match self.stage {
            Stage::Done(value) => value,
            Stage::Running(thread) => {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }
        }
    }
}
