//! Tyres, and the vehicles that drive them. Both are joints between the world and a chassis, whose z is forward and
//! whose y is up. A tyre borrows what it stands on as its first end. Only 3D has them.

use glam::Vec3;
use impetus_geometry::Dimension;

use super::definition::check_maximum;
use super::{Action, Detail, DriveSpring, Joints, Mechanism};
use crate::core::{Archive, BodyId, InputError, JointId, Mechanics};

const SAMPLES: usize = 21;
pub const MAX_GEARS: usize = 24;

/// A curve from zero to some end, beyond which it is level. Its samples are closest near zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    values: [f32; SAMPLES],
    end: f32,
    /// The first sample that is as high as any.
    peak: usize,
}

impl Profile {
    /// Values below zero count as zero.
    pub fn new(end: f32, value_at: impl Fn(f32) -> f32) -> Result<Self, InputError> {
        let mut profile = Self {
            values: [0.0; SAMPLES],
            end: InputError::check_range("the curve's end", end, 1e-6..=1e6)?,
            peak: 0,
        };
        for index in 0..SAMPLES {
            profile.values[index] =
                InputError::check_position("the curve", value_at(profile.place_of(index)))?.max(0.0);
            if profile.values[index] > profile.values[profile.peak] * 1.001 {
                profile.peak = index;
            }
        }
        Ok(profile)
    }

    pub const LEVEL: Self = Self { values: [1.0; SAMPLES], end: 1.0, peak: 0 };

    pub fn at(&self, place: f32) -> f32 {
        let index = (((place / self.end).sqrt() * (SAMPLES - 1) as f32) as usize).min(SAMPLES - 2);
        let (low, high) = (self.place_of(index), self.place_of(index + 1));
        self.values[index]
            + (self.values[index + 1] - self.values[index]) * ((place - low) / (high - low)).clamp(0.0, 1.0)
    }

    /// Its place and its value.
    pub fn peak(&self) -> [f32; 2] {
        [self.place_of(self.peak), self.values[self.peak]]
    }

    fn place_of(&self, index: usize) -> f32 {
        self.end * (index * index) as f32 * (1.0 / ((SAMPLES - 1) * (SAMPLES - 1)) as f32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tyre {
    /// Of its centre at full droop, in the chassis's own coordinates.
    pub position: Vec3,
    pub radius: f32,
    pub width: f32,
    pub travel: f32,
    /// In hertz, of its share of the chassis.
    pub frequency: f32,
    pub damping_ratio: f32,
    pub is_driven: bool,
    pub max_steering: f32,
    pub brake_torque: f32,
    pub handbrake_torque: f32,
    pub grip: f32,
    /// Shares of the grip: by the ratio of slip, and by the angle of slip.
    pub forward_grip: Profile,
    pub side_grip: Profile,
}

/// What a driver does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    pub throttle: f32,
    pub brake: f32,
    pub handbrake: f32,
    pub steering: f32,
    /// −1 is reverse, and 0 neutral. An automatic gearbox changes it.
    pub gear: i32,
}

/// It drives all the tyres of its chassis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vehicle {
    pub controls: Controls,
    pub max_torque: f32,
    /// Shares of that, from the least rpm at zero to the greatest at one.
    pub torque_curve: Profile,
    pub min_rpm: f32,
    pub max_rpm: f32,
    /// Zero beyond the last gear.
    pub gear_ratios: [f32; MAX_GEARS],
    pub reverse_ratio: f32,
    pub final_ratio: f32,
    pub is_automatic: bool,
    /// From an open differential at zero to a locked one at one.
    pub limited_slip: f32,
    /// The share of a spring's stiffness with which it resists a difference from the tyre across from it.
    pub anti_roll: f32,
    pub has_anti_lock: bool,
    pub has_traction_control: bool,
}

impl Tyre {
    pub(super) fn check(&self) -> Result<(), InputError> {
        InputError::check_position("the position", self.position)?;
        InputError::check_range("the radius", self.radius, 1e-4..=1e4)?;
        for (what, value) in [("the width", self.width), ("the travel", self.travel), ("the grip", self.grip)]
        {
            InputError::check_range(what, value, 0.0..=1e4)?;
        }
        InputError::check_range("the steering", self.max_steering, -1e4..=1e4)?;
        [self.brake_torque, self.handbrake_torque]
            .into_iter()
            .try_for_each(|torque| check_maximum("the brake's torque", torque))?;
        DriveSpring::new(self.frequency, self.damping_ratio).check()
    }
}

impl Controls {
    fn check(&self) -> Result<(), InputError> {
        InputError::check_range("the throttle", self.throttle, -1.0..=1.0)?;
        InputError::check_range("the steering", self.steering, -1.0..=1.0)?;
        InputError::check_range("the brake", self.brake, 0.0..=1.0)?;
        InputError::check_range("the handbrake", self.handbrake, 0.0..=1.0)?;
        InputError::check_range("the gear", self.gear as f32, -1.0..=MAX_GEARS as f32).map(drop)
    }

