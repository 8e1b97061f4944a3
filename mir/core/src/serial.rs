//! The serialised forms: RON for files, and a binary form for backend programs.

pub(crate) mod fields;
mod spelled;

use crate::verify::{self, Level};
use crate::{Cfg, FORMAT_VERSION, Module, Op, codes};
use rayon::prelude::*;
use reed_diag::{Diagnostic, FileId, LineColumn, SourceFile, TextRange};
use ron::extensions::Extensions;
use serde::{Deserialize, Deserializer, Serialize, de};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Mir<M> {
    #[serde(deserialize_with = "current_version")]
    version: u32,
    module: M,
}

/// Stops at the version, before the rest of a file in another format can give a more confusing error.
fn current_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT_VERSION => Ok(FORMAT_VERSION),
        other => Err(de::Error::custom(other_version(other))),
    }
}

const OTHER_VERSION: &str = "this is MIR of format version";

pub(crate) fn other_version(version: u32) -> String {
    format!("{OTHER_VERSION} {version}, and this release reads version {FORMAT_VERSION}")
}

/// The module as RON.
pub fn to_ron(module: &Module) -> String {
    // Deep enough for a line an instruction.
    let config = ron::ser::PrettyConfig::new()
        .depth_limit(8)
        .indentor("  ")
        .new_line("\n")
        .extensions(Extensions::IMPLICIT_SOME);
    let text = ron::ser::to_string_pretty(&Mir { version: FORMAT_VERSION, module }, config);
    text.expect("RON can spell every part of a module") + "\n"
}

/// Reads and verifies RON.
pub fn from_ron(id: FileId, file: &SourceFile) -> Result<Module, Vec<Diagnostic>> {
    let read: Mir<Module> = ron::from_str(file.text()).map_err(|error| {
        let message = error.code.to_string();
        let code = if message.starts_with(OTHER_VERSION) { codes::MIR_VERSION } else { codes::UNREADABLE_MIR };
        vec![Diagnostic::error(code, message).at(error_range(file, &error).in_file(id))]
    })?;
    admit(read.module).map_err(|errors| errors.iter().map(verify::Error::diagnostic).collect())
}

/// The text of `file` that an error in reading it as RON is about.
pub fn error_range(file: &SourceFile, error: &ron::error::SpannedError) -> TextRange {
    let offset = |at: ron::error::Position| file.offset(LineColumn { line: at.line as u32, column: at.col as u32 });
    let (start, end) = (offset(error.span.start), offset(error.span.end));
    TextRange::new(start.min(end), end)
}

const MAGIC: &[u8] = b"\0mir";

/// The binary form numbers ops, so it is tied to the release and to the length of the table.
fn release() -> String {
    format!("{} (format {FORMAT_VERSION}, {} ops)", env!("CARGO_PKG_VERSION"), Op::ALL.len())
}

/// The module in the binary form, which starts with a magic number and a version.
pub fn to_bytes(module: &Module) -> Vec<u8> {
    postcard::to_extend(&(release(), module), MAGIC.to_vec()).expect("a vector takes any data")
}

/// Reads and verifies the binary form.
pub fn from_bytes(bytes: &[u8]) -> Result<Module, Diagnostic> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Diagnostic::error(codes::UNREADABLE_MIR, format!("cannot read the serialised MIR: {cause}"))
    };
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| unreadable(&"it does not start with the magic number"))?;
    let (writer, rest) = postcard::take_from_bytes::<&str>(rest).map_err(|error| unreadable(&error))?;
    if writer != release() {
        let message = format!("this MIR is from release {}, and this program is {}", writer.escape_debug(), release());
        return Err(Diagnostic::error(codes::MIR_VERSION, message));
    }
    match postcard::take_from_bytes(rest).map_err(|error| unreadable(&error))? {
        (module, []) => admit(module).map_err(|errors| errors[0].diagnostic()),
        _ => Err(unreadable(&"there are bytes after its end")),
    }
}

/// Verifies a module from outside, and restores what is not stored.
fn admit(mut module: Module) -> Result<Module, Vec<verify::Error>> {
    verify::verify(&module, Level::Valid)?;
    module.funcs.values_mut().into_slice().par_iter_mut().filter_map(|func| func.body.as_mut()).for_each(|body| {
        Cfg::new(body).clear_unreachable(body);
        body.index_constants();
    });
    Ok(module)
}
