//! Birth keys: a hash of when an entity was spawned, and with what values.

use super::bundle::Visitor;
use super::moment::Moment;
use super::table::Table;
use crate::describe::{Component, Sink, encode_slice};
use crate::hash::GOLDEN;

/// A cheap hash of a bundle's values, for the birth key. Spawning must stay near memcpy's speed.
pub(super) struct Fingerprint {
    sum: u64,
    /// Each word is turned further than the last. The sum then depends on their order, and yet no
    /// word waits for the one before.
    turn: u32,
}

impl Fingerprint {
    #[inline(always)]
    pub(super) fn new(seed: u64) -> Self {
        Self { sum: seed, turn: 0 }
    }

    #[inline(always)]
    pub(super) fn key(self) -> u32 {
        birth_key(self.sum)
    }
}

impl Sink for Fingerprint {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks::<8>();
        let mut add = |word| {
            self.turn = self.turn.wrapping_add(23);
            self.sum = self.sum.wrapping_add(u64::from_le_bytes(word).rotate_left(self.turn));
        };
        words.iter().copied().for_each(&mut add);
        if !rest.is_empty() {
            let mut word = [0; 8];
            word[..rest.len()].copy_from_slice(rest);
            add(word);
        }
    }
}

impl Visitor for Fingerprint {
    #[inline(always)]
    fn visit<C: Component>(&mut self, component: &mut C) {
        encode_slice(std::slice::from_ref(component), self);
    }
}

/// What the birth keys of all that is spawned in `table` at this moment start from.
#[inline]
pub(super) fn birth_seed(table: &Table, now: Moment) -> u64 {
    table.key.hash ^ now.0.wrapping_mul(GOLDEN)
}

#[inline]
pub(super) fn birth_key(fingerprint: u64) -> u32 {
    ((fingerprint ^ fingerprint >> 32).wrapping_mul(GOLDEN) >> 32) as u32
}
