//! Tests of the `reedc` program, as its users run it.

mod backends;
mod build;
mod config;
mod conform;
mod fmt;
mod inspect;
mod lsp;
mod manual;
mod reduce;
mod run;
mod support;
mod test;
mod usage;
