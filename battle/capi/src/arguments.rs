//! Turning what C passes into what safe code can use. None of it can panic.

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::time::Duration;

use retick::Entity;
use retick_battle::math::Vec2;

use crate::components::{RetickEntity, RetickVec2};
use crate::status::{Failure, Outcome, RETICK_ERROR_NAME, RETICK_ERROR_NULL, RETICK_ERROR_STALE};

/// No struct will grow past this, so a larger `size` was never set.
const LARGEST_STRUCT: usize = 4096;

pub(crate) fn null(name: &str) -> Failure {
    Failure::new(RETICK_ERROR_NULL, format!("`{name}` is null"))
}

/// # Safety
/// `text` is null, or ends in a NUL and outlives `'a`.
pub(crate) unsafe fn optional_text<'a>(
    text: *const c_char,
    name: &str,
) -> Outcome<Option<&'a str>> {
    // SAFETY: `text` is not null here, so the caller promises that it ends in a NUL and outlives
    // `'a`.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str()).transpose();
    text.map_err(|_| Failure::new(RETICK_ERROR_NAME, format!("`{name}` is not UTF-8")))
}

/// # Safety
/// As for [`optional_text`].
pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    // SAFETY: the caller promises that `text` is null, or ends in a NUL and outlives `'a`.
    unsafe { optional_text(text, name) }?.ok_or_else(|| null(name))
}

/// An array, which may be null if it is empty.
///
/// # Safety
/// `first` is null, or starts `count` items that outlive `'a`.
pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(null(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(Failure::argument(format!("`{name}` cannot be {count} long")))
        }
        // SAFETY: `first` is not null, so the caller promises `count` items that outlive `'a`. The
        // arm above keeps their size within `isize::MAX`.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// # Safety
/// As for [`items`].
pub(crate) unsafe fn bytes<'a>(first: *const c_void, size: usize, name: &str) -> Outcome<&'a [u8]> {
    // SAFETY: the caller promises that `first` is null, or starts `size` bytes that outlive `'a`.
    unsafe { items(first.cast(), size, name) }
}

pub(crate) fn entity(bits: RetickEntity) -> Outcome<Entity> {
    Entity::from_bits(bits)
        .ok_or_else(|| Failure::new(RETICK_ERROR_STALE, format!("{bits} is not an entity")))
}

/// A number that must fit a narrower type.
pub(crate) fn narrow<T: TryFrom<u32>>(number: u32, name: &str) -> Outcome<T> {
    T::try_from(number).map_err(|_| Failure::argument(format!("`{name}` cannot be {number}")))
}

/// A field that a later level may give a meaning.
pub(crate) fn unused(number: u32, name: &str) -> Outcome {
    if number != 0 {
        return Err(Failure::argument(format!("`{name}` must be 0, not {number}")));
    }
    Ok(())
}

/// Refuses bits other than the `known` ones, whose names start with `prefix`.
pub(crate) fn known_bits(bits: u32, known: u32, prefix: &str) -> Outcome {
    if bits & !known != 0 {
        return Err(Failure::unknown(bits, prefix));
    }
    Ok(())
}

/// The sum of the flags that are set.
pub(crate) fn bits_of(flags: impl IntoIterator<Item = (u32, bool)>) -> u32 {
    flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).sum()
}

pub(crate) fn finite(number: f32, name: &str) -> Outcome<f32> {
    (number.is_finite().then_some(number))
        .ok_or_else(|| Failure::argument(format!("`{name}` must be finite, not {number}")))
}

impl RetickVec2 {
    pub(crate) fn checked(self, name: &str) -> Outcome<Vec2> {
        Ok(Vec2::new(finite(self.x, name)?, finite(self.y, name)?))
    }
}

pub(crate) fn duration(seconds: f32, name: &str) -> Outcome<Duration> {
    Duration::try_from_secs_f32(seconds)
        .map_err(|_| Failure::argument(format!("`{name}` cannot be {seconds} seconds")))
}

/// Where a result goes. It is checked before the call does anything, and written only on success.
pub(crate) struct Out<'a, T>(NonNull<T>, PhantomData<&'a mut T>);

impl<T> Out<'_, T> {
    /// # Safety
    /// `place` is null, or can be written for as long as this lives.
    pub(crate) unsafe fn new(place: *mut T, name: &str) -> Outcome<Self> {
        NonNull::new(place).map(|place| Self(place, PhantomData)).ok_or_else(|| null(name))
    }

    /// For a result that the caller may do without.
    ///
    /// # Safety
    /// As for [`new`](Self::new).
    pub(crate) unsafe fn optional(place: *mut T) -> impl FnOnce(T) {
        move |value| NonNull::new(place).map_or((), |place| Self(place, PhantomData).set(value))
    }

    pub(crate) fn set(self, value: T) {
        // SAFETY: the place is not null, so whoever made this `Out` promised that it is writable.
        unsafe { self.0.write(value) }
    }
}

