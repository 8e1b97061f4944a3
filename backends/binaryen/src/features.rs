//! The MIR's feature set in Binaryen's terms and in the validator's.

use reed_binaryen_sys as bn;
use reed_mir::{Feature, Features};
use wasmparser::WasmFeatures;

/// A feature's bit in `BinaryenFeatures`, and in the validator's set. Binaryen counts typed function references as GC.
fn bits(feature: Feature) -> (bn::BinaryenFeatures, WasmFeatures) {
    match feature {
        Feature::Threads => (1 << 0, WasmFeatures::THREADS),
        Feature::Core => (1 << 1, WasmFeatures::WASM1),
        Feature::SaturatingFloatToInt => (1 << 2, WasmFeatures::SATURATING_FLOAT_TO_INT),
        Feature::Simd => (1 << 3, WasmFeatures::SIMD),
        Feature::BulkMemory => (1 << 4, WasmFeatures::BULK_MEMORY),
        Feature::SignExtension => (1 << 5, WasmFeatures::SIGN_EXTENSION),
        Feature::Exceptions => (1 << 6, WasmFeatures::EXCEPTIONS),
        Feature::TailCall => (1 << 7, WasmFeatures::TAIL_CALL),
        Feature::ReferenceTypes => (1 << 8, WasmFeatures::REFERENCE_TYPES),
        Feature::MultiValue => (1 << 9, WasmFeatures::MULTI_VALUE),
        Feature::FunctionReferences => (0, WasmFeatures::FUNCTION_REFERENCES),
        Feature::Gc => (1 << 10, WasmFeatures::GC),
        Feature::Memory64 => (1 << 11, WasmFeatures::MEMORY64),
        Feature::RelaxedSimd => (1 << 12, WasmFeatures::RELAXED_SIMD),
        Feature::ExtendedConst => (1 << 13, WasmFeatures::EXTENDED_CONST),
        Feature::MultiMemory => (1 << 15, WasmFeatures::MULTI_MEMORY),
    }
}

fn enabled(features: Features) -> impl Iterator<Item = (bn::BinaryenFeatures, WasmFeatures)> {
    Feature::OPTIONAL.iter().copied().filter(move |&feature| features.has(feature)).chain([Feature::Core]).map(bits)
}

/// The set for `BinaryenModuleSetFeatures`.
pub fn binaryen_features(features: Features) -> bn::BinaryenFeatures {
    enabled(features).fold(0, |all, (bit, _)| all | bit)
}

/// Checks that `wasm` is valid and uses only `features`.
pub(crate) fn validate(wasm: &[u8], features: Features) -> Result<(), String> {
    let features = enabled(features).fold(WasmFeatures::GC_TYPES, |all, (_, bit)| all | bit);
    wasmparser::Validator::new_with_features(features).validate_all(wasm).map(drop).map_err(|error| error.to_string())
}

/// Whether a valid module uses `feature`, or one that is built on it.
pub(crate) fn uses(wasm: &[u8], feature: Feature) -> bool {
    validate(wasm, Features::default().without(feature)).is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[allow(unsafe_code, reason = "the expected bits come from Binaryen's C API")]
    fn bits_are_binaryens() {
        let expected: [(Feature, unsafe extern "C" fn() -> u32); 15] = [
            (Feature::Threads, bn::BinaryenFeatureAtomics),
            (Feature::Core, bn::BinaryenFeatureMutableGlobals),
            (Feature::SaturatingFloatToInt, bn::BinaryenFeatureNontrappingFPToInt),
            (Feature::Simd, bn::BinaryenFeatureSIMD128),
            (Feature::BulkMemory, bn::BinaryenFeatureBulkMemory),
            (Feature::SignExtension, bn::BinaryenFeatureSignExt),
            (Feature::Exceptions, bn::BinaryenFeatureExceptionHandling),
            (Feature::TailCall, bn::BinaryenFeatureTailCall),
            (Feature::ReferenceTypes, bn::BinaryenFeatureReferenceTypes),
            (Feature::MultiValue, bn::BinaryenFeatureMultivalue),
            (Feature::Gc, bn::BinaryenFeatureGC),
            (Feature::Memory64, bn::BinaryenFeatureMemory64),
            (Feature::RelaxedSimd, bn::BinaryenFeatureRelaxedSIMD),
            (Feature::ExtendedConst, bn::BinaryenFeatureExtendedConst),
            (Feature::MultiMemory, bn::BinaryenFeatureMultiMemory),
        ];
        for (feature, bit) in expected {
            // SAFETY: each function returns a constant.
            assert_eq!(bits(feature).0, unsafe { bit() }, "{feature:?}");
        }
        assert_eq!(binaryen_features(Features::default()), bn::catalog_features());
    }
}
