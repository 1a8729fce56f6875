//! The nodes that show a body: how they are read, and what shows a piece of one.

mod d2;
mod d3;

use godot::classes::Material;
use godot::prelude::*;
use impetus_gameplay::fracture::Mesh;
use impetus_geometry::Transform;

use crate::nodes::scene::SceneDimension;
use crate::report::Result;

/// A *look* is a node for which `is_look` holds.
pub trait Looks: SceneDimension {
    /// One piece's share of a look, in Godot's terms.
    type Cutout;

    fn is_look(node: &Gd<Node>) -> bool;

    /// Values that change when its cutouts would. They are far quicker to get than its mesh.
    fn fingerprint(look: &Gd<Node>) -> VarArray;

    fn read(look: &Gd<Node>, transform: Transform<Self>) -> Result<Mesh>;

    fn cut_out(look: &Gd<Node>, share: &Mesh, inner: Option<&Gd<Material>>) -> Self::Cutout;

    /// Gives a function that makes a node for a cutout, in the style that the look has now.
    fn imitate(
        look: &Gd<Node>,
        inner: Option<&Gd<Material>>,
    ) -> impl Fn(&Self::Cutout) -> Gd<Node> + use<Self>;

    /// A node that draws lines over a body.
    fn new_lines(ends: &[[Self::Vector; 2]], colour: Color) -> Gd<Node>;
}

/// Those of some properties that a node has and that differ from the defaults of a class.
pub fn changed_properties(node: &Gd<Node>, class: &str, names: &[&str]) -> Vec<(StringName, Variant)> {
    let defaults = godot::classes::ClassDb::singleton();
    let values = names.iter().map(|&name| (StringName::from(name), node.get(name)));
    values
        .filter(|(name, value)| {
            !value.is_nil() && *value != defaults.class_get_property_default_value(class, name)
        })
        .collect()
}
