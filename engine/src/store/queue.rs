//! A queue of closures of any size, packed into one allocation.

use std::mem::{ManuallyDrop, MaybeUninit};

/// Calls the closure at the address with the target, or drops it if there is none.
type Consume<A, B> = unsafe fn(*const u8, Option<(&mut A, &mut B)>, &mut usize);

/// Closures that take `(&mut A, &mut B)`, each stored unaligned after its [`Consume`].
pub(crate) struct Queue<A, B> {
    bytes: Vec<MaybeUninit<u8>>,
    /// Where the first closure that has not been consumed starts.
    cursor: usize,
    entries: std::marker::PhantomData<Consume<A, B>>,
}

// The closures are `Send`, and a shared queue gives no access to them, so the automatic `Send` and
// `Sync` of the bytes are right.

impl<A, B> Default for Queue<A, B> {
    fn default() -> Self {
        Self { bytes: Vec::new(), cursor: 0, entries: std::marker::PhantomData }
    }
}

impl<A, B> Queue<A, B> {
    const HEADER: usize = size_of::<Consume<A, B>>();

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.cursor == self.bytes.len()
    }

    #[inline]
    pub(crate) fn push<F: FnOnce(&mut A, &mut B) + Send + 'static>(&mut self, closure: F) {
        let consume: Consume<A, B> = |stored, target, cursor| {
            // The cursor passes the closure before it runs, so a panic cannot consume it twice.
            *cursor += Self::HEADER + size_of::<F>();
            // SAFETY: `push` wrote an `F` here, and this is its only read.
            let closure = unsafe { stored.cast::<F>().read_unaligned() };
            if let Some((a, b)) = target {
                closure(a, b);
            }
        };
        let (len, size) = (self.bytes.len(), Self::HEADER + size_of::<F>());
        self.bytes.reserve(size);
        // SAFETY: there is room for both, and the bytes need no initialisation.
        unsafe {
            let entry = self.bytes.as_mut_ptr().add(len);
            entry.cast::<Consume<A, B>>().write_unaligned(consume);
            entry
                .add(Self::HEADER)
                .cast::<ManuallyDrop<F>>()
                .write_unaligned(ManuallyDrop::new(closure));
            self.bytes.set_len(len + size);
        }
    }

    /// Moves the closures of `other` to the end of this queue.
    pub(crate) fn append(&mut self, other: &mut Self) {
        self.bytes.extend_from_slice(&other.bytes[other.cursor..]);
        other.bytes.clear();
        other.cursor = 0;
    }

    /// Calls the first closure that is left, or drops it if there is no target.
    #[inline]
    pub(crate) fn consume_next(&mut self, target: Option<(&mut A, &mut B)>) {
        if self.is_empty() {
            return;
        }
        // SAFETY: the cursor is at an entry, whose header knows its closure's type.
        unsafe {
            let entry = self.bytes.as_ptr().add(self.cursor);
            let consume = entry.cast::<Consume<A, B>>().read_unaligned();
            consume(entry.add(Self::HEADER).cast(), target, &mut self.cursor);
        }
    }

    /// Calls each closure in order, or drops each if there is no target. After a panic, the rest
    /// are still queued.
    pub(crate) fn drain(&mut self, mut target: Option<(&mut A, &mut B)>) {
        while !self.is_empty() {
            self.consume_next(target.as_mut().map(|(a, b)| (&mut **a, &mut **b)));
        }
        self.bytes.clear();
        self.cursor = 0;
    }
}

impl<A, B> Drop for Queue<A, B> {
    fn drop(&mut self) {
        self.drain(None);
    }
}
