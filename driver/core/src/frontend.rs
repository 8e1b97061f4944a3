//! Hands an input to the frontend of its language.

use std::collections::HashMap;
use std::sync::Arc;

use reed_diag::{Diagnostic, SourceFile};
use reed_mir::verify::{Error, Level, verify};
use reed_mir::{Layout, Module, serial, text};

use crate::{Input, Language, Loader, Options, Program, Report, codes, spelling};

/// The valid MIR of an input.
pub(crate) fn lower(input: Input, loader: &dyn Loader, options: &Options) -> Result<Program, Report> {
    let mut report = Report::default();
    // MIR names the files that it was compiled from; a frontend names the one that it has just read.
    let is_source = matches!(input, Input::Text(Language::Wat | Language::Pascal, _));
    let module = match input {
        Input::Text(Language::Reed, file) => return lower_reed(file, loader, options),
        _ if !options.defines.is_empty() => {
            Err(vec![Diagnostic::error(codes::NO_PARAMS, "`-D` sets a `param`, and only Reed source has those")])
        }
        Input::Text(language, file) => {
            let id = report.sources.add(file.clone());
            match language {
                Language::Mir => text::parse(id, &file),
                Language::Ron => serial::from_ron(id, &file),
                Language::Wat => lifted(reed_lift::lift_text(id, &file), &mut report),
                Language::Pascal => {
                    reed_pascal::compile(id, &file, options.mode.is_checked()).map_err(|error| vec![*error])
                }
                Language::Reed => unreachable!("Reed source is lowered above"),
            }
        }
        Input::Wasm(bytes) => lifted(reed_lift::lift(&bytes), &mut report),
        Input::Module(module) => match verify(&module, Level::Valid) {
            Ok(()) => Ok(*module),
            Err(errors) => Err(errors.iter().map(Error::diagnostic).collect()),
        },
    };
    let mut module = match module {
        Ok(module) => module,
        Err(errors) => return Err(report.with(errors)),
    };
    module.layout = options.adjust(module.layout);
    let section = module.custom_sections.iter().find(|section| section.name == reed_mir::spelling::SECTION);
    let spellings = section.and_then(|section| reed_mir::spelling::read(&section.bytes)).unwrap_or_default();
    let mut program = Program { module, report, spellings, ..Program::default() };
    if is_source {
        program.relocate_sources();
    }
    Ok(program)
}

fn lifted(lifted: Result<reed_lift::Lifted, Diagnostic>, report: &mut Report) -> Result<Module, Vec<Diagnostic>> {
    let lifted = lifted.map_err(|error| vec![error])?;
    report.diagnostics.extend(lifted.notices);
    Ok(lifted.module)
}

/// What the Reed frontend needs to know of `options`.
pub(crate) fn sema_options(options: &Options) -> reed_sema::Options {
    reed_sema::Options {
        unchecked: !options.mode.is_checked(),
        defines: sorted(&options.defines),
        defaults: sorted(&options.defaults),
        layout: options.adjust(Layout::default()),
        features: options.features,
        embedding: options.embedding,
        tests: options.tests,
        ..Default::default()
    }
}

pub(crate) fn lower_reed(root: Arc<SourceFile>, loader: &dyn Loader, options: &Options) -> Result<Program, Report> {
    let reed_sema::Compilation { module, sources, diagnostics, surface, .. } =
        reed_sema::compile(root, loader, &sema_options(options));
    let report = Report { diagnostics, sources };
    let Some(mut module) = module else { return Err(report) };
    let spellings = spelling::of_exports(&surface);
    if !spellings.is_empty() {
        module.custom_sections.push(reed_mir::spelling::to_section(&spellings));
    }
    let mut program = Program { module, report, surface, spellings, ..Program::default() };
    program.relocate_sources();
    Ok(program)
}

/// The entries in an order that makes their errors come out the same each time.
fn sorted(values: &HashMap<String, String>) -> Vec<(String, String)> {
    let mut values: Vec<_> = values.clone().into_iter().collect();
    values.sort();
    values
}
