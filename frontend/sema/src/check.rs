//! Checks one declaration and lowers it to MIR, in a single walk of its syntax.
//!
//! Compile-time evaluation is the same walk: an [`Operand`] is known or it is not, and every operation folds known
//! operands. So a constant, an array's length and a global's first value are lowered like any expression, and then
//! asked whether they came out known.

mod access;
mod block;
mod builtin;
mod bulk;
mod call;
mod cast;
mod compare;
mod constants;
mod control;
mod convert;
mod declarations;
mod demand;
mod escape;
mod expr;
mod function;
mod image;
mod infer;
mod initial;
mod layout;
mod literal;
mod locals;
mod loops;
mod members;
mod memory;
mod operand;
mod operators;
mod place;
mod print;
mod report;
mod switch;
mod untyped;
mod unwind;
mod wasm;
mod written;

use reed_diag::{Code, Diagnostic, Span, TextRange};
use reed_mir::arith::{self, Overflow};
use reed_mir::{Block, Builder, Const, Emit, Fault, HeapType, Imm, IntType, Op, Panic, PanicKind, Type, Value, Values};
use reed_syntax::{self as ast, BlockId, ExprId, ExprKind, IdentId, ItemKind, List, Located, Tree, sym};
use smallvec::{SmallVec, smallvec};

use self::control::{Label, Reach};
use self::expr::{Term, Want};
pub(crate) use self::initial::Definition;
pub(crate) use self::layout::wasm_type;
use self::memory::{Address, Base};
use self::operand::{Note, Operand, Repr, Scalar};
use self::place::{Location, Place, ReadOnly};
pub(crate) use self::report::Report;
pub use self::wasm::is_instruction;
use crate::program::facts::{Fact, Field, Fields, Known, Layout};
use crate::program::ids::{Defined, Origin};
use crate::program::{Decl, Instance, ItemId, Part, Program, Target, suggest};
use crate::types::{Heap, ListId, Ty};
use crate::{NameKind, codes, limits};

/// A short list of types.
pub(crate) type Tys = SmallVec<[Ty; 4]>;

/// The state of checking one [`Decl`].
pub(crate) struct Checker<'p> {
    p: &'p Program<'p>,
    decl: Decl,
    item: &'p crate::program::Item<'p>,
    tree: &'p Tree,
    /// The types that the item's type parameters stand for. In a template, which is checked only for its names, they
    /// are all [`Ty::Error`].
    type_args: &'p [Ty],
    pub report: Report,
    /// The instances of generic functions that it names, and where.
    pub instantiations: Vec<(Decl, Span)>,
    /// Whether it has a slot or asks where the heap is, which takes a memory without naming one.
    pub needs_memory: bool,
    demands: demand::Demands,
    b: Builder,
    /// Whether safety checks are emitted here.
    checked: bool,
    /// Whether the function is `@proven`.
    proven: bool,
    /// The first check that has failed on known operands, until the operation reports it.
    fault: Option<Fault>,
    locals: locals::Locals,
    untyped: Vec<untyped::Node>,
    /// The operations waiting for their left operands, with what is wanted of each.
    spine: Vec<(ExprId, Want)>,
    flow: unwind::Flow,
    /// The bytes of the function's slots so far.
    frame_bytes: u64,
    /// Whether the code has to become a WebAssembly constant expression.
    in_initializer: bool,
}

impl<'p> Checker<'p> {
    pub fn new(p: &'p Program<'p>, decl: Decl) -> Checker<'p> {
        let instance = p.instance(decl);
        let item = p.item(instance.item);
        Checker {
            p,
            decl,
            item,
            tree: item.tree,
            type_args: p.list(instance.args),
            report: Report::default(),
            instantiations: Vec::new(),
            needs_memory: false,
            demands: Default::default(),
            b: Builder::new(&[]),
            checked: !p.options.unchecked,
            proven: false,
            fault: None,
            locals: Default::default(),
            untyped: Vec::new(),
            spine: Vec::new(),
            flow: Default::default(),
            frame_bytes: 0,
            in_initializer: false,
        }
    }

    #[inline]
    fn range(&self, node: impl Located) -> TextRange {
        node.range(self.tree)
    }

    /// The `len` bytes from the operator of an expression.
    #[inline]
    fn site(&self, expr: ExprId, len: usize) -> TextRange {
        let at = self.tree[expr].at;
        TextRange::new(at, at + len as u32)
    }

    /// From the operator of an expression to its end.
    #[inline]
    fn tail(&self, expr: ExprId) -> TextRange {
        TextRange::new(self.tree[expr].at, self.tree[expr].range.end)
    }

    /// Gives the next instructions the position where `node` starts.
    #[inline]
    fn at(&mut self, node: impl Located) {
        let position = self.tree.source().line_column(self.range(node).start);
        self.b.position = reed_mir::Position::new(position.line, position.column);
    }

    /// Whether control can get here, given the compile-time conditions on the way.
    #[inline]
    fn live(&self) -> bool {
        self.b.current().is_some()
    }

    #[inline]
    fn is_generic(&self) -> bool {
        !self.type_args.is_empty()
    }

    #[inline]
    fn is_template(&self) -> bool {
        self.type_args.first() == Some(&Ty::Error)
    }

    /// Whether the code here goes unchecked: in an instance, dead code may be meant for other types.
    #[inline]
    fn skips(&self) -> bool {
        !self.live() && self.is_generic() && !self.is_template()
    }

    #[inline]
    fn overflow(&self) -> Overflow {
        if self.checked { Overflow::Check } else { Overflow::Wrap }
    }
}
