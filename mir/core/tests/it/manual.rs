//! `docs/mir.md` is current: its examples parse, and its op reference is the table's.

use crate::parse;
use reed_mir::*;

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/mir.md");
const MARK: &str = "<!-- The rest is generated: REED_BLESS=1 cargo test -p reed-mir manual -->\n";

fn manual() -> String {
    std::fs::read_to_string(MANUAL).unwrap().replace("\r\n", "\n")
}

#[test]
fn examples_parse() {
    let manual = manual();
    let examples: Vec<&str> = manual.split("```mir\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        let printed = text::print(&parse(example));
        assert!(!example.contains("# Begin Function") || printed == example, "it prints as\n{printed}");
    }
}

#[test]
fn op_reference_is_current() {
    let manual = manual();
    let current = format!("{}{MARK}{}", manual.split_once(MARK).unwrap().0, reference());
    if std::env::var_os("REED_BLESS").is_some() {
        return std::fs::write(MANUAL, current).unwrap();
    }
    assert!(manual == current, "docs/mir.md is stale: run `REED_BLESS=1 cargo test -p reed-mir manual`");
}

fn reference() -> String {
    let mut text =
        String::from("\n### Control flow, checks and addresses\n\n| Op | Immediate | Meaning |\n| --- | --- | --- |\n");
    let (own, borrowed): (Vec<Op>, Vec<Op>) = Op::ALL.iter().partition(|op| !op.info().doc.is_empty());
    for op in own {
        text += &format!("| `{}` | {} | {} |\n", op.name(), immediate(op), op.info().doc.concat().trim());
    }
    for feature in [Feature::Core].iter().chain(Feature::OPTIONAL) {
        let mut rows: Vec<(String, Vec<String>)> = Vec::new();
        for &op in borrowed.iter().filter(|op| op.info().feature == *feature) {
            let (columns, name) = ([immediate(op), types(op), effects(op)].join(" | "), format!("`{}`", op.name()));
            match rows.iter_mut().find(|row| row.0 == columns) {
                Some(row) => row.1.push(name),
                None => rows.push((columns, vec![name])),
            }
        }
        if !rows.is_empty() {
            text += &format!("\n### WebAssembly: {}\n\n| Ops | Immediate | Types | Effects |\n", feature.name());
            text += "| --- | --- | --- | --- |\n";
            text.extend(rows.iter().map(|(columns, names)| format!("| {} | {columns} |\n", names.join(", "))));
        }
    }
    text
}

fn immediate(op: Op) -> String {
    match op.info().imm {
        ImmKind::None => String::new(),
        kind => format!("{kind:?}").split('(').next().unwrap().to_owned(),
    }
}

fn types(op: Op) -> String {
    let spell = |operands: &[Operand]| operands.iter().map(|it| format!("{it:?} ").to_lowercase()).collect::<String>();
    match op.info().signature {
        Some((params, results)) => format!("{}→ {}", spell(params), spell(results)).trim_end().to_owned(),
        None => "as in WebAssembly".to_owned(),
    }
}

fn effects(op: Op) -> String {
    let effects = op.effects();
    let region = format!("{:?}", effects.region).to_lowercase();
    let listed = [
        (effects.floats(), "constant".to_owned()),
        (effects.writes(), format!("writes {region}")),
        (effects.reads() && !effects.writes(), format!("reads {region}")),
        (effects.allocates(), "allocates".to_owned()),
        (effects.traps(), "may trap".to_owned()),
    ];
    listed.into_iter().filter(|(holds, _)| *holds).map(|(_, words)| words).collect::<Vec<_>>().join(", ")
}
