//! Places: whatever can be read, assigned, or have its address taken.

use std::rc::Rc;

use reed_mir::{GlobalId, TableId, Variable};

use super::layout::packed_read;
use super::*;
use crate::types::TyId;

#[derive(Clone)]
pub(super) struct Place {
    pub ty: Ty,
    pub location: Location,
    pub read_only: Option<ReadOnly>,
    /// The check that the first access has yet to make.
    pub bounds: Option<Bounds>,
    /// For a part of a fixed array that is in a struct: that array, and the temporary that `location` is in. The array
    /// is copied there for each access, and back after a store.
    pub mirror: Option<Rc<(Place, Address)>>,
    /// The offset in the source that an access is blamed on.
    pub at: u32,
}

#[derive(Clone)]
pub(super) enum Location {
    /// One variable for each scalar, from this one on.
    Variables(Variable),
    Memory(Address),
    Global(ItemId),
    /// One field for each scalar, from `first` on.
    Field {
        object: Value,
        decl: Decl,
        first: u32,
    },
    Element {
        array: Value,
        element: TyId,
        index: Value,
    },
    Entry {
        table: ItemId,
        index: Value,
    },
    /// A tuple of places, or a local tuple whose parts are kept in different ways.
    Each(Rc<[Place]>),
    /// An immutable local that is just a value.
    Nowhere,
}

/// Why a place cannot be assigned.
#[derive(Clone, Copy)]
pub(super) enum ReadOnly {
    Local(IdentId, locals::Role),
    Item(ItemId),
    Field(Span),
    /// It is reached through an array, slice or pointer of this type.
    Through(Ty),
    Temporary,
}

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub ty: IntType,
    pub index: Value,
    pub len: Value,
}

impl Place {
    #[inline]
    pub fn new(ty: Ty, location: Location, read_only: Option<ReadOnly>, at: TextRange) -> Place {
        Place { ty, location, read_only, bounds: None, mirror: None, at: at.start }
    }
}

impl From<Place> for Term {
    #[inline]
    fn from(place: Place) -> Term {
        if place.ty.is_absent() { Term::ERROR } else { Term::Place(place) }
    }
}

