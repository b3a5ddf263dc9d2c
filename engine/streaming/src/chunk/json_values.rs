//! Values as JSON and back, led by their shapes.

use retick::{Entity, Field, Shape, Value};
use serde_json::{Map, Value as Json, json};

fn float(value: f64) -> Json {
    if value.is_finite() { json!(value) } else { json!(value.to_string()) }
}

/// `number` gives the number that stands for a handle.
pub(super) fn write(value: &Value, number: &dyn Fn(Entity) -> u64) -> Json {
    let object = |fields: &[(String, Value)]| {
        Json::Object(fields.iter().map(|(name, it)| (name.clone(), write(it, number))).collect())
    };
    match value {
        Value::Bool(value) => json!(value),
        Value::Int(int) => json!(int),
        Value::F32(value) => {
            // Its shortest digits, unless reading them as an `f64` first would round twice.
            let short = value.to_string().parse().ok().filter(|it: &f64| *it as f32 == *value);
            float(short.unwrap_or(f64::from(*value)))
        }
        Value::F64(value) => float(*value),
        Value::Char(value) => json!(value),
        Value::String(text) => json!(text),
        Value::Entity(entity) => json!(number(*entity)),
        // Brackets tell `Some(None)` from `None`.
        Value::Option(Some(inner)) if matches!(**inner, Value::Option(_)) => {
            json!([write(inner, number)])
        }
        Value::Option(Some(inner)) => write(inner, number),
        Value::List(items) => items.iter().map(|item| write(item, number)).collect(),
        Value::Map(entries) => {
            entries.iter().map(|(key, it)| json!([write(key, number), write(it, number)])).collect()
        }
        Value::Struct(fields) => object(fields),
        Value::Enum(name, fields) if fields.is_empty() => json!(name),
        Value::Enum(name, fields) => json!({ name: object(fields) }),
        Value::Opaque(bytes) => json!(bytes),
        _ => Json::Null,
    }
}

type Handles<'a> = &'a dyn Fn(u64) -> Option<Entity>;

/// `handle` gives the handle that a number stands for. Ranges and missing fields are left for the
/// engine to check.
pub(super) fn read(json: &Json, shape: &Shape, handle: Handles<'_>) -> Result<Value, String> {
    let unfit = || format!("{:.40} is not {}", json.to_string(), expected(shape));
    let value = match (shape, json) {
        (Shape::Bool, Json::Bool(value)) => Some(Value::Bool(*value)),
        (Shape::F32 | Shape::Angle | Shape::F64, Json::Number(it)) => it.as_f64().map(Value::F64),
        (Shape::F32 | Shape::Angle | Shape::F64, Json::String(text)) => {
            text.parse().ok().filter(|it: &f64| it.is_infinite()).map(Value::F64)
        }
        (Shape::Char, Json::String(text)) => text.parse().ok().map(Value::Char),
        (Shape::String, Json::String(text)) => Some(Value::String(text.clone())),
        (Shape::Entity, _) => json.as_u64().and_then(handle).map(Value::Entity),
        (Shape::Option(_), Json::Null) => Some(Value::Option(None)),
        (Shape::Option(inner), _) => {
            let json = match (&**inner, json.as_array().map(Vec::as_slice)) {
                (Shape::Option(_), Some([only])) => only,
                _ => json,
            };
            Some(Value::Option(Some(Box::new(read(json, inner, handle)?))))
        }
        (Shape::Array(item, _) | Shape::List(item), Json::Array(items)) => {
            let items = items.iter().map(|json| read(json, item, handle));
            Some(Value::List(items.collect::<Result<_, _>>()?))
        }
        (Shape::Map(key, item), Json::Array(entries)) => {
            let entry = |json: &Json| match json.as_array().map(Vec::as_slice) {
                Some([k, v]) => Ok((read(k, key, handle)?, read(v, item, handle)?)),
                _ => Err(unfit()),
            };
            Some(Value::Map(entries.iter().map(entry).collect::<Result<_, _>>()?))
        }
        (Shape::Struct(described), Json::Object(given)) => {
            Some(Value::Struct(fields(given, described, handle)?))
        }
        (Shape::Enum(_), Json::String(name)) => Some(Value::Enum(name.clone(), Vec::new())),
        (Shape::Enum(variants), Json::Object(tagged)) if tagged.len() == 1 => {
            let mut named = variants.iter().filter_map(|it| Some((it, tagged.get(it.name())?)));
            let (variant, given) = named.next().ok_or_else(unfit)?;
            let given = fields(given.as_object().ok_or_else(unfit)?, variant.fields(), handle)?;
            Some(Value::Enum(variant.name().to_owned(), given))
        }
        (Shape::Opaque, _) => serde_json::from_value(json.clone()).ok().map(Value::Opaque),
        (_, Json::Number(number)) => number.as_i128().map(Value::Int),
        _ => None,
    };
    value.ok_or_else(unfit)
}

fn fields(
    given: &Map<String, Json>,
    described: &[Field],
    handle: Handles<'_>,
) -> Result<Vec<(String, Value)>, String> {
    let field = |(name, json): (&String, &Json)| {
        let field = described.iter().find(|field| field.name() == name);
        let shape = field.ok_or_else(|| format!("there is no field {name:?}"))?.shape();
        let value = read(json, shape, handle).map_err(|cause| format!("in `{name}`, {cause}"))?;
        Ok((name.clone(), value))
    };
    given.iter().map(field).collect()
}

fn expected(shape: &Shape) -> &'static str {
    match shape {
        Shape::Bool => "true or false",
        Shape::F32 | Shape::Angle | Shape::F64 => "a number",
        Shape::Char => "one character",
        Shape::String => "a string",
        Shape::Entity => "an entity's id",
        Shape::Array(..) | Shape::List(_) => "a list",
        Shape::Map(..) => "a list of pairs",
        Shape::Struct(_) => "an object",
        Shape::Enum(_) => "one of the variants",
        Shape::Opaque => "a list of bytes",
        _ => "a whole number",
    }
}
