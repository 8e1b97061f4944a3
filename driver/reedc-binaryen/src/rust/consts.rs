//! The `consts` module: a Rust constant for each `param`, `const` and enum member.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use reedc_core::sema::{ComptimeValue, Constant, Shape, TypeInfo};

use super::layout::{comment, docs, item};
use super::names::{Entry, nest};
use crate::Unit;

pub(super) fn head() -> TokenStream {
    quote! {
        /// The value of each `param`, `const` and enum member, under its name in the source.
        #[allow(non_snake_case, non_upper_case_globals)]
        #[allow(clippy::approx_constant, clippy::large_const_arrays, clippy::module_inception, clippy::type_complexity)]
    }
}

pub(super) fn items(unit: &Unit) -> Vec<String> {
    let entries = unit.comptime_values().iter().map(|value| {
        let path = value.module.iter().chain(&value.enum_name).chain([&value.name]).map(String::as_str).collect();
        Entry { path, value }
    });
    let entries: Vec<_> = entries.collect();
    nest(&entries.iter().collect::<Vec<_>>(), 1, &|name, _, value| constant(name, value))
}

fn constant(name: &Ident, source: &ComptimeValue) -> String {
    let as_text = is_text(&source.value);
    let declaration = format!("{}: {}", source.name, source.ty.spelling);
    let Some((ty, value)) = rust_type(&source.ty, as_text).zip(rust_value(&source.ty, &source.value, as_text)) else {
        return comment(&format!("No constant for `{declaration}`: its value cannot be spelt outside the module."));
    };
    let summary = match (&source.enum_name, source.is_param) {
        (Some(name), _) => format!("`{name}.{}`", source.name),
        (None, true) => format!("`param {declaration}`, as this unit was compiled."),
        (None, false) => format!("`const {declaration}`"),
    };
    let docs = docs(&summary, source.doc.as_deref());
    item(quote! { #docs pub const #name: #ty = #value; })
}

/// Whether every string in `value` is UTF-8.
fn is_text(value: &Constant) -> bool {
    match value {
        Constant::Bytes(bytes) => str::from_utf8(bytes).is_ok(),
        Constant::List(parts) => parts.iter().all(is_text),
        _ => true,
    }
}

/// The types of the parts of a tuple or record, both of which become Rust tuples.
fn fields(ty: &TypeInfo) -> Option<Vec<&TypeInfo>> {
    match &ty.shape {
        Shape::Tuple(parts) => Some(parts.iter().collect()),
        Shape::Record(fields) => Some(fields.iter().map(|field| &field.ty).collect()),
        _ => None,
    }
}

fn rust_type(ty: &TypeInfo, as_text: bool) -> Option<TokenStream> {
    Some(match &ty.shape {
        Shape::Int(int) | Shape::Enum { repr: int, .. } => {
            let name = format_ident!("{}", int.name());
            quote!(#name)
        }
        Shape::Bool => quote!(bool),
        Shape::F32 => quote!(f32),
        Shape::F64 => quote!(f64),
        Shape::Pointer => quote!(u32),
        Shape::Array { .. } if as_text => quote!(&str),
        Shape::Array { .. } | Shape::Slice { .. } => quote!(&[u8]),
        Shape::FixedArray { element, len } => {
            let (element, len) = (rust_type(element, as_text)?, Literal::u32_unsuffixed(*len));
            quote!([#element; #len])
        }
        _ => {
            let parts = fields(ty)?.into_iter().map(|part| rust_type(part, as_text)).collect::<Option<Vec<_>>>()?;
            quote!((#(#parts,)*))
        }
    })
}

fn rust_value(ty: &TypeInfo, value: &Constant, as_text: bool) -> Option<TokenStream> {
    let literal = match (&ty.shape, value) {
        (Shape::Array { .. }, Constant::Bytes(bytes)) if as_text => Literal::string(str::from_utf8(bytes).ok()?),
        (Shape::Array { .. } | Shape::Slice { .. }, Constant::Bytes(bytes)) => Literal::byte_string(bytes),
        (Shape::FixedArray { .. }, Constant::Bytes(bytes)) => {
            let bytes = Literal::byte_string(bytes);
            return Some(quote!(*#bytes));
        }
        (Shape::FixedArray { element, .. }, Constant::List(parts)) => {
            let parts = parts.iter().map(|part| rust_value(element, part, as_text)).collect::<Option<Vec<_>>>()?;
            return Some(quote!([#(#parts),*]));
        }
        (_, Constant::List(parts)) => {
            let parts = fields(ty)?.into_iter().zip(parts).map(|(ty, part)| rust_value(ty, part, as_text));
            let parts = parts.collect::<Option<Vec<_>>>()?;
            return Some(quote!((#(#parts,)*)));
        }
        (_, &Constant::Int(value)) => Literal::i128_unsuffixed(value),
        (_, Constant::Bool(value)) => return Some(quote!(#value)),
        (Shape::F32, &Constant::Float(value)) => return float("f32", value, &format!("{:?}", value as f32)),
        (_, &Constant::Float(value)) => return float("f64", value, &format!("{value:?}")),
        _ => return None,
    };
    Some(quote!(#literal))
}

fn float(ty: &str, value: f64, digits: &str) -> Option<TokenStream> {
    let text = match value {
        f64::INFINITY => format!("{ty}::INFINITY"),
        f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
        _ if value.is_nan() => format!("{ty}::NAN"),
        _ => digits.to_owned(),
    };
    text.parse().ok()
}
