//! The rows along the normal.

use impetus_base::{Isa, Lanes, Mask};

use super::ContactBatch;
use crate::core::{Mechanics, Twists, WideLinear};

#[inline(always)]
pub(super) const fn coupling_index(one: usize, other: usize) -> usize {
    let (low, high) = if one < other { (one, other) } else { (other, one) };
    high * (high - 1) / 2 + low
}

impl<D: Mechanics, I: Isa> ContactBatch<D, I> {
    /// J v of each point.
    #[inline(always)]
    pub(super) fn speeds<const N: usize>(&self, [a, b]: &[Twists<D, I>; 2]) -> [Lanes<I>; N] {
        let mut speeds = [self.normal.dot(b.linear - a.linear) - self.jacobian_offset.dot(b.angular); N];
        let spin = b.angular - a.angular;
        for index in 0..N {
            speeds[index] += self.points.as_ref()[index].jacobian.dot(spin);
        }
        speeds
    }

    /// Gauss-Seidel over the points, there and back again so that no corner is favoured. Returns the error.
    #[inline(always)]
    pub(super) fn solve_normals<const N: usize>(
        &mut self,
        velocities: &mut [Twists<D, I>; 2],
        live: Mask<I>,
        measures: bool,
    ) -> Lanes<I> {
        let (mut excesses, mut impulses) = (self.speeds::<N>(velocities), [Lanes::zero(); N]);
        for index in 0..N {
            excesses[index] -= self.points.as_ref()[index].target;
            impulses[index] = self.points.as_ref()[index].impulse.now;
        }
        for index in 0..N {
            self.solve_row(index, &mut excesses, &mut impulses);
        }
        for index in (0..N - 1).rev() {
            self.solve_row(index, &mut excesses, &mut impulses);
        }

        let (mut changes, mut error) = (impulses, Lanes::zero());
        for index in 0..N {
            let point = &mut self.points.as_mut()[index];
            let impulse = live.select(impulses[index], point.impulse.now);
            (changes[index], point.impulse.now) = (impulse - point.impulse.now, impulse);
            if measures {
                error = error.max(changes[index].abs() * point.mass.recip_or_zero());
            }
        }
        self.apply_normals(velocities, changes);
        error
    }

    /// λ = clamp(λ₀ − m · excess). A row's excess leaves out what its own impulse has changed, so this is exact.
    #[inline(always)]
    fn solve_row<const N: usize>(
        &self,
        index: usize,
        excesses: &mut [Lanes<I>; N],
        impulses: &mut [Lanes<I>; N],
    ) {
        let (point, before) = (&self.points.as_ref()[index], impulses[index]);
        impulses[index] = (point.impulse.now - point.mass * excesses[index]).clamp(Lanes::zero(), self.most);
        for other in 0..N {
            if other != index {
                excesses[other] += self.couplings[coupling_index(index, other)] * (impulses[index] - before);
            }
        }
    }

    #[inline(always)]
    pub(super) fn apply_normals<const N: usize>(
        &self,
        velocities: &mut [Twists<D, I>; 2],
        impulses: [Lanes<I>; N],
    ) {
        let (mut sum, mut torque) = (impulses[0], self.points.as_ref()[0].jacobian * impulses[0]);
        for index in 1..N {
            sum += impulses[index];
            torque += self.points.as_ref()[index].jacobian * impulses[index];
        }
        self.anchors.masses.apply(
            velocities,
            self.normal * sum,
            [torque, torque - self.jacobian_offset * sum],
        );
    }
}
