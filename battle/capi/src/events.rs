//! What happened in a tick.

#![allow(missing_docs, reason = "constants that come in a family are named for what they are")]

use retick::{Entity, Tick};
use retick_battle::data::{EffectId, SkillId};
use retick_battle::math::Vec2;
use retick_battle::{BattleEvent, Order};
use retick_rewind::PlayerId;

use crate::arguments::{Blank, Growing};
use crate::components::{RetickEntity, RetickVec2};
use crate::context::undeclared;
use crate::handles::{Caller, RetickWorld, in_world};
use crate::orders::RetickOrder;
use crate::refusals;
use crate::status::{Outcome, RetickStatus};

/// No event is left.
pub const RETICK_EVENT_NONE: u32 = 0;
/// `entity` dealt `amount` to `other`, which stood `at`; shields took `absorbed` besides.
pub const RETICK_EVENT_HIT: u32 = 1;
/// `entity` gave `other` back `amount` of health.
pub const RETICK_EVENT_HEALED: u32 = 2;
/// `entity` started the skill `row`.
pub const RETICK_EVENT_CAST: u32 = 3;
/// The skill `row` of `entity` struck from `at`, along the direction `to`.
pub const RETICK_EVENT_STRUCK: u32 = 4;
/// The skill `row` of `entity` was cancelled.
pub const RETICK_EVENT_INTERRUPTED: u32 = 5;
/// `entity` fired the bullet whose effect is `row`, from `at`.
pub const RETICK_EVENT_SHOT: u32 = 6;
/// A bullet exploded `at`, with `radius`.
pub const RETICK_EVENT_EXPLODED: u32 = 7;
/// The buff `row` took hold on `entity`, gained a stack or was renewed.
pub const RETICK_EVENT_BUFF_GAINED: u32 = 8;
/// The buff `row` ended on `entity`.
pub const RETICK_EVENT_BUFF_ENDED: u32 = 9;
/// `entity`, of the character `row`, was killed `at` by `other`.
pub const RETICK_EVENT_DIED: u32 = 10;
/// `entity` came back.
pub const RETICK_EVENT_REVIVED: u32 = 11;
/// `entity` entered its phase `row`.
pub const RETICK_EVENT_PHASE_CHANGED: u32 = 12;
/// The hero `entity` left `at` for `to`, where it had been.
pub const RETICK_EVENT_RECALLED: u32 = 13;
/// The item `row` fell to the ground `at`.
pub const RETICK_EVENT_DROPPED: u32 = 14;
/// The hero `entity` picked up the item `row`.
pub const RETICK_EVENT_PICKED_UP: u32 = 15;
/// The hero `entity` used or put on the item `row`.
pub const RETICK_EVENT_USED: u32 = 16;
/// The hero `entity` bought the item `row`.
pub const RETICK_EVENT_BOUGHT: u32 = 17;
/// The hero `entity` talked to the NPC `other`.
pub const RETICK_EVENT_TALKED: u32 = 18;
/// `player` took the quest `row`.
pub const RETICK_EVENT_QUEST_TAKEN: u32 = 19;
/// `player` handed in the quest `row`.
pub const RETICK_EVENT_QUEST_DONE: u32 = 20;
/// The scenario's portal `row` opened.
pub const RETICK_EVENT_PORTAL_OPENED: u32 = 21;
/// The hero `entity` went through the scenario's portal `row`.
pub const RETICK_EVENT_TELEPORTED: u32 = 22;
/// The scenario's wave `row` came.
pub const RETICK_EVENT_WAVE_CAME: u32 = 23;
/// The scenario's objective `row` was met.
pub const RETICK_EVENT_OBJECTIVE_MET: u32 = 24;
/// The fight was won.
pub const RETICK_EVENT_WON: u32 = 25;
/// The fight was lost.
pub const RETICK_EVENT_LOST: u32 = 26;
/// `player` entered the fight.
pub const RETICK_EVENT_ENTERED: u32 = 27;
/// `player` left the fight.
pub const RETICK_EVENT_LEFT: u32 = 28;
/// An input of `player` was ignored, for `reason`.
pub const RETICK_EVENT_IGNORED: u32 = 29;
/// The custom effect `row` of `entity` reached `other`, which stood `at`.
pub const RETICK_EVENT_CUSTOM: u32 = 30;
/// The fight reached the cap `row`, a `RETICK_CAP_`, and what was over it did not happen.
pub const RETICK_EVENT_CAPPED: u32 = 31;
/// A unit of the character `row` did not enter the fight, because it had no room `at`.
pub const RETICK_EVENT_NO_ROOM: u32 = 32;
/// The hit just before, of `amount` by `entity` on `other`, came of `skill` and the effect `row`.
pub const RETICK_EVENT_HIT_BY: u32 = 33;
/// The heal just before, of `amount` by `entity` on `other`, came of `skill` and the effect `row`.
pub const RETICK_EVENT_HEALED_BY: u32 = 34;
/// The shot just before, of `entity`, is the bullet `other`, from `skill` and the effect `row`.
pub const RETICK_EVENT_FIRED: u32 = 35;
/// `entity`, of the character `row`, entered the fight `at`.
pub const RETICK_EVENT_SPAWNED: u32 = 36;
/// `entity` was taken from `at` and put down at `to`.
pub const RETICK_EVENT_PLACED: u32 = 37;
/// `entity` was given `count` of the item `row`.
pub const RETICK_EVENT_GIVEN: u32 = 38;
/// `entity` had `count` of the item `row` taken.
pub const RETICK_EVENT_TAKEN: u32 = 39;
/// `entity` was paid `amount` of gold, which is negative if gold was taken.
pub const RETICK_EVENT_PAID: u32 = 40;
/// `entity` took up the order `row`, a `RETICK_ORDER_`, toward the point `to` or the unit `other`.
pub const RETICK_EVENT_ORDERED: u32 = 41;

