//! Bodies on the map: finding them, keeping them apart, and moving them.

mod avoidance;
mod body;
mod index;
mod lanes;
mod neighbours;
mod queries;
mod separation;
mod shares;
mod solver;
mod sorting;
mod survey;

#[doc(hidden)]
pub use avoidance::{Agent, Horizons, avoid_given_neighbours};
pub use body::{Body, Goal, Heading, Motion, Position, Velocity};
pub use index::{Filter, Found, MAX_BODIES, SpatialIndex};
pub use lanes::VectorWidth;
#[doc(hidden)]
pub use separation::SeparationScratch;
pub use separation::separation;
pub use survey::{TooManyBodies, survey};
