//! One frame of the window.

use std::time::{Duration, Instant};

use eframe::egui::{CentralPanel, Context, Frame, InputState, Key, Panel, Ui, ViewportCommand};
use retick_battle::BattleState;

use super::controls::{Controls, is_held, is_tapped};
use super::field::Field;
use super::panels::{Sidebar, header, hero, keys, overlays, timeline};
use super::session::{Session, Wish};
use super::source::{Flow, Request};
use super::theme::{self, tint};
use crate::scene::palette::NIGHT;

/// The time between frames while the fight is paused and no key is down.
const IDLE_FRAME: Duration = Duration::from_millis(50);

pub(super) struct App<'a> {
    session: &'a mut Session,
    field: Field,
    sidebar: Sidebar,
    controls: Controls,
    /// The session's count of restarts, as last seen.
    restarts: u32,
    last_frame: Instant,
    title: String,
}

impl<'a> App<'a> {
    pub(super) fn new(context: &Context, session: &'a mut Session) -> Self {
        theme::install(context);
        Self {
            session,
            field: Field::new(context),
            sidebar: Sidebar::default(),
            controls: Controls::default(),
            restarts: 0,
            last_frame: Instant::now(),
            title: String::new(),
        }
    }

    fn read_keys(&mut self, input: &InputState, wishes: &mut Vec<Wish>) {
        let (source, tick) = (&self.session.source, self.session.battle().world().tick().0);
        if is_tapped(input, Key::P) {
            wishes.push(Wish::Source(Request::TogglePause));
        }
        let steps = |key| input.num_presses(key) as u64;
        let (back, on) = (steps(Key::ArrowLeft), steps(Key::ArrowRight));
        let earlier = (tick.saturating_sub(back)..tick).rev();
        let ticks = earlier.chain((1..=on).map(|step| tick.saturating_sub(back) + step));
        wishes.extend(ticks.map(|tick| Wish::Source(Request::Seek(tick))));
        if is_tapped(input, Key::Enter) {
            wishes.push(Wish::Restart);
        }
        self.sidebar.is_hidden ^= is_tapped(input, Key::I);

        let hero =
            source.hero().filter(|_| source.is_playable() && source.flow() == Flow::Forwards);
        match hero.filter(|hero| hero.is_alive()) {
            Some(hero) => {
                let commands =
                    self.controls.commands(input, self.field.mouse, source.battle(), &hero);
                wishes.extend(commands.into_iter().map(Wish::Hero));
            }
            None => self.controls.forget(),
        }
    }

    fn draw(&mut self, ui: &mut Ui, seconds: f32, wishes: &mut Vec<Wish>) {
        let session = &mut *self.session;
        Panel::top("header").frame(theme::panel()).show(ui, |ui| header::show(ui, session, wishes));
        Panel::bottom("timeline").frame(theme::panel()).show(ui, |ui| {
            timeline::show(ui, &*session.source, wishes);
            keys::show(ui, session);
        });
        self.sidebar.show(ui, &*session.source, self.field.selected, wishes);
        CentralPanel::no_frame().frame(Frame::new().fill(tint(NIGHT))).show(ui, |ui| {
            let over = ui.max_rect();
            if self.field.show(ui, session, seconds) {
                self.sidebar.show_unit();
            }
            hero::show(ui, over, &*session.source, wishes);
            overlays::show(ui, over, session);
        });
    }

    fn retitle(&mut self, context: &Context) {
        let (battle, source) = (self.session.battle(), &self.session.source);
        let (tick, scenario) = (battle.world().tick().0, battle.scenario());
        let flow = match source.flow() {
            Flow::Forwards => String::new(),
            Flow::Paused => format!(", paused at tick {tick}"),
            Flow::Backwards => ", rewinding".to_owned(),
        };
        let (name, time) = (scenario.name.escape_debug(), theme::clock(tick, scenario.tick_rate));
        let outcome = match battle.state() {
            BattleState::Won => ", won",
            BattleState::Lost => ", lost",
            _ => "",
        };
        let title = format!("{name} {time}{outcome}{flow} - Retick");
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App<'_> {
    /// This runs even while the window is hidden, and a match does not wait.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.session.advance(elapsed, context.input(|input| is_held(input, Key::R)));
        let is_idle = self.session.source.flow() == Flow::Paused
            && context.input(|input| input.keys_down.is_empty());
        context.request_repaint_after(if is_idle { IDLE_FRAME } else { Duration::ZERO });
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if std::mem::replace(&mut self.restarts, self.session.restarts) != self.restarts {
            self.controls.forget();
            self.field.forget(self.session.battle());
        }
        let mut wishes = Vec::new();
        self.draw(ui, ui.input(|input| input.unstable_dt), &mut wishes);
        // A focused button would take Space, Enter and the arrows for itself.
        ui.memory_mut(|memory| memory.stop_text_input());
        ui.input(|input| self.read_keys(input, &mut wishes));
        wishes.into_iter().for_each(|wish| self.session.grant(wish));
        self.retitle(ui.ctx());
    }
}
