//! Reads `#[retick(...)]` on types, variants and fields.

use syn::meta::ParseNestedMeta;
use syn::{Attribute, Expr, LitInt, LitStr, Path, Token, parse_quote};

fn each_key(
    attributes: &[Attribute],
    mut read: impl FnMut(ParseNestedMeta) -> syn::Result<()>,
) -> syn::Result<()> {
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("retick"))
        .try_for_each(|attribute| attribute.parse_nested_meta(&mut read))
}

pub(crate) struct TypeOptions {
    /// The path of the `retick` crate.
    pub(crate) root: Path,
    pub(crate) name: Option<LitStr>,
    pub(crate) former_names: Vec<LitStr>,
    pub(crate) version: u32,
    pub(crate) track: bool,
    pub(crate) blend: Option<Path>,
    pub(crate) refers_if: Option<Path>,
}

impl TypeOptions {
    pub(crate) fn read(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut options = Self {
            root: parse_quote!(::retick),
            name: None,
            former_names: Vec::new(),
            version: 1,
            track: false,
            blend: None,
            refers_if: None,
        };
        each_key(attributes, |key| {
            if key.path.is_ident("name") {
                let name: LitStr = key.value()?.parse()?;
                if name.value().is_empty() || name.value().contains('#') {
                    return Err(key.error("a stable name cannot be empty or contain `#`"));
                }
                options.name = Some(name);
            } else if key.path.is_ident("was") {
                options.former_names.push(key.value()?.parse()?);
            } else if key.path.is_ident("version") {
                options.version = key.value()?.parse::<LitInt>()?.base10_parse()?;
                if options.version == 0 {
                    return Err(key.error("versions start at 1"));
                }
            } else if key.path.is_ident("track") {
                options.track = true;
            } else if key.path.is_ident("blend") {
                options.blend = Some(key.value()?.parse()?);
            } else if key.path.is_ident("refers_if") {
                options.refers_if = Some(key.value()?.parse()?);
            } else if key.path.is_ident("crate") {
                options.root = key.value()?.parse()?;
            } else {
                return Err(
                    key.error("a type takes `name`, `was`, `version`, `track`, `blend`, `refers_if` or `crate`")
                );
            }
            Ok(())
        })?;
        Ok(options)
    }
}

/// The former names of an enum variant.
pub(crate) fn variant_former_names(attributes: &[Attribute]) -> syn::Result<Vec<LitStr>> {
    let mut names = Vec::new();
    each_key(attributes, |key| {
        if !key.path.is_ident("was") {
            return Err(key.error("a variant takes only `was`"));
        }
        names.push(key.value()?.parse()?);
        Ok(())
    })?;
    Ok(names)
}

/// What describes a field.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Codec {
    Own,
    Angle,
    Serde,
}

pub(crate) struct FieldOptions {
    pub(crate) codec: Codec,
    pub(crate) former_names: Vec<LitStr>,
    pub(crate) default: Option<Expr>,
    /// The table whose rows it numbers.
    pub(crate) refers_to: Option<LitStr>,
}

impl FieldOptions {
    pub(crate) fn read(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut options =
            Self { codec: Codec::Own, former_names: Vec::new(), default: None, refers_to: None };
        each_key(attributes, |key| {
            if key.path.is_ident("angle") || key.path.is_ident("serde") {
                if options.codec != Codec::Own {
                    return Err(key.error("a field takes only one of `angle` and `serde`"));
                }
                options.codec =
                    if key.path.is_ident("angle") { Codec::Angle } else { Codec::Serde };
            } else if key.path.is_ident("was") {
                options.former_names.push(key.value()?.parse()?);
            } else if key.path.is_ident("refers_to") {
                options.refers_to = Some(key.value()?.parse()?);
            } else if key.path.is_ident("default") {
                options.default = Some(if key.input.peek(Token![=]) {
                    key.value()?.parse()?
                } else {
                    parse_quote!(::core::default::Default::default())
                });
            } else {
                return Err(
                    key.error("a field takes `angle`, `serde`, `refers_to`, `was` or `default`")
                );
            }
            if options.refers_to.is_some() && options.codec != Codec::Own {
                return Err(key.error("`refers_to` goes with neither `angle` nor `serde`"));
            }
            Ok(())
        })?;
        Ok(options)
    }
}
