//! The passes over one batch of joints.
//!
//! Unlike a contact, a joint takes its levers and axes anew each time the bodies have moved. The next
//! substep starts from the same change of velocity as the last, which was made with the old levers, so the
//! joint first makes up the difference.

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Quad};
use impetus_geometry::Linear;

use super::point::Point;
use super::row::Row;
use super::{AngleLanes, JointSettings, Levers, add_scaled, is_set, share, shrinkage};
use crate::body::State;
use crate::core::tuning::JOINT_LOAD_SMOOTHING;
use crate::core::{Twists, WideLinear, from_quad, to_quad};
use crate::joint::{FIRST_ANGULAR, JointState, Parts, ROWS, Spec};
use crate::solver::{ColourBodies, Slots};
use crate::{Mechanics, Twist};

/// What a batch is made from, lane by lane.
pub(super) struct Sources<'a, D: Mechanics> {
    pub slots: Slots,
    pub specs: [&'a Spec<D>; LANES],
    pub states: [&'a JointState<D>; LANES],
    pub bodies: [[&'a State<D>; LANES]; 2],
}

/// A plain pin uses only the fields up to the start of `point`.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(crate) struct JointBatch<D: Mechanics, I: Isa> {
    slots: Slots,
    parts: Parts,
    /// Seconds of the step that the bodies have moved through.
    elapsed: f32,
    levers: Levers<D, I>,
    first_arms: [D::Vectors<I>; 2],
    /// From the first anchor to the second.
    first_separation: D::Vectors<I>,
    separation: D::Vectors<I>,
    /// The impulse and the torques that the next substep's start lacks.
    arrears: (D::Vectors<I>, [D::Angulars<I>; 2]),
    /// The sum over the substeps of the impulse on the second body, and of the torque about its anchor.
    total: Twists<D, I>,
    point: Point<D, I>,
    drift: D::Vectors<I>,
    first_frames: [D::Rotations<I>; 2],
    /// The lanes with each of `FORMS`.
    forms: [Lanes<I>; 4],
    most_torque: Lanes<I>,
    rows: [Row<D, I>; ROWS],
}

const FORMS: [Parts; 4] = [Parts::DISTANCE, Parts::SWING_TWIST, Parts::CONE, Parts::SHORTEST];

#[inline(always)]
fn gather_rotations<D: Mechanics, I: Isa, T>(
    records: &[&T; LANES],
    field: impl Fn(&T) -> &D::Rotation,
) -> D::Rotations<I> {
    let quad = |record: &T| to_quad(bytemuck::cast_slice(std::slice::from_ref(field(record))));
    WideLinear::from_columns(Lanes::gather(records, quad))
}

impl<D: Mechanics, I: Isa> JointBatch<D, I> {
    /// Requests what every batch uses. The gap to the next one is too wide for the CPU to guess.
    #[inline(always)]
    pub(super) fn prefetch(batch: Option<&Self>) {
        if let Some(batch) = batch {
            impetus_base::prefetch_bytes(
                batch,
                std::mem::offset_of!(Self, point) + Point::<D, I>::COMMON_BYTES,
            );
        }
    }

    /// Reads the joints, and applies last step's impulses as a first guess.
    #[inline(always)]
    pub(super) fn prepare(
        &mut self,
        sources: &Sources<D>,
        bodies: &ColourBodies<D>,
        settings: &JointSettings,
    ) {
        let Sources { slots, specs, states, .. } = sources;
        let parts = specs.iter().fold(Parts::default(), |parts, spec| parts | spec.parts);
        (self.slots, self.parts, self.elapsed) = (*slots, parts, 0.0);
        self.levers.masses = bodies.masses(slots, [is_set(Lanes::splat(1.0)); 2]);
        self.take_poses(sources);
        if parts.has(Parts::DRIVE) {
            self.drift = WideLinear::gather(specs, |spec| spec.drift);
            let [most_torque, ..] = Lanes::<I>::gather(specs, |spec| [spec.most_torque; 4]);
            self.most_torque = most_torque * settings.substep;
        }
        self.point.load(specs, parts, settings);
        for index in parts.rows() {
            self.rows[index].load(index, (specs, states), parts, settings);
        }
        (self.levers.arms, self.separation) = (self.first_arms, self.first_separation);
        let guess =
            <D::Vectors<I>>::gather(states, |state| state.point_impulse) * Lanes::splat(settings.warm_start);
        self.point.impulse = guess;
        self.refresh(None, settings);

        self.point.impulse = self.point.local(guess, parts);
        (self.arrears, self.total) = (Zeroable::zeroed(), Zeroable::zeroed());
        let (mut velocities, wrench) = (bodies.velocities(slots), self.wrench());
        self.levers.masses.apply(&mut velocities, wrench.linear, self.levers.torques(&wrench));
        bodies.set_velocities(slots, &velocities);
    }

    #[inline(always)]
    fn take_poses(&mut self, Sources { specs, bodies, .. }: &Sources<D>) {
        let (mut centres, mut errors) = ([<D::Vectors<I>>::zeroed(); 2], [<D::Vectors<I>>::zeroed(); 2]);
        let has_frames = self.parts.has(Parts::FRAMED | Parts::ANGULAR);
        for side in 0..2 {
            centres[side] = WideLinear::gather(&bodies[side], |body| body.centre);
            errors[side] = WideLinear::gather(&bodies[side], |body| body.centre_error);
            let rotation = gather_rotations::<D, I, _>(&bodies[side], |body| &body.rotation);
            self.first_arms[side] =
                D::wide_rotate(rotation, WideLinear::gather(specs, |spec| spec.arms[side]));
            if has_frames {
                let frame = gather_rotations::<D, I, _>(specs, |spec| &spec.rotations[side]);
                self.first_frames[side] = D::wide_compose(rotation, frame);
            }
        }
        self.first_separation =
            (centres[1] - centres[0] - self.first_arms[0]) + self.first_arms[1] + (errors[1] - errors[0]);
        if has_frames {
            for index in 0..FORMS.len() {
                self.forms[index] = share(specs, FORMS[index]);
            }
        }
    }

    /// Brings the parts in line with the arms and the separation, after the bodies have turned by `turns`.
    #[inline(always)]
    fn refresh(&mut self, turns: Option<&[D::Rotations<I>; 2]>, settings: &JointSettings) {
        let parts = self.parts;
        if parts.has(Parts::FRAMED | Parts::ANGULAR) {
            let mut frames = self.first_frames;
            if let Some(turns) = turns {
                frames = [D::wide_compose(turns[0], frames[0]), D::wide_compose(turns[1], frames[1])];
            }
            self.place_rows(&frames);
        }
        if parts.has(Parts::POINT) {
            self.point.refresh(&self.levers, parts, settings);
        }
        for index in parts.rows() {
            self.rows[index].refresh(&self.levers, &self.point, parts);
        }
    }

    #[inline(always)]
    fn place_rows(&mut self, frames: &[D::Rotations<I>; 2]) {
        let (parts, separation) = (self.parts, self.separation);
        let mut lanes = [None; FORMS.len()];
        for index in 0..FORMS.len() {
            if parts.has(FORMS[index]) {
                lanes[index] = Some(is_set(self.forms[index]));
            }
        }
        let [distance, swing_twist, cone, shortest] = lanes;
        if parts.has(Parts::FRAMED) {
            let mut axes = D::wide_axes(frames[0]);
            // The first body is pushed where the second anchor has slid to.
            self.levers.arms[0] += self.point.turn_to(&axes, separation);
            if let Some(distance) = distance {
                let toward = separation * separation.dot(separation).sqrt().recip_or_zero();
                axes[0] = WideLinear::select(distance, toward, axes[0]);
            }
            for axis in 0..D::AXES {
                self.rows[axis].place_linear(axes[axis].dot(separation), axes[axis]);
            }
        }
        if parts.has(Parts::ANGULAR) {
            let angles = D::wide_angles(frames, &AngleLanes { swing_twist, cone, shortest });
            for axis in 0..D::TURNS {
                self.rows[FIRST_ANGULAR + axis].place_angular(angles[axis].0, angles[axis].1);
            }
        }
    }

    /// The impulse of this substep at the second anchor, and the torque about it.
    #[inline(always)]
    fn wrench(&self) -> Twists<D, I> {
        let mut sum =
            Twists { linear: self.point.world(self.point.impulse, self.parts), angular: Zeroable::zeroed() };
        for index in self.parts.rows() {
            let row = &self.rows[index];
            add_scaled(&mut sum, &row.direction, row.actuator_impulse + row.limit_impulse);
        }
        sum
    }

    /// Springs the joints shut.
    #[inline(always)]
    pub(super) fn push(&mut self, bodies: &ColourBodies<D>, settings: &JointSettings) {
        let mut velocities = bodies.velocities(&self.slots);
        self.levers.masses.apply(&mut velocities, self.arrears.0, self.arrears.1);
        for index in self.parts.rows() {
            if self.parts.has(Parts::actuated(index)) {
                self.rows[index].aim(index, self.elapsed, settings);
            }
        }
        self.solve(&mut velocities, true, settings);
        bodies.set_velocities(&self.slots, &velocities);
    }

    /// After the bodies have moved: follows them, and takes back the speed that pushing added.
    #[inline(always)]
    pub(super) fn relax(&mut self, bodies: &ColourBodies<D>, settings: &JointSettings) {
        let pushed = self.wrench();
        let old_torques = self.levers.torques(&pushed);

        let [a, b] = bodies.deltas(&self.slots);
        let turns = [D::wide_turn(a.angular), D::wide_turn(b.angular)];
        let first = self.first_arms;
        let arms = [D::wide_rotate(turns[0], first[0]), D::wide_rotate(turns[1], first[1])];
        self.elapsed += settings.substep;
        self.levers.arms = arms;
        self.separation =
            self.first_separation + (b.linear - a.linear) + (arms[1] - first[1]) - (arms[0] - first[0]);
        if self.parts.has(Parts::DRIVE) {
            self.separation -= self.drift * Lanes::splat(self.elapsed);
        }
        self.refresh(Some(&turns), settings);
        let turned = self.wrench();
        let torques = self.levers.torques(&turned);
        self.arrears =
            (turned.linear - pushed.linear, [torques[0] - old_torques[0], torques[1] - old_torques[1]]);

        let mut velocities = bodies.velocities(&self.slots);
        let change = self.solve(&mut velocities, false, settings);
        bodies.set_velocities(&self.slots, &velocities);
        self.total.linear += pushed.linear + change.linear;
        self.total.angular += pushed.angular + change.angular;
    }

    /// Returns the wrench that it adds.
    #[inline(always)]
    fn solve(
        &mut self,
        velocities: &mut [Twists<D, I>; 2],
        pushes: bool,
        settings: &JointSettings,
    ) -> Twists<D, I> {
        let parts = self.parts;
        let (mut twist, mut change) = (self.levers.relative(velocities), Twists::<D, I>::zeroed());
        if parts.has(Parts::DRIVE) {
            twist.linear -= self.drift;
        }
        if parts.has(Parts::POINT) {
            let mut answers = <D::Vectors<I>>::zeroed();
            for index in parts.rows().filter(|_| pushes) {
                let row = &self.rows[index];
                answers += row.answer * (row.actuator_impulse + row.limit_impulse);
            }
            change.linear =
                self.point.solve(twist.linear, pushes.then_some(self.separation), answers, parts, settings);
        }
        if parts.rows().len() > 0 {
            let effect = self.levers.response(&change);
            twist = Twists { linear: twist.linear + effect.linear, angular: twist.angular + effect.angular };
            self.solve_rows(twist, &mut change, pushes, settings);
        }
        self.levers.masses.apply(velocities, change.linear, self.levers.torques(&change));
        change
    }

    /// Limits come after actuators, and so have the last word.
    #[inline(always)]
    fn solve_rows(
        &mut self,
        mut twist: Twists<D, I>,
        change: &mut Twists<D, I>,
        pushes: bool,
        settings: &JointSettings,
    ) {
        let parts = self.parts;
        let mut changes = [Lanes::<I>::zero(); ROWS];
        for _ in 0..parts.rows().len().min(2) {
            for index in parts.rows() {
                let row = &mut self.rows[index];
                let (mut speed, mut added) = (row.speed(&twist), Lanes::zero());
                if parts.has(Parts::actuated(index)) {
                    added = row.actuate(speed, settings);
                    speed += added * row.response();
                }
                if parts.has(Parts::limited(index)) {
                    added += row.limit(index, speed, pushes, settings);
                }
                add_scaled(&mut twist, &row.effect, added);
                changes[index] += added;
            }
        }
        if parts.has(Parts::TORQUE_LIMIT) {
            self.limit_torque(&mut changes);
        }

        let mut answer = <D::Vectors<I>>::zeroed();
        for index in parts.rows() {
            add_scaled(change, &self.rows[index].direction, changes[index]);
            answer += self.rows[index].answer * changes[index];
        }
        if parts.has(Parts::POINT) {
            self.point.impulse += answer;
            change.linear += self.point.world(answer, parts);
        }
    }

    #[inline(always)]
    fn limit_torque(&mut self, changes: &mut [Lanes<I>; ROWS]) {
        let mut squared = Lanes::zero();
        for index in self.parts.rows().filter(|&index| index >= FIRST_ANGULAR) {
            squared += self.rows[index].actuator_impulse * self.rows[index].actuator_impulse;
        }
        let kept = shrinkage(squared, self.most_torque);
        for index in self.parts.rows().filter(|&index| index >= FIRST_ANGULAR) {
            let impulse = &mut self.rows[index].actuator_impulse;
            changes[index] += *impulse * kept - *impulse;
            *impulse = *impulse * kept;
        }
    }

    #[inline(always)]
    pub(super) fn results(&self, settings: &JointSettings, results: &mut Results) {
        let (to_step, to_force) =
            (Lanes::splat(settings.substeps), Lanes::splat(settings.inverse_substep / settings.substeps));
        let force = self.total.linear * to_force;
        results.parts = self.parts;
        results.points = (self.point.world(self.point.impulse, self.parts) * to_step).to_quads();
        results.forces = force.to_quads();
        results.torques = (self.total.angular * to_force).to_quads();
        results.sizes = force.dot(force).sqrt().to_array();
        results.running = 0;
        for index in self.parts.rows() {
            let row = &self.rows[index];
            results.rows[index] =
                [(row.actuator_impulse * to_step).to_array(), (row.limit_impulse * to_step).to_array()];
            if self.parts.has(Parts::actuated(index)) {
                results.running |= row.is_running(settings).to_bits();
            }
        }
    }
}

/// A batch's results, lane by lane.
#[derive(Default)]
pub(super) struct Results {
    parts: Parts,
    points: [Quad; LANES],
    forces: [Quad; LANES],
    torques: [Quad; LANES],
    sizes: [f32; LANES],
    running: u8,
    rows: [[[f32; LANES]; 2]; ROWS],
}

impl Results {
    #[inline(always)]
    pub fn store<D: Mechanics>(&self, lane: usize, state: &mut JointState<D>) {
        let load = Twist::<D>::new(from_quad(&self.forces[lane]), from_quad(&self.torques[lane]));
        // A NaN must not outlive its step.
        if !(self.sizes[lane] + load.angular.length_squared()).is_finite() {
            return *state = JointState::default();
        }
        (state.point_impulse, state.load) = (from_quad(&self.points[lane]), load);
        state.sustained_force += (self.sizes[lane] - state.sustained_force) * JOINT_LOAD_SMOOTHING;
        state.running = self.running & 1 << lane != 0;
        for index in self.parts.rows() {
            state.row_impulses[index] = [self.rows[index][0][lane], self.rows[index][1][lane]];
        }
    }
}
