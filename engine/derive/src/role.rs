//! Pairs a type's description with the trait of the role that it plays in a world.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::attributes::TypeOptions;
use crate::state::Described;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Nested,
    Component,
    Resource,
    Event,
    Constant,
}

pub(crate) fn derive(input: &DeriveInput, role: Role) -> syn::Result<TokenStream> {
    let options = TypeOptions::read(&input.attrs)?;
    if options.track && role != Role::Component {
        return Err(syn::Error::new_spanned(&input.ident, "only a component can be tracked"));
    }
    crate::unordered::refuse(&input.data)?;
    let described = Described::new(input, &options)?;
    let state = described.state_impl();
    let generics = described.generics();
    let (params, arguments, bounds) = generics.split_for_impl();
    let (root, ident) = (&options.root, &input.ident);
    let head = |name| quote!(#[automatically_derived] impl #params #root::#name for #ident #arguments #bounds);

    let role = match role {
        Role::Nested => return Ok(state),
        Role::Component => {
            let head = head(quote!(Component));
            let tracking = if options.track { quote!(ByRow) } else { quote!(Untracked) };
            quote!(#head { type Tracking = #root::__private::#tracking; })
        }
        Role::Resource => {
            let head = head(quote!(Resource));
            quote!(#head {})
        }
        Role::Event => {
            let head = head(quote!(Event));
            quote!(#head {})
        }
        Role::Constant => {
            let head = head(quote!(Constant));
            quote!(#head {
                fn name() -> ::std::string::String {
                    <Self as #root::State>::stable_name()
                }
                fn digest(&self) -> u64 {
                    #root::__private::digest_of(self)
                }
            })
        }
    };
    Ok(quote!(#state #role))
}
