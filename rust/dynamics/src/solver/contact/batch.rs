//! The passes over one batch of manifolds.
#![allow(unsafe_code)]

use std::mem::offset_of;

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask, prefetch, prefetch_bytes};

use super::friction::{Friction, FrictionPoint};
use super::rolling::{FIRST_SITE, Rolling};
use super::{OFF, for_point_count};
use crate::contact::{ContactManifold, ContactPair, Touch};
use crate::core::tuning::PUSH_SHARE;
use crate::core::{Anchors, Mechanics, Twist, WideLinear, from_quad};
use crate::solver::batch::{Batch, Impulse, Records, StepContext, Sweep, speed_of_stop};
use crate::solver::bodies::{GroupBodies, Slots};
use crate::solver::exact::{Bound, Gap, Limit, Row, System};
use crate::solver::group::Lane;
use crate::solver::island::IslandState;

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Point<D: Mechanics, I: Isa> {
    /// r_a × n.
    pub jacobian: D::Angulars<I>,
    /// 1 / (J M⁻¹ Jᵀ), or zero for an unused point.
    pub mass: Lanes<I>,
    pub target: Lanes<I>,
    pub impulse: Impulse<Lanes<I>>,
    pub friction: FrictionPoint<D, I>,
}

/// What the sweeps do not need of a point.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct ColdPoint<D: Mechanics, I: Isa> {
    /// At the start of the step, less what counts as none.
    pub separation: Lanes<I>,
    /// Its speed then.
    pub entering: Lanes<I>,
    /// The target in the solve of the forces.
    pub force_target: Lanes<I>,
    /// The impulses of that solve.
    pub load: Lanes<I>,
    pub friction_load: D::Tangential<I>,
    /// One if it is bouncy, and the bounces have left it open. Whatever closes it after them bounces in the next step.
    pub waits: Lanes<I>,
    /// One if the move would take it past touching, were it not corrected.
    pub hits: Lanes<I>,
}

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(in crate::solver) struct ContactBatch<D: Mechanics, I: Isa> {
    pub(super) slots: Slots,
    pub(super) point_count: u8,
    /// A bit for each lane with a kinematic body, for each with some restitution, and for each pushed body.
    pub(super) carried: u8,
    pub bouncy: u8,
    pub(super) pushed: [u8; 2],
    /// A bit for each lane whose surfaces have met in this step.
    pub began: u8,
    /// Likewise with some rolling resistance, and with a limit on a blow. Their fields are stale in a batch with none.
    pub(super) rolls: u8,
    pub fragile: u8,
    /// Likewise with two rows that are nearly the same.
    pub(super) narrow: u8,
    pub(super) normal: D::Vectors<I>,
    /// r_a × n − r_b × n, which is the same for all points.
    pub(super) jacobian_offset: D::Angulars<I>,
    /// Their arms lead to the deepest point.
    pub(super) anchors: Anchors<D, I>,
    /// The greatest impulse of a point.
    pub(super) most: Lanes<I>,
    pub(super) friction: Friction<D, I>,
    /// The speed at one point that an impulse at another causes, by `coupling_index`.
    pub(super) couplings: D::Couplings<Lanes<I>>,
    pub(super) points: D::Points<Point<D, I>>,
    pub(super) cold: D::Points<ColdPoint<D, I>>,
    pub(super) restitution: Lanes<I>,
    pub(super) impact_threshold: Lanes<I>,
    /// The most speed that a point gains in the step from steady forces. More is from a blow.
    pub(super) most_gain: Lanes<I>,
    pub(super) rest_gap: Lanes<I>,
    /// See `Finish::walk`. The gap has closed by that already, so only the speed after a blow takes it in.
    pub(super) walk: Lanes<I>,
    pub(super) inverse_dt: f32,
    pub(super) rolling: Rolling<D, I>,
    pub(super) limits: [Limit; LANES],
}

impl<D: Mechanics, I: Isa> Batch<D, I> for ContactBatch<D, I> {
    #[inline(always)]
    fn slots(&self) -> &Slots {
        &self.slots
    }

    #[inline(always)]
    fn prefetch_records(lanes: &[Lane; LANES], records: &Records<D>) {
        for lane in lanes.iter().filter(|lane| !lane.is_empty()) {
            prefetch(records.pairs.address(lane.source as usize));
        }
    }

