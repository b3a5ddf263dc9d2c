//! Working off the queue of effects.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::data::{Effect, EffectId};
use retick_battle_model::map::Walls;
use retick_battle_model::math::{Vec2, max, min};
use retick_battle_model::{
    Aftermath, Allowance, BattleEvent, BuffChanges, Cap, Cause, Dice, Effects, Facing, Hit,
    Payload, QueueLimit, QueuedEffect, Refusal, Rulebook, Stats, Statuses, Summons, Unit, damage,
    dash, fire, heal, knock_back, recall, run_custom_effect, settle_health,
};

/// Kills the units whose health has been written to 0, and then works as [`bullet_hits`] does.
pub fn effects(world: &mut World) {
    settle_health(world);
    work_off(world, 1);
}

/// Makes every queued effect happen, in order, and those that they trigger after them. Buffs take
/// hold and are dispelled last, so they change none of the damage queued beside them.
pub fn bullet_hits(world: &mut World) {
    work_off(world, 0);
}

fn work_off(world: &mut World, pass: u8) -> Option<()> {
    let queued = Some(world.resource::<Effects>()?.queue().len()).filter(|&len| len > 0)?;
    let book = &*Rulebook::of(world)?;
    let units = world.query::<&Unit>();
    let longest = queued + Allowance::size(units.count() + units.left_out());
    *world.cache_mut() = QueueLimit(Some(longest));
    let mut changes = std::mem::take(world.cache_mut::<BuffChanges>());
    let mut dice = std::mem::take(world.cache_mut::<Dice>());
    dice.begin(pass);
    let (random, mut next, mut too_many_bullets) = (world.random(), 0, false);
    while next < longest
        && let Some(&queued) = world.resource::<Effects>()?.queue().get(next)
    {
        next += 1;
        let (payload, target) = (queued.payload(), queued.target());
        match (payload, queued.cause()) {
            (Payload::Reset, _) => changes.reset(target),
            (Payload::Buff(buff), Some(cause)) => changes.apply(target, buff, cause.source),
            (Payload::Aura(buff), Some(cause)) => changes.apply_aura(target, buff, cause.source),
            (_, Some(cause)) => {
                let (changes, dice, key) = (&mut changes, &mut dice, None);
                let resolver =
                    Resolver { world, book, changes, random, dice, key, payload, cause, target };
                too_many_bullets |= resolver.run() == Err(Refusal::Full);
            }
            (_, None) => changes.refresh(target),
        }
    }
    *world.cache_mut() = QueueLimit(None);
    *world.cache_mut() = dice;
    let queue = world.resource_mut::<Effects>()?.queue_mut();
    let too_many_effects = queue.len() > next;
    // What is over the cap does not happen, but the dead must still lose their buffs.
    let upkeep = queue.drain(..).skip(next).filter(|it| it.cause().is_none());
    upkeep.for_each(|it| changes.refresh(it.target()));
    for (is_capped, cap) in [(too_many_effects, Cap::Effects), (too_many_bullets, Cap::Bullets)] {
        if is_capped {
            world.send(BattleEvent::Capped { cap });
        }
    }
    changes.commit(world);
    *world.cache_mut() = changes;
    Some(())
}

/// One effect under way. A refusal, as for a unit that is gone, leaves it undone.
struct Resolver<'a> {
    world: &'a mut World,
    book: &'a Rulebook,
    changes: &'a mut BuffChanges,
    random: Random,
    dice: &'a mut Dice,
    /// Drawn when the first chance is taken.
    key: Option<u64>,
    payload: Payload,
    cause: &'a Cause,
    target: Entity,
}

