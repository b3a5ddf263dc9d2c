//! Typed views of the archetypes' columns.

#![allow(unsafe_code)]

mod data;
mod filter;
mod iter;
mod parallel;
mod plan;
mod terms;
mod version;
mod view;

pub(crate) use data::aliased;
pub use data::{Has, QueryData, ReadOnlyData};
pub use filter::{Added, Changed, Filter, Or, With, Without};
pub use iter::{Iter, Slices};
pub(crate) use plan::{Matches, Plan};
pub(crate) use terms::{Skipped, Term, Usage, Window, skipped_since};
pub use version::QueryVersion;
pub use view::Query;
