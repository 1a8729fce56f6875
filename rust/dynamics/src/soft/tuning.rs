//! The tuned constants of soft bodies, with their reasons. Lengths are in metres.

/// How far the surface stays from other shapes, so that they do not show through it between its points.
pub const THICKNESS: f32 = 0.01;
/// A point looks this far for shapes, beyond its expected travel.
pub const MARGIN: f32 = 0.02;
/// A point may travel this many times as far as its velocity suggests.
pub const TRAVEL_ALLOWANCE: f32 = 1.25;
/// A step in which a point outruns its search is done again, up to this often, with a wider one.
pub const MAX_RETRIES: usize = 2;
/// The share of that extra width that is kept for the next step.
pub const SURPRISE_DECAY: f32 = 0.8;
/// The share of the thickness by which a shape may bulge between three points, before it meets their triangle.
pub const BULGE_SHARE: f32 = 0.25;
/// Enough for the corner of a room, with one to spare.
pub const MAX_PLANES: usize = 4;
/// Contacts are revised until a pass changes no speed by more than this many metres a second, plus this share of
/// the fastest point's speed. The slip that is left does work on a load, and sustains a swing of about 30 times its
/// speed against default damping. That must be far below the speed at which points sleep.
pub const REST_ERROR: f32 = 1e-4;
pub const ERROR_SHARE: f32 = 0.01;
/// The visits to contacts that a substep may spend on that, and the passes that it may make in any case.
pub const CONTACT_BUDGET: usize = 4096;
pub const MIN_PASSES: usize = 32;
/// Passes that put a body back onto its supports.
pub const SUPPORT_PASSES: usize = 4;
/// The share of an overlap that a step removes. It becomes speed, so all at once would fling the body.
pub const PUSH_SHARE: f32 = 0.3;
/// Metres a second at which an overlap is left at most.
pub const MAX_PUSH_SPEED: f32 = 1.0;
/// Metres a second. It bounds how far a point searches.
pub const MAX_POINT_SPEED: f32 = 500.0;

/// Newtons a metre of an edge at a stiffness of 1. It falls with the cube, as with Godot's Jolt module.
pub const FULL_STIFFNESS: f32 = 1e5;
/// Above this stiffness, which is the default, a surface also resists folding.
pub const FOLDS_FREELY: f32 = 0.5;
/// Godot Physics takes the damping coefficient off the velocity in each tick. This is its usual tick rate.
pub const DAMPING_RATE: f32 = 60.0;
/// Kilograms a cubic metre.
pub const AIR_DENSITY: f32 = 1.2;
/// Pressure is computed for at least this share of the volume of a ball with the same area, since a flat
/// or crushed mesh has none.
pub const MIN_VOLUME_SHARE: f32 = 0.05;

/// One iteration makes an edge no stiffer than a point's mass over the square of the substep. Substeps are
/// added until pressure, or the weight on a pin or of a rigid body, stretches edges by no more than this.
pub const MAX_STRAIN: f32 = 0.05;
/// About this many edges carry a body that lies on the surface.
pub const EDGES_UNDER_LOAD: f32 = 4.0;
/// Metres a second squared, by which a neighbour's mass counts as a load, with or without gravity.
pub const LOAD_ACCELERATION: f32 = 10.0;
/// The most substeps that a load can ask for. More would lose gravity to rounding.
pub const MAX_LOADED_SUBSTEPS: u32 = 64;
/// Points times substeps that a load can ask for, so that a fine mesh stays affordable.
pub const SUBSTEP_BUDGET: usize = 1 << 17;

/// The share of the world's linear sleep threshold that every point must stay below. Cloth creeps slowly.
pub const SLEEP_SHARE: f32 = 0.3;
/// Vertices within this share of the mesh's size of each other are one point.
pub const WELD_SHARE: f32 = 1e-5;
/// The origin of the points moves in steps of this. A power of two, so that the move is mostly exact.
pub const ORIGIN_GRID: f32 = 16.0;
pub const MAX_PRECISION: u32 = 1000;
pub const MAX_VERTICES: usize = 1 << 22;
/// Caps the radius of a turning neighbour, so that an endless one is not near to every point.
pub const MAX_SWING_RADIUS: f32 = 1e3;
