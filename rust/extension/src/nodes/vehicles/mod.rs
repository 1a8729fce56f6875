//! `ImpetusVehicle3D` and `ImpetusTire3D`. To the server each is a joint of their parent, which does all the driving.

mod curve;
mod fender;
mod riders;
mod tire;
mod vehicle;

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::RigidBody3D;
use godot::prelude::*;
use impetus_dynamics::{Mechanism, Vehicle};
use impetus_geometry::D3;
use impetus_server::Handle;
use parking_lot::Mutex;

use self::riders::{Riders, WheelPose};
pub use self::tire::{TIRE_COLOUR, gizmo_lines};
use self::vehicle::ImpetusVehicle3D;
use super::statics::require_impetus;
use super::support::{parent_as, warnings};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::report::Result;

/// What a node last showed of its joint.
#[derive(Clone)]
enum Shown {
    Wheel(Arc<Mutex<Riders>>, Option<WheelPose>),
    Gear(i32),
}

struct Entry {
    handle: Handle,
    node: InstanceId,
    shown: Shown,
}

/// The last number given out, and the nodes by number, which is their order of entry.
static MOUNTED: Mutex<(u64, BTreeMap<u64, Entry>)> = Mutex::new((0, BTreeMap::new()));

/// A node's joint, while the node is on a chassis. Dropping it frees the joint.
struct Mount {
    handle: Handle,
    chassis: Handle,
    number: u64,
}

impl Mount {
    fn new(node: &Gd<Node>, design: Mechanism<D3>, shown: Shown) -> Result<Self> {
        let chassis = Handle::import(parent_as::<RigidBody3D>(node)?.get_rid());
        require_impetus::<D3>()?;
        let handle = D3::server_mut().create_joint();
        let mount = {
            let (last, entries) = &mut *MOUNTED.lock();
            *last += 1;
            entries.insert(*last, Entry { handle, node: node.instance_id(), shown });
            Self { handle, chassis, number: *last }
        };
        let made = D3::server_mut().make_mechanism(handle, [Handle::NONE, chassis], design);
        Ok(made.map(|()| mount)?)
    }

    fn set(&self, design: Mechanism<D3>) -> Result {
        Ok(D3::server_mut().set_mechanism(self.handle, design)?)
    }

    /// Has its wheel shown after the next step, even if that has not moved.
    fn show_again(&self) {
        if let Some(Entry { shown: Shown::Wheel(_, pose), .. }) = MOUNTED.lock().1.get_mut(&self.number) {
            *pose = None;
        }
    }

    fn vehicle(&self) -> Option<Vehicle> {
        if let Ok(Some(Mechanism::Vehicle(vehicle))) = D3::server().mechanism(self.handle) {
            Some(vehicle)
        } else {
            None
        }
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        MOUNTED.lock().1.remove(&self.number);
        _ = D3::server_mut().free_joint(self.handle);
    }
}

fn problems(node: &Node, own: Result) -> PackedStringArray {
    warnings([parent_as::<RigidBody3D>(node).map(drop), require_impetus::<D3>(), own])
}

/// Moves the wheels' nodes, and emits `gear_changed`. A handler may free any node.
pub fn after_sync(space: Handle) {
    let mut news = Vec::new();
    {
        let (_, entries) = &mut *MOUNTED.lock();
        if entries.is_empty() {
            return;
        }
        let server = D3::server();
        let Ok(own) = server.space(space).map(|space| space.world()) else { return };
        news.reserve(entries.len());
        for entry in entries.values_mut() {
            let place = server.locate_joint(entry.handle).ok().flatten();
            let Some((world, id)) = place.filter(|&(world, _)| std::ptr::eq(world, own)) else { continue };
            let is_new = match &mut entry.shown {
                Shown::Wheel(_, pose) => {
                    std::mem::replace(pose, world.wheel_pose(id).map(WheelPose)) != *pose
                }
                Shown::Gear(gear) => {
                    world.engine_reading(id).is_some_and(|(now, _)| std::mem::replace(gear, now) != now)
                }
            };
            news.extend(is_new.then(|| (entry.node, entry.shown.clone())));
        }
    }
    for (node, shown) in news {
        match shown {
            Shown::Wheel(riders, pose) => {
                if let Some((mut riders, pose)) = riders.try_lock().zip(pose) {
                    riders.show(pose);
                }
            }
            Shown::Gear(gear) => {
                if let Ok(mut vehicle) = Gd::<ImpetusVehicle3D>::try_from_instance_id(node) {
                    vehicle.emit_signal("gear_changed", vslice![gear]);
                }
            }
        }
    }
}
