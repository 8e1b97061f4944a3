//! Programs that grow in one direction each, to show any cost that is more than linear.
//!
//! Each exports `run(x: u32) -> u32`, and is written together with what that returns for [`INPUT`].

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use wasmtime::Result;

/// The argument that `run` is given.
pub const INPUT: u32 = 77;

/// A family of programs.
pub struct Shape {
    /// The name of the shape and of its root file.
    pub name: &'static str,
    /// The largest size that is sure to build: a million lines, or about what engines allow in one function.
    pub most: usize,
    make: fn(u32, &mut Source) -> u32,
}

/// Every shape. A size is a number of lines, or of terms where they share lines.
pub const ALL: &[Shape] = &[
    Shape { name: "many_functions", most: 1_000_000, make: many_functions },
    Shape { name: "huge_function", most: 100_000, make: huge_function },
    Shape { name: "else_if_chain", most: 100_000, make: else_if_chain },
    Shape { name: "operator_chain", most: 100_000, make: |size, source| operator_chain(size, "\n       ", source) },
    Shape { name: "long_line", most: 100_000, make: |size, source| operator_chain(size, "", source) },
    Shape { name: "dense_switch", most: 100_000, make: |size, source| switch(size, 1, source) },
    Shape { name: "sparse_switch", most: 100_000, make: |size, source| switch(size, 4099, source) },
    Shape { name: "live_locals", most: 80_000, make: live_locals },
    Shape { name: "many_loops", most: 100_000, make: many_loops },
    Shape { name: "many_types", most: 1_000_000, make: many_types },
    Shape { name: "many_generics", most: 1_000_000, make: many_generics },
    Shape { name: "many_globals", most: 1_000_000, make: many_globals },
    Shape { name: "many_files", most: 1_000_000, make: many_files },
    Shape { name: "call_chain", most: 1_000_000, make: call_chain },
    Shape { name: "large_literal", most: 1_000_000, make: large_literal },
];

impl Shape {
    /// Writes the program of this size into `folder`. Returns its root file and its result.
    pub fn write(&self, size: usize, folder: &Path) -> Result<(PathBuf, u32)> {
        let mut source = Source::default();
        let result = (self.make)(u32::try_from(size.max(100))?, &mut source);
        for (name, text) in source.others {
            fs::create_dir_all(folder.join("files"))?;
            fs::write(folder.join("files").join(name), text)?;
        }
        let root = folder.join(self.name).with_extension("reed");
        fs::write(&root, source.root)?;
        Ok((root, result))
    }
}

#[derive(Default)]
struct Source {
    root: String,
    others: Vec<(String, String)>,
}

macro_rules! put {
    ($source:expr, $($format:tt)*) => { writeln!($source.root, $($format)*).expect("a string takes any text") };
}

const RUN: &str = "export func run(x: u32) -> u32 {";

/// Adds a `run` that sums `term(i)` for each `i` below `count`, in functions of a hundred terms.
fn sum_of(count: u32, source: &mut Source, term: impl Fn(u32) -> String) {
    let parts = count.div_ceil(100);
    for part in 0..parts {
        put!(source, "func part{part}(x: u32) -> u32 {{\n    var sum: u32 = 0;");
        for i in part * 100..count.min(part * 100 + 100) {
            put!(source, "    sum +%= {};", term(i));
        }
        put!(source, "    return sum;\n}}");
    }
    put!(source, "{RUN}\n    var sum: u32 = 0;");
    for part in 0..parts {
        put!(source, "    sum +%= part{part}(x);");
    }
    put!(source, "    return sum;\n}}");
}

fn wrapping_sum(terms: impl Iterator<Item = u32>) -> u32 {
    terms.fold(0, u32::wrapping_add)
}

fn many_functions(lines: u32, source: &mut Source) -> u32 {
    let count = lines / 5;
    for i in 0..count {
        put!(
            source,
            "func f{i}(x: u32) -> u32 {{\n    if x > {} {{ return x + {i}; }}\n    return x * 3;\n}}",
            i % 100
        );
    }
    sum_of(count, source, |i| format!("f{i}(x)"));
    wrapping_sum((0..count).map(|i| if INPUT > i % 100 { INPUT + i } else { INPUT * 3 }))
}

fn huge_function(lines: u32, source: &mut Source) -> u32 {
    put!(source, "{RUN}\n    var a = x;");
    let mut a = INPUT;
    for i in 0..lines / 2 {
        put!(source, "    a = (a * 3 + {i}) % 65521;\n    if a & 4 == 0 {{ a += x; }}");
        a = (a * 3 + i) % 65521;
        a += if a & 4 == 0 { INPUT } else { 0 };
    }
    put!(source, "    return a;\n}}");
    a
}

fn else_if_chain(lines: u32, source: &mut Source) -> u32 {
    put!(source, "{RUN}\n    var a: u32 = 0;\n    if x == 0 {{ a = 1; }}");
    for i in 1..lines {
        put!(source, "    else if x == {i} {{ a = x + {}; }}", i * 7);
    }
    put!(source, "    return a;\n}}");
    INPUT * 8
}

