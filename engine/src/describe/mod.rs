//! One description per type, which serves snapshots, the checksum, saves and the inspector.

#![allow(unsafe_code)]

mod codec;
mod collections;
mod description;
#[cfg(any(feature = "glam030", feature = "glam032", feature = "glam033", feature = "glam034"))]
mod glam;
mod inline;
mod instance;
mod layout;
mod links;
mod roles;
mod scalars;
mod shape;
mod state;
mod trace;
mod tracking;
mod value;
mod walk;
mod wire;

pub use codec::{Angle, Codec, Serde};
pub use description::Description;
pub(crate) use description::Ops;
pub use instance::Instance;
pub(crate) use layout::{LAYOUT_OF, TypeLayout};
pub(crate) use links::Relinker;
pub use links::{RowNumber, put_row, relinked};
pub use roles::{Component, ComponentType, Constant, Event, Resource, digest_of};
pub use shape::{Field, Shape, Variant, field, referring, variant, without_recursion};
pub(crate) use state::encode_slice;
pub use state::{State, generic_name};
pub(crate) use trace::serde_layout;
pub use tracking::{ByRow, Managed, Mut, Tracked, Tracking, Untracked};
pub(crate) use tracking::{RowChanges, TrackingKind};
pub(crate) use value::kind;
pub use value::{Value, ValueError};
pub(crate) use walk::{FixedPath, skip, walk};
pub(crate) use wire::put_len;
pub use wire::{DecodeError, Link, Reader, Sink, put_tag};
