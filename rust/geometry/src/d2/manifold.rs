//! Contact manifolds between convex pieces.

use arrayvec::ArrayVec;
use glam::Vec2;

use super::D2;
use super::convex::{Capsule, Face, HalfPlane, Piece};
use super::distance::{self, Gap};
use crate::tree::lanes::{greater, lesser};
use crate::{ContactPoint, Manifold, Pose, Reach, Rotation};

/// One feature replaces another only if it is better by this share of the slop.
pub(super) const HYSTERESIS: f32 = 0.1;

/// Above this many pairs of vertices, a linear walk beats testing every face against every vertex.
const MAX_VERTEX_PAIRS: usize = 1024;

/// Capsules that cross at more than this sine touch at one point.
const CROSSING_SINE: f32 = 0.3;

/// Of the size of two capsules. Cores this near have no reliable direction between them.
const CORES_MEET: f32 = 0.01;

/// One or two contact points with a normal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    pub normal: Vec2,
    /// The deeper point comes first.
    pub deepest: ContactPoint<D2>,
    pub other: Option<ContactPoint<D2>>,
}

impl Patch {
    /// Keeps the points that are within reach, and only one if they all but coincide.
    #[inline]
    pub fn new(normal: Vec2, [first, second]: [ContactPoint<D2>; 2], reach: Reach) -> Option<Self> {
        let (deepest, other) = std::hint::select_unpredictable(
            second.separation < first.separation,
            (second, first),
            (first, second),
        );
        let is_distinct = normal.perp_dot(other.position - deepest.position).abs() > HYSTERESIS * reach.slop;
        let other = (is_distinct & (other.separation <= reach.margin)).then_some(other);
        (deepest.separation <= reach.margin).then_some(Self { normal, deepest, other })
    }

    #[inline]
    pub fn reversed_if(self, reverse: bool) -> Self {
        Self { normal: self.normal * if reverse { -1.0 } else { 1.0 }, ..self }
    }

    #[inline]
    pub fn points(&self) -> impl Iterator<Item = ContactPoint<D2>> + use<> {
        std::iter::once(self.deepest).chain(self.other)
    }

    #[inline]
    pub fn placed(&self, pose: &Pose<D2>) -> Self {
        let place = |point: ContactPoint<D2>| ContactPoint {
            position: pose.transform_point(point.position),
            ..point
        };
        Self {
            normal: pose.rotation.rotate(self.normal),
            deepest: place(self.deepest),
            other: self.other.map(place),
        }
    }

    #[inline]
    pub fn manifold(&self, children: [u32; 2]) -> Manifold<D2> {
        let mut points = ArrayVec::new();
        points.push(self.deepest);
        if let Some(other) = self.other {
            points.push(other);
        }
        Manifold { normal: self.normal, points, children }
    }
}

impl From<Gap> for Patch {
    #[inline]
    fn from(Gap { point, normal, separation, .. }: Gap) -> Self {
        let position = point + normal * (0.5 * separation);
        Self { normal, deepest: ContactPoint { position, separation }, other: None }
    }
}

/// The contact of a vertex at `height` above a face. The radii are those of the face and the vertex.
#[inline]
pub(super) fn contact_point(vertex: Vec2, height: f32, normal: Vec2, radii: [f32; 2]) -> ContactPoint<D2> {
    let separation = height - (radii[0] + radii[1]);
    ContactPoint { position: vertex - normal * (radii[1] + 0.5 * separation), separation }
}

/// The ends of the part of `incident` that lies over `face`, which it must run against.
#[inline]
pub(super) fn clip(face: &Face, incident: [Vec2; 2], radii: [f32; 2]) -> Option<[ContactPoint<D2>; 2]> {
    let Face { ends: [start, end], normal } = *face;
    let [high, low] = incident;
    let (past_end, before_start) = (normal.perp_dot(high - end), normal.perp_dot(start - low));
    if (normal.perp_dot(high - start) < 0.0) | (normal.perp_dot(low - end) > 0.0) {
        return None;
    }
    let span = normal.perp_dot(high - low);
    let slope = if span > f32::MIN_POSITIVE { (high - low) / span } else { Vec2::ZERO };
    let cut = |excess: f32| slope * lesser(span, greater(0.0, excess));
    let clipped = [low + cut(before_start), high - cut(past_end)];
    Some(clipped.map(|vertex| contact_point(vertex, normal.dot(vertex - start), normal, radii)))
}

