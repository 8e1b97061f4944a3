var state: u32 = 0;

pub fn reset() void {
    state = 12345;
}

pub fn next() u32 {
    state = state *% 1664525 +% 1013904223;
    return state >> 8;
}
