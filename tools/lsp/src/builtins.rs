//! What editors show of `@name` and `@wasm.name`.

use reed_diag::{SourceFile, TextRange};
use reed_syntax::WASM_PREFIX;
use reedc_core::mir::{ImmKind, Op, Operand};
use reedc_core::sema::is_instruction;

pub(crate) struct Builtin {
    /// Without `@` or `@wasm.`.
    pub(crate) name: &'static str,
    pub(crate) signature: String,
    pub(crate) summary: &'static str,
}

/// Name, the rest of the signature, and summary.
const TABLE: &[(&str, &str, &str)] = &[
    ("abs", "(x: T) -> T", "The magnitude. For an integer, the minimum overflows."),
    ("add_overflow", "(a: T, b: T) -> (T, bool)", "The wrapped sum, and whether it overflowed."),
    ("alignof", "::<T>() -> u32", "The alignment of `T` in linear memory."),
    ("assert", "(condition: bool)", "Panics unless the condition holds, in every mode."),
    ("bitcast", "::<T>(x) -> T", "The same bits as another type of the same size."),
    ("ceil", "(x: T) -> T", "Rounds a float up."),
    ("clz", "(x: T) -> T", "The number of leading zero bits."),
    ("copy", "(dst, dst_at, src, src_at, count)", "Copies elements between arrays or slices, which may overlap."),
    ("copysign", "(magnitude: T, sign: T) -> T", "The first float with the sign of the second."),
    ("ctz", "(x: T) -> T", "The number of trailing zero bits."),
    ("eprint", "(format, values...)", "Writes formatted text to standard error."),
    ("fill", "(dst, at, count, value)", "Sets a run of elements of an array or slice."),
    ("floor", "(x: T) -> T", "Rounds a float down."),
    ("format", "(format, values...) -> str", "Formatted text as a string."),
    ("heap_base", "() -> u32", "The first address above the statics and the stack."),
    ("is_enum", "::<T>() -> bool", "Whether `T` is an enum, at compile time."),
    ("is_float", "::<T>() -> bool", "Whether `T` is a float type, at compile time."),
    ("is_integer", "::<T>() -> bool", "Whether `T` is an integer type, at compile time."),
    ("max", "(a: T, b: T) -> T", "The larger number."),
    ("min", "(a: T, b: T) -> T", "The smaller number."),
    ("mul_overflow", "(a: T, b: T) -> (T, bool)", "The wrapped product, and whether it overflowed."),
    ("nearest", "(x: T) -> T", "Rounds a float to the nearest integer, and a tie to the even one."),
    ("panic", "(message)", "Stops the program with this text."),
    ("popcnt", "(x: T) -> T", "The number of one bits."),
    ("print", "(format, values...)", "Writes formatted text to standard output."),
    ("rotl", "(x: T, count) -> T", "Rotates the bits left."),
    ("rotr", "(x: T, count) -> T", "Rotates the bits right."),
    ("same_type", "::<A, B>() -> bool", "Whether two types are one, at compile time."),
    ("sizeof", "::<T>() -> u32", "The size of `T` in linear memory."),
    ("sqrt", "(x: T) -> T", "The square root of a float."),
    ("sub_overflow", "(a: T, b: T) -> (T, bool)", "The wrapped difference, and whether it overflowed."),
    ("threaded", "() -> bool", "Whether this is a `--threads` build, at compile time."),
    ("trunc", "(x: T) -> T", "Rounds a float toward zero."),
    ("unreachable", "()", "Panics, to say that this place is never reached."),
];

pub(crate) const ATTRIBUTES: &[(&str, &str)] = &[
    ("checked", "Keeps the safety checks of a function or block in every mode."),
    ("cold", "Marks a function as rarely called."),
    ("inline", "Replaces every call of a function with its body."),
    ("noinline", "Keeps a function from being inlined."),
    ("proven", "Makes it an error for any safety check to remain in a function."),
    ("unchecked", "Drops the safety checks of a function or block in every mode."),
];

pub(crate) fn functions() -> impl Iterator<Item = Builtin> {
    TABLE.iter().map(|&(name, rest, summary)| Builtin { name, signature: format!("@{name}{rest}"), summary })
}

/// WebAssembly's instructions, other than control flow.
pub(crate) fn instructions() -> impl Iterator<Item = Builtin> {
    Op::ALL.iter().filter(|&&op| is_instruction(op)).map(|op| {
        let spell = |operands: &[Operand]| -> Vec<String> {
            operands.iter().map(|operand| format!("{operand:?}").to_lowercase()).collect()
        };
        let immediates: &[&str] = match op.info().imm {
            ImmKind::None => &[],
            ImmKind::Lane(_) => &["lane"],
            ImmKind::Access(_) | ImmKind::Memory => &["memory"],
            ImmKind::AccessLane(_) => &["memory", "lane"],
            _ => &["immediates..."],
        };
        let rest = op.info().signature.map_or("(...)".into(), |(params, results)| {
            let params: Vec<_> = immediates.iter().map(|&name| name.to_owned()).chain(spell(params)).collect();
            format!(
                "({}){}{}",
                params.join(", "),
                if results.is_empty() { "" } else { " -> " },
                spell(results).join(", ")
            )
        });
        let signature = format!("{WASM_PREFIX}{}{rest}", op.name());
        Builtin { name: op.name(), signature, summary: "A WebAssembly instruction." }
    })
}

/// The built-in whose name, after its prefix, is at `range`.
pub(crate) fn at(file: &SourceFile, range: TextRange) -> Option<Builtin> {
    let is_named = |builtin: &Builtin| builtin.name == file.slice(range);
    let is_instruction = file.text()[..range.start as usize].ends_with(WASM_PREFIX);
    if is_instruction { instructions().find(is_named) } else { functions().find(is_named) }
}
