//! The part that holds two anchors together: along every axis or some, rigidly or as a spring.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes};

use super::{JointSettings, Levers, is_set, share, shrinkage};
use crate::Mechanics;
use crate::core::WideLinear;
use crate::joint::{Parts, Spec};

/// The least share of a diagonal entry that its pivot keeps, where rounding or a lock would leave none.
const MIN_PIVOT: f32 = 2e-6;
/// The least that a spring's damping counts against its mass, which keeps its compliance finite.
const MIN_SPRING_GAIN: f32 = 1e-9;
/// The share of its greatest impulse, squared, up to which the point is sure to hold.
const FIRM_GRIP: f32 = 0.9;

/// Its vectors are in world axes, or along `axes` in a batch that is [`Parts::FRAMED`].
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Point<D: Mechanics, I: Isa> {
    pub impulse: D::Vectors<I>,
    /// The response matrix as L·D·Lᵀ: the inverse of D, and L by `below`. Unlike an inverse by cofactors,
    /// this stays accurate for a small body on a long arm.
    pivots: D::Vectors<I>,
    lower: [Lanes<I>; 3],
    /// One for each axis along which it holds.
    held: D::Vectors<I>,
    /// The speed at which the anchors should be parting less than they do.
    bias: D::Vectors<I>,
    /// The first frame's axes, each zero unless held.
    axes: [D::Vectors<I>; 3],
    soft: Lanes<I>,
    spring: [Lanes<I>; 2],
    /// The speed that a unit of impulse allows.
    compliance: Lanes<I>,
    bias_rate: Lanes<I>,
    max_bias: Lanes<I>,
    most: Lanes<I>,
}

#[inline(always)]
const fn below(row: usize, column: usize) -> usize {
    row + column - 1
}

impl<D: Mechanics, I: Isa> Point<D, I> {
    pub const COMMON_BYTES: usize = std::mem::offset_of!(Self, bias);

    #[inline(always)]
    pub fn load(&mut self, specs: &[&Spec<D>; LANES], parts: Parts, settings: &JointSettings) {
        for axis in 0..D::AXES {
            self.held.components_mut()[axis] = share(specs, Parts::held(axis));
        }
        if parts.has(Parts::SOFT | Parts::GRIP_LIMIT) {
            let [stiffness, damping, force, impulse] =
                Lanes::gather(specs, |spec| [spec.spring[0], spec.spring[1], spec.grip[0], spec.grip[1]]);
            (self.soft, self.spring) = (share(specs, Parts::SOFT), [stiffness, damping]);
            self.most = settings.most(force, impulse);
        }
    }

