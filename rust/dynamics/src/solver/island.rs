//! What the solver measures of an island, and how much work it then spends on it.

use impetus_geometry::{Linear, Vector, WorldAabb, WorldPoint};

use super::batch::StepContext;
use super::bodies::MassData;
use super::group::PlannedIsland;
use crate::core::tuning::{
    HEAP_GAP, LARGE_MASS_RATIO, LINGERING, LOOSEST_TOLERANCE, MAX_TOLERANCE, MIN_TOLERANCE, REST_GAP,
    TOLERANCE,
};
use crate::core::{Mechanics, Twist};

/// The cost of a direct solve grows with the cube of an island's loops.
const MAX_DIRECT_LOOPS: usize = 64;
/// A larger island is solved directly only if it is delicate or calm.
const MAX_SMALL_BODIES: usize = 12;
/// A larger one that is in motion is a heap, whatever its masses.
const MAX_LOADED_BODIES: usize = 32;
const MAX_SLENDER_LOOPS: usize = 4;
/// In contacts. A longer one gets a tighter tolerance.
const SHORT_COLUMN: f32 = 4.0;
/// Likewise for a loose body, by its slenderness. Beyond the second, it gets no tighter.
const POST: [f32; 2] = [3.0, 15.0];
/// Multiples of the least rounds that a heap gets, a calm one, and a deep one or a structure. The next step goes on from there.
const HEAP_EFFORT: f32 = 2.0;
const CALM_EFFORT: f32 = 8.0;
const MOST_EFFORT: f32 = 32.0;
/// Steps of falling below which an island is calm: for its top speed, or for the mean speed of a heap.
const CALM: [f32; 2] = [2.0, 0.5];
/// Likewise for a chain that is held at both ends. Its links turn as it sags, which adds to their speed.
const SLOW_SPAN: f32 = 12.0;
/// Radians a second that the errors of a calm island may amount to. It is half of Godot's threshold of sleep.
const STILL_SPIN: f32 = 0.07;
/// Likewise for a small one, which would otherwise lean over at that rate.
const LEANING_SPIN: f32 = 0.01;
/// A heap rings if its mean velocity changes in a step by this share of its mean speed, and of its tolerance.
const RINGING: [f32; 2] = [0.05, 0.3];
/// The overlaps between which a heap gets ever more of the effort that its depth asks for, in radii of its smallest body.
const CRUSHING: [f32; 2] = [0.2, 0.6];
/// Parts of the loosest tolerance in which speeds are summed.
const RESOLUTION: f32 = 65536.0;

/// The three solves of a step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Forces,
    Move,
    Impacts,
}

/// No order of the bodies can change any of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct IslandState {
    /// At least its whole mass.
    pub mass: f32,
    /// Of its fastest point.
    pub speed: f32,
    /// Whether it may be solved directly. Otherwise it is a heap.
    pub is_sparse: bool,
    /// Whether it is one free body among things that stand still, and goes further in the step than it reaches.
    pub is_shot: bool,
    /// Whether the least error would add up: in a column, a chain, a press, or under a heavy body.
    is_delicate: bool,
    is_small: bool,
    /// Whether it swings as a whole, as a tall heap does under a new load.
    rings: bool,
    /// From zero to one, as its bodies are pressed deep into each other.
    crushing: f32,
    /// The effort that either is worth. A load takes about a round to pass each layer of a heap.
    deep_effort: f32,
    /// Whether its joints make it one solid. After a few rounds it would give like rubber, and nothing would break.
    is_structure: bool,
    /// Whether it has nearly stopped, so that the solver's errors are what keeps it from rest.
    is_calm: bool,
    /// The error that may be left in a velocity, and in the move.
    tolerances: [f32; 2],
    loosest: f32,
    /// Of its smallest body.
    radius: f32,
    /// The most speed that forces add to a body in a step.
    fall: f32,
    /// The greatest error in the last pass that measured.
    pub error: f32,
    /// That of its move, before any correction.
    pub first_error: f32,
    /// Whether the passes still work on it.
    pub is_live: bool,
    /// Whether its move needed a solve of its own.
    pub is_corrected: bool,
    /// Whether any of its contacts has some restitution, or may break.
    pub is_bouncy: bool,
}

