//! Meshes and height maps, against a loop over their triangles.

use fastrand::Rng;
use glam::{Mat3, Vec3};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{Pose, Ray, Shape, ShapeKind};
use parry3d::query::{self, PointQuery, RayCast};
use parry3d::shape::{SharedShape, Triangle};

use crate::samples::*;

/// A two-sided surface within about 10 m of the origin.
struct Surface {
    shape: Shape3,
    /// By child, after any stretch. `None` for a hole.
    triangles: Vec<Option<Triangle>>,
    is_mesh: bool,
}

impl Surface {
    fn random(random: &mut Rng) -> Self {
        let is_mesh = random.bool();
        let (shape, corners) = if is_mesh {
            let size = between(random, 0.3, 3.0);
            let triangle = |_| {
                let centre = in_cube(random, 4.0);
                [(); 3].map(|()| centre + in_cube(random, size))
            };
            let corners: Vec<Vec3> = (0..150).flat_map(triangle).collect();
            (Shape3::triangle_mesh(&corners, true), corners)
        } else {
            let (width, depth) = (random.usize(2..20), random.usize(2..20));
            let height = |index| {
                if index > 40 && random.u8(..20) == 0 { f32::NAN } else { between(random, -1.0, 1.0) }
            };
            let heights: Vec<f32> = (0..width * depth).map(height).collect();
            let centred = |index: usize, count: usize| index as f32 - 0.5 * (count - 1) as f32;
            let point = |x, z| Vec3::new(centred(x, width), heights[z * width + x], centred(z, depth));
            (Shape3::height_map(width, depth, &heights), grid_faces([width - 1, depth - 1], point))
        };
        let stretch = if random.bool() { stretch(random) } else { Mat3::IDENTITY };
        let triangle = |corners: &[Vec3]| {
            let [a, b, c] = [0, 1, 2].map(|corner| to_parry(stretch * corners[corner]));
            (a + b + c).is_finite().then(|| Triangle::new(a, b, c))
        };
        Self {
            shape: shape.unwrap().stretched(&stretch),
            triangles: corners.chunks(3).map(triangle).collect(),
            is_mesh,
        }
    }

    /// Each triangle as a flat hull, with its child.
    fn pieces(&self) -> Vec<(u32, Solid)> {
        let solid = |triangle: Triangle| Solid {
            ours: Shape3::convex_hull(&triangle.vertices().map(from_parry)).unwrap(),
            theirs: SharedShape::new(triangle),
            stretch: Mat3::IDENTITY,
            pose: Pose::IDENTITY,
        };
        (0..)
            .zip(&self.triangles)
            .filter_map(|(child, triangle)| Some((child, solid((*triangle)?))))
            .collect()
    }
}

#[test]
fn rays_and_nearest_points_agree_with_parry() {
    for_seeds(60, |random| {
        let surface = Surface::random(random);
        for _ in 0..40 {
            let origin = in_cube(random, 12.0);
            let mut motion = in_cube(random, 4.0) - origin * 1.5;
            motion[random.usize(..3)] *= f32::from(random.u8(..3));
            let line = query::Ray::new(to_parry(origin), to_parry(motion));
            let fraction = |triangle: &Option<Triangle>| (*triangle)?.cast_local_ray(&line, 1.0, true);
            let first = surface.triangles.iter().filter_map(fraction).fold(2.0, f32::min);
            let hit = surface.shape.cast_ray(&ray(origin, motion));
            assert_near("the fraction", hit.map_or(2.0, |hit| hit.fraction), first, 1e-4);
            if let Some(hit) = hit {
                assert!(hit.normal.dot(motion) < 0.0 && hit.normal.is_normalized());
                assert_eq!(hit.face.is_some(), surface.is_mesh);
                let own = hit.face.map_or(Some(first), |face| fraction(&surface.triangles[face as usize]));
                assert_near("the fraction of the face", own.unwrap(), first, 1e-4);
            }

            let distances =
                surface.triangles.iter().flatten().map(|t| t.distance_to_local_point(to_parry(origin), true));
            let distance = distances.fold(f32::INFINITY, f32::min);
            let nearest = surface.shape.nearest_point(origin, f32::INFINITY).unwrap();
            assert_near("the distance", nearest.distance, distance, 1e-3);
            assert!(surface.shape.nearest_point(origin, 0.99 * distance).is_none());
        }
    });
}

#[test]
fn distances_casts_and_contacts_miss_no_triangle() {
    for_seeds(20, |random| {
        let surface = Surface::random(random);
        let (pieces, ground) = (surface.pieces(), at(&surface.shape, Vec3::ZERO));
        for _ in 0..12 {
            let solid = Solid::random(random, 3.0);
            let found = closest(&solid.placed(), &ground, 0.3);
            for (child, piece) in &pieces {
                let own = found.iter().find(|closest| closest.children[1] == *child);
                let expected = closest(&solid.placed(), &piece.placed(), 0.3).pop();
                let [own_gap, gap] =
                    [own, expected.as_ref()].map(|found| found.map_or(0.3, |found| found.separation));
                assert_near("the distance", own_gap, gap, 1e-3 - 0.02 * gap.min(0.0));
                if let Some(own) = own {
                    assert_near("the slab", solid.gap_along(piece, own.normal), own.separation, 1e-3);
                }
            }

            let start = solid.moved(direction(random) * 14.0);
            let motion = (solid.pose.position - start.pose.position) * 1.3;
            let fractions =
                pieces.iter().filter_map(|(_, piece)| cast(&start.placed(), &piece.placed(), motion));
            let first = fractions.map(|hit| hit.fraction).fold(2.0, f32::min);
            let hit = cast(&start.placed(), &ground, motion);
            assert_near("the fraction", hit.map_or(2.0, |hit| hit.fraction), first, 1e-3);
            let backward = cast(&ground, &start.placed(), -motion);
            assert_near("the reverse", backward.map_or(2.0, |hit| hit.fraction), first, 1e-3);

            let Some(hit) = hit.filter(|hit| hit.fraction > 0.0) else { continue };
            let landed =
                start.moved(motion * hit.fraction + hit.closest.normal * between(random, -0.01, 0.004));
            let gaps = closest(&landed.placed(), &ground, 0.1);
            let exact = gaps.iter().map(|gap| gap.separation).fold(f32::INFINITY, f32::min);
            let least = least_separation(&contacts(&landed.placed(), &ground));
            assert!(least < exact + 2e-3 && least > exact.min(0.0) - 5e-3, "{least} against {exact}");
        }
    });
}

