//! Writes `SystemParam` for a struct whose fields are system parameters.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput, GenericParam, Index, parse_quote};

use crate::attributes::TypeOptions;

/// `tokens`, with `'static` in place of the given lifetime.
fn with_static(tokens: TokenStream, lifetime: &Ident) -> TokenStream {
    let mut after_quote = false;
    let replace = |token: TokenTree| {
        let token = match token {
            TokenTree::Ident(ident) if after_quote && ident == *lifetime => {
                Ident::new("static", Span::call_site()).into()
            }
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), with_static(group.stream(), lifetime)).into()
            }
            other => other,
        };
        after_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        token
    };
    tokens.into_iter().map(replace).collect()
}

pub(crate) fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let refuse = |why| Err(syn::Error::new_spanned(&input.ident, why));
    let Data::Struct(data) = &input.data else {
        return refuse("only a struct can be a system parameter");
    };
    let lifetimes: Vec<_> = input.generics.lifetimes().collect();
    if lifetimes.len() > 1 {
        return refuse("a system parameter has one lifetime, as in `struct Bodies<'w>`");
    }
    let root = TypeOptions::read(&input.attrs)?.root;
    let members = data.fields.members();
    let indices: Vec<_> = (0..data.fields.len()).map(Index::from).collect();
    let fields: Vec<_> = (data.fields.iter())
        .map(|field| {
            let ty = field.ty.to_token_stream();
            let ty = match lifetimes.first() {
                Some(param) => with_static(ty, &param.lifetime.ident),
                None => ty,
            };
            quote!(<#ty as #root::SystemParam>)
        })
        .collect();

    let item_arguments = input.generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(_) => quote!('__w),
        GenericParam::Type(param) => param.ident.to_token_stream(),
        GenericParam::Const(param) => param.ident.to_token_stream(),
    });
    let mut generics = input.generics.clone();
    generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!('static)));
    let (params, arguments, bounds) = generics.split_for_impl();
    let (ident, visibility) = (&input.ident, &input.vis);

    // The state is wrapped so that the fields' types can be more private than the struct.
    Ok(quote! {
        const _: () = {
            #[doc(hidden)]
            #visibility struct __Kept(::std::boxed::Box<dyn ::core::any::Any + Send + Sync>);

            // It declares, binds and fetches exactly what its fields do.
            #[automatically_derived]
            unsafe impl #params #root::SystemParam for #ident #arguments #bounds {
                type Kept = __Kept;
                type Item<'__w> = #ident<#(#item_arguments),*>;

                fn declare(
                    __access: &mut #root::__private::Access,
                ) -> ::core::result::Result<(), #root::__private::Conflict> {
                    #(#fields::declare(__access)?;)*
                    ::core::result::Result::Ok(())
                }
                fn bind(
                    __binder: &mut #root::__private::Binder<'_>,
                ) -> ::core::result::Result<__Kept, #root::WorldError> {
                    let __kept = (#(#fields::bind(__binder)?,)*);
                    ::core::result::Result::Ok(__Kept(::std::boxed::Box::new(__kept)))
                }
                #[inline]
                unsafe fn fetch<'__w>(
                    __kept: &'__w mut __Kept,
                    __run: #root::__private::Run<'__w>,
                ) -> ::core::result::Result<Self::Item<'__w>, #root::__private::Missing> {
                    let __kept: &mut (#(#fields::Kept,)*) = #root::__private::kept(&mut *__kept.0);
                    ::core::result::Result::Ok(#ident {
                        #(#members: unsafe { #fields::fetch(&mut __kept.#indices, __run)? }),*
                    })
                }
                fn flush(__kept: &mut __Kept, mut __world: ::core::option::Option<&mut #root::World>) {
                    let __kept: &mut (#(#fields::Kept,)*) = #root::__private::kept(&mut *__kept.0);
                    #(#fields::flush(&mut __kept.#indices, __world.as_deref_mut());)*
                }
            }
        };
    })
}
