//! Cars. Before each solve, every tyre of an awake chassis finds its ground and gets its rows. The joints keep all
//! of their state, and the solver does the rest.

mod drivetrain;
mod grip;
mod ground;

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use impetus_geometry::{D3, Rotation};
use smallvec::SmallVec;

use self::drivetrain::Shaft;
use self::ground::{Ground, Nearby};
use crate::body::Body;
use crate::core::tuning::MAX_DRIVE_FREQUENCY;
use crate::core::{BodyId, JointId};
use crate::joint::{Controls, Detail, Joints, Patch, Rolling, Tread, Tyre};
use crate::query::Queries;

/// A wheel's inertia, as a mass at its rim and as a share of what it carries. So a toy drives as a truck does.
const WHEEL_MASS: f32 = 0.03;
/// The least cosine between the normal and the suspension that counts. A steeper kerb would be a wall.
const MIN_SQUARENESS: f32 = 0.3;
/// The share of its inner tyres' load that the hardest cornering may take off them.
const MAX_TRANSFER: f32 = 0.7;

/// One tyre, while its chassis is worked on.
struct Corner<'a> {
    id: JointId,
    tyre: &'a Tyre,
    rolling: Rolling,
    /// Of its centre at full droop: from the chassis's centre of mass, in its axes.
    place: Vec3,
    /// From the wheel's axes to the chassis's.
    steered: Quat,
    ground: Option<Ground>,
}

/// The new detail of a tyre or a vehicle, and what a tyre is near.
pub(crate) struct Update {
    pub id: JointId,
    pub detail: Detail<D3>,
    pub ground: Option<BodyId>,
}

/// The tyres of one body, or its vehicles.
fn parts_of(chassis: BodyId, joints: &Joints<D3>) -> impl Iterator<Item = JointId> {
    joints.edges(chassis).iter().map(|edge| edge.joint).filter(move |&id| joints.chassis(id) == chassis)
}

/// Whether a tyre is the one that stands for its chassis.
pub(crate) fn is_first_tyre(id: JointId, joints: &Joints<D3>) -> bool {
    !joints.is_broken(id)
        && parts_of(joints.chassis(id), joints).find(|&id| joints.tyre(id).is_some()) == Some(id)
}

/// Makes the rows of all the tyres of a rigid body. Its oldest vehicle drives them.
pub(crate) fn roll(
    id: BodyId,
    (joints, queries): (&Joints<D3>, Queries<D3>),
    dt: f32,
    updates: &mut Vec<Update>,
) {
    let chassis = queries.body(id);
    let driver =
        parts_of(id, joints).filter(|&id| joints.vehicle(id).is_some()).min_by_key(|&id| joints.order(id));
    let mut vehicle = driver.and_then(|id| joints.vehicle(id)).map(|(vehicle, &engine)| (vehicle, engine));
    let controls = vehicle.map_or(Controls::default(), |(_, engine)| engine.controls);
    let corner = |id: JointId| {
        let (tyre, &rolling) = joints.tyre(id)?;
        let place = chassis.collider.stretch().mul_vec3(tyre.position) - chassis.mass.centre;
        let (steering, steered) = (controls.steering * tyre.max_steering, Quat::IDENTITY);
        Some(Corner { id, tyre, rolling: Rolling { steering, ..rolling }, place, steered, ground: None })
    };
    let mut corners = SmallVec::<[Corner; 4]>::from_iter(parts_of(id, joints).filter_map(corner));
    corners.sort_unstable_by_key(|corner| joints.order(corner.id));
    steer(&mut corners);
    let nearby = Nearby::of(id, &corners, queries, dt);
    corners.iter_mut().for_each(|corner| corner.ground = nearby.ground_of(corner));

    let (anti_roll, first) = (vehicle.map_or(0.0, |(vehicle, _)| vehicle.anti_roll), updates.len());
    let loads = corners.iter().map(|corner| corner.rolling.forces[0] + corner.rolling.forces[1]);
    let mean_load = loads.sum::<f32>() / corners.len() as f32;
    let mut shafts = SmallVec::<[Shaft; 4]>::new();
    for corner in &corners {
        let mut tread =
            Tread { rolling: corner.rolling, patch: suspend(corner, &corners, chassis, anti_roll) };
        shafts.push(grip::take_hold(corner, &mut tread, (chassis, queries), (mean_load, dt)));
        let ground = corner.ground.as_ref().map(|ground| ground.body);
        updates.push(Update { id: corner.id, detail: Detail::Tread(tread), ground });
    }
    if let Some(((vehicle, engine), id)) = vehicle.as_mut().zip(driver) {
        drivetrain::drive(vehicle, engine, &mut shafts, dt);
        updates.push(Update { id, detail: Detail::Engine(*engine), ground: None });
    }
    for (update, shaft) in updates[first..].iter_mut().zip(&shafts) {
        if let Detail::Tread(tread) = &mut update.detail {
            shaft.turn(&mut tread.patch);
        }
    }
}

