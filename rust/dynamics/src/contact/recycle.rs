//! Reuses the manifolds of a pair that has barely moved. The idea is Erin Catto's.

use impetus_geometry::{Linear, Rotation, Shape, ShapeKind};

use super::{ContactManifold, ContactPair, Touch};
use crate::body::Body;
use crate::core::tuning::{MAX_RECYCLED_TURN, ROLLING_RECYCLE, UNEVEN_RECYCLE};
use crate::core::{Mechanics, Twist};

impl<D: Mechanics> ContactPair<D> {
    /// Keeps the normals, carries the anchors along, and corrects the separations. `travel` is the expected motion of the
    /// first body against the second. Returns false if the pair must be collided instead.
    #[inline]
    pub(super) fn recycle(&mut self, [a, b]: [&Body<D>; 2], dt: f32, travel: D::Vector) -> bool {
        if !self.recyclable {
            return false;
        }
        let turn_since = |body: &Body<D>, then: D::Rotation| {
            if body.extent.is_ball {
                D::Angular::ZERO
            } else {
                (body.state.rotation * then.inverse()).to_small_turn()
            }
        };
        let (turn_a, turn_b) = (turn_since(a, self.rotations[0]), turn_since(b, self.rotations[1]));
        let turn_squared = turn_a.length_squared().max(turn_b.length_squared());
        // How far the second body's material has moved against the first, at the first one's centre.
        let drift = a.state.offset_to(&b.state) - self.offset;
        let shift = drift - D::cross_angular(turn_b, self.offset);
        let turn = turn_b - turn_a;

        // Measured about the smaller body, which is all that the contact can span.
        let is_first_smaller = a.extent.outer_radius <= b.extent.outer_radius;
        let (small_shift, radius) = if is_first_smaller {
            (shift, a.extent.outer_radius)
        } else {
            (shift + D::cross_angular(turn, self.offset), b.extent.outer_radius)
        };
        let margin = a.extent.margin.min(b.extent.margin);
        let moved = small_shift.length() + turn.length() * radius;
        // The correction below is linear in the turns. What it neglects must stay a small part of the margin.
        let curves = turn_squared * turn_squared * self.offset.length_squared() * 16.0 > margin * margin;
        if curves || turn_squared > MAX_RECYCLED_TURN * MAX_RECYCLED_TURN || moved >= margin {
            return false;
        }
        if self.contacts.is_empty() {
            return moved + (a.state.velocity.linear - b.state.velocity.linear).length() * dt < margin;
        }
        self.drift = drift;
        self.anchor_move =
            if is_first_smaller { Twist::new(D::Vector::ZERO, turn_a) } else { Twist::new(shift, turn_b) };
        for contact in &mut self.contacts {
            let (along, tilt) = (contact.normal.dot(shift), D::cross_angular(turn, contact.normal));
            for point in contact.points() {
                contact.separations[point] =
                    contact.first_separations[point] + along - contact.anchors[point].dot(tilt);
            }
        }
        let has_rolled = |contact: &ContactManifold<D>| {
            let most = ROLLING_RECYCLE * contact.slop;
            moved * moved + turn_squared * radius * radius > most * most
        };
        let pivots = |contact: &ContactManifold<D>| {
            (1..D::AXES).contains(&contact.loads.as_ref().iter().filter(|&&load| load > 0.0).count())
        };
        // The corners of a flat side stay where they are as it tips, but the lowest point of a rim does not. Nor do
        // the points that a full manifold has left out on many facets lie in the plane of the others.
        let may_miss_a_point = |contact: &ContactManifold<D>| {
            let shapes = || {
                let sides = [a, b].into_iter().zip(contact.shapes).filter(|(body, _)| !body.extent.is_plain);
                sides.map(|(body, index)| body.collider.slots()[index as usize].shape())
            };
            let tipped = D::cross_angular(turn, contact.normal).length() * radius;
            let rolls = tipped > ROLLING_RECYCLE * contact.slop && pivots(contact);
            let heaves = contact.points().len() > D::AXES
                && contact.normal.dot(small_shift).abs() + tipped > UNEVEN_RECYCLE * contact.slop;
            (rolls || heaves)
                && shapes()
                    .any(|shape| (rolls && shape.has_rim()) || (heaves && shape.kind() == ShapeKind::Concave))
        };
        let are_plain = a.extent.is_plain && b.extent.is_plain;
        self.contacts.iter().all(|contact| match contact.touch {
            _ if contact.passing => true,
            _ if !are_plain && may_miss_a_point(contact) => false,
            // Nothing keeps a body out of a ghost's plane, so it is soon wrong about what lies beyond.
            _ if contact.ghost => !has_rolled(contact),
            // Nor does the plane tell whether curved shapes have met.
            Touch::Apart if contact.least_separation() <= contact.rest_gap() => !has_rolled(contact),
            Touch::Apart => !contact.closes(travel),
            // On less than a face a body can roll. Its support then lags behind it, which feeds the rocking.
            _ => contact.points().len() >= D::AXES || !has_rolled(contact),
        })
    }
}
