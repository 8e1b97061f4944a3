//! The diagnostics of the Pascal frontend.

reed_diag::codes! {
    SYNTAX = "E0970", "Pascal syntax error", "The text is not Pascal, or not of the subset that `docs/extending.md` states.";
    NAME = "E0971", "unknown or repeated Pascal name",
        "A name is declared before its first use, and once in its scope. Case does not matter.";
    TYPE = "E0972", "mismatched Pascal types",
        "An integer converts to any integer or real type, and a real to any real type. `Trunc` and `Round` make an \
         integer of a real. The argument of a `var`, `out` or `constref` parameter is a variable of exactly its type.";
    CONSTANT = "E0973", "not a valid Pascal constant",
        "Constants, first values and array bounds are worked out by the compiler, and must fit their types.";
    WASM_GLOBAL = "E0974", "misused `wasmglobal`",
        "A WebAssembly global is a LongInt, LongWord, Int64, QWord, Single, Double or pointer, and is not in memory. So it \
         has no address, cannot be passed as `var`, `constref` or `out`, cannot be on either side of `absolute`, and \
         cannot be local to a routine. Use an ordinary variable for those.";
    LIMIT = "E0975", "a Pascal program passes a limit", "Nesting is limited to 250 levels, and an array to 1 GiB.";
}