    /// Returns the part of `separation` along which the second anchor may slide.
    #[inline(always)]
    pub fn turn_to(&mut self, axes: &[D::Vectors<I>; 3], separation: D::Vectors<I>) -> D::Vectors<I> {
        let mut slide = <D::Vectors<I>>::zeroed();
        for axis in 0..D::AXES {
            self.axes[axis] = axes[axis] * self.held.components()[axis];
            slide += (axes[axis] - self.axes[axis]) * axes[axis].dot(separation);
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

    /// Factors the response for the levers as they now are.
    #[inline(always)]
    pub fn refresh(&mut self, levers: &Levers<D, I>, parts: Parts, settings: &JointSettings) {
        let mut matrix = D::point_response(&levers.masses, &levers.arms);
        if parts.has(Parts::FRAMED) {
            let in_world = matrix;
            for axis in 0..D::AXES {
                matrix[axis] = self.local(Self::combine(&in_world, self.axes[axis]), parts);
            }
        }
        if parts.has(Parts::SOFT) {
            self.soften(&mut matrix, settings);
        }
        let mut scaled = [Lanes::zero(); 3];
        for row in 0..D::AXES {
            let diagonal = matrix[row].components()[row];
            let mut pivot = diagonal;
            for column in 0..row {
                let mut entry = matrix[row].components()[column];
                for earlier in 0..column {
                    entry -= scaled[below(row, earlier)] * self.lower[below(column, earlier)];
                }
                scaled[below(row, column)] = entry;
                self.lower[below(row, column)] = entry * self.pivots.components()[column];
                pivot -= entry * self.lower[below(row, column)];
            }
            self.pivots.components_mut()[row] =
                pivot.max(diagonal * MIN_PIVOT).recip_or_zero() * self.held.components()[row];
        }
    }

    #[inline(always)]
    fn soften(&mut self, matrix: &mut [D::Vectors<I>; 3], settings: &JointSettings) {
        let mut response = Lanes::zero();
        for axis in 0..D::AXES {
            response = response.max(matrix[axis].components()[axis]);
        }
        let (soft, mass) = (is_set(self.soft), response.recip_or_zero());
        let [stiffness, damping] = settings.spring(self.spring, mass, response);
        self.compliance = soft.keep(damping.max(mass * MIN_SPRING_GAIN).recip_or_zero());
        self.bias_rate = soft.select(stiffness * self.compliance, Lanes::splat(settings.softness.bias_rate));
        self.max_bias = (Lanes::splat(1.0) + self.compliance * mass) * settings.max_speeds[0];
        for axis in 0..D::AXES {
            matrix[axis].components_mut()[axis] += self.compliance;
        }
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

    /// The impulse with which it answers a change of speed in world axes, and how much it gives in doing so.
    /// One that is slipping cannot be counted on.
    #[inline(always)]
    pub fn answer(&self, change: D::Vectors<I>, parts: Parts) -> (D::Vectors<I>, Lanes<I>) {
        let mut impulse = -self.impulse_for(self.local(change, parts));
        if parts.has(Parts::GRIP_LIMIT) {
            let grips = self.impulse.dot(self.impulse).below(self.most * self.most * FIRM_GRIP);
            impulse = impulse * grips.keep(Lanes::splat(1.0));
        }
        (impulse, if parts.has(Parts::SOFT) { self.compliance * impulse.dot(impulse) } else { Lanes::zero() })
    }

    /// Pushes toward closing `separation`, or without one only stops the anchors from parting; a spring
    /// keeps pulling as it did. Returns the change of the impulse, in world axes.
    ///
    /// `answers` is the part of the impulse that answers the rows. It gives with them, not with the point, which
    /// by itself would be as soft as the bodies are easy to turn.
    #[inline(always)]
    pub fn solve(
        &mut self,
        velocity: D::Vectors<I>,
        separation: Option<D::Vectors<I>>,
        answers: D::Vectors<I>,
        parts: Parts,
        settings: &JointSettings,
    ) -> D::Vectors<I> {
        let (before, one) = (self.impulse, Lanes::splat(1.0));
        let (mut speed, mut scale) = (self.local(velocity, parts), one);
        if let Some(separation) = separation {
            let (mut rate, mut most) =
                (Lanes::splat(settings.softness.bias_rate), Lanes::splat(settings.max_speeds[0]));
            scale = Lanes::splat(settings.softness.mass_scale);
            if parts.has(Parts::SOFT) {
                (rate, most, scale) = (self.bias_rate, self.max_bias, is_set(self.soft).select(one, scale));
            }
            let bias = self.local(separation, parts) * rate;
            let bias = bias * shrinkage(bias.dot(bias), most);
            speed += bias;
            if parts.has(Parts::SOFT) {
                self.bias = bias * self.soft;
            }
        } else if parts.has(Parts::SOFT) {
            speed += self.bias;
        }
        if parts.has(Parts::SOFT) {
            speed += before * self.compliance;
        }
        self.impulse = answers + (before - answers - self.impulse_for(speed)) * scale;
        if parts.has(Parts::GRIP_LIMIT) {
            self.impulse = self.impulse * shrinkage(self.impulse.dot(self.impulse), self.most);
        }
        self.world(self.impulse - before, parts)
    }
}