    #[inline(always)]
    fn prefetch(&self, like: &Self) {
        prefetch_bytes(
            self,
            offset_of!(Self, points) + usize::from(like.point_count) * size_of::<Point<D, I>>(),
        );
    }

    #[inline(always)]
    fn prepare(
        &mut self,
        lanes: &[Lane; LANES],
        records: &Records<D>,
        islands: &[IslandState],
        bodies: &GroupBodies<D>,
    ) -> Lanes<I> {
        let empty = (ContactPair::empty(), ContactManifold::empty());
        let (mut pairs, mut manifolds) = ([&empty.0; LANES], [&empty.1; LANES]);
        for (index, lane) in lanes.iter().enumerate() {
            [self.slots[0][index], self.slots[1][index]] = lane.slots;
            if !lane.is_empty() {
                // SAFETY: no pair is written in this pass.
                pairs[index] = unsafe { records.pairs.get(lane.source as usize) };
                manifolds[index] =
                    pairs[index].place_of(lane.index).map_or(&empty.1, |place| &pairs[index].contacts[place]);
            }
        }
        self.load((&pairs, &manifolds), (lanes, islands), bodies, records)
    }

    #[inline(always)]
    fn sweep(&mut self, bodies: &GroupBodies<D>, live: Mask<I>, sweep: Sweep) -> Lanes<I> {
        for_point_count!(self.sweep_points(bodies, live, sweep))
    }

    #[inline(always)]
    fn aim_move(&mut self, bodies: &GroupBodies<D>, context: &StepContext) -> Lanes<I> {
        for_point_count!(self.aim_points_at_move(bodies, context))
    }

    #[inline(always)]
    fn aim_impacts(&mut self, bodies: &GroupBodies<D>) -> Lanes<I> {
        for_point_count!(self.aim_points_at_impacts(bodies))
    }

