//! A list whose vacant places are reused.

/// Puts `value` in a vacant place of `items`, or at the end, and returns its index.
///
/// `vacant` gets room for every index, so that vacating one never allocates.
#[inline]
pub(super) fn insert<T>(items: &mut Vec<T>, vacant: &mut Vec<u32>, value: T) -> u32 {
    if let Some(index) = vacant.pop() {
        items[index as usize] = value;
        return index;
    }
    items.push(value);
    vacant.reserve(items.capacity());
    u32::try_from(items.len() - 1).expect("a history holds fewer than 2^32 columns")
}
