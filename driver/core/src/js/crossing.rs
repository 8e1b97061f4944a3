//! How a value of each Reed type looks in JavaScript.

use std::collections::BTreeSet;

use reed_mir::IntType;
use reed_sema::Shape;
use serde::Serialize;
use wasmparser::{CompositeInnerType, SubType, ValType};

/// The form of a value in JavaScript. `runtime/types.d.ts` has the same type.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Crossing {
    Int {
        bits: u32,
        signed: bool,
    },
    Float,
    Bool,
    /// The members' values are in decimal, since JSON has no 64-bit integers.
    Enum {
        bits: u32,
        members: Vec<(String, String)>,
    },
    Tuple {
        items: Vec<Crossing>,
    },
    Record {
        fields: Vec<(String, Crossing)>,
    },
    /// A slice, as a typed array over the module's memory.
    View {
        class: &'static str,
    },
    /// `array` is the index of a GC array type, here and below.
    Text {
        array: u32,
    },
    Numbers {
        array: u32,
        class: &'static str,
        mutable: bool,
    },
    List {
        array: u32,
        item: Box<Crossing>,
        mutable: bool,
    },
    Nullable {
        item: Box<Crossing>,
    },
    Reference,
    /// Engines let no `v128` cross.
    Vector,
}

/// Works out crossings, and collects the array types that they need.
pub(super) struct Crossings<'a> {
    pub types: &'a [SubType],
    /// Whether JavaScript can reach the memory that slices point into.
    pub has_memory: bool,
    pub arrays: BTreeSet<u32>,
}

impl Crossing {
    pub const ADDRESS: Crossing = Crossing::Int { bits: 32, signed: false };

    /// For a module that was not compiled from Reed.
    pub fn plain(ty: ValType) -> Crossing {
        match ty {
            ValType::I32 => Crossing::Int { bits: 32, signed: true },
            ValType::I64 => Crossing::Int { bits: 64, signed: true },
            ValType::F32 | ValType::F64 => Crossing::Float,
            ValType::V128 => Crossing::Vector,
            ValType::Ref(ty) => Crossing::Reference.or_null(ty.is_nullable()),
        }
    }

    fn or_null(self, nullable: bool) -> Crossing {
        if nullable { Crossing::Nullable { item: Box::new(self) } } else { self }
    }
}

impl Crossings<'_> {
    /// The crossing of `shape`, whose WebAssembly types are the next of `values`.
    pub fn of(&mut self, shape: &Shape, values: &mut dyn Iterator<Item = ValType>) -> Crossing {
        let first = match shape {
            Shape::Tuple(_) | Shape::Record(_) | Shape::FixedArray { .. } => None,
            _ => values.next(),
        };
        match shape {
            Shape::Int(ty) => Crossing::Int { bits: ty.bits(), signed: ty.is_signed() },
            Shape::Bool => Crossing::Bool,
            Shape::F32 | Shape::F64 => Crossing::Float,
            Shape::V128 => Crossing::Vector,
            Shape::Pointer | Shape::Indirect { .. } => Crossing::ADDRESS,
            Shape::Reference { nullable } => Crossing::Reference.or_null(*nullable),
            Shape::Enum { repr, members } => Crossing::Enum {
                bits: repr.bits(),
                members: members.iter().map(|(name, value)| (name.clone(), value.to_string())).collect(),
            },
            Shape::Tuple(items) => {
                Crossing::Tuple { items: items.iter().map(|item| self.of(&item.shape, values)).collect() }
            }
            Shape::FixedArray { element, len } => {
                Crossing::Tuple { items: (0..*len).map(|_| self.of(&element.shape, values)).collect() }
            }
            Shape::Record(fields) => Crossing::Record {
                fields: fields.iter().map(|field| (field.name.clone(), self.of(&field.ty.shape, values))).collect(),
            },
            Shape::Slice { element, .. } => {
                values.next();
                match typed_array(&element.shape).filter(|_| self.has_memory) {
                    Some(class) => Crossing::View { class },
                    None => Crossing::Record {
                        fields: ["address", "length"].map(|name| (name.to_owned(), Crossing::ADDRESS)).into(),
                    },
                }
            }
            Shape::Array { element, mutable, nullable } => {
                self.array(&element.shape, *mutable, first).unwrap_or(Crossing::Reference).or_null(*nullable)
            }
        }
    }

    /// `None` for an array that stays opaque.
    fn array(&mut self, element: &Shape, mutable: bool, ty: Option<ValType>) -> Option<Crossing> {
        let array = ty?.as_reference_type()?.type_index()?.as_module_index()?;
        let CompositeInnerType::Array(ty) = &self.types.get(array as usize)?.composite_type.inner else { return None };
        let stored = ty.0.element_type.unpack();
        if stored == ValType::V128 || !ty.0.mutable {
            return None;
        }
        self.arrays.insert(array);
        Some(match typed_array(element) {
            _ if *element == Shape::Int(IntType::U8) && !mutable => Crossing::Text { array },
            Some(class) => Crossing::Numbers { array, class, mutable },
            None => Crossing::List { array, item: Box::new(self.of(element, &mut [stored].into_iter())), mutable },
        })
    }
}

/// The class of typed array that holds such elements.
fn typed_array(element: &Shape) -> Option<&'static str> {
    Some(match element {
        Shape::Int(IntType::I8) => "Int8Array",
        Shape::Int(IntType::I16) => "Int16Array",
        Shape::Int(IntType::I32) => "Int32Array",
        Shape::Int(IntType::I64) => "BigInt64Array",
        Shape::Int(IntType::U8) => "Uint8Array",
        Shape::Int(IntType::U16) => "Uint16Array",
        Shape::Int(IntType::U32) | Shape::Pointer => "Uint32Array",
        Shape::Int(IntType::U64) => "BigUint64Array",
        Shape::F32 => "Float32Array",
        Shape::F64 => "Float64Array",
        _ => return None,
    })
}
