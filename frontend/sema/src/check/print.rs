//! `@print`, `@eprint` and `@format`, which become calls of the runtime. `std/runtime.reed` describes those.

use super::report::counted;
use super::*;

/// Where text goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sink {
    Output,
    Error,
    Text,
}

/// The members of the runtime's `Pad`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pad {
    Before,
    After,
    Around,
    Zeros,
}

/// What stands between the braces of a placeholder.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Style {
    align: Option<Pad>,
    zeros: bool,
    width: u32,
    precision: Option<u32>,
    /// The bits of a digit, and whether letters are capitals.
    radix: Option<(u32, bool)>,
}

/// The text before each placeholder with its style, and the text after the last.
type Format = (Vec<(Vec<u8>, Style)>, Vec<u8>);

fn parse_format(mut rest: &[u8]) -> Result<Format, String> {
    let (mut pieces, mut text) = (Vec::new(), Vec::new());
    loop {
        rest = match rest {
            [] => return Ok((pieces, text)),
            [brace @ b'{', b'{', after @ ..] | [brace @ b'}', b'}', after @ ..] => {
                text.push(*brace);
                after
            }
            [b'}', ..] => return Err("a `}` closes no placeholder; write `}}` for a brace".into()),
            [b'{', after @ ..] => {
                let end = after.iter().position(|&byte| byte == b'}');
                let end = end.ok_or("a `{` is never closed; write `{{` for a brace")?;
                let inside = String::from_utf8_lossy(&after[..end]);
                let style = parse_style(&inside).ok_or_else(|| format!("`{{{inside}}}` is not a placeholder"))?;
                if style.precision.is_some_and(|digits| digits > limits::PRECISION) {
                    return Err(format!(
                        "a number is printed with at most {} digits after the point",
                        limits::PRECISION
                    ));
                }
                pieces.push((std::mem::take(&mut text), style));
                &after[end + 1..]
            }
            [byte, after @ ..] => {
                text.push(*byte);
                after
            }
        }
    }
}

fn parse_style(inside: &str) -> Option<Style> {
    let mut rest = if inside.is_empty() { inside } else { inside.strip_prefix(':')? };
    let mut take = |mark: char| rest.strip_prefix(mark).map(|after| rest = after).is_some();
    let align = [('>', Pad::Before), ('<', Pad::After), ('^', Pad::Around)].into_iter().find(|&(mark, _)| take(mark));
    let zeros = take('0');
    let radixes = [('x', (4, false)), ('X', (4, true)), ('o', (3, false)), ('b', (1, false))];
    let radix = radixes.into_iter().find(|&(mark, _)| rest.strip_suffix(mark).map(|before| rest = before).is_some());
    let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'));
    let (width, precision) = match rest.split_once('.') {
        Some((width, precision)) => (width, Some(number(precision)?)),
        None => (rest, None),
    };
    let width = if width.is_empty() { 0 } else { number(width)? };
    Some(Style { align: align.map(|(_, pad)| pad), zeros, width, precision, radix: radix.map(|(_, radix)| radix) })
}