fn operator_chain(terms: u32, separator: &str, source: &mut Source) -> u32 {
    let chain: String = (0..terms).map(|i| format!("{separator} + (x ^ {})", i % 1000)).collect();
    put!(source, "{RUN}\n    return x{chain};\n}}");
    INPUT + (0..terms).map(|i| INPUT ^ (i % 1000)).sum::<u32>()
}

fn switch(arms: u32, stride: u32, source: &mut Source) -> u32 {
    put!(source, "{RUN}\n    return switch x *% {stride} {{");
    for i in 0..arms {
        put!(source, "        {} => x + {},", i * stride, i * 7 % 1000);
    }
    put!(source, "        else => 0,\n    }};\n}}");
    INPUT + INPUT * 7 % 1000
}

fn live_locals(lines: u32, source: &mut Source) -> u32 {
    let count = lines / 2;
    put!(source, "{RUN}");
    for i in 0..count {
        put!(source, "    let v{i} = x * {};", i + 1);
    }
    put!(source, "    var sum: u32 = 0;");
    for i in 0..count {
        put!(source, "    if x > {} {{ sum +%= v{i}; }}", i % 100);
    }
    put!(source, "    return sum;\n}}");
    wrapping_sum((0..count).filter(|i| INPUT > i % 100).map(|i| INPUT * (i + 1)))
}

fn many_loops(lines: u32, source: &mut Source) -> u32 {
    put!(source, "{RUN}\n    var a = x;");
    let mut a = INPUT;
    for n in 0..lines / 3 {
        put!(source, "    for i in 0..x % {} {{\n        a = (a + i * {n}) % 65521;\n    }}", n % 9 + 2);
        a = (0..INPUT % (n % 9 + 2)).fold(a, |a, i| (a + i * n) % 65521);
    }
    put!(source, "    return a;\n}}");
    a
}

fn many_types(lines: u32, source: &mut Source) -> u32 {
    let count = lines / 8;
    for i in 0..count {
        put!(source, "struct S{i} {{\n    value: u32,\n    next: &?S{},\n}}", i / 2);
        put!(source, "func make{i}(x: u32) -> &S{i} {{\n    return new S{i} {{ value: x + {i}, next: null }};\n}}");
    }
    sum_of(count, source, |i| format!("make{i}(x)->value"));
    wrapping_sum((0..count).map(|i| INPUT + i))
}

fn many_generics(lines: u32, source: &mut Source) -> u32 {
    let count = lines / 10;
    put!(source, "use std.vec.{{Vec}};");
    for i in 0..count {
        put!(source, "struct S{i} {{\n    value: u32,\n}}\nfunc f{i}(x: u32) -> u32 {{");
        put!(source, "    let items = Vec::<&S{i}>.empty();\n    items.push(new S{i} {{ value: x }});");
        put!(
            source,
            "    items.push(new S{i} {{ value: {i} }});\n    return items.pop()->value + items.get(0)->value;\n}}"
        );
    }
    sum_of(count, source, |i| format!("f{i}(x)"));
    wrapping_sum((0..count).map(|i| INPUT + i))
}

fn many_globals(lines: u32, source: &mut Source) -> u32 {
    let count = lines / 2;
    for i in 0..count {
        put!(source, "global G{i}: mut u32 = {i};");
    }
    sum_of(count, source, |i| format!("{{ G{i} += x; G{i} }}"));
    wrapping_sum((0..count).map(|i| INPUT + i))
}

fn many_files(lines: u32, source: &mut Source) -> u32 {
    let count = lines / 50;
    for i in 0..count {
        put!(source, "use \"files/m{i}.reed\" as m{i};");
        let steps: String = (0..44).map(|step| format!("    a += x ^ {step};\n")).collect();
        let text = format!("pub func f(x: u32) -> u32 {{\n    var a: u32 = {i};\n{steps}    return a;\n}}\n");
        source.others.push((format!("m{i}.reed"), text));
    }
    sum_of(count, source, |i| format!("m{i}.f(x)"));
    wrapping_sum((0..count).map(|i| i + (0..44).map(|step| INPUT ^ step).sum::<u32>()))
}

/// Each function calls the next. A run goes only `x` deep, which spares the engine's stack.
fn call_chain(lines: u32, source: &mut Source) -> u32 {
    let count = (lines / 4).max(INPUT + 1);
    for i in 0..count {
        put!(
            source,
            "func f{i}(x: u32) -> u32 {{\n    if x == 0 {{ return {i}; }}\n    return f{}(x - 1) + 2;\n}}",
            i + 1
        );
    }
    put!(source, "func f{count}(x: u32) -> u32 {{ return x; }}\n{RUN} return f0(x); }}");
    INPUT * 3
}

fn large_literal(lines: u32, source: &mut Source) -> u32 {
    put!(source, "static Table: [{lines}]u32 = [");
    let elements = (0..lines).map(|i| i.wrapping_mul(2_654_435_761));
    for element in elements.clone() {
        put!(source, "    {element},");
    }
    put!(source, "];\n{RUN}\n    var sum = x;\n    for element in Table {{ sum +%= element; }}\n    return sum;\n}}");
    wrapping_sum(elements).wrapping_add(INPUT)
}
