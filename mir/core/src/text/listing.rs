//! Prints a body. Blocks and values are numbered afresh in reverse postorder, so equal graphs print alike.
//!
//! The verifier quotes from faulty bodies, so nothing here assumes more than that the blocks list real values.

use super::last_uses::last_uses;
use super::print_items::results_and_attributes;
use super::spell::{self, HANDLERS, Name, list, optional, when, word_for};
use super::{Labels, implied};
use crate::typing::Types;
use crate::*;
use std::cell::Cell;
use std::fmt::{self, Display, Formatter, Write};

/// The column where annotations start.
const ANNOTATION_COLUMN: usize = 54;
/// The longest quotation in an error, in bytes.
const MAX_QUOTE: usize = 200;

/// A body that is being printed.
pub(crate) struct Listing<'a> {
    labels: &'a Labels<'a>,
    func: FuncId,
    body: &'a Body,
    order: Vec<Block>,
    block_numbers: Vec<Option<u32>>,
    value_numbers: Vec<Option<u32>>,
    names: Vec<Option<TextId>>,
    last_uses: Vec<bool>,
    /// How many uses have been printed, unless single lines are being quoted.
    uses_printed: Cell<Option<usize>>,
}

impl<'a> Listing<'a> {
    pub fn new(labels: &'a Labels<'a>, func: FuncId, body: &'a Body) -> Listing<'a> {
        let mut edges = body.blocks.values().flat_map(|block| &block.edges);
        let cfg =
            (!body.blocks.is_empty() && edges.all(|edge| body.blocks.is_valid(edge.target))).then(|| Cfg::new(body));
        let order = cfg.as_ref().map_or_else(|| body.blocks.keys().collect(), |cfg| cfg.order().to_vec());
        let mut block_numbers = vec![None; body.blocks.len()];
        (0..).zip(&order).for_each(|(number, block)| block_numbers[block.index()] = Some(number));
        let mut value_numbers = vec![None; body.value_count()];
        let listed = order.iter().flat_map(|&block| body.blocks[block].params.iter().chain(&body.blocks[block].insts));
        for (number, value) in (0..).zip(listed.filter(|&&value| body.ty(value) != Type::Void)) {
            value_numbers[value.index()] = Some(number);
        }
        let mut names = vec![None; body.value_count()];
        body.names.iter().rev().for_each(|&(value, name)| names[value.index()] = Some(name));
        let last_uses = cfg.map_or(Vec::new(), |cfg| last_uses(body, &cfg));
        Listing {
            labels,
            func,
            body,
            order,
            block_numbers,
            value_numbers,
            names,
            last_uses,
            uses_printed: Cell::new(None),
        }
    }

    /// The function with its header of counts.
    pub fn function(&self) -> String {
        let (labels, body) = (self.labels, self.body);
        let insts = || self.order.iter().flat_map(|&block| &body.blocks[block].insts);
        let (count, checks) = (insts().count(), insts().filter(|&&inst| body.op(inst).effects().is_check()).count());
        let head = labels.describe(self.func);
        let title = &head["func ".len()..];
        let mut text = format!(
            "# Begin Function MIR: {title}\n# Instructions: {count} ({} B), blocks: {}, checks: {checks}\n",
            count * Body::INSTRUCTION_BYTES,
            self.order.len()
        );
        let params = self.params(body.blocks.get(Block::ENTRY).map_or(&[], |entry| &entry.params));
        let root = body.scopes.get(Scope::ROOT);
        let declared =
            body.declared_at.map(|at| match root.map(|root| (root.source, labels.unique_name(root.source))) {
                Some((_, Some(path))) => format!("{}:{}", Name(path), spell::position(at)),
                Some((source, None)) => format!("{}:{}", labels.of(source), spell::position(at)),
                None => spell::position(at).to_string(),
            });
        let attributes = results_and_attributes(labels, self.func);
        line(&mut text, format_args!("{head}({params}){attributes} {{"), declared);
        for (scope, data) in &body.scopes {
            let name = body.text(data.name);
            if scope != Scope::ROOT || body.declared_at.is_none() || name != labels.module.funcs[self.func].name {
                let (file, caller) = (labels.of(data.source), optional(" at ", data.caller.map(spell::position)));
                line(&mut text, format_args!("  {scope} = {} in {file}{caller}", Name(name)), None::<&str>);
            }
        }
        for (slot, &SlotData { size, align, name }) in &body.slots {
            line(&mut text, format_args!("  {slot} = stack {size}, align {align}"), name.map(|it| Name(body.text(it))));
        }
        self.uses_printed.set(Some(0));
        self.order.iter().for_each(|&block| self.block(&mut text, block));
        text + "}\n# End Function MIR: " + title + "\n"
    }

    /// The statements of a Graphviz graph.
    pub fn graph(&self) -> String {
        let mut graph = String::new();
        self.uses_printed.set(Some(0));
        for &block in &self.order {
            let (data, node) = (&self.body.blocks[block], self.label(block));
            let mut text = String::new();
            if block == Block::ENTRY {
                text = format!("{}({})\n", self.labels.describe(self.func), self.params(&data.params));
            }
            self.block(&mut text, block);
            let style = when(data.cold, ", style=filled");
            line(&mut graph, format_args!("  {node} [label=\"{}\"{style}];", dot_escape(&text)), None::<&str>);
            for (index, edge) in data.edges.iter().enumerate() {
                let style = match data.insts.last().map(|&last| self.body.op(last)) {
                    _ if edge.catch.is_some() => " [style=dashed]".to_owned(),
                    Some(Op::Branch) => format!(" [label={}]", index == 0),
                    Some(Op::Switch) if index + 1 == data.edges.len() => " [label=default]".to_owned(),
                    Some(Op::Switch) => format!(" [label={index}]"),
                    _ => String::new(),
                };
                line(&mut graph, format_args!("  {node} -> {}{style};", self.label(edge.target)), None::<&str>);
            }
        }
        graph
    }

    /// Names a block, or quotes one of its instructions.
    pub fn quote(&self, block: Block, value: Option<Value>) -> String {
        let Some(value) = value else { return self.label(block).to_string() };
        let data = &self.body.blocks[block];
        let edges = if data.insts.last() == Some(&value) { &data.edges[..] } else { &[] };
        let text = fmt::from_fn(|f| self.instruction(f, value, edges)).to_string();
        let shown = &text[..text.floor_char_boundary(MAX_QUOTE)];
        format!("{}, `{shown}{}`", self.label(block), when(shown.len() < text.len(), "..."))
    }

    fn block(&self, text: &mut String, block: Block) {
        let (body, data) = (self.body, &self.body.blocks[block]);
        let params =
            (block != Block::ENTRY && !data.params.is_empty()).then(|| format!("{})", self.params(&data.params)));
        let cold = when(data.cold, " cold");
        line(text, format_args!("{}{}{cold}:", self.label(block), optional("(", params)), None::<&str>);
        for (index, &inst) in data.insts.iter().enumerate() {
            let edges = if index + 1 == data.insts.len() { &data.edges[..] } else { &[] };
            let at = Some(body.position(inst)).filter(|at| at.is_known()).map(spell::position);
            let name = self.name(inst);
            let annotation = (at.is_some() || name.is_some()).then(|| {
                let space = when(at.is_some(), " ");
                let (at, name) = (optional("", at), optional(space, name));
                fmt::from_fn(move |f| write!(f, "{at}{name}"))
            });
            line(text, format_args!("  {}", fmt::from_fn(|f| self.instruction(f, inst, edges))), annotation);
        }
    }

    fn name(&self, value: Value) -> Option<Name<'a>> {
        self.names[value.index()].map(|name| Name(self.body.text(name)))
    }

