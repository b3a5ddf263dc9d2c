//! The window: a host for the fight world, written against public API alone.
//!
//! A frame goes one way. Keys become commands, a [`Session`](retick_rewind::Session) turns those
//! and the passing time into ticks, and the world with its events is drawn.

#![allow(clippy::disallowed_methods, reason = "the world gets only commands from here")]

mod app;
mod army;
mod camera;
mod canvas;
mod controls;
mod feedback;
mod field;
mod intent;
mod marks;
mod minimap;
mod numbers;
mod panels;
mod scoreboard;
mod source;
mod state;
mod theme;
mod toasts;
mod watcher;
mod what_if;

use std::fmt::Display;

use eframe::egui::ViewportBuilder;

pub(crate) use state::{AppState, Launch};

use crate::failure::Failure;

fn no_window(cause: impl Display) -> Failure {
    Failure::Failed(format!(
        "cannot open a window: {cause}\n\
         `retick run` fights with no display, and `retick run --png FILE` draws the result"
    ))
}

/// winit puts "os error at FILE:LINE: " before a cause, which tells a player nothing.
fn without_location(message: &str) -> &str {
    let located = message.split_once("os error at ").and_then(|(_, rest)| rest.split_once(": "));
    located.map_or(message, |(_, cause)| cause)
}

/// Finds out early, where that is possible, that no window will open.
pub(crate) fn check_display() -> Result<(), Failure> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_found = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set);
    if cfg!(all(unix, not(target_vendor = "apple"))) && !is_found {
        return Err(no_window("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)"));
    }
    Ok(())
}

/// Shows the fight until the window is closed.
pub(crate) fn show(state: &mut AppState) -> Result<(), Failure> {
    let viewport = ViewportBuilder::default()
        .with_app_id("retick")
        .with_inner_size([1360.0, 820.0])
        .with_min_inner_size([900.0, 560.0]);
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create: eframe::AppCreator =
        Box::new(|setting| Ok(Box::new(app::App::new(&setting.egui_ctx, state))));
    eframe::run_native("Retick", options, create)
        .map_err(|error| no_window(without_location(&error.to_string())))
}

#[cfg(test)]
mod tests {
    use super::without_location;

    #[test]
    fn a_cause_is_given_without_its_place_in_winit() {
        let message = "winit EventLoopError: os error at /src/mod.rs:788: no server: refused";
        assert_eq!(without_location(message), "no server: refused");
        assert_eq!(without_location("glutin error: no config"), "glutin error: no config");
    }
}
