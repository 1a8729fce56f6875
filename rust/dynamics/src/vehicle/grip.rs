//! How a tyre's grip depends on its slip.
//!
//! Up to the peak of its curve, a tyre is a damper whose force at the present slip is that of the curve. Beyond the
//! peak, the curve bounds its force. A slip is a share of the speed, so the damper becomes rigid as the tyre comes to
//! rest: a car stops, and stays on a slope.
//!
//! To the side, that damper is made for the mean load of the car's tyres. A real tyre too gets little stiffer with its
//! load. Otherwise braking, which takes the load off the rear, would spin the car.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use impetus_geometry::D3;

use super::Corner;
use super::drivetrain::Shaft;
use crate::body::{Body, Mode};
use crate::joint::{Profile, Tread};
use crate::query::Queries;

/// Metres a second. The slip of a slower tyre is measured against this, since it would be mostly noise.
pub(super) const CRAWL: f32 = 1.0;
/// The gap, in radii, that counts as none.
const TOUCHING: f32 = 2e-3;
/// The share of its grip that a tyre has for driving, however hard it corners.
const LEAST_TRACTION: f32 = 0.3;
/// How many times as readily as its tyre's share of the mass a chassis is taken to give way at that tyre.
const CHASSIS_RESPONSE: f32 = 3.0;

impl Profile {
    /// The usual grip by the ratio of slip: all of it at 9%, and 85% when the wheel is locked.
    pub fn forward_grip() -> Self {
        Self::of_rubber(1.0, 0.09, 0.85)
    }

    /// The usual grip by the angle of slip: all of it at 5.6°, or at 8° if the tyre steers. So a car understeers a
    /// little, which keeps it straight at any speed.
    pub fn side_grip(steers: bool) -> Self {
        Self::of_rubber(FRAC_PI_2, FRAC_PI_2 * if steers { 0.09 } else { 0.0625 }, 0.9)
    }

    fn of_rubber(end: f32, peak: f32, sliding: f32) -> Self {
        let value = |slip: f32| {
            let (before, after) =
                ((slip / peak).min(1.0), ((slip - peak) / (0.6 * end - peak)).clamp(0.0, 1.0));
            before * (2.0 - before) - (1.0 - sliding) * after * after * (3.0 - 2.0 * after)
        };
        Self::new(end, value).expect("the usual curves are finite")
    }

    /// The slip for each unit of grip, and the most grip.
    fn secant(&self, slip: f32) -> [f32; 2] {
        let [peak, most] = self.peak();
        let rising = slip.max(0.01 * peak).min(peak);
        let value = self.at(rising);
        [if value > 0.0 { rising / value } else { 0.0 }, if slip > peak { self.at(slip) } else { most }]
    }
}

/// Gives a tyre's rows their grip. Returns what the drivetrain needs to know of it.
pub(super) fn take_hold<'a>(
    corner: &Corner<'a>,
    Tread { rolling, patch }: &mut Tread<D3>,
    (chassis, queries): (&Body<D3>, Queries<D3>),
    (mean_load, dt): (f32, f32),
) -> Shaft<'a> {
    let (tyre, mut shaft) = (corner.tyre, Shaft::free(corner.tyre, patch.wheel_mass, rolling.speed));
    (rolling.is_touching, rolling.slip, rolling.slip_angle) = (false, 0.0, 0.0);
    let Some(ground) = &corner.ground else { return shaft };
    let body = queries.body(ground.body);
    let own = if body.mode() == Mode::Static { Default::default() } else { body.velocity() };
    let velocity_at =
        |lift| chassis.state.velocity.at(patch.arms[1] + lift) - own.at(patch.arms[0] + lift) - patch.drift;
    let (ahead, aside) =
        (velocity_at(Vec3::ZERO).dot(patch.axes[1]), velocity_at(patch.lift).dot(patch.axes[2]));
    let (spinning, speed) =
        (rolling.speed - ahead, (ahead * ahead + aside * aside).sqrt().max(rolling.speed.abs()));
    let (squared, straight) = (spinning * spinning + aside * aside, ahead.abs().max(CRAWL));

    // Both curves are read at the whole slip, since the two directions share one patch of rubber.
    let forward = tyre.forward_grip.secant(squared.sqrt() / speed.max(CRAWL));
    let side = tyre.side_grip.secant(libm::atanf(squared.sqrt() / straight));
    let sideways = if squared > 0.0 { aside * aside / squared } else { 0.5 };
    let (friction, [stiffness, _, stretch, _]) = (tyre.grip * ground.friction, patch.suspension);
    let load = (rolling.forces[0] + rolling.forces[1]).max(-0.5 * stiffness * stretch) * dt;
    let compliance = |slip: f32, load: f32| {
        if load > 0.0 { slip * (speed / (friction * load)).min(crate::MAX_COORDINATE) } else { 0.0 }
    };
    patch.compliances = [compliance(forward[0], load), compliance(side[0], (mean_load * dt).max(0.5 * load))];
    patch.friction = friction * (forward[1] + (side[1] - forward[1]) * sideways);
    patch.keeps_awake = patch.drift != Vec3::ZERO || (!body.mode().is_rigid() && own != Default::default());

    (rolling.sole, rolling.piece) = (ground.sole, ground.piece);
    if ground.height >= -TOUCHING * tyre.radius {
        (rolling.is_touching, rolling.slip, rolling.slip_angle) =
            (true, spinning / straight, libm::atanf(aside / straight));
        let (most, cornering) = (patch.friction * load, rolling.forces[3] * dt);
        (shaft.road, shaft.slip_angle) = (Some(ahead), rolling.slip_angle);
        (shaft.push, shaft.most_push) = (rolling.forces[2] * dt, most);
        shaft.traction = (most * most - cornering * cornering).max(0.0).sqrt().max(LEAST_TRACTION * most);
        shaft.gripping_speed = ahead + patch.compliances[0] * shaft.push;
        shaft.road_mass =
            1.0 / (patch.compliances[0] + CHASSIS_RESPONSE * super::WHEEL_MASS / patch.wheel_mass);
        shaft.brake = ground.rolling_resistance * load;
    }
    shaft
}
