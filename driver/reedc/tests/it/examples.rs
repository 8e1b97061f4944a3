//! The programs in `docs/examples`, against other implementations of the same jobs.

use std::fs;

use serde_json::{Value, json};

use crate::modes::modes;
use crate::support::{Dir, Ran, repository};

/// An example, built in every mode.
struct Example {
    dir: Dir,
}

impl Example {
    fn build(name: &str, options: &str) -> Example {
        let dir = Dir::with(&[]);
        let source = repository().join("docs/examples").join(name).with_extension("reed");
        for (i, mode) in modes().iter().enumerate() {
            let built = Ran::of(dir.command(&format!("build {mode} {options} -o {i}.wasm")).arg(&source), b"");
            assert_eq!((built.status, built.stderr.as_str()), (Some(0), ""), "{mode}");
        }
        Example { dir }
    }

    /// What every build does, which must be the same.
    fn run(&self, args: &str, input: impl AsRef<[u8]>) -> Ran {
        let run = |i| Ran::of(&mut self.dir.command(&format!("run {i}.wasm {args}")), input.as_ref());
        let first = run(0);
        for (i, mode) in modes().iter().enumerate().skip(1) {
            let other = run(i);
            assert_eq!((other.status, &other.stderr), (first.status, &first.stderr), "{mode}");
            assert!(other.bytes == first.bytes, "the output differs under {mode}");
        }
        first
    }
}

#[test]
fn hello_greets() {
    assert_eq!(Example::build("hello", "").run("", "").ok(), "Hello, world!\n");
}

#[test]
#[ignore = "needs reedc-binaryen"]
fn hello_is_under_500_bytes() {
    let dir = Dir::with(&[]);
    let source = repository().join("docs/examples/hello.reed");
    Ran::of(dir.command("build --mode release-small").arg(source).args(["-o", "hello.wasm"]), b"").ok();
    assert!(dir.read("hello.wasm").len() < 500, "{} bytes", dir.read("hello.wasm").len());
}

#[test]
fn primes_finds_those_below_a_million() {
    let primes = Example::build("primes", "-D Limit=1000000");
    assert_eq!(primes.run("", "").ok(), "78498 primes below 1000000, the last is 999983\n");
}

#[test]
fn wordcount_counts_input_and_files() {
    let wordcount = Example::build("wordcount", "-D Top=3");
    let text = "The cat, the HAT.\r\n\tÉté été été — the end\n";
    let expected = format!("2 lines, 10 words, {} bytes\n      3 the\n      2 été\n      1 cat\n", text.len());
    assert_eq!(wordcount.run("", text).ok(), expected);

    wordcount.dir.write("a.txt", "\u{feff}one two\n");
    wordcount.dir.write("b.txt", "one");
    let both = wordcount.run("--dir . -- a.txt b.txt", "").ok();
    assert_eq!(both, "1 lines, 3 words, 14 bytes\n      2 one\n      1 two\n");
    wordcount.run("--dir . -- c.txt", "").fails(1, &["c.txt: no such file"]);
    wordcount.run("-- a.txt", "").fails(1, &["a.txt: not inside a directory granted"]);
}

fn random_json(random: &mut fastrand::Rng, depth: u32) -> Value {
    let text = |random: &mut fastrand::Rng| -> String {
        (0..random.usize(..6)).map(|_| random.choice(['a', '"', '\\', '\n', '\u{1}', 'é', '😀']).unwrap()).collect()
    };
    match random.u32(..if depth == 0 { 5 } else { 8 }) {
        0 => Value::Null,
        1 => json!(random.bool()),
        2 => json!(random.i64(..)),
        3 => json!((random.f64() - 0.5) * 10f64.powi(random.i32(-30..30))),
        4 => json!(text(random)),
        5 => (0..random.usize(..5)).map(|_| random_json(random, depth - 1)).collect(),
        _ => (0..random.usize(..5)).map(|_| (text(random), random_json(random, depth - 1))).collect(),
    }
}

#[test]
fn json_indents_as_serde_does() {
    let mut random = fastrand::Rng::with_seed(1);
    let value: Value = (0..300).map(|_| random_json(&mut random, 5)).collect();
    let json = Example::build("json", "");
    assert_eq!(json.run("", format!("\u{feff} {value}\r\n")).ok(), format!("{value:#}\n"));
    json.run("", "[1,\n  2,]").fails(1, &["line 2, column 5: expected a value"]);
    json.run("", "[".repeat(5000)).fails(1, &["nested too deeply"]);
    for malformed in ["", "01", "\"a", "\"\\x\"", "{\"a\" 1}", "[1 2]", "1.e3", "{,}"] {
        assert!(serde_json::from_str::<Value>(malformed).is_err());
        json.run("", malformed).fails(1, &["json: line 1"]);
    }
}

#[test]
fn interpreter_runs_programs_and_reports_their_faults() {
    let interpreter = Example::build("interpreter", "");
    let program = "def fib(n) { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } };
        print(fib(20));
        a = 1071; b = 462;
        while b > 0 { rest = a % b; a = b; b = rest };
        print(a); print(sqrt(2))";
    assert_eq!(interpreter.run("", program).ok(), format!("6765\n21\n{}\n", 2f64.sqrt()));
    interpreter.run("", "print(1);\nprint(2 +)").fails(1, &["line 2: expected a name or a number, found `)`"]);
    interpreter.run("", "x + 1").fails(1, &["`x` has no value"]);
    interpreter.run("", "def f() { f() }; f()").fails(1, &["too many nested calls"]);
}

