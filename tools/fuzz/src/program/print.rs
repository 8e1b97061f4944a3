//! Writes a generated program as Reed source, with a mark under each node that a panic's trace names.
//!
//! A check on constants that fails is a compile error, so a constant that could cause one is hidden in a `var`,
//! where the optimiser still finds it.

use super::tree::{Binary, Function, Node, Number, Op, Overflow, Program, Scalar, Site, Ty, Unary};

/// The source of `program`. The site at index `n` of `marked` gets the mark `mn`.
pub fn source(program: &Program, marked: &[Site]) -> String {
    let mut printer = Printer { marked, text: String::new(), line: String::new(), marks: Vec::new(), depth: 0 };
    printer.prelude(program);
    for (index, func) in program.funcs.iter().enumerate().filter(|(_, func)| !func.body.args.is_empty()) {
        printer.function(program, index, func);
    }
    printer.text
}

struct Printer<'a> {
    marked: &'a [Site],
    text: String,
    line: String,
    /// The column and number of each mark on the current line.
    marks: Vec<(usize, usize)>,
    depth: usize,
}

impl Printer<'_> {
    fn prelude(&mut self, program: &Program) {
        let uses = |test: &dyn Fn(&Node) -> bool| program.funcs.iter().any(|func| func.body.contains(&test));
        let fields = || program.fields.iter().enumerate();
        let item: Vec<_> = fields().map(|(n, ty)| format!("x{n}: mut {ty}")).collect();
        let scalars = fields().filter(|(_, ty)| matches!(ty, Ty::Scalar(_)));
        let pair: Vec<_> = scalars.map(|(n, ty)| format!("x{n}: {ty}")).collect();
        self.put(&format!("struct Item {{ {} }}", item.join(", "))).end_line();
        self.put(&format!("record Pair {{ {} }}", pair.join(", "))).end_line();
        if uses(&|node| matches!(node.op, Op::Throw | Op::Try(_))) {
            self.put("tag Oops(code: i32);").end_line();
        }
        if uses(&|node| node.op == Op::Echo) {
            self.put("import func echo(x: i32) -> i32 from \"host\" \"echo\";").end_line();
        }
        if uses(&|node| node.op == Op::Unary(Unary::Bits)) {
            self.put("func bits(x: f64) -> u64 { return if x == x { @bitcast::<u64>(x) } else { 0 }; }").end_line();
        }
        for (index, global) in
            program.globals.iter().enumerate().filter(|(n, _)| uses(&|node| node.op == Op::Global(*n)))
        {
            let keyword = if global.in_memory { "static" } else { "global" };
            self.put(&format!("{keyword} G{index}: mut {} = ", global.value.ty))
                .bare(&global.value)
                .put(";")
                .end_line();
        }
    }

    fn function(&mut self, program: &Program, index: usize, func: &Function) {
        self.end_line();
        let indirect = Op::Call { func: index, indirect: true };
        if program.funcs.iter().any(|caller| caller.body.contains(&|node| node.op == indirect)) {
            let types: Vec<_> = func.params.iter().map(Ty::to_string).collect();
            self.put(&format!("global F{index}: mut &func({}) -> {} = f{index};", types.join(", "), func.result));
            self.end_line();
        }
        let params: Vec<_> = func.params.iter().enumerate().map(|(n, ty)| format!("v{n}: {ty}")).collect();
        let prefix = if func.exported { "export " } else { func.attribute };
        self.put(&format!("{prefix}func f{index}({}) -> {} ", params.join(", "), func.result));
        self.block(&func.body).end_line();
    }

    fn block(&mut self, block: &Node) -> &mut Self {
        if block.args.is_empty() {
            return self.put("{}");
        }
        self.put("{").end_line();
        self.depth += 1;
        block.args.iter().for_each(|statement| self.statement(statement).end_line());
        self.depth -= 1;
        self.put("}")
    }

    fn statement(&mut self, node: &Node) -> &mut Self {
        let args = &node.args[..];
        if let Op::While(label) | Op::WhileLet(label) | Op::For { local: label, .. } | Op::Each(label) = node.op
            && node.contains(&|jump| jump.op == Op::Break(label) || jump.op == Op::Continue(label))
        {
            self.put(&format!("loop{label}: "));
        }
        match node.op {
            Op::Block => self.block(node),
            Op::Let { local, mutable } => {
                let keyword = if mutable || needs_hiding(&args[0]) { "var" } else { "let" };
                self.put(&format!("{keyword} v{local}: {} = ", args[0].ty)).bare(&args[0]).put(";")
            }
            Op::Assign => self.bare(&args[0]).put(" = ").bare(&args[1]).put(";"),
            Op::Update(op) => {
                self.bare(&args[0]).put(" ").mark(node).put(symbol(op)).put("= ").right(op, args).put(";")
            }
            Op::If if args[2].args.is_empty() => self.put("if ").head(&args[0]).put(" ").block(&args[1]),
            Op::If => self.put("if ").head(&args[0]).put(" ").block(&args[1]).put(" else ").block(&args[2]),
            Op::IfLet(local) => self.put(&format!("if let v{local} = ")).head(&args[0]).put(" ").block(&args[1]),
            Op::While(_) => self.put("while ").head(&args[0]).put(" ").block(&args[1]),
            Op::WhileLet(local) => self.put(&format!("while let v{local} = ")).head(&args[0]).put(" ").block(&args[1]),
            Op::For { local, inclusive } => {
                self.put(&format!("for v{local} in ")).left(args).put(if inclusive { "..=" } else { ".." });
                self.operand(&args[1]).put(" ").block(&args[2])
            }
            Op::Each(local) => {
                self.put(&format!("for v{local}, v{} in ", local + 1)).head(&args[0]).put(" ").block(&args[1])
            }
            Op::Switch(ref ranges) => {
                self.put("switch ").head(&args[0]).put(" {").end_line();
                self.depth += 1;
                let patterns = ranges.iter().map(|(a, b)| if a == b { a.to_string() } else { format!("{a}..={b}") });
                for (pattern, arm) in patterns.chain(["else".to_owned()]).zip(&args[1..]) {
                    self.put(&pattern).put(" => ").block(arm).end_line();
                }
                self.depth -= 1;
                self.put("}")
            }
            Op::Break(label) => self.put(&format!("break loop{label};")),
            Op::Continue(label) => self.put(&format!("continue loop{label};")),
            Op::Return => self.put("return ").bare(&args[0]).put(";"),
            Op::Throw => self.put("throw Oops").list(args).put(";"),
            Op::Try(local) => self.put("try ").block(&args[0]).put(&format!(" catch Oops(v{local}) ")).block(&args[1]),
            Op::Defer => self.put("defer ").block(&args[0]),
            Op::Checks(checks) => self.put(if checks { "@checked " } else { "@unchecked " }).block(&args[0]),
            Op::Assert => self.mark(node).put("@assert").list(args).put(";"),
            Op::Copy => self.mark(node).put("@copy").list(args).put(";"),
            Op::Fill => self.mark(node).put("@fill").list(args).put(";"),
            _ => self.put("_ = ").head(&args[0]).put(";"),
        }
    }

    /// An expression where nothing binds tighter, and where the context gives a literal its type.
    fn bare(&mut self, node: &Node) -> &mut Self {
        let args = &node.args[..];
        match node.op {
            Op::Literal(Number::Int(value)) if node.ty == Scalar::Bool.into() => self.put(&(value != 0).to_string()),
            Op::Literal(number) => self.put(&number.to_string()),
            Op::Null => self.put("null"),
            Op::Local(local) => self.put(&format!("v{local}")),
            Op::Global(index) => self.put(&format!("G{index}")),
            Op::Index => self.operand(&args[0]).mark(node).put("[").bound(&args[0], &args[1], 1).put("]"),
            Op::Field(n) => {
                self.operand(&args[0]).put(&format!("{}x{n}", if args[0].ty == Ty::Record { "." } else { "->" }))
            }
            Op::Deref => self.put("*").operand(&args[0]),
            Op::Address => self.put("&").operand(&args[0]),
            Op::Len => self.operand(&args[0]).put(".len"),
            Op::Range => {
                self.operand(&args[0]).mark(node).put("[");
                match args {
                    [_, start, _] if constant(start).is_some_and(|start| start != 0) => self.hidden(start),
                    _ => self.bound(&args[0], &args[1], 0),
                };
                self.put("..");
                args.get(2).into_iter().for_each(|end| _ = self.bound(&args[0], end, 0));
                self.put("]")
            }
            Op::Unary(op) => self.unary(node, op),
            Op::Binary(op @ (Binary::Min | Binary::Max | Binary::Rotl)) => {
                self.put(symbol(op)).put("(").typed(&args[0]).put(", ").right(op, args).put(")")
            }
            Op::Binary(op) => {
                let is_shift = matches!(op, Binary::Shl | Binary::Shr);
                if is_shift {
                    self.typed(&args[0])
                } else {
                    self.left(args)
                };
                self.put(" ").mark(node).put(symbol(op)).put(" ").right(op, args)
            }
            Op::AndThen => self.typed(&args[0]).put(" && ").typed(&args[1]),
            Op::OrElse => self.typed(&args[0]).put(" || ").typed(&args[1]),
            Op::Choose => {
                self.put("if ").head(&args[0]).put(" { ").head(&args[1]).put(" } else { ").bare(&args[2]).put(" }")
            }
            Op::Call { func, indirect } => {
                self.put(&format!("{}{func}", if indirect { 'F' } else { 'f' })).mark(node).list(args)
            }
            Op::Echo => self.put("echo").list(args),
            Op::NewArray => {
                self.put(&format!("new [mut {}; ", node.ty.scalar())).bare(&args[0]).put("]").list(&args[1..])
            }
            Op::Repeat => self.put("[").bare(&args[0]).put(&format!("; {}]", fixed_len(node).unwrap_or_default())),
            Op::New => {
                self.put(if node.ty == Ty::Record { "Pair {" } else { "new Item {" });
                args.iter().enumerate().for_each(|(n, field)| _ = self.put(&format!(" x{n}: ")).bare(field).put(","));
                self.put(" }")
            }
            Op::Unwrap => self.typed(&args[0]).mark(node).put("!"),
            Op::Fallback => self.typed(&args[0]).put(" ?? ").operand(&args[1]),
            Op::IsNull => self.typed(&args[0]).put(" == null"),
            _ => unreachable!("{:?} is a statement", node.op),
        }
    }

    fn unary(&mut self, node: &Node, op: Unary) -> &mut Self {
        let name = match op {
            Unary::Cast(overflow) => {
                let cast = format!("{} {}", flavour(overflow, ["as", "as%", "as|"]), node.ty);
                return self.typed(&node.args[0]).put(" ").mark(node).put(&cast);
            }
            Unary::Negate => return self.mark(node).put("-").typed(&node.args[0]),
            Unary::Not => return self.put("!").typed(&node.args[0]),
            Unary::Complement => return self.put("~").typed(&node.args[0]),
            Unary::Abs => "@abs",
            Unary::Clz => "@clz",
            Unary::Ctz => "@ctz",
            Unary::Popcnt => "@popcnt",
            Unary::Sqrt => "@sqrt",
            Unary::Floor => "@floor",
            Unary::Bits => "bits",
        };
        self.mark(node).put(name).put("(").head(&node.args[0]).put(")")
    }

    /// An expression, in parentheses unless it binds tightest.
    fn operand(&mut self, node: &Node) -> &mut Self {
        let is_tight = match node.op {
            Op::Literal(number) => !number.to_string().starts_with('-'),
            Op::Local(_) | Op::Global(_) | Op::Index | Op::Field(_) | Op::Len | Op::Range | Op::Unwrap => true,
            Op::Call { .. } | Op::Echo | Op::Binary(Binary::Min | Binary::Max | Binary::Rotl) => true,
            _ => false,
        };
        if is_tight { self.bare(node) } else { self.put("(").bare(node).put(")") }
    }

    /// An operand that has its type without help, and is no constant.
    fn typed(&mut self, node: &Node) -> &mut Self {
        if needs_hiding(node) { self.hidden(node) } else { self.operand(node) }
    }

    /// The same where nothing binds tighter, and a block may follow.
    fn head(&mut self, node: &Node) -> &mut Self {
        if needs_hiding(node) || matches!(node.op, Op::New | Op::Choose) { self.typed(node) } else { self.bare(node) }
    }

    fn hidden(&mut self, node: &Node) -> &mut Self {
        self.put(&format!("({{ var k: {} = ", node.ty)).bare(node).put("; k })")
    }

    /// The first of two operands. A literal takes the type of the other.
    fn left(&mut self, args: &[Node]) -> &mut Self {
        if needs_hiding(&args[1]) || args[0].ty != args[1].ty { self.typed(&args[0]) } else { self.operand(&args[0]) }
    }

    fn right(&mut self, op: Binary, args: &[Node]) -> &mut Self {
        let stays = match (op, constant(&args[1])) {
            (Binary::Div | Binary::Rem, Some(0)) => false,
            (Binary::Shl | Binary::Shr | Binary::Rotl, Some(n)) => (0..args[0].ty.scalar().bits().into()).contains(&n),
            _ => args[0].ty == args[1].ty,
        };
        if stays { self.operand(&args[1]) } else { self.typed(&args[1]) }
    }

    /// An index, or with no `margin` the bound of a range.
    fn bound(&mut self, sequence: &Node, index: &Node, margin: i128) -> &mut Self {
        let limit = fixed_len(sequence).unwrap_or(i32::MAX.into());
        match constant(index) {
            Some(value) if !(0..=limit - margin).contains(&value) => self.hidden(index),
            _ if margin == 0 => self.operand(index),
            _ => self.bare(index),
        }
    }

    fn list(&mut self, items: &[Node]) -> &mut Self {
        self.put("(");
        items.iter().enumerate().for_each(|(n, item)| _ = self.put(if n == 0 { "" } else { ", " }).bare(item));
        self.put(")")
    }

    fn mark(&mut self, node: &Node) -> &mut Self {
        let column = self.put("").line.len();
        self.marks.extend(self.marked.iter().position(|&site| site == node.site()).map(|number| (column, number)));
        self
    }

    fn put(&mut self, text: &str) -> &mut Self {
        if self.line.is_empty() {
            self.line = "    ".repeat(self.depth);
        }
        self.line.push_str(text);
        self
    }

    fn end_line(&mut self) {
        self.text.extend([std::mem::take(&mut self.line).as_str(), "\n"]);
        let marks = self.marks.drain(..).map(|(column, number)| format!("{:column$}^ m{number}\n", "//"));
        self.text.extend(marks);
    }
}