    pub(super) fn describe(&mut self, archive: &mut Archive) {
        let mut gear = (self.gear + 1) as u8;
        archive.at_most(&mut gear, MAX_GEARS as u8 + 1);
        self.gear = i32::from(gear) - 1;
        [&mut self.throttle, &mut self.brake, &mut self.handbrake, &mut self.steering]
            .into_iter()
            .for_each(|number| archive.floats(number));
        archive.check(self.check().is_ok(), "a vehicle's controls are out of range");
    }
}

impl Vehicle {
    pub fn gear_count(&self) -> i32 {
        self.gear_ratios.iter().take_while(|&&ratio| ratio > 0.0).count() as i32
    }

    pub(super) fn check(&self) -> Result<(), InputError> {
        let numbers = [
            self.max_torque,
            self.min_rpm,
            self.max_rpm,
            self.reverse_ratio,
            self.final_ratio,
            self.anti_roll,
        ];
        for number in numbers.into_iter().chain(self.gear_ratios) {
            InputError::check_range("the value", number, 0.0..=1e9)?;
        }
        InputError::check_range("the limited slip", self.limited_slip, 0.0..=1.0)?;
        self.controls.check()
    }
}

/// What steps change of a vehicle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Engine {
    pub controls: Controls,
    pub rpm: f32,
    /// Seconds until it may shift again.
    pub wait: f32,
}

/// What steps change of a tyre.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rolling {
    /// Of its rim about its axle, positive forward.
    pub speed: f32,
    pub angle: f32,
    pub compression: f32,
    pub steering: f32,
    /// Of the spring and of the stop along the normal, and of the grip forward and to the side.
    pub forces: [f32; 4],
    pub slip: f32,
    pub slip_angle: f32,
    pub is_touching: bool,
    /// From its centre to where it touches, in the chassis's axes.
    pub sole: Vec3,
    /// Of the ground: the shape, and the piece of that.
    pub piece: [u32; 2],
}

impl Rolling {
    pub(super) fn describe(&mut self, archive: &mut Archive) {
        [&mut self.speed, &mut self.angle, &mut self.compression]
            .into_iter()
            .for_each(|number| archive.floats(number));
        archive.cache(|archive| {
            [&mut self.steering, &mut self.slip, &mut self.slip_angle]
                .into_iter()
                .for_each(|number| archive.floats(number));
            archive.floats(&mut self.forces);
            archive.flag(&mut self.is_touching);
            archive.floats(&mut self.sole);
            archive.bits(&mut self.piece);
        });
    }
}

/// A tyre's rows in one step. In the air, only its wheel's part is not zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Patch<D: Dimension> {
    /// From the centres of the ground and of the chassis.
    pub arms: [D::Vector; 2],
    /// The side force acts this much higher.
    pub lift: D::Vector,
    /// The normal, forward and to the left.
    pub axes: [D::Vector; 3],
    /// The velocity of the ground that its body's does not include.
    pub drift: D::Vector,
    pub pushes_ground: bool,
    /// Along the normal: the spring's stiffness, damping and stretch, and the gap to the stop.
    pub suspension: [f32; 4],
    /// Forward and to the side: the speed of slip that a unit impulse takes.
    pub compliances: [f32; 2],
    pub friction: f32,
    /// The wheel's inertia as a mass at its rim, and the speed that the drive alone would give that.
    pub wheel_mass: f32,
    pub free_speed: f32,
    /// The brake's greatest impulse at the rim, and the ratio of slip up to which it acts.
    pub brake: f32,
    pub braked_slip: f32,
    pub keeps_awake: bool,
    pub radius: f32,
    pub travel: f32,
    /// The compression at the start, which is negative above the ground, and how it changes along the normal.
    pub compression: [f32; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tread<D: Dimension> {
    pub rolling: Rolling,
    pub patch: Patch<D>,
}

impl<D: Mechanics> Joints<D> {
    /// In no order.
    pub fn tyres(&self) -> &[JointId] {
        &self.tyres
    }

    /// Of a tyre or a vehicle.
    #[inline]
    pub fn chassis(&self, id: JointId) -> BodyId {
        self.headers[id.index()].bodies[1]
    }

    #[inline]
    pub fn tyre(&self, id: JointId) -> Option<(&Tyre, &Rolling)> {
        match (&self.definitions[id.index()].action, self.details.get(id.index())?) {
            (Action::Mechanism(Mechanism::Tyre(tyre), _), Detail::Tread(tread)) => {
                Some((tyre, &tread.rolling))
            }
            _ => None,
        }
    }

    /// The controls that count are the engine's.
    #[inline]
    pub fn vehicle(&self, id: JointId) -> Option<(&Vehicle, &Engine)> {
        match (&self.definitions[id.index()].action, self.details.get(id.index())?) {
            (Action::Mechanism(Mechanism::Vehicle(vehicle), _), Detail::Engine(engine)) => {
                Some((vehicle, engine))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn set_detail(&mut self, id: JointId, detail: Detail<D>) {
        self.details[id.index()] = detail;
    }
}
