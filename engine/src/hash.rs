//! The hash functions whose results are part of stored formats and of the simulation.

/// The 64-bit XXH3 hash of `bytes`, for writing [`Constant::digest`](crate::Constant::digest).
#[inline]
pub fn digest(bytes: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytes)
}

/// 2^64 divided by the golden ratio: odd, with its bits well spread.
pub(crate) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The SplitMix64 finaliser: a bijection in which each input bit affects each output bit.
#[inline]
pub(crate) const fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// Folds `word` into a running hash. The order of the words matters.
#[inline]
pub(crate) const fn fold(hash: u64, word: u64) -> u64 {
    mix(hash.wrapping_add(GOLDEN) ^ word)
}
