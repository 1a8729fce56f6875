//! The passes over one batch of tyres: a spring and a stop along the normal, and the grip in two directions.
//!
//! A wheel is no body. Its rim has the speed u = u* + (b − λ) / m, where λ is the forward impulse and b the brake's.
//! That goes into the forward row as a compliance, unless the brake holds the wheel. Each direction slips by its own
//! compliance, and both by the same further one γ, which is just enough to keep them within the circle of friction.
//! So a tyre that slides pushes against its slide, whichever way it points.

use std::f32::consts::TAU;

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask};

use super::Spring;
use super::batch::{Head, Kind, Strain};
use super::line::Line;
use super::sources::{gather_details, store_details};
use crate::core::tuning::{MAX_SPEED, PUSH_SHARE};
use crate::core::{Mechanics, Twists, WideLinear};
use crate::joint::{Detail, Parts, Tread};
use crate::solver::batch::{Impulse, Records, StepContext, Sweep, shrinkage};
use crate::solver::bodies::GroupBodies;
use crate::solver::exact::{Bound, Row, System};
use crate::solver::group::Lane;

/// The rows, which are also their sites.
const SPRING: usize = 0;
const STOP: usize = 1;
const FORWARD: usize = 2;
const SIDE: usize = 3;
/// Of each row: the normal, forward or to the side.
const LINES: [usize; 4] = [0, 0, 1, 2];
/// The most steps of Newton's method for γ. It takes two, and as many again if the brake takes hold on the way.
const SLIDE_STEPS: usize = 6;
/// Metres a second of swing below which a suspension is at rest, and about the seconds in which it swings by a radian.
/// A car would otherwise fall asleep at the end of a swing that is too small for the thresholds of sleep.
const SETTLED: [f32; 2] = [0.01, 0.1];

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(in crate::solver) struct TyreBatch<D: Mechanics, I: Isa> {
    pub(super) head: Head,
    /// A bit for each lane that is near the ground, and for each that pushes that.
    near: u8,
    pushes: u8,
    lines: [Line<D, I>; 3],
    drifts: [Lanes<I>; 3],
    impulses: [Impulse<Lanes<I>>; 4],
    /// Each row obeys speed + compliance · λ = target. Those of the grip are as the last sweep left them.
    targets: [Lanes<I>; 4],
    compliances: [Lanes<I>; 4],
    slip_compliances: [Lanes<I>; 2],
    friction: Lanes<I>,
    inverse_wheel_mass: Lanes<I>,
    free_speed: Lanes<I>,
    /// The most that the brake changes the rim's speed.
    braking: Lanes<I>,
    braked_slip: Lanes<I>,
    road_speed: Lanes<I>,
    gap: Lanes<I>,
    /// The impulses of the solve of the forces, and the speed along the normal: before that, and then after it.
    loads: [Lanes<I>; 4],
    parting: Lanes<I>,
}

