//! The bodies around a soft body, as stand-ins that move through its substeps.

use std::ops::ControlFlow;

use glam::{Mat3, Vec3};
use impetus_geometry::{Aabb, D3};
use smallvec::SmallVec;

use super::contact::{ContactPlane, Support};
use crate::body::Body;
use crate::broad_phase::Partition;
use crate::core::{BodyId, Twist};
use crate::view::View;

/// Whether a soft body is pushed by another body, and whether it pushes that one.
pub(super) fn response(soft: &Body<D3>, other: &Body<D3>) -> Option<[bool; 2]> {
    let (own, theirs) = (soft.params.filter, other.params.filter);
    let pushed = [own.scans(theirs), theirs.scans(own) && other.mode().is_rigid()];
    (pushed != [false; 2] && !soft.excepts(other)).then_some(pushed)
}

pub(super) struct Neighbour {
    pub id: BodyId,
    /// Whether the soft body gives way to it.
    pub pushes: bool,
    /// Whether it gives way to the soft body, or would if it were awake.
    pub is_load: bool,
    /// Whether it gives way in this step.
    pub yields: bool,
    /// Whether it has any velocity or can gain one.
    pub moves: bool,
    pub is_supported: bool,
    pub friction: f32,
    pub inverse_mass: Vec3,
    pub inverse_inertia: Mat3,
    pub acceleration: Twist<D3>,
    pub velocity: Twist<D3>,
    pub surface_velocity: Twist<D3>,
    /// Since the step began.
    pub moved: Twist<D3>,
    /// All that the soft body has given it, times the substep.
    pub received: Twist<D3>,
}

impl Neighbour {
    /// A sleeping body is left in peace unless the soft body is `restless`.
    pub fn new(view: View<D3>, soft: &Body<D3>, id: BodyId, restless: bool) -> Option<Self> {
        let body = &view.bodies[id];
        let [pushes, is_load] = response(soft, body)?;
        let yields = is_load && (restless || !body.state.asleep);
        let mut acceleration = Twist::ZERO;
        if yields && !body.params.custom_integrator {
            acceleration = body.response(body.state.force + body.state.constant_force);
            acceleration.linear +=
                body.environment(&view.settings.environment).gravity * body.params.locks.free_linear;
        }
        let (velocity, surface_velocity) = (body.state.velocity, body.state.surface_velocity);
        Some(Self {
            id,
            pushes,
            is_load,
            yields,
            moves: yields || velocity != Twist::ZERO || surface_velocity != Twist::ZERO,
            is_supported: false,
            friction: body.params.friction_with(&soft.params),
            inverse_mass: if yields { body.inverse_mass_by_axis() } else { Vec3::ZERO },
            inverse_inertia: if yields { body.inverse_inertia() } else { Mat3::ZERO },
            acceleration,
            velocity,
            surface_velocity,
            moved: Twist::ZERO,
            received: Twist::ZERO,
        })
    }

    #[inline]
    pub fn advance(&mut self, substep: f32) {
        self.velocity += self.acceleration * substep;
        self.moved += self.velocity * substep;
    }

    /// Along a unit direction, at `arm` from the centre of mass.
    #[inline]
    pub fn inverse_mass_along(&self, direction: Vec3, arm: Vec3) -> f32 {
        let lever = arm.cross(direction);
        direction.dot(self.inverse_mass * direction) + lever.dot(self.inverse_inertia * lever)
    }

    /// `push` is an impulse times the substep.
    #[inline]
    pub fn push(&mut self, push: Twist<D3>, per_substep: f32) {
        let shift = Twist::new(self.inverse_mass * push.linear, self.inverse_inertia * push.angular);
        self.moved += shift;
        self.velocity += shift * per_substep;
    }

    /// Adds the contacts by which a static body, or a body beneath it, held this one in the last step. Without
    /// them a crate on the floor would seem to fall away under a soft body that lies on it.
    pub fn find_supports(&self, index: usize, view: View<D3>, supports: &mut Vec<Support>) {
        let centre = view.bodies[self.id].state.centre;
        // Supports are solved one after another, so their order shows.
        let mut edges = SmallVec::<[_; 16]>::from_slice(view.contacts.edges(self.id));
        edges.sort_unstable_by_key(|edge| view.bodies.serial(edge.other));
        for edge in edges {
            let (pair, other) = (&view.contacts[edge.pair()], &view.bodies[edge.other]);
            if !pair.pushed[edge.side()] {
                continue;
            }
            for manifold in pair.enabled() {
                let (sign, first_centre) =
                    if edge.side() == 0 { (1.0, Vec3::ZERO) } else { (-1.0, -manifold.offset) };
                let normal = manifold.normal * sign;
                let is_beneath = normal.dot(self.acceleration.linear.normalize_or_zero()) > 0.5;
                let is_loaded = manifold.impulses.iter().any(|&impulse| impulse > 0.0);
                if !is_loaded || (other.mode().is_rigid() && !is_beneath) {
                    continue;
                }
                for point in 0..usize::from(manifold.point_count) {
                    let arm = first_centre + manifold.anchors[point];
                    let gap = if manifold.impulses[point] > 0.0 { 0.0 } else { manifold.separations[point] };
                    let (neighbour, friction) = (index as u32, pair.friction);
                    let contact = ContactPlane {
                        neighbour,
                        normal,
                        arm,
                        gap: gap.max(0.0),
                        escape: 0.0,
                        friction,
                        load: 0.0,
                        traction: Vec3::ZERO,
                    };
                    supports.push(Support { contact, velocity: other.velocity_at(centre + arm) });
                }
            }
        }
    }
}

/// Visits the bodies of one partition whose boxes in the broad phase meet `bounds`.
pub(super) fn visit_near(
    view: View<D3>,
    partition: Partition,
    bounds: &Aabb<D3>,
    mut visit: impl FnMut(BodyId),
) {
    view.broad_phase.tree(partition).query(bounds, None, |item| {
        visit(BodyId(item));
        ControlFlow::Continue(())
    });
}
