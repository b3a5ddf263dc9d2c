//! The teams' totals: in the side panel, on the end screen, and before and after a file was saved.

use eframe::egui::{Align2, CollapsingHeader, Grid, Rect, RichText, ScrollArea, Ui};
use retick_battle::{Battle, BattleState};

use crate::play::state::AppState;
use crate::play::theme::{DIM, caption, card, clock, dim, gauge, tint};
use crate::play::what_if::WhatIf;
use crate::scene::palette::{GOLD, Teams};
use crate::table::{Table, number};
use crate::totals::{Figure, Part, TeamPart};

const SKIPPED: &str = "Ticks that were not played here are not counted.";
/// A longer name would push the figures out of the panel.
const LONGEST_NAME: usize = 10;

pub(super) fn panel(ui: &mut Ui, state: &AppState) {
    let (battle, scoreboard) = (state.battle(), &state.feedback.scoreboard);
    let (colours, totals) = (Teams::of(battle.scenario()), scoreboard.breakdown(battle));
    if !scoreboard.is_whole() {
        ui.label(dim(SKIPPED).small());
    }
    let is_over = matches!(battle.state(), BattleState::Won | BattleState::Lost);
    let is_shown =
        |team: &&TeamPart| team.took_part() && (is_over || state.source.sight().is_open(team.id));
    for team in totals.teams.iter().filter(is_shown) {
        let (colour, figures) = (colours.colour(team.id, None), team.figures);
        ui.label(RichText::new(&team.name).size(18.0).color(tint(colour)));
        let (alive, health) = (figures[Figure::Survivors], figures[Figure::Health]);
        let all = figures[Figure::Units].max(alive);
        let text = format!("{alive} of {all} alive, {health} health");
        gauge(ui, [ui.available_width(), 16.0], (alive / all) as f32, colour, &text);
        ui.push_id(team.id, |ui| {
            let shown = [
                ("alive", Figure::Survivors),
                ("damage", Figure::Damage),
                ("healed", Figure::Healing),
                ("kills", Figure::Kills),
            ];
            let whole = Part { id: "all".to_owned(), name: String::new(), figures };
            parts(
                ui,
                team.characters.iter().chain((team.characters.len() > 1).then_some(&whole)),
                shown,
            );
            CollapsingHeader::new(dim("Skills")).show(ui, |ui| {
                parts(ui, team.skills.iter(), [("casts", Figure::Casts), shown[1], shown[2]]);
            });
        });
        ui.add_space(8.0);
    }
}

fn parts<'a, const N: usize>(
    ui: &mut Ui,
    parts: impl Iterator<Item = &'a Part>,
    shown: [(&str, Figure); N],
) {
    let mut table = Table::new(&[""], shown.map(|(name, _)| name));
    for Part { id, figures, .. } in parts {
        let id = format!("{id:LONGEST_NAME$.LONGEST_NAME$}");
        table.push(None, 0.0, [id].into_iter().chain(shown.map(|(_, it)| number(figures[it]))));
    }
    grid(ui, "parts", &table, None, 8.0);
}

/// With a battle, the first cell of each row has its team's colour.
fn grid(ui: &mut Ui, name: &str, table: &Table, battle: Option<&Battle>, gap: f32) {
    let colours = battle.map(|battle| Teams::of(battle.scenario()));
    let lines = || [&table.header].into_iter().chain(table.rows.iter().map(|row| &row.cells));
    let widths =
        (0..table.header.len()).map(|at| lines().map(|cells| cells[at].chars().count()).max());
    let widths = Vec::from_iter(widths.map(Option::unwrap_or_default));
    let cell = |column: usize, text: &str| match (column < table.names, widths[column]) {
        (true, _) => RichText::new(text).monospace(),
        (false, width) => RichText::new(format!("{text:>width$}")).monospace(),
    };
    Grid::new(name).min_col_width(0.0).min_row_height(15.0).spacing([gap, 1.0]).show(ui, |ui| {
        for (column, text) in table.header.iter().enumerate() {
            ui.label(cell(column, text).color(DIM));
        }
        for row in &table.rows {
            ui.end_row();
            let colour =
                colours.as_ref().zip(row.team).map(|(all, team)| tint(all.colour(team, None)));
            for (column, text) in row.cells.iter().enumerate() {
                let text = cell(column, text);
                ui.label(colour.filter(|_| column == 0).into_iter().fold(text, RichText::color));
            }
        }
    });
}

/// A card with a title and a button. Tells whether that was clicked.
fn closable(ui: &Ui, over: Rect, place: Align2, title: &str, body: impl FnOnce(&mut Ui)) -> bool {
    let mut is_closed = false;
    card(ui, &format!("totals {place:?}"), over, place, |ui| {
        ui.label(RichText::new(title).size(17.0).color(tint(GOLD)));
        let height = 0.5 * over.height();
        ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, body);
        ui.add_space(4.0);
        is_closed = ui.button("Close").clicked();
    });
    is_closed
}

/// Shows what a saved file has changed or, once the fight is over, how it went.
pub(in crate::play) fn cards(ui: &Ui, over: Rect, state: &mut AppState) {
    let is_over = matches!(state.battle().state(), BattleState::Won | BattleState::Lost);
    state.is_end_screen_closed &= is_over;
    if let Some(what_if) = &state.what_if {
        let title = format!(
            "What if: the same fight at {}",
            clock(what_if.tick.0, state.battle().scenario().tick_rate)
        );
        if closable(ui, over, Align2::RIGHT_TOP, &title, |ui| changes(ui, state, what_if)) {
            state.what_if = None;
        }
    } else if is_over && !state.is_end_screen_closed {
        let (battle, scoreboard) = (state.battle(), &state.feedback.scoreboard);
        state.is_end_screen_closed =
            closable(ui, over, Align2::CENTER_CENTER, "How it went", |ui| {
                if !scoreboard.is_whole() {
                    ui.label(dim(SKIPPED).small());
                }
                for (title, table) in scoreboard.breakdown(battle).tables() {
                    ui.add_space(6.0);
                    caption(ui, title);
                    grid(ui, title, &table, Some(battle), 18.0);
                }
            });
    }
}

fn changes(ui: &mut Ui, state: &AppState, WhatIf { before, after, .. }: &WhatIf) {
    let word = |state| match state {
        BattleState::Won => "won",
        BattleState::Lost => "lost",
        _ => "undecided",
    };
    if word(before.state) != word(after.state) {
        ui.label(format!("The fight was {}, and is {}.", word(before.state), word(after.state)));
    }
    let mut table = before.totals.changes(&after.totals);
    table.rows.retain(|row| row.team.is_some_and(|team| state.source.sight().is_open(team)));
    if table.rows.is_empty() {
        ui.label(dim("The totals are as they were."));
    } else {
        grid(ui, "changes", &table, Some(state.battle()), 18.0);
    }
}
