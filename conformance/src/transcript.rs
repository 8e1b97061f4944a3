//! Makes a fixture's calls on wasmtime, with the imports that `docs/conformance.md` promises.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use reed_run::{Executable, FailureKind, Instance, Sandbox, State, Stdio, Stop, call_back};
use wasmtime::{Extern, ExternType, Func, FuncType, Global, Linker, Ref, Store, Table, Tag, Val, ValType, bail};

use crate::fixture::Fixture;

/// The module that a fixture imports from.
const HOST: &str = "host";

/// How a call ended: with these results, or otherwise.
pub type Ending = Result<Vec<String>, Stop>;

/// All that a fixture's calls did.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    /// For each of [`Fixture::calls`], how it ended each time. Nothing follows a timeout.
    pub endings: Vec<Vec<Ending>>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
    /// The arguments of the host's `log`.
    pub log: Vec<i32>,
}

type Log = Arc<Mutex<Vec<i32>>>;

impl Transcript {
    pub(crate) fn record(
        fixture: &Fixture,
        executable: &Executable,
        checked: bool,
        timeout: Duration,
    ) -> Result<Self, Stop> {
        let sandbox = Sandbox {
            args: fixture.command_line(),
            stdio: Stdio::Capture(fixture.header.stdin.clone().into_bytes()),
            timeout: Some(timeout),
            ..Sandbox::default()
        };
        let log = Log::default();
        let mut instance =
            Instance::with_imports(executable, &sandbox, |linker, store| define(executable, linker, store, &log))?;
        let mut endings = Vec::new();
        let mut timed_out = false;
        for (call, times, _) in fixture.calls(checked) {
            let made = (0..times).map_while(|_| {
                let ending = (!timed_out).then(|| instance.invoke(&call.name, &call.args))?;
                timed_out = matches!(&ending, Err(Stop::Failed(failure)) if failure.kind == FailureKind::Timeout);
                Some(ending)
            });
            endings.push(made.collect());
        }
        let [stdout, stderr] =
            [instance.take_stdout(), instance.take_stderr()].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let log = std::mem::take(&mut *log.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(Self { endings, stdout, stderr, log })
    }
}

fn define(
    executable: &Executable,
    linker: &mut Linker<State>,
    store: &mut Store<State>,
    log: &Log,
) -> wasmtime::Result<()> {
    for import in executable.wasmtime().imports().filter(|import| import.module() == HOST) {
        let name = import.name();
        let item: Extern = match import.ty() {
            ExternType::Func(ty) => function(store, name, ty, log.clone())?.into(),
            ExternType::Global(ty) => {
                let value = match ty.content() {
                    ValType::I32 => name.parse().ok().map(Val::I32),
                    ValType::I64 => name.parse().ok().map(Val::I64),
                    ValType::F32 => name.parse::<f32>().ok().map(Val::from),
                    ValType::F64 => name.parse::<f64>().ok().map(Val::from),
                    _ => None,
                };
                let Some(value) = value else {
                    bail!("a global of the host is named by its value, which `{name}` is not")
                };
                Global::new(&mut *store, ty, value)?.into()
            }
            ExternType::Table(ty) => Table::new(&mut *store, ty.clone(), Ref::null(ty.element().heap_type()))?.into(),
            ExternType::Tag(ty) => Tag::new(&mut *store, &ty)?.into(),
            ExternType::Memory(_) => continue,
        };
        linker.define(&*store, HOST, name, item)?;
    }
    Ok(())
}

fn function(store: &mut Store<State>, name: &str, ty: FuncType, log: Log) -> wasmtime::Result<Func> {
    Ok(match name {
        "log" => Func::wrap(store, move |value: i32| log.lock().unwrap_or_else(PoisonError::into_inner).push(value)),
        "echo" if ty.params().len() == ty.results().len() => Func::new(store, ty, |_, params, results| {
            results.copy_from_slice(params);
            Ok(())
        }),
        "reenter" => Func::wrap(store, |mut caller: wasmtime::Caller<'_, State>, value: i32| {
            match call_back(&mut caller, "callback", &[value.into()]) {
                Ok(results) => Ok(results.first().and_then(Val::i32).unwrap_or_default()),
                Err(Stop::Failed(failure)) if failure.kind != FailureKind::Timeout => Ok(-1),
                Err(stop) => Err(wasmtime::Error::from(stop)),
            }
        }),
        _ => bail!("the host has no such function `{name}`, only `log`, `echo` and `reenter`"),
    })
}
