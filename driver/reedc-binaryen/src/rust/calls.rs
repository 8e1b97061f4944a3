//! The `calls` module, with a builder for each `pub` function, and the `types` module for their references.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use reed_mir::IntType;
use reedc_core::sema::{Extern, NoCode, PublicFunction, Shape, Signature, TypeInfo};

use super::c_string;
use super::layout::{comment, docs, item};
use super::names::{Entry, identifiers, nest};
use crate::Unit;

/// One WebAssembly parameter or result.
struct Value<'a> {
    /// Where it comes from in the source's terms, such as `text.len`.
    label: String,
    spelling: &'a str,
    is_reference: bool,
}

/// The parameters and the results that a function has in WebAssembly.
fn flatten(signature: &Signature) -> (Vec<Value<'_>>, Vec<Value<'_>>) {
    let (mut params, mut results) = (Vec::new(), Vec::new());
    let by_address = matches!(signature.result.shape, Shape::Indirect { .. });
    add_values("result".into(), &signature.result, if by_address { &mut params } else { &mut results });
    for param in &signature.params {
        add_values(param.name.clone(), &param.ty, &mut params);
    }
    (params, results)
}

fn add_values<'a>(label: String, ty: &'a TypeInfo, values: &mut Vec<Value<'a>>) {
    let word = |label| Value { label, spelling: IntType::U32.name(), is_reference: false };
    match &ty.shape {
        Shape::Tuple(parts) => (0..).zip(parts).for_each(|(n, part)| add_values(format!("{label}.{n}"), part, values)),
        Shape::Record(fields) => fields.iter().for_each(|f| add_values(format!("{label}.{}", f.name), &f.ty, values)),
        Shape::FixedArray { element, len } => {
            (0..*len).for_each(|n| add_values(format!("{label}[{n}]"), element, values))
        }
        Shape::Slice { .. } => values.extend([word(format!("{label}.ptr")), word(format!("{label}.len"))]),
        Shape::Indirect { .. } => values.push(word(format!("&{label}"))),
        shape => {
            let is_reference = matches!(shape, Shape::Array { .. } | Shape::Reference { .. });
            values.push(Value { label, spelling: &ty.spelling, is_reference });
        }
    }
}

pub(super) fn head() -> TokenStream {
    quote! {
        /// A builder for each `pub` function. The call is valid in a module that the unit has been merged into.
        #[allow(non_snake_case, clippy::disallowed_names, clippy::module_inception)]
    }
}

pub(super) fn builders(unit: &Unit) -> Vec<String> {
    let entries = unit.functions().iter().map(|value| Entry { path: value.name.split('.').collect(), value });
    let entries: Vec<_> = entries.collect();
    nest(&entries.iter().collect::<Vec<_>>(), 1, &|name, depth, function| builder(name, depth, function))
}

fn builder(name: &Ident, depth: usize, function: &PublicFunction) -> String {
    let skip = |reason| comment(&format!("No builder for `{}`: {reason}.", function.name));
    let params = match &function.signature {
        Ok(signature) => flatten(signature).0,
        Err(NoCode::Imported) => return skip("it is imported, so its body belongs to the host"),
        Err(NoCode::Generic) => return skip("it is generic; call it from a `pub` function that is not"),
    };
    let operands: Vec<_> = params.iter().map(|param| format!("{}: {}", param.label, param.spelling)).collect();
    let PublicFunction { name: callee, spelling, .. } = function;
    let summary = format!("Builds a call of `{callee}: {spelling}`, with the operands `[{}]`.", operands.join(", "));
    let docs = docs(&summary, function.doc.as_deref());
    let (target, count) = (c_string(&function.name), Literal::usize_unsuffixed(params.len()));
    let up = std::iter::repeat_n(quote!(super::), depth);
    item(quote! {
        #docs
        ///
        /// # Safety
        /// `host` is a live module that no other thread is using, and the operands are its expressions.
        pub unsafe fn #name(
            host: reed_binaryen_sys::BinaryenModuleRef,
            operands: [reed_binaryen_sys::BinaryenExpressionRef; #count],
        ) -> reed_binaryen_sys::BinaryenExpressionRef {
            unsafe { #(#up)* UNIT.call(host, #target, &operands) }
        }
    })
}

pub(super) fn types_head() -> TokenStream {
    quote! {
        /// The Binaryen type of each reference that a `pub` or exported function takes or returns.
        #[allow(non_snake_case)]
    }
}

pub(super) fn types(unit: &Unit) -> Vec<String> {
    let public =
        unit.functions().iter().filter_map(|function| Some((&function.name, function.signature.as_ref().ok()?)));
    let exported = unit.exports().iter().filter_map(|export| match &export.declared {
        Some(Extern::Func(signature)) => Some((&export.item, signature)),
        _ => None,
    });
    let mut uses = BTreeMap::new();
    for (function, signature) in public.chain(exported) {
        let (params, results) = flatten(signature);
        for (index, value) in params.iter().chain(&results).enumerate().filter(|(_, value)| value.is_reference) {
            uses.entry(value.spelling).or_insert((function, index));
        }
    }
    let words: Vec<String> = uses.keys().map(|spelling| type_name(spelling)).collect();
    let names = identifiers(words.iter().map(String::as_str), &[]);
    let getter = |((spelling, &(function, index)), name): ((&&str, &(&String, usize)), Ident)| {
        let docs = docs(&format!("`{spelling}`"), None);
        let (function, index) = (c_string(function), Literal::usize_unsuffixed(index));
        item(quote! {
            #docs
            pub fn #name() -> reed_binaryen_sys::BinaryenType {
                super::UNIT.value_type(#function, #index)
            }
        })
    };
    uses.iter().zip(names).map(getter).collect()
}

/// `Point` for `&Point`, `null_Point` for `&?Point`, `array_mut_i32` for `&[mut i32]`.
fn type_name(spelling: &str) -> String {
    let spelling = spelling.replace('?', " null ").replace('[', " array ").replace("->", " to ");
    let words = spelling.split(|c| !unicode_ident::is_xid_continue(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
