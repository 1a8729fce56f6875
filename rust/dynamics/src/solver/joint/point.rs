//! The part that holds two anchors together: along every axis or some, rigidly or as a spring.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask};

use super::{Spring, WHOLE_CURVATURE, max_speed, most};
use crate::core::{Anchors, Mechanics, Twist, WideLinear};
use crate::joint::{JointState, Parts, Spec};
use crate::solver::batch::{Impulse, StepContext, reflected, shrinkage};
use crate::solver::exact::{Bound, Row, System};

/// The least share of a diagonal entry that its pivot keeps, where rounding would leave none.
const MIN_PIVOT: f32 = 2e-6;
/// The share of its greatest impulse, squared, up to which the point is sure to hold.
const FIRM_GRIP: f32 = 0.9;

/// Its vectors are in world axes, or along `axes` in a batch that is [`Parts::FRAMED`].
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Point<D: Mechanics, I: Isa> {
    pub impulse: Impulse<D::Vectors<I>>,
    /// The response matrix as L·D·Lᵀ: the inverse of D, and L by `below`. Unlike an inverse by cofactors,
    /// this stays accurate for a small body on a long arm.
    pivots: D::Vectors<I>,
    lower: [Lanes<I>; 3],
    pub target: D::Vectors<I>,
    /// The first frame's axes, each zero unless held.
    axes: [D::Vectors<I>; 3],
    compliance: Lanes<I>,
    most: Lanes<I>,
    /// The impulse in the solve of the forces.
    pub load: D::Vectors<I>,
    pub curvature: D::Vectors<I>,
}

#[inline(always)]
const fn below(row: usize, column: usize) -> usize {
    row + column - 1
}

impl<D: Mechanics, I: Isa> Point<D, I> {
    pub const COMMON_BYTES: usize = std::mem::offset_of!(Self, axes);

    /// Aims at the solve of the forces. `gap` and `entering` are the separation and its rate before the step.
    #[inline(always)]
    pub fn load(
        &mut self,
        (specs, states): (&[&Spec<D>; LANES], &[&JointState<D>; LANES]),
        [gap, entering]: [D::Vectors<I>; 2],
        (anchors, parts): (&Anchors<D, I>, Parts),
        context: &StepContext,
    ) {
        let force = <D::Vectors<I>>::gather(states, |state| state.point_force);
        self.impulse.reset(force * Lanes::splat(context.dt));
        let (gap, entering) = (self.local(gap, parts), self.local(entering, parts));
        if !parts.has(Parts::SOFT) {
            let curvature = <D::Vectors<I>>::gather(states, |state| state.point_curvature);
            self.target =
                -curvature * reflected(entering.dot(curvature), curvature.dot(curvature), WHOLE_CURVATURE);
        }
        if !parts.has(Parts::SOFT | Parts::GRIP_LIMIT) {
            return;
        }
        let [stiffness, damping, force, impulse] =
            Lanes::gather(specs, |spec| [spec.spring[0], spec.spring[1], spec.grip[0], spec.grip[1]]);
        self.most = most(force, impulse, context);
        if parts.has(Parts::SOFT) {
            let (matrix, mut response) = (D::point_response(&anchors.masses, &anchors.arms), Lanes::zero());
            for axis in 0..D::AXES {
                response = response.max(matrix[axis].components()[axis]);
            }
            let spring = if parts.has(Parts::PER_STEP) {
                Spring {
                    compliance: stiffness,
                    per_stretch: damping * context.inverse_dt,
                    per_speed: Lanes::zero(),
                }
            } else {
                Spring::new([stiffness, damping], response, context.dt)
            };
            let pull = gap * spring.per_stretch;
            let fastest = (Lanes::splat(1.0) + spring.compliance * response.recip_or_zero())
                * max_speed(false, context);
            self.target = -pull * shrinkage(pull.dot(pull), fastest) - entering * spring.per_speed;
            self.compliance = spring.compliance;
        }
    }

    /// Returns the part of `separation` along which the second anchor may slide.
    #[inline(always)]
    pub fn turn_to(
        &mut self,
        axes: &[D::Vectors<I>; 3],
        separation: D::Vectors<I>,
        parts: Parts,
    ) -> D::Vectors<I> {
        let mut slide = <D::Vectors<I>>::zeroed();
        for axis in 0..D::AXES {
            if parts.has(Parts::held(axis)) {
                self.axes[axis] = axes[axis];
            } else {
                self.axes[axis] = Zeroable::zeroed();
                slide += axes[axis] * axes[axis].dot(separation);
            }
        }
        slide
    }

    #[inline(always)]
    pub fn local(&self, world: D::Vectors<I>, parts: Parts) -> D::Vectors<I> {
        let mut local = world;
        if parts.has(Parts::FRAMED) {
            for axis in 0..D::AXES {
                local.components_mut()[axis] = self.axes[axis].dot(world);
            }
        }
        local
    }

    #[inline(always)]
    pub fn world(&self, local: D::Vectors<I>, parts: Parts) -> D::Vectors<I> {
        if parts.has(Parts::FRAMED) { Self::combine(&self.axes, local) } else { local }
    }

    #[inline(always)]
    fn combine(columns: &[D::Vectors<I>; 3], factors: D::Vectors<I>) -> D::Vectors<I> {
        let mut sum = columns[0] * factors.components()[0];
        for axis in 1..D::AXES {
            sum += columns[axis] * factors.components()[axis];
        }
        sum
    }

