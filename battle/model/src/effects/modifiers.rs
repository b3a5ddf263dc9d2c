//! From modifiers to a unit's numbers.

use crate::data::{Layer, Modifier, Operation, Stat};
use crate::unit::Formula;

const STATS: usize = Stat::Detection as usize + 1;

/// Sums are `f64`, which holds every `i32` exactly.
#[derive(Clone, Copy, Default, PartialEq)]
struct Sum {
    flat: f64,
    percent: f64,
    replacement: Option<f64>,
}

impl Sum {
    fn apply(self, value: f64) -> f64 {
        let positive = |value: f64| if value > 0.0 { value } else { 0.0 };
        let modified = positive(value + self.flat) * positive(1.0 + self.percent);
        positive(self.replacement.unwrap_or(modified))
    }

    /// The same change, as a factor and then an addend.
    fn linear(self) -> [f64; 2] {
        let factor = if self.percent > -1.0 { 1.0 + self.percent } else { 0.0 };
        self.replacement.map_or([factor, self.flat * factor], |value| [0.0, value])
    }
}

/// All the modifiers on one unit.
#[derive(Default)]
pub(super) struct Modifiers([[Sum; 2]; STATS]);

impl Modifiers {
    pub(super) fn add(&mut self, modifiers: &[Modifier], stacks: u16) {
        for modifier in modifiers {
            let sum = &mut self.0[modifier.stat as usize][modifier.layer as usize];
            let value = f64::from(modifier.value);
            match modifier.operation {
                Operation::Flat => sum.flat += value * f64::from(stacks),
                Operation::Percent => sum.percent += value * f64::from(stacks),
                Operation::Override => sum.replacement = Some(value),
            }
        }
    }

    fn apply(&self, stat: Stat, value: f64) -> f64 {
        let layers = &self.0[stat as usize];
        layers[Layer::Current as usize].apply(layers[Layer::Base as usize].apply(value))
    }

    /// Whether any of them changes one of a unit's `SecondaryStats`.
    pub(super) fn has_secondary(&self) -> bool {
        self.0[Stat::AttackSpeed as usize..].as_flattened().iter().any(|it| *it != Sum::default())
    }

    /// What they do to a number that is not yet known.
    pub(super) fn formula(&self, stat: Stat) -> Formula {
        Formula(self.0[stat as usize].map(Sum::linear))
    }

    /// A whole number after its modifiers, to the nearest.
    pub(super) fn whole(&self, stat: Stat, value: i32) -> i32 {
        (self.apply(stat, f64::from(value)) + 0.5) as i32
    }

    /// A number after its modifiers, and no more than `most`.
    pub(super) fn real(&self, stat: Stat, value: f32, most: f32) -> f32 {
        crate::math::min(self.apply(stat, f64::from(value)) as f32, most)
    }
}