impl<D: Mechanics, I: Isa> Kind<D, I> for TyreBatch<D, I> {
    #[inline(always)]
    fn prepare(&mut self, lanes: &[Lane; LANES], records: &Records<D>, bodies: &GroupBodies<D>) {
        (self.near, self.head.driven) = (0, 0);
        if self.head.parts.has(Parts::VEHICLE) {
            return;
        }
        let (blank, context, zero) = (Tread::default(), &records.context, Lanes::zero());
        let treads = gather_details((lanes, records), &blank, Detail::tread);
        let [forward, side, friction, pushes] = Lanes::<I>::gather(&treads, |Tread { patch, .. }| {
            [patch.compliances[0], patch.compliances[1], patch.friction, f32::from(patch.pushes_ground)]
        });
        let [wheel_mass, free_speed, brake, braked_slip] =
            Lanes::<I>::gather(&treads, |Tread { patch, .. }| {
                [patch.wheel_mass, patch.free_speed, patch.brake, patch.braked_slip]
            });
        (self.slip_compliances, self.friction, self.free_speed) = ([forward, side], friction, free_speed);
        (self.inverse_wheel_mass, self.braked_slip) = (wheel_mass.recip_or_zero(), braked_slip);
        self.braking = (brake * self.inverse_wheel_mass).min(Lanes::splat(MAX_SPEED * context.length_unit));

        let data = bodies.gather(&self.head.slots);
        let (masses, entries) =
            (data.masses([pushes.above(zero), Lanes::splat(1.0).above(zero)]), data.entries());
        let mut arms: [D::Vectors<I>; 2] = [
            WideLinear::gather(&treads, |tread| tread.patch.arms[0]),
            WideLinear::gather(&treads, |tread| tread.patch.arms[1]),
        ];
        let drift = <D::Vectors<I>>::gather(&treads, |tread| tread.patch.drift);
        for line in 0..3 {
            if line == LINES[SIDE] {
                let lift = <D::Vectors<I>>::gather(&treads, |tread| tread.patch.lift);
                arms = [arms[0] + lift, arms[1] + lift];
            }
            let axis = <D::Vectors<I>>::gather(&treads, |tread| tread.patch.axes[line]);
            (self.lines[line], self.drifts[line]) =
                (Line::pushing([-axis, axis], &arms, &masses), -axis.dot(drift));
        }
        let is_near = self.lines[0].response.above(zero);
        (self.near, self.pushes) = (is_near.to_bits(), pushes.above(zero).to_bits());
        let [keeps_awake, ..] = Lanes::<I>::gather(&treads, |tread| [f32::from(tread.patch.keeps_awake); 4]);
        self.head.driven = keeps_awake.above(zero).to_bits();

        let [stiffness, damping, stretch, gap] = Lanes::<I>::gather(&treads, |tread| tread.patch.suspension);
        let spring = Spring::new([stiffness, damping], self.lines[0].response, context.dt);
        self.parting = self.speed(0, &entries);
        self.targets[SPRING] = -stretch * spring.per_stretch - self.parting * spring.per_speed;
        (self.compliances[SPRING], self.gap) = (spring.compliance, gap * context.inverse_dt);
        (self.targets[STOP], self.road_speed) = (-self.gap.max(zero), self.speed(1, &entries));
        let (forces, mut velocities) =
            (Lanes::<I>::gather(&treads, |tread| tread.rolling.forces), bodies.velocities(&self.head.slots));
        for row in 0..4 {
            self.impulses[row].reset(is_near.keep(forces[row] * context.dt));
            self.lines[LINES[row]].apply(&mut velocities, self.impulses[row].now);
        }
        bodies.set_velocities(&self.head.slots, &velocities);
    }

    #[inline(always)]
    fn sweep(&mut self, bodies: &GroupBodies<D>, live: Mask<I>, sweep: Sweep) -> Lanes<I> {
        let zero = Lanes::zero();
        if self.near == 0 {
            return zero;
        }
        let live = live & self.lines[0].response.above(zero);
        if let Some(momentum) = sweep.momentum {
            for row in 0..4 {
                self.impulses[row].extrapolate(live.keep(Lanes::splat(momentum)));
            }
        }
        let (mut velocities, mut error) = (bodies.velocities(&self.head.slots), zero);
        for row in [SPRING, STOP] {
            let (before, compliance) = (self.impulses[row].now, self.compliances[row]);
            let excess = self.speed(0, &velocities) - self.targets[row] + compliance * before;
            let impulse = (before - excess / (self.lines[0].response + compliance)).max(zero);
            error = error.max(self.set_impulse(row, live.select(impulse, before), &mut velocities));
        }
        let grip = self.grip(&velocities, live);
        for (row, impulse) in [(FORWARD, grip[0]), (SIDE, grip[1])] {
            let impulse = live.select(impulse, self.impulses[row].now);
            error = error.max(self.set_impulse(row, impulse, &mut velocities));
        }
        self.road_speed = live.select(self.speed(1, &velocities), self.road_speed);
        bodies.set_velocities(&self.head.slots, &velocities);
        error
    }