/// In an event, the `skill` or the effect of something that none led to.
pub const RETICK_NO_ROW: u32 = 0xFFFF_FFFF;

/// What a fight has a cap on.
pub const RETICK_CAP_UNITS: u32 = 0;
pub const RETICK_CAP_BULLETS: u32 = 1;
pub const RETICK_CAP_BUFFS: u32 = 2;
pub const RETICK_CAP_EFFECTS: u32 = 3;

/// Something that happened. Its `kind` says which of the other fields count, and the rest are 0. An
/// entity that it names may be gone.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetickEvent {
    /// `sizeof` this struct.
    pub size: usize,
    /// A `RETICK_EVENT_`. Pass over one that you do not know.
    pub kind: u32,
    pub player: u32,
    pub entity: RetickEntity,
    pub other: RetickEntity,
    pub at: RetickVec2,
    pub to: RetickVec2,
    /// A row of a table, or a place in one of the scenario's lists.
    pub row: u32,
    pub amount: i32,
    pub absorbed: i32,
    /// 1 if a hit was critical.
    pub critical: u32,
    pub radius: f32,
    /// A `RETICK_REFUSAL_`.
    pub reason: u32,
    /// The skill that led to it, through any bullet or buff.
    pub skill: u32,
    pub count: u32,
    /// For the host, the world's tick after the step that sent it.
    pub tick: u64,
    /// 1 if a rollback has undone this event, which was given before. Only a match with
    /// `RETICK_MATCH_PREDICTED_EVENTS` does that.
    pub withdrawn: u32,
    pub reserved: u32,
}

// SAFETY: it is numbers after its `size`, and ends in no padding.
unsafe impl Growing for RetickEvent {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, skill);
}

impl RetickEvent {
    fn row(self, row: u16) -> Self {
        Self { row: row.into(), ..self }
    }

    fn caused_by(self, skill: Option<SkillId>, effect: Option<EffectId>) -> Self {
        let skill = skill.map_or(RETICK_NO_ROW, |skill| skill.0.into());
        Self { skill, row: effect.map_or(RETICK_NO_ROW, |effect| effect.0.into()), ..self }
    }

    fn at(self, at: Vec2) -> Self {
        Self { at: at.into(), ..self }
    }

    fn to(self, to: Vec2) -> Self {
        Self { to: to.into(), ..self }
    }
}

