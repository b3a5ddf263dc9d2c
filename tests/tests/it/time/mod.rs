//! All that a game does with time, shown on the fight world.

mod bout;
mod cheats;
mod new_process;
mod playback;
mod released;
mod replays;
mod rollback;
mod slow_motion;
