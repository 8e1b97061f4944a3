//! Why a call did not return, worked out from the engine's error and the module's reserved exports.

use std::fmt::Display;
use std::time::Duration;

use reed_mir::PanicCode;
use reed_mir::panic::{CODE_GLOBAL, FUNCTION_PREFIX, OPERAND_GLOBALS, SITE_GLOBAL};
use reed_mir::spelling::Spelling;
use wasmtime::{FrameInfo, StoreContextMut, Tag, Trap, Val, WasmBacktrace};

use crate::engine::MAX_FRAMES;
use crate::executable::Notes;
use crate::{Failure, FailureKind, Frame, State, expose, value};

/// Why a module did not load, or a call did not return.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// Nothing ran, for this reason: the module is invalid, or an import, export or argument is wrong.
    #[error("{0}")]
    Refused(String),
    /// The program ended itself with this status.
    #[error("exit status {0}")]
    Exit(i32),
    /// Whoever read the program's output has gone.
    #[error("the output pipe is closed")]
    ClosedPipe,
    /// The program went wrong.
    #[error("{0}")]
    Failed(Failure),
}

impl Stop {
    pub(crate) fn refused(cause: impl Display) -> Stop {
        Stop::Refused(format!("{cause:#}"))
    }

    /// Explains `error`, and clears what it left in the store.
    pub(crate) fn explain(store: &mut StoreContextMut<'_, State>, error: &wasmtime::Error) -> Stop {
        if let Some(stop) = error.downcast_ref::<Stop>() {
            return stop.clone();
        }
        let notes = store.data().executable.notes.clone();
        let stack = error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames);
        let truncated = stack.len() >= MAX_FRAMES.get();
        if let Some((message, site)) = take_panic(store, &notes) {
            let frames = panic_frames(site, stack, &notes);
            return Stop::Failed(Failure { kind: FailureKind::Panic, message, frames, truncated });
        }
        let (kind, message) = if let Some(exception) = take_exception(store, &notes) {
            (FailureKind::Exception, exception)
        } else if let Some(Timeout(limit)) = error.downcast_ref() {
            (FailureKind::Timeout, format!("still running after {limit:?}"))
        } else if error.is::<wasmtime::GcHeapOutOfMemory<()>>() {
            (FailureKind::Trap, "out of memory".to_owned())
        } else if let Some(trap) = error.downcast_ref::<Trap>() {
            (FailureKind::Trap, trap.to_string().replacen("wasm trap: ", "", 1))
        } else {
            (FailureKind::Trap, error.root_cause().to_string())
        };
        let cause = if store.data().limit.reached { " (the memory limit was reached)" } else { "" };
        Stop::Failed(Failure { kind, message: message + cause, frames: trap_frames(stack, &notes), truncated })
    }
}

/// The error that stops a call which has run for this long.
#[derive(Debug, thiserror::Error)]
#[error("timeout")]
pub(crate) struct Timeout(pub Duration);

/// The message and site of the panic that has just happened, if one has.
fn take_panic(store: &mut StoreContextMut<'_, State>, notes: &Notes) -> Option<(String, Option<u32>)> {
    let code = PanicCode::decode(State::global(store, CODE_GLOBAL)?.i32()?)?;
    State::set_global(store, CODE_GLOBAL, Val::I32(0));
    let operands = OPERAND_GLOBALS.map(|name| State::global(store, name).and_then(|value| value.i64()).unwrap_or(0));
    let site = State::global(store, SITE_GLOBAL).and_then(|site| site.i32());
    Some((code.message(operands, &notes.messages), site.map(i32::cast_unsigned)))
}

/// The exception that has just left the module, written as a `throw` would write it.
fn take_exception(store: &mut StoreContextMut<'_, State>, notes: &Notes) -> Option<String> {
    let exception = store.take_pending_exception()?;
    let (tag, instance) = (exception.tag(&mut *store).ok()?, store.data().instance?);
    let known = (0..).zip(&notes.tag_names).find(|&(index, _)| {
        instance.get_tag(&mut *store, &expose::tag(index)).is_some_and(|known| Tag::eq(&known, &tag, &*store))
    });
    let payload: Vec<Val> = exception.fields(&mut *store).ok()?.collect();
    let payload: Vec<String> = payload.iter().map(|field| value::format(store, field, &Spelling::Plain)).collect();
    Some(format!("{}({})", known.map_or("tag", |(_, name)| name), payload.join(", ")))
}

/// The failed check, then its callers. The site stands for the engine's frames up to that of the check's function.
fn panic_frames(site: Option<u32>, stack: &[FrameInfo], notes: &Notes) -> Vec<Frame> {
    let is_helper = |frame: &&FrameInfo| frame.func_name().is_some_and(|name| name.starts_with(FUNCTION_PREFIX));
    let helpers = stack.iter().take_while(is_helper).count();
    let (Some(table), Some(site)) = (&notes.sites, site) else {
        return stack[helpers..].iter().filter(|frame| frame.func_name().is_some()).map(unplaced).collect();
    };
    let callers = stack.iter().skip(helpers + 1).flat_map(|frame| placed(frame, notes));
    table.panic_frames(site).into_iter().map(Frame::from).chain(callers).collect()
}

/// Where a site table is, a caller that it does not place is the compiler's own.
fn trap_frames(stack: &[FrameInfo], notes: &Notes) -> Vec<Frame> {
    let frames = stack.iter().enumerate().flat_map(|(depth, frame)| match placed(frame, notes) {
        frames if frames.is_empty() && (depth == 0 || notes.sites.is_none()) => vec![unplaced(frame)],
        frames => frames,
    });
    frames.collect()
}

fn placed(frame: &FrameInfo, notes: &Notes) -> Vec<Frame> {
    let offset = frame.module_offset().and_then(|offset| u32::try_from(offset as isize - notes.shift).ok());
    let frames = notes.sites.as_ref().zip(offset).map(|(table, offset)| table.code_frames(offset));
    frames.into_iter().flatten().map(Frame::from).collect()
}

fn unplaced(frame: &FrameInfo) -> Frame {
    let function = frame.func_name().map_or_else(|| format!("function {}", frame.func_index()), str::to_owned);
    Frame { function, location: None }
}
