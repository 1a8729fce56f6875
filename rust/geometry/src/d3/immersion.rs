//! A convex piece, or a closed surface, in a fluid.
//!
//! A polyhedron is summed as pyramids from a point on the waterline, so the waterline itself adds no volume.
//! A round piece is summed as discs along its axis.

use std::f32::consts::PI;

use arrayvec::ArrayVec;
use glam::{Mat3, Vec3};

use super::D3;
use super::convex::{Convex, Core, across_y, cuboid_faces};
use super::hull::MAX_FACE_CORNERS;
use crate::immersion::{Exposure, disc_below};
use crate::{Aabb, Face, Facet, FacetSink, Immersion, Pose, Waterline};

/// The places in −1 to 1 and the weights of Gauss's rule.
const GAUSS: [(f32, f32); 5] = [
    (-0.906_179_85, 0.236_926_88),
    (-0.538_469_3, 0.478_628_67),
    (0.0, 0.568_888_9),
    (0.538_469_3, 0.478_628_67),
    (0.906_179_85, 0.236_926_88),
];

/// A face that reaches less far from its centre than this share of its shape's radius is sampled well enough whole.
const SPLIT_REACH: f32 = 2.0 / 3.0;

const THIRD: f32 = 1.0 / 3.0;

pub(super) fn immerse(
    convex: &Convex,
    pose: &Pose<D3>,
    line: &Waterline<D3>,
    facets: &mut FacetSink<D3>,
) -> Immersion<D3> {
    let axes = Mat3::from_quat(pose.rotation);
    // Areas go by the cofactors of a map.
    let (convex, map, cofactors, scale) = match convex.core {
        Core::Oval(oval) => {
            let scale = oval.matrix.determinant();
            (&oval.base, axes * oval.matrix, axes * oval.inverse.transpose() * scale, scale)
        }
        _ => (convex, axes, axes, 1.0),
    };
    immerse_mapped(Form::Convex(convex), (pose, map, cofactors, scale), line, facets)
}

pub(super) fn immerse_faces(
    (faces, bounds): (&[Face<D3>], &Aabb<D3>),
    pose: &Pose<D3>,
    line: &Waterline<D3>,
    facets: &mut FacetSink<D3>,
) -> Immersion<D3> {
    let axes = Mat3::from_quat(pose.rotation);
    immerse_mapped(Form::Faces(faces, bounds), (pose, axes, axes, 1.0), line, facets)
}

enum Form<'a> {
    Convex(&'a Convex<'a>),
    Faces(&'a [Face<D3>], &'a Aabb<D3>),
}

#[inline(always)]
fn immerse_mapped(
    form: Form,
    (pose, map, cofactors, scale): (&Pose<D3>, Mat3, Mat3, f32),
    line: &Waterline<D3>,
    facets: &mut FacetSink<D3>,
) -> Immersion<D3> {
    let normal = map.transpose_mul_vec3(line.normal);
    let per_length = normal.length_recip();
    let line = Waterline { normal: normal * per_length, height: -line.height_of(pose.position) * per_length };
    // In the piece's own frame a facet at c moves at `drift + whirl · c`, as far as its area is concerned.
    let (velocity, spin) = facets.motion;
    let drift = cofactors.transpose_mul_vec3(velocity + spin.cross(pose.position));
    let whirl = cofactors.transpose()
        * Mat3::from_cols(spin.cross(map.x_axis), spin.cross(map.y_axis), spin.cross(map.z_axis));
    let emit = |centre: Vec3, exposure: Exposure<D3>| {
        if let Some(face) = exposure.leading(drift + whirl * centre) {
            (facets.emit)(&Facet { centre: map * centre + pose.position, face: cofactors * face });
        }
    };
    let mut bath = Bath { line, splits: facets.splits, emit, wet: Immersion::default() };
    match form {
        Form::Convex(convex) => bath.add(convex),
        Form::Faces(faces, bounds) => {
            let hub = bath.hub(bounds.centre(), bounds.half_extents().length());
            faces.iter().for_each(|face| bath.add_face(face.corners(), hub));
        }
    }
    let Immersion { volume, moment } = bath.wet;
    Immersion { volume: volume * scale, moment: (map * moment + pose.position * volume) * scale }
}

/// What the faces of one polyhedron share.
#[derive(Clone, Copy)]
struct Hub {
    /// Of their pyramids.
    apex: Vec3,
    /// A face that reaches further from its centre comes in pieces.
    split_reach: f32,
}