    #[inline(always)]
    fn store(&mut self, lanes: &[Lane; LANES], records: &Records<D>) {
        let (mut loads, mut impulses) = ([Lanes::<I>::zero(); 4], [Lanes::<I>::zero(); 4]);
        let (mut frictions, mut friction) = ([<D::Vectors<I>>::zeroed(); 4], <D::Vectors<I>>::zeroed());
        let (to_force, mut total) = (Lanes::splat(records.context.inverse_dt), Lanes::zero());
        for index in 0..D::MAX_POINTS {
            if index < usize::from(self.point_count) {
                let (point, cold) = (&self.points.as_ref()[index], &self.cold.as_ref()[index]);
                (loads[index], impulses[index]) = (cold.load * to_force, point.impulse.now);
                frictions[index] = self.friction.in_world(cold.friction_load * to_force);
                friction += self.friction.in_world(point.friction.impulse.now);
                total += loads[index] + impulses[index] + frictions[index].dot(frictions[index]).sqrt();
            }
        }
        self.began = 0;
        // A NaN must not outlive its step.
        let sound = (total + friction.dot(friction)).below(Lanes::splat(f32::INFINITY)).to_bits();
        let (loads, impulses, friction) =
            (Lanes::to_quads(loads), Lanes::to_quads(impulses), friction.to_quads());
        let mut friction_loads = [[[0.0; 4]; LANES]; 4];
        for index in 0..D::MAX_POINTS {
            if index < usize::from(self.point_count) {
                friction_loads[index] = frictions[index].to_quads();
            }
        }
        for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| !lane.is_empty()) {
            // SAFETY: no other lane that runs now names the pair.
            let pair = unsafe { records.pairs.get_mut(lane.source as usize) };
            let Some(place) = pair.place_of(lane.index) else { continue };
            let contact = &mut pair.contacts[place];
            (contact.loads, contact.impulses) = (from_quad(&loads[index]), from_quad(&impulses[index]));
            for point in 0..D::MAX_POINTS {
                contact.friction_loads[point] = from_quad(&friction_loads[point][index]);
            }
            contact.friction_impulse = from_quad(&friction[index]);
            if self.rolls >> index & 1 != 0 {
                contact.rolling_load =
                    self.rolling.load.lane::<D::Angular>(index) * records.context.inverse_dt;
            }
            if sound >> index & 1 == 0 {
                contact.unload();
            }
            contact.update_touch(impulses[index].iter().sum::<f32>() > 0.0);
            self.began |= u8::from(contact.touch == Touch::Began) << index;
            if self.fragile >> index & 1 != 0 && self.limits[index].overload > 0.0 {
                (pair.overload, pair.gave_way, pair.recyclable) = (self.limits[index].overload, true, false);
                self.began |= 1 << index;
            }
        }
    }

    fn driven(&self) -> u8 {
        self.carried
    }

    fn describe(&self, lane: usize, system: &mut System<D>) {
        let (normal, offset) =
            (self.normal.lane::<D::Vector>(lane), self.jacobian_offset.lane::<D::Angular>(lane));
        let member = system.member();
        member.pushed = self.pushed.map(|bits| bits >> lane & 1 != 0);
        (member.restitution, member.impact_threshold) =
            (self.restitution.lane(lane), self.impact_threshold.lane(lane));
        member.limit = (self.fragile >> lane & 1 != 0).then_some(self.limits[lane]);
        let points = self.points.as_ref().iter().zip(self.cold.as_ref()).take(self.point_count.into());
        let rolls = self.rolls >> lane & 1 != 0 && self.friction.acts.lane(lane) > 0.0;
        let load: f32 = points.clone().map(|(point, _)| point.impulse.now.lane(lane)).sum();
        for (index, (point, cold)) in (0..).zip(points).filter(|(_, (point, _))| point.mass.lane(lane) > 0.0)
        {
            let jacobian: D::Angular = point.jacobian.lane(lane);
            let row = Row {
                jacobians: [Twist::new(-normal, -jacobian), Twist::new(normal, jacobian - offset)],
                target: point.target.lane(lane),
                impulse: point.impulse.now.lane(lane),
                site: 3 * index,
                ..Row::default()
            };
            let is_held = cold.force_target.lane(lane) > OFF;
            let (separation, tolerance) = (cold.separation.lane(lane), self.rest_gap.lane(lane));
            let gap = Gap {
                separation,
                tolerance,
                is_held,
                walk: if is_held { 0.0 } else { self.walk.lane(lane) },
            };
            let normal_row = system.add_point(row, Bound::Interval([0.0, self.most.lane(lane)]), gap);
            self.friction.describe(&point.friction, &self.anchors, (lane, 3 * index + 1), normal_row, system);
            if rolls {
                self.rolling.describe(lane, normal_row, row.impulse / load.max(f32::MIN_POSITIVE), system);
            }
        }
    }

    fn add_impulse(&mut self, lane: usize, site: u8, impulse: f32) {
        if let Some(axis) = site.checked_sub(FIRST_SITE) {
            return self.rolling.impulse.now.components_mut()[usize::from(axis)].add_to_lane(lane, impulse);
        }
        let point = &mut self.points.as_mut()[usize::from(site / 3)];
        match site % 3 {
            0 => point.impulse.now.add_to_lane(lane, impulse),
            tangent => point.friction.impulse.now.components_mut()[usize::from(tangent - 1)]
                .add_to_lane(lane, impulse),
        }
    }
}

impl<D: Mechanics, I: Isa> ContactBatch<D, I> {
    #[inline(always)]
    fn sweep_points<const N: usize>(
        &mut self,
        bodies: &GroupBodies<D>,
        live: Mask<I>,
        sweep: Sweep,
    ) -> Lanes<I> {
        if let Some(momentum) = sweep.momentum {
            let momentum = live.keep(Lanes::splat(momentum));
            for point in &mut self.points.as_mut()[..N] {
                point.impulse.extrapolate(momentum);
                point.friction.impulse.extrapolate(momentum);
            }
            if self.rolls != 0 {
                self.rolling.impulse.extrapolate(momentum);
            }
        }
        let mut velocities = bodies.velocities(&self.slots);
        let error = self.solve_normals::<N>(&mut velocities, live, sweep.measures);
        let mut error = error.max(self.solve_friction::<N>(&mut velocities, live, sweep.measures));
        if self.rolls != 0 {
            error = error.max(self.solve_rolling::<N>(&mut velocities, live));
        }
        bodies.set_velocities(&self.slots, &velocities);
        error
    }

