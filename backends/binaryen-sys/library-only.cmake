# binaryen-sys links only the library; leaving out wasm-opt and the other programs saves minutes.
set(BUILD_TOOLS OFF CACHE BOOL "" FORCE)
