//! Finds the ghost contacts of a rigid body, which would make it snag where two pieces of a floor meet.
//!
//! A manifold's plane parts a whole convex shape from one piece, and the solver keeps the shape in front of
//! it. So each manifold may be the cover that hides another of the same shape.

use impetus_geometry::{Feature, Linear, Placed, Pose, Rotation, Shape, highest_lip};

use super::{ContactManifold, ContactPair, PairId, Touch};
use crate::core::tuning::{
    OPPOSITE_NORMAL, SEAM_HARMLESS_RISE, SEAM_HARMLESS_SINE, SEAM_RESTING_SLIP, SEAM_SHALLOW_SINE,
};
use crate::{Body, BodyId, Mechanics};

/// One manifold as one of its bodies, the *slider*, sees it: about that body's centre of mass as it is now.
#[derive(Clone, Copy)]
pub(super) struct Surface<D: Mechanics> {
    /// Out of the floor.
    outward: D::Vector,
    /// On the floor. Unused ones repeat the first.
    points: D::PerPoint<D::Vector>,
    separation: f32,
    slop: f32,
    /// Whether it was real in the last step, and has an overlap to undo.
    bears: bool,
    /// Of the slider and of the floor.
    shapes: [u32; 2],
    child: u32,
    floor: BodyId,
    /// Its place in the list as it was made, which settles ties.
    order: u32,
    pub pair: PairId,
    pub index: u32,
    /// Whether it is to be tested, or only serves as a cover.
    pub is_suspect: bool,
    pub ghost: bool,
}

impl<D: Mechanics> Surface<D> {
    /// Lists the manifolds of a pair that hold up its body on `side`.
    #[inline]
    pub fn gather(
        (id, pair): (PairId, &ContactPair<D>),
        side: usize,
        [slider, floor]: [&Body<D>; 2],
        is_suspect: impl Fn(&ContactManifold<D>) -> bool,
        surfaces: &mut Vec<Self>,
    ) {
        let (offset, then) = (slider.state.offset_to(&floor.state), pair.rotations[1 - side]);
        // A recycled manifold has not turned with its floor.
        let turn = (floor.state.rotation != then && !floor.extent.is_ball)
            .then(|| floor.state.rotation * then.inverse());
        let turned = |vector| turn.map_or(vector, |turn| turn.rotate(vector));
        for (index, contact) in (0..).zip(&pair.contacts) {
            if !pair.pushed[side] || contact.passing {
                continue;
            }
            let mut points = contact.anchors;
            for (place, point) in points.as_mut().iter_mut().enumerate() {
                let place = if contact.points().contains(&place) { place } else { 0 };
                let across = contact.normal * contact.first_separations[place];
                *point = offset + turned(contact.on_second(place) - [contact.offset, across][side]);
            }
            surfaces.push(Self {
                outward: turned([-contact.normal, contact.normal][side]),
                points,
                separation: contact.least_separation(),
                slop: contact.slop,
                bears: contact.touch != Touch::Apart
                    && contact.least_separation() < -0.5 * contact.rest_gap(),
                shapes: [contact.shapes[side], contact.shapes[1 - side]],
                child: contact.children[1 - side],
                floor: pair.bodies[1 - side],
                order: surfaces.len() as u32,
                pair: id,
                index,
                is_suspect: is_suspect(contact),
                ghost: contact.ghost,
            });
        }
    }

