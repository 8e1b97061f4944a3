//! Seeded random modules, whole and damaged.

use arbitrary::Unstructured;
use fastrand::Rng;
use reed_mir::text;
use reed_mir::verify::{Level, verify};

fn module(rng: &mut Rng) -> Vec<u8> {
    let config = wasm_smith::Config {
        min_funcs: 1,
        min_types: 1,
        max_memories: 3,
        max_tables: 3,
        wide_arithmetic_enabled: false,
        ..Default::default()
    };
    let mut entropy = vec![0; rng.usize(500..6000)];
    rng.fill(&mut entropy);
    wasm_smith::Module::new(config, &mut Unstructured::new(&entropy)).unwrap().to_bytes()
}

#[test]
fn valid_modules_become_valid_mir_that_reads_back() {
    for seed in 0..400 {
        let lifted =
            reed_lift::lift(&module(&mut Rng::with_seed(seed))).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let printed = text::print(&lifted.module);
        assert_eq!(verify(&lifted.module, Level::Valid), Ok(()), "seed {seed}");
        let read = text::parse_str(&printed).unwrap_or_else(|errors| panic!("seed {seed}: {errors}"));
        assert!(text::print(&read) == printed, "seed {seed}");
    }
}

#[test]
fn damaged_modules_are_lifted_only_if_they_are_valid() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let mut bytes = module(rng);
        let at = rng.usize(..bytes.len());
        if rng.u8(..8) == 0 {
            bytes.truncate(at)
        } else {
            bytes[at] = rng.u8(..)
        }
        let valid =
            wasmparser::Validator::new_with_features(wasmparser::WasmFeatures::WASM3).validate_all(&bytes).is_ok();
        let verified = reed_lift::lift(&bytes).ok().map(|lifted| verify(&lifted.module, Level::Valid));
        assert_eq!(verified, valid.then_some(Ok(())), "seed {seed}");
    }
}
