//! Puts an attractor into the engine, or applies its forces tick by tick on another one.

use godot::prelude::*;
use impetus_dynamics::{Attraction, Attractor, InputError, drag_force};
use impetus_geometry::{Linear, Transform};
use impetus_server::Handle;

use crate::bridge::Bridge;
use crate::nodes::scene::SceneDimension;
use crate::report::Result;

pub trait FieldDimension: SceneDimension {
    /// A node's transform in its parent; `None` if it does not follow that.
    fn local_transform(node: &Gd<Self::Spatial>) -> Option<Transform<Self>>;

    /// Whether a body leaves forces to its own integrator.
    fn omits_forces(body: Rid) -> bool;

    /// For the next step. `offset` is from the body's origin.
    fn apply_force(body: Rid, force: Self::Vector, offset: Option<Self::Vector>);
}

/// Where a node is, and the nearest body above it.
pub fn locate<D: FieldDimension>(node: &Gd<D::Spatial>, attraction: Attraction) -> Attractor<D> {
    let position = D::global_transform(node).origin;
    // From local transforms, since an offset worked out from global ones would change with rounding.
    let mut offset = Some(D::Vector::ZERO);
    let mut below = node.clone().upcast::<Node>();
    while let Some(above) = below.get_parent() {
        let local = below.try_cast().ok().and_then(|below| D::local_transform(&below));
        offset = local.zip(offset).map(|(local, offset)| local.transform_point(offset));
        match above.try_cast::<D::PhysicsBody>() {
            Ok(body) => {
                return Attractor { attraction, position, carrier: D::rid_of(&body).to_u64(), offset };
            }
            Err(above) => below = above,
        }
    }
    Attractor { attraction, position, carrier: 0, offset: None }
}

pub fn install<D: FieldDimension>(space: Handle, owner: u64, attractor: Attractor<D>) -> Result {
    let mut server = D::server_mut();
    let carrier = server.object(Handle(attractor.carrier)).ok();
    let carrier = carrier.filter(|carrier| carrier.space() == space).map(|carrier| carrier.id());
    Ok(server.space_mut(space)?.world_mut().set_attractor(owner, attractor, carrier)?)
}

pub fn uninstall<D: FieldDimension>(space: Handle, owner: u64) {
    if let Ok(space) = D::server_mut().space_mut(space) {
        space.world_mut().remove_attractor(owner);
    }
}

/// One tick's forces.
pub fn pull_fallback<D: FieldDimension>(space: Rid, attractor: &Attractor<D>, dt: f32) -> Result {
    let Attractor { attraction, position, carrier, .. } = *attractor;
    InputError::check_point("its position", position)?;
    if attraction.radius == 0.0 {
        return Ok(());
    }
    let pulled = |body| D::view(body).filter(|view| view.mode.is_rigid() && !D::omits_forces(body));
    let mut bodies = D::shapes_in_ball(space, position, attraction.radius, attraction.mask);
    bodies.sort_by_key(|(body, _)| body.to_u64());
    bodies.dedup_by_key(|(body, _)| *body);

    let mut reaction = D::Vector::ZERO;
    for (body, _) in bodies.into_iter().filter(|(body, _)| body.to_u64() != carrier) {
        let Some(view) = pulled(body) else { continue };
        let mass = D::params(body).mass;
        if let Some(pull) = attraction.pull(position - view.centre, mass) {
            D::apply_force(
                body,
                pull + drag_force(attraction.drag, view.impact_body.velocity.linear, mass, dt),
                None,
            );
            reaction -= pull;
        }
    }
    let carrier = Handle(carrier).export();
    if attraction.reacts
        && carrier.is_valid()
        && reaction != D::Vector::ZERO
        && let Some(view) = pulled(carrier)
    {
        D::apply_force(carrier, reaction, Some(position - view.transform.origin));
    }
    Ok(())
}
