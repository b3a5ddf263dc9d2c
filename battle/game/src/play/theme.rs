//! The look of the panels, and the small widgets that they share.

use eframe::egui::{
    Align2, Area, Color32, Context, CornerRadius, FontId, Frame, Id, Margin, Painter, Pos2, Rect,
    RichText, Sense, Stroke, TextStyle, Theme, Ui, vec2,
};

use crate::scene::palette::{self, Colour};

pub(super) const PANEL: Color32 = Color32::from_rgb(0x15, 0x19, 0x23);
pub(super) const WELL: Color32 = Color32::from_rgb(0x24, 0x2b, 0x3a);
pub(super) const LINE: Color32 = Color32::from_rgb(0x33, 0x3c, 0x51);
pub(super) const TEXT: Color32 = Color32::from_rgb(0xdf, 0xe4, 0xee);
pub(super) const DIM: Color32 = Color32::from_rgb(0x96, 0xa0, 0xb5);

pub(super) fn tint(Colour([red, green, blue, opacity]): Colour) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, opacity)
}

pub(super) fn install(context: &Context) {
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        let sizes = [(TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Small, 12.0)];
        style.text_styles.extend(sizes.map(|(text, size)| (text, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        style.interaction.selectable_labels = false;
        style.spacing.button_padding = vec2(8.0, 3.0);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (PANEL, PANEL);
        visuals.selection.bg_fill = tint(palette::BLUE.toward(palette::NIGHT, 0.6));
        visuals.selection.stroke.color = TEXT;
        visuals.widgets.noninteractive.bg_stroke.color = WELL;
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        let idle = &mut visuals.widgets.inactive;
        (idle.bg_fill, idle.weak_bg_fill, idle.fg_stroke.color) = (WELL, WELL, TEXT);
        let hovered = &mut visuals.widgets.hovered;
        (hovered.bg_fill, hovered.weak_bg_fill) = (LINE, LINE);
    });
}

pub(super) fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 8))
}

/// Floats a box over the map, in a corner or at a side of `over`.
pub(super) fn card(ui: &Ui, name: &str, over: Rect, place: Align2, add: impl FnOnce(&mut Ui)) {
    let at = place.pos_in_rect(&over.shrink(12.0));
    let area =
        Area::new(Id::unique(name)).pivot(place).fixed_pos(at).constrain_to(over).fade_in(false);
    let frame = panel().fill(PANEL.gamma_multiply(0.96)).stroke(Stroke::new(1.0, WELL));
    area.show(ui.ctx(), |ui| {
        ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Extend);
        frame.corner_radius(8).show(ui, add)
    });
}

pub(super) fn dim(text: impl Into<String>) -> RichText {
    RichText::new(text).color(DIM)
}

pub(super) fn caption(ui: &mut Ui, text: &str) {
    ui.label(dim(text.to_uppercase()).size(11.0).extra_letter_spacing(1.0));
}

/// A key, and what it does.
pub(super) fn key_hint(ui: &mut Ui, key: &str, meaning: &str) {
    let key = ui.painter().layout_no_wrap(key.to_owned(), FontId::monospace(11.0), TEXT);
    let meaning = ui.painter().layout_no_wrap(meaning.to_owned(), FontId::proportional(13.0), DIM);
    let cap = vec2(key.size().x + 10.0, 18.0);
    let (rect, _) =
        ui.allocate_exact_size(cap + vec2(meaning.size().x + 10.0, 0.0), Sense::hover());
    let cap = Rect::from_min_size(rect.min, cap);
    ui.painter().rect_filled(cap, 4, LINE);
    ui.painter().galley(cap.center() - 0.5 * key.size(), key, TEXT);
    ui.painter().galley(cap.right_center() + vec2(5.0, -0.5 * meaning.size().y), meaning, DIM);
}

/// A bar that is `share` full, with text on it.
pub(super) fn gauge(ui: &mut Ui, size: [f32; 2], share: f32, colour: Colour, text: &str) {
    let (rect, _) = ui.allocate_exact_size(size.into(), Sense::hover());
    let (painter, round) = (ui.painter(), CornerRadius::same(3));
    painter.rect_filled(rect, round, WELL);
    if share > 0.0 {
        let full = rect.with_max_x(rect.left() + rect.width() * share.min(1.0));
        painter.rect_filled(full, round, tint(colour.toward(palette::NIGHT, 0.4)));
    }
    painter.text(
        rect.center(),
        Align2::CENTER_CENTER,
        text,
        FontId::monospace(11.0),
        Color32::WHITE,
    );
}

/// Text that can be read over anything, standing on a point.
pub(super) fn shadowed(painter: &Painter, at: Pos2, text: String, font: FontId, colour: Colour) {
    let galley = painter.layout_no_wrap(text, font, Color32::PLACEHOLDER);
    let corner = at - galley.size() * vec2(0.5, 1.0);
    let shadow = Color32::from_black_alpha(colour.0[3]);
    painter.galley(corner + vec2(1.0, 1.0), galley.clone(), shadow);
    painter.galley(corner, galley, tint(colour));
}

/// A number of ticks as minutes and seconds.
pub(super) fn clock(ticks: u64, rate: u32) -> String {
    let seconds = ticks / u64::from(rate);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
