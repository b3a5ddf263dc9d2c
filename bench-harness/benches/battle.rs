//! Criterion benches of the `stress` fight at 10,000 units.

use bench_harness::battle::Stress;
use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for threads in [1, 2] {
        let mut fight = Stress::new(10_000, threads);
        let name = format!("tick with its record, threads = {threads}");
        criterion.bench_function(&name, |bencher| bencher.iter(|| fight.tick()));
        let name = format!("rollback frame, threads = {threads}");
        criterion.bench_function(&name, |bencher| bencher.iter(|| fight.rollback_frame()));
    }
    criterion.final_summary();
}