/// Whether `b`'s face should be the reference. `cache` remembers the answer, so that it does not flicker.
#[inline]
fn prefers_second(gaps: [f32; 2], slop: f32, cache: &mut u32) -> bool {
    let bias = if *cache == 1 { -HYSTERESIS } else { HYSTERESIS };
    let second = gaps[1] > gaps[0] + bias * slop;
    *cache = second.into();
    second
}

/// Whether clipping may have cut off the nearest points: two cores that are apart can be nearest at corners.
#[inline]
fn may_miss_corner(points: Option<[ContactPoint<D2>; 2]>, face_gap: f32, radii: f32, slop: f32) -> bool {
    points.is_none_or(|[first, second]| {
        (face_gap > 0.0)
            & (lesser(first.separation, second.separation) > face_gap - radii + HYSTERESIS * slop)
    })
}

/// Any two pieces.
#[inline]
pub(super) fn between(a: &Piece, b: &Piece, reach: Reach, cache: &mut u32) -> Option<Patch> {
    if a.convex.is_circle() || b.convex.is_circle() {
        return distance::between(a, b, reach.margin).map(Patch::from);
    }
    if a.convex.vertices.len().saturating_mul(b.convex.vertices.len()) > MAX_VERTEX_PAIRS {
        return around_nearest_points(a, b, reach);
    }
    let radii = a.convex.radius + b.convex.radius;
    let (face_a, gap_a) = a.convex.best_face(b.convex.vertices, &b.pose.relative_to(&a.pose));
    if gap_a > radii + reach.margin {
        return None;
    }
    let (face_b, gap_b) = b.convex.best_face(a.convex.vertices, &a.pose.relative_to(&b.pose));
    if gap_b > radii + reach.margin {
        return None;
    }
    let second = prefers_second([gap_a, gap_b], reach.slop, cache);
    let (reference, incident, face, gap) =
        std::hint::select_unpredictable(second, (b, a, face_b, gap_b), (a, b, face_a, gap_a));
    let face = reference.face(face);
    let points =
        clip(&face, incident.support_face(-face.normal), [reference.convex.radius, incident.convex.radius]);
    if may_miss_corner(points, gap, radii, reach.slop) {
        return or_corner(
            a,
            b,
            points.and_then(|points| Patch::new(face.normal, points, reach)),
            second,
            reach,
        );
    }
    Some(Patch::new(face.normal, points?, reach)?.reversed_if(second))
}

/// The clipped patch, unless the exact nearest points are clearly nearer.
fn or_corner(a: &Piece, b: &Piece, clipped: Option<Patch>, reverse: bool, reach: Reach) -> Option<Patch> {
    let gap = distance::between(a, b, reach.margin)?;
    let clipped =
        clipped.filter(|patch| patch.deepest.separation <= gap.separation + HYSTERESIS * reach.slop);
    Some(clipped.map_or(gap.into(), |patch| patch.reversed_if(reverse)))
}

/// Clips against whichever face agrees best with the exact normal.
fn around_nearest_points(a: &Piece, b: &Piece, reach: Reach) -> Option<Patch> {
    let gap = distance::between(a, b, reach.margin)?;
    let facing =
        |piece: &Piece, normal| piece.face(piece.convex.face_toward(piece.pose.rotation.unrotate(normal)));
    let (face_a, face_b) = (facing(a, gap.normal), facing(b, -gap.normal));
    let second = face_b.normal.perp_dot(gap.normal).abs() < face_a.normal.perp_dot(gap.normal).abs();
    let (face, incident, radii) = if second {
        (face_b, face_a.ends, [b.convex.radius, a.convex.radius])
    } else {
        (face_a, face_b.ends, [a.convex.radius, b.convex.radius])
    };
    let clipped = clip(&face, incident, radii).and_then(|points| Patch::new(face.normal, points, reach));
    let clipped =
        clipped.filter(|patch| (patch.deepest.separation - gap.separation).abs() <= HYSTERESIS * reach.slop);
    Some(clipped.map_or(gap.into(), |patch| patch.reversed_if(second)))
}

/// The answer of a short cut that covers the common cases of a pair of shapes.
pub(super) enum Shortcut {
    Apart,
    Touching(Patch),
    Undecided,
}

impl From<Option<Patch>> for Shortcut {
    #[inline]
    fn from(patch: Option<Patch>) -> Self {
        patch.map_or(Self::Apart, Self::Touching)
    }
}

