//! Every fixture that runs, as an embedder would build it.

use std::sync::{Arc, Mutex};

use reed_conformance::fixture::Fixture;
use reed_conformance::{Suite, Tally, discover, in_parallel};
use reed_mir::{Artifact, Backend, BackendError, BackendOptions};
use reedc_binaryen::MergeOptions;
use reedc_core::Mode;
use wasm_encoder::Section;

use crate::*;

/// Merges the unit into an empty host, exports all that it did, and optimises the host at `-O2`.
struct Merging(Arc<dyn Backend>);

impl Backend for Merging {
    fn name(&self) -> &str {
        "merged"
    }

    fn emit(&self, module: &reed_mir::Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        let unit = Module::read_with(&self.0.emit(module, options)?.bytes, options.features).unwrap();
        let mut host = Module::with_features(options.features);
        for export in host.merge(&unit, &MergeOptions::default()).unwrap().exports {
            host.add_export(&export).unwrap();
        }
        host.optimize(OptLevel::O2).unwrap();
        let mut bytes = host.to_bytes().unwrap();
        // The runner finds the text of a `@panic` in one of these.
        for section in &module.custom_sections {
            wasm_encoder::CustomSection { name: (&section.name).into(), data: (&section.bytes).into() }
                .append_to(&mut bytes);
        }
        Ok(Artifact { bytes, sites: Vec::new() })
    }
}

#[test]
fn every_fixture_behaves_the_same_once_merged_and_optimised() {
    // A merged unit has no site table, which is what `strip` tells the runner.
    let compiler = reedc_core::Options { embedding: true, strip: true, ..Default::default() };
    let unit_backend = Options { compiler: compiler.clone(), ..Options::default() }.backend().unwrap();
    let suite = Suite::new(vec![Arc::new(Merging(unit_backend))]);
    let suite = Suite { modes: vec![Mode::Debug], options: compiler, ..suite };

    let paths = discover(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../conformance/fixtures")).unwrap();
    let runnable =
        paths.iter().filter(|path| Fixture::read(path).is_ok_and(|fixture| !fixture.header.calls.is_empty()));
    let tally = Mutex::new(Tally::default());
    in_parallel(runnable, None, |path| {
        let found = suite.check(path);
        tally.lock().unwrap().merge(found);
    });
    let tally = tally.into_inner().unwrap();
    assert!(
        tally.failures.is_empty() && tally.skipped.is_empty() && tally.passed > 400,
        "{}{tally}",
        tally.describe_failures()
    );
}
