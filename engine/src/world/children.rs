//! The list of an entity's children, from which any one is taken in constant time on average.
//!
//! The list keeps its order and reads as a slice, so closing each gap at once would make taking all
//! the children quadratic. Gaps are instead closed together: when they are half of the list, or in
//! a copy when the list is read. They never show in the state.

#![allow(unsafe_code, reason = "`State` is implemented by hand, and promises nothing")]

use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use crate::describe::{DecodeError, Reader, Shape, Sink, State, encode_slice, put_len};
use crate::entity::Entity;

type Entities = SmallVec<[Entity; 4]>;

/// In a list that is no longer than this, a gap is closed at once.
const SHORT: usize = 64;

#[derive(Default)]
pub(super) struct ChildList {
    entries: Entities,
    /// How many entries at the front have left.
    start: usize,
    gaps: Option<Box<Gaps>>,
}

#[derive(Default)]
struct Gaps {
    /// How many of each entity's entries have left. They are its first, since it is attached anew
    /// only after it has left.
    left: HashMap<Entity, u32, foldhash::fast::RandomState>,
    count: usize,
    /// The list without them, if it has been read since its last edit.
    closed: OnceLock<Entities>,
}

impl Gaps {
    fn close(&self, entries: &[Entity]) -> Entities {
        let mut left = self.left.clone();
        let stays = |entity: &Entity| match left.get_mut(entity) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        };
        entries.iter().copied().filter(stays).collect()
    }
}

impl ChildList {
    pub(super) fn of(child: Entity) -> Self {
        Self::whole(smallvec![child])
    }

    fn whole(entries: Entities) -> Self {
        Self { entries, start: 0, gaps: None }
    }

    pub(super) fn is_only(&self, child: Entity) -> bool {
        // At most half of the entries have left, so a longer list has several children.
        self.entries.len() <= SHORT && self[..] == [child]
    }

    pub(super) fn push(&mut self, child: Entity) {
        self.adopt_closed();
        self.entries.push(child);
    }

    pub(super) fn remove(&mut self, child: Entity) {
        self.adopt_closed();
        if self.entries[self.start..].last() == Some(&child) {
            self.entries.pop();
        } else if self.gaps.is_none() && self.entries.get(self.start) == Some(&child) {
            self.start += 1;
        } else if self.gaps.is_none() && self.start == 0 && self.entries.len() <= SHORT {
            self.entries.retain(|other| *other != child);
        } else {
            let gaps = self.gaps.get_or_insert_default();
            *gaps.left.entry(child).or_default() += 1;
            gaps.count += 1;
        }
        let gone = self.start + self.gaps.as_ref().map_or(0, |gaps| gaps.count);
        if 2 * gone > self.entries.len() {
            *self = Self::copy(self);
        }
    }

    fn adopt_closed(&mut self) {
        if let Some(closed) = self.gaps.as_mut().and_then(|gaps| gaps.closed.take()) {
            *self = Self::whole(closed);
        }
    }
}

impl Deref for ChildList {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        let entries = &self.entries[self.start..];
        self.gaps.as_ref().map_or(entries, |gaps| gaps.closed.get_or_init(|| gaps.close(entries)))
    }
}

impl fmt::Debug for ChildList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}

impl PartialEq for ChildList {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}

impl Eq for ChildList {}

// SAFETY: it claims to be neither plain nor packed.
unsafe impl State for ChildList {
    const PLAIN: bool = false;
    const PACKED: bool = false;

    fn stable_name() -> String {
        Entities::stable_name()
    }

    fn shape() -> Shape {
        Entities::shape()
    }

    fn copy(value: &Self) -> Self {
        Self::whole(Entities::from_slice(value))
    }

    fn copy_from(value: &mut Self, source: &Self) {
        (value.start, value.gaps) = (0, None);
        value.entries.clear();
        value.entries.extend_from_slice(source);
    }

    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        put_len(sink, value.len());
        encode_slice(value, sink);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Entities::decode(reader).map(Self::whole)
    }

    fn heap_bytes(value: &Self) -> usize {
        size_of_val(&value[..])
    }
}
