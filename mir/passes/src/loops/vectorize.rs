//! Runs the rounds of a simple loop over linear memory side by side in SIMD lanes.
//!
//! All lanes have one width, the narrowest that works. A lane narrower than its value holds the low bits, which is
//! enough for most ops; the others need ranges to show that nothing is missing. Floats are never reassociated, so only
//! integers are reduced.

mod checks;
mod overlap;
mod reduce;
mod search;
mod values;

use super::strip::{Bail, Faster, Simple};
use super::{Form, lanes};
use crate::prove::{Range, transfer};
use crate::util::{Cursor, is_plain_access};
use reduce::Reduction;
use reed_mir::*;
use rustc_hash::FxHashMap;
use values::Round;

/// The largest round that is tried, and the largest that is done twice between tests.
const MAX_WORK: usize = 96;
const MAX_DOUBLED: usize = 16;

/// A load or store, and how far it moves in each round: its own size, not at all, or `None` for any other amount.
struct Stream {
    inst: Value,
    size: u32,
    stride: Option<u32>,
}

struct Plan<'a> {
    simple: &'a Simple<'a>,
    reductions: Vec<Reduction>,
    streams: Vec<Stream>,
    checks: Vec<Value>,
    ranges: FxHashMap<Value, Range>,
}

pub(super) fn vectorize(module: &Module, body: &mut Body, simple: &Simple) -> Option<()> {
    let plan = Plan::new(module, body, simple)?;
    let widest = plan.streams.iter().filter(|stream| stream.stride != Some(0)).map(|stream| stream.size * 8).max()?;
    // A search may end early, and only full vectors make up for the cost of starting on them.
    let most = if simple.exits.is_empty() { 64 } else { widest };
    let mut widths = [8, 16, 32, 64].into_iter().filter(|width| (widest..=most).contains(width));
    widths.find_map(|width| plan.emit(module, body, width))
}

impl Stream {
    fn new(module: &Module, body: &mut Body, simple: &Simple, inst: Value) -> Option<Stream> {
        let (op, address) = (body.op(inst), body.args(inst)[0]);
        let is_main = matches!(body.imm(inst), Imm::Access(Access { memory: MemoryId::MAIN, .. }));
        let size = op.access_size().filter(|_| is_main && !module.memories[MemoryId::MAIN].limits.is_64)?;
        let stride =
            simple.stride_of(body, address).map(|stride| stride as u32).filter(|&stride| stride == size || stride == 0);
        let is_regular = |&(term, _): &(Value, u32)| simple.is_invariant(term) || simple.counter(term).is_some();
        let can_move =
            stride == Some(size) || (op.effects().reads() && Form::of(body, address).terms.iter().all(is_regular));
        can_move.then_some(Stream { inst, size, stride })
    }
}

