//! That each pass does its job on a small example, and holds back where it must.

/// Runs `passes`, and looks for each of `present` and none of `absent` in the text of the result.
fn check(passes: &str, source: &str, present: &[&str], absent: &[&str]) {
    let text = reed_mir::text::print(&crate::run(&crate::parse(source), passes).0).replace('!', "");
    present.iter().for_each(|wanted| assert!(text.contains(wanted), "`{wanted}` is missing from\n{text}"));
    absent.iter().for_each(|unwanted| assert!(!text.contains(unwanted), "`{unwanted}` is in\n{text}"));
}

/// A loop over `0..%n` whose rounds do `round`.
fn counted(round: &str) -> String {
    format!(
        "memory 0 min=1
        type Ints = array(mut i32)
        global Scale: mut i32 = 3
        export func f(%n: i32, %p: i32, %q: i32, %ints: ref @Ints, %other: ref @Ints) {{
          jump head(0)
        head(%i: i32):
          %more = i32.lt_u %i, %n
          branch %more, round, done
        round:
          %bytes = i32.shl %i, 2
          %to = i32.add %p, %bytes
          %from = i32.add %q, %bytes
          {round}
          %next = add_exact.u32 %i, 1
          jump head(%next)
        done:
          return
        }}"
    )
}

#[test]
fn constants_fold_and_take_their_branch() {
    let source = "export func f() -> i32 {
        %a = mul_safe.i32 6, 7
        %big = i32.gt_s %a, 40
        branch %big, yes, no
      yes:
        return %a
      no:
        unreachable
    }";
    check("simplify", source, &["return 42"], &["branch", "unreachable"]);
}

#[test]
fn a_load_is_repeated_only_after_a_store_that_may_alias() {
    let source = |target: &str| {
        format!(
            "memory 0 min=1
            static A size=4 align=4 mut
            static B size=4 align=4 mut
            export func f(%p: i32) -> i32 {{
              i32.store &@A, 5
              i32.store {target}, 6
              %a = i32.load &@A
              return %a
            }}"
        )
    };
    check("simplify", &source("&@B"), &["return 5"], &[]);
    check("simplify", &source("%p"), &["i32.load"], &[]);
}

#[test]
fn an_unused_division_stays_only_where_traps_are_exact() {
    let source = "export func f(%a: i32) {\n%b = i32.div_u 1, %a\nreturn\n}";
    check("dead", source, &[], &["i32.div_u"]);
    check("dead", &format!("traps exact\n{source}"), &["i32.div_u"], &[]);
}

#[test]
fn a_slot_is_promoted_unless_its_address_escapes() {
    let source = |last: &str| {
        format!(
            "memory 0 min=1
            export func f(%p: i32) -> i32 {{
              slot0 = stack 12, align 4
              memory.copy @0 @0 &slot0, %p, 12
              %a = i32.load &slot0+4
              return {last}
            }}"
        )
    };
    check("promote simplify", &source("%a"), &["offset=4"], &["stack", "memory.copy"]);
    check("promote simplify", &source("&slot0"), &["stack 12", "memory.copy"], &[]);
}

#[test]
fn an_object_that_does_not_escape_is_not_allocated() {
    let source = "type Cell = struct(value: mut i8)
    export func f() -> i32 {
      %cell = struct.new @Cell 1
      struct.set @Cell[value] %cell, 300
      %value = struct.get_u @Cell[value] %cell
      return %value
    }";
    check("promote simplify", source, &["return 44"], &["struct.new"]);
}

#[test]
fn a_known_reference_is_called_directly_and_inlined() {
    let source = "type Step = func(i32) -> i32
    func twice(%x: i32) -> i32 type @Step {
      %y = i32.add %x, %x
      return %y
    }
    global Chosen: mut ref @Step = ref.func @twice
    export func f() -> i32 {
      %step = global.get @Chosen
      %y = call_ref @Step(21, %step)
      return %y
    }";
    check("propagate simplify inline unused", source, &["return 42"], &["call", "Chosen"]);
}

