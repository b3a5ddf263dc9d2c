//! Gives serde the values of a scenario file.
//!
//! `toml`'s own deserializer stops at the first mistake. This one notes it, and gives a value that
//! no scenario may hold, so that no check builds on it. It also turns names into ids.

use std::f32::consts::TAU;

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use toml::de::DeValue;

use super::document::{Node, canonical};
use super::keys::{CONDITIONS, Keys, ORDERS, PLAIN_CONDITIONS, TIME_SCALE};
use super::scope::Scope;
use crate::names::{Choice, Mistake};
use crate::problem::{nearest, quoted};
use retick_battle_model::data::validation::Step;
use retick_battle_model::data::{Outcome, Sex};

pub(super) struct Reader<'a> {
    node: Node<'a>,
    scope: &'a Scope,
    /// Its keys, once it is known to be a struct or a variant with fields.
    keys: Option<Keys>,
}

pub(super) fn choice<T: Choice>(node: &Node) -> Option<T> {
    T::choose(&node.text()?).map_or_else(|mistake| node.reject(mistake), Some)
}

impl<'a> Reader<'a> {
    pub(super) fn new(node: Node<'a>, scope: &'a Scope) -> Self {
        Self { node, scope, keys: None }
    }

    fn at(&self, node: Node<'a>) -> Self {
        Self::new(node, self.scope)
    }

    fn fields<'de, V: Visitor<'de>>(self, keys: Keys, visitor: V) -> Result<V::Value, Error> {
        self.node.table(keys);
        let fields = keys.fields().enumerate().filter_map(|(index, (key, field))| {
            let node = self.node.get(key);
            let is_wanted = index < keys.1 || node.value().is_some() || node.len() > 0;
            (is_wanted && !field.is_empty()).then(|| (field, self.at(node)))
        });
        visitor.visit_map(MapDeserializer::new(fields))
    }

    /// The variant of an order, and its content.
    fn order(&self) -> Option<(&'static str, Self)> {
        let node = &self.node;
        if node.value()?.as_str().is_some_and(|word| canonical(word) == "hold") {
            return Some(("Hold", self.at(node.clone())));
        }
        let given = ORDERS.into_iter().find_map(|(variant, keys)| {
            let content = node.get(keys.names().next()?);
            content.value().is_some().then_some((variant, keys, content))
        });
        let Some((variant, keys, content)) = given else {
            return node.expected(
                "`\"hold\"`, or a table with `move`, `attack_move`, `patrol`, `guard` or `attack`",
            );
        };
        node.table(keys);
        Some((variant, self.at(content)))
    }

    /// The variant of a condition, and its content.
    fn condition(&self) -> Option<(&'static str, Self)> {
        let node = &self.node;
        match node.value()? {
            DeValue::String(word) => {
                let found = PLAIN_CONDITIONS.iter().find(|(_, known)| *known == canonical(word));
                let unknown = || {
                    let near = nearest(word, PLAIN_CONDITIONS.map(|(_, word)| word));
                    let message = format!("{} is not a condition", quoted(word));
                    node.reject(Mistake { message, suggestion: near.map(str::to_owned) })
                };
                found.map(|&(variant, _)| (variant, self.at(node.clone()))).or_else(unknown)
            }
            DeValue::Table(entries) if !entries.is_empty() => self.condition_in_table(),
            _ => node.expected("a condition, such as `{ after = 30 }`"),
        }
    }

    fn condition_in_table(&self) -> Option<(&'static str, Self)> {
        let (node, first) = (&self.node, |keys: Keys| keys.names().next().unwrap_or_default());
        let mut given = CONDITIONS.iter().filter(|it| node.get(first(it.1)).value().is_some());
        match (given.next(), given.next()) {
            (Some(&(variant, keys)), None) if keys.names().count() > 1 => {
                Some((variant, Self { keys: Some(keys), ..self.at(node.clone()) }))
            }
            (Some(&(variant, keys)), None) => {
                node.table(keys);
                Some((variant, self.at(node.get(first(keys)))))
            }
            (Some(one), Some(other)) => {
                let (one, other) = (first(one.1), first(other.1));
                node.reject(format!(
                    "has both `{one}` and `{other}`; join them with `all` or `any`"
                ))
            }
            (None, _) => {
                let (key, entry) =
                    node.entries().min_by_key(|it| matches!(it.0, "count" | "radius"))?;
                let suggestion = nearest(key, CONDITIONS.map(|it| first(it.1))).map(str::to_owned);
                entry.reject(Mistake { message: "is not a condition".to_owned(), suggestion })
            }
        }
    }
}

impl<'de> IntoDeserializer<'de, Error> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! scalars {
    ($($method:ident, $visit:ident: |$reader:ident| $value:expr;)*) => {$(
        fn $method<V: Visitor<'de>>($reader, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit($value)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    // A scenario's only small integers are its ids.
    scalars! {
        deserialize_u8, visit_u8: |self| self.scope.id(&self.node).unwrap_or(u8::MAX);
        deserialize_u16, visit_u16: |self| self.scope.id(&self.node).unwrap_or(u16::MAX);
        deserialize_u32, visit_u32: |self| self.node.whole().unwrap_or(u32::MAX);
        deserialize_u64, visit_u64: |self| self.node.whole().unwrap_or(u64::MAX);
        deserialize_i32, visit_i32: |self| self.node.whole().unwrap_or(i32::MAX);
        deserialize_string, visit_string: |self| self.node.text().unwrap_or_default();
        deserialize_option, visit_some: |self| self;
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let flag = self.node.value().and_then(DeValue::as_bool);
        visitor.visit_bool(flag.or_else(|| self.node.expected("true or false")).unwrap_or(false))
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let number = self.node.real().unwrap_or(f32::NAN);
        visitor.visit_f32(if self.node.key() == "facing" { number / 360.0 * TAU } else { number })
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(self.node.items().map(|item| self.at(item))))
    }

    /// A point, or the two teams of the armies.
    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        if self.node.key() != "teams" {
            let point = self.scope.point(&self.node).unwrap_or([f32::NAN; 2]);
            return visitor.visit_seq(SeqDeserializer::new(point.into_iter()));
        }
        if self.node.len() != 2 {
            self.node.expected::<()>("a list of two teams");
        }
        let teams = [0, 1].map(|index| self.at(self.node.step(Step::Index(index))));
        visitor.visit_seq(SeqDeserializer::new(teams.into_iter()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        Self { keys: Keys::of(name, self.node.key()), ..self }.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let node = &self.node;
        let chosen = |index: Option<usize>| (variants[index.unwrap_or(0)], self.at(node.clone()));
        let variant = match name {
            "Sex" => chosen(choice(node).map(|sex: Sex| sex as usize)),
            "Outcome" => chosen(choice(node).map(|outcome: Outcome| outcome as usize)),
            "TimeScale" if node.value().is_some_and(DeValue::is_table) => {
                ("Player", Self { keys: Some(TIME_SCALE), ..self.at(node.clone()) })
            }
            "TimeScale" => chosen(None),
            "SpawnOrder" => self.order().unwrap_or_else(|| chosen(None)),
            _ => self.condition().unwrap_or_else(|| chosen(None)),
        };
        visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new([variant].into_iter())))
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let keys = self.keys.ok_or_else(|| Error::custom("has a type that no file can hold"))?;
        self.fields(keys, visitor)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i64 f64 char str bytes byte_buf unit_struct tuple_struct map identifier ignored_any
    }
}
