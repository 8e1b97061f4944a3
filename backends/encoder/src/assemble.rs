//! Compiles the bodies in parallel, and puts the module together.

use crate::listing::{Code, Writer};
use crate::{Listing, Unit, limits, literals, names, sections};
use rayon::prelude::*;
use reed_mir::*;
use wasm_encoder::{BranchHints, Encode, Section, SectionId};

/// Emits a legalised module, with `compile` filling in the listing of each body.
///
/// `compile` runs on many threads. Its last argument is for buffers that it wants to reuse; what it leaves there
/// must not change the code of the next function.
pub fn assemble<Buffers: Default>(
    module: &Module,
    options: &BackendOptions,
    compile: impl Fn(&Unit, &Function, &Body, &mut Listing, &mut Buffers) -> Result<(), BackendError> + Sync,
) -> Result<Artifact, BackendError> {
    // Long literals are too rare to search every module for them beforehand.
    match assemble_as_is(module, options, &compile) {
        Err(BackendError::TooLarge(_)) if let Some(split) = literals::split_oversized(module, options.features)? => {
            assemble_as_is(&split, options, &compile)
        }
        outcome => outcome,
    }
}

fn assemble_as_is<Buffers: Default>(
    module: &Module,
    options: &BackendOptions,
    compile: &(impl Fn(&Unit, &Function, &Body, &mut Listing, &mut Buffers) -> Result<(), BackendError> + Sync),
) -> Result<Artifact, BackendError> {
    limits::check_module(module)?;
    let unit = Unit::new(module, options);
    let compile_one = |(listing, writer, buffers): &mut (Listing, Writer, Buffers), &id: &FuncId| {
        let func = &unit.module.funcs[id];
        let missing = || BackendError::Failed(format!("function `{}` has no body and is not imported", func.name));
        let body = func.body.as_ref().ok_or_else(missing)?;
        body.warm_up();
        literals::check(body)?;
        in_function(&func.name, || {
            listing.reset(&unit, func);
            compile(&unit, func, body, listing, buffers)?;
            writer.write(&unit, id, body, listing)
        })
    };
    // Results are gathered first, so that the error is the first function's whatever the threads did.
    let codes: Vec<_> = in_batches(unit.funcs.defined().par_iter()).map_init(Default::default, compile_one).collect();
    link(&unit, &codes.into_iter().collect::<Result<Vec<_>, _>>()?)
}

fn link(unit: &Unit, codes: &[Code]) -> Result<Artifact, BackendError> {
    let mut bytes = wasm_encoder::Module::HEADER.to_vec();
    sections::before_code(unit, codes, &mut bytes)?;
    append_hints(unit, codes, &mut bytes);
    let sites = append_code(codes, &mut bytes)?;
    sections::data(unit, &mut bytes)?;
    if !unit.options.strip {
        names::append(unit, codes, &mut bytes);
    }
    let artifact = with_custom_sections(Artifact { bytes, sites }, &unit.module.custom_sections);
    limits::MODULE_BYTES.check("the module", artifact.bytes.len())?;
    Ok(artifact)
}

/// Adds custom sections at the end of a finished module, or at its start if they [lead](CustomSection::leads).
pub fn with_custom_sections(Artifact { mut bytes, mut sites }: Artifact, sections: &[CustomSection]) -> Artifact {
    let mut leading = Vec::new();
    for section in sections {
        let encoded = wasm_encoder::CustomSection { name: (&section.name).into(), data: (&section.bytes).into() };
        encoded.append_to(if section.leads() { &mut leading } else { &mut bytes });
    }
    if !leading.is_empty() {
        sites.iter_mut().for_each(|site| site.offset += leading.len() as u32);
        let start = wasm_encoder::Module::HEADER.len();
        bytes.splice(start..start, leading);
    }
    Artifact { bytes, sites }
}

/// Engines read hints only if they stand before the code.
fn append_hints(unit: &Unit, codes: &[Code], bytes: &mut Vec<u8>) {
    let mut hints = BranchHints::new();
    for (&id, code) in unit.funcs.defined().iter().zip(codes).filter(|(_, code)| !code.hints.is_empty()) {
        hints.function_hints(unit.funcs.index(id), code.hints.iter().copied());
    }
    if !hints.is_empty() {
        hints.append_to(bytes);
    }
}

/// Writes the bodies straight into the module, and returns their sites at module offsets.
fn append_code(codes: &[Code], bytes: &mut Vec<u8>) -> Result<Vec<CodeSite>, BackendError> {
    let mut sites = Vec::with_capacity(codes.iter().map(|code| code.sites.len()).sum());
    if codes.is_empty() {
        return Ok(sites);
    }
    let leb_size = |number: usize| (number | 1).ilog2() as usize / 7 + 1;
    let bodies: usize = codes.iter().map(|code| leb_size(code.bytes.len()) + code.bytes.len()).sum();
    let size = leb_size(codes.len()) + bodies;
    limits::MODULE_BYTES.check("the module", bytes.len() + size)?;
    bytes.reserve(size + size / 4);
    bytes.push(SectionId::Code.into());
    size.encode(bytes);
    codes.len().encode(bytes);
    for code in codes {
        code.bytes.len().encode(bytes);
        let start = bytes.len() as u32;
        sites.extend(code.sites.iter().map(|&site| CodeSite { offset: start + site.offset, ..site }));
        bytes.extend_from_slice(&code.bytes);
    }
    Ok(sites)
}
