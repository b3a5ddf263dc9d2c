//! Pausing, stepping, scrubbing and the speed of play.

use std::ops::RangeInclusive;

use eframe::egui::{Align, Layout, Rect, RichText, Sense, Shape, Stroke, Ui, lerp, pos2, vec2};
use retick::Tick;
use retick_rewind::PlayState;

use crate::play::source::{Request, Source};
use crate::play::state::UiAction;
use crate::play::theme::{LINE, TEXT, WELL, clock, dim, tint};
use crate::scene::palette::{BLUE, GOLD, NIGHT, VIOLET};

/// Convex pieces of a button's sign, in points from its centre.
type Sign = &'static [&'static [[f32; 2]]];

const PLAY: Sign = &[&[[-4.0, -6.0], [6.0, 0.0], [-4.0, 6.0]]];
const PAUSE: Sign = &[
    &[[-5.0, -6.0], [-1.5, -6.0], [-1.5, 6.0], [-5.0, 6.0]],
    &[[1.5, -6.0], [5.0, -6.0], [5.0, 6.0], [1.5, 6.0]],
];
const MINUS: Sign = &[&[[-5.0, -1.0], [5.0, -1.0], [5.0, 1.0], [-5.0, 1.0]]];
const PLUS: Sign = &[MINUS[0], &[[-1.0, -5.0], [1.0, -5.0], [1.0, 5.0], [-1.0, 5.0]]];
const STEP: Sign = &[
    &[[-5.0, -5.0], [2.0, 0.0], [-5.0, 5.0]],
    &[[3.0, -5.0], [5.0, -5.0], [5.0, 5.0], [3.0, 5.0]],
];

pub(in crate::play) fn show(ui: &mut Ui, source: &Source, actions: &mut Vec<UiAction>) {
    let Some(span) = source.session.span() else { return };
    let (tick, rate) = (source.battle().world().tick().0, source.battle().scenario().tick_rate);
    ui.horizontal(|ui| {
        let toggle = if source.session.play_state() == PlayState::Paused { PLAY } else { PAUSE };
        let buttons = [
            (STEP, -1.0, "One tick back", Request::Seek(tick.saturating_sub(1))),
            (toggle, 1.0, "Pause or play", Request::TogglePause),
            (STEP, 1.0, "One tick on", Request::Seek(tick + 1)),
        ];
        for (sign, turn, help, request) in buttons {
            if button(ui, sign, turn, help) {
                actions.push(UiAction::Source(request));
            }
        }
        ui.add_space(8.0);
        let is_slower = button(ui, MINUS, 1.0, "Slower (the - key)");
        let speed = RichText::new(format!("{:^5}", format!("×{}", source.speed))).monospace();
        ui.label(if source.speed == 1.0 { speed } else { speed.color(tint(GOLD)) });
        let steps =
            isize::from(button(ui, PLUS, 1.0, "Faster (the + key)")) - isize::from(is_slower);
        actions.extend((steps != 0).then_some(UiAction::Source(Request::Speed(steps))));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(dim(format!("{:>5}  tick {tick:<6}", clock(tick, rate))).monospace());
            let sought = track(ui, span, tick, rate, source.session.play_state());
            actions.extend(sought.map(|tick| UiAction::Source(Request::Seek(tick))));
        });
    });
    ui.add_space(2.0);
}

fn button(ui: &mut Ui, sign: Sign, turn: f32, help: &str) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(32.0, 24.0), Sense::click());
    ui.painter().rect_filled(rect, 4, if response.hovered() { LINE } else { WELL });
    for piece in sign {
        let corners = piece.iter().map(|&[x, y]| rect.center() + vec2(x, y) * turn).collect();
        ui.painter().add(Shape::convex_polygon(corners, TEXT, Stroke::NONE));
    }
    response.on_hover_text(help).clicked()
}

/// Returns the tick that the mouse is holding, if it is.
fn track(
    ui: &mut Ui,
    span: RangeInclusive<Tick>,
    tick: u64,
    rate: u32,
    flow: PlayState,
) -> Option<u64> {
    let size = vec2(ui.available_width(), 24.0);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    let (first, last) = (span.start().0, span.end().0);
    let (rail, length) = (rect.shrink2(vec2(10.0, 9.0)), (last - first).max(1) as f32);
    let x_of = |tick: u64| lerp(rail.x_range(), (tick.clamp(first, last) - first) as f32 / length);
    let colour = match flow {
        PlayState::Playing => BLUE,
        PlayState::Paused => GOLD,
        PlayState::Rewinding => VIOLET,
    };
    let painter = ui.painter();
    painter.rect_filled(rail, 3, LINE);
    painter.rect_filled(rail.with_max_x(x_of(tick)), 3, tint(colour.toward(NIGHT, 0.35)));
    // A notch for each second, or for as many as it takes to keep them apart.
    let notch = u64::from(rate) * (1 + (last - first) / u64::from(rate) / 60);
    for notch in (first.next_multiple_of(notch)..=last).step_by(notch as usize) {
        let top = pos2(x_of(notch), rail.bottom() + 3.0);
        painter.rect_filled(Rect::from_min_size(top, vec2(1.0, 4.0)), 0, LINE);
    }
    painter.circle_filled(pos2(x_of(tick), rail.center().y), 7.0, tint(colour));

    let share = (response.interact_pointer_pos()?.x - rail.left()) / rail.width();
    Some((first + (share.clamp(0.0, 1.0) * length).round() as u64).min(last))
}