    /// The impulse that cancels a speed.
    #[inline(always)]
    fn impulse_for(&self, mut speed: D::Vectors<I>) -> D::Vectors<I> {
        for row in 1..D::AXES {
            for column in 0..row {
                let earlier = speed.components()[column];
                speed.components_mut()[row] -= self.lower[below(row, column)] * earlier;
            }
        }
        let mut impulse = speed * self.pivots;
        for row in (1..D::AXES).rev() {
            for column in 0..row {
                let later = impulse.components()[row];
                impulse.components_mut()[column] -= self.lower[below(row, column)] * later;
            }
        }
        impulse
    }

    /// Factors the response for the anchors as they now are. It leaves out an axis whose pivot is below `locked`.
    #[inline(always)]
    pub fn factor(&mut self, anchors: &Anchors<D, I>, locked: Lanes<I>, parts: Parts) {
        let mut matrix = D::point_response(&anchors.masses, &anchors.arms);
        if parts.has(Parts::FRAMED) {
            let in_world = matrix;
            for axis in 0..D::AXES {
                matrix[axis] = self.local(Self::combine(&in_world, self.axes[axis]), parts);
            }
        }
        let mut scaled = [Lanes::zero(); 3];
        for row in 0..D::AXES {
            let diagonal = matrix[row].components()[row];
            let mut pivot = if parts.has(Parts::SOFT) { diagonal + self.compliance } else { diagonal };
            for column in 0..row {
                let mut entry = matrix[row].components()[column];
                for earlier in 0..column {
                    entry -= scaled[below(row, earlier)] * self.lower[below(column, earlier)];
                }
                scaled[below(row, column)] = entry;
                self.lower[below(row, column)] = entry * self.pivots.components()[column];
                pivot -= entry * self.lower[below(row, column)];
            }
            let least = diagonal * MIN_PIVOT;
            let is_locked = locked.above(Lanes::zero()) & pivot.below(locked + least);
            self.pivots.components_mut()[row] = (!is_locked).keep(pivot.max(least).recip_or_zero());
        }
    }

    /// The impulse with which it answers a change of speed in world axes, and how much it gives in doing so.
    /// One that is slipping cannot be counted on.
    #[inline(always)]
    pub fn answer(&self, change: D::Vectors<I>, parts: Parts) -> (D::Vectors<I>, Lanes<I>) {
        let mut impulse = -self.impulse_for(self.local(change, parts));
        if parts.has(Parts::GRIP_LIMIT) {
            let grips = self.impulse.now.dot(self.impulse.now).below(self.most * self.most * FIRM_GRIP);
            impulse = impulse * grips.keep(Lanes::splat(1.0));
        }
        (impulse, if parts.has(Parts::SOFT) { self.compliance * impulse.dot(impulse) } else { Lanes::zero() })
    }

    /// Returns the change of the impulse, in world axes.
    #[inline(always)]
    pub fn solve(&mut self, velocity: D::Vectors<I>, live: Mask<I>, parts: Parts) -> D::Vectors<I> {
        let before = self.impulse.now;
        let mut excess = self.local(velocity, parts) - self.target;
        if parts.has(Parts::SOFT) {
            excess += before * self.compliance;
        }
        let mut impulse = before - self.impulse_for(excess);
        if parts.has(Parts::GRIP_LIMIT) {
            impulse = impulse * shrinkage(impulse.dot(impulse), self.most);
        }
        self.impulse.now = WideLinear::select(live, impulse, before);
        self.world(self.impulse.now - before, parts)
    }

    /// `gaps` and `speeds` are in its own axes, at the start of the step and at the end. Returns the error.
    #[inline(always)]
    pub fn aim_move(
        &mut self,
        gaps: [D::Vectors<I>; 2],
        speeds: [D::Vectors<I>; 2],
        parts: Parts,
        context: &StepContext,
    ) -> Lanes<I> {
        if parts.has(Parts::SOFT) {
            self.target += speeds[1] - speeds[0];
            return Lanes::zero();
        }
        let per_second = Lanes::splat(context.inverse_dt);
        if parts.has(Parts::FRAMED) {
            self.curvature = speeds[1] - (gaps[1] - gaps[0]) * per_second;
        }
        let closing = gaps[1] * per_second;
        self.target =
            speeds[1] - closing * shrinkage(closing.dot(closing), Lanes::splat(max_speed(false, context)));
        closing.largest()
    }

    /// Its sites are its axes. Its impulse is to stay within `room`.
    pub fn describe(
        &self,
        anchors: &Anchors<D, I>,
        (parts, lane): (Parts, usize),
        room: f32,
        system: &mut System<D>,
    ) {
        let rows = (0..D::AXES).filter(|&axis| parts.has(Parts::held(axis))).map(|axis| {
            let mut direction = Twist::<D>::ZERO;
            direction.linear[axis] = 1.0;
            if parts.has(Parts::FRAMED) {
                direction.linear = self.axes[axis].lane(lane);
            }
            Row {
                jacobians: anchors.jacobians(direction, lane),
                target: self.target.components()[axis].lane(lane),
                compliance: if parts.has(Parts::SOFT) { self.compliance.lane(lane) } else { 0.0 },
                impulse: self.impulse.now.components()[axis].lane(lane),
                bias: (!parts.has(Parts::SOFT)).then(|| self.target.components()[axis].lane(lane)),
                site: axis as u8,
            }
        });
        let most = if parts.has(Parts::GRIP_LIMIT) { self.most.lane(lane) } else { f32::INFINITY };
        system.add_block(rows, Bound::Ball(most.min(room)));
    }
}