/// Undecided only where corners may be nearest.
#[inline]
pub(super) fn rectangles(
    halves: [Vec2; 2],
    poses: [&Pose<D2>; 2],
    reach: Reach,
    cache: &mut u32,
) -> Shortcut {
    let turn = poses[0].rotation.inverse() * poses[1].rotation;
    let (cos, sin) = (turn.cos.abs(), turn.sin.abs());
    let offset = poses[1].position - poses[0].position;
    let offsets = [poses[0].rotation.unrotate(offset), poses[1].rotation.unrotate(-offset)];
    let gaps = [0, 1].map(|own| {
        let other = halves[1 - own];
        offsets[own].abs() - halves[own] - (other * cos + Vec2::new(other.y, other.x) * sin)
    });
    let widest = gaps.map(|gap| greater(gap.x, gap.y));
    if greater(widest[0], widest[1]) > reach.margin {
        return Shortcut::Apart;
    }
    let second = prefers_second(widest, reach.slop, cache);
    let (own, other) = (usize::from(second), usize::from(!second));
    let face = rectangle_face(halves[own], poses[own], gaps[own].x > gaps[own].y, offsets[own]);
    let toward = poses[other].rotation.unrotate(-face.normal);
    let incident = rectangle_face(halves[other], poses[other], toward.x.abs() > toward.y.abs(), toward);
    let points = clip(&face, incident.ends, [0.0; 2]);
    match points {
        Some(clipped) if !may_miss_corner(points, widest[own], 0.0, reach.slop) => {
            Patch::new(face.normal, clipped, reach).map(|patch| patch.reversed_if(second)).into()
        }
        _ => Shortcut::Undecided,
    }
}

/// The face across x or across y, on the side of `toward`, which is in the rectangle's frame.
#[inline]
fn rectangle_face(half: Vec2, pose: &Pose<D2>, across_x: bool, toward: Vec2) -> Face {
    let x = Vec2::new(pose.rotation.cos, pose.rotation.sin);
    let (axis, side, depth, width) = std::hint::select_unpredictable(
        across_x,
        (x, toward.x, half.x, half.y),
        (x.perp(), toward.y, half.y, half.x),
    );
    let normal = axis * 1f32.copysign(side);
    let (centre, along) = (pose.position + normal * depth, normal.perp() * width);
    Face { ends: [centre - along, centre + along], normal }
}

/// Of two placed capsules. Undecided where they lie along each other or their cores cross.
#[inline]
pub(super) fn capsules(a: &Capsule, b: &Capsule, margin: f32) -> Shortcut {
    let [length_a, length_b] = [a, b].map(|capsule| capsule.axis.dot(capsule.ends[1] - capsule.ends[0]));
    let (offset, sine) = (b.ends[0] - a.ends[0], a.axis.perp_dot(b.axis));
    if sine.abs() < CROSSING_SINE {
        return Shortcut::Undecided;
    }
    let within = |along: f32, length: f32| lesser(length, greater(0.0, along));
    let crossing = offset.perp_dot(b.axis) / sine;
    let free_b = b.axis.dot(a.axis * within(crossing, length_a) - offset);
    let along_b = within(free_b, length_b);
    let on_b = b.ends[0] + b.axis * along_b;
    let along_a = within(a.axis.dot(on_b - a.ends[0]), length_a);
    let on_a = a.ends[0] + a.axis * along_a;
    let radii = a.radius + b.radius;
    if on_a.distance(on_b) <= CORES_MEET * (radii + length_a + length_b) {
        return Shortcut::Undecided;
    }
    distance::circles([on_a, on_b], [a.radius, b.radius], margin).map(Patch::from).into()
}

#[inline]
pub(super) fn capsule_circle(capsule: &Capsule, centre: Vec2, radius: f32, margin: f32) -> Option<Patch> {
    let Capsule { ends: [start, end], axis, .. } = *capsule;
    let (along, across) = (axis.dot(centre - start), axis.perp_dot(centre - start));
    let beyond = greater(0.0, axis.dot(centre - end)) + lesser(0.0, along);
    let (squared, reach) = (across * across + beyond * beyond, capsule.radius + radius + margin);
    if squared > reach * reach {
        return None;
    }
    let height = squared.sqrt();
    let local = if squared >= f32::MIN_POSITIVE { Vec2::new(beyond, across) / height } else { Vec2::Y };
    let normal = axis.rotate(local);
    Some(Patch {
        normal,
        deepest: contact_point(centre, height, normal, [capsule.radius, radius]),
        other: None,
    })
}

#[inline]
pub(super) fn half_plane(plane: &HalfPlane, piece: &Piece, reach: Reach) -> Option<Patch> {
    let radii = [0.0, piece.convex.radius];
    let points = piece
        .support_face(-plane.normal)
        .map(|vertex| contact_point(vertex, plane.height(vertex), plane.normal, radii));
    Patch::new(plane.normal, points, reach)
}
