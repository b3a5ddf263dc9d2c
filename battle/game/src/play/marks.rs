//! Damage numbers, flashes and blasts. They go by game time, so they run backwards in a rewind.

use std::collections::VecDeque;

use eframe::egui::{Align2, FontId, Painter, vec2};
use retick::prelude::*;
use retick_battle::crowd::Position;
use retick_battle::data::{ItemId, SkillId};
use retick_battle::math::Vec2;
use retick_battle::{Battle, BattleEvent};
use retick_rewind::Notice;

use super::camera::Camera;
use super::numbers::{self, Number, Sort};
use super::theme::tint;
use crate::scene::palette::{Colour, GOLD, GREEN, GREY, NIGHT, ORANGE, RED, VIOLET, WHITE};
use crate::scene::{Area, Glyph, Pose, Scene, Sight, View, outline};

const TEXT_SECONDS: f32 = 0.9;
const FLASH_SECONDS: f32 = 0.25;
const MOST_MARKS: usize = 100_000;
/// From further out, numbers would hide the fight.
const TEXT_ZOOM: f32 = 14.0;

enum MarkKind {
    Hit { target: Entity, amount: i32, critical: bool },
    Healed(i32),
    Found(ItemId),
    Struck { skill: SkillId, facing: Vec2 },
    Blast(f32),
    Death,
    Jump,
}

struct Mark {
    tick: Tick,
    event: BattleEvent,
    time: Ticks,
    at: Vec2,
    kind: MarkKind,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Marks(VecDeque<Mark>);

impl Marks {
    /// Forgets the marks of this tick and after, because it has been played anew.
    pub(super) fn forget_from(&mut self, tick: Tick) {
        self.0.truncate(self.0.partition_point(|mark| mark.tick < tick));
    }

    pub(super) fn note(&mut self, world: &World, notice: &Notice<BattleEvent>) {
        let place = |unit| world.get::<Position>(unit).map(|position| position.0);
        let (at, kind) = match notice.event {
            BattleEvent::Hit { target, amount, critical, at, .. } => {
                (Some(at), MarkKind::Hit { target, amount, critical })
            }
            BattleEvent::Healed { target, amount, .. } if amount > 0 => {
                (place(target), MarkKind::Healed(amount))
            }
            BattleEvent::PickedUp { hero, item } => (place(hero), MarkKind::Found(item)),
            BattleEvent::Struck { skill, at, facing, .. } => {
                (Some(at), MarkKind::Struck { skill, facing })
            }
            BattleEvent::Exploded { at, radius } => (Some(at), MarkKind::Blast(radius)),
            BattleEvent::Died { at, .. } => (Some(at), MarkKind::Death),
            BattleEvent::Recalled { unit, .. }
            | BattleEvent::Revived { unit }
            | BattleEvent::Teleported { hero: unit, .. } => (place(unit), MarkKind::Jump),
            _ => return,
        };
        if self.0.len() == MOST_MARKS {
            self.0.pop_front();
        }
        // A frame can hold several ticks, and the world is at the last of them.
        let (tick, clock) = (notice.tick, world.time());
        let since = world.tick().0.saturating_sub(tick.0).saturating_mul(clock.delta().raw());
        let time = clock.now().saturating_sub(Ticks::from_raw(since));
        if let Some(at) = at {
            let place = self.0.partition_point(|mark| mark.tick <= tick);
            self.0.insert(place, Mark { tick, event: notice.event, time, at, kind });
        }
    }

    /// Takes away the mark of an event that was predicted, and did not happen.
    pub(super) fn withdraw(&mut self, notice: &Notice<BattleEvent>) {
        let first = self.0.partition_point(|mark| mark.tick < notice.tick);
        let mut same_tick = self.0.range(first..).take_while(|mark| mark.tick == notice.tick);
        if let Some(place) = same_tick.position(|mark| mark.event == notice.event) {
            self.0.remove(first + place);
        }
    }

