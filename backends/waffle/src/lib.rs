//! The `waffle` backend.
//!
//! Every body goes through waffle's IR, optimiser and code generator. What waffle lacks (GC, exceptions, tail calls,
//! atomics, 64-bit offsets, branch hints, source positions) travels as placeholder calls, which are replaced in its
//! output. A last step spares that output its needless copies and branches. The module around the bodies is assembled by [`reed_encoder`].

mod expand;
mod funnel;
mod lower;
mod operator;
mod placeholder;
mod tidy;
mod tokens;
mod variables;

use lower::Lowered;
use reed_encoder::{Listing, Unit, Webs};
use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Body, Function, Goal, Module};

/// Waffle's optimiser recurses on the dominator tree. For a higher one than this it gets a stack of its own.
const MAX_DEPTH_IN_PLACE: usize = 256;
const STACK_BYTES_PER_LEVEL: usize = 2 << 10;
const BASE_STACK_BYTES: usize = 1 << 20;

/// The backend that sends every function through waffle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Waffle;

impl Backend for Waffle {
    fn name(&self) -> &str {
        "waffle"
    }

    fn emit(&self, module: &Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        reed_encoder::assemble(module, options, compile)
    }
}

/// The tables that are reused from one function to the next.
#[derive(Default)]
struct Buffers {
    placeholders: placeholder::Placeholders,
    lowering: lower::Buffers,
    tokens: tokens::Tokens,
    webs: Webs,
}

fn compile(
    unit: &Unit,
    func: &Function,
    body: &Body,
    listing: &mut Listing,
    Buffers { placeholders, lowering, tokens, webs }: &mut Buffers,
) -> Result<(), BackendError> {
    let failed =
        |cause: &dyn std::fmt::Display| BackendError::Failed(format!("waffle failed on `{}`: {cause}", func.name));
    let mut lowered = lower::lower(unit, func, body, placeholders, lowering);
    optimise(&mut lowered).map_err(|error| failed(&error))?;
    let code = lowered.body.compile().map_err(|error| failed(&error))?.into_raw_body();
    if unit.names_locals() {
        for &(value, name) in &body.names {
            let param = body.params().iter().position(|&param| param == value);
            param.into_iter().for_each(|local| listing.name_local(local as u32, name));
        }
    }
    tokens.read(&code, &unit.module.signature(func.ty).params, placeholders).map_err(|error| failed(&error))?;
    tidy::tidy(tokens, webs, listing, unit.options.goal == Goal::Debug);
    expand::expand(unit, body, tokens, &code, listing);
    Ok(())
}

fn optimise(Lowered { body, depth, has_floats }: &mut Lowered) -> std::io::Result<()> {
    // Waffle folds floats with the host's arithmetic, whose NaNs differ between machines and from WebAssembly's.
    let options = waffle::OptOptions { cprop: !*has_floats, ..Default::default() };
    if *depth <= MAX_DEPTH_IN_PLACE || cfg!(target_family = "wasm") {
        body.optimize(&options);
        return Ok(());
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(BASE_STACK_BYTES + *depth * STACK_BYTES_PER_LEVEL);
        let outcome = thread.spawn_scoped(scope, || body.optimize(&options))?.join();
        outcome.map_err(|payload| std::panic::resume_unwind(payload))
    })
}
