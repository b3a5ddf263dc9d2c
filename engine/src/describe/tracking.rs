//! What `&mut T` yields, according to whether `T` tracks changes by row.

use std::fmt;
use std::ops::{Deref, DerefMut};

/// When a tracked component was added to an entity and last written, as moments within ticks.
///
/// These live in a column of their own beside the component's, so that snapshots, checksums and
/// saves treat them like any other state.
#[derive(Clone, Copy, Debug, retick_derive::State)]
#[retick(name = "retick::RowChanges")]
#[repr(C)]
pub struct RowChanges {
    pub(crate) added: u64,
    pub(crate) changed: u64,
}

/// The run-time form of a [`Tracking`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named after the types")]
pub enum TrackingKind {
    Untracked,
    ByRow,
    Managed,
}

mod sealed {
    pub trait Sealed {}
}

/// How a component is lent for writing.
pub trait Tracking: sealed::Sealed + 'static {
    /// Which implementation this is.
    const KIND: TrackingKind;
    /// A value, lent for writing.
    type Mut<'w, T: 'static>: Deref<Target = T>;
    /// A run of values, lent for writing.
    type Slice<'w, T: 'static>;

    /// # Safety
    /// Under [`ByRow`], `changes` is valid and unaliased for `'w`.
    unsafe fn lend<'w, T: 'static>(
        value: &'w mut T,
        changes: *mut RowChanges,
        now: u64,
    ) -> Self::Mut<'w, T>;

    /// Lends `values`. The caller stamps them.
    fn lend_slice<T: 'static>(values: &mut [T]) -> Self::Slice<'_, T>;
}

/// The default: `&mut T` is a plain `&mut T`.
#[derive(Debug)]
pub struct Untracked;

/// `#[retick(track)]`: `&mut T` is a [`Mut`].
#[derive(Debug)]
pub struct ByRow;

/// Only the world writes it: `&mut T` is a `&T`.
#[derive(Debug)]
pub struct Managed;

macro_rules! tracking {
    ($kind:ident, $Mut:ty, $Slice:ty, |$value:pat_param, $changes:pat_param, $now:pat_param| $lend:expr) => {
        impl sealed::Sealed for $kind {}
        impl Tracking for $kind {
            const KIND: TrackingKind = TrackingKind::$kind;
            type Mut<'w, T: 'static> = $Mut;
            type Slice<'w, T: 'static> = $Slice;

            #[inline]
            unsafe fn lend<'w, T: 'static>(
                $value: &'w mut T,
                $changes: *mut RowChanges,
                $now: u64,
            ) -> Self::Mut<'w, T> {
                $lend
            }
            #[inline]
            fn lend_slice<T: 'static>(values: &mut [T]) -> Self::Slice<'_, T> {
                values
            }
        }
    };
}

tracking!(Untracked, &'w mut T, &'w mut [T], |value, _, _| value);
tracking!(Managed, &'w T, &'w [T], |value, _, _| value);
tracking!(ByRow, Mut<'w, T>, &'w mut [T], |value, changes, now| {
    // SAFETY: `changes` is the row's own, and is valid and unaliased for `'w`.
    Mut { value, changed: unsafe { &mut (*changes).changed }, now }
});

/// A tracked component, lent for writing. Reaching through it mutably marks the row as changed.
pub struct Mut<'w, T> {
    value: &'w mut T,
    changed: &'w mut u64,
    now: u64,
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Mut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        *self.changed = self.now;
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// The [`Tracking`] of a component that knows when its rows changed.
#[diagnostic::on_unimplemented(
    message = "this component does not track its changes",
    note = "add `#[retick(track)]` to it, to use `Added`, `Changed` and `Removed`"
)]
pub trait Tracked: Tracking {}

impl Tracked for ByRow {}
