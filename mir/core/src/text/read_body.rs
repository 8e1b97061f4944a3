//! Reads a body. The first round makes the blocks and instructions. The second follows the graph, so that each
//! operand's type is known by the time that it settles the types of literals and results.

use super::cursor::{Cursor, Read};
use super::implied;
use super::read_atoms::{Declared, at_literal, position};
use super::spell::HANDLERS;
use crate::typing::Types;
use crate::*;
use reed_diag::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::hash_map::Entry;

/// A function's first line, and the lines of its body.
pub(super) struct Header<'a> {
    pub func: FuncId,
    pub span: Span,
    pub params: Vec<Param<'a>>,
    pub source: Option<SourceId>,
    pub declared_at: Option<Position>,
    pub lines: &'a [Cursor<'a>],
}

/// A parameter as it is written.
pub(super) struct Param<'a> {
    label: Cursor<'a>,
    pub ty: Type,
    name: Option<String>,
}

/// Reads parameters up to and including the `)`.
pub(super) fn params<'a>(declared: &Declared, line: &mut Cursor<'a>) -> Read<Vec<Param<'a>>> {
    line.list(")", |line| {
        let label = *line;
        value_label(line)?;
        line.expect(":")?;
        Ok(Param { label, ty: declared.ty(line)?, name: line.at_name().then(|| line.name()).transpose()? })
    })
}

fn value_label<'a>(line: &mut Cursor<'a>) -> Read<&'a str> {
    line.expect("%")?;
    line.word("the name or number of a value")
}

/// The body, and the line of each instruction.
pub(super) fn body(declared: &Declared, module: &Module, header: &Header) -> Read<(Body, FxHashMap<Value, Span>)> {
    let mut reader = Reader {
        declared,
        module,
        signature: module.func_signature(header.func),
        body: Body::default(),
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        statements: vec![Vec::new()],
        spans: FxHashMap::default(),
    };
    reader.body.add_block();
    reader.add_params(Block::ENTRY, &header.params)?;
    reader.body.declared_at = header.declared_at;
    if let Some(source) = header.source {
        let name = reader.body.add_text(&module.funcs[header.func].name);
        reader.body.scopes.push(ScopeData { name, source, caller: None });
    }
    header.lines.iter().try_for_each(|&line| reader.line(line))?;
    reader.connect()?;
    Ok((reader.body, reader.spans))
}

/// Where operands are written. They are read again once their types are known.
type Operands<'a> = SmallVec<[Cursor<'a>; 2]>;

struct Statement<'a> {
    inst: Value,
    stated: Option<Type>,
    operands: Operands<'a>,
    edges: Vec<(Option<Catch>, Cursor<'a>, Operands<'a>)>,
}

struct Reader<'a> {
    declared: &'a Declared,
    module: &'a Module,
    signature: &'a Signature,
    body: Body,
    values: FxHashMap<&'a str, Value>,
    blocks: FxHashMap<&'a str, Block>,
    /// By block.
    statements: Vec<Vec<Statement<'a>>>,
    spans: FxHashMap<Value, Span>,
}

impl<'a> Reader<'a> {
    fn line(&mut self, mut line: Cursor<'a>) -> Read<()> {
        let start = line;
        if let Some(number) = line.eat_numbered("slot") {
            self.slot(&mut line, number, start)?;
        } else if let Some(number) = line.eat_numbered("scope") {
            self.scope(&mut line, number, start)?;
        } else if is_block_label(line) {
            self.block(&mut line)?;
        } else {
            self.instruction(&mut line)?;
        }
        line.finish()
    }

    fn name(&mut self, line: &mut Cursor) -> Read<Option<TextId>> {
        line.at_name().then(|| line.name().map(|name| self.body.add_text(&name))).transpose()
    }

    fn slot(&mut self, line: &mut Cursor, number: usize, start: Cursor) -> Read<()> {
        if number != self.body.slots.len() {
            return start.expected(&format!("`{}`", self.body.slots.next_key()));
        }
        line.expect("=").and_then(|()| line.expect_word("stack"))?;
        let size = line.number()?;
        let align = if line.eat(",") { line.expect_word("align").and_then(|()| line.number())? } else { 1 };
        let name = if line.eat(";") { self.name(line)? } else { None };
        self.body.slots.push(SlotData { size, align, name });
        Ok(())
    }

