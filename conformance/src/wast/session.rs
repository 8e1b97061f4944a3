//! The modules and instances of one script, and what each directive does with them.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use reed_mir::codes::{INVALID_WASM, UNSUPPORTED_WASM};
use reed_run::{Engine, EngineOptions};
use reedc_core::codes::BACKEND_UNSUPPORTED;
use reedc_core::{Compiler, Input, Report};
use wasmtime::{Instance, Module, Store, ThrownException, Trap, Val};
use wast::token::Id;
use wast::{QuoteWat, QuoteWatTest, WastDirective, WastExecute, WastInvoke};

use super::{Miss, values};

/// The host module that every script may import from.
const SPECTEST: &str = r#"
    (func (export "print"))
    (func (export "print_i32") (param i32))
    (func (export "print_i64") (param i64))
    (func (export "print_f32") (param f32))
    (func (export "print_f64") (param f64))
    (func (export "print_i32_f32") (param i32 f32))
    (func (export "print_f64_f64") (param f64 f64))
    (global (export "global_i32") i32 (i32.const 666))
    (global (export "global_i64") i64 (i64.const 666))
    (global (export "global_f32") f32 (f32.const 666.6))
    (global (export "global_f64") f64 (f64.const 666.6))
    (table (export "table") 10 20 funcref)
    (table (export "table64") i64 10 20 funcref)
    (memory (export "memory") 1 2)
    (memory (export "shared_memory") 1 2 shared)
"#;

/// The engine and `spectest`, which all scripts share.
static HOST: LazyLock<Result<(Engine, Module), String>> = LazyLock::new(|| {
    let options = EngineOptions { interruptible: true, optimize: false, ..EngineOptions::default() };
    let engine = Engine::new(&options).map_err(|stop| stop.to_string())?;
    let tokens = wast::parser::ParseBuffer::new(SPECTEST);
    let bytes = tokens.and_then(|tokens| wast::parser::parse::<wast::Wat>(&tokens)?.encode());
    let spectest = Module::new(engine.wasmtime(), bytes.map_err(|error| error.to_string())?);
    Ok((engine, spectest.map_err(|error| error.to_string())?))
});

/// A module or an instance.
#[derive(Clone)]
struct Made<T> {
    /// Missing if it could not be made, so that what needs it misses for the same reason.
    thing: Result<T, Miss>,
    /// Why the backend refused it, if the script's own module stands in to keep the other modules working.
    refusal: Option<String>,
}

/// Things by their names in the script, with the latest under `None`.
struct Named<T>(HashMap<Option<String>, Made<T>>);

impl<T: Clone> Named<T> {
    fn add(&mut self, name: Option<Id>, made: Made<T>) -> Result<(), Miss> {
        let result = made.thing.as_ref().map(drop).map_err(Miss::clone);
        self.0.insert(name.map(|name| name.name().to_owned()), made.clone());
        self.0.insert(None, made);
        result
    }

    fn get(&self, name: Option<Id>) -> Made<T> {
        let missing = || Made { thing: Err(Miss::Failed("the script has no such module".into())), refusal: None };
        self.0.get(&name.map(|name| name.name().to_owned())).cloned().unwrap_or_else(missing)
    }
}

/// What running some code came to.
type Ending = wasmtime::Result<Vec<Val>>;

pub(super) struct Session<'a> {
    compiler: Compiler<'a>,
    store: Store<()>,
    /// How long one directive may run, in the engine's ticks.
    deadline: u64,
    modules: Named<Module>,
    instances: Named<Instance>,
    registered: HashMap<String, Result<Instance, Miss>>,
    /// The line of the current directive.
    line: u32,
    /// Set when the current directive turns out to be about a stand-in.
    refusal: Option<String>,
}

pub(super) fn is_assertion(directive: &WastDirective) -> bool {
    use WastDirective::*;
    !matches!(directive, Module(_) | ModuleDefinition(_) | ModuleInstance { .. } | Register { .. } | Invoke(_))
}

