//! Values that seldom change, with what they were in the ticks that are kept.

use std::collections::VecDeque;
use std::hash::Hash;

use impetus_base::FastMap;

pub struct Ledger<K, V> {
    current: FastMap<K, V>,
    /// Oldest first: the first tick that has the new value, and the old one.
    changes: VecDeque<(i64, K, V)>,
    /// The size at which it next looks for keys that are gone.
    limit: usize,
}

impl<K, V> Default for Ledger<K, V> {
    fn default() -> Self {
        Self { current: FastMap::default(), changes: VecDeque::new(), limit: 0 }
    }
}

impl<K: Copy + Eq + Hash, V: Clone + PartialEq> Ledger<K, V> {
    pub fn get(&self, key: K) -> Option<&V> {
        self.current.get(&key)
    }

    /// Returns whether that is news. A key's first value counts for all earlier ticks.
    pub fn record(&mut self, tick: i64, key: K, value: V) -> bool {
        let is_news = self.get(key) != Some(&value);
        if is_news && let Some(old) = self.current.insert(key, value) {
            self.changes.push_back((tick, key, old));
        }
        is_news
    }

    /// Goes back to a tick. Returns each key that has changed since, with its value then, last change first.
    pub fn rewind(&mut self, tick: i64) -> Vec<(K, V)> {
        let undone = self.changes.split_off(self.changes.partition_point(|&(since, ..)| since <= tick));
        let (mut seen, mut values) = (FastMap::default(), Vec::new());
        for (_, key, old) in undone.into_iter().filter(|&(_, key, _)| seen.insert(key, ()).is_none()) {
            self.current.insert(key, old.clone());
            values.push((key, old));
        }
        values.reverse();
        values
    }

    /// Drops what only a rewind to before `tick` would need, and now and then the keys that no longer exist.
    pub fn forget_before(&mut self, tick: i64, exists: impl Fn(K) -> bool) {
        self.changes.drain(..self.changes.partition_point(|&(since, ..)| since <= tick));
        if self.current.len() > self.limit {
            self.current.retain(|&key, _| exists(key));
            self.limit = 2 * self.current.len();
        }
    }
}
