//! Replaces a stack slot that is accessed only at known offsets with a variable for each piece.
//!
//! Loads and stores say where the pieces start. A copy between two slots passes those cuts on, in both directions.

use crate::util::{Cursor, operands};
use reed_mir::*;

/// A slot's cuts, its end included, fit one word.
const MAX_SIZE: u32 = u128::BITS - 1;
/// Cuts travel one copy a round at least.
const MAX_ROUNDS: usize = 32;

/// Bytes of a slot.
#[derive(Clone, Copy)]
struct Span {
    slot: Slot,
    start: u32,
    size: u32,
}

struct Plan {
    /// For each slot that can still be promoted, a bit for each offset at which a piece starts or ends.
    cuts: Vec<Option<u128>>,
    scalars: Vec<(Span, Type)>,
    copies: Vec<[Span; 2]>,
}

pub(super) fn promote(body: &mut Body) -> bool {
    if body.slots.is_empty() {
        return false;
    }
    let Some(plan) = Plan::new(body) else { return false };
    let mut variables = Variables::default();
    let mut pieces = Pieces::new(body, &plan, &mut variables);
    let cfg = Cfg::new(body);
    let mut cursor = Cursor::new(body);
    for &block in cfg.order() {
        cursor.rewrite(block, |c, inst| pieces.rewrite(c, block, inst).is_none());
    }
    variables.resolve(body, &cfg);
    body.resolve_aliases();
    crate::util::compact(body);
    true
}

/// The bytes at `address + offset`, if they are inside a slot.
fn span(body: &Body, address: Value, offset: u64, size: u32) -> Option<Span> {
    let Imm::Slot(slot, start) = body.imm(address) else { return None };
    let start = start.checked_add(offset.try_into().ok()?)?;
    (start.checked_add(size)? <= body.slots[slot].size).then_some(Span { slot, start, size })
}

/// The bytes that a plain load or store touches, and the type in which it sees them.
fn scalar_access(body: &Body, inst: Value) -> Option<(Span, Type)> {
    use Op::*;
    let ty = match body.op(inst) {
        I32Load | I32Load8S | I32Load8U | I32Load16S | I32Load16U | I32Store | I32Store8 | I32Store16 => Type::I32,
        I64Load | I64Store => Type::I64,
        F32Load | F32Store => Type::F32,
        F64Load | F64Store => Type::F64,
        V128Load | V128Store => Type::V128,
        _ => return None,
    };
    let Imm::Access(Access { memory: MemoryId::MAIN, offset, .. }) = body.imm(inst) else { return None };
    Some((span(body, body.args(inst)[0], offset, body.op(inst).access_size()?)?, ty))
}

/// The destination and source of a copy of a known size, or the destination of a fill with zeros, where in a slot.
fn bulk_access(body: &Body, inst: Value) -> Option<[Option<Span>; 2]> {
    let main = MemoryId::MAIN;
    let is_fill = body.op(inst) == Op::MemoryFill && body.imm(inst) == Imm::Memory(main);
    if !is_fill && body.imm(inst) != Imm::MemoryPair(main, main) {
        return None;
    }
    let [to, from, count] = operands(body, inst);
    let count = body.as_int(count).filter(|_| !is_fill || body.as_int(from) == Some(0))?;
    Some([to, from].map(|address| span(body, address, 0, count as u32)))
}

impl Plan {
    fn new(body: &Body) -> Option<Plan> {
        let cuts = body.slots.values().map(|slot| (slot.size <= MAX_SIZE).then(|| 1 | 1 << slot.size)).collect();
        let mut plan = Plan { cuts, scalars: Vec::new(), copies: Vec::new() };
        for block in body.blocks.values() {
            block.insts.iter().for_each(|&inst| plan.add(body, inst));
            block.edges.iter().flat_map(|edge| &edge.args).for_each(|&arg| plan.give_up_on(body, arg));
        }
        plan.cuts.iter().flatten().next()?;
        (0..MAX_ROUNDS).find(|_| !plan.spread() && !plan.cut_gaps())?;
        for (Span { slot, start, size }, _) in &plan.scalars {
            plan.cuts[slot.index()].take_if(|cuts| *cuts >> (start + 1) & ((1 << (size - 1)) - 1) != 0);
        }
        plan.cuts.iter().any(Option::is_some).then_some(plan)
    }

    fn give_up_on(&mut self, body: &Body, address: Value) {
        if let (Op::SlotAddr, Imm::Slot(slot, _)) = (body.op(address), body.imm(address)) {
            self.cuts[slot.index()] = None;
        }
    }

    fn add(&mut self, body: &Body, inst: Value) {
        let scalar = scalar_access(body, inst);
        let spans = scalar.map(|(span, _)| [Some(span), None]).or_else(|| bulk_access(body, inst)).unwrap_or_default();
        self.scalars.extend(scalar);
        self.copies.extend(spans[0].zip(spans[1]).map(<[Span; 2]>::from));
        for (position, &arg) in body.args(inst).iter().enumerate() {
            match spans.get(position) {
                Some(Some(span)) => self.cut(span.slot, || 1 << span.start | 1 << (span.start + span.size)),
                _ => self.give_up_on(body, arg),
            }
        }
    }

    fn cut(&mut self, slot: Slot, more: impl FnOnce() -> u128) {
        if let Some(cuts) = &mut self.cuts[slot.index()] {
            *cuts |= more();
        }
    }

    /// Gives both sides of each copy the same cuts. Returns whether any is new.
    fn spread(&mut self) -> bool {
        let before = self.cuts.clone();
        for [a, b] in self.copies.clone() {
            if let (Some(of_a), Some(of_b)) = (self.cuts[a.slot.index()], self.cuts[b.slot.index()]) {
                let both = (of_a >> a.start | of_b >> b.start) & ((1 << a.size) - 1);
                [a, b].into_iter().for_each(|span| self.cut(span.slot, || both << span.start));
            }
        }
        self.cuts != before
    }

