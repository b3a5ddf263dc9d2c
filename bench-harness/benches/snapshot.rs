//! Criterion benches of recording and restoring 10,000 entities.

use bench_harness::snapshot::{Operation, Scene, ours};
use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for scene in Scene::all().filter(|scene| scene.entities == 10_000) {
        for operation in [Operation::Save, Operation::Load] {
            let mut side = ours(scene, operation);
            criterion.bench_function(&scene.name(operation), |bencher| {
                bencher.iter_custom(|rounds| (0..rounds).map(|_| side.time()).sum());
            });
        }
    }
    criterion.final_summary();
}
