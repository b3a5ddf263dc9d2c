//! All that is round and over the map. A panel changes nothing itself: it adds to a list of actions.

pub(super) mod header;
pub(super) mod hero;
mod inspector;
pub(super) mod keys;
pub(super) mod overlays;
mod sidebar;
pub(super) mod timeline;
pub(super) mod totals;

pub(super) use sidebar::Sidebar;
