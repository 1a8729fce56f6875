//! `ImpetusTire3D`.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Curve, INode3D};
use godot::prelude::*;
use impetus_dynamics::{Mechanism, Profile, Tyre, TyreReading};
use impetus_geometry::D3;
use parking_lot::Mutex;

use super::curve::{Watch, sample};
use super::fender::Fender;
use super::riders::Riders;
use super::{Mount, Shown, problems};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::nodes::support::{LIMIT, NOT_NEGATIVE, Shell, assign, in_editor, require};
use crate::nodes::surfaces::ImpetusMaterial;
use crate::report::Result;

pub const TIRE_COLOUR: Color = Color::from_rgb(0.5, 0.8, 1.0);
const SIZE: std::ops::RangeInclusive<f32> = 0.0..=1e4;

/// A wheel of its parent, a `RigidBody3D`: a sprung tyre that grips, brakes and steers. Needs Impetus.
///
/// Its position is the wheel's centre at full droop. It travels along the body's y and rolls along the body's z,
/// however the node is turned. Its children turn and travel with the wheel. An `ImpetusVehicle3D` on the same body
/// drives it; without one it rolls freely, as on a trailer. It adds a weightless shape to the body, which stops the wheel
/// at walls.
///
/// ```gdscript
/// var tire := ImpetusTire3D.new()
/// tire.position = Vector3(0.8, -0.3, 1.3)
/// tire.max_steering = 0.5
/// tire.add_child(wheel_mesh)
/// car.add_child(tire)
/// ```
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
pub struct ImpetusTire3D {
    /// Of the wheel.
    #[export(range = (0.01, 2.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.35)]
    radius: f32,
    /// Of the tread. It bridges a narrower gap.
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.25)]
    width: f32,
    /// How far the wheel can rise from the node's position, where it meets a hard stop.
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.3)]
    travel: f32,
    /// Of the spring, for the body's mass shared among its tyres. It sags by g / (2π × frequency)².
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "Hz"))]
    #[var(set)]
    #[init(val = 1.5)]
    frequency: f32,
    /// At 0 the spring swings for ever, and at 1 it comes to rest without swinging.
    #[export(range = (0.0, 2.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 0.5)]
    damping_ratio: f32,
    /// Whether the engine turns it.
    #[export]
    #[var(set)]
    #[init(val = true)]
    driven: bool,
    /// Its angle to the left at the vehicle's full `steering`, in radians. Negative suits a rear wheel.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[var(set)]
    max_steering: f32,
    /// At the vehicle's full `brake`.
    #[export(range = (0.0, 10_000.0, 0.1, or_greater, suffix = "N·m"))]
    #[var(set)]
    #[init(val = 2000.0)]
    brake_torque: f32,
    /// At the vehicle's full `handbrake`, which has no anti-lock.
    #[export(range = (0.0, 10_000.0, 0.1, or_greater, suffix = "N·m"))]
    #[var(set)]
    handbrake_torque: f32,
    /// Its greatest force is this times the ground's friction times its load, in both directions together.
    #[export(range = (0.0, 3.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    grip: f32,
    /// The share of `grip` by the ratio of slip, where 1 is a locked wheel. Without one, it peaks at 0.09 and falls
    /// to 85%.
    #[export]
    #[var(set)]
    forward_grip: Option<Gd<Curve>>,
    /// The share of `grip` by the angle of slip, in radians. Without one, it peaks at 0.1, or at 0.14 if the tyre
    /// steers, and falls to 90%.
    #[export]
    #[var(set)]
    side_grip: Option<Gd<Curve>>,
    watches: [Option<Watch>; 2],
    mount: Option<Mount>,
    fender: Option<Fender>,
    riders: Arc<Mutex<Riders>>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for ImpetusTire3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE if !in_editor() => {
                self.base_mut().set_notify_local_transform(true);
                let shown = Shown::Wheel(self.riders.clone(), None);
                let mount = self.design().and_then(|tyre| {
                    let mount = Mount::new(&self.base().clone().upcast(), Mechanism::Tyre(tyre), shown)?;
                    self.fit_fender(&tyre).map(|()| mount)
                });
                self.mount = self.reported("_enter_tree", mount);
                self.take_on_children();
            }
            Node3DNotification::LOCAL_TRANSFORM_CHANGED => self.changed(),
            Node3DNotification::CHILD_ORDER_CHANGED if self.mount.is_some() => self.take_on_children(),
            Node3DNotification::EXIT_TREE => {
                (self.mount, self.fender) = (None, None);
                self.take_on_children();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let sag = 9.8 / (TAU * self.frequency).powi(2);
        let holds = self.travel == 0.0 || sag < self.travel;
        problems(&self.base(), require(holds, "its spring is so soft that it sags by its whole travel"))
    }
}

