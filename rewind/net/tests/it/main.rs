//! Tests of frame sync from outside, on a small game of their own.

mod faults;
mod game;
mod joining;
mod loopback;
mod matching;
mod orders;
mod playing;
mod table;
