//! The bodies around a soft body, as stand-ins that move through its substeps.
//!
//! A rigid body moves through a whole step at its final velocity. So at the time t its stand-in has moved by v(t) t,
//! and ends where the body will. Otherwise each step would begin with a gap or an overlap, which never die down.

use std::ops::ControlFlow;

use glam::{Mat3, Vec3};
use impetus_geometry::{D3, WorldAabb};
use smallvec::SmallVec;

use super::contact::{ContactPlane, Substep, Support};
use super::tuning::LOAD_ACCELERATION;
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
    inverse_mass: Vec3,
    inverse_inertia: Mat3,
    /// The substeps so far, for all of which an impulse moves it.
    leverage: f32,
    pub acceleration: Twist<D3>,
    pub velocity: Twist<D3>,
    surface_velocity: Twist<D3>,
    /// Since the step began: now, and a substep ago.
    pub moved: Twist<D3>,
    earlier: Twist<D3>,
    /// The velocity that the soft body's damping has taken from it.
    pub damped: Twist<D3>,
    /// The linear part of `received` a substep ago.
    received_earlier: Vec3,
    /// All that the soft body has given it, times the substep.
    pub received: Twist<D3>,
}

impl Neighbour {
    /// A sleeping body is left in peace unless the soft body is `restless`.
    pub fn new(view: View<D3>, soft: &Body<D3>, id: BodyId, restless: bool, dt: f32) -> Option<Self> {
        let body = &view.bodies[id];
        let [pushes, is_load] = response(soft, body)?;
        let yields = is_load && (restless || !body.state.asleep);
        let [velocity, gain] = if body.mode().is_rigid() && (yields || !body.state.asleep) {
            body.integrate_velocity(view.settings, body.inverse_inertia(), dt)
        } else {
            [body.state.velocity, Twist::ZERO]
        };
        let (acceleration, surface_velocity) = (gain * (1.0 / dt), body.state.surface_velocity);
        Some(Self {
            id,
            pushes,
            is_load,
            yields,
            moves: yields || [velocity, gain, surface_velocity] != [Twist::ZERO; 3],
            is_supported: false,
            friction: body.own_material().friction_with(&soft.own_material()),
            inverse_mass: if yields { body.inverse_mass_by_axis() } else { Vec3::ZERO },
            inverse_inertia: if yields { body.inverse_inertia() } else { Mat3::ZERO },
            acceleration,
            velocity,
            surface_velocity,
            leverage: 0.0,
            moved: Twist::ZERO,
            earlier: Twist::ZERO,
            damped: Twist::ZERO,
            received_earlier: Vec3::ZERO,
            received: Twist::ZERO,
        })
    }

    /// The points are too light to damp a load that bounces on them, so what they carry shares their `damping`.
    #[inline]
    pub fn advance(&mut self, substep: &Substep, damping: f32) {
        let borne =
            self.received.linear - std::mem::replace(&mut self.received_earlier, self.received.linear);
        let carried =
            (borne * self.inverse_mass).length() / (LOAD_ACCELERATION * substep.length * substep.length);
        let lost = self.velocity * (1.0 - 1.0 / (1.0 + carried.min(1.0) * damping * substep.length));
        self.damped += lost;
        self.velocity += self.acceleration * substep.length - lost;
        self.earlier = std::mem::replace(&mut self.moved, self.velocity * substep.elapsed);
        self.leverage += 1.0;
    }

    /// Of its surface, in this substep.
    #[inline]
    pub fn travel(&self, substep: &Substep) -> Twist<D3> {
        self.moved - self.earlier + self.surface_velocity * substep.length
    }

    /// How far a push of one moves it along a unit direction, at `arm` from the centre of mass.
    #[inline]
    pub fn give_along(&self, direction: Vec3, arm: Vec3) -> f32 {
        let lever = arm.cross(direction);
        (direction.dot(self.inverse_mass * direction) + lever.dot(self.inverse_inertia * lever))
            * self.leverage
    }

    /// `push` is an impulse times the substep.
    #[inline]
    pub fn push(&mut self, push: Twist<D3>, substep: &Substep) {
        let shift = Twist::new(self.inverse_mass * push.linear, self.inverse_inertia * push.angular);
        self.moved += shift * self.leverage;
        self.velocity += shift * (1.0 / substep.length);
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
    bounds: &WorldAabb<D3>,
    mut visit: impl FnMut(BodyId),
) {
    view.broad_phase.tree(partition).query(bounds, None, |item| {
        visit(BodyId(item));
        ControlFlow::Continue(())
    });
}
