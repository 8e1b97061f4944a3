//! Rust identifiers for Reed names, and the modules that hold them.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};
use quote::quote;

use super::layout::module;

/// A distinct identifier for each name: the name itself where Rust allows, raw if it is a keyword, and otherwise with
/// `_` in place of each character that Rust refuses and as many more at its end as set it apart.
pub(super) fn identifiers<'a>(names: impl Iterator<Item = &'a str> + Clone, reserved: &[&str]) -> Vec<Ident> {
    let unspeakable = ["", "_", "self", "Self", "super", "crate"].iter().chain(reserved);
    let mut taken: HashSet<String> = unspeakable.map(|&name| name.to_owned()).collect();
    let exact: Vec<bool> = names.clone().map(|name| spellable(name) == name && taken.insert(name.to_owned())).collect();
    let choose = |(name, exact): (&str, bool)| {
        let mut name = spellable(name);
        while !exact && !taken.insert(name.clone()) {
            name.push('_');
        }
        let is_keyword = name == "gen" || syn::parse_str::<Ident>(&name).is_err();
        if is_keyword { Ident::new_raw(&name, Span::call_site()) } else { Ident::new(&name, Span::call_site()) }
    };
    names.zip(exact).map(choose).collect()
}

fn spellable(name: &str) -> String {
    let start = if name.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)) { "" } else { "_" };
    start.chars().chain(name.chars().map(|c| if unicode_ident::is_xid_continue(c) { c } else { '_' })).collect()
}

/// Something to generate, under the names of the modules around it and then its own.
pub(super) struct Entry<'a, T> {
    pub path: Vec<&'a str>,
    pub value: T,
}

/// The items of a module that holds `entries`: its own first, then a module for each further path.
///
/// `render` is given an entry's identifier and how many modules deep it lies, counting this one.
pub(super) fn nest<T>(
    entries: &[&Entry<T>],
    depth: usize,
    render: &dyn Fn(&Ident, usize, &T) -> String,
) -> Vec<String> {
    let (own, mut inner): (Vec<&Entry<T>>, Vec<_>) = entries.iter().partition(|entry| entry.path.len() == depth);
    let names = identifiers(own.iter().map(|entry| entry.path[depth - 1]), &[]);
    let mut items: Vec<_> = own.iter().zip(&names).map(|(entry, name)| render(name, depth, &entry.value)).collect();

    inner.sort_by_key(|entry| entry.path[depth - 1]);
    let groups: Vec<_> = inner.chunk_by(|a, b| a.path[depth - 1] == b.path[depth - 1]).collect();
    let names = identifiers(groups.iter().map(|group| group[0].path[depth - 1]), &["reed_binaryen_sys"]);
    for (group, name) in groups.iter().zip(&names) {
        let summary = format!(" What `{name}` declares.");
        items.push(module(quote! { #[doc = #summary] }, name, &nest(group, depth + 1, render)));
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_rust_allows_is_never_displaced() {
        let names = ["self", "self_", "type", "gen", "my-file", "my_file", "2d", "größe", "_", "host"];
        let chosen: Vec<_> = identifiers(names.into_iter(), &["host"]).iter().map(Ident::to_string).collect();
        let expected = ["self__", "self_", "r#type", "r#gen", "my_file_", "my_file", "_2d", "größe", "__", "host_"];
        assert_eq!(chosen, expected);
    }
}
