//! The codes of syntax errors. The tests check that each example marked `error` gives its code.

reed_diag::codes! {
    UNEXPECTED_TOKEN = "E0001", "unexpected token",
"The text does not follow Reed's grammar here. The message says what could have come instead.

```reed,error
func area(side i32) -> i32 { return side * side; }
```

This parameter needs a colon: `side: i32`.";

    MISSING_SEMICOLON = "E0002", "missing semicolon",
"A statement ends with `;`, unless it ends with a block or is the value of the block around it.

```reed,error
func main() {
    let x = 1
    let y = 2;
}
```";

    UNCLOSED_BRACE = "E0003", "unclosed brace",
"A `{` has no `}` before the next item or the end of the file. Indentation suggests which one.

```reed,error
func main() {
    if true {
}
```";

    UNKNOWN_CHARACTER = "E0004", "unknown character",
"This character has no meaning outside a string or comment. Text from a word processor often brings typographic quotes,
dashes or no-break spaces.

```reed,error
const Price = $5;
```";

    UNTERMINATED = "E0005", "unterminated string, character or comment",
"A string, character literal or block comment is never closed. Block comments nest, so each `/*` needs its own `*/`. A raw
string ends with as many `#` as it began with.

```reed,error
const Name = \"Reed;
```";

    INVALID_NUMBER = "E0006", "invalid number",
"Numbers are written like `1_000`, `0xFF`, `0o17`, `0b101`, `1.5` or `2e-3`. They take no suffix: the context gives their
type, as in `let small: u8 = 1;`.

```reed,error
const Small = 1u8;
```";

    NUMBER_TOO_LARGE = "E0007", "number too large",
"An integer literal must fit `u64`, and a float literal `f64`.

```reed,error
const Big = 100_000_000_000_000_000_000;
```

As a float, this one is `1e20`.";

    INVALID_ESCAPE = "E0008", "invalid escape",
r#"The escapes are `\n`, `\r`, `\t`, `\0`, `\\`, `\"`, `\'`, `\x7F` (a byte) and `\u{1F600}` (a character). A backslash at
the end of a line joins it to the next.

```reed,error
const Folder = "C:\Windows";
```

A raw string has no escapes: `r"C:\Windows"`."#;

    INVALID_CHARACTER_LITERAL = "E0009", "invalid character literal",
"Single quotes hold one Unicode character and give its code point, an integer. A string takes double quotes.

```reed,error
const Greeting = 'hello';
```";

    NESTING_TOO_DEEP = "E0010", "nesting too deep",
"Brackets, blocks, types and prefix operators nest at most 2,048 deep. Move inner parts into variables or functions.
Chains of `else if`, of infix operators and of calls do not nest, and have no limit.";

    CHAINED_COMPARISON = "E0011", "chained comparison",
"Comparisons do not chain. Join them with `&&`, or use parentheses to compare the result of one.

```reed,error
func between(a: i32, b: i32, c: i32) -> bool { return a < b < c; }
```

In an expression, type arguments follow `::`, as in `Vec::<u32>.empty()`. Without it, `<` and `>` are comparisons.";

    RECORD_IN_HEAD = "E0012", "record literal before a block",
"After `if`, `while`, `for` or `switch`, a `{` starts the body, so a record literal there needs parentheses.

```reed,error
func main() {
    if Point { x: 1 }.x == 1 { }
}
```";

    ITEM_IN_FUNCTION = "E0013", "item inside a function",
"A function can declare `let`, `var` and `const`. Every other declaration belongs at the top level of a file.

```reed,error
func outer() {
    func inner() { }
}
```";

    GLOBAL_IN_FUNCTION = "E0014", "global inside a function",
"A WebAssembly global belongs to the module, so it cannot be declared inside a function.

```reed,error
func next() -> i32 {
    global Count: mut i32 = 0;
    return Count;
}
```

For a value that lasts between calls, declare a `global` or a `static` at the top level. For one that does not, use `var`.";

    INVALID_MODIFIER = "E0015", "modifier does not apply",
"`import` and `export` go with a `func`, `global`, `memory`, `table` or `tag`, and `start` with a `func`. `pub` goes with
an item that declares a name. Fields take no `pub`, as they are visible wherever their type is, and a record's fields take
no `mut`, as they are mutable when the record is.

```reed,error
export struct Point { x: i32 }
```";

    INVALID_ATTRIBUTE = "E0016", "invalid attribute",
"A function takes `@inline` or `@noinline`, `@checked` or `@unchecked`, `@cold` and `@proven`, each at most once. A block
takes `@checked` or `@unchecked`. Other items take none.

```reed,error
@inline @noinline func f() { }
```";

    IMPORT_WITH_DEFINITION = "E0017", "import with a definition",
"The host supplies an import, so it has no body or value. It ends with `from \"module\" \"name\";`.

```reed,error
import global Seed: u64 = 1 from \"env\" \"seed\";
```";

    MISSING_VALUE = "E0018", "variable without a value",
"A `let` needs a value. A `var` may have only a type, as in `var count: u32;`, and then starts as zero.

```reed,error
func main() {
    let count: u32;
}
```";

    MISPLACED_SELF = "E0019", "misplaced `self`",
"`self` without a type can only be the first parameter of a function in an `impl`.

```reed,error
func area(self) -> f64 { return 0.0; }
```";

    NAME_NOT_UTF8 = "E0020", "name is not UTF-8",
r#"A path, a test's title, and the name of an import or export must be UTF-8. `\x80` to `\xFF` are single bytes; for a
character, write it or use `\u{...}`.

```reed,error
export func f as "caf\xE9";
```"#;

    BAR_IN_PATTERN = "E0021", "`|` between patterns",
"Commas separate the alternatives of a `switch` arm. To match the bitwise or of two constants, put it in parentheses.

```reed,error
func small(n: i32) -> bool { return switch n { 1 | 2 => true, else => false }; }
```";
}
