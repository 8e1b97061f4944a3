//! The rules for a body whose ids are in range: placement, dominance, types and edges.

use super::immediates::{self, check_types};
use super::{Fault, Level, Verdict, require};
use crate::text::Labels;
use crate::typing::Types;
use crate::*;
use rustc_hash::FxHashSet;

/// The site table has an entry for each number up to the highest.
const MAX_SITES: i64 = 1 << 24;

pub(super) fn check(labels: &Labels, func: FuncId, body: &Body, level: Level) -> Vec<Fault> {
    let cfg = Cfg::new(body);
    let mut faults = Vec::new();
    let mut note = |block: Block, value: Option<Value>, verdict: Verdict| {
        faults.extend(verdict.err().map(|problem| Fault { place: Some((block, value)), problem }));
    };
    let mut places = vec![None; body.value_count()];
    for &block in cfg.order() {
        let data = &body.blocks[block];
        for (index, &value) in (0..).zip(data.params.iter().chain(&data.insts)) {
            if places[value.index()].replace((block, index)).is_some() {
                note(block, Some(value), Err("it is listed twice".into()));
            }
        }
    }
    let signature = labels.module.func_signature(func);
    let code = Code { labels, body, level, signature, dominators: Dominators::new(&cfg), cfg: &cfg, places };
    for &block in cfg.order() {
        note(block, None, code.block(block));
        let data = &body.blocks[block];
        let mut picks = Picks::default();
        for (index, &inst) in data.insts.iter().enumerate() {
            let at = (block, (data.params.len() + index) as u32);
            let edges = (index + 1 == data.insts.len()).then_some(&data.edges[..]);
            note(block, Some(inst), code.instruction(at, inst, edges, &mut picks));
        }
    }
    if level == Level::Legal && !code.dominators.is_reducible(&cfg) {
        note(Block::ENTRY, None, Err("`legalize` has to give every loop a single entry".into()));
    }
    faults
}

/// A block, and an index into its parameters followed by its instructions.
type Place = (Block, u32);

/// The call whose results can be picked here.
#[derive(Default)]
struct Picks {
    call: Option<Value>,
    results: Types,
    taken: FxHashSet<u32>,
}

struct Code<'a> {
    labels: &'a Labels<'a>,
    body: &'a Body,
    level: Level,
    signature: &'a Signature,
    cfg: &'a Cfg,
    dominators: Dominators,
    places: Vec<Option<Place>>,
}

