//! Shows the cuts in the editor, and with Visible Collision Shapes.

use std::rc::{Rc, Weak};

use godot::classes::node::InternalMode;
use godot::prelude::*;
use impetus_geometry::{Matrix, Transform, WorldTransform};

use super::plan::Plan;
use super::{Fracture, FractureDimension, body_of};
use crate::bridge::Bridge;
use crate::nodes::support::in_editor;

const COLOUR: Color = Color::from_rgb(1.0, 0.85, 0.3);
/// Lines in the surface itself would flicker.
const GROWTH: f32 = 1.002;

#[derive(Default)]
pub struct Preview<D: FractureDimension> {
    plan: Weak<Plan<D>>,
    /// An internal child of the fracture, so it is neither listed nor saved.
    lines: Option<Gd<Node>>,
}

impl<D: FractureDimension> Fracture<D> {
    /// In each frame.
    pub(super) fn preview(&self) {
        if in_editor() {
            let had_fault = self.state.borrow().fault.is_some();
            if self.update_plan().is_some() || had_fault != self.state.borrow().fault.is_some() {
                self.node.clone().update_configuration_warnings();
            }
        }
        let (Ok(mut state), Ok(body)) = (self.state.try_borrow_mut(), body_of::<D>(&self.node)) else {
            return;
        };
        let plan = state.plan.clone().filter(|plan| state.wreck.is_none() && !plan.seams.is_empty());
        let preview = &mut state.preview;
        let shown = plan.as_ref().map_or_else(Weak::new, Rc::downgrade);
        if !std::mem::replace(&mut preview.plan, shown).ptr_eq(&preview.plan) {
            preview.lines.take().into_iter().filter(Gd::is_instance_valid).for_each(Gd::free);
            preview.lines = plan.as_ref().map(|plan| {
                let seams: Vec<_> = plan.seams.iter().map(|ends| ends.map(|end| end * GROWTH)).collect();
                let lines = D::new_lines(&seams, COLOUR);
                self.node.clone().add_child_ex(&lines).internal(InternalMode::BACK).done();
                lines
            });
        }
        if let Some((lines, plan)) =
            preview.lines.as_ref().filter(|lines| lines.is_instance_valid()).zip(plan)
        {
            let unscale = Transform { basis: plan.stretch.basis.inverse(), ..plan.stretch };
            let transform = D::global_transform(&body.clone().cast()) * unscale;
            // Setting it would keep the editor redrawing.
            if WorldTransform::<D>::import_variant(&lines.get("transform")).ok() != Some(transform) {
                D::set_local_transform(lines, transform);
            }
            D::show_node(lines, body.clone().call("is_visible_in_tree", &[]).booleanize());
        }
    }
}
