//! Spheres, capsules and cylinders under a stretch that does not keep them round.

use glam::{Mat3, Vec3};

use super::convex::{Convex, Core};

#[derive(Debug)]
pub struct Oval {
    pub base: Convex<'static>,
    /// Never mirrors.
    pub matrix: Mat3,
    pub inverse: Mat3,
    pub inner_radius: f32,
}

impl Oval {
    pub fn new(base: Convex<'static>, stretch: Mat3) -> Self {
        // Every base is symmetric about its origin, so negating the stretch changes only its handedness.
        let matrix = stretch * stretch.determinant().signum();
        let inverse = matrix.inverse();
        let inner_radius = match base.core {
            Core::Cylinder { half_height, radius } => {
                let across = Mat3::from_diagonal(Vec3::new(1.0, 0.0, 1.0)) * inverse;
                (half_height / inverse.row(1).length()).min(radius / largest_gain(across))
            }
            _ => base.radius / largest_gain(inverse),
        };
        Self { base, matrix, inverse, inner_radius }
    }

    #[inline(never)]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let direction = self.matrix.transpose_mul_vec3(direction).normalize_or_zero();
        self.matrix * (self.base.support(direction) + direction * self.base.radius)
    }

    /// Takes a normal of the base to one of the stretched shape.
    pub fn stretch_normal(&self, normal: Vec3) -> Vec3 {
        self.inverse.transpose_mul_vec3(normal).normalize_or_zero()
    }
}

/// The most that `matrix` lengthens any vector. Repeated squaring leaves only that direction.
fn largest_gain(matrix: Mat3) -> f32 {
    /// Enough to tell apart two gains that differ by a thousandth.
    const SQUARINGS: usize = 12;
    let trace = |matrix: Mat3| matrix.diagonal().element_sum();
    let gram = matrix.transpose() * matrix;
    let mut power = gram / trace(gram);
    for _ in 0..SQUARINGS {
        power *= power;
        power /= trace(power);
    }
    trace(gram * power).sqrt()
}
