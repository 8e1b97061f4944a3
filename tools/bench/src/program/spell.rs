//! Writes the program in each language.

use std::fmt;

use super::Language::{AssemblyScript, Reed, Zig};
use super::*;

impl Program {
    /// The source text.
    pub fn spell(&self, language: Language) -> String {
        let mut speller = Speller { program: self, language, text: String::new(), depth: 0, structure: 0 };
        speller.entry();
        for number in 0..self.structures {
            speller.structure(number);
        }
        for (number, function) in self.functions.iter().enumerate() {
            speller.function(number, function);
        }
        speller.text
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match ["first", "second", "total", "step"].get(self.0) {
            Some(name) => out.write_str(name),
            None => write!(out, "{}{}", ["value", "index", "amount"][self.0 % 3], self.0),
        }
    }
}

struct Speller<'a> {
    program: &'a Program,
    language: Language,
    text: String,
    depth: usize,
    /// The type of the current function's `state`.
    structure: usize,
}

impl Speller<'_> {
    /// Adds a line, which is indented by the braces around it.
    fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.depth -= usize::from(line.starts_with('}'));
        self.text.extend([&"    ".repeat(self.depth), line, "\n"]);
        self.depth += usize::from(line.ends_with('{'));
    }

    fn pick<T>(&self, reed: T, zig: T, assemblyscript: T) -> T {
        match self.language {
            Reed => reed,
            Zig => zig,
            AssemblyScript => assemblyscript,
        }
    }

    fn entry(&mut self) {
        let lines = self.pick(
            [
                "export func run(input: u32) -> u32 {".to_owned(),
                format!("let data = new [mut u32; {DATA_LEN}];"),
                "for i in 0..data.len { data[i] = i * input; }".into(),
            ],
            [
                "export fn run(input: u32) u32 {".into(),
                format!("var data: [{DATA_LEN}]u32 = undefined;"),
                "for (0..data.len) |i| data[i] = i * input;".into(),
            ],
            [
                "export function run(input: u32): u32 {".into(),
                format!("const data = new StaticArray<u32>({DATA_LEN});"),
                "for (let i = 0; i < data.length; i++) data[i] = i * input;".into(),
            ],
        );
        for line in lines {
            self.line(line);
        }
        let state = self.new_state(0, "state", "input");
        self.line(format!("return update0(input, input, {state}, {}data);", self.pick("", "&", "")));
        self.line("}");
    }

    /// Declares a structure whose fields are all `value`, and returns the argument that passes it.
    fn new_state(&mut self, structure: usize, name: &str, value: &str) -> String {
        let fields =
            |before: &str, between: &str| FIELDS.map(|field| format!("{before}{field}{between}{value}")).join(", ");
        self.line(match self.language {
            Reed => format!("let {name} = new State{structure} {{ {} }};", fields("", ": ")),
            Zig => format!("var {name} = State{structure}{{ {} }};", fields(".", " = ")),
            AssemblyScript => format!("const {name}: State{structure} = {{ {} }};", fields("", ": ")),
        });
        format!("{}{name}", self.pick("", "&", ""))
    }

    fn structure(&mut self, number: usize) {
        self.line("");
        self.line(format!(
            "{} State{number} {}{{",
            self.pick("struct", "const", "class"),
            self.pick("", "= struct ", "")
        ));
        for field in FIELDS {
            self.line(format!("{field}: {}", self.pick("mut u32,", "u32,", "u32;")));
        }
        self.line(self.pick("}", "};", "}"));
    }

    fn function(&mut self, number: usize, function: &Function) {
        self.structure = function.structure;
        self.line("");
        self.line(format!(
            "{} update{number}(first: u32, second: u32, state: {}State{}, data: {} u32 {{",
            self.pick("func", "fn", "function"),
            self.pick("&", "*", ""),
            function.structure,
            self.pick("&[mut u32]) ->", "[]u32)", "StaticArray<u32>):"),
        ));
        self.block(&function.body);
        self.line(format!("return {};", self.expr(&function.result)));
        self.line("}");
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            self.statement(statement);
        }
    }

    /// Opens an `if`, `while` or `switch`.
    fn open(&mut self, keyword: &str, head: &str) {
        self.line(format!("{keyword} {}{head}{} {{", self.pick("", "(", "("), self.pick("", ")", ")")));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare { name, mutable, value } => {
                let keyword =
                    if *mutable { self.pick("var", "var", "let") } else { self.pick("let", "const", "const") };
                self.line(format!("{keyword} {name} = {};", self.expr(value)));
            }
            Statement::Assign(place, value) => self.line(format!("{} = {};", self.place(place), self.expr(value))),
            Statement::If(Condition(pairs), then, otherwise) => {
                let tests: Vec<_> = pairs.iter().map(|(a, b)| format!("{} < {}", self.expr(a), self.expr(b))).collect();
                self.open("if", &tests.join(self.pick(" && ", " and ", " && ")));
                self.block(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.block(otherwise);
                }
                self.line("}");
            }
            Statement::For { counter, end, body } => {
                let end = self.expr(end);
                self.line(match self.language {
                    Reed => format!("for {counter} in 0..{end} {{"),
                    Zig => format!("for (0..{end}) |{counter}| {{"),
                    AssemblyScript => {
                        format!("for (let {counter}: u32 = 0, end = {end}; {counter} < end; {counter}++) {{")
                    }
                });
                self.block(body);
                self.line("}");
            }
            Statement::Halve { name, floor, body } => {
                self.open("while", &format!("{name} > {floor}"));
                self.block(body);
                self.line(format!("{name} /= 2;"));
                self.line("}");
            }
            Statement::Switch(subject, arms) => {
                self.open("switch", &self.expr(subject));
                for (number, arm) in arms.iter().enumerate() {
                    self.line(match (self.language, number + 1 == arms.len()) {
                        (AssemblyScript, false) => format!("case {number}: {{"),
                        (AssemblyScript, true) => "default: {".into(),
                        (_, false) => format!("{number} => {{"),
                        (_, true) => "else => {".into(),
                    });
                    self.block(arm);
                    self.line(self.pick("}", "},", "} break;"));
                }
                self.line("}");
            }
            Statement::Call { name, callee, a, b } => {
                let structure = self.program.functions[*callee].structure;
                let state = if structure == self.structure {
                    "state".to_owned()
                } else {
                    self.new_state(structure, &format!("inner{structure}"), &b.to_string())
                };
                let keyword = self.pick("let", "const", "const");
                self.line(format!("{keyword} {name} = update{callee}({}, {b}, {state}, data);", self.expr(a)));
            }
        }
    }

    fn place(&self, place: &Place) -> String {
        match place {
            Place::Variable(name) => name.to_string(),
            Place::Field(field) => format!("state{}{}", self.pick("->", ".", "."), FIELDS[*field]),
            Place::Element(index) => format!("data[{}]", self.expr(index)),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Number(number) => number.to_string(),
            Expr::Read(place) => self.place(place),
            Expr::Binary(left, operator, right) => {
                let symbol = match operator {
                    Operator::Add => "+",
                    Operator::Subtract => "-",
                    Operator::Multiply => "*",
                    Operator::Divide => "/",
                    Operator::Remainder => "%",
                    Operator::And => "&",
                    Operator::Xor => "^",
                    Operator::ShiftRight => ">>",
                };
                // Only a left operand is ever compound, and the languages agree on the precedence of `*` and `+`.
                let grouped = match **left {
                    Expr::Binary(_, inner, _) => inner != Operator::Multiply && *operator != Operator::Subtract,
                    _ => false,
                };
                let (open, close) = if grouped { ("(", ")") } else { ("", "") };
                format!("{open}{}{close} {symbol} {}", self.expr(left), self.expr(right))
            }
        }
    }
}
