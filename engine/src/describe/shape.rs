//! What a type is made of.

use std::any::{TypeId, type_name};
use std::cell::RefCell;

/// The structure of a [`State`](crate::State) type, which says how to read its canonical bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the scalar variants are named after their types")]
pub enum Shape {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    /// An `f32` in radians.
    Angle,
    Char,
    String,
    Entity,
    Option(Box<Shape>),
    /// A fixed number of items.
    Array(Box<Shape>, u32),
    /// Any number of items: a `Vec`, `VecDeque`, `SmallVec` or `BTreeSet`.
    List(Box<Shape>),
    /// Keys and values, in the order of the keys.
    Map(Box<Shape>, Box<Shape>),
    /// A struct or a tuple. Unnamed fields are named `0`, `1` and so on.
    Struct(Vec<Field>),
    Enum(Vec<Variant>),
    /// A foreign type, held as its postcard encoding.
    Opaque,
}

impl Shape {
    /// Whether a value can hold an [`Entity`](crate::Entity), outside any foreign type.
    pub(crate) fn holds_entities(&self) -> bool {
        self.holds(&|shape| matches!(shape, Self::Entity), false)
    }

    /// Whether a value can hold a foreign type, in which only its own Rust code finds the links.
    pub(crate) fn holds_foreign(&self) -> bool {
        self.holds(&|shape| matches!(shape, Self::Opaque), false)
    }

    /// Whether a value may hold the number of a row.
    pub(crate) fn holds_rows(&self) -> bool {
        self.holds(&|shape| matches!(shape, Self::Opaque), true)
    }

    fn holds(&self, scalar: &dyn Fn(&Self) -> bool, or_rows: bool) -> bool {
        let holds = |shape: &Self| shape.holds(scalar, or_rows);
        let any =
            |fields: &[Field]| fields.iter().any(|it| or_rows && it.is_row || holds(&it.shape));
        match self {
            Self::Option(item) | Self::Array(item, _) | Self::List(item) => holds(item),
            Self::Map(key, value) => holds(key) || holds(value),
            Self::Struct(fields) => any(fields),
            Self::Enum(variants) => variants.iter().any(|variant| any(&variant.fields)),
            _ => scalar(self),
        }
    }
}

/// A field of a struct or of a variant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    pub(crate) former_names: &'static [&'static str],
    /// The canonical bytes of its declared default.
    pub(crate) default: Option<Vec<u8>>,
    pub(crate) foreign: ForeignLayout,
    /// Whether it is marked `refers_to`.
    is_row: bool,
}

/// Gives the layout of a `#[retick(serde)]` field. A save does not hold it, so it never makes two
/// shapes differ.
#[derive(Clone, Debug)]
pub(crate) struct ForeignLayout(pub(crate) fn() -> u64);

impl PartialEq for ForeignLayout {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for ForeignLayout {}

impl Field {
    /// Gives it the layout of its foreign type, for the derives.
    #[doc(hidden)]
    #[must_use]
    pub fn with_foreign_layout(self, layout: fn() -> u64) -> Self {
        Self { foreign: ForeignLayout(layout), ..self }
    }

    /// Its identifier, or its position if it has none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it holds.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }
}

/// A variant of an enum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub(crate) name: String,
    pub(crate) former_names: &'static [&'static str],
    pub(crate) fields: Vec<Field>,
}

impl Variant {
    /// Its identifier.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its fields, in declared order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }
}

/// Makes a [`Field`], for the derives.
pub fn field(
    name: &str,
    shape: Shape,
    former_names: &'static [&'static str],
    default: Option<Vec<u8>>,
) -> Field {
    let foreign = ForeignLayout(|| 0);
    Field { name: name.to_owned(), shape, former_names, default, foreign, is_row: false }
}

/// Marks a field as the number of a row, for the derives.
pub fn referring(field: Field) -> Field {
    Field { is_row: true, ..field }
}

/// Makes a [`Variant`], for the derives.
pub fn variant(name: &str, former_names: &'static [&'static str], fields: Vec<Field>) -> Variant {
    Variant { name: name.to_owned(), former_names, fields }
}

/// Builds the shape of `T`, and panics by name, not by stack overflow, if `T` contains itself.
pub fn without_recursion<T: 'static>(build: fn() -> Shape) -> Shape {
    build_unless_open(TypeId::of::<T>(), type_name::<T>(), build)
}

/// It is not generic, so that it is not compiled again for each type that is derived.
fn build_unless_open(id: TypeId, name: &str, build: fn() -> Shape) -> Shape {
    thread_local!(static OPEN: RefCell<Vec<TypeId>> = const { RefCell::new(Vec::new()) });
    struct Close;
    impl Drop for Close {
        fn drop(&mut self) {
            OPEN.with_borrow_mut(Vec::pop);
        }
    }

    assert!(
        !OPEN.with_borrow(|open| open.contains(&id)),
        "`{name}` contains itself; keep its nodes in a `Vec` and link them by index, or mark the \
         field `#[retick(serde)]`",
    );
    OPEN.with_borrow_mut(|open| open.push(id));
    let _close = Close;
    build()
}
