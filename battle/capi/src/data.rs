//! Reading any component, resource, row or part of the scenario by its description, so that a new
//! field needs no new function.

use std::ffi::c_char;
use std::sync::PoisonError;

use retick::{Constant, Value, World};
use retick_battle::Rulebook;
use retick_battle::data::{Extra, RowId, Table};

use crate::arguments::{Blank, Growing, entity, optional_text, text};
use crate::catalog::*;
use crate::components::RetickEntity;
use crate::described::{NOTHING, count, tree, walk};
use crate::handles::{RetickWorld, in_world};
use crate::status::*;

/// Nothing: a blank cell, an option that is not set, or a field of a row that has its default.
pub const RETICK_DATUM_NONE: u32 = 0;
/// `integer` and `number` are 0 or 1.
pub const RETICK_DATUM_BOOL: u32 = 1;
/// `integer`, which may be a row of a table, or game time in 65,536ths of a tick. `number` has it too.
pub const RETICK_DATUM_INTEGER: u32 = 2;
/// `number`. `integer` has it without its fraction.
pub const RETICK_DATUM_FLOAT: u32 = 3;
/// `text`.
pub const RETICK_DATUM_TEXT: u32 = 4;
/// `entity`.
pub const RETICK_DATUM_ENTITY: u32 = 5;
/// `count` items.
pub const RETICK_DATUM_LIST: u32 = 6;
/// `count` fields, or entries of a map.
pub const RETICK_DATUM_STRUCT: u32 = 7;
/// The variant of an enum that is named `text`, with `count` fields.
pub const RETICK_DATUM_VARIANT: u32 = 8;

/// What is at the end of a path. The fields that do not count are 0, and the texts are lent.
///
/// A path is steps joined by dots, such as `bag.2.count`, and "" is the whole value. A step is a
/// field's name, or the number of any part, so a host can list what it does not know.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickDatum {
    /// `sizeof` this struct.
    pub size: usize,
    /// The name of the part that the last step led to.
    pub name: *const c_char,
    /// It is never null. For an `x_` column it is the cell as it was typed, whatever the kind.
    pub text: *const c_char,
    /// How many parts it has.
    pub count: usize,
    /// One that needs all 64 bits has the same bits.
    pub integer: i64,
    /// A number of any kind.
    pub number: f64,
    /// An entity, which may be gone.
    pub entity: RetickEntity,
    /// A `RETICK_DATUM_`.
    pub kind: u32,
    /// The library's own.
    pub reserved: u32,
}

// SAFETY: it is numbers and raw pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickDatum {}

fn datum(name: &str, value: &Value, typed: Option<&str>) -> RetickDatum {
    let of = |kind| RetickDatum { kind, count: count(value), ..RetickDatum::default() };
    let whole = |kind, it: i128| RetickDatum { integer: it as i64, number: it as f64, ..of(kind) };
    let float = |number| RetickDatum { number, integer: number as i64, ..of(RETICK_DATUM_FLOAT) };
    let mut letter = [0; 4];
    let (datum, text) = match value {
        Value::Bool(flag) => (whole(RETICK_DATUM_BOOL, (*flag).into()), ""),
        Value::Int(integer) => (whole(RETICK_DATUM_INTEGER, *integer), ""),
        Value::F32(number) => (float(f64::from(*number)), ""),
        Value::F64(number) => (float(*number), ""),
        Value::Char(it) => (of(RETICK_DATUM_TEXT), &*it.encode_utf8(&mut letter)),
        Value::String(text) => (of(RETICK_DATUM_TEXT), &**text),
        Value::Entity(it) => (RetickDatum { entity: it.to_bits(), ..of(RETICK_DATUM_ENTITY) }, ""),
        Value::List(_) => (of(RETICK_DATUM_LIST), ""),
        Value::Struct(_) | Value::Map(_) => (of(RETICK_DATUM_STRUCT), ""),
        Value::Enum(variant, _) => (of(RETICK_DATUM_VARIANT), &**variant),
        _ => (of(RETICK_DATUM_NONE), ""),
    };
    let [name, text] = lend_texts([name, typed.unwrap_or(text)]);
    RetickDatum { name, text, ..datum }
}

pub(crate) fn datum_at(whole: &Value, path: &str) -> Outcome<RetickDatum> {
    walk(whole, path).map(|(name, value)| datum(&name, value, None))
}

fn names<'a>(names: impl Iterator<Item = &'a str>) -> Value {
    Value::List(names.map(Value::from).collect())
}

fn resource(world: &World, name: &str) -> Outcome<Value> {
    let of_fight = || world.resource_value(&format!("battle::{name}"));
    world.resource_value(name).or_else(of_fight).ok_or_else(|| {
        let message = format!("the world has no resource `{}`", name.escape_debug());
        Failure::new(RETICK_ERROR_MISSING, message)
    })
}

