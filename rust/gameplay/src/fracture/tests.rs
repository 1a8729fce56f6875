//! Laws of cutting, tried on random bodies.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3};
use impetus_geometry::d3::{Shape3, hull_faces};
use impetus_geometry::{D2, D3, Dimension, Linear, Pose, Reach, Rotation, Shape, Vector};

use super::solid::{lift, lower};
use super::*;

const SEEDS: u64 = 60;

fn cut<D: Dimension>(
    shapes: &[Vec<D::Vector>],
    meshes: &[Mesh],
    count: usize,
    seed: u64,
) -> Result<Cutting<D, Vec<D::Vector>>, CutError> {
    Cutting::new(shapes, meshes, count, seed, |points| {
        Some((D::Shape::convex_hull(points).ok()?, points.to_vec()))
    })
}

fn random<V: Linear>(rng: &mut Rng) -> V {
    let mut value = V::ZERO;
    value.components_mut().iter_mut().for_each(|component| *component = 2.0 * rng.f32() - 1.0);
    value
}

fn cuboid<V: Vector>(centre: V, half: V) -> Vec<V> {
    let corner = |bits: u32| {
        lower::<V>(glam::DVec3::from_array([0, 1, 2].map(|axis| [-1.0, 1.0][bits as usize >> axis & 1])))
    };
    (0..8).map(|bits| centre + half * corner(bits)).collect()
}

/// Up to three boxes, panes, balls, capsules and rocks that may overlap, from 2 cm to 50 m across.
fn random_shapes<D: Dimension>(rng: &mut Rng) -> Vec<Vec<D::Vector>> {
    let size = [0.02, 1.0, 50.0][rng.usize(..3)];
    let shape = |rng: &mut Rng| {
        let half = random::<D::Vector>(rng).abs() + D::Vector::splat(0.02);
        let points = match rng.u8(..4) {
            0 | 1 => cuboid(D::Vector::ZERO, half),
            2 => Round::Capsule.points::<D>(&D::Shape::capsule(0.4, 0.8 + rng.u8(..2) as f32).unwrap()),
            _ => (0..20).map(|_| random::<D::Vector>(rng) * half).collect(),
        };
        let pose = Pose::<D>::new(random::<D::Vector>(rng) * 0.5, D::Rotation::from_turn(random(rng)));
        points.into_iter().map(|point| pose.transform_point(point) * size).collect()
    };
    (0..rng.usize(1..=3)).map(|_| shape(rng)).collect()
}

/// The volume, and its first and second moments about the origin.
fn moments<D: Dimension>(parts: impl Iterator<Item = Part<D>>) -> Vec<f32> {
    let mut sums = vec![0.0; 13];
    for part in parts {
        let mass = part.shape.mass_properties();
        let centre = part.pose.transform_point(mass.centre);
        let (first, second) = (centre * mass.volume, mass.inertia + D::point_inertia(centre) * mass.volume);
        sums[0] += mass.volume;
        sums[1..].iter_mut().zip(first.components()).for_each(|(sum, own)| *sum += own);
        sums[4..]
            .iter_mut()
            .zip(bytemuck::cast_slice::<_, f32>(&[second]))
            .for_each(|(sum, own)| *sum += own);
    }
    sums
}

