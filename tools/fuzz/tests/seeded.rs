//! A short run of each fuzzer, and proof that each can find something.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use reed_conformance::{Suite, discover, in_parallel};
use reed_fuzz::parsers::Corpus;
use reed_fuzz::{Finding, Program, modules, programs};
use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Module};
use reedc_core::{Mode, Options};

fn suite() -> Suite {
    Suite { options: Options { verify_ir: true, ..Options::default() }, ..Suite::new(reedc_core::built_in_backends()) }
}

fn finds_nothing(seeds: Range<u64>, check: impl Fn(u64) -> Result<(), Finding> + Sync) {
    let findings = Mutex::new(String::new());
    in_parallel(seeds, None, |seed| {
        if let Err(finding) = check(seed) {
            *findings.lock().unwrap() += &format!("seed {seed}: {}\n", finding.description);
        }
    });
    let findings = findings.into_inner().unwrap();
    assert!(findings.is_empty(), "{findings}");
}

#[test]
fn generated_programs_give_their_results() {
    finds_nothing(0..24, |seed| programs::check(&suite(), seed, false));
}

#[test]
fn generated_modules_keep_their_behaviour() {
    finds_nothing(0..60, |seed| modules::check(&suite(), seed));
}

#[test]
fn damaged_inputs_get_diagnostics() {
    let fixtures = discover(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../conformance/fixtures")).unwrap();
    let corpus = Corpus::new(fixtures.iter().step_by(3).map(PathBuf::as_path)).unwrap();
    finds_nothing(0..1500, |seed| corpus.check(seed));
}

#[test]
fn programs_are_repeatable_and_end_in_every_way() {
    let text: String = (0..200).map(|seed| Program::generate(seed).fixture()).collect();
    assert!(text.starts_with(&Program::generate(0).fixture()));
    for ending in
        ["Is(", "index out of bounds", "slice out of bounds", "integer overflow", "cast out of range", "Exception"]
    {
        assert!(text.contains(ending), "no call ends in {ending}");
    }
}

/// The encoder, with one instruction in place of another.
struct Swapping(&'static str, &'static str);

impl Backend for Swapping {
    fn name(&self) -> &str {
        "encoder"
    }

    fn emit(&self, module: &Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        let right = reedc_core::built_in_backend("encoder").unwrap().emit(module, options)?;
        let text = wasmprinter::print_bytes(&right.bytes).unwrap().replace(self.0, self.1);
        Ok(Artifact { bytes: wat::parse_str(text).unwrap(), sites: Vec::new() })
    }
}

fn wrong_suite(from: &'static str, to: &'static str) -> Suite {
    Suite { backends: vec![Arc::new(Swapping(from, to))], modes: vec![Mode::ReleaseSmall], ..suite() }
}

#[test]
fn a_miscompiled_program_is_found_and_shrunk() {
    let wrong = wrong_suite("i32.xor", "i32.or");
    let (seed, finding) = (0..100).find_map(|seed| Some((seed, programs::check(&wrong, seed, true).err()?))).unwrap();
    assert!(finding.description.contains("expected:"), "{}", finding.description);
    assert!(finding.contents.len() * 4 < Program::generate(seed).fixture().len());
}

#[test]
fn a_miscompiled_module_is_found() {
    let wrong = wrong_suite("i64.xor", "i64.and");
    let finding = (0..300).find_map(|seed| modules::check(&wrong, seed).err()).unwrap();
    assert!(finding.description.contains("behaves differently"), "{}", finding.description);
}
