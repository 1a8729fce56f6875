//! The one gizmo that shows the outlines of all 3D nodes in the editor.

use glam::Vec3;
use godot::builtin::real_consts::TAU;
use godot::classes::{
    Camera3D, EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, EditorPlugin, Geometry3D,
    IEditorNode3DGizmoPlugin, IEditorPlugin,
};
use godot::prelude::*;

use super::outlines::{ATTRACTOR_COLOUR, BLAST_COLOUR, SEGMENTS, SPRING_COLOUR, coil};
use super::{joints, vehicles};
use crate::bridge::Bridge;

/// How the gizmo shows one class. Its setters call `update_gizmos`.
struct Outline {
    class: &'static str,
    colour: Color,
    /// Properties that are drawn as spheres, each with a handle.
    radii: &'static [&'static str],
    /// The ends of any further lines, in global coordinates.
    lines: fn(&Gd<Node3D>) -> Vec<Vector3>,
}

const OUTLINES: &[Outline] = &[
    Outline {
        class: "BodyAttractor3D",
        colour: ATTRACTOR_COLOUR,
        radii: &["radius", "core_radius"],
        lines: |_| Vec::new(),
    },
    Outline { class: "ImpetusJoint3D", colour: joints::JOINT_COLOUR, radii: &[], lines: joints::gizmo_lines },
    Outline {
        class: "ImpetusTire3D",
        colour: vehicles::TIRE_COLOUR,
        radii: &[],
        lines: vehicles::gizmo_lines,
    },
    Outline { class: "RadialImpulse3D", colour: BLAST_COLOUR, radii: &["radius"], lines: |_| Vec::new() },
    Outline { class: "SpringAnchor3D", colour: SPRING_COLOUR, radii: &["rest_length"], lines: spring_lines },
];

/// The ends of the lines from an anchor to the point that it holds.
fn spring_lines(anchor: &Gd<Node3D>) -> Vec<Vector3> {
    let Some(held) = anchor.get("body").try_to::<Gd<Node3D>>().ok().filter(|body| body.is_inside_tree())
    else {
        return Vec::new();
    };
    let start = anchor.get_global_position();
    let span = Vec3::import(held.to_global(anchor.get("body_offset").to()) - start);
    let side = span.normalize_or(Vec3::Y).any_orthonormal_vector();
    coil([Vec3::ZERO, span], side).map(|at| start + at.export()).collect()
}

/// A gizmo's node, with how it is shown.
struct GizmoNode {
    node: Gd<Node3D>,
    outline: &'static Outline,
}

impl GizmoNode {
    fn new(node: Gd<Node3D>) -> Option<Self> {
        OUTLINES.iter().find(|outline| node.is_class(outline.class)).map(|outline| Self { node, outline })
    }

    /// With the property behind one of its handles.
    fn of_handle(gizmo: Option<Gd<EditorNode3DGizmo>>, handle: i32) -> Option<(Self, &'static str)> {
        let subject = Self::new(gizmo?.get_node_3d()?)?;
        let property = *subject.outline.radii.get(handle as usize)?;
        Some((subject, property))
    }

    /// The node's transform without its scale, which radii ignore.
    fn frame(&self) -> Transform3D {
        self.node.get_global_transform().orthonormalized()
    }
}

/// The ends of the lines of three great circles.
fn sphere(radius: real) -> impl Iterator<Item = Vector3> {
    let circle = (0..2 * SEGMENTS)
        .map(move |end| Vector2::from_angle(TAU * end.div_ceil(2) as real / SEGMENTS as real) * radius);
    let planes =
        [[Vector3::RIGHT, Vector3::UP], [Vector3::UP, Vector3::BACK], [Vector3::BACK, Vector3::RIGHT]];
    planes.into_iter().flat_map(move |[u, v]| circle.clone().map(move |point| u * point.x + v * point.y))
}

