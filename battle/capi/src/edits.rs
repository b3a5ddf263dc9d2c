//! Spawning, despawning, inserting and removing. A system's edits wait for the end of its stage.

use std::ffi::c_void;

use retick::Entity;
use retick::dynamic::{Instance, Mode};
use retick_battle::BattleEvent;
use retick_battle::data::{CharacterId, Spawn, TeamId};

use crate::arguments::{Growing, Out, bytes, finite, given, items, unused};
use crate::catalog::{Catalog, RETICK_TABLE_CHARACTERS, RETICK_TABLE_TEAMS, Role};
use crate::components::{RetickEntity, RetickType, RetickVec2};
use crate::handles::{Caller, RetickWorld, in_world};
use crate::status::*;

/// The unit belongs to the player `owner`.
pub const RETICK_SPAWN_OWNED: u32 = 1;
/// The unit marches on the point `march`, fighting what it meets.
pub const RETICK_SPAWN_MARCHES: u32 = 2;

/// The value of one component. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickValue {
    /// A component of the game's own, or a writable one of the fight's.
    pub r#type: RetickType,
    /// Its memory, which is copied at once. It may be null for a tag.
    pub data: *const c_void,
    /// The `sizeof` of that, or 0 for a tag.
    pub data_size: usize,
}

/// A unit to add to the fight.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickUnitSpawn {
    /// `sizeof` this struct.
    pub size: usize,
    /// Components that it gets beside those of every unit.
    pub values: *const RetickValue,
    /// How many.
    pub value_count: usize,
    /// Its row in the characters table.
    pub character: u32,
    /// Its team's place in the scenario.
    pub team: u32,
    /// Where it stands, which must be open ground.
    pub at: RetickVec2,
    /// Where it looks, in radians from +x.
    pub facing: f32,
    /// `RETICK_SPAWN_` bits.
    pub flags: u32,
    /// See `RETICK_SPAWN_MARCHES`.
    pub march: RetickVec2,
    /// See `RETICK_SPAWN_OWNED`.
    pub owner: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: it is numbers and raw pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickUnitSpawn {}

/// # Safety
/// The array and the data of each value are null or valid.
unsafe fn instances(
    first: *const RetickValue,
    count: usize,
    catalog: &Catalog,
) -> Outcome<Vec<Instance>> {
    // SAFETY: the caller promises that `first` is null or starts `count` values.
    let values = unsafe { items(first, count, "values")? };
    let each = values.iter().enumerate().map(|(index, value)| {
        let entry = catalog.entry(value.r#type)?;
        if values[..index].iter().any(|earlier| earlier.r#type == value.r#type) {
            return Err(entry.refuse(RETICK_ERROR_ARGUMENT, "is given twice"));
        }
        // SAFETY: the caller promises that each value's `data` is null or holds `data_size` bytes.
        entry.instance(unsafe { bytes(value.data, value.data_size, "data")? })
    });
    each.collect()
}

/// Makes an entity with these components. `entity` may be null. In a system the entity appears at
/// the end of the stage, and `entity` gets 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_spawn(
    world: *mut RetickWorld,
    values: *const RetickValue,
    value_count: usize,
    entity: *mut RetickEntity,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `entity` is
    // writable.
    let (world, give) = unsafe { (world.as_ref(), Out::optional(entity)) };
    in_world(world, |caller, catalog| {
        // SAFETY: the host promises that, unless null, `values` holds `value_count` values and the
        // `data` of each holds `data_size` bytes.
        let values = unsafe { instances(values, value_count, catalog)? };
        give(
            caller.edit(move |world| Ok(world.spawn_dynamic(&values)?))?.map_or(0, Entity::to_bits),
        );
        Ok(())
    })
}

