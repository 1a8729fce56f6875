//! Sets of numbers that only ever merge.

#[derive(Default)]
pub(crate) struct UnionFind {
    /// Never higher than the member itself.
    parents: Vec<u32>,
}

impl UnionFind {
    pub fn reset(&mut self, len: usize) {
        self.parents.clear();
        self.parents.extend(0..len as u32);
    }

    /// Rem's algorithm, which stops as soon as the two paths meet, and shortens them on its way.
    #[inline]
    pub fn join(&mut self, one: u32, other: u32) {
        let parents = &mut self.parents[..];
        let mut members = [one, other];
        loop {
            let above = members.map(|member| parents[member as usize]);
            if above[0] == above[1] {
                return;
            }
            let higher = usize::from(above[1] > above[0]);
            parents[members[higher] as usize] = above[1 - higher];
            if members[higher] == above[higher] {
                return;
            }
            members[higher] = above[higher];
        }
    }

    /// Numbers the sets in the order of their lowest members, and returns the number of each member's set.
    /// Only a `reset` may follow.
    pub fn label(&mut self) -> &[u32] {
        let mut count = 0;
        for member in 0..self.parents.len() {
            let parent = self.parents[member] as usize;
            self.parents[member] = if parent == member { count } else { self.parents[parent] };
            count += u32::from(parent == member);
        }
        &self.parents
    }

    /// What `label` returned.
    pub fn labels(&self) -> &[u32] {
        &self.parents
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_agree_with_repainting() {
        const LEN: u32 = 40;
        let (mut random, mut sets) = (fastrand::Rng::with_seed(1), UnionFind::default());
        for joins in 0..60 {
            sets.reset(LEN as usize);
            let mut lowest = Vec::from_iter(0..LEN);
            for _ in 0..joins {
                let members = [random.u32(..LEN), random.u32(..LEN)];
                sets.join(members[0], members[1]);
                let [a, b] = members.map(|member| lowest[member as usize]);
                lowest.iter_mut().filter(|own| **own == a.max(b)).for_each(|own| *own = a.min(b));
            }
            let rank = |own: &u32| (0..*own).filter(|&below| lowest[below as usize] == below).count() as u32;
            assert_eq!(sets.label(), Vec::from_iter(lowest.iter().map(rank)));
        }
    }
}
