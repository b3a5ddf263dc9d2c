//! Making a type from a list of fields.

use std::alloc::Layout;
use std::sync::Arc;

use super::error::DynamicError;
use super::memory::Memory;
use crate::describe::{Component, Description, Field, Instance, Shape, TrackingKind, field};

const LONGEST_NAME: usize = 128;

/// The name and the fields of a plain-data type.
///
/// In memory the fields lie as in a C struct: in order, each at its natural alignment.
///
/// | A field's [`Shape`] | In memory |
/// |---|---|
/// | an integer, a float or `Angle` | that number, little-endian |
/// | `Bool` | a byte, true unless it is 0 |
/// | `Option` of `Entity` | the `u64` of [`Entity::to_bits`](crate::Entity::to_bits), or 0 for none |
/// | an `Array` or a `Struct` of these, not empty | as in C |
#[derive(Clone, Debug)]
#[must_use]
pub struct Definition {
    name: String,
    version: u32,
    fields: Vec<Field>,
    defaults: Option<Vec<u8>>,
}

impl Definition {
    /// A type with this stable name, of version 1, with no fields yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), version: 1, fields: Vec::new(), defaults: None }
    }

    /// Adds a field after the others.
    pub fn field(mut self, name: &str, shape: Shape) -> Self {
        self.fields.push(field(name, shape, &[], None));
        self
    }

    /// Sets the version that saves record, from 1.
    pub fn version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// Gives the memory of a value whose fields stand in for those that a save lacks.
    pub fn defaults(self, value: &[u8]) -> Self {
        Self { defaults: Some(value.to_vec()), ..self }
    }

    /// Checks the definition, and lays the type out.
    ///
    /// # Errors
    /// [`DynamicError::Definition`] if a name is empty, repeated or longer than 128 bytes, a field
    /// is not plain, or a value would take more than 65,536 bytes. [`DynamicError::Size`] if the
    /// defaults are not the size of a value.
    pub fn build(mut self) -> Result<Type, DynamicError> {
        let refuse = |cause| DynamicError::Definition { name: self.name.clone(), cause };
        self.check().map_err(refuse)?;
        let (memory, offsets) = Memory::of_struct(&self.fields).map_err(refuse)?;
        if let Some(defaults) = &self.defaults {
            check_size(&self.name, memory.layout, defaults)?;
            for (field, &offset) in self.fields.iter_mut().zip(&offsets) {
                let (part, mut bytes) = (Memory::of(&field.shape).map_err(refuse)?, Vec::new());
                part.encode_one(&defaults[offset..], &mut bytes);
                field.default = Some(bytes);
            }
        }
        let memory = Arc::new(memory);
        let description = Description {
            name: self.name,
            version: self.version,
            shape: Shape::Struct(self.fields),
            rust: None,
            layout: memory.layout,
            plain: true,
            packed: memory.is_canonical(),
            needs_drop: false,
            tracking: TrackingKind::Untracked,
            ops: memory.clone(),
            ..Description::of::<()>()
        };
        Ok(Type { description: Arc::new(description), defined: Some((memory, offsets.into())) })
    }

    fn check(&self) -> Result<(), String> {
        check_name("its name", &self.name, '#')?;
        if self.name.starts_with("retick::") {
            return Err("names that start with `retick::` are the engine's".to_owned());
        }
        if self.version == 0 {
            return Err("versions start at 1".to_owned());
        }
        let mut names = std::collections::BTreeSet::new();
        self.fields.iter().try_for_each(|Field { name, .. }| {
            check_name(&format!("the field name `{}`", name.escape_debug()), name, '.')?;
            names.insert(name).then_some(()).ok_or_else(|| format!("it has two fields `{name}`"))
        })
    }
}

/// `#` marks the store's own columns, and `.` parts the fields in a path.
fn check_name(what: &str, name: &str, reserved: char) -> Result<(), String> {
    let is_banned = |letter: char| letter == reserved || letter.is_control();
    if !(1..=LONGEST_NAME).contains(&name.len()) || name.contains(is_banned) {
        return Err(format!(
            "{what} must be 1 to {LONGEST_NAME} bytes long, with no `{reserved}` or control character"
        ));
    }
    Ok(())
}

fn check_size(name: &str, layout: Layout, value: &[u8]) -> Result<(), DynamicError> {
    let (expected, found) = (layout.size(), value.len());
    if expected != found {
        return Err(DynamicError::Size { name: name.to_owned(), expected, found });
    }
    Ok(())
}

/// A type that is named at run time: one from a [`Definition`], or a Rust component.
///
/// It is cheap to clone, and belongs to no world. Two equal definitions give the same type.
#[derive(Clone, Debug)]
pub struct Type {
    pub(crate) description: Arc<Description>,
    /// How it lies in memory and where its fields start, unless it is a Rust type.
    defined: Option<(Arc<Memory>, Arc<[usize]>)>,
}

impl Type {
    /// The Rust component `C`.
    pub fn of<C: Component>() -> Self {
        Self { description: Arc::new(Description::component::<C>()), defined: None }
    }

    pub(super) fn described(description: Arc<Description>) -> Self {
        Self { description, defined: None }
    }

    /// Its name and its fields.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The size and the alignment of a value. A column's values lie `size` bytes apart.
    pub fn layout(&self) -> Layout {
        self.description.layout
    }

    /// Where each field of its definition starts. A Rust type gives none.
    pub fn offsets(&self) -> &[usize] {
        self.defined.as_ref().map_or(&[], |(_, offsets)| offsets)
    }

    /// A value, copied from its memory. Padding is ignored.
    ///
    /// # Errors
    /// [`DynamicError::Size`], or [`DynamicError::RustType`]: use [`Instance::of`] for those.
    pub fn instance(&self, memory: &[u8]) -> Result<Instance, DynamicError> {
        let name = &self.description.name;
        let (defined, _) =
            self.defined.as_ref().ok_or_else(|| DynamicError::RustType { name: name.clone() })?;
        check_size(name, self.layout(), memory)?;
        Ok(Instance::new(Arc::clone(&self.description), |sink| defined.encode_one(memory, sink)))
    }
}
