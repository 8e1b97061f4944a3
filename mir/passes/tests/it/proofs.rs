//! Each rule of the prover, on a check that has to go beside a near miss that has to panic.
//!
//! A case is the body of a function of `%a` and `%b`, which are 8 bits wide. A check is marked `# gone`, `# guarded`
//! (a loop's guard covers it, and it still panics) or `# stays`. The function runs before and after the passes, on all
//! pairs of arguments or, if it has a loop, on those near the limits, and has to do the same.

use crate::interpreter::{End, call};
use reed_mir::*;
use reed_passes::checks;
use std::collections::BTreeSet;

const NEAR_LIMITS: [i128; 16] = [0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 127, 128, 129, 253, 254, 255];

fn check(ty: IntType, case: &str) {
    let name = ty.name();
    let source = format!(
        "source case\nimport \"env\" func log(i32)\nexport func case(%x: i32, %y: i32) {{ ; case:1:1\n\
         %a = narrow.{name} %x\n%b = narrow.{name} %y\n{case}\n}}"
    );
    let marks: Vec<Option<(&str, &str)>> = source.lines().map(|line| line.split_once("# ")).collect();
    let lines = source.lines().zip(&marks).zip(1..);
    let placed = lines
        .map(|((line, mark), number)| mark.map_or(format!("{line}\n"), |(code, _)| format!("{code}; {number}:1\n")));
    let before = crate::parse(&placed.collect::<String>());
    let (after, context) = crate::run(&before, "simplify prove hoist version");

    let arguments: Vec<i128> = if case.contains("head") { NEAR_LIMITS.into() } else { (0..256).collect() };
    let mut panicked = BTreeSet::new();
    for args in arguments.iter().flat_map(|&a| arguments.iter().map(move |&b| [a, b].map(|x| ty.constant(x)))) {
        let [expected, actual] = [&before, &after].map(|module| {
            let mut effects = Vec::new();
            (call(module, FuncId::new(1), &args, &mut effects), effects)
        });
        assert_eq!(actual, expected, "for {args:?}\n{}", text::print(&after));
        if let End::Panicked(line) = expected.0 {
            panicked.insert(line);
        }
    }
    let outcomes = checks::report(checks::list(&before), &after, &context);
    assert_eq!(outcomes.len(), marks.iter().flatten().count());
    for outcome in outcomes {
        let line = outcome.check.place.line;
        let (code, mark) = marks[line as usize - 1].expect("only marked checks have positions");
        let found = match (outcome.removed.is_some(), panicked.contains(&line)) {
            (true, false) => "gone",
            (true, true) => "guarded",
            (false, true) => "stays",
            (false, false) => "kept, though it never fails",
        };
        assert_eq!(found, mark, "{}\n{}", code.trim(), text::print(&after));
    }
}

macro_rules! cases {
    ($($name:ident $ty:ident $case:literal)*) => {$(
        #[test]
        fn $name() {
            check(IntType::$ty, $case);
        }
    )*};
}