    /// Cuts the pieces that no value can hold. Returns whether there were any.
    fn cut_gaps(&mut self) -> bool {
        let before = self.cuts.clone();
        let vectors: Vec<Span> = self.scalars.iter().filter(|(_, ty)| *ty == Type::V128).map(|pair| pair.0).collect();
        for (index, cuts) in self.cuts.iter_mut().enumerate().filter_map(|(index, cuts)| Some((index, cuts.as_mut()?)))
        {
            let mut start = 0;
            while let Some(mut size) = piece_size(*cuts, start) {
                if size != 16 || !vectors.iter().any(|span| (span.slot.index(), span.start) == (index, start)) {
                    size = 1 << size.min(8).ilog2();
                }
                start += size;
                *cuts |= 1 << start;
            }
        }
        self.cuts != before
    }
}

fn piece_size(cuts: u128, start: u32) -> Option<u32> {
    let later = cuts >> start >> 1;
    (later != 0).then(|| later.trailing_zeros() + 1)
}

#[derive(Clone, Copy)]
struct Piece {
    start: u32,
    size: u32,
    ty: Type,
    variable: Variable,
}

struct Pieces<'a> {
    by_slot: Vec<Option<Vec<Piece>>>,
    variables: &'a mut Variables,
}

impl<'a> Pieces<'a> {
    fn new(body: &Body, plan: &Plan, variables: &'a mut Variables) -> Self {
        let types: rustc_hash::FxHashMap<(Slot, u32), Type> =
            plan.scalars.iter().map(|(span, ty)| ((span.slot, span.start), *ty)).collect();
        let by_slot = body.slots.iter().zip(&plan.cuts).map(|((slot, data), &cuts)| {
            let (mut pieces, mut start) = (Vec::new(), 0);
            while let Some(size) = piece_size(cuts?, start) {
                let ty = types.get(&(slot, start)).copied().unwrap_or(if size == 8 { Type::I64 } else { Type::I32 });
                let name = data.name.filter(|_| size == data.size);
                pieces.push(Piece { start, size, ty, variable: variables.declare(ty, name) });
                start += size;
            }
            Some(pieces)
        });
        Pieces { by_slot: by_slot.collect(), variables }
    }

    /// The pieces that make up `span`, with their starts counted from its own, if its slot is promoted.
    fn of(&self, span: Option<Span>) -> Option<Vec<Piece>> {
        let Span { slot, start, size } = span?;
        let inside = self.by_slot[slot.index()].as_ref()?.iter().filter(|piece| piece.start.wrapping_sub(start) < size);
        Some(inside.map(|&piece| Piece { start: piece.start - start, ..piece }).collect())
    }

    fn write(&mut self, c: &mut Cursor, block: Block, piece: Piece, value: Value) {
        let value = reinterpret(c, value, piece.ty);
        self.variables.set(c.body, block, piece.variable, value);
    }

    /// Does what `inst` does with variables, if it accesses a promoted slot.
    fn rewrite(&mut self, c: &mut Cursor, block: Block, inst: Value) -> Option<()> {
        let op = c.body.op(inst);
        if let Some((span, ty)) = scalar_access(c.body, inst) {
            let piece = self.of(Some(span))?[0];
            if op.effects().writes() {
                self.write(c, block, piece, c.body.args(inst)[1]);
                return Some(());
            }
            let bits = self.variables.get(c.body, Some(block), piece.variable);
            let bits = reinterpret(c, bits, ty);
            let narrow = match op {
                Op::I32Load8S => IntType::I8,
                Op::I32Load8U => IntType::U8,
                Op::I32Load16S => IntType::I16,
                Op::I32Load16U => IntType::U16,
                _ => IntType::I32,
            };
            let value = arith::wrap(c, narrow, bits);
            c.body.alias(inst, value);
            return Some(());
        }
        let [to, from] = bulk_access(c.body, inst)?.map(|span| self.of(span));
        let [to_address, from_address] = operands(c.body, inst);
        let access =
            |piece: &Piece| Imm::Access(Access { align: 0, ..Access::natural(Op::I32Load, piece.start.into()) });
        let shape = from.as_ref().or(to.as_ref())?;
        let read = |piece: &Piece| match from {
            Some(_) => self.variables.get(c.body, Some(block), piece.variable),
            None if op == Op::MemoryFill => c.body.zero(piece.ty),
            None => c.emit(memory_ops(piece).0, access(piece), &[from_address]),
        };
        let values: Vec<Value> = shape.iter().map(read).collect();
        for (piece, value) in to.as_ref().unwrap_or(shape).iter().zip(values) {
            match to {
                Some(_) => self.write(c, block, *piece, value),
                None => _ = c.emit(memory_ops(piece).1, access(piece), &[to_address, value]),
            }
        }
        Some(())
    }
}

fn memory_ops(piece: &Piece) -> (Op, Op) {
    match piece.size {
        1 => IntType::U8.memory_ops(),
        2 => IntType::U16.memory_ops(),
        _ => piece.ty.memory_ops(),
    }
}

/// The same bits in a type of the same size.
fn reinterpret(c: &mut Cursor, value: Value, to: Type) -> Value {
    let op = match (c.body.ty(value), to) {
        (Type::I32, Type::F32) => Op::F32ReinterpretI32,
        (Type::F32, Type::I32) => Op::I32ReinterpretF32,
        (Type::I64, Type::F64) => Op::F64ReinterpretI64,
        (Type::F64, Type::I64) => Op::I64ReinterpretF64,
        _ => return value,
    };
    c.op(op, &[value])
}
