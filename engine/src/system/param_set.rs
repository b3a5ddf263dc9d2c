//! Parameters that conflict, taken in turn.

use super::access::{Access, Conflict};
use super::param::{Binder, Missing, Run, SystemParam};
use crate::error::WorldError;
use crate::world::World;

/// Two to four parameters that could not be used together, lent one at a time.
///
/// ```
/// # use retick::prelude::*;
/// # #[derive(Component)] struct Position(f32);
/// # #[derive(Component)] struct Camera;
/// fn follow(mut set: ParamSet<(Query<&Position>, Query<&mut Position, With<Camera>>)>) {
///     let sum: f32 = set.p0().iter().map(|position| position.0).sum();
///     set.p1().iter_mut().for_each(|camera| camera.0 = sum);
/// }
/// # Schedule::new().add("follow", follow).unwrap();
/// ```
pub struct ParamSet<'w, P: SystemParam> {
    kept: &'w mut P::Kept,
    run: Run<'w>,
}

macro_rules! set {
    ($($P:ident $i:tt $method:ident),*) => {
        impl<$($P: SystemParam),*> ParamSet<'_, ($($P,)*)> {
            $(
                #[doc = concat!("Lends the parameter at position ", stringify!($i), ".")]
                #[inline]
                pub fn $method(&mut self) -> $P::Item<'_> {
                    // SAFETY: the set holds each member's access, and is borrowed exclusively.
                    unsafe { $P::fetch(&mut self.kept.$i, self.run) }.expect("`fetch` found it")
                }
            )*
        }

        // SAFETY: it claims all that its members do, and lends one at a time.
        unsafe impl<$($P: SystemParam),*> SystemParam for ParamSet<'_, ($($P,)*)> {
            type Kept = ($($P::Kept,)*);
            type Item<'w> = ParamSet<'w, ($($P,)*)>;

            fn declare(access: &mut Access) -> Result<(), Conflict> {
                let outside = access.clone();
                $(
                    let mut member = Access::default();
                    $P::declare(&mut member)?;
                    access.claim_in_turn(&outside, member)?;
                )*
                Ok(())
            }
            fn bind(binder: &mut Binder<'_>) -> Result<Self::Kept, WorldError> {
                <($($P,)*)>::bind(binder)
            }
            #[inline]
            unsafe fn fetch<'w>(kept: &'w mut Self::Kept, run: Run<'w>) -> Result<Self::Item<'w>, Missing> {
                // SAFETY: the set holds each member's access, and each is dropped before the next
                // is fetched.
                $(drop(unsafe { $P::fetch(&mut kept.$i, run)? });)*
                Ok(ParamSet { kept, run })
            }
            #[inline]
            fn flush(kept: &mut Self::Kept, world: Option<&mut World>) {
                <($($P,)*)>::flush(kept, world);
            }
        }
    };
}

set!(A 0 p0, B 1 p1);
set!(A 0 p0, B 1 p1, C 2 p2);
set!(A 0 p0, B 1 p1, C 2 p2, D 3 p3);
