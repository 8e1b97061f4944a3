//! Reads a module in three rounds: the names of its items, the items, and then the bodies in parallel.

use super::Labels;
use super::cursor::{Cursor, Read};
use super::labels::{KEYWORDS, Labelled, standalone_types};
use super::read_atoms::{Declared, position};
use super::read_body::{self, Header, Param};
use super::spell::RESERVED;
use crate::verify::{self, Level};
use crate::*;
use rayon::prelude::*;
use reed_diag::{Diagnostic, FileId};
use rustc_hash::FxHashMap;

/// A line outside bodies, read as far as the name of the item that it declares.
struct Statement<'a> {
    keyword: &'a str,
    name: String,
    role: Role,
    start: Cursor<'a>,
    rest: Cursor<'a>,
    body: Option<&'a [Cursor<'a>]>,
}

/// What stands before a declaration's keyword.
enum Role {
    None,
    JoinsGroup,
    Export,
    Import(String),
}

pub(super) fn module(file: FileId, text: &str) -> Result<Module, Vec<Diagnostic>> {
    let lines = Cursor::lines(file, text);
    let mut reader = Reader::default();
    let statements = reader.outline(&lines).map_err(|error| vec![*error])?;
    // Types come first, since a signature without a declared type adds one after them.
    let (early, late): (Vec<_>, Vec<_>) =
        statements.into_iter().partition(|it| matches!(it.keyword, "type" | "source"));
    all(early.into_iter().map(|statement| reader.statement(statement)))?;
    reader.standalone = standalone_types(&reader.module);
    all(late.into_iter().map(|statement| reader.statement(statement)))?;

    let Reader { mut module, declared, headers, .. } = reader;
    let unplaced = |errors: Vec<verify::Error>| errors.iter().map(verify::Error::diagnostic).collect::<Vec<_>>();
    verify::verify_items(&Labels::new(&module), Level::Valid).map_err(unplaced)?;
    let bodies: Vec<_> =
        crate::in_batches(headers.par_iter()).map(|header| read_body::body(&declared, &module, header)).collect();
    let mut spans = FxHashMap::default();
    for (header, (body, lines)) in headers.iter().zip(all(bodies.into_iter())?) {
        module.funcs[header.func].body = Some(body);
        spans.insert(header.func, (header.span, lines));
    }
    let placed = |error: verify::Error| match error.func.and_then(|func| spans.get(&func)) {
        Some((header, lines)) => error.diagnostic().at(*error.value.and_then(|it| lines.get(&it)).unwrap_or(header)),
        None => error.diagnostic(),
    };
    verify::verify(&module, Level::Valid).map_err(|errors| errors.into_iter().map(placed).collect::<Vec<_>>())?;
    Ok(module)
}

/// Every result, or every error.
fn all<T>(results: impl Iterator<Item = Read<T>>) -> Result<Vec<T>, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let read = results.filter_map(|result| result.map_err(|error| errors.push(*error)).ok()).collect();
    if errors.is_empty() { Ok(read) } else { Err(errors) }
}

#[derive(Default)]
struct Reader<'a> {
    module: Module,
    declared: Declared,
    standalone: FxHashMap<Signature, TypeId>,
    headers: Vec<Header<'a>>,
}

