//! The layout of a type that only serde describes, such as a game's input type.
//!
//! A `Deserialize` implementation tells its deserializer what it expects next. The tracer leads it
//! down one path of fields and variants, notes what it asks for there, and stops it. Doing that for
//! every path gives the whole tree.

use std::any::{TypeId, type_name};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde::de::value::{Error, MapDeserializer, StrDeserializer, U32Deserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use crate::hash::{digest, fold};

/// These two end the tree of a type that contains itself without naming itself to serde.
const MOST_DEPTH: usize = 64;
const MOST_NODES: usize = 1 << 16;
/// How many sets of sample values are tried for the items of a tuple that lie before a path.
const ATTEMPTS: usize = 4;

type Names = &'static [&'static str];

/// A hash of the names, order and types of the fields and variants of `T`, all the way down. The
/// names of the types themselves are left out.
pub(crate) fn serde_layout<T: DeserializeOwned + 'static>() -> u64 {
    static KNOWN: Mutex<BTreeMap<TypeId, u64>> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&layout) = known().get(&TypeId::of::<T>()) {
        return layout;
    }
    let mut tree = Tree { probe: probe::<T>, path: Vec::new(), met: Vec::new(), nodes: 0 };
    let layout = tree.digest();
    known().insert(TypeId::of::<T>(), layout);
    layout
}

/// What a type asks for at one place.
#[derive(Clone, Copy)]
struct Node {
    kind: &'static str,
    names: Names,
    children: usize,
    /// Tells one struct or enum from another within this build.
    identity: Option<[&'static str; 2]>,
}

impl Node {
    fn new(kind: &'static str, children: usize) -> Self {
        Self { kind, names: &[], children, identity: None }
    }

    fn named(kind: &'static str, names: Names) -> Self {
        Self { names, ..Self::new(kind, names.len()) }
    }

    fn of<V>(self, name: &'static str) -> Self {
        Self { identity: Some([name, type_name::<V>()]), ..self }
    }
}

fn probe<T: DeserializeOwned>(path: &[usize]) -> Option<Node> {
    let found = Cell::new(None);
    (0..ATTEMPTS).find_map(|attempt| {
        _ = T::deserialize(Tracer { path: Some(path), found: &found, attempt, depth: 0 });
        found.get()
    })
}

struct Tree {
    probe: fn(&[usize]) -> Option<Node>,
    path: Vec<usize>,
    /// A type that is met again is hashed as its number here, so recursion ends.
    met: Vec<[&'static str; 2]>,
    nodes: usize,
}

impl Tree {
    /// The hash of what lies at and below the path.
    fn digest(&mut self) -> u64 {
        self.nodes += 1;
        if self.path.len() > MOST_DEPTH || self.nodes > MOST_NODES {
            return 0;
        }
        let Some(node) = (self.probe)(&self.path) else { return 0 };
        if let Some(number) = self.met.iter().position(|&met| Some(met) == node.identity) {
            return fold(1, number as u64);
        }
        self.met.extend(node.identity);
        let words = [node.kind].into_iter().chain(node.names.iter().copied());
        let mut hash = words.fold(0, |hash, word| fold(hash, digest(word.as_bytes())));
        for child in 0..node.children {
            self.path.push(child);
            hash = fold(hash, self.digest());
            self.path.pop();
        }
        hash
    }
}

#[derive(Clone, Copy)]
struct Tracer<'a> {
    /// The way on from here. Off the path there is none, and the tracer supplies a small value.
    path: Option<&'a [usize]>,
    found: &'a Cell<Option<Node>>,
    attempt: usize,
    depth: usize,
}

impl Tracer<'_> {
    /// Stops at the end of the path. Otherwise it returns the child that the path goes through.
    fn enter(self, node: Node) -> Result<Option<usize>, Error> {
        match self.path {
            Some([]) => self.found.set(Some(node)),
            Some([next, ..]) => return Ok(Some(*next)),
            None if self.depth < 2 * MOST_DEPTH => return Ok(None),
            None => {}
        }
        Err(Error::custom(""))
    }

    fn child(self, index: usize) -> Self {
        let path = self.path.and_then(|path| path.strip_prefix(&[index]));
        Self { path, depth: self.depth + 1, ..self }
    }

    fn items<'de, V: Visitor<'de>>(self, node: Node, visitor: V) -> Result<V::Value, Error> {
        self.enter(node)?;
        visitor.visit_seq(Items { parent: self, left: 0..node.children })
    }

    /// Goes straight to a field by its name, so that no value need be made for those before it.
    /// A type that reads only sequences gets one at the next attempt.
    fn fields<'de, V: Visitor<'de>>(self, node: Node, visitor: V) -> Result<V::Value, Error> {
        match self.enter(node)?.filter(|_| self.attempt == 0) {
            Some(index) => visitor.visit_map(Entry {
                key: StrDeserializer::new(node.names.get(index).copied().unwrap_or_default()),
                value: self.child(index),
            }),
            None => self.items(node, visitor),
        }
    }

