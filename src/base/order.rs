//! Stable sorting that is compiled once.
//!
//! The standard `sort_by` adds 4 KB to the core for each place that calls it. These sort positions instead of items.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// `key` is called once for each item.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sources(self.len(), &|one, other| compare(&self[one], &self[other]));
        rearrange(sources, &mut |one, other| self.swap(one, other));
    }

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        let mut keys = Vec::with_capacity(self.len());
        for item in self.iter() {
            keys.push(key(item));
        }
        let sources = sources(self.len(), &|one, other| keys[one].cmp(&keys[other]));
        rearrange(sources, &mut |one, other| self.swap(one, other));
    }
}

/// For each place in the sorted list, where its item stands now.
#[inline(never)]
fn sources(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|one, other| compare(*one, *other));
    sources
}

/// Follows each cycle of moves, and marks a place as done by making it its own source.
#[inline(never)]
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn it_sorts_as_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let items: Vec<(u8, usize)> = (0..length).map(|place| (random.u8(..12), place)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|(key, _)| *key);

            let mut by_key = items.clone();
            by_key.order_by_key(|(key, _)| *key);
            assert_eq!(by_key, expected);

            let mut compared = items;
            compared.order_by(|one, other| one.0.cmp(&other.0));
            assert_eq!(compared, expected);
        }
    }
}
