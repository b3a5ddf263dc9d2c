//! Writes a type's `State` implementation from its fields.
//!
//! A struct is handled as an enum with one variant and no tag.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, GenericParam, Generics, LitStr, Member, Type, parse_quote};

use crate::attributes::{Codec, FieldOptions, TypeOptions, variant_former_names};

struct Field {
    member: Member,
    ty: Type,
    options: FieldOptions,
    /// The qualified path whose functions describe this field.
    via: TokenStream,
    /// Its bindings in the first and the second value of a match.
    first: Ident,
    second: Ident,
}

struct Variant {
    path: TokenStream,
    name: String,
    former_names: Vec<LitStr>,
    fields: Vec<Field>,
}

impl Variant {
    fn pattern(&self, binding: fn(&Field) -> &Ident) -> TokenStream {
        self.construct(|field| {
            let binding = binding(field);
            quote!(#binding)
        })
    }

    fn construct(&self, value: impl Fn(&Field) -> TokenStream) -> TokenStream {
        let path = &self.path;
        let members = self.fields.iter().map(|field| &field.member);
        let values = self.fields.iter().map(value);
        quote!(#path { #(#members: #values),* })
    }
}

pub(crate) struct Described<'a> {
    input: &'a DeriveInput,
    options: &'a TypeOptions,
    variants: Vec<Variant>,
}

fn read_fields(fields: &syn::Fields, root: &syn::Path) -> syn::Result<Vec<Field>> {
    let numbered = fields.iter().zip(fields.members()).enumerate();
    numbered
        .map(|(index, (field, member))| {
            let options = FieldOptions::read(&field.attrs)?;
            let ty = field.ty.clone();
            let via = match options.codec {
                Codec::Own => quote_spanned!(ty.span()=> <#ty as #root::State>),
                Codec::Angle => quote!(<#root::__private::Angle as #root::__private::Codec<#ty>>),
                Codec::Serde => quote!(<#root::__private::Serde as #root::__private::Codec<#ty>>),
            };
            let binding = |side| Ident::new(&format!("__{side}{index}"), Span::mixed_site());
            Ok(Field { member, ty, options, via, first: binding("a"), second: binding("b") })
        })
        .collect()
}

impl<'a> Described<'a> {
    pub(crate) fn new(input: &'a DeriveInput, options: &'a TypeOptions) -> syn::Result<Self> {
        let refuse = |why| Err(syn::Error::new_spanned(&input.ident, why));
        if input.generics.lifetimes().next().is_some() {
            return refuse("state cannot borrow: own the data, or store an `Entity` or an id");
        }
        let variants = match &input.data {
            Data::Union(_) => return refuse("a union cannot be state: use an enum"),
            Data::Struct(data) => vec![Variant {
                path: quote!(Self),
                name: String::new(),
                former_names: Vec::new(),
                fields: read_fields(&data.fields, &options.root)?,
            }],
            Data::Enum(data) if !(1..=1 << 16).contains(&data.variants.len()) => {
                return refuse("an enum that is state has from 1 to 65,536 variants");
            }
            Data::Enum(data) => (data.variants.iter())
                .map(|variant| {
                    let ident = &variant.ident;
                    Ok(Variant {
                        path: quote!(Self::#ident),
                        name: ident.unraw().to_string(),
                        former_names: variant_former_names(&variant.attrs)?,
                        fields: read_fields(&variant.fields, &options.root)?,
                    })
                })
                .collect::<syn::Result<_>>()?,
        };
        Ok(Self { input, options, variants })
    }

    fn is_enum(&self) -> bool {
        matches!(self.input.data, Data::Enum(_))
    }

    fn fields(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    /// The type's generics. Each type argument is state, because its name is part of the type's.
    pub(crate) fn generics(&self) -> Generics {
        let root = &self.options.root;
        let mut generics = self.input.generics.clone();
        let types: Vec<Ident> = generics.type_params().map(|param| param.ident.clone()).collect();
        if !types.is_empty() {
            let bounds = &mut generics.make_where_clause().predicates;
            bounds.extend(
                types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: #root::State) }),
            );
            for Field { ty, .. } in self.fields().filter(|f| f.options.codec == Codec::Serde) {
                bounds.push(parse_quote!(#root::__private::Serde: #root::__private::Codec<#ty>));
                bounds.push(parse_quote!(#ty: ::core::marker::Send + ::core::marker::Sync));
            }
        }
        generics
    }

    fn stable_name(&self) -> TokenStream {
        let root = &self.options.root;
        let bare = (self.options.name.as_ref())
            .map_or_else(|| self.input.ident.unraw().to_string(), LitStr::value);
        let arguments = self.input.generics.params.iter().filter_map(|param| match param {
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                Some(quote!(<#ident as #root::State>::stable_name()))
            }
            GenericParam::Const(syn::ConstParam { ident, .. }) => {
                Some(quote!(::std::string::ToString::to_string(&#ident)))
            }
            GenericParam::Lifetime(_) => None,
        });
        quote!(#root::__private::generic_name(#bare, &[#(#arguments),*]))
    }

    /// Whether a value's memory is already its canonical bytes.
    fn packed(&self) -> TokenStream {
        if let Data::Enum(data) = &self.input.data {
            let is_byte = self.input.attrs.iter().any(|attribute| {
                attribute.path().is_ident("repr")
                    && attribute.parse_args::<Ident>().is_ok_and(|repr| repr == "u8")
            });
            let counts_up =
                data.variants.iter().all(|v| v.fields.is_empty() && v.discriminant.is_none());
            let packed = is_byte && counts_up;
            return quote!(#packed && ::core::mem::size_of::<Self>() == 1);
        }
        let mut offset = quote!(0);
        let mut checks = Vec::new();
        for Field { member, ty, via, .. } in self.fields() {
            checks.push(quote! {
                #via::PACKED
                    && (::core::mem::size_of::<#ty>() == 0
                        || ::core::mem::offset_of!(Self, #member) == #offset)
            });
            offset = quote!(#offset + ::core::mem::size_of::<#ty>());
        }
        quote!(#(#checks &&)* ::core::mem::size_of::<Self>() == #offset)
    }

    fn shape(&self) -> TokenStream {
        let root = &self.options.root;
        let fields = |variant: &Variant| {
            let fields = variant.fields.iter().map(|Field { member, ty, options, via, .. }| {
                let name = match member {
                    Member::Named(ident) => ident.unraw().to_string(),
                    Member::Unnamed(index) => index.index.to_string(),
                };
                let former = &options.former_names;
                let default = match &options.default {
                    None => quote!(::core::option::Option::None),
                    Some(default) => quote!({
                        let __default: #ty = #default;
                        let mut __bytes = ::std::vec::Vec::<u8>::new();
                        #via::encode(&__default, &mut __bytes);
                        ::core::option::Option::Some(__bytes)
                    }),
                };
                let foreign = (options.codec == Codec::Serde).then(|| quote!(.with_foreign_layout(#via::layout)));
                let field =
                    quote!(#root::__private::field(#name, #via::shape(), &[#(#former),*], #default) #foreign);
                match options.refers_to {
                    Some(_) => quote!(#root::__private::referring(#field)),
                    None => field,
                }
            });
            quote!(::std::vec![#(#fields),*])
        };
        let shape = if self.is_enum() {
            let variants = self.variants.iter().map(|variant| {
                let (name, former, fields) =
                    (&variant.name, &variant.former_names, fields(variant));
                quote!(#root::__private::variant(#name, &[#(#former),*], #fields))
            });
            quote!(#root::Shape::Enum(::std::vec![#(#variants),*]))
        } else {
            let fields = fields(&self.variants[0]);
            quote!(#root::Shape::Struct(#fields))
        };
        quote!(#root::__private::without_recursion::<Self>(|| #shape))
    }

    /// A match on `__value`, with its fields bound.
    fn match_one(&self, arm: impl Fn(usize, &Variant) -> TokenStream) -> TokenStream {
        let arms = self.variants.iter().enumerate().map(|(index, variant)| {
            let (pattern, body) = (variant.pattern(|field| &field.first), arm(index, variant));
            quote!(#pattern => { #body })
        });
        quote!(match __value { #(#arms)* })
    }

    /// A match that visits the fields of `__value` and `__other` where their variants agree.
    fn match_two(&self, each: fn(&Field) -> TokenStream, otherwise: TokenStream) -> TokenStream {
        let arms = self.variants.iter().map(|variant| {
            let first = variant.pattern(|field| &field.first);
            let second = variant.pattern(|field| &field.second);
            let body = variant.fields.iter().map(each);
            quote!((#first, #second) => { #(#body;)* })
        });
        let rest = (self.variants.len() > 1).then(|| quote!((__value, __other) => { #otherwise }));
        quote!(match (__value, __other) { #(#arms)* #rest })
    }

    fn encode(&self) -> TokenStream {
        let (root, count) = (&self.options.root, self.variants.len());
        let fields = self.match_one(|index, variant| {
            let tag = (self.is_enum())
                .then(|| quote!(#root::__private::put_tag(__sink, #index, #count);));
            let fields = variant.fields.iter().map(|Field { via, first, options, .. }| {
                match &options.refers_to {
                    Some(table) => quote!(#root::__private::put_row(*#first, #table, __sink);),
                    None => quote!(#via::encode(#first, __sink);),
                }
            });
            quote!(#tag #(#fields)*)
        });
        let Some(refers) = &self.options.refers_if else { return fields };
        quote! {
            let __unused = <__S as #root::__private::Sink>::SEES_LINKS && !#refers(__value);
            if __unused {
                #root::__private::Sink::rows_unused(__sink, true);
            }
            #fields
            if __unused {
                #root::__private::Sink::rows_unused(__sink, false);
            }
        }
    }

    fn decode(&self) -> TokenStream {
        let values = self
            .variants
            .iter()
            .map(|variant| variant.construct(|Field { via, .. }| quote!(#via::decode(__reader)?)));
        if !self.is_enum() {
            return quote!(::core::result::Result::Ok(#(#values)*));
        }
        let count = self.variants.len();
        let tags = (0..count).map(|tag| if tag + 1 == count { quote!(_) } else { quote!(#tag) });
        quote!(::core::result::Result::Ok(match __reader.tag(#count)? { #(#tags => #values,)* }))
    }

    pub(crate) fn state_impl(&self) -> TokenStream {
        let TypeOptions { root, version, former_names, .. } = self.options;
        let ident = &self.input.ident;
        let generics = self.generics();
        let (params, arguments, bounds) = generics.split_for_impl();

        let vias = self.fields().map(|field| &field.via);
        let (name, shape, packed) = (self.stable_name(), self.shape(), self.packed());
        let (encode, decode) = (self.encode(), self.decode());
        let copy = self.match_one(|_, variant| {
            variant.construct(|Field { via, first, .. }| quote!(#via::copy(#first)))
        });
        let copy_from = self.match_two(
            |Field { via, first, second, .. }| quote!(#via::copy_from(#first, #second)),
            quote!(*__value = <Self as #root::State>::copy(__other);),
        );
        let blend = match &self.options.blend {
            Some(own) => quote!(#own(__value, __other, __share)),
            None => self.match_two(
                |Field { via, first, second, .. }| quote!(#via::blend(#first, #second, __share)),
                quote!(),
            ),
        };
        let heap_bytes = self.match_one(|_, variant| {
            let parts = (variant.fields.iter())
                .map(|Field { via, first, .. }| quote!(#via::heap_bytes(#first)));
            quote!(0 #(+ #parts)*)
        });
        let has_nan = self.match_one(|_, variant| {
            let parts = (variant.fields.iter())
                .map(|Field { via, first, .. }| quote!(#via::has_nan(#first)));
            quote!(false #(| #parts)*)
        });

        // The two constants are what makes the trait unsafe, and both are proved from the fields'.
        quote! {
            #[automatically_derived]
            unsafe impl #params #root::State for #ident #arguments #bounds {
                const PLAIN: bool = #(#vias::PLAIN &&)* !::core::mem::needs_drop::<Self>();
                const PACKED: bool = <Self as #root::State>::PLAIN && #packed;
                const VERSION: u32 = #version;
                const FORMER_NAMES: &'static [&'static str] = &[#(#former_names),*];

                fn stable_name() -> ::std::string::String { #name }
                fn shape() -> #root::Shape { #shape }
                #[inline]
                fn encode<__S: #root::__private::Sink>(__value: &Self, __sink: &mut __S) { #encode }
                #[inline]
                fn decode(
                    __reader: &mut #root::__private::Reader<'_>,
                ) -> ::core::result::Result<Self, #root::__private::DecodeError> { #decode }
                #[inline]
                fn copy(__value: &Self) -> Self { #copy }
                #[inline]
                fn copy_from(__value: &mut Self, __other: &Self) { #copy_from }
                #[inline]
                fn blend(__value: &mut Self, __other: &Self, __share: f32) { #blend }
                #[inline]
                fn heap_bytes(__value: &Self) -> usize { #heap_bytes }
                #[inline]
                fn has_nan(__value: &Self) -> bool { #has_nan }
            }
        }
    }
}
