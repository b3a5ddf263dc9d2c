//! The trait that the derives implement.

use super::shape::Shape;
use super::wire::{DecodeError, Reader, Sink};

/// A type that can be part of a world's state. Derive it; do not implement it by hand.
///
/// `#[derive(Component)]`, `Resource`, `Event` and `Constant` each implement it too, so
/// `#[derive(State)]` is for types that are only nested in others.
///
/// | A field can be | A snapshot copies it |
/// |---|---|
/// | `bool`, `char`, integers of 8 to 64 bits, `f32`, `f64`, [`Entity`](crate::Entity), glam types | by memcpy |
/// | `Option`, arrays, tuples, and derived structs and enums | by memcpy if all that they hold is |
/// | `String`, `Box`, `Vec`, `VecDeque`, `SmallVec`, `BTreeMap`, `BTreeSet` | item by item |
/// | any `Clone + Serialize + DeserializeOwned` type, marked `#[retick(serde)]` | by `Clone` |
///
/// | `#[retick(...)]` | On | Meaning |
/// |---|---|---|
/// | `name = "..."` | a type | Its stable name, in place of its identifier |
/// | `track` | a component | Rows remember when they changed, for [`Added`](crate::Added), [`Changed`](crate::Changed) and [`Removed`](crate::Removed) |
/// | `version = 2` | a type | The version that saves record, from 1 |
/// | `blend = path` | a type | Its own `fn(&mut Self, toward: &Self, share: f32)` for playback |
/// | `crate = path` | a type | Where to find this crate, if it is renamed or re-exported |
/// | `was = "..."` | a type, variant or field | A former name, under which saves may hold it |
/// | `default`, `default = value` | a field | Its value when a save lacks it |
/// | `angle` | an `f32` field | Radians, blended by the short way |
/// | `refers_to = "..."` | a `u8`, `u16` or `u32` field | The number of a row of that table, which a load [matches by id](crate::World::name_rows) |
/// | `refers_if = path` | a type | Its own `fn(&Self) -> bool`. While that is false, the row numbers in it are placeholders, which a load leaves alone |
/// | `serde` | a field | A foreign type. You promise that its clones are independent and its encoding is deterministic |
///
/// # Safety
/// `PLAIN` promises that a bitwise copy is an independent, valid value. `PACKED` promises that as
/// well, and that every byte of a value is initialised.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a world's state",
    label = "not `State`",
    note = "for a type of your own, add `#[derive(State)]`",
    note = "for a foreign type that holds no hash map or hash set, mark the field `#[retick(serde)]`",
    note = "replace `usize` with `u32` or `u64`, and `HashMap` or `HashSet` with `BTreeMap` or `BTreeSet`",
    note = "replace a reference, pointer, `Rc` or `Arc` with an `Entity` or an id, and a `Cell` or lock with what it holds"
)]
pub unsafe trait State: Sized + Send + Sync + 'static {
    /// Whether memcpy copies it.
    #[doc(hidden)]
    const PLAIN: bool;
    /// Whether its memory is its canonical bytes.
    #[doc(hidden)]
    const PACKED: bool;
    #[doc(hidden)]
    const VERSION: u32 = 1;
    #[doc(hidden)]
    const FORMER_NAMES: &'static [&'static str] = &[];

    /// The name under which the type is ordered, hashed and saved.
    fn stable_name() -> String;

    /// The type's fields, all the way down.
    fn shape() -> Shape;

    /// An independent copy of `value`.
    fn copy(value: &Self) -> Self;

    /// Makes `value` a copy of `source`, reusing its allocations.
    #[inline]
    fn copy_from(value: &mut Self, source: &Self) {
        *value = Self::copy(source);
    }

    /// Moves the floats in `value` by `share` of the way to those in `toward`. All else stays.
    #[inline]
    fn blend(value: &mut Self, toward: &Self, share: f32) {
        let _ = (value, toward, share);
    }

    #[doc(hidden)]
    fn encode<S: Sink>(value: &Self, sink: &mut S);

    #[doc(hidden)]
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError>;

    /// About how many bytes a copy of `value` holds on the heap.
    #[doc(hidden)]
    #[inline]
    fn heap_bytes(_value: &Self) -> usize {
        0
    }

    #[doc(hidden)]
    #[inline]
    fn has_nan(_value: &Self) -> bool {
        false
    }
}

/// Writes the canonical bytes of `values`, at once if memory already holds them.
#[inline]
pub(crate) fn encode_slice<T: State, S: Sink>(values: &[T], sink: &mut S) {
    if T::PACKED && !S::SEES_LINKS {
        // SAFETY: `PACKED` promises that every byte is initialised.
        sink.put(unsafe {
            std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values))
        });
    } else {
        values.iter().for_each(|value| T::encode(value, sink));
    }
}

pub(crate) fn to_bytes<T: State>(value: &T) -> Vec<u8> {
    let mut bytes = Vec::new();
    T::encode(value, &mut bytes);
    bytes
}

/// `Bare<First, Second>`, or `Bare` if there are no arguments.
pub fn generic_name(bare: &str, arguments: &[String]) -> String {
    if arguments.is_empty() {
        return bare.to_owned();
    }
    // A `char` argument can be `#`, which marks the store's own names.
    format!("{bare}<{}>", arguments.join(", ").replace('#', r"\u{23}"))
}
