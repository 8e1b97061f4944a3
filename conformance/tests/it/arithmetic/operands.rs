//! The operands to try, and how Reed writes them.

use reed_mir::IntType;

use super::cases::Case;

/// How many operands to try.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// The ends of the type and a few more, since each pair is a piece of source.
    Few,
    /// All of 8 bits; of other types those near each power of two that matters, and seeded ones.
    Many,
}

pub fn pairs(case: &Case, effort: Effort) -> Vec<(u64, u64)> {
    let Some(right) = case.right else { return values(case.left, Effort::Many).into_iter().map(|a| (a, 0)).collect() };
    let rights = values(right, effort);
    values(case.left, effort).into_iter().flat_map(|a| rights.iter().map(move |&b| (a, b))).collect()
}

fn values(ty: &str, effort: Effort) -> Vec<u64> {
    let mut rng = fastrand::Rng::with_seed(1);
    let powers = [0, 3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 62, 63, 64].map(|power| 1i128 << power);
    let Some(ty) = int_type(ty) else {
        let edges = powers.into_iter().flat_map(|power| [power as f64, -power as f64, -power as f64 - 1.0]);
        let edges: Vec<_> = edges.chain([0.0, f64::INFINITY, f64::NEG_INFINITY]).collect();
        let near = edges.into_iter().chain([f64::NAN]).flat_map(|x| match ty {
            "f32" => [(x as f32).next_down(), x as f32, (x as f32).next_up()].map(|x| x.to_bits().into()),
            _ => [x.next_down(), x, x.next_up()].map(f64::to_bits),
        });
        return near.collect();
    };
    let (least, greatest) = (ty.min_value(), ty.max_value());
    let mut seeded = |count| (0..count).map(|_| i128::from(rng.i64(..) >> rng.u32(..64))).collect::<Vec<_>>();
    let values = match effort {
        Effort::Few => [vec![least, -1, 0, 1, ty.bits().into(), greatest], seeded(1)].concat(),
        Effort::Many if ty.bits() == 8 => (least..=greatest).collect(),
        Effort::Many => {
            let near = powers.into_iter().chain([greatest.isqrt()]).flat_map(|x| [x - 1, x, x + 1, -x, -x - 1]);
            near.chain(seeded(40)).collect()
        }
    };
    let mut values: Vec<_> = values.into_iter().map(|value| ty.wrap(value) as u64).collect();
    values.sort_unstable();
    values.dedup();
    values
}

pub fn int_type(name: &str) -> Option<IntType> {
    IntType::ALL.iter().copied().find(|ty| ty.name() == name)
}

/// A value as a compile-time expression.
pub fn literal(ty: &str, bits: u64) -> String {
    let float = match int_type(ty) {
        Some(ty) => return ty.wrap(bits.into()).to_string(),
        None if ty == "f32" => f32::from_bits(bits as u32).into(),
        None => f64::from_bits(bits),
    };
    match float {
        _ if float.is_nan() => "0.0 / 0.0".to_owned(),
        _ if float.is_infinite() => format!("{:?} / 0.0", float.signum()),
        _ => format!("{float:?}"),
    }
}

/// The value of type `ty` whose bits are in the `u64` expression `bits`.
pub fn from_bits(ty: &str, bits: &str) -> String {
    match ty {
        "f32" => format!("@bitcast::<f32>({bits} as% u32)"),
        "f64" => format!("@bitcast::<f64>({bits})"),
        _ => format!("{bits} as% {ty}"),
    }
}

/// The bits of a case's result, as a `u64` expression.
pub fn result_bits(case: &Case) -> String {
    match case.result {
        "f32" => format!("@bitcast::<u32>({}) as u64", case.text),
        "f64" => format!("@bitcast::<u64>({})", case.text),
        "bool" => format!("({}) as u64", case.text),
        _ => format!("({}) as% u64", case.text),
    }
}
