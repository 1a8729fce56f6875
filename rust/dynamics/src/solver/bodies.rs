//! The bodies as the solver sees them: small records, by slot.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Zeroable;
use impetus_base::{Disjoint, Isa, LANES, Lanes, Mask, Workers, prefetch_bytes, prefetch_for_writing};
use impetus_geometry::Linear;

use super::Plan;
use crate::body::{Bodies, Body, Motion, limited};
use crate::core::tuning::{
    IMPACT_FALL_STEPS, MAX_JOINT_CORRECTION, MAX_PUSH_SPEED, MIN_IMPACT_SPEED, SLOP_PER_MARGIN,
};
use crate::core::{BodyId, Kernels, Masses, Mechanics, Settings, Twist, Twists, WideLinear};
use crate::joint::{Joints, Tension};

const GRAIN: usize = 32;
const BODIES_AHEAD: usize = 4;

/// The closing speed from which a contact is an impact. `fall` is the speed that forces add along its normal in
/// a step.
pub(crate) fn impact_threshold(slop: f32, fall: f32) -> f32 {
    (MIN_IMPACT_SPEED * slop).max(IMPACT_FALL_STEPS * fall.abs())
}

/// What the sweeps read and write.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct Velocity<D: Kernels> {
    pub packed: D::Packed,
    alignment: D::BodyAlignment,
}

/// What only the stages between the sweeps need.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct Progress<D: Kernels> {
    /// The velocity one round of sweeps ago.
    pub previous: D::Packed,
    /// The velocity to end with, while the sweeps work on the move. Afterwards the move, as a velocity.
    pub parked: D::Packed,
    /// The spin before the solve of the forces, and after it.
    pub forced: [D::Angular; 2],
    /// The spin of the move before it was corrected.
    pub spin: D::Angular,
    /// Likewise its speed.
    unpushed_speed: f32,
    /// The share of the step that the move leaves out.
    pub unspent: f32,
    /// Whether a motor or a platform keeps its island awake.
    pub is_driven: bool,
    is_jointed: bool,
}

impl<D: Mechanics> Progress<D> {
    /// Before the move is corrected.
    #[inline(always)]
    pub fn note_move(&mut self, velocity: Twist<D>) {
        (self.spin, self.unpushed_speed) = (velocity.angular, velocity.linear.length());
    }
}

/// What stays the same through a step.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct MassData<D: Kernels> {
    pub inverse_mass: D::Vector,
    pub radius: f32,
    pub inverse_inertia: D::Inertia,
    /// The velocity with which it entered the step.
    pub entry: D::Packed,
    /// The velocity that forces add in the step.
    pub fall: D::Vector,
    pub mass: f32,
    pub slop: f32,
    /// Its outer radius over its inner one.
    pub slenderness: f32,
    /// Of its fastest point, as it entered the step.
    pub speed: f32,
    /// For how long it has been awake without going anywhere.
    pub slow_time: f32,
}

/// The solver's result for a rigid body.
pub(crate) struct Outcome<D: Mechanics> {
    pub motion: Motion<D>,
    /// The share of the step that is left after that.
    pub unspent: f32,
    pub is_driven: bool,
}

impl<D: Mechanics> Outcome<D> {
    /// With the rest of the step at its last velocity.
    #[inline]
    pub fn whole(&self, dt: f32) -> Motion<D> {
        Motion { delta: self.motion.delta + self.motion.velocity * (self.unspent * dt), ..self.motion }
    }
}

#[derive(Default)]
pub(super) struct SolverBodies<D: Kernels> {
    velocities: Vec<Velocity<D>>,
    progress: Vec<Progress<D>>,
    masses: Vec<MassData<D>>,
    push_speed: f32,
    /// Whether any of them asks for continuous collision.
    pub any_continuous: AtomicBool,
}