    /// The marks in view that are younger than `life` seconds, newest first, each with the share
    /// of that life which it has had.
    fn recent(
        &self,
        world: &World,
        view: View,
        sight: Sight,
        life: f32,
    ) -> impl Iterator<Item = (&Mark, f32)> {
        let (now, rate) = (world.time().now(), world.time().rate());
        let past = self.0.range(..self.0.partition_point(|mark| mark.tick <= world.tick())).rev();
        past.map(move |mark| (mark, now.saturating_sub(mark.time).seconds(rate) / life))
            .take_while(|(_, age)| *age < 1.0)
            .filter(move |(mark, _)| view.shows(mark.at, 4.0) && sight.shows_point(mark.at))
    }

    pub(super) fn add_flashes(&self, battle: &Battle, view: View, sight: Sight, scene: &mut Scene) {
        for (&Mark { at, ref kind, .. }, age) in
            self.recent(battle.world(), view, sight, FLASH_SECONDS)
        {
            let left = 1.0 - age;
            match *kind {
                MarkKind::Hit { .. } => {
                    scene.dot(Glyph::Glow, at, 0.7, WHITE.faded(0.7 * left * left))
                }
                MarkKind::Blast(radius) => {
                    scene.dot(Glyph::Glow, at, 1.3 * radius, ORANGE.faded(0.8 * left));
                    scene.dot(Glyph::Ring, at, radius * (0.5 + 0.5 * age), GOLD.faded(0.7 * left));
                }
                MarkKind::Death => {
                    scene.dot(Glyph::Ring, at, 0.4 + 0.6 * age, WHITE.faded(0.7 * left))
                }
                MarkKind::Jump => scene.dot(Glyph::Glow, at, 1.0 + 1.5 * left, VIOLET.faded(left)),
                MarkKind::Struck { skill, facing } if view.zoom >= TEXT_ZOOM => {
                    let shape = battle.tables().skills.get(skill).map(|skill| &skill.shape);
                    let corners =
                        shape.and_then(|it| outline::of_shape(it, Pose { at, facing }, 1.0));
                    let (fill, edge) = (WHITE.faded(0.22 * left), WHITE.faded(0.6 * left));
                    scene.areas.extend(corners.map(|corners| Area { corners, fill, edge }));
                }
                _ => {}
            }
        }
    }

    /// Draws the numbers. Those for damage to `hero` are red.
    pub(super) fn write(
        &self,
        battle: &Battle,
        hero: Option<Entity>,
        camera: &Camera,
        sight: Sight,
        painter: &Painter,
    ) {
        if camera.zoom() < TEXT_ZOOM {
            return;
        }
        let recent = || self.recent(battle.world(), camera.view(), sight, TEXT_SECONDS);
        let write = |at, text, size, colour: Colour, age: f32| {
            let left = (3.0 - 3.0 * age).min(1.0);
            let text =
                painter.layout_no_wrap(text, FontId::monospace(size), tint(colour.faded(left)));
            let place = Align2::CENTER_BOTTOM.anchor_size(camera.on_screen(at), text.size());
            painter.rect_filled(place.expand2(vec2(2.0, 0.0)), 4, tint(NIGHT.faded(0.8 * left)));
            painter.galley(place.min, text, tint(colour));
        };
        let hits = recent().filter_map(|(mark, age)| {
            let (sort, amount, is_critical) = match mark.kind {
                MarkKind::Hit { target, amount, critical } => (
                    if Some(target) == hero { Sort::Wound } else { Sort::Damage },
                    amount,
                    critical,
                ),
                MarkKind::Healed(amount) => (Sort::Healing, amount, false),
                _ => return None,
            };
            let beat = (mark.time.seconds(battle.scenario().tick_rate) / TEXT_SECONDS) as u64;
            Some(Number { sort, at: mark.at, amount: amount.into(), is_critical, beat, age })
        });
        for number in numbers::merge(hits, camera.zoom()) {
            let colour = match number.sort {
                _ if number.amount == 0 => GREY,
                Sort::Wound => RED,
                Sort::Healing => GREEN,
                Sort::Damage if number.is_critical => GOLD,
                Sort::Damage => WHITE,
            };
            write(
                number.at,
                number.text(),
                if number.is_critical { 15.0 } else { 13.0 },
                colour,
                number.age,
            );
        }
        for (mark, age) in recent() {
            if let MarkKind::Found(item) = mark.kind
                && let Some(item) = battle.tables().items.get(item)
            {
                write(mark.at - Vec2::Y * (1.2 + age), item.name.clone(), 13.0, GOLD, age);
            }
        }
    }
}
