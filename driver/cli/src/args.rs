//! The options of every command that compiles.

use std::num::NonZeroUsize;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ColorChoice, ValueEnum};
use reed_mir::{Feature, Features};
use reedc_core::{LOWERED_STAGE, Mode, Options};

/// How to compile.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Compiler options")]
pub struct CompileArgs {
    /// What to build for [default: debug]
    #[arg(long, value_parser = mode_parser())]
    pub mode: Option<Mode>,
    /// Use this backend and not the mode's: encoder, waffle, binaryen, or a program reedc-NAME
    #[arg(long, value_name = "NAME")]
    pub backend: Option<String>,
    /// Set a `param`
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = parse_define)]
    pub defines: Vec<(String, String)>,
    /// Turn calls in tail position into tail calls
    #[arg(long)]
    pub tail_calls: bool,
    /// Import a shared memory, and make each `threadlocal` a thread's own
    #[arg(long)]
    pub threads: bool,
    /// The size of the shadow stack in bytes, such as 65536 or 64K [default: 1M]
    #[arg(long, value_name = "N", value_parser = parse_address)]
    pub stack_size: Option<u32>,
    /// The first address for statics and the shadow stack
    #[arg(long, value_name = "N", value_parser = parse_address)]
    pub memory_base: Option<u32>,
    /// Use none of these WebAssembly features
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', value_parser = feature_parser())]
    pub disable: Vec<Feature>,
    /// Leave out names and the site table, so that a panic has no position
    #[arg(long)]
    pub strip: bool,
    /// Dump the MIR on stderr: as lowered, after a named pass, `final` or `all`
    #[arg(long, value_name = "STAGE", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(default_missing_value = LOWERED_STAGE)]
    pub verbose_ir: Vec<String>,
    /// Dump only this function
    #[arg(long, value_name = "NAME")]
    pub ir_func: Vec<String>,
    /// Verify the MIR after every stage, and validate the output
    #[arg(long)]
    pub verify_ir: bool,
    /// Print the time of each stage on stderr
    #[arg(long)]
    pub time_passes: bool,
    /// The most threads to use [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

impl CompileArgs {
    /// These options and then `later`, as if they had been written in one place.
    #[must_use]
    pub fn then(self, later: CompileArgs) -> CompileArgs {
        CompileArgs {
            mode: later.mode.or(self.mode),
            backend: later.backend.or(self.backend),
            defines: [self.defines, later.defines].concat(),
            tail_calls: self.tail_calls || later.tail_calls,
            threads: self.threads || later.threads,
            stack_size: later.stack_size.or(self.stack_size),
            memory_base: later.memory_base.or(self.memory_base),
            disable: [self.disable, later.disable].concat(),
            strip: self.strip || later.strip,
            verbose_ir: [self.verbose_ir, later.verbose_ir].concat(),
            ir_func: [self.ir_func, later.ir_func].concat(),
            verify_ir: self.verify_ir || later.verify_ir,
            time_passes: self.time_passes || later.time_passes,
            jobs: later.jobs.or(self.jobs),
        }
    }

    /// Whether any option is given that means nothing unless the input is compiled.
    pub fn asks_to_compile(&self) -> bool {
        *self != CompileArgs { jobs: self.jobs, ..CompileArgs::default() }
    }

    /// The library's options. Of two values for one `param` the later counts.
    pub fn options(&self) -> Options {
        Options {
            mode: self.mode.unwrap_or_default(),
            defines: self.defines.iter().cloned().collect(),
            tail_calls: self.tail_calls,
            threads: self.threads,
            stack_size: self.stack_size,
            memory_base: self.memory_base,
            features: self.disable.iter().copied().fold(Features::default(), Features::without),
            strip: self.strip,
            verify_ir: self.verify_ir,
            jobs: self.jobs,
            ..Options::default()
        }
    }
}

/// How to show messages.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Messages")]
pub struct TerminalArgs {
    /// The form of errors and warnings on stderr
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// When to colour them
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

/// The form of diagnostics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    /// With source lines
    #[default]
    Human,
    /// One JSON object a line
    Json,
}

/// Reads a number of bytes: `65536`, `65_536`, `0x10000`, `64K` or `64KiB`. Every unit is a power of 1024.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let size = if let Some(digits) = text.strip_prefix("0x") {
        u64::from_str_radix(digits, 16).ok()
    } else {
        let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let units = [["", "b", ""], ["k", "kb", "kib"], ["m", "mb", "mib"], ["g", "gb", "gib"]];
        let power = units.iter().position(|spellings| spellings.contains(&unit.trim_start()));
        digits.parse::<u64>().ok().zip(power).and_then(|(count, power)| count.checked_mul(1 << (10 * power)))
    };
    size.ok_or_else(|| "expected a whole number of bytes, such as 65536, 0x10000, 64K, 16M or 1G".into())
}

fn parse_address(text: &str) -> Result<u32, String> {
    parse_size(text)?.try_into().map_err(|_| "it must be less than 4 GiB".into())
}

fn parse_define(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::ALL.map(Mode::name)).try_map(|name| Mode::from_name(&name).ok_or("unknown mode"))
}

fn feature_parser() -> impl TypedValueParser<Value = Feature> {
    let names = Feature::OPTIONAL.iter().map(|feature| feature.name());
    PossibleValuesParser::new(names).try_map(|name| Feature::from_name(&name).ok_or("unknown feature"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_units() {
        for text in ["65536", "65_536", "0x10000", "64K", "64k", "64KiB", "64 KB"] {
            assert_eq!(parse_size(text), Ok(65536), "{text}");
        }
        assert_eq!(parse_size("3G"), Ok(3 << 30));
        for text in ["", "K", "-1", "1.5M", "1T", "99999999999999G"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
