//! Every operator and cast, with what Rust's own gives. A value is its bits, and an integer's are extended to 64.

use reed_mir::PanicKind::{self, CastOutOfRange, DivisionByZero, IntegerOverflow, ShiftOutOfRange};

/// An expression of `a` and `b`.
pub struct Case {
    pub text: &'static str,
    /// The types of `a`, of `b` if it is used, and of the result.
    pub left: &'static str,
    pub right: Option<&'static str>,
    pub result: &'static str,
    pub rust: fn(u64, u64) -> Expected,
}

#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub checked: Result<u64, PanicKind>,
    /// Nothing where the program may trap.
    pub unchecked: Option<u64>,
}

trait Bits: Copy {
    fn from_raw(bits: u64) -> Self;
    fn raw(self) -> u64;
}

fn always(value: impl Bits) -> Expected {
    Expected { checked: Ok(value.raw()), unchecked: Some(value.raw()) }
}

fn checked<T: Bits>(value: Option<T>, kind: PanicKind, unchecked: T) -> Expected {
    Expected { checked: value.map(T::raw).ok_or(kind), unchecked: Some(unchecked.raw()) }
}

fn trapping<T: Bits>(value: Option<T>, kind: PanicKind) -> Expected {
    Expected { checked: value.map(T::raw).ok_or(kind), unchecked: value.map(T::raw) }
}

macro_rules! bits {
    ($($ty:ty: $from:expr, $raw:expr;)*) => {$(
        impl Bits for $ty {
            fn from_raw(bits: u64) -> Self { $from(bits) }
            fn raw(self) -> u64 { $raw(self) }
        }
    )*};
    ($($int:ty)*) => { bits! { $($int: |bits| bits as $int, |value| value as u64;)* } };
}

bits! {
    bool: |bits| bits != 0, u64::from;
    f32: |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits().into();
    f64: f64::from_bits, f64::to_bits;
}
bits!(i8 u8 i16 u16 i32 u32 i64 u64);

macro_rules! case {
    ($text:expr, |$a:ident: $left:ty| -> $result:ty, $rust:expr) => {
        Case { right: None, ..case!($text, |$a: $left, _b: $left| -> $result, $rust) }
    };
    ($text:expr, |$a:ident: $left:ty, $b:ident: $right:ty| -> $result:ty, $rust:expr) => {
        Case {
            text: $text,
            left: stringify!($left),
            right: Some(stringify!($right)),
            result: stringify!($result),
            rust: |a, b| {
                let ($a, $b) = (<$left>::from_raw(a), <$right>::from_raw(b));
                $rust
            },
        }
    };
}

macro_rules! operators {
    ($t:ty) => {
        [
            case!("a + b", |a: $t, b: $t| -> $t, checked(a.checked_add(b), IntegerOverflow, a.wrapping_add(b))),
            case!("a - b", |a: $t, b: $t| -> $t, checked(a.checked_sub(b), IntegerOverflow, a.wrapping_sub(b))),
            case!("a * b", |a: $t, b: $t| -> $t, checked(a.checked_mul(b), IntegerOverflow, a.wrapping_mul(b))),
            case!("a +% b", |a: $t, b: $t| -> $t, always(a.wrapping_add(b))),
            case!("a -% b", |a: $t, b: $t| -> $t, always(a.wrapping_sub(b))),
            case!("a *% b", |a: $t, b: $t| -> $t, always(a.wrapping_mul(b))),
            case!("a +| b", |a: $t, b: $t| -> $t, always(a.saturating_add(b))),
            case!("a -| b", |a: $t, b: $t| -> $t, always(a.saturating_sub(b))),
            case!("a *| b", |a: $t, b: $t| -> $t, always(a.saturating_mul(b))),
            case!("a / b", |a: $t, b: $t| -> $t, trapping(a.checked_div(b), if b == 0 { DivisionByZero } else { IntegerOverflow })),
            case!("a % b", |a: $t, b: $t| -> $t, trapping((b != 0).then(|| a.wrapping_rem(b)), DivisionByZero)),
            case!("a << b", |a: $t, b: $t| -> $t, checked(count(b).and_then(|n| a.checked_shl(n)), ShiftOutOfRange, a.wrapping_shl(b as u32))),
            case!("a >> b", |a: $t, b: $t| -> $t, checked(count(b).and_then(|n| a.checked_shr(n)), ShiftOutOfRange, a.wrapping_shr(b as u32))),
            case!("a & b", |a: $t, b: $t| -> $t, always(a & b)),
            case!("a | b", |a: $t, b: $t| -> $t, always(a | b)),
            case!("a ^ b", |a: $t, b: $t| -> $t, always(a ^ b)),
            case!("@min(a, b)", |a: $t, b: $t| -> $t, always(a.min(b))),
            case!("@max(a, b)", |a: $t, b: $t| -> $t, always(a.max(b))),
            case!("@rotl(a, b)", |a: $t, b: $t| -> $t, always(a.rotate_left(b as u32))),
            case!("@rotr(a, b)", |a: $t, b: $t| -> $t, always(a.rotate_right(b as u32))),
            case!("@add_overflow(a, b).1", |a: $t, b: $t| -> bool, always(a.overflowing_add(b).1)),
            case!("@sub_overflow(a, b).1", |a: $t, b: $t| -> bool, always(a.overflowing_sub(b).1)),
            case!("@mul_overflow(a, b).1", |a: $t, b: $t| -> bool, always(a.overflowing_mul(b).1)),
            case!("~a", |a: $t| -> $t, always(!a)),
            case!("@clz(a)", |a: $t| -> $t, always(a.leading_zeros())),
            case!("@ctz(a)", |a: $t| -> $t, always(a.trailing_zeros())),
            case!("@popcnt(a)", |a: $t| -> $t, always(a.count_ones())),
            case!("a as f32", |a: $t| -> f32, always(a as f32)),
            case!("a as f64", |a: $t| -> f64, always(a as f64)),
        ]
    };
}

