//! Which collision filters are in use, so that a search can pass over the bodies that it would only reject.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::body::Filter;

/// With more kinds than this, going through them costs a search more than it is likely to save.
const MAX_KINDS: usize = 32;

/// How many bodies have each layer and mask.
#[derive(Default)]
pub(super) struct Census(BTreeMap<[u32; 2], u32>);

impl Census {
    pub fn add(&mut self, Filter { layer, mask }: Filter) {
        *self.0.entry([layer, mask]).or_default() += 1;
    }

    pub fn remove(&mut self, Filter { layer, mask }: Filter) {
        if let Entry::Occupied(mut count) = self.0.entry([layer, mask]) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    /// A mask that finds all who scan `own` or are scanned by it. There is none if one of them is on no layer.
    #[inline]
    pub fn mask_for(&self, own: Filter) -> Option<u32> {
        if self.0.len() > MAX_KINDS {
            return None;
        }
        let kinds = self.0.keys().map(|&[layer, mask]| Filter { layer, mask });
        let mut met = kinds.filter(|&other| own.scans(other) || other.scans(own));
        met.try_fold(0, |layers, other| (other.layer != 0).then_some(layers | other.layer))
    }
}
