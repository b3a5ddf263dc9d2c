//! Bodies on the map: finding them, keeping them apart, and moving them.

mod avoidance;
mod body;
mod contact;
mod enlisting;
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
mod stance;
mod survey;

#[doc(hidden)]
pub use avoidance::{Agent, Horizons, avoid_given_neighbours};
pub(crate) use body::HELD_UP;
pub use body::{Body, Goal, Heading, Motion, Position, RightOfWay, Velocity};
pub use index::{Filter, Found, MAX_BODIES, SpatialIndex};
#[doc(hidden)]
pub use lanes::VectorWidth;
pub(crate) use lanes::{Instructions, with_lanes};
pub use separation::{Avoidance, Movers};
pub(crate) use shares::threads_for;
pub use sight::Watch;
pub(crate) use stance::{Stance, seconds_of};
pub use survey::{Bodies, ExtraSurveys, TooManyBodies};
