//! Turns a script's arguments into the engine's values, and matches results against its patterns.

use wasmtime::{AnyRef, ExternRef, FuncType, Rooted, Store, Val};
use wast::core::{NanPattern, V128Pattern, WastArgCore, WastRetCore};
use wast::token::{F32, F64};
use wast::{WastArg, WastRet};

use super::Miss;

pub(super) fn arguments(store: &mut Store<()>, args: &[WastArg], ty: &FuncType) -> Result<Vec<Val>, Miss> {
    let mut params = ty.params();
    let argument = |arg: &WastArg| {
        let (WastArg::Core(arg), Some(param)) = (arg, params.next()) else {
            wasmtime::bail!("the function has no such parameter");
        };
        Ok(match *arg {
            WastArgCore::I32(value) => Val::I32(value),
            WastArgCore::I64(value) => Val::I64(value),
            WastArgCore::F32(value) => Val::F32(value.bits),
            WastArgCore::F64(value) => Val::F64(value.bits),
            WastArgCore::V128(ref value) => Val::V128(u128::from_le_bytes(value.to_le_bytes()).into()),
            WastArgCore::RefNull(_) => match param.as_ref() {
                Some(reference) => Val::null_ref(reference.heap_type()),
                None => wasmtime::bail!("the parameter is not a reference"),
            },
            WastArgCore::RefExtern(number) => ExternRef::new(&mut *store, number)?.into(),
            WastArgCore::RefHost(number) => {
                let external = ExternRef::new(&mut *store, number)?;
                AnyRef::convert_extern(&mut *store, external)?.into()
            }
        })
    };
    let values: wasmtime::Result<_> = args.iter().map(argument).collect();
    values.map_err(|error| Miss::Failed(format!("cannot pass an argument: {error}")))
}

pub(super) fn compare(store: &mut Store<()>, actual: &[Val], expected: &[WastRet]) -> Result<(), Miss> {
    let mut all_match = |nans| {
        let result = |(actual, expected): (&Val, &WastRet)| match expected {
            WastRet::Core(pattern) => matches(store, actual, pattern, nans).unwrap_or(false),
            _ => false,
        };
        actual.len() == expected.len() && actual.iter().zip(expected).all(result)
    };
    if all_match(Nans::Distinct) {
        return Ok(());
    }
    let change = format!("expected {expected:x?}, but got {actual:x?} (in hexadecimal)");
    if all_match(Nans::Alike) {
        Err(Miss::Deviated(change, "does not keep the bits of a NaN"))
    } else {
        Err(Miss::Failed(change))
    }
}

/// Whether the bits of a NaN count.
#[derive(Clone, Copy, PartialEq)]
enum Nans {
    Distinct,
    Alike,
}

fn matches(store: &mut Store<()>, actual: &Val, pattern: &WastRetCore, nans: Nans) -> wasmtime::Result<bool> {
    Ok(match (pattern, *actual) {
        (WastRetCore::Either(patterns), _) => {
            patterns.iter().any(|it| matches(store, actual, it, nans).unwrap_or(false))
        }
        (WastRetCore::I32(expected), Val::I32(actual)) => actual == *expected,
        (WastRetCore::I64(expected), Val::I64(actual)) => actual == *expected,
        (WastRetCore::F32(pattern), Val::F32(bits)) => single(pattern, bits, nans),
        (WastRetCore::F64(pattern), Val::F64(bits)) => double(pattern, bits, nans),
        (WastRetCore::V128(pattern), Val::V128(vector)) => lanes(pattern, vector.as_u128().to_le_bytes(), nans),
        (WastRetCore::RefNull(_), _) => actual.ref_().is_some_and(|reference| reference.is_null()),
        (WastRetCore::RefFunc(_), Val::FuncRef(func)) => func.is_some(),
        (WastRetCore::RefExtern(None), Val::ExternRef(external)) => external.is_some(),
        (WastRetCore::RefExtern(Some(number)), Val::ExternRef(Some(external))) => holds(store, external, *number)?,
        (WastRetCore::RefHost(number), Val::AnyRef(Some(any))) => {
            let external = ExternRef::convert_any(&mut *store, any)?;
            holds(store, external, *number)?
        }
        (WastRetCore::RefAny, Val::AnyRef(any)) => any.is_some(),
        (WastRetCore::RefEq, Val::AnyRef(Some(any))) => any.is_eqref(&*store)?,
        (WastRetCore::RefArray, Val::AnyRef(Some(any))) => any.is_array(&*store)?,
        (WastRetCore::RefStruct, Val::AnyRef(Some(any))) => any.is_struct(&*store)?,
        (WastRetCore::RefI31, Val::AnyRef(Some(any))) => any.is_i31(&*store)?,
        _ => false,
    })
}

fn holds(store: &Store<()>, external: Rooted<ExternRef>, number: u32) -> wasmtime::Result<bool> {
    Ok(external.data(store)?.and_then(|data| data.downcast_ref()) == Some(&number))
}

fn lanes(pattern: &V128Pattern, bytes: [u8; 16], nans: Nans) -> bool {
    fn all<T, const N: usize>(lanes: &[T], bytes: &[u8], fits: impl Fn(&T, [u8; N]) -> bool) -> bool {
        lanes.iter().zip(bytes.as_chunks().0).all(|(lane, &bytes)| fits(lane, bytes))
    }
    match pattern {
        V128Pattern::I8x16(lanes) => all(lanes, &bytes, |lane, bytes| lane.to_le_bytes() == bytes),
        V128Pattern::I16x8(lanes) => all(lanes, &bytes, |lane, bytes| lane.to_le_bytes() == bytes),
        V128Pattern::I32x4(lanes) => all(lanes, &bytes, |lane, bytes| lane.to_le_bytes() == bytes),
        V128Pattern::I64x2(lanes) => all(lanes, &bytes, |lane, bytes| lane.to_le_bytes() == bytes),
        V128Pattern::F32x4(lanes) => all(lanes, &bytes, |lane, bytes| single(lane, u32::from_le_bytes(bytes), nans)),
        V128Pattern::F64x2(lanes) => all(lanes, &bytes, |lane, bytes| double(lane, u64::from_le_bytes(bytes), nans)),
    }
}

macro_rules! float_matcher {
    ($name:ident, $token:ty, $bits:ty, $float:ty) => {
        fn $name(pattern: &NanPattern<$token>, bits: $bits, nans: Nans) -> bool {
            let quiet_nan = <$float>::INFINITY.to_bits() | 1 << (<$float>::MANTISSA_DIGITS - 2);
            let (exact, wants_nan) = match pattern {
                NanPattern::CanonicalNan => (bits << 1 == quiet_nan << 1, true),
                NanPattern::ArithmeticNan => (bits & quiet_nan == quiet_nan, true),
                NanPattern::Value(value) => (bits == value.bits, <$float>::from_bits(value.bits).is_nan()),
            };
            exact || (nans == Nans::Alike && wants_nan && <$float>::from_bits(bits).is_nan())
        }
    };
}

float_matcher!(single, F32, u32, f32);
float_matcher!(double, F64, u64, f64);