cases! {
    ranges_of_types U8 "
        %sum = add_safe.u16 %a, %b       # gone
        %product = mul_safe.u16 %a, %b   # gone
        %more = mul_safe.u16 %sum, 129   # stays
        %byte = add_safe.u8 %a, %b       # stays
        return"
    signed_ranges I8 "
        %difference = sub_safe.i16 %a, %b   # gone
        %product = mul_safe.i16 %a, %b      # gone
        %twice = mul_safe.i16 %product, 2   # stays
        %negated = sub_safe.i8 0, %a        # stays
        return"
    masks U8 "
        %low = i32.and %a, 15
        check_bounds.u32 %low, 16   # gone
        check_bounds.u32 %low, 15   # stays
        %both = i32.and %a, %b
        %size = i32.add %b, 1
        check_bounds.u32 %both, %size   # gone
        check_bounds.u32 %both, %b      # stays
        return"
    known_bits U8 "
        %high = i32.and %a, 0x30
        %low = i32.and %b, 0x03
        %index = i32.or %high, %low
        check_bounds.u32 %index, 0x34   # gone
        check_bounds.u32 %index, 0x33   # stays
        return"
    shifts U8 "
        %top = i32.shr_u %a, 5
        check_shift.u8 %top, 8   # gone
        %wider = i32.shr_u %b, 4
        check_shift.u8 %wider, 8   # stays
        %rest = sub_safe.u8 %a, %top   # gone
        return"
    remainders U8 "
        check_divisor.u8 %b   # stays
        %rest = i32.rem_u %a, %b
        check_bounds.u32 %rest, %b   # gone
        check_bounds.u32 %rest, %a   # stays
        return"
    divisors I8 "
        check_divisor.i8 3        # gone
        check_quotient.i8 %a, 3   # gone
        %odd = i32.or %b, 1
        check_divisor.i8 %odd        # gone
        check_quotient.i8 %a, %odd   # stays
        return"
    casts I8 "
        %low = i32.and %a, 127
        %natural = intcast_safe.i8.u8 %low   # gone
        %wide = intcast_safe.i8.u64 %b       # stays
        %again = intcast_safe.i8.u16 %b      # gone
        return"
    branches U8 "
        %less = i32.lt_u %a, %b
        branch %less, below, rest
    below:
        check_bounds.u32 %a, %b      # gone
        %next = add_safe.u8 %a, 1    # gone
        check_bounds.u32 %next, %b   # stays
        return
    rest:
        %gap = sub_safe.u8 %a, %b     # gone
        %less1 = sub_safe.u8 %gap, 1  # stays
        return"
    signed_branches I8 "
        %less = i32.lt_s %a, 10
        branch %less, below, done
    below:
        %natural = i32.ge_s %b, 0
        %small = i32.le_s %b, %a
        %both = i32.and %natural, %small
        branch %both, inside, outside
    inside:
        check_bounds.i8 %b, 10   # gone
        return
    outside:
        check_bounds.i8 %a, 10   # stays
        return
    done:
        return"
    range_tests U8 "
        %offset = i32.add %a, -48
        %inside = i32.le_u %offset, 9
        branch %inside, digit, other
    digit:
        %value = sub_safe.u8 %a, 48   # gone
        %less = sub_safe.u8 %a, 49    # stays
        return
    other:
        %rest = sub_safe.u8 %a, 48    # stays
        return"
    the_branch_into_a_loop U8 "
        %fits = i32.le_u %a, %b
        branch %fits, head(0), done
    head(%i: i32):
        %more = i32.lt_u %i, %a
        branch %more, round, done
    round:
        check_bounds.u32 %i, %b      # gone
        %next = add_safe.u8 %i, 1    # gone
        jump head(%next)
    done:
        %gap = sub_safe.u8 %b, %a    # stays
        return"
    inequality U8 "
        branch %a, positive, done
    positive:
        %before = sub_safe.u8 %a, 1   # gone
        %second = sub_safe.u8 %a, 2   # stays
        return
    done:
        return"
    earlier_checks U8 "
        %next = add_safe.u16 %a, 2   # gone
        check_bounds.u32 %next, %b   # stays
        check_bounds.u32 %a, %b      # gone
        check_slice.u32.u32 %a, %next, %b   # gone
        %last = add_safe.u16 %a, 3   # gone
        check_bounds.u32 %last, %b   # stays
        return"
    wrapping_gives_no_order U8 "
        %before = i32.sub %a, 1
        check_bounds.u32 %a, %b        # stays
        check_bounds.u32 %before, %b   # stays
        return"
    minimum U8 "
        %less = i32.lt_u %a, %b
        %least = select i32 %a, %b, %less
        %rest = sub_safe.u8 %b, %least   # gone
        check_bounds.u32 %least, %b      # stays
        return"
    merges U8 "
        branch %b, small, large
    small:
        jump join(3)
    large:
        %masked = i32.and %a, 7
        jump join(%masked)
    join(%index: i32):
        check_bounds.u32 %index, 8   # gone
        check_bounds.u32 %index, 7   # stays
        return"
    midpoint U8 "
        %less = i32.lt_u %a, %b
        branch %less, inside, done
    inside:
        %width = sub_safe.u8 %b, %a   # gone
        %half = i32.div_u %width, 2
        %middle = add_safe.u8 %a, %half   # gone
        check_bounds.u32 %middle, %b      # gone
        %past = add_safe.u8 %middle, 1    # gone
        check_bounds.u32 %past, %b        # stays
        return
    done:
        return"
    results_and_arguments U8 "
        %low = i32.and %a, 7
        %result = call @private(%low)
        check_bounds.u32 %result, 9   # gone
        check_bounds.u32 %result, 8   # stays
        return
    }
    func private(%n: i32) -> i32 { ; case:1:1
        check_bounds.u32 %n, 8   # gone
        %low = i32.and %n, 7
        %next = i32.add %low, 1
        return %next"
    remainder_of_a_small_number U8 "
        jump head(0, 0)
    head(%i: i32, %at: i32):
        %more = i32.lt_u %i, %a
        %inside = i32.lt_u %at, %b
        %both = i32.and %more, %inside
        branch %both, round, done
    round:
        %next = add_safe.u8 %i, 1      # gone
        %one = add_safe.u8 %at, 1      # gone
        %near = i32.rem_u %one, %b
        %three = add_safe.u8 %at, 3    # stays
        %far = i32.rem_u %three, %b
        call @log(%far)
        jump head(%next, %near)
    done:
        return"
    rising_counter I8 "
        jump head(0)
    head(%i: i32):
        %more = i32.lt_s %i, %a
        branch %more, round, done
    round:
        %byte = intcast_safe.i8.u8 %i   # gone
        %next = add_safe.i8 %i, 1       # gone
        jump head(%next)
    done:
        %before = sub_safe.i8 %i, 1           # gone
        %last = intcast_safe.i8.u8 %before    # stays
        return"
    falling_counter U8 "
        jump head(%a)
    head(%i: i32):
        branch %i, round, done
    round:
        %next = sub_safe.u8 %i, 1    # gone
        check_bounds.u32 %next, %a   # gone
        check_bounds.u32 %next, %b   # stays
        jump head(%next)
    done:
        return"
    wrapping_counter U8 "
        jump head(%a)
    head(%i: i32):
        call @log(%i)
        %since = sub_safe.u8 %i, %a   # stays
        %sum = i32.add %i, 1
        %next = i32.and %sum, 255
        %more = i32.ne %next, %b
        branch %more, head(%next), done
    done:
        return"
    binary_search U8 "
        jump head(0, %a)
    head(%low: i32, %high: i32):
        %more = i32.lt_u %low, %high
        branch %more, round, done
    round:
        %width = sub_safe.u32 %high, %low     # gone
        %half = i32.shr_u %width, 1
        %middle = add_safe.u32 %low, %half    # gone
        check_bounds.u32 %middle, %a          # gone
        %below = i32.lt_u %middle, %b
        branch %below, right, left
    right:
        %past = add_safe.u32 %middle, 1       # gone
        jump head(%past, %high)
    left:
        jump head(%low, %middle)
    done:
        check_bounds.u32 %low, %a             # stays
        return"
    guard_on_a_length U8 "
        jump head(0, 0)
    head(%i: i32, %seen: i32):
        %more = i32.lt_u %i, %a
        branch %more, round, done
    round:
        check_bounds.u32 %i, %b    # guarded
        %mixed = i32.xor %seen, %i
        %next = add_safe.u8 %i, 1  # gone
        jump head(%next, %mixed)
    done:
        call @log(%seen)
        return"
    guard_keeps_earlier_effects U8 "
        jump head(0)
    head(%i: i32):
        %more = i32.lt_u %i, %a
        branch %more, round, done
    round:
        call @log(%i)
        %row = mul_safe.u8 %i, %b         # guarded
        %cell = add_safe.u8 %row, %a      # guarded
        check_bounds.u32 %cell, 200       # guarded
        %next = add_safe.u8 %i, 1         # gone
        jump head(%next)
    done:
        return"
    guard_on_a_sum U8 "
        jump head(0, %b)
    head(%i: i32, %sum: i32):
        %more = i32.lt_u %i, %a
        branch %more, round, done
    round:
        %added = add_safe.u8 %sum, 3   # guarded
        %next = add_safe.u8 %i, 1      # gone
        jump head(%next, %added)
    done:
        call @log(%sum)
        return"
    guard_on_a_stride U8 "
        jump head(%a)
    head(%i: i32):
        %more = i32.le_u %i, %b
        branch %more, round, done
    round:
        %end = add_safe.u16 %i, 3      # gone
        check_bounds.u32 %end, 130     # guarded
        %next = add_safe.u16 %i, 4     # gone
        jump head(%next)
    done:
        call @log(%i)
        return"
    guard_on_a_falling_counter I8 "
        jump head(%a)
    head(%i: i32):
        %more = i32.gt_s %i, %b
        branch %more, round, done
    round:
        check_bounds.i8 %i, 16        # guarded
        %next = sub_safe.i8 %i, 1     # gone
        jump head(%next)
    done:
        call @log(%i)
        return"
    guard_before_the_test U8 "
        jump head(0)
    head(%i: i32):
        check_bounds.u32 %i, %b       # guarded
        %more = i32.lt_u %i, %a
        branch %more, round, done
    round:
        %next = add_safe.u8 %i, 1     # gone
        jump head(%next)
    done:
        return"
}

