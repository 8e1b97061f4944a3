//! The names of imports and exports on which frontends, `legalize` and hosts agree. Those of panics are in
//! [`panic`](crate::panic).

/// The module that WASI's functions are imported from.
pub const WASI: &str = "wasi_snapshot_preview1";
/// The export that runs a command.
pub const COMMAND: &str = "_start";
/// The start function, where a host has it exported so as to run it after instantiation.
pub const HOST_START: &str = "__reed_host_start";

/// The global that holds the top of the shadow stack.
pub const STACK_POINTER: &str = "__stack_pointer";
/// The global that holds the lowest address of a thread's stack.
pub const STACK_LIMIT: &str = "__stack_limit";
/// The global that holds the size of a thread's own statics.
pub const TLS_SIZE: &str = "__tls_size";
/// The global that holds their alignment.
pub const TLS_ALIGN: &str = "__tls_align";
/// The global that holds their address.
pub const TLS_BASE: &str = "__tls_base";
/// The function that gives them their first values at an address.
pub const INIT_TLS: &str = "__wasm_init_tls";
/// What a module exports under `--threads`.
pub const THREAD_EXPORTS: [&str; 6] = [STACK_POINTER, STACK_LIMIT, TLS_SIZE, TLS_ALIGN, TLS_BASE, INIT_TLS];
