//! Times the 3D shapes alone: `cargo run --release --example shapes_3d [pairs|terrain|queries|build]`.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use glam::{Quat, Vec3};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{CastQuery, D3, Placed, Pose, Ray, Reach, Shape};

const REACH: Reach = Reach { margin: 0.02, slop: 0.005 };
const CASES: usize = 4000;

type Cache = <Shape3 as Shape<D3>>::Cache;

fn direction(random: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.f32() - 0.5)).normalize()
}

fn rotation(random: &mut Rng) -> Quat {
    Quat::from_axis_angle(direction(random), 6.3 * random.f32())
}

fn sphere_of(count: usize) -> Vec<Vec3> {
    let point = |index: usize| {
        let y = 1.0 - (2 * index + 1) as f32 / count as f32;
        Quat::from_rotation_y(2.4 * index as f32) * Vec3::new((1.0 - y * y).sqrt(), y, 0.0) * 0.5
    };
    (0..count).map(point).collect()
}

fn mixed() -> [(&'static str, Shape3); 5] {
    [
        ("ball", Shape3::ball(0.4)),
        ("capsule", Shape3::capsule(0.35, 1.1)),
        ("box", Shape3::cuboid(Vec3::splat(0.35))),
        ("cylinder", Shape3::cylinder(0.35, 0.7)),
        ("hull", Shape3::convex_hull(&sphere_of(16))),
    ]
    .map(|(name, shape)| (name, shape.expect("a valid shape")))
}

fn hill(x: usize, z: usize, side: usize) -> Vec3 {
    let (x, z) = (x as f32 - side as f32 / 2.0, z as f32 - side as f32 / 2.0);
    Vec3::new(x, 0.9 * (x * 0.31).sin() * (z * 0.27).cos() + 0.2 * (x * 0.7 + z * 0.6).sin(), z)
}

/// The faces and the heights of the same hills, `side` cells square.
fn hills(side: usize) -> (Vec<Vec3>, Vec<f32>) {
    const CORNERS: [(usize, usize); 6] = [(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)];
    let cell = |index| CORNERS.map(|(x, z)| hill(index % side + x, index / side + z, side));
    let height = |index| hill(index % (side + 1), index / (side + 1), side).y;
    ((0..side * side).flat_map(cell).collect(), (0..(side + 1) * (side + 1)).map(height).collect())
}

fn terrains(side: usize) -> [(&'static str, Shape3); 2] {
    let (faces, heights) = hills(side);
    [
        ("mesh", Shape3::triangle_mesh(&faces, false)),
        ("height map", Shape3::height_map(side + 1, side + 1, &heights)),
    ]
    .map(|(name, shape)| (name, shape.expect("a valid shape")))
}

/// Nanoseconds for each case, in the best of a few rounds.
fn time<T>(cases: &[T], mut run: impl FnMut(&T)) -> u128 {
    let round = |_| {
        let start = Instant::now();
        cases.iter().for_each(&mut run);
        start.elapsed().as_nanos() / cases.len() as u128
    };
    (0..8).map(round).min().unwrap_or(0)
}

/// Moves `a` along `motion` until it is `gap` from `b`.
fn approach<'a>(a: Placed<'a, D3>, b: &Placed<D3>, motion: Vec3, gap: f32) -> Placed<'a, D3> {
    let mut offset = Vec3::ZERO;
    Shape3::cast(
        &a,
        b,
        &CastQuery { motion, max_fraction: 1.0, clearance: 0.0, tolerance: 1e-4 },
        &mut |hit| {
            offset = motion * hit.fraction - hit.closest.normal * gap;
            hit.fraction
        },
    );
    Placed { pose: a.pose.translated(offset), ..a }
}

