//! The components and the arithmetic that every side shares.

use std::mem::swap;
use std::sync::LazyLock;

pub(super) const COUNT: usize = 10_000;
pub(super) const THREADS: usize = 2;
/// How often a workload that takes a fraction of a microsecond is repeated within one timing.
pub(super) const REPEATS: usize = 100;

macro_rules! components {
    ($($Name:ident($Field:ty);)*) => {$(
        #[derive(retick::Component, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[cfg_attr(feature = "peers", derive(bevy_ecs::component::Component, shipyard::Component))]
        #[cfg_attr(feature = "peers", derive(flecs_ecs::macros::Component))]
        #[repr(transparent)]
        pub(super) struct $Name(pub(super) $Field);
    )*};
}

components! {
    Transform([f32; 16]);
    Position([f32; 3]);
    Rotation([f32; 3]);
    Velocity([f32; 3]);
    A(f32);
    B(f32);
    C(f32);
    D(f32);
    E(f32);
}

/// One of many components that only set archetypes apart.
#[derive(retick::Component, Clone, Copy)]
#[cfg_attr(feature = "peers", derive(bevy_ecs::component::Component, shipyard::Component))]
#[cfg_attr(feature = "peers", derive(flecs_ecs::macros::Component))]
pub(super) struct Kind<const N: u8>(pub(super) f32);

/// Evaluates the expression 26 times, with `$N` as a constant from 0 to 25.
macro_rules! for_each_kind {
    ($N:ident => $body:expr) => {
        for_each_kind!(@ $N $body; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
    };
    (@ $N:ident $body:expr; $($number:literal)*) => {{$({
        const $N: u8 = $number;
        $body;
    })*}};
}
pub(super) use for_each_kind;

pub(super) type Body = (Transform, Position, Rotation, Velocity);

#[inline]
pub(super) fn body(index: usize) -> Body {
    let x = index as i32 as f32;
    (
        Transform([1.0; 16]),
        Position([x, 0.0, 0.0]),
        Rotation([0.0, 1.0, 0.0]),
        Velocity([1.0, 2.0, 3.0]),
    )
}

#[inline]
pub(super) fn bodies() -> impl ExactSizeIterator<Item = Body> {
    (0..COUNT).map(body)
}

#[inline]
pub(super) fn advance(position: &mut Position, velocity: &Velocity) {
    (0..3).for_each(|axis| position.0[axis] += velocity.0[axis]);
}

/// Trades two values, and marks the trade so that the summary shows how many there were.
#[inline]
pub(super) fn trade(first: &mut f32, second: &mut f32) {
    swap(first, second);
    *first += 1.0;
}

/// About a tenth of a microsecond of arithmetic. The number of rounds comes from the data, so that
/// no side gains by having several entities' work vectorised.
#[inline]
pub(super) fn toil(transform: &Transform, position: &mut Position) {
    let step = |value: f32, entry: &f32| (value * value + entry).sqrt() * 0.99;
    position.0[0] = (0..2 * transform.0[0] as u32)
        .fold(position.0[0], |value, _| transform.0.iter().fold(value, step))
        + 1.0;
}

/// A summary of floats that does not depend on their order.
pub(super) fn summary(values: impl Iterator<Item = f32>) -> u64 {
    values.map(|value| u64::from(value.to_bits()) + 1).sum()
}

/// The items in a fixed, scattered order.
pub(super) fn scattered<T: Copy>(items: &[T]) -> Vec<T> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|index| twox_hash::XxHash3_64::oneshot(&index.to_le_bytes()));
    order.into_iter().map(|index| items[index]).collect()
}

pub(super) fn new_pool() -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(THREADS).build().expect("two threads can start")
}

/// The threads of the sides that have none of their own.
pub(super) static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(new_pool);
