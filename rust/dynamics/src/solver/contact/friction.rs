//! Coulomb friction: at each point it opposes the slip there, with |f| ≤ μ λ.
//!
//! The points lie in one plane, so their slips follow from the slip at the first and the spin about the normal:
//! slip_i = slip + spin · (n × d_i). They are solved against each other in that small space.

use bytemuck::Zeroable;
use impetus_base::{Isa, Lanes, Mask};

use super::ContactBatch;
use crate::core::{Anchors, Mechanics, Twist, Twists, WideLinear};
use crate::solver::batch::{Impulse, reflected, shrinkage};
use crate::solver::exact::{Bound, Row, System};

/// In curvatures. A corner that has stuck enters a step with the slip of one, or of two if none was reflected.
const MOST_STUCK_SLIP: f32 = 3.0;

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Friction<D: Mechanics, I: Isa> {
    /// One where it is being solved. Elsewhere it stays as it is.
    pub acts: Lanes<I>,
    coefficient: Lanes<I>,
    /// The slip to aim at.
    target: D::Tangential<I>,
    tangents: D::Tangents<D::Vectors<I>>,
    /// The slip that a unit impulse along each tangent causes.
    response: D::Tangents<D::Tangential<I>>,
    /// The slip that a unit of torque about the normal causes, which is also the spin for a unit of impulse.
    coupling: D::Tangential<I>,
    spin_response: Lanes<I>,
    spin_axis: D::Angulars<I>,
}

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct FrictionPoint<D: Mechanics, I: Isa> {
    /// n × d.
    across: D::Tangential<I>,
    /// The least in any direction. A mass that differs by direction would push a sliding plank sideways.
    pub mass: Lanes<I>,
    pub impulse: Impulse<D::Tangential<I>>,
}

impl<D: Mechanics, I: Isa> Friction<D, I> {
    const TANGENTS: usize = D::AXES - 1;
    const SPINS: bool = Self::TANGENTS > 1;

    #[inline(always)]
    pub fn load(
        &mut self,
        normal: D::Vectors<I>,
        anchors: &Anchors<D, I>,
        coefficient: Lanes<I>,
        slip: D::Vectors<I>,
    ) {
        (self.acts, self.coefficient) = (Lanes::splat(1.0), coefficient);
        let tangents = D::wide_tangents(normal);
        for tangent in 0..Self::TANGENTS {
            self.tangents[tangent] = tangents[tangent];
        }
        (self.target, self.spin_axis) = (self.along_tangents(slip), D::wide_spin_about(normal));
        for tangent in 0..Self::TANGENTS {
            let effect =
                anchors.response(&Twists { linear: self.tangents[tangent], angular: Zeroable::zeroed() });
            self.response[tangent] = self.along_tangents(effect.linear);
            self.coupling.components_mut()[tangent] = self.spin_axis.dot(effect.angular);
        }
        if Self::SPINS {
            let spins = anchors.masses.angular.each_ref();
            self.spin_response = self
                .spin_axis
                .dot(D::wide_inertia(spins[0], self.spin_axis) + D::wide_inertia(spins[1], self.spin_axis));
        }
    }

    /// Friction would do work on a corner that the curvature carries off. So the slip that this has brought in is
    /// reflected, as in a joint. What slides brings far more.
    #[inline(always)]
    pub fn follow_pivot(&mut self, entering: D::Vectors<I>, curvature: D::Vectors<I>, may_stick: Mask<I>) {
        let (slip, curvature) = (self.along_tangents(entering) - self.target, self.along_tangents(curvature));
        let squared = curvature.dot(curvature);
        let sticks = may_stick & slip.dot(slip).below(squared * (MOST_STUCK_SLIP * MOST_STUCK_SLIP));
        self.target -= curvature * sticks.keep(reflected(slip.dot(curvature), squared, 1.0));
    }

    /// `away` leads from the anchors to the point. A lane has unused points only if its neighbours have more. Their
    /// bound of zero would not hold an impulse whose square underflows, so they get no mass.
    #[inline(always)]
    pub fn point(&self, away: D::Vectors<I>, guess: D::Vectors<I>, is_used: Mask<I>) -> FrictionPoint<D, I> {
        let impulse = self.along_tangents(guess);
        let (mut across, mut largest) = (Zeroable::zeroed(), self.response[0].components()[0]);
        if Self::SPINS {
            across = self.along_tangents(D::wide_cross_angular(self.spin_axis, away));
            let mut columns = self.response;
            for tangent in 0..Self::TANGENTS {
                let (own, coupled) = (across.components()[tangent], self.coupling.components()[tangent]);
                columns[tangent] += self.coupling * own + across * (coupled + own * self.spin_response);
            }
            let last = Self::TANGENTS - 1;
            let (uu, vv) = (columns[0].components()[0], columns[last].components()[last]);
            // Relative to the trace, which keeps the squares in range for any mass.
            let per_trace = (uu + vv).recip_or_zero();
            let (difference, uv) = ((uu - vv) * per_trace, columns[0].components()[last] * per_trace);
            largest =
                (uu + vv) * 0.5 * (Lanes::splat(1.0) + (difference * difference + uv * uv * 4.0).sqrt());
        }
        FrictionPoint {
            across,
            mass: is_used.keep(largest.recip_or_zero()),
            impulse: Impulse { now: impulse, previous: impulse },
        }
    }

