//! The area that a body turns toward a direction.

use glam::{Vec2, Vec3};
use impetus_geometry::{Dimension, Linear, Placed, Pose, Rotation, Shape, ShapeKind};

/// How often an edge of an outline may be split. A circle gets 64 corners, and lacks 0.2% of its area.
const SPLITS: u32 = 4;
/// The lines on which the overlap of several outlines is measured.
const ROWS: usize = 32;

/// Of the shadow that shapes cast along a unit vector; in 2D, its width. A concave shape counts as its box.
pub fn shadow_area<'a, D: Dimension>(shapes: impl Iterator<Item = Placed<'a, D>>, along: D::Vector) -> f32 {
    let mut lifted = Vec3::ZERO;
    lifted.as_mut()[..D::AXES].copy_from_slice(along.components());
    let across = Vec3::Z.cross(lifted).normalize_or(Vec3::X);
    let axes =
        [across, lifted.cross(across)].map(|axis| bytemuck::cast_slice(&axis.to_array()[..D::AXES])[0]);

    let is_bounded =
        |placed: &Placed<D>| matches!(placed.shape.kind(), ShapeKind::Convex | ShapeKind::Concave);
    let mut shapes = shapes.filter(is_bounded).peekable();
    let origin = shapes.peek().map_or(D::Vector::ZERO, |first| first.pose.position);
    let outlines: Vec<Vec<Vec2>> = shapes
        .map(|placed| outline(Placed { pose: placed.pose.translated(-origin), ..placed }, axes))
        .collect();
    let sum =
        outlines.iter().flat_map(|outline| sides(outline)).map(|(a, b)| a.perp_dot(b) / 2.0).sum::<f32>();
    if outlines.len() > 1 { sum * visible_share(&outlines) } else { sum }
}

fn sides(outline: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

/// Anticlockwise, as seen on two axes.
fn outline<D: Dimension>(Placed { shape, pose }: Placed<D>, [x, y]: [D::Vector; 2]) -> Vec<Vec2> {
    let furthest = |toward: Vec2| {
        let direction = pose.rotation.unrotate(x * toward.x + y * toward.y);
        let of_box = || {
            let mut bounds = shape.bounds(&Pose::IDENTITY);
            (0..D::AXES)
                .filter(|&axis| direction[axis] < 0.0)
                .for_each(|axis| bounds.max[axis] = bounds.min[axis]);
            bounds.max
        };
        let own = (shape.kind() == ShapeKind::Convex).then(|| shape.support(0, direction)).flatten();
        let point = pose.transform_point(own.unwrap_or_else(of_box));
        Vec2::new(point.dot(x), point.dot(y))
    };
    let [left, right] = [Vec2::NEG_X, Vec2::X].map(furthest);
    if D::AXES == 2 {
        return vec![left, right, right + Vec2::Y, left + Vec2::Y];
    }
    let (corners, mut outline) = ([left, furthest(Vec2::NEG_Y), right, furthest(Vec2::Y)], Vec::new());
    sides(&corners).for_each(|side| trace(side, SPLITS, &furthest, &mut outline));
    outline
}

/// Adds the corners from the first up to, but without, the second.
fn trace((from, to): (Vec2, Vec2), splits: u32, furthest: &impl Fn(Vec2) -> Vec2, outline: &mut Vec<Vec2>) {
    let outward = (from - to).perp().try_normalize().filter(|_| splits > 0);
    match outward.map(|outward| (furthest(outward), outward)) {
        Some((apex, outward)) if (apex - from).dot(outward) > 1e-4 * from.distance(to) => {
            trace((from, apex), splits - 1, furthest, outline);
            trace((apex, to), splits - 1, furthest, outline);
        }
        _ => outline.push(from),
    }
}

/// The area of the union of convex outlines, over the sum of their areas.
fn visible_share(outlines: &[Vec<Vec2>]) -> f32 {
    let range = |[low, high]: [f32; 2], value: f32| [low.min(value), high.max(value)];
    const NONE: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];
    let [bottom, top] = outlines.iter().flatten().map(|corner| corner.y).fold(NONE, range);
    let (mut union, mut sum) = (0.0, 0.0);
    for y in (0..ROWS).map(|row| bottom + (top - bottom) * (row as f32 + 0.5) / ROWS as f32) {
        let span = |outline: &Vec<Vec2>| {
            let crossing = sides(outline).filter(|(a, b)| (a.y > y) != (b.y > y));
            crossing.map(|(a, b)| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y)).fold(NONE, range)
        };
        let mut spans: Vec<[f32; 2]> =
            outlines.iter().map(span).filter(|[left, right]| left < right).collect();
        spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut covered = f32::NEG_INFINITY;
        for [left, right] in spans {
            sum += right - left;
            union += (right - left.max(covered)).max(0.0);
            covered = covered.max(right);
        }
    }
    if sum > 0.0 { union / sum } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use impetus_geometry::d3::Shape3;
    use impetus_geometry::{D2, D3};

    use super::*;

    #[test]
    fn a_box_shows_each_face_by_its_cosine_and_a_twin_behind_it_adds_nothing() {
        let rng = &mut Rng::with_seed(1);
        for _ in 0..100 {
            let [half, along] = [(); 2].map(|()| Vec3::new(rng.f32(), rng.f32(), rng.f32()) + 0.05);
            let (shape, along) = (Shape3::cuboid(half).unwrap(), along.normalize());
            let expected = 4.0 * along.dot(Vec3::new(half.y * half.z, half.z * half.x, half.x * half.y));
            let at = |position| Placed::<D3> { shape: &shape, pose: Pose::at(position) };
            let beside = along.any_orthonormal_vector() * 4.0;
            for (places, times) in
                [(vec![along], 1.0), (vec![along, along * 5.0], 1.0), (vec![along, beside], 2.0)]
            {
                let area = shadow_area(places.into_iter().map(at), along);
                assert!(
                    (area / (times * expected) - 1.0).abs() < 1e-3,
                    "{area} against {times} × {expected}"
                );
            }
        }
    }

    #[test]
    fn a_ball_shows_a_disc_and_a_disc_its_diameter() {
        fn of_ball<D: Dimension>() -> f32 {
            let placed = Placed::<D> { shape: &D::Shape::ball(2.0).unwrap(), pose: Pose::IDENTITY };
            shadow_area([placed].into_iter(), D::Vector::ONE.normalize_or_zero())
        }
        assert!((of_ball::<D3>() / std::f32::consts::PI - 4.0).abs() < 0.01);
        assert!((of_ball::<D2>() - 4.0).abs() < 1e-5);
    }
}