/// With the cache that a slightly different pose left, as in a step.
fn time_contacts(pairs: impl Iterator<Item = [Placed<'static, D3>; 2]>) -> String {
    let warm = |[a, b]: [Placed<'static, D3>; 2]| {
        let mut cache = Cache::default();
        let earlier = Pose::new(a.pose.position, Quat::from_rotation_x(0.03) * a.pose.rotation);
        Shape3::contacts(&Placed { pose: earlier, ..a }, &b, REACH, &mut cache, &mut |_| ());
        (a, b, cache)
    };
    let cases: Vec<_> = pairs.map(warm).collect();
    let nanos = time(&cases, |(a, b, cache)| {
        Shape3::contacts(a, b, REACH, &mut { *cache }, &mut |found| _ = black_box(found))
    });
    format!("{nanos:5}")
}

fn pairs(shapes: &'static [(&str, Shape3)], random: &mut Rng) {
    println!("ns per pair: apart, touching, deep");
    for (index, (first, a)) in shapes.iter().enumerate() {
        for (second, b) in &shapes[index..] {
            let times = [0.1, -0.001, -0.04].map(|gap| {
                time_contacts((0..CASES).map(|_| {
                    let (away, b) = (
                        direction(random) * 2.0,
                        Placed { shape: b, pose: Pose::new(Vec3::ZERO, rotation(random)) },
                    );
                    [
                        approach(
                            Placed { shape: a, pose: Pose::new(away, rotation(random)) },
                            &b,
                            -away,
                            gap,
                        ),
                        b,
                    ]
                }))
            });
            println!("{first:>8} {second:<10} {}", times.concat());
        }
    }
}

fn terrain(shapes: &'static [(&str, Shape3)], random: &mut Rng) {
    println!("ns per body: apart, touching, deep, lying");
    for (ground_name, ground) in Box::leak(Box::new(terrains(46))).iter() {
        let ground = Placed::<D3> { shape: ground, pose: Pose::IDENTITY };
        for (name, shape) in shapes {
            let times = [(0.5, false), (-0.001, false), (-0.04, false), (-0.001, true)].map(|(gap, lies)| {
                time_contacts((0..CASES).map(|_| {
                    let origin = (direction(random) * 20.0 * random.f32()).with_y(3.0);
                    let down = Ray::<D3> {
                        origin,
                        motion: Vec3::Y * -6.0,
                        max_fraction: 1.0,
                        hit_back_faces: false,
                    };
                    let up = ground.shape.cast_ray(&down).map_or(Vec3::Y, |hit| hit.normal);
                    let lying =
                        Quat::from_axis_angle(up, 6.3 * random.f32()) * Quat::from_rotation_arc(Vec3::X, up);
                    let pose = Pose::new(origin, if lies { lying } else { rotation(random) });
                    [approach(Placed { shape, pose }, &ground, down.motion, gap), ground.clone()]
                }))
            });
            println!("{name:>8} {ground_name:<10} {}", times.concat());
        }
    }
}

fn queries(shapes: &[(&str, Shape3)], random: &mut Rng) {
    println!("ns per query on 130,000 triangles");
    for (name, ground) in terrains(256) {
        let rays = [1.0, 60.0].map(|spread| {
            let ray = |_| Ray::<D3> {
                origin: (direction(random) * 70.0 * random.f32()).with_y(3.0),
                motion: (direction(random) * spread).with_y(-5.0),
                max_fraction: 1.0,
                hit_back_faces: true,
            };
            time(&(0..CASES).map(ray).collect::<Vec<Ray<D3>>>(), |ray| _ = black_box(ground.cast_ray(ray)))
        });
        let ground = Placed::<D3> { shape: &ground, pose: Pose::IDENTITY };
        let walker = |_| {
            let above = Pose::at((direction(random) * 70.0 * random.f32()).with_y(3.0));
            (
                approach(Placed { shape: &shapes[1].1, pose: above }, &ground, Vec3::Y * -6.0, 0.001),
                direction(random).with_y(-0.1) * 0.1,
            )
        };
        let walkers: Vec<_> = (0..CASES).map(walker).collect();
        let closest =
            time(&walkers, |(a, _)| Shape3::closest(a, &ground, REACH, &mut |found| _ = black_box(found)));
        let cast = time(&walkers, |(a, motion)| {
            let query = CastQuery { motion: *motion, max_fraction: 1.0, clearance: 0.0, tolerance: 1e-3 };
            Shape3::cast(a, &ground, &query, &mut |hit| hit.fraction);
        });
        println!(
            "{name}: steep ray {}, long ray {}, capsule's closest {closest}, its cast {cast}",
            rays[0], rays[1]
        );
    }
}

fn build(random: &mut Rng) {
    let report = |name: &str, build: &dyn Fn() -> Result<Shape3, _>| {
        let start = Instant::now();
        let shape: Result<_, impetus_geometry::ShapeError> = build();
        println!("{name}: {:.2?}", start.elapsed());
        shape.expect("a valid shape");
    };
    let (faces, heights) = hills(1000);
    report("mesh of 2,000,000 triangles", &|| Shape3::triangle_mesh(&faces, false));
    report("mesh of 4,000 triangles", &|| Shape3::triangle_mesh(&faces[..12_000], false));
    report("height map of 1,000 cells square", &|| Shape3::height_map(1001, 1001, &heights));
    let cloud: Vec<Vec3> = (0..100_000).map(|_| direction(random) * random.f32()).collect();
    report("hull of a cloud of 100,000", &|| Shape3::convex_hull(&cloud));
    for count in [16, 16, 1000, 100_000] {
        let points = sphere_of(count);
        report(&format!("hull with {count} vertices"), &|| Shape3::convex_hull(&points));
    }
}

fn main() {
    let wants = |part: &str| std::env::args().len() == 1 || std::env::args().any(|wanted| wanted == part);
    let (shapes, random) = (Box::leak(Box::new(mixed())), &mut Rng::with_seed(1));
    if wants("pairs") {
        pairs(shapes, random);
    }
    if wants("terrain") {
        terrain(shapes, random);
    }
    if wants("queries") {
        queries(shapes, random);
    }
    if wants("build") {
        build(random);
    }
}
