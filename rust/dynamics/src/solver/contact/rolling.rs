//! Rolling resistance: a torque against the relative spin, with |τ| ≤ c r Σλ.

use bytemuck::Zeroable;
use impetus_base::{Isa, Lanes, Mask};
use impetus_geometry::Linear;

use super::ContactBatch;
use crate::core::{Masses, Mechanics, Twist, Twists, WideLinear};
use crate::solver::batch::{Impulse, shrinkage};
use crate::solver::exact::{Bound, Row, System};

/// The site of its first row. The points have those before.
pub(super) const FIRST_SITE: u8 = 12;

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct Rolling<D: Mechanics, I: Isa> {
    /// c r.
    pub lever: Lanes<I>,
    radius: Lanes<I>,
    /// At most the least about any axis.
    inertia: Lanes<I>,
    pub impulse: Impulse<D::Angulars<I>>,
    /// That of the solve of the forces.
    pub load: D::Angulars<I>,
}

impl<D: Mechanics, I: Isa> Rolling<D, I> {
    #[inline(always)]
    pub fn new(masses: &Masses<D, I>, resistance: Lanes<I>, radius: Lanes<I>, guess: D::Angulars<I>) -> Self {
        // Gershgorin's bound.
        let mut response = Lanes::zero();
        for axis in 0..D::TURNS {
            let mut unit = <D::Angulars<I>>::zeroed();
            unit.components_mut()[axis] = Lanes::splat(1.0);
            let spin = D::wide_inertia(&masses.angular[0], unit) + D::wide_inertia(&masses.angular[1], unit);
            response =
                response.max(spin.components().iter().fold(Lanes::zero(), |sum, part| sum + part.abs()));
        }
        let lever = resistance * radius;
        let guess = WideLinear::select(lever.above(Lanes::zero()), guess, Zeroable::zeroed());
        let impulse = Impulse { now: guess, previous: guess };
        Self { lever, radius, inertia: response.recip_or_zero(), impulse, load: guess }
    }

    /// Each point bounds a part of the torque, and has `share` of the present one.
    pub fn describe(&self, lane: usize, normal_row: u32, share: f32, system: &mut System<D>) {
        let rows = (0..D::TURNS).map(|axis| {
            let mut unit = Twist::<D>::ZERO;
            unit.angular.components_mut()[axis] = 1.0;
            let impulse = self.impulse.now.components()[axis].lane(lane) * share;
            Row { jacobians: [unit * -1.0, unit], impulse, site: FIRST_SITE + axis as u8, ..Row::default() }
        });
        system.add_block(rows, Bound::Friction { normal_row, coefficient: self.lever.lane(lane) });
    }
}

impl<D: Mechanics, I: Isa> ContactBatch<D, I> {
    /// Returns the error.
    #[inline(always)]
    pub(super) fn solve_rolling<const N: usize>(
        &mut self,
        velocities: &mut [Twists<D, I>; 2],
        live: Mask<I>,
    ) -> Lanes<I> {
        let (rolling, zero) = (&mut self.rolling, Lanes::zero());
        let load = self.points.as_ref()[..N].iter().fold(zero, |sum, point| sum + point.impulse.now);
        let before = rolling.impulse.now;
        let wanted = before - (velocities[1].angular - velocities[0].angular) * rolling.inertia;
        let impulse = wanted * shrinkage(wanted.dot(wanted), rolling.lever * load);
        let live = live & self.friction.acts.above(zero) & rolling.lever.above(zero);
        rolling.impulse.now = WideLinear::select(live, impulse, before);
        let change = rolling.impulse.now - before;
        self.anchors.masses.apply(velocities, Zeroable::zeroed(), [change; 2]);
        change.largest() * rolling.inertia.recip_or_zero() * rolling.radius
    }
}