impl<D: Mechanics> SolverBodies<D> {
    /// Fills the slots. Slot zero, the ground, is never written and so stays zero.
    pub fn load(
        &mut self,
        plan: &Plan,
        bodies: &Bodies<D>,
        joints: &Joints<D>,
        settings: &Settings<D>,
        dt: f32,
        workers: &mut Workers,
    ) {
        let ids = plan.bodies();
        (self.any_continuous, self.push_speed) =
            (AtomicBool::new(false), MAX_PUSH_SPEED * settings.length_unit);
        self.velocities.resize(ids.len(), Zeroable::zeroed());
        self.progress.resize(ids.len(), Zeroable::zeroed());
        self.masses.resize(ids.len(), Zeroable::zeroed());
        let (progress, masses) = (Disjoint::new(&mut self.progress), Disjoint::new(&mut self.masses));
        workers.for_each_chunk(&mut self.velocities[1..], GRAIN, |first, velocities| {
            for (slot, velocity) in (first + 1..).zip(velocities) {
                if let Some(next) = ids.get(slot + BODIES_AHEAD) {
                    prefetch_bytes(&bodies[*next], std::mem::offset_of!(Body<D>, tag));
                    joints.prefetch_loads(*next);
                }
                if let Some(later) = ids.get(slot + 2 * BODIES_AHEAD) {
                    joints.prefetch_edges(*later);
                }
                let (id, body) = (ids[slot], &bodies[ids[slot]]);
                // SAFETY: the chunks do not overlap.
                let (progress, mass) = unsafe { (progress.get_mut(slot), masses.get_mut(slot)) };
                (progress.is_driven, progress.is_jointed) = (false, !joints.edges(id).is_empty());
                progress.unspent = 0.0;
                (velocity.packed, *mass) = if plan.rigid_slots().contains(&slot) {
                    if body.params.continuous {
                        self.any_continuous.store(true, Ordering::Relaxed);
                    }
                    MassData::of_rigid((id, body), progress.is_jointed.then_some(joints), settings, dt)
                } else {
                    let data = MassData::immovable(limited(body.velocity(), settings.length_unit));
                    (data.entry, data)
                };
                progress.forced[0] = D::unpack(&velocity.packed).angular;
            }
        });
    }

    /// Likewise for one impact.
    pub fn load_parties(&mut self, parties: impl Iterator<Item = MassData<D>>) {
        self.masses.clear();
        self.masses.extend([Zeroable::zeroed()].into_iter().chain(parties));
        self.progress.resize(self.masses.len(), Zeroable::zeroed());
        self.velocities.resize(self.masses.len(), Zeroable::zeroed());
        self.velocities
            .iter_mut()
            .zip(&self.masses)
            .for_each(|(velocity, data)| velocity.packed = data.entry);
    }

    pub fn velocity(&self, slot: usize) -> Twist<D> {
        D::unpack(&self.velocities[slot].packed)
    }

    #[inline]
    pub fn outcome(&self, slot: usize, dt: f32) -> Outcome<D> {
        let progress = &self.progress[slot];
        let (mut moved, velocity) = (D::unpack(&progress.parked), self.velocity(slot));
        // Along a row of bodies that overlap, the pushes would add up without bound.
        if !progress.is_jointed
            && (moved.linear - velocity.linear).length_squared() > self.push_speed * self.push_speed
        {
            let fastest = velocity.linear.length().max(progress.unpushed_speed);
            moved.linear = moved.linear.clamp_length_max(fastest + self.push_speed);
        }
        let moved = moved * dt;
        let mut motion = Motion {
            delta: moved,
            kick: progress.forced[1] - progress.forced[0],
            ..Motion::steady(velocity, dt)
        };
        if progress.is_jointed {
            // Joints were corrected at the pose that the body reached by its own spin.
            motion.delta.angular = progress.spin * dt;
            let most = MAX_JOINT_CORRECTION + motion.delta.angular.length();
            motion.correction = (moved.angular - motion.delta.angular).clamp_length_max(most);
        }
        Outcome { motion, unspent: progress.unspent, is_driven: progress.is_driven }
    }
}

