//! Eight manifolds, solved together.
//!
//! Normals and levers stay fixed through a step, so a point's separation is linear in the bodies' moves,
//! just as its closing speed is in their velocities. The points of a manifold are solved against each
//! other through a small matrix, and the bodies are touched once with the sum.

use std::mem::offset_of;

use bytemuck::Zeroable;
use impetus_base::{Isa, LANES, Lanes, Mask, Quad, prefetch_bytes};

use super::bodies::{ColourBodies, Slots};
use super::softness::Softness;
use crate::contact::{ContactManifold, ContactPair};
use crate::core::tuning::{
    BOUNCE_FALL_STEPS, CONTACT_CYCLES, CONTACT_DAMPING_PER_SUBSTEP, FIXED_CONTACT_CYCLES, HEAP_BODIES,
    MAX_HEAP_STIFFENING, MAX_PUSH_SPEED, MIN_CONTACT_DAMPING, MIN_SHED_SPEED, SHED_DEAD_BAND,
};
use crate::core::{Friction, Kernels, Masses, Twists, WideLinear};
use crate::core::{from_quad, to_quad};
use crate::{Mechanics, Twist};

/// Sweeps over a manifold's points for a bounce. Fewer would set a box spinning when it lands flat.
const BOUNCE_SWEEPS: usize = 4;

/// What is the same for all contacts of one group of islands.
#[derive(Clone, Copy)]
pub(super) struct ContactSettings {
    inverse_substep: f32,
    substeps: f32,
    /// From a stored load to the first guess for a substep.
    warm_start: f32,
    between_bodies: Softness,
    against_fixed: Softness,
    max_push_speed: f32,
    least_bounce: f32,
}

impl ContactSettings {
    pub fn new(substep: f32, substeps: u32, warm_start: f32, length_unit: f32, bodies: usize) -> Self {
        // A heap's depth grows at most with the root of its bodies, and stiffness with the square of the cycles.
        let stiffening = (bodies as f32 / HEAP_BODIES).sqrt().clamp(1.0, MAX_HEAP_STIFFENING).sqrt();
        let damping_ratio = (CONTACT_DAMPING_PER_SUBSTEP * substeps as f32).max(MIN_CONTACT_DAMPING);
        Self {
            inverse_substep: 1.0 / substep,
            substeps: substeps as f32,
            warm_start,
            between_bodies: Softness::spring(
                CONTACT_CYCLES * stiffening,
                damping_ratio * stiffening,
                substep,
            ),
            against_fixed: Softness::spring(FIXED_CONTACT_CYCLES, damping_ratio, substep),
            max_push_speed: MAX_PUSH_SPEED * length_unit,
            least_bounce: BOUNCE_FALL_STEPS * MIN_SHED_SPEED * length_unit,
        }
    }
}

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
struct Point<D: Kernels, I: Isa> {
    /// Anchor × normal, about the first body.
    lever: D::Angulars<I>,
    /// Zero for an unused point.
    mass: Lanes<I>,
    separation: Lanes<I>,
    impulse: Lanes<I>,
    first_separation: Lanes<I>,
    total_impulse: Lanes<I>,
    /// The distance from the middle of the manifold, at which it resists twisting.
    spread: Lanes<I>,
}

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct ContactBatch<D: Kernels, I: Isa> {
    pub slots: Slots,
    point_count: u8,
    /// Whether any lane has some restitution.
    pub bouncy: bool,
    normal: D::Vectors<I>,
    /// A lever about the first body, less the same about the second.
    lever_offset: D::Angulars<I>,
    masses: Masses<D, I>,
    bias_rate: Lanes<I>,
    mass_scale: Lanes<I>,
    /// To the middle of the manifold.
    arms: [D::Vectors<I>; 2],
    friction_coefficient: Lanes<I>,
    friction: D::Friction<I>,
    total_friction: D::Vectors<I>,
    bounce: Lanes<I>,
    points: D::Points<Point<D, I>>,
    /// The speed at one point that an impulse at another causes, by `coupling_index`.
    couplings: [Lanes<I>; 6],
}

