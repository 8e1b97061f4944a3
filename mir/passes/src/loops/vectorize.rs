//! Runs the rounds of a simple loop over linear memory side by side in SIMD lanes.
//!
//! All lanes have one width, the narrowest that works. A lane narrower than its value holds the low bits, which is
//! enough for most ops; the others need ranges to show that nothing is missing. Floats are never reassociated, so only
//! integers are reduced.

mod overlap;
mod reduce;
mod values;

use super::idioms::is_plain;
use super::strip::{Faster, Simple};
use super::{Counter, lanes};
use crate::prove::{Range, transfer};
use crate::util::Cursor;
use reduce::Reduction;
use reed_mir::arith::{self, Binary};
use reed_mir::*;
use rustc_hash::FxHashMap;
use values::Round;

/// The largest round that is tried, and the largest that is done twice between tests.
const MAX_WORK: usize = 96;
const MAX_DOUBLED: usize = 16;

/// What a parameter of the loop is.
enum Role {
    Counter(i128),
    Reduction(Reduction),
}

/// A load or store, and how far it moves in each round: its own size, or not at all.
struct Stream {
    inst: Value,
    size: u32,
    stride: u32,
}

struct Plan<'a> {
    simple: &'a Simple<'a>,
    roles: Vec<Role>,
    streams: Vec<Stream>,
    ranges: FxHashMap<Value, Range>,
}

pub(super) fn vectorize(module: &Module, body: &mut Body, simple: &Simple) -> Option<()> {
    let plan = Plan::new(module, body, simple)?;
    let widest = plan.streams.iter().filter(|stream| stream.stride != 0).map(|stream| stream.size * 8).max()?;
    [8, 16, 32, 64].into_iter().filter(|&width| width >= widest).find_map(|width| plan.emit(module, body, width))
}

impl<'a> Plan<'a> {
    fn new(module: &Module, body: &mut Body, simple: &'a Simple) -> Option<Plan<'a>> {
        if simple.work.len() > MAX_WORK || simple.counted.ty.bits() != 32 {
            return None;
        }
        let mut plan = Plan { simple, roles: Vec::new(), streams: Vec::new(), ranges: FxHashMap::default() };
        for &inst in &simple.work {
            let op = body.op(inst);
            if let (true, Imm::Access(access)) = (is_plain(op), body.imm(inst)) {
                let size = op
                    .access_size()
                    .filter(|_| access.memory == MemoryId::MAIN && !module.memories[access.memory].limits.is_64)?;
                let stride = simple.stride_of(body, body.args(inst)[0])? as u32;
                plan.streams.push((stride == size || (stride == 0 && op.effects().reads())).then_some(Stream {
                    inst,
                    size,
                    stride,
                })?);
            } else if op.effects().is_observable() || op.effects().reads() {
                return None;
            }
            if matches!(body.ty(inst), Type::I32 | Type::I64) {
                let range =
                    transfer(op, body.imm(inst), body.ty(inst), |index| plan.range(body, body.args(inst)[index]));
                plan.ranges.insert(inst, range);
            }
        }
        for (&param, &next) in simple.params.iter().zip(&simple.next) {
            let stride = Counter::of(body, simple.nest, &simple.shape, param).and_then(|counter| counter.stride(body));
            plan.roles.push(
                stride
                    .map(Role::Counter)
                    .or_else(|| Reduction::find(body, simple, param, next).map(Role::Reduction))?,
            );
        }
        Some(plan)
    }

    fn range(&self, body: &Body, value: Value) -> Range {
        let ty = body.ty(value);
        let outside = || match body.as_int(value) {
            Some(constant) => Range::constant(ty, constant),
            None => transfer(body.op(value), body.imm(value), ty, |index| {
                let arg = body.args(value)[index];
                body.as_int(arg).map_or(Range::full(body.ty(arg)), |constant| Range::constant(body.ty(arg), constant))
            }),
        };
        self.ranges.get(&value).copied().unwrap_or_else(outside)
    }

    /// Builds the faster loop. Until the last step it only makes garbage, so it can give up at any point.
    fn emit(&self, module: &Module, body: &mut Body, width: u32) -> Option<()> {
        let (simple, lanes) = (self.simple, 128 / width);
        let repeats = if simple.work.len() <= MAX_DOUBLED { 2 } else { 1 };
        let carried = |(role, &param): (&Role, &Value)| {
            if matches!(role, Role::Counter(_)) { body.ty(param) } else { Type::V128 }
        };
        let types: Vec<Type> = self.roles.iter().zip(&simple.params).map(carried).collect();
        let params: Values =
            types.into_iter().map(|ty| body.add(Op::Param, Imm::None, &[], ty, Position::NONE)).collect();
        let c = &mut Cursor::new(body);
        let mut next = params.clone();
        for _ in 0..repeats {
            let mut round = Round::new(self, width, &next);
            for stream in &self.streams {
                c.position = c.body.position(stream.inst);
                round.access(c, stream)?;
            }
            for (value, role) in next.iter_mut().zip(&self.roles) {
                *value = match role {
                    Role::Counter(stride) => {
                        let ty = IntType::of(c.body.ty(*value), false);
                        arith::with_constant(c, Binary::Add.op(ty), ty, *value, stride * i128::from(lanes))
                    }
                    Role::Reduction(reduction) => reduction.accumulate(c, &mut round, *value)?,
                };
            }
        }
        let round = std::mem::take(&mut c.insts);

        c.position = Position::NONE;
        let mut entry = simple.entry(c, lanes * repeats, lanes * repeats);
        entry.condition = overlap::guard(module, c, self, lanes, &entry)?;
        let start = |(role, &first): (&Role, &Value)| match role {
            Role::Counter(_) => Some(first),
            Role::Reduction(reduction) => reduction.start(c, first),
        };
        let first = self.roles.iter().zip(&simple.first).map(start).collect::<Option<Values>>()?;
        let block = c.body.blocks.push(BlockData { params, ..BlockData::default() });
        simple.close(c, &entry, Faster { block, first, round, next }, |c, last| {
            for ((value, role), &first) in last.iter_mut().zip(&self.roles).zip(&simple.first) {
                if let Role::Reduction(reduction) = role {
                    *value = reduction.finish(c, first, *value);
                }
            }
        });
        Some(())
    }
}

/// A scalar in every lane.
fn splat(c: &mut Cursor, value: Value, width: u32) -> Option<Value> {
    let ty = c.body.ty(value);
    let op = lanes::named(ty, width, "splat")
        .filter(|op| op.info().signature.is_some_and(|(from, _)| from[0].ty(ty) == ty))?;
    Some(match c.known(value).and_then(lanes::bits_of) {
        Some(bits) => c.constant(lanes::constant(width, |_| bits)),
        None => c.op(op, &[value]),
    })
}
