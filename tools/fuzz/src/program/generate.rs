//! Makes a program from a seed: its items, its functions' outlines and the calls from the host.

mod calls;
mod expression;
mod loops;
mod relations;
mod scans;
mod statement;
mod stencils;
mod vectors;

use fastrand::Rng;

use super::tree::{Binary, Function, Global, I32, Node, Op, Overflow, Program, Scalar, Ty, U32, U64, Unary};

/// The global that statements hash values into, so that their order and number show.
const TRACE: usize = 0;
/// The global that holds an `&Item`.
const SPARE_ITEM: usize = 1;

pub(super) fn spare_item() -> Node {
    Node::new(Op::Global(SPARE_ITEM), Ty::Struct, [])
}

/// A local or global that is in scope.
#[derive(Clone)]
struct Variable {
    node: Node,
    mutable: bool,
    /// Whether it may have its address taken.
    addressable: bool,
}

/// A loop that encloses the current statement.
#[derive(Clone)]
struct Loop {
    label: usize,
    /// Its counter and the counter's bound.
    counter: Option<(Node, Node)>,
    /// The sequence that the counter is meant to index.
    sequence: Option<Node>,
}

/// What most of a program's statements are.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Mixed,
    Vectors,
    Relations,
}

struct Generator {
    rng: Rng,
    style: Style,
    program: Program,
    /// The few types of this program's elements, so that its sequences can alias.
    elements: Vec<Scalar>,
    /// The share of its sequences that are GC arrays, in percent.
    gc_share: u32,
    /// Whether it may throw, and whether it has structs, records and pointers.
    exceptions: bool,
    objects: bool,
    scope: Vec<Variable>,
    loops: Vec<Loop>,
    locals: usize,
    result: Scalar,
    /// The local that the current function hashes values into.
    hash: Node,
    /// How many more statements the current function should get.
    budget: i32,
}

impl Program {
    /// The program of this seed.
    pub fn generate(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let tail_calls = rng.u8(..8) == 0;
        let style = [Style::Mixed, Style::Mixed, Style::Vectors, Style::Relations][rng.usize(..4)];
        let mut generator = Generator {
            style,
            program: Program {
                fields: Vec::new(),
                globals: Vec::new(),
                funcs: Vec::new(),
                calls: Vec::new(),
                tail_calls,
            },
            elements: Vec::new(),
            gc_share: if style == Style::Vectors { [0, 0, 0, 0, 100] } else { [0, 50, 50, 50, 100] }[rng.usize(..5)],
            exceptions: rng.u8(..4) == 0,
            objects: style == Style::Mixed && rng.u8(..3) > 0,
            scope: Vec::new(),
            loops: Vec::new(),
            locals: 0,
            result: U64,
            hash: Node::block([]),
            budget: 0,
            rng,
        };
        generator.items();
        generator.functions();
        generator.calls();
        generator.program
    }
}

impl Generator {
    fn items(&mut self) {
        self.elements =
            (0..self.rng.usize(1..=2)).map(|_| if self.chance(15) { self.float() } else { self.any_int() }).collect();
        self.program.fields = (0..self.rng.usize(1..=3)).map(|_| self.scalar().into()).collect();
        self.program.fields.extend([Ty::Array(self.elements[0]), Ty::Nullable]);
        self.add_global(Ty::Scalar(U64), false);
        self.add_global(Ty::Struct, false);
        for element in self.elements.clone() {
            let len = self.length();
            self.add_global(Ty::Array(element), false);
            self.add_global(Ty::Fixed(element, len), true);
            self.add_global(Ty::Scalar(element), true);
        }
        for ty in [U32, self.scalar()] {
            self.add_global(ty.into(), false);
        }
        self.add_global(Ty::Nullable, false);
        self.add_global(Ty::Record, true);
    }

    fn add_global(&mut self, ty: Ty, in_memory: bool) {
        let value = self.constant(ty);
        let node = Node::new(Op::Global(self.program.globals.len()), ty, []);
        self.program.globals.push(Global { in_memory, value });
        let is_wanted = match ty {
            Ty::Array(_) => self.gc_share > 0,
            Ty::Fixed(..) => self.gc_share < 100,
            Ty::Scalar(_) => true,
            _ => self.objects,
        };
        if is_wanted {
            self.scope.push(Variable { node, mutable: true, addressable: in_memory });
        }
    }

