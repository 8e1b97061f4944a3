//! Arguments and results as Reed spells them.

use reed_mir::IntType;
use reed_mir::spelling::{Spelling, parse_digits, parse_integer};
use wasmtime::{AnyRef, ArrayRef, ArrayRefPre, ArrayType, HeapType, I31, Rooted, StorageType, Val, ValType};

type Store<'a> = wasmtime::StoreContextMut<'a, crate::State>;

/// The most objects shown of one result, which may be a graph with cycles.
const MAX_OBJECTS: u32 = 100_000;
/// The deepest nesting of objects that is shown.
const MAX_DEPTH: u32 = 8;

/// The value that `text` spells, or what was expected instead.
pub(crate) fn parse(store: &mut Store<'_>, text: &str, ty: &ValType, spelling: &Spelling) -> Result<Val, String> {
    let float = || text.replace('_', "");
    match ty {
        ValType::I32 => Ok(Val::I32(parse_scalar(text, IntType::I32, spelling)? as i32)),
        ValType::I64 => Ok(Val::I64(parse_scalar(text, IntType::I64, spelling)? as i64)),
        ValType::F32 => float().parse::<f32>().map(Val::from).map_err(|_| "an `f32`".into()),
        ValType::F64 => float().parse::<f64>().map(Val::from).map_err(|_| "an `f64`".into()),
        ValType::V128 => parse_digits(text).map(Val::from).ok_or_else(|| "a `v128`, as one unsigned number".into()),
        ValType::Ref(ty) if ty.is_nullable() && text == "null" => Ok(Val::null_ref(ty.heap_type())),
        ValType::Ref(ty) => match ty.heap_type() {
            HeapType::ConcreteArray(array) => parse_array(store, text, array, spelling),
            HeapType::I31 | HeapType::Eq | HeapType::Any => {
                let value = parse_integer(text).and_then(|value| I31::new_i32(value.try_into().ok()?));
                Ok(AnyRef::from_i31(store, value.ok_or("a signed integer of 31 bits")?).into())
            }
            _ if ty.is_nullable() => Err("`null`, the one such reference that has a spelling".into()),
            _ => Err("a reference, which has no spelling".into()),
        },
    }
}

/// A number, `bool` or enum member. `plain` is its type if `spelling` gives none.
fn parse_scalar(text: &str, plain: IntType, spelling: &Spelling) -> Result<i128, String> {
    let ty = match spelling {
        Spelling::Bool => return text.parse::<bool>().map(i128::from).map_err(|_| "`true` or `false`".into()),
        Spelling::Enum(_, members) => {
            let name = text.rsplit('.').next().unwrap_or(text);
            let found = members.iter().find(|member| member.0 == name || Some(member.1) == parse_integer(text));
            let names = || members.iter().map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", ");
            return found.map(|&(_, value)| value).ok_or_else(|| format!("one of {}", names()));
        }
        Spelling::Int(ty) => *ty,
        Spelling::Plain | Spelling::Text => plain,
    };
    let expected = || format!("an integer from {} to {} (`{}`)", ty.min_value(), ty.max_value(), ty.name());
    parse_integer(text).filter(|&value| ty.fits(value)).ok_or_else(expected)
}

fn parse_array(store: &mut Store<'_>, text: &str, ty: &ArrayType, spelling: &Spelling) -> Result<Val, String> {
    let allocator = ArrayRefPre::new(&mut *store, ty.clone());
    let element = ty.element_type();
    let array = if *spelling == Spelling::Text && element.is_i8() {
        ArrayRef::new_from_i8_slice(store, &allocator, text.as_bytes())
    } else {
        let list =
            text.strip_prefix('[').and_then(|list| list.strip_suffix(']')).ok_or("an array, such as `[1, 2]`")?;
        let items = list_items(list).map(|item| match &element {
            StorageType::I8 => Ok(Val::I32(parse_scalar(item, IntType::I8, spelling)? as i32)),
            StorageType::I16 => Ok(Val::I32(parse_scalar(item, IntType::I16, spelling)? as i32)),
            StorageType::ValType(ty) => parse(store, item, ty, spelling),
        });
        let items: Result<Vec<Val>, String> = items.collect();
        let items = items.map_err(|expected| format!("an array, of which each element is {expected}"))?;
        ArrayRef::new_fixed(store, &allocator, &items)
    };
    array.map(Val::from).map_err(|error| format!("an array that fits in memory ({error})"))
}