impl<'a> Reader<'a> {
    fn outline(&mut self, mut lines: &'a [Cursor<'a>]) -> Read<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        while let Some(&start) = lines.split_off_first() {
            let mut line = start;
            let role = role(&mut line);
            let keyword = line.word("a declaration")?;
            let mut name = String::new();
            if keyword == "mir" {
                version(line)?;
                continue;
            } else if let Some(kind) = KEYWORDS.iter().position(|&word| word == keyword) {
                let (before, next) = (line, self.declared.counts[kind]);
                if line.at_digit() && line.number::<usize>()? != next {
                    return before.fail(format!("this is {keyword} {next}"));
                }
                if line.at_name() && !RESERVED.contains(&line.peek_word()) {
                    name = line.name()?;
                }
                self.declared.add(kind, &name);
            } else if !matches!(role, Role::None) {
                return start.expected("the declaration of an item after this");
            }
            let mut body = None;
            if keyword == "func" && opens_body(line) {
                let Some(length) = lines.iter().position(|line| line.at("}")) else {
                    return start.fail("the body of this function has no `}`");
                };
                body = Some(&lines[..length]);
                let mut close = lines[length];
                close.expect("}").and_then(|()| close.finish())?;
                lines = &lines[length + 1..];
            }
            statements.push(Statement { keyword, name, role, start, rest: line, body });
        }
        Ok(statements)
    }

    fn statement(&mut self, Statement { keyword, name, role, start, mut rest, body }: Statement<'a>) -> Read<()> {
        let (line, own_name) = (&mut rest, name.clone());
        let item = match keyword {
            "func" => Some(Item::Func(self.func(line, name, start, body)?)),
            "global" => Some(Item::Global(self.global(line, name)?)),
            "table" => Some(Item::Table(self.table(line, name)?)),
            "memory" => {
                let memory = Memory { name, limits: limits(line)?, shared: line.eat_word("shared") };
                Some(Item::Memory(self.module.memories.push(memory)))
            }
            "tag" => {
                let params = self.declared.types(line)?;
                let ty = self.function_type(line, Signature { params, results: Vec::new() })?;
                Some(Item::Tag(self.module.tags.push(Tag { name, ty })))
            }
            "type" => self.type_def(line, name, matches!(role, Role::JoinsGroup)).map(|()| None)?,
            "static" => self.static_data(line, name).map(|()| None)?,
            "data" => self.data(line, name).map(|()| None)?,
            "elem" => self.elem(line, name).map(|()| None)?,
            _ => self.setting(keyword, line, name, start).map(|()| None)?,
        };
        match (role, item) {
            (Role::Export, Some(item)) => self.module.export(&own_name, item),
            (Role::Import(from), Some(item)) => self.module.import(&from, &own_name, item),
            (Role::None, _) => {}
            (Role::JoinsGroup, _) if keyword == "type" => {}
            _ => return start.fail(format!("this cannot stand before `{keyword}`")),
        }
        line.finish()
    }

    fn setting(&mut self, keyword: &str, line: &mut Cursor, path: String, start: Cursor) -> Read<()> {
        let Reader { module, declared, .. } = self;
        match keyword {
            "module" => module.name = line.name()?,
            "traps" => module.traps = line.expect_word("exact").map(|()| Traps::Exact)?,
            "layout" => {
                module.layout.stack_size = line.setting("stack_size")?.unwrap_or(module.layout.stack_size);
                module.layout.memory_base = line.setting("memory_base")?;
                module.layout.threads = line.eat_word("threads");
                if let Some(first) = line.setting("placed")? {
                    line.expect(":")?;
                    module.layout.placed = Some((first, line.number()?));
                }
            }
            "source" => _ = module.sources.push(Source { path, hash: line.setting("hash")?.unwrap_or(0) }),
            "import" => module.import(&line.name()?, &line.name()?, interface_item(declared, line)?),
            "export" => module.export(&line.name()?, interface_item(declared, line)?),
            "start" => module.start = Some(declared.item(line)?),
            "panic_handler" => module.panic_handler = Some(declared.item(line)?),
            "custom" => {
                let name = line.name()?;
                line.expect("=")?;
                module.custom_sections.push(CustomSection { name, bytes: line.bytes()? });
            }
            _ => return start.expected("a declaration, such as `func`, `type` or `global`"),
        }
        Ok(())
    }

    fn type_def(&mut self, line: &mut Cursor, name: String, joins_group: bool) -> Read<()> {
        let declared = &self.declared;
        line.expect("=")?;
        let is_final = !line.eat_word("open");
        let composite = if line.eat_word("func") {
            Composite::Func(Signature { params: declared.types(line)?, results: declared.results(line)? })
        } else if line.eat_word("struct") {
            line.expect("(")?;
            Composite::Struct(line.list(")", |line| field(declared, line))?)
        } else if line.eat_word("array") {
            line.expect("(")?;
            let element = field(declared, line)?;
            line.expect(")").map(|()| Composite::Array(element))?
        } else {
            return line.expected("`func`, `struct` or `array`");
        };
        let supertype = line.eat_word("extends").then(|| declared.item(line)).transpose()?;
        self.module.types.push(TypeDef { name, joins_group, is_final, supertype, composite });
        Ok(())
    }

    /// The type that the line goes on to state, or else a standalone one.
    fn function_type(&mut self, line: &mut Cursor, signature: Signature) -> Read<TypeId> {
        let (start, types) = (*line, &mut self.module.types);
        if !line.eat_word("type") {
            let add = |signature: &Signature| types.push(TypeDef::standalone(Composite::Func(signature.clone())));
            return Ok(*self.standalone.entry(signature).or_insert_with_key(add));
        }
        let ty: TypeId = self.declared.item(line)?;
        if types[ty].composite == Composite::Func(signature) {
            Ok(ty)
        } else {
            start.fail("the type has another signature")
        }
    }

    fn func(
        &mut self,
        line: &mut Cursor<'a>,
        name: String,
        start: Cursor,
        body: Option<&'a [Cursor<'a>]>,
    ) -> Read<FuncId> {
        let mut params: Vec<Param> = Vec::new();
        let types = if body.is_some() {
            line.expect("(")?;
            params = read_body::params(&self.declared, line)?;
            params.iter().map(|param| param.ty).collect()
        } else {
            self.declared.types(line)?
        };
        let results = self.declared.results(line)?;
        let ty = self.function_type(line, Signature { params: types, results })?;
        let mut func = Function::new(name, ty, body.map(|_| Body::default()));
        loop {
            match line.peek_word() {
                "inline" => func.inline = Inline::Always,
                "noinline" => func.inline = Inline::Never,
                "cold" => func.cold = true,
                "keep" => func.keep = true,
                "proven" => func.proven = true,
                _ => break,
            }
            line.word("an attribute")?;
        }
        let func = self.module.funcs.push(func);
        if let Some(lines) = body {
            line.expect("{")?;
            let (mut source, mut declared_at) = (None, None);
            if line.eat(";") {
                if !line.at_digit() {
                    source = Some(self.source(line)?);
                    line.expect(":")?;
                }
                declared_at = Some(position(line)?);
            }
            self.headers.push(Header { func, span: start.span(), params, source, declared_at, lines });
        }
        Ok(func)
    }

    /// The file in a function's annotation, which declares it if no line does.
    fn source(&mut self, line: &mut Cursor) -> Read<SourceId> {
        if line.at("@") {
            return self.declared.item(line);
        }
        let path = line.name()?;
        if let Some(&Some(number)) = self.declared.numbers[SourceId::KIND].get(&path) {
            return Ok(SourceId::new(number));
        }
        self.declared.add(SourceId::KIND, &path);
        Ok(self.module.sources.push(Source { path, hash: 0 }))
    }

    fn global(&mut self, line: &mut Cursor, name: String) -> Read<GlobalId> {
        line.expect(":")?;
        let (mutable, ty) = (line.eat_word("mut"), self.declared.ty(line)?);
        let init = line.eat("=").then(|| self.expression(line, ty)).transpose()?;
        Ok(self.module.globals.push(Global { name, ty, mutable, init }))
    }

    fn table(&mut self, line: &mut Cursor, name: String) -> Read<TableId> {
        line.expect(":")?;
        let (ty, limits) = (self.declared.ty(line)?, limits(line)?);
        let init = line.eat("=").then(|| self.expression(line, ty)).transpose()?;
        Ok(self.module.tables.push(Table { name, ty, limits, init }))
    }

    fn static_data(&mut self, line: &mut Cursor, name: String) -> Read<()> {
        let (size, align) = (line.setting("size")?, line.setting("align")?.unwrap_or(1));
        let (mutable, thread_local) = (line.eat_word("mut"), line.eat_word("thread_local"));
        let init = if line.eat("=") { line.bytes()? } else { Vec::new() };
        let mut relocations = Vec::new();
        while line.eat(",") {
            let at = line.number()?;
            line.expect(":")?;
            let start = *line;
            let Some((_, Imm::Static(target, offset))) = self.declared.constant(line, Type::I32)? else {
                return start.expected("the address of a static");
            };
            relocations.push(Relocation { at, target, offset });
        }
        let size = size.unwrap_or(init.len() as u32);
        self.module.statics.push(Static { name, size, align, mutable, thread_local, init, relocations });
        Ok(())
    }

    /// Where an active segment goes.
    fn destination<K: Labelled>(&self, line: &mut Cursor) -> Read<Option<(K, ConstExpr)>> {
        if !line.eat_word("in") {
            return Ok(None);
        }
        let id = self.declared.item(line)?;
        line.expect_word("at")?;
        Ok(Some((id, self.expression(line, Type::I32)?)))
    }

    fn data(&mut self, line: &mut Cursor, name: String) -> Read<()> {
        let active = self.destination(line)?;
        line.expect("=")?;
        self.module.data.push(DataSegment { name, active, bytes: line.bytes()? });
        Ok(())
    }

    fn elem(&mut self, line: &mut Cursor, name: String) -> Read<()> {
        line.expect(":")?;
        let ty = self.declared.ty(line)?;
        let mode = match self.destination(line)? {
            Some((table, at)) => ElemMode::Active(table, at),
            None if line.eat_word("declared") => ElemMode::Declared,
            None => ElemMode::Passive,
        };
        let mut items = Vec::new();
        while line.eat(if items.is_empty() { "=" } else { "," }) {
            items.push(self.expression(line, ty)?);
        }
        self.module.elems.push(ElemSegment { name, ty, mode, items });
        Ok(())
    }

    fn expression(&self, line: &mut Cursor, ty: Type) -> Read<ConstExpr> {
        let step = |line: &mut Cursor| {
            let (op, imm) = match self.declared.constant(line, ty)? {
                Some(constant) => constant,
                None => self.declared.op(line, &self.module, &mut Body::default())?,
            };
            Ok(ConstOp { op, imm, count: line.setting("count")?.unwrap_or(0) })
        };
        if line.eat("[") { line.list("]", step) } else { Ok(vec![step(line)?]) }
    }
}