    fn label(&self, block: Block) -> impl Display {
        numbered("bb", self.block_numbers.get(block.index()).copied().flatten())
    }

    fn value(&self, value: Value) -> impl Display {
        numbered("%", self.value_numbers.get(value.index()).copied().flatten())
    }

    fn params(&self, params: &[Value]) -> impl Display {
        list(params.iter().map(move |&param| {
            let (ty, name) = (self.labels.ty(self.body.ty(param)), optional(" ", self.name(param)));
            fmt::from_fn(move |f| write!(f, "{}: {ty}{name}", self.value(param)))
        }))
    }

    fn instruction(&self, f: &mut Formatter<'_>, inst: Value, edges: &[Edge]) -> fmt::Result {
        let (labels, body) = (self.labels, self.body);
        let (op, args, ty) = (body.op(inst), body.args(inst), body.ty(inst));
        let stated = |arg: Value| arg.index() < body.value_count() && body.op(arg) != Op::Const;
        let types: Types = args.iter().map(|&arg| if stated(arg) { body.ty(arg) } else { Type::Void }).collect();
        let (wanted, result) = implied(labels.module, labels.module.func_signature(self.func), body, inst, &types);
        if ty != Type::Void {
            write!(f, "{}{} = ", self.value(inst), optional(": ", (ty != result).then(|| labels.ty(ty))))?;
        }
        labels.op(op, body.imm(inst), Some(body)).fmt(f)?;
        let enclosed = op.is_call() || op.is_tail_call() || op == Op::Throw;
        f.write_str(if enclosed { "(" } else { when(!args.is_empty(), " ") })?;
        self.operands(f, args, |index| wanted.get(index).copied())?;
        f.write_str(when(enclosed, ")"))?;
        for (index, edge) in edges.iter().enumerate() {
            f.write_str(if index == 0 && args.is_empty() && !enclosed { " " } else { ", " })?;
            if let Some(Catch { tag, with_ref }) = edge.catch {
                let word = word_for(&HANDLERS, (tag.is_some(), with_ref));
                write!(f, "{word}{} ", optional(" ", tag.map(|tag| labels.of(tag))))?;
            }
            self.label(edge.target).fmt(f)?;
            if !edge.args.is_empty() {
                f.write_str("(")?;
                self.operands(f, &edge.args, |index| Some(body.ty(*body.blocks.get(edge.target)?.params.get(index)?)))?;
                f.write_str(")")?;
            }
        }
        Ok(())
    }