    fn scope(&mut self, line: &mut Cursor, number: usize, start: Cursor) -> Read<()> {
        // The first line may already have given the root scope a name.
        if number == 0 && self.body.scopes.len() == 1 {
            self.body.scopes.clear();
        }
        if number != self.body.scopes.len() {
            return start.expected(&format!("`{}`", self.body.scopes.next_key()));
        }
        line.expect("=")?;
        let name = self.body.add_text(&line.name()?);
        line.expect_word("in")?;
        let source = self.declared.item(line)?;
        let caller = line.eat_word("at").then(|| position(line)).transpose()?;
        self.body.scopes.push(ScopeData { name, source, caller });
        Ok(())
    }

    fn block(&mut self, line: &mut Cursor<'a>) -> Read<()> {
        let start = *line;
        let is_entry = self.blocks.is_empty() && self.statements[0].is_empty();
        let block = if is_entry { Block::ENTRY } else { self.body.add_block() };
        self.statements.resize_with(self.body.blocks.len(), Vec::new);
        if self.blocks.insert(line.word("a label")?, block).is_some() {
            return start.fail("there is already a block with this label");
        }
        if line.eat("(") {
            if is_entry {
                return start.fail("the entry block has the function's parameters, and no others");
            }
            self.add_params(block, &params(self.declared, line)?)?;
        }
        self.body.blocks[block].cold = line.eat_word("cold");
        line.expect(":")
    }

