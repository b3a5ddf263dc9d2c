//! The strip at the top: which fight this is, and its totals.

use eframe::egui::{Align, Layout, RichText, Ui};
use retick_battle::built_in_scenarios;

use crate::play::state::{AppState, UiAction};
use crate::play::theme::{dim, tint};
use crate::scene::palette::{BLUE, GOLD};

pub(in crate::play) fn show(ui: &mut Ui, state: &AppState, actions: &mut Vec<UiAction>) {
    let (battle, name) = (state.battle(), &state.battle().scenario().name);
    ui.horizontal(|ui| {
        ui.label(RichText::new("RETICK").size(17.0).extra_letter_spacing(3.0).color(tint(BLUE)));
        ui.add_space(12.0);
        let own = state.own_tab().or((!state.can_restart()).then_some((name.as_str(), true)));
        if own.is_some_and(|(name, is_shown)| ui.selectable_label(is_shown, name).clicked()) {
            actions.push(UiAction::Open(None));
        }
        let is_built_in = own.is_none_or(|(_, is_shown)| !is_shown);
        for choice in built_in_scenarios().filter(|_| state.can_restart()) {
            if ui.selectable_label(is_built_in && choice == name, choice).clicked() {
                actions.push(UiAction::Open(Some(choice)));
            }
        }
        ui.add_space(12.0);
        ui.label(RichText::new(state.source.status().unwrap_or_default()).color(tint(GOLD)));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let totals = battle.statistics();
            let alive = battle.census().alive.into();
            for (number, name) in [(totals.kills, "kills"), (totals.hits, "hits"), (alive, "alive")]
            {
                ui.label(dim(name));
                ui.monospace(number.to_string());
                ui.add_space(8.0);
            }
        });
    });
}
