use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use retick::prelude::*;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Metadata, Subscriber};

struct Spans(Arc<Mutex<Vec<String>>>);

impl Subscriber for Spans {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let mut spans = self.0.lock().unwrap();
        let name = span.metadata().name();
        span.record(&mut |_: &Field, value: &dyn Debug| spans.push(format!("{name} {value:?}")));
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &tracing::Event<'_>) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn a_tick_and_each_system_have_a_span() {
    let (spans, mut schedule) = (Arc::default(), Schedule::new());
    schedule.add("idle", || {}).unwrap();
    // Global, because tracing caches for all threads whether anybody listens.
    tracing::subscriber::set_global_default(Spans(Arc::clone(&spans))).unwrap();
    schedule.step(&mut World::new()).unwrap();
    let spans = spans.lock().unwrap();
    assert!(spans.contains(&"tick 0".into()) && spans.contains(&"system \"idle\"".into()));
}
