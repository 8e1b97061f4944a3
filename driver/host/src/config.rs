//! `reed.ron`: a project's params, and the backend and passes of each mode.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use reed_diag::{Diagnostic, SourceFile};
use reedc_core::{Mode, Options, Report, codes};
use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use crate::disk::{folder_of, read_source};

/// The name of the file.
pub const CONFIG_FILE: &str = "reed.ron";
const VERSION: u32 = 1;
const EXAMPLE: &str = r#"its form is `(params: { "Limit": 100 }, modes: { "debug": (backend: "waffle") })`"#;

/// The contents of a `reed.ron`. The default changes nothing.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(skip)]
    path: Option<PathBuf>,
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    params: Unique<String, Param>,
    modes: Unique<ModeName, ModeConfig>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Mode")]
struct ModeConfig {
    backend: Option<String>,
    #[serde(deserialize_with = "known_passes")]
    passes: Option<Vec<String>>,
    params: Unique<String, Param>,
}

impl Config {
    /// The nearest `reed.ron` beside `input` or above it, or the default if there is none.
    pub fn find(input: &Path) -> Result<Config, Report> {
        Config::find_in(folder_of(input))
    }

    /// The nearest `reed.ron` in `folder` or above it, or the default if there is none.
    pub fn find_in(folder: &Path) -> Result<Config, Report> {
        let Ok(folder) = folder.canonicalize() else { return Ok(Config::default()) };
        let mut paths = folder.ancestors().map(|folder| folder.join(CONFIG_FILE));
        let Some(path) = paths.find(|path| path.exists()) else { return Ok(Config::default()) };
        let here = std::env::current_dir().and_then(|here| here.canonicalize());
        let path = here.ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(&path);
        let file = read_source(path).map_err(|cause| Report::unreadable(path.display(), cause))?;
        Ok(Config { path: Some(path.to_owned()), ..Config::parse(file)? })
    }

    /// Reads the text of a `reed.ron`.
    pub fn parse(file: SourceFile) -> Result<Config, Report> {
        let ron = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        let error = match ron.from_str(file.text()) {
            Ok(config) => return Ok(config),
            Err(error) => error,
        };
        let range = reedc_core::mir::serial::error_range(&file, &error);
        let message = format!("invalid `{}`: {}", file.path(), error.code);
        let mut report = Report::default();
        let span = range.in_file(report.sources.add(file));
        Err(report.with([Diagnostic::error(codes::BAD_CONFIG, message).at(span).with_note(EXAMPLE)]))
    }

    /// The file that it was found in.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Adds its params for the mode of `options` to [`Options::defaults`].
    pub fn apply(&self, options: &mut Options) {
        let of_mode = self.mode(options.mode).into_iter().flat_map(|mode| &mode.params.0);
        options
            .defaults
            .extend(self.params.0.iter().chain(of_mode).map(|(name, value)| (name.clone(), value.0.clone())));
    }

    /// The name of a mode's backend.
    pub fn backend(&self, mode: Mode) -> &str {
        self.mode(mode).and_then(|config| config.backend.as_deref()).unwrap_or(mode.default_backend())
    }

    /// The names of the passes that take the place of a mode's optimiser, if any do.
    pub fn passes(&self, mode: Mode) -> Option<&[String]> {
        self.mode(mode)?.passes.as_deref()
    }

    fn mode(&self, mode: Mode) -> Option<&ModeConfig> {
        self.modes.0.get(&ModeName(mode))
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(()),
        other => Err(de::Error::custom(format!("it has version {other}, and this release reads version {VERSION}"))),
    }
}

fn known_passes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    let names = Option::<Vec<String>>::deserialize(deserializer)?;
    reedc_core::named_pipeline(names.as_deref().unwrap_or_default())
        .map_err(|error| de::Error::custom(error.message))?;
    Ok(names)
}

/// A mode, spelt as on the command line.
#[derive(Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
struct ModeName(Mode);

impl TryFrom<String> for ModeName {
    type Error = String;

    fn try_from(name: String) -> Result<ModeName, String> {
        let unknown = || format!("`{name}` is not a mode; the modes are {}", Mode::ALL.map(Mode::name).join(", "));
        Mode::from_name(&name).map(ModeName).ok_or_else(unknown)
    }
}

impl fmt::Display for ModeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A param's value as `-D` would give it. It is kept as text, so no digit or enum member is lost on the way.
#[derive(Debug, Deserialize)]
#[serde(from = "Box<RawValue>")]
struct Param(String);

impl From<Box<RawValue>> for Param {
    fn from(raw: Box<RawValue>) -> Param {
        Param(raw.into_rust().unwrap_or_else(|_| raw.trim().get_ron().to_owned()))
    }
}

/// A map that refuses a key twice.
#[derive(Debug)]
struct Unique<K, V>(BTreeMap<K, V>);

impl<K, V> Default for Unique<K, V> {
    fn default() -> Self {
        Unique(BTreeMap::new())
    }
}

impl<'de, K: Deserialize<'de> + Ord + fmt::Display, V: Deserialize<'de>> Deserialize<'de> for Unique<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(UniqueVisitor(PhantomData))
    }
}

struct UniqueVisitor<K, V>(PhantomData<(K, V)>);

impl<'de, K: Deserialize<'de> + Ord + fmt::Display, V: Deserialize<'de>> Visitor<'de> for UniqueVisitor<K, V> {
    type Value = Unique<K, V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut map = BTreeMap::new();
        while let Some(key) = entries.next_key::<K>()? {
            if map.contains_key(&key) {
                return Err(de::Error::custom(format!("`{key}` is set twice")));
            }
            map.insert(key, entries.next_value()?);
        }
        Ok(Unique(map))
    }
}
