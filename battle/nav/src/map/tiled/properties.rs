//! Custom properties, of each of Tiled's types.

use std::fmt::Write;

use roxmltree::Node;

use super::xml::{Source, children};
use crate::map::MapError;

pub(super) type Properties = Vec<(String, Value)>;

pub(super) enum Value {
    /// A string, a colour or a file.
    Text(String),
    /// A number or a flag.
    Plain(String),
    /// The id of another object. None has the id 0.
    Object(u32),
    Class(Properties),
    List(Vec<Value>),
}

/// The properties of an object, a tile, or a value of a class. Unless `typed`, all are text.
pub(super) fn read(file: &Source, owner: Node, typed: bool) -> Result<Properties, MapError> {
    let all = children(owner, "properties").flat_map(|list| children(list, "property"));
    all.map(|node| Ok((file.required(node, "name")?, Value::read(file, node, typed)?))).collect()
}

impl Value {
    fn read(file: &Source, node: Node, typed: bool) -> Result<Self, MapError> {
        let text = node.attribute("value").or(node.text()).unwrap_or_default();
        Ok(match node.attribute("type").filter(|_| typed) {
            Some("int" | "float" | "bool") => Self::Plain(text.to_owned()),
            Some("object") => Self::Object(text.trim().parse().unwrap_or(0)),
            Some("class") => {
                let mut members = read(file, node, typed)?;
                members.retain(|(_, value)| value.is_set());
                Self::Class(members)
            }
            Some("list") => {
                let items = children(node, "item").map(|item| Self::read(file, item, typed));
                let set = items.filter(|item| item.as_ref().map_or(true, Self::is_set));
                Self::List(set.collect::<Result<_, _>>()?)
            }
            _ => Self::Text(text.to_owned()),
        })
    }

    pub(super) fn is_set(&self) -> bool {
        !matches!(self, Self::Object(0))
    }

    /// The value as text, with a class or a list written as in TOML. `refer` gives what stands for
    /// another object.
    pub(super) fn text(&self, refer: &impl Fn(u32) -> Self) -> String {
        let inner = |value: &Self| match value {
            Self::Object(id) => refer(*id).nested(refer),
            _ => value.nested(refer),
        };
        match self {
            Self::Text(text) | Self::Plain(text) => text.clone(),
            Self::Object(id) => refer(*id).text(refer),
            Self::Class(members) => {
                let member = |(name, value): &(String, Self)| quote(name) + " = " + &inner(value);
                format!("{{ {} }}", members.iter().map(member).collect::<Vec<_>>().join(", "))
            }
            Self::List(items) => {
                format!("[{}]", items.iter().map(inner).collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn nested(&self, refer: &impl Fn(u32) -> Self) -> String {
        if let Self::Text(text) = self { quote(text) } else { self.text(refer) }
    }
}

fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if c.is_control() => _ = write!(quoted, "\\u{:04x}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
