fn power(base: u64, exponent: u64, modulus: u64) u64 {
    var result: u64 = 1;
    var square = base % modulus;
    var rest = exponent;
    while (rest > 0) : (rest /= 2) {
        if (rest % 2 == 1) result = result * square % modulus;
        square = square * square % modulus;
    }
    return result;
}

fn collatzSteps(first: u64) u32 {
    var n = first;
    var steps: u32 = 0;
    while (n != 1) : (steps += 1) n = if (n % 2 == 0) n / 2 else 3 * n + 1;
    return steps;
}

export fn run(size: u32) u64 {
    var total: u64 = 0;
    for (1..size) |i| {
        const candidate = 1_000_000_001 + 2 * @as(u64, i);
        if (power(2, candidate - 1, candidate) == 1) total += candidate;
        total += collatzSteps(i);
    }
    return total;
}
