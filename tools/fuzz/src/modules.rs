//! Runs `wasm-smith` modules before and after the compiler, which must keep every result, trap and effect.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use arbitrary::Unstructured;
use fastrand::Rng;
use reed_conformance::Suite;
use reed_run::EngineOptions;
use reedc_core::{Compiler, Input, Options};
use wasmtime::{
    Engine, Extern, Instance, Module, Store, StoreLimits, StoreLimitsBuilder, ThrownException, Trap, Val, ValType,
};

use crate::Finding;

/// The rounds of loops and the calls after which a generated module traps.
const FUEL: u32 = 200;
/// The ticks of the engine's clock, some seconds' worth, after which a module that has lost that trap is stopped.
const TICKS: u64 = 500;
const MAX_MEMORY_BYTES: usize = 16 << 20;
const CALLS_PER_FUNCTION: u64 = 3;

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let options = EngineOptions { interruptible: true, optimize: false, ..EngineOptions::default() };
    reed_run::Engine::new(&options).expect("the engine supports this machine").wasmtime().clone()
});

/// Checks the module of this seed.
pub fn check(suite: &Suite, seed: u64) -> Result<(), Finding> {
    let Some(wasm) = generate(seed) else { return Ok(()) };
    compare(suite, &wasm).map_err(|description| Finding { extension: "wasm", contents: wasm, description })
}

/// A module that imports nothing, exports everything, ends, and behaves the same on every run.
pub fn generate(seed: u64) -> Option<Vec<u8>> {
    let mut rng = Rng::with_seed(seed);
    let (references, disallow_traps) = (rng.u8(..3) > 0, rng.bool());
    let config = wasm_smith::Config {
        canonicalize_nans: true,
        relaxed_simd_enabled: false,
        threads_enabled: false,
        export_everything: true,
        limit_arrays_in_const_exprs: true,
        disallow_traps,
        reference_types_enabled: references,
        gc_enabled: references && !disallow_traps && rng.bool(),
        exceptions_enabled: references && rng.bool(),
        simd_enabled: rng.u8(..3) == 0,
        memory64_enabled: rng.u8(..4) == 0,
        allow_floats: rng.bool(),
        allow_start_export: rng.u8(..8) == 0,
        max_imports: 0,
        min_types: 3,
        max_types: 12,
        min_funcs: 2,
        max_funcs: 8,
        max_globals: 8,
        max_tags: 3,
        min_memories: 1,
        max_memories: 2,
        max_tables: 2,
        max_data_segments: rng.usize(..3),
        max_element_segments: rng.usize(..3),
        max_elements: 6,
        max_instructions: 400,
        max_memory32_bytes: 1 << 17,
        max_memory64_bytes: 1 << 17,
        memory_max_size_required: true,
        max_table_elements: 30,
        table_max_size_required: true,
        ..wasm_smith::Config::default()
    };
    let mut entropy = vec![0; 1 << 14];
    rng.fill(&mut entropy);
    let mut module = wasm_smith::Module::new(config, &mut Unstructured::new(&entropy)).ok()?;
    module.ensure_termination(FUEL).ok()?;
    Some(module.to_bytes())
}

/// Compares a module that imports nothing with what each built-in backend makes of it in each mode. Other backends
/// may reorder traps. A module that meets a limit of the engine, which the compiler may avoid, is not compared.
pub fn compare(suite: &Suite, wasm: &[u8]) -> Result<(), String> {
    let before = Module::new(&ENGINE, wasm).ok().and_then(|module| observe(&module));
    let backends = || suite.backends.iter().filter(|backend| reedc_core::built_in_backend(backend.name()).is_some());
    for (mode, backend) in suite.modes.iter().flat_map(|&mode| backends().map(move |backend| (mode, backend))) {
        let failed = |fault: &dyn std::fmt::Display| format!("fails on {} {mode}\n{fault:#}", backend.name());
        let options = Options { mode, ..suite.options.clone() };
        let compiled = Compiler::new(&options).with_backend(backend.clone()).compile(Input::Wasm(wasm.to_vec()));
        let compiled = compiled.map_err(|report| failed(&report))?;
        let Some(before) = &before else { continue };
        let module = Module::new(&ENGINE, &compiled.bytes).map_err(|error| failed(&error))?;
        let after = observe(&module).ok_or_else(|| failed(&"it now meets a limit of the engine"))?;
        let differs = |&index: &usize| before.get(index) != after.get(index);
        if let Some(index) = (0..before.len().max(after.len())).find(differs) {
            let [before, after] = [before, &after].map(|lines| lines.get(index).map_or("nothing", String::as_str));
            return Err(failed(&format!("it behaves differently\n  before: {before}\n  after:  {after}")));
        }
    }
    Ok(())
}

