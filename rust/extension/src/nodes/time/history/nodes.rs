//! The properties of nodes, with what they were in the ticks that are kept.
//!
//! Reading and setting can run scripts, so no ledger is borrowed meanwhile.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::node::ProcessMode;
use godot::classes::{PhysicsMaterial, Shape2D, Shape3D};
use godot::prelude::*;

use super::classes::{Class, Classes, Role};
use super::ledger::Ledger;
use crate::nodes::time::placement::Placement;

/// Whether a node takes part.
#[derive(Clone, Copy)]
struct Activity {
    parent: Option<InstanceId>,
    process_mode: ProcessMode,
    /// Pools hide what they disable. It goes along with the process mode, and is no change by itself.
    visible: Option<bool>,
}

impl PartialEq for Activity {
    fn eq(&self, other: &Self) -> bool {
        (self.parent, self.process_mode) == (other.parent, other.process_mode)
    }
}

pub struct Nodes {
    pub classes: Classes,
    /// It and its ancestors are left alone.
    history: InstanceId,
    /// Also of shapes and materials. Each value goes with one of its class's settings.
    settings: RefCell<Ledger<InstanceId, Rc<[Variant]>>>,
    activities: RefCell<Ledger<InstanceId, Activity>>,
    placements: RefCell<Ledger<InstanceId, Placement>>,
}

impl Nodes {
    pub fn new(history: InstanceId, suffix: &'static str) -> Self {
        let (settings, activities, placements) = Default::default();
        Self { classes: Classes::new(suffix), history, settings, activities, placements }
    }

    pub fn knows(&self, node: InstanceId) -> bool {
        self.settings.borrow().get(node).is_some()
    }

    /// Also true of the ancestors of those that it knows.
    pub fn has_met(&self, node: InstanceId) -> bool {
        self.knows(node) || self.activities.borrow().get(node).is_some()
    }

    /// With those of the shapes and materials that it holds.
    pub fn record_settings(&self, tick: i64, object: &Gd<Object>, class: &Class) {
        let values: Rc<[Variant]> = class.settings.iter().map(|name| object.get(name)).collect();
        for held in values.iter().filter(|value| value.get_type() == VariantType::OBJECT) {
            let is_physical = |held: &Gd<Object>| {
                let held = || held.clone();
                held().try_cast::<Shape3D>().is_ok()
                    || held().try_cast::<Shape2D>().is_ok()
                    || held().try_cast::<PhysicsMaterial>().is_ok()
            };
            if let Some(held) = held.try_to().ok().filter(is_physical) {
                self.record_settings(tick, &held, &self.classes.of(&held));
            }
        }
        self.settings.borrow_mut().record(tick, object.instance_id(), values);
    }

    /// With those of its shapes, sensors and the like.
    pub fn record_with_parts(&self, tick: i64, node: &Gd<Node>, class: &Class) {
        self.record_settings(tick, &node.clone().upcast(), class);
        for child in node.get_children().iter_shared() {
            let class = self.classes.of(&child);
            if class.role == Role::Part {
                self.record_with_parts(tick, &child, &class);
                self.record_placement(tick, &child);
            }
        }
    }

    pub fn record_placement(&self, tick: i64, node: &Gd<Node>) {
        self.placements.borrow_mut().record(tick, node.instance_id(), Placement::of(node));
    }

    /// For a node that the world places.
    pub fn forget_placement(&self, tick: i64, node: InstanceId) {
        self.placements.borrow_mut().record(tick, node, Placement::None);
    }

    pub fn record_activity(&self, tick: i64, node: &Gd<Node>) {
        let (parent, process_mode) =
            (node.get_parent().map(|parent| parent.instance_id()), node.get_process_mode());
        let mut activity = Activity { parent, process_mode, visible: None };
        if self.activities.borrow().get(node.instance_id()) != Some(&activity) {
            activity.visible = node.get("visible").try_to().ok();
            self.activities.borrow_mut().record(tick, node.instance_id(), activity);
        }
    }

    /// The history's own ancestors are where no rewind reaches.
    pub fn out_of_reach(&self) -> impl Iterator<Item = InstanceId> + use<> {
        let history = Gd::<Node>::try_from_instance_id(self.history).ok();
        std::iter::successors(history, |node| node.get_parent()).map(|node| node.instance_id())
    }

    pub fn rewind(&self, tick: i64) {
        let activities = self.activities.borrow_mut().rewind(tick);
        for (node, activity) in activities {
            Gd::try_from_instance_id(node).into_iter().for_each(|node| activity.apply(node));
        }
        let placements = self.placements.borrow_mut().rewind(tick);
        for (node, placement) in placements {
            Gd::try_from_instance_id(node).into_iter().for_each(|mut node| placement.apply(&mut node));
        }
        let settings = self.settings.borrow_mut().rewind(tick);
        // One setter may limit another, as a capsule's height does its radius, so those that were refused get a second try.
        for (object, values) in settings.iter().flat_map(|entry| [entry; 2]) {
            let Ok(mut object) = Gd::<Object>::try_from_instance_id(*object) else { continue };
            for (name, value) in self.classes.of(&object).settings.iter().zip(values.iter()) {
                let is_freed = value.get_type() == VariantType::OBJECT && !value.booleanize();
                let value = if is_freed { &Variant::nil() } else { value };
                if object.is_instance_valid() && object.get(name) != *value {
                    object.set(name, value);
                }
            }
        }
    }

    pub fn forget_before(&self, tick: i64) {
        self.settings.borrow_mut().forget_before(tick, InstanceId::lookup_validity);
        self.activities.borrow_mut().forget_before(tick, InstanceId::lookup_validity);
        self.placements.borrow_mut().forget_before(tick, InstanceId::lookup_validity);
    }
}

impl Activity {
    fn apply(self, mut node: Gd<Node>) {
        if node.get_process_mode() != self.process_mode {
            node.set_process_mode(self.process_mode);
            self.visible.into_iter().for_each(|visible| node.set("visible", &visible.to_variant()));
        }
        let Ok(parent) = self.parent.map(Gd::<Node>::try_from_instance_id).transpose() else { return };
        if node.is_instance_valid() && node.get_parent() != parent {
            node.get_parent().into_iter().for_each(|mut old| old.remove_child(&node));
            parent.into_iter().for_each(|mut parent| parent.add_child(&node));
        }
    }
}
