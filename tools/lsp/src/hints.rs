//! Inlay hints on the safety checks that a `release-safe` build keeps.
//!
//! That build takes several times as long as a check, so it has a thread of its own, and nothing else waits for it.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, mpsc};

use lsp_server::{ErrorCode, RequestId, Response};
use lsp_types::{InlayHint, InlayHintLabel, InlayHintParams, InlayHintTooltip, Position, Range};
use reed_diag::{LineColumn, SourceFile};
use reedc_core::mir::PanicKind;
use reedc_core::{Input, Language, Mode};

use crate::convert;
use crate::workspace::{Files, Workspace};

/// The way to the thread, which ends once this is dropped.
pub(crate) struct Hints(mpsc::Sender<Job>);

struct Job {
    id: RequestId,
    range: Range,
    file: Arc<SourceFile>,
    files: Files,
    revision: u64,
}

struct KeptCheck {
    position: Position,
    kind: PanicKind,
}

impl Hints {
    pub(crate) fn start(reply: impl Fn(Response) + Send + 'static) -> io::Result<Hints> {
        let (jobs, incoming) = mpsc::channel();
        std::thread::Builder::new().name("hints".into()).spawn(move || work(&incoming, reply))?;
        Ok(Hints(jobs))
    }

    /// Has the thread answer a request.
    pub(crate) fn ask(&self, workspace: &Workspace, id: RequestId, params: InlayHintParams) -> Result<(), String> {
        let (file, files) = (workspace.file(&params.text_document.uri)?, workspace.files());
        let job = Job { id, range: params.range, file, files, revision: workspace.revision };
        self.0.send(job).map_err(|_| "the thread that finds hints has crashed".into())
    }
}

fn work(incoming: &mpsc::Receiver<Job>, reply: impl Fn(Response)) {
    let (mut waiting, mut found, mut revision) = (VecDeque::new(), HashMap::new(), 0);
    while let Some(job) = waiting.pop_front().or_else(|| incoming.recv().ok()) {
        waiting.extend(incoming.try_iter());
        if waiting.iter().any(|later: &Job| later.revision > job.revision && later.file.path() == job.file.path()) {
            reply(Response::new_err(job.id, ErrorCode::ContentModified as i32, "the text has changed".into()));
            continue;
        }
        if std::mem::replace(&mut revision, job.revision) != job.revision {
            found.clear();
        }
        let checks = found.entry(job.file.path().to_owned()).or_insert_with(|| find(&job.files, &job.file));
        let visible = checks.iter().filter(|check| (job.range.start..=job.range.end).contains(&check.position));
        reply(Response::new_ok(job.id, visible.filter_map(hint).collect::<Vec<_>>()));
    }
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
