//! The output as WebAssembly text, with source lines and the purpose of each check in comments.

use std::fmt::Write;

use reed_diag::Diagnostic;
use reed_mir::panic::FUNCTION_PREFIX;
use reed_mir::{CodeSite, PanicKind, Source};

use crate::{Compiled, Report, codes};

/// A longer source line is cut short, since inlined code can quote it many times.
const MAX_QUOTED_CHARS: usize = 120;

impl Compiled {
    /// The module as text that assembles to the same code. Under [`Options::all_sites`](crate::Options::all_sites)
    /// every source line stands above its instructions.
    pub fn to_wat(&self) -> Result<String, Report> {
        let mut plain = String::new();
        let lines = wasmprinter::Config::new().offsets_and_lines(&self.bytes, &mut plain);
        let lines = lines.map_err(|error| Diagnostic::error(codes::INTERNAL, format!("unreadable output: {error}")))?;
        let mut wat = String::new();
        let mut sites = self.sites.iter().peekable();
        let mut quoted = None;
        for (offset, line) in lines {
            let code = line.trim_start_matches(' ');
            if code.starts_with("(func") {
                quoted = None;
            }
            let reached = std::iter::from_fn(|| sites.next_if(|site| Some(site.offset as usize) <= offset));
            if let Some((source, number)) = reached.filter_map(|site| self.source_line(site)).last()
                && quoted.replace((source, number)) != Some((source, number))
            {
                let text = self.program.source_file(&source.path).and_then(|file| file.line_text(number));
                let text = text.unwrap_or_default().trim_start().chars().take(MAX_QUOTED_CHARS);
                let comment: String = format!("{}:{number}: ", source.path).chars().chain(text).map(harmless).collect();
                let _ = writeln!(wat, "{};; {}", &line[..line.len() - code.len()], comment.trim_end());
            }
            match failed_check(code) {
                Some(kind) => _ = writeln!(wat, "{} ;; panic: {}", line.trim_end(), purpose(kind)),
                None => wat.push_str(line),
            }
        }
        Ok(wat)
    }

    /// The file and line of one of the [`sites`](Self::sites), if it has a position.
    pub fn source_line(&self, site: &CodeSite) -> Option<(&Source, u32)> {
        let module = &self.program.module;
        let scope = module.funcs.get(site.func)?.body.as_ref()?.scopes.get(site.position.scope)?;
        Some((module.sources.get(scope.source)?, site.position.line)).filter(|_| site.position.is_known())
    }
}

/// The kind of panic that an instruction raises, if it is the call of a failed check.
fn failed_check(code: &str) -> Option<PanicKind> {
    let name = code.strip_prefix("call $")?.strip_prefix(FUNCTION_PREFIX)?;
    PanicKind::ALL.iter().copied().find(|kind| name.starts_with(kind.name()))
}

/// The message without its operands.
fn purpose(kind: PanicKind) -> &'static str {
    kind.template().split_once(':').map_or(kind.template(), |(purpose, _)| purpose)
}

/// A space for a character that would end a comment, or that assemblers refuse since it reorders text.
fn harmless(c: char) -> char {
    if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}') { ' ' } else { c }
}
