//! The counters, for Prometheus.

use std::{fmt, sync::atomic::Ordering};

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, NoLabelSet, text},
    metrics::{MetricType, counter::ConstCounter, gauge::ConstGauge},
    registry::Registry,
};

use super::{relay_threads::RelayState, shared::Shared};
use crate::relay::RelayStats;

pub(super) fn render(hall: Option<&Shared>, relay: Option<&RelayState>) -> Response {
    let mut registry = Registry::with_prefix("retick");
    hall.inspect(|hall| add_hall(registry.sub_registry_with_prefix("hall"), hall));
    if let Some(relay) = relay {
        add_relay(registry.sub_registry_with_prefix("relay"), relay.stats());
        let lost = relay.lost_footage.load(Ordering::Relaxed);
        count(&mut registry, [("archive_failures", "Replays and saves that were not kept", lost)]);
    }
    gauge(&mut registry, resident_bytes().map(|it| ("resident_bytes", "The process's memory", it)));
    let mut body = String::new();
    text::encode(&mut body, &registry).expect("a string takes any write");
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, kind)], body).into_response()
}

/// A name, its meaning and its value.
type Row<T> = (&'static str, &'static str, T);

fn count(registry: &mut Registry, rows: impl IntoIterator<Item = Row<u64>>) {
    rows.into_iter()
        .for_each(|(name, help, n)| registry.register(name, help, ConstCounter::new(n)));
}

fn gauge(registry: &mut Registry, rows: impl IntoIterator<Item = Row<usize>>) {
    for (name, help, value) in rows {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
}

fn add_hall(registry: &mut Registry, shared: &Shared) {
    let (counts, [full, quota]) = (shared.hall.counts(), shared.hall.refusals());
    gauge(
        registry,
        [
            ("store_up", "Whether the store answers", counts.is_ok().into()),
            ("relays", "Relays that take rooms", shared.hall.live_relays()),
        ],
    );
    if let Ok(counts) = counts {
        gauge(
            registry,
            [
                ("rooms", "Rooms, at all the halls together", counts.rooms),
                ("members", "People in rooms, at all the halls together", counts.members),
                ("searchers", "People who search, at all the halls together", counts.searchers),
                (
                    "full",
                    "Whether the limit of rooms or of people is reached",
                    counts.is_full.into(),
                ),
            ],
        );
    }
    count(
        registry,
        [
            ("full_refusals", "Refusals because the server was full", full),
            ("quota_refusals", "Refusals because an address had its share", quota),
            ("requests", "Requests", shared.requests.load(Ordering::Relaxed)),
            ("refusals", "Refusals of any kind", shared.refusals.load(Ordering::Relaxed)),
        ],
    );
}

fn add_relay(registry: &mut Registry, stats: RelayStats) {
    gauge(
        registry,
        [
            ("rooms", "Rooms", stats.rooms),
            ("connections", "Connections", stats.connections),
            ("history_bytes", "Frames that are kept", stats.history_bytes),
        ],
    );
    count(
        registry,
        [
            ("ticks", "Frames made", stats.ticks),
            ("inputs", "Inputs put in frames", stats.inputs),
            ("late_inputs", "Inputs that missed their tick", stats.late_inputs),
            ("received_datagrams", "Datagrams received", stats.datagrams_in),
            ("sent_datagrams", "Datagrams sent", stats.datagrams_out),
            ("received_bytes", "Bytes received, without the transport's headers", stats.bytes_in),
            ("sent_bytes", "Bytes sent, without the transport's headers", stats.bytes_out),
            ("snapshots", "Snapshots accepted", stats.snapshots),
            ("desyncs", "Checksums that differed from the agreed one", stats.desyncs),
            ("void_matches", "Matches in which no checksum had a majority", stats.void_matches),
            ("takeovers", "Matches taken over from another relay", stats.takeovers),
            ("expulsions", "Connections ended for garbage or for a limit", stats.expulsions),
        ],
    );
    let worst = ConstGauge::new(stats.lateness.max().as_secs_f64());
    registry.register("worst_tick_lateness_seconds", "The most that a frame was late", worst);
    registry.register_collector(Box::new(Lateness(stats)));
}

/// The relay keeps this histogram itself, since it may share no lock.
#[derive(Debug)]
struct Lateness(RelayStats);

impl Collector for Lateness {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let RelayStats { lateness, ticks, .. } = &self.0;
        let totals = lateness.buckets().map(|(bound, total)| (bound.as_secs_f64(), total));
        let buckets = totals.chain([(f64::INFINITY, *ticks)]).scan(0, |before, (bound, total)| {
            Some((bound, total - std::mem::replace(before, total)))
        });
        let help = "How long after their time the frames were made.";
        encoder
            .encode_descriptor("tick_lateness_seconds", help, None, MetricType::Histogram)?
            .encode_histogram::<NoLabelSet>(
            lateness.sum().as_secs_f64(),
            *ticks,
            &Vec::from_iter(buckets),
            None,
        )
    }
}

/// The process's memory, where the system tells it as Linux does.
fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix("kB")?.trim().parse::<usize>().ok()? << 10)
}
