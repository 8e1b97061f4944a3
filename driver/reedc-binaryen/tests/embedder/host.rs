//! An embedder of the units in this folder. `tests/it/generated.rs` generates their modules, builds it, and runs the
//! WebAssembly that it writes.
//!
//! Every `unsafe` block calls the C API on live modules of this one thread, with lists as long as their counts.

use reed_binaryen_sys as bn;

mod bump;
mod large;
mod names;
mod shapes;
mod small_shapes;
mod unit;

use std::ffi::CStr;
use std::ptr::null_mut;

use bn::{BinaryenExpressionRef as Expression, BinaryenModuleRef as Host, BinaryenType as Type};

fn build() -> bn::BinaryenModuleRef {
    unsafe {
        let host = bn::BinaryenModuleCreate();
        bn::BinaryenModuleSetFeatures(host, bn::catalog_features());

        assert!(unit::merge_into(host), "a name collided with the host's own");

        // Call a `pub` function from hand-written Binaryen IR.
        let six = bn::BinaryenConst(host, bn::BinaryenLiteralInt32(6));
        let seven = bn::BinaryenConst(host, bn::BinaryenLiteralInt32(7));
        let call = unit::calls::helper(host, [six, seven]);
        let body = bn::BinaryenReturn(host, call);

        let name = std::ffi::CString::new("driver").unwrap();
        bn::BinaryenAddFunction(
            host,
            name.as_ptr(),
            bn::BinaryenTypeNone(),
            bn::BinaryenTypeInt32(),
            std::ptr::null_mut(),
            0,
            body,
        );
        host
    }
}

fn main() {
    first();
    points();
    memory();
    both();
    inlining();
    spellings();
}

fn first() {
    let host = build();
    unsafe {
        assert_eq!(bn::BinaryenGetNumExports(host), 0);
        let before = bn::to_bytes(host);
        assert!(!unit::merge_into(host));
        assert_eq!(bn::to_bytes(host), before);

        for export in unit::EXPORTS {
            export_function(host, export.item);
        }
        export_function(host, c"driver");
        save(host, "first");
        assert!(bn::BinaryenModuleValidate(unit::module()));
    }
    let exports: Vec<_> = unit::EXPORTS.iter().map(|export| (export.name, export.signature)).collect();
    assert_eq!(exports, [("check", "func() -> i32"), ("scale", "func(i32) -> i32")]);
    assert!(unit::WASM.starts_with(b"\0asm"));
}

fn points() {
    macro_rules! with {
        ($unit:ident) => {
            unsafe {
                let host = bn::BinaryenModuleCreate();
                assert!($unit::merge_into(host));
                let ty = $unit::types::Point();
                assert!(!bn::BinaryenTypeIsNullable(ty) && bn::BinaryenTypeIsNullable($unit::types::null_Point()));
                let point = || bn::BinaryenLocalGet(host, 0, ty);
                let (mut fields, heap_type) = ([int(host, 3), int(host, 0)], bn::BinaryenTypeGetHeapType(ty));
                let origin = $unit::calls::point(host, [int(host, 0), int(host, 4)]);
                let y = bn::BinaryenStructGet(host, 1, origin, bn::BinaryenTypeInt32(), false);
                fields[1] = y;
                let mut steps = [
                    bn::BinaryenLocalSet(host, 0, bn::BinaryenStructNew(host, fields.as_mut_ptr(), 2, heap_type)),
                    $unit::calls::Point::shift(host, [point(), int(host, 10)]),
                    $unit::calls::sum(host, [point()]),
                ];
                let body = bn::BinaryenBlock(host, null_mut(), steps.as_mut_ptr(), 3, bn::BinaryenTypeInt32());
                add_driver(host, bn::BinaryenTypeNone(), &mut [ty], body);
                save(host, stringify!($unit));
            }
        };
    }
    with!(shapes);
    with!(small_shapes);
}

fn memory() {
    let host_with_data_at = |address| unsafe {
        let host = bn::BinaryenModuleCreate();
        bn::BinaryenSetMemory(
            host,
            1,
            16,
            c"memory".as_ptr(),
            [c"data".as_ptr()].as_mut_ptr(),
            [c"\x0a\x14\x1e".as_ptr()].as_mut_ptr(),
            [false].as_mut_ptr(),
            [int(host, address)].as_mut_ptr(),
            [3].as_mut_ptr(),
            1,
            false,
            false,
            c"heap".as_ptr(),
        );
        host
    };
    unsafe {
        // The unit has no data segment there: only its stack.
        let refusal = bump::try_merge_into(host_with_data_at(3000), &bn::MergeOptions::default());
        assert!(matches!(refusal, Err(bn::MergeError::Overlap { .. })), "{refusal:?}");

        let host = host_with_data_at(16);
        assert!(bump::merge_into(host));
        add_driver(host, bn::BinaryenTypeNone(), &mut [], bump::calls::tally(host, [int(host, 16), int(host, 3)]));
        save(host, "bump");
    }
}

