//! `reedc lsp`, over the real protocol.

mod diagnostics;
mod editor;
mod names;
mod protocol;
mod writing;

const GEOMETRY: &str = "\
/// A place in the plane.
pub struct Point { x: i32, y: mut i32 }

impl Point {
    /// Both coordinates added.
    pub func sum(self) -> i32 { return self->x + self->y; }
}

/// The area of a rectangle.
///
/// It may be negative.
pub func area(corner: &Point, scale: i32) -> i32 { return corner->x * corner->y * scale; }

func hidden() {}
";

const MAIN: &str = r#"use "geometry.reed".{Point, area};
use "geometry.reed" as geo;
use std.vec.{Vec};

enum Color { Red, Green }

func main() {
    let y = 2;
    @print("😀 größe {}", y); let größe = new Point { x: 1, y };
    let colors = Vec::<Color>.empty();
    colors.push(Color.Red);
    @print("{}", area(größe, y) + geo.area(größe, 3) + größe.sum());
}
"#;

/// An editor with [`MAIN`] open, and [`GEOMETRY`] on disk.
fn project() -> editor::Editor {
    let mut editor = editor::Editor::with(&[("geometry.reed", GEOMETRY)]);
    editor.open("main.reed", MAIN);
    editor
}
