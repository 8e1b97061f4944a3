//! Reports where the source needs a WebAssembly feature that is disabled.

use reed_diag::{Diagnostic, LineColumn, Span};
use reed_mir::{Feature, Op, Position, Type};

use crate::check::Definition;
use crate::codes;
use crate::program::ids::Defined;
use crate::program::{Decl, Program};
use crate::schedule::{Definitions, Need};

/// The features that no other instructions can stand in for.
const ESSENTIAL: [Feature; 8] = [
    Feature::Gc,
    Feature::FunctionReferences,
    Feature::ReferenceTypes,
    Feature::Exceptions,
    Feature::Simd,
    Feature::RelaxedSimd,
    Feature::Threads,
    Feature::TailCall,
];

/// Reports the first use of each disabled feature.
pub(super) fn check(p: &Program, decls: &[Decl], definitions: &Definitions, diagnostics: &mut Vec<Diagnostic>) {
    let disabled: Vec<Feature> = ESSENTIAL.into_iter().filter(|&feature| !p.options.features.has(feature)).collect();
    let mut unreported = disabled.clone();
    for &decl in decls.iter().filter(|_| !disabled.is_empty()) {
        let (item, Some(defined)) = (p.item_of(decl), &definitions[decl.0 as usize]) else { continue };
        let mut uses: Vec<(Feature, Position)> = Vec::new();
        let of_type = |ty: Type| (ty == Type::V128).then_some(Feature::Simd);
        match &defined.definition {
            Definition::Function(function) => function.body.iter().for_each(|body| {
                body.for_each_live(|value| {
                    let (op, position): (Op, _) = (body.op(value), body.position(value));
                    uses.extend(
                        [op.info().feature]
                            .into_iter()
                            .chain(of_type(body.ty(value)))
                            .map(|feature| (feature, position)),
                    );
                });
            }),
            Definition::Global(global) => uses.extend(of_type(global.ty).map(|feature| (feature, Position::NONE))),
            Definition::Tag(_) => uses.push((Feature::Exceptions, Position::NONE)),
            _ => {}
        }
        let is_gc = |need: &Need| matches!(*need, Need::Type(ty) if !matches!(Defined::of(ty), Defined::Func(_)));
        uses.extend(defined.needs.iter().any(is_gc).then_some((Feature::Gc, Position::NONE)));
        unreported.retain(|&feature| {
            let positions = || uses.iter().filter(|(used, _)| *used == feature).map(|&(_, position)| position);
            let Some(position) = positions().find(|position| position.is_known()).or_else(|| positions().next()) else {
                return true;
            };
            let offset = || item.tree.source().offset(LineColumn { line: position.line, column: position.column });
            let span = if position.is_known() { Span::new(item.tree.file(), offset(), offset()) } else { item.span() };
            let message = format!("this needs the WebAssembly feature `{}`, which is disabled", feature.name());
            diagnostics.push(Diagnostic::error(codes::FEATURE, message).at(span));
            false
        });
    }
}
