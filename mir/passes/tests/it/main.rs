//! Tests of the passes on MIR text. The conformance fixtures and the fuzzer run their output on an engine.

mod interpreter;
mod proofs;
mod rewrites;

use reed_mir::verify::{Level, verify};
use reed_mir::{Context, Goal, Module, Pass, text};
use reed_passes::{Observer, Pipeline};

struct Verifier;

impl Observer for Verifier {
    fn after(&mut self, pass: &dyn Pass, module: &Module) -> bool {
        if let Err(errors) = verify(module, if pass.name() == "legalize" { Level::Legal } else { Level::Valid }) {
            panic!("after {}: {}\n{}", pass.name(), errors[0], text::print(module));
        }
        true
    }
}

fn parse(source: &str) -> Module {
    text::parse_str(source).unwrap_or_else(|errors| panic!("{errors}"))
}

/// Runs the passes, verifying the module after each.
fn run(module: &Module, passes: &str) -> (Module, Context) {
    let (mut module, context) =
        (module.clone(), Context { goal: Goal::Speed, log_removals: true, ..Context::default() });
    let pipeline = Pipeline::named(&passes.split_whitespace().collect::<Vec<_>>()).expect("known passes");
    pipeline.run(&mut module, &context, &mut Verifier);
    (module, context)
}
