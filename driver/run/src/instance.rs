//! A running module.

use std::time::{Duration, Instant};

use reed_diag::did_you_mean;
use reed_mir::names::WASI;
use reed_mir::panic::{FLUSH_FUNCTION, QUIET_GLOBAL, STACK_BASE_GLOBAL};
use reed_mir::spelling::Spelling;
use wasmtime::{
    AsContextMut, Caller, Extern, ExternType, Func, Linker, Memory, MemoryType, MemoryTypeBuilder, RootScope,
    SharedMemory, Store, StoreContextMut, UpdateDeadline, Val,
};
use wasmtime_wasi::p1::{self, WasiP1Ctx};

use crate::limit::MemoryLimit;
use crate::stop::Timeout;
use crate::stream::Stream;
use crate::{Executable, MAIN, Sandbox, Stop, expose, value};

/// The export that a WASI library wants called first.
const INITIALIZE: &str = "_initialize";
/// The most exports that a message lists.
const MAX_LISTED: usize = 12;

/// The data of an instance's store.
pub struct State {
    pub(crate) executable: Executable,
    pub(crate) instance: Option<wasmtime::Instance>,
    pub(crate) limit: MemoryLimit,
    wasi: WasiP1Ctx,
    timeout: Option<Duration>,
    /// When the host's current call began.
    began: Instant,
}

/// An instance of a module, with WASI and any memory that it imports.
pub struct Instance {
    store: Store<State>,
    instance: wasmtime::Instance,
    output: [Stream; 2],
    started: bool,
}

impl Instance {
    /// Instantiates a module. Its start function runs as part of the first call, so that it can fail like any other.
    pub fn new(executable: &Executable, sandbox: &Sandbox) -> Result<Instance, Stop> {
        Instance::with_imports(executable, sandbox, |_, _| Ok(()))
    }

    /// Like [`new`](Self::new), with the imports that `define` adds. Those that call the module use [`call_back`].
    pub fn with_imports(
        executable: &Executable,
        sandbox: &Sandbox,
        define: impl FnOnce(&mut Linker<State>, &mut Store<State>) -> wasmtime::Result<()>,
    ) -> Result<Instance, Stop> {
        let (wasi, output) = sandbox.wasi()?;
        let (limit, timeout, began) = (MemoryLimit::new(sandbox.max_memory), sandbox.timeout, Instant::now());
        let state = State { executable: executable.clone(), instance: None, limit, wasi, timeout, began };
        let mut store = Store::new(executable.module.engine(), state);
        store.limiter(|state| &mut state.limit);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| match store.data().timeout {
            Some(limit) if store.data().began.elapsed() >= limit => Err(Timeout(limit).into()),
            _ => Ok(UpdateDeadline::Continue(1)),
        });
        let instance =
            instantiate(&executable.module, &mut store, define).map_err(|error| match sandbox.max_memory {
                Some(limit) if store.data().limit.reached => {
                    Stop::Refused(format!("the module starts with more memory than the limit of {limit} bytes"))
                }
                _ if error.is::<wasmtime::Trap>() => Stop::explain(&mut store.as_context_mut(), &error),
                _ => Stop::refused(error),
            })?;
        store.data_mut().instance = Some(instance);
        State::set_global(&mut store.as_context_mut(), QUIET_GLOBAL, Val::I32(1));
        Ok(Instance { store, instance, output, started: false })
    }

    /// Runs the start function and then a WASI library's `_initialize`, unless that has been done.
    pub fn start(&mut self) -> Result<(), Stop> {
        if !std::mem::replace(&mut self.started, true) {
            for name in [expose::START, INITIALIZE] {
                if let Some(func) = self.instance.get_func(&mut self.store, name) {
                    enter(&mut self.store.as_context_mut(), func, &[])?;
                }
            }
        }
        Ok(())
    }

    /// Calls an export. `main` stands for [`MAIN`] unless it is exported itself.
    pub fn call(&mut self, name: &str, args: &[Val]) -> Result<Vec<Val>, Stop> {
        let func = State::function(&mut self.store.as_context_mut(), name)?;
        self.start()?;
        enter(&mut self.store.as_context_mut(), func, args)
    }

    /// Like [`call`](Self::call), with arguments and results as Reed spells them.
    pub fn invoke(&mut self, name: &str, args: &[impl AsRef<str>]) -> Result<Vec<String>, Stop> {
        let func = State::function(&mut self.store.as_context_mut(), name)?;
        let ty = func.ty(&self.store);
        if ty.params().len() != args.len() {
            let (wanted, given) = (ty.params().len(), args.len());
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(Stop::Refused(format!("`{name}` takes {wanted} argument{plural}, not {given}")));
        }
        self.start()?;
        let spellings = self.store.data().executable.spellings.clone();
        let export = spellings.iter().find(|export| export.name == name);
        let (params, results) = export.map_or((&[][..], &[][..]), |export| (&export.params, &export.results));
        let mut scope = RootScope::new(&mut self.store);
        let store = &mut scope.as_context_mut();
        let args = (1..).zip(args).zip(ty.params()).zip(or_plain(params)).map(|(((number, text), ty), spelling)| {
            let text = text.as_ref();
            let refusal = |expected| format!("argument {number} of `{name}` is `{text}`, but must be {expected}");
            value::parse(store, text, &ty, spelling).map_err(refusal).map_err(Stop::Refused)
        });
        let args = args.collect::<Result<Vec<_>, _>>()?;
        let values = enter(store, func, &args)?;
        Ok(values
            .iter()
            .zip(or_plain(results))
            .map(|(value, spelling)| value::format(store, value, spelling))
            .collect())
    }

    /// What it has written to a [captured](crate::Stdio::Capture) standard output since the last time.
    pub fn take_stdout(&mut self) -> Vec<u8> {
        self.output[0].take()
    }

    /// What it has written to a [captured](crate::Stdio::Capture) standard error since the last time.
    pub fn take_stderr(&mut self) -> Vec<u8> {
        self.output[1].take()
    }

    /// The instance itself and its store, for reaching memories, globals and tables.
    pub fn wasmtime(&mut self) -> (wasmtime::Instance, &mut Store<State>) {
        (self.instance, &mut self.store)
    }
}

