//! Tests of frame sync from outside, on a small game of their own.

mod archive;
mod faults;
mod game;
mod guards;
mod hitches;
mod joining;
mod loopback;
mod matching;
mod openapi;
mod orders;
mod playing;
mod recording;
mod referee;
mod session;
mod table;
mod udp;
