//! Commanding an army with no hero: from the mouse and the keys to a selection and its orders.

mod marks;
mod selection;

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Ui};
use retick::Entity;
use retick_battle::math::Vec2;
use retick_battle::{Battle, Command, Order, UnitView};
use retick_rewind::{PlayerId, Worlds};

use self::selection::Selection;
use super::camera::Camera;
use super::minimap::Minimap;
use crate::scene::Sight;

const GROUP_KEYS: [Key; 10] = [
    Key::Num0,
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
    Key::Num7,
    Key::Num8,
    Key::Num9,
];
/// A shorter drag, in points, is a click.
const LEAST_BOX: f32 = 5.0;

/// What the player commands from, in one frame.
pub(super) struct Post<'a> {
    pub(super) battle: &'a Battle,
    pub(super) worlds: Worlds<'a, Battle>,
    pub(super) player: PlayerId,
    pub(super) sight: Sight<'a>,
    pub(super) camera: &'a mut Camera,
    pub(super) minimap: Minimap,
}

impl<'a> Post<'a> {
    /// A unit as it is drawn, which in a large match is ahead of the whole fight.
    fn drawn(&self, unit: Entity) -> Option<UnitView<'a>> {
        self.worlds.game_of(unit).unit(unit)
    }

    /// The point of the map that is shown there, on the minimap or in the view.
    fn point(&self, at: Pos2) -> Vec2 {
        if self.minimap.contains(at) { self.minimap.on_map(at) } else { self.camera.on_map(at) }
    }

    fn unit_at(&self, at: Pos2) -> Option<Entity> {
        let point = (!self.minimap.contains(at)).then(|| self.point(at))?;
        self.sight.unit_at(self.worlds, point, self.camera.click_slack())
    }
}

/// What the left button has been doing since it went down.
#[derive(Clone, Copy)]
enum Drag {
    /// From this point of the map.
    Box(Vec2),
    Minimap,
}

#[derive(Default)]
pub(super) struct Army {
    selection: Selection,
    drag: Option<Drag>,
    pointer: Option<Pos2>,
}

impl Army {
    pub(super) fn selected(&self) -> usize {
        self.selection.units().len()
    }

    /// Takes a frame's events one by one, since a slow frame can hold a whole drag and the order after
    /// it. Gives the commands to send, and any unit that was clicked.
    pub(super) fn read(
        &mut self,
        ui: &Ui,
        over: Rect,
        post: &mut Post,
    ) -> (Vec<Command>, Option<Entity>) {
        self.selection.prune(post.battle, post.player);
        let is_ours = |at: &Pos2| {
            over.contains(*at) && ui.ctx().layer_id_at(*at).is_none_or(|it| it == ui.layer_id())
        };
        let (mut commands, mut clicked) = (Vec::new(), None);
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerMoved(at) => self.pointer = Some(at),
                Event::PointerButton { pos, button, pressed, modifiers } => {
                    self.pointer = Some(pos);
                    match (button, pressed) {
                        (PointerButton::Primary, true) if is_ours(&pos) => {
                            self.drag = Some(match post.minimap.contains(pos) {
                                true => Drag::Minimap,
                                false => Drag::Box(post.point(pos)),
                            });
                        }
                        (PointerButton::Primary, false) => {
                            clicked = self.release(post, pos, modifiers).or(clicked);
                        }
                        (PointerButton::Secondary, true) if is_ours(&pos) => {
                            let order = self.order_at(post, pos);
                            commands.extend(self.selection.order(post, order, modifiers.shift));
                        }
                        _ => {}
                    }
                }
                Event::Key { key, physical_key, pressed: true, repeat: false, modifiers } => {
                    // On some keyboards the row of digits types other signs.
                    let key = physical_key.filter(|it| GROUP_KEYS.contains(it)).unwrap_or(key);
                    let point = self.pointer.filter(is_ours).map(|at| post.point(at));
                    commands.extend(self.press(post, key, modifiers, point));
                }
                _ => {}
            }
            if let (Some(Drag::Minimap), Some(at)) = (self.drag, self.pointer) {
                post.camera.look_at(post.minimap.on_map(at));
            }
        }
        (commands, clicked)
    }

    fn release(&mut self, post: &Post, at: Pos2, modifiers: Modifiers) -> Option<Entity> {
        let Drag::Box(from) = self.drag.take()? else { return None };
        let area = Rect::from_two_pos(post.camera.on_screen(from), at);
        let is_click = area.size().max_elem() < LEAST_BOX;
        let clicked = post.unit_at(at).filter(|_| is_click);
        let owned = post.battle.units().owned_by(post.player);
        let chosen = owned.filter_map(|unit| post.drawn(unit.id())).filter(|unit| match is_click {
            true => Some(unit.id()) == clicked,
            false => area.contains(post.camera.on_screen(unit.position())),
        });
        self.selection.select(chosen.map(|unit| unit.id()), modifiers.shift);
        clicked
    }

    /// An enemy is attacked, a friend outside the selection is guarded, and anywhere else is gone to.
    fn order_at(&self, post: &Post, at: Pos2) -> Order {
        let unit = post.unit_at(at).filter(|unit| !self.selection.contains(*unit));
        match (unit, self.selection.units().first()) {
            (Some(unit), Some(&own)) if post.battle.are_enemies(own, unit) => Order::Attack(unit),
            (Some(unit), _) => Order::Guard(unit),
            (None, _) => Order::Move(post.point(at)),
        }
    }

    fn press(
        &mut self,
        post: &mut Post,
        key: Key,
        modifiers: Modifiers,
        point: Option<Vec2>,
    ) -> Vec<Command> {
        let group = (0..).zip(GROUP_KEYS).find(|it| it.1 == key).map(|it| it.0);
        let mut order = None;
        match (group, key, modifiers.command) {
            (Some(group), _, true) => return vec![self.selection.store(post, group)],
            (Some(group), _, false) => self.selection.recall(post, group, modifiers.shift),
            (_, Key::A, true) => {
                let all = post.battle.units().owned_by(post.player).map(|unit| unit.id());
                self.selection.select(all, false);
            }
            (_, Key::Escape, _) => self.selection.select([], false),
            (_, Key::C, false) => {
                let units = self.selection.units().iter().filter_map(|&it| post.battle.unit(it));
                centre(units.map(|it| it.position()))
                    .into_iter()
                    .for_each(|it| post.camera.look_at(it));
            }
            (_, Key::G, false) => order = point.map(Order::AttackMove),
            (_, Key::T, false) => order = point.map(Order::Patrol),
            (_, Key::H, false) => order = Some(Order::Hold),
            (_, Key::X, false) => order = Some(Order::Stop),
            _ => {}
        }
        order.map_or_else(Vec::new, |order| self.selection.order(post, order, modifiers.shift))
    }
}

/// The mean of some points.
pub(super) fn centre(points: impl Iterator<Item = Vec2>) -> Option<Vec2> {
    let (sum, count) = points.fold((Vec2::ZERO, 0), |(sum, count), at| (sum + at, count + 1));
    (count > 0).then(|| sum / count as f32)
}