/// Reads a part of an entity's component, or with entity 0 of a resource. The name of one of the
/// fight's types may lack its `battle::`. With a null `type`, the value is the list of the names of
/// all that there are. A system needs `RETICK_USES_WORLD`.
///
/// Each call copies the whole component or resource. The fields of the fight's own types are not
/// part of the header's promise, so allow for a name that is gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_read(
    world: *mut RetickWorld,
    entity: RetickEntity,
    r#type: *const c_char,
    path: *const c_char,
    datum: *mut RetickDatum,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `type` ends in a NUL,
    // `path` ends in a NUL, and `datum` is writable for its `size`.
    let (world, name, path, out) = unsafe {
        (
            world.as_ref(),
            optional_text(r#type, "type"),
            text(path, "path"),
            Blank::new(datum, "datum"),
        )
    };
    in_world(world, |caller, _| {
        let (name, path, out) = (name?, path?, out?);
        let whole = match ((entity != 0).then(|| self::entity(entity)).transpose()?, name) {
            (None, None) => names(caller.world()?.resource_names()),
            (None, Some(name)) => resource(caller.world()?, name)?,
            (Some(id), None) => names(caller.world_of(id)?.components(id)?.map(|it| it.name())),
            (Some(id), Some(name)) => {
                let world = caller.world_of(id)?;
                world.field(id, component_named(world, name)?.description().name(), "")?
            }
        };
        out.fill(datum_at(&whole, path)?);
        Ok(())
    })
}

/// A cell under a column of the game's own, as whatever it can stand for.
fn cell(extra: &Extra, column: &str) -> RetickDatum {
    let column = &column.to_lowercase();
    let value = extra.value(column).map_or(NOTHING.clone(), |value| {
        let float = || value.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::F64);
        let number = value.parse::<i64>().ok().map(Value::from).or_else(float);
        extra.flag(column).map(Value::Bool).or(number).unwrap_or_else(|| value.into())
    });
    datum(column, &value, extra.text(column))
}

fn in_row<R: retick_battle::data::Row + serde::Serialize>(
    (table, row): (&Table<R>, u16),
    extra: impl Fn(&R) -> &Extra,
    path: &str,
) -> Outcome<RetickDatum> {
    let row = &table[R::Id::from_index(row)];
    if path.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("x_")) {
        return Ok(cell(extra(row), path));
    }
    let mut whole = tree(row)?;
    if let Ok(cells) = whole.at_mut("extra") {
        *cells = Value::Map(extra(row).iter().map(|(at, text)| (at.into(), text.into())).collect());
    }
    datum_at(&whole, path)
}

fn read_row(book: &Rulebook, table: u32, row: u16, path: &str) -> Outcome<RetickDatum> {
    let tables = book.tables();
    match table {
        RETICK_TABLE_CHARACTERS => in_row((&tables.characters, row), |it| &it.extra, path),
        RETICK_TABLE_SKILLS => in_row((&tables.skills, row), |it| &it.extra, path),
        RETICK_TABLE_EFFECTS => in_row((&tables.effects, row), |it| &it.extra, path),
        RETICK_TABLE_BUFFS => in_row((&tables.buffs, row), |it| &it.extra, path),
        RETICK_TABLE_ITEMS => in_row((&tables.items, row), |it| &it.extra, path),
        RETICK_TABLE_QUESTS => in_row((&tables.quests, row), |it| &it.extra, path),
        RETICK_TABLE_LOOT => in_row((&tables.loot, row), |it| &it.extra, path),
        RETICK_TABLE_TERRAIN => in_row((&tables.terrain, row), |it| &it.extra, path),
        _ => datum_at(&tree(&book.scenario().teams[usize::from(row)])?, path),
    }
}

/// Reads a part of a row of a `RETICK_TABLE_`, such as `name`, `effect.blast` or `x_icon`. `extra`
/// lists the row's `x_` cells. Any callback may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_read_row(
    world: *mut RetickWorld,
    table: u32,
    row: u32,
    path: *const c_char,
    datum: *mut RetickDatum,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `path` ends in a NUL,
    // and `datum` is writable for its `size`.
    let (world, path, out) =
        unsafe { (world.as_ref(), text(path, "path"), Blank::new(datum, "datum")) };
    in_world(world, |caller, catalog| {
        out?.fill(read_row(caller.book()?, table, catalog.row(table, row)?, path?)?);
        Ok(())
    })
}

/// Reads a part of the scenario, such as `fog` or `objectives.0.name`. Any callback may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_read_scenario(
    world: *mut RetickWorld,
    path: *const c_char,
    datum: *mut RetickDatum,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `path` ends in a NUL,
    // and `datum` is writable for its `size`.
    let (world, path, out) =
        unsafe { (world.as_ref(), text(path, "path"), Blank::new(datum, "datum")) };
    in_world(world, |caller, catalog| {
        let book = caller.book()?;
        let mut kept = catalog.scenario.lock().unwrap_or_else(PoisonError::into_inner);
        let scenario = match kept.take() {
            Some(same) if same.0 == book.digest() => same,
            _ => (book.digest(), tree(book.scenario())?),
        };
        let (_, scenario) = kept.insert(scenario);
        out?.fill(datum_at(scenario, path?)?);
        Ok(())
    })
}