/// Reads `and`, or the `export` or `import "module"` that stands directly before a declaration.
fn role(line: &mut Cursor) -> Role {
    let mut ahead = *line;
    let role = match ahead.word("") {
        Ok("and") => Role::JoinsGroup,
        Ok("export") => Role::Export,
        Ok("import") => ahead.name().map_or(Role::None, Role::Import),
        _ => Role::None,
    };
    if matches!(role, Role::None) || !KEYWORDS.contains(&ahead.peek_word()) {
        return Role::None;
    }
    *line = ahead;
    role
}

fn version(mut line: Cursor) -> Read<()> {
    let span = line.span();
    match line.number()? {
        FORMAT_VERSION => line.finish(),
        other => Err(Box::new(Diagnostic::error(codes::MIR_VERSION, serial::other_version(other)).at(span))),
    }
}

fn opens_body(mut line: Cursor) -> bool {
    while !line.is_done() && !line.at("{") && line.skip_token() {}
    line.at("{")
}

fn interface_item(declared: &Declared, line: &mut Cursor) -> Read<Item> {
    let start = *line;
    match line.word("the kind of an item")? {
        "func" => declared.item(line).map(Item::Func),
        "global" => declared.item(line).map(Item::Global),
        "memory" => declared.item(line).map(Item::Memory),
        "table" => declared.item(line).map(Item::Table),
        "tag" => declared.item(line).map(Item::Tag),
        _ => start.expected("`func`, `global`, `memory`, `table` or `tag`"),
    }
}

fn limits(line: &mut Cursor) -> Read<Limits> {
    Ok(Limits { min: line.setting("min")?.unwrap_or(0), max: line.setting("max")?, is_64: line.eat_word("addr64") })
}

fn field(declared: &Declared, line: &mut Cursor) -> Read<Field> {
    let mut ahead = *line;
    let name = ahead.name().ok().filter(|_| ahead.eat(":")).inspect(|_| *line = ahead).unwrap_or_default();
    let mutable = line.eat_word("mut");
    let storage = match line.eat_one_of(&[("i8", Storage::I8), ("i16", Storage::I16)]) {
        Some(packed) => packed,
        None => Storage::Value(declared.ty(line)?),
    };
    Ok(Field { name, storage, mutable })
}