#[godot_api]
impl ImpetusTire3D {
    /// Whether it touched the ground in the last step.
    #[func]
    fn is_in_contact(&self) -> bool {
        self.reading().contact.is_some()
    }

    /// The force with which it presses on the ground, in newtons.
    #[func]
    fn get_load(&self) -> f32 {
        self.reading().load
    }

    /// By how much its rim outruns the ground, as a share of the ground's speed or of 1 m/s if that is more. Going
    /// forward, it is positive under power and -1 when the wheel is locked.
    #[func]
    fn get_slip(&self) -> f32 {
        self.reading().slip
    }

    /// The angle between where it points and where it goes, in radians. It is positive while it slides to the left.
    #[func]
    fn get_slip_angle(&self) -> f32 {
        self.reading().slip_angle
    }

    /// How far the wheel has risen from the node's position.
    #[func]
    fn get_compression(&self) -> f32 {
        self.reading().compression
    }

    /// Where it touches the ground, globally. In the air it is zero.
    #[func]
    fn get_contact_position(&self) -> Vector3 {
        self.reading().contact.unwrap_or_default().export()
    }

    /// The material of what it touches, or null if that has none or it is in the air.
    #[func]
    fn get_contact_material(&self) -> Option<Gd<ImpetusMaterial>> {
        ImpetusMaterial::with_id(self.reading().material)
    }

    #[func]
    fn set_radius(&mut self, radius: f32) {
        assign!(self.radius = radius, 1e-4..=1e4 => self.changed());
    }

    #[func]
    fn set_width(&mut self, width: f32) {
        assign!(self.width = width, SIZE => self.changed());
    }

    #[func]
    fn set_travel(&mut self, travel: f32) {
        assign!(self.travel = travel, SIZE => self.changed());
    }

    #[func]
    fn set_frequency(&mut self, frequency: f32) {
        assign!(self.frequency = frequency, NOT_NEGATIVE => self.changed());
    }

    #[func]
    fn set_damping_ratio(&mut self, ratio: f32) {
        assign!(self.damping_ratio = ratio, NOT_NEGATIVE => self.changed());
    }

    #[func]
    fn set_driven(&mut self, driven: bool) {
        self.driven = driven;
        self.changed();
    }

    #[func]
    fn set_max_steering(&mut self, angle: f32) {
        assign!(self.max_steering = angle, -TAU..=TAU => self.changed());
    }

    #[func]
    fn set_brake_torque(&mut self, torque: f32) {
        assign!(self.brake_torque = torque, LIMIT => self.changed());
    }

    #[func]
    fn set_handbrake_torque(&mut self, torque: f32) {
        assign!(self.handbrake_torque = torque, LIMIT => self.changed());
    }

    #[func]
    fn set_grip(&mut self, grip: f32) {
        assign!(self.grip = grip, SIZE => self.changed());
    }

    #[func]
    fn set_forward_grip(&mut self, curve: Option<Gd<Curve>>) {
        self.watches[0] = Watch::of(&curve, self.base().instance_id(), Self::changed);
        self.forward_grip = curve;
        self.changed();
    }

