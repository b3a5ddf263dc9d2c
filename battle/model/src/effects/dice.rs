//! The random numbers of effects.

use std::collections::HashMap;

use retick::prelude::*;
use twox_hash::XxHash3_64;

use super::queue::Payload;

/// The blows of a pass that are kept in a list, before a table takes over.
const FIRST_BLOWS: usize = 128;

/// Gives each effect of a queue the key of its random numbers. It is a cache, for the system that
/// works the queue off.
///
/// A key follows from the source, the target, the effect, and how often that has come up before. So
/// what one unit rolls does not depend on the rest of the fight, and a partial world rolls the same.
#[derive(Debug, Default)]
pub struct Dice {
    /// A short list is searched sooner than a table comes from memory.
    first: Vec<u64>,
    /// How often each of the later ones has come up.
    repeats: HashMap<u64, u64, foldhash::fast::RandomState>,
    pass: u64,
}

impl Dice {
    /// Begins a pass over the queue. Each pass of one tick has a number of its own.
    pub fn begin(&mut self, pass: u8) {
        self.first.clear();
        self.first.reserve(FIRST_BLOWS);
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
        let mut repeat = self.first.iter().filter(|&&earlier| earlier == blow).count() as u64;
        if self.first.len() < FIRST_BLOWS {
            self.first.push(blow);
            repeat += 1;
        } else {
            repeat += *self.repeats.entry(blow).and_modify(|count| *count += 1).or_insert(1);
        }
        hash([blow, repeat, self.pass])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keys_of_a_repeated_blow_all_differ_and_do_not_depend_on_how_many_others_came_between() {
        let mut world = World::new();
        let units: Vec<_> = (0..=FIRST_BLOWS).map(|_| world.spawn(())).collect();
        let keys = |others: usize| {
            let mut dice = Dice::default();
            dice.begin(0);
            [(); 4].map(|()| {
                for &other in &units[1..=others] {
                    dice.key(other, units[0], Payload::Reset);
                }
                dice.key(units[0], units[1], Payload::Reset)
            })
        };
        let alone = keys(0);
        assert!((1..4).all(|later| !alone[..later].contains(&alone[later])));
        for others in [1, FIRST_BLOWS / 2 - 1, FIRST_BLOWS - 1, FIRST_BLOWS] {
            assert_eq!(keys(others), alone, "with {others} between");
        }
    }
}