#[test]
fn gunzip_agrees_with_gzip() {
    let gunzip = Example::build("gunzip", "");
    let gzip = |args: &[&str], input: &[u8]| {
        let ran = Ran::of(gunzip.dir.program("gzip").args(args), input);
        assert_eq!(ran.status, Some(0), "{}", ran.stderr);
        ran.bytes
    };
    let mut random = fastrand::Rng::with_seed(2);
    let noise: Vec<u8> = (0..100_000).map(|_| random.u8(..)).collect();
    let prose = fs::read(repository().join("docs/language.md")).unwrap().repeat(8);
    gunzip.dir.write("named.txt", &prose);
    // Fixed codes, stored blocks, dynamic codes, the longest matches, and a header with a name.
    let members = [
        gzip(&[], b""),
        gzip(&[], b"abcabcabc"),
        gzip(&[], &noise),
        gzip(&["-1"], &prose),
        gzip(&["-9"], &[0; 200_000]),
        gzip(&["-9", "-c", "named.txt"], b""),
    ];
    let archive = members.concat();
    let ran = gunzip.run("", &archive);
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    assert!(ran.bytes == gzip(&["-d"], &archive));

    let mut damaged = members[2].clone();
    damaged[5000] ^= 1;
    gunzip.run("", damaged).fails(1, &["wrong checksum"]);
    gunzip.run("", &members[3][..1000]).fails(1, &["unexpected end of input"]);
    gunzip.run("", "plain text").fails(1, &["not in gzip format"]);
}

#[test]
fn sudoku_fills_in_a_valid_grid() {
    let sudoku = Example::build("sudoku", "");
    // Two thirds of the cells of a grid whose rows are shifts of each other are left blank.
    let mut random = fastrand::Rng::with_seed(3);
    let given = |i: usize| if random.u32(..3) == 0 { b'1' + ((i / 9 * 3 + i / 27 + i) % 9) as u8 } else { b'.' };
    let puzzle: Vec<u8> = (0..81).map(given).collect();
    let solved: Vec<u8> = sudoku.run("", &puzzle).ok().bytes().filter(|byte| (b'1'..=b'9').contains(byte)).collect();
    assert_eq!(solved.len(), 81);
    for i in 0..81 {
        assert!(puzzle[i] == b'.' || puzzle[i] == solved[i]);
        let meets = |j: &usize| i / 9 == j / 9 || i % 9 == j % 9 || (i / 27, i % 9 / 3) == (j / 27, j % 9 / 3);
        assert!((0..i).filter(meets).all(|j| solved[i] != solved[j]));
    }
    sudoku.run("", format!("11{}", ".".repeat(79))).fails(1, &["no solution"]);
}

#[test]
fn mandelbrot_draws_what_scalar_code_does() {
    let mut expected = String::new();
    for y in 0..20 {
        for x in 0..61 {
            let c = (x as f32 / 61.0 * 3.0 - 2.25, (y as f32 + 0.5) / 20.0 * 2.5 - 1.25);
            let orbit = std::iter::successors(Some(c), |&(a, b)| Some((a * a - b * b + c.0, (a + a) * b + c.1)));
            let time = orbit.take(64).take_while(|(a, b)| a * a + b * b <= 4.0).count();
            expected.push(b" .:-=+*%#"[if time == 64 { 8 } else { (time / 2).min(7) }].into());
        }
        expected.push('\n');
    }
    assert_eq!(Example::build("mandelbrot", "-D Width=61 -D Height=20").run("", "").ok(), expected);
}

#[test]
fn their_own_tests_pass() {
    for name in ["primes", "wordcount", "interpreter"] {
        let source = repository().join("docs/examples").join(name).with_extension("reed");
        Ran::of(Dir::with(&[]).command("test").arg(source), b"").ok();
    }
}

#[test]
fn the_projects_reed_is_formatted() {
    let folders = ["docs/examples", "frontend/sema/std", "driver/reedc/tests/std", "tools/bench/kernels"];
    Ran::of(Dir::with(&[]).command("fmt --check").args(folders.map(|folder| repository().join(folder))), b"").ok();
}

#[test]
#[ignore = "needs Node 25 or later"]
fn v8_runs_them_alike() {
    const HOST: &str = "
        const wasi = new (require('node:wasi').WASI)({ version: 'preview1', args: process.argv.slice(1), preopens: { '.': '.' } });
        const module = new WebAssembly.Module(require('node:fs').readFileSync(process.argv[1]));
        process.exitCode = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));";
    let page = fs::read(repository().join("docs/std.md")).unwrap();
    let archive = Ran::of(&mut Dir::with(&[]).program("gzip"), &page).bytes;
    let cases: [(&str, &str, &[u8]); 5] = [
        ("gunzip", "", &archive),
        ("interpreter", "", b"x = 1; while x < 1e9 { x = x * 7.3; print(x) }; y"),
        ("json", "", br#"{"a": [1, {}, "\u00e9"], "b": null}"#),
        ("mandelbrot", "", b""),
        ("wordcount", "page.md", b""),
    ];
    for (name, args, input) in cases {
        let example = Example::build(name, "");
        example.dir.write("page.md", &page);
        let expected = example.run(&format!("--dir . -- {args}"), input);
        for i in 0..modes().len() {
            let mut node = example.dir.program("node");
            node.args(["--no-warnings", "-e", HOST, &format!("{i}.wasm")]).args(args.split_whitespace());
            let ran = Ran::of(&mut node, input);
            assert_eq!((ran.status, &ran.stderr), (expected.status, &expected.stderr), "{name}");
            assert!(ran.bytes == expected.bytes, "{name}");
        }
    }
}
