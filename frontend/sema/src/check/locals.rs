//! The names of a function's parameters, variables and constants, and where each is kept.

use ast::{Symbol, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::*;
use crate::program::facts::Constant;

#[derive(Default)]
pub(super) struct Locals {
    /// Those in scope, innermost last.
    stack: Vec<Local>,
    /// The place in `stack` of what each name means now.
    current: FxHashMap<Symbol, u32>,
    /// The names that `&` is applied to somewhere in the function.
    addressed: FxHashSet<Symbol>,
}

struct Local {
    name: IdentId,
    role: Role,
    shadowed: Option<u32>,
    used: bool,
    kept: Kept,
}

enum Kept {
    Value(Operand),
    Place(Place),
    /// An immutable value that also has an address.
    Both(Box<(Operand, Place)>),
    Constant(Constant),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Let,
    Var,
    Parameter,
    /// Bound by a loop or a pattern.
    Bound,
    Constant,
}

impl Locals {
    /// A mark for [`Checker::end_scope`].
    #[inline]
    pub fn mark(&self) -> usize {
        self.stack.len()
    }

    pub fn has(&self, name: Symbol) -> bool {
        self.current.contains_key(&name)
    }

    /// The innermost names in scope, as many as are worth comparing with a misspelt one.
    pub fn names<'t>(&self, tree: &'t Tree) -> impl Iterator<Item = &'t str> {
        self.stack.iter().rev().take(64).map(|local| tree.name(local.name))
    }

    /// Finds the locals that need an address, before any of them is declared.
    pub fn scan(&mut self, tree: &Tree, exprs: &[ast::Expr]) {
        self.stack.reserve(16);
        self.current.reserve(16);
        for expr in exprs {
            if let ExprKind::Unary { op: UnaryOp::AddressOf, mut operand } = expr.kind {
                while let ExprKind::Dot { base, .. } | ExprKind::TupleIndex { base, .. } | ExprKind::Paren(base) =
                    tree[operand].kind
                {
                    operand = base;
                }
                if let ExprKind::Name(name) = tree[operand].kind {
                    self.addressed.insert(tree.symbol(name));
                }
            }
        }
    }
}

impl Kept {
    fn ty(&self) -> Ty {
        match self {
            Kept::Value(Operand { ty, .. })
            | Kept::Place(Place { ty, .. })
            | Kept::Constant(Constant::Typed(ty, _)) => *ty,
            Kept::Both(both) => both.0.ty,
            Kept::Constant(Constant::Float(..)) => Ty::Float,
            Kept::Constant(_) => Ty::Integer,
        }
    }
}

