//! Tests of the `reedc` program, as its users run it.

mod backends;
mod build;
mod config;
mod conform;
mod examples;
mod fmt;
mod inspect;
mod javascript;
mod library;
mod lsp;
mod manual;
mod modes;
mod reduce;
mod reference;
mod run;
mod support;
mod test;
mod usage;
