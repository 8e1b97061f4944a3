//! Says why a module is refused: the proposals that it needs, or its fault and the function that has it.

use reed_diag::Diagnostic;
use reed_mir::codes;
use wasmparser::{BinaryReaderError, Parser, Payload, TypeRef, Validator, WasmFeatures};

use crate::FEATURES;
use crate::code::MAX_EDGE_ARGUMENTS;

/// The proposals that can be recognised but not lifted.
const PROPOSALS: [(&str, WasmFeatures); 8] = [
    ("legacy exception handling", WasmFeatures::LEGACY_EXCEPTIONS),
    ("shared-everything threads", WasmFeatures::SHARED_EVERYTHING_THREADS),
    ("stack switching", WasmFeatures::STACK_SWITCHING),
    ("wide arithmetic", WasmFeatures::WIDE_ARITHMETIC),
    ("custom page sizes", WasmFeatures::CUSTOM_PAGE_SIZES),
    ("custom descriptors", WasmFeatures::CUSTOM_DESCRIPTORS),
    ("memory control", WasmFeatures::MEMORY_CONTROL),
    ("compact imports", WasmFeatures::COMPACT_IMPORTS),
];

/// Why lifting stopped.
pub enum Refusal {
    Invalid(BinaryReaderError),
    TooComplex { offset: usize },
}

impl From<BinaryReaderError> for Refusal {
    fn from(error: BinaryReaderError) -> Refusal {
        Refusal::Invalid(error)
    }
}

impl Refusal {
    pub fn offset(&self) -> usize {
        match self {
            Refusal::Invalid(error) => error.offset(),
            Refusal::TooComplex { offset } => *offset,
        }
    }

    pub fn explain(&self, bytes: &[u8]) -> Diagnostic {
        let place = locate(bytes, self.offset()).map_or(String::new(), |place| format!(" in function {}", place.func));
        match self {
            Refusal::Invalid(error) => unsupported(bytes).unwrap_or_else(|| {
                let has_magic = bytes.starts_with(b"\0asm");
                let fault = if has_magic { error.message() } else { "the file does not start with `\\0asm`" };
                Diagnostic::error(codes::INVALID_WASM, format!("invalid WebAssembly{place}: {fault}"))
            }),
            Refusal::TooComplex { .. } => {
                let message = format!("the branches{place} pass more than {MAX_EDGE_ARGUMENTS} values for its locals");
                Diagnostic::error(codes::FUNCTION_TOO_COMPLEX, message)
            }
        }
    }
}

/// The error for a module that would be valid with other proposals.
fn unsupported(bytes: &[u8]) -> Option<Diagnostic> {
    if Parser::is_component(bytes) {
        let message = "this is a component, and the component model is not supported";
        return Some(
            Diagnostic::error(codes::UNSUPPORTED_WASM, message).with_help("pass the core module that it wraps"),
        );
    }
    let is_valid = |features| Validator::new_with_features(features).validate_all(bytes).is_ok();
    let all = PROPOSALS.iter().fold(FEATURES, |all, &(_, proposal)| all | proposal);
    let candidates = if is_valid(all) { &PROPOSALS[..] } else { &[] };
    let needed: Vec<&str> = candidates.iter().filter(|&&(_, it)| !is_valid(all - it)).map(|&(name, _)| name).collect();
    let message = format!("the module needs a proposal that is not supported: {}", needed.join(", "));
    let error = Diagnostic::error(codes::UNSUPPORTED_WASM, message).with_note("Reed reads WebAssembly 3.0 and atomics");
    (!needed.is_empty()).then_some(error)
}

/// A place in the code section.
pub struct Place {
    /// The function's index.
    pub func: usize,
    /// How many bodies come before it.
    pub body: usize,
    /// How many of its operators come before the place.
    pub operator: usize,
}

/// The operator at an offset, if that is in a body.
pub fn locate(bytes: &[u8], offset: usize) -> Option<Place> {
    let (mut imported, mut body) = (0, 0);
    for payload in Parser::new(0).parse_all(bytes) {
        match payload.ok()? {
            Payload::ImportSection(imports) => {
                let imports = imports.into_imports().map_while(Result::ok);
                imported = imports.filter(|import| matches!(import.ty, TypeRef::Func(_))).count();
            }
            Payload::CodeSectionEntry(code) if code.range().contains(&offset) => {
                let operators = code.get_operators_reader().ok()?.into_iter_with_offsets().map_while(Result::ok);
                let operator = operators.take_while(|&(_, start)| start < offset).count();
                return Some(Place { func: imported + body, body, operator });
            }
            Payload::CodeSectionEntry(_) => body += 1,
            _ => {}
        }
    }
    None
}
