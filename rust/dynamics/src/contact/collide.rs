//! Brings one pair's manifolds up to date, by recycling them if it can.

use impetus_geometry::{Linear, Pose, Reach, Rotation, Shape};

use super::{ContactManifold, ContactPair};
use crate::core::tuning::{CONTACT_MARGIN, MAX_RECYCLED_TURN, SAME_NORMAL, SLOP};
use crate::{Body, Mechanics};

impl<D: Mechanics> ContactPair<D> {
    /// Keeps normals and anchors and corrects only the separations, if the bodies have barely moved since
    /// the manifolds were made. Besides saving the collision, frozen anchors keep tall stacks still.
    /// The idea is Erin Catto's.
    #[inline]
    pub(super) fn recycle(&mut self, [a, b]: [&Body<D>; 2]) -> bool {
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
        let shift = a.state.offset_to(&b.state) - self.offset - D::cross_angular(turn_b, self.offset);
        let turn = turn_b - turn_a;

        // Measured about the smaller body, which is all that the contact can span.
        let (small_shift, radius) = if a.extent.outer_radius <= b.extent.outer_radius {
            (shift, a.extent.outer_radius)
        } else {
            (shift + D::cross_angular(turn, self.offset), b.extent.outer_radius)
        };
        let margin = a.extent.margin.min(b.extent.margin);
        // The correction below is linear in the turns. What it neglects must stay a small part of the margin.
        let curves = turn_squared * turn_squared * self.offset.length_squared() * 16.0 > margin * margin;
        if curves
            || turn_squared > MAX_RECYCLED_TURN * MAX_RECYCLED_TURN
            || small_shift.length() + turn.length() * radius >= margin
        {
            return false;
        }
        for contact in &mut self.contacts {
            let (along, tilt) = (contact.normal.dot(shift), D::cross_angular(turn, contact.normal));
            for point in contact.points() {
                contact.separations[point] =
                    contact.first_separations[point] + along - contact.anchors[point].dot(tilt);
            }
        }
        true
    }

    /// Makes the manifolds anew, and lets each carry on from the old one most like it.
    pub(super) fn collide(&mut self, [a, b]: [&Body<D>; 2], fresh: &mut Vec<ContactManifold<D>>) {
        let offset = a.state.offset_to(&b.state);
        let margin = a.extent.margin.min(b.extent.margin);
        let reach = Reach { margin, slop: margin * (SLOP / CONTACT_MARGIN) };
        self.known = true;
        self.recyclable = a.state.bounds.grown(reach.margin).overlaps(&b.state.bounds);
        if !self.recyclable {
            return self.contacts.clear();
        }

        // In world axes about the first centre of mass, where floats are finest.
        let poses = [
            Pose::new(-a.centre_offset(), a.state.rotation),
            Pose::new(offset - b.centre_offset(), b.state.rotation),
        ];
        fresh.clear();
        a.collider.for_each_pair(
            &b.collider,
            poses.each_ref(),
            D::Vector::ZERO,
            reach.margin,
            |shapes, [one, other]| {
                D::Shape::contacts(one, other, reach, &mut self.cache, &mut |manifold| {
                    let mut contact = ContactManifold::new(manifold, shapes, reach.slop);
                    contact.flatten_on_ball([a, b], [one, other], reach);
                    // One NaN would spread through the solver and freeze the whole island.
                    debug_assert!(contact.is_finite(), "{manifold:?} between {one:?} and {other:?}");
                    fresh.extend(contact.is_finite().then_some(contact));
                });
            },
        );
        if fresh.len() > 1 {
            // By shape, so that the layout of a collider's tree does not show.
            fresh.sort_by_key(|contact| contact.shapes);
        }
        if a.collider.has_one_way() || b.collider.has_one_way() {
            fresh.iter_mut().for_each(|contact| contact.passing = contact.passes(&self.contacts, [a, b]));
            // A passing body must be caught as soon as it is clear.
            self.recyclable = !fresh.iter().any(|contact| contact.passing);
        }
        if self.nested {
            self.keep_nested(fresh);
        }
        for contact in fresh.iter_mut() {
            self.pass_on_to(contact);
        }
        self.contacts.clear();
        self.contacts.extend_from_slice(fresh);
        self.offset = offset;
        self.rotations = [a.state.rotation, b.state.rotation];
        self.friction = a.params.friction_with(&b.params);
        self.bounce = a.params.bounce_with(&b.params);
    }

    /// An old manifold gives its loads to one new one only.
    #[inline]
    fn pass_on_to(&mut self, new: &mut ContactManifold<D>) {
        let mut best = (SAME_NORMAL, None);
        for old in self.contacts.iter_mut().filter(|old| old.shapes == new.shapes) {
            let likeness = old.normal.dot(new.normal);
            if likeness > best.0 {
                best = (likeness, Some(old));
            }
        }
        if let Some(old) = best.1 {
            new.inherit(old);
            old.unload();
            old.colour = ContactManifold::<D>::NO_COLOUR;
        }
    }
}
