//! Every tuned constant of the world, with its reason. Lengths are in metres; a world scales them by
//! its length unit.

/// A length too small to see.
pub const SLOP: f32 = 0.005;
/// Shapes this near get a contact, which lets them close the gap but not pass it. A pair that has moved
/// less than this since it was last collided cannot have gained a point, so its manifolds are recycled.
pub const CONTACT_MARGIN: f32 = 4.0 * SLOP;
/// Half the thickness that a rigid body's segments and flat hulls get. Without any, the least overlap with a mesh would
/// put one on the other side.
pub const SKIN: f32 = 0.2 * SLOP;
/// Caps the margin by a body's inner radius, so that dice and 8 px sprites are not treated as crates.
pub const MARGIN_PER_RADIUS: f32 = 0.25;
/// The share of the usual margin below which a body's size no longer shrinks it.
pub const MIN_MARGIN_SHARE: f32 = 0.02;
/// A body's own slop, as a share of its margin.
pub const SLOP_PER_MARGIN: f32 = SLOP / CONTACT_MARGIN;
/// Slops of gap or overlap that count as none, so that rounding starts no work.
pub const REST_GAP: f32 = 0.02;
/// Margins within which the corners of a turning body get contact points. More would visit much of a mesh.
pub const MAX_SWING_MARGINS: f32 = 4.0;
/// Likewise for a body that tips over what it touches, in its own radii.
pub const MAX_TIPPING: f32 = 0.02;
/// Its own radii that a body looks ahead for impacts. A faster one would pair with half the world, and is left
/// to the sweeps.
pub const MAX_LOOKAHEAD: f32 = 64.0;
/// Radians that a body may turn before its recycled normals are too stale.
pub const MAX_RECYCLED_TURN: f32 = 0.03;
/// Slops that a body which can roll may move before it is collided again.
pub const ROLLING_RECYCLE: f32 = 0.002;
/// Likewise toward or away from a mesh. A point that its manifold has left out may sink in by as much.
pub const UNEVEN_RECYCLE: f32 = 0.25;
/// The cosine above which a new manifold continues an old one.
pub const SAME_NORMAL: f32 = 0.95;

/// The sine below which two surfaces at a seam count as one slope.
pub const SEAM_SHALLOW_SINE: f32 = 0.05;
/// The sine by which such a surface may turn a sliding body upwards, and the slops by which it may also lift one
/// in a step. Both only allow for rounding.
pub const SEAM_HARMLESS_SINE: f32 = 1e-3;
pub const SEAM_HARMLESS_RISE: f32 = 0.002;
/// Slops of slip in a step below which a body rests on a surface. The solver's errors in a heap are of that size.
pub const SEAM_RESTING_SLIP: f32 = HEAP_GAP;

/// The share of its inner radius that a shape may go into scenery in one step. Below one, its centre
/// stays on the near side of the thinnest wall.
pub const SWEEP_DEPTH: f32 = 0.75;
/// The share of the allowed depth at which a sweep counts as a hit. The rest lets it advance quickly.
pub const SWEEP_TRIGGER: f32 = 0.6;
/// Slops that a stopped body is left inside what it hit, so that the next step surely finds the contact.
pub const SWEEP_BITE: f32 = 0.25;
/// A sweep that needs more rounds stops the body where it got to, which is safe.
pub const MAX_SWEEP_ROUNDS: usize = 128;
/// Legs of a body's way in a step, beyond the one that the solver has found. After that it waits for the next.
pub const MAX_RICOCHETS: usize = 32;

/// Room around a body's bounds, in contact margins: more means fewer tree edits, but more idle pairs.
pub const FAT_MARGINS: f32 = 2.5;
/// Further steps of travel that a body's room in the tree reaches ahead.
pub const FAT_LOOKAHEAD: f32 = 2.0;
/// Likewise for an area, whose room makes no pairs and so costs less.
pub const AREA_LOOKAHEAD: f32 = 5.0;

