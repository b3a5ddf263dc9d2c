//! The strip at the top: which fight this is, and its totals.

use eframe::egui::{Align, Layout, RichText, Ui};
use retick_battle::{Battle, BattleState, built_in_scenarios};

use crate::play::state::{AppState, UiAction};
use crate::play::theme::{dim, tint};
use crate::scene::Sight;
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
            for (number, name) in totals(battle, state.source.whole_sight()) {
                ui.label(dim(name));
                ui.monospace(number.to_string());
                ui.add_space(8.0);
            }
        });
    });
}

/// The figures, from right to left. Those of the whole fight would tell of what fog hides.
fn totals(battle: &Battle, sight: Sight) -> Vec<(u64, &'static str)> {
    let is_over = matches!(battle.state(), BattleState::Won | BattleState::Lost);
    if sight.has_fog() && !is_over {
        let own = battle.units().filter(|unit| sight.is_open(unit.team()));
        return vec![(own.count() as u64, "alive on your side")];
    }
    let (all, alive) = (battle.statistics(), u64::from(battle.census().alive));
    vec![(all.kills, "kills"), (all.hits, "hits"), (alive, "alive")]
}

#[cfg(test)]
mod tests {
    use retick_battle::Loader;
    use retick_battle::data::TeamId;

    use super::{Sight, totals};

    #[test]
    fn under_fog_a_player_is_told_only_of_its_own_side() {
        // Each side has 60 units and a keep.
        let war = Loader::new().units(120).load("war").unwrap().start().unwrap();
        for team in [TeamId(0), TeamId(1)] {
            assert_eq!(totals(&war, Sight::new(&war, Some(team))), [(61, "alive on your side")]);
        }
        let watched = totals(&war, Sight::new(&war, None));
        assert_eq!(watched, [(0, "kills"), (0, "hits"), (122, "alive")]);
    }

    #[test]
    fn without_fog_a_player_is_told_of_the_whole_fight() {
        let stress = Loader::new().units(400).load("stress").unwrap().start().unwrap();
        let alive = stress.units().count() as u64;
        let told = totals(&stress, Sight::new(&stress, Some(TeamId(0))));
        assert_eq!(told, [(0, "kills"), (0, "hits"), (alive, "alive")]);
    }
}
