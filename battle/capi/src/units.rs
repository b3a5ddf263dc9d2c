//! What a HUD shows of a unit, a bullet or a player, worked out as the rules do.

#![allow(missing_docs, reason = "constants that come in a family are named for what they are")]

use std::ffi::c_char;

use retick::{Entity, World, WorldError};
use retick_battle::data::{SkillId, Status, TeamId};
use retick_battle::{Bullet, Inventory, Roster, UnitView};
use retick_rewind::PlayerId;

use crate::arguments::{Blank, Growing, List, Out, bits_of, entity};
use crate::components::{RETICK_NO_OWNER, RetickEntity, RetickVec2};
use crate::events::RETICK_NO_ROW;
use crate::handles::{Caller, RetickWorld, in_world};
use crate::status::*;

/// The states that a unit is in.
pub const RETICK_UNIT_ALIVE: u32 = 1;
/// It cannot start a skill, because it is using one, is knocked back or is stunned.
pub const RETICK_UNIT_BUSY: u32 = 2;
pub const RETICK_UNIT_FLIES: u32 = 4;
pub const RETICK_UNIT_STEALTHY: u32 = 8;
pub const RETICK_UNIT_STUNNED: u32 = 16;
pub const RETICK_UNIT_ROOTED: u32 = 32;
pub const RETICK_UNIT_SILENCED: u32 = 64;
pub const RETICK_UNIT_TAUNTED: u32 = 128;
pub const RETICK_UNIT_INVULNERABLE: u32 = 256;
/// It has carried out its standing order.
pub const RETICK_UNIT_FINISHED_ORDER: u32 = 512;

/// A unit as it stands.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickUnitInfo {
    /// `sizeof` this struct.
    pub size: usize,
    /// Whom it is after, or 0.
    pub target: RetickEntity,
    pub position: RetickVec2,
    pub facing: RetickVec2,
    /// The radius of its body, or half the side of a building.
    pub radius: f32,
    /// Its row in the characters table.
    pub character: u32,
    /// Its team's place in the scenario.
    pub team: u32,
    /// A `RETICK_KIND_`.
    pub kind: u32,
    /// The player who may order it, or `RETICK_NO_OWNER`.
    pub owner: u32,
    /// `RETICK_UNIT_` bits.
    pub flags: u32,
    /// Bit `n` is set if team `n` sees it. Without fog every team does.
    pub seen_by: u32,
    pub health: i32,
    pub max_health: i32,
    pub shield: i32,
    pub mana: i32,
    pub max_mana: i32,
    pub gold: i32,
    /// The skill of its plain attack, or `RETICK_NO_ROW`.
    pub attack: u32,
    /// Seconds of game time until that is ready.
    pub attack_cooldown: f32,
    /// The library's own.
    pub reserved: u32,
}

/// A bullet in flight.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickBulletInfo {
    /// `sizeof` this struct.
    pub size: usize,
    /// Who fired it. That unit may be gone.
    pub source: RetickEntity,
    /// Whom it homes on, or 0.
    pub target: RetickEntity,
    /// Its kind, as its row in the effects table.
    pub effect: u32,
    /// The skill that fired it, or `RETICK_NO_ROW`.
    pub skill: u32,
    pub team: u32,
    /// How many cells it has yet to fly.
    pub range_left: f32,
}

// SAFETY: it is numbers after its `size`, and ends in no padding.
unsafe impl Growing for RetickUnitInfo {}
// SAFETY: it is numbers after its `size`, and ends in no padding.
unsafe impl Growing for RetickBulletInfo {}

/// One of a unit's skills. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetickSkill {
    /// Its row in the skills table.
    pub row: u32,
    /// Seconds of game time until it is ready.
    pub cooldown: f32,
}

/// A buff on a unit. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetickBuff {
    /// Who gave it. That unit may be gone.
    pub source: RetickEntity,
    /// Its row in the buffs table.
    pub row: u32,
    pub stacks: u32,
    /// Seconds of game time until it ends, or infinity if it is permanent.
    pub seconds_left: f32,
    /// The library's own.
    pub reserved: u32,
}

/// Items of one row that a unit has. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetickItem {
    /// Their row in the items table.
    pub row: u32,
    pub count: u32,
    /// Whether it is worn, and not in the bag.
    pub is_worn: bool,
}

/// A quest that a player has taken. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetickQuest {
    /// Its row in the quests table.
    pub row: u32,
    /// The kills that count toward it.
    pub kills: u32,
    /// Whether it has been handed in.
    pub is_done: bool,
}

