//! Finding the way: shortest paths for single bodies, and flow fields for crowds.
//!
//! Whatever decides *when* a body gets its answer is state: its [`Route`] and a shared ledger.
//! The answers are cached by what they depend on, and cost the same budget whether they are found
//! in the cache or worked out, so neither a rewind nor a dropped cache changes a fight.

mod block;
mod budget;
mod costs;
mod detour;
mod fields;
mod flood;
mod jams;
mod jump;
mod layer;
mod ledger;
mod navigator;
mod paths;
mod planner;
mod queues;
mod relief;
mod route;
mod steering;
#[cfg(test)]
mod tests;
mod weighted;
mod weighted_flood;

pub use ledger::NavLedger;
pub use navigator::{Navigator, Travellers};
pub use paths::PathFinder;
pub use route::Route;