    fn constant(&mut self, ty: Ty) -> Node {
        match ty {
            Ty::Array(element) => {
                Node::new(Op::NewArray, ty, [Node::literal(U32, self.length().into()), self.small(element)])
            }
            Ty::Fixed(element, _) => Node::new(Op::Repeat, ty, [self.small(element)]),
            Ty::Struct | Ty::Record => self.object(ty, Self::constant),
            Ty::Nullable => Node::new(Op::Null, ty, []),
            _ => self.small(ty.scalar()),
        }
    }

    /// A new struct or record.
    fn object(&mut self, ty: Ty, mut field: impl FnMut(&mut Self, Ty) -> Node) -> Node {
        let fields = self.fields_of(ty);
        Node::new(Op::New, ty, fields.into_iter().map(|ty| field(self, ty)).collect::<Vec<_>>())
    }

    fn fields_of(&self, ty: Ty) -> Vec<Ty> {
        self.program.fields.iter().copied().filter(|field| ty == Ty::Struct || matches!(field, Ty::Scalar(_))).collect()
    }

    fn functions(&mut self) {
        for _ in 0..self.rng.usize(0..=3) {
            let first = self.sequence_type();
            let rest = (0..self.rng.usize(0..=3)).map(|_| self.parameter_type());
            let params = [U32.into(), first].into_iter().chain(rest).collect();
            let (result, budget) = (self.scalar(), self.rng.i32(1..8));
            self.function(params, result, budget, false);
        }
        for _ in 0..self.rng.usize(1..=2) {
            let (params, budget) = ([U32, U32, I32, self.elements[0]].map(Ty::from), self.rng.i32(2..16));
            self.function(params.into(), U64, budget, true);
        }
        // The last function hashes every global, to show what a call did before it panicked.
        self.function(Vec::new(), U64, 0, true);
    }

    fn parameter_type(&mut self) -> Ty {
        match self.rng.u8(..10) {
            0 if self.objects => self.pick(&[Ty::Struct, Ty::Nullable, Ty::RecordPointer]),
            1 if self.objects => Ty::Pointer(self.element()),
            0..5 => self.sequence_type(),
            _ => self.scalar().into(),
        }
    }

    fn function(&mut self, params: Vec<Ty>, result: Scalar, budget: i32, exported: bool) {
        let globals = self.scope.len();
        (self.locals, self.result, self.budget) = (0, result, budget);
        let arguments: Vec<_> = params.iter().map(|&ty| self.declare(ty, false)).collect();
        let mut body = vec![self.bind(Node::literal(U64, 1), true)];
        self.hash = self.scope.pop().expect("the hash was just declared").node;
        if exported && !params.is_empty() {
            (0..self.rng.usize(1..=3)).for_each(|_| self.filled_sequence(&mut body));
        }
        let recurses = !exported && self.chance(10);
        if recurses {
            body.push(self.recursion(arguments));
        }
        while self.budget > 0 {
            let style = self.style;
            match style {
                Style::Vectors if self.chance(20) => {
                    let sequence = self.sequence();
                    self.budget -= 1;
                    self.scan(sequence, &mut body);
                }
                Style::Vectors if self.chance(90) => self.vector_loop(&mut body),
                Style::Relations if self.chance(90) => self.relation(&mut body),
                _ => self.statement(&mut body),
            }
        }
        if self.exceptions && !params.is_empty() && self.chance(60) {
            body.push(self.throw());
        }
        // What is left unobserved may be removed, which is worth testing too.
        for variable in self.scope.split_off(if params.is_empty() { 0 } else { globals }) {
            if params.is_empty() || self.chance(if exported { 85 } else { 30 }) {
                self.observe(&self.hash.clone(), variable.node, &mut body);
            }
        }
        let value = if exported || self.chance(50) {
            self.hash.clone().cast(result, Overflow::Wrapping)
        } else {
            self.small(result)
        };
        body.push(Node::statement(Op::Return, [value]));
        let attribute = self.pick(&["", "", "@noinline ", if recurses { "@cold " } else { "@inline " }]);
        self.program.funcs.push(Function {
            attribute,
            exported,
            params,
            locals: self.locals,
            result,
            body: Node::block(body),
        });
    }