    fn operands(&self, f: &mut Formatter<'_>, values: &[Value], wanted: impl Fn(usize) -> Option<Type>) -> fmt::Result {
        let body = self.body;
        for (index, &value) in values.iter().enumerate() {
            f.write_str(when(index > 0, ", "))?;
            let number = self.uses_printed.replace(self.uses_printed.get().map(|printed| printed + 1));
            if value.index() < body.value_count() && body.op(value).effects().floats() {
                self.labels.constant(body.op(value), body.imm(value), wanted(index).unwrap_or(Type::Void)).fmt(f)?;
            } else {
                let is_last = number.is_some_and(|number| self.last_uses.get(number) == Some(&true));
                write!(f, "{}{}", self.value(value), when(is_last, "!"))?;
            }
        }
        Ok(())
    }
}

fn numbered(prefix: &str, number: Option<u32>) -> impl Display {
    fmt::from_fn(move |f| match number {
        Some(number) => write!(f, "{prefix}{number}"),
        None => write!(f, "{prefix}?"),
    })
}

fn line(text: &mut String, code: fmt::Arguments<'_>, annotation: Option<impl Display>) {
    let start = text.len();
    let written = text.write_fmt(code).and_then(|()| {
        let padding = ANNOTATION_COLUMN.saturating_sub(text.len() - start).max(1);
        annotation.map_or(Ok(()), |annotation| write!(text, "{:padding$}; {annotation}", ""))
    });
    written.expect("a string takes any text");
    text.push('\n');
}

/// Lines as the inside of a Graphviz string, aligned to the left.
pub(super) fn dot_escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\l")
}
