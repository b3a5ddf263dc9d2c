//! A type, as the store knows it at run time.

use std::alloc::Layout;
use std::any::{TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::links::Relinker;
use super::shape::Shape;
use super::state::{State, encode_slice};
use super::tracking::TrackingKind;
use super::wire::{DecodeError, Reader};

/// What a world knows of a type: its name, its fields and how to copy it.
#[derive(Clone)]
pub struct Description {
    pub(crate) name: String,
    pub(crate) former_names: &'static [&'static str],
    pub(crate) version: u32,
    pub(crate) shape: Shape,
    /// The Rust type and its path, unless the type was defined at run time.
    pub(crate) rust: Option<(TypeId, &'static str)>,
    pub(crate) layout: Layout,
    /// Whether memcpy copies it.
    pub(crate) plain: bool,
    /// Whether its memory is its canonical bytes.
    pub(crate) packed: bool,
    pub(crate) needs_drop: bool,
    pub(crate) tracking: TrackingKind,
    pub(crate) ops: Arc<dyn Ops>,
}

impl Description {
    pub(crate) fn of<T: State>() -> Self {
        Self {
            name: T::stable_name(),
            former_names: T::FORMER_NAMES,
            version: T::VERSION,
            shape: T::shape(),
            rust: Some((TypeId::of::<T>(), type_name::<T>())),
            layout: Layout::new::<T>(),
            plain: T::PLAIN,
            packed: T::PACKED,
            needs_drop: std::mem::needs_drop::<T>(),
            tracking: TrackingKind::Untracked,
            ops: Arc::new(Typed::<T>(PhantomData)),
        }
    }

    /// The type's stable name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type's fields.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    #[inline]
    pub(crate) fn is<T: 'static>(&self) -> bool {
        self.rust.is_some_and(|(id, _)| id == TypeId::of::<T>())
    }

    /// Whether the two are one type, so that a value of either is a value of the other.
    pub(crate) fn same_type(&self, other: &Self) -> bool {
        match (self.rust, other.rust) {
            (Some((ours, _)), Some((theirs, _))) => ours == theirs,
            (None, None) => {
                self.name == other.name
                    && self.shape == other.shape
                    && self.ops.same_as(&*other.ops)
            }
            _ => false,
        }
    }

    /// Where the type was defined, for error messages.
    pub(crate) fn origin(&self) -> String {
        self.rust.map_or("a type defined at run time", |(_, path)| path).to_owned()
    }
}

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Description").field("name", &self.name).field("shape", &self.shape).finish()
    }
}

/// Operations on runs of values whose type is known only at run time.
///
/// Callers pass pointers that are aligned and valid for `count` values of the described type, which
/// are initialised unless the method says otherwise, and which do not overlap.
pub(crate) trait Ops: std::any::Any + Send + Sync {
    unsafe fn destroy(&self, values: *mut u8, count: usize);
    /// Initialises `to`. A panic leaks what was written.
    unsafe fn copy(&self, from: *const u8, to: *mut u8, count: usize);
    /// Overwrites `to`, which stays initialised even on a panic.
    unsafe fn copy_over(&self, from: *const u8, to: *mut u8, count: usize);
    unsafe fn encode(&self, values: *const u8, count: usize, out: &mut Vec<u8>);
    /// Initialises one value, if it succeeds.
    unsafe fn decode(&self, reader: &mut Reader<'_>, to: *mut u8) -> Result<(), DecodeError>;
    unsafe fn blend(&self, values: *mut u8, toward: *const u8, count: usize, share: f32);
    unsafe fn heap_bytes(&self, values: *const u8, count: usize) -> usize;
    unsafe fn first_nan(&self, values: *const u8, count: usize) -> Option<usize>;

    /// Encodes values link by link. A type defined at run time writes nothing: its shape tells all.
    unsafe fn relink(&self, _values: *const u8, _count: usize, _sink: &mut Relinker<'_>) {}

    /// Whether `other` treats memory as this does. Only types defined at run time need it.
    fn same_as(&self, _other: &dyn Ops) -> bool {
        false
    }
}

struct Typed<T>(PhantomData<fn(T)>);

impl<T> Typed<T> {
    unsafe fn slice<'a>(values: *const u8, count: usize) -> &'a [T] {
        // SAFETY: `values` points to `count` initialised values of `T`, as `Ops` requires.
        unsafe { std::slice::from_raw_parts(values.cast(), count) }
    }

    unsafe fn pairs<'a>(
        to: *mut u8,
        from: *const u8,
        count: usize,
    ) -> impl Iterator<Item = (&'a mut T, &'a T)>
    where
        T: 'a,
    {
        // SAFETY: both point to `count` initialised values of `T`, and they do not overlap.
        unsafe {
            std::slice::from_raw_parts_mut(to.cast(), count)
                .iter_mut()
                .zip(Self::slice(from, count))
        }
    }
}

impl<T: State> Ops for Typed<T> {
    unsafe fn destroy(&self, values: *mut u8, count: usize) {
        // SAFETY: the `count` values are initialised, and their owner gives them up.
        unsafe { std::ptr::slice_from_raw_parts_mut(values.cast::<T>(), count).drop_in_place() }
    }

    unsafe fn copy(&self, from: *const u8, to: *mut u8, count: usize) {
        // SAFETY: `from` holds `count` values and `to` has room for them. A plain value is
        // copied by its bytes.
        unsafe {
            if T::PLAIN {
                return from.cast::<T>().copy_to_nonoverlapping(to.cast(), count);
            }
            for (index, value) in Self::slice(from, count).iter().enumerate() {
                to.cast::<T>().add(index).write(T::copy(value));
            }
        }
    }

    unsafe fn copy_over(&self, from: *const u8, to: *mut u8, count: usize) {
        // SAFETY: both point to `count` initialised values of `T`, and they do not overlap.
        unsafe { Self::pairs(to, from, count) }.for_each(|(to, from)| T::copy_from(to, from));
    }

    unsafe fn encode(&self, values: *const u8, count: usize, out: &mut Vec<u8>) {
        // SAFETY: `values` points to `count` initialised values of `T`.
        encode_slice(unsafe { Self::slice(values, count) }, out);
    }

    unsafe fn relink(&self, values: *const u8, count: usize, sink: &mut Relinker<'_>) {
        // SAFETY: by the contract of `Ops`, `values` points to `count` initialised values of `T`.
        encode_slice(unsafe { Self::slice(values, count) }, sink);
    }

    unsafe fn decode(&self, reader: &mut Reader<'_>, to: *mut u8) -> Result<(), DecodeError> {
        // SAFETY: `to` is aligned and has room for a `T`.
        T::decode(reader).map(|value| unsafe { to.cast::<T>().write(value) })
    }

    unsafe fn blend(&self, values: *mut u8, toward: *const u8, count: usize, share: f32) {
        // SAFETY: both point to `count` initialised values of `T`, and they do not overlap.
        let pairs = unsafe { Self::pairs(values, toward, count) };
        pairs.for_each(|(value, toward)| T::blend(value, toward, share));
    }

    unsafe fn heap_bytes(&self, values: *const u8, count: usize) -> usize {
        // SAFETY: `values` points to `count` initialised values of `T`.
        unsafe { Self::slice(values, count) }.iter().map(T::heap_bytes).sum()
    }

    unsafe fn first_nan(&self, values: *const u8, count: usize) -> Option<usize> {
        // SAFETY: `values` points to `count` initialised values of `T`.
        unsafe { Self::slice(values, count) }.iter().position(T::has_nan)
    }
}
