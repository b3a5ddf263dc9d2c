//! A thread that does one kind of job, in order.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[cfg(target_family = "wasm")]
pub(super) use inline::Worker;
#[cfg(not(target_family = "wasm"))]
pub(super) use threaded::Worker;

#[cfg(not(target_family = "wasm"))]
mod threaded {
    use std::sync::mpsc::{Receiver, Sender, channel};
    use std::thread::JoinHandle;

    use crate::error::StreamError;

    /// Dropping it waits for the jobs that it was given.
    pub(in crate::host) struct Worker<J, R> {
        jobs: Option<Sender<J>>,
        results: Receiver<R>,
        thread: Option<JoinHandle<()>>,
    }

    impl<J: Send + 'static, R: Send + 'static> Worker<J, R> {
        /// `work` must not panic: see [`guarded`](super::guarded).
        pub(in crate::host) fn start(
            name: &str,
            work: impl Fn(J) -> R + Send + 'static,
        ) -> Result<Self, StreamError> {
            let ((jobs, inbox), (outbox, results)) = (channel(), channel());
            let run = move || inbox.into_iter().for_each(|job| _ = outbox.send(work(job)));
            let thread = std::thread::Builder::new().name(name.to_owned()).spawn(run);
            let thread =
                thread.map_err(|cause| StreamError::Thread { cause: cause.to_string() })?;
            Ok(Self { jobs: Some(jobs), results, thread: Some(thread) })
        }

        pub(in crate::host) fn give(&self, job: J) {
            let sent = self.jobs.as_ref().is_some_and(|jobs| jobs.send(job).is_ok());
            assert!(sent, "the thread runs until its worker is dropped");
        }

        /// The next result, if it is ready. With `wait`, a job must be under way.
        pub(in crate::host) fn take(&self, wait: bool) -> Option<R> {
            match wait {
                true => {
                    Some(self.results.recv().expect("the thread runs until its worker is dropped"))
                }
                false => self.results.try_recv().ok(),
            }
        }
    }

    impl<J, R> Drop for Worker<J, R> {
        fn drop(&mut self) {
            self.jobs = None;
            _ = self.thread.take().map(JoinHandle::join);
        }
    }
}

/// WebAssembly starts no threads, so there each job is done as it is given.
#[cfg(target_family = "wasm")]
mod inline {
    use std::sync::mpsc::{Receiver, channel};

    use crate::error::StreamError;

    pub(in crate::host) struct Worker<J, R> {
        work: Box<dyn Fn(J) + Send>,
        results: Receiver<R>,
    }

    impl<J: Send + 'static, R: Send + 'static> Worker<J, R> {
        pub(in crate::host) fn start(
            _name: &str,
            work: impl Fn(J) -> R + Send + 'static,
        ) -> Result<Self, StreamError> {
            let (outbox, results) = channel();
            Ok(Self { work: Box::new(move |job| _ = outbox.send(work(job))), results })
        }

        pub(in crate::host) fn give(&self, job: J) {
            (self.work)(job);
        }

        pub(in crate::host) fn take(&self, _wait: bool) -> Option<R> {
            self.results.try_recv().ok()
        }
    }
}

/// Calls a provider, and turns its error or its panic into words.
pub(super) fn guarded<T>(call: impl FnOnce() -> io::Result<T>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
            Err(format!("the provider panicked: {}", text.unwrap_or("(no message)")))
        }
    }
}
