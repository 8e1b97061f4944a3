//! Arithmetic and casts against Rust's own: at run time, folded by the optimiser, and at compile time.

mod cases;
mod operands;

use std::collections::HashSet;
use std::sync::LazyLock;

use reed_mir::arith::{self, Binary, Direction, Overflow};
use reed_mir::{Evaluator, Fault, PanicCode, PanicKind, panic};
use reedc_core::{Input, Mode, Options};
use wasmtime::{Config, Engine, Instance, Module, Store, Val, WasmParams, WasmResults};

use cases::{Case, Expected};
use operands::{Effort, from_bits, int_type, literal, pairs, result_bits};

macro_rules! for_types {
    ($($ty:ident)*) => {$(
        mod $ty {
            #[test]
            fn at_run_time() {
                super::at_run_time(&super::cases::of_type(stringify!($ty)));
            }

            #[test]
            fn folded() {
                super::folded(&super::cases::of_type(stringify!($ty)));
            }
        }
    )*};
}

for_types!(i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);

/// Without backtraces, a million panics take seconds.
static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(Config::new().wasm_backtrace_max_frames(None)).unwrap());

struct Program {
    store: Store<()>,
    instance: Instance,
}

impl Program {
    fn new(wasm: &[u8]) -> Program {
        let mut store = Store::new(&ENGINE, ());
        Program { instance: Instance::new(&mut store, &Module::new(&ENGINE, wasm).unwrap(), &[]).unwrap(), store }
    }

    /// An export, which gives its result or the kind of its panic. A plain trap has no kind.
    fn function<P: WasmParams, R: WasmResults>(
        &mut self,
        name: &str,
    ) -> impl Fn(&mut Store<()>, P) -> Result<R, Option<PanicKind>> + use<P, R> {
        let function = self.instance.get_typed_func::<P, R>(&mut self.store, name).unwrap();
        let code = self.instance.get_global(&mut self.store, panic::CODE_GLOBAL);
        move |store, args| {
            function.call(&mut *store, args).map_err(|_| {
                let found = PanicCode::decode(code?.get(&mut *store).unwrap_i32());
                code?.set(store, Val::I32(0)).unwrap();
                Some(found?.kind)
            })
        }
    }
}

fn expected_in(mode: Mode, expected: Expected) -> Option<Result<u64, Option<PanicKind>>> {
    if mode.is_checked() { Some(expected.checked.map_err(Some)) } else { expected.unchecked.map(Ok) }
}

fn describe(case: &Case, (a, b): (u64, u64)) -> String {
    let right = case.right.map(|ty| format!("let b: {ty} = {}; ", literal(ty, b))).unwrap_or_default();
    format!("let a: {} = {}; {right}return {};", case.left, literal(case.left, a), result_bits(case))
}

/// Each case is a loop over a table of operands, which the host resumes after every panic.
fn at_run_time(cases: &[Case]) {
    let mut source = "record Row { a: u64, b: u64, result: u64 }
        static Rows: mut [65536]Row;
        global Next: mut u32 = 0;
        export func rows() -> u32 { return &Rows as u32; }
        export func next() -> u32 { return Next; }\n"
        .to_owned();
    for (index, case) in cases.iter().enumerate() {
        let (a, b) = (from_bits(case.left, "Rows[i].a"), from_bits(case.right.unwrap_or("u8"), "Rows[i].b"));
        source += &format!(
            "export func f{index}(from: u32, to: u32) {{
                for i in from..to {{ Next = i + 1; let a = {a}; let b = {b}; _ = b; Rows[i].result = {}; }}
            }}\n",
            result_bits(case)
        );
    }
    let mut seen = HashSet::new();
    let options = Options::default();
    let builds = crate::builds(&source, &options).filter(|(_, _, compiled)| seen.insert(compiled.bytes.clone()));
    let mut builds: Vec<_> = builds.map(|(name, mode, compiled)| (name, mode, Program::new(&compiled.bytes))).collect();
    for (index, case) in cases.iter().enumerate() {
        let operands = pairs(case, Effort::Many);
        for checked in [true, false] {
            let mode = if checked { Mode::Debug } else { Mode::ReleaseFast };
            let rows = operands.iter().filter_map(|&(a, b)| Some(((a, b), expected_in(mode, (case.rust)(a, b))?)));
            let table = Table::new(rows.collect());
            for (build, _, program) in builds.iter_mut().filter(|build| build.1.is_checked() == checked) {
                if let Some((row, found)) = table.first_difference(program, &format!("f{index}")) {
                    let (operands, expected) = table.rows[row];
                    panic!("{build}: `{}` gives {found:x?}, not {expected:x?}", describe(case, operands));
                }
            }
        }
    }
}

type Outcome = Result<u64, Option<PanicKind>>;