/// The value of an integer that is known at compile time.
fn constant(node: &Node) -> Option<i128> {
    match node.op {
        Op::Literal(Number::Int(value)) => Some(value),
        Op::Len => fixed_len(&node.args[0]),
        _ => None,
    }
}

fn needs_hiding(node: &Node) -> bool {
    matches!(node.op, Op::Literal(_) | Op::Null) || constant(node).is_some()
}

fn fixed_len(node: &Node) -> Option<i128> {
    if let Ty::Fixed(_, len) = node.ty { Some(len.into()) } else { None }
}

fn flavour(overflow: Overflow, spellings: [&'static str; 3]) -> &'static str {
    spellings[overflow as usize]
}

fn symbol(op: Binary) -> &'static str {
    match op {
        Binary::Add(overflow) => flavour(overflow, ["+", "+%", "+|"]),
        Binary::Sub(overflow) => flavour(overflow, ["-", "-%", "-|"]),
        Binary::Mul(overflow) => flavour(overflow, ["*", "*%", "*|"]),
        Binary::Div => "/",
        Binary::Rem => "%",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Min => "@min",
        Binary::Max => "@max",
        Binary::Rotl => "@rotl",
        Binary::Eq => "==",
        Binary::Ne => "!=",
        Binary::Lt => "<",
        Binary::Le => "<=",
        Binary::Gt => ">",
        Binary::Ge => ">=",
    }
}
