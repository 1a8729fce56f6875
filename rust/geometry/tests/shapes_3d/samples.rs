//! Random shapes, each built for both Impetus and parry, and shorthand for the queries.

use fastrand::Rng;
use glam::{Mat3, Quat, Vec3};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{CastHit, CastQuery, Closest, D3, Manifold, Placed, Pose, Ray, Reach, Shape};
use parry3d::math as parry;
use parry3d::shape::SharedShape;

pub const REACH: Reach = Reach { margin: 0.02, slop: 0.005 };

/// Ball, capsule, box, cylinder, small hull and large hull.
pub const KINDS: usize = 6;

/// Runs `case` with a generator for each seed, and names the seed that fails.
pub fn for_seeds(count: u64, case: impl Fn(&mut Rng)) {
    struct Blame(u64);
    impl Drop for Blame {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("with seed {}", self.0);
            }
        }
    }
    let factor = std::env::var("IMPETUS_SEEDS").map_or(1, |factor| factor.parse().expect("a factor"));
    for seed in 0..count * factor {
        let _blame = Blame(seed);
        case(&mut Rng::with_seed(seed));
    }
}

pub fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

pub fn in_cube(random: &mut Rng, half: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| between(random, -half, half)))
}

pub fn direction(random: &mut Rng) -> Vec3 {
    in_cube(random, 1.0).normalize_or(Vec3::Y)
}

/// A third are square to the axes, where ties abound.
pub fn rotation(random: &mut Rng) -> Quat {
    if random.u8(..3) == 0 {
        let quarters = f32::from(random.u8(..4)) * std::f32::consts::FRAC_PI_2;
        return Quat::from_axis_angle(Vec3::AXES[random.usize(..3)], quarters);
    }
    Quat::from_axis_angle(direction(random), between(random, 0.0, 6.3))
}

/// Scales unevenly, and may mirror and shear.
pub fn stretch(random: &mut Rng) -> Mat3 {
    let mut scale = || between(random, 0.5, 2.0) * if random.u8(..4) == 0 { -1.0 } else { 1.0 };
    let mut matrix = Mat3::from_diagonal(Vec3::new(scale(), scale(), scale()));
    if random.bool() {
        matrix.z_axis.x = between(random, -0.5, 0.5);
    }
    matrix
}

pub fn to_parry(vector: Vec3) -> parry::Vector {
    parry::Vector::from_array(vector.to_array())
}

pub fn from_parry(vector: parry::Vector) -> Vec3 {
    Vec3::from_array(vector.to_array())
}

/// A convex shape at a pose.
#[derive(Clone)]
pub struct Solid {
    pub ours: Shape3,
    /// Before the stretch.
    pub theirs: SharedShape,
    pub stretch: Mat3,
    pub pose: Pose<D3>,
}

impl Solid {
    pub fn random(random: &mut Rng, spread: f32) -> Self {
        let kind = random.usize(..KINDS);
        let pose = Pose::new(in_cube(random, spread), rotation(random));
        Self { pose, ..Self::of_kind(kind, random) }
    }

    pub fn of_kind(kind: usize, random: &mut Rng) -> Self {
        let [x, y, z] = [(); 3].map(|()| between(random, 0.15, 0.8));
        let (ours, theirs) = match kind {
            0 => (Shape3::ball(x), SharedShape::ball(x)),
            1 => (Shape3::capsule(x, 2.0 * (x + y)), SharedShape::capsule_y(y, x)),
            2 => (Shape3::cuboid(Vec3::new(x, y, z)), SharedShape::cuboid(x, y, z)),
            3 => (Shape3::cylinder(x, 2.0 * y), SharedShape::cylinder(y, x)),
            _ => {
                let count = if kind == 4 { random.usize(6..20) } else { 90 };
                let points: Vec<Vec3> = (0..count).map(|_| direction(random) * Vec3::new(x, y, z)).collect();
                let theirs: Vec<_> = points.iter().copied().map(to_parry).collect();
                (Shape3::convex_hull(&points), SharedShape::convex_hull(&theirs).unwrap())
            }
        };
        Self { ours: ours.unwrap(), theirs, stretch: Mat3::IDENTITY, pose: Pose::IDENTITY }
    }