/// In the frame of the piece.
struct Bath<Emit> {
    line: Waterline<D3>,
    splits: bool,
    emit: Emit,
    wet: Immersion<D3>,
}

impl<Emit: FnMut(Vec3, Exposure<D3>)> Bath<Emit> {
    fn add(&mut self, convex: &Convex) {
        match convex.core {
            Core::Point => self.add_ball(convex.radius),
            Core::Segment { half_height } => {
                self.add_tube(half_height, convex.radius);
                [-half_height, half_height].into_iter().for_each(|end| self.add_dome(end, convex.radius));
            }
            Core::Cylinder { half_height, radius } => {
                self.add_tube(half_height, radius);
                for end in [-half_height, half_height] {
                    let disc = self.disc(end, radius, self.slope());
                    if disc.volume > 0.0 {
                        let area = Vec3::Y * disc.volume.copysign(end);
                        (self.emit)(disc.moment / disc.volume, Exposure::Flat(area));
                    }
                }
            }
            Core::Cuboid(half) => {
                let hub = self.hub(Vec3::ZERO, half.length());
                cuboid_faces(half).for_each(|corners| self.add_face(&corners, hub));
            }
            Core::Hull(hull) => {
                let hub = self.hub(hull.moments.centre, hull.outer_radius + hull.moments.centre.length());
                hull.outlines().for_each(|corners| self.add_face(corners, hub));
            }
            Core::Oval(_) | Core::Triangle(_) => {}
        }
    }

    fn hub(&self, centre: Vec3, radius: f32) -> Hub {
        // Any point serves for a surface that is closed, and a near one is the most precise.
        let apex = centre - self.line.normal * self.line.height_of(centre).max(-radius);
        Hub { apex, split_reach: if self.splits { SPLIT_REACH * radius } else { f32::INFINITY } }
    }

    #[inline(always)]
    fn add_face(&mut self, corners: &[Vec3], hub: Hub) {
        let wet_corners = corners.iter().filter(|&&corner| self.line.height_of(corner) < 0.0).count();
        if wet_corners == corners.len() {
            self.add_wet_face(corners, hub);
        } else if wet_corners > 0 {
            self.add_cut_face(corners, hub);
        }
    }

    fn add_cut_face(&mut self, corners: &[Vec3], hub: Hub) {
        let (mut kept, mut from) =
            (ArrayVec::<Vec3, { 2 * MAX_FACE_CORNERS }>::new(), corners[corners.len() - 1]);
        let mut before = self.line.height_of(from);
        for &to in corners {
            let height = self.line.height_of(to);
            if (before < 0.0) != (height < 0.0) {
                kept.push(from.lerp(to, before / (before - height)));
            }
            if height < 0.0 {
                kept.push(to);
            }
            (from, before) = (to, height);
        }
        self.add_wet_face(&kept, hub);
    }

    fn add_wet_face(&mut self, corners: &[Vec3], Hub { apex, split_reach }: Hub) {
        let [first, rest @ ..] = corners else { return };
        let (mut area, mut weighted, mut weight) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        for pair in rest.windows(2) {
            let own = (pair[0] - first).cross(pair[1] - first) * 0.5;
            // All are parallel, so any norm weighs them.
            let size = own.abs().element_sum();
            (area, weighted, weight) =
                (area + own, weighted + (first + pair[0] + pair[1]) * size, weight + size);
        }
        if weight <= 0.0 {
            return;
        }
        let centre = weighted * (THIRD / weight);
        self.wet = self.wet + Immersion::at(apex.lerp(centre, 0.75), area.dot(centre - apex) * THIRD);
        let reach = corners.iter().fold(0.0, |most, corner| corner.distance_squared(centre).max(most));
        if reach <= split_reach * split_reach {
            return (self.emit)(centre, Exposure::Flat(area));
        }
        let mut from = corners[corners.len() - 1] - centre;
        for to in corners.iter().map(|corner| corner - centre) {
            (self.emit)(centre + (from + to) * THIRD, Exposure::Flat(from.cross(to) * 0.5));
            from = to;
        }
    }

