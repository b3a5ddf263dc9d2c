//! A battle's worker threads.
//!
//! They are not a rayon pool, which leaves memory behind for a host's leak checker to report.

use std::num::NonZero;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use retick::Schedule;

use crate::float_mode::with_exact_floats;
use crate::status::{Failure, Outcome, RETICK_ERROR_RESOURCES};

const MOST: u32 = 1024;

type Job = Box<dyn FnOnce() + Send>;

/// Dropping it waits for the threads, so that the host can unload the library. They end when the
/// schedule, and every world that it has stepped, is gone: drop those first.
#[derive(Default)]
pub(crate) struct Threads(Vec<JoinHandle<()>>);

impl Threads {
    /// Has `schedule` use this many threads in all, or with 0 one for each core.
    pub(crate) fn start(&mut self, schedule: &mut Schedule, count: u32) -> Outcome {
        let count = match count {
            0 => thread::available_parallelism().map_or(1, NonZero::get).min(MOST as usize),
            1..=MOST => count as usize,
            _ => {
                return Err(Failure::argument(format!("`threads` is at most {MOST}, not {count}")));
            }
        };
        let (sender, jobs) = channel::<Job>();
        let jobs = Arc::new(Mutex::new(jobs));
        for index in 1..count {
            let (thread, jobs) =
                (thread::Builder::new().name(format!("retick-{index}")), Arc::clone(&jobs));
            let thread = thread.spawn(move || with_exact_floats(|| work(&jobs))).map_err(|cause| {
                Failure::new(
                    RETICK_ERROR_RESOURCES,
                    format!("cannot start {count} threads: {cause}"),
                )
            });
            self.0.push(thread?);
        }
        schedule.set_spawner((count - 1) as u16, move |job| _ = sender.send(job));
        Ok(())
    }
}

fn work(jobs: &Mutex<Receiver<Job>>) {
    let next = || jobs.lock().ok()?.recv().ok();
    std::iter::from_fn(next).for_each(|job| job());
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}
