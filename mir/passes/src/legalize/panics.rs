//! The functions that failed checks call, and the data from which a panic handler is told what happened.

use super::checks::Failure;
use super::{Generate, Needs, add_exported_global, get_global};
use reed_mir::arith::{self, Overflow};
use reed_mir::*;
use rustc_hash::FxHashMap;

/// The function for each failure, and the number of each of the program's own messages.
#[derive(Default)]
pub(super) struct Panics {
    functions: Vec<(Failure, FuncId)>,
    messages: FxHashMap<String, u32>,
    numbered: bool,
}

/// What the generated functions share.
struct Runtime {
    code: GlobalId,
    site: Option<GlobalId>,
    operands: Vec<GlobalId>,
    /// Passes a message on to the handler, if there is one.
    report: Option<FuncId>,
}

impl Panics {
    /// Numbers the sites, and adds what they need to the module.
    pub fn add(module: &mut Module, needs: &mut [Needs], context: &Context) -> Panics {
        let mut panics = Panics { numbered: !context.strip, ..Panics::default() };
        let (mut failures, mut messages, mut count) = (Vec::new(), Vec::new(), 0);
        for Needs { func, sites, .. } in needs.iter_mut() {
            sites.first = count;
            count += sites.all.len() as u32;
            for site in &sites.all {
                if !failures.contains(&site.failure) {
                    failures.push(site.failure);
                }
                if site.failure.kind == PanicKind::Explicit {
                    let text = message_of(body_of(module, *func), site.message);
                    panics.messages.entry(text.into()).or_insert_with(|| {
                        messages.push(text.to_owned());
                        messages.len() as u32 - 1
                    });
                }
            }
        }
        let handler = module.panic_handler.take();
        if failures.is_empty() {
            return panics;
        }
        failures.sort_unstable();
        let operand_count = failures.iter().map(|failure| failure.operands.iter().flatten().count()).max();
        let mut global = |name: &str, zero: Const| add_exported_global(module, name, true, zero);
        let mut runtime = Runtime {
            code: global(panic::CODE_GLOBAL, Const::I32(0)),
            site: panics.numbered.then(|| global(panic::SITE_GLOBAL, Const::I32(0))),
            operands: Vec::new(),
            report: None,
        };
        let names = &panic::OPERAND_GLOBALS[..operand_count.unwrap_or(0)];
        runtime.operands = names.iter().map(|name| global(name, Const::I64(0))).collect();
        runtime.report = handler.map(|handler| add_report(module, needs, &runtime, handler));
        let add = |failure| (failure, add_function(module, failure, &runtime, &messages));
        panics.functions = failures.into_iter().map(add).collect();
        if !messages.is_empty() {
            module.custom_sections.push(sites::messages_section(&messages));
        }
        panics
    }

    /// Gives each `panic_if` of a body its function, site and message.
    pub fn connect(&self, body: &mut Body, needs: &Needs) {
        for (number, site) in (needs.sites.first..).zip(&needs.sites.all) {
            if self.numbered {
                body.replace(site.number, Op::Const, Imm::Const(Const::I32(number as i32)), &[]);
            }
            if site.failure.kind == PanicKind::Explicit {
                let message = Const::I32(self.messages[message_of(body, site.message)] as i32);
                body.args_mut(site.inst)[2] = body.constant(message);
            }
            let (_, func) = self.functions.iter().find(|(failure, _)| *failure == site.failure).expect("it was added");
            body.set_imm(site.inst, Imm::Func(*func));
        }
    }
}

fn body_of(module: &Module, func: FuncId) -> &Body {
    module.funcs[func].body.as_ref().expect("only defined functions have sites")
}

fn message_of(body: &Body, message: Option<TextId>) -> &str {
    message.map_or(PanicKind::Explicit.template(), |text| body.text(text))
}

