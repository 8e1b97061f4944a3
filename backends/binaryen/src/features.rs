//! The MIR's feature set in Binaryen's terms.

use reed_binaryen_sys as bn;
use reed_mir::{Feature, Features};

/// A feature's bit in `BinaryenFeatures`. Binaryen counts typed function references as GC.
fn bit(feature: Feature) -> bn::BinaryenFeatures {
    match feature {
        Feature::Threads => 1 << 0,
        Feature::Core => 1 << 1,
        Feature::SaturatingFloatToInt => 1 << 2,
        Feature::Simd => 1 << 3,
        Feature::BulkMemory => 1 << 4,
        Feature::SignExtension => 1 << 5,
        Feature::Exceptions => 1 << 6,
        Feature::TailCall => 1 << 7,
        Feature::ReferenceTypes => 1 << 8,
        Feature::MultiValue => 1 << 9,
        Feature::FunctionReferences => 0,
        Feature::Gc => 1 << 10,
        Feature::Memory64 => 1 << 11,
        Feature::RelaxedSimd => 1 << 12,
        Feature::ExtendedConst => 1 << 13,
        Feature::MultiMemory => 1 << 15,
    }
}

/// The set for `BinaryenModuleSetFeatures`.
pub fn binaryen_features(features: Features) -> bn::BinaryenFeatures {
    let enabled = Feature::OPTIONAL.iter().copied().filter(|&feature| features.has(feature));
    enabled.fold(bit(Feature::Core), |all, feature| all | bit(feature))
}

/// Checks that `wasm` is valid and uses only `features`.
pub(crate) fn validate(wasm: &[u8], features: Features) -> Result<(), String> {
    wasmparser::Validator::new_with_features(features.for_validator())
        .validate_all(wasm)
        .map(drop)
        .map_err(|error| error.to_string())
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
        for (feature, theirs) in expected {
            // SAFETY: each function returns a constant.
            assert_eq!(bit(feature), unsafe { theirs() }, "{feature:?}");
        }
        assert_eq!(binaryen_features(Features::default()), bn::catalog_features());
    }
}