/// A struct that can grow: a caller built with an older header passes less of it.
///
/// # Safety
/// It is `repr(C)` and starts with its `size`, any bytes are a value, and it ends in no padding, in
/// which a later field would find junk.
pub(crate) unsafe trait Growing: Copy {
    /// Its size at the API level that brought it. Spell the number out when a field is added.
    const FIRST_SIZE: usize = size_of::<Self>();

    fn zeroed() -> Self {
        // SAFETY: a `Growing` type promises that any bytes are a value, so zeroes are one.
        unsafe { std::mem::zeroed() }
    }
}

/// # Safety
/// `whole` is null, or starts with its size.
unsafe fn stated_size<T: Growing>(whole: *const T, name: &str) -> Outcome<usize> {
    // SAFETY: the caller promises that `whole` is null or starts with its size, a `usize`.
    let size = *unsafe { whole.cast::<usize>().as_ref() }.ok_or_else(|| null(name))?;
    if !(T::FIRST_SIZE..=LARGEST_STRUCT).contains(&size) {
        return Err(Failure::argument(format!(
            "`{name}->size` is {size}; set it to `sizeof *{name}`"
        )));
    }
    Ok(size)
}

/// Reads a struct. Fields that the caller lacks are 0, and any that this library lacks must be.
///
/// # Safety
/// `whole` is null, or is as large as its `size` says.
pub(crate) unsafe fn given<T: Growing>(whole: *const T, name: &str) -> Outcome<T> {
    // SAFETY: `stated_size` refuses null, and the caller promises `size` bytes at `whole`. `known`
    // fits both structs, and any bytes are a `Growing` value.
    unsafe {
        let (size, mut value) = (stated_size(whole, name)?, T::zeroed());
        let known = size.min(size_of::<T>());
        (&raw mut value).cast::<u8>().copy_from_nonoverlapping(whole.cast(), known);
        if items(whole.cast::<u8>().add(known), size - known, name)?.iter().any(|&byte| byte != 0) {
            return Err(Failure::argument(format!(
                "`{name}` sets a field that is newer than this library"
            )));
        }
        Ok(value)
    }
}

/// A struct of the caller's to fill.
pub(crate) struct Blank<'a, T>(Out<'a, T>, usize);

impl<T: Growing> Blank<'_, T> {
    /// # Safety
    /// `whole` is null, or is as large as its `size` says and can be written while this lives.
    pub(crate) unsafe fn new(whole: *mut T, name: &str) -> Outcome<Self> {
        // SAFETY: the caller promises that `whole` is null, or starts with its size and is writable
        // while this lives.
        unsafe { Ok(Self(Out::new(whole, name)?, stated_size(whole, name)?)) }
    }

    /// Writes the fields that the caller has, but for `size`, and zeroes any that are newer.
    pub(crate) fn fill(self, value: T) {
        let (Self(Out(place, _), size), skipped) = (self, size_of::<usize>());
        let (place, known) = (place.cast::<u8>().as_ptr(), size.min(size_of::<T>()));
        // SAFETY: `new`'s caller promised `size` writable bytes. `known` fits both structs, and
        // covers the `size` field because `stated_size` refused less than `FIRST_SIZE`.
        unsafe {
            let fields = (&raw const value).cast::<u8>().add(skipped);
            place.add(skipped).copy_from_nonoverlapping(fields, known - skipped);
            place.add(known).write_bytes(0, size - known);
        }
    }
}

/// An array of the caller's, and where to say how long it would have to be.
pub(crate) struct List<'a, T> {
    first: *mut T,
    capacity: usize,
    count: Out<'a, usize>,
}

impl<T> List<'_, T> {
    /// # Safety
    /// While this lives, `first` is null or has room for `capacity` items, and `count` is null or
    /// can be written.
    pub(crate) unsafe fn new(
        (first, capacity, count): (*mut T, usize, *mut usize),
        name: &str,
    ) -> Outcome<Self> {
        if first.is_null() && capacity > 0 {
            return Err(null(name));
        }
        // SAFETY: `count` is null or writable.
        Ok(Self { first, capacity, count: unsafe { Out::new(count, "count") }? })
    }

    /// Writes the items that fit, and counts them all.
    pub(crate) fn fill(self, items: impl IntoIterator<Item = T>) {
        let mut count = 0;
        for item in items {
            if count < self.capacity {
                // SAFETY: the array has room for `capacity` items.
                unsafe { self.first.add(count).write(item) };
            }
            count += 1;
        }
        self.count.set(count);
    }
}