fn add_function(module: &mut Module, failure: Failure, runtime: &Runtime, messages: &[String]) -> FuncId {
    let types: Vec<IntType> = failure.operands.into_iter().flatten().collect();
    let params: Vec<Type> = [Type::I32].into_iter().chain(types.iter().map(|ty| ty.repr())).collect();
    let is_signed = |index: usize| types.get(index).is_some_and(|ty| ty.is_signed());
    let code = PanicCode { kind: failure.kind, signed: [is_signed(0), is_signed(1)] };

    let mut b = Builder::new(&params);
    let encoded = b.constant(Const::I32(code.encode()));
    b.set_global(runtime.code, encoded);
    if let Some(site) = runtime.site {
        b.set_global(site, b.param(0));
    }
    for (index, (&ty, &global)) in types.iter().zip(&runtime.operands).enumerate() {
        let operand = b.param(index + 1);
        let operand = arith::cast(&mut b, Overflow::Wrap, ty, IntType::U64, operand);
        b.set_global(global, operand);
    }
    if let Some(report) = runtime.report {
        let message = if failure.kind == PanicKind::Explicit {
            let index = b.param(1);
            choose_text(module, &mut b, "messages", messages.iter().map(String::as_bytes).collect(), index)
        } else {
            let mut pieces = failure.kind.template().split("{}");
            let mut text = pieces.next().unwrap_or_default().as_bytes().to_vec();
            for (index, piece) in pieces.enumerate() {
                text.push(if is_signed(index) { 0xFE } else { 0xFF });
                text.extend(piece.bytes());
            }
            text_operands(module, &mut b, failure.kind.name(), &text)
        };
        b.call(Op::Call, Imm::Func(report), &message, &[]);
    }
    b.unreachable();

    let mut name = format!("{}{}", panic::FUNCTION_PREFIX, failure.kind.name());
    if types.iter().any(|&ty| ty != IntType::U32) {
        types[..types.len() - 1].iter().for_each(|ty| name.extend(["_", ty.name()]));
    }
    add_cold(module, &name, &params, b)
}

fn add_cold(module: &mut Module, name: &str, params: &[Type], builder: Builder) -> FuncId {
    let func = module.add_function(name, params, &[], Some(builder.finish()));
    module.funcs[func].inline = Inline::Never;
    module.funcs[func].cold = true;
    func
}

/// Adds the function that takes a message, looks the site up, and calls the handler.
fn add_report(module: &mut Module, needs: &[Needs], runtime: &Runtime, handler: FuncId) -> FuncId {
    let quiet = add_exported_global(module, panic::QUIET_GLOBAL, true, Const::I32(0));
    let params = [Type::I32; 2];
    let mut b = Builder::new(&params);
    let zero = b.word(0);
    let quiet = get_global(&mut b, quiet, Type::I32);
    let mut args = vec![b.select(Type::I32, quiet, zero, b.param(0)), b.param(1)];
    for index in 0..panic::OPERAND_GLOBALS.len() {
        args.push(match runtime.operands.get(index) {
            Some(&global) => get_global(&mut b, global, Type::I64),
            None => b.constant(Const::I64(0)),
        });
    }
    args.extend(runtime.site.map_or([zero; 4], |site| locate(module, &mut b, needs, site)));
    b.call(Op::Call, Imm::Func(handler), &args, &[]);
    b.ret(&[]);
    add_cold(module, &format!("{}report", panic::RESERVED_PREFIX), &params, b)
}

