//! A body that has lost pieces: it has the shapes, looks and mass of those that it still holds.

mod shard;

use std::rc::Rc;

use godot::classes::ClassDb;
use godot::prelude::*;
use impetus_dynamics::MIN_MASS;
use impetus_geometry::{Matrix, Transform};

use self::shard::is_surface;
pub use self::shard::{Shard, next_birth};
use super::dimension::is_tire;
use super::dimension::{find, find_looks};
use super::looks::changed_properties;
use super::plan::{Plan, Stock};
use super::{FractureDimension, Settings};
use crate::bridge::Bridge;

/// What a rigid body may have been told about its whole mass, in an order in which it can be set.
const BALANCE: &[&str] = &["center_of_mass_mode", "center_of_mass", "inertia"];

pub struct Wreck<D: FractureDimension> {
    pub plan: Rc<Plan<D>>,
    /// By piece.
    pub held: Vec<bool>,
    pub masses: Vec<f32>,
    pub shards: Vec<Option<Shard>>,
    pub parent: Gd<Node>,
    whole: Whole,
    remnant: Option<Remnant>,
}

/// What the parent had.
struct Whole {
    shape_owners: Vec<u32>,
    /// For each enabled shape, the node that gave it.
    holders: Vec<Option<InstanceId>>,
    looks: Vec<Gd<Node>>,
    /// `None` for a static body.
    mass: Option<f32>,
    balance: Vec<(StringName, Variant)>,
    was_shown: bool,
    has_surfaces: bool,
}

/// The pieces on the parent, while it holds some but not all. Those that are free are disabled and hidden.
struct Remnant {
    holder: Gd<Node>,
    shape_owners: Vec<Vec<u32>>,
    looks: Vec<Vec<Gd<Node>>>,
}

fn rigid_class<D: FractureDimension>() -> String {
    D::RigidBody::class_id().to_string()
}

/// A static body has none of its own.
pub fn mass_of(body: &Gd<Node>, settings: &Settings) -> f32 {
    body.get("mass").try_to().ok().filter(|_| is_rigid(body)).unwrap_or(settings.static_mass)
}

fn is_rigid(body: &Gd<Node>) -> bool {
    body.is_class("RigidBody2D") || body.is_class("RigidBody3D")
}

impl<D: FractureDimension> Wreck<D> {
    /// It changes nothing yet.
    pub fn new(parent: Gd<Node>, plan: Rc<Plan<D>>, settings: &Settings) -> Self {
        let (mass, pieces) = (mass_of(&parent, settings), &plan.pattern.pieces);
        let density = mass / plan.pattern.volume();
        let masses = match &plan.stock {
            Stock::ReadyMade(_, own) if !own.is_empty() && !is_rigid(&parent) => own.clone(),
            _ => pieces.iter().map(|piece| (piece.volume * density).max(MIN_MASS)).collect(),
        };
        let mut shape_owners: Vec<u32> = D::shapes(&parent).into_iter().map(|(owner, _)| owner).collect();
        shape_owners.dedup();
        let whole = Whole {
            shape_owners,
            holders: D::shapes_of(&parent)
                .iter()
                .filter(|shape| !shape.disabled)
                .map(|shape| shape.holder)
                .filter(|holder| {
                    !holder.and_then(|id| Gd::try_from_instance_id(id).ok()).is_some_and(|it| is_tire(&it))
                })
                .collect(),
            looks: find_looks::<D>(&parent).into_iter().map(|(look, _)| look).collect(),
            mass: is_rigid(&parent).then_some(mass),
            balance: changed_properties(&parent, &rigid_class::<D>(), BALANCE),
            was_shown: D::is_shown(&parent),
            has_surfaces: !find::<D>(&parent, &is_surface, &|node| !D::is_collider(node)).is_empty(),
        };
        let (held, shards) = (vec![true; pieces.len()], vec![None; pieces.len()]);
        Self { plan, held, masses, shards, parent, whole, remnant: None }
    }

    pub fn held_mass(&self) -> f32 {
        self.masses.iter().zip(&self.held).filter(|(_, held)| **held).map(|(mass, _)| mass).sum()
    }