/// Calls an export from inside an import. The import may go on after a failure, or pass it on with `?`.
pub fn call_back(caller: &mut Caller<'_, State>, name: &str, args: &[Val]) -> Result<Vec<Val>, Stop> {
    let store = &mut caller.as_context_mut();
    let func = State::function(store, name)?;
    call_keeping_stack(store, func, args)
}

/// Makes a call from outside the module, and then has it write out what it has buffered.
fn enter(store: &mut StoreContextMut<'_, State>, func: Func, args: &[Val]) -> Result<Vec<Val>, Stop> {
    let timed = |store: &mut StoreContextMut<'_, State>, func, args: &[Val]| {
        (store.data_mut().began, store.data_mut().limit.reached) = (Instant::now(), false);
        call_keeping_stack(store, func, args)
    };
    let result = timed(store, func, args);
    match (&result, store.data().instance.and_then(|instance| instance.get_func(&mut *store, FLUSH_FUNCTION))) {
        (Ok(_), Some(flush)) => timed(store, flush, &[]).and(result),
        (Err(Stop::Failed(_)), Some(flush)) => result.and(timed(store, flush, &[])),
        _ => result,
    }
}

/// A trap runs no code, so one that crosses an import leaves the stack base where the module lowered it for that call.
fn call_keeping_stack(store: &mut StoreContextMut<'_, State>, func: Func, args: &[Val]) -> Result<Vec<Val>, Stop> {
    let base = State::global(store, STACK_BASE_GLOBAL);
    let mut results = vec![Val::I32(0); func.ty(&*store).results().len()];
    let Err(error) = func.call(&mut *store, args, &mut results) else { return Ok(results) };
    if let Some(base) = base {
        State::set_global(store, STACK_BASE_GLOBAL, base);
    }
    Err(Stop::explain(store, &error))
}

fn or_plain(spellings: &[Spelling]) -> impl Iterator<Item = &Spelling> {
    spellings.iter().chain(std::iter::repeat(&Spelling::Plain))
}

fn instantiate(
    module: &wasmtime::Module,
    store: &mut Store<State>,
    define: impl FnOnce(&mut Linker<State>, &mut Store<State>) -> wasmtime::Result<()>,
) -> wasmtime::Result<wasmtime::Instance> {
    let mut linker = Linker::new(module.engine());
    linker.allow_shadowing(true);
    if module.imports().any(|import| import.module() == WASI) {
        p1::add_to_linker_sync(&mut linker, |state: &mut State| &mut state.wasi)?;
        // wasmtime's own refuses a status above 125.
        linker
            .func_wrap(WASI, "proc_exit", |status: i32| -> wasmtime::Result<()> { Err(Stop::Exit(status).into()) })?;
    }
    define(&mut linker, store)?;
    let imports = module.imports().map(|import| match (linker.get_by_import(&mut *store, &import), import.ty()) {
        (Some(defined), _) => Ok(defined),
        (None, ExternType::Memory(ty)) => new_memory(store, ty),
        (None, _) => {
            wasmtime::bail!("the module imports `{}` from `{}`, which is not here", import.name(), import.module())
        }
    });
    let imports = imports.collect::<wasmtime::Result<Vec<_>>>()?;
    wasmtime::Instance::new(store, module, &imports)
}

/// A shared memory grows without asking the store, so the limit becomes its maximum.
fn new_memory(store: &mut Store<State>, ty: MemoryType) -> wasmtime::Result<Extern> {
    if !ty.is_shared() {
        return Ok(Memory::new(store, ty)?.into());
    }
    let allowed = store.data().limit.left() as u64 / ty.page_size();
    store.data_mut().limit.reached |= allowed < ty.minimum();
    let maximum = ty.maximum().map(|maximum| maximum.min(allowed));
    let ty = MemoryTypeBuilder::new().shared(true).memory64(ty.is_64()).min(ty.minimum()).max(maximum).build()?;
    Ok(SharedMemory::new(store.engine(), ty)?.into())
}

impl State {
    fn function(store: &mut StoreContextMut<'_, State>, name: &str) -> Result<Func, Stop> {
        let instance = store.data().instance;
        let mut export = |name| instance?.get_func(&mut *store, name);
        let found = export(name).or_else(|| export(MAIN).filter(|_| name == "main"));
        found.ok_or_else(|| {
            let names: Vec<&str> = store.data().executable.functions().collect();
            let listed: Vec<String> = names.iter().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
            let advice = match did_you_mean(name, names.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if names.is_empty() => "it exports none".to_owned(),
                None if names.len() > MAX_LISTED => format!("it exports {} and more", listed.join(", ")),
                None => format!("it exports {}", listed.join(", ")),
            };
            Stop::Refused(format!("the module exports no function `{name}`; {advice}"))
        })
    }

    pub(crate) fn global(store: &mut StoreContextMut<'_, State>, name: &str) -> Option<Val> {
        Some(store.data().instance?.get_global(&mut *store, name)?.get(store))
    }

    /// Does nothing if the module has no such global, or has one of its own with another type.
    pub(crate) fn set_global(store: &mut StoreContextMut<'_, State>, name: &str, value: Val) {
        if let Some(global) = store.data().instance.and_then(|instance| instance.get_global(&mut *store, name)) {
            let _ = global.set(store, value);
        }
    }
}
