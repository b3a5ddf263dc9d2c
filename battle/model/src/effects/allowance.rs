//! The cap on effects that touch a crowd.
//!
//! Threads cannot share one budget and still give one result. So they queue only what makes few
//! effects, and leave crowded areas and long lists for one thread to work off.

use retick::prelude::*;

use super::queue::QueuedEffect;
use crate::data::limits;
use crate::events::{BattleEvent, Cap};
use crate::rulebook::Clock;

/// Looking at this many bodies costs as much as one effect.
const LOOKS_PER_EFFECT: usize = 8;

/// A cap that grows with the fight.
pub(super) fn cap(base: u32, units: usize) -> usize {
    base as usize + units * limits::PER_UNIT as usize
}

/// The length past which triggers add nothing to the queue. It is a cache, which the system that
/// works the queue off sets for as long as it runs.
#[derive(Debug, Default)]
pub struct QueueLimit(pub Option<usize>);

/// The effects that one system may still queue for crowded areas and long lists in this tick.
#[derive(Debug)]
pub struct Allowance {
    size: usize,
    left: usize,
    is_capped: bool,
}

impl Allowance {
    /// An area is crowded if the bodies around it, times its effects, are more than this.
    pub const CROWDED: usize = 256;

    /// Whether a list of this many effects counts against the allowance even for one unit.
    #[inline]
    pub fn is_long(effects: usize) -> bool {
        effects > limits::PER_UNIT as usize
    }

    /// Whether an area with this many bodies around it and this many effects counts against it.
    #[inline]
    pub fn is_crowded(bodies: usize, effects: usize) -> bool {
        bodies * effects.max(1) > Self::CROWDED || Self::is_long(effects)
    }

    /// The effects that a fight of this many units allows.
    pub fn size(units: usize) -> usize {
        cap(limits::EFFECTS, units)
    }

    /// The whole allowance of a fight of this many units.
    pub fn new(units: usize) -> Self {
        Self { size: Self::size(units), left: Self::size(units), is_capped: false }
    }

    /// Each of `waiting` once, in an order that is spread over the list and changes with the tick.
    /// What the cap leaves out then falls on all sides alike.
    pub fn in_turn<T>(waiting: &[T], clock: Clock) -> impl Iterator<Item = &T> {
        let (len, first) = (waiting.len() as u64, clock.pick(0, waiting.len()) as u64);
        // Steps of the golden ratio spread most evenly, and a coprime step reaches every place.
        let golden = len * 618 / 1000;
        let is_coprime = |&stride: &u64| gcd(stride, len) == 1;
        let stride = (golden..len).find(is_coprime).unwrap_or(1);
        (0..len).map(move |turn| &waiting[((first + turn * stride) % len) as usize])
    }

    /// Lets `fill` queue the effects of an area with this many bodies around it, unless the
    /// allowance is spent. An area is cut short only if it alone exceeds a whole allowance.
    pub fn spend(
        &mut self,
        bodies: usize,
        queue: &mut Vec<QueuedEffect>,
        fill: impl FnOnce(&mut dyn FnMut(QueuedEffect)),
    ) {
        self.is_capped |= self.left == 0;
        if !self.is_capped {
            let mut asked = 0;
            fill(&mut |effect| {
                asked += 1;
                if asked <= self.size {
                    queue.push(effect);
                }
            });
            self.is_capped = asked > self.size;
            self.left = self.left.saturating_sub(asked + bodies / LOOKS_PER_EFFECT);
        }
    }

    /// Sends `Capped` if anything was left out.
    pub fn report(self, events: &mut EventWriter<BattleEvent>) {
        if self.is_capped {
            events.send(BattleEvent::Capped { cap: Cap::Effects });
        }
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
