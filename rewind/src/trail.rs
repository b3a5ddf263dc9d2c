//! A bounded past that lives in the world, for rules that turn time back.

use retick::prelude::*;

/// The last few values of something, sampled evenly over a span of game time.
///
/// A system may not read a [`History`](crate::History), since a save does not hold one. A trail is
/// a component, so it is recorded, hashed and saved with the rest of the world, and a rule that
/// reads it has the same future everywhere. It is a fixed array of `N` samples and never allocates.
///
/// ```
/// use retick::prelude::*;
/// use retick_rewind::Trail;
///
/// // Eleven samples over 100 ticks: one in every ten.
/// let mut health = Trail::<u32, 11>::new(Ticks::whole(100));
/// for tick in 0..=500 {
///     health.record(Ticks::whole(tick), 1000 - tick as u32);
/// }
/// assert_eq!(health.at(Ticks::whole(400)), Some(&600));
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[retick(name = "retick::Trail")]
pub struct Trail<T: State, const N: usize> {
    interval: Ticks,
    /// The slot of the oldest sample.
    first: u32,
    len: u32,
    times: [Ticks; N],
    values: [T; N],
}

impl<T: State + Clone + Default, const N: usize> Trail<T, N> {
    /// An empty trail that, once filled, reaches at least `span` back.
    pub fn new(span: Ticks) -> Self {
        const { assert!(N >= 2 && N <= u32::MAX as usize, "a trail holds two samples or more") };
        Self {
            interval: Ticks::from_raw(span.raw().div_ceil(N as u64 - 1).max(1)),
            first: 0,
            len: 0,
            times: [Ticks::ZERO; N],
            values: std::array::from_fn(|_| T::default()),
        }
    }

    /// Offers the value at game time `now`, and keeps it if a sample is due. Call it every tick.
    pub fn record(&mut self, now: Ticks, value: T) {
        let newest = self.iter().next_back().map(|(time, _)| time);
        if newest.is_some_and(|time| now.saturating_sub(time) < self.interval) {
            return;
        }
        let slot = self.slot(self.len());
        self.times[slot] = now;
        self.values[slot] = value;
        if self.len() == N {
            self.first = self.slot(1) as u32;
        } else {
            self.len += 1;
        }
    }

    /// The newest sample taken at or before `when`, or the oldest if the trail does not reach
    /// that far. `None` if the trail is empty.
    pub fn at(&self, when: Ticks) -> Option<&T> {
        self.position(when).map(|position| &self.values[self.slot(position)])
    }

    /// Returns the sample that [`at`](Self::at) gives, and forgets those after it.
    pub fn rewind_to(&mut self, when: Ticks) -> Option<T> {
        let position = self.position(when)?;
        self.len = position as u32 + 1;
        Some(self.values[self.slot(position)].clone())
    }

    /// The samples and their game times, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Ticks, &T)> + ExactSizeIterator {
        (0..self.len()).map(|position| {
            let slot = self.slot(position);
            (self.times[slot], &self.values[slot])
        })
    }

    /// Forgets every sample.
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// How many samples it holds, at most `N`.
    pub fn len(&self) -> usize {
        // A save from a build with a longer trail can hold a larger count.
        (self.len as usize).min(N)
    }

    /// Whether it holds no sample.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn slot(&self, position: usize) -> usize {
        (self.first as usize % N + position) % N
    }

    fn position(&self, when: Ticks) -> Option<usize> {
        let found = self.iter().rposition(|(time, _)| time <= when);
        (!self.is_empty()).then_some(found.unwrap_or(0))
    }
}