impl Checker<'_> {
    pub(super) fn print(&mut self, to: Sink, args: &[ExprId], site: TextRange) -> Operand {
        let (result, file) = if to == Sink::Text { (Ty::STR, "runtime/builder") } else { (Ty::UNIT, "runtime") };
        let Some((pieces, last)) = self.format(args, site) else {
            self.ignore(args.iter().copied());
            return Operand::missing(result);
        };
        let values: Vec<Operand> = args[1..].iter().map(|&id| self.printable(id)).collect();
        self.at(site);
        let begin = ["begin_print", "begin_eprint", "begin_format"][to as usize];
        let (sink, text_type) =
            (self.call_runtime(file, begin, &[], &[]), if to == Sink::Text { Ty::STR } else { Ty::BYTES });
        let mut pending = Vec::new();
        let flush = |this: &mut Self, pending: &mut Vec<u8>| {
            if !pending.is_empty() {
                let text = Operand::known(text_type, Known::Text(std::mem::take(pending).into()));
                this.call_runtime(file, "literal", &[], &[sink.clone(), text]);
            }
        };
        for (((text, style), value), &id) in pieces.into_iter().zip(values).zip(&args[1..]) {
            pending.extend(text);
            match &value.repr {
                Repr::Known(Known::Text(text)) if style == Style::default() => pending.extend_from_slice(text),
                _ => {
                    flush(self, &mut pending);
                    self.print_value(&sink, text_type, value, style, id);
                }
            }
        }
        pending.extend(last);
        flush(self, &mut pending);
        match to {
            Sink::Text => self.call_runtime(file, "end_format", &[], &[sink]),
            Sink::Output if self.p.main.is_some() => Operand::UNIT,
            _ => self.call_runtime(file, "flush", &[], &[]),
        }
    }

    fn format(&mut self, args: &[ExprId], site: TextRange) -> Option<Format> {
        let Some(&ExprKind::Str(bytes)) = args.first().map(|&id| &self.tree[id].kind) else {
            let (range, name) = (args.first().map_or(site, |&id| self.range(id)), self.text(site));
            self.advise(
                codes::FORMAT,
                range,
                format!("`{name}` takes a string literal first"),
                format!("write `{name}(\"{{}}\", value)`"),
            );
            return None;
        };
        let error = match parse_format(&self.tree[bytes]) {
            Ok(format) if format.0.len() == args.len() - 1 => return Some(format),
            Ok((pieces, _)) => {
                let counts = (counted(pieces.len(), "placeholder"), counted(args.len() - 1, "argument"));
                self.problem(codes::FORMAT, args[0], format!("this format has {}, but is given {}", counts.0, counts.1))
            }
            Err(message) => self.problem(codes::FORMAT, args[0], message).with_note(
                "a placeholder is like `{}`, `{:8}`, `{:<8}`, `{:08x}` or `{:.3}`, and its value is the next argument",
            ),
        };
        self.report(error);
        None
    }

    fn printable(&mut self, id: ExprId) -> Operand {
        let value = self.expr(id, Want::Any);
        match value.ty {
            Ty::Slice { element, .. } if self.p.ty(element) == Ty::U8 => Operand { ty: Ty::BYTES, ..value },
            ty if self.is_subtype(ty, Ty::STR) => Operand { ty: Ty::STR, ..value },
            Ty::Integer
            | Ty::Float
            | Ty::Int(_)
            | Ty::F32
            | Ty::F64
            | Ty::Bool
            | Ty::Enum(..)
            | Ty::Error
            | Ty::Never => self.typed(value),
            ty => {
                let message = format!("`{}` cannot be printed", self.spell(ty));
                self.advise(codes::FORMAT, id, message, "numbers, `bool`, enums, `str` and `[]u8` can")
            }
        }
    }

    fn print_value(&mut self, sink: &Operand, text_type: Ty, mut value: Operand, style: Style, id: ExprId) {
        const FORMAT: &str = "runtime/format";
        let ty = value.ty;
        let pad = match ty.is_number() {
            true if style.zeros => Pad::Zeros,
            true => style.align.unwrap_or(Pad::Before),
            false => style.align.unwrap_or(Pad::After),
        };
        let precision = Operand::int(IntType::I32, style.precision.map_or(-1, i128::from));
        let (file, name, mut middle) = match (ty, style.radix) {
            (Ty::Error | Ty::Never, _) => return,
            (Ty::Int(int), radix) => {
                let signed = int.is_signed() && radix.is_none();
                let own = IntType::ALL
                    .into_iter()
                    .find(|own| own.bits() == int.bits() && own.is_signed() == signed)
                    .unwrap_or(int);
                let (wide, bits) = (IntType::of(Type::I64, signed), self.scalar(&value));
                let bits = arith::cast(self, Overflow::Wrap, int, own, bits);
                value = Operand::scalar(Ty::Int(wide), arith::cast(self, Overflow::Wrap, own, wide, bits));
                match radix {
                    Some((bits, upper)) => {
                        (FORMAT, "radix", vec![Operand::int(IntType::U32, bits.into()), Operand::bool(upper)])
                    }
                    None => (FORMAT, if signed { "signed" } else { "unsigned" }, Vec::new()),
                }
            }
            (_, Some(_)) => {
                self.error(codes::FORMAT, id, format!("only an integer has a base, not `{}`", self.spell(ty)));
                return;
            }
            (Ty::F32, _) => ("runtime/float", "single", vec![precision]),
            (Ty::F64, _) => ("runtime/float", "double", vec![precision]),
            (Ty::Bool, _) => (FORMAT, "boolean", vec![precision]),
            _ => {
                if let Ty::Enum(item, _) = ty {
                    value = self.call_decl(
                        self.p.part(item.into(), Part::Names { linear: text_type == Ty::BYTES }),
                        &[value],
                        false,
                    );
                } else if value.is_known() && self.fits(&value, text_type) {
                    value.ty = text_type;
                }
                if style == Style::default() && value.ty == text_type {
                    let file = if text_type == Ty::STR { "runtime/builder" } else { "runtime" };
                    self.call_runtime(file, "literal", &[], &[sink.clone(), value]);
                    return;
                }
                (FORMAT, "text", vec![precision])
            }
        };
        let type_args = [sink.ty, value.ty];
        middle.splice(0..0, [sink.clone(), value]);
        middle.extend([Operand::int(IntType::U32, style.width.into()), Operand::int(IntType::I32, pad as i128)]);
        self.call_runtime(file, name, &type_args[..if name == "text" { 2 } else { 1 }], &middle);
    }
}