#[inline(always)]
const fn coupling_index(one: usize, other: usize) -> usize {
    let (low, high) = if one < other { (one, other) } else { (other, one) };
    high * (high - 1) / 2 + low
}

/// Calls a method that is generic over the number of points, so that its loops unroll into registers.
macro_rules! for_point_count {
    ($batch:ident.$method:ident($($argument:expr),*)) => {
        match $batch.point_count {
            1 => $batch.$method::<1>($($argument),*),
            3.. if D::MAX_POINTS > 2 => $batch.$method::<4>($($argument),*),
            _ => $batch.$method::<2>($($argument),*),
        }
    };
}

impl<D: Mechanics, I: Isa> ContactBatch<D, I> {
    /// Requests what `relax` reads, or only what `push` does. `like` is a neighbour, which has most likely as many points.
    #[inline(always)]
    pub fn prefetch(&self, like: &Self, relaxes: bool) {
        let (head, point) = if relaxes {
            (offset_of!(Self, bounce), size_of::<Point<D, I>>())
        } else {
            (offset_of!(Self, arms), offset_of!(Point<D, I>, first_separation))
        };
        prefetch_bytes(self, head);
        self.points.as_ref().iter().take(like.point_count.into()).for_each(|own| prefetch_bytes(own, point));
        if like.point_count > 1 {
            prefetch_bytes(
                &self.couplings,
                if like.point_count > 2 { size_of_val(&self.couplings) } else { 1 },
            );
        }
    }

