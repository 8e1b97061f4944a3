//! Validates a backend's output, and traces the use of a disabled feature to its source.

use std::collections::HashSet;

use reed_diag::Diagnostic;
use reed_mir::{Feature, Features, Finding, Place};
use wasmparser::Validator;

use crate::{Program, codes, std_source};

/// Checks that `bytes` are a valid module that uses only `features`.
pub(crate) fn output(
    bytes: &[u8],
    features: Features,
    program: &Program,
    backend: &str,
) -> Result<(), Vec<Diagnostic>> {
    let validate =
        |features: Features| Validator::new_with_features(features.for_validator()).validate_all(bytes).map(drop);
    let Err(refusal) = validate(features) else { return Ok(()) };
    if let Err(fault) = validate(Features::default()) {
        let message = format!("backend `{backend}` produced an invalid module: {fault}");
        return Err(vec![Diagnostic::error(codes::INTERNAL, message)]);
    }
    let uses = disabled_uses(program, features);
    if !uses.is_empty() {
        return Err(uses.into_iter().map(|finding| program.diagnostic(finding)).collect());
    }
    let needed = Feature::OPTIONAL
        .iter()
        .filter(|&&feature| !features.has(feature) && validate(Features::default().without(feature)).is_err());
    let names: Vec<_> = needed.map(|feature| format!("`{}`", feature.name())).collect();
    let message = format!("the program needs what `--disable` rules out: {}", names.join(", "));
    Err(vec![Diagnostic::error(codes::DISABLED_FEATURE, message).with_note(refusal.message())])
}

/// The first instruction for each disabled feature, in the user's own code if there is one.
fn disabled_uses(program: &Program, features: Features) -> Vec<Finding> {
    let module = &program.module;
    let mut uses = Vec::new();
    for (func, body) in module.bodies() {
        let disabled = body.placed().filter(|&inst| !features.has(body.op(inst).info().feature));
        uses.extend(disabled.map(|inst| (Place::of(module, body, body.position(inst)), body.op(inst), func)));
    }
    uses.sort_by_key(|(place, ..)| place.as_ref().is_none_or(|place| std_source(&place.file).is_some()));
    let mut seen = HashSet::new();
    uses.retain(|(_, op, _)| seen.insert(op.info().feature));
    let findings = uses.into_iter().map(|(place, op, func)| {
        let (function, feature) = (&module.funcs[func].name, op.info().feature.name());
        let message = format!("`{function}` needs the disabled feature `{feature}`, for `{}`", op.name());
        Finding { code: codes::DISABLED_FEATURE, is_error: true, message, place }
    });
    findings.collect()
}