impl Checker<'_> {
    #[inline]
    fn use_local(&mut self, name: IdentId, index: usize) {
        self.locals.stack[index].used = true;
        if self.p.options.index {
            self.mention_local(name, index);
        }
    }

    /// The value of the local of this name, if it is one WebAssembly value that is not in memory.
    #[inline]
    pub(super) fn plain_local(&mut self, name: IdentId) -> Option<Operand> {
        let index = *self.locals.current.get(&self.tree.symbol(name))? as usize;
        let operand = match self.locals.stack[index].kept {
            Kept::Value(Operand { repr: Repr::One(value), ty, note }) => Operand::one(ty, value).noted(note),
            Kept::Place(Place { location: Location::Variables(variable), ty, .. }) if !ty.is_compound() => {
                Operand::one(ty, self.b.get(variable))
            }
            _ => return None,
        };
        self.use_local(name, index);
        Some(operand)
    }

    #[inline]
    pub(super) fn local(&mut self, name: IdentId, want: Want) -> Option<Term> {
        let (index, range) = (*self.locals.current.get(&self.tree.symbol(name))? as usize, self.range(name));
        self.use_local(name, index);
        let local = &self.locals.stack[index];
        Some(match &local.kept {
            Kept::Value(value) if want == Want::Place => {
                Place::new(value.ty, Location::Nowhere, Some(ReadOnly::Local(local.name, local.role)), range).into()
            }
            Kept::Value(value) => value.clone().into(),
            Kept::Place(place) => Place { at: range.start, ..place.clone() }.into(),
            Kept::Both(both) if want == Want::Place => both.1.clone().into(),
            Kept::Both(both) => both.0.clone().into(),
            Kept::Constant(constant) => self.constant_operand(&constant.clone(), range).into(),
        })
    }

    fn mention_local(&mut self, name: IdentId, index: usize) {
        let local = &self.locals.stack[index];
        let kind = if local.role == Role::Constant { NameKind::Constant } else { NameKind::Local };
        self.mention(name, self.tree.span(local.name), kind, local.kept.ty());
    }

    fn push_local(&mut self, name: IdentId, role: Role, kept: Kept) {
        let index = self.locals.stack.len();
        let shadowed = self.locals.current.insert(self.tree.symbol(name), index as u32);
        self.locals.stack.push(Local { name, role, shadowed, used: false, kept });
        if self.p.options.index {
            self.mention_local(name, index);
        }
    }

    /// Ends the locals that were declared since `mark`.
    #[inline]
    pub(super) fn end_scope(&mut self, mark: usize) {
        while self.locals.stack.len() > mark {
            let Some(Local { name, role, shadowed, used, .. }) = self.locals.stack.pop() else { break };
            let symbol = self.tree.symbol(name);
            match shadowed {
                Some(outer) => self.locals.current.insert(symbol, outer),
                None => self.locals.current.remove(&symbol),
            };
            if !used && symbol != sym::SELF && !self.text(name).starts_with('_') {
                self.warn_unused(name, role);
            }
        }
    }

    #[cold]
    fn warn_unused(&mut self, name: IdentId, role: Role) {
        let kind = match role {
            Role::Parameter => "parameter",
            Role::Constant => "constant",
            _ => "variable",
        };
        let (text, span) = (self.text(name), self.tree.span(name));
        let warning = Diagnostic::warning(codes::UNUSED_LOCAL, format!("unused {kind} `{text}`")).at(span);
        self.warn(warning.with_fix("if that is meant, start its name with `_`", span, format!("_{text}")));
    }

    pub(super) fn declare_constant(&mut self, name: IdentId, constant: Option<Constant>) {
        self.push_local(name, Role::Constant, constant.map_or(Kept::Value(Operand::ERROR), Kept::Constant));
    }

    /// Declares names that are bound together, and so have to differ.
    pub(super) fn declare_all(&mut self, bindings: impl IntoIterator<Item = (IdentId, Operand)>, role: Role) {
        let mark = self.locals.mark();
        for (name, value) in bindings {
            if let Some(&first) =
                self.locals.current.get(&self.tree.symbol(name)).filter(|&&first| first as usize >= mark)
            {
                let first = self.tree.span(self.locals.stack[first as usize].name);
                self.report.duplicate(self.tree.name(name), self.tree.span(name), first);
            }
            self.declare(name, value, role);
        }
    }

    /// Declares a local with a typed value.
    pub(super) fn declare(&mut self, name: IdentId, mut value: Operand, role: Role) {
        let (ty, symbol) = (value.ty, self.tree.symbol(name));
        if matches!(symbol, sym::UNDERSCORE | sym::MISSING) {
            return;
        }
        let addressed = self.locals.addressed.contains(&symbol) && self.is_storable(ty);
        let kept = if ty.is_absent() {
            Kept::Value(value)
        } else if role == Role::Var {
            Kept::Place(self.variable(name, &value, addressed))
        } else if self.needs_memory(ty) && self.is_storable(ty) {
            Kept::Place(self.immutable_place(name, value, role))
        } else {
            if role == Role::Let && value.note != Note::Frame {
                value.note = Note::None;
            }
            if let Repr::One(value) = value.repr {
                self.b.name(value, self.tree.name(name));
            }
            match addressed {
                true => Kept::Both(Box::new((value.clone(), self.immutable_place(name, value, role)))),
                false => Kept::Value(value),
            }
        };
        self.push_local(name, role, kept);
    }

    /// Whether a value of this type, or a part of it, is handled by its address.
    #[inline]
    fn needs_memory(&mut self, ty: Ty) -> bool {
        match ty {
            Ty::Tuple(types) => self.p.list(types).iter().any(|&ty| self.needs_memory(ty)),
            _ => ty.is_compound() && (self.layout(ty).has_array || self.is_large(ty)),
        }
    }

    fn immutable_place(&mut self, name: IdentId, value: Operand, role: Role) -> Place {
        self.at(name);
        let address = match &value.repr {
            Repr::Known(known) if self.is_large(value.ty) => self.known_address(value.ty, known),
            Repr::One(address) if value.note != Note::Fresh && self.is_large(value.ty) => Address::of(*address),
            _ => self.own_slot(name, &value),
        };
        let location = Location::Memory(Address { frame: true, frozen: true, ..address });
        Place::new(value.ty, location, Some(ReadOnly::Local(name, role)), self.range(name))
    }

    /// A slot that holds `value` and nothing else refers to.
    fn own_slot(&mut self, name: IdentId, value: &Operand) -> Address {
        if let (Note::Fresh, &Repr::One(address)) = (value.note, &value.repr)
            && let Imm::Slot(slot, _) = self.b.body.imm(address)
        {
            self.b.body.slots[slot].name = Some(self.b.body.add_text(self.tree.name(name)));
            return Address::new(Base::Slot(slot));
        }
        let address = self.slot(value.ty, Some(name));
        self.write(address, value);
        address
    }

    fn variable(&mut self, name: IdentId, value: &Operand, addressed: bool) -> Place {
        let ty = value.ty;
        let location = match (addressed || self.needs_memory(ty), ty) {
            (true, Ty::Tuple(types)) if !self.is_storable(ty) => {
                Location::Each(self.split(value, types).iter().map(|part| self.variable(name, part, false)).collect())
            }
            (true, _) => {
                self.at(name);
                Location::Memory(self.own_slot(name, value))
            }
            (false, _) => {
                let mut first = None;
                for (leaf, value) in self.leaves(ty).into_iter().zip(self.values(value)) {
                    let variable = self.b.variable(wasm_type(leaf), Some(self.tree.name(name)));
                    self.b.set(variable, value);
                    first.get_or_insert(variable);
                }
                Location::Variables(first.unwrap_or(reed_mir::Variable::from_u32(0)))
            }
        };
        Place::new(ty, location, None, self.range(name))
    }
}
