//! The middle of the window: the fight itself, and the mouse over it.

use eframe::egui::{
    Context, CursorIcon, FontId, Key, Painter, PointerButton, Rect, Response, Ui, vec2,
};
use retick::Entity;
use retick_battle::data::{Kind, Rank};
use retick_battle::math::Vec2;
use retick_battle::{Appearance, Battle, UnitView};
use retick_rewind::PlayState;

use super::army::{Army, Post, centre};
use super::camera::Camera;
use super::canvas::Canvas;
use super::controls::{Mouse, heading, is_tapped};
use super::intent::Intent;
use super::minimap::Minimap;
use super::source::Source;
use super::state::{AppState, UiAction};
use super::theme::shadowed;
use crate::scene::palette::{GOLD, WHITE};
use crate::scene::{Glyph, Pose, Scene, Sight, View};

/// Points a second, by the keys.
const PAN_SPEED: f32 = 700.0;
const NAME_ZOOM: f32 = 18.0;
/// The least radius of a body that is labelled, in points.
const LABEL_RADIUS: f32 = 6.0;
const LONGEST_LABEL: usize = 16;

pub(super) struct Field {
    canvas: Canvas,
    /// With the digest of the map that it was set up for.
    camera: Option<(u64, Camera)>,
    pub(super) selected: Option<Entity>,
    pub(super) mouse: Mouse,
    pub(super) army: Army,
    /// Whether the player has had an army to command.
    has_commanded: bool,
    intent: Intent,
}

impl Field {
    pub(super) fn new(context: &Context) -> Self {
        let (camera, selected, mouse, army, has_commanded, intent) = Default::default();
        Self { canvas: Canvas::new(context), camera, selected, mouse, army, has_commanded, intent }
    }

    /// Call it when another fight begins. On the same map, the view stays.
    pub(super) fn forget(&mut self, battle: &Battle) {
        (self.selected, self.army, self.intent) = Default::default();
        self.camera.take_if(|(map, _)| *map != battle.map().digest());
    }

    /// What is on the screen, once the field has been read.
    pub(super) fn view(&self) -> Option<View> {
        self.camera.as_ref().map(|(_, camera)| camera.view())
    }

    /// Moves the camera and takes the mouse's orders. Returns whether a unit was clicked.
    pub(super) fn read(
        &mut self,
        ui: &Ui,
        response: &Response,
        source: &Source,
        seconds: f32,
        actions: &mut Vec<UiAction>,
    ) -> bool {
        let (battle, worlds) = (source.battle(), source.session.worlds());
        let (hero, screen) = (source.hero(), response.rect);
        let (commander, sight) = (source.commander(), source.sight());
        let focus = hero.as_ref().map(|hero| place(source, hero));
        // In a match, the first frames are drawn before the player has a seat.
        if commander.is_some() && !std::mem::replace(&mut self.has_commanded, true) {
            self.camera = None;
        }
        let (_, camera) = self.camera.get_or_insert_with(|| {
            let army = commander.map(|player| battle.units().owned_by(player));
            let camera = match army.and_then(|army| centre(army.map(|unit| unit.position()))) {
                Some(army) => Camera::over_army(screen, battle.map(), army),
                None => Camera::new(screen, battle.map(), focus),
            };
            (battle.map().digest(), camera)
        });
        let is_fighting = hero.is_some()
            && source.is_playable()
            && source.session.play_state() == PlayState::Playing;
        // Keys that are still down from walking should not carry the view off in a rewind.
        let is_held = hero.is_some() && source.session.play_state() == PlayState::Rewinding;
        let drags = !(is_fighting || is_held) && commander.is_none();
        steer(camera, ui, response, (is_fighting || is_held, drags), seconds);
        camera.update(screen, focus, seconds);

        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        let at = pointer.map(|point| camera.on_map(point));
        let is_down =
            response.is_pointer_button_down_on() && ui.input(|it| it.pointer.primary_down());
        let walks = response.secondary_clicked() || response.dragged_by(PointerButton::Secondary);
        self.mouse = Mouse { at, attacks: is_down || response.clicked(), walks };
        let minimap = Minimap::new(screen, battle.map());
        let clicked = match commander {
            Some(player) => {
                let post = &mut Post { battle, worlds, player, sight, camera, minimap };
                let (commands, clicked) = self.army.read(ui, screen, post);
                actions.extend(commands.into_iter().map(UiAction::Send));
                clicked
            }
            None => (at.filter(|_| response.clicked()))
                .and_then(|at| sight.unit_at(worlds, at, camera.click_slack())),
        };
        let is_seen = |&unit: &Entity| sight.shows(unit) || source.whole_sight().shows(unit);
        self.selected = (clicked.or(self.selected).filter(is_seen))
            .filter(|_| !ui.input(|it| it.key_pressed(Key::Escape)));
        if is_fighting {
            response.clone().on_hover_cursor(CursorIcon::Crosshair);
        }
        clicked.is_some()
    }