macro_rules! signed_operators {
    ($t:ty) => {
        [
            case!("-a", |a: $t| -> $t, checked(a.checked_neg(), IntegerOverflow, a.wrapping_neg())),
            case!("@abs(a)", |a: $t| -> $t, checked(a.checked_abs(), IntegerOverflow, a.wrapping_abs())),
        ]
    };
}

macro_rules! conversions {
    ($from:ty => $($to:ty)*) => {
        [$(
            case!(concat!("a as ", stringify!($to)), |a: $from| -> $to, checked(fit::<$to>(a), CastOutOfRange, a as $to)),
            case!(concat!("a as% ", stringify!($to)), |a: $from| -> $to, always(a as $to)),
            case!(concat!("a as| ", stringify!($to)), |a: $from| -> $to, always(fit::<$to>(a).unwrap_or(if a > 0 { <$to>::MAX } else { <$to>::MIN }))),
            case!("a < b", |a: $from, b: $to| -> bool, always(i128::from(a) < i128::from(b))),
            case!("a == b", |a: $from, b: $to| -> bool, always(i128::from(a) == i128::from(b))),
        )*]
    };
}

macro_rules! truncations {
    ($from:ty => $($to:ty)*) => {
        [$(
            case!(concat!("a as ", stringify!($to)), |a: $from| -> $to, checked(fit::<$to>(a as i128).filter(|_| !a.is_nan()), CastOutOfRange, a as $to)),
            case!(concat!("a as| ", stringify!($to)), |a: $from| -> $to, always(a as $to)),
        )*]
    };
}

fn fit<T: TryFrom<i128>>(value: impl Into<i128>) -> Option<T> {
    T::try_from(value.into()).ok()
}

fn count(value: impl Into<i128>) -> Option<u32> {
    fit(value)
}

/// The cases whose left operand has this type.
pub fn of_type(name: &str) -> Vec<Case> {
    macro_rules! integer {
        ($t:ty $(, $more:expr)?) => {
            operators!($t).into_iter().chain(conversions!($t => i8 u8 i16 u16 i32 u32 i64 u64))$(.chain($more))?.collect()
        };
    }
    match name {
        "i8" => integer!(i8, signed_operators!(i8)),
        "i16" => integer!(i16, signed_operators!(i16)),
        "i32" => integer!(i32, signed_operators!(i32)),
        "i64" => integer!(i64, signed_operators!(i64)),
        "u8" => integer!(u8),
        "u16" => integer!(u16),
        "u32" => integer!(u32),
        "u64" => integer!(u64),
        "f32" => truncations!(f32 => i8 u8 i16 u16 i32 u32 i64 u64).into(),
        _ => truncations!(f64 => i8 u8 i16 u16 i32 u32 i64 u64).into(),
    }
}