impl IslandState {
    #[inline]
    pub fn of<D: Mechanics>(bodies: &[MassData<D>], planned: &PlannedIsland, context: &StepContext) -> Self {
        let [mut mass, mut speed, mut fall, mut wait] = [0.0_f32; 4];
        let [mut least_mass, mut slop, mut radius] = [f32::INFINITY; 3];
        for body in bodies {
            (mass, speed, fall) =
                (mass.max(body.mass), speed.max(body.speed), fall.max(body.fall.abs().max_element()));
            (least_mass, slop, radius) =
                (least_mass.min(body.mass), slop.min(body.slop), radius.min(body.radius));
            wait = wait.max(body.slow_time);
        }
        let (is_calm, is_small) = (speed <= CALM[0] * fall, bodies.len() <= MAX_SMALL_BODIES);
        let (has_few_loops, slop_speed) = (planned.loops <= MAX_DIRECT_LOOPS, slop * context.inverse_dt);
        // One body on another is a column already, but loose ones that tumble over each other are none.
        let is_stack_of_two = (bodies.len(), planned.supports, planned.joints) == (2, 1, 0);
        let is_slender = planned.loops <= MAX_SLENDER_LOOPS
            && (planned.depth > 0 || is_stack_of_two)
            && (is_calm || is_small || planned.stacked == 0);
        let is_heavy = mass > LARGE_MASS_RATIO * least_mass && (is_calm || bodies.len() <= MAX_LOADED_BODIES);
        let is_loaded = is_heavy || (planned.is_driven && is_small) || (planned.is_structure && !is_small);
        let is_delicate = is_slender || (has_few_loops && is_loaded);
        let is_sparse = is_delicate || (has_few_loops && (is_small || is_calm));
        let (scale, gap) = if is_delicate { (speed, 0.5 * REST_GAP) } else { (speed.max(fall), HEAP_GAP) };
        let (mut tolerance, mut patience) = (TOLERANCE * scale, 1.0);
        if is_small && planned.joints == 0 {
            // On a narrow base, a slip that is left over shifts the load from one corner to the other.
            let slenderness = bodies.iter().map(|body| body.slenderness).fold(POST[0], f32::max);
            let share = POST[0] / slenderness.min(POST[1]);
            tolerance *= share * share;
        }
        if is_small && is_calm {
            tolerance = tolerance.min(LEANING_SPIN * radius);
            // What sinks by an error is lifted again by the move, at a power of weight × error. That can keep a
            // slow swing going for ever, and all the more under a heavy part.
            patience = LINGERING[0] / wait.clamp(LINGERING[0], LINGERING[1]);
        }
        let tolerance =
            tolerance.max(MIN_TOLERANCE * slop).min(MAX_TOLERANCE * slop_speed) * patience * patience;
        // A column that bends shows only 1 / n² of its top's speed at each contact, and would buckle unnoticed.
        // So does a taut bridge, which would gather speed unnoticed.
        let is_span = planned.joints > bodies.len() && speed <= SLOW_SPAN * fall;
        let length = if is_span { planned.depth } else { planned.stacked };
        let share =
            if is_slender && (is_calm || is_span) { (SHORT_COLUMN / length as f32).min(1.0) } else { 1.0 };
        let is_shot = bodies.len() == 1
            && (planned.joints, planned.is_driven) == (0, false)
            && D::unpack(&bodies[0].entry).linear.length() * context.dt > radius;
        Self {
            is_shot,
            mass: mass * bodies.len() as f32,
            speed: speed + fall,
            radius,
            fall,
            is_sparse,
            is_delicate,
            is_small,
            rings: false,
            crushing: 0.0,
            deep_effort: 0.0,
            is_structure: planned.is_structure && !is_small,
            is_calm,
            tolerances: [tolerance, tolerance.max(gap * slop_speed)].map(|error| error * share * share),
            loosest: LOOSEST_TOLERANCE * slop_speed,
            error: 0.0,
            first_error: 0.0,
            is_live: true,
            is_corrected: false,
            is_bouncy: false,
        }
    }

    pub fn tolerance(&self, goal: Goal) -> f32 {
        self.tolerances[usize::from(goal == Goal::Move)]
    }

