//! What counts as a finding: a panic on any thread, even one that is caught; a huge allocation; a hang.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

/// No seed is a thousandth of this.
const HUGE: usize = 256 << 20;
const HANG: Duration = Duration::from_secs(120);

static CASE: AtomicU64 = AtomicU64::new(0);
static LARGEST: AtomicUsize = AtomicUsize::new(0);
/// Where each finding was, so that it is reported once.
static PLACES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

struct Measured;

#[global_allocator]
static ALLOCATOR: Measured = Measured;

// SAFETY: every call is passed on as it is.
unsafe impl GlobalAlloc for Measured {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.fetch_max(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

fn report(place: String, what: &str) {
    if PLACES.lock().unwrap().insert(place.clone()) {
        println!("case {}: {place}: {}", CASE.load(Relaxed), what.escape_debug());
    }
}

pub(crate) fn start() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        report(place, panic.payload_as_str().unwrap_or("a panic"));
    }));
    std::thread::spawn(|| {
        loop {
            let case = CASE.load(Relaxed);
            std::thread::sleep(HANG);
            if CASE.load(Relaxed) == case {
                println!("case {case}: it has run for over {HANG:?}");
                std::process::exit(1);
            }
        }
    });
}

pub(crate) fn during<T>(case: u64, run: impl FnOnce() -> T) -> T {
    CASE.store(case, Relaxed);
    let outcome = run();
    if let bytes @ HUGE.. = LARGEST.swap(0, Relaxed) {
        report("the allocator".to_owned(), &format!("{bytes} bytes were asked for at once"));
    }
    outcome
}

pub(crate) fn findings() -> usize {
    PLACES.lock().unwrap().len()
}
