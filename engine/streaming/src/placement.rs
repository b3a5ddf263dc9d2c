//! Reading and setting where an entity stands, whatever component holds that.

use std::marker::PhantomData;

use retick::__private::{Reader, Sink};
use retick::prelude::*;
use retick::{Shape, WorldError};

/// The position component, with its type erased.
pub(crate) trait Placement: Send + Sync {
    fn name(&self) -> String;
    fn register(&self, world: &mut World) -> Result<(), WorldError>;
    fn get(&self, world: &World, entity: Entity) -> Option<[f64; 2]>;
    fn set(&self, world: &mut World, entity: Entity, point: [f64; 2]);
    /// Visits every entity that has a position and no parent, disabled ones too.
    fn for_each_root(&self, world: &World, visit: &mut dyn FnMut(Entity, [f64; 2]));
}

pub(crate) struct Accessors<P, G, S> {
    get: G,
    set: S,
    position: PhantomData<fn(P)>,
}

impl<P, G, S> Accessors<P, G, S> {
    pub(crate) fn new(get: G, set: S) -> Self {
        Self { get, set, position: PhantomData }
    }
}

impl<P, G, S> Placement for Accessors<P, G, S>
where
    P: Component,
    G: Fn(&P) -> [f64; 2] + Send + Sync,
    S: Fn(&mut P, [f64; 2]) + Send + Sync,
{
    fn name(&self) -> String {
        P::stable_name()
    }

    fn register(&self, world: &mut World) -> Result<(), WorldError> {
        world.register::<P>()
    }

    fn get(&self, world: &World, entity: Entity) -> Option<[f64; 2]> {
        world.get(entity).map(&self.get)
    }

    fn set(&self, world: &mut World, entity: Entity, point: [f64; 2]) {
        if let Some(mut position) = world.get(entity).map(P::copy) {
            (self.set)(&mut position, point);
            world.insert(entity, (position,)).expect("the entity has this very component");
        }
    }

    fn for_each_root(&self, world: &World, visit: &mut dyn FnMut(Entity, [f64; 2])) {
        let roots = world.query_filtered::<(Entity, &P, Has<Disabled>), Without<Parent>>();
        roots.iter().for_each(|(entity, position, _)| visit(entity, (self.get)(position)));
    }
}

/// How far into a component's canonical bytes its coordinates may lie.
const HEAD: usize = 64;

struct Head {
    bytes: [u8; HEAD],
    len: usize,
}

impl Sink for Head {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        let count = bytes.len().min(HEAD - self.len);
        self.bytes[self.len..][..count].copy_from_slice(&bytes[..count]);
        self.len += count;
    }
}

macro_rules! numbers {
    ($($Kind:ident $ty:ty),*) => {
        /// A number that can be a coordinate, by its offset in a component's canonical bytes.
        #[derive(Clone, Copy)]
        enum Number { $($Kind(usize)),* }

        impl Number {
            fn of(shape: &Shape, offset: usize) -> Option<(Self, usize)> {
                match shape {
                    $(Shape::$Kind => Some((Self::$Kind(offset), size_of::<$ty>())),)*
                    _ => None,
                }
            }

            #[inline]
            fn read(self, bytes: &[u8]) -> f64 {
                match self {
                    $(Self::$Kind(at) => {
                        <$ty>::from_le_bytes(std::array::from_fn(|i| bytes[at + i])) as f64
                    })*
                }
            }

            fn write(self, bytes: &mut [u8], value: f64) {
                match self {
                    $(Self::$Kind(at) => {
                        bytes[at..][..size_of::<$ty>()].copy_from_slice(&(value as $ty).to_le_bytes())
                    })*
                }
            }
        }
    };
}

numbers!(F32 f32, F64 f64, I16 i16, I32 i32, I64 i64, U16 u16, U32 u32, U64 u64);

/// Lists the numbers in `shape` with their fields' names, until their offsets can vary.
fn list<'a>(
    (name, shape): (&'a str, &'a Shape),
    offset: &mut usize,
    found: &mut Vec<(&'a str, Number)>,
) -> Option<()> {
    match shape {
        Shape::Struct(fields) => fields
            .iter()
            .try_for_each(|field| list((field.name(), field.shape()), offset, found))?,
        Shape::Array(item, count) => {
            (0..*count).try_for_each(|_| list(("", item), offset, found))?
        }
        Shape::Bool | Shape::U8 | Shape::I8 => *offset += 1,
        Shape::Angle | Shape::Char => *offset += 4,
        _ => {
            let (number, size) = Number::of(shape, *offset).filter(|it| *offset + it.1 <= HEAD)?;
            found.push((name, number));
            *offset += size;
        }
    }
    Some(())
}

/// The fields `x` and `y` of `P`, or else its first two numbers.
pub(crate) fn by_shape<P: Component>() -> Option<impl Placement> {
    let (shape, mut found) = (P::shape(), Vec::new());
    list(("", &shape), &mut 0, &mut found);
    let named = |name: &str| found.iter().find(|it| it.0 == name);
    let (x, y) = named("x").zip(named("y")).or(found.first().zip(found.get(1)))?;
    let axes = [x.1, y.1];
    let get = move |position: &P| {
        let mut head = Head { bytes: [0; HEAD], len: 0 };
        P::encode(position, &mut head);
        axes.map(|axis| axis.read(&head.bytes))
    };
    let set = move |position: &mut P, point: [f64; 2]| {
        let mut bytes = Vec::new();
        P::encode(position, &mut bytes);
        axes.into_iter().zip(point).for_each(|(axis, value)| axis.write(&mut bytes, value));
        *position = P::decode(&mut Reader::new(&bytes)).expect("any number is as valid as another");
    };
    Some(Accessors::new(get, set))
}