#[test]
fn one_comparison_fails_just_where_the_overflow_check_did() {
    let cases = [
        "%r = mul_safe.TY %a, %a",
        "%n = WIDTH.shr_u %b, 1\n%r = add_safe.TY %a, %n",
        "%n = WIDTH.shr_u %b, 1\n%r = add_safe.TY %n, %a",
        "%n = WIDTH.shr_u %b, 1\n%r = sub_safe.TY %a, %n",
        "%n = WIDTH.shr_u %b, 1\n%r = sub_safe.TY %n, %a",
        "%n = mul_safe.TY %b, %b\n%r = add_safe.TY %a, %n",
        "%n = WIDTH.mul %b, %b\n%r = add_safe.TY %a, %n",
        "%n = mul_safe.TY %a, %b\n%r = sub_safe.TY %a, %n",
    ];
    for (ty, wanted) in [(IntType::I32, 6), (IntType::I64, 6), (IntType::U32, 2), (IntType::U64, 2)] {
        let edges = [0, ty.max_value().isqrt(), ty.max_value() / 2, ty.max_value()];
        let values: Vec<i128> =
            edges.iter().flat_map(|&edge| (-2..=2).flat_map(move |by| [edge + by, -edge + by])).collect();
        let mut rewritten = 0;
        for case in cases {
            let source = format!("export func f(%a: WIDTH, %b: WIDTH) -> WIDTH {{\n{case}\nreturn %r\n}}");
            let before = crate::parse(&source.replace("TY", ty.name()).replace("WIDTH", &format!("i{}", ty.bits())));
            let after = crate::run(&before, "signs").0;
            rewritten += text::print(&after).matches("_exact").count();
            for args in values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b].map(|x| ty.constant(x)))) {
                let [expected, actual] =
                    [&before, &after].map(|module| call(module, FuncId::new(0), &args, &mut Vec::new()));
                assert_eq!(actual, expected, "for {args:?}\n{}", text::print(&after));
            }
        }
        assert_eq!(rewritten, wanted, "in {ty:?}");
    }
}