    /// Most types that check their numbers take 1, and the rest take 0.
    fn sample(self) -> u8 {
        u8::from(self.attempt < ATTEMPTS / 2)
    }
}

macro_rules! leaves {
    ($($method:ident $kind:literal, |$tracer:pat_param, $visitor:ident| $value:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $visitor: V) -> Result<V::Value, Error> {
            self.enter(Node::new($kind, 0))?;
            let $tracer = self;
            $value
        }
    )*};
}

impl<'de> Deserializer<'de> for Tracer<'_> {
    type Error = Error;

    leaves! {
        deserialize_any "any", |_, visitor| visitor.visit_unit();
        deserialize_ignored_any "any", |_, visitor| visitor.visit_unit();
        deserialize_identifier "identifier", |_, visitor| visitor.visit_u32(0);
        deserialize_unit "unit", |_, visitor| visitor.visit_unit();
        deserialize_bool "bool", |_, visitor| visitor.visit_bool(false);
        deserialize_char "char", |_, visitor| visitor.visit_char('a');
        deserialize_str "string", |it, visitor| visitor.visit_string(it.sample().to_string());
        deserialize_string "string", |it, visitor| visitor.visit_string(it.sample().to_string());
        deserialize_bytes "bytes", |_, visitor| visitor.visit_bytes(&[]);
        deserialize_byte_buf "bytes", |_, visitor| visitor.visit_bytes(&[]);
        deserialize_u8 "u8", |it, visitor| visitor.visit_u8(it.sample());
        deserialize_u16 "u16", |it, visitor| visitor.visit_u16(it.sample().into());
        deserialize_u32 "u32", |it, visitor| visitor.visit_u32(it.sample().into());
        deserialize_u64 "u64", |it, visitor| visitor.visit_u64(it.sample().into());
        deserialize_u128 "u128", |it, visitor| visitor.visit_u128(it.sample().into());
        deserialize_i8 "i8", |it, visitor| visitor.visit_i8(it.sample().cast_signed());
        deserialize_i16 "i16", |it, visitor| visitor.visit_i16(it.sample().into());
        deserialize_i32 "i32", |it, visitor| visitor.visit_i32(it.sample().into());
        deserialize_i64 "i64", |it, visitor| visitor.visit_i64(it.sample().into());
        deserialize_i128 "i128", |it, visitor| visitor.visit_i128(it.sample().into());
        deserialize_f32 "f32", |it, visitor| visitor.visit_f32(it.sample().into());
        deserialize_f64 "f64", |it, visitor| visitor.visit_f64(it.sample().into());
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.enter(Node::new("option", 1))? {
            Some(_) => visitor.visit_some(self.child(0)),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.enter(Node::new("tuple", 1).of::<V>(name))?;
        visitor.visit_newtype_struct(self.child(0))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let len = self.enter(Node::new("list", 1))?.map_or(0, |_| 1);
        visitor.visit_seq(Items { parent: self, left: 0..len })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.enter(Node::new("map", 2))? {
            Some(_) => visitor.visit_map(Entry { key: self.child(0), value: self.child(1) }),
            None => visitor.visit_map(MapDeserializer::new(std::iter::empty::<((), ())>())),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.items(Node::new("tuple", len), visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.items(Node::new("tuple", len).of::<V>(name), visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.fields(Node::named("struct", fields).of::<V>(name), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let on_path = self.enter(Node::named("enum", variants).of::<V>(name))?;
        let index = on_path.unwrap_or(self.attempt % variants.len().max(1));
        visitor
            .visit_enum(Entry { key: U32Deserializer::new(index as u32), value: self.child(index) })
    }

    /// Postcard is not, and some types have another layout for formats that are.
    fn is_human_readable(&self) -> bool {
        false
    }
}

impl<'de> VariantAccess<'de> for Tracer<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.enter(Node::new("unit", 0)).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        self.enter(Node::new("tuple", 1))?;
        seed.deserialize(self.child(0))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.items(Node::new("tuple", len), visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Error> {
        self.fields(Node::named("struct", fields), visitor)
    }
}

struct Items<'a> {
    parent: Tracer<'a>,
    left: std::ops::Range<usize>,
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.left.next().map(|index| seed.deserialize(self.parent.child(index))).transpose()
    }
}

/// A map's entry, a struct's field or an enum's variant.
struct Entry<'a, K> {
    key: K,
    value: Tracer<'a>,
}

impl<'de, K: Deserializer<'de, Error = Error> + Copy> MapAccess<'de> for Entry<'_, K> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        seed.deserialize(self.key).map(Some)
    }

    /// A map has an entry only on the path, so there is no need to go on after its value.
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.value).and(Err(Error::custom("")))
    }
}

impl<'de, 'a, K: Deserializer<'de, Error = Error>> EnumAccess<'de> for Entry<'a, K> {
    type Error = Error;
    type Variant = Tracer<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Tracer<'a>), Error> {
        Ok((seed.deserialize(self.key)?, self.value))
    }
}