    fn is_hidden_by<'a>(
        &self,
        cover: &Self,
        slider: &Body<D>,
        dt: f32,
        body_of: impl Fn(BodyId) -> &'a Body<D>,
    ) -> bool {
        // A body that is thinner than the lip may be squeezed between the two, which are then no pieces of one floor.
        if self.outward.dot(cover.outward) < OPPOSITE_NORMAL {
            return false;
        }
        // Nothing behind a plane that holds the whole shape can be deeper in it than that plane is.
        if self.separation < cover.separation.min(0.0) - 1.5 * self.slop {
            return false;
        }
        let heights = self.points.as_ref().iter().map(|&point| (cover.height_of(point), point));
        let (height, point) = heights.reduce(|a, b| if b.0 > a.0 { b } else { a }).unwrap_or_default();
        let lip = highest_lip(self.slop);
        if height > lip {
            return false;
        }
        // A cover that gives way, such as a light body that the slider shoves ahead, hides nothing.
        let [own, theirs] =
            [self, cover].map(|surface| body_of(surface.floor).velocity_at(slider.state.centre + point));
        if (own - theirs).dot(cover.outward) * dt > lip {
            return false;
        }
        // What a body rests on is no snag. Were it dropped, the body would sink until it counted again, and so on.
        let slip = || slider.velocity_at(slider.state.centre + point) - own;
        if self.bears && slip().length() * dt < SEAM_RESTING_SLIP * self.slop {
            return false;
        }
        // Near twins of the cover help to carry the body, so they stay unless they would lift it.
        if (self.outward - cover.outward).length_squared() < SEAM_SHALLOW_SINE * SEAM_SHALLOW_SINE {
            let travel =
                (slider.velocity().linear - body_of(self.floor).velocity_at(slider.state.centre)) * dt;
            let sliding = travel - cover.outward * travel.dot(cover.outward);
            let harmless = SEAM_HARMLESS_SINE * sliding.length() + SEAM_HARMLESS_RISE * self.slop;
            if -sliding.dot(self.outward) <= harmless {
                return false;
            }
        }
        let hiding = cover.feature(cover.points[0], slider, body_of(cover.floor));
        self.feature(point, slider, body_of(self.floor)).hidden_by(&hiding, lip).is_some()
            && (hiding.placed.shape.face_count() == 0 || !self.bears_beyond(cover, slider))
    }

    /// Whether the shape reaches it through the cover's plane. That of a mesh holds only what is over its own triangles.
    fn bears_beyond(&self, cover: &Self, slider: &Body<D>) -> bool {
        let least = cover.separation.min(0.0) - SEAM_HARMLESS_RISE * self.slop;
        let rise = self.separation * self.outward.dot(cover.outward);
        let pose = Pose::new(-slider.centre_offset(), slider.state.rotation);
        let Placed { shape, pose } = slider.collider.slots()[self.shapes[0] as usize].placed(&pose);
        let lowest = || shape.support(0, pose.rotation.unrotate(-cover.outward));
        self.points.as_ref().iter().any(|&point| cover.height_of(point) + rise < least)
            && lowest().is_some_and(|lowest| cover.height_of(pose.transform_point(lowest)) < least)
    }

    fn feature<'a>(&self, point: D::Vector, slider: &Body<D>, floor: &'a Body<D>) -> Feature<'a, D> {
        let pose =
            Pose::new(slider.state.offset_to(&floor.state) - floor.centre_offset(), floor.state.rotation);
        let placed = floor.collider.slots()[self.shapes[1] as usize].placed(&pose);
        Feature { placed, child: self.child, point, normal: self.outward }
    }

    #[inline]
    fn height_of(&self, point: D::Vector) -> f32 {
        (point - self.points[0]).dot(self.outward)
    }
}

/// Marks the suspects that are hidden. Of two that hide each other, the nearer stays.
pub(super) fn mark_ghosts<'a, D: Mechanics>(
    surfaces: &mut [Surface<D>],
    slider: &Body<D>,
    dt: f32,
    body_of: impl Fn(BodyId) -> &'a Body<D>,
) {
    let first = surfaces.first().map(|surface| surface.outward);
    if surfaces.iter().all(|surface| Some(surface.outward) == first) {
        return;
    }
    surfaces.sort_unstable_by(|a, b| {
        a.shapes[0].cmp(&b.shapes[0]).then(b.separation.total_cmp(&a.separation)).then(a.order.cmp(&b.order))
    });
    for of_one_shape in surfaces.chunk_by_mut(|a, b| a.shapes[0] == b.shapes[0]) {
        for index in 0..of_one_shape.len() {
            let surface = &of_one_shape[index];
            if surface.is_suspect && !surface.ghost {
                let mut covers =
                    of_one_shape.iter().rev().filter(|c| !c.ghost && c.outward != surface.outward);
                of_one_shape[index].ghost =
                    covers.any(|cover| surface.is_hidden_by(cover, slider, dt, &body_of));
            }
        }
    }
}
