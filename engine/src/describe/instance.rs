//! One value of any type, on its way into a world.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Component, Description, Reader, Sink, encode_slice};

/// A value to spawn or insert, from [`Type::instance`](crate::dynamic::Type::instance) or [`Instance::of`].
#[derive(Clone, Debug)]
pub struct Instance {
    pub(crate) ty: Arc<Description>,
    encoding: Encoding,
}

/// Canonical bytes, with the pieces in which they were written. A birth key depends on both, and
/// is saved, so a defined type writes the same pieces as its Rust twin.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encoding {
    bytes: SmallVec<[u8; 32]>,
    ends: SmallVec<[usize; 4]>,
}

impl Sink for Encoding {
    fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.ends.push(self.bytes.len());
    }
}

impl Instance {
    pub(crate) fn new(ty: Arc<Description>, encode: impl FnOnce(&mut Encoding)) -> Self {
        let mut encoding = Encoding::default();
        encode(&mut encoding);
        Self { ty, encoding }
    }

    /// A copy of a Rust component.
    pub fn of<C: Component>(value: &C) -> Self {
        let ty = Arc::new(Description::component::<C>());
        Self::new(ty, |sink| encode_slice(std::slice::from_ref(value), sink))
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader::trusted(&self.encoding.bytes)
    }

    /// Writes its canonical bytes again, piece by piece.
    pub(crate) fn encode(&self, sink: &mut impl Sink) {
        let Encoding { bytes, ends } = &self.encoding;
        let starts = std::iter::once(&0).chain(ends);
        starts.zip(ends).for_each(|(&start, &end)| sink.put(&bytes[start..end]));
    }
}