fn both() {
    unsafe {
        let host = bn::BinaryenModuleCreate();
        assert!(unit::merge_into(host) && shapes::merge_into(host));
        let square = unit::calls::helper(host, [parameter(host), parameter(host)]);
        let sum = shapes::calls::sum(host, [shapes::calls::point(host, [square, int(host, 1)])]);
        add_driver(host, bn::BinaryenTypeInt32(), &mut [], sum);
        bn::optimize(host, 2, 0);
        save(host, "both");
    }
}

fn inlining() {
    let twice = || unsafe {
        let host = bn::BinaryenModuleCreate();
        assert!(large::merge_into(host));
        let once = large::calls::mix(host, [parameter(host)]);
        add_driver(host, bn::BinaryenTypeInt32(), &mut [], large::calls::mix(host, [once]));
        host
    };
    unsafe {
        save(twice(), "large_none");

        let host = twice();
        bn::BinaryenSetOptimizeLevel(2);
        bn::BinaryenSetShrinkLevel(0);
        bn::BinaryenModuleOptimize(host);
        save(host, "large_o2");

        let host = twice();
        bn::BinaryenModuleRunPasses(host, [c"inlining-optimizing".as_ptr()].as_mut_ptr(), 1);
        save(host, "large_pass");
    }
}

fn spellings() {
    use names::{calls, consts, types};
    let numbers: (u32, i32, i64, u8, bool) =
        (consts::Size, consts::my_file::Size, consts::r#type, consts::self__, consts::self_);
    assert_eq!(numbers, (4096, 7, i64::MIN, 255, true));
    assert_eq!((consts::r#match, consts::größe), (std::f32::consts::PI, f64::INFINITY));
    assert_eq!((consts::Text, consts::Bytes), ("a \"quoted\" \\ line\n\u{202e}", &[0xff, 0][..]));
    assert_eq!((consts::Pair.0, consts::Pair.1.to_bits(), consts::Primes), (-1i8, 1 << 63, [2u16, 3, 5]));
    assert_eq!([consts::Self_::crate_, consts::Self_::r#fn], [1u8, 200]);
    assert_eq!((names::EXPORTS[0].name, names::EXPORTS[0].item), ("a \"b\"\n`c`", c"super"));
    unsafe {
        let host = names::module();
        let wide = bn::BinaryenConst(host, bn::BinaryenLiteralInt64(3));
        let text = bn::BinaryenArrayNewFixed(host, bn::BinaryenTypeGetHeapType(types::str()), null_mut(), 0);
        let pair = calls::r#fn(host, [int(host, 1), int(host, 2), wide, text]);
        assert_eq!(bn::BinaryenExpressionGetType(bn::BinaryenTupleExtract(host, pair, 1)), types::array_mut_i32());
        let mut steps = [calls::super_(host, []), calls::Größe(host, []), bn::BinaryenTupleExtract(host, pair, 0)];
        let body = bn::BinaryenBlock(host, null_mut(), steps.as_mut_ptr(), 3, bn::BinaryenTypeInt32());
        add_driver(host, bn::BinaryenTypeNone(), &mut [], body);
        save(host, "names");
    }
}

unsafe fn int(host: Host, value: i32) -> Expression {
    unsafe { bn::BinaryenConst(host, bn::BinaryenLiteralInt32(value)) }
}

unsafe fn parameter(host: Host) -> Expression {
    unsafe { bn::BinaryenLocalGet(host, 0, bn::BinaryenTypeInt32()) }
}

unsafe fn export_function(host: Host, name: &CStr) {
    unsafe { bn::BinaryenAddFunctionExport(host, name.as_ptr(), name.as_ptr()) };
}

unsafe fn add_driver(host: Host, params: Type, locals: &mut [Type], body: Expression) {
    unsafe {
        let (name, result) = (c"driver", bn::BinaryenTypeInt32());
        bn::BinaryenAddFunction(host, name.as_ptr(), params, result, locals.as_mut_ptr(), locals.len() as u32, body);
        export_function(host, name);
    }
}

unsafe fn save(host: Host, name: &str) {
    std::fs::write(format!("{name}.wasm"), unsafe { bn::to_bytes(host) }.unwrap()).unwrap();
}