#[test]
fn short_arms_become_a_select() {
    let source = |op: &str| {
        format!(
            "export func f(%a: i32, %b: i32) -> i32 {{
              branch %b, some, join(0)
            some:
              %c = {op} %a, %b
              jump join(%c)
            join(%d: i32):
              return %d
            }}"
        )
    };
    check("select", &source("i32.xor"), &["select"], &["branch"]);
    check("select", &source("i32.div_u"), &["branch"], &["select"]);
}

#[test]
fn a_global_is_read_before_a_loop_that_does_not_set_it() {
    let read = "%scale = global.get @Scale\ni32.store %to, %scale";
    check("hoist", &counted(read), &["global.get @Scale\n  jump"], &[]);
    check("hoist", &counted(&format!("{read}\nglobal.set @Scale %i")), &[], &["global.get @Scale\n  jump"]);
}

#[test]
fn a_short_loop_is_written_out() {
    check("peel", &counted("i32.store %to, %i").replace("%i, %n", "%i, 3"), &[", 2\n"], &["branch"]);
}

#[test]
fn fills_and_copies_become_bulk_ops() {
    check("simplify widen", &counted("i32.store %to, 0"), &["memory.fill"], &[]);
    check("simplify widen", &counted("%x = i32.load %from\ni32.store %to, %x"), &["memory.copy"], &[]);
    check("simplify widen", &counted("array.set @Ints %ints, %i, 7"), &["array.fill"], &[]);
}

#[test]
fn independent_rounds_are_vectorised() {
    let scale = |from: &str| counted(&format!("%x = i32.load {from}\n%y = i32.mul %x, 3\ni32.store offset=4 %to, %y"));
    check("simplify widen", &scale("%from"), &["v128.load", "i32x4.mul"], &[]);
    check("simplify widen", &scale("%to"), &[], &["v128"]);
}

#[test]
fn unrolled_neighbours_share_an_address() {
    let round = "%x = i32.load %to\n%y = i32.clz %x\ni32.store %to, %y";
    check("simplify widen simplify offsets dead", &counted(round), &["i32.store offset=12"], &[]);
}

#[test]
fn a_cycle_with_two_entries_gets_one() {
    let source = "export func f(%a: i32) -> i32 {
        branch %a, left(%a), right(1_i64)
      left(%x: i32):
        %wide = i64.extend_i32_u %x
        branch %x, right(%wide), done
      right(%y: i64):
        %narrow = i32.wrap_i64 %y
        %less = i32.sub %narrow, 1
        jump left(%less)
      done:
        return %x
    }";
    check("legalize", source, &["switch"], &[]);
}

#[test]
fn a_stored_value_is_carried_to_the_round_that_reads_it() {
    let round =
        |offset: u32| counted(&format!("%x = i32.load %to\n%y = i32.clz %x\ni32.store offset={offset} %to, %y"));
    let loads = |offset: u32| {
        reed_mir::text::print(&crate::run(&crate::parse(&round(offset)), "carry").0).matches("i32.clz").count()
    };
    assert_eq!([loads(4), loads(8)], [2, 1], "only a loop that carries a value has its first round written out");
}

#[test]
fn a_round_that_the_loop_asks_for_runs_apart() {
    let stores = |test: &str| {
        let round = format!("%after = i32.add %i, 1\n%edge = {test}\n%x = select i32 7, 9, %edge\ni32.store %to, %x");
        reed_mir::text::print(&crate::run(&crate::parse(&counted(&round)), "peel").0).matches("i32.store").count()
    };
    assert_eq!(["i32.eqz %i", "i32.eq %after, %n", "i32.gt_u %n, %after"].map(stores), [2; 3]);
    assert_eq!(["i32.eq %i, 1", "i32.eq %i, %n", "i32.lt_s %after, %n"].map(stores), [1; 3]);
}

