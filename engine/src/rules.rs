//! What two simulations must share, besides state and inputs, to have the same future.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::hash::{digest, fold};

/// A digest of each part of the rules: the constants, the hooks, and the systems' names, order,
/// switches and declared versions. It comes from [`Schedule::rules`](crate::Schedule::rules).
///
/// It cannot see a system's code. When that changes, raise the system's
/// [`version`](crate::IntoSystem::version).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    parts: BTreeMap<String, u64>,
}

impl Rules {
    /// Adds a part, for a game with rules that its world and schedule do not hold.
    #[must_use]
    pub fn with(mut self, part: impl Into<String>, digest: u64) -> Self {
        let known = self.parts.entry(part.into()).or_insert(0);
        *known = fold(*known, digest);
        self
    }

    /// Whether there is a part of this name.
    pub fn has(&self, part: &str) -> bool {
        self.parts.contains_key(part)
    }

    /// One hash of all the parts.
    pub fn digest(&self) -> u64 {
        self.parts
            .iter()
            .fold(0, |hash, (name, &part)| fold(fold(hash, digest(name.as_bytes())), part))
    }

    /// A sentence for each part in which `other` departs from these rules.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let ours = self.parts.iter().filter_map(|(name, part)| match other.parts.get(name) {
            None => Some(format!("{name} is missing")),
            Some(theirs) => (theirs != part).then(|| format!("{name} differs")),
        });
        let extra = other.parts.keys().filter(|name| !self.parts.contains_key(*name));
        ours.chain(extra.map(|name| format!("{name} is new"))).collect()
    }
}
