//! `ImpetusFracture2D` and `ImpetusFracture3D`.
//!
//! A [`plan`] of the pieces is made beforehand. Until the body is hit, all else that it has is a sensor. A
//! [`blow`] then chooses pieces to free, and the [`wreck`] makes bodies of them and refits the parent with the rest.

mod blow;
mod breakage;
mod debris;
mod dimension;
mod looks;
mod node;
mod plan;
mod preview;
mod ready_made;
mod saved;
mod wreck;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use godot::classes::{Material, PackedScene};
use godot::prelude::*;
use impetus_dynamics::{ImpactEvent, Sensor, SensorSettings};
use impetus_server::Handle;

pub use self::breakage::Breakage;
pub use self::debris::{restore_debris, save_debris};
pub use self::dimension::FractureDimension;
use self::plan::{Order, Plan};
use self::preview::Preview;
pub use self::saved::{Rebuilding, save_wrecks};
use self::wreck::Wreck;
use super::per_dimension::per_dimension;
use super::statics::require_impetus;
use super::support::{instance, parent_as, require};
use crate::bridge::Bridge;
use crate::report::{ApiError, Result, warn};

/// A node's properties.
#[derive(Clone)]
pub struct Settings {
    strength: f32,
    piece_count: usize,
    seed: i64,
    pieces: Option<Gd<PackedScene>>,
    anchor_mask: u32,
    inner_material: Option<Gd<Material>>,
    debris_lifetime: f32,
    static_mass: f32,
}

#[derive(Default)]
pub struct State<D: FractureDimension> {
    /// What the plan was made from, or the fault found in.
    key: VarArray,
    plan: Option<Rc<Plan<D>>>,
    fault: Option<String>,
    wreck: Option<Wreck<D>>,
    preview: Preview<D>,
}

/// A node that is not bound, so that scripts may call it meanwhile.
pub struct Fracture<D: FractureDimension> {
    node: Gd<Node>,
    settings: Settings,
    state: Rc<RefCell<State<D>>>,
}

/// A node in a running tree on Impetus.
#[derive(Clone, Copy)]
struct Mount {
    node: InstanceId,
    space: Handle,
    /// Rises with each that enters.
    entry: u64,
}

#[derive(Default)]
struct Registry {
    /// By the parent's handle.
    mounts: BTreeMap<u64, Mount>,
    /// Those of them that are broken.
    wrecked: BTreeMap<u64, Mount>,
    entries: u64,
    /// Those whose plan or sensor may be out of date.
    pending: Vec<InstanceId>,
    /// By the hash of a key, a node that had that plan. Like bodies share one.
    planners: BTreeMap<u32, InstanceId>,
}

per_dimension!(fn registry<D>() -> Registry);

pub fn before_step<D: FractureDimension>(space: Handle, dt: f32) {
    prepare_pending::<D>();
    debris::age::<D>(space, dt);
}

/// Breaks what has given way, and returns whether the event was a fracture's.
pub fn give_way<D: FractureDimension>(event: &ImpactEvent<D>) -> bool {
    let fracture = instance(event.owner).and_then(D::fracture);
    fracture.inspect(|fracture| fracture.strike(&event.impact)).is_some()
}

/// Has a node prepared at the end of the frame or before the next step, when its parent will be complete.
fn schedule<D: FractureDimension>(node: InstanceId) {
    let pending = &mut registry::<D>().pending;
    if pending.is_empty() {
        Callable::from_fn("Impetus fractures", |_| prepare_pending::<D>()).call_deferred(&[]);
    }
    pending.push(node);
}

fn prepare_pending<D: FractureDimension>() {
    let mut pending = std::mem::take(&mut registry::<D>().pending);
    pending.dedup();
    pending.into_iter().filter_map(Fracture::<D>::of).for_each(|fracture| drop(fracture.prepare()));
}

/// The parent, if it is a body that can break.
fn body_of<D: FractureDimension>(node: &Node) -> Result<Gd<Node>> {
    let suits = |parent: &Gd<Node>| {
        ["RigidBody", "StaticBody"].iter().any(|stem| parent.is_class(&format!("{stem}{}", D::SUFFIX)))
    };
    let cause = || {
        ApiError::new(format_args!("it only works as a child of a RigidBody{0} or StaticBody{0}", D::SUFFIX))
    };
    node.get_parent().filter(suits).ok_or_else(cause)
}

fn withdraw_plan<D: FractureDimension>(node: &Gd<Node>, key: &VarArray) {
    let (hash, planners) = (key.hash_u32(), &mut registry::<D>().planners);
    if planners.get(&hash) == Some(&node.instance_id()) {
        planners.remove(&hash);
    }
}

