//! The diagnostics that the MIR and its passes give.

reed_diag::codes! {
    INVALID_MIR = "E0800", "malformed MIR",
        "The module breaks a rule of the MIR, which `docs/mir.md` lists. The message names the function and quotes \
         the instruction. If the module came from Reed source or from WebAssembly, this is a fault of the compiler.";
    UNREADABLE_MIR = "E0801", "MIR that cannot be read",
        "The file is not MIR text or serialised MIR as `docs/mir.md` describes them. `reedc build --emit mir` and \
         `--emit ron` write examples of both.";
    MIR_VERSION = "E0802", "MIR of another format version",
        "MIR text and RON state the version of their format, and this release does not read that one. Write the file \
         again with this release. A backend program has to come from the same release as `reedc`.";
    INVALID_WASM = "E0803", "invalid WebAssembly",
        "The input is not a valid WebAssembly module, so no engine would run it. The message gives the fault and, \
         for a binary, its offset.";
    UNSUPPORTED_WASM = "E0804", "unsupported WebAssembly proposal",
        "Reed reads core modules of WebAssembly 3.0, and atomics. Build the input again without the proposal that \
         the message names.";
    FUNCTION_TOO_COMPLEX = "E0805", "a WebAssembly function is too complex to lift",
        "In SSA form, a branch passes a value for each local that may differ where it leads. A function may need \
         10,000,000 of these, which takes thousands of locals that are live across thousands of merges. Split it.";
    SECTION_DROPPED = "W0800", "a custom section was dropped",
        "Debug information, relocations and site tables refer to code by its offset. Compiling moves the code, so \
         such a section would be wrong in the output. Every other custom section is kept.";
    LAYOUT = "E0810", "data does not fit the memory",
        "Statics, string data and the shadow stack go in the first memory, whose minimum size is raised to hold them. \
         It is an error if they pass the memory's maximum or 4 GiB. Raise the maximum, or lower `--stack-size`.";
    MEMORY_BASE = "E0811", "no place given in an imported memory",
        "The host owns an imported memory, so the compiler cannot know which addresses are free. Pass \
         `--memory-base N` to say where statics and the shadow stack may go.";
    UNPROVEN = "E0812", "a check remains in a `@proven` function",
        "In a `@proven` function every check must be shown to pass, from that function alone. Guard the operation \
         with an `if` or an `@assert`, mask or clamp the operand, or use a wrapping or saturating operator.";
    INLINE_CYCLE = "E0813", "recursion through functions that are always inlined",
        "Every call to an always-inlined function is replaced with its body, which never ends if it calls itself \
         through such functions alone. Let one function of the cycle be an ordinary one.";
    INLINE_GROWTH = "E0814", "inlining makes a function too large",
        "Every call to an `@inline` function is replaced with its body, so a chain of them that each call the next \
         several times grows exponentially. A function may grow to 2,000,000 instructions. Remove some `@inline`s.";
    ALWAYS_FAILS = "W0810", "a check always fails",
        "The optimiser has shown that this check fails whenever it is reached, so the program panics there.";
}
