//! An archetype ECS in which time runs both ways.
//!
//! A [`World`] holds all that the future depends on, in columns that can be copied whole. A
//! [`Schedule`] steps it, on as many threads as help, to the same [`Checksum`] on all of them.
//!
//! ```
//! use retick::prelude::*;
//!
//! #[derive(Component)]
//! struct Height(f32);
//!
//! fn fall(mut bodies: Query<&mut Height>, time: Res<Time>) {
//!     bodies.par_for_each(|height| height.0 -= 6.0 * time.delta_seconds());
//! }
//!
//! let mut world = World::new();
//! let stone = world.spawn(Height(10.0));
//! let mut schedule = Schedule::new();
//! schedule.add("fall", fall)?;
//! schedule.step(&mut world)?;
//! assert_eq!(world.get::<Height>(stone).unwrap().0, 9.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`State`] for what a type can hold, and at [`SystemParam`] for what a system can take.
//! The crate `retick-rewind` records and restores worlds.

extern crate self as retick;

/// Calls a macro for tuples of up to 16 fields, with each field's type name and index.
macro_rules! for_each_tuple {
    ($call:ident) => {
        for_each_tuple!(@ $call [] T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9
            T10 10 T11 11 T12 12 T13 13 T14 14 T15 15);
    };
    (@ $call:ident [$($T:ident $i:tt)*] $($Next:ident $next:tt $($rest:tt)*)?) => {
        $call!($($T $i),*);
        for_each_tuple!(@next $call [$($T $i)*] $($Next $next $($rest)*)?);
    };
    (@next $call:ident [$($done:tt)*]) => {};
    (@next $call:ident [$($done:tt)*] $Next:ident $next:tt $($rest:tt)*) => {
        for_each_tuple!(@ $call [$($done)* $Next $next] $($rest)*);
    };
}

mod debug;
mod describe;
pub mod dynamic;
mod entity;
mod error;
mod executor;
mod file;
mod fixed_step;
mod hash;
mod nearest;
mod platform;
mod query;
mod random;
mod rules;
mod save;
mod schedule;
mod side_table;
mod store;
mod system;
mod text;
mod tick;
mod time;
mod world;

pub use retick_derive::{Bundle, Component, Constant, Event, Resource, State, SystemParam};

pub use crate::describe::{
    Component, Constant, Description, Event, Field, Mut, Resource, Shape, State, Value, ValueError,
    Variant, relinked,
};
pub use crate::entity::{Birth, Entity};
pub use crate::error::WorldError;
pub use crate::executor::{Sinks, Workers};
pub use crate::file::{check_writable, is_stream, write_file};
pub use crate::fixed_step::FixedStep;
pub use crate::hash::digest;
pub use crate::query::{
    Added, Changed, Filter, Has, Iter, Or, Query, QueryData, QueryVersion, ReadOnlyData, Slices,
    With, Without,
};
pub use crate::random::{Random, Rng};
pub use crate::rules::Rules;
pub use crate::save::{
    Difference, DifferenceKind, NewComponents, OldComponent, OldComponents, RowName, RowNames,
    SaveError, SaveInfo, Selection, diff, read_save, write_save,
};
pub use crate::schedule::{Diagram, Schedule, ScheduleError, StepError, Stepper, SystemInfo};
pub use crate::side_table::{Changes, SideTable};
pub use crate::store::{Bundle, Disabled};
pub use crate::system::{
    Cache, CacheMut, Const, EventReader, EventWriter, IntoSystem, Local, Lookup, ParamSet, Removed,
    Res, ResMut, System, SystemParam,
};
pub use crate::text::{Escaped, is_unprintable, nearest, printable};
pub use crate::tick::{Tick, Ticks};
pub use crate::time::Time;
pub use crate::world::{
    CachedQuery, Checksum, Children, Commands, Load, NanField, Parent, Spawned, Target, World,
};

/// What most programs need.
pub mod prelude {
    pub use crate::{
        Added, Bundle, Cache, CacheMut, CachedQuery, Changed, Children, Commands, Component, Const,
        Constant, Disabled, Entity, Event, EventReader, EventWriter, FixedStep, Has, IntoSystem,
        Local, Or, ParamSet, Parent, Query, Random, Removed, Res, ResMut, Resource, Schedule,
        SideTable, State, SystemParam, Tick, Ticks, Time, With, Without, Workers, World,
    };
}

/// What the derives and Retick's other crates use. It is not promised, and changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::describe::{
        Angle, ByRow, Codec, ComponentType, DecodeError, Link, Managed, Reader, RowNumber, Serde,
        Sink, Tracked, Tracking, Untracked, digest_of, field, generic_name, put_row, put_tag,
        referring, variant, without_recursion,
    };
    pub use crate::executor::{Fork, Lend};
    pub use crate::file::{destination, draft, open_stream};
    pub use crate::platform::{AtomicWriteFile, Instant};
    pub use crate::store::{
        ColumnCopy, ColumnKey, ColumnVersion, ColumnView, Contents, SavedColumn, Supplier, Visitor,
    };
    pub use crate::world::{
        blank_world, copy_entities, evict_entities, family_of, insert_by_name, remap_entities,
    };

    pub use crate::system::{Access, Binder, Conflict, Missing, Run, kept};
    pub use crate::world::{Checksummer, Identifier, Part, blend_worlds};
    pub use crate::world::{Divergence, Header, find_unstable};
}