/// Operands and outcomes, and the bytes of `Rows` before and after a right run.
struct Table {
    rows: Vec<((u64, u64), Outcome)>,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Table {
    const ROW_BYTES: usize = 24;
    const UNSET: u64 = 0x5555_5555_5555_5555;

    fn new(rows: Vec<((u64, u64), Outcome)>) -> Table {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for &((a, b), outcome) in &rows {
            let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
            before.extend_from_slice([a, b, Self::UNSET.to_le_bytes()].as_flattened());
            after.extend_from_slice([a, b, outcome.unwrap_or(Self::UNSET).to_le_bytes()].as_flattened());
        }
        Table { rows, before, after }
    }

    fn first_difference(&self, program: &mut Program, export: &str) -> Option<(usize, Outcome)> {
        let (rows, next) = (program.function::<(), u32>("rows"), program.function::<(), u32>("next"));
        let (run, store) = (program.function::<(u32, u32), ()>(export), &mut program.store);
        let (memory, start) =
            (program.instance.get_memory(&mut *store, "memory").unwrap(), rows(store, ()).unwrap() as usize);
        memory.write(&mut *store, start, &self.before).unwrap();
        let mut from = 0;
        while let Err(kind) = run(store, (from, self.rows.len() as u32)) {
            from = next(store, ()).unwrap();
            if self.rows[from as usize - 1].1 != Err(kind) {
                return Some((from as usize - 1, Err(kind)));
            }
        }
        let found = &memory.data(&*store)[start..][..self.after.len()];
        if found == self.after {
            return None;
        }
        let row = found.iter().zip(&self.after).position(|(found, right)| found != right)? / Self::ROW_BYTES;
        Some((row, Ok(u64::from_le_bytes(*found[..(row + 1) * Self::ROW_BYTES].last_chunk()?))))
    }
}

/// With `var` operands the optimiser folds a case, and with `let` operands the frontend does.
fn folded(cases: &[Case]) {
    let rows = cases.iter().flat_map(|case| {
        let operands = pairs(case, Effort::Few).into_iter();
        let stride = if case.right.is_none() && int_type(case.left).is_some() { 3 } else { 1 };
        operands.step_by(stride).map(move |(a, b)| (describe(case, (a, b)), (case.rust)(a, b)))
    });
    let rows: Vec<_> = rows.collect();
    let (passing, failing): (Vec<_>, Vec<_>) = rows.iter().cloned().partition(|(_, expected)| expected.checked.is_ok());
    let variable: Vec<_> = rows.iter().map(|(text, expected)| (text.replace("let ", "var "), *expected)).collect();
    run_bodies(&passing, Mode::Debug);
    run_bodies(&variable, Mode::ReleaseSafe);
    run_bodies(&variable, Mode::ReleaseFast);

    for chunk in failing.chunks(50) {
        let source: String = chunk
            .iter()
            .enumerate()
            .map(|(n, (body, _))| format!("export func f{n}() -> u64 {{ {body} }}\n"))
            .collect();
        let report =
            reedc_core::compile(Input::reed("test.reed", source), &Options::default()).err().unwrap_or_default();
        let line = |span: reed_diag::Span| report.sources[span.file].line_column(span.range().start).line;
        let lines: HashSet<_> = report.errors().filter_map(|error| error.span()).map(line).collect();
        for (number, (body, _)) in (1..).zip(chunk) {
            assert!(lines.contains(&number), "`{body}` is no compile error");
        }
    }
}

fn run_bodies(rows: &[(String, Expected)], mode: Mode) {
    const ARMS: usize = 64;
    let rows: Vec<_> = rows.iter().filter_map(|(body, expected)| Some((body, expected_in(mode, *expected)?))).collect();
    let functions = rows.chunks(ARMS).enumerate().map(|(index, chunk)| {
        let arms: String =
            chunk.iter().enumerate().map(|(arm, (body, _))| format!("{arm} => {{ {body} }}\n")).collect();
        format!("export func f{index}(arm: u32) -> u64 {{ switch arm {{ {arms} else => {{ return 0; }} }} }}\n")
    });
    let (options, encoder) = (Options { mode, ..Options::default() }, reedc_core::built_in_backend("encoder").unwrap());
    let input = Input::reed("test.reed", functions.collect::<String>());
    let mut program =
        Program::new(&reedc_core::Compiler::new(&options).with_backend(encoder).compile(input).unwrap().bytes);
    for (index, chunk) in rows.chunks(ARMS).enumerate() {
        let function = program.function::<u32, u64>(&format!("f{index}"));
        for (arm, (body, expected)) in (0..).zip(chunk) {
            assert_eq!(function(&mut program.store, arm), *expected, "{mode}: `{body}`");
        }
    }
}

/// The evaluator is what both the frontend and the optimiser fold with. As source, these would be a million lines.
#[test]
fn the_evaluator_is_right_for_all_of_eight_bits() {
    for case in ["i8", "u8"].into_iter().flat_map(cases::of_type) {
        let (["a", symbol, _], Some(ty), Some(to)) =
            (&case.text.split(' ').collect::<Vec<_>>()[..], int_type(case.left), int_type(case.result))
        else {
            continue;
        };
        let (symbol, overflow) = match symbol.split_at(symbol.len() - 1) {
            (start, "%") if !start.is_empty() => (start, Overflow::Wrap),
            (start, "|") if !start.is_empty() => (start, Overflow::Saturate),
            _ => (*symbol, Overflow::Check),
        };
        let binaries = [
            ("+", Binary::Add),
            ("-", Binary::Sub),
            ("*", Binary::Mul),
            ("/", Binary::Div),
            ("%", Binary::Rem),
            ("&", Binary::And),
            ("|", Binary::Or),
            ("^", Binary::Xor),
        ];
        let binary = binaries.into_iter().find(|binary| binary.0 == symbol);
        let direction = if symbol == "<<" { Direction::Left } else { Direction::Right };
        for (a, b) in pairs(&case, Effort::Many) {
            let (left, right) = (ty.constant(a.into()), ty.constant(b.into()));
            let found = Evaluator::run(|e| match binary {
                Some((_, op)) => arith::binary(e, op, overflow, ty, left, right),
                None if symbol == "as" => arith::cast(e, overflow, ty, to, left),
                None => arith::shift(e, direction, true, ty, left, ty, right),
            });
            let expected = (case.rust)(a, b).checked.map(|bits| to.constant(bits.into())).map_err(Fault::Panic);
            assert_eq!(found, expected, "`{}`", describe(&case, (a, b)));
        }
    }
}
