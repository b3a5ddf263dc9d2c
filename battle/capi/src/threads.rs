//! A battle's worker threads.

use std::num::NonZero;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use retick::Schedule;

use crate::float_mode::with_exact_floats;
use crate::status::{Failure, Outcome, RETICK_ERROR_RESOURCES};

const MOST: u32 = 1024;

/// Dropping it waits for the threads, so that the host can unload the library. They end when the
/// schedule, and every world that it has stepped, is gone: drop those first.
#[derive(Default)]
pub(crate) struct Threads(Vec<JoinHandle<()>>);

impl Threads {
    /// Has `schedule` use this many threads in all, or with 0 one for each core.
    pub(crate) fn start(&mut self, schedule: &mut Schedule, count: u32) -> Outcome {
        let count = match count {
            0 => thread::available_parallelism().map_or(1, NonZero::get),
            1..=MOST => count as usize,
            _ => {
                return Err(Failure::argument(format!("`threads` is at most {MOST}, not {count}")));
            }
        };
        if count == 1 {
            return Ok(schedule.set_threads(1)?);
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            let thread = thread::Builder::new().name(format!("retick-{}", worker.index()));
            self.0.push(thread.spawn(|| with_exact_floats(|| worker.run()))?);
            Ok(())
        });
        let pool = pool.build().map_err(|cause| {
            Failure::new(RETICK_ERROR_RESOURCES, format!("cannot start {count} threads: {cause}"))
        })?;
        schedule.set_pool(Arc::new(pool));
        Ok(())
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}
