//! Random choices that follow from a seed.

use std::ops::RangeInclusive;

use retick::{Rng, World};

pub(super) struct Dice(Rng);

impl Dice {
    pub(super) fn new(seed: u64, purpose: &str) -> Self {
        Self(World::new().random().for_key(seed, purpose))
    }

    pub(super) fn chance(&mut self, chance: f32) -> bool {
        self.0.chance(chance)
    }

    pub(super) fn whole(&mut self, range: RangeInclusive<u32>) -> u32 {
        range.start() + self.0.below(range.end() - range.start() + 1)
    }

    /// A number of hundredths, which reads well in a file.
    pub(super) fn real(&mut self, least: f32, most: f32) -> f32 {
        ((least + (most - least) * self.0.unit()) * 100.0).round() / 100.0
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.below(choices.len() as u32) as usize].clone()
    }

    /// Different choices, in random order.
    pub(super) fn several<T: Clone>(
        &mut self,
        choices: &[T],
        count: RangeInclusive<u32>,
    ) -> Vec<T> {
        let mut left = choices.to_vec();
        let count = left.len().min(self.whole(count) as usize);
        (0..count).map(|_| left.swap_remove(self.0.below(left.len() as u32) as usize)).collect()
    }

    /// One of the words of a text.
    pub(super) fn word<'a>(&mut self, words: &'a str) -> &'a str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    /// Some of the words of a text, as the list in a cell.
    pub(super) fn words(&mut self, words: &str, count: RangeInclusive<u32>) -> String {
        self.several(&words.split(' ').collect::<Vec<_>>(), count).join("|")
    }
}
