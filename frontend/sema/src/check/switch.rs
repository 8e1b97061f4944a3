//! `switch`: its patterns, whether they cover every value, and the choice between its arms.

use std::collections::BTreeMap;

use ast::{Arm, Pattern, PatternKind};
use reed_mir::Case;

use super::locals::Role;
use super::report::{counted, enumerated};
use super::*;

/// Inclusive ranges that neither overlap nor touch, by their start.
#[derive(Default)]
struct Covered(BTreeMap<i128, i128>);

impl Covered {
    /// Adds a range, and calls `visit` with each part of it that is new.
    fn add(&mut self, low: i128, high: i128, mut visit: impl FnMut(i128, i128)) {
        let (mut whole, mut top) = ((low, high), high);
        while let Some((&start, &end)) = self.0.range(..=high + 1).next_back().filter(|&(_, &end)| end >= low - 1) {
            self.0.remove(&start);
            if end < top {
                visit(end + 1, top);
            }
            top = start - 1;
            whole = (whole.0.min(start), whole.1.max(end));
        }
        if low <= top {
            visit(low, top);
        }
        self.0.insert(whole.0, whole.1);
    }
}

/// What a `switch` chooses by: the value itself, or the number of a union's case.
struct Subject {
    value: Operand,
    ty: IntType,
    number: Scalar,
    /// The numbers that it can be.
    runs: Vec<(i128, i128)>,
}

/// The ranges of numbers that lead to each arm.
#[derive(Default)]
struct Choice {
    ranges: Vec<(i128, i128, usize)>,
    otherwise: Option<usize>,
    /// For each arm with a payload to bind, its case.
    cases: Vec<Option<Decl>>,
}

