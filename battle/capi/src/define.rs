//! Components and resources of the game's own.

#![allow(missing_docs, reason = "constants that come in a family are named for what they are")]

use std::ffi::{c_char, c_void};
use std::sync::{Arc, PoisonError};

use retick::dynamic::{Definition, Type};
use retick::{Entity, Shape, State, World};
use retick_battle::math::Vec2;

use crate::arguments::{Growing, Out, bytes, given, items, text, unused};
use crate::catalog::{Entry, Role, component_named};
use crate::components::RetickType;
use crate::handles::{RetickBattle, in_battle};
use crate::status::*;

/// What a field holds.
pub const RETICK_FIELD_BOOL: u32 = 1;
pub const RETICK_FIELD_U8: u32 = 2;
pub const RETICK_FIELD_U16: u32 = 3;
pub const RETICK_FIELD_U32: u32 = 4;
pub const RETICK_FIELD_U64: u32 = 5;
pub const RETICK_FIELD_I8: u32 = 6;
pub const RETICK_FIELD_I16: u32 = 7;
pub const RETICK_FIELD_I32: u32 = 8;
pub const RETICK_FIELD_I64: u32 = 9;
pub const RETICK_FIELD_F32: u32 = 10;
pub const RETICK_FIELD_F64: u32 = 11;
/// A `float` in radians, which playback blends by the short way.
pub const RETICK_FIELD_ANGLE: u32 = 12;
/// A `RetickVec2`.
pub const RETICK_FIELD_VEC2: u32 = 13;
/// A `RetickEntity`, which may be 0. Its twin in Rust is an `Option<Entity>`.
pub const RETICK_FIELD_ENTITY: u32 = 14;

/// One field of a struct. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickField {
    /// The name by which saves and the inspector know it.
    pub name: *const c_char,
    /// Its `offsetof`.
    pub offset: usize,
    /// A `RETICK_FIELD_`.
    pub kind: u32,
    /// Its length if it is an array, and otherwise 0.
    pub length: u32,
}

/// A struct of the game's own. The library keeps none of these pointers.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickDefinition {
    /// `sizeof` this struct.
    pub size: usize,
    /// The name under which the type is hashed and saved.
    pub name: *const c_char,
    /// Every field, in order. A type with none is a tag.
    pub fields: *const RetickField,
    pub field_count: usize,
    /// `sizeof` the game's struct, which must not be packed or over-aligned; 0 for a tag.
    pub value_size: usize,
    /// A resource's first value, and for any type the fields that an older save lacks. Null is zeroes.
    pub defaults: *const c_void,
    /// The version that saves record; 0 is 1. A save of another version is refused.
    pub version: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: it is numbers and raw pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickDefinition {}

fn shape(field: &RetickField) -> Outcome<Shape> {
    let item = match field.kind {
        RETICK_FIELD_BOOL => Shape::Bool,
        RETICK_FIELD_U8 => Shape::U8,
        RETICK_FIELD_U16 => Shape::U16,
        RETICK_FIELD_U32 => Shape::U32,
        RETICK_FIELD_U64 => Shape::U64,
        RETICK_FIELD_I8 => Shape::I8,
        RETICK_FIELD_I16 => Shape::I16,
        RETICK_FIELD_I32 => Shape::I32,
        RETICK_FIELD_I64 => Shape::I64,
        RETICK_FIELD_F32 => Shape::F32,
        RETICK_FIELD_F64 => Shape::F64,
        RETICK_FIELD_ANGLE => Shape::Angle,
        RETICK_FIELD_VEC2 => Vec2::shape(),
        RETICK_FIELD_ENTITY => <Option<Entity>>::shape(),
        kind => return Err(Failure::unknown(kind, "RETICK_FIELD_")),
    };
    Ok(if field.length == 0 { item } else { Shape::Array(Box::new(item), field.length) })
}

/// Refuses a list that does not account for the whole struct, since what it left out would be
/// neither hashed nor saved.
fn check_layout(ty: &Type, names: &[&str], fields: &[RetickField], size: usize) -> Outcome {
    let refuse = |what: &str, given, listed| {
        let name = ty.description().name();
        Err(Failure::argument(format!(
            "in `{name}`, {what} is {given}, but the fields listed make it {listed}; list every \
             field, in order and with its own kind"
        )))
    };
    for ((name, field), &offset) in names.iter().zip(fields).zip(ty.offsets()) {
        if field.offset != offset {
            return refuse(&format!("the offset of `{name}`"), field.offset, offset);
        }
    }
    if size != ty.layout().size() {
        return refuse("the size", size, ty.layout().size());
    }
    Ok(())
}

