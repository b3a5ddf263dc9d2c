//! What two simulations must share, besides state and inputs, to have the same future.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::describe::{LAYOUT_OF, serde_layout};
use crate::hash::{digest, fold};

const INPUTS: &str = "the input type";

/// A digest of each part of the rules: the constants, the hooks, the layouts of the state's types,
/// and the systems' names, order, switches and declared versions. It comes from
/// [`Schedule::rules`](crate::Schedule::rules).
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

    /// Adds the layout of the game's input type: the names, order and types of its variants and
    /// fields, as serde reads them.
    #[must_use]
    pub fn with_input<I: DeserializeOwned + 'static>(mut self) -> Self {
        self.parts.insert(INPUTS.to_owned(), serde_layout::<I>());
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
    ///
    /// The layouts of the state are compared only if both have some, and the input type only if both
    /// have it. A replay that was recorded without them says nothing about them.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let has_layouts = |rules: &Self| rules.parts.keys().any(|name| name.starts_with(LAYOUT_OF));
        let (layouts, inputs) =
            (has_layouts(self) && has_layouts(other), self.has(INPUTS) && other.has(INPUTS));
        let counts =
            |name: &str| (layouts || !name.starts_with(LAYOUT_OF)) && (inputs || name != INPUTS);
        let ours = self.parts.iter().filter(|(name, _)| counts(name));
        let ours = ours.filter_map(|(name, part)| match other.parts.get(name) {
            None => Some(format!("{name} is missing")),
            Some(theirs) => (theirs != part).then(|| format!("{name} differs")),
        });
        let extra = other.parts.keys().filter(|name| counts(name) && !self.has(name));
        ours.chain(extra.map(|name| format!("{name} is new"))).collect()
    }
}