impl Resolver<'_> {
    fn run(mut self) -> Result<(), Refusal> {
        match self.payload {
            Payload::Effect(id) => return self.effect(id),
            Payload::Requested(id) => _ = self.request(id),
            Payload::Damage(amount) => self.damage(amount, false, None),
            Payload::Heal(amount) => {
                _ = heal(self.world, &self.cause.source, self.target, amount, None)
            }
            _ => {}
        }
        Ok(())
    }

    fn chance(&mut self, chance: f32, purpose: &'static str) -> bool {
        let draw = || self.dice.key(self.cause.source.entity(), self.target, self.payload);
        chance >= 1.0
            || chance > 0.0
                && self.random.for_key(*self.key.get_or_insert_with(draw), purpose).chance(chance)
    }

    /// Queues a row that a system asked for, as a skill aimed at the target would.
    fn request(&mut self, id: EffectId) -> Option<()> {
        let (tables, source) = (self.book.tables(), self.cause.source);
        tables
            .effects
            .get(id)
            .and(self.world.get::<Statuses>(self.target))
            .filter(|it| it.is_alive())?;
        let place =
            |unit| Some((self.world.get::<Position>(unit)?.0, self.world.get::<Facing>(unit)?.0));
        let ((to, _), (from, facing)) =
            (place(self.target)?, place(source.entity()).or(place(self.target))?);
        let mut cause = Cause::new(source, from, (to - from).normalize_or(facing));
        cause.to = to;
        let queue: &mut Vec<QueuedEffect> = self.world.resource_mut::<Effects>()?.queue_mut();
        cause.apply(tables, &[id], self.target, |it| queue.push(it));
        Some(())
    }

    fn effect(&mut self, id: EffectId) -> Result<(), Refusal> {
        let row = self.book.tables().effects.get(id).ok_or(Refusal::BadTarget)?;
        let (cause, target) = (self.cause, self.target);
        if !self.chance(row.chance, "effect") {
            return Ok(());
        }
        match row.effect {
            Effect::Damage { amount, scale, pure, .. } => {
                self.damage(cause.strength(amount, scale), pure, Some(id));
            }
            Effect::Heal { amount, scale, .. } => {
                heal(self.world, &cause.source, target, cause.strength(amount, scale), Some(id));
            }
            Effect::Buff(buff) => self.changes.apply(target, buff, cause.source),
            Effect::Dispel { tags, count, .. } => self.changes.dispel(target, tags, count),
            Effect::Knockback { distance, speed, .. } => {
                let resistance = self.world.get::<Stats>(target).map_or(1.0, |it| it.resistance);
                if !self.chance(resistance, "resistance") {
                    knock_back(self.world, target, cause.facing, distance, speed)?;
                }
            }
            Effect::Dash { distance, speed, .. } => {
                dash(self.world, target, cause.facing, min(distance, cause.dash_limit), speed)?;
            }
            Effect::Recall { seconds, .. } => recall(self.world, target, seconds)?,
            Effect::Summon { character, count, lifetime, .. } => {
                let walls = self.book.map().walls_for(self.book.profile(character).flies);
                let at = short_of_walls(walls, cause.from, cause.to);
                let mut summons = Summons::new(cause.source, character, count, at, cause.facing);
                let end = self.book.clock(self.world.time()).end;
                summons.until = lifetime.map(|seconds| end + self.book.ticks(seconds));
                self.world.resource_mut::<Aftermath>().ok_or(Refusal::BadTarget)?.summon(summons);
            }
            Effect::Bullet(_) => _ = fire(self.world, id, cause, Some(target))?,
            Effect::Custom { .. } => run_custom_effect(self.world, id, cause.source, target)?,
            _ => {}
        }
        Ok(())
    }

    fn damage(&mut self, amount: i32, pure: bool, effect: Option<EffectId>) {
        let Cause { source, triggered, .. } = *self.cause;
        let mut hit = Hit::new(source, self.target, amount);
        hit.critical = !triggered && self.chance(source.crit_chance(), "critical");
        (hit.pure, hit.effect, hit.triggered) = (pure, effect, triggered);
        damage(self.world, &hit);
    }
}

/// `to`, or if that is inside a wall, the last open point on the straight way to it.
fn short_of_walls(walls: &Walls, from: Vec2, to: Vec2) -> Vec2 {
    let wall = if walls.is_open_at(to) { None } else { walls.cast(from, to) };
    wall.map_or(to, |wall| {
        from + (to - from).clamp_length(max(wall * from.distance(to) - 1.0 / 64.0, 0.0))
    })
}
