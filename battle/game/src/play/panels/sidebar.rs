//! The panel at the right: the teams' totals, a unit, or the systems above the rings' memory.

use std::time::Duration;

use eframe::egui::{Align, Layout, Panel, ScrollArea, Ui};
use retick::{Entity, SystemInfo};
use retick_rewind::HistoryStats;

use super::{inspector, totals};
use crate::play::source::{Request, Source};
use crate::play::state::{AppState, UiAction};
use crate::play::theme::{self, caption, dim, gauge};
use crate::scene::palette::{BLUE, VIOLET};

/// How much of a system's time shown is that of the last frame.
const SMOOTHING: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Tab {
    #[default]
    Totals,
    Unit,
    Systems,
}

#[derive(Default)]
pub(in crate::play) struct Sidebar {
    pub(in crate::play) is_hidden: bool,
    tab: Tab,
    /// Each system's time in microseconds, smoothed so that it can be read.
    times: Vec<f32>,
}

impl Sidebar {
    pub(in crate::play) fn show_unit(&mut self) {
        self.tab = Tab::Unit;
    }

    pub(in crate::play) fn show(
        &mut self,
        ui: &mut Ui,
        state: &AppState,
        selected: Option<Entity>,
        actions: &mut Vec<UiAction>,
    ) {
        if self.is_hidden {
            return;
        }
        let panel =
            Panel::right("sidebar").frame(theme::panel()).exact_size(290.0).resizable(false);
        panel.show(ui, |ui| {
            let (source, rings) = (&state.source, state.source.rings());
            if self.tab == Tab::Systems && !rings.is_empty() {
                let frame = eframe::egui::Frame::new();
                Panel::bottom("memory").frame(frame).show(ui, |ui| memory(ui, &rings));
            }
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.tab, Tab::Totals, "Totals");
                ui.selectable_value(&mut self.tab, Tab::Unit, "Unit");
                ui.selectable_value(&mut self.tab, Tab::Systems, "Systems");
            });
            ui.add_space(4.0);
            ScrollArea::vertical().id_salt(self.tab).auto_shrink(false).show(ui, |ui| {
                match self.tab {
                    Tab::Totals => totals::panel(ui, state),
                    Tab::Unit => {
                        let battle =
                            selected.map_or(source.battle(), |it| source.session.game_of(it));
                        inspector::show(ui, battle, source.whole_sight(), selected);
                    }
                    Tab::Systems => self.systems(ui, source, actions),
                }
            });
        });
    }

    fn systems(&mut self, ui: &mut Ui, source: &Source, actions: &mut Vec<UiAction>) {
        let systems: Vec<SystemInfo> = source.battle().schedule().systems().collect();
        self.times.resize(systems.len(), 0.0);
        for (time, system) in self.times.iter_mut().zip(&systems) {
            *time += SMOOTHING * (system.time().div_duration_f32(Duration::from_micros(1)) - *time);
        }
        let longest = self.times.iter().copied().fold(1.0, f32::max);
        let total: f32 = self.times.iter().sum();
        ui.label(dim(format!("{:.2} ms a tick, summed over all threads", total / 1e3)).small());
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 17.0);
        let mut stage = "";
        for (system, time) in systems.iter().zip(&self.times) {
            if std::mem::replace(&mut stage, system.stage()) != stage {
                ui.add_space(4.0);
            }
            ui.horizontal(|ui| {
                let mut is_on = system.is_enabled();
                let switch = ui.checkbox(&mut is_on, system.name());
                if switch.on_hover_text(format!("In the stage \"{stage}\"")).changed() {
                    actions
                        .push(UiAction::Source(Request::Switch(system.name().to_owned(), is_on)));
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let text = if is_on { format!("{time:.0} µs") } else { "off".to_owned() };
                    gauge(ui, [130.0, 14.0], time / longest, BLUE, &text);
                });
            });
        }
    }
}

fn memory(ui: &mut Ui, rings: &[(&str, HistoryStats)]) {
    ui.add_space(8.0);
    caption(ui, "Ring memory");
    for (name, ring) in rings {
        let share = ring.held_bytes as f32 / ring.arena_bytes.max(1) as f32;
        let text = format!("{} of {}", bytes(ring.held_bytes), bytes(ring.arena_bytes));
        ui.horizontal(|ui| {
            ui.label(*name);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                gauge(ui, [190.0, 14.0], share, VIOLET, &text);
            });
        });
        let (whole, copied) = (bytes(ring.frame_bytes), bytes(ring.copied_bytes));
        ui.label(dim(format!("{} frames; the last {whole}, {copied} copied", ring.frames)).small());
    }
}

fn bytes(count: usize) -> String {
    match count {
        ..0x10_0000 => format!("{:.0} KiB", count as f32 / 1024.0),
        _ => format!("{:.1} MiB", count as f32 / 1_048_576.0),
    }
}
