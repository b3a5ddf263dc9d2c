//! Working off the queue of effects.

use retick::prelude::*;

use super::allowance::cap;
use super::buff_changes::{Change, Changes};
use super::damage::{Blow, strength};
use super::targets::{Targets, interrupt};
use super::{Application, Bullet, Cause, Effects, Summons, Work};
use crate::crowd::{Goal, Position};
use crate::data::{Effect, EffectId, Status, limits};
use crate::events::{BattleEvent, Cap};
use crate::map::Walls;
use crate::math::{Vec2, max, min};
use crate::rulebook::Rulebook;
use crate::unit::{Facing, Statuses};

/// Makes every queued effect happen, in order, and those that they trigger after them. Buffs take
/// hold and are dispelled last, so they change none of the damage queued beside them.
pub(crate) fn resolve(
    mut effects: ResMut<Effects>,
    mut targets: Targets,
    mut changes: CacheMut<Changes>,
    mut commands: Commands,
    bullets: Query<&Bullet>,
    book: Const<Rulebook>,
    random: Random,
) {
    let queue = &mut effects.queue;
    if queue.is_empty() {
        return;
    }
    let units = targets.vitals.count();
    let longest = queue.len() + cap(limits::EFFECTS, units);
    let bullets = (limits::BULLETS as usize + units).saturating_sub(bullets.count());
    let (mut next, mut is_capped, mut shots) =
        (0, false, Shots { left: bullets, is_capped: false });
    while let Some(&Application { work, target, cause }) = queue.get(next) {
        next += 1;
        let Some(cause) = cause else {
            let reset = matches!(work, Work::Reset);
            changes.push(target, if reset { Change::Reset } else { Change::Refresh });
            continue;
        };
        // Its place in the queue tells apart two like blows between the same two units.
        let pair = cause.source.entity().to_bits().rotate_left(24) ^ target.to_bits();
        let dice = Dice { random, key: pair ^ (next as u64) << 44 };
        let (targets, changes, commands) = (&mut targets, &mut *changes, &mut commands);
        let (book, shots) = (&*book, &mut shots);
        Resolver { book, targets, changes, commands, queue, shots, dice, cause, target }.run(work);
        if queue.len() > longest {
            queue.truncate(longest);
            is_capped = true;
        }
    }
    for (_, cap) in
        [(is_capped, Cap::Effects), (shots.is_capped, Cap::Bullets)].into_iter().filter(|it| it.0)
    {
        targets.events.send(BattleEvent::Capped { cap });
    }
    queue.clear();
    changes.make(&mut targets, &mut commands);
}

/// The bullets that may still be fired.
struct Shots {
    left: usize,
    is_capped: bool,
}

#[derive(Clone, Copy)]
struct Dice {
    random: Random,
    key: u64,
}

impl Dice {
    fn chance(self, chance: f32, purpose: &'static str) -> bool {
        chance >= 1.0 || chance > 0.0 && self.random.for_key(self.key, purpose).chance(chance)
    }
}

/// One application under way. A step that finds its unit gone gives `None`.
struct Resolver<'a, 'w, 'c> {
    book: &'a Rulebook,
    targets: &'a mut Targets<'w>,
    changes: &'a mut Changes,
    commands: &'a mut Commands<'c>,
    queue: &'a mut Vec<Application>,
    shots: &'a mut Shots,
    dice: Dice,
    cause: Cause,
    target: Entity,
}