/// The items of a list, whose own items may be lists.
pub fn list_items(list: &str) -> impl Iterator<Item = &str> {
    let list = list.trim();
    let mut depth = 0;
    let separates = move |c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    };
    list.split_terminator(separates).map(str::trim)
}

/// A value as text.
pub(crate) fn format(store: &mut Store<'_>, value: &Val, spelling: &Spelling) -> String {
    Printer { store, objects: 0 }.value(value, IntType::I32, spelling, 0)
}

struct Printer<'a, 'b> {
    store: &'a mut Store<'b>,
    objects: u32,
}

impl Printer<'_, '_> {
    /// `packed` is how an `i32` is read if `spelling` does not say.
    fn value(&mut self, value: &Val, packed: IntType, spelling: &Spelling, depth: u32) -> String {
        match value {
            Val::I32(value) => format_scalar((*value).into(), packed, spelling),
            Val::I64(value) => format_scalar((*value).into(), IntType::I64, spelling),
            Val::F32(bits) => format!("{:?}", f32::from_bits(*bits)),
            Val::F64(bits) => format!("{:?}", f64::from_bits(*bits)),
            Val::V128(bits) => format!("{:#034x}", bits.as_u128()),
            Val::AnyRef(Some(object)) => self.object(*object, spelling, depth).unwrap_or_else(|_| "&any".into()),
            Val::FuncRef(Some(_)) => "&func".into(),
            Val::ExternRef(Some(_)) => "&extern".into(),
            Val::ExnRef(Some(_)) => "&exn".into(),
            _ => "null".into(),
        }
    }

    fn object(&mut self, object: Rooted<AnyRef>, spelling: &Spelling, depth: u32) -> wasmtime::Result<String> {
        if let Some(small) = object.as_i31(&*self.store)? {
            return Ok(small.get_i32().to_string());
        }
        self.objects += 1;
        if depth == MAX_DEPTH || self.objects > MAX_OBJECTS {
            return Ok("...".into());
        }
        if let Some(array) = object.as_array(&*self.store)? {
            let element = array.ty(&*self.store)?.element_type();
            if *spelling == Spelling::Text && element.is_i8() {
                let mut bytes = vec![0; array.len(&*self.store)? as usize];
                array.copy_to_i8_slice(&mut *self.store, &mut bytes)?;
                let text = String::from_utf8_lossy(&bytes);
                return Ok(if depth == 0 { text.into_owned() } else { format!("{text:?}") });
            }
            let items: Vec<Val> = array.elems(&mut *self.store)?.collect();
            let items = items.iter().map(|item| self.value(item, packed(&element), spelling, depth + 1));
            return Ok(format!("[{}]", items.collect::<Vec<_>>().join(", ")));
        }
        let Some(object) = object.as_struct(&*self.store)? else { return Ok("&any".into()) };
        let (ty, values) = (object.ty(&*self.store)?, object.fields(&mut *self.store)?.collect::<Vec<_>>());
        let fields = ty.fields().zip(values);
        let fields =
            fields.map(|(field, value)| self.value(&value, packed(field.element_type()), &Spelling::Plain, depth + 1));
        Ok(format!("{{{}}}", fields.collect::<Vec<_>>().join(", ")))
    }
}

fn packed(storage: &StorageType) -> IntType {
    match storage {
        StorageType::I8 => IntType::I8,
        StorageType::I16 => IntType::I16,
        StorageType::ValType(_) => IntType::I32,
    }
}

/// A narrow integer outside an array or struct is shown as it came, so that one out of range is seen.
fn format_scalar(bits: i128, storage: IntType, spelling: &Spelling) -> String {
    let read = |ty: IntType| if storage.bits() < 32 { ty.wrap(bits) } else { ty.carrier().wrap(bits) };
    match spelling {
        Spelling::Bool if matches!(bits, 0 | 1) => (bits == 1).to_string(),
        Spelling::Int(ty) => read(*ty).to_string(),
        Spelling::Enum(ty, members) => {
            let member = members.iter().find(|(_, value)| *value == read(*ty));
            member.map_or_else(|| read(*ty).to_string(), |(name, _)| name.clone())
        }
        _ => read(storage).to_string(),
    }
}