/// The error that the solver leaves in a velocity, as a share of the island's top speed.
pub const TOLERANCE: f32 = 0.01;
/// It need not be less than this many slops a second, nor may it be more than that many in a step.
pub const MIN_TOLERANCE: f32 = 0.02;
pub const MAX_TOLERANCE: f32 = 0.25;
/// Slops in a step that the worst contact of a heap may be left with, once more rounds gain little.
pub const LOOSEST_TOLERANCE: f32 = 1.0;
/// Slops of correction that are not worth a solve in a heap.
pub const HEAP_GAP: f32 = 0.1;
/// Slops of gap within which a point of a touching manifold bears load. The solve of a move may leave that much open,
/// and a body would then tip onto that point anew in every step.
pub const HELD_GAP: f32 = 2.0 * HEAP_GAP;
/// The share of such a gap that the solve of the forces closes under a load. It is that solve's own error, which
/// the warm start sums up. Fed back whole, it would rock a body from corner to corner ever harder.
pub const HELD_SHARE: f32 = 0.1;
/// The share of an overlap that one step undoes. All of it would overshoot where iterations do.
pub const PUSH_SHARE: f32 = 0.5;
/// Metres a second at which overlapping bodies part at most.
pub const MAX_PUSH_SPEED: f32 = 3.0;
/// Sweeps pass an error from a heavy body through a light one this many times too slowly.
pub const LARGE_MASS_RATIO: f32 = 20.0;
/// A kinematic body pushes with at most this many times the island's momentum in a step. It is enough for a
/// wedge, and keeps a press from shooting out what it squeezes.
pub const MAX_LEVERAGE: f32 = 8.0;
/// The share of its preload that a wedged body keeps from step to step.
pub const WEDGE_RELIEF: f32 = 0.8;
/// The share of its usual response below which axis locks have taken a row's freedom: a hundredth of a radian.
pub const LOCKED_FREEDOM: f32 = 1e-4;
/// Slops a second below which surfaces meet without an impact.
pub const MIN_IMPACT_SPEED: f32 = 4.0;
/// An impact also needs what forces add along its normal in this many steps. A lower hop would end within them.
pub const IMPACT_FALL_STEPS: f32 = 2.0;

/// How many times the thresholds of sleep a body may move while it stays in one place.
pub const MAX_TREMBLE: f32 = 4.0;
/// Seconds that a body may stay in its place, awake, before the least errors count as what keeps it so.
/// Between them, a small island's tolerance falls a hundredfold.
pub const LINGERING: [f32; 2] = [2.0, 20.0];
/// Metres a second squared below which a force neither wakes a body nor keeps it awake.
pub const FAINT_PULL: f32 = 0.005;

/// The share of gravity within which the forces on a floater must balance before it may sleep.
pub const FLOATING_BALANCE: f32 = 0.015;
/// Metres above a fluid's area up to which its waves reach.
pub const MAX_WAVE_HEIGHT: f32 = 100.0;

/// Metres and radians a second at which a joint's error closes at most, so that a teleport flings nothing.
pub const MAX_JOINT_SPEED: f32 = 30.0;
pub const MAX_JOINT_SPIN: f32 = 30.0;
/// Radians by which closing a joint's gap may turn a body in a step. Beyond it, a turn is not linear.
pub const MAX_JOINT_CORRECTION: f32 = 0.5;
/// Radians in a step up to which a loaded link keeps its spin. Faster whipping is beyond what a step resolves.
pub const MAX_RESOLVED_TURN: f32 = 0.4;
/// The most impulse of a motor, against that which takes its own bodies to its speed. One that is blocked would
/// otherwise push harder for ever.
pub const MAX_MOTOR_GAIN: f32 = 1e4;
/// Hertz. Far beyond what a step resolves, and low enough to square.
pub const MAX_DRIVE_FREQUENCY: f32 = 1e4;
/// Bodies with no more joints than this between them may stay inside each other, if they begin so. It spans a
/// ragdoll's neck, chest, shoulder and arm.
pub const CLOSE_JOINTS: u32 = 3;

