//! The middle of the window: the fight itself, and the mouse over it.

use eframe::egui::{
    Context, CursorIcon, FontId, Key, Painter, PointerButton, Response, Sense, Ui, vec2,
};
use retick::Entity;
use retick_battle::data::{Kind, Rank};
use retick_battle::math::Vec2;
use retick_battle::{Battle, UnitView};
use retick_rewind::PlayState;

use super::camera::Camera;
use super::canvas::Canvas;
use super::controls::{Mouse, heading, is_tapped};
use super::state::AppState;
use super::theme::shadowed;
use crate::scene::palette::{GOLD, WHITE};
use crate::scene::{Glyph, Pose, Scene};

/// Points a second, by the keys.
const PAN_SPEED: f32 = 700.0;
/// By how many points a click may miss a unit.
const CLICK_SLACK: f32 = 6.0;
const NAME_ZOOM: f32 = 18.0;

pub(super) struct Field {
    canvas: Canvas,
    /// With the digest of the map that it was set up for.
    camera: Option<(u64, Camera)>,
    pub(super) selected: Option<Entity>,
    pub(super) mouse: Mouse,
}

impl Field {
    pub(super) fn new(context: &Context) -> Self {
        Self { canvas: Canvas::new(context), camera: None, selected: None, mouse: Mouse::default() }
    }

    /// Call it when another fight begins. On the same map, the view stays.
    pub(super) fn forget(&mut self, battle: &Battle) {
        self.selected = None;
        self.camera.take_if(|(map, _)| *map != battle.map().digest());
    }

    /// Returns whether a unit was clicked.
    pub(super) fn show(&mut self, ui: &mut Ui, state: &AppState, seconds: f32) -> bool {
        let AppState { source, feedback, .. } = state;
        let (battle, share) = (source.battle(), source.session.fraction());
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        let pose = |entity, now| source.pose(entity, now, share);
        let place = |unit: &UnitView| {
            pose(unit.id(), Pose { at: unit.position(), facing: unit.facing() }).at
        };
        let (hero, screen) = (source.hero(), response.rect);
        let focus = hero.as_ref().map(place);
        let (_, camera) = self.camera.get_or_insert_with(|| {
            (battle.map().digest(), Camera::new(screen, battle.map(), focus))
        });
        let is_fighting = hero.is_some()
            && source.is_playable()
            && source.session.play_state() == PlayState::Playing;
        // Keys that are still down from walking should not carry the view off in a rewind.
        let is_held = hero.is_some() && source.session.play_state() == PlayState::Rewinding;
        steer(camera, ui, &response, is_fighting || is_held, seconds);
        camera.update(screen, focus, seconds);

        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        let at = pointer.map(|point| camera.on_map(point));
        let is_down =
            response.is_pointer_button_down_on() && ui.input(|it| it.pointer.primary_down());
        let walks = response.secondary_clicked() || response.dragged_by(PointerButton::Secondary);
        self.mouse = Mouse { at, attacks: is_down || response.clicked(), walks };
        let clicked = at.filter(|_| response.clicked()).and_then(|at| unit_at(battle, at, camera));
        self.selected =
            clicked.or(self.selected).filter(|_| !ui.input(|it| it.key_pressed(Key::Escape)));
        if is_fighting {
            response.on_hover_cursor(CursorIcon::Crosshair);
        }

        let mut scene = Scene::of(battle, camera.view(), &pose);
        feedback.marks.add_flashes(battle, camera.view(), &mut scene);
        if let Some(unit) = self.selected.and_then(|unit| battle.unit(unit)) {
            let radius = 1.3 * unit.radius() + CLICK_SLACK / camera.zoom();
            scene.dot(Glyph::Ring, place(&unit), radius, GOLD);
        }
        self.canvas.draw(&painter, camera, battle.map(), &scene);
        write_names(&painter, camera, battle, &place);
        feedback.marks.write(battle, hero.map(|hero| hero.id()), camera, &painter);
        clicked.is_some()
    }
}

/// With no hero to lead, the left button and the walking keys move the view.
fn steer(camera: &mut Camera, ui: &Ui, response: &Response, is_fighting: bool, seconds: f32) {
    if response.dragged_by(PointerButton::Middle) || (response.dragged() && !is_fighting) {
        camera.pan(response.drag_delta());
    }
    let pointer = response.hover_pos();
    ui.input(|input| {
        let heading = heading(input);
        if is_tapped(input, Key::C) || (is_fighting && heading != Vec2::ZERO) {
            camera.follow();
        } else {
            camera.pan(vec2(heading.x, heading.y) * (-PAN_SPEED * seconds));
        }
        let factor = input.zoom_delta() * (input.smooth_scroll_delta().y / 250.0).exp();
        if let (Some(pointer), true) = (pointer, factor != 1.0) {
            camera.zoom_by(factor, pointer);
        }
    });
}

fn unit_at(battle: &Battle, point: Vec2, camera: &Camera) -> Option<Entity> {
    let gaps =
        battle.units().map(|unit| (unit.position().distance(point) - unit.radius(), unit.id()));
    let (gap, unit) = gaps.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (gap * camera.zoom() <= CLICK_SLACK).then_some(unit)
}

/// Names the NPCs, the bosses and, where there are several, the players.
fn write_names(
    painter: &Painter,
    camera: &Camera,
    battle: &Battle,
    place: &dyn Fn(&UnitView) -> Vec2,
) {
    if camera.zoom() < NAME_ZOOM {
        return;
    }
    let (view, is_shared) = (camera.view(), battle.players().count() > 1);
    for unit in battle.units().filter(|unit| view.shows(unit.position(), 2.0)) {
        let is_player = is_shared && unit.kind() == Kind::Hero && unit.owner().is_some();
        if is_player || unit.kind() == Kind::Npc || unit.row().rank == Rank::Boss {
            let at = camera.on_screen(place(&unit) - Vec2::Y * (unit.radius() + 0.4));
            let offers =
                [(unit.row().quests.len(), " · quests"), (unit.row().shop.len(), " · shop")];
            let offers = offers.into_iter().filter(|offer| offer.0 > 0).map(|offer| offer.1);
            let name = [unit.nickname()].into_iter().chain(offers).collect();
            shadowed(painter, at, name, FontId::proportional(13.0), WHITE);
        }
    }
}
