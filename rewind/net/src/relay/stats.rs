//! What a relay counts.

use std::time::Duration;

/// A relay's counters, since it was made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RelayStats {
    /// Rooms now.
    pub rooms: usize,
    /// Connections now.
    pub connections: usize,
    /// Bytes of frames kept now, in all rooms.
    pub history_bytes: usize,
    /// Frames made.
    pub ticks: u64,
    /// Inputs put in frames.
    pub inputs: u64,
    /// Those among them that missed the tick that they were sent for.
    pub late_inputs: u64,
    /// Datagrams received.
    pub datagrams_in: u64,
    /// Datagrams sent.
    pub datagrams_out: u64,
    /// Bytes received, without the transport's own headers.
    pub bytes_in: u64,
    /// Bytes sent, without the transport's own headers.
    pub bytes_out: u64,
    /// Snapshots accepted from clients.
    pub snapshots: u64,
    /// Times that a client's checksum differed from the agreed one.
    pub desyncs: u64,
    /// Matches that were void, since no checksum had a majority.
    pub void_matches: u64,
    /// Matches that were taken over from another relay.
    pub takeovers: u64,
    /// Connections ended for garbage or for exceeding a limit.
    pub expulsions: u64,
    /// How long after their time the frames were made.
    pub lateness: Lateness,
}

const BUCKETS: usize = 12;

/// A histogram of delays, whose bounds double from 0.25 ms to 512 ms.
#[derive(Clone, Debug, Default)]
pub struct Lateness {
    counts: [u64; BUCKETS],
    sum: Duration,
    max: Duration,
}

impl Lateness {
    pub(super) fn add(&mut self, delay: Duration) {
        if let Some(bucket) = bounds().position(|bound| delay <= bound) {
            self.counts[bucket] += 1;
        }
        self.sum += delay;
        self.max = self.max.max(delay);
    }

    /// Each bound, with the number of delays that were no longer.
    pub fn buckets(&self) -> impl Iterator<Item = (Duration, u64)> {
        bounds().zip(self.counts).scan(0, |total, (bound, count)| {
            *total += count;
            Some((bound, *total))
        })
    }

    /// All the delays together.
    pub fn sum(&self) -> Duration {
        self.sum
    }

    /// The longest delay.
    pub fn max(&self) -> Duration {
        self.max
    }
}

fn bounds() -> impl Iterator<Item = Duration> {
    (0..BUCKETS).map(|bucket| Duration::from_micros(250 << bucket))
}