/// The file, line and column of the site in `site`, from a table whose entries have just the bits that they need.
fn locate(module: &mut Module, b: &mut Builder, needs: &[Needs], site: GlobalId) -> [Value; 4] {
    let mut files: Vec<SourceId> = Vec::new();
    let mut file_numbers = vec![None; module.sources.len()];
    let mut places: Vec<[u32; 3]> = Vec::new();
    for needs in needs {
        let body = body_of(module, needs.func);
        places.extend(needs.sites.all.iter().map(|site| {
            let at = body.position(site.inst);
            let Some(scope) = body.scopes.get(at.scope).filter(|_| at.is_known()) else { return [0; 3] };
            let file = file_numbers[scope.source.index()].get_or_insert_with(|| {
                files.push(scope.source);
                files.len() as u32 - 1
            });
            [*file, at.line, at.column]
        }));
    }
    let all_bits = places.iter().fold([0; 3], |all, place| [0, 1, 2].map(|field| all[field] | place[field]));
    let widths = all_bits.map(|bits: u32| u32::BITS - bits.leading_zeros());
    let shifts = [0, widths[0], widths[0] + widths[1]];
    let entry_size = (shifts[2] + widths[2]).div_ceil(8) as usize;
    let mut table = Vec::with_capacity(places.len() * entry_size + 8);
    for place in places {
        let packed = (0..3).fold(0u128, |packed, field| packed | u128::from(place[field]) << shifts[field]);
        table.extend(&packed.to_le_bytes()[..entry_size]);
    }
    table.extend([0; 8]);
    let table = add_static(module, "positions", 1, table, Vec::new());

    let site = get_global(b, site, Type::I32);
    let offset = arith::with_constant(b, Op::I32Mul, IntType::U32, site, entry_size as i128);
    let table = b.emit(Op::StaticAddr, Imm::Static(table, 0), &[]);
    let entry = b.op(Op::I32Add, &[table, offset]);
    let mut field = |field: usize| {
        let unaligned = Access { align: 0, ..Access::natural(Op::I64Load, (shifts[field] / 8).into()) };
        let bits = b.emit(Op::I64Load, Imm::Access(unaligned), &[entry]);
        let bits = arith::with_constant(b, Op::I64ShrU, IntType::U64, bits, (shifts[field] % 8).into());
        let bits = b.op(Op::I32WrapI64, &[bits]);
        arith::with_constant(b, Op::I32And, IntType::U32, bits, (1 << widths[field]) - 1)
    };
    let (line, column) = (field(1), field(2));
    let file = if files.len() > 1 { field(0) } else { line };
    let paths: Vec<String> = files.iter().map(|&file| module.sources[file].path.clone()).collect();
    let [path, path_length] = choose_text(module, b, "files", paths.iter().map(String::as_bytes).collect(), file);
    [path, path_length, line, column]
}

fn add_static(module: &mut Module, name: &str, align: u32, init: Vec<u8>, relocations: Vec<Relocation>) -> StaticId {
    let name = format!("{}{name}", panic::RESERVED_PREFIX);
    module.statics.push(Static { name, size: init.len() as u32, align, init, relocations, ..Static::default() })
}

/// The address and length of a text.
fn text_operands(module: &mut Module, b: &mut Builder, name: &str, text: &[u8]) -> [Value; 2] {
    let data = add_static(module, name, 1, text.to_vec(), Vec::new());
    [b.emit(Op::StaticAddr, Imm::Static(data, 0), &[]), b.word(text.len() as u32)]
}

/// The address and length of the text that `index` numbers. With fewer than two texts, it is not read.
fn choose_text(module: &mut Module, b: &mut Builder, name: &str, texts: Vec<&[u8]>, index: Value) -> [Value; 2] {
    if texts.len() < 2 {
        return text_operands(module, b, name, &texts.concat());
    }
    let target = add_static(module, name, 1, texts.concat(), Vec::new());
    let ends = texts.iter().scan(0, |end, text| {
        *end += text.len() as u32;
        Some(*end)
    });
    let starts = [0].into_iter().chain(ends).zip(0..);
    let starts: Vec<Relocation> = starts.map(|(offset, at)| Relocation { at: 4 * at, target, offset }).collect();
    let starts = add_static(module, &format!("{name}_index"), 4, vec![0; 4 * starts.len()], starts);
    let starts = b.emit(Op::StaticAddr, Imm::Static(starts, 0), &[]);
    let offset = arith::with_constant(b, Op::I32Shl, IntType::U32, index, 2);
    let entry = b.op(Op::I32Add, &[starts, offset]);
    let [start, end] = [0, 4].map(|offset| b.access(Op::I32Load, offset, &[entry]));
    [start, b.op(Op::I32Sub, &[end, start])]
}