#[test]
fn no_ray_slips_through_an_edge_or_a_vertex() {
    for_seeds(20, |random| {
        let heights: Vec<f32> = (0..21 * 21).map(|_| between(random, 0.0, 0.1)).collect();
        let point = |x: usize, z: usize| Vec3::new(x as f32 - 10.0, heights[z * 21 + x], z as f32 - 10.0);
        let mesh = Shape3::triangle_mesh(&grid_faces([20, 20], point), false).unwrap();
        let map = Shape3::height_map(21, 21, &heights).unwrap();
        for _ in 0..200 {
            let (x, z) = (random.usize(1..19), random.usize(1..19));
            let (dx, dz) = [(0, 0), (1, 0), (0, 1)][random.usize(..3)];
            let target =
                point(x + 1 - dx, z + dx).lerp(point(x + 1, z + dz), f32::from(random.u8(..3)) * 0.5);
            let back = if random.bool() { Vec3::Y } else { in_cube(random, 1.0).with_y(1.0) }
                * between(random, 1.0, 900.0);
            for shape in [&mesh, &map] {
                let hit = shape.cast_ray(&ray(target + back, back * -2.0)).expect("a hit");
                assert_near("the fraction", hit.fraction, 0.5, 1e-4);
            }
        }
    });
}

#[test]
fn only_a_two_sided_mesh_collides_from_behind_even_when_mirrored() {
    let faces = grid_faces([2, 2], |x, z| Vec3::new(x as f32 - 1.0, 0.0, z as f32 - 1.0));
    let ball = Shape3::ball(0.5).unwrap();
    for two_sided in [false, true] {
        for scale in [Vec3::ONE, Vec3::new(-2.0, 1.0, 1.0), Vec3::new(1.0, -1.0, 3.0)] {
            let mesh =
                Shape3::triangle_mesh(&faces, two_sided).unwrap().stretched(&Mat3::from_diagonal(scale));
            for side in [1.0, -1.0] {
                let (up, ground) = (Vec3::Y * scale.y * side, at(&mesh, Vec3::ZERO));
                let (near, far, collides) =
                    (at(&ball, up * 0.49 + Vec3::X * 0.1), at(&ball, up * 2.0), two_sided || side > 0.0);
                assert_eq!(contacts(&near, &ground).len(), usize::from(collides));
                assert_eq!(Shape3::overlaps(&near, &ground, REACH), collides);
                assert_eq!(cast(&far, &ground, up * -4.0).is_some(), collides);
                assert_eq!(mesh.cast_ray(&ray(up, up * -2.0)).map(|hit| hit.normal), collides.then_some(up));
                assert_eq!(
                    mesh.cast_ray(&Ray { hit_back_faces: false, ..ray(up, up * -2.0) }).is_some(),
                    side > 0.0
                );
            }
        }
    }
}

#[test]
fn surfaces_without_triangles_are_hollow_and_bad_data_is_refused() {
    let line = [Vec3::ZERO, Vec3::X, Vec3::X * 2.0];
    for shape in [
        Shape3::triangle_mesh(&[], false),
        Shape3::triangle_mesh(&line, true),
        Shape3::height_map(0, 0, &[]),
        Shape3::height_map(1, 3, &[0.0; 3]),
        Shape3::height_map(2, 2, &[f32::NAN, f32::MAX, f32::NAN, f32::NAN]),
        Shape3::separation_ray(0.0, true),
    ] {
        assert_eq!(shape.unwrap().kind(), ShapeKind::Hollow);
    }
    for (shape, cause) in [
        (Shape3::triangle_mesh(&line[..2], false), "multiple of 3"),
        (Shape3::triangle_mesh(&[Vec3::NAN; 3], false), "not finite"),
        (Shape3::triangle_mesh(&[Vec3::splat(-1e20); 3], false), "limit"),
        (Shape3::height_map(2, 2, &[0.0; 3]), "width times the depth"),
        (Shape3::height_map(2, 2, &[f32::INFINITY; 4]), "not finite"),
        (Shape3::height_map(usize::MAX, usize::MAX, &[]), "limit"),
        (Shape3::separation_ray(-1.0, true), "negative"),
    ] {
        let message = shape.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn what_may_not_meet_has_no_contact_and_no_impact() {
    let cleared = std::cell::Cell::new(0);
    for_seeds(60, |random| {
        let surface = Surface::random(random);
        let ground = at(&surface.shape, Vec3::ZERO);
        for _ in 0..40 {
            let (solid, motion) = (Solid::random(random, 5.0), in_cube(random, 0.5));
            if !Shape3::may_meet(&solid.placed(), &ground, motion, REACH.margin) {
                assert!(contacts(&solid.placed(), &ground).is_empty());
                assert!(cast(&solid.placed(), &ground, motion).is_none());
                cleared.set(cleared.get() + 1);
            }
        }
    });
    assert!(cleared.get() > 500, "only {} were cleared", cleared.get());
}
