//! Validates a backend's output, and traces the use of a disabled feature to its source.

use std::collections::HashSet;

use reed_diag::Diagnostic;
use reed_mir::{Feature, Features, Finding, Place};
use wasmparser::{Validator, WasmFeatures};

use crate::{Program, codes, std_source};

/// Checks that `bytes` are a valid module that uses only `features`.
pub(crate) fn output(
    bytes: &[u8],
    features: Features,
    program: &Program,
    backend: &str,
) -> Result<(), Vec<Diagnostic>> {
    let validate = |features| Validator::new_with_features(allowed(features)).validate_all(bytes).map(drop);
    let Err(refusal) = validate(features) else { return Ok(()) };
    if let Err(fault) = validate(Features::default()) {
        let message = format!("backend `{backend}` produced an invalid module: {fault}");
        return Err(vec![Diagnostic::error(codes::INTERNAL, message)]);
    }
    let uses = disabled_uses(program, features);
    if !uses.is_empty() {
        return Err(uses.into_iter().map(|finding| program.diagnostic(finding)).collect());
    }
    let needed = Feature::OPTIONAL.iter().filter(|&&feature| {
        !features.has(feature) && Validator::new_with_features(ALL - flags(feature)).validate_all(bytes).is_err()
    });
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

const ALL: WasmFeatures = WasmFeatures::WASM3.union(WasmFeatures::THREADS);

fn allowed(features: Features) -> WasmFeatures {
    let disabled = Feature::OPTIONAL.iter().filter(|&&feature| !features.has(feature));
    disabled.fold(ALL, |allowed, &feature| allowed - flags(feature))
}

fn flags(feature: Feature) -> WasmFeatures {
    match feature {
        Feature::Core => WasmFeatures::empty(),
        Feature::BulkMemory => WasmFeatures::BULK_MEMORY,
        Feature::Exceptions => WasmFeatures::EXCEPTIONS,
        Feature::ExtendedConst => WasmFeatures::EXTENDED_CONST,
        Feature::FunctionReferences => WasmFeatures::FUNCTION_REFERENCES,
        Feature::Gc => WasmFeatures::GC,
        Feature::Memory64 => WasmFeatures::MEMORY64,
        Feature::MultiMemory => WasmFeatures::MULTI_MEMORY,
        Feature::MultiValue => WasmFeatures::MULTI_VALUE,
        Feature::ReferenceTypes => WasmFeatures::REFERENCE_TYPES,
        Feature::RelaxedSimd => WasmFeatures::RELAXED_SIMD,
        Feature::SaturatingFloatToInt => WasmFeatures::SATURATING_FLOAT_TO_INT,
        Feature::SignExtension => WasmFeatures::SIGN_EXTENSION,
        Feature::Simd => WasmFeatures::SIMD,
        Feature::TailCall => WasmFeatures::TAIL_CALL,
        Feature::Threads => WasmFeatures::THREADS,
    }
}
