//! Game time, and its scale.

use retick_derive::Resource;

use crate::error::WorldError;
use crate::tick::Ticks;

/// Game time: a resource that every world has, and that each step advances by the time scale.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "retick::Time")]
#[repr(C)]
pub struct Time {
    now: Ticks,
    delta: Ticks,
    /// The next tick's `delta`, in 65,536ths.
    scale: u32,
    rate: u32,
}

impl Default for Time {
    /// 60 ticks a second, at full speed.
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Time {
    pub(crate) const DEFAULT: Self = Self::new(60);

    /// Time zero, at full speed and `rate` ticks a second.
    ///
    /// # Panics
    /// If `rate` is 0.
    pub const fn new(rate: u32) -> Self {
        assert!(rate > 0, "the tick rate is at least 1");
        Self { now: Ticks::ZERO, delta: Ticks::ONE, scale: Ticks::ONE.raw() as u32, rate }
    }

    /// Ticks a second.
    #[inline]
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The game time at the start of this tick.
    #[inline]
    pub fn now(&self) -> Ticks {
        self.now
    }

    /// How far this tick advances game time; between ticks, how far the last one did.
    #[inline]
    pub fn delta(&self) -> Ticks {
        self.delta
    }

    /// [`delta`](Self::delta) in seconds.
    #[inline]
    pub fn delta_seconds(&self) -> f32 {
        self.delta.seconds(self.rate)
    }

    /// How fast game time runs: 1 is full speed, and 0 is a standstill.
    #[inline]
    pub fn scale(&self) -> f32 {
        Ticks::from_raw(self.scale.into()).as_f32()
    }

    /// Sets the scale, to the nearest 65,536th. It applies from the next tick, so that all the
    /// systems of one tick see the same [`delta`](Self::delta).
    ///
    /// # Errors
    /// [`WorldError::TimeScale`] unless it is from 0 to 65,535.
    pub fn set_scale(&mut self, scale: f32) -> Result<(), WorldError> {
        if !(0.0..=65_535.0).contains(&scale) {
            return Err(WorldError::TimeScale(scale));
        }
        self.scale = (scale * Ticks::ONE.raw() as f32).round() as u32;
        Ok(())
    }

    pub(crate) fn begin_tick(&mut self) {
        self.delta = Ticks::from_raw(self.scale.into());
    }

    pub(crate) fn end_tick(&mut self) {
        self.now += self.delta;
    }
}