impl<D: Mechanics> MassData<D> {
    /// Also returns the velocity after forces.
    #[inline]
    fn of_rigid(
        (id, body): (BodyId, &Body<D>),
        joints: Option<&Joints<D>>,
        settings: &Settings<D>,
        dt: f32,
    ) -> (D::Packed, Self) {
        let stiffness = joints.map(|joints| joints.geometric_stiffness(id, |pull| pull.last) * (dt * dt));
        let stiffened = stiffness.and_then(|stiffness| body.inverse_inertia_under(stiffness));
        let inverse_inertia = stiffened.unwrap_or_else(|| body.inverse_inertia());
        let [mut entry, added] = body.integrate_velocity(settings, inverse_inertia, dt);
        if let (Some(joints), Some(stiffness), Some(_)) = (joints, stiffness, stiffened) {
            let lasting = joints.geometric_stiffness(id, Tension::lasting) * (dt * dt);
            entry.angular = body.spin_under(entry.angular, [stiffness, lasting], inverse_inertia, dt);
        }
        let mut data = Self::new(body, inverse_inertia, (entry, added.linear), settings);
        if let Some(ballast) = &body.ballast {
            let change = ballast.change(body, inverse_inertia, [entry, added]);
            (data.inverse_mass, data.inverse_inertia) = ballast.inverses(body, inverse_inertia);
            data.mass = data.mass * (1.0 + ballast.carried) + ballast.mass.length();
            data.fall = change.linear;
            return (D::pack(entry + change), data);
        }
        (D::pack(entry + added), data)
    }

    /// Of a rigid body that has this velocity now.
    pub fn at_instant(body: &Body<D>, velocity: Twist<D>, settings: &Settings<D>, dt: f32) -> Self {
        Self::new(body, body.inverse_inertia(), (velocity, body.free_fall(settings) * dt), settings)
    }

    #[inline]
    pub fn immovable(velocity: Twist<D>) -> Self {
        Self { entry: D::pack(velocity), ..Zeroable::zeroed() }
    }

    #[inline]
    fn new(
        body: &Body<D>,
        inverse_inertia: D::Inertia,
        (entry, fall): (Twist<D>, D::Vector),
        settings: &Settings<D>,
    ) -> Self {
        let radius = body.extent.outer_radius.min(100.0 * settings.length_unit);
        Self {
            inverse_mass: body.inverse_mass_by_axis(),
            radius: radius.max(body.extent.margin),
            inverse_inertia,
            entry: D::pack(entry),
            fall,
            mass: body.params.mass,
            slop: SLOP_PER_MARGIN * body.extent.margin,
            slenderness: radius / body.extent.inner_radius,
            speed: entry.linear.length() + entry.angular.length() * radius,
            slow_time: body.state.slow_time,
        }
    }

    /// Twice its kinetic energy at a velocity.
    pub fn twice_energy(&self, Twist { linear, angular }: Twist<D>) -> f32 {
        let inertia = D::invert_inertia(self.inverse_inertia, D::Angular::ONE);
        self.mass * linear.length_squared() + angular.dot(D::apply_inertia(inertia, angular))
    }

    /// The change of velocity that an impulse about the centre of mass causes.
    #[inline]
    pub fn response(&self, impulse: Twist<D>) -> Twist<D> {
        Twist::new(
            impulse.linear * self.inverse_mass,
            D::apply_inertia(self.inverse_inertia, impulse.angular),
        )
    }
}

/// The slots of the first and of the second body of eight constraints.
pub(super) type Slots = [[u32; LANES]; 2];

/// The solver's bodies, while the groups work on them.
#[derive(Clone)]
pub(super) struct SharedBodies<'a, D: Kernels> {
    velocities: Disjoint<'a, Velocity<D>>,
    progress: Disjoint<'a, Progress<D>>,
    masses: &'a [MassData<D>],
}

