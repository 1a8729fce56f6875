//! Fills a batch from its manifolds, for the solve of the forces.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask};

use super::batch::{ColdPoint, Point};
use super::normals::coupling_index;
use super::rolling::Rolling;
use super::{ContactBatch, OFF, for_point_count};
use crate::contact::{ContactManifold, ContactPair, Finish, Touch};
use crate::core::tuning::{
    HELD_GAP, HELD_SHARE, IMPACT_FALL_STEPS, LOCKED_FREEDOM, MAX_LEVERAGE, MIN_IMPACT_SPEED, REST_GAP,
};
use crate::core::{Mechanics, Twists, WideLinear, to_quad};
use crate::solver::batch::{Impulse, Records, StepContext};
use crate::solver::bodies::GroupBodies;
use crate::solver::exact::Limit;
use crate::solver::group::Lane;
use crate::solver::island::IslandState;

/// Two bodies turn as one if their spins differ by less than this share.
const COMMON_SPIN: f32 = 0.1;

/// What the points of eight manifolds are made from.
struct Sources<'a, D: Mechanics, I: Isa> {
    manifolds: &'a [&'a ContactManifold<D>; LANES],
    count: Lanes<I>,
    /// Whether it had its impact in an earlier step.
    touched: Mask<I>,
    /// Whether a blow is an impact even then, because it bounces or may break.
    is_lively: Mask<I>,
    offset: D::Vectors<I>,
    anchor_move: Twists<D, I>,
    entries: [Twists<D, I>; 2],
    friction: Lanes<I>,
    /// The slip that keeps the first body in its place on the second.
    slip: D::Vectors<I>,
    /// Whether they touch, and neither roll nor turn as one.
    may_pivot: Mask<I>,
}

impl<D: Mechanics, I: Isa> ContactBatch<D, I> {
    /// Returns how deep they overlap.
    #[inline(always)]
    pub(super) fn load(
        &mut self,
        (pairs, manifolds): (&[&ContactPair<D>; LANES], &[&ContactManifold<D>; LANES]),
        (lanes, islands): (&[Lane; LANES], &[IslandState]),
        bodies: &GroupBodies<D>,
        all: &Records<D>,
    ) -> Lanes<I> {
        let (zero, context) = (Lanes::zero(), &all.context);
        let [mut friction, mut restitution, pushes_first, pushes_second] =
            Lanes::<I>::gather(pairs, |pair| {
                [pair.friction, pair.bounce, f32::from(pair.pushed[0]), f32::from(pair.pushed[1])]
            });
        let (mut resistance, mut radius, mut belt) = (zero, zero, <D::Vectors<I>>::zeroed());
        self.walk = zero;
        if pairs.iter().any(|pair| pair.has_surfaces) {
            let finishes = finishes(pairs, manifolds, all);
            self.walk = Lanes::from_array(finishes.each_ref().map(|finish| finish.walk));
            [friction, restitution, resistance, radius] = Lanes::<I>::gather(&finishes.each_ref(), |own| {
                [own.friction, own.bounce, own.rolling_resistance, own.radius]
            });
            belt = WideLinear::gather(&finishes.each_ref(), |finish| finish.belt);
        }
        let is_fragile = self.load_limits(pairs, lanes);
        let [count, slop, touched, _] = Lanes::<I>::gather(manifolds, |contact| {
            [f32::from(contact.point_count), contact.slop, f32::from(contact.touch != Touch::Apart), 0.0]
        });
        let (pushed, records) =
            ([pushes_first.above(zero), pushes_second.above(zero)], bodies.gather(&self.slots));
        self.point_count = manifolds.iter().fold(1, |most, contact| most.max(contact.point_count));
        (self.bouncy, self.pushed) =
            (restitution.above(zero).to_bits(), [pushed[0].to_bits(), pushed[1].to_bits()]);
        self.normal = WideLinear::gather(manifolds, |contact| contact.normal);
        self.anchors.masses = records.masses(pushed);
        (self.restitution, self.rest_gap, self.inverse_dt) =
            (restitution, slop * REST_GAP, context.inverse_dt);
        let [along, fall] = records.fall(self.normal);
        self.impact_threshold = (slop * MIN_IMPACT_SPEED).max(along * IMPACT_FALL_STEPS);
        self.most_gain = fall * IMPACT_FALL_STEPS;

        let offset = <D::Vectors<I>>::gather(manifolds, |contact| contact.offset)
            + WideLinear::gather(pairs, |pair| pair.drift);
        let anchor_move = Twists {
            linear: WideLinear::gather(pairs, |pair| pair.anchor_move.linear),
            angular: WideLinear::gather(pairs, |pair| pair.anchor_move.angular),
        };
        self.jacobian_offset = D::wide_cross(offset, self.normal);
        let entries = records.entries::<I>();
        let [a, b] = &entries;
        let carrier_speed =
            b.at(-offset).largest() + b.linear.largest() + b.angular.largest() * records.radius();
        let carried = !pushed[1] & carrier_speed.above(zero);
        (self.carried, self.most) = (0, Lanes::splat(f32::INFINITY));
        if carried.any() {
            let (mut masses, mut speeds) = ([0.0; LANES], [0.0; LANES]);
            for (index, lane) in lanes.iter().enumerate() {
                let island = &islands[lane.island as usize];
                (masses[index], speeds[index]) = (island.mass, island.speed);
                self.carried |= u8::from(pairs[index].is_carried()) << index;
            }
            let momentum = Lanes::<I>::from_array(masses) * (Lanes::from_array(speeds) + carrier_speed);
            self.most = carried.select(momentum * MAX_LEVERAGE, self.most);
        }

        self.carried |= belt.largest().above(zero).to_bits();
        self.rolls = (resistance * radius).above(zero).to_bits();
        if self.rolls != 0 {
            let guess = <D::Angulars<I>>::gather(manifolds, |contact| contact.rolling_load * context.dt);
            self.rolling = Rolling::new(&self.anchors.masses, resistance, radius, guess);
        }

        // What rides on a turning body moves along a chord of its circle. A tangent would lead it outward by
        // ½ dt² ω × (ω × offset) in each step.
        let (turn, difference) = (b.angular * Lanes::splat(context.dt), b.angular - a.angular);
        let is_common =
            difference.dot(difference).below(b.angular.dot(b.angular) * (COMMON_SPIN * COMMON_SPIN));
        let rides = carried | is_common;
        let share = (rides & turn.dot(turn).below(Lanes::splat(1.0))).keep(Lanes::splat(0.5));
        let slip = D::wide_cross_angular(turn, D::wide_cross_angular(b.angular, offset)) * share + belt;
        let sources = Sources {
            manifolds,
            count,
            touched: touched.above(zero),
            is_lively: restitution.above(zero) | is_fragile,
            offset,
            anchor_move,
            entries,
            friction,
            slip,
            may_pivot: touched.above(zero)
                & !rides
                & Lanes::from_array(pairs.map(|pair| f32::from(!pair.can_roll))).above(zero),
        };
        for_point_count!(self.load_points(&sources, bodies, context))
    }