    /// A gap may close, so its target is −s / dt. An overlap is to shrink.
    #[inline(always)]
    fn aim_points_at_move<const N: usize>(
        &mut self,
        bodies: &GroupBodies<D>,
        context: &StepContext,
    ) -> Lanes<I> {
        let speeds = self.speeds::<N>(&bodies.velocities(&self.slots));
        let (zero, fastest) = (Lanes::zero(), Lanes::splat(context.push_speed()));
        let (mut error, mut hits) = (zero, zero.above(zero));
        for index in 0..N {
            let (point, cold) = (&mut self.points.as_mut()[index], &mut self.cold.as_mut()[index]);
            (cold.load, cold.friction_load) = (point.impulse.now, point.friction.impulse.now);
            let closing = -cold.separation * context.inverse_dt;
            point.target = closing.below(zero).select(closing, (closing * PUSH_SHARE).min(fastest));
            // A loaded point that is closing a gap must be stopped afterwards.
            let unfinished = cold.load.above(zero).keep(-closing);
            let used = point.mass.above(zero);
            error = error.max(used.keep((point.target - speeds[index]).max(unfinished)));
            let is_held = cold.force_target.above(Lanes::splat(OFF));
            let is_hit = used & !is_held & speeds[index].below(closing.min(zero));
            let is_open = speeds[index].above(self.rest_gap * context.inverse_dt) | !(is_held | is_hit);
            cold.waits = (is_open & self.restitution.above(zero)).keep(Lanes::splat(1.0));
            (hits, cold.hits) = (hits | is_hit, is_hit.keep(Lanes::splat(1.0)));
        }
        if self.rolls != 0 {
            self.rolling.load = self.rolling.impulse.now;
        }
        // Only a real blow brings more friction. Were it fed by the push, a crowd would lock itself.
        self.friction.acts = hits.keep(Lanes::splat(1.0));
        error
    }

    #[inline(always)]
    fn aim_points_at_impacts<const N: usize>(&mut self, bodies: &GroupBodies<D>) -> Lanes<I> {
        let speeds = self.speeds::<N>(&bodies.velocities(&self.slots));
        let (zero, mut error, mut pushed) = (Lanes::zero(), Lanes::zero(), Lanes::zero());
        for index in 0..N {
            pushed += self.points.as_ref()[index].impulse.now * self.cold.as_ref()[index].hits;
        }
        for index in 0..N {
            let (point, cold) = (&mut self.points.as_mut()[index], &self.cold.as_ref()[index]);
            // Of the points that land together, some may do all the work of the move.
            let has_landed = (pushed * cold.hits).above(zero);
            let is_closed = point.impulse.now.above(zero) | !cold.separation.above(zero) | has_landed;
            let is_new = !cold.force_target.above(Lanes::splat(OFF));
            let gain = is_new.keep((speeds[index] - cold.entering).clamp(zero, self.most_gain));
            let stop = (is_new & self.friction.acts.above(zero)).keep(self.walk) + speed_of_stop(gain);
            let target = is_closed.select(stop, cold.force_target);
            // One that waits keeps its load, which the bounces have counted on.
            let acts = !cold.waits.above(zero);
            (point.target, point.mass) = (target, acts.keep(point.mass));
            point.friction.mass = acts.keep(point.friction.mass);
            point.impulse.reset(cold.load);
            point.friction.impulse.reset(cold.friction_load);
            error = error.max(point.mass.above(zero).keep(point.target - speeds[index]));
        }
        if self.rolls != 0 {
            self.rolling.impulse.reset(self.rolling.load);
        }
        self.friction.acts = Lanes::splat(1.0);
        error
    }

    /// Takes a lane out of the solves that are left.
    pub fn give_way(&mut self, lane: usize, overload: f32) {
        self.limits[lane].overload = overload;
        self.points
            .as_mut()
            .iter_mut()
            .for_each(|point| point.mass.add_to_lane(lane, -point.mass.lane(lane)));
    }

    /// The momentum that a blow must bring to break a fragile lane.
    pub fn least_blow(&self, lane: usize) -> f32 {
        self.limits[lane].strength / (1.0 + self.restitution.lane(lane))
    }

    /// A bit for each lane in which a point that has no load yet is hit within the step.
    #[inline(always)]
    pub fn impacts(&self, bodies: &GroupBodies<D>) -> u8 {
        for_point_count!(self.points_with_impacts(bodies))
    }

    #[inline(always)]
    fn points_with_impacts<const N: usize>(&self, bodies: &GroupBodies<D>) -> u8 {
        let (speeds, mut bits) = (self.speeds::<N>(&bodies.velocities(&self.slots)), 0);
        for index in 0..N {
            let (point, cold) = (&self.points.as_ref()[index], &self.cold.as_ref()[index]);
            let least = (cold.separation * self.inverse_dt).max(self.impact_threshold * 0.5);
            bits |= (point.mass.above(Lanes::zero()) & speeds[index].below(-least)).to_bits();
        }
        bits
    }
}