impl<'a, D: Kernels> SharedBodies<'a, D> {
    pub fn new(SolverBodies { velocities, progress, masses, .. }: &'a mut SolverBodies<D>) -> Self {
        Self { velocities: Disjoint::new(velocities), progress: Disjoint::new(progress), masses }
    }
}

/// The solver's bodies, as one group may use them.
pub(super) struct GroupBodies<'a, D: Kernels> {
    shared: SharedBodies<'a, D>,
    /// The slots of the group's rigid bodies. The others are only read.
    writable: Range<u32>,
    /// The velocities of those. One comparison then tells that a slot is both writable and in bounds.
    own: Disjoint<'a, Velocity<D>>,
}

impl<'a, D: Kernels> GroupBodies<'a, D> {
    /// # Safety
    /// Nothing else may use the `writable` slots. Batches that use this at the same time may share none of them,
    /// and may read no other slot that anything writes.
    pub unsafe fn new(shared: &SharedBodies<'a, D>, writable: Range<usize>) -> Self {
        let own = shared.velocities.part(writable.clone());
        Self { shared: shared.clone(), writable: writable.start as u32..writable.end as u32, own }
    }

    /// # Safety
    /// They must be the group's own, and nothing else may use them meanwhile.
    #[inline(always)]
    pub unsafe fn part(&self, slots: Range<usize>) -> (&'a mut [Velocity<D>], &'a mut [Progress<D>]) {
        // SAFETY: by the caller's promise.
        unsafe { (self.shared.velocities.slice_mut(slots.clone()), self.shared.progress.slice_mut(slots)) }
    }

    /// Of one of the group's own bodies.
    pub fn body_mut(&mut self, slot: u32) -> (&mut D::Packed, &mut Progress<D>) {
        assert!(self.writable.contains(&slot));
        // SAFETY: the slot is this group's, and no batch can be running while this is borrowed.
        let (velocities, progress) = unsafe { self.part(slot as usize..slot as usize + 1) };
        (&mut velocities[0].packed, &mut progress[0])
    }

    /// Of any body that a constraint of the group names.
    pub fn velocity(&mut self, slot: u32) -> Twist<D> {
        // SAFETY: no batch can be running while this is borrowed, and no other group writes such a slot.
        D::unpack(&unsafe { self.shared.velocities.get(slot as usize) }.packed)
    }

    #[inline(always)]
    pub fn mass_data(&self) -> &'a [MassData<D>] {
        self.shared.masses
    }

    /// What the sweeps read of them.
    pub fn bytes(&self) -> usize {
        self.writable.len() * size_of::<Velocity<D>>()
    }

    /// Requests the bodies of a batch that is soon due. Another thread may have written them last, and between
    /// cores that share no cache, waiting for that costs more than the thread gains.
    #[inline(always)]
    pub fn prefetch(&self, [firsts, seconds]: &Slots) {
        for (&first, &second) in firsts.iter().zip(seconds) {
            // Every thread reads the ground and the kinematic bodies, so none may take them.
            for slot in [first, second] {
                let slot = std::hint::select_unpredictable(self.writable.contains(&slot), slot, firsts[0]);
                prefetch_for_writing(self.shared.velocities.address(slot as usize));
            }
        }
    }

    #[inline(always)]
    pub fn velocities<I: Isa>(&self, slots: &Slots) -> [Twists<D, I>; 2] {
        [
            D::gather_twists(&self.records(&slots[0]), |body| &body.packed),
            D::gather_twists(&self.records(&slots[1]), |body| &body.packed),
        ]
    }

    #[inline(always)]
    pub fn set_velocities<I: Isa>(&self, slots: &Slots, velocities: &[Twists<D, I>; 2]) {
        // Copies, which the compiler need not read again after each write.
        let (own, first) = (self.own.clone(), self.writable.start);
        for side in 0..2 {
            let packed = D::pack_twists(&velocities[side]);
            for lane in 0..LANES {
                let place = slots[side][lane].wrapping_sub(first) as usize;
                if own.has(place) {
                    // SAFETY: no other batch has this slot, by the promise made to `new`.
                    unsafe { own.get_mut(place) }.packed = packed[lane];
                }
            }
        }
    }

    #[inline(always)]
    pub fn gather(&self, slots: &Slots) -> MassLanes<'a, D> {
        let mut records = [[&self.shared.masses[0]; LANES]; 2];
        for side in 0..2 {
            for lane in 0..LANES {
                records[side][lane] = &self.shared.masses[slots[side][lane] as usize];
            }
        }
        MassLanes(records)
    }

    #[inline(always)]
    fn records(&self, slots: &[u32; LANES]) -> [&Velocity<D>; LANES] {
        // SAFETY: the ground is never written.
        let mut records = [unsafe { self.shared.velocities.get(0) }; LANES];
        for lane in 0..LANES {
            // SAFETY: only this batch writes its slots, and it does so after these references are gone.
            records[lane] = unsafe { self.shared.velocities.get(slots[lane] as usize) };
        }
        records
    }
}

