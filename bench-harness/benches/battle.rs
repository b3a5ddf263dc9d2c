//! The `stress` fight at 10,000 units.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use bench_harness::battle::Stress;
use criterion::{Criterion, criterion_group, criterion_main};

fn stress(criterion: &mut Criterion) {
    for threads in [1, 2] {
        let mut group = criterion.benchmark_group(format!("stress, threads = {threads}"));
        let mut fight = Stress::new(10_000, threads);
        group.bench_function("tick with its record", |bencher| bencher.iter(|| fight.tick()));
        group.bench_function("rollback frame", |bencher| bencher.iter(|| fight.rollback_frame()));
        group.finish();
    }
}

criterion_group!(benches, stress);
criterion_main!(benches);
