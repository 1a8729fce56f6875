//! `ImpetusVehicle3D`.

use std::ops::RangeInclusive;

use godot::classes::Curve;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use impetus_dynamics::{Controls, MAX_GEARS, Mechanism, Profile, Vehicle};
use impetus_geometry::D3;

use super::curve::{Watch, sample};
use super::tire::ImpetusTire3D;
use super::{Mount, Shown, problems};
use crate::backend::GodotDimension;
use crate::nodes::support::{Shell, WEIGHT, assign, in_editor, require, within};
use crate::report::{ApiError, Result};

const AMOUNT: RangeInclusive<f32> = 0.0..=1e9;
const EITHER_WAY: RangeInclusive<f32> = -1.0..=1.0;

/// The engine, gearbox and brakes of its parent, a `RigidBody3D` with `ImpetusTire3D` children. Needs Impetus.
///
/// The car faces +z, like a `VehicleBody3D`. The defaults suit one of about a tonne. Snapshots keep its controls and
/// its gear.
///
/// ```gdscript
/// func _physics_process(_delta: float) -> void:
///     vehicle.throttle = Input.get_axis("ui_down", "ui_up")
///     vehicle.steering = Input.get_axis("ui_right", "ui_left")
/// ```
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct ImpetusVehicle3D {
    /// From -1 to 1. Against the gear's direction it brakes, and an automatic gearbox then reverses once the car has
    /// nearly stopped. In a manual reverse, either sign drives backward.
    #[export(range = (-1.0, 1.0, 0.01))]
    #[var(get, set)]
    throttle: PhantomVar<f32>,
    /// From 0 to 1. It may be on together with the throttle.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(get, set)]
    brake: PhantomVar<f32>,
    /// From 0 to 1. It acts on the tyres that have a `handbrake_torque`.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(get, set)]
    handbrake: PhantomVar<f32>,
    /// From -1 to 1, where positive is left. It turns the tyres that have a `max_steering`.
    #[export(range = (-1.0, 1.0, 0.01))]
    #[var(get, set)]
    steering: PhantomVar<f32>,
    /// Of the engine.
    #[export(range = (0.0, 2000.0, 0.1, or_greater, suffix = "N·m"))]
    #[var(set)]
    #[init(val = 400.0)]
    max_torque: f32,
    /// The share of `max_torque`, from `min_rpm` at 0 to `max_rpm` at 1. Without one it is all, at any rpm.
    #[export]
    #[var(set)]
    torque_curve: Option<Gd<Curve>>,
    /// The engine idles at this. Below it, the clutch slips.
    #[export(range = (0.0, 5000.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 1000.0)]
    min_rpm: f32,
    /// The engine drives the wheels no faster.
    #[export(range = (0.0, 20_000.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 6000.0)]
    max_rpm: f32,
    /// Of each forward gear, lowest gear first. There may be up to 24.
    #[export]
    #[var(set)]
    #[init(val = PackedFloat32Array::from([2.7, 1.8, 1.3, 1.0, 0.75]))]
    gear_ratios: PackedFloat32Array,
    /// Of the reverse gear.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 2.9)]
    reverse_ratio: f32,
    /// It multiplies every gear's ratio.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 3.4)]
    final_ratio: f32,
    /// Whether it chooses its own gear. It never leaves neutral by itself.
    #[export]
    #[var(set)]
    #[init(val = true)]
    automatic: bool,
    /// The present gear: -1 is reverse, and 0 neutral.
    #[export(range = (-1.0, 24.0, 1.0))]
    #[var(get, set)]
    gear: PhantomVar<i64>,
    /// At 0 all driven wheels get the same torque, and at 1 they turn at the same speed.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.3)]
    limited_slip: f32,
    /// The stiffness of a bar between the two tyres of each axle, as a share of their springs'.
    #[export(range = (0.0, 2.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 0.3)]
    anti_roll: f32,
    /// Keeps braked wheels at the peak of their grip, so that they still steer.
    #[export]
    #[var(set)]
    #[init(val = true)]
    anti_lock: bool,
    /// Gives the wheels no more torque than they can put down. Unless the handbrake is on, it also catches a sliding
    /// tail, by easing the throttle and braking one front wheel.
    #[export]
    #[var(set)]
    #[init(val = true)]
    traction_control: bool,
    /// While it has no mount. The server then owns them.
    #[init(val = Controls { gear: 1, ..Controls::default() })]
    controls: Controls,
    watch: Option<Watch>,
    mount: Option<Mount>,
    base: Base<Node>,
}

