//! Follows the nearest features of two pieces from step to step.
//!
//! Two features that were nearest a moment ago nearly always still are. Their gap has a formula, and the
//! support points along its normal prove it. That is several times cheaper than a search, and on a cylinder
//! it is also more exact.

use glam::{Vec2, Vec3};

use super::direct::nearest_on_segments;
use super::{Attempt, Gap, Search};
use crate::d3::convex::{Convex, Core, Posed, largest_axis};

/// The cosine above which a rough normal is taken for a face's.
const FACING: f32 = 0.9995;

/// Of Newton's method on a rim, which doubles the digits of a good guess in each. It always takes one: the guess is
/// the last normal, and one that lagged behind a rolling rim would feed its rocking.
const MAX_STEPS: usize = 5;

/// What a pair of pieces remembers. Any value is valid for any pair.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Memo {
    /// The last normal or separating axis; anything but a unit vector if there is none.
    pub axis: Vec3,
    pub(super) parts: [Part; 2],
}

impl Memo {
    pub fn along(axis: Vec3) -> Self {
        Self { axis, parts: [Part::UNKNOWN; 2] }
    }
}

/// A feature: two corners that are the ends of an edge, one corner twice, or a tag and an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Part(u8, u8);

impl Part {
    const FACE: u8 = 252;
    const SIDE: Self = Self(253, 0);
    const RIM: Self = Self(254, 0);
    pub const UNKNOWN: Self = Self(255, 0);

    /// From the corners that a search ended on. `outward` is in the piece's own frame.
    pub fn new(piece: &Convex, corners: [u16; 3], outward: Vec3, meets_cylinder: bool) -> Self {
        let [first, second, third] = corners;
        let other = if second == first { third } else { second };
        let is_face = match piece.core {
            Core::Oval(_) => return Self::UNKNOWN,
            Core::Cylinder { .. } if first != other => return Self::SIDE,
            Core::Cylinder { .. } if outward.y.abs() < FACING => return Self::RIM,
            Core::Cylinder { .. } => true,
            // The points of a rim use up the simplex.
            _ if meets_cylinder => {
                piece.face_normal(outward).is_some_and(|normal| normal.dot(outward) > FACING)
            }
            _ => third != first && third != other,
        };
        let small = |index: usize| u8::try_from(index).ok().filter(|&index| index < Self::FACE);
        let part = match piece.core {
            Core::Hull(hull) if is_face => {
                hull.face_index(outward).and_then(small).map(|face| Self(Self::FACE, face))
            }
            _ if is_face => Some(Self(Self::FACE, 0)),
            _ => small(first.into()).zip(small(other.into())).map(|(from, to)| Self(from, to)),
        };
        part.unwrap_or(Self::UNKNOWN)
    }
}

/// A point, an edge, or with a radius the side of a cylinder.
#[derive(Clone, Copy)]
struct Line {
    middle: Vec3,
    direction: Vec3,
    half_length: f32,
    radius: f32,
}

#[derive(Clone, Copy)]
struct Rim {
    centre: Vec3,
    axis: Vec3,
    radius: f32,
}

enum Element {
    Line(Line),
    Rim(Rim),
}

/// A normal, and the two points that should be furthest along it and against it.
struct Claim {
    normal: Vec3,
    points: [Vec3; 2],
    /// How far the points are from the ends of their features. An overlap that is deeper than this may have
    /// a shorter way out.
    room: f32,
}

/// `Attempt::Guess` if the remembered features are no longer the nearest.
#[inline(never)]
pub(super) fn attempt(a: &Posed, b: &Convex, search: &Search, memo: &mut Memo) -> Attempt {
    let posed_b = Posed::unturned(*b, Vec3::ZERO);
    let claim = match memo.parts {
        [_, Part(Part::FACE, face)] => on_face(&posed_b, face, -memo.axis, a).map(Claim::reversed),
        [Part(Part::FACE, face), _] => on_face(a, face, memo.axis, &posed_b),
        [first, second] => between_elements(a, &posed_b, [first, second], memo.axis, search.tolerance),
    };
    let Some(Claim { normal, points: [on_a, on_b], room }) = claim else { return Attempt::Guess(memo.axis) };
    let separation = normal.dot(on_b - on_a);
    let is_face = memo.parts.iter().any(|part| part.0 == Part::FACE);
    let proved = if is_face { separation } else { normal.dot(b.support(-normal) - a.support(normal)) };
    if proved > search.margin {
        *memo = Memo::along(normal);
        return Attempt::Apart;
    }
    let deepest = search.shallow.max(room.min(0.5 * a.local.inner_radius().min(b.inner_radius())));
    if room >= 0.0 && (proved - separation).abs() <= search.tolerance && separation >= -deepest {
        memo.axis = normal;
        return Attempt::Found(Gap { normal, separation, point: on_b });
    }
    Attempt::Guess(memo.axis)
}

