//! Lays out generated items, and keeps the text of a Reed program from being read as Rust or Markdown.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The formatted text of one item.
pub(super) fn item(tokens: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).expect("the generator quotes whole items"))
}

/// A module of formatted items and comments, with `head` as its attributes.
pub(super) fn module(head: TokenStream, name: &Ident, items: &[String]) -> String {
    let empty = item(quote! { #head pub mod #name {} });
    if items.is_empty() {
        return empty;
    }
    let mut text = format!("{}\n", empty.trim_end().trim_end_matches('}'));
    for line in items.join("\n").lines() {
        text.extend([if line.is_empty() { "" } else { "    " }, line, "\n"]);
    }
    text + "}\n"
}

/// A `//` comment of one line.
pub(super) fn comment(text: &str) -> String {
    format!("// {}\n", printable(text))
}

/// Doc attributes: `summary`, then the source's own comment as plain text, so that rustdoc neither follows its links
/// nor runs its examples.
pub(super) fn docs(summary: &str, comment: Option<&str>) -> TokenStream {
    let mut lines = vec![summary.to_owned()];
    if let Some(comment) = comment {
        let longest_run = comment.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest_run.max(2) + 1);
        lines.extend([String::new(), format!("{fence}text")]);
        lines.extend(comment.lines().map(|line| line.replace('\t', "    ")).chain([fence]));
    }
    let lines = lines.iter().map(|line| format!(" {}", printable(line)).trim_end().to_owned());
    quote! { #(#[doc = #lines])* }
}

/// `text` without line breaks, tabs and the invisible characters that `rustc` refuses in comments.
fn printable(text: &str) -> String {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}
