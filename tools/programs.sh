# shellcheck shell=bash
# Finds the programs that the tests and checks need, and installs the missing ones under the user's cache folder.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/reed

has() {
    command -v "$1" >/dev/null
}

# from_pypi NAME PACKAGE...: puts the packages' programs on PATH.
from_pypi() {
    local folder=$cache/$1
    shift
    if [[ ! -e $folder/installed ]]; then
        python3 -m venv "$folder" && "$folder/bin/pip" install --quiet "$@" && touch "$folder/installed" || return 1
    fi
    PATH=$folder/bin:$PATH
}

# from_conda_forge PROGRAM PACKAGE...: the same, with micromamba.
from_conda_forge() {
    local folder=$cache/$1 program=$1
    shift
    if [[ ! -x $folder/bin/$program ]]; then
        has micromamba && micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@" || return 1
    fi
    PATH=$folder/bin:$PATH
}

need_cmake() {
    has cmake || from_pypi cmake 'cmake<4' || from_conda_forge cmake 'cmake<4'
}

# WebAssembly's exceptions with `try_table` need a recent V8.
need_node() {
    { has node && (($(node --print 'parseInt(process.versions.node)') >= 25)); } || from_conda_forge node nodejs=26
}

# A Rust that builds for wasm32, which the playground's compiler is.
need_wasm_rust() {
    local target=wasm32-unknown-unknown folder=$cache/rust-wasm
    [[ -d $(rustc --print target-libdir --target $target) ]] && return
    if [[ ! -d $folder/lib/rustlib/$target ]]; then
        has rustup && rustup target add $target && return
        has micromamba || return 1
        micromamba create --yes --quiet --prefix "$folder" --channel conda-forge rust=1.96 "rust-std-$target=1.96" || return 1
    fi
    PATH=$folder/bin:$PATH
}
