//! Tests of the `reedc` program, as its users run it.

mod backends;
mod build;
mod config;
mod fmt;
mod inspect;
mod manual;
mod run;
mod support;
mod test;
mod usage;
