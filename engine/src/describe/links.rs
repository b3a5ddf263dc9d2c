//! Finding and rewriting what a value refers to: entities, and rows of the game's tables.
//!
//! Encoding already visits every field, so a [`Relinker`] is a sink that is told of each link on
//! the way. Decoding its bytes gives the rewritten value, with its sets and maps in order again.

use std::cell::Cell;
use std::vec;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::state::State;
use super::wire::{Link, Reader, Sink};
use crate::entity::Entity;

/// An integer that can hold the number of a row.
#[diagnostic::on_unimplemented(message = "`refers_to` takes a `u8`, `u16` or `u32`, not `{Self}`")]
pub trait RowNumber: State + Copy + Into<u32> + TryFrom<u32> {
    /// The largest.
    const MOST: u32;
}

impl RowNumber for u8 {
    const MOST: u32 = Self::MAX as u32;
}

impl RowNumber for u16 {
    const MOST: u32 = Self::MAX as u32;
}

impl RowNumber for u32 {
    const MOST: u32 = Self::MAX;
}

/// Encodes a field that is marked `refers_to`, for the derives.
#[inline]
pub fn put_row<N: RowNumber, S: Sink>(mut number: N, table: &'static str, sink: &mut S) {
    if S::SEES_LINKS
        && let Link::Row { number: new, .. } =
            sink.link(Link::Row { table, number: number.into(), most: N::MOST })
    {
        number = N::try_from(new).unwrap_or(number);
    }
    N::encode(&number, sink);
}

/// Writes canonical bytes in which each link is what `map` makes of it.
pub(crate) struct Relinker<'a> {
    map: &'a mut dyn FnMut(Link) -> Link,
    bytes: Vec<u8>,
    has_changed: bool,
    /// How many of the values that are being written say that their rows are not in use.
    unused: u32,
}

impl<'a> Relinker<'a> {
    /// The bytes of what `encode` writes, if `map` changed a link in it.
    pub(crate) fn run(
        map: &'a mut dyn FnMut(Link) -> Link,
        encode: impl FnOnce(&mut Self),
    ) -> Option<Vec<u8>> {
        let mut sink = Self { map, bytes: Vec::new(), has_changed: false, unused: 0 };
        encode(&mut sink);
        sink.has_changed.then_some(sink.bytes)
    }
}

impl Sink for Relinker<'_> {
    const SEES_LINKS: bool = true;

    fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn link(&mut self, link: Link) -> Link {
        if self.unused > 0 && matches!(link, Link::Row { .. }) {
            return link;
        }
        let new = (self.map)(link);
        self.has_changed |= new != link;
        new
    }

    fn rows_unused(&mut self, starts: bool) {
        self.unused = if starts { self.unused + 1 } else { self.unused - 1 };
    }
}

/// One serialization of a foreign value. Serde has no way to pass it down, so it is the thread's.
struct Pass {
    met: Vec<Link>,
    replacements: vec::IntoIter<Link>,
}

thread_local!(static PASS: Cell<Option<Pass>> = const { Cell::new(None) });

/// What `serialize` writes for a foreign value once `sink` has had its say on the links in it.
pub(super) fn relink_foreign(serialize: impl Fn() -> Vec<u8>, sink: &mut impl Sink) -> Vec<u8> {
    struct End;
    impl Drop for End {
        fn drop(&mut self) {
            PASS.set(None);
        }
    }
    let pass = |replacements: Vec<Link>| {
        let _end = End;
        PASS.set(Some(Pass { met: Vec::new(), replacements: replacements.into_iter() }));
        (serialize(), PASS.take().map(|pass| pass.met).unwrap_or_default())
    };
    let (bytes, met) = pass(Vec::new());
    let replacements: Vec<_> = met.iter().map(|&link| sink.link(link)).collect();
    if replacements == met { bytes } else { pass(replacements).0 }
}

/// The value that a `Serialize` implementation is to write for a type with a `refers_to` field, so
/// that a load finds its row inside a `#[retick(serde)]` field too.
///
/// It is `value` itself, except while the engine is rewriting such a field.
pub fn relinked<T: State + Copy>(value: T) -> T {
    let Some(mut pass) = PASS.take() else { return value };
    let mut replace = |link| {
        pass.met.push(link);
        pass.replacements.next().unwrap_or(link)
    };
    let bytes = Relinker::run(&mut replace, |sink| T::encode(&value, sink));
    PASS.set(Some(pass));
    bytes.and_then(|bytes| T::decode(&mut Reader::trusted(&bytes)).ok()).unwrap_or(value)
}

impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { index, generation } = relinked(*self);
        let mut fields = serializer.serialize_struct("Entity", 2)?;
        fields.serialize_field("index", &index)?;
        fields.serialize_field("generation", &generation)?;
        fields.end()
    }
}
