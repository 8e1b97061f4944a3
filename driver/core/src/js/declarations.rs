//! The `.d.ts` file.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::json;

use super::crossing::Crossing;
use super::interface::{Export, Interface, Item, WASI};

/// The words that cannot name a parameter in a TypeScript module.
const RESERVED: &str = "arguments await break case catch class const continue debugger default delete do else enum eval \
    export extends false finally for function if implements import in instanceof interface let new null package \
    private protected public return static super switch this throw true try typeof var void while with yield";

/// Which way a value crosses. More is accepted than is handed out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    ToWasm,
    FromWasm,
}
use Direction::{FromWasm, ToWasm};

pub(super) fn of(interface: &Interface) -> String {
    let mut text = include_str!("runtime/public.d.ts").to_owned();
    text += "\n/** What the program exports. */\nexport interface Exports {\n";
    interface.exports.iter().for_each(|it| export(&mut text, it));

    text += "}\n\n/** What the program imports. */\nexport interface Imports {\n";
    let mut modules = BTreeMap::<_, BTreeMap<_, _>>::new();
    for import in interface.imports.iter().filter(|import| import.module != WASI) {
        modules.entry(import.module).or_default().insert(import.name, &import.item);
    }
    for (module, items) in &modules {
        let _ = writeln!(text, "  {}: {{", json!(module));
        items.iter().for_each(|(name, item)| _ = writeln!(text, "    {}: {};", json!(name), imported(item)));
        text += "  };\n";
    }
    let _ = writeln!(text, "  /** Replacements for the built-in WASI functions. */");
    let _ = writeln!(text, "  {WASI}?: WebAssembly.ModuleImports;\n}}");

    text += "\n/** A running program. */\nexport interface Instance {\n  readonly exports: Exports;\n  \
             /** The engine's own instance, whose functions convert and check nothing. */\n  \
             readonly raw: WebAssembly.Instance;\n";
    if interface.is_command {
        text += "  /** Runs `main`, and returns the exit status. */\n  main(): number;\n";
    }
    let optional = if modules.is_empty() { "?" } else { "" };
    let _ = writeln!(
        text,
        "}}\n\n/** Loads the program, and runs its start function. */\nexport function instantiate(\
         options{optional}: Options & {{ imports{optional}: Imports }}): Promise<Instance>;"
    );
    text
}

fn export(text: &mut String, Export { name, item, doc }: &Export) {
    if let Some(doc) = doc {
        let _ = writeln!(text, "  /** {} */", doc.trim().replace("*/", "*\\/").replace('\n', "\n   * "));
    }
    let ty = match item {
        Item::Function { params, result } => function(params, ToWasm, result, FromWasm),
        Item::Global { value, mutable } => {
            format!("{{ {}value: {} }}", if *mutable { "" } else { "readonly " }, type_of(value, FromWasm))
        }
        _ => imported(item),
    };
    let _ = writeln!(text, "  readonly {}: {ty};", json!(name));
}

fn imported(item: &Item) -> String {
    match item {
        Item::Function { params, result } => function(params, FromWasm, result, ToWasm),
        Item::Global { value, mutable: false } => type_of(value, ToWasm),
        Item::Global { .. } => "WebAssembly.Global".to_owned(),
        Item::Memory => "WebAssembly.Memory".to_owned(),
        Item::Table => "WebAssembly.Table".to_owned(),
        // Not every release of TypeScript's library has `WebAssembly.Tag`.
        Item::Tag => "object".to_owned(),
    }
}

fn function(params: &[(String, Crossing)], inwards: Direction, result: &Crossing, outwards: Direction) -> String {
    let param = |(index, (name, ty)): (usize, &(String, Crossing))| {
        let ty = type_of(ty, inwards);
        if !name.is_ascii() || name == "_" {
            format!("${index}: {ty}")
        } else if RESERVED.split(' ').any(|word| word == name) {
            format!("{name}$: {ty}")
        } else {
            format!("{name}: {ty}")
        }
    };
    let result = match result {
        Crossing::Tuple { items } if items.is_empty() => "void".to_owned(),
        _ => type_of(result, outwards),
    };
    format!("({}) => {result}", join(params.iter().enumerate().map(param), ", "))
}

fn type_of(crossing: &Crossing, direction: Direction) -> String {
    let readonly = if direction == ToWasm { "readonly " } else { "" };
    match crossing {
        Crossing::Int { bits: 64, .. } => "bigint".to_owned(),
        Crossing::Int { .. } | Crossing::Float => "number".to_owned(),
        Crossing::Bool => "boolean".to_owned(),
        Crossing::Enum { members, .. } if !members.is_empty() => {
            join(members.iter().map(|(name, _)| json!(name).to_string()), " | ")
        }
        Crossing::Enum { .. } | Crossing::Vector => "never".to_owned(),
        Crossing::Tuple { items } => {
            format!("{readonly}[{}]", join(items.iter().map(|item| type_of(item, direction)), ", "))
        }
        Crossing::Record { fields } => {
            let fields = fields.iter().map(|(name, ty)| format!("{}: {}", json!(name), type_of(ty, direction)));
            format!("{{ {} }}", join(fields, "; "))
        }
        Crossing::Text { .. } if direction == ToWasm => "string | Uint8Array".to_owned(),
        Crossing::Text { .. } => "string".to_owned(),
        Crossing::Numbers { class, mutable: false, .. } if direction == ToWasm => {
            format!("{class} | readonly {}[]", if class.starts_with("Big") { "bigint" } else { "number" })
        }
        Crossing::Numbers { class, .. } | Crossing::View { class } => (*class).to_owned(),
        Crossing::List { item, mutable: false, .. } if direction == ToWasm => {
            format!("ReadonlyArray<{}>", type_of(item, direction))
        }
        Crossing::List { item, .. } => format!("Array<{}>", type_of(item, FromWasm)),
        Crossing::Nullable { item } => format!("{} | null", type_of(item, direction)),
        Crossing::Reference => "Reference".to_owned(),
    }
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