    /// A wheel beyond its stop comes back as an overlap does.
    #[inline(always)]
    fn aim_move(&mut self, bodies: &GroupBodies<D>, context: &StepContext) -> Lanes<I> {
        if self.head.parts.has(Parts::VEHICLE) {
            return Lanes::zero();
        }
        for row in 0..4 {
            self.loads[row] = self.impulses[row].now;
        }
        let parting = self.speed(0, &bodies.velocities(&self.head.slots));
        let swing =
            (parting - std::mem::replace(&mut self.parting, parting)) * (SETTLED[1] * context.inverse_dt);
        let is_swinging = (parting.abs() + swing.abs()).above(Lanes::splat(SETTLED[0] * context.length_unit));
        self.head.driven |= (is_swinging & self.loads[SPRING].above(Lanes::zero())).to_bits();
        let push = (-self.gap * PUSH_SHARE).min(Lanes::splat(context.push_speed()));
        self.targets[STOP] = self.gap.below(Lanes::zero()).select(push, -self.gap);
        self.gap.below(Lanes::zero()).keep(push - self.parting)
    }

    #[inline(always)]
    fn aim_impacts(&mut self, _: &GroupBodies<D>) -> Lanes<I> {
        self.targets[STOP] = -self.gap.max(Lanes::zero());
        for row in 0..4 {
            self.impulses[row].reset(self.loads[row]);
        }
        Lanes::zero()
    }

    #[inline(always)]
    fn store(&mut self, lanes: &[Lane; LANES], records: &Records<D>) {
        if self.head.parts.has(Parts::VEHICLE) {
            return;
        }
        let (StepContext { dt, inverse_dt, .. }, loads) = (records.context, self.loads);
        let unbraked = self.free_speed - self.impulses[FORWARD].now * self.inverse_wheel_mass;
        let held = self.road_speed * (Lanes::splat(1.0) - self.braked_slip);
        let speed = held.clamp(unbraked - self.braking, unbraked + self.braking);
        let forces = Lanes::to_quads([
            loads[0] * inverse_dt,
            loads[1] * inverse_dt,
            loads[2] * inverse_dt,
            loads[3] * inverse_dt,
        ]);
        let (speeds, partings) = (speed.to_array(), self.parting.to_array());
        store_details((lanes, records), |lane, detail| {
            let Detail::Tread(Tread { rolling, patch }) = detail else { return };
            let (angle, [start, per_gap]) =
                (rolling.angle + speeds[lane] * dt / patch.radius, patch.compression);
            rolling.compression = (start + per_gap * partings[lane] * dt).max(0.0).min(patch.travel);
            (rolling.speed, rolling.angle, rolling.forces) = (speeds[lane], angle % TAU, forces[lane]);
            // A NaN must not outlive its step.
            if !(forces[lane].iter().sum::<f32>() + angle).is_finite() {
                *rolling = Default::default();
            }
        });
    }

    /// A tyre does not break.
    #[inline(always)]
    fn strain(&self, _: &GroupBodies<D>) -> Strain<D, I> {
        Strain { load: Zeroable::zeroed(), slip: Lanes::zero() }
    }

    /// The grip is linear about where the sweeps have left it.
    fn describe(&self, lane: usize, system: &mut System<D>) {
        let member = system.member();
        (member.arms, member.pushed[0]) =
            (Some(Default::default()), member.pushed[0] && self.pushes >> lane & 1 != 0);
        if self.near >> lane & 1 == 0 {
            return;
        }
        let impulses = self.impulses.map(|impulse| impulse.now.lane(lane));
        let most = self.friction.lane(lane) * (impulses[SPRING] + impulses[STOP]);
        for (site, line) in LINES.into_iter().enumerate() {
            let (target, compliance) = (
                self.targets[site].lane(lane) - self.drifts[line].lane(lane),
                self.compliances[site].lane(lane),
            );
            let row = Row {
                jacobians: self.lines[line].lane(lane),
                target,
                compliance,
                impulse: impulses[site],
                bias: None,
                site: site as u8,
            };
            let other = impulses[site ^ 1];
            let room = (most * most - other * other).max(0.0).sqrt();
            system.add_block(
                std::iter::once(row),
                Bound::Interval(if line == 0 { [0.0, f32::INFINITY] } else { [-room, room] }),
            );
        }
    }

