//! What floats over the map: goals, news, the outcome, and what went wrong.

use eframe::egui::{
    Align2, Color32, FontId, Label, Mesh, Rect, RichText, ScrollArea, Sense, Stroke, Ui, vec2,
};
use retick_battle::data::{Outcome, QuestGoal};
use retick_battle::{BattleState, QuestProgress};
use retick_rewind::PlayState;

use super::totals;
use crate::outcome::Sides;
use crate::play::source::Source;
use crate::play::state::AppState;
use crate::play::theme::{DIM, caption, card, dim, shadowed, tint};
use crate::scenario::has_players;
use crate::scene::palette::{BLUE, Colour, GOLD, GREEN, RED, VIOLET, WHITE};

pub(in crate::play) fn show(ui: &Ui, over: Rect, state: &mut AppState) {
    let source = &state.source;
    let painter = ui.painter_at(over);
    let write = |down: f32, text: &str, size, colour| {
        let at = over.center_top() + vec2(0.0, down);
        shadowed(&painter, at, text.to_owned(), FontId::proportional(size), colour);
    };
    let verdict = verdict(source);
    let rerun = state.rerun_share().map(|share| format!("Playing it again: {:.0}%", 100.0 * share));
    let banner = match (source.session.play_state(), source.state()) {
        _ if rerun.is_some() => rerun.as_deref().map(|title| (title, BLUE, "")),
        (PlayState::Rewinding, _) => Some(("Rewinding", VIOLET, "")),
        _ if verdict.is_some() => verdict.as_deref().map(|it| (it, GOLD, "Enter starts again")),
        (_, BattleState::Won) => Some(("Victory", GOLD, "Enter starts again")),
        (_, BattleState::Lost) => Some(("Defeat", RED, "Hold R to undo it, or press Enter")),
        _ => None,
    };
    if let Some((title, colour, hint)) = banner {
        painter.add(vignette(over, colour));
        write(70.0, title, 40.0, colour);
        write(94.0, if state.can_restart() { hint } else { "" }, 15.0, WHITE);
    }
    let top = if banner.is_some() { 124.0 } else { 36.0 };
    for (line, text) in state.feedback.toasts.lines().enumerate() {
        write(top + 22.0 * line as f32, text, 16.0, WHITE);
    }
    if source.battle().objectives().any(|(objective, _)| !objective.name.is_empty()) {
        card(ui, "goals", over, Align2::LEFT_TOP, |ui| goals(ui, source));
    }
    totals::cards(ui, over, state);
    alert(ui, over, state);
}

/// How a fight has ended that is nobody's own victory or defeat.
fn verdict(source: &Source) -> Option<String> {
    let (scenario, tables) = (source.battle().scenario(), source.battle().tables());
    let verb = match source.state() {
        BattleState::Won => "wins",
        BattleState::Lost => "loses",
        _ => return None,
    };
    let sides = Some(Sides::new(scenario, tables))
        .filter(|it| !it.is_won_either_way && !has_players(scenario))?;
    Some(format!("{} {verb}", scenario.teams.get(usize::from(sides.home_team.0))?.name))
}

/// A glow inside the edges of the map's view.
fn vignette(over: Rect, colour: Colour) -> Mesh {
    let mut mesh = Mesh::default();
    let corners = |it: Rect| [it.left_top(), it.right_top(), it.right_bottom(), it.left_bottom()];
    for (outer, inner) in corners(over).into_iter().zip(corners(over.shrink(90.0))) {
        mesh.colored_vertex(outer, tint(colour.faded(0.28)));
        mesh.colored_vertex(inner, Color32::TRANSPARENT);
    }
    (0..8).for_each(|first| mesh.add_triangle(first, (first + 1) % 8, (first + 2) % 8));
    mesh
}

fn goals(ui: &mut Ui, source: &Source) {
    let battle = source.battle();
    caption(ui, "Objectives");
    for (objective, is_met) in battle.objectives().filter(|(it, _)| !it.name.is_empty()) {
        let colour = if objective.outcome == Outcome::Win { GREEN } else { RED };
        goal(ui, objective.name.clone(), is_met.then_some(colour));
    }
    let player = source.player().and_then(|player| battle.player(player));
    let quests = player.map_or(&[][..], |player| player.quests());
    if !quests.is_empty() {
        ui.add_space(6.0);
        caption(ui, "Quests");
    }
    for &QuestProgress { quest, kills, done, .. } in quests {
        let (tables, bag) = (battle.tables(), source.hero().and_then(|hero| hero.inventory()));
        let (row, held) = (&tables.quests[quest], |item| bag.map_or(0, |bag| bag.count(item)));
        let progress = match row.goal {
            _ if done => None,
            QuestGoal::Kill { character, count } => {
                Some((kills, count, &tables.characters[character].name))
            }
            QuestGoal::Collect { item, count } => {
                Some((held(item), count, &tables.items[item].name))
            }
            _ => None,
        };
        let progress = progress.map(|(had, of, what)| format!(": {what} {} of {of}", had.min(of)));
        goal(ui, row.name.clone() + &progress.unwrap_or_default(), done.then_some(GREEN));
    }
}

fn goal(ui: &mut Ui, text: String, settled: Option<Colour>) {
    ui.horizontal(|ui| {
        let centre = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover()).0.center();
        match settled {
            Some(colour) => ui.painter().circle_filled(centre, 4.5, tint(colour)),
            None => ui.painter().circle_stroke(centre, 4.0, Stroke::new(1.2, DIM)),
        };
        ui.label(if settled.is_some() { dim(text) } else { text.into() });
    });
}

fn alert(ui: &Ui, over: Rect, state: &mut AppState) {
    let Some(alert) = &state.alert else { return };
    let mut is_dismissed = false;
    card(ui, "alert", over, Align2::CENTER_TOP, |ui| {
        ui.set_width(0.52 * over.width());
        ui.label(RichText::new(alert.heading).size(18.0).color(tint(RED)));
        ScrollArea::vertical().max_height(0.3 * over.height()).show(ui, |ui| {
            ui.add(Label::new(RichText::new(&alert.text).monospace()).wrap());
        });
        ui.add_space(4.0);
        is_dismissed = ui.button("Dismiss").clicked();
    });
    state.alert.take_if(|_| is_dismissed);
}
