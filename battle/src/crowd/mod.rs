//! Bodies on the map: finding them, keeping them apart, and moving them.

mod avoidance;
mod body;
mod index;
mod lanes;
mod neighbours;
mod pyramid;
mod queries;
mod separation;
mod shares;
mod sight;
mod solver;
mod sorting;
mod survey;

#[doc(hidden)]
pub use avoidance::{Agent, Horizons, avoid_given_neighbours};
pub use body::{Body, Goal, Heading, Motion, Position, Velocity};
pub(crate) use index::MAX_BODIES;
pub use index::{Filter, Found, SpatialIndex};
#[doc(hidden)]
pub use lanes::VectorWidth;
#[doc(hidden)]
pub use separation::{SeparationScratch, separation};
pub(crate) use sight::Watch;
pub(crate) use survey::ExtraSurveys;
#[doc(hidden)]
pub use survey::{TooManyBodies, survey};