impl Code<'_> {
    fn types(&self, values: &[Value]) -> Types {
        values.iter().map(|&value| self.body.ty(value)).collect()
    }

    fn block(&self, block: Block) -> Verdict {
        let (body, data) = (self.body, &self.body.blocks[block]);
        require!(!data.insts.is_empty(), "the block has no instructions");
        for &param in &data.params {
            require!(body.op(param) == Op::Param, "`{}` is listed as a parameter", body.op(param).name());
            require!(body.args(param).is_empty(), "a parameter has operands");
            require!(body.ty(param).is_value(), "a parameter has the type {}", self.labels.ty(body.ty(param)));
        }
        if block == Block::ENTRY {
            require!(self.cfg.predecessors(block).is_empty(), "an edge leads to the entry block");
            check_types(self.labels, "parameter", &self.signature.params, &self.types(&data.params))?;
            // The text gives a function's signature by its parameters, so a wider one would change the signature.
            let is_exact = self.signature.params[..] == self.types(&data.params)[..];
            require!(is_exact, "the parameters of the entry do not have exactly the types of the function's");
        }
        Ok(())
    }

    /// `edges` are given if it is the last of its block.
    fn instruction(&self, at: Place, inst: Value, edges: Option<&[Edge]>, picks: &mut Picks) -> Verdict {
        let (labels, body) = (self.labels, self.body);
        let (op, imm, args, ty) = (body.op(inst), body.imm(inst), body.args(inst), body.ty(inst));
        if op == Op::Pick {
            return self.pick(inst, picks);
        }
        picks.call = None;
        require!(!op.effects().floats(), "a constant stands in no block");
        require!(!matches!(op, Op::Param | Op::Alias), "`{}` cannot be among a block's instructions", op.name());
        require!(self.level == Level::Valid || !op.needs_legalizing(), "`legalize` has to remove it");
        self.operands(at, args, "operand")?;
        let given = self.types(args);
        let Some(mut signature) = text::signature_in(labels.module, self.signature, op, imm, &given) else {
            return Err(format!("the immediate or the first operand does not suit `{}`", op.name()));
        };
        if ty == Type::Tuple {
            *picks = Picks { call: Some(inst), results: signature.results.clone(), taken: FxHashSet::default() };
        }
        immediates::check(labels, op, imm)?;
        check_types(labels, "operand", &given, &signature.params)?;
        if op == Op::PanicIf {
            let site = args.get(1).and_then(|&site| body.as_int(site));
            require!(site.is_none_or(|site| site < MAX_SITES), "the site number is too large");
        }
        if op.is_tail_call() {
            check_types(labels, "result", &std::mem::take(&mut signature.results), &self.signature.results)?;
        }
        let yielded = match edges {
            Some(edges) => self.edges(at, op, edges, &signature.results).map(|()| Type::Void)?,
            None if op.effects().is_terminator() => return Err("a terminator is the last of its block".into()),
            None => Type::of_results(&signature.results),
        };
        require!(labels.module.is_subtype(yielded, ty), "it yields {}, not {}", labels.ty(yielded), labels.ty(ty));
        Ok(())
    }

    fn pick(&self, inst: Value, picks: &mut Picks) -> Verdict {
        let follows = picks.call.is_some_and(|call| self.body.args(inst) == [call]);
        require!(follows, "a pick directly follows a call with several results, or another pick of that call");
        let Imm::Index(index) = self.body.imm(inst) else { return Ok(()) };
        let Some(&result) = picks.results.get(index as usize) else {
            return Err(format!("the call has only {} results", picks.results.len()));
        };
        require!(picks.taken.insert(index), "the result is already picked");
        let is_last = self.places[inst.index()].is_some_and(|(block, _)| self.body.terminator(block) == inst);
        require!(!is_last, "the block does not end in a terminator");
        check_types(self.labels, "result", &[result], &[self.body.ty(inst)])
    }

    fn operands(&self, (block, index): Place, operands: &[Value], what: &str) -> Verdict {
        let body = self.body;
        for (number, &operand) in (1..).zip(operands) {
            let op = body.op(operand);
            if op.effects().floats() {
                require!(
                    self.level == Level::Valid || !op.needs_legalizing(),
                    "`legalize` has to remove `{}`",
                    op.name()
                );
                let ty = body.ty(operand);
                let typed = ty == typing::result(op, body.imm(operand)) && body.args(operand).is_empty();
                let nullable = op != Op::RefNull || matches!(ty, Type::RefNull(_));
                require!(typed && nullable, "{what} {number} is a malformed constant");
                continue;
            }
            let Some((home, position)) = self.places[operand.index()] else {
                return Err(format!("{what} {number} (`{}`) is in no reachable block", op.name()));
            };
            let available = if home == block { position < index } else { self.dominators.dominates(home, block) };
            require!(available, "{what} {number} is not defined on every path that leads here");
            require!(body.ty(operand).is_value(), "{what} {number} is not a single value");
        }
        Ok(())
    }

    fn edges(&self, at: Place, op: Op, edges: &[Edge], results: &[Type]) -> Verdict {
        let throws = matches!(op, Op::Throw | Op::ThrowRef);
        let count = edges.len();
        require!(op.effects().is_terminator() || (op.is_call() && count > 0), "the block does not end in a terminator");
        match op {
            Op::Jump => require!(count == 1, "a jump has one edge, not {count}"),
            Op::Branch => require!(count == 2, "a branch has two edges, not {count}"),
            Op::Switch => require!(count > 0, "a switch has at least one edge"),
            _ if op.is_call() => require!(count > 1, "a call that ends a block has a return edge and a handler"),
            _ => require!(throws || count == 0, "`{}` has no edges", op.name()),
        }
        for (index, edge) in edges.iter().enumerate() {
            let is_handler = throws || (op.is_call() && index > 0);
            let verdict = if is_handler != edge.catch.is_some() {
                Err(if is_handler { "it has to be a handler" } else { "it cannot be a handler" }.into())
            } else if throws || op.is_call() {
                self.landing(edge, results)
            } else {
                self.operands(at, &edge.args, "argument").and_then(|()| {
                    let wanted = self.types(&self.body.blocks[edge.target].params);
                    check_types(self.labels, "argument", &self.types(&edge.args), &wanted)
                })
            };
            verdict.map_err(|problem| format!("edge {}: {problem}", index + 1))?;
        }
        Ok(())
    }

    fn landing(&self, edge: &Edge, results: &[Type]) -> Verdict {
        require!(edge.args.is_empty(), "an edge to a landing block has no arguments");
        require!(self.cfg.predecessors(edge.target).len() == 1, "a landing block has no other predecessor");
        let caught = edge.catch.map(|catch| self.labels.module.caught_types(catch));
        let params = self.types(&self.body.blocks[edge.target].params);
        check_types(self.labels, "passed value", caught.as_deref().unwrap_or(results), &params)
    }
}
