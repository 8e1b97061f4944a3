//! `reed.ron`.

use crate::support::Dir;

const PARAMS: &str = "
    enum Level { Low, High }
    param Count: u64 = 1;
    param Scale: f64 = 1.0;
    param Loud: bool = false;
    param Chosen: Level = Level.Low;
    export func all() -> (u64, f64, bool, Level) { return (Count, Scale, Loud, Chosen); }
";

const CONFIG: &str = r#"// A comment.
(
    version: 1,
    params: { "Count": 18446744073709551615, "Scale": 2.5e-3 /* small */, "Loud": true, "Chosen": High, "Elsewhere": 1 },
    modes: {
        "release-safe": (params: { "Count": 0x10, "Chosen": "Low" }),
        "release-small": (backend: "encoder"),
    },
)
"#;

#[test]
fn params_come_from_the_command_line_then_the_mode_then_the_top() {
    for config in [CONFIG.to_owned(), format!("\u{feff}{}", CONFIG.replace('\n', "\r\n"))] {
        let dir = Dir::with(&[("reed.ron", &config), ("src/deep/p.reed", PARAMS)]);
        let all = |options| dir.reedc(&format!("run src/deep/p.reed {options} --invoke all")).ok().replace('\n', " ");
        assert_eq!(all(""), "18446744073709551615 0.0025 true High ");
        assert_eq!(all("--mode release-safe"), "16 0.0025 true Low ");
        assert_eq!(all("--mode release-safe -D Count=7"), "7 0.0025 true Low ");
    }
}

#[test]
fn only_the_nearest_counts() {
    let dir = Dir::with(&[("reed.ron", CONFIG), ("src/reed.ron", "()"), ("src/p.reed", PARAMS)]);
    assert_eq!(dir.reedc("run src/p.reed --invoke all").ok(), "1\n1.0\nfalse\nLow\n");
}

#[test]
fn it_sets_a_modes_backend_and_the_command_line_overrides_that() {
    let dir = Dir::with(&[("reed.ron", r#"(modes: { "debug": (backend: "absent") })"#), ("p.reed", PARAMS)]);
    dir.reedc("check p.reed").fails(1, &["backend `absent` is not installed"]);
    dir.reedc("check p.reed --backend encoder").ok();
    assert!(dir.reedc("backends").ok().lines().any(|line| line.starts_with("absent") && line.ends_with(" debug")));
    dir.write("reed.ron", CONFIG);
    dir.reedc("check p.reed --mode release-small").ok();
}

#[test]
fn its_passes_replace_the_optimiser_but_not_what_the_language_requires() {
    let dir = Dir::with(&[("reed.ron", r#"(modes: { "release-safe": (passes: ["unused"]) })"#), ("p.reed", PARAMS)]);
    let stages = |mode| {
        let dump = dir.reedc(&format!("opt p.reed --mode {mode} --verbose-ir=all")).stderr;
        dump.lines().filter_map(|line| Some(line.strip_prefix("# Stage: ")?.to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(stages("release-safe"), [stages("debug"), vec!["unused".into()]].concat());
}

#[test]
fn a_mistake_is_shown_where_it_is() {
    for (config, parts) in [
        ("(\n  modes: { \"fast\": () })", ["reed.ron:2:", "`fast` is not a mode"]),
        ("(\n\n  mode: {})", ["reed.ron:3:", "`mode`"]),
        ("(modes: { \"debug\": (passes: [\"unusde\"]) })", ["reed.ron:1:", "did you mean `unused`?"]),
        ("(params: { \"Count\": 1, \"Count\": 2 })", ["reed.ron:1:", "`Count` is set twice"]),
        ("(version: 2)", ["reed.ron:1:", "version 2"]),
        ("(params: {", ["reed.ron:1:", "E0904"]),
        ("(params: { \"Count\": -1 })", ["reed.ron", "Count"]),
    ] {
        Dir::with(&[("reed.ron", config), ("p.reed", PARAMS)]).reedc("check p.reed").fails(1, &parts);
    }
}
