//! Compiles a formula in reverse Polish notation to a WebAssembly function that works it out in exact fractions.
//!
//! ```text
//! cargo run -- out.wasm 1 x / 1 6 / +
//! reedc run out.wasm --invoke formula 3    # prints 1 and 2, since 1/3 + 1/6 is 1/2
//! ```

use std::error::Error;

use reed_binaryen_sys as bn;
use runtime::consts::Operator;
use runtime::{calls, types};

mod runtime {
    include!(concat!(env!("OUT_DIR"), "/runtime.rs"));
}

/// The indices of the formula's parameter and of its one local.
const X: u32 = 0;
const RESULT: u32 = 1;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (path, words) = arguments.split_first().ok_or("usage: fractions OUT.wasm WORD...")?;
    // SAFETY: the module belongs to this thread, and is not used after it is disposed of.
    let wasm = unsafe {
        let host = bn::BinaryenModuleCreate();
        let wasm = compile(host, words);
        bn::BinaryenModuleDispose(host);
        wasm?
    };
    Ok(std::fs::write(path, wasm)?)
}

/// Fills the empty module `host`, and writes it.
unsafe fn compile(host: bn::BinaryenModuleRef, words: &[String]) -> Result<Vec<u8>, Box<dyn Error>> {
    // SAFETY: the caller lends a live module, and each list is as long as the count beside it.
    unsafe {
        bn::BinaryenModuleSetFeatures(host, bn::catalog_features());
        runtime::try_merge_into(host, &bn::MergeOptions::default())?;

        let result = || bn::BinaryenLocalGet(host, RESULT, types::Fraction());
        let mut parts = [calls::numerator(host, [result()]), calls::denominator(host, [result()])];
        let mut steps = [
            bn::BinaryenLocalSet(host, RESULT, expression(host, words)?),
            bn::BinaryenTupleMake(host, parts.as_mut_ptr(), 2),
        ];
        let pair = bn::BinaryenTypeCreate([bn::BinaryenTypeInt64(); 2].as_mut_ptr(), 2);
        let body = bn::BinaryenBlock(host, std::ptr::null(), steps.as_mut_ptr(), 2, pair);
        let name = c"formula".as_ptr();
        bn::BinaryenAddFunction(host, name, bn::BinaryenTypeInt64(), pair, [types::Fraction()].as_mut_ptr(), 1, body);
        bn::BinaryenAddFunctionExport(host, name, name);

        bn::optimize(host, 2, 0);
        Ok(bn::to_bytes(host)?)
    }
}

/// The expression, of type `&Fraction`, for a formula.
unsafe fn expression(host: bn::BinaryenModuleRef, words: &[String]) -> Result<bn::BinaryenExpressionRef, String> {
    let mut stack = Vec::new();
    for word in words {
        let operator = match word.as_str() {
            "+" => Some(Operator::Add),
            "-" => Some(Operator::Subtract),
            "*" => Some(Operator::Multiply),
            "/" => Some(Operator::Divide),
            _ => None,
        };
        // SAFETY: the caller lends a live module, and every operand was built in it.
        let value = unsafe {
            if let Some(operator) = operator {
                let (b, a) = stack.pop().zip(stack.pop()).ok_or(format!("`{word}` needs two operands"))?;
                calls::apply(host, [bn::BinaryenConst(host, bn::BinaryenLiteralInt32(operator)), a, b])
            } else if word == "x" {
                calls::whole(host, [bn::BinaryenLocalGet(host, X, bn::BinaryenTypeInt64())])
            } else {
                let number = word.parse().map_err(|_| format!("`{word}` is not a number, `x` or an operator"))?;
                calls::whole(host, [bn::BinaryenConst(host, bn::BinaryenLiteralInt64(number))])
            }
        };
        stack.push(value);
    }
    match stack[..] {
        [value] => Ok(value),
        _ => Err(format!("the formula leaves {} values, not one", stack.len())),
    }
}
