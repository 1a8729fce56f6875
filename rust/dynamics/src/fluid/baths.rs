//! Which fluids a body is in, and where their surfaces are.

use std::cmp::Reverse;
use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::ControlFlow;

use impetus_geometry::{
    Aabb, FacetSink, Immersion, Linear, Placed, Pose, Ray, Reach, Rotation, Shape, ShapeKind, Vector,
    Waterline,
};
use smallvec::SmallVec;

use super::Cargo;
use crate::body::{Body, Fluid};
use crate::core::tuning::{MAX_WAVE_HEIGHT, SLOP};
use crate::core::{BodyId, Mechanics, Settings};
use crate::view::View;

/// A body that may be in a fluid.
pub(crate) struct Swimmer<'a, D: Mechanics> {
    pub body: &'a Body<D>,
    /// `None` for one from another world, which meets no waves.
    pub id: Option<BodyId>,
    /// Of its own world.
    pub settings: &'a Settings<D>,
    /// Whether a contact or a joint may act on it.
    pub is_held: bool,
    pub cargo: Option<Cargo<D>>,
}

/// One fluid, as a body meets it.
#[derive(Clone, Copy)]
pub(super) struct Bath<D: Mechanics> {
    pub fluid: Fluid<D>,
    /// About the body's centre of mass.
    pub line: Waterline<D>,
    /// The area's bottom. Its height is −∞ unless the body may reach through it.
    pub bottom: Waterline<D>,
    /// Of the body, what lies within the area's sides.
    pub share: f32,
    pub owner: u64,
    area: BodyId,
}

pub(super) type Baths<D> = SmallVec<[Bath<D>; 2]>;

impl<D: Mechanics> Bath<D> {
    /// `None` unless the body is in the area's fluid, or within `travel` above it.
    pub fn of(view: View<D>, area: BodyId, swimmer: &Swimmer<D>, travel: f32) -> Option<Self> {
        let filling = view.bodies[area].filling.as_deref()?;
        let wave = swimmer.id.and_then(|id| filling.waves.binary_search_by_key(&id, |&(id, _)| id).ok());
        let wave = wave.map(|place| filling.waves[place].1).unwrap_or_default();
        let (mut share, mut bottom) = (0.0, Waterline { normal: D::Vector::UP, height: f32::INFINITY });
        let still = swimmer.still_level(&view.bodies[area], travel + wave.height.max(0.0), |shape| {
            let (own_share, own_bottom) = swimmer.cut_by(shape);
            share += own_share;
            bottom = if own_bottom.height < bottom.height { own_bottom } else { bottom };
        })?;
        let normal = (swimmer.up() - wave.slope).normalize_or_zero();
        let line = Waterline { normal, height: (still + wave.height) * normal.dot(swimmer.up()) };
        Some(Self { fluid: filling.fluid, line, bottom, share: share.min(1.0), owner: filling.owner, area })
    }
}

impl<'a, D: Mechanics> Swimmer<'a, D> {
    pub fn free(body: &'a Body<D>, id: Option<BodyId>, settings: &'a Settings<D>) -> Self {
        Self { body, id, settings, is_held: false, cargo: None }
    }

    /// Against the gravity around it, whatever its own share of that.
    pub(super) fn up(&self) -> D::Vector {
        let gravity = self.body.surroundings.as_ref().unwrap_or(&self.settings.environment).gravity;
        if gravity == D::Vector::ZERO { D::Vector::UP } else { -gravity.normalize_or_zero() }
    }

    /// The highest priority comes first, and then the lowest surface, so that water lies in air.
    pub(super) fn baths(&self, view: View<D>, travel: f32, any_waves: bool) -> Baths<D> {
        let below = travel + if any_waves { MAX_WAVE_HEIGHT * self.settings.length_unit } else { 0.0 };
        let (reach, mut baths) = (self.body.state.bounds.swept(self.up() * -below), Baths::new());
        view.broad_phase.query_areas(&reach, |area| {
            baths.extend(Bath::of(view, area, self, travel));
            ControlFlow::Continue(())
        });
        baths.sort_unstable_by(|a, b| {
            let priority =
                |bath: &Bath<D>| Reverse(view.bodies[bath.area].area_params().map(|own| own.priority));
            let by_serial = view.bodies.serial(a.area).cmp(&view.bodies.serial(b.area));
            priority(a).cmp(&priority(b)).then(a.line.height.total_cmp(&b.line.height)).then(by_serial)
        });
        baths
    }

    /// The height of the top of an area above the centre of mass, if the body is in the area or within `reach`
    /// above it. `each_shape` gets the shapes that it is in.
    pub(super) fn still_level(
        &self,
        area: &Body<D>,
        reach: f32,
        mut each_shape: impl FnMut(&Placed<D>),
    ) -> Option<f32> {
        let (body, up) = (self.body, self.up());
        let bounds = body.state.bounds.swept(up * -reach);
        if !area.params.filter.scans(body.params.filter) || bounds.is_empty() {
            return None;
        }
        let (origin, mut level) = (body.state.offset_to(&area.state) - area.centre_offset(), None::<f32>);
        let pose = Pose::new(origin, area.state.rotation);
        area.collider.query(&bounds.relative_to(&area.pose()), |_, slot| {
            let shape = slot.placed(&pose);
            let own = self.top_of(&shape, &bounds.seen_from(body.state.centre));
            own.into_iter().for_each(|_| each_shape(&shape));
            level = own.into_iter().chain(level).reduce(f32::max);
            ControlFlow::Continue(())
        });
        level
    }