    /// Reads the manifolds, and applies last step's impulses as a first guess.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        slots: &Slots,
        (pairs, contacts): (&[&ContactPair<D>; LANES], &[&ContactManifold<D>; LANES]),
        bodies: &ColourBodies<D>,
        settings: &ContactSettings,
    ) {
        let [coefficient, bounce, pushes_first, pushes_second] = Lanes::<I>::gather(pairs, |pair| {
            [pair.friction, pair.bounce, f32::from(pair.pushed[0]), f32::from(pair.pushed[1])]
        });
        let pushed = [pushes_first.above(Lanes::zero()), pushes_second.above(Lanes::zero())];
        let (both, soft, stiff) = (pushed[0] & pushed[1], settings.between_bodies, settings.against_fixed);
        self.slots = *slots;
        self.point_count = contacts.iter().fold(1, |most, contact| most.max(contact.point_count));
        self.bouncy = bounce.above(Lanes::zero()).any();
        self.normal = WideLinear::gather(contacts, |contact| contact.normal);
        self.masses = bodies.masses(slots, pushed);
        self.bias_rate = both.select(Lanes::splat(soft.bias_rate), Lanes::splat(stiff.bias_rate));
        self.mass_scale = both.select(Lanes::splat(soft.mass_scale), Lanes::splat(stiff.mass_scale));
        (self.friction_coefficient, self.bounce) = (coefficient, bounce);

        let offset: D::Vectors<I> = WideLinear::gather(pairs, |pair| pair.offset);
        self.lever_offset = D::wide_cross(offset, self.normal);
        let (middle, push) =
            for_point_count!(self.prepare_points(contacts, &Entry::gather(bodies, slots), settings));
        self.arms = [middle, middle - offset];
        let warm_start = Lanes::splat(settings.warm_start);
        let guess = Twists {
            linear: <D::Vectors<I>>::gather(contacts, |contact| contact.friction_load.linear) * warm_start,
            angular: <D::Angulars<I>>::gather(contacts, |contact| contact.friction_load.angular) * warm_start,
        };
        self.friction = Friction::new(self.normal, &self.arms, &self.masses, guess);
        self.total_friction = Zeroable::zeroed();

        let mut velocities = bodies.velocities(slots);
        self.apply_push(&mut velocities, push);
        self.apply_friction(&mut velocities, self.friction.impulse(self.normal));
        bodies.set_velocities(slots, &velocities);
    }

    /// Returns the middle of the manifold and the first guess.
    #[inline(always)]
    fn prepare_points<const N: usize>(
        &mut self,
        contacts: &[&ContactManifold<D>; LANES],
        entry: &Entry<D, I>,
        settings: &ContactSettings,
    ) -> (D::Vectors<I>, Push<D, I>) {
        let [count, slop, _, _] =
            Lanes::<I>::gather(contacts, |contact| [f32::from(contact.point_count), contact.slop, 0.0, 0.0]);
        let separations = Lanes::<I>::gather(contacts, |contact| to_quad(contact.separations.as_ref()));
        let loads = Lanes::<I>::gather(contacts, |contact| to_quad(contact.loads.as_ref()));
        let linear = self.normal.dot((self.masses.linear[0] + self.masses.linear[1]) * self.normal);

        let [a, b] = &entry.velocities;
        let parting = self.normal.dot(b.linear - a.linear) - self.lever_offset.dot(b.angular);
        let per_fall =
            Lanes::splat(BOUNCE_FALL_STEPS) / entry.bounce_threshold.max(Lanes::splat(settings.least_bounce));

        let mut anchors = [<D::Vectors<I>>::zeroed(); N];
        let mut impulses = [Lanes::zero(); N];
        let mut least = separations[0];
        for index in 0..N {
            let used = count.above(Lanes::splat(index as f32));
            anchors[index] = WideLinear::gather(contacts, |contact| contact.anchors[index]);
            let lever = D::wide_cross(anchors[index], self.normal);
            let spins = [
                D::wide_inertia(&self.masses.angular[0], lever),
                D::wide_inertia(&self.masses.angular[1], lever - self.lever_offset),
            ];
            for earlier in 0..index {
                let other = self.points.as_ref()[earlier].lever;
                self.couplings[coupling_index(earlier, index)] =
                    linear + other.dot(spins[0]) + (other - self.lever_offset).dot(spins[1]);
            }
            let response = linear + lever.dot(spins[0]) + (lever - self.lever_offset).dot(spins[1]);
            let mass = used.keep(response.recip_or_zero());
            // A stack that has taken a blow holds far more load than its weight, and would spring back with
            // it. So a point sheds load as it parts, and all of it at the speed of one step's fall.
            let falls = (parting + lever.dot(b.angular - a.angular)) * per_fall;
            let kept = (Lanes::splat(1.0 + SHED_DEAD_BAND) - falls).clamp(Lanes::zero(), Lanes::splat(1.0));
            impulses[index] = mass.above(Lanes::zero()).keep(loads[index] * kept * settings.warm_start);
            least = used.select(least.min(separations[index]), least);
            self.points.as_mut()[index] = Point {
                lever,
                mass,
                separation: separations[index],
                impulse: impulses[index],
                first_separation: separations[index],
                total_impulse: Lanes::zero(),
                spread: Lanes::zero(),
            };
        }

        // Points well clear of the surface bear no friction, so they don't pull the middle their way.
        let mut middle = anchors[0];
        if N > 1 {
            let mut total = Lanes::zero();
            middle = Zeroable::zeroed();
            let (floor, per_slop) = (least.max(Lanes::zero()), slop.recip_or_zero());
            for index in 0..N {
                let nearness = Lanes::splat(1.0) - (separations[index] - floor) * per_slop;
                let weight = count
                    .above(Lanes::splat(index as f32))
                    .keep(nearness.clamp(Lanes::zero(), Lanes::splat(1.0)));
                middle += anchors[index] * weight;
                total += weight;
            }
            middle = middle * total.recip_or_zero();
            for index in 0..N {
                let away = anchors[index] - middle;
                self.points.as_mut()[index].spread = away.dot(away).sqrt();
            }
        }
        (middle, self.sum(impulses))
    }

    /// Pushes overlapping points apart with a spring, and lets a gap close but no more.
    #[inline(always)]
    pub fn push(&mut self, bodies: &ColourBodies<D>, settings: &ContactSettings) {
        let mut velocities = bodies.velocities(&self.slots);
        let push = for_point_count!(self.push_points(&velocities, settings));
        self.apply_push(&mut velocities, push);
        bodies.set_velocities(&self.slots, &velocities);
    }

    #[inline(always)]
    fn push_points<const N: usize>(
        &mut self,
        velocities: &[Twists<D, I>; 2],
        settings: &ContactSettings,
    ) -> Push<D, I> {
        let mut rows = self.rows::<N>(velocities);
        for index in 0..N {
            let separation = self.points.as_ref()[index].separation;
            let open = separation.above(Lanes::zero());
            let spring = (self.bias_rate * separation).max(Lanes::splat(-settings.max_push_speed));
            rows.errors[index] += open.select(separation * settings.inverse_substep, spring);
            rows.scales[index] = open.select(Lanes::splat(1.0), self.mass_scale);
        }
        self.sweep(&mut rows, 1);
        self.keep(&rows)
    }

    /// After the bodies have moved: takes back the speed that pushing added, then applies friction.
    #[inline(always)]
    pub fn relax(&mut self, bodies: &ColourBodies<D>, settings: &ContactSettings) {
        let deltas = bodies.deltas(&self.slots);
        let mut velocities = bodies.velocities(&self.slots);
        let (push, [pressure, twisting]) =
            for_point_count!(self.relax_points(&velocities, &deltas, settings));
        self.apply_push(&mut velocities, push);

        let [a, b] = &velocities;
        let slip = Twists { linear: b.at(self.arms[1]) - a.at(self.arms[0]), angular: b.angular - a.angular };
        let limits = [self.friction_coefficient * pressure, self.friction_coefficient * twisting];
        let change = self.friction.solve(self.normal, slip, limits);
        self.apply_friction(&mut velocities, change);
        self.total_friction += self.friction.impulse(self.normal).linear;
        bodies.set_velocities(&self.slots, &velocities);
    }

    /// Also returns the summed normal impulse, and the same weighted by each point's spread.
    #[inline(always)]
    fn relax_points<const N: usize>(
        &mut self,
        velocities: &[Twists<D, I>; 2],
        deltas: &[Twists<D, I>; 2],
        settings: &ContactSettings,
    ) -> (Push<D, I>, [Lanes<I>; 2]) {
        let opened = self.along_normal::<N>(deltas);
        let mut rows = self.rows::<N>(velocities);
        for index in 0..N {
            let point = &mut self.points.as_mut()[index];
            point.separation = point.first_separation + opened[index];
            rows.errors[index] += point.separation.max(Lanes::zero()) * settings.inverse_substep;
            // An idle point with a gap is left to the next push. Braking for it now would split a hit over
            // two steps, and the second would see too little of its speed.
            let idle = point.separation.above(Lanes::zero()) & !point.impulse.above(Lanes::zero());
            rows.scales[index] = (!idle).keep(Lanes::splat(1.0));
        }
        self.sweep(&mut rows, 1);
        let mut sums = [Lanes::zero(); 2];
        for index in 0..N {
            let point = &mut self.points.as_mut()[index];
            point.total_impulse += rows.impulses[index];
            sums[0] += rows.impulses[index];
            sums[1] += rows.impulses[index] * point.spread;
        }
        (self.keep(&rows), sums)
    }

    /// After the substeps: sends points that hit back at a share of the speed they came in with.
    #[inline(always)]
    pub fn rebound(&mut self, bodies: &ColourBodies<D>) {
        let entry = Entry::gather(bodies, &self.slots);
        let mut velocities = bodies.velocities(&self.slots);
        let push = for_point_count!(self.rebound_points(&velocities, &entry));
        self.apply_push(&mut velocities, push);
        bodies.set_velocities(&self.slots, &velocities);
    }

    #[inline(always)]
    fn rebound_points<const N: usize>(
        &mut self,
        velocities: &[Twists<D, I>; 2],
        entry: &Entry<D, I>,
    ) -> Push<D, I> {
        let entering = self.along_normal::<N>(&entry.velocities);
        let mut rows = self.rows::<N>(velocities);
        let mut bounces = [self.bounce.above(Lanes::zero()); N];
        for index in 0..N {
            let pushed = self.points.as_ref()[index].total_impulse.above(Lanes::zero());
            bounces[index] = bounces[index] & pushed & entering[index].below(-entry.bounce_threshold);
            rows.errors[index] += self.bounce * entering[index];
            rows.scales[index] = bounces[index].keep(Lanes::splat(1.0));
            (rows.starts[index], rows.impulses[index]) = (Lanes::zero(), Lanes::zero());
        }
        self.sweep(&mut rows, BOUNCE_SWEEPS);
        for index in 0..N {
            let point = &mut self.points.as_mut()[index];
            point.total_impulse += rows.impulses[index];
            point.impulse = (!bounces[index]).keep(point.impulse);
        }
        self.sum(rows.impulses)
    }

    #[inline(always)]
    pub fn results(&self, settings: &ContactSettings) -> Results {
        let (mut loads, mut impulses) = ([Lanes::<I>::zero(); 4], [Lanes::<I>::zero(); 4]);
        let (mut pressure, mut total) = (Lanes::zero(), self.total_friction.dot(self.total_friction));
        for index in 0..D::MAX_POINTS {
            if index < usize::from(self.point_count) {
                let point = &self.points.as_ref()[index];
                (loads[index], impulses[index]) = (point.impulse * settings.substeps, point.total_impulse);
                pressure += loads[index];
                total += impulses[index];
            }
        }
        // Without pressure there is no friction to remember, and a NaN must not outlive its step.
        let sound: Mask<I> = pressure.above(Lanes::zero()) & pressure.below(Lanes::splat(f32::INFINITY));
        let finite: Mask<I> = total.below(Lanes::splat(f32::INFINITY));
        for (load, impulse) in loads.iter_mut().zip(&mut impulses) {
            (*load, *impulse) = (sound.keep(*load), finite.keep(*impulse));
        }
        let (friction, scale) = (self.friction.impulse(self.normal), Lanes::splat(settings.substeps));
        Results {
            loads: Lanes::to_quads(loads),
            impulses: Lanes::to_quads(impulses),
            slide_loads: WideLinear::select(sound, friction.linear * scale, Zeroable::zeroed()).to_quads(),
            twist_loads: WideLinear::select(sound, friction.angular * scale, Zeroable::zeroed()).to_quads(),
            friction_impulses: WideLinear::select(finite, self.total_friction, Zeroable::zeroed()).to_quads(),
        }
    }

    /// How fast, or how far, the second body leaves the first at each point.
    #[inline(always)]
    fn along_normal<const N: usize>(&self, [a, b]: &[Twists<D, I>; 2]) -> [Lanes<I>; N] {
        let mut speeds = [self.normal.dot(b.linear - a.linear) - self.lever_offset.dot(b.angular); N];
        let spin = b.angular - a.angular;
        for index in 0..N {
            speeds[index] += self.points.as_ref()[index].lever.dot(spin);
        }
        speeds
    }

    #[inline(always)]
    fn rows<const N: usize>(&self, velocities: &[Twists<D, I>; 2]) -> Rows<I, N> {
        let mut impulses = [Lanes::zero(); N];
        for index in 0..N {
            impulses[index] = self.points.as_ref()[index].impulse;
        }
        Rows { errors: self.along_normal(velocities), scales: [Lanes::zero(); N], starts: impulses, impulses }
    }

    /// Gauss-Seidel over the points, there and back again so that no corner is favoured.
    #[inline(always)]
    fn sweep<const N: usize>(&self, rows: &mut Rows<I, N>, sweeps: usize) {
        self.solve_row(rows, 0);
        for _ in 0..sweeps {
            for index in 1..N {
                self.solve_row(rows, index);
            }
            for index in (0..N - 1).rev() {
                self.solve_row(rows, index);
            }
        }
    }

    #[inline(always)]
    fn solve_row<const N: usize>(&self, rows: &mut Rows<I, N>, index: usize) {
        let (mass, before) = (self.points.as_ref()[index].mass, rows.impulses[index]);
        // `errors` leaves out what the row's own impulse has changed, so this is the row's exact solution.
        let start = rows.starts[index];
        rows.impulses[index] = (rows.scales[index] * (start - mass * rows.errors[index])).max(Lanes::zero());
        for other in 0..N {
            if other != index {
                rows.errors[other] +=
                    self.couplings[coupling_index(index, other)] * (rows.impulses[index] - before);
            }
        }
    }

    /// Keeps the rows' impulses, and returns what they add.
    #[inline(always)]
    fn keep<const N: usize>(&mut self, rows: &Rows<I, N>) -> Push<D, I> {
        let mut changes = rows.impulses;
        for index in 0..N {
            changes[index] -= rows.starts[index];
            self.points.as_mut()[index].impulse = rows.impulses[index];
        }
        self.sum(changes)
    }

    #[inline(always)]
    fn sum<const N: usize>(&self, impulses: [Lanes<I>; N]) -> Push<D, I> {
        let mut push = Push { impulse: impulses[0], torque: self.points.as_ref()[0].lever * impulses[0] };
        for index in 1..N {
            push.impulse += impulses[index];
            push.torque += self.points.as_ref()[index].lever * impulses[index];
        }
        push
    }

    #[inline(always)]
    fn apply_push(&self, velocities: &mut [Twists<D, I>; 2], Push { impulse, torque }: Push<D, I>) {
        self.masses.apply(velocities, self.normal * impulse, [torque, torque - self.lever_offset * impulse]);
    }

    #[inline(always)]
    fn apply_friction(&self, velocities: &mut [Twists<D, I>; 2], Twists { linear, angular }: Twists<D, I>) {
        let torques =
            [D::wide_cross(self.arms[0], linear) + angular, D::wide_cross(self.arms[1], linear) + angular];
        self.masses.apply(velocities, linear, torques);
    }
}

