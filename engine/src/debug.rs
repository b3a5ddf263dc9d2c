//! `Debug` for the public types whose fields are pointers, closures or buffers.
//!
//! None shows what depends on threads or timing, since a system could put that text in the state.

use std::any::type_name;
use std::fmt::{Debug, Formatter, Result};

use crate::describe::Event;
use crate::dynamic::{Declaration, Params, View};
use crate::executor::Workers;
use crate::query::{Filter, Iter, Query, QueryData, Slices};
use crate::schedule::{Stepper, SystemInfo};
use crate::side_table::SideTable;
use crate::system::{EventReader, EventWriter, ParamSet, Removed, System, SystemParam};
use crate::world::{CachedQuery, Commands};

/// Shows a type's name, and the names of its arguments.
macro_rules! by_name {
    ($($Name:ident $(<$($life:lifetime)? $(,)? $($T:ident: $Bound:ident),*>)?;)*) => {$(
        impl$(<$($T: $Bound),*>)? Debug for $Name$(<$($life,)? $($T),*>)? {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                f.debug_tuple(stringify!($Name))
                    $($(.field(&format_args!("{}", type_name::<$T>())))*)?
                    .finish_non_exhaustive()
            }
        }
    )*};
}

by_name! {
    CachedQuery<D: QueryData, F: Filter>;
    Commands<'_>;
    Declaration;
    EventWriter<'_, E: Event>;
    Iter<'_, D: QueryData, F: Filter>;
    ParamSet<'_, P: SystemParam>;
    Params<'_>;
    Query<'_, D: QueryData, F: Filter>;
    Slices<'_, D: QueryData, F: Filter>;
    System;
    View<'_>;
    Workers<'_>;
}

impl<E: Debug> Debug for EventReader<'_, E> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        (**self).fmt(f)
    }
}

impl<C> Debug for Removed<'_, C> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        (**self).fmt(f)
    }
}

impl<T: Debug> Debug for SideTable<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl Debug for Stepper<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_struct("Stepper").field("world", self.world()).finish_non_exhaustive()
    }
}

impl Debug for SystemInfo<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        (f.debug_struct("SystemInfo").field("name", &self.name()).field("stage", &self.stage()))
            .field("is_enabled", &self.is_enabled())
            .finish_non_exhaustive()
    }
}
