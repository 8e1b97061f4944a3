//! A fixture: a Reed file whose leading `//!` comment states, in RON, what must happen to it.

mod marks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use reed_mir::{Feature, Features};
use reedc_core::Options;
use ron::extensions::Extensions;
use serde::Deserialize;

pub use marks::{Frame, Place};

/// A fixture that has been read, with every mark that it names found.
#[derive(Debug)]
pub struct Fixture {
    /// Its file.
    pub path: PathBuf,
    /// What it states.
    pub header: Header,
    places: BTreeMap<String, Place>,
}

/// The RON of a fixture. `docs/conformance.md` describes each field.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Header {
    /// Values of `param`s.
    pub defines: BTreeMap<String, String>,
    /// As `--tail-calls`.
    pub tail_calls: bool,
    /// As `--threads`.
    pub threads: bool,
    /// As `--strip`.
    pub strip: bool,
    /// As `--stack-size`.
    pub stack_size: Option<u32>,
    /// As `--memory-base`.
    pub memory_base: Option<u32>,
    /// As `--disable`.
    pub disable: String,
    /// The arguments of a command, after its name.
    pub args: Vec<String>,
    /// Standard input.
    pub stdin: String,
    /// Every error, as a fragment of its text and a mark.
    pub errors: Vec<(String, String)>,
    /// Every warning, in the same form.
    pub warnings: Vec<(String, String)>,
    /// Whether there may be other warnings too.
    pub allow_warnings: bool,
    /// What must hold of the compiled module.
    pub module: Vec<Fact>,
    /// The calls to make on one instance, and how each must end.
    pub calls: Vec<(Call, Expect)>,
    /// All that the calls write to standard output.
    pub stdout: String,
    /// All that the calls write to standard error.
    pub stderr: String,
    /// All that the calls pass to the host's `log`.
    pub log: Vec<i32>,
}

/// A call of an export, written `name(1, 2.5)`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Call {
    /// The export, or `main`.
    pub name: String,
    /// The arguments, as `reedc run --invoke` takes them.
    pub args: Vec<String>,
}

/// How a call must end.
#[derive(Clone, Debug, Deserialize)]
pub enum Expect {
    /// It returns these comma-separated values.
    Is(String),
    /// It returns nothing, or exits with status 0.
    Done,
    /// It exits with this status.
    Exit(i32),
    /// It panics with this message, and its trace starts with these frames.
    Panic(String, Vec<Frame>),
    /// It traps, and not by a panic.
    Trap,
    /// An exception leaves it.
    Exception,
    /// It is not made, since the language leaves its effect open.
    Undefined,
    /// The first in modes that keep checks, the second in those that drop them.
    Checks(Box<Expect>, Box<Expect>),
    /// One of these.
    Any(Vec<Expect>),
    /// It is made this many times, and ends so each time.
    Times(u32, Box<Expect>),
}

/// A statement about a compiled module.
#[derive(Clone, Debug, Deserialize)]
pub enum Fact {
    /// It imports nothing.
    NoImports,
    /// It neither defines nor imports a memory.
    NoMemory,
    /// It imports exactly these, each as `module.name`.
    Imports(Vec<String>),
    /// It exports exactly these, besides the compiler's reserved names.
    Exports(Vec<String>),
    /// Its WebAssembly text contains this.
    Has(String),
    /// Its WebAssembly text does not contain this.
    Lacks(String),
    /// It is no larger than this.
    MaxBytes(usize),
    /// This holds in `debug` mode, where no optimiser has been at work.
    Debug(Box<Fact>),
}

impl Fixture {
    /// Reads a fixture, or says what is wrong with it.
    pub fn read(path: &Path) -> Result<Self, String> {
        let source = marks::read_source(path)?;
        let header = parse_header(source.text())?;
        let diagnostics = header.errors.iter().chain(&header.warnings).map(|(_, mark)| mark.as_str());
        let mut names: Vec<&str> = diagnostics.filter(|mark| !mark.is_empty()).collect();
        header.calls.iter().for_each(|(_, expect)| expect.collect_marks(&mut names));
        let places = names.into_iter().map(|name| Ok((name.to_owned(), marks::find(path, &source, name)?)));
        let places = places.collect::<Result<_, String>>()?;
        Ok(Self { path: path.to_owned(), header, places })
    }

