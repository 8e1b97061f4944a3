//! What a compilation starts from.

use std::path::Path;
use std::sync::Arc;

use reed_diag::{Diagnostic, SourceFile};
use reed_mir::Module;

use crate::{Report, codes};

/// The language of an input text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Reed: `.reed`.
    Reed,
    /// MIR text: `.mir`.
    Mir,
    /// Serialised MIR: `.ron`.
    Ron,
    /// WebAssembly text: `.wat`.
    Wat,
    /// Pascal: `.pas`.
    Pascal,
}

/// A program to compile.
#[derive(Clone, Debug)]
pub enum Input {
    /// Its root file.
    Text(Language, Arc<SourceFile>),
    /// A WebAssembly binary.
    Wasm(Vec<u8>),
    /// MIR from a frontend of your own, which is verified first.
    Module(Box<Module>),
}

impl Input {
    /// Reed source. `path` is what messages show, and what `use` paths are relative to.
    pub fn reed(path: impl Into<String>, text: impl Into<String>) -> Input {
        Input::Text(Language::Reed, Arc::new(SourceFile::new(path, text)))
    }

    /// The contents of a file, read as the extension of `path` says.
    pub fn from_file(path: &str, bytes: Vec<u8>) -> Result<Input, Report> {
        let extension = Path::new(path).extension().unwrap_or_default().to_ascii_lowercase();
        let language = match extension.to_str() {
            Some("wasm") => return Ok(Input::Wasm(bytes)),
            Some("reed") => Language::Reed,
            Some("mir") => Language::Mir,
            Some("ron") => Language::Ron,
            Some("wat") => Language::Wat,
            Some("pas") => Language::Pascal,
            _ => {
                let error = Diagnostic::error(codes::UNKNOWN_LANGUAGE, format!("cannot tell what `{path}` holds"));
                return Err(error.with_help("its name must end in .reed, .mir, .ron, .wasm, .wat or .pas").into());
            }
        };
        let file = SourceFile::from_bytes(path, bytes).map_err(|cause| Report::unreadable(path, cause))?;
        Ok(Input::Text(language, Arc::new(file)))
    }

    /// About how many bytes of source it stands for.
    pub(crate) fn size(&self) -> usize {
        const BYTES_PER_VALUE: usize = 4;
        match self {
            Input::Text(_, file) => file.text().len(),
            Input::Wasm(bytes) => bytes.len() * BYTES_PER_VALUE,
            Input::Module(module) => module.bodies().map(|(_, body)| body.placed().count() * BYTES_PER_VALUE).sum(),
        }
    }
}

impl From<Module> for Input {
    fn from(module: Module) -> Input {
        Input::Module(Box::new(module))
    }
}