    fn add_params(&mut self, block: Block, params: &[Param<'a>]) -> Read<()> {
        for Param { label, ty, name } in params {
            let param = self.body.add_param(block, *ty);
            self.define(*label, param)?;
            let name = name.as_ref().map(|name| self.body.add_text(name));
            self.body.names.extend(name.map(|name| (param, name)));
        }
        Ok(())
    }

    fn define(&mut self, label: Cursor<'a>, value: Value) -> Read<()> {
        match self.values.entry(value_label(&mut { label })?) {
            Entry::Occupied(_) => label.fail("this value is already defined"),
            Entry::Vacant(entry) => Ok(_ = entry.insert(value)),
        }
    }

    fn instruction(&mut self, line: &mut Cursor<'a>) -> Read<()> {
        let start = *line;
        let mut stated = None;
        if start.at("%") {
            value_label(line)?;
            stated = line.eat(":").then(|| self.declared.ty(line)).transpose()?;
            line.expect("=")?;
            if let Some((op, imm)) = self.declared.constant(line, stated.unwrap_or(Type::Void))? {
                let constant = self.body.floating(op, imm);
                return self.define(start, constant);
            }
        }
        let (op, imm) = self.declared.op(line, self.module, &mut self.body)?;
        let mut operands = if line.eat("(") { self.enclosed_operands(line)? } else { Operands::new() };
        let mut edges = Vec::new();
        line.eat(",");
        while !line.is_done() && !line.at(";") {
            if edges.is_empty() && at_operand(line) {
                operands.push(self.skip_operand(line)?);
            } else {
                edges.push(self.edge(line)?);
            }
            if !line.eat(",") {
                break;
            }
        }
        let (mut at, mut name) = (Position::NONE, None);
        if line.eat(";") {
            let mut ahead = *line;
            if ahead.at_digit() || (ahead.eat_numbered("scope").is_some() && ahead.at(":")) {
                at = position(line)?;
            }
            name = self.name(line)?;
            if !line.is_done() {
                return line.fail("after `;` come only a position and a name; a comment starts with `#`");
            }
        }
        let inst = self.body.add(op, imm, &[], Type::Void, at);
        self.body.names.extend(name.map(|name| (inst, name)));
        self.spans.insert(inst, start.span());
        if start.at("%") {
            self.define(start, inst)?;
        }
        let block = self.statements.len() - 1;
        if self.statements[block].last().is_some_and(|last| !last.edges.is_empty()) {
            return start.expected("a label, since the block has ended");
        }
        self.body.blocks[Block::new(block)].insts.push(inst);
        self.statements[block].push(Statement { inst, stated, operands, edges });
        Ok(())
    }

    fn skip_operand(&self, line: &mut Cursor<'a>) -> Read<Cursor<'a>> {
        let start = *line;
        if line.at("%") {
            value_label(line)?;
            line.eat("!");
        } else if at_literal(line) {
            line.word("a number")?;
        } else if self.declared.constant(line, Type::RefNull(HeapType::Any))?.is_none() {
            return line.expected("an operand");
        }
        Ok(start)
    }

    fn enclosed_operands(&self, line: &mut Cursor<'a>) -> Read<Operands<'a>> {
        line.list(")", |line| self.skip_operand(line)).map(Operands::from_vec)
    }

    fn edge(&self, line: &mut Cursor<'a>) -> Read<(Option<Catch>, Cursor<'a>, Operands<'a>)> {
        let catch = match line.eat_one_of(&HANDLERS) {
            Some((tagged, with_ref)) => {
                Some(Catch { tag: tagged.then(|| self.declared.item(line)).transpose()?, with_ref })
            }
            None => None,
        };
        let target = *line;
        line.word("an operand or the label of a block")?;
        Ok((catch, target, if line.eat("(") { self.enclosed_operands(line)? } else { Operands::new() }))
    }

    fn connect(&mut self) -> Read<()> {
        let statements = std::mem::take(&mut self.statements);
        for (block, statements) in self.body.blocks.values_mut().zip(&statements) {
            for &(catch, label, _) in statements.last().map_or(&[][..], |last| &last.edges) {
                let Some(&target) = self.blocks.get(label.peek_word()) else {
                    return label.fail("no block has this label");
                };
                block.edges.push(Edge { catch, ..target.into() });
            }
        }
        let cfg = Cfg::new(&self.body);
        let unreachable = self.body.blocks.keys().filter(|&block| !cfg.is_reachable(block));
        for block in cfg.order().iter().copied().chain(unreachable) {
            statements[block.index()].iter().try_for_each(|statement| self.complete(block, statement))?;
        }
        cfg.clear_unreachable(&mut self.body);
        Ok(())
    }

    fn complete(&mut self, block: Block, Statement { inst, stated, operands, edges }: &Statement<'a>) -> Read<()> {
        let (op, imm) = (self.body.op(*inst), self.body.imm(*inst));
        let mut types = Types::new();
        for &operand in operands {
            let mut ahead = operand;
            let untyped = at_literal(&operand) || (ahead.eat_word("null") && !ahead.at("("));
            let value = if untyped { None } else { Some(self.operand(operand, Type::Void)?) };
            types.push(value.map_or(Type::Void, |value| self.body.ty(value)));
            if let (Op::Pick, Some(call)) = (op, value) {
                self.body.replace(*inst, op, imm, &[call]);
            }
        }
        let (wanted, result) = implied(self.module, self.signature, &self.body, *inst, &types);
        let args = self.operands(operands, &wanted)?;
        self.body.replace(*inst, op, imm, &args);
        self.body.set_ty(*inst, stated.unwrap_or(if edges.is_empty() { result } else { Type::Void }));
        for (index, (_, _, args)) in edges.iter().enumerate() {
            let target = &self.body.blocks[self.body.blocks[block].edges[index].target];
            let wanted: Types = target.params.iter().take(args.len()).map(|&param| self.body.ty(param)).collect();
            self.body.blocks[block].edges[index].args = self.operands(args, &wanted)?;
        }
        Ok(())
    }

    fn operands(&mut self, operands: &[Cursor<'a>], wanted: &[Type]) -> Read<Values> {
        let wanted = wanted.iter().copied().chain(std::iter::repeat(Type::Void));
        operands.iter().zip(wanted).map(|(&operand, wanted)| self.operand(operand, wanted)).collect()
    }

    fn operand(&mut self, start: Cursor<'a>, wanted: Type) -> Read<Value> {
        let mut line = start;
        if let Some((op, imm)) = self.declared.constant(&mut line, wanted)? {
            return Ok(self.body.floating(op, imm));
        }
        self.values.get(value_label(&mut line)?).map_or_else(|| start.fail("this value is not defined"), |&it| Ok(it))
    }
}

fn at_operand(line: &Cursor) -> bool {
    line.at("%") || line.at("&") || at_literal(line) || matches!(line.peek_word(), "null" | "heap_base")
}

/// Whether the line starts with `label:`, `label cold` or `label(%name:`.
fn is_block_label(mut line: Cursor) -> bool {
    if !line.at_name() || line.word("").is_err() {
        return false;
    }
    if line.eat("(") {
        return value_label(&mut line).is_ok() && line.at(":");
    }
    line.eat_word("cold");
    line.at(":")
}
