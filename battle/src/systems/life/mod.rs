//! How units and items come into the fight and leave it.

mod clean_up;
mod pick_ups;
mod revival;
mod row_order;
mod spawns;

pub use clean_up::clean_up;
pub use pick_ups::pick_ups;
pub use revival::revival;
pub use row_order::row_order;
pub use spawns::spawns;
