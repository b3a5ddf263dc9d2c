//! How large a save and its parts may be. The writer keeps to the limits that the reader enforces.

use super::error::SaveError;

/// The most there may be of something.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    what: &'static str,
    pub(crate) most: u64,
}

impl Limit {
    pub(crate) fn check(self, found: u64) -> Result<(), SaveError> {
        if found <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    pub(crate) fn exceeded(self) -> SaveError {
        SaveError::TooLarge { what: self.what, limit: self.most }
    }
}

pub(crate) const BYTES: Limit = Limit { what: "bytes", most: 1 << 31 };
pub(crate) const CONSTANTS: Limit = Limit { what: "constants", most: 1 << 16 };
pub(crate) const COMPONENTS: Limit = Limit { what: "component types", most: 1 << 16 };
pub(crate) const ARCHETYPES: Limit = Limit { what: "archetypes", most: 1 << 16 };
pub(crate) const SINGLES: Limit = Limit { what: "resources, queues and locals", most: 1 << 16 };
pub(crate) const NAME: Limit = Limit { what: "bytes in a name", most: 1 << 12 };
pub(crate) const DEPTH: Limit = Limit { what: "levels in a type", most: 64 };
pub(crate) const PARTS: Limit = Limit { what: "fields and variants in all types", most: 1 << 18 };
pub(crate) const VALUES_PER_BYTE: Limit = Limit { what: "values for each byte", most: 64 };
