//! The keys that work now, along the bottom of the window.

use eframe::egui::Ui;

use crate::play::state::AppState;
use crate::play::theme::key_hint;

pub(in crate::play) fn show(ui: &mut Ui, state: &AppState) {
    let (source, battle) = (&state.source, state.battle());
    let hero = source.hero().filter(|_| source.is_playable());
    let (leads, has_time) = (hero.is_some(), source.session.span().is_some());
    let owned = hero.and_then(|hero| hero.owner()).map(|me| battle.units().owned_by(me));
    let has_legion = owned.is_some_and(|mut units| units.nth(1).is_some());
    let commands = source.commander().is_some();
    let hints = [
        (leads, "WASD", "move"),
        (leads, "Click", "attack, inspect"),
        (leads, "Right click", "walk"),
        (has_legion, "F G H", "legion: follow, go, hold"),
        (commands, "Drag", "select"),
        (commands, "Right click", "order"),
        (commands, "G T H X", "attack-move, patrol, hold, stop"),
        (commands, "Shift", "queue"),
        (commands, "Ctrl+1, 1", "group"),
        (!leads && !commands, "Click", "inspect"),
        (has_time, "Hold R", "rewind"),
        (has_time, "P", "pause"),
        (has_time, "← →", "step"),
        (true, "Wheel", "zoom"),
        (leads, "Middle drag", "pan"),
        (!leads, if commands { "WASD" } else { "Drag, WASD" }, "pan"),
        (!leads && source.hero().is_some(), "C", "follow"),
        (true, "I", "panel"),
        (state.can_restart(), "Enter", "restart"),
    ];
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        for (_, key, meaning) in hints.into_iter().filter(|hint| hint.0) {
            key_hint(ui, key, meaning);
        }
    });
}