#[test]
fn an_element_is_carried_past_a_store_that_may_be_to_its_array() {
    let round = |index: &str| {
        counted(&format!(
            "%after = i32.add %i, 1\n%a = array.get @Ints %ints, %i\n%b = array.get @Ints %ints, %after
            %sum = i32.add %a, %b\narray.set @Ints %other, {index}, %sum"
        ))
    };
    check("carry", &round("%i"), &[], &["ref.eq"]);
    check("carry", &round("%after"), &["ref.eq"], &[]);
    let loads = |index| {
        reed_mir::text::print(&crate::run(&crate::parse(&round(index)), "carry").0).matches("array.get").count()
    };
    assert_eq!(
        ["%i", "%after", "%p"].map(loads),
        [3, 3, 2],
        "two in the first round and one in the others, if carried"
    );
}

#[test]
fn a_walk_down_a_column_needs_no_product() {
    let round = "%row = i32.mul %bytes, %n\n%cell = i32.add %p, %row\ni32.store %cell, %i";
    check("strength simplify", &counted(round), &["i32.store"], &["i32.add %1, %"]);
}

#[test]
fn a_checked_sum_under_a_condition_needs_no_branch() {
    let source = "export func f(%a: i32, %b: i32) -> i32 {
        branch %b, some, join(%a)
      some:
        %c = add_safe.i32 %a, 5
        jump join(%c)
      join(%d: i32):
        return %d
    }";
    check("select", source, &["select i32 5, 0", "add_safe.i32"], &["branch"]);
}

#[test]
fn a_vector_that_may_overflow_is_left_to_the_checked_loop() {
    let round = "%x = i32.load %from\n%y = add_safe.i32 %x, %n\ni32.store %to, %y";
    check("simplify widen", &counted(round), &["i32x4.add", "v128.any_true", "add_safe.i32"], &[]);
}

#[test]
fn a_short_either_or_needs_no_branch() {
    let source = "export func f(%a: i32) -> i32 {
        %space = i32.eq %a, 32
        branch %space, blank, second
      second:
        %other = i32.ne %a, 10
        branch %other, join(3), blank
      blank:
        %b = i32.xor %a, 5
        jump join(%b)
      join(%c: i32):
        return %c
    }";
    check("select", source, &["i32.eq %0, 10", "i32.or", "select"], &["branch"]);
}

#[test]
fn a_load_looks_past_a_store_beside_it_but_not_past_one_that_overlaps() {
    let source = |store: &str| {
        format!(
            "memory 0 min=1
            export func f(%p: i32, %q: i32) -> i32 {{
              %next = i32.add %p, 8
              i32.store %next, 5
              {store}, 6
              %a = i32.load %next
              return %a
            }}"
        )
    };
    for beside in ["i32.store offset=4 %p", "i32.store8 offset=12 %p", "i32.store16 offset=6 %p"] {
        check("simplify", &source(beside), &["return 5"], &[]);
    }
    for overlapping in ["i32.store offset=5 %p", "i32.store8 offset=11 %p", "i32.store offset=4 %q"] {
        check("simplify", &source(overlapping), &["i32.load"], &[]);
    }
}

/// A loop over `0..%n` that does `before`, and leaves if it finds a zero.
fn searching(before: &str, after: &str) -> String {
    counted(&format!("{before}\n%x = i32.load %from\nbranch %x, onward, done\nonward:\n{after}"))
}

#[test]
fn a_search_takes_vectors_only_within_memory() {
    check("simplify widen", &searching("", ""), &["v128.load", "v128.any_true", "memory.size"], &[]);
}

#[test]
fn a_round_that_may_leave_is_repeated_only_if_it_has_changed_nothing() {
    let store = "i32.store %to, %i";
    let stores = |source: String| {
        reed_mir::text::print(&crate::run(&crate::parse(&source), "simplify widen").0).matches("i32.store").count()
    };
    assert_eq!([searching("", store), searching(store, "")].map(stores), [5, 1]);
}

#[test]
fn a_conditional_store_is_blended_only_where_the_loop_reads_and_no_thread_can_see_it() {
    let source = |read: &str| {
        counted(&format!(
            "%x = i32.load {read}\n%big = i32.gt_s %x, %n\nbranch %big, clamp, join\n\
             clamp:\ni32.store %to, %n\njump join\njoin:"
        ))
    };
    let passes = "simplify blend select widen";
    check(passes, &source("%to"), &["v128.store"], &[]);
    check(passes, &source("%from"), &[], &["v128.store", "select"]);
    check(passes, &source("%to").replace("min=1", "min=1 max=1 shared"), &[], &["v128.store", "select"]);
}

