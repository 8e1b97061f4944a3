//! WebAssembly features that a module can do without.

use serde::{Deserialize, Serialize};
use wasmparser::WasmFeatures;

macro_rules! features {
    ($($variant:ident $name:literal,)*) => {
        /// A part of WebAssembly that an engine may lack.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Feature {
            /// WebAssembly 1.0, which cannot be disabled.
            Core,
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Feature {
            /// Every feature that can be disabled.
            pub const OPTIONAL: &[Feature] = &[$(Feature::$variant),*];

            /// The name on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    Feature::Core => "core",
                    $(Feature::$variant => $name,)*
                }
            }
        }
    };
}

features! {
    BulkMemory "bulk-memory",
    Exceptions "exceptions",
    ExtendedConst "extended-const",
    FunctionReferences "function-references",
    Gc "gc",
    Memory64 "memory64",
    MultiMemory "multi-memory",
    MultiValue "multi-value",
    ReferenceTypes "reference-types",
    RelaxedSimd "relaxed-simd",
    SaturatingFloatToInt "saturating-float-to-int",
    SignExtension "sign-extension",
    Simd "simd",
    TailCall "tail-call",
    Threads "threads",
}

impl Feature {
    /// The optional feature of this name.
    pub fn from_name(name: &str) -> Option<Feature> {
        Self::OPTIONAL.iter().copied().find(|feature| feature.name() == name)
    }
}

/// The features that the output may use. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Features {
    disabled: u32,
}

impl Features {
    /// Whether `feature` may be used.
    #[inline]
    pub fn has(self, feature: Feature) -> bool {
        self.disabled & (1 << feature as u32) == 0
    }

    /// This set less `feature` and the features that are built on it.
    #[must_use]
    pub fn without(self, feature: Feature) -> Features {
        let dependents: &[Feature] = match feature {
            Feature::Core => return self,
            Feature::Simd => &[Feature::RelaxedSimd],
            Feature::ReferenceTypes => &[Feature::FunctionReferences, Feature::Exceptions],
            Feature::FunctionReferences => &[Feature::Gc],
            _ => &[],
        };
        let rest = Features { disabled: self.disabled | 1 << feature as u32 };
        dependents.iter().fold(rest, |rest, &dependent| rest.without(dependent))
    }
}

impl Features {
    /// The same set for `wasmparser`'s validator.
    pub fn for_validator(self) -> WasmFeatures {
        let disabled = Feature::OPTIONAL.iter().filter(|&&feature| !self.has(feature));
        disabled.fold(WasmFeatures::WASM3, |allowed, &feature| allowed - flags(feature))
    }
}

fn flags(feature: Feature) -> WasmFeatures {
    match feature {
        Feature::Core => WasmFeatures::empty(),
        Feature::BulkMemory => WasmFeatures::BULK_MEMORY,
        Feature::Exceptions => WasmFeatures::EXCEPTIONS,
        Feature::ExtendedConst => WasmFeatures::EXTENDED_CONST,
        Feature::FunctionReferences => WasmFeatures::FUNCTION_REFERENCES,
        Feature::Gc => WasmFeatures::GC,
        Feature::Memory64 => WasmFeatures::MEMORY64,
        Feature::MultiMemory => WasmFeatures::MULTI_MEMORY,
        Feature::MultiValue => WasmFeatures::MULTI_VALUE,
        Feature::ReferenceTypes => WasmFeatures::REFERENCE_TYPES,
        Feature::RelaxedSimd => WasmFeatures::RELAXED_SIMD,
        Feature::SaturatingFloatToInt => WasmFeatures::SATURATING_FLOAT_TO_INT,
        Feature::SignExtension => WasmFeatures::SIGN_EXTENSION,
        Feature::Simd => WasmFeatures::SIMD,
        Feature::TailCall => WasmFeatures::TAIL_CALL,
        Feature::Threads => WasmFeatures::THREADS,
    }
}
