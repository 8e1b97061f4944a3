//! Random reducible graphs, full of effects and traps, against an interpreter that knows nothing of the MIR.

mod build;
mod interpret;
mod program;

use crate::{BACKENDS, emit, instantiate};
use interpret::{Machine, Stop};
use program::Program;
use reed_mir::{BackendOptions, Goal};
use wasmtime::Trap;

fn check(seeds: std::ops::Range<u64>, goal: Goal) {
    let programs: Vec<_> = seeds.clone().map(Program::generate).collect();
    let module = build::module(&programs);
    for backend in BACKENDS {
        let options = BackendOptions { goal, ..Default::default() };
        let (mut store, instance) = instantiate(&emit(backend, &module, &options).bytes);
        let reset = instance.get_typed_func::<(), i32>(&mut store, "reset").unwrap();
        for (index, (program, seed)) in programs.iter().zip(seeds.clone()).enumerate() {
            let run = instance.get_typed_func::<(i32, i32), i32>(&mut store, &format!("f{index}")).unwrap();
            for args in [(0, 1), (7, -3), (1000, 22), (-5, 2), (3, 3)] {
                let actual = run.call(&mut store, args).map_err(|error| match error.downcast_ref() {
                    Some(Trap::UnreachableCodeReached) => Stop::Panic,
                    Some(Trap::IntegerDivisionByZero) => Stop::Division,
                    _ => panic!("{} on seed {seed}: {error:?}", backend.name()),
                });
                let history = reset.call(&mut store, ()).unwrap();
                assert_eq!(
                    (actual, history),
                    Machine::run(program, args),
                    "{} on seed {seed}, {args:?}",
                    backend.name()
                );
            }
        }
    }
}

#[test]
fn random_graphs_keep_their_results_effects_and_traps() {
    check(0..200, Goal::Debug);
    check(200..400, Goal::Speed);
}

#[test]
#[ignore = "needs half a minute"]
fn many_random_graphs_keep_their_results_effects_and_traps() {
    (2..30).for_each(|batch| check(batch * 200..batch * 200 + 200, Goal::Speed));
}
