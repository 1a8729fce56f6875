//! The physics world: bodies, contacts, the solver and queries. `step.rs` is the place to start.

mod activity;
mod areas;
mod body;
mod broad_phase;
mod contacts;
mod d2;
mod d3;
mod error;
mod fields;
mod hash;
mod impacts;
mod integrate;
mod islands;
mod joints;
mod mechanics;
mod motion;
mod predict;
mod queries;
mod settings;
mod snapshot;
mod solver;
mod stats;
mod step;
mod sweeps;
mod tuning;
mod twist;
mod union_find;
mod validate;
mod world;

pub use areas::{Gravity, OverlapEvent, Override, OverrideMode, Visitor, Wind, Zone};
pub use body::{
    Body, BodyMut, Collider, DampMode, Damping, Filter, Locks, Mode, OneWay, Params, ShapeSlot, Tag,
};
pub use contacts::ReportedContact;
pub use d3::{SoftBody, SoftBodyMut, SoftMesh, SoftParams};
pub use error::InputError;
pub use fields::{Attraction, Attractor, FieldFalloff, drag_force};
pub use impacts::{Approach, Impact, ImpactPoint, News, Party, Sensor, SensorSettings};
pub use joints::{
    Actuator, Angles, Axis, Breakage, Drive, DriveSpring, Effort, Joint, JointId, Strength, Tether,
};
pub use mechanics::Mechanics;
pub use motion::{MotionContact, MotionQuery, MotionResult, MotionTests};
pub use predict::Throw;
pub use queries::{Fractions, Queries, QueryFilter, QueryShape, RayResult, RestInfo, ShapeRef};
pub use settings::{Environment, Settings, SleepThresholds};
pub use snapshot::{FormatError, Matching, Mismatch, Note, Snapshot, axes_of_snapshot};
pub use stats::{Phase, Stats};
pub use tuning::{MAX_COORDINATE, MAX_MAGNITUDE};
pub use twist::Twist;
pub use world::{BodyId, World};
