//! Criterion benches of the store and the scheduler.

use bench_harness::ecs::{Workload, ours};
use criterion::Criterion;

fn main() {
    bench_harness::race::keep_freed_memory();
    let mut criterion = Criterion::default().configure_from_args();
    for workload in Workload::ALL {
        let mut side = ours(workload);
        criterion.bench_function(workload.name(), |bencher| {
            bencher.iter_custom(|rounds| (0..rounds).map(|_| side.time()).sum());
        });
    }
    criterion.final_summary();
}
