//! Refuses hash maps and hash sets in the state, wherever a field's type names one.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Data;

/// The standard library's, and their best-known aliases. `Verifier` finds those that go by other names.
const NAMES: [&str; 8] = [
    "HashMap",
    "HashSet",
    "AHashMap",
    "AHashSet",
    "FnvHashMap",
    "FnvHashSet",
    "FxHashMap",
    "FxHashSet",
];

fn find(tokens: TokenStream) -> Option<Ident> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Ident(ident) => NAMES.iter().any(|name| ident == name).then_some(ident),
        TokenTree::Group(group) => find(group.stream()),
        _ => None,
    })
}

pub(crate) fn refuse(data: &Data) -> syn::Result<()> {
    let fields: Vec<_> = match data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    };
    let Some(ident) = fields.iter().find_map(|field| find(field.ty.to_token_stream())) else {
        return Ok(());
    };
    let message = format!(
        "the order of a `{ident}` differs from run to run, so it cannot be state; replace it with \
         `BTreeMap` or `BTreeSet`"
    );
    Err(syn::Error::new(ident.span(), message))
}
