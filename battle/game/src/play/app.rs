//! One frame of the window.

use std::time::Duration;

use eframe::egui::{
    CentralPanel, Context, Frame, InputState, Key, Panel, Sense, Ui, ViewportCommand,
};
use retick_battle::BattleState;
use retick_rewind::PlayState;

use super::controls::{Controls, is_held, is_tapped};
use super::field::Field;
use super::panels::{Sidebar, header, hero, keys, overlays, timeline};
use super::source::Request;
use super::state::{AppState, UiAction};
use super::theme::{self, tint};
use crate::scene::palette::NIGHT;
use crate::timer::FrameTimer;

/// The time between frames while the fight is paused and no key is down.
const IDLE_FRAME: Duration = Duration::from_millis(50);

pub(super) struct App<'a> {
    state: &'a mut AppState,
    field: Field,
    sidebar: Sidebar,
    controls: Controls,
    /// The count of restarts, as last seen.
    restarts: u32,
    timer: FrameTimer,
    title: String,
}

impl<'a> App<'a> {
    pub(super) fn new(context: &Context, state: &'a mut AppState) -> Self {
        theme::install(context);
        Self {
            state,
            field: Field::new(context),
            sidebar: Sidebar::default(),
            controls: Controls::default(),
            restarts: 0,
            timer: FrameTimer::start(),
            title: String::new(),
        }
    }

    fn read_keys(&mut self, input: &InputState, actions: &mut Vec<UiAction>) {
        let (source, tick) = (&self.state.source, self.state.battle().world().tick().0);
        if is_tapped(input, Key::P) {
            actions.push(UiAction::Source(Request::TogglePause));
        }
        let steps = |key| input.num_presses(key) as u64;
        let (back, on) = (steps(Key::ArrowLeft), steps(Key::ArrowRight));
        let earlier = (tick.saturating_sub(back)..tick).rev();
        let ticks = earlier.chain((1..=on).map(|step| tick.saturating_sub(back) + step));
        actions.extend(ticks.map(|tick| UiAction::Source(Request::Seek(tick))));
        if is_tapped(input, Key::Enter) {
            actions.push(UiAction::Restart);
        }
        // A plus whose Shift is let go first is never released, and its next press counts as a repeat.
        let taps = |key| if input.modifiers.command { 0 } else { input.num_presses(key) as isize };
        let steps = taps(Key::Plus) + taps(Key::Equals) - taps(Key::Minus);
        actions.extend((steps != 0).then_some(UiAction::Source(Request::Speed(steps))));
        self.sidebar.is_hidden ^= is_tapped(input, Key::I);

        let hero = source
            .hero()
            .filter(|_| source.is_playable() && source.session.play_state() == PlayState::Playing);
        match hero.filter(|hero| hero.is_alive()) {
            Some(hero) => {
                let commands =
                    self.controls.commands(input, self.field.mouse, source.shown(), &hero);
                actions.extend(commands.into_iter().map(UiAction::Send));
            }
            None => self.controls.forget(),
        }
    }

    fn draw(&mut self, ui: &mut Ui, seconds: f32, actions: &mut Vec<UiAction>) {
        let state = &mut *self.state;
        Panel::top("header").frame(theme::panel()).show(ui, |ui| header::show(ui, state, actions));
        Panel::bottom("timeline").frame(theme::panel()).show(ui, |ui| {
            timeline::show(ui, &state.source, actions);
            keys::show(ui, state);
        });
        self.sidebar.show(ui, state, self.field.selected, actions);
        CentralPanel::no_frame().frame(Frame::new().fill(tint(NIGHT))).show(ui, |ui| {
            let over = ui.max_rect();
            let (response, painter) =
                ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
            if self.field.read(ui, &response, &state.source, seconds, actions) {
                self.sidebar.show_unit();
            }
            self.field.view().into_iter().for_each(|screen| state.look_at(screen));
            self.field.draw(&painter, response.rect, state);
            hero::show(ui, over, &state.source, actions);
            overlays::show(ui, over, state);
        });
    }

    fn retitle(&mut self, context: &Context) {
        let (battle, source) = (self.state.battle(), &self.state.source);
        let (tick, scenario) = (battle.world().tick().0, battle.scenario());
        let flow = match source.session.play_state() {
            PlayState::Playing => String::new(),
            PlayState::Paused => format!(", paused at tick {tick}"),
            PlayState::Rewinding => ", rewinding".to_owned(),
        };
        let (name, time) = (scenario.name.escape_debug(), theme::clock(tick, scenario.tick_rate));
        let outcome = match source.state() {
            BattleState::Won => ", won",
            BattleState::Lost => ", lost",
            _ => "",
        };
        let selected = match self.field.army.selected() {
            0 => String::new(),
            count => format!(", {count} selected"),
        };
        let speed =
            if source.speed == 1.0 { String::new() } else { format!(", speed {}", source.speed) };
        let what_if = if self.state.what_if.is_some() { ", what if" } else { "" };
        let title = format!("{name} {time}{selected}{speed}{what_if}{outcome}{flow} - Retick");
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App<'_> {
    /// This runs even while the window is hidden, and a match does not wait.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.state.advance(self.timer.lap(), context.input(|input| is_held(input, Key::R)));
        let is_idle = self.state.source.session.play_state() == PlayState::Paused
            && self.state.rerun_share().is_none()
            && context.input(|input| input.keys_down.is_empty());
        context.request_repaint_after(if is_idle { IDLE_FRAME } else { Duration::ZERO });
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if std::mem::replace(&mut self.restarts, self.state.restarts) != self.restarts {
            self.controls.forget();
            self.field.forget(self.state.battle());
        }
        let mut actions = Vec::new();
        self.draw(ui, ui.input(|input| input.unstable_dt), &mut actions);
        // A focused button would take Space, Enter and the arrows for itself.
        ui.memory_mut(|memory| memory.stop_text_input());
        ui.input(|input| self.read_keys(input, &mut actions));
        actions.into_iter().for_each(|action| self.state.apply(action));
        self.retitle(ui.ctx());
    }
}
