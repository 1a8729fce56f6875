//! Removes the contacts that would make a body snag where two pieces of scenery meet.
//!
//! A contact's plane separates a whole convex shape from one piece, and the solver keeps the shape in front
//! of it. So another contact of that shape whose points all lie in or behind the plane touches something
//! hidden: the side or the edge of the next tile. The exception is a face that goes on to rise out of the
//! plane, such as a ramp at its foot, and a probe along the face finds those.

use impetus_geometry::{Linear, Pose, Shape};

use super::{ContactManifold, ContactPair};
use crate::core::tuning::{SEAM_HARMLESS_RISE, SEAM_PROBE_HEIGHT, SEAM_PROBE_LENGTH, SEAM_SHALLOW_SINE};
use crate::{Body, BodyId, Mechanics};

/// One contact of a body with scenery, about the body's centre of mass as it is now.
#[derive(Clone, Copy)]
pub(super) struct Surface<D: Mechanics> {
    /// Out of the scenery.
    outward: D::Vector,
    /// On the scenery. Unused ones repeat the first.
    points: D::PerPoint<D::Vector>,
    separation: f32,
    slop: f32,
    shapes: [u32; 2],
    scenery: BodyId,
    /// Which of the body's pairs with scenery, and which contact of that pair.
    pub source: [u32; 2],
    pub ghost: bool,
}

impl<D: Mechanics> Surface<D> {
    /// Lists the contacts of a pair that hold its first body up.
    #[inline]
    pub fn gather(
        pair: &ContactPair<D>,
        number: u32,
        [body, scenery]: [&Body<D>; 2],
        surfaces: &mut Vec<Self>,
    ) {
        let offset = body.state.offset_to(&scenery.state);
        let solid = (0..).zip(&pair.contacts).filter(|(_, contact)| pair.pushed[0] && !contact.passing);
        surfaces.extend(solid.map(|(index, contact)| {
            let mut points = contact.anchors;
            for (place, point) in points.as_mut().iter_mut().enumerate() {
                *point = contact.on_second(if contact.points().contains(&place) { place } else { 0 })
                    + (offset - contact.offset);
            }
            Self {
                outward: -contact.normal,
                points,
                separation: contact.least_separation(),
                slop: contact.slop,
                shapes: contact.shapes,
                scenery: pair.bodies[1],
                source: [number, index],
                ghost: false,
            }
        }));
    }

    /// `travel` is the body's motion against this scenery in a step.
    fn is_hidden_by(&self, cover: &Self, travel: D::Vector, body: &Body<D>, scenery: &Body<D>) -> bool {
        // Nothing behind a plane that holds the whole shape can be deeper in it than that plane is. On a
        // mesh, a plane may hold only the part of the shape that is over its own triangles.
        if self.separation < cover.separation.min(0.0) - 2.0 * self.slop {
            return false;
        }
        let uphill = cover.outward - self.outward * self.outward.dot(cover.outward);
        let sine = uphill.length();
        // Near twins of the cover help to carry the body, so they stay unless they would lift it.
        let sliding = travel - cover.outward * travel.dot(cover.outward);
        if sine < SEAM_SHALLOW_SINE && -sliding.dot(self.outward) <= SEAM_HARMLESS_RISE * self.slop {
            return false;
        }
        let heights = self.points.as_ref().iter().map(|&point| (cover.height_of(point), point));
        let (height, top) = heights.reduce(|a, b| if b.0 > a.0 { b } else { a }).unwrap_or_default();
        if height > self.slop || self.outward.dot(cover.outward) < -0.5 {
            return false;
        }

        let wanted = SEAM_PROBE_HEIGHT * self.slop;
        let length = ((wanted - height) / sine).min(SEAM_PROBE_LENGTH * self.slop - height);
        let pose = body.state.offset_to(&scenery.state) - scenery.centre_offset();
        let placed = scenery.collider.slots()[self.shapes[1] as usize]
            .placed(&Pose::new(pose, scenery.state.rotation));
        let probe = placed.pose.untransform_point(top + uphill * (length / sine));
        placed.shape.nearest_point(probe, (length * sine).min(wanted) / 3.0).is_none()
    }

    #[inline]
    fn height_of(&self, point: D::Vector) -> f32 {
        (point - self.points[0]).dot(self.outward)
    }
}

/// Marks the hidden surfaces. Of two that hide each other, the nearer stays.
pub(super) fn mark_ghosts<'a, D: Mechanics>(
    surfaces: &mut [Surface<D>],
    body: &Body<D>,
    dt: f32,
    body_of: impl Fn(BodyId) -> &'a Body<D>,
) {
    let first = surfaces.first().map(|surface| surface.outward);
    if surfaces.iter().all(|surface| Some(surface.outward) == first) {
        return;
    }
    surfaces.sort_unstable_by(|a, b| {
        a.shapes[0]
            .cmp(&b.shapes[0])
            .then(b.separation.total_cmp(&a.separation))
            .then(a.source.cmp(&b.source))
    });
    for of_one_shape in surfaces.chunk_by_mut(|a, b| a.shapes[0] == b.shapes[0]) {
        for index in 0..of_one_shape.len() {
            let (surface, scenery) = (&of_one_shape[index], body_of(of_one_shape[index].scenery));
            let travel = (body.velocity().linear - scenery.velocity_at(body.state.centre)) * dt;
            let mut covers = of_one_shape.iter().rev().filter(|c| !c.ghost && c.outward != surface.outward);
            of_one_shape[index].ghost =
                covers.any(|cover| surface.is_hidden_by(cover, travel, body, scenery));
        }
    }
}

impl<D: Mechanics> ContactPair<D> {
    #[inline]
    pub(super) fn set_ghost(&mut self, index: usize, ghost: bool) {
        let contact: &mut ContactManifold<D> = &mut self.contacts[index];
        contact.ghost = ghost;
        // What lies beyond a ghost edge, such as the face of a ramp, must be found before the body is deep in it.
        let sinks =
            |point| contact.separations[point] < contact.first_separations[point].min(0.0) - contact.slop;
        if ghost && contact.points().any(sinks) {
            self.recyclable = false;
        }
    }
}
