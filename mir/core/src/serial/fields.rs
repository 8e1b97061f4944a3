//! Serde adapters for the fields of a module whose derived form is clumsy or slow.

/// A map from dense ids as a plain list.
pub(crate) mod list {
    use cranelift_entity::{EntityRef, PrimaryMap};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<K: EntityRef, V: Serialize, S: Serializer>(
        map: &PrimaryMap<K, V>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        to.collect_seq(map.values())
    }

    pub fn deserialize<'de, K: EntityRef, V: Deserialize<'de>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<PrimaryMap<K, V>, D::Error> {
        Vec::deserialize(from).map(PrimaryMap::from)
    }
}

/// Bytes as one byte string.
pub(crate) mod bytes {
    use serde::{Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
        from.deserialize_bytes(Bytes)
    }

    struct Bytes;

    impl<'de> de::Visitor<'de> for Bytes {
        type Value = Vec<u8>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a byte string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
            Ok(bytes.to_vec())
        }

        /// JSON has only lists.
        fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Vec<u8>, A::Error> {
            de::Deserialize::deserialize(de::value::SeqAccessDeserializer::new(list))
        }
    }
}

/// A body as its columns in a binary format, and [spelled out](super::spelled) in one that people read.
pub(crate) mod body {
    use crate::Body;
    use crate::serial::spelled::SpelledBody;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn serialize<S: Serializer>(body: &Option<Body>, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { body.as_ref().map(SpelledBody::new).serialize(to) } else { body.serialize(to) }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Body>, D::Error> {
        if !from.is_human_readable() {
            return Option::deserialize(from);
        }
        Option::deserialize(from)?.map(SpelledBody::into_body).transpose().map_err(de::Error::custom)
    }
}