    /// The share of the body within the sides of a shape's box, each axis judged alone, and the bottom of that box.
    fn cut_by(&self, shape: &Placed<D>) -> (f32, Waterline<D>) {
        let (body, centre) = (self.body, shape.pose.untransform_point(D::Vector::ZERO));
        let (mut shares, mut bottom) =
            ([1.0_f32; 3], Waterline { normal: D::Vector::UP, height: f32::NEG_INFINITY });
        let (bounds, radius) = (shape.shape.bounds(&Pose::IDENTITY), body.extent.outer_radius);
        let faces = (0..D::AXES).filter(|_| shape.shape.kind() != ShapeKind::Boundary).flat_map(|axis| {
            [(axis, 1.0, centre[axis] - bounds.min[axis]), (axis, -1.0, bounds.max[axis] - centre[axis])]
        });
        for (axis, sign, depth) in faces.filter(|&(.., depth)| depth < radius) {
            let mut inward = D::Vector::ZERO;
            inward[axis] = sign;
            let face = Waterline::<D> { normal: shape.pose.rotation.rotate(inward), height: -depth };
            let rise = face.normal.dot(self.up());
            if rise > FRAC_1_SQRT_2 {
                bottom = face;
            } else if rise > -FRAC_1_SQRT_2 {
                let pose = Pose::new(-body.centre_offset(), body.state.rotation);
                let [beyond, whole] = [face, Waterline { height: radius, ..face }]
                    .map(|line| immersion(body, &pose, &line).volume);
                shares[axis] -= beyond / whole.max(f32::MIN_POSITIVE);
            }
        }
        (shares.into_iter().map(|share| share.clamp(0.0, 1.0)).product(), bottom)
    }

    /// The shape and the body's `bounds` are about the centre of mass.
    fn top_of(&self, shape: &Placed<D>, bounds: &Aabb<D>) -> Option<f32> {
        let (up, slop) = (self.up(), SLOP * self.settings.length_unit);
        let along = |bounds: &Aabb<D>, sign: f32| {
            bounds.centre().dot(up) + sign * bounds.half_extents().dot(up.abs())
        };
        let highest = match shape.shape.kind() {
            ShapeKind::Boundary => along(bounds, 1.0) + MAX_WAVE_HEIGHT * self.settings.length_unit,
            _ => along(&shape.shape.bounds(&shape.pose), 1.0),
        };
        let (start, end) = (highest + slop, along(bounds, -1.0));
        if start <= end {
            return None;
        }
        let cast = |start: f32, end: f32| {
            let (origin, motion) =
                (shape.pose.untransform_point(up * start), shape.pose.rotation.unrotate(up));
            let ray = Ray { origin, motion: motion * (end - start), max_fraction: 1.0, hit_back_faces: true };
            shape.shape.cast_ray(&ray).map(|hit| start + (end - start) * hit.fraction)
        };
        // From far above, the level would be rounded to steps, and each would kick a floater with a shallow draft.
        let is_far = |top: f32| start - top > 2.0 * self.body.extent.outer_radius;
        let top = cast(start, end)
            .map(|top| is_far(top).then(|| cast(top + slop, top - slop)).flatten().unwrap_or(top));
        // It may also be under the shape, or reach in from the side.
        let is_inside = top.is_some_and(|top| {
            top < slop
                || shape.shape.kind() == ShapeKind::Concave
                || shape.shape.contains_point(shape.pose.untransform_point(D::Vector::ZERO))
        });
        let pose = Pose::new(-self.body.centre_offset(), self.body.state.rotation);
        let overlaps = |own: Placed<D>| D::Shape::overlaps(&own, shape, Reach { margin: 0.0, slop });
        (is_inside || self.body.collider.enabled().any(|slot| overlaps(slot.placed(&pose))))
            .then(|| top.unwrap_or(highest))
    }
}

/// What lies under a waterline of a body at this pose.
pub(super) fn immerse<D: Mechanics>(
    body: &Body<D>,
    pose: &Pose<D>,
    line: &Waterline<D>,
    facets: &mut FacetSink<D>,
) -> Immersion<D> {
    if let Some(envelope) = body.collider.envelope() {
        return envelope.immerse(pose, line, facets);
    }
    let shapes = body.collider.bulk(*pose);
    shapes.fold(Immersion::default(), |sum, own| sum + own.shape.immerse(&own.pose, line, facets))
}

pub(super) fn immersion<D: Mechanics>(body: &Body<D>, pose: &Pose<D>, line: &Waterline<D>) -> Immersion<D> {
    immerse(body, pose, line, &mut FacetSink { motion: Default::default(), splits: false, emit: &mut |_| {} })
}

/// From the centre of mass to the point of a body that lies furthest in a direction.
pub(super) fn furthest<D: Mechanics>(body: &Body<D>, direction: D::Vector) -> Option<D::Vector> {
    let pose = Pose::new(-body.centre_offset(), body.state.rotation);
    let corners = body.collider.envelope().into_iter().flat_map(|envelope| envelope.corners());
    let points = body.collider.bulk(pose).filter_map(|Placed { shape, pose }| {
        Some(pose.transform_point(shape.support(0, pose.rotation.unrotate(direction))?))
    });
    let points = points.chain(corners.map(|corner| pose.transform_point(corner)));
    points.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
}