#[godot_api]
impl INode for ImpetusVehicle3D {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !in_editor() => {
                let shown = Shown::Gear(self.controls.gear);
                let mount = self.design().and_then(|design| Mount::new(&self.base(), design, shown));
                self.mount = self.reported("_enter_tree", mount);
            }
            NodeNotification::EXIT_TREE => (self.controls, self.mount) = (self.controls(), None),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let siblings = self.base().get_parent().map(|parent| parent.get_children()).unwrap_or_default();
        let has_tire = siblings.iter_shared().any(|node| node.try_cast::<ImpetusTire3D>().is_ok());
        problems(&self.base(), require(has_tire, "its parent has no ImpetusTire3D to drive"))
    }
}

#[godot_api]
impl ImpetusVehicle3D {
    /// Emitted after a step, if the gear has changed since the last one.
    #[signal]
    fn gear_changed(gear: i64);

    /// Of the engine, between `min_rpm` and `max_rpm`.
    #[func]
    fn get_rpm(&self) -> f32 {
        let of_mount = |mount: &Mount| {
            let server = D3::server();
            server.locate_joint(mount.handle).ok()?.and_then(|(world, id)| world.engine_reading(id))
        };
        self.mount.as_ref().and_then(of_mount).map_or(0.0, |(_, rpm)| rpm).max(self.min_rpm)
    }

    /// Metres a second along the body's z. It is negative in reverse.
    #[func]
    fn get_speed(&self) -> f32 {
        let of_mount = |mount: &Mount| {
            D3::server()
                .body(mount.chassis)
                .ok()
                .map(|body| body.velocity().linear.dot(body.pose().rotation * glam::Vec3::Z))
        };
        self.mount.as_ref().and_then(of_mount).unwrap_or(0.0)
    }

    #[func]
    fn get_throttle(&self) -> f32 {
        self.controls().throttle
    }

    #[func]
    fn set_throttle(&mut self, throttle: f32) {
        self.control("throttle", within(throttle, EITHER_WAY), |controls| &mut controls.throttle);
    }

    #[func]
    fn get_brake(&self) -> f32 {
        self.controls().brake
    }

    #[func]
    fn set_brake(&mut self, brake: f32) {
        self.control("brake", within(brake, WEIGHT), |controls| &mut controls.brake);
    }

    #[func]
    fn get_handbrake(&self) -> f32 {
        self.controls().handbrake
    }

    #[func]
    fn set_handbrake(&mut self, handbrake: f32) {
        self.control("handbrake", within(handbrake, WEIGHT), |controls| &mut controls.handbrake);
    }

    #[func]
    fn get_steering(&self) -> f32 {
        self.controls().steering
    }

    #[func]
    fn set_steering(&mut self, steering: f32) {
        self.control("steering", within(steering, EITHER_WAY), |controls| &mut controls.steering);
    }

    #[func]
    fn get_gear(&self) -> i64 {
        self.controls().gear.into()
    }

    #[func]
    fn set_gear(&mut self, gear: i64) {
        let is_known = (-1..=self.gear_ratios.len() as i64).contains(&gear);
        let known = if is_known { Ok(gear as i32) } else { Err(ApiError::unknown("gear", gear)) };
        self.control("gear", known, |controls| &mut controls.gear);
    }

    #[func]
    fn set_max_torque(&mut self, torque: f32) {
        assign!(self.max_torque = torque, AMOUNT => self.changed());
    }

