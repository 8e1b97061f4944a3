//! What `--check` prints.

use reedc_core::sema::{NoCode, Shape};

use crate::{Constant, Unit};

pub(crate) fn describe(unit: &Unit) -> String {
    let exports = unit.exports().iter().map(|export| format!("{:?}: {}", export.name, export.signature));
    let functions = unit.functions().iter().map(|function| {
        let remark = match (&function.signature, function.inline) {
            (Err(NoCode::Imported), _) => " (imported: no call builder)",
            (Err(NoCode::Generic), _) => " (generic: no call builder)",
            (Ok(_), true) => " (@inline)",
            (Ok(_), false) => "",
        };
        format!("{}: {}{remark}", function.name, function.spelling)
    });
    let values = unit.comptime_values().iter().map(|value| {
        let path: Vec<&str> =
            value.module.iter().chain(&value.enum_name).chain([&value.name]).map(|name| &**name).collect();
        let remark = if value.is_param { " (param)" } else { "" };
        format!("{}: {} = {}{remark}", path.join("."), value.ty.spelling, spell(&value.value, &value.ty.shape))
    });
    [section("exports", exports), section("pub functions", functions), section("compile-time values", values)].concat()
}

fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.map(|line| format!("  {line}\n")).collect();
    if lines.is_empty() { format!("{title}: none\n") } else { format!("{title}:\n{lines}") }
}

fn spell(value: &Constant, shape: &Shape) -> String {
    match value {
        Constant::Int(value) => value.to_string(),
        &Constant::Float(value) if *shape == Shape::F32 => format!("{:?}", value as f32),
        &Constant::Float(value) => format!("{value:?}"),
        Constant::Bool(value) => value.to_string(),
        Constant::Bytes(bytes) => {
            str::from_utf8(bytes).map_or_else(|_| format!("\"{}\"", bytes.escape_ascii()), |text| format!("{text:?}"))
        }
        Constant::List(parts) => {
            let part_shape = |index: usize| match shape {
                Shape::Tuple(parts) => &parts[index].shape,
                Shape::Record(fields) => &fields[index].ty.shape,
                Shape::FixedArray { element, .. } => &element.shape,
                _ => shape,
            };
            let parts: Vec<_> = parts.iter().enumerate().map(|(index, part)| spell(part, part_shape(index))).collect();
            if let Shape::FixedArray { .. } = shape {
                format!("[{}]", parts.join(", "))
            } else {
                format!("({})", parts.join(", "))
            }
        }
        Constant::Opaque => "...".to_owned(),
    }
}
