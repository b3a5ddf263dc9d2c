//! The counters, in Prometheus's text format.

use std::sync::atomic::Ordering;

use super::shared::Shared;

pub(super) fn render(shared: &Shared) -> String {
    let (hall, is_full) = shared.with_hall(|hall| (hall.counts(), hall.is_full()));
    let (_, relay) = shared.relay_stats();
    let counts = [
        ("hall_rooms", hall.rooms as u64),
        ("hall_members", hall.members as u64),
        ("hall_searchers", hall.searchers as u64),
        ("hall_full", is_full.into()),
        ("hall_full_refusals_total", hall.full_refusals),
        ("hall_quota_refusals_total", hall.quota_refusals),
        ("hall_requests_total", shared.requests.load(Ordering::Relaxed)),
        ("hall_refusals_total", shared.refusals.load(Ordering::Relaxed)),
        ("relay_rooms", relay.rooms as u64),
        ("relay_connections", relay.connections as u64),
        ("relay_history_bytes", relay.history_bytes as u64),
        ("relay_ticks_total", relay.ticks),
        ("relay_inputs_total", relay.inputs),
        ("relay_late_inputs_total", relay.late_inputs),
        ("relay_received_datagrams_total", relay.datagrams_in),
        ("relay_sent_datagrams_total", relay.datagrams_out),
        ("relay_received_bytes_total", relay.bytes_in),
        ("relay_sent_bytes_total", relay.bytes_out),
        ("relay_snapshots_total", relay.snapshots),
        ("relay_desyncs_total", relay.desyncs),
        ("relay_void_matches_total", relay.void_matches),
        ("archive_failures_total", shared.lost_footage.load(Ordering::Relaxed)),
        ("relay_expulsions_total", relay.expulsions),
    ];
    let mut lines = Vec::new();
    for (name, value) in counts.into_iter().chain(resident_bytes().map(|b| ("resident_bytes", b))) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        lines.push(format!("# TYPE retick_{name} {kind}\nretick_{name} {value}\n"));
    }
    let name = "retick_relay_tick_lateness_seconds";
    lines.push(format!("# TYPE {name} histogram\n"));
    for (bound, count) in relay.lateness.buckets() {
        lines.push(format!("{name}_bucket{{le=\"{}\"}} {count}\n", bound.as_secs_f64()));
    }
    lines.push(format!("{name}_bucket{{le=\"+Inf\"}} {0}\n{name}_count {0}\n", relay.ticks));
    lines.push(format!("{name}_sum {}\n", relay.lateness.sum().as_secs_f64()));
    let name = "retick_relay_worst_tick_lateness_seconds";
    lines.push(format!("# TYPE {name} gauge\n{name} {}\n", relay.lateness.max().as_secs_f64()));
    lines.concat()
}

/// The process's memory, where the system tells it as Linux does.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix("kB")?.trim().parse::<u64>().ok()? << 10)
}
