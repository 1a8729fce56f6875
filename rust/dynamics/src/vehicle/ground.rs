//! What a tyre stands on, or will reach within the step.

use glam::Vec3;
use impetus_geometry::d3::{Footprint, WheelCast};
use impetus_geometry::{Aabb, D3, Pose};
use smallvec::SmallVec;

use super::Corner;
use crate::body::{Body, Mode, interaction};
use crate::core::BodyId;
use crate::core::tuning::CONTACT_MARGIN;
use crate::query::{Queries, QueryFilter, ShapeRef};

pub(super) struct Ground {
    pub body: BodyId,
    /// The shape, and the piece of that.
    pub piece: [u32; 2],
    /// The compression at which the tyre touches.
    pub height: f32,
    /// These two are in the chassis's axes. The sole leads from the wheel's centre to the middle of its tread.
    pub normal: Vec3,
    pub sole: Vec3,
    /// From the chassis's centre of mass to the body's.
    pub offset: Vec3,
    /// The velocity of its surface that the solver does not know of.
    pub drift: Vec3,
    pub friction: f32,
    pub rolling_resistance: f32,
    pub is_pushed: bool,
}

/// The shapes that the tyres of one chassis may touch.
pub(super) struct Nearby<'a> {
    chassis: &'a Body<D3>,
    queries: Queries<'a, D3>,
    /// Oldest first, each with whether the chassis pushes it.
    shapes: SmallVec<[(ShapeRef, bool); 8]>,
    dt: f32,
}

impl<'a> Nearby<'a> {
    pub fn of(id: BodyId, corners: &[Corner], queries: Queries<'a, D3>, dt: f32) -> Self {
        let mut nearby = Self { chassis: queries.body(id), queries, shapes: SmallVec::new(), dt };
        let chassis = nearby.chassis;
        let reach = |corner: &Corner| {
            nearby.cast_of(corner).bounds().placed(&Pose::new(corner.place, corner.steered))
        };
        let bounds = corners.iter().map(reach).fold(Aabb::empty(), |all, own| all.union(&own));
        let bounds = bounds.placed(&Pose::new(chassis.state.centre, chassis.state.rotation));
        let filter = QueryFilter::bodies_in(chassis.params.filter.mask);
        queries.shapes_along(
            &bounds,
            Vec3::ZERO,
            &filter,
            |_| Vec3::ZERO,
            |shape, body| {
                if shape.body != id
                    && body.mode() != Mode::Soft
                    && let Some([true, is_pushed]) = interaction(chassis, body)
                {
                    nearby.shapes.push((shape, is_pushed));
                }
                1.0
            },
        );
        nearby.shapes.sort_unstable_by_key(|&(shape, _)| queries.rank(shape));
        nearby
    }

    fn cast_of(&self, Corner { tyre, place, .. }: &Corner) -> WheelCast {
        let state = &self.chassis.state;
        let falling = -state.velocity.at(state.rotation * *place).dot(state.rotation * Vec3::Y);
        let lowest = -falling.max(0.0) * self.dt - CONTACT_MARGIN.min(tyre.radius);
        WheelCast { radius: tyre.radius, half_width: 0.5 * tyre.width, lowest, ceiling: tyre.travel }
    }

    pub fn ground_of(&self, corner: &Corner) -> Option<Ground> {
        let (state, mut cast, mut best) = (&self.chassis.state, self.cast_of(corner), None);
        let frame =
            Pose::new(state.rotation * corner.place + state.centre_error, state.rotation * corner.steered);
        for &(shape, is_pushed) in &self.shapes {
            let placed = self.queries.shape_from(shape, state.centre);
            let found = cast.onto(placed.shape, &frame.relative_to(&placed.pose));
            if let Some(footprint) = found.filter(|found| found.height > cast.lowest) {
                (cast.lowest, best) = (footprint.height, Some((shape, is_pushed, footprint)));
            }
        }
        let (shape, is_pushed, footprint) = best?;
        let (body, sole) = (self.queries.body(shape.body), cast.sole(footprint.normal).with_x(0.0));
        let arm = frame.transform_point(sole + Vec3::Y * footprint.height);
        let offset = state.offset_to(&body.state);
        let (material, belt) =
            (body.material_of_piece(shape.shape, footprint.child), body.belt_velocity(shape.shape));
        let velocity = body.velocity().at(arm - offset) + belt;
        let travel = (frame.rotation.inverse() * (state.velocity.at(arm) - velocity)).z.abs() * self.dt;
        Some(Ground {
            body: shape.body,
            piece: [shape.shape, footprint.child],
            height: footprint.height,
            normal: corner.steered * mean_normal(&footprint, cast.radius + sole.y, travel),
            sole: corner.steered * sole,
            offset,
            drift: if body.mode() == Mode::Static { velocity } else { belt },
            friction: material.friction.abs(),
            rolling_resistance: material.rolling_resistance,
            is_pushed,
        })
    }
}

/// A wheel on an edge has only so much left to rise. If it travels further in the step than that takes, the edge's own
/// slope would throw it higher than the edge is.
fn mean_normal(&Footprint { normal, is_edge, .. }: &Footprint, rise: f32, travel: f32) -> Vec3 {
    if is_edge && normal.z.abs() * travel > normal.y * rise {
        normal.with_z((normal.y * rise / travel).copysign(normal.z)).normalize()
    } else {
        normal
    }
}