fn living<'a>(caller: &'a Caller<'_, '_>, bits: RetickEntity) -> Outcome<(Entity, &'a World)> {
    let id = entity(bits)?;
    let world = caller.world_of(id)?;
    Ok(world.contains(id).then_some((id, world)).ok_or(WorldError::NoSuchEntity(id))?)
}

/// A unit, living or dead, and the world that it is in.
pub(crate) fn unit_view<'a>(
    caller: &'a Caller<'_, '_>,
    bits: RetickEntity,
) -> Outcome<(UnitView<'a>, &'a World)> {
    let (id, world) = living(caller, bits)?;
    let missing = || Failure::new(RETICK_ERROR_MISSING, format!("entity {id} is not a unit"));
    Ok((UnitView::new(world, id).ok_or_else(missing)?, world))
}

fn skill_row(skill: Option<SkillId>) -> u32 {
    skill.map_or(RETICK_NO_ROW, |skill| skill.0.into())
}

fn describe(unit: &UnitView<'_>, teams: usize) -> RetickUnitInfo {
    let (statuses, health) = (unit.statuses(), unit.health());
    RetickUnitInfo {
        size: 0,
        target: unit.target().map_or(0, Entity::to_bits),
        position: unit.position().into(),
        facing: unit.facing().into(),
        radius: unit.radius(),
        character: unit.character().0.into(),
        team: unit.team().0.into(),
        kind: unit.kind() as u32,
        owner: unit.owner().map_or(RETICK_NO_OWNER, |owner| owner.0),
        flags: bits_of([
            (RETICK_UNIT_ALIVE, unit.is_alive()),
            (RETICK_UNIT_BUSY, unit.is_busy()),
            (RETICK_UNIT_FLIES, unit.row().is_flyer()),
            (RETICK_UNIT_STEALTHY, unit.is_stealthy()),
            (RETICK_UNIT_STUNNED, statuses.has(Status::Stun)),
            (RETICK_UNIT_ROOTED, statuses.has(Status::Root)),
            (RETICK_UNIT_SILENCED, statuses.has(Status::Silence)),
            (RETICK_UNIT_TAUNTED, statuses.has(Status::Taunt)),
            (RETICK_UNIT_INVULNERABLE, statuses.has(Status::Invulnerable)),
            (RETICK_UNIT_FINISHED_ORDER, unit.has_finished_order()),
        ]),
        seen_by: bits_of((0..teams as u8).map(|team| (1 << team, unit.is_seen_by(TeamId(team))))),
        health: health.current,
        max_health: health.max,
        shield: statuses.shield(),
        mana: unit.mana(),
        max_mana: unit.max_mana(),
        gold: unit.inventory().map_or(0, Inventory::gold),
        attack: skill_row(unit.row().attack),
        attack_cooldown: unit.attack_cooldown(),
        reserved: 0,
    }
}

/// Fills `info` for a unit, living or dead. For this and the calls after it, a system needs
/// `RETICK_USES_WORLD`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_unit(
    world: *mut RetickWorld,
    unit: RetickEntity,
    info: *mut RetickUnitInfo,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `info` is writable
    // for its `size`.
    let (world, info) = unsafe { (world.as_ref(), Blank::new(info, "info")) };
    in_world(world, |caller, _| {
        info?.fill(describe(&unit_view(caller, unit)?.0, caller.book()?.scenario().teams.len()));
        Ok(())
    })
}

/// Lends the name to show for a unit: its player's if it is a player's hero, else its own nickname,
/// else its character's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_nickname(
    world: *mut RetickWorld,
    unit: RetickEntity,
    name: *mut *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `name` is writable.
    let (world, name) = unsafe { (world.as_ref(), Out::new(name, "name")) };
    in_world(world, |caller, _| {
        name?.set(lend_text(unit_view(caller, unit)?.0.nickname()));
        Ok(())
    })
}

/// Says whether one unit would fight another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_are_enemies(
    world: *mut RetickWorld,
    unit: RetickEntity,
    other: RetickEntity,
    are_enemies: *mut bool,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `are_enemies` is
    // writable.
    let (world, out) = unsafe { (world.as_ref(), Out::new(are_enemies, "are_enemies")) };
    in_world(world, |caller, _| {
        let identity = |bits| unit_view(caller, bits).map(|(unit, world)| world.get(unit.id()));
        let (pair, alliances) = (identity(unit)?.zip(identity(other)?), caller.book()?.alliances());
        out?.set(pair.is_some_and(|(a, b)| alliances.are_enemies(a, b)));
        Ok(())
    })
}

