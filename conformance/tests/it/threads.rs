//! Two real threads on one shared memory.

use std::thread;

use reed_run::{Engine, EngineOptions, Executable, Instance, Sandbox};
use reedc_core::Options;
use wasmtime::{SharedMemory, Val};

const ROUNDS: i32 = 100_000;
const STACK_BYTES: i32 = 1 << 15;

const SOURCE: &str = "
memory Main(1, 64);
static Counter: mut i32 = 1000;
static Arrived: mut i32 = 0;
threadlocal Mine: mut i32 = 7;

func add(cell: *mut i32, amount: i32) -> i32 { return @wasm.i32.atomic.rmw.add(Main, cell as u32, amount); }

/// Returns once both threads have called it `times` times.
func meet(times: i32) { add(&Arrived, 1); while add(&Arrived, 0) < 2 * times {} }

@noinline func total(cells: []i32) -> i32 { var sum = 0; for x in cells { sum += x; } return sum; }

export func bump() -> i32 { return add(&Counter, 1) + 1; }

export func reserve() -> i32 { return @wasm.memory.grow(Main, 1) * 65536; }

export func work(id: i32, rounds: i32) -> (i32, i32) {
    var cells: [16]i32 = [id; 16];
    let view = cells[0..];
    meet(1);
    for _ in 0..rounds { add(&Counter, 1); Mine += id; }
    meet(2);
    return (Mine, total(view));
}";

fn instantiate(executable: &Executable, memory: &SharedMemory) -> Instance {
    let import = |linker: &mut wasmtime::Linker<_>, store: &mut wasmtime::Store<_>| {
        linker.define(store, "env", "memory", memory.clone()).map(drop)
    };
    let mut instance = Instance::with_imports(executable, &Sandbox::default(), import).unwrap();
    instance.start().unwrap();
    instance
}

fn call(instance: &mut Instance, name: &str, args: &[i32]) -> Vec<i32> {
    let args: Vec<Val> = args.iter().map(|&arg| arg.into()).collect();
    instance.call(name, &args).unwrap().iter().map(Val::unwrap_i32).collect()
}

/// Gives a new thread a page, with its stack in the lower half and its thread-locals above.
fn settle(instance: &mut Instance, page: i32) {
    let (inner, store) = instance.wasmtime();
    for (name, value) in [("__stack_limit", page), ("__stack_pointer", page + STACK_BYTES)] {
        inner.get_global(&mut *store, name).unwrap().set(&mut *store, value.into()).unwrap();
    }
    let size = inner.get_global(&mut *store, "__tls_size").unwrap().get(&mut *store).unwrap_i32();
    assert!((4..STACK_BYTES).contains(&size));
    call(instance, "__wasm_init_tls", &[page + STACK_BYTES]);
}

#[test]
fn threads_share_statics_and_nothing_else() {
    let engine = Engine::new(&EngineOptions::default()).unwrap();
    for (build, _, compiled) in crate::builds(SOURCE, &Options { threads: true, ..Options::default() }) {
        let executable = engine.load(&compiled.bytes).unwrap();
        let ty = executable.wasmtime().imports().next().unwrap().ty().unwrap_memory().clone();
        let memory = SharedMemory::new(engine.wasmtime(), ty).unwrap();
        let mut first = instantiate(&executable, &memory);
        assert_eq!(call(&mut first, "bump", &[]), [1001], "{build}");
        let page = call(&mut first, "reserve", &[])[0];

        let mut second = instantiate(&executable, &memory);
        settle(&mut second, page);
        assert_eq!(call(&mut second, "bump", &[]), [1002], "{build}: data is initialised once");

        let results = thread::scope(|scope| {
            let workers = [(&mut first, 1), (&mut second, 3)]
                .map(|(instance, id)| scope.spawn(move || call(instance, "work", &[id, ROUNDS])));
            workers.map(|worker| worker.join().unwrap())
        });
        assert_eq!(results, [[7 + ROUNDS, 16], [7 + 3 * ROUNDS, 48]], "{build}");
        assert_eq!(call(&mut first, "bump", &[]), [1003 + 2 * ROUNDS], "{build}");
    }
}
