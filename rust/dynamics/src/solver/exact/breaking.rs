//! Blows that are more than a pair can take. Its rows are then clamped to its strength, and the impact solved again.

use super::system::{Bound, System};
use crate::core::Mechanics;

impl<D: Mechanics> System<D> {
    /// Makes the pair give way that the impulses of `cluster` overload the most, since that may spare the others.
    /// `earlier` is a row's impulse in the step's earlier impacts. Returns whether there was one.
    pub(super) fn break_weakest(&mut self, cluster: &[usize], earlier: impl Fn(usize) -> f32) -> bool {
        let mut weakest = (1.0, None);
        for member in cluster.iter().map(|&member| &self.members[member]) {
            let Some(limit) = member.limit.filter(|_| member.overload().is_none()) else { continue };
            let (mut stopping, mut asked, mut spent) = (0.0, 0.0, 0.0);
            for &other in cluster.iter().filter(|&&other| self.is_of_pair(other, limit.pair)) {
                for row in self.point_blocks(other).map(|block| self.blocks[block].rows.start) {
                    stopping += self.rows[row].impulse;
                    asked += self.rows[row].impulse * (1.0 + self.members[other].restitution) + earlier(row);
                    spent += earlier(row);
                }
            }
            if stopping > 0.0 && asked / limit.strength > weakest.0 {
                let share = (limit.strength - spent).max(0.0) / stopping;
                weakest = (asked / limit.strength, Some((limit.pair, asked, share)));
            }
        }
        let Some((pair, asked, share)) = weakest.1 else { return false };
        for member in 0..self.members.len() {
            if let Some(limit) = self.members[member].limit.as_mut().filter(|limit| limit.pair == pair) {
                limit.overload = asked;
                for block in Vec::from_iter(self.point_blocks(member)) {
                    let most = self.rows[self.blocks[block].rows.start].impulse * share;
                    // More than it takes to stop them is a part of the bounce, which the rows would not ask for.
                    self.blocks[block].bound = Bound::Interval([if share > 1.0 { most } else { 0.0 }, most]);
                }
            }
        }
        true
    }

    fn is_of_pair(&self, member: usize, pair: u32) -> bool {
        self.members[member].limit.is_some_and(|limit| limit.pair == pair)
    }

    fn point_blocks(&self, member: usize) -> impl Iterator<Item = usize> {
        self.members[member].blocks.clone().filter(|&block| self.blocks[block].gap.is_some())
    }
}
