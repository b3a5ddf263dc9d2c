//! The fog of war.

mod vision;

pub use self::vision::vision;
