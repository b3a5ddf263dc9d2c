//! The components that Retick and bevy_ggrs share.

// The derive below must name the bevy_ecs that bevy_ggrs is built on, and not the newer one.
#[cfg(feature = "peers")]
use bevy::ecs as bevy_ecs;

/// One of the 8 components that every entity has.
#[derive(retick::Component, Clone, Copy)]
#[cfg_attr(feature = "peers", derive(bevy::prelude::Component))]
pub(super) struct Data<const N: u8>(pub(super) [u32; 5]);

/// An entity has the tag for each bit that is set in the number of its archetype.
#[derive(retick::Component, Clone, Copy)]
#[cfg_attr(feature = "peers", derive(bevy::prelude::Component))]
pub(super) struct Tag<const BIT: u8>;

pub(super) type Row = (Data<0>, Data<1>, Data<2>, Data<3>, Data<4>, Data<5>, Data<6>, Data<7>);

pub(super) fn row(tick: u32) -> Row {
    let v = [tick; 5];
    (Data(v), Data(v), Data(v), Data(v), Data(v), Data(v), Data(v), Data(v))
}

/// Evaluates the expression with `$N` as each of the constants.
macro_rules! for_each {
    ($N:ident in [$($number:literal),*] => $body:expr) => {{$({
        const $N: u8 = $number;
        $body;
    })*}};
}
pub(super) use for_each;
