//! Hiding the jump of a correction behind an offset that fades.

use std::collections::BTreeMap;
use std::time::Duration;

use retick::Entity;

/// An offset is dropped after this many half-lives, when a thousandth of it is left.
const LIFE: f32 = 10.0;

/// Offsets that hide corrections, in `N` dimensions. Add an entity's offset to the position at
/// which it is drawn: it then stays where it was seen, and glides to where it really is.
///
/// This is presentation, and never touches the world.
#[derive(Clone, Debug)]
pub struct Smoother<const N: usize> {
    half_life: Duration,
    offsets: BTreeMap<Entity, Fading<N>>,
}

#[derive(Clone, Debug)]
struct Fading<const N: usize> {
    offset: [f32; N],
    /// In half-lives, since the last correction.
    age: f32,
}

impl<const N: usize> Smoother<N> {
    /// A smoother whose offsets halve in `half_life` of the host's time.
    pub fn new(half_life: Duration) -> Self {
        Self { half_life, offsets: BTreeMap::new() }
    }

    /// Takes in one [`Correction`](crate::Correction), on top of what is left of earlier ones.
    pub fn absorb(&mut self, entity: Entity, before: [f32; N], after: [f32; N]) {
        let left = self.offset(entity);
        let offset = std::array::from_fn(|axis| left[axis] + (before[axis] - after[axis]));
        self.offsets.insert(entity, Fading { offset, age: 0.0 });
    }

    /// Fades every offset. Call it once a frame.
    pub fn decay(&mut self, elapsed: Duration) {
        let half_lives =
            if self.half_life.is_zero() { LIFE } else { elapsed.div_duration_f32(self.half_life) };
        let factor = libm::exp2f(-half_lives);
        self.offsets.retain(|_, fading| {
            fading.offset = fading.offset.map(|axis| axis * factor);
            fading.age += half_lives;
            fading.age < LIFE
        });
    }

    /// What to add to the entity's position when drawing it.
    pub fn offset(&self, entity: Entity) -> [f32; N] {
        self.offsets.get(&entity).map_or([0.0; N], |fading| fading.offset)
    }
}