/// It reports only the blows that the body gives way to. A body of infinite strength needs none.
fn set_sensor<D: FractureDimension>(body: Handle, node: InstanceId, strength: f32) {
    let owner = node.to_i64() as u64;
    let settings = SensorSettings {
        min_value: f32::INFINITY,
        break_impulse: strength,
        ..SensorSettings::new(D::length_unit())
    };
    if let Ok(mut body) = D::server_mut().body_mut(body) {
        if strength.is_infinite() {
            body.take_sensor(owner);
        } else if body.sensor(owner).is_none_or(|sensor| sensor.settings() != settings) {
            body.put_sensor(Sensor::new(owner, settings));
        }
    }
}

impl<D: FractureDimension> Fracture<D> {
    /// Whether there are any.
    pub fn exists() -> bool {
        !registry::<D>().mounts.is_empty()
    }

    pub fn is_on(body: Rid) -> bool {
        registry::<D>().mounts.contains_key(&body.to_u64())
    }

    pub fn on(body: Rid) -> Option<Self> {
        let mount = registry::<D>().mounts.get(&body.to_u64()).copied();
        Self::of(mount?.node)
    }

    fn of(node: InstanceId) -> Option<Self> {
        D::fracture(Gd::try_from_instance_id(node).ok()?)
    }

    fn mount(&self) -> Result {
        let (parent, node) = (body_of::<D>(&self.node)?, self.node.instance_id());
        let (body, space) = (D::rid_of(&parent.clone().cast()), D::space_of(&parent.clone().cast()));
        require_impetus::<D>()?;
        require(!Self::is_on(body), "its parent has another fracture")?;
        {
            let Registry { mounts, entries, .. } = &mut *registry::<D>();
            *entries += 1;
            mounts.insert(
                body.to_u64(),
                Mount { node, space: space.map_or(Handle::NONE, Bridge::import), entry: *entries },
            );
        }
        // What it has broken stays behind if the node moves to another body.
        if let Ok(mut state) = self.state.try_borrow_mut() {
            state.wreck.take_if(|wreck| wreck.parent.instance_id_unchecked() != parent.instance_id());
        }
        self.list_wreck(self.is_broken());
        schedule::<D>(node);
        Ok(())
    }

    fn unmount(&self) {
        self.list_wreck(false);
        if let Some(body) = self.body() {
            registry::<D>().mounts.remove(&body.0);
            set_sensor::<D>(body, self.node.instance_id(), f32::INFINITY);
        }
        self.state.try_borrow().iter().for_each(|state| withdraw_plan::<D>(&self.node, &state.key));
    }

    /// The parent, while the node is mounted.
    fn body(&self) -> Option<Handle> {
        let body = Handle::import(D::rid_of(&parent_as(&self.node).ok()?));
        (registry::<D>().mounts.get(&body.0)?.node == self.node.instance_id()).then_some(body)
    }

    fn is_broken(&self) -> bool {
        self.state.try_borrow().map_or(true, |state| state.wreck.is_some())
    }

    fn list_wreck(&self, is_broken: bool) {
        if let Some(Handle(body)) = self.body() {
            let Registry { mounts, wrecked, .. } = &mut *registry::<D>();
            if is_broken {
                wrecked.insert(body, mounts[&body])
            } else {
                wrecked.remove(&body)
            };
        }
    }

    /// Brings the plan and the sensor up to date. `None` if the body cannot break, or is breaking just now.
    fn prepare(&self) -> Option<Rc<Plan<D>>> {
        let body = self.body().filter(|_| self.state.try_borrow_mut().is_ok())?;
        let fault = self.update_plan();
        let plan = self.state.borrow().plan.clone();
        let strength = if plan.is_some() { self.settings.strength } else { f32::INFINITY };
        set_sensor::<D>(body, self.node.instance_id(), strength);
        if let Some(fault) = fault {
            warn(&self.node.get_class().to_string(), self.node.instance_id().to_i64() as u64, &fault);
        }
        plan
    }

    /// Plans anew if the body has changed, and returns any fault that is news. A wreck keeps its plan.
    fn update_plan(&self) -> Option<String> {
        let parent = body_of::<D>(&self.node).ok().filter(|_| self.state.borrow().wreck.is_none())?;
        let order = Order::<D>::of(&parent, &self.settings);
        let key = order.key();
        if self.state.borrow().key == key {
            return None;
        }
        withdraw_plan::<D>(&self.node, &self.state.borrow().key);
        let planner = registry::<D>().planners.insert(key.hash_u32(), self.node.instance_id());
        let shared = planner
            .and_then(Self::of)
            .and_then(|other| other.state.try_borrow().ok().filter(|other| other.key == key)?.plan.clone());
        let plan = shared.map_or_else(|| order.plan().map(Rc::new), Ok);
        let fault = plan.as_ref().err().map(|error| format!("the body stays whole, since {error}"));
        let mut state = self.state.borrow_mut();
        state.key = key;
        state.plan = plan.ok();
        let old_fault = std::mem::replace(&mut state.fault, fault.clone());
        fault.filter(|fault| Some(fault) != old_fault.as_ref())
    }
}