impl Claim {
    #[inline(always)]
    fn reversed(self) -> Self {
        Self { normal: -self.normal, points: [self.points[1], self.points[0]], ..self }
    }
}

/// From the face of `owner` that looks along `outward`. The room is negative if `other` is lowest beside it.
#[inline(always)]
fn on_face(owner: &Posed, face: u8, outward: Vec3, other: &Posed) -> Option<Claim> {
    let towards = owner.axes.transpose_mul_vec3(outward);
    let (own_normal, distance) = match owner.local.core {
        Core::Cuboid(half) => {
            let axis = largest_axis(towards.abs());
            (Vec3::AXES[axis] * 1.0_f32.copysign(towards[axis]), half[axis])
        }
        Core::Cylinder { half_height, .. } => (Vec3::Y * 1.0_f32.copysign(towards.y), half_height),
        Core::Hull(hull) => {
            hull.planes().get(usize::from(face)).map(|plane| (plane.normal, plane.distance))?
        }
        _ => return None,
    };
    let normal = owner.axes * own_normal;
    let lowest = other.support(-normal);
    let local = owner.axes.transpose_mul_vec3(lowest - owner.origin);
    let room = match owner.local.core {
        Core::Cuboid(half) => (half - local.abs() + own_normal.abs() * f32::MAX).min_element(),
        Core::Cylinder { radius, .. } => radius - local.with_y(0.0).length(),
        Core::Hull(hull) => hull.room_on_face(face.into(), local),
        _ => return None,
    };
    Some(Claim { normal, points: [lowest - normal * (own_normal.dot(local) - distance), lowest], room })
}

#[inline(always)]
fn element(piece: &Posed, part: Part, outward: Vec3) -> Option<Element> {
    let axis = piece.axes.y_axis;
    if let Core::Cylinder { half_height, radius } = piece.local.core {
        return Some(if part == Part::SIDE {
            Element::Line(Line { middle: piece.origin, direction: axis, half_length: half_height, radius })
        } else {
            Element::Rim(Rim {
                centre: piece.origin + axis * half_height.copysign(axis.dot(outward)),
                axis,
                radius,
            })
        });
    }
    let (from, to) = (piece.local.corner(part.0.into())?, piece.local.corner(part.1.into())?);
    let length = from.distance(to);
    let direction = if length > 0.0 { piece.axes * ((to - from) * (1.0 / length)) } else { axis };
    Some(Element::Line(Line {
        middle: piece.place(from.midpoint(to)),
        direction,
        half_length: 0.5 * length,
        radius: 0.0,
    }))
}

#[inline(always)]
fn between_elements(a: &Posed, b: &Posed, parts: [Part; 2], guess: Vec3, tolerance: f32) -> Option<Claim> {
    // A sideways miss of this size costs far less than the tolerance in depth.
    let miss = 4.0 * tolerance;
    match (element(a, parts[0], guess)?, element(b, parts[1], -guess)?) {
        (Element::Line(a), Element::Line(b)) => between_lines(&a, &b, guess),
        (Element::Rim(a), Element::Line(b)) => rim_to_line(&a, &b, guess, miss),
        (Element::Line(a), Element::Rim(b)) => rim_to_line(&b, &a, -guess, miss).map(Claim::reversed),
        (Element::Rim(a), Element::Rim(b)) => between_rims(&a, &b, guess, miss),
    }
}

/// `None` if the offset is so short that its direction is mostly rounding.
#[inline(always)]
fn direction_of(offset: Vec3) -> Option<Vec3> {
    let squared = offset.length_squared();
    (squared > 1e-6).then(|| offset * (1.0 / squared.sqrt()))
}