/// Steps between sorts of the awake bodies by position, which keeps each thread on its own bodies.
pub const SORT_PERIOD: u64 = 32;
/// Awake bodies that it takes to repay waking a thread, on each of two.
pub const BODIES_PER_THREAD: usize = 64;
/// Soft bodies, each of which is stepped by one thread, that repay waking one more.
pub const SOFT_BODIES_PER_THREAD: usize = 2;

/// A thread's work falls as 1 / threads, while what it costs to meet grows with their number. The sum is least at a
/// number that goes by the root of the work.
pub fn threads_for(bodies: usize) -> usize {
    (2 * bodies / BODIES_PER_THREAD).isqrt()
}

/// Seconds. A shorter step moves nothing that a float can hold, and dividing by it overflows.
pub const MIN_STEP: f32 = 1e-7;
/// Seconds. A longer step is cut to this, which keeps every product in range.
pub const MAX_STEP: f32 = 10.0;
/// Metres a second.
pub const MAX_SPEED: f32 = 10_000.0;
/// Radians a second: a marble that rolls at 80 metres a second.
pub const MAX_SPIN: f32 = 10_000.0;
/// In world units. Floats are 64 units apart there.
pub const MAX_COORDINATE: f32 = 1e9;
/// Of any other input. Its square is still finite.
pub const MAX_MAGNITUDE: f32 = 1e18;
/// Kilograms.
pub const MIN_MASS: f32 = 1e-9;
/// Bodies, areas and soft bodies in one world: about a gigabyte.
pub const MAX_BODIES: usize = 1 << 20;
/// Pairs grow with the square of the bodies in one spot, and would otherwise take any machine's memory.
pub const MAX_PAIRS: usize = 1 << 22;
pub const MAX_REPORTED_CONTACTS: u32 = 4096;
pub const MAX_SUBSTEPS: u32 = 64;

/// The precision of a shape query: casts stop this near, and shapes this near still touch.
pub const QUERY_TOLERANCE: f32 = 1e-4;
/// Gaps that a cast may step along its path to change its gap by one. Beyond that it grazes, and a curved
/// surface no longer follows its tangent.
pub const GRAZING_RATIO: f32 = 16.0;
/// The cosine below which two touches may be the two sides of one gap, and so no pieces of one surface.
pub const OPPOSITE_NORMAL: f32 = -0.9;
/// The least margin of a motion test. Below it, the rounding of a floor's own corners shows.
pub const MIN_MOTION_MARGIN: f32 = 5e-5;
/// The share of its margin that a character keeps from what it rests on. Inside the margin, it still finds its floor.
pub const SKIN_SHARE: f32 = 0.8;
/// The share of its margin by which a character's gap may be off.
pub const SKIN_TOLERANCE: f32 = 0.05;
/// Times that a motion test looks again after being pushed out of an overlap, or passing a seam.
pub const MAX_MOTION_ROUNDS: usize = 4;
/// Margins of overlap at the start that count as a collision in any test. Godot's own engines cannot push a
/// body out from much deeper, and games rely on that to ask whether a place is free.
pub const DEEP_MARGINS: f32 = 32.0;
/// Enough to leave a corner of 60° to within a thousandth of the depth.
pub const RECOVERY_ITERATIONS: usize = 24;
/// The share of an overlap that a character undoes if it walked into it. Two characters see each other a tick
/// late, and would bounce for ever if each undid all of it.
pub const MOVING_RECOVERY: f32 = 0.7;
/// The share of a character's inner radius that a body must move in a step to be cast against it. After less,
/// the shortest way out is the way back.
pub const SHOVE_PER_RADIUS: f32 = 0.5;
/// Radians in a step up to which a turn moves a point in a straight line.
pub const MAX_STRAIGHT_TURN: f32 = 0.5;
/// The cosine that a normal must have against a one-way direction. Above zero, so that rounding cannot make a side solid.
pub const MIN_ONE_WAY_FACING: f32 = 0.01;
