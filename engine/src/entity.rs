//! Handles to entities.

use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// A handle to an entity: a slot's index and the generation of its occupant.
///
/// A handle to a despawned entity stays dead, until a restore brings that entity back.
/// `Option<Entity>` takes 8 bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "Fields")]
#[repr(C)]
pub struct Entity {
    // In either byte order its memory is `to_bits`, which is how C reads a column of handles.
    #[cfg(target_endian = "big")]
    pub(crate) generation: NonZeroU32,
    pub(crate) index: u32,
    #[cfg(target_endian = "little")]
    pub(crate) generation: NonZeroU32,
}

/// The fields in the order in which they are serialized.
#[derive(Deserialize)]
#[serde(rename = "Entity", expecting = "struct Entity")]
struct Fields {
    index: u32,
    generation: NonZeroU32,
}

impl From<Fields> for Entity {
    fn from(Fields { index, generation }: Fields) -> Self {
        Self { index, generation }
    }
}

impl Ord for Entity {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.index, self.generation).cmp(&(other.index, other.generation))
    }
}

impl PartialOrd for Entity {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

// SAFETY: it is `repr(C)`, and its two 32-bit fields leave no padding.
#[allow(unsafe_code, reason = "it lets a column of entities be cast to bytes")]
unsafe impl bytemuck::NoUninit for Entity {}

impl Entity {
    /// The slot. No two living entities share one, and slots are reused, so they stay dense.
    #[inline]
    pub const fn index(self) -> u32 {
        self.index
    }

    /// Which occupant of its slot this is, from 1.
    #[inline]
    pub const fn generation(self) -> u32 {
        self.generation.get()
    }

    /// The handle as a number that is never 0: the generation above the index.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.generation.get() as u64) << 32 | self.index as u64
    }

    /// The handle that [`to_bits`](Self::to_bits) made `bits` from, if there is one.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU32::new((bits >> 32) as u32) {
            Some(generation) => Some(Self { index: bits as u32, generation }),
            None => None,
        }
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index, self.generation)
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Tells apart two entities that had the same [`Entity`] in different futures.
///
/// It is a 32-bit hash of when the entity was spawned and with what values, so a re-simulated spawn
/// gets the key that it had before. It is for presentation: the checksum leaves it out, and rules
/// must not depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Birth(pub(crate) u32);

impl Birth {
    /// The key as a number.
    pub const fn to_bits(self) -> u32 {
        self.0
    }
}