impl Resolver<'_, '_, '_> {
    fn run(mut self, work: Work) -> Option<()> {
        let source = self.cause.source;
        match work {
            Work::Effect(id) => self.effect(id),
            Work::Requested(id) => self.request(id),
            Work::Damage(amount) => self.damage(amount, false),
            Work::Heal(amount) => self.targets.heal(amount, source.entity(), self.target),
            Work::Buff(buff) => self.change(Change::Apply { buff, source, by_aura: false }),
            Work::Aura(buff) => self.change(Change::Apply { buff, source, by_aura: true }),
            Work::Refresh | Work::Reset => None,
        }
    }

    fn request(&mut self, id: EffectId) -> Option<()> {
        self.book.tables.effects.get(id).filter(|_| self.targets.is_alive(self.target))?;
        let (source, places) = (self.cause.source, &self.targets.places);
        let to = places.get(self.target)?.0.0;
        let (from, facing) = places.get(source.entity()).or(places.get(self.target))?;
        let cause =
            Cause { to, ..Cause::new(source, from.0, (to - from.0).normalize_or(facing.0)) };
        cause.apply(&self.book.tables, &[id], self.target, |it| self.queue.push(it));
        Some(())
    }

    fn effect(&mut self, id: EffectId) -> Option<()> {
        let (row, cause, target) = (&self.book.tables.effects[id], self.cause, self.target);
        let Cause { source, from, facing, .. } = cause;
        if !self.dice.chance(row.chance, "effect") {
            return None;
        }
        match row.effect {
            Effect::Damage { amount, scale, pure, .. } => {
                self.damage(strength(amount, scale, &cause), pure)?;
            }
            Effect::Heal { amount, scale, .. } => {
                self.targets.heal(strength(amount, scale, &cause), source.entity(), target)?;
            }
            Effect::Buff(buff) => self.change(Change::Apply { buff, source, by_aura: false })?,
            Effect::Dispel { tags, count, .. } => self.change(Change::Dispel { tags, count })?,
            Effect::Knockback { distance, speed, .. } => self.knock_back(distance, speed)?,
            Effect::Dash { distance, speed, .. } => self.dash(distance, speed)?,
            Effect::Recall { seconds, .. } => self.recall(seconds)?,
            Effect::Summon { character, count, lifetime, .. } => {
                let end = self.book.clock(&self.targets.time).end;
                let until = lifetime.map(|seconds| end + self.book.ticks(seconds));
                let at = short_of_walls(self.targets.map.walls(), from, cause.to);
                let summons = Summons { source, character, count, at, facing, until };
                self.targets.aftermath.summons.push(summons);
            }
            Effect::Bullet(_) if self.shots.left == 0 => self.shots.is_capped = true,
            Effect::Bullet(ref spec) => {
                self.shots.left -= 1;
                let bullet = Bullet::new(id, spec, &cause, target);
                self.commands.spawn((bullet, Position(from), Facing(facing)));
                let shot = BattleEvent::Shot { source: source.entity(), effect: id, at: from };
                self.targets.events.send(shot);
            }
            Effect::Custom { .. } => {
                let at = self.targets.places.get(target)?.0.0;
                let event = BattleEvent::Custom { effect: id, source: source.entity(), target, at };
                self.targets.events.send(event);
            }
            _ => {}
        }
        Some(())
    }

    fn change(&mut self, change: Change) -> Option<()> {
        self.changes.push(self.target, change);
        Some(())
    }

    fn damage(&mut self, amount: i32, pure: bool) -> Option<()> {
        let Cause { source, triggered, .. } = self.cause;
        let critical = !triggered && self.dice.chance(source.crit_chance, "critical");
        let blow = Blow { amount, critical, pure };
        self.targets.damage(blow, &self.cause, self.target, self.queue, self.changes)
    }

    fn knock_back(&mut self, distance: f32, speed: f32) -> Option<()> {
        let Targets { vitals, doings, minds, events, .. } = &mut *self.targets;
        let (unit, _, stats, statuses) = vitals.get_mut(self.target)?;
        if !statuses.is_alive()
            || statuses.has(Status::Invulnerable)
            || self.dice.chance(stats.resistance, "resistance")
        {
            return None;
        }
        let (action, motion) = doings.get_mut(self.target)?;
        if action.is_busy() && self.book.tables.skills[action.skill].interruptible {
            interrupt(self.target, action, events);
        }
        if minds.get(self.target)?.steered {
            motion.goal = Goal::Stand;
        }
        if unit.is_mobile() && distance > 0.0 {
            statuses.flags &= !Statuses::DASHING;
            motion.shove(self.cause.facing, distance, self.book.per_tick(speed));
        }
        Some(())
    }

    fn dash(&mut self, distance: f32, speed: f32) -> Option<()> {
        let (unit, _, _, statuses) = self.targets.vitals.get_mut(self.target)?;
        let distance = min(distance, self.cause.dash_limit);
        if statuses.is_alive() && !statuses.is_pinned() && unit.is_mobile() && distance > 0.0 {
            statuses.flags |= Statuses::DASHING;
            let (_, motion) = self.targets.doings.get_mut(self.target)?;
            motion.shove(self.cause.facing, distance, self.book.per_tick(speed));
        }
        Some(())
    }

    fn recall(&mut self, seconds: f32) -> Option<()> {
        let Targets { vitals, places, doings, pasts, map, time, events, .. } = &mut *self.targets;
        let (unit, health, ..) = vitals.get_mut(self.target).filter(|it| it.3.is_alive())?;
        let when = time.now().saturating_sub(self.book.ticks(seconds));
        let moment = pasts.get_mut(self.target)?.0.rewind_to(when)?;
        let to = map.walls().nearest_fit(moment.at, self.book.profile(unit.character).radius)?;
        let from = std::mem::replace(&mut places.get_mut(self.target)?.0.0, to);
        health.current = moment.health.clamp(1, health.max);
        doings.get_mut(self.target)?.1.cancel_shove();
        events.send(BattleEvent::Recalled { unit: self.target, from, to });
        Some(())
    }
}

/// `to`, or if that is inside a wall, the last open point on the straight way to it.
fn short_of_walls(walls: &Walls, from: Vec2, to: Vec2) -> Vec2 {
    let wall = if walls.is_open_at(to) { None } else { walls.cast(from, to) };
    wall.map_or(to, |wall| {
        from + (to - from).clamp_length(max(wall * from.distance(to) - 1.0 / 64.0, 0.0))
    })
}