/// Lists the skills of a unit's present phase, by slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_skills(
    world: *mut RetickWorld,
    unit: RetickEntity,
    skills: *mut RetickSkill,
    capacity: usize,
    count: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `skills` has room for
    // `capacity` items, and `count` is writable.
    let (world, list) = unsafe { (world.as_ref(), List::new((skills, capacity, count), "skills")) };
    in_world(world, |caller, _| {
        let (unit, _) = unit_view(caller, unit)?;
        let slots = unit.skills().iter().enumerate();
        list?.fill(
            slots.map(|(slot, it)| RetickSkill { row: it.0.into(), cooldown: unit.cooldown(slot) }),
        );
        Ok(())
    })
}

/// Lists a unit's buffs, oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_buffs(
    world: *mut RetickWorld,
    unit: RetickEntity,
    buffs: *mut RetickBuff,
    capacity: usize,
    count: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `buffs` has room for
    // `capacity` items, and `count` is writable.
    let (world, list) = unsafe { (world.as_ref(), List::new((buffs, capacity, count), "buffs")) };
    in_world(world, |caller, _| {
        let (unit, world) = unit_view(caller, unit)?;
        let (now, rate) = (world.time().now(), world.time().rate());
        list?.fill(unit.buffs().map(|buff| RetickBuff {
            source: buff.source().to_bits(),
            row: buff.buff().0.into(),
            stacks: buff.stacks().into(),
            seconds_left:
                buff.ends().map_or(f32::INFINITY, |end| end.saturating_sub(now).seconds(rate)),
            reserved: 0,
        }));
        Ok(())
    })
}

/// Lists what a unit wears, and then what is in its bag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_items(
    world: *mut RetickWorld,
    unit: RetickEntity,
    items: *mut RetickItem,
    capacity: usize,
    count: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `items` has room for
    // `capacity` items, and `count` is writable.
    let (world, list) = unsafe { (world.as_ref(), List::new((items, capacity, count), "items")) };
    in_world(world, |caller, _| {
        let inventory = unit_view(caller, unit)?.0.inventory().copied().unwrap_or_default();
        let worn = inventory.all_worn().map(|item| (item, 1, true));
        let all = worn.chain(inventory.bag().map(|(item, count)| (item, count, false)));
        list?.fill(all.map(|(item, count, is_worn)| RetickItem {
            row: item.0.into(),
            count,
            is_worn,
        }));
        Ok(())
    })
}

/// Lists the quests that a player has taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_quests(
    world: *mut RetickWorld,
    player: u32,
    quests: *mut RetickQuest,
    capacity: usize,
    count: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `quests` has room for
    // `capacity` items, and `count` is writable.
    let (world, list) = unsafe { (world.as_ref(), List::new((quests, capacity, count), "quests")) };
    in_world(world, |caller, _| {
        let found = caller.world()?.resource::<Roster>().and_then(|it| it.get(PlayerId(player)));
        let absent =
            || Failure::new(RETICK_ERROR_MISSING, format!("player {player} has not entered"));
        let quests = found.ok_or_else(absent)?.quests().iter();
        list?.fill(quests.map(|it| RetickQuest {
            row: it.quest.0.into(),
            kills: it.kills,
            is_done: it.done,
        }));
        Ok(())
    })
}

/// Fills `info` for a bullet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_bullet(
    world: *mut RetickWorld,
    bullet: RetickEntity,
    info: *mut RetickBulletInfo,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `info` is writable
    // for its `size`.
    let (world, info) = unsafe { (world.as_ref(), Blank::new(info, "info")) };
    in_world(world, |caller, _| {
        let (id, world) = living(caller, bullet)?;
        let missing = || Failure::new(RETICK_ERROR_MISSING, format!("entity {id} is not a bullet"));
        let bullet = world.get::<Bullet>(id).ok_or_else(missing)?;
        info?.fill(RetickBulletInfo {
            size: 0,
            source: bullet.source().to_bits(),
            target: bullet.homes_on().map_or(0, Entity::to_bits),
            effect: bullet.effect().0.into(),
            skill: skill_row(bullet.origin().skill()),
            team: bullet.team().0.into(),
            range_left: bullet.range_left(),
        });
        Ok(())
    })
}
