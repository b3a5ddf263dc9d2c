//! Which of a world's types have their layouts in the rules.
//!
//! A world learns a type when it first meets one, which may be in any tick, and the rules must not
//! change by that. So they hold the types that the world knew when it was first prepared, and those
//! that were registered before its first step. The schedule adds the types that its systems take.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::World;
use crate::describe::{Description, TypeLayout};
use crate::store::TableKind;

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Building,
    Prepared,
    Stepped,
}

#[derive(Clone, Default)]
pub(crate) struct Layouts {
    /// Copies of a world share it.
    types: Arc<BTreeSet<TypeLayout>>,
    phase: Phase,
}

impl Layouts {
    pub(crate) fn types(&self) -> &BTreeSet<TypeLayout> {
        &self.types
    }

    /// Adds a type that is being registered, unless the world has stepped.
    pub(crate) fn declare(&mut self, role: &str, ty: &Description) {
        if self.phase != Phase::Stepped {
            Arc::make_mut(&mut self.types).insert(TypeLayout::new(role, ty));
        }
    }

    pub(super) fn note_step(&mut self) {
        self.phase = Phase::Stepped;
    }
}

impl World {
    /// Adds every type that the world knows, unless it has been prepared or stepped before.
    pub(crate) fn fix_layouts(&mut self) {
        let Self { store, layouts, .. } = self;
        if layouts.phase != Phase::Building {
            return;
        }
        layouts.phase = Phase::Prepared;
        store.registry.visible().for_each(|ty| layouts.declare("component", ty));
        for (role, kind) in [("resource", TableKind::Resource), ("event", TableKind::Events)] {
            // A queue of removals is named for its component, which is counted already.
            for (id, _) in store.singles_of(kind).filter(|(_, name)| !name.contains('#')) {
                layouts.declare(role, store.table(id).key.value_type());
            }
        }
    }
}
