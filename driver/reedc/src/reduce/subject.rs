//! A file to reduce, as text that can be edited and then put back into the file's own format.

use std::path::Path;

use reed_cli::{Result, Session};
use reed_diag::{Code, FileId, SourceFile};
use reed_host::Project;
use reed_mir::{serial, text};
use reedc_core::{Compiler, Input, Language, Report};

const NUMBERS: &[&str] = &["0", "1", "true"];
const INSTRUCTIONS: &[&str] = &["(unreachable)", "(i32.const 0)", "(i64.const 0)", "(f32.const 0)", "(f64.const 0)"];

/// How the text becomes a file.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Text,
    Wasm,
    Ron,
}

pub struct Subject {
    pub project: Project,
    pub text: String,
    /// What may stand for an operand.
    pub fillers: &'static [&'static str],
    form: Form,
}

impl Subject {
    pub fn open(session: &Session, path: &Path) -> Result<Subject> {
        let (project, input) = session.open(path)?;
        let (text, form, fillers) = match input {
            Input::Wasm(bytes) => {
                // Names keep references right when an item goes, and folding puts each operand in brackets.
                let mut text = wasmprinter::PrintFmtWrite(String::new());
                let printed =
                    wasmprinter::Config::new().name_unnamed(true).fold_instructions(true).print(&bytes, &mut text);
                printed.map_err(|cause| Report::unreadable(path.display(), cause))?;
                (text.0, Form::Wasm, INSTRUCTIONS)
            }
            Input::Text(Language::Wat, file) => (file.text().to_owned(), Form::Text, INSTRUCTIONS),
            Input::Text(Language::Ron, _) | Input::Module(_) => {
                (text::print(&project.compiler()?.lower(input)?.module), Form::Ron, NUMBERS)
            }
            Input::Text(_, file) => (file.text().to_owned(), Form::Text, NUMBERS),
        };
        Ok(Subject { project, text, fillers, form })
    }

    /// The contents of the file for this text, if it has any.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        match self.form {
            Form::Text => Some(text.into()),
            Form::Wasm => wat::parse_str(text).ok(),
            Form::Ron => Some(serial::to_ron(&text::parse(FileId(0), &SourceFile::new("", text)).ok()?).into_bytes()),
        }
    }

    /// The code of the frontend's first error for these contents.
    pub fn first_error(&self, compiler: &Compiler<'_>, bytes: Vec<u8>) -> Option<&'static Code> {
        let report = Input::from_file(&self.project.root.to_string_lossy(), bytes)
            .and_then(|input| compiler.lower(input))
            .err()?;
        report.errors().next().map(|error| error.code)
    }
}