#[derive(GodotClass)]
#[class(base = EditorNode3DGizmoPlugin, init, tool, internal)]
struct ImpetusGizmos {
    base: Base<EditorNode3DGizmoPlugin>,
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for ImpetusGizmos {
    fn get_gizmo_name(&self) -> GString {
        "Impetus".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.and_then(GizmoNode::new).is_some()
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some(mut gizmo) = gizmo else { return };
        gizmo.clear();
        let Some(subject) = gizmo.get_node_3d().and_then(GizmoNode::new) else { return };
        let (frame, to_local) = (subject.frame(), subject.node.get_global_transform().affine_inverse());
        let radii = subject.outline.radii.iter().map(|&property| subject.node.get(property).to::<real>());
        let lines = radii
            .clone()
            .flat_map(sphere)
            .map(|end| frame * end)
            .chain((subject.outline.lines)(&subject.node));
        let lines: PackedVector3Array = lines.map(|end| to_local * end).collect();
        // A handle at the origin would be in the way of the tool that moves the node.
        let (ids, handles): (PackedInt32Array, PackedVector3Array) = (0..)
            .zip(radii)
            .filter(|&(_, radius)| radius > 0.0)
            .map(|(id, radius): (i32, real)| (id, to_local * (frame * (Vector3::RIGHT * radius))))
            .unzip();

        let material = |name: &str| self.base().get_material_ex(name).gizmo(&gizmo).done();
        let (line_material, handle_material) = (material(subject.outline.class), material("handles"));
        gizmo.add_lines(&lines, line_material.as_ref());
        gizmo.add_collision_segments(&lines);
        if !handles.is_empty() {
            gizmo.add_handles(&handles, handle_material.as_ref(), &ids);
        }
    }

    fn get_handle_name(
        &self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        _secondary: bool,
    ) -> GString {
        GizmoNode::of_handle(gizmo, handle)
            .map(|(_, property)| GString::from(property).capitalize())
            .unwrap_or_default()
    }

    fn get_handle_value(
        &self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        _secondary: bool,
    ) -> Variant {
        GizmoNode::of_handle(gizmo, handle)
            .map(|(subject, property)| subject.node.get(property))
            .unwrap_or_default()
    }

    fn set_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        _secondary: bool,
        camera: Option<Gd<Camera3D>>,
        pointer: Vector2,
    ) {
        /// Metres. Segments this long stand in for the two rays, as in the gizmos of Godot's own shapes.
        const FAR: real = 4096.0;
        let (Some((mut subject, property)), Some(camera)) = (GizmoNode::of_handle(gizmo, handle), camera)
        else {
            return;
        };
        let (frame, eye) = (subject.frame(), camera.project_ray_origin(pointer));
        let nearest = Geometry3D::singleton().get_closest_points_between_segments(
            frame.origin,
            frame * (Vector3::RIGHT * FAR),
            eye,
            eye + camera.project_ray_normal(pointer) * FAR,
        );
        subject.node.set(property, &nearest[0].distance_to(frame.origin).to_variant());
    }

    fn commit_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        handle: i32,
        _secondary: bool,
        restore: Variant,
        cancel: bool,
    ) {
        if let Some((subject, property)) = GizmoNode::of_handle(gizmo, handle) {
            commit(&mut subject.node.upcast(), property, &restore, cancel);
        }
    }
}

/// Ends the drag of a handle as one step that can be undone, or puts the property back.
pub fn commit(node: &mut Gd<Node>, property: &str, before: &Variant, cancel: bool) {
    if cancel {
        node.set(property, before);
    } else if let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo() {
        history.create_action(&format!("Change {property}"));
        history.add_do_property(&*node, property, &node.get(property));
        history.add_undo_property(&*node, property, before);
        history.commit_action();
    }
}

/// Godot enables it as soon as the library loads.
#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct ImpetusEditor {
    gizmos: Option<Gd<ImpetusGizmos>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ImpetusEditor {
    fn enter_tree(&mut self) {
        let mut gizmos = ImpetusGizmos::new_gd();
        OUTLINES.iter().for_each(|outline| gizmos.create_material(outline.class, outline.colour));
        gizmos.create_handle_material("handles");
        self.base_mut().add_node_3d_gizmo_plugin(&gizmos);
        self.gizmos = Some(gizmos);
    }

    fn exit_tree(&mut self) {
        if let Some(gizmos) = self.gizmos.take() {
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmos);
        }
    }
}