/// By Ackermann's geometry: all roll about one point on the line of the fixed axle, so that none scrubs. A tyre's own
/// angle is that which it would have in the middle of the car.
fn steer(corners: &mut [Corner]) {
    let fixed = corners.iter().filter(|corner| corner.tyre.max_steering == 0.0);
    let (sum, count) =
        fixed.fold((Vec3::ZERO, 0.0), |(sum, count), corner| (sum + corner.place, count + 1.0));
    for corner in corners.iter_mut().filter(|corner| corner.rolling.steering != 0.0) {
        let (lever, mut angle) = (corner.place - sum / count, corner.rolling.steering);
        if lever.z.abs() > corner.tyre.radius {
            let (sin, cos) = libm::sincosf(angle);
            angle = libm::atan2f(sin, cos - sin * lever.x / lever.z);
        }
        corner.steered = Quat::from_turn(Vec3::Y * angle);
    }
}

/// All of a tyre's rows but their grip, and what the drivetrain does.
fn suspend(corner: &Corner, corners: &[Corner], chassis: &Body<D3>, anti_roll: f32) -> Patch<D3> {
    let (tyre, mass, rotation) =
        (corner.tyre, chassis.params.mass / corners.len() as f32, chassis.state.rotation);
    let in_air =
        Patch { wheel_mass: WHEEL_MASS * mass, radius: tyre.radius, travel: tyre.travel, ..Patch::default() };
    let Some(ground) = &corner.ground else { return in_air };
    let compression_of = |corner: &Corner| {
        corner.ground.as_ref().map_or(0.0, |ground| ground.height.max(0.0).min(corner.tyre.travel))
    };
    let across = opposite(corner, corners);
    let anti_roll = across.map_or(0.0, |_| anti_roll);
    let compression =
        compression_of(corner) - across.map_or(0.0, compression_of) * anti_roll / (1.0 + anti_roll);

    // The wheel has no mass, so the ground's push balances the spring along the suspension.
    let squareness = ground.normal.y.max(MIN_SQUARENESS);
    let omega = if ground.height < 0.0 { 0.0 } else { TAU * tyre.frequency.min(MAX_DRIVE_FREQUENCY) };
    let sprung = mass * omega / (squareness * squareness);
    let (stiffness, damping) = (sprung * omega * (1.0 + anti_roll), 2.0 * sprung * tyre.damping_ratio);
    let forward = (corner.steered * Vec3::X).cross(ground.normal).normalize_or_zero();
    let touch = corner.place + Vec3::Y * ground.height + ground.sole;
    let arm = rotation * touch;
    Patch {
        arms: [arm - ground.offset, arm],
        lift: rotation
            * Vec3::Y
            * lift(-touch.y, ground.friction * tyre.grip * tyre.side_grip.peak()[1], corners),
        axes: [ground.normal, forward, ground.normal.cross(forward)].map(|axis| rotation * axis),
        drift: ground.drift,
        pushes_ground: ground.is_pushed,
        suspension: [
            stiffness,
            damping,
            -compression * squareness,
            (tyre.travel - ground.height) * squareness,
        ],
        compression: [ground.height, -1.0 / squareness],
        ..in_air
    }
}

/// The tyre on the same axle: the one on the other side that is nearest to its mirror image.
fn opposite<'a>(corner: &Corner, corners: &'a [Corner]) -> Option<&'a Corner<'a>> {
    let (own, reach) = (corner.tyre.position, corner.tyre.radius);
    let is_across = |other: &&Corner| {
        other.tyre.position.x * own.x < 0.0 && (other.tyre.position.z - own.z).abs() < reach
    };
    let distance = |other: &Corner| other.tyre.position.distance_squared(own.with_x(-own.x));
    corners.iter().filter(is_across).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// How far above the ground the side force must act, so that a chassis whose centre of mass has this height slides
/// before it tips. It is the height of a real suspension's roll centre, and zero for a car that is low enough.
fn lift(height: f32, grip: f32, corners: &[Corner]) -> f32 {
    let reach = |sign: f32| corners.iter().map(|corner| sign * corner.place.x).fold(0.0, f32::max);
    (height - MAX_TRANSFER * reach(1.0).min(reach(-1.0)) / grip).max(0.0)
}