/// The mass data of the first and of the second body of eight constraints.
pub(super) struct MassLanes<'a, D: Kernels>([[&'a MassData<D>; LANES]; 2]);

impl<D: Kernels> MassLanes<'_, D> {
    /// A body that is not `pushed` acts as if it were infinitely heavy.
    #[inline(always)]
    pub fn masses<I: Isa>(&self, pushed: [Mask<I>; 2]) -> Masses<D, I> {
        let mut masses = Masses::<D, I>::zeroed();
        for side in 0..2 {
            let (records, scale) = (&self.0[side], pushed[side].keep(Lanes::splat(1.0)));
            masses.linear[side] = <D::Vectors<I>>::gather(records, |body| body.inverse_mass) * scale;
            masses.angular[side] = D::gather_inertias::<I, _>(records, |body| &body.inverse_inertia) * scale;
        }
        masses
    }

    #[inline(always)]
    pub fn entries<I: Isa>(&self) -> [Twists<D, I>; 2] {
        [D::gather_twists(&self.0[0], |body| &body.entry), D::gather_twists(&self.0[1], |body| &body.entry)]
    }

    /// The most speed that forces add to either body: along `normal`, and along any axis.
    #[inline(always)]
    pub fn fall<I: Isa>(&self, normal: D::Vectors<I>) -> [Lanes<I>; 2] {
        let first = <D::Vectors<I>>::gather(&self.0[0], |body| body.fall);
        let second = <D::Vectors<I>>::gather(&self.0[1], |body| body.fall);
        [first.dot(normal).abs().max(second.dot(normal).abs()), first.largest().max(second.largest())]
    }

    /// The lanes in which a body that is not rigid moves, given [`Self::entries`].
    #[inline(always)]
    pub fn moving_partners<I: Isa>(&self, entries: &[Twists<D, I>; 2]) -> Mask<I> {
        let mut speed = Lanes::zero();
        for side in 0..2 {
            let [mass, ..] = Lanes::<I>::gather(&self.0[side], |body| [body.mass; 4]);
            speed += (!mass.above(Lanes::zero()))
                .keep(entries[side].linear.largest() + entries[side].angular.largest());
        }
        speed.above(Lanes::zero())
    }

    /// The larger of the two.
    #[inline(always)]
    pub fn radius<I: Isa>(&self) -> Lanes<I> {
        let [first, ..] = Lanes::<I>::gather(&self.0[0], |body| [body.radius; 4]);
        let [second, ..] = Lanes::<I>::gather(&self.0[1], |body| [body.radius; 4]);
        first.max(second)
    }
}