    /// `base`, with the options that the header asks for.
    pub fn options(&self, base: &Options) -> Options {
        let (header, mut options) = (&self.header, base.clone());
        options.defines.extend(header.defines.clone());
        options.tail_calls |= header.tail_calls;
        options.threads |= header.threads;
        options.strip |= header.strip;
        options.stack_size = header.stack_size.or(base.stack_size);
        options.memory_base = header.memory_base.or(base.memory_base);
        let disabled = split_values(&header.disable).filter_map(Feature::from_name);
        options.features = disabled.fold(base.features, Features::without);
        options
    }

    /// Each call that is made where checks are kept, or dropped; how often in a row; and how it must end.
    pub fn calls(&self, checked: bool) -> impl Iterator<Item = (&Call, u32, &Expect)> {
        self.header.calls.iter().filter_map(move |(call, expect)| {
            let (times, expect) = expect.resolve(checked)?;
            Some((call, times, expect))
        })
    }

    /// Its name, and then the arguments that it gets as a command.
    pub fn command_line(&self) -> Vec<String> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        [name].into_iter().chain(self.header.args.iter().cloned()).collect()
    }

    /// Where a mark that the header names points. The empty name points nowhere.
    pub fn place(&self, mark: &str) -> Option<&Place> {
        self.places.get(mark)
    }
}

/// Other leading lines are blanked rather than dropped, so that RON's positions are the file's.
fn parse_header(text: &str) -> Result<Header, String> {
    let leading = text.lines().take_while(|line| line.starts_with("//") || line.trim().is_empty());
    let lines = leading.map(|line| line.strip_prefix("//!").map_or(String::new(), |ron| format!("   {ron}")));
    let ron = lines.collect::<Vec<_>>().join("\n");
    let ron = format!("({}\n)", ron.strip_prefix(' ').unwrap_or(&ron));
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    let header: Header = options.from_str(&ron).map_err(|error| format!("its `//!` header is not valid at {error}"))?;
    if let Some(unknown) = split_values(&header.disable).find(|name| Feature::from_name(name).is_none()) {
        return Err(format!("it disables `{unknown}`, which is no feature"));
    }
    let needs_module = !header.calls.is_empty() || !header.module.is_empty();
    match (needs_module, header.errors.is_empty()) {
        (false, true) if header.warnings.is_empty() => {
            Err("it expects nothing: start it with a `//!` comment that has `calls`, `module` or `errors`".to_owned())
        }
        (true, false) => Err("it expects `errors`, so it has no module for `calls` or `module`".to_owned()),
        _ => Ok(header),
    }
}

impl Expect {
    /// How often the call is made, if at all, and the expectation without `Checks` or `Times` around it.
    pub(crate) fn resolve(&self, checked: bool) -> Option<(u32, &Self)> {
        match self {
            Self::Undefined => None,
            Self::Checks(on, off) => if checked { on } else { off }.resolve(checked),
            Self::Times(times, expect) => {
                expect.resolve(checked).map(|(each, expect)| (each.saturating_mul(*times), expect))
            }
            _ => Some((1, self)),
        }
    }

    fn collect_marks<'a>(&'a self, names: &mut Vec<&'a str>) {
        match self {
            Self::Panic(_, frames) => names.extend(frames.iter().map(|frame| frame.mark.as_str())),
            Self::Checks(on, off) => [on, off].into_iter().for_each(|expect| expect.collect_marks(names)),
            Self::Any(choices) => choices.iter().for_each(|expect| expect.collect_marks(names)),
            Self::Times(_, expect) => expect.collect_marks(names),
            Self::Is(_) | Self::Done | Self::Exit(_) | Self::Trap | Self::Exception | Self::Undefined => {}
        }
    }
}

impl TryFrom<String> for Call {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = text.strip_suffix(')').and_then(|call| call.split_once('('));
        let (name, args) = parts.ok_or_else(|| format!("`{text}` is not a call such as `add(1, 2)`"))?;
        Ok(Self { name: name.to_owned(), args: split_values(args).map(str::to_owned).collect() })
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}({})", self.name, self.args.join(", "))
    }
}

/// The items of a comma-separated list. An item may be an array, with commas in its brackets.
pub(crate) fn split_values(list: &str) -> impl Iterator<Item = &str> {
    reed_run::list_items(list).filter(|value| !value.is_empty())
}
