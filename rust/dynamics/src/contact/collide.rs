//! Makes one pair's manifolds anew.

use std::ops::Range;

use impetus_geometry::{Linear, Pose, Reach, Rotation, Shape};

use super::finish::split_by_material;
use super::look_ahead::ShapePair;
use super::{ContactManifold, ContactPair, Touch};
use crate::body::Body;
use crate::core::tuning::{MAX_SWING_MARGINS, MAX_TIPPING, SAME_NORMAL, SLOP_PER_MARGIN};
use crate::core::{Mechanics, Twist};
use crate::joint::Joints;

impl<D: Mechanics> ContactPair<D> {
    /// Each manifold carries on from the old one most like it. `travel` is the expected motion of the first body
    /// against the second.
    #[inline]
    pub(super) fn collide(
        &mut self,
        [a, b]: [&Body<D>; 2],
        travel: D::Vector,
        joints: &Joints<D>,
        dt: f32,
        fresh: &mut Vec<ContactManifold<D>>,
    ) {
        (self.known, self.overload, self.jostles) = (true, 0.0, false);
        self.recyclable = a.may_reach(b, travel);
        self.is_idle = !self.recyclable;
        if self.recyclable {
            self.collide_shapes([a, b], travel, joints, dt, fresh);
        } else {
            self.gave_way = false;
            self.contacts.clear();
        }
    }

    #[inline(never)]
    fn collide_shapes(
        &mut self,
        [a, b]: [&Body<D>; 2],
        travel: D::Vector,
        joints: &Joints<D>,
        dt: f32,
        fresh: &mut Vec<ContactManifold<D>>,
    ) {
        self.has_surfaces = a.has_surfaces() || b.has_surfaces();
        self.can_roll = a.extent.can_roll || b.extent.can_roll;
        let (offset, margin) = (a.state.offset_to(&b.state), a.extent.margin.min(b.extent.margin));
        // A body that turns brings its far corners in too.
        let swing = (a.swing(dt) + b.swing(dt)).min(MAX_SWING_MARGINS * margin);
        // So does one that tips over what it touches. A sheet is far thinner than that move.
        let held = self.contacts.iter().filter(|contact| contact.touch != Touch::Apart);
        let fall = held.map(|contact| contact.normal.dot(travel)).fold(0.0, f32::max);
        let tip = (2.0 * fall).min(MAX_TIPPING * a.extent.outer_radius.min(b.extent.outer_radius));
        let reach = Reach { margin: margin.max(swing).max(tip), slop: margin * SLOP_PER_MARGIN };
        let poses = [
            Pose::new(-a.centre_offset(), a.state.rotation),
            Pose::new(offset - b.centre_offset(), b.state.rotation),
        ];
        fresh.clear();
        a.collider.for_each_pair(&b.collider, poses.each_ref(), travel, reach.margin, |indices, placed| {
            let (shapes, first) = (ShapePair { indices, placed, offset, reach }, fresh.len());
            let before = &self.contacts[between(&self.contacts, indices)];
            // What flies or drives over a mesh would search it twice: for manifolds, and then for an impact.
            let is_passing = before.is_empty() && travel.length_squared() > reach.margin * reach.margin;
            if is_passing && !D::Shape::may_meet(placed[0], placed[1], travel, reach.margin) {
                return;
            }
            shapes.collide(D::Vector::ZERO, &mut self.cache, fresh);
            self.recyclable &= !shapes.look_ahead(travel, first, fresh);
            self.recyclable &= !shapes.drop_rims(travel, before, first, fresh);
            for (ball, resting) in [(0, b), (1, a)] {
                let is_ground = placed[ball].shape.is_ball()
                    && placed[ball].shape.inner_radius() > resting.extent.outer_radius;
                if is_ground && !placed[1 - ball].shape.is_ball() {
                    fresh[first..].iter_mut().for_each(|contact| shapes.widen_on_ball(ball, contact));
                    // A patch that lagged behind the nearest point would feed the rocking.
                    self.recyclable = false;
                }
            }
            for (side, body) in [(0, a), (1, b)] {
                if self.has_surfaces && body.has_face_materials(indices[side]) {
                    split_by_material((side, body), (placed[side], offset), first, fresh);
                }
            }
        });
        if !fresh.is_empty()
            && let Some(pivot) = joints.pivot(self.bodies).map(|arm| a.state.rotation.rotate(arm))
        {
            fresh.retain_mut(|contact| contact.spare_knuckle(pivot, [a, b]));
        }
        if fresh.len() > 1 {
            // By shape, so that the layout of a collider's tree does not show.
            fresh.sort_by_key(|contact| contact.shapes);
        }
        if a.collider.has_one_way() || b.collider.has_one_way() {
            for contact in fresh.iter_mut() {
                contact.passing =
                    contact.passes(&self.contacts[between(&self.contacts, contact.shapes)], [a, b]);
            }
            // A passing body must be caught as soon as it is clear.
            self.recyclable &= !fresh.iter().any(|contact| contact.passing);
        }
        if self.gave_way {
            let meets = |contact: &ContactManifold<D>| {
                contact.least_separation() <= contact.slop || contact.closes(travel)
            };
            self.gave_way = fresh.iter().any(meets);
            fresh.iter_mut().for_each(|contact| contact.passing |= self.gave_way);
            self.recyclable = false;
        }
        if self.nested_depth > 0.0 {
            fresh.iter_mut().for_each(|contact| contact.allow_overlap(self.nested_depth));
        }
        for contact in fresh.iter_mut() {
            self.pass_on_to(contact);
        }
        if let ([own], [new]) = (&mut self.contacts[..], &fresh[..]) {
            *own = *new;
        } else {
            self.contacts.clear();
            self.contacts.extend_from_slice(fresh);
        }
        (self.offset, self.drift, self.anchor_move) = (offset, D::Vector::ZERO, Twist::ZERO);
        self.rotations = [a.state.rotation, b.state.rotation];
        let [one, other] = [a, b].map(Body::own_material);
        (self.friction, self.bounce) = (one.friction_with(&other), one.bounce_with(&other));
        let strength = |own: &Body<D>, striker, is_pushed| {
            if is_pushed { own.strength_against(striker) } else { f32::INFINITY }
        };
        self.strength = strength(a, b, self.pushed[1]).min(strength(b, a, self.pushed[0]));
    }

    /// An old manifold gives its loads to one new one only.
    #[inline]
    fn pass_on_to(&mut self, new: &mut ContactManifold<D>) {
        let mut best = (SAME_NORMAL, None);
        let places = between(&self.contacts, new.shapes);
        for old in &mut self.contacts[places] {
            let mut likeness = old.normal.dot(new.normal);
            // The parts of one that was split by material have the same normal.
            if self.has_surfaces && likeness > SAME_NORMAL && old.children == new.children {
                likeness += 1.0;
            }
            if likeness > best.0 {
                best = (likeness, Some(old));
            }
        }
        if let Some(old) = best.1 {
            new.inherit(old);
            old.unload();
        }
    }
}

/// Where the manifolds between two shapes are, among those of a pair.
#[inline]
fn between<D: Mechanics>(contacts: &[ContactManifold<D>], shapes: [u32; 2]) -> Range<usize> {
    let first = contacts.partition_point(|contact| contact.shapes < shapes);
    first..first + contacts[first..].iter().take_while(|contact| contact.shapes == shapes).count()
}