    fn impulse_at(&mut self, site: usize) -> &mut Lanes<I> {
        &mut self.impulses[site].now
    }
}

impl<D: Mechanics, I: Isa> TyreBatch<D, I> {
    #[inline(always)]
    fn speed(&self, line: usize, velocities: &[Twists<D, I>; 2]) -> Lanes<I> {
        self.lines[line].speed(velocities) + self.drifts[line]
    }

    /// Returns the change of its speed.
    #[inline(always)]
    fn set_impulse(&mut self, row: usize, impulse: Lanes<I>, velocities: &mut [Twists<D, I>; 2]) -> Lanes<I> {
        let (line, change) =
            (&self.lines[LINES[row]], impulse - std::mem::replace(&mut self.impulses[row].now, impulse));
        line.apply(velocities, change);
        change.abs() * line.response
    }

    /// The impulses forward and to the side.
    #[inline(always)]
    fn grip(&mut self, velocities: &[Twists<D, I>; 2], live: Mask<I>) -> [Lanes<I>; 2] {
        let (zero, responses) = (Lanes::zero(), [self.lines[1].response, self.lines[2].response]);
        let most = self.friction * (self.impulses[SPRING].now + self.impulses[STOP].now).max(zero);
        // Without its own impulses.
        let ahead = self.speed(1, velocities) - responses[0] * self.impulses[FORWARD].now;
        let aside = self.speed(2, velocities) - responses[1] * self.impulses[SIDE].now;
        let (per_slip, mut sliding, mut impulses) = (self.braked_slip.recip_or_zero(), zero, [zero; 2]);
        let (mut unsettled, mut squared) = (live & most.above(zero), zero);
        for _ in 0..=SLIDE_STEPS {
            let own = [self.slip_compliances[0] + sliding, self.slip_compliances[1] + sliding];
            let (held, rolling) = (own[0] * per_slip, own[0] + self.inverse_wheel_mass);
            let masses = [
                (responses[0] + held).recip_or_zero(),
                (responses[0] + rolling).recip_or_zero(),
                (responses[1] + own[1]).recip_or_zero(),
            ];
            let (locked, free, range) =
                (-ahead * masses[0], (self.free_speed - ahead) * masses[1], self.braking * masses[1]);
            let is_held = (locked - free).abs().below(range);
            impulses = [locked.clamp(free - range, free + range), -aside * masses[2]];
            self.targets[FORWARD] = (!is_held).keep(self.free_speed + self.braking.copysign(locked - free));
            (self.compliances[FORWARD], self.compliances[SIDE]) = (is_held.select(held, rolling), own[1]);

            let squares = [impulses[0] * impulses[0], impulses[1] * impulses[1]];
            squared = squares[0] + squares[1];
            let is_short = squared.below(most * most * 0.999) & sliding.above(zero);
            unsettled = unsettled & (squared.above(most * most * 1.001) | is_short);
            if !unsettled.any() {
                break;
            }
            let slope = squares[0] * is_held.select(masses[0] * per_slip, masses[1]) + squares[1] * masses[2];
            sliding +=
                unsettled.keep((squared.sqrt() / most - Lanes::splat(1.0)) * squared * slope.recip_or_zero());
            sliding = sliding.clamp(zero, Lanes::splat(crate::MAX_MAGNITUDE));
        }
        let share = shrinkage(squared, most);
        [impulses[0] * share, impulses[1] * share]
    }
}