    fn add_ball(&mut self, radius: f32) {
        let depth = (self.line.height + radius).clamp(0.0, 2.0 * radius);
        let (volume, half_chord_squared) =
            (PI * depth * depth * (radius - depth / 3.0), depth * (2.0 * radius - depth));
        let moment = self.line.normal * (-0.25 * PI * half_chord_squared * half_chord_squared);
        self.wet = Immersion { volume, moment };
        self.expose_ball(Vec3::ZERO, radius, 1.0);
    }

    /// Pressure on a ball acts through its centre.
    fn expose_ball(&mut self, centre: Vec3, radius: f32, share: f32) {
        let limit = -self.line.height_of(centre);
        if limit > -radius {
            let (side, sunk) = (disc_below(radius, limit).0 * share, limit.min(0.0));
            let below = PI * (radius * radius - sunk * sunk) * share;
            let normal = self.line.normal;
            let along = Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
            let squares = (Mat3::IDENTITY - along) * (side * side) + along * (below * below);
            (self.emit)(centre, Exposure::Round(squares));
        }
    }

    /// The half of a ball that ends a capsule at y = `end`.
    fn add_dome(&mut self, end: f32, radius: f32) {
        let limit = -self.line.height_of(Vec3::Y * end);
        let reach = self.slant() * (radius * radius - limit * limit).max(0.0).sqrt();
        let middle = end + limit.clamp(-radius, radius) * self.line.normal.y;
        let radius_at = |y: f32| (radius * radius - (y - end) * (y - end)).max(0.0).sqrt();
        let tip = end + radius.copysign(end);
        self.add_discs([end.min(tip), end.max(tip)], [middle - reach, middle + reach], radius_at);
        self.expose_ball(Vec3::Y * end, radius, 0.5);
    }

    fn add_tube(&mut self, half_height: f32, radius: f32) {
        let cuts =
            [-radius, radius].map(|side| (self.line.height + side * self.slant()) / self.line.normal.y);
        let (wet, second_moment) = self.add_discs([-half_height, half_height], cuts, |_| radius);
        if wet.volume > 0.0 {
            // Two facets, as far apart as the wet volume is spread.
            let (middle, area) = (wet.moment.y / wet.volume, wet.volume / (PI * radius));
            let spread = (second_moment / wet.volume - middle * middle).max(0.0).sqrt();
            let exposure = Exposure::Round(Mat3::from_diagonal(Vec3::new(1.0, 0.0, 1.0) * (area * area)));
            [middle - spread, middle + spread].into_iter().for_each(|y| (self.emit)(Vec3::Y * y, exposure));
        }
    }

    /// Integrates along y. The waterline meets the discs between the two `cuts`, so each stretch is smooth.
    /// Returns what it has added, with the integral of y² over that.
    fn add_discs(
        &mut self,
        [low, high]: [f32; 2],
        cuts: [f32; 2],
        radius_at: impl Fn(f32) -> f32,
    ) -> (Immersion<D3>, f32) {
        let [one, other] = cuts.map(|cut| cut.max(low).min(high));
        let (mut wet, mut second_moment, slope) = (Immersion::default(), 0.0, self.slope());
        for ends in [low, one.min(other), one.max(other), high].windows(2).filter(|ends| ends[0] < ends[1]) {
            let (middle, half) = (0.5 * (ends[0] + ends[1]), 0.5 * (ends[1] - ends[0]));
            for (y, weight) in GAUSS.map(|(place, weight)| (middle + half * place, half * weight)) {
                let disc = self.disc(y, radius_at(y), slope);
                wet = wet + Immersion { volume: disc.volume * weight, moment: disc.moment * weight };
                second_moment += disc.volume * weight * y * y;
            }
        }
        self.wet = self.wet + wet;
        (wet, second_moment)
    }

    /// The wet area of the disc at `y`, and its moment.
    #[inline]
    fn disc(&self, y: f32, radius: f32, (outward, per_slant): (Vec3, f32)) -> Immersion<D3> {
        let (volume, moment) = disc_below(radius, (self.line.height - self.line.normal.y * y) * per_slant);
        Immersion { volume, moment: Vec3::Y * (y * volume) + outward * moment }
    }

    /// The way up within a disc, and how far one must go that way to rise by one.
    fn slope(&self) -> (Vec3, f32) {
        (across_y(self.line.normal).unwrap_or_default(), self.slant().max(f32::MIN_POSITIVE).recip())
    }

    /// The sine between the axis and the waterline's normal.
    fn slant(&self) -> f32 {
        self.line.normal.with_y(0.0).length()
    }
}