/// A line for how each call ends, and for each export after it. Each call has a new instance, with all its fuel.
fn observe(module: &Module) -> Option<Vec<String>> {
    let mut functions: Vec<_> =
        module.exports().filter_map(|export| Some((export.name(), export.ty().func()?.clone()))).collect();
    functions.sort_by_key(|&(name, _)| name);
    let mut lines = Vec::new();
    for ((name, ty), round) in
        functions.iter().flat_map(|function| (0..CALLS_PER_FUNCTION).map(move |round| (function, round)))
    {
        let mut rng = Rng::with_seed(round);
        let Some(args) = ty.params().map(|ty| argument(&ty, &mut rng)).collect::<Option<Vec<_>>>() else { continue };
        let mut store = Store::new(&ENGINE, StoreLimitsBuilder::new().memory_size(MAX_MEMORY_BYTES).build());
        store.limiter(|limits| limits);
        store.set_epoch_deadline(TICKS);
        let instance = match Instance::new(&mut store, module, &[]) {
            Ok(instance) => instance,
            Err(error) => return Some(vec![format!("instantiation: {}", ending(&error)?)]),
        };
        let mut results = vec![Val::I32(0); ty.results().len()];
        let ending = match instance.get_func(&mut store, name)?.call(&mut store, &args, &mut results) {
            Ok(()) => results.iter().map(|result| spell(&mut store, result, 2)).collect::<Vec<_>>().join(", "),
            Err(error) => ending(&error)?,
        };
        lines.push(format!("{name:?} in round {round}: {ending}"));
        let mut exports: Vec<_> =
            instance.exports(&mut store).map(|export| (export.name().to_owned(), export.into_extern())).collect();
        exports.sort_by(|a, b| a.0.cmp(&b.0));
        lines.extend(
            exports.iter().map(|(export, item)| {
                format!("{export:?} after {name:?} in round {round}: {}", state(&mut store, item))
            }),
        );
    }
    Some(lines)
}

fn argument(ty: &ValType, rng: &mut Rng) -> Option<Val> {
    let number = rng.i64(..) >> rng.choice([0, 32, 56, 60, 63])?;
    match ty {
        ValType::I32 => Some((number as i32).into()),
        ValType::I64 => Some(number.into()),
        ValType::F32 => Some((number as f32 / 4.0).into()),
        ValType::F64 => Some((number as f64 / 4.0).into()),
        ValType::V128 => Some(rng.u128(..).into()),
        ValType::Ref(_) => Val::default_for_ty(ty),
    }
}

fn ending(error: &wasmtime::Error) -> Option<String> {
    match error.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow | Trap::AllocationTooLarge | Trap::Interrupt) => None,
        Some(trap) => Some(trap.to_string()),
        None => error.is::<ThrownException>().then(|| "an exception".to_owned()),
    }
}

fn state(store: &mut Store<StoreLimits>, item: &Extern) -> String {
    match item {
        Extern::Global(global) => {
            let value = global.get(&mut *store);
            spell(store, &value, 2)
        }
        Extern::Memory(memory) => {
            let mut hasher = DefaultHasher::new();
            memory.data(&*store).hash(&mut hasher);
            format!("{} pages with hash {:x}", memory.size(&*store), hasher.finish())
        }
        Extern::Table(table) => {
            let elements: Vec<Val> =
                (0..table.size(&*store)).filter_map(|index| Some(table.get(&mut *store, index)?.into())).collect();
            elements.iter().map(|element| spell(store, element, 0)).collect::<Vec<_>>().join(", ")
        }
        _ => String::new(),
    }
}

/// A value, with the contents of objects down to `depth`.
fn spell(store: &mut Store<StoreLimits>, value: &Val, depth: u32) -> String {
    match value {
        Val::AnyRef(Some(object)) => {
            if let Ok(Some(small)) = object.as_i31(&*store) {
                return format!("{small:?}");
            }
            let parts: Vec<Val> = match (object.as_struct(&*store), object.as_array(&*store)) {
                (Ok(Some(object)), _) if depth > 0 => object.fields(&mut *store).into_iter().flatten().collect(),
                (_, Ok(Some(array))) if depth > 0 => array.elems(&mut *store).into_iter().flatten().take(16).collect(),
                _ => Vec::new(),
            };
            format!("{{{}}}", parts.iter().map(|part| spell(store, part, depth - 1)).collect::<Vec<_>>().join(", "))
        }
        Val::FuncRef(Some(_)) | Val::ExternRef(Some(_)) | Val::ExnRef(Some(_)) => "a reference".to_owned(),
        other => format!("{other:?}"),
    }
}
