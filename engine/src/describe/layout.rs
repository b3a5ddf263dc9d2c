//! The layout of a type, as a part of the rules.

use super::description::Description;
use super::shape::{Field, Shape};
use super::tracking::TrackingKind;
use crate::hash::{digest, fold};

/// What the name of each such part starts with.
pub(crate) const LAYOUT_OF: &str = "the layout of the ";

/// A hash of a type's version and of the names, order and types of its fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TypeLayout {
    pub(crate) part: String,
    pub(crate) digest: u64,
}

impl TypeLayout {
    /// `role` is a word such as "component".
    pub(crate) fn new(role: &str, ty: &Description) -> Self {
        let is_tracked = ty.tracking == TrackingKind::ByRow;
        Self {
            part: format!("{LAYOUT_OF}{role} `{}`", ty.name),
            digest: hash(role, [ty.version.into(), is_tracked.into(), of_shape(&ty.shape)]),
        }
    }
}

fn hash(name: &str, parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(digest(name.as_bytes()), fold)
}

fn of_fields(name: &str, fields: &[Field]) -> u64 {
    let of_field = |field: &Field| hash(&field.name, [of_shape(&field.shape), (field.foreign.0)()]);
    hash(name, fields.iter().map(of_field))
}

fn of_shape(shape: &Shape) -> u64 {
    match shape {
        Shape::Option(item) => hash("Option", [of_shape(item)]),
        Shape::Array(item, count) => hash("Array", [of_shape(item), (*count).into()]),
        Shape::List(item) => hash("List", [of_shape(item)]),
        Shape::Map(key, value) => hash("Map", [of_shape(key), of_shape(value)]),
        Shape::Struct(fields) => of_fields("Struct", fields),
        Shape::Enum(variants) => {
            hash("Enum", variants.iter().map(|variant| of_fields(&variant.name, &variant.fields)))
        }
        scalar => hash(&format!("{scalar:?}"), []),
    }
}
