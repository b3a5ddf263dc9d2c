//! Every built-in scenario has one checksum, on any platform and however it is run.
//!
//! This is a target of its own, so that it alone can be built for another processor.

mod fights;

use retick_battle::crowd::VectorWidth;

fn check(threads: usize, width: VectorWidth) {
    let found = fights::checksums(threads, width);
    assert!(
        found.lines().eq(include_str!("checksums.txt").lines()),
        "the checksums are not the golden ones, but:\n{found}\nIf the rules were meant to change, \
         raise the `.version()` of each system that did, and run\n  \
         cargo run -q -p retick-battle --example golden > battle/tests/golden/checksums.txt"
    );
}

#[test]
fn the_checksums_hold_on_one_thread() {
    check(1, VectorWidth::Bits512);
}

#[test]
fn the_checksums_hold_on_two_threads() {
    check(2, VectorWidth::Bits512);
}

#[test]
fn the_checksums_hold_on_three_threads() {
    check(3, VectorWidth::Bits512);
}

#[test]
fn the_checksums_hold_on_eight_threads() {
    check(8, VectorWidth::Bits512);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_checksums_hold_with_vectors_of_256_bits() {
    check(1, VectorWidth::Bits256);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_checksums_hold_with_vectors_of_128_bits() {
    check(1, VectorWidth::Bits128);
}
