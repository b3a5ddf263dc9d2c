//! Randomness that has no shared state, so that the order of its use cannot matter.

use crate::entity::Entity;
use crate::hash::{GOLDEN, fold, mix};
use crate::tick::Tick;

/// The source of a tick's random numbers: a hash of the world's seed, the tick, an entity or other
/// key, and a purpose. A system can take it as a parameter, and use it from any thread.
///
/// ```
/// # use retick::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// fn regenerate(mut units: Query<(Entity, &mut Health)>, random: Random) {
///     units.par_for_each(|(unit, health)| health.0 += random.for_entity(unit, "regenerate").below(3));
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Random(u64);

impl Random {
    #[inline]
    pub(crate) fn new(seed: u64, tick: Tick) -> Self {
        Self(fold(mix(seed), tick.0))
    }

    /// This tick's numbers for one entity and purpose. Asking again gives the same numbers.
    #[inline]
    pub fn for_entity(self, entity: Entity, purpose: &str) -> Rng {
        self.for_key(entity.to_bits(), purpose)
    }

    /// This tick's numbers for any key and purpose.
    #[inline]
    pub fn for_key(self, key: u64, purpose: &str) -> Rng {
        // FNV-1a, which the compiler works out for a literal.
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Rng(fold(fold(self.0, purpose.bytes().fold(0xcbf2_9ce4_8422_2325, step)), key))
    }
}

/// A short stream of random numbers (SplitMix64), from [`Random`]. It is not for cryptography.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// 64 random bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN);
        mix(self.0)
    }

    /// 32 random bits.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        (self.next_u64() >> 32) as u32
    }

    /// A number from 0 up to but not including `bound`, or 0 if that is 0.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.next_u64()) * u128::from(bound)) >> 64) as u32
    }

    /// A number from 0 up to but not including 1.
    #[inline]
    pub fn unit(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// True with the given probability.
    #[inline]
    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }
}