    pub(super) fn draw(&mut self, painter: &Painter, screen: Rect, state: &AppState) {
        let (AppState { source, feedback, .. }, Some((_, camera))) = (state, &mut self.camera)
        else {
            return;
        };
        let (battle, sight, share) = (source.shown(), source.sight(), source.session.fraction());
        let pose = |entity, now| source.pose(entity, now, share);
        let place = |unit: &UnitView| place(source, unit);
        let (worlds, minimap) = (source.session.worlds(), Minimap::new(screen, battle.map()));
        let commander = source.commander();
        let mut scene = Scene::of(battle, camera.view(), sight, &pose);
        if source.predicts_part_of(camera.view()) {
            scene.add_left_out(worlds, camera.view(), sight);
        }
        feedback.marks.add_flashes(battle, camera.view(), sight, &mut scene);
        if let Some(unit) = self.selected.and_then(|unit| worlds.game_of(unit).unit(unit)) {
            let radius = 1.3 * unit.radius() + camera.click_slack();
            scene.dot(Glyph::Ring, place(&unit), radius, GOLD);
        }
        if let Some(player) = commander {
            self.army.add_rims(
                &Post { battle, worlds, player, sight, camera, minimap },
                &place,
                &mut scene,
            );
        }
        self.canvas.set_fog(painter.ctx(), sight);
        self.canvas.draw(painter, camera, battle.map(), &scene);
        if let Some(unit) =
            self.selected.and_then(|unit| battle.unit(unit)).filter(UnitView::is_alive)
        {
            self.intent.draw(painter, camera, (battle, sight), &unit, &place);
        }
        write_labels(painter, camera, battle, sight, &place);
        write_names(painter, camera, battle, sight, &place);
        feedback.marks.write(battle, source.hero().map(|hero| hero.id()), camera, sight, painter);
        if let Some(player) = commander {
            let (battle, sight) = (source.battle(), source.whole_sight());
            self.army.draw(painter, &Post { battle, worlds, player, sight, camera, minimap });
            minimap.draw(painter, &self.canvas, battle, sight, camera.view());
        }
    }
}

/// Where a unit of the fight that is shown is drawn.
fn place(source: &Source, unit: &UnitView) -> Vec2 {
    let now = Pose { at: unit.position(), facing: unit.facing() };
    source.pose(unit.id(), now, source.session.fraction()).at
}

/// With no hero to lead, the walking keys move the view. With no army either, the left button `drags` it.
fn steer(
    camera: &mut Camera,
    ui: &Ui,
    response: &Response,
    (is_fighting, drags): (bool, bool),
    seconds: f32,
) {
    if response.dragged_by(PointerButton::Middle) || (response.dragged() && drags) {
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

/// Writes the `label` of each unit that is large enough: on its body if that fits, and else below it.
fn write_labels(
    painter: &Painter,
    camera: &Camera,
    battle: &Battle,
    sight: Sight,
    place: &dyn Fn(&UnitView) -> Vec2,
) {
    let (view, zoom) = (camera.view(), camera.zoom());
    let is_shown =
        |it: &UnitView| it.radius() * zoom >= LABEL_RADIUS && view.shows(it.position(), 2.0);
    for unit in battle.units().filter(|unit| is_shown(unit) && sight.shows(unit.id())) {
        let Some(label) = Appearance::of(unit.row()).label else { continue };
        let label = retick::printable(&String::from_iter(label.chars().take(LONGEST_LABEL)));
        let (at, radius) = (camera.on_screen(place(&unit)), unit.radius() * zoom);
        let (size, down) = match label.chars().count() {
            ..=2 => (radius.clamp(9.0, 18.0).round(), 0.0),
            _ => (11.0, radius + 7.0),
        };
        shadowed(
            painter,
            at + vec2(0.0, down + 0.6 * size),
            label,
            FontId::proportional(size),
            WHITE,
        );
    }
}

/// Names the NPCs, the bosses and, where there are several, the players.
fn write_names(
    painter: &Painter,
    camera: &Camera,
    battle: &Battle,
    sight: Sight,
    place: &dyn Fn(&UnitView) -> Vec2,
) {
    if camera.zoom() < NAME_ZOOM {
        return;
    }
    let (view, is_shared) = (camera.view(), battle.players().count() > 1);
    for unit in
        battle.units().filter(|unit| view.shows(unit.position(), 2.0) && sight.shows(unit.id()))
    {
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
