var storage: [1_000_000]bool = undefined;

fn sumOfPrimes(composite: []bool) u64 {
    for (0..composite.len) |i| composite[i] = false;
    var p: usize = 2;
    while (p * p < composite.len) : (p += 1) {
        if (!composite[p]) {
            var multiple = p * p;
            while (multiple < composite.len) : (multiple += p) composite[multiple] = true;
        }
    }
    var sum: u64 = 0;
    for (2..composite.len) |i| {
        if (!composite[i]) sum += i;
    }
    return sum;
}

export fn run(size: u32) u64 {
    var total: u64 = 0;
    for (0..12) |round| total += sumOfPrimes(storage[0 .. size - round]);
    return total;
}