impl<'a> Plan<'a> {
    fn new(module: &Module, body: &mut Body, simple: &'a Simple) -> Option<Plan<'a>> {
        if simple.work.len() > MAX_WORK || simple.counted.ty.bits() != 32 {
            return None;
        }
        let folded = (0..simple.params.len()).filter(|&index| simple.counter(simple.params[index]).is_none());
        let reductions: Vec<Reduction> =
            folded.map(|index| Reduction::find(body, simple, index)).collect::<Option<_>>()?;
        let mut plan =
            Plan { simple, reductions, streams: Vec::new(), checks: Vec::new(), ranges: FxHashMap::default() };
        for &inst in &simple.work {
            let op = body.op(inst);
            if is_plain_access(op) {
                plan.streams.push(Stream::new(module, body, simple, inst)?);
            } else if checks::is_supported(op) {
                plan.checks.extend(plan.reductions.iter().all(|sum| simple.next[sum.index] != inst).then_some(inst));
            } else if op.effects().is_observable() || op.effects().reads() {
                return None;
            }
            if matches!(body.ty(inst), Type::I32 | Type::I64) {
                let range =
                    transfer(op, body.imm(inst), body.ty(inst), |index| plan.range(body, body.args(inst)[index]));
                plan.ranges.insert(inst, range);
            }
        }
        let writes = |stream: &Stream| body.op(stream.inst).effects().writes();
        let (sums_checked, has_checks) = (plan.reductions.iter().any(Reduction::is_checked), !plan.checks.is_empty());
        // Loading lanes one by one pays only beside checks. Checks come before the stores, and a
        // checked sum is judged after the loop, which must be able to start over.
        let gathers = plan.streams.iter().any(|stream| stream.stride.is_none());
        let fits = if !simple.exits.is_empty() {
            !gathers && !has_checks && plan.reductions.is_empty() && !plan.streams.iter().any(writes)
        } else if gathers || sums_checked {
            (sums_checked || has_checks) && !plan.streams.iter().any(writes)
        } else {
            !has_checks || plan.streams.is_sorted_by_key(writes)
        };
        // A check on a counter may be all that keeps the loads of later lanes in bounds.
        let on_counter = |&check: &Value| {
            let mut forms = Values::from_slice(body.args(check)).into_iter().map(|arg| Form::of(body, arg));
            forms.any(|form| form.terms.iter().any(|&(term, _)| simple.counter(term).is_some()))
        };
        (fits && !plan.checks.iter().any(on_counter)).then_some(plan)
    }

    fn range(&self, body: &Body, value: Value) -> Range {
        let ty = body.ty(value);
        let outside = || match body.as_int(value) {
            Some(constant) => Range::constant(ty, constant),
            None => transfer(body.op(value), body.imm(value), ty, |index| Range::of(body, body.args(value)[index])),
        };
        self.ranges.get(&value).copied().unwrap_or_else(outside)
    }

    /// Builds the faster loop. Until the last step it only makes garbage, so it can give up at any point.
    fn emit(&self, module: &Module, body: &mut Body, width: u32) -> Option<()> {
        let (simple, lanes) = (self.simple, 128 / width);
        let may_bail = !self.checks.is_empty() || !simple.exits.is_empty();
        let repeats = if simple.work.len() <= MAX_DOUBLED && !may_bail { 2 } else { 1 };
        // After the original's parameters, each reduction has one for the magnitudes that it has seen.
        let types = simple.params.iter().map(|&param| simple.counter(param).map_or(Type::V128, |_| body.ty(param)));
        let types: Vec<Type> = types.chain(self.reductions.iter().map(|_| Type::V128)).collect();
        let params: Values =
            types.into_iter().map(|ty| body.add(Op::Param, Imm::None, &[], ty, Position::NONE)).collect();
        let reductions = || self.reductions.iter().zip(simple.params.len()..);
        let c = &mut Cursor::new(body);
        let (mut next, mut bails) = (params.clone(), Vec::new());
        for _ in 0..repeats {
            let mut round = Round::new(self, width, &next);
            let mut made = 0;
            for stream in self.streams.iter().map(Some).chain([None]) {
                // A load may be in bounds only because the checks before it pass, and a store waits for them all.
                let load = stream.map(|stream| stream.inst).filter(|&inst| c.body.op(inst).effects().reads());
                let before = simple.work.iter().take_while(|&&inst| Some(inst) != load);
                let due = before.filter(|inst| self.checks.contains(inst)).count();
                let failures = self.checks[made..due].iter().map(|&check| checks::failures(c, &mut round, check));
                let mut reasons: Values = failures.collect::<Option<_>>()?;
                for exit in simple.exits.iter().filter(|_| stream.is_none()) {
                    reasons.push(search::leaving(c, &mut round, exit)?);
                }
                let all = reasons.into_iter().reduce(|a, b| c.op(Op::V128Or, &[a, b]));
                bails.extend(all.map(|all| Bail { condition: c.op(Op::V128AnyTrue, &[all]), resume: params.clone() }));
                made = due;
                stream.into_iter().try_for_each(|stream| round.access(c, stream))?;
            }
            next = simple.advanced(c, &next, lanes);
            for (reduction, seen) in reductions() {
                [next[reduction.index], next[seen]] =
                    reduction.accumulate(c, &mut round, [next[reduction.index], next[seen]])?;
            }
        }
        let round = std::mem::take(&mut c.insts);

        c.position = Position::NONE;
        let mut entry = simple.entry(c, lanes * repeats, lanes * repeats);
        entry.condition = overlap::guard(module, c, self, lanes, &entry)?;
        if !simple.exits.is_empty() {
            entry.condition = search::guard(c, self, &entry)?;
        }
        let mut first = simple.first.clone();
        for reduction in &self.reductions {
            first[reduction.index] = reduction.start(c, first[reduction.index])?;
            first.push(c.body.zero(Type::V128));
        }
        let block = c.body.blocks.push(BlockData { params, ..BlockData::default() });
        simple.close(c, &entry, Faster { block, first, round, bails, next }, |c, left| {
            let mut tests = Vec::new();
            for (reduction, seen) in reductions() {
                let first = simple.first[reduction.index];
                left[reduction.index] = reduction.finish(c, first, left[reduction.index]);
                tests.extend(reduction.stayed_in_range(c, first, left[seen], width, entry.span));
            }
            tests.into_iter().reduce(|a, b| c.op(Op::I32And, &[a, b]))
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