#[inline(always)]
fn between_lines(a: &Line, b: &Line, guess: Vec3) -> Option<Claim> {
    let along =
        nearest_on_segments(a.middle - b.middle, [a.direction, b.direction], [a.half_length, b.half_length]);
    let (on_a, on_b) = (a.middle + a.direction * along[0], b.middle + b.direction * along[1]);
    let rooms = [a.half_length - along[0].abs(), b.half_length - along[1].abs()];
    let (normal, room) = if rooms[0] > 0.0 && rooms[1] > 0.0 {
        let across = direction_of(a.direction.cross(b.direction))?;
        (across * 1.0_f32.copysign(across.dot(guess)), rooms[0].min(rooms[1]))
    } else {
        (direction_of(on_b - on_a)?, rooms[0].max(rooms[1]))
    };
    Some(Claim { normal, points: [on_a + normal * a.radius, on_b - normal * b.radius], room })
}

impl Rim {
    /// The furthest point along `normal`, the tangent there, and how fast the point moves as the normal turns
    /// towards the tangent. `None` if the normal is all but the cap's.
    #[inline(always)]
    fn furthest(&self, normal: Vec3) -> Option<(Vec3, Vec3, f32)> {
        let flat = normal - self.axis * self.axis.dot(normal);
        let squared = flat.length_squared();
        (squared > 1e-4).then(|| {
            let scale = 1.0 / squared.sqrt();
            (self.centre + flat * (self.radius * scale), self.axis.cross(flat) * scale, self.radius * scale)
        })
    }
}

#[inline(never)]
fn rim_to_line(rim: &Rim, line: &Line, guess: Vec3, miss: f32) -> Option<Claim> {
    let from_point = |point: Vec3| {
        let on_rim = rim.furthest(direction_of(point - rim.centre)?)?.0;
        let normal = direction_of(point - on_rim)?;
        Some(Claim { normal, points: [on_rim, point - normal * line.radius], room: 0.0 })
    };
    if line.half_length == 0.0 {
        return from_point(line.middle);
    }
    let mut normal = direction_of(guess - line.direction * line.direction.dot(guess))?;
    for step in 0..MAX_STEPS {
        let (on_rim, tangent, travel) = rim.furthest(normal)?;
        let (offset, aside) = (line.middle - on_rim, line.direction.cross(normal));
        let stiffness = travel * tangent.dot(aside) * tangent.dot(aside) + offset.dot(normal);
        if offset.dot(aside).abs() <= miss && (step > 0 || stiffness <= miss) {
            let along = -offset.dot(line.direction);
            let room = line.half_length - along.abs();
            let on_line = line.middle + line.direction * along - normal * line.radius;
            return if room >= 0.0 {
                Some(Claim { normal, points: [on_rim, on_line], room })
            } else {
                from_point(line.middle + line.direction * line.half_length.copysign(along))
            };
        }
        if stiffness <= miss {
            return None;
        }
        normal = (normal + aside * (offset.dot(aside) / stiffness).clamp(-0.3, 0.3)).normalize();
    }
    None
}

#[inline(never)]
fn between_rims(a: &Rim, b: &Rim, mut normal: Vec3, miss: f32) -> Option<Claim> {
    for step in 0..MAX_STEPS {
        let ((on_a, u, travel_a), (on_b, tangent_b, travel_b)) = (a.furthest(normal)?, b.furthest(-normal)?);
        let (v, offset) = (normal.cross(u), on_b - on_a);
        let (aside, across) =
            (Vec2::new(offset.dot(u), offset.dot(v)), Vec2::new(tangent_b.dot(u), tangent_b.dot(v)));
        let (uu, uv) =
            (travel_a + travel_b * across.x * across.x + offset.dot(normal), travel_b * across.x * across.y);
        let vv = travel_b * across.y * across.y + offset.dot(normal);
        let determinant = uu * vv - uv * uv;
        if uu <= 0.0 || determinant <= miss * uu {
            return None;
        }
        if step > 0 && aside.length_squared() <= miss * miss {
            return Some(Claim { normal, points: [on_a, on_b], room: 0.0 });
        }
        let turn = Vec2::new(vv * aside.x - uv * aside.y, uu * aside.y - uv * aside.x) / determinant;
        let turn = turn.clamp_length_max(0.3);
        normal = (normal + u * turn.x + v * turn.y).normalize();
    }
    None
}
