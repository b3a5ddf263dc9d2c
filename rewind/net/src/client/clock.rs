//! Where in the match a client should be, from what it has heard of the relay's clock.
//!
//! An input must reach the relay before its tick closes, so inputs are sent for the tick that will
//! be open when they arrive. The simulation runs `delay` ticks behind that. Frames come back a round
//! trip later, so the delay must make up whatever part of the round trip the window does not cover.

use std::time::Duration;

use crate::wire::Timing;

/// How many samples an average mostly rests on.
const SMOOTHING: i64 = 16;
/// A reading this far off is a new situation, such as another route, rather than jitter.
const JUMP_MICROS: i64 = 500_000;
/// A shorter delay must have been enough for this long before it is taken.
const CALM: Duration = Duration::from_secs(2);
const MICROS: i64 = 1_000_000;

#[derive(Debug)]
pub(super) struct Clock {
    window: u32,
    least_delay: u32,
    tick_rate: i64,
    /// The relay's clock at the start of tick 0, in microseconds like all below.
    start: Option<i64>,
    /// What the relay's clock will read when a packet sent now arrives, less the time now.
    lead: Option<i64>,
    round_trip: i64,
    jitter: i64,
    delay: u32,
    delay_needed_at: Duration,
}

/// Clamped, so that no reading from the network can overflow a sum or a product with the rate.
fn micros(time: Duration) -> i64 {
    time.as_micros().min(1 << 52) as i64
}

impl Clock {
    pub(super) fn new(window: u32, least_delay: u32) -> Self {
        Self {
            window,
            least_delay,
            tick_rate: 60,
            start: None,
            lead: None,
            round_trip: 0,
            jitter: 0,
            delay: least_delay,
            delay_needed_at: Duration::ZERO,
        }
    }

    pub(super) fn set_tick_rate(&mut self, tick_rate: u32) {
        self.tick_rate = tick_rate.into();
    }

    pub(super) fn tick_rate(&self) -> u32 {
        self.tick_rate as u32
    }

    /// Notes that `tick` began when the relay's clock read `at`.
    pub(super) fn start(&mut self, at: Duration, tick: u64) {
        self.start = Some(micros(at) - micros(Duration::from_secs(tick) / self.tick_rate()));
    }

    /// Forgets the clock of a relay that the match has left.
    pub(super) fn reset(&mut self) {
        (self.start, self.lead) = (None, None);
    }

    pub(super) fn has_started(&self) -> bool {
        self.start.is_some()
    }

    pub(super) fn observe(&mut self, now: Duration, timing: Timing) {
        let round_trip = micros(timing.round_trip);
        let lead = micros(timing.clock) + round_trip - micros(now);
        match &mut self.lead {
            Some(known) if (lead - *known).abs() < JUMP_MICROS => {
                *known += (lead - *known) / SMOOTHING;
                self.jitter += ((round_trip - self.round_trip).abs() - self.jitter) / SMOOTHING;
                self.round_trip += (round_trip - self.round_trip) / SMOOTHING;
            }
            _ => (self.lead, self.round_trip) = (Some(lead), round_trip),
        }
        let span = (self.round_trip + 2 * self.margin()) * self.tick_rate;
        let span = u32::try_from((span + MICROS - 1) / MICROS).unwrap_or(u32::MAX);
        let needed = span.saturating_sub(self.window).max(self.least_delay);
        if needed >= self.delay || now >= self.delay_needed_at + CALM {
            (self.delay, self.delay_needed_at) = (needed, now);
        }
    }

    /// What each way is allowed beyond its mean: the jitter, and the wait for a second packet.
    fn margin(&self) -> i64 {
        2 * self.jitter + MICROS / self.tick_rate.max(30)
    }

    /// In millionths of a tick.
    fn arrival(&self, now: Duration) -> Option<i64> {
        let elapsed = micros(now) + self.lead? + self.margin() - self.start?;
        Some(elapsed.max(0).saturating_mul(self.tick_rate))
    }

    /// The tick to send an input for.
    pub(super) fn input_tick(&self, now: Duration) -> u64 {
        self.arrival(now).map_or(0, |arrival| (arrival / MICROS) as u64)
    }

    /// The tick to simulate up to.
    pub(super) fn target(&self, now: Duration) -> u64 {
        self.input_tick(now).saturating_sub(self.delay.into())
    }

    /// How much of the time until the next target has passed.
    pub(super) fn fraction(&self, now: Duration) -> f32 {
        self.arrival(now).map_or(0.0, |arrival| (arrival % MICROS) as f32 / MICROS as f32)
    }

    pub(super) fn tick_length(&self) -> Duration {
        Duration::from_secs(1) / self.tick_rate as u32
    }

    pub(super) fn delay(&self) -> u32 {
        self.delay
    }

    pub(super) fn round_trip(&self) -> Duration {
        Duration::from_micros(self.round_trip as u64)
    }

    pub(super) fn jitter(&self) -> Duration {
        Duration::from_micros(self.jitter as u64)
    }
}