    pub fn stretched(self, stretch: Mat3) -> Self {
        Self { ours: self.ours.stretched(&stretch), stretch, ..self }
    }

    pub fn moved(&self, offset: Vec3) -> Self {
        Self { pose: self.pose.translated(offset), ..self.clone() }
    }

    pub fn placed(&self) -> Placed<'_, D3> {
        Placed { shape: &self.ours, pose: self.pose }
    }

    pub fn parry_pose(&self) -> parry::Pose {
        let rotation = parry::Rotation::from_array(self.pose.rotation.to_array());
        parry::Pose::from_parts(to_parry(self.pose.position), rotation)
    }

    /// The furthest point along `direction`, by parry.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let linear = Mat3::from_quat(self.pose.rotation) * self.stretch;
        let local = to_parry(linear.transpose() * direction);
        linear * from_parry(self.theirs.as_support_map().unwrap().local_support_point(local))
            + self.pose.position
    }

    /// How far `point` is outside, by parry, and measured before the stretch.
    pub fn distance_to(&self, point: Vec3) -> f32 {
        let local = to_parry(self.stretch.inverse() * self.pose.untransform_point(point));
        // Parry's iterative projection on a hull is too coarse, so its planes stand in.
        match self.theirs.as_convex_polyhedron() {
            Some(hull) => {
                let corner = |first: u32| hull.points()[hull.vertices_adj_to_face()[first as usize] as usize];
                let heights = hull
                    .faces()
                    .iter()
                    .map(|face| face.normal.dot(local - corner(face.first_vertex_or_edge)));
                heights.fold(0.0, f32::max)
            }
            None => self.theirs.distance_to_local_point(local, true),
        }
    }

    /// The width of the slab between this shape and `other` that is square to `normal`.
    pub fn gap_along(&self, other: &Self, normal: Vec3) -> f32 {
        normal.dot(other.support(-normal) - self.support(normal))
    }
}

pub fn at(shape: &Shape3, position: Vec3) -> Placed<'_, D3> {
    Placed { shape, pose: Pose::at(position) }
}

pub fn closest(a: &Placed<D3>, b: &Placed<D3>, margin: f32) -> Vec<Closest<D3>> {
    let mut found = Vec::new();
    Shape3::closest(a, b, Reach { margin, ..REACH }, &mut |closest| found.push(*closest));
    found
}

pub fn contacts(a: &Placed<D3>, b: &Placed<D3>) -> Vec<Manifold<D3>> {
    let mut found = Vec::new();
    Shape3::contacts(a, b, REACH, &mut Default::default(), &mut |manifold| found.push(manifold.clone()));
    found
}

pub fn least_separation(manifolds: &[Manifold<D3>]) -> f32 {
    manifolds
        .iter()
        .flat_map(|manifold| &manifold.points)
        .map(|point| point.separation)
        .fold(f32::INFINITY, f32::min)
}

pub const CAST_TOLERANCE: f32 = 1e-3;

pub fn cast(a: &Placed<D3>, b: &Placed<D3>, motion: Vec3) -> Option<CastHit<D3>> {
    let mut first = None;
    let query = CastQuery { motion, max_fraction: 1.0, clearance: 0.0, tolerance: CAST_TOLERANCE };
    Shape3::cast(a, b, &query, &mut |hit| first.insert(*hit).fraction);
    first
}

pub fn ray(origin: Vec3, motion: Vec3) -> Ray<D3> {
    Ray { origin, motion, max_fraction: 1.0, hit_back_faces: true }
}

/// The faces of a grid of points, cut as a height map's are, and facing up if x and z grow with the indices.
pub fn grid_faces(cells: [usize; 2], point: impl Fn(usize, usize) -> Vec3) -> Vec<Vec3> {
    const CORNERS: [(usize, usize); 6] = [(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)];
    let cells = (0..cells[1]).flat_map(|z| (0..cells[0]).map(move |x| (x, z)));
    cells.flat_map(|(x, z)| CORNERS.map(|(dx, dz)| point(x + dx, z + dz))).collect()
}

#[track_caller]
pub fn assert_near(what: &str, measured: f32, expected: f32, tolerance: f32) {
    assert!((measured - expected).abs() <= tolerance, "{what} is {measured}, not {expected}");
}