fn bare(kind: u32) -> RetickEvent {
    RetickEvent { kind, ..RetickEvent::default() }
}

fn by(kind: u32, player: PlayerId) -> RetickEvent {
    RetickEvent { player: player.0, ..bare(kind) }
}

fn of(kind: u32, entity: Entity) -> RetickEvent {
    RetickEvent { entity: entity.to_bits(), ..bare(kind) }
}

fn between(kind: u32, entity: Entity, other: Entity) -> RetickEvent {
    RetickEvent { other: other.to_bits(), ..of(kind, entity) }
}

fn ordered(unit: Entity, order: Order) -> RetickEvent {
    let RetickOrder { kind: row, target: other, point: to, .. } = order.into();
    RetickEvent { row, other, to, ..of(RETICK_EVENT_ORDERED, unit) }
}

/// `None` for an event that the header has no kind for.
fn flatten(event: BattleEvent) -> Option<RetickEvent> {
    use BattleEvent as E;
    Some(match event {
        E::Hit { source, target, amount, absorbed, critical, at } => RetickEvent {
            amount,
            absorbed,
            critical: critical.into(),
            at: at.into(),
            ..between(RETICK_EVENT_HIT, source, target)
        },
        E::Healed { source, target, amount } => {
            RetickEvent { amount, ..between(RETICK_EVENT_HEALED, source, target) }
        }
        E::Cast { caster, skill } => of(RETICK_EVENT_CAST, caster).row(skill.0),
        E::Struck { caster, skill, at, facing } => {
            of(RETICK_EVENT_STRUCK, caster).row(skill.0).at(at).to(facing)
        }
        E::Interrupted { caster, skill } => of(RETICK_EVENT_INTERRUPTED, caster).row(skill.0),
        E::Shot { source, effect, at } => of(RETICK_EVENT_SHOT, source).row(effect.0).at(at),
        E::Exploded { at, radius } => RetickEvent { radius, ..bare(RETICK_EVENT_EXPLODED).at(at) },
        E::BuffGained { unit, buff } => of(RETICK_EVENT_BUFF_GAINED, unit).row(buff.0),
        E::BuffEnded { unit, buff } => of(RETICK_EVENT_BUFF_ENDED, unit).row(buff.0),
        E::Died { unit, killer, character, at } => {
            between(RETICK_EVENT_DIED, unit, killer).row(character.0).at(at)
        }
        E::Revived { unit } => of(RETICK_EVENT_REVIVED, unit),
        E::PhaseChanged { unit, phase } => of(RETICK_EVENT_PHASE_CHANGED, unit).row(phase.into()),
        E::Recalled { unit, from, to } => of(RETICK_EVENT_RECALLED, unit).at(from).to(to),
        E::Dropped { item, at } => bare(RETICK_EVENT_DROPPED).row(item.0).at(at),
        E::PickedUp { hero, item } => of(RETICK_EVENT_PICKED_UP, hero).row(item.0),
        E::Used { hero, item } => of(RETICK_EVENT_USED, hero).row(item.0),
        E::Bought { hero, item } => of(RETICK_EVENT_BOUGHT, hero).row(item.0),
        E::Talked { hero, npc } => between(RETICK_EVENT_TALKED, hero, npc),
        E::QuestTaken { player, quest } => by(RETICK_EVENT_QUEST_TAKEN, player).row(quest.0),
        E::QuestDone { player, quest } => by(RETICK_EVENT_QUEST_DONE, player).row(quest.0),
        E::PortalOpened { portal } => bare(RETICK_EVENT_PORTAL_OPENED).row(portal),
        E::Teleported { hero, portal } => of(RETICK_EVENT_TELEPORTED, hero).row(portal),
        E::WaveCame { wave } => bare(RETICK_EVENT_WAVE_CAME).row(wave),
        E::ObjectiveMet { objective } => bare(RETICK_EVENT_OBJECTIVE_MET).row(objective),
        E::Won => bare(RETICK_EVENT_WON),
        E::Lost => bare(RETICK_EVENT_LOST),
        E::Entered { player } => by(RETICK_EVENT_ENTERED, player),
        E::Left { player } => by(RETICK_EVENT_LEFT, player),
        E::Ignored { player, reason } => {
            RetickEvent { reason: refusals::number(reason), ..by(RETICK_EVENT_IGNORED, player) }
        }
        E::Custom { effect, source, target, at } => {
            between(RETICK_EVENT_CUSTOM, source, target).row(effect.0).at(at)
        }
        E::Capped { cap } => bare(RETICK_EVENT_CAPPED).row(cap as u16),
        E::NoRoom { character, at } => bare(RETICK_EVENT_NO_ROOM).row(character.0).at(at),
        E::HitBy { source, target, amount, skill, effect } => {
            RetickEvent { amount, ..between(RETICK_EVENT_HIT_BY, source, target) }
                .caused_by(skill, effect)
        }
        E::HealedBy { source, target, amount, skill, effect } => {
            RetickEvent { amount, ..between(RETICK_EVENT_HEALED_BY, source, target) }
                .caused_by(skill, effect)
        }
        E::Fired { bullet, source, skill, effect } => {
            between(RETICK_EVENT_FIRED, source, bullet).caused_by(skill, Some(effect))
        }
        E::Spawned { unit, character, at } => {
            of(RETICK_EVENT_SPAWNED, unit).row(character.0).at(at)
        }
        E::Placed { unit, from, to } => of(RETICK_EVENT_PLACED, unit).at(from).to(to),
        E::Given { unit, item, count } => {
            RetickEvent { count: count.into(), ..of(RETICK_EVENT_GIVEN, unit).row(item.0) }
        }
        E::Taken { unit, item, count } => {
            RetickEvent { count: count.into(), ..of(RETICK_EVENT_TAKEN, unit).row(item.0) }
        }
        E::Paid { unit, gold } => RetickEvent { amount: gold, ..of(RETICK_EVENT_PAID, unit) },
        E::Ordered { unit, order } => ordered(unit, order),
        _ => return None,
    })
}

