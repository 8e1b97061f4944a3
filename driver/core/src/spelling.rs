//! Works out from Reed's types how a host reads the values of exported functions.

use reed_mir::IntType;
use reed_mir::spelling::{ExportSpelling, Spelling};
use reed_sema::{Export, Extern, Shape, Surface};

const ADDRESS: Spelling = Spelling::Int(IntType::U32);

/// The spellings of the exported functions that have a value which is not plain.
pub(crate) fn of_exports(surface: &Surface) -> Vec<ExportSpelling> {
    let is_plain = |export: &ExportSpelling| export.params.iter().chain(&export.results).all(|s| *s == Spelling::Plain);
    surface.exports.iter().filter_map(of_function).filter(|export| !is_plain(export)).collect()
}

fn of_function(export: &Export) -> Option<ExportSpelling> {
    let Extern::Func(signature) = &export.item else { return None };
    let (mut params, mut results) = (Vec::new(), Vec::new());
    let is_indirect = matches!(signature.result.shape, Shape::Indirect { .. });
    flatten(&signature.result.shape, if is_indirect { &mut params } else { &mut results });
    signature.params.iter().for_each(|param| flatten(&param.ty.shape, &mut params));
    Some(ExportSpelling { name: export.name.clone(), params, results })
}

/// Appends a spelling for each WebAssembly value of a type.
fn flatten(shape: &Shape, values: &mut Vec<Spelling>) {
    match shape {
        Shape::Int(IntType::I32 | IntType::I64) | Shape::F32 | Shape::F64 | Shape::V128 | Shape::Reference { .. } => {
            values.push(Spelling::Plain);
        }
        Shape::Int(ty) => values.push(Spelling::Int(*ty)),
        Shape::Bool => values.push(Spelling::Bool),
        Shape::Enum { repr, members } => values.push(Spelling::Enum(*repr, members.clone())),
        Shape::Pointer | Shape::Indirect { .. } => values.push(ADDRESS),
        Shape::Slice { .. } => values.extend([ADDRESS, ADDRESS]),
        Shape::Tuple(elements) => elements.iter().for_each(|element| flatten(&element.shape, values)),
        Shape::Record(fields) => fields.iter().for_each(|field| flatten(&field.ty.shape, values)),
        Shape::FixedArray { element, len } => (0..*len).for_each(|_| flatten(&element.shape, values)),
        Shape::Array { element, mutable: false, .. } if element.shape == Shape::Int(IntType::U8) => {
            values.push(Spelling::Text);
        }
        Shape::Array { element, .. } => flatten(&element.shape, values),
    }
}
