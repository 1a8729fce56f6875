//! Checks that every query on a shape gives a sound answer.

use impetus_geometry::{
    CastQuery, Dimension, Linear, Placed, Pose, Ray, Reach, Rotation, Shape, ShapeKind, Vector,
};

/// How a shape is stretched, and where others meet it.
#[derive(Debug)]
pub struct Trial<D: Dimension> {
    pub stretch: D::Matrix,
    pub turn: D::Angular,
    /// From -1 to 1 across the shape's bounds.
    pub place: D::Vector,
}

fn is_unit(normal: impl Linear) -> bool {
    (normal.length() - 1.0).abs() < 1e-3
}

impl<D: Dimension> Trial<D> {
    /// Asks about the shape alone, against each of `probes` and against itself.
    pub fn run(&self, shape: &D::Shape, probes: &[D::Shape]) {
        let shape = shape.stretched(&self.stretch);
        if shape.kind() == ShapeKind::Hollow {
            return;
        }
        let (bounds, mass) = (shape.bounds(&Pose::IDENTITY), shape.mass_properties());
        assert!(bounds.min.is_finite() && bounds.max.is_finite() && !bounds.is_empty(), "{bounds:?}");
        let is_finite = mass.centre.is_finite() && D::apply_inertia(mass.inertia, Linear::ONE).is_finite();
        assert!(is_finite && (0.0..=f32::MAX).contains(&mass.volume), "{mass:?}");
        assert!((0.0..=f32::MAX).contains(&shape.inner_radius()));

        let position = bounds.centre() + bounds.half_extents() * self.place;
        let motion = (bounds.centre() - position) * 2.0 - D::Vector::UP;
        let ray = Ray { origin: position, motion, max_fraction: 1.0, hit_back_faces: true };
        if let Some(hit) = shape.cast_ray(&ray) {
            let has_normal = is_unit(hit.normal) || (hit.fraction == 0.0 && hit.normal == Linear::ZERO);
            assert!((0.0..=1.0).contains(&hit.fraction) && has_normal, "{hit:?}");
        }
        let nearest = shape.nearest_point(position, f32::INFINITY);
        assert!(nearest.is_none_or(|nearest| nearest.position.is_finite()), "{nearest:?}");

        let own = Placed::<D> { shape: &shape, pose: Pose::IDENTITY };
        let pose = Pose::new(position, D::Rotation::from_turn(self.turn));
        for probe in probes {
            check_pair(&Placed { shape: probe, pose }, &own, motion);
        }
        check_pair(&Placed { shape: &shape, pose: pose.translated(-bounds.centre()) }, &own, motion);
    }
}

fn check_pair<D: Dimension>(a: &Placed<D>, b: &Placed<D>, motion: D::Vector) {
    let reach = Reach { margin: 0.02, slop: 0.005 };
    // The second call starts from what the first one remembered.
    let mut cache = Default::default();
    for _ in 0..2 {
        D::Shape::contacts(a, b, reach, &mut cache, &mut |manifold| {
            let points = &manifold.points;
            let is_finite =
                points.iter().all(|point| point.position.is_finite() && point.separation.is_finite());
            assert!(is_finite && is_unit(manifold.normal) && !points.is_empty(), "{manifold:?}");
        });
    }
    D::Shape::closest(a, b, reach, &mut |closest| {
        assert!(
            is_unit(closest.normal) && closest.points.iter().all(|point| point.is_finite()),
            "{closest:?}"
        );
    });
    let query = CastQuery { motion, max_fraction: 1.0, clearance: 0.0, tolerance: 1e-3 };
    D::Shape::cast(a, b, &query, &mut |hit| {
        assert!((0.0..=1.001).contains(&hit.fraction) && is_unit(hit.closest.normal), "{hit:?}");
        hit.fraction
    });
}