    #[func]
    fn set_torque_curve(&mut self, curve: Option<Gd<Curve>>) {
        self.watch = Watch::of(&curve, self.base().instance_id(), Self::changed);
        self.torque_curve = curve;
        self.changed();
    }

    #[func]
    fn set_min_rpm(&mut self, rpm: f32) {
        assign!(self.min_rpm = rpm, AMOUNT => self.changed());
    }

    #[func]
    fn set_max_rpm(&mut self, rpm: f32) {
        assign!(self.max_rpm = rpm, AMOUNT => self.changed());
    }

    #[func]
    fn set_gear_ratios(&mut self, ratios: PackedFloat32Array) {
        // The inspector adds a gear as zero, which is then edited.
        let least = if in_editor() { 0.0 } else { 1e-6 };
        let fits = require((1..=MAX_GEARS).contains(&ratios.len()), "there must be 1 to 24 gears");
        let sound =
            ratios.as_slice().iter().try_for_each(|&ratio| within(ratio, least..=*AMOUNT.end()).map(drop));
        if self.reported("gear_ratios", fits.and(sound)).is_some() {
            self.gear_ratios = ratios;
            self.changed();
        }
    }

    #[func]
    fn set_reverse_ratio(&mut self, ratio: f32) {
        assign!(self.reverse_ratio = ratio, AMOUNT => self.changed());
    }

    #[func]
    fn set_final_ratio(&mut self, ratio: f32) {
        assign!(self.final_ratio = ratio, AMOUNT => self.changed());
    }

    #[func]
    fn set_automatic(&mut self, automatic: bool) {
        self.automatic = automatic;
        self.changed();
    }

    #[func]
    fn set_limited_slip(&mut self, share: f32) {
        assign!(self.limited_slip = share, WEIGHT => self.changed());
    }

    #[func]
    fn set_anti_roll(&mut self, share: f32) {
        assign!(self.anti_roll = share, AMOUNT => self.changed());
    }

    #[func]
    fn set_anti_lock(&mut self, anti_lock: bool) {
        self.anti_lock = anti_lock;
        self.changed();
    }

    #[func]
    fn set_traction_control(&mut self, traction_control: bool) {
        self.traction_control = traction_control;
        self.changed();
    }
}

impl ImpetusVehicle3D {
    fn controls(&self) -> Controls {
        self.mount.as_ref().and_then(Mount::vehicle).map_or(self.controls, |vehicle| vehicle.controls)
    }

    fn control<T: PartialEq + Copy>(
        &mut self,
        member: &str,
        value: Result<T>,
        field: fn(&mut Controls) -> &mut T,
    ) {
        let result = value.and_then(|value| {
            let Some((mount, mut vehicle)) =
                self.mount.as_ref().and_then(|mount| Some((mount, mount.vehicle()?)))
            else {
                *field(&mut self.controls) = value;
                return Ok(());
            };
            let is_new = std::mem::replace(field(&mut vehicle.controls), value) != value;
            if is_new { mount.set(Mechanism::Vehicle(vehicle)) } else { Ok(()) }
        });
        if result.is_err() {
            self.reported(member, result);
        }
    }

    fn design(&self) -> Result<Mechanism<D3>> {
        let Self {
            max_torque, min_rpm, max_rpm, reverse_ratio, final_ratio, limited_slip, anti_roll, ..
        } = *self;
        Ok(Mechanism::Vehicle(Vehicle {
            controls: self.controls(),
            max_torque,
            torque_curve: sample(&self.torque_curve, || Profile::LEVEL)?,
            min_rpm,
            max_rpm,
            gear_ratios: std::array::from_fn(|index| self.gear_ratios.get(index).unwrap_or(0.0)),
            reverse_ratio,
            final_ratio,
            is_automatic: self.automatic,
            limited_slip,
            anti_roll,
            has_anti_lock: self.anti_lock,
            has_traction_control: self.traction_control,
        }))
    }

    fn changed(&mut self) {
        if let Some(mount) = &self.mount {
            self.reported("torque_curve", self.design().and_then(|design| mount.set(design)));
        }
    }
}
