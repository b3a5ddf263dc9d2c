//! A chunk as JSON, to read and to edit.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;

use retick::__private::insert_by_name;
use retick::WorldError;
use retick::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Label, Name, Stored, empty, json_values, look_up, members, sorted};
use crate::coord::Coord;
use crate::error::StreamError;
use crate::ids::PersistentId;
use crate::settings::Streaming;

/// Entities that have no id yet are numbered from here, which no world's ids reach.
pub(crate) const UNNAMED: u64 = 1 << 52;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    chunk: [i32; 2],
    version: u32,
    size: u32,
    entities: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    #[serde(default)]
    id: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    children: Vec<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rounding: Option<[f64; 2]>,
    components: BTreeMap<String, serde_json::Value>,
}

pub(crate) fn to_json(label: Label, contents: &World) -> Result<String, WorldError> {
    let number = |entity: Entity| match PersistentId::spelled_by(entity) {
        Some(id) => id.0,
        None if !contents.contains(entity) => PersistentId::gone(entity).0,
        None => match Stored::of(contents, entity).id {
            PersistentId::NONE => UNNAMED + u64::from(entity.index()),
            id => id.0,
        },
    };
    let apart = [
        Stored::stable_name(),
        Name::stable_name(),
        Parent::stable_name(),
        Children::stable_name(),
    ];
    let record = |entity: Entity| {
        let mut components = BTreeMap::new();
        for name in contents.components(entity)?.map(|it| it.name().to_owned()) {
            if !apart.contains(&name) {
                let json = json_values::write(&contents.field(entity, &name, "")?, &number);
                components.insert(name, json);
            }
        }
        let children = contents.get::<Children>(entity).map_or(&[][..], |children| children);
        Ok(Record {
            id: Some(number(entity)),
            name: contents.get::<Name>(entity).map(|name| name.0.clone()),
            children: children.iter().copied().map(number).collect(),
            rounding: Some(Stored::of(contents, entity).rounding).filter(|it| *it != [0.0; 2]),
            components,
        })
    };
    let entities = members(contents).into_iter().map(record).collect::<Result<_, WorldError>>()?;
    let Label { chunk, version, size } = label;
    let document = Document { chunk: [chunk.x, chunk.y], version, size, entities };
    Ok(serde_json::to_string_pretty(&document).expect("every key is a string"))
}

/// Reads a chunk. `present` gives what that chunk holds now, if that can be read. Only those
/// entities keep their ids: any other may be alive elsewhere.
pub(crate) fn from_json(
    (world, settings): (&World, &Streaming),
    text: &str,
    present: impl FnOnce(Coord) -> Result<Option<World>, StreamError>,
) -> Result<(Coord, World), StreamError> {
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(text.as_bytes());
    let Document { chunk: [x, y], version, size, entities } =
        serde_json::from_str(&text).map_err(StreamError::json)?;
    let pairs = [("version", version, settings.version), ("size", size, settings.size)];
    if let Some((what, found, known)) = pairs.into_iter().find(|it| it.1 != it.2) {
        return Err(StreamError::json(format!("its {what} is {found}, and the game's is {known}")));
    }
    let chunk = Coord::new(x, y);
    let held = |old: World| members(&old).into_iter().map(|it| Stored::of(&old, it).id.0).collect();
    let held: BTreeSet<u64> = present(chunk)?.map(held).unwrap_or_default();

    let mut contents = empty(world);
    let mut spawn = |record: &Record| {
        let id = record.id.filter(|id| held.contains(id)).map_or(PersistentId::NONE, PersistentId);
        contents.spawn((Stored { id, rounding: record.rounding.unwrap_or_default() },))
    };
    let spawned: Vec<_> = entities.iter().map(&mut spawn).collect();
    let by_number = sorted(entities.iter().zip(&spawned).filter_map(|(it, &e)| Some((it.id?, e))));
    if let Some(pair) = by_number.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(StreamError::json(format!("two entities have the id {}", pair[0].0)));
    }
    let blame = |index: usize, cause: &dyn std::fmt::Display| {
        StreamError::json(format!("entity {} of {}: {cause}", index + 1, spawned.len()))
    };
    for (index, (record, &entity)) in entities.into_iter().zip(&spawned).enumerate() {
        fill(&mut contents, entity, record, &by_number).map_err(|cause| blame(index, &cause))?;
    }
    let is_placed = |&entity: &Entity| {
        contents.get::<Parent>(entity).is_some()
            || settings.placement.get(&contents, entity).is_some()
    };
    if let Some(index) = spawned.iter().position(|entity| !is_placed(entity)) {
        let position = settings.placement.name();
        return Err(blame(index, &format!("it has no `{position}`, and is nobody's child")));
    }
    Ok((chunk, contents))
}

fn fill(
    contents: &mut World,
    entity: Entity,
    record: Record,
    by_number: &[(u64, Entity)],
) -> Result<(), Box<dyn Error>> {
    let handle = |number| {
        look_up(by_number, number).or(PersistentId::from_bits(number).map(PersistentId::away))
    };
    for (name, json) in &record.components {
        if *name == Stored::stable_name() {
            return Err(format!("`{name}` is kept by the library").into());
        }
        insert_by_name::<Box<dyn Error>>(contents, (entity, name), |ty| {
            json_values::read(json, ty.shape(), &handle)
                .map_err(|cause| format!("in `{name}`: {cause}").into())
        })?;
    }
    if let Some(name) = record.name {
        contents.insert(entity, (Name(name),))?;
    }
    for number in record.children {
        let child = look_up(by_number, number).filter(|&it| contents.get::<Parent>(it).is_none());
        let child = child
            .ok_or_else(|| format!("its child {number} is not in the chunk, or has two parents"))?;
        contents.set_parent(child, entity)?;
    }
    Ok(())
}
