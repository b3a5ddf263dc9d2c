//! Derive macros for Retick. Use them through the `retick` crate, which documents them.

#![forbid(unsafe_code)]

mod attributes;
mod bundle;
mod param;
mod role;
mod state;
mod unordered;

use proc_macro::TokenStream;
use syn::DeriveInput;

use crate::role::Role;

fn expand(
    input: TokenStream,
    derive: impl FnOnce(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(input)
        .and_then(|input| derive(&input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Describes a type that is used as a field of components, resources or events.
#[proc_macro_derive(State, attributes(retick))]
pub fn state(input: TokenStream) -> TokenStream {
    expand(input, |input| role::derive(input, Role::Nested))
}

/// Describes a type and lets entities have it.
#[proc_macro_derive(Component, attributes(retick))]
pub fn component(input: TokenStream) -> TokenStream {
    expand(input, |input| role::derive(input, Role::Component))
}

/// Describes a type and lets a world hold one value of it.
#[proc_macro_derive(Resource, attributes(retick))]
pub fn resource(input: TokenStream) -> TokenStream {
    expand(input, |input| role::derive(input, Role::Resource))
}

/// Describes a type and lets systems send it.
#[proc_macro_derive(Event, attributes(retick))]
pub fn event(input: TokenStream) -> TokenStream {
    expand(input, |input| role::derive(input, Role::Event))
}

/// Describes a type and lets it be part of a world's rules.
#[proc_macro_derive(Constant, attributes(retick))]
pub fn constant(input: TokenStream) -> TokenStream {
    expand(input, |input| role::derive(input, Role::Constant))
}

/// Makes a struct of components and bundles into a bundle.
#[proc_macro_derive(Bundle, attributes(retick))]
pub fn bundle(input: TokenStream) -> TokenStream {
    expand(input, bundle::derive)
}

/// Makes a struct of system parameters into one parameter.
#[proc_macro_derive(SystemParam, attributes(retick))]
pub fn system_param(input: TokenStream) -> TokenStream {
    expand(input, param::derive)
}
