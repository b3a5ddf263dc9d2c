//! Bodies on the map: finding them, keeping them apart, and moving them.

mod avoidance;
mod body;
mod contact;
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
pub use body::{Body, Goal, Heading, Motion, Position, RightOfWay, Velocity};
pub use index::{Filter, Found, MAX_BODIES, SpatialIndex};
#[doc(hidden)]
pub use lanes::VectorWidth;
pub use separation::{Avoidance, Movers};
pub use sight::Watch;
pub use survey::{Bodies, ExtraSurveys, TooManyBodies};