    #[inline(always)]
    fn along_tangents(&self, vector: D::Vectors<I>) -> D::Tangential<I> {
        let mut parts = <D::Tangential<I>>::zeroed();
        for tangent in 0..Self::TANGENTS {
            parts.components_mut()[tangent] = self.tangents[tangent].dot(vector);
        }
        parts
    }

    #[inline(always)]
    pub fn in_world(&self, parts: D::Tangential<I>) -> D::Vectors<I> {
        let mut vector = self.tangents[0] * parts.components()[0];
        for tangent in 1..Self::TANGENTS {
            vector += self.tangents[tangent] * parts.components()[tangent];
        }
        vector
    }

    pub fn describe(
        &self,
        point: &FrictionPoint<D, I>,
        anchors: &Anchors<D, I>,
        (lane, site): (usize, u8),
        normal_row: u32,
        system: &mut System<D>,
    ) {
        let coefficient = self.coefficient.lane(lane);
        if self.acts.lane(lane) == 0.0 || coefficient == 0.0 {
            return;
        }
        let rows = (0..Self::TANGENTS).map(|tangent| {
            let of = |parts: &D::Tangential<I>| parts.components()[tangent].lane(lane);
            let torque = self.spin_axis.lane::<D::Angular>(lane) * of(&point.across);
            Row {
                jacobians: anchors.jacobians(Twist::new(self.tangents[tangent].lane(lane), torque), lane),
                target: of(&self.target),
                impulse: of(&point.impulse.now),
                site: site + tangent as u8,
                ..Row::default()
            }
        });
        system.add_block(rows, Bound::Friction { normal_row, coefficient });
    }
}

impl<D: Mechanics, I: Isa> ContactBatch<D, I> {
    /// Returns the error.
    #[inline(always)]
    pub(super) fn solve_friction<const N: usize>(
        &mut self,
        velocities: &mut [Twists<D, I>; 2],
        live: Mask<I>,
        measures: bool,
    ) -> Lanes<I> {
        let (friction, mut error) = (&self.friction, Lanes::zero());
        let live = live & friction.acts.above(Lanes::zero());
        if !live.any() {
            return error;
        }
        let relative = self.anchors.relative(velocities);
        let mut slip = friction.along_tangents(relative.linear) - friction.target;
        let (mut spin, mut changes) = (friction.spin_axis.dot(relative.angular), [Zeroable::zeroed(); N]);
        for index in 0..N {
            let (limit, point) =
                (self.points.as_ref()[index].impulse.now, &mut self.points.as_mut()[index].friction);
            let (before, limit) = (point.impulse.now, limit * friction.coefficient);
            let mut impulse = before;
            if Friction::<D, I>::SPINS {
                impulse -= (slip + point.across * spin) * point.mass;
                impulse = impulse * shrinkage(impulse.dot(impulse), limit);
            } else {
                let only = &mut impulse.components_mut()[0];
                *only = (*only - slip.components()[0] * point.mass).clamp(-limit, limit);
            }
            point.impulse.now = WideLinear::select(live & point.mass.above(Lanes::zero()), impulse, before);
            let change = point.impulse.now - before;
            changes[index] = change;
            for tangent in 0..Friction::<D, I>::TANGENTS {
                slip += friction.response[tangent] * change.components()[tangent];
            }
            if Friction::<D, I>::SPINS {
                let torque = point.across.dot(change);
                slip += friction.coupling * torque;
                spin += friction.coupling.dot(change) + friction.spin_response * torque;
            }
            if measures {
                error = error.max(change.largest() * point.mass.recip_or_zero());
            }
        }
        self.apply_friction(velocities, changes);
        error
    }

    #[inline(always)]
    pub(super) fn apply_friction<const N: usize>(
        &self,
        velocities: &mut [Twists<D, I>; 2],
        impulses: [D::Tangential<I>; N],
    ) {
        let (mut sum, mut torque) = (<D::Tangential<I>>::zeroed(), Lanes::zero());
        for index in 0..N {
            sum += impulses[index];
            if Friction::<D, I>::SPINS {
                torque += self.points.as_ref()[index].friction.across.dot(impulses[index]);
            }
        }
        let wrench =
            Twists { linear: self.friction.in_world(sum), angular: self.friction.spin_axis * torque };
        self.anchors.apply(velocities, &wrench);
    }
}
