//! The rows along the normal.

use impetus_base::{Isa, Lanes, Mask};

use super::ContactBatch;
use crate::core::{Mechanics, Twists, WideLinear};

/// The share of an error between two points that a sweep removes, below which sweeps alone would take too long.
/// It is about 2 (w / r)² for a disc on a flat of the width w.
const NARROW: f32 = 0.06;
/// Of the rows' own stiffness: what rounding may hide of that of a direction. Redundant rows have none.
const ROUNDING: f32 = 1e-5;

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

    /// Those with two rows that are nearly the same.
    #[inline(always)]
    pub(super) fn narrow_lanes<const N: usize>(&self) -> Mask<I> {
        let (points, mut likeness) = (self.points.as_ref(), Lanes::zero());
        for one in 0..N {
            for other in 0..one {
                let coupling = self.couplings[coupling_index(one, other)];
                likeness = likeness.max((coupling * points[one].mass) * (coupling * points[other].mass));
            }
        }
        likeness.above(Lanes::splat(1.0 - NARROW))
    }

    /// Returns the error.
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
        self.solve_rows(&mut excesses, &mut impulses);
        if N > 1 && self.narrow != 0 {
            impulses = self.shared_out(excesses, impulses);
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

    /// Gauss-Seidel over the points, there and back again so that no corner is favoured.
    #[inline(always)]
    fn solve_rows<const N: usize>(&self, excesses: &mut [Lanes<I>; N], impulses: &mut [Lanes<I>; N]) {
        for index in 0..N {
            self.solve_row(index, excesses, impulses);
        }
        for index in (0..N - 1).rev() {
            self.solve_row(index, excesses, impulses);
        }
    }

    /// On a narrow base the first point takes the whole load, and the body tips while its error looks small. A further
    /// sweep shows the direction d in which the load creeps to the others. This goes on to the least energy along that:
    /// λ + t d, with t = −d · excess / d · K d.
    #[inline(always)]
    fn shared_out<const N: usize>(&self, mut excesses: [Lanes<I>; N], swept: [Lanes<I>; N]) -> [Lanes<I>; N] {
        let (points, zero, mut impulses) = (self.points.as_ref(), Lanes::zero(), swept);
        self.solve_rows(&mut excesses, &mut impulses);
        let (mut slope, mut stiffness, mut room) = (zero, zero, Lanes::splat(f32::MAX));
        for one in 0..N {
            let (step, response) = (impulses[one] - swept[one], points[one].mass.recip_or_zero());
            slope += step * (excesses[one] + (impulses[one] - points[one].impulse.now) * response);
            let mut speed = step * response * (1.0 + ROUNDING);
            for other in 0..one {
                speed += self.couplings[coupling_index(one, other)] * (impulses[other] - swept[other]) * 2.0;
            }
            stiffness += step * speed;
            room = step.below(zero).select(room.min(impulses[one] / -step), room);
        }
        let (further, is_narrow) =
            ((-slope * stiffness.recip_or_zero()).clamp(zero, room), self.narrow_lanes::<N>());
        for index in 0..N {
            let impulse = impulses[index] + (impulses[index] - swept[index]) * further;
            impulses[index] = is_narrow.select(impulse.clamp(zero, self.most), swept[index]);
        }
        impulses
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
