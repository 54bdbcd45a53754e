//! A map and a set that keep their entries in order, in a plain list.
//!
//! Use them in place of the standard B-trees and hash tables, which add up to 10 KB to the core for each type of entry.
//! Inserting moves the later entries, so build a large one in order, or with `collect`.

mod map;
mod set;

pub use self::map::SortedMap;
pub use self::set::SortedSet;

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::{SortedMap, SortedSet};
    use crate::base::json;

    #[test]
    fn the_map_acts_as_the_standard_one_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let pairs: Vec<(u32, u32)> = (0..60).map(|value| (random.u32(..40), value)).collect();
        let mut ours: SortedMap<u32, u32> = pairs.iter().copied().collect();
        let mut standard: BTreeMap<u32, u32> = pairs.into_iter().collect();
        for value in 0..2000 {
            assert!(ours.iter().eq(&standard));
            let key = random.u32(..40);
            match random.u8(..4) {
                0 => assert_eq!(ours.insert(key, value), standard.insert(key, value)),
                1 => assert_eq!(ours.remove(&key), standard.remove(&key)),
                2 => assert_eq!(ours.get(&key), standard.get(&key)),
                _ => assert_eq!(ours.entry(key).or_insert(value), standard.entry(key).or_insert(value)),
            }
        }
        assert_eq!(json::to_json(&ours), json::to_json(&standard));
        assert_eq!(json::from_text::<SortedMap<u32, u32>>(json::to_json(&standard)).unwrap(), ours);
    }

    #[test]
    fn the_set_acts_as_the_standard_one_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut ours: SortedSet<u32> = json::from_text("[9, 3, 9, 1]").unwrap();
        let mut standard = BTreeSet::from([1, 3, 9]);
        for _ in 0..2000 {
            assert!(ours.iter().eq(&standard));
            let item = random.u32(..40);
            match random.u8(..3) {
                0 => assert_eq!(ours.insert(item), standard.insert(item)),
                1 => assert_eq!(ours.remove(&item), standard.remove(&item)),
                _ => assert_eq!(ours.contains(&item), standard.contains(&item)),
            }
        }
        assert_eq!(json::to_json(&ours), json::to_json(&standard));
    }
}
