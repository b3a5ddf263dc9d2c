//! Writes `Bundle` for a struct whose fields are bundles.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, parse_quote};

use crate::attributes::TypeOptions;

pub(crate) fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(syn::Error::new_spanned(&input.ident, "only a struct can be a bundle"));
    };
    let root = TypeOptions::read(&input.attrs)?.root;
    let members: Vec<_> = data.fields.members().collect();
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();

    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        for ty in &types {
            generics.make_where_clause().predicates.push(parse_quote!(#ty: #root::Bundle));
        }
    }
    let (params, arguments, bounds) = generics.split_for_impl();
    let ident = &input.ident;

    // Every method walks the same fields in the same order, as the trait requires.
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #params #root::Bundle for #ident #arguments #bounds {
            fn list(__out: &mut ::std::vec::Vec<#root::__private::ComponentType>) {
                #(<#types as #root::Bundle>::list(__out);)*
            }
            #[inline]
            fn visit<__V: #root::__private::Visitor>(__bundle: &mut Self, __visitor: &mut __V) {
                #(<#types as #root::Bundle>::visit(&mut __bundle.#members, __visitor);)*
            }
            #[inline]
            fn assemble<__S: #root::__private::Supplier>(__supplier: &mut __S) -> Self {
                Self { #(#members: <#types as #root::Bundle>::assemble(__supplier)),* }
            }
            #[inline]
            fn duplicate(__bundle: &Self) -> Self {
                Self { #(#members: <#types as #root::Bundle>::duplicate(&__bundle.#members)),* }
            }
        }
    })
}