impl<'a> Session<'a> {
    pub fn new(compiler: Compiler<'a>, timeout: Duration) -> Result<Session<'a>, String> {
        let (engine, spectest) = HOST.as_ref()?;
        let mut store = Store::new(engine.wasmtime(), ());
        let deadline = u32::try_from(timeout.as_millis() / Engine::TICK.as_millis()).unwrap_or(u32::MAX).into();
        store.set_epoch_deadline(deadline);
        let spectest = Instance::new(&mut store, spectest, &[]).map_err(|error| error.to_string())?;
        let registered = HashMap::from([("spectest".to_owned(), Ok(spectest))]);
        let (modules, instances) = (Named(HashMap::new()), Named(HashMap::new()));
        Ok(Session { compiler, store, deadline, modules, instances, registered, line: 0, refusal: None })
    }

    pub fn perform(&mut self, directive: WastDirective, line: u32) -> Result<(), Miss> {
        self.line = line;
        self.store.set_epoch_deadline(self.deadline);
        let counts = !matches!(directive, WastDirective::Register { .. } | WastDirective::Invoke(_));
        let result = self.directive(directive);
        self.store.take_pending_exception();
        self.refusal.take().filter(|_| counts).map_or(result, |refusal| Err(Miss::Refused(refusal)))
    }

    fn directive(&mut self, directive: WastDirective) -> Result<(), Miss> {
        match directive {
            WastDirective::Module(text) => {
                let name = text.name();
                let module = self.compile(text);
                let defined = self.modules.add(name, module);
                self.add_instance(name, None).and(defined)
            }
            WastDirective::ModuleDefinition(text) => {
                let name = text.name();
                let module = self.compile(text);
                self.refusal.clone_from(&module.refusal);
                self.modules.add(name, module)
            }
            WastDirective::ModuleInstance { instance, module, .. } => self.add_instance(instance, module),
            WastDirective::Register { name, module, .. } => {
                self.registered.insert(name.to_owned(), self.instances.get(module).thing);
                Ok(())
            }
            WastDirective::Invoke(call) => self.invoke(call)?.map(drop).map_err(|error| stopped(&error)),
            WastDirective::AssertReturn { exec, results, .. } => {
                let actual = self.execute(exec)?.map_err(|error| stopped(&error))?;
                values::compare(&mut self.store, &actual, &results)
            }
            WastDirective::AssertTrap { exec, message, .. } => expect_trap(self.execute(exec)?, message),
            WastDirective::AssertExhaustion { call, message, .. } => expect_trap(self.invoke(call)?, message),
            WastDirective::AssertException { exec, .. } => match self.execute(exec)? {
                Err(error) if error.is::<ThrownException>() => Ok(()),
                ending => Err(Miss::Failed(format!("expected an exception, but {}", describe(&ending)))),
            },
            WastDirective::AssertUnlinkable { module, message, .. } => match self.execute(WastExecute::Wat(module))? {
                Err(error) if !error.is::<Trap>() && !error.is::<ThrownException>() => Ok(()),
                ending => Err(Miss::Failed(format!("expected the link error `{message}`, but {}", describe(&ending)))),
            },
            WastDirective::AssertInvalid { module, message, .. }
            | WastDirective::AssertMalformed { module, message, .. } => self.expect_refusal(module, message),
            WastDirective::AssertInvalidCustom { .. } | WastDirective::AssertMalformedCustom { .. } => {
                Err(Miss::Skipped("a malformed custom section is no error to the lifter".into()))
            }
            WastDirective::AssertSuspension { .. } => Err(Miss::Skipped("stack switching is not supported".into())),
            WastDirective::Thread(_) | WastDirective::Wait { .. } => {
                Err(Miss::Skipped("scripts run on a single thread".into()))
            }
        }
    }

    fn expect_refusal(&self, mut text: QuoteWat, message: &str) -> Result<(), Miss> {
        // Text that cannot be assembled or decoded never gets as far as the lifter.
        let input = match text.to_test() {
            Ok(QuoteWatTest::Binary(bytes)) => Input::from_file("quoted.wasm", bytes),
            Ok(QuoteWatTest::Text(text)) => Input::from_file("quoted.wat", text),
            Err(_) => return Ok(()),
        };
        match input.map(|input| self.compiler.lower(input)) {
            Ok(Ok(_)) => Err(Miss::Failed(format!("expected the error `{message}`, but the module was lifted"))),
            Ok(Err(report)) if !report.errors().all(|it| [INVALID_WASM, UNSUPPORTED_WASM].contains(&it.code)) => {
                Err(Miss::Failed(summary(&report)))
            }
            _ => Ok(()),
        }
    }

    fn compile(&self, mut text: QuoteWat) -> Made<Module> {
        let mut refusal = None;
        let output = text.encode().map_err(|error| Miss::Failed(format!("malformed module: {}", error.message())));
        let output = output.and_then(|original| match self.compiler.compile(Input::Wasm(original.clone())) {
            Ok(compiled) => Ok(compiled.bytes),
            Err(report) if report.errors().all(|error| error.code == UNSUPPORTED_WASM) => {
                Err(Miss::Skipped(summary(&report)))
            }
            Err(report) if report.errors().all(|error| error.code == BACKEND_UNSUPPORTED) => {
                refusal = Some(format!("the module at line {}: {}", self.line, summary(&report)));
                Ok(original)
            }
            Err(report) => Err(Miss::Failed(summary(&report))),
        });
        let load = |bytes| {
            let loaded = Module::new(self.store.engine(), bytes);
            loaded.map_err(|error| Miss::Failed(format!("the engine refuses the output: {error:#}")))
        };
        Made { thing: output.and_then(load), refusal }
    }

    fn add_instance(&mut self, name: Option<Id>, module: Option<Id>) -> Result<(), Miss> {
        let thing = self.instantiate(self.modules.get(module)).and_then(|made| made.map_err(|error| stopped(&error)));
        self.instances.add(name, Made { thing, refusal: self.refusal.clone() })
    }

    fn instantiate(&mut self, module: Made<Module>) -> Result<wasmtime::Result<Instance>, Miss> {
        self.refusal = module.refusal;
        let module = module.thing?;
        let mut imports = Vec::new();
        for import in module.imports() {
            let provider = self.registered.get(import.module()).cloned().transpose()?;
            let Some(item) = provider.and_then(|provider| provider.get_export(&mut self.store, import.name())) else {
                return Ok(Err(wasmtime::format_err!("unknown import {:?} {:?}", import.module(), import.name())));
            };
            imports.push(item);
        }
        Ok(Instance::new(&mut self.store, &module, &imports))
    }

    fn instance(&mut self, name: Option<Id>) -> Result<Instance, Miss> {
        let Made { thing, refusal } = self.instances.get(name);
        self.refusal = refusal;
        thing
    }

    fn execute(&mut self, action: WastExecute) -> Result<Ending, Miss> {
        match action {
            WastExecute::Invoke(call) => self.invoke(call),
            WastExecute::Wat(text) => Ok(self.instantiate(self.compile(QuoteWat::Wat(text)))?.map(|_| Vec::new())),
            WastExecute::Get { module, global: name, .. } => {
                let global = self.instance(module)?.get_global(&mut self.store, name);
                let global = global.ok_or_else(|| Miss::Failed(format!("no global is exported as {name:?}")))?;
                Ok(Ok(vec![global.get(&mut self.store)]))
            }
        }
    }

    fn invoke(&mut self, WastInvoke { module, name, args, .. }: WastInvoke) -> Result<Ending, Miss> {
        let func = self.instance(module)?.get_func(&mut self.store, name);
        let func = func.ok_or_else(|| Miss::Failed(format!("no function is exported as {name:?}")))?;
        let ty = func.ty(&self.store);
        let args = values::arguments(&mut self.store, &args, &ty)?;
        let mut results = vec![Val::I32(0); ty.results().len()];
        Ok(func.call(&mut self.store, &args, &mut results).map(|()| results))
    }
}

fn summary(report: &Report) -> String {
    let lines = report.errors().flat_map(|error| std::iter::once(&error.message).chain(&error.notes));
    lines.map(String::as_str).collect::<Vec<_>>().join("; ")
}

fn describe(ending: &Ending) -> String {
    match ending {
        Ok(_) => "it ran to its end".into(),
        Err(error) => format!("it stopped with `{}`", error.root_cause()),
    }
}

fn stopped(error: &wasmtime::Error) -> Miss {
    Miss::Failed(format!("stopped with `{}`", error.root_cause()))
}

fn expect_trap(ending: Ending, message: &str) -> Result<(), Miss> {
    let change = || format!("expected the trap `{message}`, but {}", describe(&ending));
    match ending.as_ref().map_err(|error| error.downcast_ref::<Trap>()) {
        Err(Some(&trap)) if is_meant(trap, message) => Ok(()),
        Err(Some(Trap::UnreachableCodeReached)) => {
            Err(Miss::Deviated(change(), "writes a certain trap as `unreachable`"))
        }
        _ => Err(Miss::Failed(change())),
    }
}

/// Whether a script's words name the trap. Scripts may add an index, or say what kind of reference is null.
fn is_meant(trap: Trap, message: &str) -> bool {
    let described = trap.to_string();
    let mut words = message.split(' ').filter(|word| word.parse::<u64>().is_err());
    match trap {
        Trap::NullReference => message.starts_with("null"),
        Trap::AtomicWaitNonSharedMemory => message.ends_with("shared memory"),
        _ => words.all(|word| described.contains(word)),
    }
}
