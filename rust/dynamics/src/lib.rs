//! The physics world: bodies, contacts, the solver and queries. `world/step.rs` is the place to start.

mod area;
mod attractor;
mod body;
mod broad_phase;
mod character;
mod contact;
mod continuous;
mod core;
mod d2;
mod d3;
mod fluid;
mod graph;
mod impact;
mod joint;
mod query;
mod soft;
mod solver;
mod vehicle;
mod view;
mod world;

pub use area::OverlapEvent;
pub use attractor::{Attraction, Attractor, FieldFalloff, drag_force};
pub use body::{
    AreaParams, Body, Collider, DampMode, Damping, Density, Filter, Fluid, Gravity, Impact, ImpactEvent,
    Locks, Material, Mode, OneWay, OverlapKind, Override, OverrideMode, Params, Sensor, SensorSettings,
    ShapeSlot, Surface, Wind,
};
pub use character::{Brace, Foothold, Jostle, MotionContact, MotionQuery, MotionResult, MotionTests};
pub use contact::ReportedContact;
pub use fluid::{FluidEffect, LastStep, Splash};
pub use impact::{Approach, ImpactBody, ImpactPoint, LastingContact};
pub use joint::{
    Actuator, Axis, Breakage, Controls, Drive, DriveSpring, ForceLimit, Joint, LinearMode, MAX_GEARS,
    Mechanism, Profile, Pulley, Rope, Strength, Tyre, Vehicle, Weld, Wheel,
};
pub use query::{Fractions, Queries, QueryFilter, QueryShape, RayResult, RestInfo, ShapeRef};
pub use soft::{SoftBody, SoftMesh, SoftParams};
pub use world::{
    BodyMut, FormatError, Phase, Simulate, Snapshot, SoftBodyMut, Stats, Throw, TyreReading, UserData, World,
    axes_of_snapshot, history,
};

pub use self::core::tuning::{MAX_COORDINATE, MAX_MAGNITUDE, MAX_SPEED, MIN_MASS};
pub use self::core::{
    Angles, BodyId, Environment, InputError, JointId, Matching, Mechanics, Mismatch, Settings,
    SleepThresholds, Tag, Twist,
};
