//! Positions, rendering and suggestions through the public API.

use reed_diag::{
    Diagnostic, LineColumn, SourceError, SourceFile, SourceMap, Span, Utf16Position, did_you_mean, render_human,
    render_json,
};

reed_diag::codes! {
    DEMO = "E9999", "demo", "For tests.";
}

#[test]
fn positions_agree_with_counting_from_the_start() {
    let text = ["aé漢😀\tb".repeat(40), String::new(), "x".repeat(700), "😀".into(), String::new()].join("\n");
    let file = SourceFile::new("a", text.as_str());
    for offset in (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
        let line = text[..offset].matches('\n').count() as u32;
        let before = text[..offset].rsplit('\n').next().unwrap();
        let position = LineColumn { line: line + 1, column: before.chars().count() as u32 + 1 };
        let utf16 = Utf16Position { line, character: before.encode_utf16().count() as u32 };
        assert_eq!((file.line_column(offset as u32), file.utf16_position(offset as u32)), (position, utf16));
        assert_eq!((file.offset(position), file.utf16_offset(utf16)), (offset as u32, offset as u32));
    }
    assert_eq!((file.line_text(4), file.line_text(0), file.line_text(6)), (Some("😀"), None, None));
    assert_eq!(file.utf16_offset(Utf16Position { line: u32::MAX, character: 0 }), file.end());
}

#[test]
fn a_windows_file_equals_a_clean_one() {
    let (clean, windows) = (SourceFile::new("a", "x\ny\n"), SourceFile::new("a", "\u{feff}x\r\ny\r\n"));
    assert_eq!((clean.text(), clean.content_hash()), (windows.text(), windows.content_hash()));
    assert_eq!([clean.as_saved("z\n".into()), windows.as_saved("z\n".into())], ["z\n", "\u{feff}z\r\n"]);
    assert_eq!(SourceFile::new("a", "x\ry\r").text(), clean.text());
    assert_ne!(clean.content_hash(), SourceFile::new("a", "x\nz\n").content_hash());
}

#[test]
fn invalid_utf8_has_a_position() {
    let error = SourceFile::from_bytes("a", b"ok\r\n\xC3\xA9\xFF".to_vec()).unwrap_err();
    assert_eq!(error, SourceError::InvalidUtf8(LineColumn { line: 2, column: 2 }));
}

#[test]
fn a_long_line_is_windowed_and_keeps_its_column() {
    let mut sources = SourceMap::new();
    let file = sources.add(SourceFile::new("a.reed", format!("\n{}bad{}", "é".repeat(50_000), "x".repeat(50_000))));
    let span = Span::new(file, 100_001, 100_004);
    let text = render_human(&Diagnostic::error(DEMO, "no").at(span).with_fix("remove it", span, ""), &sources, false);
    assert!(text.contains("a.reed:2:50001") && text.contains("ébadx") && text.len() < 500, "{text}");
    assert!(text.contains(" ^^^\n") && text.contains("help: remove it"), "{text}");
}

#[test]
fn every_span_renders_at_its_own_position() {
    let mut sources = SourceMap::new();
    let file = sources.add(SourceFile::new("a", "é\n\n\tb c\n"));
    for start in [0, 2, 3, 4, 5, 8, 9] {
        for end in start..12 {
            let span = Span::new(file, start, end);
            let text =
                render_human(&Diagnostic::error(DEMO, "no").at(span).with_fix("try", span, ";"), &sources, false);
            let at = sources[file].line_column(start);
            assert!(text.contains(&format!("a:{}:{}\n", at.line, at.column)), "{span:?}\n{text}");
        }
    }
}

#[test]
fn json_has_positions_and_fixes() {
    let mut sources = SourceMap::new();
    let span = Span::new(sources.add(SourceFile::new("a.reed", "\né p.x")), 5, 6);
    let warning = Diagnostic::warning(ALL[0], "\"dot\"").at(span).with_fix("use an arrow", span, "->");
    let json: serde_json::Value = render_json(&warning, &sources).parse().unwrap();
    assert_eq!([&json["severity"], &json["code"], &json["message"]], ["warning", "E9999", "\"dot\""]);
    assert_eq!([&json["line"], &json["column"], &json["labels"][0]["end_column"]], [2, 4, 5]);
    assert_eq!(json["fixes"][0]["edits"][0]["replacement"], "->");
}

#[test]
fn suggestions_are_near_or_absent() {
    let names = ["length", "count", "Point", "y"];
    let guesses = ["lenght", "cont", "POINT", "x", "total"].map(|wrong| did_you_mean(wrong, names));
    assert_eq!(guesses, [Some("length"), Some("count"), Some("Point"), None, None]);
}
