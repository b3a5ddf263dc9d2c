//! The invariants of a fight: that the checker sees each one broken, and that all of them hold in
//! the built-in fights and in generated ones.

mod breaking;
mod built_in;
mod dice;
mod generated;
mod host;
mod inputs;
mod scenario;
mod tables;