#[test]
fn the_way_a_search_ended_needs_no_second_test() {
    let source = |test: &str| {
        searching("", "").replace("return", &format!("%r = {test}\nbranch %r, no, yes\nno:\nunreachable\nyes:\nreturn"))
    };
    check("prove", &source("i32.eq %i, %n"), &["unreachable"], &["i32.eq"]);
    check("prove", &source("i32.eq %i, %p"), &["i32.eq"], &[]);
}

#[test]
fn a_remainder_shares_a_division_that_traps_no_sooner() {
    let source = |first: &str, second: &str| {
        format!(
            "export func f(%a: i32, %b: i32) -> i32 {{
              %x = i32.{first} %a, %b
              %y = i32.{second} %a, %b
              %z = i32.xor %x, %y
              return %z
            }}"
        )
    };
    for (first, second) in [("div_u", "rem_u"), ("rem_u", "div_u"), ("div_s", "rem_s")] {
        check("remainders", &source(first, second), &["i32.mul"], &["i32.rem"]);
    }
    check("remainders", &source("rem_s", "div_s"), &["i32.rem_s"], &[]);
    check("remainders", &source("div_s", "rem_u"), &["i32.rem_u"], &[]);
}

#[test]
fn the_place_of_a_least_element_keeps_its_branch() {
    let source = |least: &str| {
        counted(&format!(
            "%x = i32.load %from\n%y = {least}\n%less = i32.lt_u %x, %y\nbranch %less, join(%from), join(%best)\n\
             join(%found: i32):\nglobal.set @Scale, %found"
        ))
        .replace("head(0)", "head(0, %q)")
        .replace("head(%i: i32)", "head(%i: i32, %best: i32)")
        .replace("head(%next)", "head(%next, %found)")
    };
    check("select", &source("i32.load %best"), &[], &["select"]);
    check("select", &source("i32.load %to"), &["select"], &[]);
}

#[test]
fn only_neighbouring_zeros_are_cleared_together() {
    let source = |second: &str| {
        format!(
            "memory 0 min=1
            export func f() {{
              slot0 = stack 16, align 4
              i32.store &slot0, 0
              {second}
              return
            }}"
        )
    };
    check("bulk", &source("f32.store &slot0+4, 0.0"), &["i64.store"], &["i32.store", "f32.store"]);
    check("bulk", &source("f32.store &slot0+4, -0.0"), &["i32.store", "f32.store"], &[]);
    check("bulk", &source("f32.store &slot0+8, 0.0"), &["i32.store", "f32.store"], &[]);
}

#[test]
fn a_counter_that_has_run_down_leaves_as_a_constant() {
    let source = |test: &str| {
        format!(
            "export func f(%n: i32) -> i32 {{
              jump head(%n)
            head(%i: i32):
              %next = i32.shr_s %i, 1
              %more = {test} %next, 0
              branch %more, head(%next), done(%next)
            done(%left: i32):
              return %left
            }}"
        )
    };
    check("rotate simplify", &source("i32.gt_u"), &["return 0"], &[]);
    check("rotate simplify", &source("i32.gt_s"), &[], &["return 0"]);
}

#[test]
fn a_guard_that_ordinary_data_cannot_pass_is_not_made() {
    let round =
        "%x = i32.load %from\n%d = sub_safe.i32 %x, %p\n%square = mul_safe.i32 %d, %d\nglobal.set @Scale, %square";
    check("version", &counted(round), &["mul_safe.i32"], &["cold"]);
}

#[test]
fn the_distance_between_two_multiples_is_known() {
    let source = |factor: u32| {
        format!(
            "export func f(%i: i32) -> i32 {{
              %start = mul_safe.u32 %i, 12
              %next = add_safe.u32 %i, 1
              %end = mul_safe.u32 %next, {factor}
              %len = i32.sub %end, %start
              return %len
            }}"
        )
    };
    check("simplify", &source(12), &["return 12", "mul_safe"], &[]);
    check("simplify", &source(13), &["i32.sub"], &[]);
}