    /// `if v0 -% 1 < 6 { return itself(v0 - 1, ...); }`
    fn recursion(&mut self, mut args: Vec<Node>) -> Node {
        let condition = args[0].clone().with(Binary::Sub(Overflow::Wrapping), 1).with(Binary::Lt, 6);
        args[0] = args[0].clone().with(Binary::Sub(Overflow::Checked), 1);
        let call = Node::new(Op::Call { func: self.program.funcs.len(), indirect: false }, self.result, args);
        let value = if self.chance(50) { call } else { self.combine(call, 1) };
        when(condition, [Node::statement(Op::Return, [value])])
    }

    /// Appends statements that hash all of `value` into `hash`.
    fn observe(&mut self, hash: &Node, value: Node, out: &mut Vec<Node>) {
        match value.ty {
            Ty::Scalar(ty) => {
                let bits = match ty.is_float() {
                    true => Node::new(Op::Unary(Unary::Bits), U64, [value.cast(Scalar::F64, Overflow::Checked)]),
                    false => value.cast(U64, Overflow::Wrapping),
                };
                let mixed = hash.clone().with(Binary::Mul(Overflow::Wrapping), 0x2545_f491_4f6c_dd1d);
                out.push(Node::statement(
                    Op::Assign,
                    [hash.clone(), mixed.binary(Binary::Add(Overflow::Wrapping), bits)],
                ));
            }
            Ty::Array(element) | Ty::Slice(element) | Ty::Fixed(element, _) => {
                let (local, mut body) = (self.locals, Vec::new());
                self.locals += 2;
                self.observe(hash, Node::new(Op::Local(local + 1), element, []), &mut body);
                out.push(Node::statement(Op::Each(local), [whole(value), Node::block(body)]));
            }
            Ty::Struct | Ty::Record => {
                for (field, ty) in self.fields_of(value.ty).into_iter().enumerate() {
                    self.observe(hash, Node::new(Op::Field(field), ty, [value.clone()]), out);
                }
            }
            Ty::Nullable => self.observe(hash, Node::new(Op::IsNull, Scalar::Bool, [value]), out),
            Ty::Void | Ty::Pointer(_) | Ty::RecordPointer => {}
        }
    }

    fn declare(&mut self, ty: Ty, mutable: bool) -> Node {
        let node = Node::new(Op::Local(self.locals), ty, []);
        self.locals += 1;
        self.scope.push(Variable { node: node.clone(), mutable, addressable: mutable });
        node
    }

    /// A statement that declares a variable with this value.
    fn bind(&mut self, value: Node, mutable: bool) -> Node {
        let local = self.locals;
        self.declare(value.ty, mutable);
        Node::statement(Op::Let { local, mutable }, [value])
    }

    /// A variable that passes `test`, more likely a recent one.
    fn variable(&mut self, test: impl Fn(&Variable) -> bool) -> Option<Node> {
        let found: Vec<_> = self.scope.iter().filter(|variable| test(variable)).collect();
        let mut draw = || self.rng.choice(0..found.len());
        Some(found[draw()?.max(draw()?)].node.clone())
    }

    fn element(&mut self) -> Scalar {
        self.elements[self.rng.usize(..self.elements.len())]
    }

    fn sequence_type(&mut self) -> Ty {
        if self.chance(self.gc_share) { Ty::Array(self.element()) } else { Ty::Slice(self.element()) }
    }

    fn scalar(&mut self) -> Scalar {
        match self.rng.u8(..20) {
            0..7 => self.element(),
            7 => self.float(),
            8 => Scalar::Bool,
            _ => self.any_int(),
        }
    }

    fn any_int(&mut self) -> Scalar {
        Scalar::Int { bits: self.pick(&[8, 8, 16, 32, 32, 32, 32, 64, 64]), signed: self.rng.bool() }
    }

    fn float(&mut self) -> Scalar {
        self.pick(&[Scalar::F32, Scalar::F64])
    }

    /// The length of a sequence: short, or enough for some rounds of vectors and a remainder.
    fn length(&mut self) -> u32 {
        if self.style == Style::Vectors {
            return self.rng.u32(30..100);
        }
        self.pick(&[2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 32, 33, 37, 64, 70])
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }
}

fn when(condition: Node, statements: impl Into<Vec<Node>>) -> Node {
    Node::statement(Op::If, [condition, Node::block(statements), Node::block([])])
}

/// A sequence as an array or slice.
fn whole(sequence: Node) -> Node {
    if matches!(sequence.ty, Ty::Fixed(..)) { sequence.range(Node::literal(U32, 0), None) } else { sequence }
}
