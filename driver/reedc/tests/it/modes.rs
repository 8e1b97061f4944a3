//! The options under which programs written in Reed must all behave alike.

/// Every mode on its own backend, but for Binaryen, which only `tools/test` builds.
pub fn modes() -> Vec<&'static str> {
    let small = match std::env::var_os("REED_TEST_BINARYEN") {
        Some(_) => "--mode release-small",
        None => "--mode release-small --backend encoder",
    };
    vec!["--mode debug", "--mode release-safe", "--mode release-fast", small]
}