    #[func]
    fn set_side_grip(&mut self, curve: Option<Gd<Curve>>) {
        self.watches[1] = Watch::of(&curve, self.base().instance_id(), Self::changed);
        self.side_grip = curve;
        self.changed();
    }
}

impl ImpetusTire3D {
    fn design(&self) -> Result<Tyre> {
        let Transform3D { basis, origin } = self.base().get_transform();
        self.riders.try_lock().into_iter().for_each(|mut riders| riders.set_basis(basis));
        let Self {
            radius,
            width,
            travel,
            frequency,
            damping_ratio,
            max_steering,
            brake_torque,
            handbrake_torque,
            grip,
            ..
        } = *self;
        Ok(Tyre {
            position: Vec3::import(origin),
            radius,
            width,
            travel,
            frequency,
            damping_ratio,
            is_driven: self.driven,
            max_steering,
            brake_torque,
            handbrake_torque,
            grip,
            forward_grip: sample(&self.forward_grip, Profile::forward_grip)?,
            side_grip: sample(&self.side_grip, || Profile::side_grip(max_steering != 0.0))?,
        })
    }

    fn fit_fender(&mut self, tyre: &Tyre) -> Result {
        if self.fender.as_ref().is_none_or(|fender| !fender.fits(tyre)) {
            self.fender = None;
            self.fender = Some(Fender::new(&self.base().clone().upcast(), tyre)?);
        }
        Ok(())
    }

    fn changed(&mut self) {
        if in_editor() {
            self.base_mut().update_gizmos();
            self.base_mut().update_configuration_warnings();
        } else if self.mount.is_some() {
            let result = self.design().and_then(|tyre| {
                self.mount.iter().try_for_each(|mount| mount.set(Mechanism::Tyre(tyre)))?;
                self.fit_fender(&tyre)
            });
            self.reported("position", result);
        }
    }

    fn reading(&self) -> TyreReading {
        let Some(mount) = &self.mount else { return TyreReading::default() };
        let server = D3::server();
        server
            .locate_joint(mount.handle)
            .ok()
            .flatten()
            .and_then(|(world, id)| world.tyre_reading(id))
            .unwrap_or_default()
    }

    /// A child may hear of its move, and call the tyre. The riders are then busy, and stay as they are.
    fn take_on_children(&mut self) {
        let (riders, is_mounted) = (self.riders.clone(), self.mount.is_some());
        self.mount.iter().for_each(Mount::show_again);
        let node = self.base_mut();
        let children = node.get_children();
        riders
            .try_lock()
            .into_iter()
            .for_each(|mut riders| riders.replace(children.iter_shared().filter(|_| is_mounted)));
    }
}

/// The wheel at both ends of its travel, in global coordinates.
pub fn gizmo_lines(node: &Gd<Node3D>) -> Vec<Vector3> {
    const CORNERS: usize = 32;
    let [radius, width, travel] =
        ["radius", "width", "travel"].map(|property| node.get(property).to::<real>());
    let axes = node
        .get_parent_node_3d()
        .map_or(Basis::IDENTITY, |parent| parent.get_global_basis().orthonormalized());
    let rim = |centre: Vector3| {
        let turns = (0..2 * CORNERS)
            .map(|end| Vector2::from_angle(real_consts::TAU * end.div_ceil(2) as real / CORNERS as real));
        turns.map(move |turn| centre + Vector3::new(0.0, turn.x, turn.y) * radius)
    };
    let (side, top) = (Vector3::RIGHT * (0.5 * width), Vector3::UP * travel);
    let treads = rim(Vector3::ZERO).step_by(8).flat_map(|point| [point - side, point + side]);
    let strut =
        [Vector3::ZERO, top, -side, side, top - side, top + side, Vector3::ZERO, Vector3::BACK * radius];
    let ends = [side, -side, top].into_iter().flat_map(rim).chain(treads).chain(strut);
    ends.map(|end| node.get_global_position() + axes * end).collect()
}
