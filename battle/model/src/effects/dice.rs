//! The random numbers of effects.

use std::collections::HashMap;

use retick::prelude::*;
use twox_hash::XxHash3_64;

use super::queue::Payload;

/// Gives each effect of a queue the key of its random numbers. It is a cache, for the system that
/// works the queue off.
///
/// A key follows from the source, the target, the effect, and how often that has come up before. So
/// what one unit rolls does not depend on the rest of the fight, and a partial world rolls the same.
#[derive(Debug, Default)]
pub struct Dice {
    repeats: HashMap<u64, u64, foldhash::fast::RandomState>,
    pass: u64,
}

impl Dice {
    /// Begins a pass over the queue. Each pass of one tick has a number of its own.
    pub fn begin(&mut self, pass: u8) {
        self.repeats.clear();
        self.pass = pass.into();
    }

    /// The key for [`Random::for_key`] of the next such effect.
    pub fn key(&mut self, source: Entity, target: Entity, payload: Payload) -> u64 {
        let effect = match payload {
            Payload::Effect(id) => u64::from(id.0) + 1,
            _ => 0,
        };
        let hash =
            |words: [u64; 3]| XxHash3_64::oneshot(words.map(u64::to_le_bytes).as_flattened());
        let blow = hash([source.to_bits(), target.to_bits(), effect]);
        let repeat = self.repeats.entry(blow).or_default();
        *repeat += 1;
        hash([blow, *repeat, self.pass])
    }
}