/// Pieces that move as the whole did then have its momentum and its angular momentum.
fn pieces_make_up_the_whole<D: Dimension>() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (shapes, count) = (random_shapes::<D>(rng), rng.usize(3..60));
        let pieces = cut::<D>(&shapes, &[], count, seed).unwrap().pattern.pieces;
        assert_eq!(pieces.len(), count, "seed {seed}");

        let part = |points: &Vec<_>| Part::<D> {
            shape: D::Shape::convex_hull(points).unwrap(),
            pose: Pose::IDENTITY,
        };
        let (whole, parts) =
            (moments(shapes.iter().map(part)), moments(pieces.iter().flat_map(|piece| piece.parts.clone())));
        let size = shapes.concat().iter().map(|point| point.length()).fold(0.0, f32::max);
        for (index, (&before, after)) in whole.iter().zip(parts).enumerate() {
            let scale = whole[0] * size.powi([0, 1, 1, 1].get(index).copied().unwrap_or(2));
            assert!(
                (before - after).abs() < 1e-4 * scale,
                "seed {seed}: moment {index} is {after}, not {before}"
            );
        }

        let parts: Vec<_> = (0..)
            .zip(&pieces)
            .flat_map(|(index, piece)| piece.parts.iter().map(move |part| (index, part)))
            .collect();
        for (own, a) in &parts {
            for (_, b) in parts.iter().filter(|(other, b)| other < own && a.bounds().overlaps(&b.bounds())) {
                D::Shape::closest(
                    &a.placed(),
                    &b.placed(),
                    Reach { margin: 0.0, slop: 1e-4 * size },
                    &mut |closest| {
                        assert!(
                            closest.separation > -1e-3 * size,
                            "seed {seed}: an overlap of {}",
                            closest.separation
                        );
                    },
                );
            }
        }
    }
}

#[test]
fn pieces_have_the_volume_centre_and_inertia_of_the_whole_and_do_not_overlap() {
    pieces_make_up_the_whole::<D2>();
    pieces_make_up_the_whole::<D3>();
}

#[test]
fn round_shapes_keep_their_volume_and_height() {
    let ball = Shape3::ball(0.5).unwrap();
    for (round, shape) in [(Round::Capsule, ball), (Round::Cylinder, Shape3::cylinder(0.5, 1.0).unwrap())] {
        let hull = Shape3::convex_hull(&round.points::<D3>(&shape)).unwrap();
        assert!((hull.mass_properties().volume / shape.mass_properties().volume - 1.0).abs() < 1e-4);
        assert!(hull.bounds(&Pose::IDENTITY).max.abs_diff_eq(Vec3::splat(0.5), 0.005));
    }
}

/// The texture's coordinates are x and y.
fn mesh_of(faces: impl IntoIterator<Item = Vec<Vec3>>) -> Mesh {
    let mut mesh = Mesh::default();
    for corners in faces {
        let vertex = |&position: &Vec3| Vertex { uvs: [position.truncate(); 2], ..Vertex::at(position) };
        mesh.add_face(&corners.iter().rev().map(vertex).collect::<Vec<_>>(), 0, Vec3::ZERO);
    }
    mesh
}

fn torus() -> Mesh {
    let point = |(around, through): (u8, u8)| {
        let [around, through] = [around, through].map(|step| Vec2::from_angle(TAU * f32::from(step) / 16.0));
        (around * (0.7 + 0.25 * through.x)).extend(0.25 * through.y)
    };
    let triangles = |a, t| [[(a, t), (a + 1, t), (a + 1, t + 1)], [(a, t), (a + 1, t + 1), (a, t + 1)]];
    mesh_of(
        (0..256)
            .flat_map(|index| triangles((index / 16) as u8, index as u8 % 16))
            .map(|at| at.map(point).to_vec()),
    )
}

/// Its volume, and the sum of its outward areas, which is zero if it is closed.
fn measure(mesh: &Mesh) -> (f32, Vec3) {
    let triangles = mesh.faces.iter().flat_map(Face::triangles);
    triangles
        .map(|corners| corners.map(|corner| mesh.vertices[corner as usize].position))
        .fold((0.0, Vec3::ZERO), |(volume, area), [a, b, c]| {
            (volume + a.dot(c.cross(b)) / 6.0, area + (c - a).cross(b - a) / 2.0)
        })
}

