//! A deterministic fight world for the Retick engine.

#![forbid(unsafe_code)]

pub mod data;