    /// Refits the parent. What it then has depends on `held` alone, not on the way there.
    pub fn hold(&mut self, held: Vec<bool>, fracture: &Gd<Node>, settings: &Settings) {
        let before = std::mem::replace(&mut self.held, held);
        let [(was_whole, was_empty), (is_whole, is_empty)] =
            [&before, &self.held].map(|held| (!held.contains(&false), !held.contains(&true)));
        if is_whole != was_whole {
            self.show_whole(is_whole);
        }
        if is_whole || is_empty {
            self.remove_remnant();
        } else {
            let is_new = self.remnant.is_none();
            let remnant = self.remnant.take().unwrap_or_else(|| self.add_remnant(fracture, settings));
            for (piece, &is_held) in
                self.held.iter().enumerate().filter(|&(piece, &now)| now != (is_new || before[piece]))
            {
                remnant.shape_owners[piece]
                    .iter()
                    .for_each(|&owner| D::disable_shape(&self.parent, owner, !is_held));
                let looks = remnant.looks[piece].iter().filter(|look| look.is_instance_valid());
                looks.for_each(|look| D::show_node(look, is_held));
            }
            self.remnant = Some(remnant);
        }
        if let Some(whole) = self.whole.mass {
            D::set_mass(&self.parent, if is_whole || is_empty { whole } else { self.held_mass() });
        }
        if is_empty != was_empty {
            if self.whole.mass.is_some() {
                // It would fall for ever, and drag along what is jointed to it.
                let body = Bridge::import(D::rid_of(&self.parent.clone().cast()));
                _ = D::server_mut().set_dormant(body, is_empty);
            }
            D::show_node(&self.parent, self.whole.was_shown && !is_empty);
        }
    }

    fn show_whole(&mut self, is_whole: bool) {
        let owners = D::shape_owners(&self.parent);
        for &owner in self.whole.shape_owners.iter().filter(|&&owner| owners.contains(owner as i32)) {
            D::disable_shape(&self.parent, owner, !is_whole);
        }
        self.whole
            .looks
            .iter()
            .filter(|look| look.is_instance_valid())
            .for_each(|look| D::show_node(look, is_whole));
        let defaults = ClassDb::singleton();
        for (name, own) in self.whole.balance.iter().filter(|(name, _)| is_whole || *name != "center_of_mass")
        {
            let default = || defaults.class_get_property_default_value(&rigid_class::<D>(), name);
            self.parent.set(name, &if is_whole { own.clone() } else { default() });
        }
    }

    fn add_remnant(&mut self, fracture: &Gd<Node>, settings: &Settings) -> Remnant {
        let Plan { shapes, stretch, .. } = &*self.plan;
        let to_body = Transform { basis: stretch.basis.inverse(), ..*stretch };
        let add = |piece: usize, part: usize| {
            let (shape, transform) = &shapes[piece][part];
            // Under its old holder, a shape keeps its surface.
            let owner = self.holder_of(piece, part).unwrap_or_else(|| fracture.clone());
            let added = D::add_shape(&self.parent, &owner, (shape.clone(), to_body * *transform));
            if owner.get("one_way_collision").booleanize() {
                self.parent.clone().call("shape_owner_set_one_way_collision", vslice![added, true]);
            }
            added
        };
        let add_all = |piece: usize| (0..shapes[piece].len()).map(|part| add(piece, part)).collect();
        let shape_owners = (0..shapes.len()).map(add_all).collect();

        let all: Vec<usize> = (0..shapes.len()).collect();
        let kits = self.plan.kits(&all, &self.whole.looks, settings.inner_material.as_ref());
        let looks: Vec<_> = kits.into_iter().map(|kit| kit.into_looks()).collect();
        let mut holder = D::new_holder();
        holder.set("name", &"Remnant".to_variant());
        D::set_local_transform(&holder, to_body);
        if holder.has_method("set_use_parent_material") {
            holder.set("use_parent_material", &true.to_variant());
        }
        looks.iter().flatten().for_each(|look| holder.add_child(look));
        self.parent.add_child(&holder);
        Remnant { holder, shape_owners, looks }
    }

    /// The node that gave the shape which a part of a piece was cut from.
    fn holder_of(&self, piece: usize, part: usize) -> Option<Gd<Node>> {
        Gd::try_from_instance_id((*self.whole.holders.get(*self.plan.sources[piece].get(part)?)?)?).ok()
    }

    fn remove_remnant(&mut self) {
        if let Some(Remnant { holder, shape_owners, .. }) = self.remnant.take() {
            shape_owners.into_iter().flatten().rev().for_each(|owner| D::remove_shape(&self.parent, owner));
            if holder.is_instance_valid() {
                holder.free();
            }
        }
    }
}
