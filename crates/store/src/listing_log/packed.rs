//! Ids in a few bytes each.

use reknock_core::Id;
use serde::{Deserialize, Serialize};

use crate::record::{fields, pack};

/// Ascending ids, each stored as its distance from the one before.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PackedIds(Vec<u8>);

fields!(Blob, PackedIds => |this| this.0[..].into(), |stored| {
    let is_whole = postcard::from_bytes::<Vec<u64>>(&stored).is_ok();
    is_whole.then(|| PackedIds(stored.into_owned()))
});

impl PackedIds {
    pub fn of(ids: &[Id]) -> PackedIds {
        let mut before = 0;
        let mut distances = Vec::with_capacity(ids.len());
        for id in ids {
            distances.push(id.0.wrapping_sub(before).cast_unsigned());
            before = id.0;
        }
        PackedIds(pack(&distances))
    }

    pub fn unpack(bytes: &[u8]) -> Vec<Id> {
        let distances: Vec<u64> = postcard::from_bytes(bytes).unwrap_or_default();
        let mut id = 0i64;
        let mut ids = Vec::with_capacity(distances.len());
        for distance in distances {
            id = id.wrapping_add_unsigned(distance);
            ids.push(Id(id));
        }
        ids
    }

    pub fn ids(&self) -> Vec<Id> {
        PackedIds::unpack(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use reknock_testkit::fuzz::cases;

    use super::*;

    #[test]
    fn ids_come_back_whole_or_not_at_all() {
        for mut rng in cases() {
            let count = rng.usize(1..40);
            let mut ids = Vec::from_iter((0..count).map(|_| Id(rng.i64(..) >> rng.u32(..64))));
            ids.sort_unstable();
            let PackedIds(mut bytes) = PackedIds::of(&ids);
            assert_eq!(PackedIds::unpack(&bytes), ids);
            assert_eq!(PackedIds::unpack(&bytes[..rng.usize(..bytes.len())]), []);
            rng.fill(&mut bytes);
            assert!(PackedIds::unpack(&bytes).len() < bytes.len());
        }
    }
}
