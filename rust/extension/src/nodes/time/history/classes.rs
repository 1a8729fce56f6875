//! What a history must know of each class of node.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::ClassDb;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

/// Snapshots hold these.
const STATE: [&str; 6] =
    ["angular_velocity", "constant_force", "constant_torque", "linear_velocity", "sleeping", "velocity"];
/// What these declare is not about physics, or is wound back on its own.
const GENERAL: [&str; 7] =
    ["GeometryInstance3D", "MeshInstance3D", "Node", "Node2D", "Node3D", "Object", "Resource"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It has nothing to do with this dimension's physics.
    Bystander,
    /// A body or an area, whose edits the server notes.
    Object,
    Joint,
    /// A shape, a sensor and the like, which is read when its parent is.
    Part,
    /// It steers bodies or moves on pixels. The server knows little or nothing of it, so it is read in every tick.
    Agent,
    Tiles,
}

pub struct Class {
    pub role: Role,
    pub is_character: bool,
    pub is_pixel: bool,
    /// Its stored properties, but for those of a script.
    pub settings: Vec<StringName>,
}

pub struct Classes {
    suffix: &'static str,
    known: RefCell<HashMap<StringName, Rc<Class>>>,
}

impl Classes {
    pub fn new(suffix: &'static str) -> Self {
        Self { suffix, known: RefCell::default() }
    }

    pub fn of(&self, object: &Object) -> Rc<Class> {
        let name = StringName::from(&object.get_class());
        self.known.borrow_mut().entry(name).or_insert_with_key(|name| Rc::new(self.describe(name))).clone()
    }

    fn describe(&self, name: &StringName) -> Class {
        let (classes, text) = (ClassDb::singleton(), name.to_string());
        let is = |stem: &str| {
            let base = format!("{stem}{}", self.suffix);
            classes.class_exists(&base) && classes.is_parent_class(name, &base)
        };
        let is_any = |stems: &[&str]| stems.iter().any(|stem| is(stem));
        let is_ours = text.starts_with("Impetus") && text.ends_with(self.suffix) && !is("ImpetusHistory");
        let role = match () {
            () if is_any(&["CollisionObject", "SoftBody"]) => Role::Object,
            () if is_any(&["Joint", "ImpetusJoint"]) => Role::Joint,
            () if is_any(&["CollisionShape", "CollisionPolygon", "ImpactSensor", "JointBreaker"]) => {
                Role::Part
            }
            () if is_any(&["ImpetusFracture", "ImpetusSurface", "PixelTileSolid"]) => Role::Part,
            () if is_any(&[
                "BodyAttractor",
                "PhysicalBoneBlend",
                "PixelHitbox",
                "RigidBodyBlend",
                "SpringAnchor",
            ]) =>
            {
                Role::Agent
            }
            () if is_ours && classes.is_parent_class(name, "Node") => Role::Agent,
            () if self.suffix == "2D" && text == "TileMapLayer" => Role::Tiles,
            () => Role::Bystander,
        };
        let is_pixel = is("PixelHitbox");
        let mut settings = match role {
            Role::Tiles => vec!["enabled".into(), "collision_enabled".into()],
            Role::Bystander if classes.is_parent_class(name, "Node") => Vec::new(),
            _ => stored_properties(name),
        };
        settings.retain(|name| role != Role::Object || !STATE.contains(&&*name.to_string()));
        // Its setter would anchor the rope anew. The server has it too.
        settings.retain(|name| role != Role::Joint || *name != "max_length");
        settings.extend((is_pixel && text != "PixelHitbox2D").then(|| "remainder".into()));
        Class { role, is_character: is("CharacterBody"), is_pixel, settings }
    }
}

fn stored_properties(class: &StringName) -> Vec<StringName> {
    let classes = ClassDb::singleton();
    let line = std::iter::successors(Some(class.clone()), |class| Some(classes.get_parent_class(class)));
    let line =
        Vec::from_iter(line.take_while(|class| !class.is_empty() && !GENERAL.contains(&&*class.to_string())));
    let declared = |class: &StringName| {
        Vec::from_iter(classes.class_get_property_list_ex(class).no_inheritance(true).done().iter_shared())
    };
    let is_stored = |property: &VarDictionary| {
        property.at("usage").to::<i64>() as u64 & PropertyUsageFlags::STORAGE.ord() != 0
    };
    let names = line
        .iter()
        .rev()
        .flat_map(declared)
        .filter(is_stored)
        .map(|property| property.at("name").to_string());
    names.map(|name| StringName::from(&name)).collect()
}