/// The first of `events` from `taken` on that the header has a kind for.
fn take_next<T>(
    events: &[T],
    taken: &mut usize,
    flatten: impl Fn(&T) -> Option<RetickEvent>,
) -> RetickEvent {
    let mut rest = events.get(*taken..).unwrap_or_default().iter().inspect(|_| *taken += 1);
    rest.find_map(flatten).unwrap_or_default()
}

fn next(caller: &mut Caller<'_, '_>) -> Outcome<RetickEvent> {
    let at = |Tick(tick)| move |it: &BattleEvent| Some(RetickEvent { tick, ..flatten(*it)? });
    Ok(match caller {
        Caller::Host(instance) => match &instance.notices {
            Some(notices) => take_next(notices, &mut instance.events_taken, |notice| {
                let event = at(notice.tick)(&notice.event)?;
                Some(RetickEvent { withdrawn: notice.withdrawn.into(), ..event })
            }),
            None => {
                let session = &instance.session;
                take_next(session.game().events(), &mut instance.events_taken, at(session.tick()))
            }
        },
        Caller::System(context) => {
            let (events, taken) =
                context.events.as_mut().ok_or_else(|| undeclared("RETICK_USES_EVENTS"))?;
            take_next(events, taken, at(Tick(0)))
        }
        Caller::Direct(context) => {
            take_next(context.reach.world()?.events(), &mut context.events_taken, at(Tick(0)))
        }
    })
}

/// Takes the next event, or fills `event` with `RETICK_EVENT_NONE` after the last.
///
/// The host gets those of the last `retick_battle_step` or `retick_battle_advance`, so it drains
/// them after each; a restore, a load, a seek or a rewind leaves none. A system needs
/// `RETICK_USES_EVENTS`, and gets those from earlier stages that it has not yet been offered. With
/// `RETICK_USES_WORLD` it gets those of the tick before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_next_event(
    world: *mut RetickWorld,
    event: *mut RetickEvent,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `event` is writable
    // for its `size`.
    let (world, out) = unsafe { (world.as_ref(), Blank::new(event, "event")) };
    in_world(world, |caller, _| {
        out?.fill(next(caller)?);
        Ok(())
    })
}
