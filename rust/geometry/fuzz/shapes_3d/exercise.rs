//! Builds a shape from any bytes, and checks that every query on it gives a sound answer.

use glam::{Mat3, Quat, Vec3};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{CastQuery, D3, Placed, Pose, Ray, Reach, Shape, ShapeError, ShapeKind};

struct Reader<'a> {
    bytes: &'a [u8],
    scale: f32,
    offset: f32,
}

impl Reader<'_> {
    fn byte(&mut self) -> u8 {
        self.bytes.split_off_first().copied().unwrap_or(0)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[usize::from(self.byte()) % options.len()]
    }

    /// Mostly on a lattice or a hair off it, but any float can come.
    fn number(&mut self) -> f32 {
        let on_lattice = |byte: u8| f32::from(byte % 8) - 4.0;
        let plain = match self.byte() {
            255 => return f32::from_le_bytes([(); 4].map(|()| self.byte())),
            254 => return self.pick(&[f32::NAN, f32::MAX, f32::INFINITY, -0.0, 1e-40, 1e9, -1e9]),
            byte @ 192.. => on_lattice(byte) + f32::from(self.byte()) * self.pick(&[1e-8, 1e-6, 4e-3]),
            byte => on_lattice(byte),
        };
        (plain + self.offset) * self.scale
    }

    fn points(&mut self) -> Vec<Vec3> {
        let mut points = Vec::new();
        while !self.bytes.is_empty() {
            points.push(Vec3::from_array([(); 3].map(|()| self.number())));
        }
        points
    }

    fn shape(&mut self) -> Result<Shape3, ShapeError> {
        match self.byte() % 4 {
            0 | 1 => {
                let points = self.points();
                Shape3::convex_hull(&points).inspect(|hull| check_hull(hull, &points))
            }
            2 => {
                let (two_sided, corners) = (self.byte() > 127, self.points());
                Shape3::triangle_mesh(&corners[..corners.len() / 3 * 3], two_sided)
            }
            _ => {
                let (width, depth) = (usize::from(self.byte() % 20), usize::from(self.byte() % 20));
                Shape3::height_map(
                    width,
                    depth,
                    &(0..width * depth).map(|_| self.number()).collect::<Vec<_>>(),
                )
            }
        }
    }
}

fn check_hull(hull: &Shape3, points: &[Vec3]) {
    if hull.kind() != ShapeKind::Hollow {
        let bounds = hull.bounds(&Pose::IDENTITY);
        let room = bounds.grown(1e-4 * bounds.min.abs().max(bounds.max.abs()).max_element());
        for point in points {
            assert!(
                room.min.cmple(*point).all() && room.max.cmpge(*point).all(),
                "{point} is outside {bounds:?}"
            );
        }
    }
}

fn check_pair(a: &Placed<D3>, b: &Placed<D3>, motion: Vec3) {
    let is_unit = |normal: Vec3| (normal.length() - 1.0).abs() < 1e-3;
    let reach = Reach { margin: 0.02, slop: 0.005 };
    Shape3::contacts(a, b, reach, &mut Default::default(), &mut |manifold| {
        let is_finite =
            manifold.points.iter().all(|point| point.position.is_finite() && point.separation.is_finite());
        assert!(is_finite && is_unit(manifold.normal) && !manifold.points.is_empty(), "{manifold:?}");
    });
    Shape3::closest(a, b, reach, &mut |closest| {
        assert!(
            is_unit(closest.normal) && closest.points.iter().all(|point| point.is_finite()),
            "{closest:?}"
        );
    });
    let query = CastQuery { motion, max_fraction: 1.0, clearance: 0.0, tolerance: 1e-3 };
    Shape3::cast(a, b, &query, &mut |hit| {
        assert!((0.0..=1.001).contains(&hit.fraction) && is_unit(hit.closest.normal), "{hit:?}");
        hit.fraction
    });
}

pub fn exercise(bytes: &[u8]) {
    let mut reader = Reader { bytes, scale: 1.0, offset: 0.0 };
    reader.scale = reader.pick(&[1.0, 1.0, 0.25, 1e-3, 1e-6, 1e-12, 1e4, 1e8]);
    reader.offset = reader.pick(&[0.0, 0.0, 0.0, 1e3, 1e7]);
    let scale = Vec3::from_array([(); 3].map(|()| reader.pick(&[1.0, 1.0, 1.0, 1.0, 1.0, -2.0, 1e-5, 1e5])));
    let rotation = reader.pick(&[
        Quat::IDENTITY,
        Quat::from_xyzw(0.5, 0.5, 0.5, 0.5),
        Quat::from_xyzw(0.0, 0.6, 0.0, 0.8),
        Quat::from_xyzw(0.48, 0.6, 0.0, 0.64),
    ]);
    let place = Vec3::from_array([(); 3].map(|()| f32::from(reader.byte() % 9) * 0.25 - 1.0));
    let Ok(shape) = reader.shape() else { return };
    let shape = shape.stretched(&Mat3::from_diagonal(scale));
    if shape.kind() == ShapeKind::Hollow {
        return;
    }
    let (bounds, mass) = (shape.bounds(&Pose::IDENTITY), shape.mass_properties());
    assert!(bounds.min.is_finite() && bounds.max.is_finite() && !bounds.is_empty(), "{bounds:?}");
    assert!(mass.volume >= 0.0 && mass.centre.is_finite() && mass.inertia.is_finite(), "{mass:?}");
    assert!(shape.inner_radius() >= 0.0);

    let position = bounds.centre() + bounds.half_extents() * place;
    let motion = (bounds.centre() - position) * 2.0 + Vec3::NEG_Y;
    if let Some(hit) =
        shape.cast_ray(&Ray { origin: position, motion, max_fraction: 1.0, hit_back_faces: true })
    {
        assert!((0.0..=1.0).contains(&hit.fraction) && hit.normal.is_finite(), "{hit:?}");
    }
    assert!(shape.nearest_point(position, f32::INFINITY).is_none_or(|nearest| nearest.position.is_finite()));
    let own = Placed { shape: &shape, pose: Pose::IDENTITY };
    let probes = [
        Shape3::ball(0.5),
        Shape3::capsule(0.25, 2.0),
        Shape3::cuboid(Vec3::ONE),
        Shape3::cylinder(0.5, 1.0),
    ];
    for probe in probes.iter().flatten() {
        check_pair(&Placed { shape: probe, pose: Pose::new(position, rotation) }, &own, motion);
    }
    check_pair(
        &Placed { shape: &shape, pose: Pose::new(position - bounds.centre(), rotation) },
        &own,
        motion,
    );
}
