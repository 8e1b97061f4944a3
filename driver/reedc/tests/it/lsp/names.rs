//! Hover, definition, references, rename and symbols.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{GEOMETRY, MAIN, project};
use crate::support::assert_contains;

#[track_caller]
fn hover(editor: &mut Editor, excerpt: &str) -> String {
    editor.ask_at("hover", excerpt)["contents"]["value"].as_str().expect(excerpt).into()
}

fn rename(editor: &mut Editor, name: &str, excerpt: &str, new: &str) -> Result<Vec<(String, String)>, String> {
    let mut params = editor.at(name, excerpt);
    params["newName"] = new.into();
    let edit = editor.try_ask("textDocument/rename", params);
    edit.map(|edit| editor.changed(&edit)).map_err(|error| error["message"].as_str().unwrap().into())
}

#[test]
fn hover_shows_types_and_doc_comments() {
    let mut editor = project();
    assert_eq!(
        hover(&mut editor, "ar‸ea(größe, y)"),
        "```reed\npub func area(corner: &Point, scale: i32) -> i32\n```\n\nThe area of a rectangle.\n\nIt may be negative.",
    );
    assert_contains(&hover(&mut editor, "let größe‸ ="), &["größe: &Point"]);
    assert_contains(&hover(&mut editor, ".‸sum"), &["sum(self) -> i32", "Both coordinates added."]);
    assert_contains(&hover(&mut editor, "colors.‸push"), &["push(self", "Adds an element"]);
    assert_contains(&hover(&mut editor, "@pr‸int"), &["@print(format", "standard output"]);
    assert_eq!(editor.ask_at("hover", "‸func main"), Value::Null);
    let range = editor.ask_at("hover", "let ‸größe")["range"].clone();
    assert_eq!(editor.slice("main.reed", &range), "größe");
}

#[test]
fn names_are_known_in_broken_unused_generic_and_test_code() {
    let mut editor = Editor::of(
        "struct Box<T> { value: T, count: u8 }\nimpl Box<T> { func get(self) -> u8 { return self->count; } }\n\
         func broken(n: u16) {\n    let a = n +;\n    let b = n;\n    b\n\ntest \"t\" { let c = 1.5; _ = c; }",
    );
    assert_contains(&hover(&mut editor, "self->‸count"), &["u8"]);
    assert_contains(&hover(&mut editor, "let ‸b"), &["b: u16"]);
    assert_contains(&hover(&mut editor, "_ = ‸c"), &["c: f64"]);
}

#[test]
fn hover_in_a_generic_function_shows_each_instantiation() {
    let mut editor = Editor::of("func same<T>(x: T) -> T { return x; }\nfunc main() { same(1); same(true); same(2); }");
    assert_eq!(hover(&mut editor, "return ‸x"), "```reed\nx: T\nx: bool\nx: i32\n```");
}

#[test]
fn definitions_are_found_in_any_file() {
    let mut editor = project();
    for (excerpt, place) in [
        ("‸größe.sum", "main.reed: @print(\"😀 größe {}\", y); let ‸größe = new Point { x: 1, y };"),
        ("Color.‸Red", "main.reed: enum Color { ‸Red, Green }"),
        ("new ‸Point", "geometry.reed: pub struct ‸Point { x: i32, y: mut i32 }"),
        ("{ ‸x: 1", "geometry.reed: pub struct Point { ‸x: i32, y: mut i32 }"),
        ("‸geo.area", "geometry.reed: ‸/// A place in the plane."),
    ] {
        let found = editor.ask_at("definition", excerpt);
        assert_eq!(editor.places(&found), [place]);
    }
}

#[test]
fn the_standard_library_can_be_browsed() {
    let mut editor = project();
    let found = editor.ask_at("definition", "colors.‸push");
    assert_contains(&editor.places(&found)[0], &["/vec.reed: ", "func ‸push("]);
    let uri = found[0]["uri"].as_str().unwrap();
    editor.open(uri, &editor.text(uri));
    let inside = editor.ask("textDocument/definition", editor.at(uri, "use \"sort.reed\" as ‸"));
    assert_contains(&editor.places(&inside)[0], &["/sort.reed: "]);
    assert_eq!(editor.diagnostics(uri).len(), 0);
}

#[test]
fn references_include_files_that_are_not_open() {
    let mut editor = project();
    editor.dir.write("sub/other.reed", "use \"../geometry.reed\" as g;\nconst F = g.area;");
    editor.dir.write("unrelated.reed", "func area() {}");
    let mut params = editor.at("main.reed", "geo.‸area");
    params["context"] = json!({ "includeDeclaration": false });
    let found = editor.ask("textDocument/references", params.clone());
    assert_eq!(
        editor.places(&found),
        [
            "main.reed: use \"geometry.reed\".{Point, ‸area};",
            "main.reed: @print(\"{}\", ‸area(größe, y) + geo.area(größe, 3) + größe.sum());",
            "main.reed: @print(\"{}\", area(größe, y) + geo.‸area(größe, 3) + größe.sum());",
            "sub/other.reed: const F = g.‸area;",
        ],
    );
    params["context"] = json!({ "includeDeclaration": true });
    assert_eq!(editor.ask("textDocument/references", params).as_array().unwrap().len(), 5);
    assert_eq!(editor.ask_at("documentHighlight", "let ‸größe").as_array().unwrap().len(), 4);
}