impl Checker<'_> {
    /// Makes the place's pending check, and gives the next instructions its position.
    #[inline]
    pub(super) fn check_bounds(&mut self, place: &mut Place) {
        self.at(TextRange::new(place.at, place.at));
        if let Some(Bounds { ty, index, len }) = place.bounds.take() {
            self.b.emit(Op::CheckBounds, Imm::Int(ty), &[index, len]);
        }
    }

    #[inline]
    pub(super) fn load(&mut self, mut place: Place) -> Operand {
        self.load_from(&mut place)
    }

    /// Loads from a place that will be used again.
    pub(super) fn load_from(&mut self, place: &mut Place) -> Operand {
        self.check_bounds(place);
        self.reflect(place);
        let ty = place.ty;
        let value = match place.location {
            Location::Memory(address) => return self.read(address, ty),
            Location::Variables(variable) if !ty.is_compound() => self.b.get(variable),
            Location::Variables(first) => {
                let variables = (first.as_u32()..).map(Variable::from_u32).take(self.layout(ty).scalars as usize);
                return Operand::many(ty, variables.map(|variable| self.b.get(variable)).collect());
            }
            Location::Field { object, decl, first } if ty.is_compound() => {
                let scalars = self.flatten(ty, false).into_iter().zip(first..);
                let scalars: Vec<_> =
                    scalars.map(|((ty, _), index)| self.load_field(object, decl, index, ty)).collect();
                return self.gather(ty, scalars);
            }
            Location::Field { object, decl, first } => self.load_field(object, decl, first, ty),
            Location::Element { array, element, index } => {
                let op = packed_read(ty, [Op::ArrayGet, Op::ArrayGetS, Op::ArrayGetU]);
                self.b.inst(op, Imm::Def(Defined::Array(element).id()), &[array, index], wasm_type(ty))
            }
            Location::Entry { table, index } => {
                self.b.inst(Op::TableGet, Imm::Table(TableId::from_u32(table.0)), &[index], wasm_type(ty))
            }
            Location::Global(global) => {
                let value = self.b.inst(Op::GlobalGet, Imm::Global(GlobalId::from_u32(global.0)), &[], wasm_type(ty));
                let item = self.p.item(global);
                let host_sets = item.faces_host && (item.syntax.import.is_some() || place.read_only.is_none());
                if host_sets { self.narrowed_from_host(ty, value) } else { value }
            }
            Location::Each(ref parts) => {
                let parts = parts.iter().map(|part| self.load(part.clone())).collect();
                return self.compound(ty, parts);
            }
            Location::Nowhere => return Operand::missing(ty),
        };
        Operand::one(ty, value)
    }

    fn load_field(&mut self, object: Value, decl: Decl, index: u32, ty: Ty) -> Value {
        let op = packed_read(ty, [Op::StructGet, Op::StructGetS, Op::StructGetU]);
        self.b.inst(op, Imm::Field(Defined::Struct(decl).id(), index), &[object], wasm_type(ty))
    }

    /// Brings a scalar that comes from the host into the range of its type.
    pub(super) fn narrowed_from_host(&mut self, leaf: Ty, value: Value) -> Value {
        match leaf {
            Ty::Bool => arith::with_constant(&mut self.b, Op::I32Ne, IntType::I32, value, 0),
            _ => leaf.held_in().map_or(value, |ty| arith::wrap(&mut self.b, ty, value)),
        }
    }

    fn reflect(&mut self, place: &Place) {
        if let Some((array, temporary)) = place.mirror.as_deref() {
            let value = self.load(array.clone());
            self.write(*temporary, &value);
        }
    }

    /// Stores a value that has the place's type.
    pub(super) fn store(&mut self, mut place: Place, value: &Operand) {
        self.check_bounds(&mut place);
        self.reflect(&place);
        match place.location {
            Location::Variables(first) => {
                let variables = (first.as_u32()..).map(Variable::from_u32);
                variables.zip(self.values(value)).for_each(|(variable, value)| self.b.set(variable, value));
            }
            Location::Memory(address) => self.write(address, value),
            Location::Field { object, decl, first } => {
                let mut scalars = Values::new();
                self.push_scalars(value, &mut scalars);
                for (value, index) in scalars.into_iter().zip(first..) {
                    self.b.emit(Op::StructSet, Imm::Field(Defined::Struct(decl).id(), index), &[object, value]);
                }
            }
            Location::Element { array, element, index } => {
                let args = [array, index, self.value(value)];
                self.b.emit(Op::ArraySet, Imm::Def(Defined::Array(element).id()), &args);
            }
            Location::Entry { table, index } => {
                let args = [index, self.value(value)];
                self.b.emit(Op::TableSet, Imm::Table(TableId::from_u32(table.0)), &args);
            }
            Location::Global(global) => {
                let args = [self.value(value)];
                self.b.emit(Op::GlobalSet, Imm::Global(GlobalId::from_u32(global.0)), &args);
            }
            Location::Each(ref places) => {
                let parts = if let Ty::Tuple(types) = value.ty { self.split(value, types) } else { Vec::new() };
                places.iter().zip(&parts).for_each(|(place, part)| self.store(place.clone(), part));
            }
            Location::Nowhere => {}
        }
        if let Some((array, temporary)) = place.mirror.as_deref() {
            let whole = self.read(Address { frozen: true, ..*temporary }, array.ty);
            self.store(array.clone(), &whole);
        }
    }

    /// Appends the scalars of a value, as a struct stores them.
    pub(super) fn push_scalars(&mut self, value: &Operand, scalars: &mut Values) {
        if !value.ty.is_compound() {
            return self.push_values(value, scalars);
        }
        for (leaf, value) in self.leaves(value.ty).into_iter().zip(self.values(value)) {
            if !leaf.is_compound() {
                scalars.push(value);
                continue;
            }
            for (scalar, offset) in self.flatten(leaf, false) {
                scalars.push(self.load_scalar(Address::of(value).plus(offset), scalar));
            }
        }
    }

    /// The value that has these scalars.
    fn gather(&mut self, ty: Ty, scalars: Vec<Value>) -> Operand {
        let (mut scalars, mut values) = (scalars.into_iter(), Values::new());
        for leaf in self.leaves(ty) {
            if !leaf.is_compound() {
                values.extend(scalars.next());
                continue;
            }
            let address = self.temporary(leaf);
            for ((scalar, offset), value) in self.flatten(leaf, false).into_iter().zip(&mut scalars) {
                self.store_scalar(address.plus(offset), scalar, value);
            }
            values.push(self.address_value(address));
        }
        Operand::many(ty, values)
    }

    /// Part number `index` of a record, tuple or fixed array, which is a value or a place.
    pub(super) fn project(&mut self, whole: Term, index: usize, part: Field) -> Term {
        let mut place = match whole {
            Term::Place(place) => place,
            Term::Value(value) if value.is_known() || !self.is_large(value.ty) => {
                return self.part_of(&value, index, part.ty, part.first as usize).into();
            }
            Term::Value(value) => self.in_memory(value),
            _ => return Term::ERROR,
        };
        match &mut place.location {
            Location::Variables(first) => *first = Variable::from_u32(first.as_u32() + part.first),
            Location::Memory(address) => *address = address.plus(part.offset),
            Location::Field { first, .. } => *first += part.first,
            Location::Each(parts) => return parts[index].clone().into(),
            _ => {}
        }
        Place { ty: part.ty, ..place }.into()
    }

    /// A read-only place in memory that holds `value`.
    pub(super) fn in_memory(&mut self, value: Operand) -> Place {
        let address = match &value.repr {
            Repr::Known(known) => self.known_address(value.ty, known),
            _ if self.is_large(value.ty) => Address { frame: true, ..Address::of(self.value(&value)) },
            _ => {
                let address = self.temporary(value.ty);
                self.write(address, &value);
                address
            }
        };
        let location = Location::Memory(Address { frozen: true, ..address });
        Place::new(value.ty, location, Some(ReadOnly::Temporary), self.range(self.item.syntax.name))
    }

    /// Reports it if the place, which is written as `target`, cannot be assigned.
    #[cold]
    pub(super) fn refuse_change(&mut self, reason: ReadOnly, target: impl Located) {
        let error = |message: String| self.problem(codes::IMMUTABLE, target, message);
        let error = match reason {
            ReadOnly::Local(name, role) => {
                let (text, span) = (self.text(name), self.tree.span(name));
                let error = error(format!("`{text}` cannot be changed"));
                match role {
                    locals::Role::Let => {
                        error.with_secondary(span, "declared with `let`").with_help("declare it with `var`")
                    }
                    _ => error
                        .with_secondary(span, "declared here")
                        .with_help(format!("change a copy: `var {text} = {text};`")),
                }
            }
            ReadOnly::Item(item) => {
                let item = self.p.item(item);
                error(format!("`{}` is not `mut`", item.name()))
                    .with_secondary(item.span(), "add `mut` before its type")
            }
            ReadOnly::Field(span) => error(format!("the field `{}` is not `mut`", self.p.files.sources.slice(span)))
                .with_secondary(span, "add `mut` before its type"),
            ReadOnly::Through(ty) => error(format!("`{}` is read-only: it has no `mut`", self.spell(ty))),
            ReadOnly::Temporary => {
                error("only a variable, a field, an element or the target of a pointer can be assigned".into())
            }
        };
        self.report(error);
    }
}
