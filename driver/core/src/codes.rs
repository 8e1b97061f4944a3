//! The diagnostics of the driver, and the list of every code.

use reed_diag::Code;

reed_diag::codes! {
    UNREADABLE_INPUT = "E0900", "cannot read the input",
        "The input must be a file of at most 1 GiB, and source text must be UTF-8. A byte order mark and CRLF line \
         ends are fine.";
    UNKNOWN_LANGUAGE = "E0901", "unknown kind of input",
        "The extension says what a file holds: `.reed` (Reed), `.mir` (MIR text), `.ron` (serialised MIR), `.wasm` or \
         `.wat` (WebAssembly), or `.pas` (Pascal).";
    UNWRITABLE_OUTPUT = "E0902", "cannot write the output",
        "Output goes to a temporary file in the same folder, which then takes the place of the old file. The folder \
         must exist and be writable. After this error, an earlier output file is as it was.";
    OVERWRITES_INPUT = "E0903", "the output would replace an input",
        "No command writes over a file that it read, unless `-o` names it and the output has the same format. Pass \
         another path with `-o`.";
    BAD_CONFIG = "E0904", "invalid `reed.ron`",
        "The nearest `reed.ron` beside the input or above it sets params, and each mode's backend and passes:\n\n\
         ```ron\n(\n    version: 1,\n    params: { \"Limit\": 100 },\n    \
         modes: { \"release-small\": (backend: \"encoder\") },\n)\n```";
    UNKNOWN_PASS = "E0905", "unknown pass", "`reedc opt --list-passes` lists the passes.";
    NO_PARAMS = "E0906", "`-D` on an input that has no params",
        "Only Reed source has `param`s. In MIR and WebAssembly their values are already part of the code.";
    MISSING_BACKEND = "E0910", "backend not installed",
        "`encoder` and `waffle` are built in. Any other backend `NAME` is a program `reedc-NAME`, beside `reedc` or \
         on `PATH`. `release-small` uses `binaryen` unless `--backend` or `reed.ron` names another. `reedc backends` \
         lists what is installed.";
    BACKEND_FAILED = "E0911", "the backend failed",
        "The backend gave up, crashed, or speaks another version of the protocol. Install `reedc` and its backend \
         programs from the same release, or pass `--backend encoder`.";
    BACKEND_UNSUPPORTED = "E0912", "the backend cannot express the module",
        "The module uses something that this backend has no form for. `--backend encoder` takes every module.";
    TOO_LARGE = "E0913", "the output would pass a limit of engines",
        "Engines refuse a module with too large a function, or with too many locals, parameters or items. Split the \
         function or type that the message names.";
    DISABLED_FEATURE = "E0914", "the program needs a disabled feature",
        "`--disable` promises that the output does without a WebAssembly feature. Rewrite the code that needs the \
         feature, or take it off the list.";
    CANNOT_RUN = "E0920", "cannot run the module",
        "`reedc run` calls `main`, or the export that `--invoke` names. It supplies WASI preview 1 and a shared \
         memory; a module with other imports needs a host of its own.";
    INTERNAL = "E0999", "internal compiler error",
        "A pass or backend crashed or produced invalid code. This is a fault of the compiler and not of the program. \
         `--verify-ir` finds the first pass that goes wrong, and another `--mode` or `--backend` may avoid it.";
}

/// The codes of every frontend, the MIR and the driver, in order.
pub fn all() -> Vec<&'static Code> {
    let mut codes =
        [reed_syntax::codes::ALL, reed_sema::codes::ALL, reed_mir::codes::ALL, reed_pascal::codes::ALL, ALL].concat();
    codes.sort_by_key(|code| code.id);
    codes
}
