//! Which of a world's types have their layouts in the rules.
//!
//! A world learns a type when it first meets one, which may be in any tick, and the rules must not
//! change by that. So they hold the types that the world knew before its first step. The schedule
//! adds the types that its systems take.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::World;
use crate::describe::TypeLayout;
use crate::store::TableKind;

/// Copies of a world share them.
pub(crate) type Layouts = Arc<BTreeSet<TypeLayout>>;

impl World {
    /// The layouts of the types that it knows, or once it has stepped, of those that it knew before.
    pub(crate) fn layouts(&self) -> Layouts {
        self.fixed_layouts.clone().unwrap_or_else(|| {
            let (store, components) = (&self.store, self.store.registry.visible());
            let mut types: BTreeSet<_> =
                components.map(|ty| TypeLayout::new("component", ty)).collect();
            for (role, kind) in [("resource", TableKind::Resource), ("event", TableKind::Events)] {
                // A queue of removals is named for its component, which is counted already.
                for (id, _) in store.singles_of(kind).filter(|(_, name)| !name.contains('#')) {
                    types.insert(TypeLayout::new(role, store.table(id).key.value_type()));
                }
            }
            Arc::new(types)
        })
    }

    /// Keeps the types that it meets from here on out of the rules.
    #[inline]
    pub(crate) fn fix_layouts(&mut self) {
        if self.fixed_layouts.is_none() {
            self.fixed_layouts = Some(self.layouts());
        }
    }
}