fn placement(given: &RetickUnitSpawn, catalog: &Catalog) -> Outcome<Spawn> {
    if given.flags & !(RETICK_SPAWN_OWNED | RETICK_SPAWN_MARCHES) != 0 {
        return Err(Failure::unknown(given.flags, "RETICK_SPAWN_"));
    }
    unused(given.reserved, "reserved")?;
    let mut spawn = Spawn::default();
    spawn.character = CharacterId(catalog.row(RETICK_TABLE_CHARACTERS, given.character)?);
    spawn.team = TeamId(catalog.row(RETICK_TABLE_TEAMS, given.team)? as u8);
    (spawn.at, spawn.facing) = (given.at.checked("at")?.into(), finite(given.facing, "facing")?);
    if given.flags & RETICK_SPAWN_OWNED != 0 {
        spawn.owner = Some(given.owner);
    }
    if given.flags & RETICK_SPAWN_MARCHES != 0 {
        spawn.march = Some(given.march.checked("march")?.into());
    }
    Ok(spawn)
}

/// Adds a unit, as a scenario does. `entity` is as for `retick_world_spawn`. A place in a wall or a
/// building is refused. In a system, a unit whose place is taken by the end of the stage is left
/// out, with `RETICK_EVENT_NO_ROOM`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_spawn_unit(
    world: *mut RetickWorld,
    spawn: *const RetickUnitSpawn,
    entity: *mut RetickEntity,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `spawn` is as large as
    // its `size` says, and `entity` is writable.
    let (world, spawn, give) =
        unsafe { (world.as_ref(), given(spawn, "spawn"), Out::optional(entity)) };
    in_world(world, |caller, catalog| {
        let spawn = spawn?;
        // SAFETY: the host promises that, unless null, `spawn.values` holds `value_count` values
        // and the `data` of each holds `data_size` bytes.
        let values = unsafe { instances(spawn.values, spawn.value_count, catalog)? };
        let spawn = placement(&spawn, catalog)?;
        let mut is_queued = false;
        if let Caller::System(context) = caller {
            context.sites.check(&spawn)?;
            is_queued = true;
        }
        let unit = caller.edit(move |world| {
            let unit = match retick_battle::spawn(world, &spawn) {
                Ok(units) => units[0],
                Err(_) if is_queued => {
                    let (character, at) = (spawn.character, spawn.at.into());
                    world.send(BattleEvent::NoRoom { character, at });
                    return Ok(None);
                }
                Err(error) => return Err(error.into()),
            };
            values.iter().try_for_each(|value| world.insert_dynamic(unit, value))?;
            Ok(Some(unit))
        })?;
        give(unit.flatten().map_or(0, Entity::to_bits));
        Ok(())
    })
}

/// Removes an entity. A unit just vanishes, with no death and no reward.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_despawn(
    world: *mut RetickWorld,
    entity: RetickEntity,
) -> RetickStatus {
    // SAFETY: the host promises that `world` is null or a live handle.
    in_world(unsafe { world.as_ref() }, |caller, _| {
        let (entity, _) = caller.living(entity)?;
        caller.edit(move |world| Ok(world.despawn(entity)?)).map(drop)
    })
}

/// Gives an entity a component, overwriting the one that it has. With entity 0, sets a resource.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_insert(
    world: *mut RetickWorld,
    entity: RetickEntity,
    r#type: RetickType,
    data: *const c_void,
    data_size: usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `data` holds
    // `data_size` bytes.
    let (world, memory) = unsafe { (world.as_ref(), bytes(data, data_size, "data")) };
    in_world(world, |caller, catalog| {
        let (entry, memory) = (catalog.entry(r#type)?, memory?);
        if let (Role::Resource, 0) = (entry.role, entity) {
            let value = entry.ty.instance(memory)?;
            return caller.edit(move |world| Ok(world.insert_dynamic_resource(&value)?)).map(drop);
        }
        let (value, (entity, _)) = (entry.instance(memory)?, caller.living(entity)?);
        caller.edit(move |world| Ok(world.insert_dynamic(entity, &value)?)).map(drop)
    })
}

/// Takes a component from an entity. In a system, it is no error if the entity lacks it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_remove(
    world: *mut RetickWorld,
    entity: RetickEntity,
    r#type: RetickType,
) -> RetickStatus {
    // SAFETY: the host promises that `world` is null or a live handle.
    in_world(unsafe { world.as_ref() }, |caller, catalog| {
        let ty = catalog.entry(r#type)?.open_component(Mode::Write)?.clone();
        let (entity, _) = caller.living(entity)?;
        caller.edit(move |world| Ok(world.remove_dynamic(entity, &ty)?)).map(drop)
    })
}