/// How the bodies of eight manifolds entered the step.
struct Entry<D: Kernels, I: Isa> {
    velocities: [Twists<D, I>; 2],
    bounce_threshold: Lanes<I>,
}

impl<D: Kernels, I: Isa> Entry<D, I> {
    #[inline(always)]
    fn gather(bodies: &ColourBodies<D>, slots: &Slots) -> Self {
        let records = [bodies.inertials(&slots[0]), bodies.inertials(&slots[1])];
        let [first, ..] = Lanes::<I>::gather(&records[0], |body| [body.bounce_threshold; 4]);
        let [second, ..] = Lanes::<I>::gather(&records[1], |body| [body.bounce_threshold; 4]);
        let velocities = [
            D::gather_twists(&records[0], |body| &body.entry),
            D::gather_twists(&records[1], |body| &body.entry),
        ];
        Self { velocities, bounce_threshold: first.max(second) }
    }
}

/// The summed normal impulse of a manifold, and its torque about the first body.
#[derive(Clone, Copy)]
struct Push<D: Kernels, I: Isa> {
    impulse: Lanes<I>,
    torque: D::Angulars<I>,
}

/// The normal rows of eight manifolds during one pass.
struct Rows<I: Isa, const N: usize> {
    /// How much faster each point parts than it should.
    errors: [Lanes<I>; N],
    /// One for a rigid row, less for a soft one, and zero for one that is off.
    scales: [Lanes<I>; N],
    starts: [Lanes<I>; N],
    impulses: [Lanes<I>; N],
}

/// A batch's results, lane by lane.
pub(super) struct Results {
    loads: [Quad; LANES],
    impulses: [Quad; LANES],
    slide_loads: [Quad; LANES],
    twist_loads: [Quad; LANES],
    friction_impulses: [Quad; LANES],
}

impl Results {
    #[inline(always)]
    pub fn store<D: Mechanics>(&self, lane: usize, contact: &mut ContactManifold<D>) {
        contact.loads = from_quad(&self.loads[lane]);
        contact.impulses = from_quad(&self.impulses[lane]);
        contact.friction_load =
            Twist::new(from_quad(&self.slide_loads[lane]), from_quad(&self.twist_loads[lane]));
        contact.friction_impulse = from_quad(&self.friction_impulses[lane]);
        contact.update_touch(self.impulses[lane].iter().sum::<f32>() > 0.0);
    }
}