#[test]
fn rename_edits_every_mention_and_spells_out_shorthands() {
    let mut editor = project();
    let both =
        |geometry: String, main: String| Ok(vec![("geometry.reed".into(), geometry), ("main.reed".into(), main)]);
    let only = |main: String| Ok(vec![("main.reed".into(), main)]);
    let expected = both(GEOMETRY.replace("func area", "func 面積"), MAIN.replace("area", "面積"));
    assert_eq!(rename(&mut editor, "geometry.reed", "func ‸area", "面積"), expected);
    let expected = both(GEOMETRY.replace(" y:", " up:").replace("->y", "->up"), MAIN.replace("y }", "up: y }"));
    assert_eq!(rename(&mut editor, "geometry.reed", "‸y: mut", "up"), expected);
    let expected =
        MAIN.replace("let y", "let two").replace("y)", "two)").replace("empttwo", "empty").replace("y }", "y: two }");
    assert_eq!(rename(&mut editor, "main.reed", "1, ‸y }", "two"), only(expected));
    assert_eq!(
        rename(&mut editor, "main.reed", "‸geo.area", "g"),
        only(MAIN.replace("geo;", "g;").replace("geo.", "g."))
    );
    let range = editor.ask_at("prepareRename", "grö‸ße.sum");
    assert_eq!(editor.slice("main.reed", &range), "größe");
}

#[test]
fn rename_leaves_an_alias_its_name() {
    let mut editor = Editor::with(&[("a.reed", "pub const One = 1;")]);
    editor.open("main.reed", "use \"a.reed\".{One as Unit};\nconst Two = Unit + Unit;");
    let texts =
        |files: Result<Vec<(String, String)>, _>| files.unwrap().into_iter().map(|(_, text)| text).collect::<Vec<_>>();
    assert_eq!(
        texts(rename(&mut editor, "main.reed", "‸One", "Eins")),
        ["pub const Eins = 1;", "use \"a.reed\".{Eins as Unit};\nconst Two = Unit + Unit;"],
    );
    assert_eq!(
        texts(rename(&mut editor, "main.reed", "+ ‸Unit", "U")),
        ["use \"a.reed\".{One as U};\nconst Two = U + U;"]
    );
}

#[test]
fn rename_refuses_to_change_the_meaning() {
    let mut editor = project();
    editor.open("b.reed", "const Limit = 9;\nexport func f(a: i32) -> i32 { let b = 1; return a + b + Limit; }");
    editor.open("c.reed", "struct S { size: i32 }\nfunc f() { _ = missing()->size; }");
    for (name, excerpt, new, reason) in [
        ("main.reed", "let ‸y", "while", "cannot be a name"),
        ("main.reed", "let ‸y", "a b", "cannot be a name"),
        ("main.reed", "colors.‸push", "add", "standard library"),
        ("main.reed", "std.‸vec", "list", "standard library"),
        ("main.reed", "‸func main", "f", "no name here"),
        ("main.reed", "Color.‸Red", "Green", "would cause an error"),
        ("geometry.reed", "return ‸self", "this", "cannot be renamed"),
        ("b.reed", "let ‸b", "a", "hide"),
        ("b.reed", "const ‸Limit", "b", "hide"),
        ("c.reed", "‸size", "len", "cannot tell what `size` means at"),
    ] {
        assert_contains(&rename(&mut editor, name, excerpt, new).unwrap_err(), &[reason]);
    }
}

#[test]
fn symbols_outline_a_file_and_search_the_workspace() {
    fn outline(symbols: &Value) -> Vec<String> {
        let line = |symbol: &Value| {
            format!("{} {}{:?}", symbol["kind"], symbol["name"].as_str().unwrap(), outline(&symbol["children"]))
        };
        symbols.as_array().into_iter().flatten().map(|symbol| line(symbol).replace('"', "").replace("[]", "")).collect()
    }
    let mut editor = project();
    assert_eq!(
        outline(&editor.ask_about("documentSymbol", "geometry.reed")),
        ["23 Point[8 x, 8 y]", "19 impl Point[6 sum]", "12 area", "12 hidden"],
    );
    let found = editor.ask("workspace/symbol", json!({ "query": "RE" }));
    assert_eq!(outline(&found), ["22 Red", "12 area", "22 Green"]);
    assert_eq!(editor.places(&json!([found[0]["location"]])), ["main.reed: enum Color { ‸Red, Green }"]);
}

#[test]
fn semantic_tokens_classify_words_by_their_meaning() {
    let mut editor =
        Editor::of("/* 😀\n b */ global table: u8 = 'é';\nexport func é() -> u8 { @max(table, 1) } // End.");
    let data = editor.ask_about("semanticTokens/full", "main.reed")["data"].clone();
    let (mut line, mut column, mut found) = (0, 0, Vec::new());
    for token in serde_json::from_value::<Vec<usize>>(data).unwrap().chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let at = |column| json!({ "line": line, "character": column });
        let text = editor.slice("main.reed", &json!({ "start": at(column), "end": at(column + token[2]) }));
        let class = &editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"][token[3]];
        found.push(format!("{text}:{}", class.as_str().unwrap()));
    }
    assert_eq!(
        found.join(" "),
        "/* 😀:comment b */:comment global:keyword table:variable u8:type 'é':string export:keyword func:keyword \
         é:function u8:type @max:macro table:variable 1:number // End.:comment",
    );
}