/// The type that `given` defines, and the memory of its default value.
///
/// # Safety
/// Its pointers are null or valid.
unsafe fn build(given: &RetickDefinition) -> Outcome<(Type, Vec<u8>)> {
    unused(given.reserved, "reserved")?;
    // SAFETY: the caller promises that, unless null, `fields` holds `field_count` fields and each
    // name ends in a NUL.
    let (name, fields, names) = unsafe {
        let fields = items(given.fields, given.field_count, "fields")?;
        let names = fields.iter().map(|field| text(field.name, "a field's name"));
        (text(given.name, "name")?, fields, names.collect::<Outcome<Vec<_>>>()?)
    };
    // With fields that are surely allowed, only a name can be at fault.
    let named = names.iter().fold(Definition::new(name), |it, name| it.field(name, Shape::U8));
    named.build().map_err(|error| Failure::new(RETICK_ERROR_NAME, error))?;

    let mut definition = Definition::new(name).version(given.version.max(1));
    for (name, field) in names.iter().zip(fields) {
        definition = definition.field(name, shape(field)?);
    }
    check_layout(&definition.clone().build()?, &names, fields, given.value_size)?;
    let defaults = match given.defaults.is_null() {
        true => vec![0; given.value_size],
        // SAFETY: `defaults` is not null, so the caller promises that it holds `value_size` bytes.
        false => unsafe { bytes(given.defaults, given.value_size, "defaults")? }.to_vec(),
    };
    Ok((definition.defaults(&defaults).build()?, defaults))
}

/// # Safety
/// As for any function of the library.
unsafe fn define(
    (battle, definition, out): (*mut RetickBattle, *const RetickDefinition, *mut RetickType),
    role: Role,
    register: impl FnOnce(&mut World, &Type, &[u8]) -> Outcome,
) -> RetickStatus {
    // SAFETY: the caller promises that, unless null, `battle` is a live handle and `out` is
    // writable.
    let (battle, out) = unsafe { (battle.as_ref(), Out::new(out, "type")) };
    in_battle(battle, |instance| {
        // SAFETY: the caller promises that, unless null, `definition` is as large as its `size`
        // says, and its names, fields and defaults are readable.
        let (out, (ty, defaults)) = (out?, unsafe { build(&given(definition, "definition")?)? });
        let (catalog, name) = (Arc::clone(&instance.catalog), ty.description().name());
        let mut catalog = catalog.write().unwrap_or_else(PoisonError::into_inner);
        let is_taken = !name.starts_with("battle::") && catalog.find(name).is_some();
        if is_taken || name.starts_with("battle::") {
            let why = if is_taken { "is taken" } else { "is kept for the library" };
            return Err(Failure::new(RETICK_ERROR_NAME, format!("the name `{name}` {why}")));
        }
        register(instance.edit()?.world_mut(), &ty, &defaults)?;
        out.set(catalog.add(Entry { ty, role }));
        Ok(())
    })
}

/// Defines a component. It is recorded, blended, hashed and saved with the rest of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_define_component(
    battle: *mut RetickBattle,
    definition: *const RetickDefinition,
    r#type: *mut RetickType,
) -> RetickStatus {
    let register = |world: &mut World, ty: &Type, _: &[u8]| Ok(world.register_dynamic(ty)?);
    // SAFETY: the host promises that, unless null, `battle` is a live handle, `definition` and what
    // it points to are readable, and `type` is writable.
    unsafe { define((battle, definition, r#type), Role::Component, register) }
}

/// Defines a resource, of which the world holds one value, and sets it to its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_define_resource(
    battle: *mut RetickBattle,
    definition: *const RetickDefinition,
    r#type: *mut RetickType,
) -> RetickStatus {
    let insert = |world: &mut World, ty: &Type, first: &[u8]| {
        Ok(world.insert_dynamic_resource(&ty.instance(first)?)?)
    };
    // SAFETY: the host promises that, unless null, `battle` is a live handle, `definition` and what
    // it points to are readable, and `type` is writable.
    unsafe { define((battle, definition, r#type), Role::Resource, insert) }
}

/// Finds a type by its name, which for one of the fight's may lack its `battle::`. A component with
/// no `RETICK_TYPE_` constant is opaque: queries can match it, and `retick_world_read` reads it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_find_type(
    battle: *mut RetickBattle,
    name: *const c_char,
    r#type: *mut RetickType,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle, `name` ends in a NUL,
    // and `type` is writable.
    let (battle, name, out) =
        unsafe { (battle.as_ref(), text(name, "name"), Out::new(r#type, "type")) };
    in_battle(battle, |instance| {
        let (name, out, world) = (name?, out?, instance.session.world());
        let mut catalog = instance.catalog.write().unwrap_or_else(PoisonError::into_inner);
        let found = match catalog.find(name) {
            Some(found) => found,
            None => {
                let ty = component_named(world, name)?;
                let known = catalog.find(ty.description().name());
                known.unwrap_or_else(|| catalog.add(Entry { ty, role: Role::Opaque }))
            }
        };
        out.set(found);
        Ok(())
    })
}