impl Checker<'_> {
    pub(super) fn switch(&mut self, id: ExprId, arms: List<Arm>, range: TextRange, want: Want) -> Operand {
        let (arms, keyword) = (&self.tree[arms], TextRange::new(range.start, range.start + "switch".len() as u32));
        let subject = self.subject(id);
        let choice = self.choice(&subject, arms, keyword);
        self.at(keyword);
        let (mut merge, labels) = (self.merge(want), self.dispatch(&subject, &choice, arms.len()));
        for ((arm, label), case) in arms.iter().zip(labels).zip(choice.cases) {
            self.enter(label);
            let mark = self.locals.mark();
            let value = if self.skips() {
                Operand::NEVER
            } else {
                self.bind_payload(arm, case, &subject.value);
                self.value_or_effect(arm.body, merge.arm_want())
            };
            self.end_scope(mark);
            let range = if let ExprKind::Block(block) = self.tree[arm.body].kind {
                self.value_range(block)
            } else {
                self.range(arm.body)
            };
            self.arm(&mut merge, value, range);
        }
        self.merged(merge, self.known(subject.number).is_some())
    }

    fn subject(&mut self, id: ExprId) -> Subject {
        let mut value = self.inferred(id);
        let runs = match value.ty {
            Ty::Int(ty) => vec![(ty.min_value(), ty.max_value())],
            Ty::Bool => vec![(0, 1)],
            Ty::Enum(item, _) => self.enumeration(item).map_or(Vec::new(), |members| members.runs.clone()),
            Ty::Ref { heap: Heap::Struct(decl), .. } if self.is_union(decl) => {
                let end = self.range(id).end;
                value = self.not_null(value, TextRange::new(end, end));
                value = self.at_run_time(value);
                let location = Location::Field { object: self.value(&value), decl, first: 0 };
                let number = self.load(Place::new(Ty::U32, location, None, self.range(id)));
                let runs = self.fields(decl).cases.len().checked_sub(1).map(|last| (0, last as i128));
                return Subject {
                    value,
                    ty: IntType::U32,
                    number: self.scalar(&number),
                    runs: runs.into_iter().collect(),
                };
            }
            ty => {
                if !ty.is_absent() {
                    let message =
                        format!("`switch` takes an integer, a `bool`, an enum or a union, not `{}`", self.spell(ty));
                    self.advise(codes::BAD_PATTERN, id, message, "use `if` and `else if`");
                }
                value = Operand::ERROR;
                Vec::new()
            }
        };
        Subject { ty: value.ty.held_in().unwrap_or(IntType::I32), number: self.scalar(&value), value, runs }
    }

    fn choice(&mut self, subject: &Subject, arms: &[Arm], keyword: TextRange) -> Choice {
        let (mut choice, mut covered, mut is_sound) =
            (Choice::default(), Covered::default(), !subject.value.ty.is_absent());
        for (index, arm) in arms.iter().enumerate() {
            choice.cases.push(None);
            for pattern in &self.tree[arm.patterns] {
                let before = choice.ranges.len();
                let is_else = matches!(pattern.kind, PatternKind::Else);
                if is_else && choice.otherwise.is_none() {
                    choice.otherwise = Some(index);
                    continue;
                } else if !is_else {
                    let Some((low, high)) = self.pattern(pattern, subject, &mut choice.cases[index]) else {
                        is_sound = false;
                        continue;
                    };
                    if choice.otherwise.is_none() {
                        covered.add(low, high, |low, high| choice.ranges.push((low, high, index)));
                    }
                }
                if choice.ranges.len() == before {
                    let warning = Diagnostic::warning(codes::UNREACHABLE_PATTERN, "unreachable pattern");
                    self.warn(
                        warning.with_primary(self.tree.span(pattern.range), "earlier patterns match all of this"),
                    );
                }
            }
        }
        let mut missing = Vec::new();
        for &(low, high) in subject.runs.iter().take_while(|_| is_sound && choice.otherwise.is_none()) {
            covered.add(low, high, |low, high| missing.push((low, high)));
        }
        if !missing.is_empty() {
            missing.sort_unstable();
            let message = format!("this `switch` does not cover {}", self.describe_missing(subject.value.ty, &missing));
            self.advise(codes::NOT_EXHAUSTIVE, keyword, message, "add an arm for each, or end with `else =>`");
        }
        if !is_sound {
            // Every arm stays live, so that what follows is checked as usual.
            choice.ranges = (0..arms.len()).map(|index| (index as i128, index as i128, index)).collect();
        }
        choice
    }

    fn describe_missing(&mut self, ty: Ty, missing: &[(i128, i128)]) -> String {
        let item = self.instance_of(written::Named::Type(ty)).map(|(id, _)| (id, self.p.item(id)));
        let is_missing = |number: i128| {
            missing.get(missing.partition_point(|run| run.1 < number)).is_some_and(|run| run.0 <= number)
        };
        let names: Vec<String> = match item.map(|(id, item)| (id, item, item.syntax.kind)) {
            Some((id, item, ItemKind::Enum { members, .. })) => {
                let values = self.enumeration(id).map_or(&[][..], |known| &known.values);
                let members = item.tree[members].iter().zip(values).filter(|&(_, &value)| is_missing(value));
                members.map(|(member, _)| format!("`{}.{}`", item.name(), item.tree.name(member.name))).collect()
            }
            Some((_, item, ItemKind::Union { cases, .. })) => {
                let cases = item.tree[cases].iter().zip(0..).filter(|&(_, number)| is_missing(number));
                cases.map(|(case, _)| format!("`{}.{}`", item.name(), item.tree.name(case.name))).collect()
            }
            _ if ty == Ty::Bool => {
                [false, true].into_iter().filter(|&b| is_missing(b.into())).map(|b| format!("`{b}`")).collect()
            }
            _ => missing
                .iter()
                .map(|&(low, high)| if low == high { format!("`{low}`") } else { format!("`{low}..={high}`") })
                .collect(),
        };
        enumerated(names.into_iter())
    }

    /// The numbers that a pattern matches, unless it is in error.
    fn pattern(&mut self, pattern: &Pattern, subject: &Subject, case: &mut Option<Decl>) -> Option<(i128, i128)> {
        let ty = subject.value.ty;
        let number = match (pattern.kind, ty) {
            (_, Ty::Error) => None,
            (PatternKind::Values(ast::Values::Range { start, end, inclusive, .. }), Ty::Int(int)) => {
                let low = self.known_integer(start, int, "a pattern");
                // The end of `0..256` is beyond `u8`, though the range is not.
                let wide = if inclusive || int == IntType::U64 { int } else { IntType::I64 };
                let (low, high) = (low?, self.known_integer(end, wide, "a pattern")? - i128::from(!inclusive));
                if low > high {
                    self.error(codes::BAD_PATTERN, pattern.range, "this range is empty");
                } else if !int.fits(high) {
                    self.out_of_range(high, int, self.range(end));
                }
                return (low <= high && int.fits(high)).then_some((low, high));
            }
            (PatternKind::Values(ast::Values::Expr(id)), Ty::Ref { heap: Heap::Struct(union), .. }) => {
                self.case_pattern(id, 0, union, pattern.range).map(|(number, _)| number)
            }
            (PatternKind::Case { case: id, bindings }, Ty::Ref { heap: Heap::Struct(union), .. }) => {
                let (number, decl) = self.case_pattern(id, bindings.len(), union, pattern.range)?;
                *case = Some(decl);
                Some(number)
            }
            (PatternKind::Values(ast::Values::Expr(id)), Ty::Int(int)) => self.known_integer(id, int, "a pattern"),
            (PatternKind::Values(ast::Values::Expr(id)), _) => {
                let value = self.expr_as(id, ty);
                let number = value.as_int();
                self.require_known(value, id, "a pattern").and(number)
            }
            _ => {
                self.error(
                    codes::BAD_PATTERN,
                    pattern.range,
                    format!("this pattern cannot match `{}`", self.spell(ty)),
                );
                None
            }
        };
        number.map(|number| (number, number))
    }

    fn case_pattern(&mut self, id: ExprId, bound: usize, union: Decl, range: TextRange) -> Option<(i128, Decl)> {
        let (term, own) = (self.term(id, Want::Any), self.p.instance(union));
        let (item, args, index) = match term {
            Term::Case(named, index) => self.instance_of(named).map(|(item, args)| (item, args, index))?,
            _ => return self.wrong_kind(&term, id, &format!("a case of `{}`", self.p.short_name(union))).none(),
        };
        if item != own.item || args.is_some_and(|args| args != own.args) {
            self.error(
                codes::MISMATCH,
                id,
                format!("`{}` is not a case of `{}`", self.text(id), self.p.short_name(union)),
            );
            return None;
        }
        let case = *self.fields(union).cases.get(index as usize)?;
        let carried = self.fields(case).list.len().checked_sub(1)?;
        if carried != bound {
            let message =
                format!("`{}` carries {}, but this pattern names {bound}", self.text(id), counted(carried, "value"));
            self.advise(codes::ARGUMENT_COUNT, range, message, "write `_` for a value that is not needed");
            return None;
        }
        Some((index.into(), case))
    }

    /// Ends the current block with the choice, and gives the label of each arm.
    fn dispatch(&mut self, subject: &Subject, choice: &Choice, arms: usize) -> Vec<Label> {
        let mut labels = vec![Label::default(); arms];
        if let Some(number) = arith::known_int(self, subject.ty, subject.number) {
            let arm = choice.ranges.iter().find(|&&(low, high, _)| (low..=high).contains(&number)).map(|range| range.2);
            match arm.or(choice.otherwise) {
                Some(arm) => self.goto(&mut labels[arm]),
                None => self.b.panic(Panic::Kind(PanicKind::Unreachable)),
            }
        } else if self.live() {
            // An enum from the host or from memory may be no member. Nothing else can miss every pattern.
            let can_miss = self.checked && matches!(subject.value.ty, Ty::Enum(..));
            let default = choice.otherwise.or(choice.ranges.last().filter(|_| !can_miss).map(|range| range.2));
            let listed = choice.ranges.iter().filter(|range| Some(range.2) != default);
            let mut cases: Vec<Case> =
                listed.map(|&(low, high, arm)| Case { low, high, target: self.block_of(&mut labels[arm]) }).collect();
            let (mut missed, number) = (Label::default(), self.run(subject.number));
            let default = self.block_of(default.map_or(&mut missed, |arm| &mut labels[arm]));
            self.b.switch(number, subject.ty, &mut cases, default);
            self.enter(missed);
            self.b.panic(Panic::Kind(PanicKind::Unreachable));
        }
        labels
    }

    fn bind_payload(&mut self, arm: &Arm, case: Option<Decl>, subject: &Operand) {
        let patterns = &self.tree[arm.patterns];
        let lists = patterns
            .iter()
            .filter_map(|p| if let PatternKind::Case { bindings, .. } = p.kind { Some(bindings) } else { None });
        let named = lists.flat_map(|list| self.tree[list].iter().copied().zip(1..));
        let named: SmallVec<[(IdentId, usize); 4]> =
            named.filter(|&(name, _)| self.tree.symbol(name) != sym::UNDERSCORE).collect();
        let Some(&(first, _)) = named.first() else { return };
        let (Some(decl), [pattern]) = (case, patterns) else {
            if patterns.len() > 1 {
                self.advise(
                    codes::BAD_PATTERN,
                    first,
                    "an arm with several patterns cannot bind names",
                    "give each case its own arm",
                );
            }
            return named.into_iter().for_each(|(name, _)| self.declare(name, Operand::ERROR, Role::Bound));
        };
        self.at(pattern.range);
        let (union, fields) = (self.value(subject), &self.fields(decl).list);
        let object = self.b.emit(Op::RefCast, Imm::Type(wasm_type(Ty::reference(Heap::Struct(decl)))), &[union]);
        let load = |(name, index): (IdentId, usize)| {
            let Field { ty, first, .. } = fields[index];
            (name, self.load(Place::new(ty, Location::Field { object, decl, first }, None, pattern.range)))
        };
        let values: SmallVec<[_; 4]> = named.into_iter().map(load).collect();
        self.declare_all(values, Role::Bound);
    }
}