#[test]
fn meshes_with_dents_and_holes_give_closed_pieces_that_keep_their_texture() {
    let crate_box = |half| hull_faces(&cuboid(Vec3::ZERO, Vec3::splat(half)));
    let lining = crate_box(0.8).into_iter().map(|face| face.into_iter().rev().collect());
    let meshes = [mesh_of(crate_box(1.0)), torus(), mesh_of(crate_box(1.0).into_iter().chain(lining))];
    for seed in 0..SEEDS {
        let cutting = cut::<D3>(&[cuboid(Vec3::ZERO, Vec3::ONE)], &meshes, 2 + seed as usize, seed).unwrap();
        for (whole, shares) in meshes.iter().zip(cutting.meshes) {
            let mut total = 0.0;
            for (share, piece) in shares.unwrap().iter().zip(&cutting.pattern.pieces) {
                let (volume, gap) = measure(share);
                assert!(
                    gap.length() < 1e-4 && volume > -1e-6 && volume < piece.volume * 1.001,
                    "seed {seed}"
                );
                total += volume;
                for face in share.faces.iter().filter(|face| face.surface != INNER) {
                    let vertex = share.vertices[face.corners[0] as usize];
                    assert!(vertex.uvs[0].abs_diff_eq((vertex.position + piece.centre).truncate(), 1e-4));
                }
            }
            assert!((total / measure(whole).0 - 1.0).abs() < 1e-4, "seed {seed}");
        }
    }
}

#[test]
fn what_cannot_be_cut_is_refused() {
    let shapes = [cuboid(Vec3::ZERO, Vec3::ONE)];
    let mut open = torus();
    open.faces.pop();
    assert_eq!(cut::<D3>(&shapes, &[open], 4, 0).unwrap().meshes, [Err(CutError::Open)]);
    assert_eq!(cut::<D3>(&shapes, &[], 5000, 0).err(), Some(CutError::TooManyPieces(5000)));
    let sheet = [cuboid(Vec3::ZERO, Vec3::new(1.0, 0.0, 1.0))];
    assert_eq!(cut::<D3>(&sheet, &[], 4, 0).err(), Some(CutError::NoVolume));
}

/// Games store seeds, so these numbers may never change.
#[test]
fn a_seed_always_gives_the_same_pieces() {
    fn digest<D: Dimension>(seed: u64) -> u64 {
        let cutting = cut::<D>(&[cuboid(D::Vector::ZERO, D::Vector::ONE)], &[], 16, seed).unwrap();
        let points = cutting.hulls.concat().into_iter().flat_map(|(_, points)| points);
        points
            .flat_map(|point| lift(point).to_array())
            .fold(0, |digest, x| (digest ^ x.to_bits() >> 29).wrapping_mul(0x0100_0000_01b3))
    }
    assert_eq!([digest::<D2>(7), digest::<D3>(7)], [7_144_603_421_906_246_243, 5_177_034_506_585_980_062]);
    assert_ne!(digest::<D3>(7), digest::<D3>(8));
}

#[test]
fn a_harder_blow_frees_more_and_all_that_stays_has_a_hold() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let pattern = cut::<D2>(&[cuboid(Vec2::ZERO, Vec2::new(0.4, 2.0))], &[], 40, seed).unwrap().pattern;
        let anchored: Vec<bool> = pattern.pieces.iter().map(|piece| piece.extent(Vec2::Y) > 1.999).collect();
        let (hold, point) = (Hold { anchored, is_loose: false }, random::<Vec2>(rng) * 0.4);
        let mut weaker = Vec::new();
        for (overload, count) in [(1.0, 1), (2.0, 2), (10.0, 6), (30.0, 13)] {
            let blow = Blow { point, overload, reach: f32::INFINITY, path: Vec::new() };
            let Release { struck, fallen } = pattern.release(&[true; 40], Some(&blow), &hold);
            assert!(struck.len() == count && struck.starts_with(&weaker), "seed {seed}");
            assert!(fallen.iter().all(|&piece| !hold.anchored[piece]), "seed {seed}");
            let held: Vec<bool> =
                (0..40).map(|piece| !struck.contains(&piece) && !fallen.contains(&piece)).collect();
            assert_eq!(pattern.release(&held, None, &hold), Release::default());
            let top_stays = (0..40).any(|piece| held[piece] && pattern.pieces[piece].centre.y < -1.5);
            assert!(if count == 1 { top_stays } else { count < 13 || !top_stays }, "seed {seed}");
            weaker = struck;
        }
    }
}
