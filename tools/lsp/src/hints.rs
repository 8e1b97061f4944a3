//! Inlay hints on the safety checks that a `release-safe` build keeps.

use std::sync::Arc;

use lsp_types::{InlayHint, InlayHintLabel, InlayHintParams, InlayHintTooltip, Position};
use reed_diag::{LineColumn, SourceFile};
use reedc_core::mir::PanicKind;
use reedc_core::{Input, Language, Mode};

use crate::workspace::{Files, Workspace};
use crate::{Answer, convert};

pub(crate) struct KeptCheck {
    position: Position,
    kind: PanicKind,
}

pub(crate) fn kept_checks(workspace: &mut Workspace, params: InlayHintParams) -> Answer<Vec<InlayHint>> {
    let (file, files) = (workspace.file(&params.text_document.uri)?, workspace.files());
    let checks = workspace.kept_checks.entry(file.path().into()).or_insert_with(|| find(&files, &file));
    let visible = checks.iter().filter(|check| (params.range.start..=params.range.end).contains(&check.position));
    Ok(Some(visible.filter_map(hint).collect()))
}

/// The kept checks of the root file, or none while the program has errors.
fn find(files: &Files, root: &Arc<SourceFile>) -> Vec<KeptCheck> {
    let checked = files.compile(root, Mode::ReleaseSafe, |compiler, _| {
        compiler.checks(compiler.lower(Input::Text(Language::Reed, Arc::clone(root)))?)
    });
    let Ok((program, outcomes)) = checked else { return Vec::new() };
    let kept = outcomes.into_iter().filter(|outcome| outcome.removed.is_none()).map(|outcome| outcome.check);
    let here = kept.filter(|check| program.shown_path(&check.place.file) == root.path());
    here.map(|check| {
        let offset = root.offset(LineColumn { line: check.place.line, column: check.place.column });
        KeptCheck { position: convert::position(root, offset), kind: check.kind }
    })
    .collect()
}

fn hint(check: &KeptCheck) -> Option<InlayHint> {
    let label = match check.kind {
        PanicKind::IntegerOverflow => "overflow",
        PanicKind::DivisionByZero => "zero",
        PanicKind::ShiftOutOfRange => "shift",
        PanicKind::CastOutOfRange => "range",
        PanicKind::IndexOutOfBounds | PanicKind::SliceOutOfBounds => "bounds",
        PanicKind::NullReference => "null",
        PanicKind::InvalidCast => "type",
        // The source shows these itself.
        PanicKind::AssertionFailed | PanicKind::Unreachable | PanicKind::StackOverflow | PanicKind::Explicit => {
            return None;
        }
    };
    let panic = check.kind.template().split(':').next()?;
    Some(InlayHint {
        position: check.position,
        label: InlayHintLabel::String(format!("{label}?")),
        tooltip: Some(InlayHintTooltip::String(format!("A release-safe build checks here for: {panic}"))),
        kind: None,
        text_edits: None,
        padding_left: None,
        padding_right: None,
        data: None,
    })
}