    /// Returns the lanes that have one.
    #[inline(always)]
    fn load_limits(&mut self, pairs: &[&ContactPair<D>; LANES], lanes: &[Lane; LANES]) -> Mask<I> {
        let strengths = pairs.map(|pair| pair.strength);
        let is_fragile = Lanes::<I>::from_array(strengths).below(Lanes::splat(f32::INFINITY));
        self.fragile = is_fragile.to_bits();
        if self.fragile != 0 {
            self.limits = std::array::from_fn(|lane| Limit {
                pair: lanes[lane].source,
                strength: strengths[lane],
                overload: 0.0,
            });
        }
        is_fragile
    }

    /// A corner that a body pivots on is carried off by ½ dt² ω × (ω × r) in a step, though it has no speed. Returns the gap
    /// that this has opened in the last step.
    #[inline(always)]
    fn follow_pivot(&mut self, sources: &Sources<D, I>, dt: f32) -> Lanes<I> {
        let inward = |side: usize| {
            let spin = sources.entries[side].angular;
            D::wide_cross_angular(spin, D::wide_cross_angular(spin, self.anchors.arms[side]))
        };
        let curvature = (inward(1) - inward(0)) * Lanes::splat(0.5 * dt);
        let entering = self.anchors.relative(&sources.entries).linear;
        self.friction.follow_pivot(entering, curvature, sources.may_pivot);
        sources.may_pivot.keep(self.normal.dot(curvature) * dt).max(Lanes::zero())
    }

