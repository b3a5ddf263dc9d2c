//! Systems: plain functions, whose parameters declare what they read and write.

#![allow(unsafe_code)]

mod access;
mod config;
mod events;
mod function;
mod look_back;
mod lookup;
mod param;
mod param_set;
mod values;
mod world_params;

pub use access::{Access, Conflict};
pub(crate) use access::{Claim, Subject};
pub(crate) use config::Work;
pub use config::{IntoSystem, System};
pub use events::{EventReader, EventWriter, Removed};
pub(crate) use function::{Body, BoxError, Failure};
pub(crate) use look_back::LookBack;
pub use lookup::Lookup;
pub(crate) use lookup::Written;
pub(crate) use param::Needs;
pub use param::{Binder, Missing, Run, SystemParam, kept};
pub use param_set::ParamSet;
pub use values::{Cache, CacheMut, Const, Local, Res, ResMut};
pub(crate) use world_params::claims;