    /// Judges a heap as a whole. No single contact shows that it rings, since that error is spread over all.
    pub fn measure_heap<D: Mechanics>(
        &mut self,
        bodies: &[MassData<D>],
        mut velocities: impl Iterator<Item = D::Vector>,
    ) {
        // Sums of integers do not depend on their order.
        let (per_unit, count) = (RESOLUTION / self.loosest, bodies.len() as f32);
        let whole = |value: f32| i64::from((value * per_unit) as i32);
        let mean = |values: &mut dyn Iterator<Item = D::Vector>| {
            let (mut sums, mut mean) = ([0_i64; 3], D::Vector::ZERO);
            values.for_each(|value| (0..D::AXES).for_each(|axis| sums[axis] += whole(value[axis])));
            (0..D::AXES).for_each(|axis| mean[axis] = sums[axis] as f32 / (per_unit * count));
            mean
        };
        let entries = || bodies.iter().map(|body| D::unpack(&body.entry).linear);
        let (before, after) = (mean(&mut entries()), mean(&mut velocities));
        // Against the heap itself, which may ride on something.
        let stir = mean(&mut entries().map(|entry| (entry - before).abs())).max_element();
        let speed = stir + before.abs().max_element();
        let least_change = RINGING[0] * speed + RINGING[1] * self.tolerances[0];
        self.rings = stir < CALM[0] * self.fall && (after - before).abs().max_element() > least_change;
        self.is_calm = stir < CALM[1] * self.fall;
        if self.is_calm {
            self.tolerances[0] = self.tolerances[0].min(TOLERANCE * self.fall);
        }
    }

    /// Constraints do no work, so their solution has no more energy than free flight. What has more is far from that,
    /// however small its errors. In a loop that is all but locked, the last step's stress may be such a kick.
    pub fn measure_gain<D: Mechanics>(
        &mut self,
        bodies: &[MassData<D>],
        velocities: impl Iterator<Item = Twist<D>>,
    ) {
        let per_unit = RESOLUTION * RESOLUTION / (self.mass * self.speed * self.speed);
        let (mut free, mut solved) = (0_i64, 0_i64);
        for (body, velocity) in bodies.iter().zip(velocities) {
            let whole = |velocity| (body.twice_energy(velocity) * per_unit) as i64;
            let entry = D::unpack(&body.entry);
            free = free.saturating_add(whole(Twist::new(entry.linear + body.fall, entry.angular)));
            solved = solved.saturating_add(whole(velocity));
        }
        self.is_delicate |= solved as f32 > free as f32 * (1.0 + 2.0 * TOLERANCE);
    }

    /// Once it is prepared, when its error is its deepest overlap.
    pub fn note_overlap(&mut self) {
        self.crushing =
            ((self.error / self.radius - CRUSHING[0]) / (CRUSHING[1] - CRUSHING[0])).clamp(0.0, 1.0);
    }

    /// Counts its layers along the way that it falls, if that matters.
    pub fn measure_depth<D: Mechanics>(
        &mut self,
        bodies: &[MassData<D>],
        centres: impl Iterator<Item = WorldPoint<D>>,
    ) {
        if !self.rings && self.crushing == 0.0 {
            return;
        }
        let (bounds, mut falls) = (WorldAabb::<D>::of_points(centres), D::Vector::ZERO);
        let [mut least, mut most] = [f32::INFINITY, 0.0];
        for body in bodies {
            (falls, least, most) = (falls.max(body.fall.abs()), least.min(body.mass), most.max(body.mass));
        }
        let layers = bounds.half_extents().dot(falls.normalize_or_zero()) / self.radius;
        self.deep_effort = (layers * (most / least).sqrt()).min(MOST_EFFORT);
    }

    /// Whether its error is worth more rounds, after `effort` times the least. The error is that of its worst
    /// constraint, which says less about the whole the longer it resists.
    pub fn is_unsettled(&self, goal: Goal, effort: f32) -> bool {
        let (tolerance, is_whole) =
            (self.tolerance(goal), (self.rings && goal == Goal::Forces) || self.is_structure);
        let eased = match self.is_calm {
            true => (tolerance * effort).min(STILL_SPIN * self.radius),
            false => tolerance * effort * effort * effort,
        };
        let eased = eased.max(tolerance).min(self.loosest);
        let usual = if self.is_calm { CALM_EFFORT } else { HEAP_EFFORT };
        let most = match self.is_structure {
            true => MOST_EFFORT,
            false if is_whole => self.deep_effort.max(usual),
            false => (self.deep_effort * self.crushing).max(usual),
        };
        let has_time = self.is_sparse || effort < most;
        // No later step goes on with an impact, so what is left of its error stays as motion.
        let is_strict =
            self.is_delicate || is_whole || (self.is_small && self.is_sparse && goal != Goal::Forces);
        has_time && self.error > if is_strict { tolerance } else { eased }
    }
}