    #[inline(always)]
    fn load_points<const N: usize>(
        &mut self,
        sources: &Sources<D, I>,
        bodies: &GroupBodies<D>,
        context: &StepContext,
    ) -> Lanes<I> {
        let (manifolds, zero, dt) = (sources.manifolds, Lanes::zero(), Lanes::splat(context.dt));
        let separations = Lanes::<I>::gather(manifolds, |contact| to_quad(contact.separations.as_ref()));
        let gaps = Lanes::<I>::gather(manifolds, |contact| to_quad(contact.first_separations.as_ref()));
        let loads = Lanes::<I>::gather(manifolds, |contact| to_quad(contact.loads.as_ref()));

        let mut anchors = [<D::Vectors<I>>::zeroed(); N];
        let mut deepest = (Lanes::splat(f32::INFINITY), anchors[0]);
        let mut first_gap = zero;
        for index in 0..N {
            let anchor = WideLinear::gather(manifolds, |contact| contact.anchors[index]);
            anchors[index] = anchor + sources.anchor_move.at(anchor);
            let is_deeper =
                sources.count.above(Lanes::splat(index as f32)) & separations[index].below(deepest.0);
            first_gap = is_deeper.select(gaps[index], first_gap);
            deepest = (
                is_deeper.select(separations[index], deepest.0),
                WideLinear::select(is_deeper, anchors[index], deepest.1),
            );
        }
        // Friction acts once the gap has closed, on each body's own surface.
        let half_gap = self.normal * (first_gap.max(zero) * 0.5);
        self.anchors.arms = [deepest.1 - half_gap, deepest.1 + half_gap - sources.offset];
        self.friction.load(self.normal, &self.anchors, sources.friction, sources.slip);
        let lift = if sources.may_pivot.any() { self.follow_pivot(sources, context.dt) } else { zero };

        let masses = self.anchors.masses;
        let inverse_mass = masses.linear[0] + masses.linear[1];
        let linear = self.normal.dot(inverse_mass * self.normal);
        for index in 0..N {
            let jacobian = D::wide_cross(anchors[index], self.normal);
            let spins = [
                D::wide_inertia(&masses.angular[0], jacobian),
                D::wide_inertia(&masses.angular[1], jacobian - self.jacobian_offset),
            ];
            for earlier in 0..index {
                let other = self.points.as_ref()[earlier].jacobian;
                self.couplings[coupling_index(earlier, index)] =
                    linear + other.dot(spins[0]) + (other - self.jacobian_offset).dot(spins[1]);
            }
            let response = linear + jacobian.dot(spins[0]) + (jacobian - self.jacobian_offset).dot(spins[1]);
            let is_free = response.above(inverse_mass.largest() * LOCKED_FREEDOM);
            let mass =
                (sources.count.above(Lanes::splat(index as f32)) & is_free).keep(response.recip_or_zero());
            let point = &mut self.points.as_mut()[index];
            (point.jacobian, point.mass) = (jacobian, mass);
        }

        self.narrow = self.narrow_lanes::<N>().to_bits();

        let closed = sources.touched.keep(self.rest_gap * (HELD_GAP / REST_GAP));
        let entering = self.speeds::<N>(&sources.entries);
        let (mut impulses, mut frictions) = ([zero; N], [Zeroable::zeroed(); N]);
        for index in 0..N {
            let Point { jacobian, mass, .. } = self.points.as_ref()[index];
            let (load, is_loaded) = ((loads[index] * dt).min(self.most), loads[index].above(zero));
            // A gap closes all the way, so that rounding cannot open it again. The lift of a pivot is no rounding. Left to
            // add up, it would close in jerks that take the load off the corner, and with that its friction.
            let slight = separations[index].clamp(zero, is_loaded.keep(lift))
                + (separations[index] + self.rest_gap).min(zero);
            let separation = separations[index].above(self.rest_gap).select(separations[index], slight);
            // A script that adds gravity by hand closes a loaded contact as fast as its load stops that.
            let is_struck = (entering[index] + self.impact_threshold) * mass;
            let is_impact = is_struck.below(-load) & (!(is_loaded | sources.touched) | sources.is_lively);
            let holds = mass.above(zero) & (is_loaded | !separation.above(closed)) & !is_impact;
            let gap = separation.max(zero);
            let error = (is_loaded & sources.may_pivot).keep((gap - lift).clamp(zero, closed));
            let target =
                holds.select((error * (1.0 - HELD_SHARE) - gap) * context.inverse_dt, Lanes::splat(OFF));
            impulses[index] = holds.keep(load);
            let guess =
                <D::Vectors<I>>::gather(manifolds, |contact| contact.friction_loads[index]) * holds.keep(dt);
            let friction = self.friction.point(anchors[index] - deepest.1, guess, mass.above(zero));
            frictions[index] = friction.impulse.now;
            let impulse = Impulse { now: impulses[index], previous: impulses[index] };
            self.points.as_mut()[index] = Point { jacobian, mass, target, impulse, friction };
            self.cold.as_mut()[index] = ColdPoint {
                separation,
                entering: entering[index],
                force_target: target,
                ..Zeroable::zeroed()
            };
        }

        let mut velocities = bodies.velocities(&self.slots);
        self.apply_normals(&mut velocities, impulses);
        self.apply_friction(&mut velocities, frictions);
        if self.rolls != 0 {
            let is_loaded = impulses.into_iter().fold(zero, Lanes::max).above(zero);
            self.rolling.impulse.reset(self.rolling.load * is_loaded.keep(Lanes::splat(1.0)));
            self.anchors.masses.apply(&mut velocities, Zeroable::zeroed(), [self.rolling.impulse.now; 2]);
        }
        bodies.set_velocities(&self.slots, &velocities);
        (-first_gap).max(zero)
    }
}

#[inline(never)]
fn finishes<D: Mechanics>(
    pairs: &[&ContactPair<D>; LANES],
    manifolds: &[&ContactManifold<D>; LANES],
    records: &Records<D>,
) -> [Finish<D>; LANES] {
    std::array::from_fn(|lane| match pairs[lane] {
        pair if pair.has_surfaces => pair.finish(manifolds[lane], pair.bodies.map(|id| &records.bodies[id])),
        pair => Finish { friction: pair.friction, bounce: pair.bounce, ..Finish::default() },
    })
}
